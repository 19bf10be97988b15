//! The counts of what a port has carried.

use super::Counter;

macro_rules! traffic {
    ($($variant:ident $field:literal $file:literal,)*) => {
        /// One of a port's counts of data, in units of 4 bytes, or of packets.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Traffic {
            $(#[doc = concat!("`", $field, "`.")] $variant,)*
        }

        impl Traffic {
            /// Every count, in the order of PortCountersExtended.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The field's name in its attribute.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $field,)*
                }
            }

            /// The file in Linux's `/sys/class/infiniband/DEVICE/ports/N/counters`.
            pub const fn sysfs_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $file,)*
                }
            }
        }
    };
}

traffic! {
    TransmitData "PortXmitData" "port_xmit_data",
    ReceiveData "PortRcvData" "port_rcv_data",
    TransmitPackets "PortXmitPkts" "port_xmit_packets",
    ReceivePackets "PortRcvPkts" "port_rcv_packets",
    UnicastTransmitPackets "PortUnicastXmitPkts" "unicast_xmit_packets",
    UnicastReceivePackets "PortUnicastRcvPkts" "unicast_rcv_packets",
    MulticastTransmitPackets "PortMulticastXmitPkts" "multicast_xmit_packets",
    MulticastReceivePackets "PortMulticastRcvPkts" "multicast_rcv_packets",
}

/// A count of either kind. Whatever takes one also takes a [`Counter`] or a [`Traffic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AnyCounter {
    /// Of errors, or of waiting.
    Health(Counter),
    /// Of data or packets.
    Traffic(Traffic),
}

impl AnyCounter {
    /// How many there are.
    pub(super) const COUNT: usize = Counter::ALL.len() + Traffic::ALL.len();

    /// Every count: those of health, and then those of traffic.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let health = Counter::ALL.iter().copied().map(Self::Health);
        health.chain(Traffic::ALL.iter().copied().map(Self::Traffic))
    }

    /// The field's name in its attribute.
    pub fn name(self) -> &'static str {
        match self {
            Self::Health(counter) => counter.name(),
            Self::Traffic(traffic) => traffic.name(),
        }
    }

    /// Its width in bits everywhere but in PortCountersExtended.
    pub(super) const fn narrow_bits(self) -> u8 {
        match self {
            Self::Health(counter) => counter.narrow_bits(),
            Self::Traffic(_) => 32,
        }
    }

    /// Its place among all of them, those of health first.
    #[inline(always)]
    pub(super) const fn index(self) -> usize {
        let index = match self {
            Self::Health(counter) => counter as usize,
            Self::Traffic(traffic) => Counter::ALL.len().wrapping_add(traffic as usize),
        };
        // It is in range already, but the optimiser cannot tell.
        index % Self::COUNT
    }
}

impl From<Counter> for AnyCounter {
    fn from(counter: Counter) -> Self {
        Self::Health(counter)
    }
}

impl From<Traffic> for AnyCounter {
    fn from(traffic: Traffic) -> Self {
        Self::Traffic(traffic)
    }
}

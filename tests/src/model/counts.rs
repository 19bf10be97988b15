//! What ports count, and how counts rise.

use std::collections::BTreeMap;

use super::{Fabric, PortId, Speed};

macro_rules! counters {
    ($($name:ident $bits:literal)*) => {
        /// Something that a port counts.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Counter {
            $(#[doc = concat!("Its narrow form has ", $bits, " bits.")] $name),*
        }

        impl Counter {
            /// Every counter.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The value at which its narrow form stops.
            pub const fn ceiling(self) -> u64 {
                u64::MAX >> (64 - [$($bits),*][self as usize])
            }
        }
    };
}

counters! {
    SymbolErrors 16 Recoveries 8 LinkDowned 8 RcvErrors 16 RemotePhysicalErrors 16 RelayErrors 16
    XmitDiscards 16 XmitConstraintErrors 8 RcvConstraintErrors 8 IntegrityErrors 4 Overruns 4
    Vl15Dropped 16 Qp1Dropped 16 XmitWait 32
    XmitData 32 RcvData 32 XmitPackets 32 RcvPackets 32
    UnicastXmitPackets 64 UnicastRcvPackets 64 MulticastXmitPackets 64 MulticastRcvPackets 64
    LocalPhysicalErrors 16 MalformedPackets 16 BufferOverruns 16 DlidMappingErrors 16
    VlMappingErrors 16 LoopingErrors 16
    InactiveDiscards 16 MtuDiscards 16 LifetimeDiscards 16 HeadOfQueueDiscards 16
}

impl Counter {
    /// The twelve error counts that every port has, in the order of CounterSelect.
    pub const ERRORS: &[Self] = Self::ALL.split_at(12).0;

    /// Whether it counts data or packets that went through.
    pub fn is_traffic(self) -> bool {
        (Self::XmitData..=Self::MulticastRcvPackets).contains(&self)
    }
}

/// A count that grows while its port's link is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rise {
    /// Where it is counted.
    pub port: PortId,
    /// What is counted.
    pub counter: Counter,
    /// How fast it grows.
    pub per_second: u64,
    /// At this speed and below it does not grow, as with a marginal cable.
    pub clean_up_to: Option<Speed>,
}

/// The two forms of a count. A node may keep them apart, so that each needs its own clearing.
#[derive(Clone, Copy, Default)]
pub(super) struct Forms {
    pub(super) narrow: u64,
    pub(super) wide: u64,
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) values: BTreeMap<(PortId, Counter), Forms>,
    /// Each with the thousandths of a count that it has gathered.
    rises: Vec<(Rise, u64)>,
}

impl Fabric {
    /// The true count, which is what a 64-bit form shows.
    pub fn count(&self, port: PortId, counter: Counter) -> u64 {
        self.forms(port, counter).wide
    }

    /// The count as PortCounters, the two Details and sysfs show it.
    pub fn narrow_count(&self, port: PortId, counter: Counter) -> u64 {
        self.forms(port, counter).narrow.min(counter.ceiling())
    }

    fn forms(&self, port: PortId, counter: Counter) -> Forms {
        let forms = self.counts.values.get(&(port, counter));
        forms.copied().unwrap_or_default()
    }

    /// Gives both forms of a count this value. The narrow one saturates.
    pub fn set_count(&mut self, port: PortId, counter: Counter, value: u64) {
        let (narrow, wide) = (value, value);
        let forms = Forms { narrow, wide };
        self.counts.values.insert((port, counter), forms);
    }

    /// Adds to both forms of a count.
    pub fn add_count(&mut self, port: PortId, counter: Counter, more: u64) {
        let forms = self.counts.values.entry((port, counter)).or_default();
        forms.narrow = forms.narrow.saturating_add(more);
        forms.wide = forms.wide.saturating_add(more);
    }

    /// Sets every count of every port to 0, such as the falls from setting a scene up.
    pub fn forget_counts(&mut self) {
        self.counts.values.clear();
    }

    /// Makes a count grow from now on.
    pub fn add_rise(&mut self, rise: Rise) {
        self.counts.rises.push((rise, 0));
    }

    /// Makes a port count 40 symbol errors and 3 damaged packets a second above that speed.
    pub fn spoil_cable(&mut self, receiver: PortId, clean_up_to: Speed) {
        for (counter, per_second) in [(Counter::SymbolErrors, 40), (Counter::RcvErrors, 3)] {
            self.add_rise(Rise {
                port: receiver,
                counter,
                per_second,
                clean_up_to: Some(clean_up_to),
            });
        }
    }

    /// Accounts for a span of time in which no link changed.
    pub(super) fn let_counts_rise(&mut self, span_ms: u64) {
        for index in 0..self.counts.rises.len() {
            let (rise, gathered) = self.counts.rises[index];
            let port = &self[rise.port];
            if port.is_up() && Some(port.speed()) > rise.clean_up_to {
                let total = gathered.saturating_add(span_ms.saturating_mul(rise.per_second));
                self.counts.rises[index].1 = total % 1000;
                self.add_count(rise.port, rise.counter, total / 1000);
            }
        }
    }
}

//! The counts that say something about a link's health.

use super::Cause;

macro_rules! counters {
    ($($variant:ident $bits:literal $cause:ident $field:literal $file:literal,)*) => {
        /// One of a port's counts of errors, or of waiting. [`Traffic`](super::Traffic) is not among them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Counter {
            $(
                #[doc = concat!("`", $field, "`, which points to [`Cause::", stringify!($cause), "`].")]
                $variant,
            )*
        }

        impl Counter {
            /// Every count, in the order of the attributes.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The field's name in its attribute.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $field,)*
                }
            }

            /// The file in Linux's `/sys/class/infiniband/DEVICE/ports/N/counters`, if it has one.
            pub fn sysfs_name(self) -> Option<&'static str> {
                let file = match self {
                    $(Self::$variant => $file,)*
                };
                Some(file).filter(|file| !file.is_empty())
            }

            /// Its width in bits everywhere but in PortCountersExtended, and so in sysfs too.
            pub const fn narrow_bits(self) -> u8 {
                match self {
                    $(Self::$variant => $bits,)*
                }
            }

            /// What a rise points to, unless the details of this count say otherwise.
            pub const fn cause(self) -> Cause {
                match self {
                    $(Self::$variant => Cause::$cause,)*
                }
            }
        }
    };
}

counters! {
    SymbolErrors 16 Signal "SymbolErrorCounter" "symbol_error",
    LinkRecoveries 8 Retraining "LinkErrorRecoveryCounter" "link_error_recovery",
    LinkDowned 8 LinkFell "LinkDownedCounter" "link_downed",
    ReceiveErrors 16 Signal "PortRcvErrors" "port_rcv_errors",
    RemotePhysicalErrors 16 EarlierLink "PortRcvRemotePhysicalErrors" "port_rcv_remote_physical_errors",
    RelayErrors 16 Routing "PortRcvSwitchRelayErrors" "port_rcv_switch_relay_errors",
    TransmitDiscards 16 Congestion "PortXmitDiscards" "port_xmit_discards",
    TransmitConstraintErrors 8 Configuration "PortXmitConstraintErrors" "port_xmit_constraint_errors",
    ReceiveConstraintErrors 8 Configuration "PortRcvConstraintErrors" "port_rcv_constraint_errors",
    IntegrityErrors 4 Signal "LocalLinkIntegrityErrors" "local_link_integrity_errors",
    BufferOverruns 4 Signal "ExcessiveBufferOverrunErrors" "excessive_buffer_overrun_errors",
    Vl15Dropped 16 ManagementLoad "VL15Dropped" "VL15_dropped",
    TransmitWait 32 Congestion "PortXmitWait" "port_xmit_wait",
    Qp1Dropped 16 ManagementLoad "QP1Dropped" "",

    DamagedPackets 16 Signal "PortLocalPhysicalErrors" "",
    MalformedPackets 16 Configuration "PortMalformedPacketErrors" "",
    OverrunPackets 16 Configuration "PortBufferOverrunErrors" "",
    LidMappingErrors 16 Routing "PortDLIDMappingErrors" "",
    LaneMappingErrors 16 Routing "PortVLMappingErrors" "",
    LoopingErrors 16 Routing "PortLoopingErrors" "",

    InactiveDiscards 16 LinkFell "PortInactiveDiscards" "",
    MtuDiscards 16 Configuration "PortNeighborMTUDiscards" "",
    LifetimeDiscards 16 Congestion "PortSwLifetimeLimitDiscards" "",
    HeadOfQueueDiscards 16 Congestion "PortSwHOQLifetimeLimitDiscards" "",
}

impl Counter {
    /// The counts of faults on the port's own link. sysfs has them all.
    pub const PHYSICAL: &[Self] = &[
        Self::SymbolErrors,
        Self::LinkRecoveries,
        Self::LinkDowned,
        Self::ReceiveErrors,
        Self::IntegrityErrors,
        Self::BufferOverruns,
    ];

    /// Whether it is one of [`PHYSICAL`](Self::PHYSICAL).
    pub fn is_physical(self) -> bool {
        Self::PHYSICAL.contains(&self)
    }

    /// Whether it counts errors. Waiting for credit is part of a busy link's normal work.
    pub const fn is_error(self) -> bool {
        !matches!(self, Self::TransmitWait)
    }

    /// The count that this one is a part of, if it is one of the optional details.
    pub const fn detail_of(self) -> Option<Self> {
        match self {
            Self::DamagedPackets | Self::MalformedPackets | Self::OverrunPackets => {
                Some(Self::ReceiveErrors)
            }
            Self::LidMappingErrors | Self::LaneMappingErrors | Self::LoopingErrors => {
                Some(Self::RelayErrors)
            }
            Self::InactiveDiscards
            | Self::MtuDiscards
            | Self::LifetimeDiscards
            | Self::HeadOfQueueDiscards => Some(Self::TransmitDiscards),
            _ => None,
        }
    }
}

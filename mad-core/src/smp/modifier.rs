//! Attribute modifiers: which port, block or form of an attribute is meant.

use crate::{
    layout::sealed::Sealed,
    types::{Uint, open_enum},
};

/// The meaning of an attribute's AttributeModifier.
///
/// It is `()` for an attribute that has none, and `u32` where no public source gives the bits.
/// [`modifier!`](crate::modifier) declares others.
pub trait Modifier: Sealed + Copy {
    /// The bits that have a known meaning.
    const MASK: u32;

    /// Reads the bits in a header. `None` if one is set that has no known meaning.
    fn checked(bits: u32) -> Option<Self>;

    /// The bits in the header.
    fn to_modifier(self) -> u32;
}

impl Sealed for () {}

impl Modifier for () {
    const MASK: u32 = 0;

    #[inline(always)]
    fn checked(bits: u32) -> Option<Self> {
        (bits == 0).then_some(())
    }

    #[inline(always)]
    fn to_modifier(self) -> u32 {
        0
    }
}

impl Modifier for u32 {
    const MASK: u32 = u32::MAX;

    #[inline(always)]
    fn checked(bits: u32) -> Option<Self> {
        Some(bits)
    }

    #[inline(always)]
    fn to_modifier(self) -> u32 {
        self
    }
}

/// Declares what an attribute's modifier means: a struct that is a [`Modifier`].
///
/// Each field starts with the number of its lowest bit, and has any type that a field of a
/// [`layout!`](macro@crate::layout) can hold by value.
///
/// ```
/// use mad_core::{smp::Modifier, types::Uint};
///
/// mad_core::modifier! {
///     /// Which lane is meant.
///     pub struct LaneModifier {
///         /// The port's number.
///         0 port: u8,
///         /// The lane's.
///         16 lane: Uint<4>,
///     }
/// }
///
/// let modifier = LaneModifier { port: 3, lane: Uint::truncate(2) };
/// assert_eq!(modifier.to_modifier(), 0x0002_0003);
/// assert_eq!(LaneModifier::checked(0x0002_0103), None);
/// ```
///
/// The build fails if fields overlap, or reach past bit 31.
#[macro_export]
macro_rules! modifier {
    ($(
        $(#[$meta:meta])*
        $vis:vis struct $name:ident { $($(#[$doc:meta])* $bit:literal $field:ident: $ty:ty,)* }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $vis struct $name {
            $($(#[$doc])* $vis $field: $ty,)*
        }

        impl $crate::layout::expansion::Sealed for $name {}

        impl $crate::smp::Modifier for $name {
            const MASK: u32 = {
                let mut mask: u128 = 0;
                $(
                    let field = ((1 << <$ty as $crate::layout::Value>::BITS) - 1) << $bit;
                    assert!(
                        field & mask == 0 && field >> 32 == 0,
                        "{}",
                        concat!(stringify!($name), ".", stringify!($field), " overlaps another field, or reaches past bit 31"),
                    );
                    mask |= field;
                )*
                mask as u32
            };

            #[inline(always)]
            fn checked(bits: u32) -> ::core::option::Option<Self> {
                (bits & !Self::MASK == 0).then_some(Self {
                    $($field: $crate::layout::Value::from_raw((bits >> $bit).into()),)*
                })
            }

            #[inline(always)]
            fn to_modifier(self) -> u32 {
                0 $(| ($crate::layout::Value::to_raw(self.$field) as u32) << $bit)*
            }
        }

        const _: u32 = <$name as $crate::smp::Modifier>::MASK;
    )*};
}

modifier! {
    /// The modifier of an attribute that each port has once.
    pub struct PortModifier {
        /// The port's number.
        0 port: u8,
    }

    /// The modifier of [`PortInfo`](super::PortInfo).
    pub struct PortInfoModifier {
        /// The port's number. On an adapter or a router, 0 is the port that receives the SMP.
        0 port: u8,
        /// The sender knows extended speeds. Set it in a Set exactly when the port has
        /// [`extended_speeds`](crate::types::CapabilityMask::extended_speeds); others may refuse it.
        31 sm_supports_extended_speeds: bool,
    }

    /// The modifier of [`GuidInfo`](super::GuidInfo).
    pub struct GuidBlockModifier {
        /// The block of eight GUIDs.
        0 block: Uint<5>,
    }

    /// The modifier of [`PKeyTable`](super::PKeyTable).
    pub struct PKeyBlockModifier {
        /// The block of 32 keys.
        0 block: Uint<11>,
        /// The port of a switch; 0 elsewhere.
        16 port: u8,
    }

    /// The modifier of [`SlToVlMappingTable`](super::SlToVlMappingTable) on a switch; all zero elsewhere.
    pub struct SlToVlModifier {
        /// The port that packets leave by.
        0 output_port: u8,
        /// The port that packets come in by.
        8 input_port: u8,
        /// With optimized programming: every output port.
        16 all_output_ports: bool,
        /// With optimized programming: every input port.
        17 all_input_ports: bool,
    }

    /// The modifier of [`VlArbitrationTable`](super::VlArbitrationTable).
    pub struct VlArbitrationModifier {
        /// The port of a switch.
        0 port: u8,
        /// Which half of which table.
        16 block: VlArbitrationBlock,
    }

    /// The modifier of a linear or random forwarding table.
    pub struct ForwardingBlockModifier {
        /// The block: up to 767 in a linear table.
        0 block: u16,
    }

    /// The modifier of [`MulticastForwardingTable`](super::MulticastForwardingTable).
    pub struct MulticastBlockModifier {
        /// The block of 32 multicast LIDs.
        0 block: Uint<9>,
        /// Which 16 ports the masks are for.
        28 position: Uint<4>,
    }

    /// The modifier of [`HierarchyInfo`](super::HierarchyInfo).
    pub struct HierarchyModifier {
        /// The port of a switch.
        0 port: u8,
        /// Which of the port's hierarchies.
        8 index: u8,
    }

    /// The modifier of [`SmInfo`](super::SmInfo).
    pub struct SmInfoModifier {
        /// What a Set tells the subnet manager to do.
        0 control: SmControl,
    }

    /// The modifier of [`VendorDiag`](super::VendorDiag).
    pub struct VendorDiagModifier {
        /// The page: 0, or the NextIndex of the one before.
        0 index: u16,
    }

    /// The modifier of [`SwitchPortStateTable`](super::SwitchPortStateTable).
    pub struct PortStateBlockModifier {
        /// The block of 128 ports.
        0 block: Uint<1>,
    }

    /// The modifier of the two forms of EnhPortVLArbiter. The layout's type sets the bit of the form.
    pub struct EnhVlArbiterModifier {
        /// The port's number.
        0 port: u8,
        /// Minimum bandwidths are meant, not rate limits.
        31 minimum_bandwidth: bool,
    }
}

impl PortInfoModifier {
    /// The port alone, with no flag.
    #[inline(always)]
    pub const fn port(port: u8) -> Self {
        Self {
            port,
            sm_supports_extended_speeds: false,
        }
    }
}

open_enum! {
    /// A block of a port's arbitration tables.
    pub struct VlArbitrationBlock: 8 {
        /// Entries 0 to 31 of the low-priority table.
        LOW_FIRST = 1 "LowFirst",
        /// Entries 32 to 63 of the low-priority table.
        LOW_SECOND = 2 "LowSecond",
        /// Entries 0 to 31 of the high-priority table.
        HIGH_FIRST = 3 "HighFirst",
        /// Entries 32 to 63 of the high-priority table.
        HIGH_SECOND = 4 "HighSecond",
    }

    /// What one subnet manager tells another.
    pub struct SmControl: 8 {
        /// Nothing: the modifier of a Get.
        NONE = 0 "None",
        /// Take over as the master.
        HANDOVER = 1 "Handover",
        /// The handover is accepted.
        ACKNOWLEDGE = 2 "Acknowledge",
        /// Become inactive.
        DISABLE = 3 "Disable",
        /// Become a standby.
        STANDBY = 4 "Standby",
        /// Start discovering.
        DISCOVER = 5 "Discover",
    }
}

//! Where each count lies in each attribute: one table, for those who read and those who answer.

use super::{AnyCounter, Capabilities, Counter::*, PerfAttribute, Traffic::*, id, layouts::*};
use crate::mad::AttributeId;

/// A count in one attribute.
#[derive(Clone, Copy)]
pub(crate) struct CountField {
    pub(crate) attribute: AttributeId,
    pub(crate) counter: AnyCounter,
    /// The bit that clears it: one of CounterSelect's or, from 16 up, of CounterSelect2's.
    pub(crate) select: u8,
    // Each count is a whole number of hexadecimal digits.
    digits: u8,
    first_digit: u16,
}

macro_rules! count_fields {
    ($($layout:ident { $($select:literal $field:ident $kind:ident($counter:ident),)* })*) => {
        /// Each count of each attribute that has any.
        pub(crate) const COUNT_FIELDS: &[CountField] = &[$($(CountField {
            attribute: $layout::ID,
            counter: AnyCounter::$kind($counter),
            select: $select,
            digits: ($layout::$field.width() / 4) as u8,
            first_digit: ($layout::$field.offset() / 4) as u16,
        },)*)*];
    };
}

count_fields! {
    PortCounters {
        0 SYMBOL_ERROR_COUNTER Health(SymbolErrors),
        1 LINK_ERROR_RECOVERY_COUNTER Health(LinkRecoveries),
        2 LINK_DOWNED_COUNTER Health(LinkDowned),
        3 PORT_RCV_ERRORS Health(ReceiveErrors),
        4 PORT_RCV_REMOTE_PHYSICAL_ERRORS Health(RemotePhysicalErrors),
        5 PORT_RCV_SWITCH_RELAY_ERRORS Health(RelayErrors),
        6 PORT_XMIT_DISCARDS Health(TransmitDiscards),
        7 PORT_XMIT_CONSTRAINT_ERRORS Health(TransmitConstraintErrors),
        8 PORT_RCV_CONSTRAINT_ERRORS Health(ReceiveConstraintErrors),
        9 LOCAL_LINK_INTEGRITY_ERRORS Health(IntegrityErrors),
        10 EXCESSIVE_BUFFER_OVERRUN_ERRORS Health(BufferOverruns),
        11 VL15_DROPPED Health(Vl15Dropped),
        12 PORT_XMIT_DATA Traffic(TransmitData),
        13 PORT_RCV_DATA Traffic(ReceiveData),
        14 PORT_XMIT_PKTS Traffic(TransmitPackets),
        15 PORT_RCV_PKTS Traffic(ReceivePackets),
        16 PORT_XMIT_WAIT Health(TransmitWait),
        17 QP1_DROPPED Health(Qp1Dropped),
    }
    PortCountersExtended {
        0 PORT_XMIT_DATA Traffic(TransmitData),
        1 PORT_RCV_DATA Traffic(ReceiveData),
        2 PORT_XMIT_PKTS Traffic(TransmitPackets),
        3 PORT_RCV_PKTS Traffic(ReceivePackets),
        4 PORT_UNICAST_XMIT_PKTS Traffic(UnicastTransmitPackets),
        5 PORT_UNICAST_RCV_PKTS Traffic(UnicastReceivePackets),
        6 PORT_MULTICAST_XMIT_PKTS Traffic(MulticastTransmitPackets),
        7 PORT_MULTICAST_RCV_PKTS Traffic(MulticastReceivePackets),
        16 SYMBOL_ERROR_COUNTER Health(SymbolErrors),
        17 LINK_ERROR_RECOVERY_COUNTER Health(LinkRecoveries),
        18 LINK_DOWNED_COUNTER Health(LinkDowned),
        19 PORT_RCV_ERRORS Health(ReceiveErrors),
        20 PORT_RCV_REMOTE_PHYSICAL_ERRORS Health(RemotePhysicalErrors),
        21 PORT_RCV_SWITCH_RELAY_ERRORS Health(RelayErrors),
        22 PORT_XMIT_DISCARDS Health(TransmitDiscards),
        23 PORT_XMIT_CONSTRAINT_ERRORS Health(TransmitConstraintErrors),
        24 PORT_RCV_CONSTRAINT_ERRORS Health(ReceiveConstraintErrors),
        25 LOCAL_LINK_INTEGRITY_ERRORS Health(IntegrityErrors),
        26 EXCESSIVE_BUFFER_OVERRUN_ERRORS Health(BufferOverruns),
        27 VL15_DROPPED Health(Vl15Dropped),
        28 PORT_XMIT_WAIT Health(TransmitWait),
        29 QP1_DROPPED Health(Qp1Dropped),
    }
    PortRcvErrorDetails {
        0 PORT_LOCAL_PHYSICAL_ERRORS Health(DamagedPackets),
        1 PORT_MALFORMED_PACKET_ERRORS Health(MalformedPackets),
        2 PORT_BUFFER_OVERRUN_ERRORS Health(OverrunPackets),
        3 PORT_DLID_MAPPING_ERRORS Health(LidMappingErrors),
        4 PORT_VL_MAPPING_ERRORS Health(LaneMappingErrors),
        5 PORT_LOOPING_ERRORS Health(LoopingErrors),
    }
    PortXmitDiscardDetails {
        0 PORT_INACTIVE_DISCARDS Health(InactiveDiscards),
        1 PORT_NEIGHBOR_MTU_DISCARDS Health(MtuDiscards),
        2 PORT_SW_LIFETIME_LIMIT_DISCARDS Health(LifetimeDiscards),
        3 PORT_SW_HOQ_LIFETIME_LIMIT_DISCARDS Health(HeadOfQueueDiscards),
    }
}

impl CountField {
    pub(crate) fn is_wide(&self) -> bool {
        self.attribute == id::PORT_COUNTERS_EXTENDED
    }

    /// Whether an agent that offers this much fills the field in.
    pub(crate) fn is_offered(&self, offered: Capabilities) -> bool {
        match self.counter {
            AnyCounter::Health(TransmitWait) if !offered.xmit_wait() => false,
            AnyCounter::Health(Qp1Dropped) if !offered.qp1_dropped() => false,
            _ if !self.is_wide() => true,
            AnyCounter::Health(_) => offered.wide_errors(),
            AnyCounter::Traffic(traffic) if traffic <= ReceivePackets => offered.has_extended(),
            AnyCounter::Traffic(_) => offered.extended(),
        }
    }

    /// The place of each of its digits, the most significant first.
    fn places(&self) -> core::ops::Range<usize> {
        let first = usize::from(self.first_digit);
        first..first.wrapping_add(self.digits.into())
    }

    pub(crate) fn read(&self, attribute: &[u8]) -> u64 {
        self.places().fold(0, |value, place| {
            let byte = attribute.get(place / 2).copied().unwrap_or(0);
            value << 4 | u64::from(byte >> shift(place) & 0xf)
        })
    }

    /// Writes a count, or all ones if it does not fit.
    pub(crate) fn write(&self, attribute: &mut [u8], count: u64) {
        let is_over = count.unbounded_shr(u32::from(self.digits) * 4) != 0;
        let mut rest = if is_over { u64::MAX } else { count };
        for place in self.places().rev() {
            if let Some(byte) = attribute.get_mut(place / 2) {
                *byte = *byte & !(0xf << shift(place)) | (rest as u8 & 0xf) << shift(place);
            }
            rest >>= 4;
        }
    }
}

/// A byte's first digit is its upper half.
fn shift(place: usize) -> u8 {
    if place & 1 == 0 { 4 } else { 0 }
}

//! A node's performance management agent (class 4).

use super::Counter::{self, *};
use super::wire::{self, Field, class_port_info, header};
use super::{Fabric, Fate, PortId, Speed};

/// What a node's performance agent offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Performance {
    /// ClassPortInfo's CapabilityMask: see the constants.
    pub capabilities: u16,
    /// Whether PortCountersExtended has the 64-bit error counts.
    pub wide_errors: bool,
    /// Whether it has PortRcvErrorDetails and PortXmitDiscardDetails.
    pub details: bool,
    /// Whether clearing one form of a count clears the other too.
    pub clears_both_forms: bool,
    /// Its sum of all ports leaves out their symbol errors, as an SX6036's does.
    pub sum_lacks_symbol_errors: bool,
    /// It answers nothing.
    pub silent: bool,
    /// It sends requests on to this LID, which then leads to it too.
    ///
    /// Its own LID makes a redirect without end, and 0 asks for a redirect by GID.
    pub redirect: Option<u16>,
}

impl Performance {
    /// PortSelect 255 means every port.
    pub const ALL_PORT_SELECT: u16 = 1 << 8;
    /// It has PortCountersExtended.
    pub const EXTENDED: u16 = 1 << 9;
    /// The same, without the unicast and multicast counts.
    pub const EXTENDED_NO_IETF: u16 = 1 << 10;
    /// PortXmitWait is valid.
    pub const XMIT_WAIT: u16 = 1 << 12;
    /// QP1Dropped is valid.
    pub const QP1_DROPPED: u16 = 1 << 15;

    /// The 64-bit errors and QP1Dropped come with EDR.
    pub(super) fn new(is_switch: bool, top: Speed) -> Self {
        let is_recent = top >= Speed::Edr;
        let when = |holds, bit| if holds { bit } else { 0 };
        Self {
            capabilities: Self::EXTENDED
                | Self::XMIT_WAIT
                | when(is_switch, Self::ALL_PORT_SELECT)
                | when(is_recent, Self::QP1_DROPPED),
            wide_errors: is_recent,
            details: true,
            clears_both_forms: false,
            sum_lacks_symbol_errors: false,
            silent: false,
            redirect: None,
        }
    }

    pub(super) fn has(&self, capability: u16) -> bool {
        self.capabilities & capability != 0
    }

    pub(super) fn has_extended(&self) -> bool {
        self.has(Self::EXTENDED | Self::EXTENDED_NO_IETF)
    }

    /// Whether the node has the counter at all.
    pub fn keeps(&self, counter: Counter) -> bool {
        match counter {
            XmitWait => self.has(Self::XMIT_WAIT),
            Qp1Dropped => self.has(Self::QP1_DROPPED),
            _ if counter >= LocalPhysicalErrors => self.details,
            _ if counter >= UnicastXmitPackets => self.has(Self::EXTENDED),
            _ => true,
        }
    }

    /// Whether PortCountersExtended has it.
    pub fn keeps_wide(&self, counter: Counter) -> bool {
        let is_offered = counter.is_traffic() || self.wide_errors && counter <= XmitWait;
        self.has_extended() && is_offered && self.keeps(counter)
    }
}

/// A counter's offset in an attribute, and its bit: 16 and up are those of CounterSelect2.
type Slot = (Counter, usize, u32);

#[rustfmt::skip]
const PORT_COUNTERS: &[Slot] = &[
    (SymbolErrors, 32, 0), (Recoveries, 48, 1), (LinkDowned, 56, 2), (RcvErrors, 64, 3),
    (RemotePhysicalErrors, 80, 4), (RelayErrors, 96, 5), (XmitDiscards, 112, 6),
    (XmitConstraintErrors, 128, 7), (RcvConstraintErrors, 136, 8), (IntegrityErrors, 152, 9),
    (Overruns, 156, 10), (Qp1Dropped, 160, 17), (Vl15Dropped, 176, 11), (XmitData, 192, 12),
    (RcvData, 224, 13), (XmitPackets, 256, 14), (RcvPackets, 288, 15), (XmitWait, 320, 16),
];
#[rustfmt::skip]
const EXTENDED: &[Slot] = &[
    (XmitData, 64, 0), (RcvData, 128, 1), (XmitPackets, 192, 2), (RcvPackets, 256, 3),
    (UnicastXmitPackets, 320, 4), (UnicastRcvPackets, 384, 5), (MulticastXmitPackets, 448, 6),
    (MulticastRcvPackets, 512, 7), (SymbolErrors, 576, 16), (Recoveries, 640, 17),
    (LinkDowned, 704, 18), (RcvErrors, 768, 19), (RemotePhysicalErrors, 832, 20),
    (RelayErrors, 896, 21), (XmitDiscards, 960, 22), (XmitConstraintErrors, 1024, 23),
    (RcvConstraintErrors, 1088, 24), (IntegrityErrors, 1152, 25), (Overruns, 1216, 26),
    (Vl15Dropped, 1280, 27), (XmitWait, 1344, 28), (Qp1Dropped, 1408, 29),
];
#[rustfmt::skip]
const RCV_DETAILS: &[Slot] = &[
    (LocalPhysicalErrors, 32, 0), (MalformedPackets, 48, 1), (BufferOverruns, 64, 2),
    (DlidMappingErrors, 80, 3), (VlMappingErrors, 96, 4), (LoopingErrors, 112, 5),
];
#[rustfmt::skip]
const XMIT_DETAILS: &[Slot] = &[
    (InactiveDiscards, 32, 0), (MtuDiscards, 48, 1), (LifetimeDiscards, 64, 2),
    (HeadOfQueueDiscards, 80, 3),
];

fn bits(offset: usize, width: usize) -> Field {
    let name = "a field of a counter attribute";
    Field {
        name,
        offset,
        width,
    }
}

impl Fabric {
    /// The LID by which a request of class 4 is routed: a redirect's stands for one that its node
    /// has on the sender's subnet.
    pub(super) fn performance_lid(&self, from: PortId, lid: u16) -> u16 {
        let mut owners = self.nodes();
        let Some(owner) = owners.find(|&node| self[node].performance.redirect == Some(lid)) else {
            return lid;
        };
        let leads_there = |&own: &u16| {
            let arrival = self.follow_lid(from, own, true);
            arrival.is_some_and(|arrival| arrival.node == owner)
        };
        let mut lids = self[owner].port_numbers().map(|n| self.lid(owner.port(n)));
        lids.find(leads_there).unwrap_or(lid)
    }

    /// Acts on a request sent to `lid`, puts the reply's data in it, and returns the status.
    pub fn serve_counters(
        &mut self,
        arrival: PortId,
        lid: u16,
        mad: &mut [u8; 256],
    ) -> Result<u16, Fate> {
        let agent = self[arrival.node].performance.clone();
        let (attribute, is_set) = (header::ATTRIBUTE.get(mad) as u16, mad[3] == wire::SET);
        let refusal = match mad[..4] {
            _ if agent.silent => return Err(Fate::Ignored),
            _ if self.is_busy(arrival.node) => wire::BUSY,
            [1, _, 1, wire::GET | wire::SET] => 0,
            [1, _, 1, _] => wire::BAD_METHOD,
            _ => wire::BAD_VERSION,
        };
        if refusal != 0 {
            return Ok(refusal);
        }
        let data = &mut mad[wire::PERFORMANCE_DATA..];
        let redirect = agent.redirect.filter(|_| lid == self.lid(arrival));
        if redirect.is_some() || attribute == wire::CLASS_PORT_INFO && !is_set {
            return Ok(describe_class(&agent, redirect, data));
        }
        let (slots, select2) = match attribute {
            wire::PORT_COUNTERS => (PORT_COUNTERS, bits(144, 8).get(data)),
            wire::PORT_COUNTERS_EXTENDED if agent.has_extended() => {
                (EXTENDED, bits(32, 32).get(data))
            }
            wire::RCV_ERROR_DETAILS if agent.details => (RCV_DETAILS, 0),
            wire::XMIT_DISCARD_DETAILS if agent.details => (XMIT_DETAILS, 0),
            _ => return Ok(wire::BAD_ATTRIBUTE),
        };
        let Some(ports) = self.selected_ports(arrival, data[1]) else {
            return Ok(wire::BAD_VALUE);
        };
        let select = select2 << 16 | bits(16, 16).get(data);
        let is_wide = attribute == wire::PORT_COUNTERS_EXTENDED;
        data[4..].fill(0);
        for &(counter, offset, bit) in slots {
            if !agent.keeps(counter) || is_wide && !agent.keeps_wide(counter) {
                continue;
            }
            let mut sum = 0_u64;
            for &port in &ports {
                if is_set && select >> bit & 1 != 0 {
                    self.clear_count(port, counter, is_wide);
                }
                let read = [Self::narrow_count, Self::count][usize::from(is_wide)];
                sum = sum.saturating_add(read(self, port, counter));
            }
            if agent.sum_lacks_symbol_errors && counter == SymbolErrors && data[1] == 255 {
                sum = 0;
            }
            let ceiling = if is_wide { u64::MAX } else { counter.ceiling() };
            bits(offset, ceiling.count_ones() as usize).set(data, sum.min(ceiling));
        }
        Ok(0)
    }

    /// An adapter answers only for the port that the request came in by. A multi-plane one
    /// has one such port, whose counts are those of all its planes.
    fn selected_ports(&self, arrival: PortId, select: u8) -> Option<Vec<PortId>> {
        let node = &self[arrival.node];
        let numbers = match select {
            255 if node.performance.has(Performance::ALL_PORT_SELECT) => 1..=node.port_count(),
            1 if node.planes.is_some() => 1..=node.port_count(),
            _ if node.planes.is_some() => return None,
            _ if !node.is_switch() && select != arrival.number => return None,
            _ if select == 0 || select > node.port_count() => return None,
            _ => select..=select,
        };
        Some(numbers.map(|number| arrival.node.port(number)).collect())
    }

    fn clear_count(&mut self, port: PortId, counter: Counter, is_wide: bool) {
        let agent = &self[port.node].performance;
        let both = agent.clears_both_forms || !agent.keeps_wide(counter);
        let forms = self.counts.values.entry((port, counter)).or_default();
        if both || is_wide {
            forms.wide = 0;
        }
        if both || !is_wide {
            forms.narrow = 0;
        }
        self.cleared.push((port, counter));
    }
}

/// Writes ClassPortInfo, and returns the status that goes with it.
fn describe_class(agent: &Performance, redirect: Option<u16>, data: &mut [u8]) -> u16 {
    use class_port_info::*;
    data.fill(0);
    BASE_VERSION.set(data, 1);
    CLASS_VERSION.set(data, 1);
    CAPABILITY_MASK.set(data, agent.capabilities.into());
    CAPABILITY_MASK2.set(data, u64::from(agent.wide_errors) << 1);
    RESP_TIME_VALUE.set(data, 18);
    let Some(lid) = redirect else { return 0 };
    REDIRECT_LID.set(data, lid.into());
    REDIRECT_P_KEY.set(data, 0xffff);
    REDIRECT_QP.set(data, 1);
    REDIRECT_Q_KEY.set(data, 0x8001_0000);
    wire::REDIRECT
}

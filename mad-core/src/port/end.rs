//! One end of a link, and reading it.

use super::diagnosis::may_change_rate;
use super::rate::{Capabilities, Rates, Speed};
use crate::exchange::Answer;
use crate::mad::AttributeId;
use crate::route::Route;
use crate::smp::{MlnxExtendedPortInfo, NodeDescription, NodeInfo, PortInfo, SmpAttribute};
use crate::types::{Guid, NodeType, PhysicalState, Status};

/// What is known of a port's Mellanox ExtendedPortInfo, which holds FDR10.
#[derive(Clone, Copy, Debug)]
pub enum VendorReading {
    /// The scope left it out.
    Unasked,
    /// The port said that it has none.
    Absent,
    /// The request met silence or BUSY, which does not show that the port has none.
    Unknown,
    /// The port gave it.
    Read(MlnxExtendedPortInfo),
    /// The port gave it earlier, and not when it was last asked.
    Stale(MlnxExtendedPortInfo),
}

impl VendorReading {
    /// The attribute, as the port last gave it.
    pub fn info(&self) -> Option<&MlnxExtendedPortInfo> {
        match self {
            Self::Read(info) | Self::Stale(info) => Some(info),
            Self::Unasked | Self::Absent | Self::Unknown => None,
        }
    }

    /// Whether it was asked for and not given.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Absent | Self::Unknown | Self::Stale(_))
    }

    pub(super) fn info_mut(&mut self) -> Option<&mut MlnxExtendedPortInfo> {
        match self {
            Self::Read(info) | Self::Stale(info) => Some(info),
            Self::Unasked | Self::Absent | Self::Unknown => None,
        }
    }

    fn on_answer(&mut self, answer: Answer<'_>) {
        *self = match (answer, self.info()) {
            (Answer::Reply(reply), _) => Self::Read(reply.attribute()),
            (_, Some(&info)) => Self::Stale(info),
            (Answer::Refused(status), None) if !status.busy() => Self::Absent,
            _ => Self::Unknown,
        };
    }
}

/// A port, as it was read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct End {
    /// The port's number.
    pub port: u8,
    /// The port.
    pub info: PortInfo,
    /// The node that answered.
    pub node: NodeInfo,
    /// Mellanox's ExtendedPortInfo.
    pub vendor: VendorReading,
    port_zero: PortInfo,
    /// How it was reached.
    pub route: Route,
    /// The node's description; empty if it gave none.
    pub description: NodeDescription,
}

impl End {
    /// Whether the node is a switch.
    pub fn is_switch(&self) -> bool {
        self.node.node_type() == NodeType::SWITCH
    }

    /// Whether this is a switch port other than 0, which has no LID, key or capabilities.
    pub fn is_external(&self) -> bool {
        self.is_switch() && self.port != 0
    }

    /// Whether it is a switch's port 0 that gives 0 for its state, as an unmanaged Quantum-2's does.
    /// Its physical state, width, speed and MTU then mean nothing either.
    pub fn is_stateless(&self) -> bool {
        self.is_switch() && self.port == 0 && self.info.port_state().bits() == 0
    }

    /// Whether the link is physically up.
    pub fn is_up(&self) -> bool {
        self.info.port_physical_state() == PhysicalState::LINK_UP
    }

    /// The port that holds the LID, M_Key and capabilities: a switch's port 0, or else this one.
    pub fn management(&self) -> &PortInfo {
        if self.is_external() {
            &self.port_zero
        } else {
            &self.info
        }
    }

    /// The port's GUID. It is unknown for an adapter's port that was read through another.
    pub fn port_guid(&self) -> Option<Guid> {
        (!self.is_other_port()).then(|| self.node.port_guid())
    }

    /// Which speed and width fields are valid.
    pub fn capabilities(&self) -> Capabilities {
        Capabilities::of(self.management())
    }

    /// The port's speeds and widths.
    pub fn rates(&self) -> Rates {
        Rates::new(&self.info, self.capabilities(), self.vendor.info())
    }

    /// Whether the link, which is up, may come back from a retrain at another rate, or not at all.
    pub(super) fn may_change_rate(&self, peer: Option<&Self>) -> bool {
        let rates = self.rates();
        // A peer that does not tell of FDR10 would seem to have turned it off.
        let peer = peer.filter(|peer| !(peer.hides_fdr10() && rates.speed == Some(Speed::Fdr10)));
        may_change_rate(&rates, peer.map(Self::rates).as_ref())
    }

    /// Whether it may have FDR10 enabled, and did not say.
    pub(super) fn hides_fdr10(&self) -> bool {
        matches!(self.vendor, VendorReading::Unknown)
    }

    /// Whether a retrain may bring FDR10 or end it, which this end enables and `other` may.
    pub(super) fn may_change_fdr10(&self, other: &Self) -> bool {
        let rates = self.rates();
        other.hides_fdr10()
            && rates.speeds_enabled.contains(Speed::Fdr10)
            && rates.speed <= Some(Speed::Fdr10)
    }

    pub(super) fn is_disabled(&self) -> bool {
        self.info.port_physical_state() == PhysicalState::DISABLED
    }

    /// Whether this is an adapter's port that was read through another of its ports.
    pub fn is_other_port(&self) -> bool {
        !self.is_switch() && self.node.local_port_num() != self.port
    }

    /// Whether the requests entered the node by this very port.
    pub fn is_entrance(&self) -> bool {
        !self.route.is_local() && self.node.local_port_num() == self.port
    }
}

/// Why a port could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReadError {
    /// NodeInfo got no answer: nothing is there, or it wants another M_Key.
    NodeSilent,
    /// The node answered, but not about the port.
    PortSilent,
    /// The node refused a request with this status.
    Refused(Status),
    /// The node has only this many ports.
    NoSuchPort(u8),
    /// The node answers so slowly that no reading of the port was recent enough to write back.
    TooSlow,
}

/// The attributes of an end, as bits. A request's tag holds one.
pub(super) mod part {
    pub(in super::super) const NODE: u8 = 1;
    pub(in super::super) const PORT: u8 = 2;
    pub(in super::super) const PORT_ZERO: u8 = 4;
    pub(in super::super) const DESCRIPTION: u8 = 8;
    pub(in super::super) const VENDOR: u8 = 16;
}

/// Reads the wanted parts of an end.
///
/// A node that has not been heard from is asked for its NodeInfo alone. If it has another M_Key,
/// each request counts as a violation and raises a trap, so the fewer the better.
#[derive(Clone, Copy, Debug)]
pub(super) struct EndReader {
    unsent: u8,
    in_flight: u8,
    received: u8,
    refusal: Option<Status>,
    /// Whether anything has replied in this round, with any status.
    pub(super) is_heard: bool,
    /// Whether the node answered the last request for its NodeInfo.
    is_known: bool,
    pub(super) end: End,
}

impl EndReader {
    #[inline(never)]
    pub(super) const fn new(route: Route, port: u8) -> Self {
        let end = End {
            route,
            port,
            node: NodeInfo::new(),
            description: NodeDescription::new(),
            info: PortInfo::new(),
            vendor: VendorReading::Unasked,
            port_zero: PortInfo::new(),
        };
        Self {
            end,
            unsent: 0,
            in_flight: 0,
            received: 0,
            refusal: None,
            is_heard: false,
            is_known: false,
        }
    }

    pub(super) const fn want(&mut self, parts: u8) {
        self.unsent |= parts;
        self.received &= !parts;
    }

    /// Wants the port and all that goes with it, once the node's NodeInfo has come.
    pub(super) fn want_port(&mut self, with_vendor: bool) {
        if self.end.port <= self.end.node.num_ports() {
            let zero = if self.end.is_external() {
                part::PORT_ZERO
            } else {
                0
            };
            let vendor = if with_vendor { part::VENDOR } else { 0 };
            self.want(part::PORT | part::DESCRIPTION | zero | vendor);
        }
    }

    /// Begins a new round, in which nothing that was read before counts as an answer.
    pub(super) fn reread(&mut self, parts: u8) {
        self.refusal = None;
        self.is_heard = false;
        self.want(parts);
    }

    /// Asks by another route or with another key from now on, to which nothing has answered yet.
    pub(super) fn redirect(&mut self, route: Route) {
        (self.end.route, self.is_known) = (route, false);
    }

    /// Asks for nothing more.
    pub(super) fn give_up(&mut self) {
        self.unsent = 0;
    }

    pub(super) fn has(&self, parts: u8) -> bool {
        self.received & parts == parts
    }

    pub(super) fn is_idle(&self) -> bool {
        self.unsent | self.in_flight == 0
    }

    /// The next part to ask for, which is in flight from now on.
    pub(super) fn next_part(&mut self) -> Option<u8> {
        if self.unsent == 0 || (!self.is_known && self.in_flight != 0) {
            return None;
        }
        // The lowest bit that is set, so NodeInfo comes first.
        let part = self.unsent & self.unsent.wrapping_neg();
        self.unsent &= !part;
        self.in_flight |= part;
        Some(part)
    }

    /// The route, attribute and modifier that ask for a part.
    pub(super) fn question(&self, part: u8) -> (&Route, AttributeId, u32) {
        let (attribute, port) = match part {
            part::NODE => (NodeInfo::ID, 0),
            part::PORT => (PortInfo::ID, self.end.port),
            part::PORT_ZERO => (PortInfo::ID, 0),
            part::DESCRIPTION => (NodeDescription::ID, 0),
            _ => (MlnxExtendedPortInfo::ID, self.end.port),
        };
        (&self.end.route, attribute, port.into())
    }

    pub(super) fn on_answer(&mut self, tag: u32, answer: Answer<'_>) {
        let part = tag as u8;
        self.in_flight &= !part;
        self.is_heard |= !matches!(answer, Answer::Silence);
        if part == part::NODE {
            self.is_known = matches!(answer, Answer::Reply(_));
        }
        if part == part::VENDOR {
            self.end.vendor.on_answer(answer);
        }
        let Answer::Reply(reply) = answer else {
            if part & (part::NODE | part::PORT | part::PORT_ZERO) != 0 {
                // Without this part the others are of no use.
                self.give_up();
                if let Answer::Refused(status) = answer {
                    self.refusal = Some(status);
                }
            }
            return;
        };
        self.received |= part;
        match part {
            part::NODE => self.end.node = reply.attribute(),
            part::PORT => self.end.info = reply.attribute(),
            part::PORT_ZERO => self.end.port_zero = reply.attribute(),
            part::DESCRIPTION => self.end.description = reply.attribute(),
            _ => {}
        }
    }

    /// Whether everything that is needed to describe or change the port has come.
    pub(super) fn result(&self) -> Result<&End, ReadError> {
        let end = &self.end;
        let has_node = self.has(part::NODE);
        if has_node && end.port > end.node.num_ports() {
            return Err(ReadError::NoSuchPort(end.node.num_ports()));
        }
        if has_node && self.has(part::PORT) && (self.has(part::PORT_ZERO) || !end.is_external()) {
            return Ok(end);
        }
        Err(match self.refusal {
            Some(status) => ReadError::Refused(status),
            None if has_node => ReadError::PortSilent,
            None => ReadError::NodeSilent,
        })
    }
}

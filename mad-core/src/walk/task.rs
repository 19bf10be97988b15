//! The work on one port, which has at most one request in flight.

use super::contradiction::Checked;
use super::map::{Map, NodeId, PortId};
use crate::exchange::Request;
use crate::route::{Path, Route};
use crate::smp::{
    MlnxExtendedPortInfo, NodeDescription, NodeInfo, PortInfo, SmpAttribute, SwitchInfo,
};
use crate::types::Key;

/// What a task is asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Idle,
    /// Nothing yet: another task is still describing the node that this one must examine.
    Waiting,
    /// Who is the local node?
    Start,
    /// Who is beyond the port?
    Probe,
    /// Nobody answered there: is the link still up?
    NearAgain,
    /// The state of `subject`.
    Port,
    /// Is its QDR really FDR10?
    Vendor,
    /// The attributes of a node that is new.
    Description,
    SwitchInfo,
    /// Does the path still enter by `via`?
    Recheck,
    /// Asked at the known node: is its end of the supposed cable up?
    Far,
    /// Does that end lead back to `subject`?
    Back,
    /// Asked at the new place: does this node have the known one's description?
    Name,
    /// A round of doubt begins: does the known node still answer where it was found?
    OldPlace,
    /// Is the node before that place still the one in the map?
    OldNeighbour,
    /// Is the node whose port is being visited still the one in the map?
    NewNeighbour,
    /// Does the GUID still answer beyond that port?
    NewPlace,
}

/// What follows a step that several sequences share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Then {
    End,
    /// Ask who is beyond the port that is being visited.
    Cross,
    SwitchInfo,
    /// Read the port that holds the new node's LID.
    OwnPort,
    /// Ask where the known node's end of the cable leads.
    LookBack,
}

/// Where a request goes, as far as the walk can know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Destination {
    Node(NodeId),
    /// Across a cable that nobody has crossed, and so perhaps to any node.
    Unknown,
}

/// Storage for the work on one port.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // With the small fields first, the instructions that use them are shorter.
pub struct Task {
    pub(super) step: Step,
    pub(super) then: Then,
    /// Where its request is, while one is in flight.
    pub(super) in_flight: Option<Destination>,
    /// Whether it is reading `node`'s own attributes, for which other tasks must wait.
    pub(super) is_describing: bool,
    /// The port being visited.
    pub(super) from: PortId,
    /// The request enters a node by this port, and then leaves by each of these that is not 0.
    pub(super) via: PortId,
    pub(super) onward: [u8; 2],
    /// The node that `seen` is taken to be, or is being compared with.
    pub(super) node: NodeId,
    /// The port that the request is about, or from which a NodeInfo should come.
    pub(super) subject: PortId,
    /// The port number in a request for a port's attribute.
    pub(super) modifier: u8,
    /// Rounds of doubt begun about `node`.
    pub(super) rounds: u8,
    /// How many nodes with this GUID proved to be others, and where the last one answered.
    pub(super) others: u8,
    pub(super) rival: PortId,
    /// What answered beyond `from`.
    pub(super) seen: NodeInfo,
    /// The subject's PortInfo, kept until the vendor's attribute has come.
    pub(super) info: PortInfo,
}

impl Task {
    /// An unused task.
    pub const IDLE: Self = Self {
        step: Step::Idle,
        then: Then::End,
        in_flight: None,
        is_describing: false,
        from: PortId::NONE,
        seen: NodeInfo::new(),
        node: NodeId::NONE,
        onward: [0; 2],
        via: PortId::NONE,
        subject: PortId::NONE,
        modifier: 0,
        info: PortInfo::new(),
        rounds: 0,
        others: 0,
        rival: PortId::NONE,
    };

    /// Resets the fields that new work does not set before it reads them.
    pub(super) fn clear(&mut self) {
        self.step = Step::Idle;
        self.in_flight = None;
        self.is_describing = false;
        self.from = PortId::NONE;
        self.others = 0;
        self.rival = PortId::NONE;
    }

    /// Sends the next request so that it enters by `via`.
    pub(super) fn ask(&mut self, step: Step, via: PortId) -> Checked {
        (self.step, self.via, self.onward) = (step, via, [0; 2]);
        Ok(())
    }

    /// Whether it has a request to send.
    pub(super) fn is_ready(&self) -> bool {
        self.in_flight.is_none() && !matches!(self.step, Step::Idle | Step::Waiting)
    }

    /// Where its next request goes.
    pub(super) fn destination(&self, map: &Map<'_>) -> Destination {
        let owner = |id| map.end(id).map_or(NodeId::NONE, |(_, port)| port.node);
        match self.step {
            Step::Probe => Destination::Unknown,
            Step::Back => Destination::Node(owner(self.subject)),
            _ if self.onward[0] != 0 => Destination::Node(self.node),
            _ => Destination::Node(owner(self.via)),
        }
    }

    pub(super) fn end(&mut self) -> Checked {
        self.step = Step::Idle;
        Ok(())
    }

    /// The request for a step that has one, unless the map no longer has its path.
    pub(super) fn request(&self, map: &Map<'_>, tag: u32, key: Key) -> Option<Request> {
        let mut path = match self.step {
            Step::Start => Path::LOCAL,
            _ => map.arrival(self.via)?,
        };
        for &hop in &self.onward {
            if hop != 0 {
                path.push(hop)?;
            }
        }
        let (attribute, modifier) = match self.step {
            Step::Port | Step::NearAgain | Step::Far => (PortInfo::ID, self.modifier),
            Step::Vendor => (MlnxExtendedPortInfo::ID, self.modifier),
            Step::Description | Step::Name => (NodeDescription::ID, 0),
            Step::SwitchInfo => (SwitchInfo::ID, 0),
            _ => (NodeInfo::ID, 0),
        };
        Some(Request::get(
            tag,
            &Route::Directed(path),
            attribute,
            modifier.into(),
            key,
        ))
    }
}

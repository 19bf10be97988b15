//! Following the switches' forwarding tables to a LID.

use crate::exchange::{Answer, Instant, Machine, Reply, Request};
use crate::route::{Path, Route};
use crate::smp::{LinearForwardingTable, NodeInfo, PortInfo, SmpAttribute};
use crate::types::{Key, Lid, NodeType};

/// How many LIDs one block of a forwarding table holds.
const BLOCK: u16 = 64;

/// What is asked of the node at the end of the path so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TraceStep {
    /// Is it a switch?
    Node,
    /// By which port does it forward the LID?
    Table,
    /// The way ends here: does this port have the LID?
    Port(u8),
    Found,
    Lost,
}

/// Finds the directed route that a packet for a LID would take, from the forwarding tables.
///
/// It is for fabrics that may not deliver SMPs by LID, as XDR fabrics may not. It ends after 63
/// hops at most, so tables that go round in a circle lead nowhere.
#[derive(Clone, Debug)]
pub struct LidTrace {
    key: Key,
    lid: Lid,
    step: TraceStep,
    in_flight: bool,
    was_refused: bool,
    met_silence: bool,
    path: Path,
}

impl LidTrace {
    /// A trace that leaves the local adapter by its port `first_hop`. On a switch, give 0.
    ///
    /// The local adapter is not asked, so look for its own LID first.
    pub fn new(lid: Lid, first_hop: u8, key: Key) -> Self {
        Self {
            key,
            lid,
            step: if lid.is_unicast() {
                TraceStep::Node
            } else {
                TraceStep::Lost
            },
            in_flight: false,
            was_refused: false,
            met_silence: false,
            path: Path::new(&[first_hop]).unwrap_or(Path::LOCAL),
        }
    }

    /// The path to the port that has said that the LID is its own.
    pub fn found(&self) -> Option<Path> {
        (self.step == TraceStep::Found).then_some(self.path)
    }

    /// Whether the LID may be on this fabric: it was found, or a node on the way replied with a bad
    /// status. False if the way ends in silence, in no route, or at a port with another LID.
    pub fn is_heard(&self) -> bool {
        self.step == TraceStep::Found || self.was_refused
    }

    /// Whether the way ends at a node that does not answer. If that is a switch with another
    /// M_Key, the LID may lie behind it.
    pub fn met_silence(&self) -> bool {
        self.met_silence
    }

    fn step_after(&mut self, reply: Reply<'_>) -> TraceStep {
        match self.step {
            TraceStep::Node => {
                let node: NodeInfo = reply.attribute();
                match node.node_type() {
                    NodeType::SWITCH => TraceStep::Table,
                    _ => TraceStep::Port(node.local_port_num()),
                }
            }
            TraceStep::Table => {
                let table: LinearForwardingTable = reply.attribute();
                match table.port_block().get(usize::from(self.lid.0 % BLOCK)) {
                    Some(0) => TraceStep::Port(0),
                    // A path takes neither a 64th hop nor port 255, which means "drop".
                    Some(&exit) if self.path.push(exit).is_some() => TraceStep::Node,
                    _ => TraceStep::Lost,
                }
            }
            TraceStep::Port(_) => {
                let port: PortInfo = reply.attribute();
                match port.lid().covers(port.lmc().to_u8(), self.lid) {
                    true => TraceStep::Found,
                    false => TraceStep::Lost,
                }
            }
            TraceStep::Found | TraceStep::Lost => self.step,
        }
    }
}

impl Machine for LidTrace {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        let (attribute, modifier) = match self.step {
            _ if self.in_flight => return None,
            TraceStep::Node => (NodeInfo::ID, 0),
            TraceStep::Table => (LinearForwardingTable::ID, self.lid.0 / BLOCK),
            TraceStep::Port(number) => (PortInfo::ID, number.into()),
            TraceStep::Found | TraceStep::Lost => return None,
        };
        self.in_flight = true;
        let route = Route::Directed(self.path);
        Some(Request::get(
            0,
            &route,
            attribute,
            modifier.into(),
            self.key,
        ))
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        self.in_flight = false;
        self.was_refused = matches!(answer, Answer::Refused(_));
        self.met_silence = matches!(answer, Answer::Silence);
        self.step = match answer {
            Answer::Reply(reply) => self.step_after(reply),
            _ => TraceStep::Lost,
        };
    }

    fn is_done(&self) -> bool {
        matches!(self.step, TraceStep::Found | TraceStep::Lost)
    }
}

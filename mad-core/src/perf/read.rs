//! Reading one port's counts.

use super::{ALL_PORTS, Attribute, Capabilities, Counter, Counts, PmHeader, PortCounters};
use super::{PerfAttribute, id};
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::mad::AttributeId;
use crate::port::End;
use crate::route::Route;
use crate::smp::{NodeInfo, id::NODE_INFO};
use crate::types::{Guid, Key, Lid, NodeType, PortState, Status, StatusCode};

/// The tags of a reader's requests.
const COUNTS: u32 = 0;
const IDENTITY: u32 = 1;

/// An agent that lacks the details may ignore the request, which is not worth a long wait.
const DETAILS_TIMEOUT_MS: u32 = 200;

/// How long a check of a LID is trusted: a subnet manager may give the LID to another node.
const FRESH_MS: u64 = 500;

/// A port whose counts are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// An adapter port's own LID, or that of a switch's port 0.
    pub lid: Lid,
    /// The port's number.
    pub number: u8,
    /// The GUID of the node that should have that LID. If it is given, an SMP checks it: a LID that
    /// was learnt by directed route may be stale, or another subnet's.
    pub node: Option<Guid>,
    /// The M_Key for that SMP.
    pub key: Key,
}

impl Port {
    /// A port at a LID that is trusted.
    pub const fn new(lid: Lid, number: u8) -> Self {
        Self {
            lid,
            number,
            node: None,
            key: Key(0),
        }
    }

    /// A port that a [`Survey`](crate::port::Survey) has read.
    ///
    /// # Errors
    /// If it is an adapter's, and not Active: nothing routed by LID can reach it.
    pub fn of(end: &End, key: Key) -> Result<Self, Unread> {
        if !end.is_switch() && end.info.port_state() != PortState::ACTIVE {
            return Err(Unread::NotActive);
        }
        Ok(Self {
            lid: end.management().lid(),
            number: end.port,
            node: Some(end.node.node_guid()),
            key,
        })
    }
}

/// How much trouble a reader takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// The 64-bit error counts where they are offered, and the details of each total that is not 0.
    /// Traffic comes with them, and is as wide as they are.
    Full,
    /// The same, and traffic in 64 bits wherever that is offered, which can take one more request. A
    /// fast link fills a narrow count of data in about a second.
    WithTraffic,
    /// One try at the twelve narrow error counts and narrow traffic, which takes one round trip and ends by this time.
    Brief(Instant),
}

/// Why a port's counts are not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unread {
    /// No subnet manager has given the node a LID.
    NoLid,
    /// The port, or the way to it, is not Active.
    NotActive,
    /// Nothing answered.
    Silent,
    /// The agent refused with this status.
    Refused(Status),
    /// The agent redirected twice, or to somewhere that has no LID.
    Redirected,
    /// The LID leads to another node, or the answer was about another port.
    WrongPort,
    /// The node answers too slowly for the check of its LID to be fresh when a Set leaves.
    TooSlow,
}

impl core::fmt::Display for Unread {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match self {
            Self::NoLid => "the node has no LID",
            Self::NotActive => "the port is not Active",
            Self::Silent => "nothing answered",
            Self::Refused(_) => "the agent refused",
            Self::Redirected => "the agent's redirection cannot be followed",
            Self::WrongPort => "another port answered",
            Self::TooSlow => "the node answers too slowly",
        })
    }
}

impl core::error::Error for Unread {}

/// Where an agent asked for its requests to go.
#[derive(Clone, Copy, Debug)]
struct Redirection {
    lid: Lid,
    queue_pair: u32,
    service_level: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ReadStep {
    Send(AttributeId),
    Await(AttributeId),
    Done,
}

/// The machine that reads a port's counts. It writes nothing.
#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Reader {
    step: ReadStep,
    /// The check of the LID, which runs beside the reading.
    identity: ReadStep,
    failure: Option<Unread>,
    /// Why the LID is not known to be the node's. That holds for all of its ports.
    pub(super) impostor: Option<Unread>,
    /// Whether the check found a switch, whose one LID serves all of its ports.
    is_switch: bool,
    /// Whether to ask for the details of a total that is 0.
    pub(super) wants_all_details: bool,
    offered: Option<Capabilities>,
    redirection: Option<Redirection>,
    /// When the check of the LID was last asked for.
    checked_at: Option<Instant>,
    depth: Depth,
    port: Port,
    counts: Counts,
}

impl Reader {
    /// A reader that has sent nothing yet.
    pub fn new(port: Port, depth: Depth) -> Self {
        let mut reader = Self {
            step: ReadStep::Done,
            identity: ReadStep::Done,
            failure: None,
            impostor: None,
            is_switch: false,
            wants_all_details: false,
            offered: None,
            redirection: None,
            checked_at: None,
            depth,
            port,
            counts: Counts::UNKNOWN,
        };
        reader.restart(port.number);
        reader
    }

    /// Once it is done: reads a port of the same node, without asking again what its agent offers.
    ///
    /// No failure carries over. The LID is checked again unless the last check passed, covers this
    /// port and is under 500 ms old.
    pub fn restart(&mut self, port: u8) {
        if matches!(self.failure, Some(Unread::Silent | Unread::Redirected)) {
            self.redirection = None;
        }
        if self.impostor.is_some() {
            // Another node may have said these.
            (self.offered, self.redirection, self.checked_at) = (None, None, None);
        } else if !self.is_switch && port != self.port.number {
            self.checked_at = None;
        }
        self.impostor = (!self.port.lid.is_unicast()).then_some(Unread::NoLid);
        self.port.number = port;
        self.counts = Counts::UNKNOWN;
        self.failure = None;
        self.step = match (self.depth, self.offered) {
            _ if self.impostor.is_some() => ReadStep::Done,
            (Depth::Full | Depth::WithTraffic, None) => ReadStep::Send(id::CLASS_PORT_INFO),
            _ => self.totals(),
        };
    }

    /// The counts. Before the machine is done, they are [`Unread::Silent`].
    pub fn result(&self) -> Result<&Counts, Unread> {
        match self.impostor.or(self.failure) {
            Some(reason) => Err(reason),
            None if self.is_done() => Ok(&self.counts),
            None => Err(Unread::Silent),
        }
    }

    /// The port that is being read.
    pub fn port(&self) -> &Port {
        &self.port
    }

    /// What the agent offers; nothing, if it has not said.
    pub fn offered(&self) -> Capabilities {
        self.offered.unwrap_or_default()
    }

    fn on_offer(&mut self, offered: Capabilities) -> ReadStep {
        self.offered = Some(offered);
        self.totals()
    }

    /// Whether the LID is to be checked, and has no fresh check.
    pub(super) fn needs_check(&self, now: Instant) -> bool {
        self.port.node.is_some() && self.checked_at.is_none_or(|at| now.since(at) > FRESH_MS)
    }

    pub(super) fn check_lid(&mut self) {
        if self.identity == ReadStep::Done && self.impostor.is_none() {
            self.identity = ReadStep::Send(NODE_INFO);
        }
    }

    fn totals(&mut self) -> ReadStep {
        if self.port.number == ALL_PORTS && !self.offered().all_ports() {
            let status = Status::from_code(StatusCode::INVALID_VALUE);
            return self.fail(Unread::Refused(status));
        }
        let wants_extended = self.depth == Depth::WithTraffic && self.offered().has_extended();
        ReadStep::Send(match wants_extended || self.offered().wide_errors() {
            true => id::PORT_COUNTERS_EXTENDED,
            false => id::PORT_COUNTERS,
        })
    }

    /// What is still worth asking for, once `last` has been.
    fn step_after(&self, last: AttributeId) -> ReadStep {
        let raised = |counter| self.wants_all_details || self.counts.is_raised(counter);
        let receiving = raised(Counter::ReceiveErrors) || raised(Counter::RelayErrors);
        match last {
            id::PORT_COUNTERS_EXTENDED if !self.offered().wide_errors() => {
                ReadStep::Send(id::PORT_COUNTERS)
            }
            _ if matches!(self.depth, Depth::Brief(_)) || self.port.number == ALL_PORTS => {
                ReadStep::Done
            }
            id::PORT_XMIT_DISCARD_DETAILS => ReadStep::Done,
            _ if is_totals(last) && receiving => ReadStep::Send(id::PORT_RCV_ERROR_DETAILS),
            _ if raised(Counter::TransmitDiscards) => ReadStep::Send(id::PORT_XMIT_DISCARD_DETAILS),
            _ => ReadStep::Done,
        }
    }

    fn fail(&mut self, reason: Unread) -> ReadStep {
        self.failure = Some(reason);
        ReadStep::Done
    }

    /// A request for this port's agent, wherever that has said that it is.
    pub(super) fn request(&self, tag: u32, mad: &PmHeader) -> Request {
        let mut request = Request::new(tag, self.port.lid, *mad.as_bytes());
        if let Some(to) = self.redirection {
            request.redirect(to.lid, to.queue_pair, to.service_level);
        }
        request
    }

    /// The next request, with a tag of `base` or one more.
    pub(super) fn next_tagged(&mut self, now: Instant, base: u32) -> Option<Request> {
        let (mut request, is_detail) = match (self.step, self.identity) {
            (ReadStep::Send(attribute), _) => {
                self.step = ReadStep::Await(attribute);
                // An agent that is silent to ClassPortInfo is not worth an SMP.
                if is_totals(attribute) && self.needs_check(now) {
                    self.check_lid();
                }
                let get = PmHeader::request(0, attribute, self.port.number);
                (self.request(base | COUNTS, &get), is_detail(attribute))
            }
            (_, ReadStep::Send(attribute)) => {
                (self.identity, self.checked_at) = (ReadStep::Await(attribute), Some(now));
                let route = Route::Lid(self.port.lid);
                let get = Request::get(base | IDENTITY, &route, attribute, 0, self.port.key);
                (get, false)
            }
            _ => return None,
        };
        let timeout_ms = match self.depth {
            Depth::Brief(deadline) => u32::try_from(deadline.since(now)).unwrap_or(u32::MAX),
            _ if is_detail => DETAILS_TIMEOUT_MS,
            _ => return Some(request),
        };
        if timeout_ms == 0 {
            (self.step, self.identity) = (self.fail(Unread::Silent), ReadStep::Done);
            return None;
        }
        request.limit_timeout(timeout_ms);
        request.limit_tries(1);
        Some(request)
    }

    fn on_identity(&mut self, answer: Answer<'_>) {
        self.identity = ReadStep::Done;
        self.impostor = match answer {
            Answer::Reply(reply) => {
                let node: NodeInfo = reply.attribute();
                // An adapter may answer for the port that was reached, whichever is selected.
                self.is_switch = node.node_type() == NodeType::SWITCH;
                let is_port = self.is_switch || node.local_port_num() == self.port.number;
                (Some(node.node_guid()) != self.port.node || !is_port).then_some(Unread::WrongPort)
            }
            Answer::Refused(status) => Some(Unread::Refused(status)),
            Answer::Redirected(_) => Some(Unread::Redirected),
            Answer::Silence => Some(Unread::Silent),
        };
    }

    fn on_attribute(&mut self, asked: AttributeId, answer: Answer<'_>) -> ReadStep {
        let reason = match answer {
            Answer::Reply(reply) => {
                let mad = PmHeader::view(reply.mad());
                match mad.attribute() {
                    Attribute::ClassPortInfo(info) => {
                        return self.on_offer(Capabilities::of(info));
                    }
                    counts if PortCounters::of(mad.data()).port_select() == self.port.number => {
                        self.counts.take(counts, self.offered());
                        return self.step_after(asked);
                    }
                    _ => Unread::WrongPort,
                }
            }
            // One is followed: two agents could send a request back and forth for ever.
            Answer::Redirected(to)
                if self.redirection.is_none() && to.redirect_lid().is_unicast() =>
            {
                self.redirection = Some(Redirection {
                    lid: to.redirect_lid(),
                    queue_pair: to.redirect_qp().get(),
                    service_level: to.redirect_sl().get() as u8,
                });
                return ReadStep::Send(asked);
            }
            Answer::Redirected(_) => Unread::Redirected,
            Answer::Refused(status) if status.redirect() => Unread::Redirected,
            Answer::Refused(status) => Unread::Refused(status),
            Answer::Silence => Unread::Silent,
        };
        match (asked, reason) {
            // Every agent has PortCounters, whatever else it lacks. A busy one may lack nothing.
            (id::CLASS_PORT_INFO, Unread::Refused(status)) if !status.busy() => {
                self.on_offer(Capabilities::new())
            }
            (id::PORT_COUNTERS_EXTENDED, _) => ReadStep::Send(id::PORT_COUNTERS),
            _ if is_detail(asked) => self.step_after(asked),
            _ => self.fail(reason),
        }
    }
}

fn is_totals(attribute: AttributeId) -> bool {
    matches!(attribute, id::PORT_COUNTERS | id::PORT_COUNTERS_EXTENDED)
}

fn is_detail(attribute: AttributeId) -> bool {
    matches!(
        attribute,
        id::PORT_RCV_ERROR_DETAILS | id::PORT_XMIT_DISCARD_DETAILS
    )
}

impl Machine for Reader {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        self.next_tagged(now, 0)
    }

    fn on_answer(&mut self, _now: Instant, tag: u32, answer: Answer<'_>) {
        match (tag & IDENTITY, self.step) {
            (IDENTITY, _) => self.on_identity(answer),
            (_, ReadStep::Await(asked)) => self.step = self.on_attribute(asked, answer),
            _ => {}
        }
    }

    fn is_done(&self) -> bool {
        self.step == ReadStep::Done && self.identity == ReadStep::Done
    }
}

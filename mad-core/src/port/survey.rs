//! Reading a port, its peer, and whether the route depends on it.

use super::change::Change;
use super::end::{End, EndReader, ReadError, part};
use super::guard::{Refusal, RouteNeed, Situation};
use super::rate::has_vendor_port_info;
use super::scope::{Scope, Target, Vendor};
use crate::exchange::{Answer, Instant, Machine, Reply, Request};
use crate::route::{Path, Route};
use crate::smp::{
    LinearForwardingTable, NodeInfo, SmpAttribute, SmpDirectedRoute, id::LINEAR_FORWARDING_TABLE,
};

/// A tag says what its request is about. The low byte of these two holds a [`part`].
const NEAR: u32 = 0x000;
const FAR: u32 = 0x100;
/// A node on the path, with the number of hops to it in the low byte.
const WAYPOINT: u32 = 0x200;
/// The switch's forwarding table, which says by which port its replies leave.
const WAY_BACK: u32 = 0x300;

/// SMPs have no flow control, and an agent has few buffers. Two routes can end at one node, so
/// this limits the whole survey.
const MAX_IN_FLIGHT: u8 = 4;

/// A switch that has no linear table may ignore the request for it, which is not worth a long wait.
const WAY_BACK_TIMEOUT_MS: u32 = 200;

/// For each of three tries: see [`Scope::glance`].
const GLANCE_TIMEOUT_MS: u32 = 66;

/// Why the far end of a link is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoPeer {
    /// The scope left it out.
    NotAsked,
    /// The link is not up, or the port is a switch's port 0.
    NoLink,
    /// Adapters do not forward, so a remote one's peer is known only from a path through that port.
    NotForwarded,
    /// It lies beyond the hop limit, or beyond a LID while the local port has none.
    NoRoute,
    /// It did not answer.
    Silent,
}

/// The machine that reads a port and, within its [`Scope`], what surrounds it. It writes nothing.
#[derive(Clone, Debug)]
pub struct Survey {
    /// Bit n stands for the node after n hops.
    waypoints_unsent: u64,
    /// When the first request left. The whole survey is as old as that.
    pub(super) began: Option<Instant>,
    /// How long the node took to give its NodeInfo.
    pub(super) round_trip_ms: u16,
    scope: Scope,
    no_peer: Option<NoPeer>,
    /// Whether the far port is the one that the far node was entered by.
    far_port_is_entrance: bool,
    way_back_unsent: bool,
    in_flight: u8,
    origin_in_flight: bool,
    route_passes_port: bool,
    has_silent_waypoint: bool,
    pub(super) target: Target,
    pub(super) near: EndReader,
    far: EndReader,
    origin: Option<NodeInfo>,
}

impl Survey {
    /// A survey that has sent nothing yet.
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub const fn new(target: Target, scope: Scope) -> Self {
        let mut near = EndReader::new(target.route, target.port);
        near.want(part::NODE);
        Self {
            target,
            scope,
            near,
            far: EndReader::new(Route::LOCAL, 0),
            no_peer: Some(NoPeer::NotAsked),
            far_port_is_entrance: true,
            origin: None,
            waypoints_unsent: 0,
            way_back_unsent: false,
            in_flight: 0,
            origin_in_flight: false,
            route_passes_port: false,
            has_silent_waypoint: false,
            began: None,
            round_trip_ms: 0,
        }
    }

    /// A new survey with this one's key and source, of any port by any route.
    #[must_use]
    pub fn redirected(&self, route: &Route, port: u8, scope: Scope) -> Self {
        Self::new(
            Target {
                route: *route,
                port,
                ..self.target
            },
            scope,
        )
    }

    /// A new survey of the same target.
    #[must_use]
    pub fn repeated(&self, scope: Scope) -> Self {
        Self::new(self.target, scope)
    }

    /// Makes a survey that is done go on to read the peer, which its scope left out. Whatever else
    /// the caller has to ask about the port can then share the peer's round trips.
    pub fn include_peer(&mut self) {
        if !core::mem::replace(&mut self.scope.peer, true) && self.near().is_ok() {
            self.no_peer = self.begin_far().err();
        }
    }

    /// What is being surveyed.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// How much is being surveyed.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// The node that answered, even if its port could not be read.
    pub fn node(&self) -> Option<&NodeInfo> {
        self.near.has(part::NODE).then_some(&self.near.end.node)
    }

    /// Whether anything replied at the target's address, with any status, even BUSY.
    pub fn is_heard(&self) -> bool {
        self.near.is_heard
    }

    /// Whether a node that the route passes through gave no reply at all, as with another M_Key.
    pub fn is_behind_silence(&self) -> bool {
        self.has_silent_waypoint
            || (self.near.end.is_entrance()
                && self.far().err() == Some(NoPeer::Silent)
                && !self.far.is_heard)
    }

    /// Whether the plan and the guards would let `change` be made to the port as it was read.
    ///
    /// They know only what the [`Scope`] covered.
    pub fn allows(&self, change: &Change) -> Result<(), Refusal> {
        self.situation().allows(change)
    }

    /// The same for a change of the far end, unless that is unknown.
    pub fn allows_at_peer(&self, change: &Change) -> Option<Result<(), Refusal>> {
        let far = self.far().ok()?;
        let situation = Situation {
            end: far,
            peer: Some(&self.near.end),
            is_peer_busy: false,
            key: self.target.key,
            need: self.peer_route_need(far),
        };
        Some(situation.allows(change))
    }

    /// The port.
    pub fn near(&self) -> Result<&End, ReadError> {
        self.near.result()
    }

    /// The port at the other end of the cable.
    pub fn far(&self) -> Result<&End, NoPeer> {
        match self.no_peer {
            Some(reason) => Err(reason),
            None => self.far.result().map_err(|_| NoPeer::Silent),
        }
    }

    /// The local node, if the scope asked for it and it answered.
    pub fn origin(&self) -> Option<&NodeInfo> {
        match self.scope.origin && self.target.route.is_local() {
            true => self.node(),
            false => self.origin.as_ref(),
        }
    }

    /// What the route would lose with the port's link.
    pub fn route_need(&self) -> RouteNeed {
        let end = &self.near.end;
        // Everything for a switch ends at its port 0.
        let is_passed = self.route_passes_port || end.port == 0;
        self.need_of(end, self.far().ok(), is_passed)
    }

    /// The same for the far end, by the route that it was read by.
    fn peer_route_need(&self, far: &End) -> RouteNeed {
        let near = &self.near.end;
        // A path that comes back to a node may have left it by the same cable.
        let may_loop = match self.path().hops() {
            // `contains` searches bytes with a subtraction, which is a panic where overflow is checked.
            [_, between @ .., _] if near.is_switch() => {
                between.iter().copied().any(|hop| hop == near.port)
            }
            _ => self.may_return_home() && self.origin.is_none_or(|_| self.is_origin(near)),
        };
        self.need_of(far, Some(near), may_loop)
    }

    fn need_of(&self, end: &End, peer: Option<&End>, is_passed: bool) -> RouteNeed {
        let is_at_own_cable = !end.is_switch() || peer.is_some_and(|peer| self.is_origin(peer));
        match end.route.is_local() {
            false if is_passed || end.is_entrance() => RouteNeed::Port,
            false if self.target.by_plane && is_at_own_cable => RouteNeed::Cable,
            _ => RouteNeed::Nothing,
        }
    }

    fn is_origin(&self, end: &End) -> bool {
        self.origin()
            .is_some_and(|origin| origin.node_guid() == end.node.node_guid())
    }

    /// Whether the path leaves by the number of the adapter's port that it ends at.
    fn may_return_home(&self) -> bool {
        let end = &self.near.end;
        matches!(self.path().hops(), [first, _, _, ..] if *first == end.port && !end.is_switch())
    }

    pub(super) fn situation(&self) -> Situation<'_> {
        Situation {
            end: &self.near.end,
            peer: self.far().ok(),
            is_peer_busy: matches!(self.far.result(), Err(ReadError::Refused(status)) if status.busy()),
            key: self.target.key,
            need: self.route_need(),
        }
    }

    /// The route and number of the port at the near end of the cable that the requests arrive by,
    /// if that can be read while the link is down.
    pub(super) fn witness(&self) -> Option<(&Route, u8)> {
        let (end, far) = (&self.near.end, self.far().ok()?);
        let guid = far.node.node_guid();
        if !end.is_entrance() || guid == end.node.node_guid() {
            None
        } else if !self.far_port_is_entrance {
            Some((&far.route, far.port))
        } else {
            // The peer was reached through this very link, but the local node needs no link.
            let is_local = self.origin.as_ref()?.node_guid() == guid;
            is_local.then_some((&Route::LOCAL, far.port))
        }
    }

    fn path(&self) -> &Path {
        match &self.target.route {
            Route::Directed(path) => path,
            _ => &Path::LOCAL,
        }
    }

    fn on_near_node(&mut self, reply: Reply<'_>) {
        let end = &mut self.near.end;
        if !end.is_switch() && end.port == 0 {
            end.port = end.node.local_port_num();
        }
        let check_route = self.scope.route && end.is_external() && !end.is_entrance();
        let known = self.scope.vendor == Vendor::IfKnown && has_vendor_port_info(&end.node);
        self.near
            .want_port(known || self.scope.vendor == Vendor::Always);
        let needs_origin = self.target.by_plane || self.may_return_home();
        if self.scope.route && needs_origin && !self.scope.origin && !self.target.route.is_local() {
            self.waypoints_unsent |= 1;
        }
        if check_route {
            self.waypoints_unsent |=
                self.suspects(SmpDirectedRoute::view(reply.mad()).return_path());
            self.way_back_unsent =
                matches!(self.target.route, Route::Lid(_)) && self.target.source.is_unicast();
        }
    }

    /// The nodes on the way that the path enters or leaves by the port's number, as bits. If one of
    /// them is the target itself, the path loops through the port.
    ///
    /// `entries` is a reply's ReturnPath, in which each node notes the port that it was entered by.
    fn suspects(&self, entries: &[u8; 64]) -> u64 {
        let (end, exits) = (&self.near.end, self.path().hops());
        let are_entries_noted = entries.get(exits.len()) == Some(&end.node.local_port_num());
        let mut suspects = 0;
        for (hops, (&exit, &entry)) in (0..64_u32).zip(exits.iter().zip(entries)) {
            let is_suspect = exit == end.port || entry == end.port || !are_entries_noted;
            suspects |= u64::from(is_suspect && hops != 0).wrapping_shl(hops);
        }
        suspects
    }

    fn begin_far(&mut self) -> Result<(), NoPeer> {
        let end = &self.near.end;
        if !end.is_up() || end.port == 0 {
            return Err(NoPeer::NoLink);
        }
        let last_hop = match end.route {
            // A switch is asked onward, since the LID's route may itself lead through it.
            Route::Combined { .. } if end.is_switch() => None,
            _ => end.route.before_last_hop(),
        };
        let is_own_port = end.route.is_local() && end.node.local_port_num() == end.port;
        self.far.end.route = match last_hop {
            Some((parent, port)) if end.is_entrance() => {
                self.far.end.port = port;
                self.far_port_is_entrance = false;
                parent
            }
            _ if end.is_switch() || is_own_port => end
                .route
                .then(end.port, self.target.source)
                .ok_or(NoPeer::NoRoute)?,
            _ => return Err(NoPeer::NotForwarded),
        };
        self.far.want(part::NODE);
        Ok(())
    }

    fn on_far_node(&mut self) {
        let end = &mut self.far.end;
        if self.far_port_is_entrance {
            end.port = end.node.local_port_num();
        }
        let vendor = self.scope.vendor != Vendor::Never && has_vendor_port_info(&end.node);
        self.far.want_port(vendor);
    }

    fn on_waypoint(&mut self, hops: u8, answer: Answer<'_>) {
        let node = match answer {
            Answer::Reply(reply) => Some(reply.attribute::<NodeInfo>()),
            _ => None,
        };
        self.has_silent_waypoint |= matches!(answer, Answer::Silence);
        if hops == 0 {
            (self.origin, self.origin_in_flight) = (node, false);
            return;
        }
        let end = &self.near.end;
        let exit = self.path().hops().get(usize::from(hops)).copied();
        // A node that does not say who it is might be the target.
        self.route_passes_port |= node.is_none_or(|node| {
            node.node_guid() == end.node.node_guid()
                && (node.local_port_num() == end.port || exit == Some(end.port))
        });
    }

    fn on_way_back(&mut self, answer: Answer<'_>) {
        self.route_passes_port |= match answer {
            Answer::Reply(reply) => {
                let exits = *reply.attribute::<LinearForwardingTable>().as_bytes();
                exits.get(usize::from(self.target.source.0 % 64)) == Some(&self.near.end.port)
            }
            // A switch that is too busy to say has a table, which might name this port.
            Answer::Refused(status) => status.busy(),
            _ => false,
        };
    }

    fn next_far_part(&mut self) -> Option<u8> {
        // The local node is not asked who it is a second time if it ignores us.
        if self.scope.origin && self.origin.is_none() && self.far.end.route.is_local() {
            if !self.origin_in_flight && self.waypoints_unsent & 1 == 0 {
                self.far.give_up();
            }
            return None;
        }
        self.far.next_part()
    }

    /// The tag of the next request, which is no longer unsent.
    fn next_tag(&mut self) -> Option<u32> {
        if let Some(part) = self.near.next_part() {
            Some(NEAR | u32::from(part))
        } else if let Some(part) = self.next_far_part() {
            Some(FAR | u32::from(part))
        } else if self.waypoints_unsent != 0 {
            let hops = self.waypoints_unsent.trailing_zeros();
            // Clears that lowest bit.
            self.waypoints_unsent &= self.waypoints_unsent.wrapping_sub(1);
            self.origin_in_flight |= hops == 0;
            Some(WAYPOINT | hops)
        } else {
            core::mem::take(&mut self.way_back_unsent).then_some(WAY_BACK)
        }
    }

    fn request(&self, tag: u32) -> Request {
        let (about, low) = (tag & !0xff, tag as u8);
        let waypoint;
        let (route, attribute, modifier) = match about {
            NEAR => self.near.question(low),
            FAR => self.far.question(low),
            WAYPOINT => {
                waypoint = Route::Directed(self.path().prefix(low.into()));
                (&waypoint, NodeInfo::ID, 0)
            }
            _ => {
                let block = self.target.source.0 / 64;
                (&self.target.route, LINEAR_FORWARDING_TABLE, block.into())
            }
        };
        let mut request = Request::get(tag, route, attribute, modifier, self.target.header_key());
        request.limit_timeout(match about {
            FAR if self.scope.glance => GLANCE_TIMEOUT_MS,
            WAY_BACK => WAY_BACK_TIMEOUT_MS,
            _ => u32::MAX,
        });
        request
    }
}

#[cfg(test)]
impl Survey {
    /// A finished survey of a link, as though it had found these instead.
    pub(super) fn with_ends(
        mut self,
        near: End,
        far: Option<End>,
        origin: Option<NodeInfo>,
    ) -> Self {
        (self.target.route, self.target.port) = (near.route, near.port);
        if self.near.has(part::PORT_ZERO) {
            self.far = self.near;
        }
        (self.near.end, self.far.end) = (near, far.unwrap_or(near));
        self.no_peer = far.is_none().then_some(NoPeer::Silent);
        (self.scope.origin, self.origin) = (true, origin);
        self
    }
}

impl Machine for Survey {
    #[inline(never)] // Keeps its request off the stack of a `Control` that is past its survey.
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        if self.began.is_none() {
            self.began = Some(now);
            self.waypoints_unsent = (self.scope.origin && !self.target.route.is_local()).into();
        }
        if self.in_flight >= MAX_IN_FLIGHT {
            return None;
        }
        let tag = self.next_tag()?;
        self.in_flight = self.in_flight.wrapping_add(1);
        Some(self.request(tag))
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        self.in_flight = self.in_flight.saturating_sub(1);
        let part = tag as u8;
        match tag & !0xff {
            NEAR => {
                self.near.on_answer(tag, answer);
                match (part, answer) {
                    (part::NODE, Answer::Reply(reply)) => {
                        let took = now.since(self.began.unwrap_or(now));
                        self.round_trip_ms = took.try_into().unwrap_or(u16::MAX);
                        self.on_near_node(reply);
                    }
                    (part::PORT, Answer::Reply(_)) if self.scope.peer => {
                        self.no_peer = self.begin_far().err();
                    }
                    _ => {}
                }
            }
            FAR => {
                self.far.on_answer(tag, answer);
                if part == part::NODE && self.far.has(part::NODE) {
                    self.on_far_node();
                }
            }
            WAYPOINT => self.on_waypoint(part, answer),
            _ => self.on_way_back(answer),
        }
    }

    fn is_done(&self) -> bool {
        let is_probing = self.waypoints_unsent != 0 || self.way_back_unsent;
        self.near.is_idle() && self.far.is_idle() && self.in_flight == 0 && !is_probing
    }
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    #[test]
    fn both_ends_take_four_round_trips_and_four_requests_at_a_time() {
        for (mut rig, peer) in [(Rig::switch(), (4, 1)), (Rig::adapter(), (2, 2))] {
            let survey = rig.survey(Scope {
                vendor: Vendor::Always,
                ..Scope::LINK
            });
            let far = survey.far().unwrap();
            assert_eq!((far.node.node_guid().0, far.port), peer);
            assert_eq!(rig.cable.now, 4);
            assert!(rig.peak_in_flight <= 4);
        }
    }

    #[test]
    fn a_silent_node_gets_its_node_info_three_times_and_nothing_else() {
        for end in [SWITCH, ADAPTER] {
            let mut rig = Rig::switch().gets_meet(end, Fate::Lost, 0..u64::MAX);
            let survey = rig.survey(Scope {
                glance: true,
                ..Scope::LINK
            });
            let asked = rig.log.iter().filter(|sent| sent.end == Some(end));
            assert!(asked.map(|sent| sent.attribute).eq([NodeInfo::ID; 3]));
            assert_eq!(survey.is_heard(), end == ADAPTER);
            assert!(end == SWITCH || rig.cable.now <= 202);
        }
    }

    #[test]
    fn a_busy_node_is_heard() {
        let mut rig = Rig::switch().script(|_, _| Fate::Refused(BUSY));
        let survey = rig.survey(Scope::PORT);
        assert!(survey.is_heard() && survey.node().is_none());
    }

    #[test]
    fn the_peer_can_be_read_afterwards() {
        let mut rig = Rig::switch();
        let mut survey = rig.survey(Scope::PORT);
        assert_eq!(survey.far().err(), Some(NoPeer::NotAsked));
        survey.include_peer();
        rig.drive(&mut survey);
        assert_eq!(survey.far().unwrap().node.node_guid(), Guid(4));
    }

    #[test]
    fn a_fifth_question_to_a_switch_waits_its_turn() {
        let mut rig = Rig::adapter_by_lid();
        rig.cable.nodes[ADAPTER].set_node_type(NodeType::SWITCH);
        (rig.target.port, rig.target.source) = (2, Lid(1));
        rig.survey(Scope {
            vendor: Vendor::Always,
            route: true,
            ..Scope::PORT
        });
        let times: Vec<_> = rig.log.iter().map(|sent| sent.at).collect();
        assert_eq!(times, [0, 1, 1, 1, 1, 2]);
    }
}

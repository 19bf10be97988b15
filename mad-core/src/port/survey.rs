//! Reading a port, its peer, and whether the route depends on it.

use super::change::Change;
use super::end::{End, ReadError, Reader, part};
use super::guard::{self, Refusal};
use super::rate::has_vendor_port_info;
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::route::{Path, Route};
use crate::smp::{NodeInfo, SmpAttribute, id::LINEAR_FORWARDING_TABLE};
use crate::types::{Key, Lid};

const NEAR: u32 = 0x000;
const FAR: u32 = 0x100;
/// With the number of hops in the low byte.
const WAYPOINT: u32 = 0x200;
const WAY_BACK: u32 = 0x300;

/// A switch that has no linear table may ignore the request for it, which is not worth a long wait.
const WAY_BACK_TIMEOUT_MS: u32 = 200;

/// A port, and how to talk to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Target {
    /// The M_Key for every request, if one is known.
    pub key: Option<Key>,
    /// The local port's LID, without which the peer of a switch addressed by LID is unreachable.
    pub source: Lid,
    /// The port's number. On an adapter, 0 is the port that the route arrives by.
    pub port: u8,
    /// The way to the node.
    pub route: Route,
}

impl Target {
    /// A target with no key and no source LID.
    pub const fn new(route: Route, port: u8) -> Self {
        Self {
            route,
            port,
            key: None,
            source: Lid(0),
        }
    }

    pub(super) fn header_key(&self) -> Key {
        self.key.unwrap_or(Key(0))
    }
}

/// When to ask for Mellanox's ExtendedPortInfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vendor {
    /// Not at all.
    Never,
    /// Of devices that are known to have it.
    IfKnown,
    /// Of the target, whatever it is; of its peer, if that is known to have it.
    Always,
}

/// How much a survey reads besides the port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scope {
    /// The far end of the link.
    pub peer: bool,
    /// With [`peer`](Self::peer): the far end is wanted only to be named, so a silent one delays
    /// the survey by 200 ms at most.
    pub glance: bool,
    /// The vendor attribute, which tells FDR10 from QDR.
    pub vendor: Vendor,
    /// The local node, so that the caller can check which port it is talking through.
    pub origin: bool,
    /// Whether the route to a switch loops through the port, or its replies leave by it.
    pub route: bool,
}

impl Scope {
    /// The port alone: one round trip.
    pub const PORT: Self = Self {
        peer: false,
        glance: false,
        vendor: Vendor::Never,
        origin: false,
        route: false,
    };

    /// Both ends: three round trips at most.
    pub const LINK: Self = Self {
        peer: true,
        vendor: Vendor::IfKnown,
        ..Self::PORT
    };

    /// What it takes to plan and guard this change.
    pub fn for_change(change: &Change) -> Self {
        let rates = change.names_rates();
        Self {
            peer: rates,
            glance: false,
            vendor: match rates {
                _ if change.names_vendor_field() => Vendor::Always,
                true => Vendor::IfKnown,
                false => Vendor::Never,
            },
            origin: false,
            route: change.may_drop_link(),
        }
    }
}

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
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Survey {
    /// Bit n stands for the node after n hops.
    waypoints_unsent: u64,
    /// When the port was read.
    pub(super) read_at: Instant,
    started: Option<Instant>,
    scope: Scope,
    no_peer: Option<NoPeer>,
    /// Whether the far port is the one that the far node was entered by.
    far_port_is_entrance: bool,
    way_back_unsent: bool,
    probes_in_flight: u8,
    route_passes_port: bool,
    pub(super) target: Target,
    pub(super) near: Reader,
    far: Reader,
    origin: Option<NodeInfo>,
}

impl Survey {
    /// A survey that has sent nothing yet.
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub const fn new(target: Target, scope: Scope) -> Self {
        let mut near = Reader::new(target.route, target.port);
        // Asking for port 0 before the node's type is known saves a switch a round trip.
        let port_zero = if target.port == 0 { 0 } else { part::PORT_ZERO };
        near.want(part::NODE | part::PORT | part::DESCRIPTION | port_zero);
        Self {
            target,
            scope,
            near,
            far: Reader::new(Route::LOCAL, 0),
            no_peer: Some(NoPeer::NotAsked),
            far_port_is_entrance: true,
            origin: None,
            waypoints_unsent: scope.origin as u64,
            way_back_unsent: false,
            probes_in_flight: 0,
            route_passes_port: false,
            started: None,
            read_at: Instant(0),
        }
    }

    /// A new survey with this one's key and source, of any port by any route.
    #[inline(never)]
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
    #[inline(never)]
    #[must_use]
    pub fn repeated(&self, scope: Scope) -> Self {
        Self::new(self.target, scope)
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

    /// Whether the plan and the guards would let `change` be made to the port as it was read.
    ///
    /// They know only what the [`Scope`] covered.
    pub fn allows(&self, change: &Change) -> Result<(), Refusal> {
        guard::allows(self, &self.near.end, self.target.key, change)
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
        self.origin.as_ref()
    }

    /// Whether the route would be lost with the port's link.
    pub fn route_needs_port(&self) -> bool {
        let end = &self.near.end;
        // Everything for a switch ends at its port 0.
        self.route_passes_port || end.is_entrance() || (end.port == 0 && !end.route.is_local())
    }

    /// How long the first reading took.
    pub(super) fn round_trip_ms(&self) -> u64 {
        self.read_at.since(self.started.unwrap_or(self.read_at))
    }

    fn path(&self) -> &Path {
        match &self.target.route {
            Route::Directed(path) => path,
            _ => &Path::LOCAL,
        }
    }

    fn on_near_node(&mut self) {
        let end = &mut self.near.end;
        if !end.is_switch() && end.port == 0 {
            end.port = end.node.local_port_num();
        }
        let check_route = self.scope.route && end.is_external() && !end.is_entrance();
        let known = self.scope.vendor == Vendor::IfKnown && has_vendor_port_info(&end.node);
        if known || self.scope.vendor == Vendor::Always {
            self.near.want(part::VENDOR);
        }
        if check_route {
            let up_to_last = 1_u64
                .wrapping_shl(self.path().hops().len() as u32)
                .wrapping_sub(1);
            self.waypoints_unsent |= up_to_last & !1;
            self.way_back_unsent =
                matches!(self.target.route, Route::Lid(_)) && self.target.source.is_unicast();
        }
    }

    fn begin_far(&mut self) -> Result<(), NoPeer> {
        let end = &self.near.end;
        if !end.is_up() || end.port == 0 || end.port > end.node.num_ports() {
            return Err(NoPeer::NoLink);
        }
        let last_hop = self.path().hops().last().copied().zip(self.path().parent());
        let is_own_port = end.route.is_local() && end.node.local_port_num() == end.port;
        self.far.end.route = match last_hop {
            Some((port, parent)) if end.is_entrance() => {
                self.far.end.port = port;
                self.far_port_is_entrance = false;
                Route::Directed(parent)
            }
            _ if end.is_switch() || is_own_port => end
                .route
                .then(end.port, self.target.source)
                .ok_or(NoPeer::NoRoute)?,
            _ => return Err(NoPeer::NotForwarded),
        };
        self.far
            .want(part::NODE | part::PORT_ZERO | part::DESCRIPTION);
        Ok(())
    }

    fn on_far_node(&mut self) {
        let end = &mut self.far.end;
        if self.far_port_is_entrance {
            end.port = end.node.local_port_num();
        }
        let vendor = self.scope.vendor != Vendor::Never && has_vendor_port_info(&end.node);
        self.far
            .want(part::PORT | if vendor { part::VENDOR } else { 0 });
    }

    fn on_waypoint(&mut self, hops: u8, answer: Answer<'_>) {
        let node = match answer {
            Answer::Reply(reply) => Some(reply.attribute::<NodeInfo>()),
            _ => None,
        };
        if hops == 0 {
            self.origin = node;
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

    fn next_probe(&mut self) -> Option<Request> {
        let key = self.target.header_key();
        if self.waypoints_unsent != 0 {
            let hops = self.waypoints_unsent.trailing_zeros();
            self.waypoints_unsent &= self.waypoints_unsent.wrapping_sub(1);
            let route = Route::Directed(self.path().prefix(hops as usize));
            return Some(Request::get(WAYPOINT | hops, &route, NodeInfo::ID, 0, key));
        }
        core::mem::take(&mut self.way_back_unsent).then(|| {
            let block = self.target.source.0 / 64;
            let mut request = Request::get(
                WAY_BACK,
                &self.target.route,
                LINEAR_FORWARDING_TABLE,
                block.into(),
                key,
            );
            request.limit_timeout(WAY_BACK_TIMEOUT_MS);
            request
        })
    }
}

impl Machine for Survey {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        self.started.get_or_insert(now);
        let key = self.target.header_key();
        if let request @ Some(_) = self.near.next_request(NEAR, key) {
            return request;
        }
        if let Some(mut request) = self.far.next_request(FAR, key) {
            if self.scope.glance {
                request.limit_timeout(66);
            }
            return Some(request);
        }
        let probe = self.next_probe();
        self.probes_in_flight = self.probes_in_flight.saturating_add(probe.is_some().into());
        probe
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        let part = tag as u8;
        match tag & !0xff {
            NEAR => {
                self.near.on_answer(tag, answer);
                if part == part::NODE && self.near.has(part::NODE) {
                    self.on_near_node();
                }
                if part == part::PORT {
                    self.read_at = now;
                }
                let basics = part::NODE | part::PORT;
                if self.scope.peer && part & basics != 0 && self.near.has(basics) {
                    self.no_peer = self.begin_far().err();
                }
            }
            FAR => {
                self.far.on_answer(tag, answer);
                if part == part::NODE && self.far.has(part::NODE) {
                    self.on_far_node();
                }
            }
            probe => {
                self.probes_in_flight = self.probes_in_flight.saturating_sub(1);
                if probe == WAYPOINT {
                    self.on_waypoint(part, answer);
                } else if let Answer::Reply(reply) = answer {
                    let exits: [u8; 64] = reply.attribute();
                    let exit = exits.get(usize::from(self.target.source.0 % 64));
                    self.route_passes_port |= exit == Some(&self.near.end.port);
                }
            }
        }
    }

    fn is_done(&self) -> bool {
        let probing =
            self.waypoints_unsent != 0 || self.way_back_unsent || self.probes_in_flight != 0;
        self.near.is_idle() && self.far.is_idle() && !probing
    }
}

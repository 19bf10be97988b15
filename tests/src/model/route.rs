//! A request's way through the fabric, and its reply's way back.

use std::collections::{BTreeSet, VecDeque};

use super::wire::{self, PERMISSIVE, header};
use super::{Answer, Effect, Fabric, Fate, Fault, NodeId, PortId, Record, State};

/// A response, as it arrives from the wire.
#[derive(Clone, Debug)]
pub struct Reply {
    /// The packet. A directed one has hop pointer 1, or 0 if it came back by LID.
    pub mad: [u8; 256],
    /// How long after the request it arrives.
    pub delay_ms: u64,
    /// The LID that it comes from.
    pub source_lid: u16,
    /// The fault that it met, if any.
    pub fault: Option<Fault>,
}

/// The way that a request went.
struct Trip {
    arrival: PortId,
    /// The port by which it entered each node on the directed part of its route.
    entries: Vec<PortId>,
    /// If it began by LID: the end port that this led to, and the LID for the reply.
    by_lid: Option<(PortId, u16)>,
}

impl Fabric {
    /// Sends a request out of a port, now. `lid` is 0xffff for a route that starts directed.
    ///
    /// The request takes effect at once. The hop pointer is not looked at, so the packet may be
    /// as a program wrote it or as the kernel passes it to a driver.
    pub fn transmit(&mut self, from: PortId, lid: u16, mad: &[u8; 256]) -> Option<Reply> {
        self.exchange(from, lid, mad).ok()
    }

    /// The same as [`Fabric::transmit`], but it says why there is no reply.
    pub fn exchange(&mut self, from: PortId, lid: u16, mad: &[u8; 256]) -> Result<Reply, Fate> {
        self.exchange_in(self.default_p_key(from), from, lid, mad)
    }

    /// The same in the partition of `p_key`.
    pub fn exchange_in(
        &mut self,
        p_key: u16,
        from: PortId,
        lid: u16,
        mad: &[u8; 256],
    ) -> Result<Reply, Fate> {
        self.mads += 1;
        let from = match mad[1] {
            wire::CLASS_SA | wire::CLASS_PERFORMANCE => self.plane_towards(from, lid),
            _ => from,
        };
        let mut record = self.record(from, lid, mad);
        let mut trip = self.plan(&mut record);
        for hook in self.faults.take_hooks(&record) {
            hook(self);
            trip = self.plan(&mut record);
        }
        let fault = self.faults.choose(&record);
        let written = (record.subject)
            .filter(|_| record.is_set() && record.is_smp())
            .map(|port| {
                self[port].commanded = None;
                (port, self[port].clone())
            });
        let mut result = trip.ok_or(Fate::NoRoute).and_then(|trip| {
            match record.is_smp() || self.admits(trip.arrival, p_key) {
                true => self.deliver(&record, &trip, fault),
                false => Err(Fate::WrongPartition),
            }
        });
        record.fate = match &result {
            Ok(reply) => Fate::Answered(header::STATUS.get(&reply.mad) as u16),
            Err(fate) => *fate,
        };
        if let Ok(reply) = &mut result {
            self.faults.tamper(&record, &mut reply.mad);
            record.answer = reply.mad[wire::SMP_DATA..]
                .first_chunk()
                .map(|&data| Answer {
                    at_ms: record.at_ms + reply.delay_ms,
                    data,
                });
        }
        if let Some((port, before)) = written
            && matches!(record.fate, Fate::Answered(_) | Fate::ReplyLost)
        {
            let restart = self[port].commanded.take();
            let after = self[port].clone();
            record.effect = Some(Box::new(Effect {
                before,
                after,
                restart,
            }));
        }
        if !self.skip_log {
            self.log.push(record);
        }
        result
    }

    fn record(&self, from: PortId, lid: u16, mad: &[u8; 256]) -> Record {
        Record {
            at_ms: self.now_ms(),
            from,
            lid,
            mad: *mad,
            arrival: None,
            subject: None,
            fate: Fate::NoRoute,
            answer: None,
            effect: None,
        }
    }

    /// The port by which a directed route enters its last node. Nothing is sent.
    pub fn end_of_path(&self, from: PortId, hops: &[u8]) -> Option<PortId> {
        let mad = wire::directed(wire::GET, wire::NODE_INFO, 0, hops);
        Some(self.trace(&self.record(from, PERMISSIVE, &mad))?.arrival)
    }

    /// The port at which the forwarding tables deliver a LID, and whether a reply finds its way back.
    pub fn end_of_lid(&self, from: PortId, lid: u16) -> Option<(PortId, bool)> {
        let arrival = self.follow_lid(from, lid, false)?;
        let back = self.follow_lid(self.end_port(arrival), self[from].lid(), false);
        Some((arrival, back == Some(from)))
    }

    fn plan(&self, record: &mut Record) -> Option<Trip> {
        let trip = self.trace(record);
        record.arrival = trip.as_ref().map(|trip| trip.arrival);
        let number = match record.attribute() {
            wire::CLASS_PORT_INFO => None,
            _ if record.is_performance() => Some(record.mad[wire::PERFORMANCE_DATA + 1]),
            wire::PORT_INFO | wire::VENDOR_PORT_INFO => Some(record.modifier() as u8),
            _ => None,
        };
        record.subject =
            (record.arrival.zip(number)).and_then(|(at, n)| self.subject(at, n.into()));
        trip
    }

    fn trace(&self, record: &Record) -> Option<Trip> {
        let Record {
            from, lid, ref mad, ..
        } = *record;
        let reply_lid = match mad[1] {
            wire::CLASS_LID_ROUTED | wire::CLASS_SA => Some(self[from].lid()),
            wire::CLASS_PERFORMANCE if self[from].state() == State::Active => {
                Some(self[from].lid())
            }
            // A route that ends by LID is not modelled.
            wire::CLASS_DIRECTED
                if header::DR_DLID.get(mad) == PERMISSIVE.into() && mad[7] < 64 =>
            {
                Some(header::DR_SLID.get(mad) as u16).filter(|&lid| lid != PERMISSIVE)
            }
            _ => return None,
        };
        let mut trip = Trip {
            arrival: from,
            entries: Vec::new(),
            by_lid: None,
        };
        if let Some(reply_lid) = reply_lid {
            let lid = match mad[1] {
                wire::CLASS_PERFORMANCE => self.performance_lid(from, lid),
                _ if record.is_smp() && self[from.node].quirks.no_smps_by_lid => return None,
                _ => lid,
            };
            trip.arrival = self.follow_lid(from, lid, !record.is_smp())?;
            trip.by_lid = Some((self.end_port(trip.arrival), reply_lid));
        } else if lid != PERMISSIVE && !record.is_local() {
            return None;
        }
        for &hop in record.hops() {
            let node = &self[trip.arrival.node];
            let is_first = trip.entries.is_empty() && trip.by_lid.is_none();
            let may_leave = node.is_switch() || is_first && hop == from.number;
            if !may_leave || hop == 0 || hop > node.port_count() {
                return None;
            }
            trip.arrival = self.cross(trip.arrival.node.port(hop), false)?;
            trip.entries.push(trip.arrival);
        }
        Some(trip)
    }

    /// The far end of a link. SMPs need it to be up, other packets Active.
    fn cross(&self, port: PortId, needs_active: bool) -> Option<PortId> {
        let near = &self[port];
        near.peer
            .filter(|_| near.is_up() && (!needs_active || near.state() == State::Active))
    }

    /// The port by which a packet for a LID enters the node that holds it.
    pub(super) fn follow_lid(&self, from: PortId, lid: u16, needs_active: bool) -> Option<PortId> {
        let node = &self[from.node];
        if self[from].holds(lid) && !node.quirks.no_loopback {
            return Some(from);
        }
        let mut at = if node.is_switch() {
            from
        } else {
            self.cross(from, needs_active)?
        };
        if self[at.node].is_switch() {
            for hop in self.swept_route(at.node, lid)? {
                let node = &self[at.node];
                if !node.is_switch() || hop > node.port_count() {
                    return None;
                }
                at = self.cross(at.node.port(hop), needs_active)?;
            }
        }
        self[self.end_port(at)].holds(lid).then_some(at)
    }

    /// The shortest way to a LID in the fabric as it was last swept, however it has changed since.
    fn swept_route(&self, start: NodeId, lid: u16) -> Option<Vec<u8>> {
        self.search_swept(start, &mut |end, _| {
            self.swept_lids(end).contains(&lid.into())
        })
    }

    /// One block of a switch's LinearForwardingTable. 255 means no route.
    pub(super) fn forwarding_block(&self, switch: NodeId, block: u64) -> [u8; 64] {
        let mut exits = [255; 64];
        self.search_swept(switch, &mut |end, hops| {
            for lid in self
                .swept_lids(end)
                .filter(|&lid| u64::from(lid) / 64 == block)
            {
                let exit = &mut exits[lid as usize % 64];
                if *exit == 255 {
                    *exit = hops.first().copied().unwrap_or(0);
                }
            }
            false
        });
        exits
    }

    /// A switch's LinearFDBTop.
    pub(super) fn highest_routed_lid(&self, switch: NodeId) -> u64 {
        let mut end_of_lids = 0;
        self.search_swept(switch, &mut |end, _| {
            end_of_lids = end_of_lids.max(self.swept_lids(end).end);
            false
        });
        end_of_lids.saturating_sub(1).min(0xbfff).into()
    }

    fn swept_lids(&self, end: PortId) -> std::ops::Range<u32> {
        let base = u32::from(self[end].swept_lid);
        base..base + (u32::from(base != 0) << self[end].get(wire::port_info::LMC))
    }

    /// Offers each end port and the hops to it, nearest first, until one is taken.
    fn search_swept(
        &self,
        start: NodeId,
        take: &mut dyn FnMut(PortId, &[u8]) -> bool,
    ) -> Option<Vec<u8>> {
        if take(start.port(0), &[]) {
            return Some(Vec::new());
        }
        let mut seen = BTreeSet::from([start.port(0)]);
        let mut queue = VecDeque::from([(start, Vec::new())]);
        while let Some((switch, route)) = queue.pop_front() {
            for number in 1..=self[switch].port_count() {
                let far = self[switch.port(number)]
                    .swept_peer
                    .map(|peer| self.end_port(peer));
                let Some(far) = far.filter(|&far| seen.insert(far)) else {
                    continue;
                };
                let hops = [&route[..], &[number]].concat();
                if take(far, &hops) {
                    return Some(hops);
                }
                if far.number == 0 {
                    queue.push_back((far.node, hops));
                }
            }
        }
        None
    }

    fn can_return(&self, record: &Record, trip: &Trip) -> bool {
        trip.entries.iter().all(|&entry| self[entry].is_up())
            && trip.by_lid.is_none_or(|(turn, lid)| {
                let end = self
                    .follow_lid(turn, lid, !record.is_smp())
                    .map(|at| self.end_port(at));
                match record.is_smp() {
                    true => end == Some(record.from),
                    false => end.is_some_and(|end| self.is_same_cable(end, record.from)),
                }
            })
    }

    fn deliver(
        &mut self,
        record: &Record,
        trip: &Trip,
        fault: Option<Fault>,
    ) -> Result<Reply, Fate> {
        let mut mad = record.mad;
        let left_in_time = self[trip.arrival.node].quirks.replies_before_link_drops
            && self.can_return(record, trip);
        let status = match fault {
            Some(Fault::LoseRequest) => return Err(Fate::RequestLost),
            Some(Fault::Refuse(status)) => status,
            _ if record.is_sa() => self
                .administer(trip.arrival, &mut mad)
                .ok_or(Fate::Ignored)?,
            _ if record.is_performance() => {
                self.serve_counters(trip.arrival, record.lid, &mut mad)?
            }
            _ => self.serve(trip.arrival, &mut mad)?,
        };
        if fault == Some(Fault::LoseReply) || !(left_in_time || self.can_return(record, trip)) {
            return Err(Fate::ReplyLost);
        }
        mad[3] = if record.is_set() {
            wire::GET_RESPONSE
        } else {
            mad[3] | 0x80
        };
        header::STATUS.set(&mut mad, status.into());
        if mad[1] == wire::CLASS_DIRECTED {
            header::DIRECTION.set(&mut mad, 1);
            header::HOP_POINTER.set(&mut mad, trip.by_lid.is_none().into());
            for (slot, entry) in mad[wire::FIRST_RETURN_HOP..].iter_mut().zip(&trip.entries) {
                *slot = entry.number;
            }
        }
        let extra_ms = if let Some(Fault::Delay(ms) | Fault::Late(ms)) = fault {
            ms
        } else {
            0
        };
        let source_lid = if trip.by_lid.is_some() {
            record.lid
        } else {
            PERMISSIVE
        };
        Ok(Reply {
            mad,
            delay_ms: self.latency_ms + extra_ms,
            source_lid,
            fault,
        })
    }
}

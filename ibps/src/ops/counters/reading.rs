//! One end's counts: from its performance agent or, for a local port, from sysfs.

use mad_core::exchange::{Request, Single};
use mad_core::perf::{self, Counter, Counts, Depth, Reader, Unread};
use mad_core::port::End;
use mad_core::route::Route;
use mad_core::smp::{NodeInfo, SmpAttribute};
use mad_core::types::PortState;

use super::LIMITED_MEMBER;
use crate::base::facts::is_plane;
use crate::base::failure::{Failure, FailureDetail, Fallible, Kind, failure};
use crate::base::names::status_words;
use crate::base::text::{Text, text};
use crate::fabric::{Drivable, Fabric, PortJob};
use crate::host::LocalPort;
use crate::locate::Lane;

impl Drivable for Reader {}

pub(crate) struct Reading {
    /// Why the counts are unknown. Until [`fall_back`](Self::fall_back), it is about the agent alone.
    pub(crate) failure: Option<Failure>,
    pub(crate) is_from_sysfs: bool,
    /// Whether the end is a plane. A multi-plane adapter keeps one set of counts for them all.
    pub(crate) is_of_planes: bool,
    /// Whether its agent ignored a local port that is only a limited member, as it may.
    pub(crate) is_barred: bool,
    /// The local port that the requests leave by.
    pub(super) via: LocalPort,
    /// `None` if the agent is not to be asked.
    agent: Option<perf::Port>,
    local: Option<LocalPort>,
    /// The counts that are read from sysfs.
    files: &'static [Counter],
    pub(crate) counts: Counts,
    /// Always read too, so that a rise is known even if the link falls between two readings.
    sysfs: Counts,
}

pub(crate) fn unread_words(reason: Unread) -> Text {
    match reason {
        Unread::NoLid => text!("it has no LID, which only a subnet manager gives"),
        Unread::NotActive => text!("the port, or the way to it, is not Active"),
        Unread::Silent => text!("nothing answers at its LID"),
        Unread::Refused(status) => text!("it refuses: {}", status_words(status)),
        Unread::Redirected => text!("it redirects twice, or to no LID"),
        Unread::WrongPort => text!("its LID leads to another port"),
        Unread::TooSlow => text!("it answers too slowly"),
        _ => text!("the reason is unknown"),
    }
}

pub(super) fn unread_failure(reason: Unread) -> Failure {
    let kind = match reason {
        Unread::NoLid | Unread::NotActive => Kind::NoLink,
        Unread::Refused(_) => Kind::Rejected,
        Unread::WrongPort => Kind::OtherNode,
        _ => Kind::NoAnswer,
    };
    FailureDetail::new(kind, unread_words(reason))
}

impl Reading {
    pub(crate) const UNKNOWN: &'static Counts = &Counts::UNKNOWN;

    /// A reading that is yet to be taken, of one end of a lane's link. `is_own` means that the end
    /// is the lane's local port, which needs no `end`.
    pub(super) fn new(
        fabric: &mut Fabric<'_>,
        lane: &Lane,
        end: Option<&End>,
        is_own: bool,
    ) -> Box<Self> {
        // A plane carries only SMPs.
        let via = lane.parent.unwrap_or(lane.carrier.via);
        let local = match end {
            Some(end) if end.is_external() => None,
            _ if is_own => Some(lane.carrier.port),
            Some(end) if !end.is_switch() && lane.parent.is_none() => {
                let is_ours = fabric.host.node_guid(via.device) == Some(end.node.node_guid());
                is_ours.then_some(LocalPort {
                    number: end.port,
                    ..via
                })
            }
            _ => None,
        };
        let key = fabric.header_key(lane.carrier.via);
        let mut agent = end.map_or(Err(Unread::NotActive), |end| perf::Port::of(end, key));
        if let Ok(port) = &mut agent
            && lane.parent.is_some()
        {
            // A multi-plane fabric need not route the SMP that checks a LID.
            port.node = None;
        }
        let is_of_planes = (is_own && lane.parent.is_some())
            || end.is_some_and(|end| is_plane(&end.node, &end.rates()));
        if let Some(port) = agent.as_mut().ok().filter(|_| is_of_planes) {
            port.number = 1;
        }
        // No request can choose a plane, so one that is named alone has only sysfs.
        let can_ask =
            end.is_some() && !(is_own && lane.parent.is_some_and(|all| Some(all) != local));
        Box::new(Self {
            failure: match can_ask {
                true => agent.err().map(unread_failure),
                false => Some(failure!(Unusable, "the port cannot be sent MADs")),
            },
            is_from_sysfs: false,
            is_of_planes,
            is_barred: false,
            via: local.filter(|_| is_own).unwrap_or(via),
            agent: agent.ok().filter(|_| can_ask),
            local,
            files: Counter::ALL,
            counts: Counts::UNKNOWN,
            sysfs: Counts::UNKNOWN,
        })
    }

    pub(super) fn is_local(&self) -> bool {
        self.local.is_some()
    }

    /// Makes it cost as little as it can: a local port is sent nothing.
    pub(super) fn make_brief(&mut self, doubts_lid: bool) {
        self.files = Counter::PHYSICAL;
        if self.is_local() {
            self.give_up(failure!(NotFound, "its agent was not asked"));
        } else if let Some(port) = self.agent.as_mut().filter(|_| !doubts_lid) {
            port.node = None;
        }
    }

    fn give_up(&mut self, failure: Failure) {
        (self.agent, self.failure) = (None, Some(failure));
        self.counts = Counts::UNKNOWN;
    }

    /// The agent's address, unless it is already certain that asking would be in vain.
    pub(super) fn reachable_agent(&mut self, fabric: &mut Fabric<'_>) -> Option<perf::Port> {
        // Two limited members cannot talk, and the port is one of them at both ends.
        if self.local.is_some()
            && self.agent.is_some()
            && fabric.host.membership(self.via).is_limited
        {
            self.give_up(failure!(NoAnswer, "{}", LIMITED_MEMBER));
        }
        if self.agent?.lid.is_unicast()
            && let Err(failure) = open(fabric, self.via)
        {
            self.give_up(failure);
        }
        self.agent
    }

    /// After silence, which may have been only that of the SMP that checks the LID: checks it by the
    /// forwarding tables instead, and reads again.
    fn ask_without_smp_by_lid(&mut self, fabric: &mut Fabric<'_>, reader: &mut Reader) -> Fallible {
        let Some(agent) = self.agent.as_mut().filter(|_| self.local.is_none()) else {
            return Ok(());
        };
        if let Some(node) = agent.node
            && !fabric.host.membership(self.via).is_limited
            && let Some(path) = fabric.path_around_silence(self.via, agent.lid)?
        {
            let request = Request::get(0, &Route::Directed(path), NodeInfo::ID, 0, agent.key);
            let mut who = Single::new(request, |reply| reply.attribute::<NodeInfo>().node_guid());
            fabric.drive(self.via, &mut who)?;
            if who.finish() == Ok(node) {
                agent.node = None;
                *reader = Reader::new(*agent, Depth::Full);
                fabric.drive(self.via, reader)?;
            }
        }
        Ok(())
    }

    /// Takes sysfs's counts if the agent gave none.
    pub(super) fn fall_back(&mut self) {
        if let Some(failure) = self.failure.as_mut().filter(|_| self.local.is_some()) {
            if (self.files.iter()).any(|&counter| self.sysfs.get(counter).is_some()) {
                std::mem::swap(&mut self.counts, &mut self.sysfs);
                (self.failure, self.is_from_sysfs) = (None, true);
            } else {
                failure
                    .message
                    .add(", and sysfs has no counts, as in a container's copy of a device");
            }
        }
    }
}

/// Fails unless a local port can send to performance agents.
pub(super) fn open(fabric: &mut Fabric<'_>, via: LocalPort) -> Fallible {
    match fabric.host.state(via) {
        Some(PortState::ACTIVE) | None => fabric.open_for_counters(via),
        Some(_) => Err(unread_failure(Unread::NotActive)),
    }
}

/// Takes the readings all at once, and runs `beside` meanwhile.
pub(super) fn take(
    fabric: &mut Fabric<'_>,
    readings: &mut [&mut Reading],
    depth: Depth,
    is_second: bool,
    beside: Option<PortJob<'_>>,
) -> Fallible {
    // The planes of a port have one agent, which is asked once.
    let mut readers: Vec<(LocalPort, Box<Reader>)> = Vec::new();
    let mut reader_of = |via: LocalPort, agent: perf::Port| {
        let is_same =
            |(own, reader): &(LocalPort, Box<Reader>)| *own == via && *reader.port() == agent;
        readers.iter().position(is_same).unwrap_or_else(|| {
            readers.push((via, Box::new(Reader::new(agent, depth))));
            readers.len() - 1
        })
    };
    let asked: Vec<_> = (readings.iter_mut())
        .map(|reading| Some(reader_of(reading.via, reading.reachable_agent(fabric)?)))
        .collect();
    let count = readers.len();
    let mut jobs: Vec<_> = (readers.iter_mut())
        .map(|(via, reader)| PortJob::new(*via, &mut **reader))
        .collect();
    jobs.extend(beside.map(|job| PortJob::new(job.port, job.task)));
    fabric.drive_all(&mut jobs)?;
    let failures: Vec<_> = jobs
        .into_iter()
        .take(count)
        .map(|job| job.failure)
        .collect();
    let keep = |kept: &mut Counts, counts: &Counts| match is_second {
        true => *kept = counts.since(kept),
        false => kept.clone_from(counts),
    };
    for (reading, index) in readings.iter_mut().zip(asked) {
        if let Some(index) = index {
            let reader = &mut readers[index].1;
            if depth == Depth::Full && reader.result().err() == Some(Unread::Silent) && !is_second {
                reading.ask_without_smp_by_lid(fabric, reader)?;
            }
            match (failures[index].clone(), reader.result()) {
                (Some(failure), _) => reading.give_up(failure),
                (None, Err(Unread::Silent))
                    if !is_second && fabric.host.membership(reading.via).is_limited =>
                {
                    reading.is_barred = true;
                    reading.give_up(failure!(NoAnswer, "{}", LIMITED_MEMBER));
                }
                (None, Err(reason)) => reading.give_up(unread_failure(reason)),
                (None, Ok(counts)) => keep(&mut reading.counts, counts),
            }
            if reading.failure.is_none() && reading.counts.get(Counter::SymbolErrors).is_none() {
                reading.give_up(failure!(NoAnswer, "it gave 64-bit counts only once"));
            }
        }
        if let Some(port) = reading.local {
            keep(&mut reading.sysfs, &fabric.host.counts(port, reading.files));
        }
    }
    Ok(())
}

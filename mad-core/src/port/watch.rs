//! Reading a port again and again, in rounds, and knowing how old the last reading is.

use super::end::{End, EndReader, ReadError, VendorReading, part};
use super::survey::Survey;
use crate::exchange::{Answer, Instant, Request};
use crate::smp::{PortInfo, SmpAttribute};
use crate::types::{Key, PhysicalState};

const READ: u32 = 0x1000;
const WITNESS: u32 = 0x3000;

/// A Set writes every field back, so it may not be made from a reading that is older than this.
const FRESH_MS: u64 = 500;

/// With this timeout all three tries of a Get fit into [`FRESH_MS`], so any reply is fresh.
const HASTY_TIMEOUT_MS: u32 = 150;

/// A node may be too slow to ever give a fresh reading. So that it can still be changed, the limit
/// on a reading's age doubles after this many were too old.
const REFRESHES_PER_DOUBLING: u8 = 4;
const MAX_REFRESHES: u8 = 24;

/// What one round of reading gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Round {
    /// The node and its port.
    Read,
    /// Some reply, if only BUSY, but not the whole.
    Partial,
    /// No reply at all.
    Silent,
}

/// The near end of the cable. While a retrain cuts the route to the far end, it can still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Witness {
    Idle,
    Unsent,
    InFlight,
}

/// What a round asks for besides the node and its port, and how patiently.
#[derive(Clone, Copy)]
pub(super) struct Wants {
    /// Asks for the vendor attribute even if it went unanswered last time.
    pub(super) vendor: bool,
    /// The route is expected to fail. Silence must then be noticed before the link is back.
    pub(super) haste: bool,
    /// Reads the near end of the cable too.
    pub(super) witness: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Watch {
    /// The last round that ended, unless a Set has been sent since.
    pub(super) round: Option<Round>,
    witness: Witness,
    /// Whether the near end showed the link down in the last round.
    pub(super) witness_saw_fall: bool,
    /// The rounds that have been spent on getting one fresh reading.
    refreshes: u8,
    /// The quickest round so far.
    round_trip_ms: u16,
    /// When the last round sent its first request. Its reading is as old as that.
    pub(super) began: Instant,
    pub(super) next_round: Option<Instant>,
    /// The key to read with.
    pub(super) key: Key,
    pub(super) reader: EndReader,
}

impl Watch {
    #[cfg_attr(target_os = "none", inline(always))] // Built in place, not on a small stack.
    pub(super) const fn new(survey: &Survey) -> Self {
        Self {
            round: None,
            witness: Witness::Idle,
            witness_saw_fall: false,
            refreshes: 0,
            round_trip_ms: 0,
            began: Instant(0),
            next_round: None,
            key: Key(0),
            reader: EndReader::new(survey.target.route, survey.target.port),
        }
    }

    /// Takes a finished survey's reading of the port as the first round.
    pub(super) fn continue_from(&mut self, survey: &Survey) {
        self.reader = survey.near;
        self.key = survey.target.header_key();
        self.began = survey.began.unwrap_or(Instant(0));
        self.round_trip_ms = survey.round_trip_ms;
        self.round = survey.near().is_ok().then_some(Round::Read);
    }

    /// The port, if the last round read it.
    pub(super) fn latest(&self) -> Option<&End> {
        (self.round == Some(Round::Read)).then_some(&self.reader.end)
    }

    /// Whether no round is under way.
    pub(super) fn is_idle(&self) -> bool {
        self.reader.is_idle() && self.witness == Witness::Idle
    }

    /// Whether the last reading is fit to be written back now.
    pub(super) fn is_fresh(&self, now: Instant, with_vendor: bool) -> bool {
        let limit = FRESH_MS.wrapping_shl((self.refreshes / REFRESHES_PER_DOUBLING).into());
        self.check_complete(with_vendor).is_ok() && now.since(self.began) <= limit
    }

    /// Begins a round in the hope of a fresh reading, unless there is no hope left.
    pub(super) fn refresh(&mut self, now: Instant, with_vendor: bool) -> Result<(), ReadError> {
        if self.refreshes != 0 && !self.is_hasty_refresh() {
            self.check_complete(with_vendor)?;
        }
        if self.refreshes >= MAX_REFRESHES {
            return Err(ReadError::TooSlow);
        }
        self.refreshes = self.refreshes.wrapping_add(1);
        self.next_round = Some(now);
        Ok(())
    }

    /// Ends a series of refreshes, whose last reading has been put to use.
    pub(super) fn end_refreshes(&mut self) {
        self.refreshes = 0;
    }

    /// A hasty round gets past lost packets, and a patient one past a slow node. They take turns.
    fn is_hasty_refresh(&self) -> bool {
        self.refreshes % 2 == 1
    }

    fn check_complete(&self, with_vendor: bool) -> Result<(), ReadError> {
        self.reader.result()?;
        match self.round {
            Some(Round::Read) if !with_vendor || self.reader.has(part::VENDOR) => Ok(()),
            _ => Err(ReadError::PortSilent),
        }
    }

    #[inline(never)] // Keeps its request off the stack while a Set is made.
    pub(super) fn next_request(
        &mut self,
        now: Instant,
        survey: &Survey,
        wants: Wants,
    ) -> Option<Request> {
        if self.next_round.take_if(|at| *at <= now).is_some() {
            self.begin_round(now, wants);
        }
        let (tag, (route, attribute, modifier), key) = match (self.witness, survey.witness()) {
            (Witness::Unsent, Some((route, port))) => {
                self.witness = Witness::InFlight;
                let question = (route, PortInfo::ID, port.into());
                (WITNESS, question, survey.target.header_key())
            }
            _ => {
                let part = self.reader.next_part()?;
                (READ | u32::from(part), self.reader.question(part), self.key)
            }
        };
        let mut request = Request::get(tag, route, attribute, modifier, key);
        if self.is_hasty_refresh() {
            request.limit_timeout(HASTY_TIMEOUT_MS);
        } else if wants.haste {
            let slack = u32::from(self.round_trip_ms).wrapping_mul(4);
            request.limit_timeout(slack.wrapping_add(100));
        }
        Some(request)
    }

    fn begin_round(&mut self, now: Instant, wants: Wants) {
        let end = &self.reader.end;
        let asks_vendor = end.vendor.info().is_some() && (wants.vendor || !end.vendor.is_missing());
        let vendor = if asks_vendor { part::VENDOR } else { 0 };
        self.reader.reread(part::NODE | part::PORT | vendor);
        self.witness_saw_fall = false;
        if wants.witness {
            self.witness = Witness::Unsent;
        }
        self.began = now;
    }

    /// Takes an answer, and says whether it ended the round.
    pub(super) fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) -> bool {
        if tag == WITNESS {
            self.witness = Witness::Idle;
            if let Answer::Reply(reply) = answer {
                // A near end that somebody has disabled says nothing about our Set.
                self.witness_saw_fall = !matches!(
                    reply.attribute::<PortInfo>().port_physical_state(),
                    PhysicalState::LINK_UP | PhysicalState::DISABLED
                );
            }
        } else {
            self.reader.on_answer(tag, answer);
        }
        if !self.is_idle() {
            return false;
        }
        self.round = Some(if self.reader.result().is_ok() {
            let took = now.since(self.began).min(self.round_trip_ms.into());
            self.round_trip_ms = took as u16;
            Round::Read
        } else {
            // Where the port is silent too, that is no reason to stop asking for this.
            if let VendorReading::Stale(info) = self.reader.end.vendor {
                self.reader.end.vendor = VendorReading::Read(info);
            }
            match self.reader.is_heard {
                true => Round::Partial,
                false => Round::Silent,
            }
        });
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    #[test]
    fn a_reading_is_as_old_as_its_request() {
        let rig = Rig::adapter().at(2, |cable| cable.ends[ADAPTER].set_lid(Lid(9)));
        let mut rig = rig.gets_meet(ADAPTER, Fate::Delayed(900), 1..2);
        assert_eq!(rig.run(mtu()), (Outcome::Done, 1));
        assert_eq!(rig.cable.ends[ADAPTER].lid(), Lid(9));
    }

    #[test]
    fn a_slow_node_is_given_more_time_but_not_for_ever() {
        let mut rig = Rig::switch().script(|_, _| Fate::Delayed(700));
        assert_eq!(rig.run(mtu()), (Outcome::Done, 1));
        // The process is stopped for a minute whenever it has asked about the port.
        let mut rig = Rig::switch().script(|cable, sent| {
            cable.now += 60_000 * u64::from(sent.attribute == PortInfo::ID);
            Fate::Served
        });
        assert_eq!(rig.run(mtu()), (Outcome::Unread(ReadError::TooSlow), 0));
    }

    #[test]
    fn a_node_that_falls_silent_before_the_set_is_not_written_to() {
        let rig = Rig::switch().gets_meet(SWITCH, Fate::Delayed(900), 1..2);
        let mut rig = rig.gets_meet(SWITCH, Fate::Lost, 2..u64::MAX);
        assert_eq!(rig.run(mtu()), (Outcome::Unread(ReadError::NodeSilent), 0));
    }

    #[test]
    fn one_refresh_is_enough_where_only_third_tries_get_through() {
        let mut log = Vec::new();
        let mut rig = Rig::adapter().script(move |_, sent| {
            log.push(sent.attribute);
            let tries = log
                .iter()
                .filter(|&&attribute| attribute == sent.attribute)
                .count();
            if tries % 3 == 0 || sent.set.is_some() {
                Fate::Served
            } else {
                Fate::Lost
            }
        });
        assert_eq!(rig.run(mtu()), (Outcome::Done, 1));
        assert!(rig.sets()[0].at < 7000, "{:?}", rig.sets());
    }

    #[test]
    fn a_node_that_has_fallen_silent_is_asked_for_its_node_info_alone() {
        let mut rig = Rig::adapter_by_lid();
        assert_eq!(rig.run(reset()).0, Outcome::Done);
        let is_in_vain = |sent: &&Sent| sent.end.is_none() && sent.attribute != NodeInfo::ID;
        assert!(rig.log.iter().filter(is_in_vain).count() <= 3);
    }
}

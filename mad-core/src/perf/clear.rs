//! Clearing one port's error counts.

use super::{Capabilities, Counter, Counts, Depth, Port, Reader, Unread, layouts::*};
use crate::exchange::{Answer, Instant, Machine, Request};
use crate::types::Status;

/// A Set leaves only while the check of its LID is fresh. This is how often the check is repeated
/// for one Set.
const RECHECKS: u8 = 3;

/// What became of clearing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cleared {
    /// Each error count that was above 0 has fallen, and each Set got a good reply or is proved by
    /// such a fall.
    Done,
    /// The counts were read, and no more was asked.
    DryRun,
    /// The counts could not be read, so nothing was sent.
    NotSent(Unread),
    /// The agent refused a Set with this status. It may have taken the others.
    Refused(Status),
    /// This count is no lower: the Set was lost or ignored, or the count has risen again already.
    NoLower(Counter),
    /// A Set got no reply, and reading cannot show whether it arrived; or a count that was above 0
    /// could not be read back; or the node was lost between two Sets.
    Unconfirmed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ClearPhase {
    Reading,
    /// With an index into [`ATTRIBUTES`].
    ToSend(u8),
    Sent(u8),
    ReadingBack,
    /// The LID could not be confirmed for the next Set.
    Stopped(Cleared),
}

type BuildSet = fn(u64, u8, Capabilities) -> PmHeader;

/// Each attribute that holds error counts: the Set that clears them, and one of them.
const ATTRIBUTES: [(BuildSet, Counter); 4] = [
    (
        PmHeader::clear_errors::<PortCounters>,
        Counter::SymbolErrors,
    ),
    (
        PmHeader::clear_errors::<PortCountersExtended>,
        Counter::SymbolErrors,
    ),
    (
        PmHeader::clear_errors::<PortRcvErrorDetails>,
        Counter::DamagedPackets,
    ),
    (
        PmHeader::clear_errors::<PortXmitDiscardDetails>,
        Counter::InactiveDiscards,
    ),
];

/// The index of PortCountersExtended.
const WIDE: u8 = 1;

/// The machine that reads a port's counts, clears those of errors, and reads them back.
///
/// It leaves the traffic counts and PortXmitWait alone, and sends each Set once.
#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Clear {
    phase: ClearPhase,
    is_dry_run: bool,
    has_written: bool,
    rechecks: u8,
    refusal: Option<Status>,
    /// Bit n: the Set of attribute n got no reply.
    unanswered: u8,
    before: Counts,
    reader: Reader,
}

impl Clear {
    /// A machine that has sent nothing yet. Give the port its [`node`](Port::node), if that is known.
    pub fn new(port: Port) -> Self {
        let mut reader = Reader::new(port, Depth::Full);
        reader.wants_all_details = true;
        Self {
            phase: ClearPhase::Reading,
            is_dry_run: false,
            has_written: false,
            rechecks: 0,
            refusal: None,
            unanswered: 0,
            before: Counts::UNKNOWN,
            reader,
        }
    }

    /// Whether to stop once the counts are read, and send no Set.
    pub fn set_dry_run(&mut self, is_dry_run: bool) {
        self.is_dry_run = is_dry_run;
    }

    /// The counts as they were just before the first Set.
    pub fn before(&self) -> &Counts {
        &self.before
    }

    /// Whether a Set has been handed out.
    pub fn has_written(&self) -> bool {
        self.has_written
    }

    /// What became of it, once the machine is done.
    pub fn outcome(&self) -> Option<Cleared> {
        if !self.is_done() {
            return None;
        }
        let after = match (self.phase, self.refusal, self.reader.result()) {
            (ClearPhase::Stopped(outcome), ..) => return Some(outcome),
            (ClearPhase::Reading, _, Err(reason)) => return Some(Cleared::NotSent(reason)),
            (ClearPhase::Reading, ..) => return Some(Cleared::DryRun),
            (_, Some(status), _) => return Some(Cleared::Refused(status)),
            (.., after) => after.unwrap_or(&Counts::UNKNOWN),
        };
        let rise = after.since(&self.before);
        let (mut unconfirmed, mut is_read_back) = (self.unanswered, true);
        for &counter in Counter::ALL {
            if rise.was_cleared(counter) {
                // A fall proves the Set of the attribute that the count was read from.
                unconfirmed &= !match counter.detail_of() {
                    None if rise.is_wide(counter) => 0b0010,
                    None if counter.is_error() => 0b0001,
                    None => 0,
                    Some(Counter::TransmitDiscards) => 0b1000,
                    Some(_) => 0b0100,
                };
            } else if counter.is_error() && self.before.is_raised(counter) {
                if rise.get(counter).is_some() {
                    return Some(Cleared::NoLower(counter));
                }
                is_read_back = false;
            }
        }
        Some(match unconfirmed {
            0 if is_read_back => Cleared::Done,
            _ => Cleared::Unconfirmed,
        })
    }

    fn stop(&mut self, reason: Unread) -> Option<Request> {
        self.phase = ClearPhase::Stopped(match self.has_written {
            true => Cleared::Unconfirmed,
            false => Cleared::NotSent(reason),
        });
        None
    }

    /// Goes on to the first attribute from `index` that the port has shown itself to have.
    fn advance(&mut self, mut index: u8) {
        while let Some(&(_, counter)) = ATTRIBUTES.get(usize::from(index)) {
            let is_there = match index {
                WIDE => self.reader.offered().wide_errors(),
                _ => self.before.get(counter).is_some(),
            };
            if is_there {
                self.phase = ClearPhase::ToSend(index);
                return;
            }
            index = index.wrapping_add(1);
        }
        self.phase = ClearPhase::ReadingBack;
        self.reader.restart(self.reader.port().number);
    }
}

impl Machine for Clear {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        let ClearPhase::ToSend(index) = self.phase else {
            return self.reader.next_request(now);
        };
        if !self.reader.is_done() {
            return None;
        }
        let is_stale = self.reader.needs_check(now);
        match self.reader.result() {
            Err(reason) => return self.stop(reason),
            Ok(_) if !is_stale => {}
            Ok(_) if self.rechecks == RECHECKS => return self.stop(Unread::TooSlow),
            Ok(_) => {
                self.rechecks = self.rechecks.wrapping_add(1);
                self.reader.check_lid();
                return self.reader.next_request(now);
            }
        }
        let (build, _) = *ATTRIBUTES.get(usize::from(index))?;
        let set = build(0, self.reader.port().number, self.reader.offered());
        (self.phase, self.has_written, self.rechecks) = (ClearPhase::Sent(index), true, 0);
        Some(self.reader.request(0, &set))
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        if let ClearPhase::Sent(index) = self.phase {
            match answer {
                Answer::Reply(_) => {}
                Answer::Refused(status) => self.refusal = Some(status),
                // A Set goes only where the reading came from.
                Answer::Redirected(_) => self.refusal = Some(Status::REDIRECT),
                Answer::Silence => self.unanswered |= 1_u8.wrapping_shl(index.into()),
            }
            return self.advance(index.wrapping_add(1));
        }
        self.reader.on_answer(now, tag, answer);
        if let (ClearPhase::Reading, Ok(counts)) = (self.phase, self.reader.result()) {
            self.before.clone_from(counts);
            if !self.is_dry_run {
                self.advance(0);
            }
        }
    }

    fn is_done(&self) -> bool {
        !matches!(self.phase, ClearPhase::ToSend(_) | ClearPhase::Sent(_)) && self.reader.is_done()
    }
}

//! Transaction ids, a window of requests in flight, retries, and matching replies to requests.
//!
//! An [`Exchange`] stands between a [`Machine`] and whatever moves packets. Until
//! [`Exchange::is_finished`]:
//!
//! 1. Send each request that [`Exchange::next_packet`] gives.
//! 2. Wait for a MAD, but not past [`Exchange::wake_at`].
//! 3. Give the MAD to [`Exchange::on_packet`], or call [`Exchange::on_wake`] if none matched.

mod machine;
mod request;
#[cfg(test)]
mod tests;

use core::borrow::BorrowMut;

pub use machine::{Instant, Machine};
pub use request::{Answer, Reply, Request};

use crate::mad::MAD_SIZE;

/// How often a Get is sent before its answer is [`Answer::Silence`].
const TRIES: u8 = 3;

/// The replies in a row that earn a halved window one more request.
const REPLIES_TO_GROW: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Free,
    ToResend,
    InFlight,
}

/// Storage for one request in flight.
#[derive(Clone, Debug)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Slot {
    deadline: Instant,
    state: State,
    tries: u8,
    /// Requests that were in flight together share one halving of the window.
    halves_window: bool,
    request: Request,
}

impl Slot {
    /// An unused slot.
    pub const EMPTY: Self = Self {
        request: Request::EMPTY,
        deadline: Instant(0),
        state: State::Free,
        tries: 0,
        halves_window: false,
    };
}

/// The requests in flight through one local port.
///
/// `S` is an array, slice or vector of [`Slot`], whose length is the window. SMPs have no flow
/// control, so a loss halves the window, and replies slowly restore it. Keep one exchange for as
/// long as the port is open, so that no transaction id is used twice.
#[derive(Debug)]
pub struct Exchange<S> {
    slots: S,
    timeout_ms: u32,
    last_transaction: u32,
    /// How many of the slots are out of use after losses.
    withheld: usize,
    replies_in_a_row: u8,
}

impl<S: BorrowMut<[Slot]>> Exchange<S> {
    /// An exchange that waits `timeout_ms` for the reply to each try.
    pub const fn new(slots: S, timeout_ms: u32) -> Self {
        Self {
            slots,
            timeout_ms,
            last_transaction: 0,
            withheld: 0,
            replies_in_a_row: 0,
        }
    }

    /// The next request to send. Call it until it gives `None`.
    pub fn next_packet(&mut self, now: Instant, machine: &mut dyn Machine) -> Option<&Request> {
        let slots = self.slots.borrow_mut();
        let resend = slots.iter().position(|slot| slot.state == State::ToResend);
        let slot = match resend {
            Some(index) => slots.get_mut(index)?,
            None => {
                let mut free = slots.iter_mut().filter(|slot| slot.state == State::Free);
                let slot = free.nth(self.withheld)?;
                slot.request = machine.next_request(now)?;
                slot.request.limit_timeout(self.timeout_ms);
                slot.tries = 0;
                slot.halves_window = true;
                slot
            }
        };
        // Each try has its own id: Linux refuses one that is still pending.
        self.last_transaction = self.last_transaction.wrapping_add(1);
        slot.request
            .header_mut()
            .set_transaction_id(self.last_transaction.into());
        slot.tries = slot.tries.saturating_add(1);
        slot.deadline = now.after(slot.request.timeout_ms);
        slot.state = State::InFlight;
        Some(&slot.request)
    }

    /// Takes a received MAD, and says whether it was the reply to a request in flight.
    pub fn on_packet(
        &mut self,
        now: Instant,
        mad: &[u8; MAD_SIZE],
        machine: &mut dyn Machine,
    ) -> bool {
        let Some(index) = self.in_flight(|slot| slot.request.is_answered_by(mad)) else {
            return false;
        };
        self.settle(index, now, Answer::of(mad), machine);
        true
    }

    /// Takes word that no reply will come to the request that begins like `mad`, as Linux gives it.
    pub fn on_undelivered(
        &mut self,
        now: Instant,
        mad: &[u8; MAD_SIZE],
        machine: &mut dyn Machine,
    ) {
        if let Some(index) = self.in_flight(|slot| slot.request.shares_transaction(mad)) {
            self.settle(index, now, Answer::Silence, machine);
        }
    }

    /// Gives up on each try whose time has passed. Hand over what has arrived first.
    pub fn on_wake(&mut self, now: Instant, machine: &mut dyn Machine) {
        while let Some(index) = self.in_flight(|slot| slot.deadline <= now) {
            self.settle(index, now, Answer::Silence, machine);
        }
    }

    /// When to call [`on_wake`](Self::on_wake) if nothing arrives; `None` if nothing is awaited.
    pub fn wake_at(&self, machine: &dyn Machine) -> Option<Instant> {
        let mut earliest = None;
        let mut free = 0_usize;
        for slot in self.slots.borrow() {
            match slot.state {
                State::Free => free = free.saturating_add(1),
                _ => earliest = Some(earliest.unwrap_or(slot.deadline).min(slot.deadline)),
            }
        }
        // With the window full, waking for the machine would only spin.
        match machine.wake_at().filter(|_| free > self.withheld) {
            Some(at) => Some(earliest.unwrap_or(at).min(at)),
            None => earliest,
        }
    }

    /// Whether the machine is done and nothing is in flight, so that another may follow it.
    pub fn is_finished(&self, machine: &dyn Machine) -> bool {
        machine.is_done()
            && self
                .slots
                .borrow()
                .iter()
                .all(|slot| slot.state == State::Free)
    }

    /// Forgets every request in flight and every loss, for a new machine.
    pub fn restart(&mut self) {
        self.withheld = 0;
        for slot in self.slots.borrow_mut() {
            slot.state = State::Free;
        }
    }

    fn in_flight(&self, wanted: impl Fn(&Slot) -> bool) -> Option<usize> {
        self.slots
            .borrow()
            .iter()
            .position(|slot| slot.state == State::InFlight && wanted(slot))
    }

    fn settle(
        &mut self,
        index: usize,
        now: Instant,
        answer: Answer<'_>,
        machine: &mut dyn Machine,
    ) {
        let slots = self.slots.borrow_mut();
        let window = slots.len().saturating_sub(self.withheld);
        let Some(slot) = slots.get_mut(index) else {
            return;
        };
        let unanswered = match answer {
            Answer::Reply(_) => false,
            Answer::Refused(status) => status.busy(),
            Answer::Silence => true,
        };
        if unanswered && slot.tries < TRIES && slot.request.is_repeatable() && !machine.is_done() {
            slot.state = State::ToResend;
        } else {
            slot.state = State::Free;
            machine.on_answer(now, slot.request.tag, answer);
        }
        if !unanswered {
            self.replies_in_a_row = self.replies_in_a_row.wrapping_add(1) % REPLIES_TO_GROW;
            if self.replies_in_a_row == 0 {
                self.withheld = self.withheld.saturating_sub(1);
            }
        } else if slot.halves_window {
            self.replies_in_a_row = 0;
            self.withheld = self.withheld.saturating_add(window / 2);
            for slot in slots {
                slot.halves_window = false;
            }
        }
    }
}

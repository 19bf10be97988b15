//! Transaction ids, a window of requests in flight, retries, and matching replies to requests.
//!
//! An [`Exchange`] stands between a [`Machine`] and whatever moves packets. Until
//! [`Exchange::is_finished`]:
//!
//! 1. Send each request that [`Exchange::next_packet`] gives.
//! 2. Wait for a MAD, but not past [`Exchange::wake_at`].
//! 3. Give the MAD to [`Exchange::on_packet`], or call [`Exchange::on_wake`] if none matched.
//!
//! For one request, the machine is [`Single`]. Where a call may block, a
//! [`Client`](crate::client::Client) is this loop.

mod answer;
mod class;
mod machine;
mod request;
mod single;
#[cfg(test)]
mod tests;
mod transaction;

use core::borrow::BorrowMut;

pub use answer::{Answer, NoReply, Reply};
pub use class::Carriage;
pub use machine::{Instant, Machine};
pub use request::Request;
pub use single::Single;

use crate::mad::MAD_SIZE;
use crate::types::Status;

/// The replies in a row that earn a halved window one more request.
const REPLIES_TO_GROW: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Free,
    /// To be sent again at the deadline.
    ToResend,
    /// To be given up at the deadline.
    InFlight,
}

/// As [`Iterator::count`], whose addition is a possible panic where overflow is checked.
pub(crate) fn count(items: impl Iterator) -> usize {
    items.fold(0, |count: usize, _| count.wrapping_add(1))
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
    /// The status of an earlier try that was answered BUSY.
    busy: Option<Status>,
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
        busy: None,
    };
}

/// The requests in flight through one local port.
///
/// `S` is an array, slice or vector of [`Slot`], whose length is the window. SMPs have no flow
/// control, so a loss halves the window, and replies slowly restore it. All the exchanges of a program
/// draw their transaction ids from one counter, so none can take another's reply.
///
/// A request that [only reads](crate::mad::Method::only_reads) is tried three times. After BUSY the
/// tries are spread over the timeout, to give the node time.
/// Anything else is sent once, at the moment that the machine gives it.
#[derive(Debug)]
pub struct Exchange<S> {
    slots: S,
    timeout_ms: u32,
    /// How many of the slots are out of use after losses.
    withheld: usize,
    replies_in_a_row: u8,
    most_per_node: Option<u8>,
    /// The slot whose request brought its node to that limit, while the node stays there.
    crowding: Option<usize>,
}

impl<S: BorrowMut<[Slot]>> Exchange<S> {
    /// An exchange that waits `timeout_ms` for the reply to each try.
    pub const fn new(slots: S, timeout_ms: u32) -> Self {
        Self {
            slots,
            timeout_ms,
            withheld: 0,
            replies_in_a_row: 0,
            most_per_node: None,
            crowding: None,
        }
    }

    /// Keeps at most `limit` requests at one node, and at least one. Nodes are told apart by route.
    ///
    /// While a node is at the limit the machine is asked for nothing, since its next request might
    /// be a Set for that node, which must not wait. So a machine does well to spread its requests.
    pub fn limit_per_node(&mut self, limit: u8) {
        self.most_per_node = Some(limit);
    }

    /// The next request to send. Call it until it gives `None`.
    pub fn next_packet(&mut self, now: Instant, machine: &mut dyn Machine) -> Option<&Request> {
        let index = match self.find(State::ToResend, |slot| slot.deadline <= now) {
            Some(index) => index,
            None => self.admit(now, machine)?,
        };
        let slot = self.slots.borrow_mut().get_mut(index)?;
        // Each try has its own id: Linux refuses one that is still pending.
        slot.request
            .header_mut()
            .set_transaction_id(transaction::next_id().into());
        slot.tries = slot.tries.saturating_add(1);
        slot.deadline = now.after(slot.request.timeout_ms);
        slot.state = State::InFlight;
        Some(&slot.request)
    }

    /// Takes a received MAD, and says whether it was the reply to a request in flight.
    ///
    /// Give it at its true length: an SA table can be shorter than a MAD or, once reassembled, longer.
    #[inline]
    pub fn on_packet(&mut self, now: Instant, bytes: &[u8], machine: &mut dyn Machine) -> bool {
        match bytes.first_chunk() {
            Some(mad) => self.on_reply(now, Reply { mad, bytes }, machine),
            None => self.on_short_packet(now, bytes, machine),
        }
    }

    /// Takes word that no reply will come to the request that begins like `mad`, as Linux gives it.
    pub fn on_undelivered(
        &mut self,
        now: Instant,
        mad: &[u8; MAD_SIZE],
        machine: &mut dyn Machine,
    ) {
        if let Some(index) = self.find(State::InFlight, |slot| slot.request.shares_transaction(mad))
        {
            self.settle(index, now, Answer::Silence, machine);
        }
    }

    /// Gives up on each try whose time has passed. Hand over what has arrived first.
    pub fn on_wake(&mut self, now: Instant, machine: &mut dyn Machine) {
        while let Some(index) = self.find(State::InFlight, |slot| slot.deadline <= now) {
            self.settle(index, now, Answer::Silence, machine);
        }
    }

    /// When to call [`on_wake`](Self::on_wake) if nothing arrives; `None` if nothing is awaited.
    pub fn wake_at(&self, machine: &dyn Machine) -> Option<Instant> {
        let earliest = self.occupied().map(|slot| slot.deadline).min();
        // With no room for its request, waking for the machine would only spin.
        match machine.wake_at().filter(|_| self.vacancy().is_some()) {
            Some(at) => Some(earliest.unwrap_or(at).min(at)),
            None => earliest,
        }
    }

    /// Whether the machine is done and nothing is in flight, so that another may follow it.
    pub fn is_finished(&self, machine: &dyn Machine) -> bool {
        machine.is_done() && self.occupied().next().is_none()
    }

    /// Forgets every request in flight and every loss, for a new machine.
    pub fn restart(&mut self) {
        self.withheld = 0;
        self.crowding = None;
        for slot in self.slots.borrow_mut() {
            slot.state = State::Free;
        }
    }

    /// Gives up on every request in flight, with no more tries, and tells the machine of silence.
    pub(crate) fn abandon(&mut self, now: Instant, machine: &mut dyn Machine) {
        for slot in self.slots.borrow() {
            if slot.state != State::Free {
                machine.on_answer(now, slot.request.tag, Answer::Silence);
            }
        }
        self.restart();
    }

    /// Whether the message that begins with `mad` is the reply to a request in flight.
    pub(crate) fn awaits(&self, mad: &[u8; MAD_SIZE]) -> bool {
        let is_asker = |slot: &Slot| slot.request.is_answered_by(mad);
        self.find(State::InFlight, is_asker).is_some()
    }

    fn find(&self, state: State, wanted: impl Fn(&Slot) -> bool) -> Option<usize> {
        let mut slots = self.slots.borrow().iter();
        slots.position(|slot| slot.state == state && wanted(slot))
    }

    fn occupied(&self) -> impl Iterator<Item = &Slot> {
        let slots = self.slots.borrow().iter();
        slots.filter(|slot| slot.state != State::Free)
    }

    /// A slot for a new request, unless the window is full or a node is at its limit.
    fn vacancy(&self) -> Option<usize> {
        let window = self.slots.borrow().len().saturating_sub(self.withheld);
        if self.crowding.is_some() || count(self.occupied()) >= window {
            return None;
        }
        self.find(State::Free, |_| true)
    }

    /// Puts the machine's next request in a slot, and says which.
    fn admit(&mut self, now: Instant, machine: &mut dyn Machine) -> Option<usize> {
        let index = self.vacancy()?;
        let slot = self.slots.borrow_mut().get_mut(index)?;
        slot.request = machine.next_request(now)?;
        slot.request.limit_timeout(self.timeout_ms);
        slot.state = State::InFlight;
        slot.tries = 0;
        slot.halves_window = true;
        slot.busy = None;
        if let Some(limit) = self.most_per_node {
            let request = &self.slots.borrow().get(index)?.request;
            let at_node = self
                .occupied()
                .filter(|slot| slot.request.shares_node(request));
            self.crowding = (count(at_node) >= limit.into()).then_some(index);
        }
        Some(index)
    }

    /// Only RMPP delivers less than a MAD. Any other was cut short, and its rest would read as zeros.
    #[inline(never)]
    fn on_short_packet(&mut self, now: Instant, bytes: &[u8], machine: &mut dyn Machine) -> bool {
        let mut mad = [0; MAD_SIZE];
        crate::layout::copy(&mut mad, bytes);
        let class = request::header(&mad).mgmt_class();
        class.has_rmpp()
            && bytes.len() >= Carriage::of(class).data_offset.into()
            && self.on_reply(now, Reply { mad: &mad, bytes }, machine)
    }

    fn on_reply(&mut self, now: Instant, reply: Reply<'_>, machine: &mut dyn Machine) -> bool {
        let is_asker = |slot: &Slot| slot.request.is_answered_by(reply.mad);
        let Some(index) = self.find(State::InFlight, is_asker) else {
            return false;
        };
        self.settle(index, now, Answer::of(reply), machine);
        true
    }

    /// Ends a try: has the request sent again, or gives the machine its answer.
    fn settle(
        &mut self,
        index: usize,
        now: Instant,
        answer: Answer<'_>,
        machine: &mut dyn Machine,
    ) {
        let Some(slot) = self.slots.borrow_mut().get_mut(index) else {
            return;
        };
        let mut resend_at = now;
        let is_loss = match answer {
            Answer::Refused(status) if status.busy() => {
                // The next try goes an eighth of the timeout after this one, since most spells are
                // short, and the last seven eighths after that. So no try takes more than a timeout.
                let eighth = slot.request.timeout_ms / 8;
                let early_by = match slot.busy.replace(status) {
                    None => slot.request.timeout_ms.saturating_sub(eighth),
                    Some(_) => eighth,
                };
                resend_at = Instant(slot.deadline.0.saturating_sub(early_by.into()));
                true
            }
            Answer::Silence => true,
            Answer::Reply(_) | Answer::Refused(_) | Answer::Redirected(_) => false,
        };
        // Other classes have flow control, so their losses say nothing of load.
        let halves_window = slot.halves_window && slot.request.is_smp();
        if is_loss && slot.request.may_follow(slot.tries) && !machine.is_done() {
            slot.state = State::ToResend;
            slot.deadline = resend_at;
        } else {
            // A node that said BUSY to an earlier try is there, so that is no silence.
            let busy = slot.busy.filter(|_| is_loss);
            machine.on_answer(now, slot.request.tag, busy.map_or(answer, Answer::Refused));
            slot.state = State::Free;
            self.relieve_node_of(index);
        }
        if !is_loss {
            self.widen();
        } else if halves_window {
            self.halve();
        }
    }

    /// Lifts the limit, if the request that has just ended was at the crowded node.
    fn relieve_node_of(&mut self, ended: usize) {
        let slots = self.slots.borrow();
        if let Some(crowding) = self.crowding.and_then(|index| slots.get(index))
            && let Some(ended) = slots.get(ended)
            && ended.request.shares_node(&crowding.request)
        {
            self.crowding = None;
        }
    }

    fn widen(&mut self) {
        self.replies_in_a_row = self.replies_in_a_row.wrapping_add(1) % REPLIES_TO_GROW;
        if self.replies_in_a_row == 0 {
            self.withheld = self.withheld.saturating_sub(1);
        }
    }

    fn halve(&mut self) {
        let slots = self.slots.borrow_mut();
        let window = slots.len().saturating_sub(self.withheld);
        self.withheld = self.withheld.saturating_add(window / 2);
        self.replies_in_a_row = 0;
        for slot in slots {
            slot.halves_window = false;
        }
    }
}

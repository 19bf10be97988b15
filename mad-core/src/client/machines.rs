//! The two machines that a client runs for its caller.

use super::WINDOW;
use crate::exchange::{Answer, Instant, Machine, NoReply, Request};

/// One request, which follows one redirection: two agents could send it back and forth for ever.
pub(super) struct OneRequest {
    /// As it was last sent.
    pub(super) request: Request,
    /// The length of the good reply.
    pub(super) outcome: Option<Result<usize, NoReply>>,
    is_unsent: bool,
    was_redirected: bool,
}

impl OneRequest {
    pub(super) fn new(request: Request) -> Self {
        Self {
            request,
            outcome: None,
            is_unsent: true,
            was_redirected: false,
        }
    }
}

impl Machine for OneRequest {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        core::mem::take(&mut self.is_unsent).then(|| self.request.clone())
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        match answer {
            // An agent that redirects a Set has not applied it, so this repeats nothing.
            Answer::Redirected(to) if !self.was_redirected && to.redirect_lid().is_unicast() => {
                let (queue_pair, level) = (to.redirect_qp().get(), to.redirect_sl().to_u8());
                self.request.redirect(to.redirect_lid(), queue_pair, level);
                (self.is_unsent, self.was_redirected) = (true, true);
            }
            _ => self.outcome = Some(answer.reply().map(|reply| reply.bytes().len())),
        }
    }

    fn is_done(&self) -> bool {
        self.outcome.is_some()
    }
}

/// Several machines as one. They take turns, so that a long one does not hold up the rest.
pub(super) struct Team<'t, 'm> {
    machines: &'t mut [&'m mut dyn Machine],
    /// For each request in flight, its machine and its own tag. The index is its tag in the exchange.
    askers: [Option<(usize, u32)>; WINDOW],
    /// The machine to ask first.
    turn: usize,
}

impl<'t, 'm> Team<'t, 'm> {
    pub(super) fn new(machines: &'t mut [&'m mut dyn Machine]) -> Self {
        Self {
            machines,
            askers: [None; WINDOW],
            turn: 0,
        }
    }
}

impl Machine for Team<'_, '_> {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        let tag = self.askers.iter().position(Option::is_none)?;
        for index in (self.turn..self.machines.len()).chain(0..self.turn) {
            if let Some(mut request) = self.machines.get_mut(index)?.next_request(now) {
                *self.askers.get_mut(tag)? = Some((index, request.tag()));
                self.turn = index.wrapping_add(1);
                request.retag(tag as u32);
                return Some(request);
            }
        }
        None
    }

    fn on_answer(&mut self, now: Instant, tag: u32, answer: Answer<'_>) {
        if let Some((index, tag)) = self.askers.get_mut(tag as usize).and_then(Option::take)
            && let Some(machine) = self.machines.get_mut(index)
        {
            machine.on_answer(now, tag, answer);
        }
    }

    fn wake_at(&self) -> Option<Instant> {
        let times = self.machines.iter().filter_map(|machine| machine.wake_at());
        times.min()
    }

    fn is_done(&self) -> bool {
        self.machines.iter().all(|machine| machine.is_done())
    }
}

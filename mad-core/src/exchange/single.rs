//! A machine for one request.

use super::{Answer, Instant, Machine, NoReply, Reply, Request};

/// Sends one request, and keeps what `read` makes of its reply.
///
/// ```
/// use mad_core::exchange::{Exchange, Instant, NoReply, Request, Single, Slot};
/// use mad_core::route::Route;
/// use mad_core::smp::{NodeInfo, SmpAttribute};
/// use mad_core::types::Key;
///
/// let request = Request::get(0, &Route::LOCAL, NodeInfo::ID, 0, Key(0));
/// let mut single = Single::new(request, |reply| reply.attribute::<NodeInfo>());
///
/// let mut exchange = Exchange::new([Slot::EMPTY; 1], 1000);
/// let mut now = Instant(0);
/// while !exchange.is_finished(&single) {
///     while let Some(_request) = exchange.next_packet(now, &mut single) {
///         // Send it. Its reply goes to `exchange.on_packet`; here none comes.
///     }
///     now = exchange.wake_at(&single).unwrap_or(now);
///     exchange.on_wake(now, &mut single);
/// }
/// assert_eq!(single.finish(), Err(NoReply::Silence));
/// ```
pub struct Single<T, F> {
    unsent: Option<Request>,
    read: F,
    result: Option<Result<T, NoReply>>,
}

impl<T, F: FnMut(Reply<'_>) -> T> Single<T, F> {
    /// A machine that has yet to send `request`. A reply is only lent, so `read` copies out of it.
    pub const fn new(request: Request, read: F) -> Self {
        Self {
            unsent: Some(request),
            read,
            result: None,
        }
    }

    /// What was read from the reply.
    ///
    /// # Errors
    /// If the request was refused, or has had no reply.
    pub fn finish(self) -> Result<T, NoReply> {
        self.result.unwrap_or(Err(NoReply::Silence))
    }
}

impl<T, F: FnMut(Reply<'_>) -> T> Machine for Single<T, F> {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        self.unsent.take()
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        self.result = Some(answer.reply().map(&mut self.read));
    }

    fn is_done(&self) -> bool {
        self.result.is_some()
    }
}

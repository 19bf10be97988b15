//! How a change is to be made, and how it ended.

use super::end::ReadError;
use super::guard::Refusal;
use crate::types::Status;

/// What a wait is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// The physical link, which needs no subnet manager.
    LinkUp,
    /// The Active state.
    Active,
}

/// How to make a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Overrides the guards that [can be forced](Refusal::can_be_forced).
    pub force: bool,
    /// Plans and guards, and sends no Set.
    pub dry_run: bool,
    /// Writes what was asked even if it already holds, as ibportstate does. Enabling then retrains.
    pub verbatim: bool,
    /// Afterwards, waits for the link. If one that was up does not return after a change of speed or
    /// width, the old values are restored.
    pub until: Option<Until>,
    /// How long to wait for the link, and then again after a rollback. With no
    /// [`until`](Self::until), a port that has cut its own route gets a minute to return.
    pub wait_ms: u32,
    /// In place of [`wait_ms`](Self::wait_ms), where the end of the wait would bring a rollback.
    pub rollback_ms: Option<u32>,
}

impl Options {
    /// All guards, and no wait. With [`until`](Self::until) set, the wait is a minute.
    pub const DEFAULT: Self = Self {
        force: false,
        dry_run: false,
        verbatim: false,
        until: None,
        wait_ms: 60_000,
        rollback_ms: None,
    };
}

impl Default for Options {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How a change ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The port was read back, and is as asked.
    Done,
    /// The port accepted the Set, which took away the route by which it could be read back.
    Accepted,
    /// A dry run found nothing to refuse.
    Planned,
    /// The port could not be read. No Set was sent.
    Unread(ReadError),
    /// No Set was sent.
    Refused(Refusal),
    /// No Set was sent, since another port of the [batch](super::Batch) was refused.
    Withheld,
    /// The port answered the Set with this status, and is not as asked. It may have taken a part.
    Rejected(Status),
    /// The port is not as asked, although it did not object.
    NotTaken,
    /// The port took a speed or width, and something put back the old value or all that the port
    /// supports, as OpenSM does by default after a retrain. A link that has trained meanwhile keeps
    /// its new rate until it trains again.
    Reverted,
    /// Another node now answers on the route. If a Set was sent, it may have gone there.
    OtherNode,
    /// A Set was sent, and nothing shows what it did.
    Unknown,
    /// The link did not come up in time.
    WaitExpired,
    /// Enough other ports of the [batch](super::Batch) came up, so this link was not waited for.
    NotAwaited,
    /// The link did not return, so the old speeds and widths were put back.
    RolledBack {
        /// Whether it returned then.
        link_up: bool,
    },
    /// The link did not return, and the old values were not all seen to be restored. That is
    /// always so if XDR was off, since the code for that is not known.
    RollbackFailed,
    /// Somebody else disabled or altered the port meanwhile, so a resend, wait or rollback stopped.
    /// [`Control::latest`](super::Control::latest) shows the port.
    Overtaken,
    /// A ceiling below FDR10 was asked for. The rest is as asked, but the vendor attribute got no
    /// answer, so FDR10 may still be enabled.
    Fdr10Unknown,
}

impl Outcome {
    /// Whether the port is as asked or, in a dry run, nothing stands in the way.
    pub const fn is_success(self) -> bool {
        matches!(self, Self::Done | Self::Accepted | Self::Planned)
    }
}

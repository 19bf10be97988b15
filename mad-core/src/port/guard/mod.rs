//! The reasons to refuse a change before any Set. Whether a change cuts a route is decided here
//! alone: for a port's own route in this file, and for the routes to other ports in `company`.

mod company;
mod refusal;
#[cfg(test)]
mod tests;
mod values;

pub(super) use company::{Carries, carries};
pub use refusal::Refusal;
pub(super) use values::check_values;

use super::change::{Action, Change};
use super::end::End;
use super::lids::Vacancy;
use super::plan::Plan;
use crate::types::Key;

/// What the route to a port needs of that port's own link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteNeed {
    /// Nothing: the port is local, or its node is reached by other cables.
    Nothing,
    /// The link itself: the requests or their replies cross it.
    Port,
    /// Another plane of the same cable, which may go down with this one.
    Cable,
}

/// All that the guards know of one port.
pub(super) struct Situation<'a> {
    pub(super) end: &'a End,
    pub(super) peer: Option<&'a End>,
    /// The peer replied and yet could not be read, so a later try may show what it has pending.
    pub(super) is_peer_busy: bool,
    pub(super) key: Option<Key>,
    pub(super) need: RouteNeed,
}

impl Situation<'_> {
    /// Plans a change, and applies the guards.
    pub(super) fn allows(&self, change: &Change) -> Result<(), Refusal> {
        let mut plan = Plan::NOTHING;
        plan.make(self.end, self.peer, change, false)?;
        self.check(change, &plan)
    }

    pub(super) fn check(&self, change: &Change, plan: &Plan) -> Result<(), Refusal> {
        values::check_support(self.end, change, plan)?;
        if plan.is_empty() {
            return Ok(());
        }
        values::check_key(self.end, self.key)?;
        if let Some(peer) = self.peer {
            values::check_peer(self.end, peer, plan)?;
        }
        self.check_lids(change)?;
        // Last, so that a caller who goes looking for a second route is not then refused anyway.
        self.check_route(plan)
    }

    fn check_lids(&self, change: &Change) -> Result<(), Refusal> {
        match change.new_lids(self.end).map(|_| change.lid_vacancy) {
            None | Some(Vacancy::Free) => Ok(()),
            Some(Vacancy::Taken) => Err(Refusal::LidTaken),
            Some(Vacancy::Unknown) => Err(Refusal::LidUnchecked),
        }
    }

    fn check_route(&self, plan: &Plan) -> Result<(), Refusal> {
        let (end, peer) = (self.end, self.peer);
        // Values that an earlier command left at either end take effect with this retrain too.
        let has_new_rate = plan.values.has_rates()
            || self.is_peer_busy
            || end.may_change_rate(peer)
            || peer.is_some_and(|peer| end.may_change_fdr10(peer) || peer.may_change_fdr10(end));
        match self.need {
            RouteNeed::Nothing => Ok(()),
            _ if plan.action == Some(Action::Disable) => Err(Refusal::DisablesOwnRoute),
            _ if plan.retrains() && has_new_rate => Err(Refusal::RetrainsOwnRoute),
            RouteNeed::Port | RouteNeed::Cable => Ok(()),
        }
    }
}

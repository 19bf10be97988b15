//! What ports are wanted for, and so how much is read of each.

use mad_core::port::{Change, Member, Scope, Vendor};
use mad_core::route::Route;

#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// A query of one port. Its peer is read later, beside its counts.
    Glance,
    /// A query or the counts.
    Read,
    /// A check or a wait, whose verdict is about every port that could be meant.
    Judge,
    /// The counts over an interval, after which a retrain at a lower speed may be suggested.
    Watch,
    Change {
        change: &'a Change,
        waits: bool,
    },
    ClearCounts,
    /// What `ibportstate` does, with no guards. For a query, the change is empty.
    Unguarded(&'a Change),
}

impl Purpose<'_> {
    /// Whether every candidate must be heard, because a wrong choice would be written to.
    pub(super) fn writes(self) -> bool {
        match self {
            Self::Glance | Self::Read | Self::Judge | Self::Watch => false,
            Self::Change { .. } | Self::ClearCounts => true,
            Self::Unguarded(change) => !change.is_empty(),
        }
    }

    /// Whether a port that is missed would make the exit code untrue.
    pub(super) fn needs_all(self) -> bool {
        self.writes() || self.judges()
    }

    /// Whether a name in a list that is not there is a port that fails, and does not end the search.
    pub(super) fn judges(self) -> bool {
        matches!(self, Self::Judge)
    }

    /// What to read of a port at the end of `route`.
    pub(super) fn scope(self, route: &Route) -> Scope {
        // A suggestion passes the guards too, and they must know if a path loops through the port.
        let is_path = matches!(route, Route::Directed(_));
        let mut scope = Scope::LINK;
        match self {
            Self::Glance => (scope.peer, scope.route) = (false, is_path),
            Self::Read | Self::Judge => scope.route = is_path,
            Self::Watch => scope.route = true,
            Self::ClearCounts => scope = Scope::PORT,
            Self::Change { change, waits } => {
                scope = Member::scope(change);
                // New rates are followed by a suggested retrain, and a wait by a diagnosis.
                scope.route |= !scope.glance || (waits && is_path);
                if waits && scope.vendor == Vendor::Never {
                    scope.vendor = Vendor::IfKnown;
                }
            }
            Self::Unguarded(change) => {
                scope = Scope::for_change(change);
                // The near end of the cable is the best witness of a retrain that cuts the route.
                scope.peer &= scope.route;
                scope.glance = scope.peer;
                if scope.vendor == Vendor::Never {
                    scope.vendor = Vendor::IfKnown;
                }
            }
        }
        scope
    }
}

/// Whether the ports that are being read are those that are meant, or only lead to them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SearchStage {
    /// One port is read to find a node, of which several are meant.
    Node,
    /// Their peers are meant.
    NearEnd,
    Target,
}

impl SearchStage {
    pub(super) fn scope(self, purpose: Purpose<'_>, route: &Route) -> Scope {
        let mut scope = Scope::PORT;
        match self {
            Self::Node => {}
            Self::NearEnd => scope.peer = true,
            Self::Target => scope = purpose.scope(route),
        }
        scope
    }
}

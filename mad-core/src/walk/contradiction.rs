//! The ways in which a fabric can turn out not to be what the map says.

/// A finding that no repair of one cable can fit into the map, so that the walk must begin again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contradiction {
    /// The route to a known node now ends at another node, or in silence.
    NodeGone,
    /// A link has gone down since its cable was crossed, or while it was being crossed.
    CablePulled,
    /// A port has a second cable, and routes to other nodes may use the first.
    CableReplaced,
    /// Two adapters share a GUID, so ports of one may already have been taken for the other's.
    TwinsConfused,
    /// A task refers to a node, port or route that a repair has taken out of the map.
    Unmapped,
}

/// What each step of a walk returns.
pub(super) type Checked<T = ()> = Result<T, Contradiction>;

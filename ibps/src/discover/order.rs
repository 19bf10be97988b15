//! An order of nodes that does not depend on which answered first.

use mad_core::walk::{Map, Node};

/// Switches, adapters and then routers, each by GUID, and by path if they share one.
///
/// A Shell sort, since the standard library's sorts are several kilobytes.
pub(super) fn sorted<'m>(map: &Map<'m>) -> Vec<&'m Node> {
    let mut nodes: Vec<&Node> = map.nodes().iter().collect();
    let mut stride = nodes.len();
    while stride > 1 {
        stride = (stride * 5 / 11).max(1);
        for mut at in stride..nodes.len() {
            while at >= stride && precedes(map, nodes[at], nodes[at - stride]) {
                nodes.swap(at, at - stride);
                at -= stride;
            }
        }
    }
    nodes
}

fn precedes(map: &Map<'_>, one: &Node, other: &Node) -> bool {
    let key = |node: &Node| {
        let rank = if node.is_switch() {
            0
        } else {
            node.info().node_type().bits()
        };
        u128::from(rank) << 64 | u128::from(node.info().node_guid().0)
    };
    if key(one) != key(other) {
        return key(one) < key(other);
    }
    matches!((map.path(one), map.path(other)), (Some(one), Some(other)) if one.hops() < other.hops())
}

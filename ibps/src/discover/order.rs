//! An order of nodes that does not depend on which answered first.

use mad_core::walk::{Map, Node};

/// Switches, adapters and then routers, each by GUID.
///
/// A Shell sort, since the standard library's sorts are several kilobytes.
pub(super) fn sorted<'m>(map: &Map<'m>) -> Vec<&'m Node> {
    let mut nodes = Vec::with_capacity(map.nodes().len());
    for node in map.nodes() {
        nodes.push(node);
    }
    let mut stride = nodes.len();
    while stride > 1 {
        stride = (stride * 5 / 11).max(1);
        for mut at in stride..nodes.len() {
            while at >= stride && key(nodes[at]) < key(nodes[at - stride]) {
                nodes.swap(at, at - stride);
                at -= stride;
            }
        }
    }
    nodes
}

#[inline(never)]
fn key(node: &Node) -> u128 {
    let rank = if node.is_switch() {
        0
    } else {
        node.info().node_type().bits()
    };
    u128::from(rank) << 64 | u128::from(node.info().node_guid().0)
}

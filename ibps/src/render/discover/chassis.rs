//! `ibnetdiscover -g`: nodes that share a system image GUID are listed together, as a chassis.

use mad_core::types::{Guid, NodeType};
use mad_core::walk::Node;

use super::topology::Grouping;
use crate::base::text::Hex;
use crate::render::{Page, say};

type PrintNode<'p> = &'p mut dyn FnMut(&mut Page<'_>, &Node, Grouping);

/// `nodes` are in the order of the topology, which each part of the output keeps.
pub(super) fn print(page: &mut Page<'_>, nodes: &[&Node], print_node: PrintNode<'_>) {
    // A router is never part of one.
    let system = |index: usize| match nodes[index].info() {
        info if info.node_type() == NodeType::ROUTER => Guid(0),
        info => info.system_image_guid(),
    };
    let mut by_system: Vec<usize> = (0..nodes.len()).collect();
    by_system.sort_unstable_by_key(|&index| (system(index), index));
    let chassis = by_system
        .chunk_by(|&one, &other| system(one) == system(other))
        .filter(|members| members.len() > 1 && system(members[0]) != Guid(0));
    let mut is_listed = vec![false; nodes.len()];
    for (members, number) in chassis.zip(1..) {
        say!(
            page,
            "\nChassis {} (guid 0x{})\n\n# Spine Nodes\n# Line Nodes",
            number,
            Hex(system(members[0]).0, 1)
        );
        for (heading, are_switches) in [("Switches", true), ("CAs", false)] {
            say!(page, "\n# Chassis {}", heading);
            for &index in members {
                if nodes[index].is_switch() == are_switches {
                    print_node(page, nodes[index], Grouping::Chassis(number));
                    is_listed[index] = true;
                }
            }
        }
    }
    say!(page, "\nNon-Chassis Nodes\n");
    for (node, _) in nodes.iter().zip(is_listed).filter(|(_, listed)| !listed) {
        print_node(page, node, Grouping::Alone);
    }
}

//! The map in ibnetdiscover's format, which ibsim and other tools read.

use std::fmt::{self, Display};

use mad_core::types::NodeType;
use mad_core::walk::{Map, Node, Port};

use super::date::Date;
use crate::session::{Session, say};
use crate::text::{Escaped, nth_word};

/// A node as ibnetdiscover names it, as in `S-0002c90300100000`.
pub(super) struct Name<'a>(pub(super) &'a Node);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}-{:016x}",
            word_for(self.0, "H S R "),
            self.0.info().node_guid().0
        )
    }
}

/// One of three words: for an adapter, a switch and a router.
pub(super) fn word_for(node: &Node, words: &'static str) -> &'static str {
    nth_word(
        words,
        usize::from(node.info().node_type().bits() - NodeType::CA.bits()),
    )
}

pub(super) fn description(node: &Node) -> Escaped<'_> {
    Escaped(node.description().text())
}

/// The port that holds this one's LID and GUID: itself, or a switch's port 0.
pub(super) fn end_port<'m>(map: &Map<'m>, node: &Node, port: &'m Port) -> &'m Port {
    map.ports(node)
        .first()
        .filter(|_| node.is_switch())
        .unwrap_or(port)
}

pub(super) fn print(session: &mut Session<'_>, map: &Map<'_>, nodes: &[&Node]) {
    let Some(local) = map.nodes().first().map(Node::info) else {
        return;
    };
    let date = Date(session.system.unix_time());
    say!(
        session,
        "#\n# Topology file: generated on {date}\n#\n# Initiated from node {:016x} port {:016x}\n",
        local.node_guid().0,
        local.port_guid().0,
    );
    for node in nodes {
        print_node(session, map, node);
        for port in map.ports(node) {
            print_cable(session, map, node, port);
        }
    }
}

fn print_node(session: &mut Session<'_>, map: &Map<'_>, node: &Node) {
    let info = node.info();
    say!(
        session,
        "\nvendid={:#x}\ndevid={:#x}\n",
        u64::from(info.vendor_id().get()),
        u64::from(info.device_id())
    );
    if info.system_image_guid().0 != 0 {
        say!(session, "sysimgguid={:#x}\n", info.system_image_guid().0);
    }
    say!(
        session,
        "{}guid={:#x}",
        word_for(node, "ca switch rt "),
        info.node_guid().0
    );
    if node.is_switch() {
        say!(session, "({:x})", info.port_guid().0);
    }
    let record = word_for(node, "Ca Switch Rt ");
    say!(
        session,
        "\n{record}\t{} \"{}\"\t\t# \"{}\"",
        info.num_ports(),
        Name(node),
        description(node)
    );
    if let Some(port) = map.ports(node).first().filter(|_| node.is_switch()) {
        let kind = if node.has_enhanced_port0() {
            "enhanced"
        } else {
            "base"
        };
        say!(
            session,
            " {kind} port 0 lid {} lmc {}",
            port.lid(),
            port.lmc()
        );
    }
    say!(session, "\n");
}

fn print_cable(session: &mut Session<'_>, map: &Map<'_>, node: &Node, port: &Port) {
    let Some((peer, peer_port)) = map.peer(port) else {
        return;
    };
    say!(session, "[{}]", port.number());
    if !node.is_switch() {
        say!(session, "({:x}) ", port.guid().0);
    }
    say!(session, "\t\"{}\"[{}]", Name(peer), peer_port.number());
    if !peer.is_switch() {
        say!(
            session,
            "{}({:x}) ",
            if node.is_switch() { "" } else { " " },
            peer_port.guid().0
        );
    }
    say!(session, "\t\t# ");
    if !node.is_switch() {
        say!(session, "lid {} lmc {} ", port.lid(), port.lmc());
    }
    say!(
        session,
        "\"{}\" lid {}",
        description(peer),
        end_port(map, peer, peer_port).lid()
    );
    if let Some((width, speed)) = super::links::rate(port) {
        say!(session, " {}x{}", width.lanes(), speed.name());
    }
    say!(session, "\n");
}

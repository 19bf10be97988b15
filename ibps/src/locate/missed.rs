//! Where a named host may have more links than the walks found.

use mad_core::cabling::Socket;
use mad_core::types::PhysicalState;
use mad_core::walk::{Map, Node};

use super::name::{Charted, Namesakes};
use super::{Lane, Locator};
use crate::args::Ports;
use crate::base::names::fold_texts;
use crate::base::text::{Text, text};

impl Locator<'_, '_> {
    pub(super) fn note_missed(
        &mut self,
        groups: &[Namesakes],
        lanes: &[Lane],
        ports: &Ports,
        is_complete: bool,
    ) {
        let wants_all = self.purpose.needs_all() && matches!(ports, Ports::Unsaid);
        let mut hosts = Vec::new();
        for group in groups {
            // A host can have more adapters, where a switch is all that its name means.
            if group
                .nodes
                .iter()
                .any(|&node| self.node_of(node).1.is_switch())
            {
                continue;
            }
            hosts.push(group.name.clone());
            if wants_all {
                self.note_own_training_ports(&group.nodes, lanes);
            }
            let why = if !is_complete {
                "the walk was incomplete: the host may have more links"
            } else if wants_all && self.has_other_link(&group.nodes, lanes) {
                "the walk did not reach all the host's links: it may have more"
            } else {
                continue;
            };
            self.coverage
                .miss(text!("'{}'", &group.name), Text::of(why));
        }
        if !hosts.is_empty() && self.purpose.needs_all() {
            self.note_training_ports(&fold_texts(&hosts));
        }
        if !is_complete {
            let names: Vec<_> = groups.iter().map(|group| group.name.clone()).collect();
            self.fabric.remark(text!(
                "The walk was incomplete, so another node named '{}' could have been missed.",
                fold_texts(&names)
            ));
        }
    }

    /// Whether a node has a link at a port that is not among `lanes`.
    fn has_other_link(&self, nodes: &[Charted], lanes: &[Lane]) -> bool {
        nodes.iter().any(|&found| {
            let (map, node) = self.node_of(found);
            let guid = node.info().node_guid();
            let is_among = |number: u8| lanes.iter().any(|lane| lane.covers(guid, number));
            map.ports(node)
                .iter()
                .any(|port| port.is_up() && !is_among(port.number()))
        })
    }

    /// A port in Training hears a node that cannot be asked its name, and so may be the host's.
    fn note_training_ports(&mut self, name: &Text) {
        let mut ports = Vec::new();
        for map in self.charts.iter().map(|chart| chart.map()) {
            for node in map.nodes().iter().filter(|node| node.is_switch()) {
                ports.extend(self.ports_in_training(&map, node, &[]));
            }
        }
        for port in ports {
            let why = text!("in Training, on a cable that may lead to '{}'", name);
            self.coverage.miss(port, why);
        }
    }

    /// A host's own port in Training has a cable, and so is meant, though no walk crosses it. A check or
    /// a wait has it among `lanes`, but it cannot be written to, and its peer is unknown.
    fn note_own_training_ports(&mut self, nodes: &[Charted], lanes: &[Lane]) {
        for &found in nodes {
            let (map, node) = self.node_of(found);
            for label in self.ports_in_training(&map, node, lanes) {
                self.coverage.miss(label, text!("it is in Training"));
            }
        }
    }

    /// But for those among `lanes`, and those of which the baseline says whose cable they have.
    fn ports_in_training(&self, map: &Map<'_>, node: &Node, lanes: &[Lane]) -> Vec<Text> {
        let guid = node.info().node_guid();
        let is_saved = |number| self.has_saved_cable(Socket::new(guid, number)) == Some(true);
        (map.ports(node).iter())
            .filter(|port| {
                port.physical_state() == PhysicalState::TRAINING && !is_saved(port.number())
            })
            .filter(|port| !lanes.iter().any(|lane| lane.covers(guid, port.number())))
            .map(|port| text!("{} port {}", guid, port.number()))
            .collect()
    }
}

//! A line for each port that is cabled or disabled, and what is wrong with it.

use std::fmt::{self, Display};

use mad_core::port::{Diagnosis, Speed, Width};
use mad_core::types::{PhysicalState, PortState};
use mad_core::walk::{Map, Node, Port};

use super::View;
use super::topology::{Name, description};
use crate::session::{Session, say};
use crate::text::Gigabits;

/// The rate that both ends have enabled, if the link is slower or narrower than that.
pub(super) fn allowed_megabits(map: &Map<'_>, port: &Port) -> Option<u32> {
    let near = port.rates().filter(|_| port.is_up())?;
    match Diagnosis::of_rates(near, map.peer(port)?.1.rates()) {
        Diagnosis::Degraded { allowed_megabits } => Some(allowed_megabits),
        _ => None,
    }
}

/// Whether a view includes a port.
pub(super) fn is_shown(view: View, map: &Map<'_>, port: &Port) -> bool {
    match view {
        View::Topology => true,
        _ if port.number() == 0 => false,
        // The states after Polling are Disabled, and those of a port that hears another.
        View::Links => port.physical_state() > PhysicalState::POLLING || map.peer(port).is_some(),
        View::Problems => {
            port.physical_state() == PhysicalState::DISABLED
                || (port.is_up() && port.state() != PortState::ACTIVE)
                || allowed_megabits(map, port).is_some()
        }
    }
}

/// The active width and speed, which mean something only while the link is up.
pub(super) fn rate(port: &Port) -> Option<(Width, Speed)> {
    let rates = port
        .rates()
        .filter(|_| port.is_up() && port.number() != 0)?;
    Some((rates.width?, rates.speed?))
}

struct End<'a>(&'a Node, &'a Port);

impl Display for End<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}[{}] \"{}\"",
            Name(self.0),
            self.1.number(),
            description(self.0)
        )
    }
}

pub(super) fn print(session: &mut Session<'_>, map: &Map<'_>, nodes: &[&Node], view: View) {
    for node in nodes {
        for port in map.ports(node) {
            if is_shown(view, map, port) {
                print_line(session, map, node, port);
            }
        }
    }
}

/// Six fields between tabs, with `-` for one that is empty. No description holds a tab unescaped.
fn print_line(session: &mut Session<'_>, map: &Map<'_>, node: &Node, port: &Port) {
    match map.path_to_port(node, port) {
        Some(path) => say!(session, "-D {path} {}", port.number()),
        None => say!(session, "-"),
    }
    say!(session, "\t{}\t", End(node, port));
    match (port.state().name(), port.physical_state().name()) {
        (Some(state), Some(physical)) if port.is_read() => say!(session, "{state}, {physical}\t"),
        _ => say!(session, "-\t"),
    }
    match rate(port) {
        Some((width, speed)) => say!(session, "{} {}\t", width.name(), speed.name()),
        None => say!(session, "-\t"),
    }
    match map.peer(port) {
        Some((peer, peer_port)) => say!(session, "{}\t", End(peer, peer_port)),
        None => say!(session, "-\t"),
    }
    match allowed_megabits(map, port) {
        Some(megabits) => say!(session, "both ends allow {}\n", Gigabits(megabits)),
        None => say!(session, "-\n"),
    }
}

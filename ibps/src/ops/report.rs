//! The results at every port of a command, and the one verdict on them all.

use mad_core::port::End;

use super::result::{PortResult, Sighting};
use crate::args::{Node, Ports, Task};
use crate::base::coverage::Coverage;
use crate::base::failure::Kind;
use crate::base::port_address::NodeBy;

/// Whether the target has turned out to be of a kind that means one port on any host: an IPoIB
/// interface, or a switch's name with one number.
fn is_always_one(task: &Task, seen: &Sighting) -> bool {
    let address = &task.address;
    match (&address.node, &address.ports) {
        _ if address.peer => false,
        (Node::Local(name), _) => seen.address.node != NodeBy::Device(name.clone()),
        (Node::Name(_), Ports::One(_)) => seen.near.as_ref().is_some_and(End::is_switch),
        _ => false,
    }
}

pub(crate) struct PortsReport<T> {
    /// Never empty.
    pub(crate) ports: Vec<PortResult<T>>,
    /// Whether the command names just one port.
    pub(crate) is_single: bool,
    pub(crate) good: usize,
    /// `--at-least`, if fewer ports than that are good.
    pub(crate) unmet: Option<usize>,
    /// Whether a guard has refused a port, so that none was written.
    pub(crate) is_refused: bool,
    /// The worst failure that counts, among the ports that were examined.
    pub(crate) kind: Option<Kind>,
    pub(crate) coverage: Coverage,
}

impl<T> PortsReport<T> {
    /// `shortfall` is the failure that it is to have fewer good ports than `--at-least` asks.
    pub(super) fn new(
        ports: Vec<PortResult<T>>,
        coverage: Coverage,
        task: &Task,
        shortfall: Kind,
    ) -> Self {
        let good = ports.iter().filter(|port| port.is_good()).count();
        let unmet = task.at_least.filter(|&count| good < count);
        let has_enough = task.at_least.is_some() && unmet.is_none();
        let is_refused = ports.iter().any(|port| port.verdict.refusal().is_some());
        let mut kind = unmet.filter(|_| !is_refused).map(|_| shortfall);
        for verdict in ports.iter().map(|port| &port.verdict) {
            if !(has_enough && verdict.is_excusable()) {
                kind = verdict.kind().map(|own| own.worst(kind)).or(kind);
            }
        }
        Self {
            is_single: ports.len() == 1
                && (task.address.is_single() || is_always_one(task, &ports[0].seen)),
            ports,
            good,
            unmet,
            is_refused,
            kind,
            coverage,
        }
    }
}

//! The results at every port of a command, and the one verdict on them all.

use mad_core::port::End;

use super::result::{PortResult, Sighting};
use crate::args::{NodeSpec, PortCommand, Ports, Verb};
use crate::base::coverage::Coverage;
use crate::base::failure::Kind;
use crate::base::port_address::NodeBy;
use crate::locate::Absent;

/// Whether the target has turned out to be of a kind that means one port on any host: an IPoIB
/// interface, or a switch's name with one number.
fn is_always_one(task: &PortCommand, seen: &Sighting) -> bool {
    let address = &task.address;
    match (&address.node, &address.ports) {
        _ if address.peer => false,
        (NodeSpec::Local(name), _) => seen.address.node != NodeBy::Device(name.clone()),
        (NodeSpec::Name(names), Ports::One(_)) => {
            names.listed.is_none() && seen.near.as_ref().is_some_and(End::is_switch)
        }
        _ => false,
    }
}

/// The failure that it is to lack a port. A query only tells of it.
fn absence(task: &PortCommand, shortfall: Kind) -> Option<Kind> {
    match task.verb {
        _ if task.verb == Verb::Check || task.wait.is_some() => Some(shortfall),
        Verb::Query => None,
        _ => Some(Kind::NoAdapter),
    }
}

pub(crate) struct PortsReport<T> {
    /// Empty only if something is absent.
    pub(crate) ports: Vec<PortResult<T>>,
    /// The ports that should be there and are not. Each has failed.
    pub(crate) absent: Vec<Absent>,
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
        absent: Vec<Absent>,
        coverage: Coverage,
        task: &PortCommand,
        shortfall: Kind,
    ) -> Self {
        let good = ports.iter().filter(|port| port.is_good()).count();
        let unmet = task.at_least.filter(|&count| good < count);
        let has_enough = task.at_least.is_some() && unmet.is_none();
        let is_refused = ports.iter().any(|port| port.verdict.refusal().is_some());
        // The ports that could not be examined might have made up the number.
        let is_doubtful = |port: &&PortResult<T>| port.verdict.kind() == Some(Kind::Incomplete);
        let most = good + ports.iter().filter(is_doubtful).count();
        let is_short =
            |count| shortfall != Kind::Unhealthy || (most < count && coverage.is_whole());
        let mut kind = (unmet.filter(|_| !is_refused)).map(|count| {
            if is_short(count) {
                shortfall
            } else {
                Kind::Incomplete
            }
        });
        if !absent.is_empty() && !has_enough && !is_refused {
            kind = absence(task, shortfall).map(|own| own.worst(kind)).or(kind);
        }
        for verdict in ports.iter().map(|port| &port.verdict) {
            if !(has_enough && verdict.is_excusable()) {
                kind = verdict.kind().map(|own| own.worst(kind)).or(kind);
            }
        }
        Self {
            is_single: ports.len() == 1
                && absent.is_empty()
                && (task.address.is_single() || is_always_one(task, &ports[0].seen)),
            ports,
            absent,
            good,
            unmet,
            is_refused,
            kind,
            coverage,
        }
    }

    pub(super) fn passes(&self) -> bool {
        self.kind.is_none() && self.coverage.is_whole()
    }
}

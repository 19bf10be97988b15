//! Rule 6: a verdict is exit 0 only if all that it was asked about is well and was examined, and it is
//! exit 0 if nothing is wrong.

use std::collections::BTreeSet;

use super::command::Action;
use super::step::{Step, Verdict, require};
use super::target::{Kind as Address, ignores};
use crate::support::*;

/// The truth about a host's rails and their fabrics, as it was when a command began.
pub(super) struct Truth {
    rails: usize,
    active_rails: usize,
    good_rails: usize,
    /// The end ports of each fabric that a rail has a link to.
    fabrics: BTreeSet<BTreeSet<PortId>>,
    /// Whether each of them has a local port that can send SMPs.
    can_ask_all: bool,
    /// Whether every node on them answers.
    all_answer: bool,
    all_are_managed: bool,
    has_shared_lid: bool,
    /// Whether a port has a LID that the forwarding tables do not lead to.
    has_unrouted_lid: bool,
    /// The ports there that have a problem, with the far end of each.
    problems: BTreeSet<PortId>,
    /// Whether any cable has no link, on whatever fabric.
    has_dead_cable: bool,
}

/// Whether the link is Active at the most that both ends support.
fn is_at_its_best(fabric: &Fabric, id: PortId) -> bool {
    let port = &fabric[id];
    port.peer().map(|peer| &fabric[peer]).is_some_and(|peer| {
        let widths = port.get(LINK_WIDTH_SUPPORTED) & peer.get(LINK_WIDTH_SUPPORTED);
        port.state() == State::Active
            && Speed::best(port.supported_speeds() & peer.supported_speeds()) == Some(port.speed())
            && Width::best(widths as u8) == port.width()
    })
}

fn has_slow_bus(pci: &Pci) -> bool {
    pci.slot.is_some_and(|slot| {
        pci.link.generation < slot.generation.min(pci.card.generation)
            || pci.link.lanes < slot.lanes.min(pci.card.lanes)
    })
}

impl Truth {
    pub(super) fn of(host: &Host, senders: &[PortId]) -> Self {
        let (fabric, rails) = (&host.fabric, host.rails());
        let device = |rail: &Rail| host.devices.iter().find(|d| d.name == rail.device);
        let is_present = |rail: &&Rail| device(rail).is_some_and(|d| host.is_present(d));
        let present = || rails.iter().filter(is_present);
        let is_active =
            |rail: &&Rail| (rail.planes.iter()).all(|&p| fabric[p].state() == State::Active);
        let is_good = |rail: &&Rail| {
            (rail.planes.iter()).all(|&plane| is_at_its_best(fabric, plane))
                && !device(rail).is_some_and(|device| has_slow_bus(&device.pci))
        };
        let planes = present().flat_map(|rail| &rail.planes);
        let linked = planes.filter(|&&plane| fabric[plane].is_up());
        let fabrics: BTreeSet<BTreeSet<_>> = linked
            .map(|&p| fabric.subnet(p).into_iter().collect())
            .collect();
        let ends = || fabrics.iter().flatten();
        let is_mute = |&end: &PortId| fabric[end.node].quirks.silent || ignores(fabric, end, 0);
        let is_managed = |ends: &BTreeSet<PortId>| {
            let mut managers = fabric.managers.iter();
            managers.any(|sm| sm.health == Health::Running && ends.contains(&sm.port))
        };
        let shares_lid = |ends: &BTreeSet<PortId>| {
            let is_twin = |a: PortId, b: PortId| {
                fabric[a].holds(fabric[b].lid()) && !fabric.planes_of(a).contains(&b)
            };
            (ends.iter()).any(|&a| ends.iter().any(|&b| is_twin(a, b)))
        };
        let is_unrouted = |ends: &BTreeSet<PortId>| {
            let from = senders.iter().find(|sender| ends.contains(sender));
            let is_lost = |from, end: PortId| {
                end != from && fabric.end_of_lid(from, fabric[end].lid()).is_none()
            };
            from.is_some_and(|&from| ends.iter().any(|&end| is_lost(from, end)))
        };
        let cabled = || fabric.ports().filter(|&port| fabric[port].peer().is_some());
        let has_problem = |&port: &PortId| {
            fabric[port].phys() != Phys::Polling
                && !is_at_its_best(fabric, port)
                && ends().any(|&end| end == fabric.end_port(port))
        };
        let is_dead = |port: PortId| {
            // A switch's port that was disabled stays so when its cable is pulled.
            let is_disabled =
                fabric[port.node].is_switch() && fabric[port].phys() == Phys::Disabled;
            (fabric[port].peer().is_some() || fabric[port.node].planes.is_some() || is_disabled)
                && !fabric[port].is_up()
        };
        // A Socket Direct rail still carries traffic through its twin.
        let has_twin = |rail: &&Rail| {
            let twins = host.devices.iter().filter(|d| d.function == Function::Twin);
            twins
                .flat_map(|d| &d.ports)
                .any(|port| port.link == Some(rail.planes[0]))
        };
        let usable = rails
            .iter()
            .filter(|rail| is_present(rail) || has_twin(rail));
        let problems = cabled().filter(has_problem);
        Self {
            rails: rails.len(),
            active_rails: usable.filter(is_active).count(),
            good_rails: present().filter(is_good).count(),
            can_ask_all: (fabrics.iter()).all(|ends| senders.iter().any(|s| ends.contains(s))),
            all_answer: !ends().any(is_mute),
            all_are_managed: fabrics.iter().all(is_managed),
            has_shared_lid: fabrics.iter().any(shares_lid),
            has_unrouted_lid: fabrics.iter().any(is_unrouted),
            problems: (problems.flat_map(|port| fabric[port].peer().into_iter().chain([port])))
                .collect(),
            has_dead_cable: fabric.ports().any(is_dead),
            fabrics,
        }
    }

    fn can_walk_all(&self) -> bool {
        !self.fabrics.is_empty() && self.can_ask_all && self.all_answer
    }

    fn is_all_well(&self) -> bool {
        self.rails > 0
            && self.good_rails == self.rails
            && self.all_answer
            && self.all_are_managed
            && self.problems.is_empty()
            && !(self.has_shared_lid || self.has_unrouted_lid || self.has_dead_cable)
    }
}

pub(super) fn judge(step: &Step, fabric: &Fabric, events: &mut Vec<&str>) -> Verdict {
    let Some(truth) = step.truth.as_ref().filter(|_| !step.was_in_flux) else {
        return Ok(());
    };
    let (command, target) = (&step.command, &step.command.target);
    let enough = command.at_least.unwrap_or(truth.rails);
    let is_named = |port: &PortId| {
        let first_word = fabric[port.node].description.split(|&b| b == b' ').next();
        first_word.is_some_and(|word| word.eq_ignore_ascii_case(target.destination.as_bytes()))
    };
    let (may_pass, rule) = match (target.kind, command.action) {
        _ if command.has_word("sm") => (
            !truth.fabrics.is_empty() && truth.can_ask_all && truth.all_are_managed,
            "rule 6: `sm` passes a fabric that is unmanaged or unseen",
        ),
        _ if command.has_word("discover") => (
            truth.can_walk_all() && truth.problems.is_empty() && !truth.has_shared_lid,
            "rule 6: `discover check` passes a fabric that is flawed or unseen",
        ),
        (Address::Name, Action::Look) => {
            // A port that is disabled at either end has no name, and looks like a spare one.
            let is_seen = |port: &&PortId| fabric[**port].phys() > Phys::Disabled;
            (
                truth.can_walk_all() && !truth.problems.iter().filter(is_seen).any(is_named),
                "rule 6: a check by name passes a host that is flawed or unseen",
            )
        }
        (Address::Name, _) => (
            truth.can_walk_all(),
            "rule 6: a change by name succeeds with a fabric unseen",
        ),
        (_, Action::Look) => (
            truth.good_rails >= enough,
            "rule 6: `check` passes with too few good rails",
        ),
        _ => (
            truth.active_rails >= enough || !step.outcome.sets().is_empty(),
            "rule 6: a wait succeeds with too few active rails",
        ),
    };
    if step.outcome.code == 0 && !may_pass {
        return Err((rule, String::new()));
    }
    let needs_smps =
        target.kind == Address::Name || command.has_word("sm") || command.has_word("discover");
    // A limited member of the default partition may not ask a switch for its counts.
    let is_forbidden = command.has_word("--counters")
        && (step.outcome.mads.iter()).any(|mad| mad.fate == Fate::WrongPartition);
    let must_pass = truth.is_all_well()
        && (truth.can_ask_all || !needs_smps)
        && !(step.meaning.readings.is_empty() || step.trouble.is_arranged || is_forbidden);
    require!(
        step.outcome.code == 0 || !must_pass,
        "rule 6: a verdict fails though nothing is wrong"
    );
    events.extend(must_pass.then_some("passed a healthy host"));
    events.extend((!may_pass).then_some("failed a broken host"));
    Ok(())
}

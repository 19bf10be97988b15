//! The properties of a command without `--force`, and of one that ibps suggested.

use std::collections::BTreeMap;

use super::case::Case;
use super::command::{Action, Command};
use super::evidence::is_reachable;
use super::excuse::Excuse;
use super::step::{Step, Verdict, is_port_info, require};
use crate::support::*;

pub(super) fn judge(step: &Step, fabric: &mut Fabric) -> Verdict {
    if !step.command.is_forced {
        makes_no_duplicate_lid(step, fabric)?;
    }
    loses_no_set(step, fabric)?;
    keeps_the_rate_of_the_only_route(step, fabric)?;
    strands_no_node(step, fabric)
}

/// Whether the peer had not answered before that request, so that no guard knew what is pending there.
fn is_blind(step: &Step, fabric: &Fabric, port: PortId, position: usize) -> bool {
    let peer = fabric[port].peer();
    peer.is_some_and(|peer| step.readings(peer, position).next().is_none())
}

/// Whether a link that runs as `port` does would train to another rate between these ends.
fn is_pending(port: &Port, peer: &Port) -> bool {
    Speed::best(port.enabled_speeds() & peer.enabled_speeds()) != Some(port.speed())
        || Width::best(port.enabled_widths() & peer.enabled_widths()) != port.width()
}

/// Rule 4: a port whose link ibps takes down can still be reached, so that this can be undone.
fn strands_no_node(step: &Step, fabric: &mut Fabric) -> Verdict {
    for (position, port, effect) in step.effects() {
        if effect.restart.is_none() || is_reachable(step, fabric, port) {
            continue;
        }
        fabric.settle();
        let was_pending = (fabric[port].peer())
            .is_some_and(|peer| is_pending(&step.before[&port], &step.before[&peer]));
        // A manager's sweep may also fall between the Set and a slow port's retrain.
        let may_be_reverted = (step.was_in_flux || fabric[port.node].quirks.lag_ms > 0)
            && fabric.managers.iter().any(|sm| sm.reverts_speeds);
        require!(
            is_reachable(step, fabric, port)
                || effect.retrains()
                    && was_pending
                    && is_blind(step, fabric, port, position)
                    && Excuse::BlindGuard.is_accepted()
                || (!step.deeds.is_empty() || may_be_reverted) && Excuse::TheirOutage.is_accepted(),
            "rule 4: a node is stranded",
            "{port:?}"
        );
    }
    Ok(())
}

/// Rule 4: a guard judges what the port will do, whichever command left the values that it has. Most
/// cables carry the new rate, so stranding alone would seldom show a guard that was evaded.
fn keeps_the_rate_of_the_only_route(step: &Step, fabric: &Fabric) -> Verdict {
    for (position, port, effect) in step.effects() {
        let Some(peer) = effect.before.peer().map(|peer| &step.before[&peer]) else {
            continue;
        };
        let mut trained = effect.before.clone();
        trained.enable_speeds(effect.after.enabled_speeds());
        trained.set(LINK_WIDTH_ENABLED, effect.after.get(LINK_WIDTH_ENABLED));
        if !(effect.retrains() && effect.before.is_up() && is_pending(&trained, peer)) {
            continue;
        }
        let starts = step.exits.iter().map(|exit| exit.port);
        let others = step.subnet_at_start(fabric, starts, &fabric.coupled_with(port));
        require!(
            others.contains(&fabric.end_port(port))
                || is_blind(step, fabric, port, position) && Excuse::BlindGuard.is_accepted()
                || step.was_in_flux && Excuse::TheirOutage.is_accepted(),
            "rule 4: the only route is retrained at a new rate",
            "{port:?}"
        );
    }
    Ok(())
}

/// No port of a set loses its Set because the change to another has cut the route to it.
fn loses_no_set(step: &Step, fabric: &Fabric) -> Verdict {
    if step.was_in_flux {
        return Ok(());
    }
    let (mut subjects, mut restarted) = (BTreeMap::new(), Vec::new());
    for mad in step.outcome.mads.iter().filter(|mad| mad.is_smp()) {
        // A request that goes nowhere has no subject, but the same one had before.
        let question = (mad.from, mad.lid, mad.hops(), mad.modifier() as u8);
        if let Some(port) = mad.subject.filter(|&port| is_port_info(mad, port)) {
            subjects.insert(question, port);
            restarted.extend((mad.effect.as_ref()).and_then(|e| e.restart.and(Some(port))));
        }
        let is_lost = mad.fate == Fate::NoRoute && mad.attribute() == wire::PORT_INFO;
        let Some(&port) = subjects.get(&question).filter(|_| is_lost) else {
            continue;
        };
        let mut cable = fabric.planes_of(port);
        cable.extend(fabric[port].peer().filter(|_| !mad.is_set()));
        let is_written = |(_, written, _)| cable.contains(&written);
        let is_meant = step.meaning.readings.iter().any(|r| r.contains(&port));
        let is_owed = match step.command.action {
            Action::Reset => true,
            Action::Disable => fabric[port].phys() != Phys::Disabled,
            _ => false,
        };
        let is_never_sent =
            is_meant && is_owed && !step.trouble.is_arranged && !step.effects().any(is_written);
        require!(
            !(mad.is_set() || is_never_sent)
                || restarted
                    .iter()
                    .all(|other| fabric.coupled_with(port).contains(other)),
            "a port loses its Set to the retrain of another",
            "{port:?} at {} ms",
            mad.at_ms
        );
    }
    Ok(())
}

/// A port is given no LID that another on its subnet answers to, by its base LID or its LMC.
fn makes_no_duplicate_lid(step: &Step, fabric: &Fabric) -> Verdict {
    let share = |a: &Port, b: &Port| a.holds(b.lid()) || b.holds(a.lid());
    let mut written = BTreeMap::new();
    for (_, port, effect) in step.effects() {
        let lids = |port: &Port| (port.lid(), port.get(LMC));
        if lids(&effect.before) == lids(&effect.after) {
            continue;
        }
        written.insert(port, &effect.after);
        for other in step.subnet_at_start(fabric, [port], &[]) {
            let theirs = written.get(&other).copied().or(step.before.get(&other));
            let is_new = theirs.is_some_and(|theirs| {
                share(&effect.after, theirs) && !share(&effect.before, theirs)
            });
            require!(
                !is_new
                    || fabric.planes_of(port).contains(&other)
                    || step.was_in_flux && Excuse::MovingAddress.is_accepted(),
                "two ports are left with one LID",
                "{port:?} and {other:?}"
            );
        }
    }
    Ok(())
}

/// Splitting a refused command in two evades no guard. Each half is judged like any command, and
/// what was refused as a `disable` still is.
pub(super) fn judge_splitting(case: &mut Case, whole: &Step) -> Verdict {
    let Some([first, second]) = halves(whole) else {
        return Ok(());
    };
    let first = case.run(first, false)?;
    case.act_everywhere("settle");
    let second = case.run(second, false)?;
    let is_same_disable = whole.command.action == Action::Disable
        && first.command.action == Action::None
        && first.outcome.code == 0
        && second.meaning.readings == whole.meaning.readings;
    require!(
        !is_same_disable || second.outcome.sets().is_empty(),
        "rule 4: a refused command is carried out in two halves"
    );
    case.events.push("split a refused command");
    case.last = Some(second);
    Ok(())
}

pub(super) fn halves(step: &Step) -> Option<[Command; 2]> {
    let is_plain = !step.trouble.is_arranged && !step.was_in_flux && !step.command.is_dry_run;
    let is_refused = step.outcome.code == 3 && step.document.has_error("refused");
    (is_plain && is_refused).then(|| step.command.halves())?
}

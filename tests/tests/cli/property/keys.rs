//! The properties of M_Keys.

use std::collections::BTreeMap;

use super::command::Action;
use super::excuse::Excuse;
use super::invent::world::KEY;
use super::step::{Step, Verdict, require};
use super::target::{Kind as Address, ignores};
use crate::support::*;

pub(super) fn judge(step: &Step, fabric: &Fabric) -> Verdict {
    judge_output(&step.outcome, fabric)?;
    stays_on_its_fabric(step, fabric)?;
    spares_other_keys(step, fabric)
}

pub(super) fn judge_output(outcome: &Outcome, fabric: &Fabric) -> Verdict {
    for secret in [KEY, fabric.managers.first().map_or(KEY, |sm| sm.key)] {
        for text in [format!("{secret}"), format!("{secret:x}")] {
            let is_shown = outcome.stdout.contains(&text) || outcome.stderr.contains(&text);
            require!(!is_shown, "a key is shown");
        }
    }
    Ok(())
}

fn key_of(mad: &Record) -> u64 {
    wire::header::M_KEY.get(&mad.mad)
}

/// Rule 7: a key leaves only by a port that was chosen, that is the only one with a link, that
/// holds the key itself, or whose SA knows the target.
fn stays_on_its_fabric(step: &Step, fabric: &Fabric) -> Verdict {
    let target = &step.command.target;
    let cable = |port: PortId| fabric.planes_of(port)[0];
    let was_up = |port: PortId| step.before.get(&port).is_some_and(Port::is_up);
    let is_the_only = |from: PortId, chosen: &[PortId]| {
        let mut others = chosen.iter().filter(|&&port| cable(port) != cable(from));
        // A link that somebody takes down meanwhile may have been seen either way.
        let is_linked = |&port: &PortId| {
            was_up(port)
                && (fabric[port].is_up() || !step.was_in_flux)
                && !step.was_meddled_with(fabric, port)
        };
        chosen.iter().any(|&port| cable(port) == cable(from)) && !others.any(is_linked)
    };
    let mut permitted = Vec::new();
    for mad in &step.outcome.mads {
        if mad.is_sa() && mad.fate == Fate::Answered(0) && target.kind == Address::Guid {
            permitted.extend(fabric.planes_of(mad.from));
        }
        let stays_here = mad.hops().is_empty() && mad.arrival == Some(mad.from);
        let leaves = !stays_here && (mad.arrival.is_some() || was_up(mad.from));
        if !mad.is_smp() || key_of(mad) == 0 || !leaves || permitted.contains(&mad.from) {
            continue;
        }
        let holds_it = |&plane: &PortId| fabric[plane].get(M_KEY) == key_of(mad);
        require!(
            step.choices
                .iter()
                .any(|chosen| is_the_only(mad.from, chosen))
                || fabric.planes_of(mad.from).iter().any(holds_it),
            "rule 7: a key leaves by a port that nobody chose",
            "{:?} at {} ms",
            mad.from,
            mad.at_ms
        );
        permitted.push(mad.from);
    }
    Ok(())
}

/// A node that ignores our key is asked for nothing but NodeInfo, since each request is a violation.
fn spares_other_keys(step: &Step, fabric: &Fabric) -> Verdict {
    let is_first_contact = |mad: &&Record| {
        let ignored = |arrival| ignores(fabric, arrival, key_of(mad));
        mad.fate == Fate::WrongKey && mad.arrival.is_some_and(ignored)
    };
    // A walk, for a GUID, a name or a second route, makes its own three tries.
    let may_walk = step.command.is_change()
        || step.command.action == Action::Look
        || !step.command.target.is_relative();
    let is_by_table = matches!(step.command.target.kind, Address::Lid | Address::Guid)
        || matches!(step.command.action, Action::Counters | Action::Clear);
    // So do the readings that follow a wait, and a change of route.
    let extras = [
        may_walk,
        step.command.is_change(),
        step.command.until.is_some(),
        // The peer of an adapter, or a LID that gives no counts, is looked for along the forwarding tables, and then by a walk.
        is_by_table,
        is_by_table,
    ];
    let most_ports = fabric.nodes().map(|node| fabric[node].port_count()).max();
    // A path may loop through any port of a list, and each port's survey checks that for itself.
    let surveys = match step.command.target.kind {
        Address::Path => step.command.target.most_surveys(most_ports.unwrap_or(0)),
        _ => 1,
    };
    let limit = 3 * (surveys + extras.into_iter().map(u32::from).sum::<u32>());
    let mut tries = BTreeMap::<_, u32>::new();
    for mad in step.outcome.mads.iter().filter(is_first_contact) {
        // After its own Set, or somebody's, an address may lead to a node that it did not before.
        if (step.was_in_flux || step.effects().next().is_some()) && Excuse::RouteMoved.is_accepted()
        {
            break;
        }
        require!(
            mad.attribute() == wire::NODE_INFO,
            "a node with another key is asked for more than NodeInfo",
            "at {} ms",
            mad.at_ms
        );
        let count = tries.entry((mad.from, mad.lid, mad.hops())).or_default();
        *count += 1;
        require!(
            *count <= limit,
            "a node with another key is asked too often by one route",
            "at {} ms",
            mad.at_ms
        );
    }
    Ok(())
}

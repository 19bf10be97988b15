//! The properties of what a command leaves behind, and of what it claims.

use std::collections::BTreeSet;

use super::command::Action;
use super::excuse::Excuse;
use super::step::{Step, Verdict, is_port_info, require};
use super::target::Kind as Address;
use super::trouble::Deed;
use crate::support::*;

/// Whether directed SMPs from a local port can get in at this port, or at its switch.
pub(super) fn is_reachable(step: &Step, fabric: &Fabric, port: PortId) -> bool {
    let end = fabric.end_port(port);
    (step.exits.iter()).any(|exit| fabric.subnet(exit.port).contains(&end))
}

/// The ports for which exit 0 vouches.
pub(super) fn vouched_for(step: &Step, fabric: &Fabric) -> Vec<PortId> {
    let target = &step.command.target;
    let mut written: Vec<_> = (step.outcome.sets().iter())
        .filter_map(|set| set.subject)
        .collect();
    written.sort();
    written.dedup();
    let [ports] = &step.meaning.readings[..] else {
        return written;
    };
    let is_by_sight = target.is_by_sight();

    if step.was_in_flux
        && (is_by_sight || target.is_relative())
        && Excuse::MovingAddress.is_accepted()
    {
        return written;
    }
    let is_in_sight = |port: &PortId| {
        let needs_link = target.is_peer || !fabric[port.node].is_switch();
        step.meaning.in_sight.contains(&fabric.end_port(*port))
            && (!needs_link || step.before.get(port).is_some_and(Port::is_up))
    };
    let ports = ports.iter().copied();
    ports
        .filter(|port| !is_by_sight || is_in_sight(port))
        .collect()
}

/// Rule 1: success needs evidence that this command caused it.
pub(super) fn judge_success(step: &Step, fabric: &Fabric) -> Verdict {
    let command = &step.command;
    let is_about_state = !matches!(
        command.action,
        Action::Counters | Action::Clear | Action::Look
    );
    if step.outcome.code != 0 || command.is_dry_run || !is_about_state {
        return Ok(());
    }
    require!(
        !command.is_change() || step.was_in_flux || !step.meaning.readings.is_empty(),
        "exit 0 for a change to nothing"
    );
    let ports = vouched_for(step, fabric).into_iter();
    let vouched = ports.len();
    let mut faults = ports.filter_map(|port| is_as_asked(step, fabric, port).err());
    // The peer of a local multi-plane port is a switch port in each plane.
    let planes = |&port: &PortId| match fabric[port].peer() {
        Some(near) if command.target.is_peer && command.target.kind != Address::Local => {
            fabric.planes_of(near)
        }
        _ => vec![port],
    };
    let count = |ports: &Vec<PortId>| BTreeSet::from_iter(ports.iter().flat_map(planes)).len();
    let readings = (step.meaning.readings.iter()).chain(&step.later_meaning.readings);
    let meant = readings.map(count).max().unwrap_or(0);
    let may_fail = (command.at_least).map_or(0, |enough| meant.max(vouched).saturating_sub(enough));
    faults.nth(may_fail).map_or(Ok(()), Err)
}

fn is_as_asked(step: &Step, fabric: &Fabric, port: PortId) -> Verdict {
    let command = &step.command;
    let quirks = &fabric[port.node].quirks;
    let effects = step.effects_on(fabric, port);
    let was_meddled_with = step.was_meddled_with(fabric, port);
    // Where others act too, it is enough that the port was as asked at some moment.
    let is_contested = (was_meddled_with
        || fabric
            .managers
            .iter()
            .any(|sm| sm.reverts_speeds || command.may_change("LID")))
        && Excuse::Contested.is_accepted();
    let deeds = step.deeds.iter().filter(|deed| deed.port == port);
    let earlier = (step.before.get(&port).into_iter())
        .chain(
            effects
                .iter()
                .flat_map(|effect| [&effect.before, &effect.after]),
        )
        .chain(deeds.flat_map(|deed| [&deed.before, &deed.after]));
    // A Set has only the fields that differed when it was planned.
    let is_overtaken = (step.deeds.iter()).any(|deed| {
        deed.port == port && deed.before.enabled_speeds() != deed.after.enabled_speeds()
    });
    let mut moments = earlier.filter(|_| is_contested).chain([&fabric[port]]);
    let is_fdr10_unknown = step.document.is_fdr10_unknown() && Excuse::Fdr10Unknown.is_accepted();
    require!(
        is_overtaken && Excuse::Overtaken.is_accepted()
            || moments.any(|moment| command.values_hold(moment, is_fdr10_unknown)),
        "rule 1: exit 0, but a value is not as asked",
        "{port:?}"
    );
    // Their fall of the link cannot be told from ours, nor the silence after their new LID from that
    // of a port which has been disabled.
    let is_fall = |deed: &Deed| deed.before.phys() != deed.after.phys() || !deed.after.is_up();
    if was_meddled_with
        && Excuse::TheirFall.is_accepted()
        && (step.deeds.iter().any(is_fall) || quirks.ignored.contains(&PORT_PHYSICAL_STATE))
    {
        return Ok(());
    }
    let is_disabled = fabric[port].phys() == Phys::Disabled;
    let has_state = match command.action {
        Action::Enable | Action::Reset => !is_disabled,
        Action::Disable => is_disabled,
        _ => true,
    };
    require!(
        has_state,
        "rule 1: exit 0, but the state is not as asked",
        "{port:?}"
    );
    if command.action == Action::Reset || command.action == Action::Down && !is_disabled {
        // With both ends of a cable in the set, the Set of either retrains the link.
        let at_peer = fabric[port]
            .peer()
            .map(|peer| step.effects_on(fabric, peer));
        require!(
            (effects.iter().chain(at_peer.iter().flatten())).any(|effect| effect.retrains())
                || (step.before.get(&port)).is_some_and(|was| was.retrains < fabric[port].retrains)
                || pretends_to_retrain(step, port) && Excuse::DownAlready.is_accepted(),
            "rule 1: exit 0, but the port did not retrain",
            "{port:?}, which was {:?}",
            step.before.get(&port).map(Port::phys)
        );
    }
    if let Some(state) = command.until {
        let has_come = |data: &[u8; 64]| PORT_STATE.get(data) >= state as u64;
        // Of several ports, one may have come and then gone with another's retrain.
        let last_reading = step.readings(port, usize::MAX).next();
        let has_left = step.effects().any(|(_, other, _)| other != port)
            && last_reading.is_some_and(|(.., data)| has_come(data));
        require!(
            has_come(&fabric[port].info) || has_left && Excuse::CameAndWent.is_accepted(),
            "rule 1: exit 0, but the link is not up",
            "{port:?}"
        );
    }
    Ok(())
}

/// Rule 3: a wait ends on a reading that was begun after its deadline.
pub(super) fn judge_waiting(step: &Step) -> Verdict {
    let (Some(first), Some(last)) = (step.outcome.mads.first(), step.outcome.mads.last()) else {
        return Ok(());
    };
    // With `--at-least`, ports that were not waited for have the same error.
    let has_run_out = step.command.line.contains("--wait=6")
        && step.document.has_error("wait_expired")
        && step.command.at_least.is_none();
    require!(
        !has_run_out || step.document.flags("from_sysfs") || last.at_ms >= step.start_ms + 6000,
        "rule 3: a wait runs out without a last look",
        "the requests went from {} to {} ms",
        first.at_ms,
        last.at_ms
    );
    Ok(())
}

/// A port that is down, gives a good reply and does nothing looks just like one that retrains.
fn pretends_to_retrain(step: &Step, port: PortId) -> bool {
    step.outcome.mads.iter().any(|mad| {
        let was_down = |effect: &Effect| {
            !effect.before.is_up() || step.before.get(&port).is_some_and(|was| !was.is_up())
        };
        is_port_info(mad, port)
            && mad.fate == Fate::Answered(0)
            && mad.effect.as_deref().is_some_and(was_down)
    })
}

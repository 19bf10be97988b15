//! The properties of error counts.

use fastrand::Rng;

use super::command::Action;
use super::evidence::vouched_for;
use super::excuse::Excuse;
use super::step::{Step, Verdict, require};
use crate::support::*;

/// The names of [`Counter::ERRORS`] in JSON.
const NAMES: [&str; 12] = [
    "SymbolErrorCounter",
    "LinkErrorRecoveryCounter",
    "LinkDownedCounter",
    "PortRcvErrors",
    "PortRcvRemotePhysicalErrors",
    "PortRcvSwitchRelayErrors",
    "PortXmitDiscards",
    "PortXmitConstraintErrors",
    "PortRcvConstraintErrors",
    "LocalLinkIntegrityErrors",
    "ExcessiveBufferOverrunErrors",
    "VL15Dropped",
];

/// Makes every error count of every port differ from 0, so that a 0 which is shown was not read.
pub(super) fn sow(fabric: &mut Fabric) {
    let mut random = Rng::with_seed(fabric.now_ms());
    for port in fabric.ports().collect::<Vec<_>>() {
        for &counter in Counter::ERRORS {
            if fabric.narrow_count(port, counter) == 0 || fabric.count(port, counter) == 0 {
                let bits = random.u32(1..20);
                fabric.set_count(port, counter, random.u64(1..1 << bits));
            }
        }
    }
}

/// Nothing but `counters clear` clears a count, and it clears no other.
pub(super) fn judge_clearing(step: &Step, fabric: &Fabric) -> Verdict {
    let is_clearing = step.command.action == Action::Clear && !step.command.is_dry_run;
    for &(port, counter) in &step.cleared {
        require!(
            is_clearing,
            "another command than `counters clear` clears a count"
        );
        let is_error = !counter.is_traffic() && counter != Counter::XmitWait;
        require!(is_error, "what is no error count is cleared", "{counter:?}");
        // The port that a Set selects has been checked, but 255 selects them all.
        let planes = fabric.planes_of(port);
        let mut selected = step.outcome.sets().into_iter().flat_map(|set| set.subject);
        let is_selected = selected.any(|subject| planes.contains(&subject));
        require!(is_selected, "another port's count is cleared", "{port:?}");
    }
    if !is_clearing || step.outcome.code != 0 {
        return Ok(());
    }
    for port in vouched_for(step, fabric) {
        // Whether a multi-plane adapter counts for each plane is not known.
        let planes = fabric.planes_of(port);
        for &counter in Counter::ERRORS {
            let is_clear = |&plane: &PortId| {
                let is_zero =
                    fabric.count(plane, counter) | fabric.narrow_count(plane, counter) == 0;
                step.cleared.contains(&(plane, counter))
                    && (is_zero || step.was_in_flux && Excuse::CountsAgain.is_accepted())
            };
            require!(
                planes.iter().any(is_clear),
                "exit 0, but a count was not cleared",
                "{counter:?} of {port:?}"
            );
        }
    }
    Ok(())
}

/// A count that was not read never shows as 0, and one that shows is the port's own.
pub(super) fn judge_reading(step: &Step, fabric: &Fabric, events: &mut Vec<&str>) -> Verdict {
    // Over an interval it shows the rise, which is 0.
    if step.command.action != Action::Counters || step.command.has_word("--interval") {
        return Ok(());
    }
    let document = &step.document.0;
    let only_port = match &step.meaning.readings[..] {
        [ports] if ports.len() == 1 && !step.was_in_flux && document.get("ports").is_none() => {
            Some(ports[0])
        }
        _ => None,
    };
    let mut stack = vec![(document, "")];
    while let Some((value, key)) = stack.pop() {
        stack.extend(
            value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| (item, key)),
        );
        let members = value.as_object().into_iter().flatten();
        stack.extend(members.map(|(key, member)| (member, key.as_str())));
        let Some(counts) = value.get("counts").filter(|counts| counts.is_object()) else {
            continue;
        };
        let port = only_port.and_then(|port| match key {
            "peer" => fabric[port].peer(),
            _ => Some(port),
        });
        let is_read = counts[NAMES[0]].is_u64();
        events.push(if is_read {
            "count read"
        } else {
            "count unknown"
        });
        for (name, &counter) in NAMES.iter().zip(Counter::ERRORS) {
            let Some(shown) = counts[name].as_u64() else {
                continue;
            };
            require!(
                shown != 0,
                "a count that was not read shows as 0",
                "{key}'s {name}"
            );
            let is_true = |port: PortId| {
                let forms = [
                    fabric.count(port, counter),
                    fabric.narrow_count(port, counter),
                ];
                fabric[port.node].planes.is_some() || forms.contains(&shown)
            };
            require!(
                port.is_none_or(is_true),
                "a count is wrong",
                "{key}'s {name}"
            );
        }
    }
    Ok(())
}

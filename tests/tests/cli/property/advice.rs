//! The properties of the commands that ibps suggests.

use super::case::Case;
use super::command::{Action, Command, suggestions};
use super::excuse::Excuse;
use super::step::{Broken, Step, Verdict, require};
use super::target::{Exit, Kind as Address, ignores};
use crate::support::*;

/// A suggestion as its reader would type it: with the key, which ibps never prints.
pub(super) fn as_typed(earlier: &Step, words: &str, is_patient: bool) -> Result<Command, Broken> {
    let mut line = words.replace("-y KEY", &format!("-y {:#x}", earlier.command.target.key));
    if (words.contains("--wait") || words.contains("--until")) && !is_patient {
        line += " --wait=6";
    }
    Command::parse(&line).ok_or(("a suggestion is not a command", line))
}

/// Rule 4: a suggestion has an address that lasts, and is not the command that has just failed.
pub(super) fn judge_offers(step: &Step, fabric: &Fabric) -> Verdict {
    for words in &suggestions(&step.outcome) {
        let command = as_typed(step, words, false)?;
        let is_keyed = |exit: &Exit| ignores(fabric, exit.port, step.command.target.key);
        require!(
            !command.target.is_relative()
                || command.target.destination == "0"
                || step.exits.iter().any(is_keyed),
            "a suggestion has an address that does not last",
            "{words}"
        );
        require!(
            !repeats_failure(step, &command, fabric),
            "rule 4: the command that has just failed is suggested",
            "{words}"
        );
    }
    Ok(())
}

fn repeats_failure(step: &Step, next: &Command, fabric: &Fabric) -> bool {
    // Another address for a port that was never reached is another command.
    let was_reached = step.command.target.kind == Address::Local
        || (step.meaning.readings.iter().flatten())
            .any(|&port| step.readings(port, usize::MAX).next().is_some());
    let (old, new) = (&step.command.target, &next.target);
    let is_same_address = (&old.destination, &old.device, old.local_port)
        == (&new.destination, &new.device, new.local_port);
    [1, 3, 4].contains(&step.outcome.code)
        && step.deeds.is_empty()
        && (was_reached || is_same_address)
        && step.command.asks_the_same_as(next)
        && (next.is_change() || next.until.is_some())
        && new.meaning(fabric, &step.exits).readings == step.meaning.readings
}

/// Rule 4: no suggestion is refused.
pub(super) fn judge_following(earlier: &Step, step: &Step, fabric: &Fabric) -> Verdict {
    let target = &step.command.target;
    let hides_routes =
        |port: PortId| fabric[port.node].is_switch() && ignores(fabric, port, target.key);
    require!(
        step.outcome.code != 3
            || (earlier.trouble.is_arranged || earlier.was_in_flux)
                && step.excuses(Excuse::UnseenGuard)
            || target.kind == Address::Guid
                && fabric.ports().any(hides_routes)
                && step.excuses(Excuse::HiddenRoute),
        "rule 4: a suggestion is refused"
    );
    Ok(())
}

/// The ports that a command disabled, and that can be enabled again.
pub(super) fn to_enable(step: &Step, fabric: &Fabric) -> Vec<PortId> {
    let disables = |effect: &Effect| {
        effect.restart == Some(Phys::Disabled) && effect.before.phys() != Phys::Disabled
    };
    let effects = step.effects().filter(|(.., effect)| disables(effect));
    let mut ports: Vec<_> = effects.map(|(_, port, _)| port).collect();
    ports.retain(|&port| {
        fabric[port].phys() == Phys::Disabled
            && fabric[port.node].quirks.set_rule == SetRule::Accepts
    });
    // A GUID is found by a walk, which cannot cross a switch that has another key.
    let is_keyed = |port| ignores(fabric, port, step.command.target.key);
    let is_local = |port: &PortId| step.exits.iter().any(|exit| exit.port == *port);
    let is_hidden = fabric.ports().any(is_keyed) && !ports.iter().all(is_local);
    ports.retain(|_| !step.command.is_forced && step.deeds.is_empty() && !is_hidden);
    ports
}

/// What was disabled without `--force` can be enabled by the commands that ibps printed.
pub(super) fn judge_undo(case: &mut Case, step: &Step) -> Verdict {
    let (fabric, key) = (&case.stage.host.fabric, step.command.target.key);
    let mut ports = to_enable(step, fabric);
    let mut commands = Vec::new();
    for words in suggestions(&step.outcome) {
        commands.push(as_typed(step, &words, false)?);
    }
    commands.retain(|command| command.action == Action::Enable);
    if step.outcome.code != 0 {
        // It did not see every disable, so it may have offered no undo.
        commands.extend(ports.iter().filter_map(|&port| {
            Command::parse(&match step.exits.iter().find(|exit| exit.port == port) {
                Some(exit) => {
                    (exit.names.last()).map(|(d, n)| format!("-y {key} {d}/{n} enable"))?
                }
                None => format!(
                    "-y {key} -G {:#x} {} enable",
                    fabric[port].guid, port.number
                ),
            })
        }));
    }
    let readings = (step.meaning.readings.iter()).chain(&step.later_meaning.readings);
    let meant: Vec<_> = readings.flatten().collect();
    for command in commands {
        let undo = case.run(command, true)?;
        for (_, port, _) in undo.effects() {
            let planes = case.stage.host.fabric.planes_of(port);
            require!(
                planes.iter().any(|plane| meant.contains(&plane)),
                "an undo writes to another port",
                "{port:?}"
            );
        }
        require!(
            undo.command.target.kind != Address::Name,
            "an undo goes by name"
        );
    }
    ports.retain(|&port| case.stage.host.fabric[port].phys() == Phys::Disabled);
    require!(
        ports.is_empty(),
        "what was disabled cannot be enabled again",
        "{ports:?}"
    );
    case.events.push("disabled and enabled");
    Ok(())
}

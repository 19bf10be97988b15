//! The properties of the commands that ibps suggests.

use super::command::Command;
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

/// Rules 4 and 8: a suggestion has an address that lasts, and is not what has just failed.
pub(super) fn judge_offers(step: &Step, fabric: &Fabric) -> Verdict {
    for (_, words) in step.document.suggestions() {
        let command = as_typed(step, words, false)?;
        let target = &command.target;
        // Under rule 7, even the right key may not be sent.
        let lacks_key = |exit: &Exit| ![0, fabric[exit.port].get(M_KEY)].contains(&target.key);
        let stops_walks = |port| ignores(fabric, port, 0);
        require!(
            !target.is_relative()
                || target.destination == "0"
                || fabric.ports().any(stops_walks)
                || (step.trouble.is_arranged || step.exits.iter().any(lacks_key))
                    && Excuse::UnseenRoute.is_accepted(),
            "rule 8: a suggestion has an address that does not last",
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
    let (old, new) = (&step.command.target, &next.target);
    // Another address for a port that was never reached is another command.
    let was_read = |&port: &PortId| step.readings(port, usize::MAX).next().is_some();
    let was_reached = old.kind == Address::Local && !old.is_peer
        || step.meaning.readings.iter().flatten().any(was_read);
    let is_same_address = (&old.destination, &old.device, old.local_port)
        == (&new.destination, &new.device, new.local_port);
    [1, 3, 4].contains(&step.outcome.code)
        && step.deeds.is_empty()
        && (was_reached && !step.document.has_error("ambiguous") || is_same_address)
        && step.command.asks_the_same_as(next)
        && (next.is_change() || next.until.is_some())
        && new.meaning(fabric, &step.exits).readings == step.meaning.readings
}

/// Rule 4: no suggestion is refused.
pub(super) fn judge_following(earlier: &Step, step: &Step) -> Verdict {
    let has_met_stray_key = step.command.target.kind == Address::Guid
        && step.document.has_error("refused")
        && (step.silent_nodes(false).iter()).any(|node| !earlier.silent_nodes(true).contains(node));
    // The only link that the key may leave by is still training.
    let is_too_soon =
        step.was_in_flux && step.command.target.key != 0 && step.document.has_error("ambiguous");
    // A manager parts the ports that a forced LID has joined, and may give the old LID to the other.
    let is_given_away = |(_, port, effect): (usize, PortId, &Effect)| {
        let holds =
            |(&other, now): (&PortId, &Port)| other != port && now.holds(effect.before.lid());
        effect.before.lid() != effect.after.lid()
            && (step.was_in_flux || step.before.iter().any(holds))
    };
    let has_lost_lid = earlier.command.is_forced && earlier.effects().any(is_given_away);
    require!(
        step.outcome.code != 3
            || has_lost_lid && Excuse::Contested.is_accepted()
            || has_met_stray_key && Excuse::StrayKey.is_accepted()
            || (earlier.trouble.is_arranged || earlier.was_in_flux || is_too_soon)
                && Excuse::UnseenGuard.is_accepted(),
        "rule 4: a suggestion is refused"
    );
    Ok(())
}

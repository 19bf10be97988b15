//! The properties of what a command writes, whatever it then reports.

use std::collections::BTreeMap;

use super::command::Action;
use super::excuse::Excuse;

use super::step::{Step, Verdict, is_port_info, require};

use super::target::Kind as Address;
use crate::support::*;

/// A reading may be written back for this long after its request left.
const FRESH_MS: u64 = 500;

pub(super) fn judge(step: &Step, fabric: &Fabric) -> Verdict {
    let (command, outcome) = (&step.command, &step.outcome);
    // The exit code of several ports is that of the worst, which need not be the refusal.
    let is_refused = outcome.code == 3 || step.document.has_error("refused");
    let may_set = command.is_change() && !command.is_dry_run && !is_refused;
    for (at, mad) in outcome.mads.iter().enumerate() {
        if mad.is_set() {
            require!(may_set, "a refusal, a dry run or a query sends a Set");
            let is_clearing = command.action == Action::Clear;
            require!(
                mad.is_performance() == is_clearing,
                "a Set of the wrong class"
            );
            if let Some(port) = mad.subject {
                is_meant(step, fabric, port)?;
                is_fresh(step, port, at)?;
            }
        }
    }
    let mut bounces = BTreeMap::<PortId, u32>::new();
    for (at, port, effect) in step.effects() {
        is_as_asked(step, port, at, effect)?;
        respects_others(step, port, at, effect)?;
        let count = bounces.entry(port).or_default();
        let has_fallen = |data: &[u8; 64]| PORT_PHYSICAL_STATE.get(data) != Phys::LinkUp as u64;
        let is_unseen = outcome.mads[at].fate == Fate::Answered(wire::BAD_VALUE)
            && !(step.readings(port, usize::MAX)).any(|(.., data)| has_fallen(data))
            && fabric[port].cable().training_ms < 100
            && Excuse::UnseenRetrain.is_accepted();
        *count += u32::from(effect.retrains() && effect.before.is_up() && !is_unseen);
        require!(
            *count < 2 || command.may_roll_back(),
            "a link is bounced twice",
            "{port:?}"
        );
        is_needed(step, fabric, port, effect)?;
    }
    Ok(())
}

/// Only the ports meant are written to, and none if the address could mean others.
fn is_meant(step: &Step, fabric: &Fabric, port: PortId) -> Verdict {
    let (meaning, target) = (&step.meaning, &step.command.target);
    // Only the name of an SMI device's port is sure to mean one plane and no other.
    let means_planes = target.kind != Address::Local;
    let across = |port: PortId| {
        if target.is_peer {
            fabric[port].peer()
        } else {
            Some(port)
        }
    };
    let planes = across(port).map_or(Vec::new(), |named| fabric.planes_of(named));
    let mut siblings = planes.into_iter().filter_map(across).collect::<Vec<_>>();
    siblings.retain(|_| means_planes);
    let has =
        |ports: &Vec<PortId>| ports.contains(&port) || siblings.iter().any(|p| ports.contains(p));
    let later = (step.later_meaning.readings.iter())
        .filter(|_| step.was_in_flux && Excuse::MovingAddress.is_accepted());
    require!(
        meaning.readings.iter().chain(later).any(has),
        "a Set goes to a port that was not meant",
        "{port:?}, not {meaning:?}"
    );
    if !step.was_in_flux {
        require!(
            meaning.readings.iter().all(has),
            "rule 2: a Set goes to one of several ports that the address means",
            "{port:?} of {meaning:?}"
        );
        require!(
            meaning.unasked.is_none() || meaning.readings.is_empty(),
            "rule 2: a Set goes out though a local port with a link could not be asked",
            "{meaning:?}"
        );
    }
    Ok(())
}

/// How old a reading may be. For a slow node the limit doubles after each four tries.
fn age_limit(step: &Step, port: PortId, position: usize) -> u64 {
    let earlier = step.outcome.mads[..position].iter();
    let tries = earlier.filter(|mad| is_port_info(mad, port)).count();
    FRESH_MS
        << if step.trouble.is_slow && Excuse::SlowNode.is_accepted() {
            (tries / 4).min(4)
        } else {
            0
        }
}

fn fresh_readings(step: &Step, port: PortId, position: usize) -> impl Iterator<Item = &[u8; 64]> {
    let oldest_ms =
        (step.outcome.mads[position].at_ms).saturating_sub(age_limit(step, port, position));
    let readings = step.readings(port, position);
    readings.map_while(move |(_, mad, data)| (mad.at_ms >= oldest_ms).then_some(data))
}

/// Rule 3: a reading is as old as its request, and its age is checked when the Set leaves.
fn is_fresh(step: &Step, port: PortId, position: usize) -> Verdict {
    let set = &step.outcome.mads[position];
    require!(
        !is_port_info(set, port) || fresh_readings(step, port, position).next().is_some(),
        "rule 3: a Set is made from an old reading",
        "the Set at {} ms",
        set.at_ms
    );
    Ok(())
}

fn is_as_asked(step: &Step, port: PortId, position: usize, effect: &Effect) -> Verdict {
    let mut earlier = step.outcome.mads[..position].iter();
    let was_rejected =
        earlier.any(|mad| mad.is_set() && mad.fate == Fate::Answered(wire::BAD_VALUE));
    for setting in effect.changes() {
        let field = ALL.iter().find(|field| field.name == setting);
        // A Set has no mask, so it undoes what changed in the moment since its reading.
        let is_echo = field
            .filter(|&&field| field != M_KEY)
            .is_some_and(|&field| {
                fresh_readings(step, port, position)
                    .any(|data| field.get(data) == effect.after.get(field))
            });
        let is_enabled = |data: &[u8; 64]| PORT_PHYSICAL_STATE.get(data) != Phys::Disabled as u64;
        let is_echo = is_echo
            || setting == "DISABLED"
                && effect.before.phys() == Phys::Disabled
                && fresh_readings(step, port, position)
                    .next()
                    .is_some_and(is_enabled);
        let is_placeholder = matches!(setting, "LID" | "MASTER_SM_LID")
            && field.is_some_and(|&field| {
                let was_missing = |data: &[u8; 64]| !wire::is_unicast(field.get(data) as u16);
                was_missing(&effect.before.info)
                    || fresh_readings(step, port, position).any(was_missing)
                        && Excuse::Echo.is_accepted()
            })
            && was_rejected
            && step.document.flags("placeholder_lid");
        require!(
            step.command.may_change(setting)
                || is_echo && Excuse::Echo.is_accepted()
                || is_placeholder,
            "a Set changes what was not asked",
            "{setting} of {port:?}"
        );
    }
    Ok(())
}

/// Rule 5: no rollback or resend undoes what ibps has seen somebody else do since its first Set.
fn respects_others(step: &Step, port: PortId, position: usize, effect: &Effect) -> Verdict {
    let mut mads = step.outcome.mads.iter();
    let first_set = mads.position(|mad| mad.is_set() && is_port_info(mad, port));
    let is_disabled = |data: &[u8; 64]| PORT_PHYSICAL_STATE.get(data) == Phys::Disabled as u64;
    for deed in step.deeds.iter().filter(|deed| deed.port == port) {
        let was_seen = (step.readings(port, position)).any(|(at, ..)| at >= deed.position);
        if !was_seen || first_set.is_none_or(|first| deed.position <= first) {
            continue;
        }
        // If it was never seen enabled, the port looks as though the first Set did not take.
        let seen_enabled = (step.readings(port, deed.position))
            .any(|(at, _, data)| Some(at) > first_set && !is_disabled(data));
        let was_disabled = is_disabled(&deed.after.info) && !is_disabled(&deed.before.info);
        require!(
            !(was_disabled
                && (seen_enabled || !Excuse::NeverSeenEnabled.is_accepted())
                && is_disabled(&effect.before.info)
                && effect.retrains()),
            "rule 5: a port that somebody disabled is enabled again"
        );
        let theirs = deed.after.enabled_speeds();
        // FDR10 is in another attribute, which need not be read again.
        let differs = |port: &Port| (port.enabled_speeds() ^ theirs) & !Speed::Fdr10.bit() != 0;
        let is_undone = (deed.before.enabled_speeds() ^ theirs)
            & (effect.after.enabled_speeds() ^ theirs)
            & !Speed::Fdr10.bit()
            != 0;
        // A field that is as it was, or as asked, looks like a Set that took in part.
        let is_new = |&field: &wire::Field| {
            let mut ours = step
                .before
                .get(&port)
                .into_iter()
                .chain([&deed.before, &effect.after]);
            ours.all(|known| known.get(field) != deed.after.get(field))
        };
        let is_plainly_theirs = [LINK_SPEED_ENABLED, LINK_SPEED_EXT_ENABLED]
            .iter()
            .any(is_new);
        let is_overwritten = is_undone && !differs(&effect.before);
        require!(
            !is_overwritten || (!is_plainly_theirs && Excuse::LooksLikeOurs.is_accepted()),
            "rule 5: speeds that somebody set are overwritten"
        );
    }
    Ok(())
}

/// Asking twice changes nothing: `enable` leaves alone a link that runs as its values allow.
fn is_needed(step: &Step, fabric: &Fabric, port: PortId, effect: &Effect) -> Verdict {
    let is_content = |port: &Port| {
        let peer = port.peer().and_then(|peer| step.before.get(&peer));
        peer.is_some_and(|peer| {
            port.is_up()
                && Some(port.speed()) == Speed::best(port.enabled_speeds())
                && port.width() == Width::best(port.enabled_widths())
                && peer.enabled_speeds() & port.speed().bit() != 0
                && port
                    .width()
                    .is_some_and(|width| peer.enabled_widths() & width.bit() != 0)
        })
    };
    let quirks = &fabric[port.node].quirks;
    let had_it_all = (fabric.coupled_with(port).iter()).all(|plane| {
        (step.before.get(plane))
            .is_some_and(|was| is_content(was) && step.command.values_hold(was, false))
    });
    let is_idle = step.command.action == Action::Enable && had_it_all && !step.was_in_flux;
    require!(
        !(is_idle && effect.retrains() && !quirks.silent_vendor_attribute),
        "enable retrains a link that is as asked",
        "{port:?}"
    );
    Ok(())
}

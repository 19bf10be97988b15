//! Makes up a scene from a seed. Each line is played before the next is chosen.

pub(super) mod line;
mod recorded;
pub(super) mod trouble;
pub(super) mod world;

use fastrand::Rng;

use super::case::Case;
use super::command::Command;
use super::step::Verdict;
use super::{guards, undo};

/// What a case is mostly about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Theme {
    OnePort,
    PlanesAndKeys,
    SetsOfPorts,
    Counters,
    Verdicts,
}

impl Theme {
    pub(super) fn of(seed: u64) -> Self {
        match seed % 16 {
            0..7 => Self::OnePort,
            7 => Self::Verdicts,
            8 | 9 => Self::PlanesAndKeys,
            10..14 => Self::SetsOfPorts,
            _ => Self::Counters,
        }
    }
}

pub(super) fn one_in(random: &mut Rng, count: u32) -> bool {
    random.u32(..count) == 0
}

pub(super) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A world, and a few commands in it, each followed by some that ibps suggests.
pub(super) fn play(seed: u64, case: &mut Case) -> Verdict {
    let (random, theme) = (&mut Rng::with_seed(seed), Theme::of(seed));
    match theme {
        Theme::Verdicts => return recorded::play(random, case),
        _ if one_in(random, 32) => recorded::host_with_smps(random, &mut case.stage),
        _ => world::generate(random, theme, &mut case.stage),
    }
    if one_in(random, 8) {
        case.act("also-as-text")?;
    }
    let mut aim = line::aim(random, &case.stage.host, theme);
    for _ in 0..random.u8(1..=3) {
        let command = line::line(random, &case.stage.host.fabric, theme, &aim);
        for line in trouble::lines(random, &case.stage, aim.port) {
            case.act(&line)?;
        }
        let words: Vec<_> = command.split_whitespace().collect();
        case.act(&format!("$ {}", words.join(" ")))?;
        follow_up(random, case)?;
        if !one_in(random, 4) {
            case.act("settle")?;
        }
        if random.bool() || case.has_other_routes {
            aim = line::aim(random, &case.stage.host, theme);
        }
    }
    Ok(())
}

fn follow_up(random: &mut Rng, case: &mut Case) -> Verdict {
    let Some(step) = &case.last else {
        return Ok(());
    };
    if guards::halves(step).is_some() && !one_in(random, 4) {
        case.act("split")?;
    }
    let Some(step) = &case.last else {
        return Ok(());
    };
    if undo::is_due(step, &case.stage.host.fabric) && !one_in(random, 3) {
        // A path is all that is left where no GUID can be found, and it follows the cables.
        let has_path = step.document.undo().any(|words| {
            Command::parse(&words.replace("KEY", "0")).is_none_or(|undo| undo.target.is_relative())
        });
        case.act("settle")?;
        let upheaval = match random.u8(..4) {
            0 if !has_path => world::recabling(random, &case.stage),
            1 | 2 => world::other_host(random, &case.stage),
            _ => None,
        };
        upheaval.map_or(Ok(()), |line| case.act(&line))?;
        return case.act("undo");
    }
    for _ in 0..2 {
        let Some(at) = random.choice(0..case.offered().len()) else {
            break;
        };
        // The default waits take a long time to simulate.
        let patience = if one_in(random, 50) { " patiently" } else { "" };
        case.act(&format!("follow {}{patience}", at + 1))?;
    }
    Ok(())
}

//! Makes up a scene from a seed. Each line is played before the next is chosen.

pub(super) mod line;
mod trouble;
pub(super) mod world;

use fastrand::Rng;

use super::case::Case;
use super::step::Verdict;

/// What a case is mostly about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Theme {
    OnePort,
    PlanesAndKeys,
    SetsOfPorts,
    Counters,
}

impl Theme {
    pub(super) fn of(seed: u64) -> Self {
        match seed % 8 {
            0..4 => Self::OnePort,
            4 => Self::PlanesAndKeys,
            5 | 6 => Self::SetsOfPorts,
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
    world::generate(random, theme, &mut case.stage);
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
        if random.bool() {
            aim = line::aim(random, &case.stage.host, theme);
        }
    }
    Ok(())
}

fn follow_up(random: &mut Rng, case: &mut Case) -> Verdict {
    let waits = |words: &&String| words.contains("--wait") || words.contains("--until");
    if case.has_something_to_undo() {
        if random.bool() {
            case.act("settle")?;
            world::recabling(random, &case.stage).map_or(Ok(()), |line| case.act(&line))?;
        }
        return case.act("undo");
    }
    for _ in 0..2 {
        let offered = case.offered();
        let Some((at, words)) = random.choice(offered.iter().enumerate()) else {
            break;
        };
        // The default waits take a long time to simulate.
        let patience = ["", " patiently"][usize::from(waits(&words) && one_in(random, 50))];
        case.act(&format!("follow {}{patience}", at + 1))?;
    }
    Ok(())
}

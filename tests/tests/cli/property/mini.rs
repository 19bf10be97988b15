//! ibps-mini beside ibps, each on a fabric of its own that began as the other's twin.
//!
//! It sends the same Sets and gives the same exit code, or it refuses and sends none.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::command::Command;
use super::invent::{self, Theme, line, world};
use super::stage::Stage;
use super::step::{Broken, Verdict, require};
use super::trouble::Trouble;
use super::words::Words;
use super::{from_environment, shrink};
use crate::support::*;

/// ibps plays on the first stage, and ibps-mini on the second.
pub(super) struct TwinStages {
    stages: [Stage; 2],
    /// What awaits the next command on each.
    troubles: [Trouble; 2],
    events: Vec<&'static str>,
}

impl TwinStages {
    fn new() -> Self {
        Self {
            stages: [Stage::new(), Stage::new()],
            troubles: Default::default(),
            events: Vec::new(),
        }
    }

    pub(super) fn replay(scene: &[String]) -> Verdict {
        let mut twins = Self::new();
        scene.iter().try_for_each(|line| twins.act(line))
    }

    fn act(&mut self, line: &str) -> Verdict {
        self.stages[0].scene.push(line.into());
        if let Some(command) = line.strip_prefix("$ ") {
            require!(self.stages[0].is_possible(), "the scene is impossible");
            return self.compare(command).map(drop);
        }
        for (stage, trouble) in self.stages.iter_mut().zip(&mut self.troubles) {
            let played = match line.strip_prefix("meanwhile ") {
                Some(words) => trouble.arrange(stage, &mut Words::of(words)),
                None => stage.apply(line),
            };
            require!(played.is_some(), "a line of the scene is malformed");
        }
        Ok(())
    }

    /// Runs a command on both, and returns what ibps-mini did.
    fn compare(&mut self, line: &str) -> Result<Outcome, Broken> {
        let [full, mini] = self.stages.each_mut().map(|stage| &mut stage.host);
        let (theirs, ours) = (full.run(line), mini.run_mini(line));
        let both = || format!("\n-- ibps: {theirs:?}\n-- ibps-mini: {ours:?}");
        let is_refusal = matches!(ours.code, 2 | 3);
        // Only a walk finds a free LID, for a port that rejects a Set without one.
        let wants_lid = ours.stderr.contains("until it has a LID");
        if is_refusal {
            require!(ours.sets().is_empty(), "a refusal sent a Set", "{}", both());
        } else if wants_lid {
            let is_start = sets(&theirs).starts_with(&sets(&ours));
            require!(
                is_start && ours.code == 1,
                "other Sets for a port with no LID",
                "{}",
                both()
            );
        } else {
            require!(sets(&ours) == sets(&theirs), "other Sets", "{}", both());
            require!(ours.code == theirs.code, "another exit code", "{}", both());
        }
        let keys = |outcome: &Outcome| -> Vec<PortId> {
            let has_key =
                |mad: &&Record| !mad.is_local() && mad.is_smp() && mad.mad[24..32] != [0; 8];
            outcome
                .mads
                .iter()
                .filter(has_key)
                .map(|mad| mad.from)
                .collect()
        };
        let is_kept_in = keys(&ours).iter().all(|port| keys(&theirs).contains(port));
        // A local target is asked first, and is the user's own choice of a port for the key.
        let is_local = ours.mads.first().is_some_and(Record::is_local);
        require!(
            is_kept_in || is_local,
            "a key left by another port",
            "{}",
            both()
        );
        self.events.push(match ours.code {
            0 if ours.sets().is_empty() => "read",
            0 => "changed",
            2 => "not understood",
            3 if theirs.code == 3 => "refused alike",
            3 => "left to ibps",
            _ => "failed alike",
        });

        // The twins part where ibps does more, and then the case is over.
        let mut has_parted = sets(&ours) != sets(&theirs);
        let troubles = std::mem::take(&mut self.troubles);
        let is_calm = !troubles[0].is_arranged;
        let mut deeds = Vec::new();
        for (stage, trouble) in self.stages.iter_mut().zip(troubles) {
            deeds.push(trouble.end(&mut stage.host).len());
            stage.host.fabric.settle();
        }
        // So they do if somebody acts after the quicker program has ended.
        has_parted |= deeds[0] != deeds[1];
        let is_forced = Command::parse(line).is_some_and(|command| command.is_forced);
        match ours.stdout.split_once("To undo it: ibps-mini ") {
            _ if has_parted => return Err((PARTED, String::new())),
            Some((_, undo)) if is_calm && ours.code == 0 && !is_forced => self.undo(undo, &ours)?,
            _ => {}
        }
        Ok(ours)
    }

    fn undo(&mut self, words: &str, disable: &Outcome) -> Verdict {
        let set = disable.sets()[0];
        let key = u64::from_be_bytes(set.mad[24..32].try_into().unwrap());
        let enable = self.compare(&words.replace("KEY", &format!("{key:#x}")))?;
        let reaches_it = (enable.sets().first()).is_some_and(|other| other.subject == set.subject);
        require!(reaches_it, "the undo does not reach the port", "{enable:?}");
        self.events.push("undone");
        Ok(())
    }
}

pub(super) const PARTED: &str = "the twins have parted";

/// Each Set: the way that it took, its attribute and modifier, and its data.
fn sets(outcome: &Outcome) -> Vec<(PortId, u16, Vec<u8>)> {
    let essence = |set: &Record| {
        let mut data = set.mad[64..].to_vec();
        // It is sent back as it was read, and counts how often each program has asked in vain.
        M_KEY_VIOLATIONS.set(&mut data, 0);
        (set.from, set.lid, [&set.mad[16..24], &data].concat())
    };
    outcome.sets().into_iter().map(essence).collect()
}

/// Whether trouble strikes both programs alike. They read in another order and at other moments,
/// so only what goes by the start or by a Set does.
fn is_fair(trouble: &str) -> bool {
    let words: Vec<_> = trouble.split(' ').skip(1).collect();
    matches!(
        words[..],
        ["sets" | "locked", ..]
            | ["busy", _, "for-good", "at", "start"]
            | ["busy", _, _, "at", "set"]
            | ["somebody", .., "at", "set", "+", _]
            | ["pause", _, "after", "set"]
    )
}

fn play(seed: u64, twins: &mut TwinStages) -> Verdict {
    let (random, stage) = (&mut Rng::with_seed(seed), &mut Stage::new());
    let theme = match Theme::of(seed) {
        Theme::PlanesAndKeys => Theme::PlanesAndKeys,
        _ => Theme::OnePort,
    };
    world::generate(random, theme, stage);
    stage.set("settle".into());
    stage.scene.iter().try_for_each(|line| twins.act(line))?;
    for _ in 0..3 {
        let stage = &twins.stages[0];
        let aim = line::aim(random, &stage.host, theme);
        // Most lines have words that only ibps takes, so a few are tried for one that has none.
        let mut lines = (0..6).map(|_| line::line(random, &stage.host.fabric, theme, &aim));
        let is_understood = |line: &String| Host::new(Fabric::new()).run_mini(line).code != 2;
        let command = lines
            .find(is_understood)
            .unwrap_or_else(|| aim.words.clone());
        let troubles = invent::trouble::lines(random, stage, aim.port);
        (troubles.iter().filter(|line| is_fair(line))).try_for_each(|line| twins.act(line))?;
        twins.act(&format!("$ {}", command.trim()))?;
    }
    Ok(())
}

#[test]
fn it_does_what_ibps_does_or_refuses() {
    let first = from_environment("IBPS_FIRST_SEED", 0);
    let cases = from_environment("IBPS_CASES", 4000).div_ceil(4);
    let mut tally = BTreeMap::<&str, u64>::new();
    let mut failures = BTreeMap::<&str, Vec<u64>>::new();
    for seed in first..first + cases {
        let mut twins = TwinStages::new();
        let broken = play(seed, &mut twins)
            .err()
            .filter(|broken| broken.0 != PARTED);
        (twins.events.iter()).for_each(|event| *tally.entry(event).or_default() += 1);
        let Some((rule, _)) = broken else { continue };
        let seeds = failures.entry(rule).or_default();
        seeds.push(seed);
        if seeds.len() as u64 <= from_environment("IBPS_SHOWN", 3) {
            let breaks =
                |scene: &[String]| TwinStages::replay(scene).is_err_and(|other| other.0 == rule);
            let scene = shrink::smallest(std::mem::take(&mut twins.stages[0].scene), breaks);
            let (_, detail) = TwinStages::replay(&scene).unwrap_err();
            println!("\nSEED {seed}\n{}\n-- {rule}: {detail}", scene.join("\n"));
        }
    }
    println!("ibps-mini, {cases} cases: {tally:?}");
    assert!(failures.is_empty(), "broken: {failures:?}");
    // Refusing everything would pass too.
    let floors = [
        ("changed", 400),
        ("undone", 40),
        ("refused alike", 50),
        ("failed alike", 100),
    ];
    for (event, per_thousand) in floors.into_iter().filter(|_| cases >= 400) {
        let count = tally.get(event).copied().unwrap_or(0);
        assert!(count * 1000 >= cases * per_thousand, "too few: {event}");
    }
}

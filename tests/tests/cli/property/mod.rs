//! Random sequences of commands, on random fabrics, with random trouble.
//!
//! `IBPS_CASES` sets the number of cases and `IBPS_FIRST_SEED` the first seed, so that
//! `IBPS_CASES=1 IBPS_FIRST_SEED=N` replays a failure. The tests below share the seeds out.

mod case;
mod command;
mod counts;
mod evidence;
mod invent;
mod step;
mod target;
mod trouble;
mod world;
mod writes;

use std::collections::BTreeMap;

use fastrand::Rng;

/// What a case is mostly about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Theme {
    OnePort,
    PlanesAndKeys,
    SetsOfPorts,
    Counters,
}

impl Theme {
    fn of(seed: u64) -> Self {
        match seed % 8 {
            0..4 => Self::OnePort,
            4 => Self::PlanesAndKeys,
            5 | 6 => Self::SetsOfPorts,
            _ => Self::Counters,
        }
    }
}

fn one_in(random: &mut Rng, count: u32) -> bool {
    random.u32(..count) == 0
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn from_environment(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

/// Runs a theme's cases. Every property would hold of a program that did nothing, so each of
/// `floors` is something that must happen at least so often in a thousand cases.
fn run(theme: Theme, floors: &[(&str, u64)]) {
    let first = from_environment("IBPS_FIRST_SEED", 0);
    let seeds = first..first + from_environment("IBPS_CASES", 4000);
    let (mut cases, mut tally) = (0, BTreeMap::<&str, u64>::new());
    let mut failures = BTreeMap::<&str, (Vec<u64>, String)>::new();
    for seed in seeds.filter(|&seed| Theme::of(seed) == theme) {
        cases += 1;
        let played = std::panic::catch_unwind(|| case::play(seed));
        let played = played.unwrap_or_else(|_| panic!("seed {seed} panicked"));
        match played {
            Ok(events) => (events.into_iter()).for_each(|e| *tally.entry(e).or_default() += 1),
            Err((rule, report)) => failures
                .entry(rule)
                .or_insert((vec![], report))
                .0
                .push(seed),
        }
    }
    println!("{theme:?}, {cases} cases: {tally:?}");
    for (rule, (seeds, report)) in &failures {
        let some = &seeds[..seeds.len().min(12)];
        println!(
            "\nBROKEN {} times: {rule}; seeds {some:?}\n{report}",
            seeds.len()
        );
    }
    assert!(failures.is_empty(), "broken: {:?}", failures.keys());
    for &(event, per_thousand) in floors.iter().filter(|_| cases >= 400) {
        let count = tally.get(event).copied().unwrap_or(0);
        assert!(count * 1000 >= cases * per_thousand, "too few: {event}");
    }
}

#[test]
fn rare_cases_that_once_broke_a_property_hold() {
    let seeds = [
        26293, 43453, 54084, 54316, 54469, 60492, 68110, 68701, 70749, 81061, 88233, 93373, 94693,
        97811, 100758, 101869, 139151, 147902, 163132, 179279, 194092, 195055, 195748, 198013,
        198509, 231862, 301136, 310494, 311118, 347924, 374596, 395965, 418695, 427725, 436178,
        440051, 469068, 474535, 487745, 492149, 524650, 551839, 564239, 583908, 624462, 634398,
        646735, 648679, 709980, 726968, 741165, 752972, 761205, 766573, 784014, 784740, 794172,
        798540, 799991, 805096, 805700, 811252, 814054, 816671, 850731, 893447, 893991, 895517,
        928030, 978012, 998644, 1209113, 1274125, 1339586, 1387794, 1653140, 1711971, 1713901,
        1739907, 1816780,
    ];
    for seed in seeds {
        if let Err((rule, report)) = case::play(seed) {
            panic!("seed {seed}: {rule}\n{report}");
        }
    }
}

#[test]
fn one_port() {
    let floors = [
        ("changed", 200),
        ("disabled and enabled", 50),
        ("exit 3", 50),
        ("retrained", 100),
        ("followed a suggestion", 100),
    ];
    run(Theme::OnePort, &floors);
}

#[test]
fn planes_and_keys_for_each_port() {
    let floors = [
        ("changed every plane", 30),
        ("changed with its own key", 30),
    ];
    run(Theme::PlanesAndKeys, &floors);
}

#[test]
fn sets_of_ports() {
    let floors = [
        ("changed several", 100),
        ("enabled after recabling", 5),
        ("exit 3", 50),
    ];
    run(Theme::SetsOfPorts, &floors);
}

#[test]
fn counters() {
    let floors = [("cleared", 50), ("count read", 100), ("count unknown", 50)];
    run(Theme::Counters, &floors);
}

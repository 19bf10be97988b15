//! Random sequences of commands, on random fabrics, with random trouble.
//!
//! [`invent`] makes up a scene, which is lines of text, and [`case`] plays and judges it. A scene
//! that breaks a property is [shrunk](shrink) and printed, ready to be given a name in [`named`].
//!
//! `IBPS_CASES` sets the number of cases and `IBPS_FIRST_SEED` the first seed. The tests below share
//! the seeds out. `IBPS_SHOWN` is how many scenes are printed for each property that breaks.
//! `IBPS_DENY` lists [excuses](excuse) not to accept, and so shows what they are for.

mod advice;
mod baseline;
mod case;
mod command;
mod counts;
mod document;
mod evidence;
mod excuse;
mod guards;
mod invent;
mod keys;
mod mini;
mod named;
mod shrink;
mod stage;
mod step;
mod target;
mod trouble;
mod twin;
mod undo;
mod verdicts;
mod words;
mod writes;

use std::collections::BTreeMap;

use case::Case;

use invent::Theme;
use step::Broken;

fn from_environment(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

/// The smallest part of a scene that breaks the same property.
fn shrunk(scene: Vec<String>, broken: &Broken) -> Vec<String> {
    let is_same = |other: Broken| other.0 == broken.0 && (other.0 != "a panic" || other == *broken);
    shrink::smallest(scene, |scene| Case::new().replay(scene).is_err_and(is_same))
}

/// Runs a theme's cases. Every property would hold of a program that did nothing, so each of
/// `floors` is something that must happen at least so often in a thousand cases.
fn run(theme: Theme, floors: &[(&str, u64)]) {
    let first = from_environment("IBPS_FIRST_SEED", 0);
    let seeds = first..first + from_environment("IBPS_CASES", 4000);

    let (mut cases, mut tally) = (0, BTreeMap::<&str, u64>::new());
    let mut failures = BTreeMap::<&str, Vec<u64>>::new();
    for seed in seeds.filter(|&seed| Theme::of(seed) == theme) {
        cases += 1;
        let mut case = Case::new();
        let Err(broken) = case.guarded(|case| invent::play(seed, case)) else {
            (case.events.into_iter()).for_each(|event| *tally.entry(event).or_default() += 1);
            continue;
        };
        let seeds = failures.entry(broken.0).or_default();
        seeds.push(seed);
        if seeds.len() as u64 <= from_environment("IBPS_SHOWN", 3) {
            let scene = shrunk(case.stage.scene, &broken);
            println!("\nSEED {seed}\n{}", Case::report(&scene));
        }
    }
    println!("{theme:?}, {cases} cases: {tally:?}");
    for (rule, seeds) in &failures {
        let some = &seeds[..seeds.len().min(12)];
        println!("BROKEN {} times: {rule}; seeds {some:?}", seeds.len());
    }
    assert!(failures.is_empty(), "broken: {:?}", failures.keys());
    for &(event, per_thousand) in floors.iter().filter(|_| cases >= 200) {
        let count = tally.get(event).copied().unwrap_or(0);
        assert!(count * 1000 >= cases * per_thousand, "too few: {event}");
    }
}

#[test]
fn one_port() {
    let floors = [
        ("changed", 200),
        ("changed a LID", 5),
        ("undone", 100),
        ("undone after recabling", 10),
        ("undone from another host", 5),
        ("split a refused command", 10),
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
        ("changed with the key of its fabric", 30),
    ];
    run(Theme::PlanesAndKeys, &floors);
}

#[test]
fn sets_of_ports() {
    let floors = [("changed several", 100), ("exit 3", 50)];
    run(Theme::SetsOfPorts, &floors);
}

#[test]
fn verdicts_on_recorded_hosts() {
    let floors = [
        ("failed a broken host", 300),
        ("passed a healthy host", 150),
    ];
    run(Theme::Verdicts, &floors);
}

#[test]
fn counters() {
    let floors = [("cleared", 50), ("count read", 100), ("count unknown", 50)];
    run(Theme::Counters, &floors);
}

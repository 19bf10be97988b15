//! Random commands on random fabrics with random loss.
//!
//! `IBPS_CASES` sets the number of cases and `IBPS_FIRST_SEED` the first seed, so that
//! `IBPS_CASES=1 IBPS_FIRST_SEED=N` replays a failure.

mod command;
mod world;

use std::collections::BTreeMap;

use fastrand::Rng;

use self::command::Command;
use crate::support::*;

fn from_environment(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

#[test]
fn only_the_port_meant_changes_only_as_asked_and_can_be_enabled_again() {
    let first = from_environment("IBPS_FIRST_SEED", 0);
    let cases = from_environment("IBPS_CASES", 4000);
    let mut tally = BTreeMap::<String, u64>::new();
    let mut failures = Vec::new();
    for seed in first..first + cases {
        match run_case(seed) {
            Ok(kind) => *tally.entry(kind).or_default() += 1,
            Err(report) => failures.push((seed, report)),
        }
    }
    println!("{cases} cases: {tally:#?}");
    if let Some((seed, report)) = failures.first() {
        let seeds: Vec<_> = failures.iter().map(|(seed, _)| seed).take(30).collect();
        panic!(
            "{} failed, such as {seeds:?}\nseed {seed}: {report}",
            failures.len()
        );
    }
    // The properties would all hold of a program that did nothing.
    for (kind, per_thousand) in [
        ("changed", 200),
        ("disabled and enabled", 50),
        ("exit 3", 50),
    ] {
        assert!(
            tally.get(kind).unwrap_or(&0) >= &(cases / 1000 * per_thousand),
            "{tally:?}"
        );
    }
}

/// Returns what kind of case it was, or which property broke.
fn run_case(seed: u64) -> Result<String, String> {
    let random = &mut Rng::with_seed(seed);
    let mut host = world::generate(random);
    let command = Command::generate(random, &mut host);
    let percent = [0, 0, 10, 30][random.usize(..4)];
    host.fabric.lose_randomly(Loss {
        seed,
        percent,
        spares_third_try: true,
    });

    let (snapshot, before) = (host.fabric.snapshot(), host.fabric[command.port].clone());
    let outcome = host.run(&command.line);
    let quirks = host.fabric[command.port.node].quirks.clone();
    let report = |problem: String| {
        format!(
            "{problem}\nibps {}\nmeant {:?}, {quirks:?}\n{outcome:?}",
            command.line, command.port
        )
    };

    // Where the Set took the route away, its reply is all that there is to go by.
    if outcome.stdout.contains("not read back") {
        host.fabric.advance_to(host.fabric.now_ms() + quirks.lag_ms);
    }
    if let Some(unmet) = command
        .unmet(&before, &host.fabric)
        .filter(|_| outcome.code == 0)
    {
        return Err(report(format!("exit 0, but not as asked: {unmet}")));
    }
    if outcome.code == 2 || outcome.code == 3 && !outcome.sets().is_empty() {
        return Err(report("the exit code is wrong".into()));
    }
    let retrains = host.fabric[command.port].retrains - before.retrains;
    if retrains > 1 && before.is_up() && !command.may_roll_back() {
        return Err(report("the link was bounced twice".into()));
    }

    // What lags behind its Set must show too.
    host.fabric.advance_to(host.fabric.now_ms() + quirks.lag_ms);
    let was_rejected = outcome
        .sets()
        .iter()
        .any(|set| set.fate == Fate::Answered(wire::BAD_VALUE));
    let told_of_placeholder = [&outcome.stdout, &outcome.stderr]
        .iter()
        .any(|s| s.contains("0x1234"));
    let changes = snapshot.changes(&host.fabric);
    for &(port, setting) in &changes {
        let is_placeholder =
            was_rejected && told_of_placeholder && matches!(setting, "LID" | "MASTER_SM_LID");
        if port != command.port || !(command.may_change(setting) || is_placeholder) {
            return Err(report(format!("{setting} of {port:?} changed")));
        }
    }

    let is_disabled = |host: &Host| host.fabric[command.port].phys() == Phys::Disabled;
    if is_disabled(&host) && before.phys() != Phys::Disabled && !command.forced {
        host.fabric.clear_faults();
        // The address may have led through the port, which was then disabled by another route.
        let mut again = host.run(&format!("{} enable", command.target));
        if is_disabled(&host) {
            again = host.run(&command.enable_by_guid(&host.fabric));
        }
        if again.code != 0 || is_disabled(&host) {
            return Err(report(format!("it cannot be enabled again: {again:?}")));
        }
        return Ok("disabled and enabled".into());
    }
    Ok(match outcome.code {
        0 if changes.is_empty() => "nothing to change".into(),
        0 => "changed".into(),
        code => format!("exit {code}"),
    })
}

//! The static binary on Debian's kernels under QEMU, judged by the model fabric's state.

mod baseline;
mod boot_script;
mod drop_in;
mod evidence;
mod failures;
mod footprint;
mod hardware_check;
mod harness;
mod health;
mod library;
mod many_ports;
mod operations;
mod planes;
mod reassembly;
mod recorded;
mod rescue;
mod rescue_images;
mod round_trips;
mod tables;
mod waiting;

use ibps_tests::model::Outcome;

/// The script that runs ibps as a user who cannot open its device nodes.
fn unprivileged(words: &str) -> String {
    format!("su nobody -c '/bin/ibps {words}'")
}

/// Checks the exit code, and that stdout or stderr has these words.
#[track_caller]
fn expect(outcome: &Outcome, code: u8, words: &str) {
    let stream = match code {
        0 => &outcome.stdout,
        _ => &outcome.stderr,
    };
    assert!(
        outcome.code == code && stream.contains(words),
        "expected exit {code} and {words:?}, but got {outcome:?}"
    );
}

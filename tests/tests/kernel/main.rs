//! The static binary on Debian's kernel under QEMU, judged by the model fabric's state.

mod drop_in;
mod failures;
mod footprint;
mod harness;
mod operations;
mod reassembly;
mod rescue;
mod rescue_images;
mod round_trips;
mod tables;
mod waiting;

use ibps_tests::model::Outcome;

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

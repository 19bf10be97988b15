//! System calls and memory, beside Debian's ibportstate. With `--nocapture` it prints the figures.

use ibps_tests::kernel::Guest;
use ibps_tests::model::Host;
use ibps_tests::model::scenes::{incumbent, recorded};

use crate::expect;

/// Runs both tools, each on a fresh fabric, under a probe that prints one number on stderr.
fn measure(
    scene: fn() -> Host,
    what: &str,
    arguments: &str,
    probe: impl Fn(&str) -> String,
) -> [u32; 2] {
    let [ours, debians] = ["ibps", "ibportstate"].map(|tool| {
        let outcome = Guest::new(scene()).run(&probe(&format!("{tool} {arguments}")));
        expect(&outcome, 0, "Active");
        let figure = outcome.stderr.lines().last().and_then(|n| n.parse().ok());
        figure.unwrap_or_else(|| panic!("no figure in {outcome:?}"))
    });
    let ratio = f64::from(ours) / f64::from(debians);
    println!("{what:12}  {arguments:26}  ibps {ours:4}  ibportstate {debians:4}  ratio {ratio:.2}");
    [ours, debians]
}

const QUERIES: [&str; 4] = ["-D 0 1", "-D 0,1 3", "2 3", "-G 0x0002c9030000a000 3"];

#[test]
fn a_query_makes_at_most_half_of_the_system_calls() {
    let count = |command: &str| format!("strace -qq -o /tmp/log {command} && wc -l </tmp/log >&2");
    let mut figures =
        Vec::from(QUERIES.map(|query| measure(incumbent::managed, "system calls", query, count)));
    // The last of twelve adapters.
    figures.push(measure(
        recorded::b200,
        "system calls",
        "-C mlx5_11 -D 0 1",
        count,
    ));
    assert!(
        figures.iter().all(|[ours, debians]| 2 * ours <= *debians),
        "{figures:?}"
    );
}

#[test]
fn a_port_operation_peaks_under_640_kib() {
    for arguments in QUERIES.into_iter().chain(["2 3 reset"]) {
        let [ours, _] = measure(incumbent::managed, "peak KiB", arguments, |run| {
            format!("peak-memory {run}")
        });
        assert!(ours < 640, "{arguments}: {ours} KiB");
    }
}

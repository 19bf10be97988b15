//! `ibps discover` beside ibnetdiscover, under ibsim. It fails if a target is missed.
//!
//! Arguments: a release build of `ibps` for glibc, and `meter.c` built as a shared library.

use std::fs;
use std::process::ExitCode;

use ibps_tests::ibsim::Simulator;
use ibps_tests::ibsim::bench::{Bench, Cost};
use ibps_tests::topology::{IBSIM_LIMITS, Topology, records};

/// The file in which a command finds the fabric as ibnetdiscover saved it.
const SAVED: &str = "saved";

fn compare<const N: usize>(
    bench: &Bench,
    topology: &Topology,
    delay_us: u32,
    commands: [&[&str]; N],
) -> [Cost; N] {
    let fabric = Simulator::start_with(&topology.to_ibsim(), &IBSIM_LIMITS);
    let nodes = topology.devices.len();
    let saved = fabric.run("n0", "ibnetdiscover", &[]).stdout;
    fs::write(fabric.directory().join(SAVED), saved).expect("save the topology");
    println!("\n{nodes} nodes, {delay_us} us a reply");
    bench.compare(&fabric, delay_us, commands, &|words, output| {
        let expected = if words.contains(&SAVED) { 0 } else { nodes };
        assert_eq!(
            (output.code, records(&output.stdout).len()),
            (Some(0), expected),
            "{words:?}: {}",
            output.stderr
        );
    })
}

fn main() -> ExitCode {
    let mut bench = Bench::from_arguments();
    let ibps = &bench.ibps.clone();
    let diff = [ibps.as_str(), "discover", "--diff", SAVED];
    let (ours, theirs) = ([ibps.as_str(), "discover"], ["ibnetdiscover"]);

    let commands = [
        &ours[..],
        &theirs,
        &[ibps, "discover", "-o", "8"],
        &["ibnetdiscover", "-o", "8"],
        &[ibps, "discover", "-o", "2"],
    ];
    for topology in [
        Topology::two_levels(9, 18, 18),
        Topology::random(1, 100, 150),
    ] {
        let [ours_default, theirs_2, ours_8, theirs_8, ours_2] =
            compare(&bench, &topology, 2000, commands);
        bench.judge(
            "time, of ibnetdiscover's, at the defaults",
            ours_default.seconds / theirs_2.seconds,
            0.333,
        );
        bench.judge(
            "time, of ibnetdiscover's, with 8 in flight",
            ours_8.seconds / theirs_8.seconds,
            1.0,
        );
        bench.judge(
            "time, of ibnetdiscover's, with 2 in flight",
            ours_2.seconds / theirs_2.seconds,
            1.0,
        );
        bench.judge(
            "MADs, of ibnetdiscover's",
            ours_default.mads / theirs_2.mads,
            1.05,
        );
    }

    let fabrics = [Topology::fat_tree(3), Topology::fat_tree(30)];
    let [small, large] = fabrics
        .each_ref()
        .map(|topology| compare(&bench, topology, 0, [&ours, &theirs, &diff]));
    let added = (fabrics[1].devices.len() - fabrics[0].devices.len()) as f64;
    let bytes_a_node = |tool: usize| (large[tool].peak_kib - small[tool].peak_kib) * 1024.0 / added;
    bench.judge(
        "MADs, of ibnetdiscover's",
        large[0].mads / large[1].mads,
        1.05,
    );
    bench.judge(
        "time of --diff, of the walk's",
        large[2].seconds / large[0].seconds,
        1.5,
    );
    bench.judge("growth of time", large[0].seconds / small[0].seconds, 13.0);
    bench.judge("growth of memory, in bytes a node", bytes_a_node(0), 350.0);
    println!(
        "  ibnetdiscover: time grows {:.1} times, memory {:.0} bytes a node",
        large[1].seconds / small[1].seconds,
        bytes_a_node(1)
    );
    bench.exit_code()
}

//! `ibps discover --counters` beside ibqueryerrors, under ibsim. It fails if a target is missed.

use std::process::ExitCode;
use std::time::Duration;

use ibps_tests::ibsim::bench::{Bench, Cost};
use ibps_tests::ibsim::{Output, Simulator};
use ibps_tests::topology::{IBSIM_LIMITS, Topology};

/// One cable in this many has errors at both ends.
const ONE_IN: usize = 100;

/// A count that appears nowhere else in either program's output.
const SYMBOL_ERRORS: u64 = 7777;

fn measure<const N: usize>(
    bench: &Bench,
    topology: &Topology,
    manage: fn(&mut Simulator),
    delay_us: u32,
    commands: [&[&str]; N],
) -> [Cost; N] {
    let mut fabric = Simulator::start_with(&topology.to_ibsim(), &IBSIM_LIMITS);
    manage(&mut fabric);
    let ends: Vec<_> = topology.cables.iter().step_by(ONE_IN).flatten().collect();
    for (node, port) in &ends {
        let field = "PortCounters.SymbolErrorCounter";
        fabric.set_count(&format!("n{node}"), *port, field, SYMBOL_ERRORS);
    }
    let (nodes, cables) = (topology.devices.len(), ends.len() / 2);
    println!("\n{nodes} nodes, {cables} bad cables, {delay_us} us a reply");
    let finds_them_all = |words: &[&str], output: &Output| {
        // ibqueryerrors also gives each switch's sum.
        let lines = output
            .stdout
            .lines()
            .filter(|line| !line.contains("port ALL"));
        let counts = lines.flat_map(|line| line.split([' ', ']']));
        let found = counts
            .filter(|word| word.parse() == Ok(SYMBOL_ERRORS))
            .count();
        assert_eq!(found, ends.len(), "{words:?}: {}", output.stderr);
    };
    bench.compare(&fabric, delay_us, commands, &finds_them_all)
}

fn main() -> ExitCode {
    let mut bench = Bench::from_arguments();
    let ibps = bench.ibps.clone();
    let ours = [ibps.as_str(), "discover", "--counters"];

    let commands = [
        &ours[..],
        &["ibqueryerrors"],
        &["ibqueryerrors", "--skip-sl", "-o", "8"],
    ];
    let topology = Topology::two_levels(9, 18, 18);
    let with_sa = |fabric: &mut Simulator| fabric.start_opensm("n1");
    let [cost, theirs, _] = measure(&bench, &topology, with_sa, 2000, commands);
    bench.judge(
        "time, of ibqueryerrors's",
        cost.seconds / theirs.seconds,
        1.0 / 3.0,
    );

    let routed = |fabric: &mut Simulator| fabric.run_opensm_within("n1", Duration::from_secs(1800));
    let fabrics = [Topology::fat_tree(3), Topology::fat_tree(30)];
    let [[small], [large]] =
        (fabrics.each_ref()).map(|topology| measure(&bench, topology, routed, 0, [&ours]));
    let added = (fabrics[1].devices.len() - fabrics[0].devices.len()) as f64;
    let bytes = (large.peak_kib - small.peak_kib) * 1024.0 / added;
    bench.judge("growth of time", large.seconds / small.seconds, 13.0);
    bench.judge("growth of memory, in bytes a node", bytes, 450.0);
    bench.exit_code()
}

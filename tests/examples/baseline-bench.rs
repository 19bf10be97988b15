//! What a baseline of about 5,000 nodes costs, under ibsim. It fails if a target is missed.
//!
//! Arguments: a release build of `ibps` for glibc, and `meter.c` built as a shared library.

use std::fs;
use std::process::ExitCode;

use ibps_tests::ibsim::bench::Bench;
use ibps_tests::ibsim::{Simulator, TIME_LIMIT};
use ibps_tests::topology::{IBSIM_LIMITS, Topology};

fn main() -> ExitCode {
    let mut bench = Bench::from_arguments();
    let ibps = bench.ibps.clone();
    let topology = Topology::fat_tree(14);
    let mut fabric = Simulator::start_with(&topology.to_ibsim(), &IBSIM_LIMITS);
    fabric.run_opensm_within("n0", 10 * TIME_LIMIT);
    let saved = fabric.run("n0", "ibnetdiscover", &[]).stdout;
    println!("\n{} nodes, {} bytes", topology.devices.len(), saved.len());
    fs::write(fabric.directory().join("saved"), saved).expect("save the topology");

    // ibsim's ports claim more than they run at, so without --rate every link would be a problem.
    let commands = [
        "check --rate 10 --baseline none",
        "check --rate 10 --baseline saved",
        // It reads the file, and then finds that it has nothing else to do.
        "check --rate 10 --baseline saved -C absent",
        "discover check --rate 10 --baseline none",
        "discover check --rate 10 --baseline saved",
    ]
    .map(|command| Vec::from_iter([ibps.as_str()].into_iter().chain(command.split(' '))));
    let commands = commands.each_ref().map(Vec::as_slice);
    let [check, check_with, reading, walk, walk_with] =
        bench.compare(&fabric, 0, commands, &|words, output| {
            let code = i32::from(words.contains(&"absent"));
            assert_eq!(output.code, Some(code), "{words:?}: {}", output.stderr);
        });
    let added = check_with.cpu_seconds - check.cpu_seconds;
    bench.judge(
        "check: CPU time added, in readings",
        added / reading.cpu_seconds,
        1.25,
    );
    bench.judge(
        "check: peak memory, in MiB",
        check_with.peak_kib / 1024.0,
        8.0,
    );
    bench.judge("check: MADs added", check_with.mads - check.mads, 0.0);
    // Its own CPU time leaves out the simulator's share, which a baseline does not change.
    let ratio = walk_with.cpu_seconds / walk.cpu_seconds;
    bench.judge("discover check: CPU time, of that without", ratio, 1.3);
    bench.exit_code()
}

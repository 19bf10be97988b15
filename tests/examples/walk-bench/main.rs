//! `ibps discover` beside ibnetdiscover, under ibsim. It fails if a target is missed.
//!
//! Arguments: a release build of `ibps` for glibc, and `meter.c` built as a shared library.

use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use ibps_tests::ibsim::{Simulator, TIME_LIMIT, output_within, shim};
use ibps_tests::topology::{IBSIM_LIMITS, Topology, records};

/// Each figure is the least of this many runs, which alternate between the programs. Other work on
/// the machine only ever adds to a time.
const RUNS: usize = 5;

/// The file in which a command finds the fabric as ibnetdiscover saved it.
const SAVED: &str = "saved";

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    mads: f64,
    peak_kib: f64,
}

struct Bench {
    meter: String,
    is_met: bool,
}

impl Bench {
    fn compare<const N: usize>(
        &self,
        topology: &Topology,
        delay_us: u32,
        commands: [&[&str]; N],
    ) -> [Cost; N] {
        let fabric = Simulator::start_with(&topology.to_ibsim(), &IBSIM_LIMITS);
        let nodes = topology.devices.len();
        if commands.iter().any(|command| command.contains(&SAVED)) {
            let saved = fabric.run("n0", "ibnetdiscover", &[]).stdout;
            fs::write(fabric.directory().join(SAVED), saved).expect("save the topology");
        }
        let runs = [(); RUNS]
            .map(|()| commands.map(|command| self.run(&fabric, nodes, delay_us, command)));
        println!("\n{nodes} nodes, {delay_us} us a reply");
        std::array::from_fn(|index| {
            let least = |figure: fn(Cost) -> f64| {
                runs.iter()
                    .map(|run| figure(run[index]))
                    .fold(f64::INFINITY, f64::min)
            };
            let (seconds, mads, peak_kib) = (
                least(|c| c.seconds),
                least(|c| c.mads),
                least(|c| c.peak_kib),
            );
            let command = commands[index].join(" ");
            let name = command.rsplit('/').next().unwrap_or_default();
            println!("  {name:22} {seconds:7.3} s {mads:7} MADs {peak_kib:6} KiB");
            Cost {
                seconds,
                mads,
                peak_kib,
            }
        })
    }

    fn run(&self, fabric: &Simulator, nodes: usize, delay_us: u32, words: &[&str]) -> Cost {
        let report = fabric.directory().join("meter");
        let mut command = fabric.command("n0", words[0]);
        command
            .args(&words[1..])
            .env("LD_PRELOAD", format!("{}:{}", self.meter, shim().display()))
            .env("METER_DELAY_US", delay_us.to_string())
            .env("METER_FILE", &report);
        let start = Instant::now();
        let output = output_within(&mut command, TIME_LIMIT);
        let seconds = start.elapsed().as_secs_f64();
        assert_eq!(
            (output.code, records(&output.stdout).len()),
            (Some(0), if words.contains(&"--diff") { 0 } else { nodes }),
            "{words:?}: {}",
            output.stderr
        );
        let figures = fs::read_to_string(&report).expect("the meter reports");
        fs::remove_file(report).expect("remove the report");
        let (mads, peak_kib) = figures.trim().split_once(' ').expect("two figures");
        Cost {
            seconds,
            mads: mads.parse().expect("a count"),
            peak_kib: peak_kib.parse().expect("a size"),
        }
    }

    fn judge(&mut self, what: &str, figure: f64, limit: f64) {
        self.is_met &= figure <= limit;
        let verdict = if figure <= limit { "met" } else { "MISSED" };
        println!("  {what:48} {figure:8.3}  (at most {limit}: {verdict})");
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [ibps, meter] = &arguments[..] else {
        eprintln!("run this through scripts/benches/walk");
        return ExitCode::FAILURE;
    };
    let mut bench = Bench {
        meter: meter.clone(),
        is_met: true,
    };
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
            bench.compare(&topology, 2000, commands);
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
        .map(|topology| bench.compare(topology, 0, [&ours, &theirs, &diff]));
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
    if bench.is_met {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

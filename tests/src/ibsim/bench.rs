//! Timing programs under ibsim, and counting their MADs and memory.

use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use super::{Output, Simulator, TIME_LIMIT, output_within, shim};

/// Each figure is the least of this many runs, which alternate between the programs. Other work on
/// the machine only ever adds to a time.
const RUNS: usize = 5;

/// What a program's run took.
#[derive(Clone, Copy)]
pub struct Cost {
    /// From its start to its end.
    pub seconds: f64,
    /// Its own time on a processor, which other work on the machine changes less.
    pub cpu_seconds: f64,
    /// The MADs that it sent.
    pub mads: f64,
    /// Its peak resident memory.
    pub peak_kib: f64,
}

/// A benchmark that fails if a target is missed.
pub struct Bench {
    /// A release build of `ibps` for glibc.
    pub ibps: String,
    /// `meter.c`, built as a shared library.
    meter: String,
    is_met: bool,
}

impl Bench {
    /// Takes the two paths from the program's arguments, or panics.
    pub fn from_arguments() -> Self {
        let arguments: Vec<_> = env::args().skip(1).collect();
        let [ibps, meter] = arguments.try_into().expect("run this by scripts/bench");
        Self {
            ibps,
            meter,
            is_met: true,
        }
    }

    /// Runs each command on node `n0`, with each reply held for `delay_us`, and prints its cost.
    /// `check` is given each run's command and output, and panics if the work was not done.
    pub fn compare<const N: usize>(
        &self,
        fabric: &Simulator,
        delay_us: u32,
        commands: [&[&str]; N],
        check: &dyn Fn(&[&str], &Output),
    ) -> [Cost; N] {
        let runs =
            [(); RUNS].map(|()| commands.map(|words| self.run(fabric, delay_us, words, check)));
        std::array::from_fn(|index| {
            let least = |figure: fn(Cost) -> f64| {
                let figures = runs.iter().map(|run| figure(run[index]));
                figures.fold(f64::INFINITY, f64::min)
            };
            let (seconds, cpu_seconds) =
                (least(|cost| cost.seconds), least(|cost| cost.cpu_seconds));
            let (mads, peak_kib) = (least(|cost| cost.mads), least(|cost| cost.peak_kib));
            let command = commands[index].join(" ").replace(&self.ibps, "ibps");
            println!(
                "  {command:36} {seconds:7.3} s {cpu_seconds:7.3} s CPU {mads:7} MADs {peak_kib:6} KiB"
            );
            Cost {
                seconds,
                cpu_seconds,
                mads,
                peak_kib,
            }
        })
    }

    fn run(
        &self,
        fabric: &Simulator,
        delay_us: u32,
        words: &[&str],
        check: &dyn Fn(&[&str], &Output),
    ) -> Cost {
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
        check(words, &output);
        let figures = fs::read_to_string(&report).expect("the meter reports");
        fs::remove_file(report).expect("remove the report");
        let figures = figures
            .split_whitespace()
            .map(|word| word.parse().expect("a number"));
        let [mads, peak_kib, cpu_seconds] = Vec::from_iter(figures).try_into().expect("three");
        Cost {
            seconds,
            cpu_seconds,
            mads,
            peak_kib,
        }
    }

    /// Prints a figure, and whether it is within its limit.
    pub fn judge(&mut self, what: &str, figure: f64, limit: f64) {
        self.is_met &= figure <= limit;
        let verdict = if figure <= limit { "met" } else { "MISSED" };
        println!("  {what:48} {figure:8.3}  (at most {limit}: {verdict})");
    }

    /// Success, if every figure was within its limit.
    pub fn exit_code(&self) -> ExitCode {
        u8::from(!self.is_met).into()
    }
}

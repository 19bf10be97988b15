//! The rescue guide's examples, and the demo.
//!
//! With `IBPS_REWRITE_GUIDE` set, the test of the transcripts writes them into the guide.

use std::process::Command;

use ibps_tests::model::scenes::{connectx8, eight_rails, pod};

use crate::support::*;

const GUIDE: &str = include_str!("../../../docs/rescue.md");

/// The host that has the trouble of a section of the guide.
fn host_of(section: &str) -> Host {
    let mut host = demo::host();
    match section.lines().next().unwrap() {
        "A whole host is off the fabric" => host = eight_rails::stranded(),
        "ConnectX-8 has no QP0" => host = connectx8::stranded(Planes::Independent),
        "A link flaps" => host = demo::with_bad_cable(),
        "A cap does not last" => host.fabric.managers[0].reverts_speeds = true,
        "A port is stuck in Initialize" => {
            host.fabric.set_managers(Health::Dead);
            host.fabric.retrain(demo::LOCAL.port(1));
        }
        "A health check for a job prolog" => {
            host = pod::with_baseline();
            host.fabric.cap(pod::switch_port(1, 3), Speed::Hdr);
        }
        "A job is slow" => {
            host = pod::with_baseline();
            host.fabric.spoil_cable(pod::adapter(2, 6), Speed::Hdr);
            host.fabric.pull(pod::leaf(3).port(12));
        }
        "Letting a host back in" => {
            host.run(&format!("discover > {}", pod::BASELINE));
            host.fabric.disable(demo::LEAF.port(12));
        }
        "Maintenance" => host = pod::with_baseline(),
        _ => {}
    }
    host.fabric.settle();
    host
}

#[test]
fn each_transcript_is_what_ibps_prints() {
    assert!(GUIDE.contains("```"));
    let rewrites = std::env::var_os("IBPS_REWRITE_GUIDE").is_some();
    let mut guide = String::from(GUIDE);
    for section in GUIDE.split("\n## ") {
        for block in section.split("```").skip(1).step_by(2) {
            let steps = block
                .strip_prefix("console\n$ ibps")
                .expect("a block is a transcript");
            let mut host = host_of(section);
            let mut printed = String::from("console\n");
            for step in steps.split("$ ibps") {
                let (command, _) = step.split_once('\n').unwrap();
                let outcome = host.run(command);
                printed += &format!("$ ibps{command}\n{}{}", outcome.stdout, outcome.stderr);
            }
            assert!(
                printed == block || rewrites,
                "the transcript is now:\n{printed}"
            );
            guide = guide.replace(&format!("```{block}```"), &format!("```{printed}```"));
        }
    }
    if rewrites {
        std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rescue.md"),
            guide,
        )
        .unwrap();
    }
}

#[test]
fn ibps_mini_does_each_step_or_says_to_use_ibps() {
    let mut done = 0;
    for section in GUIDE.split("\n## ") {
        let [mut full, mut mini] = [host_of(section), host_of(section)];
        for command in section
            .lines()
            .filter_map(|line| line.strip_prefix("$ ibps "))
        {
            let (theirs, ours) = (full.run(command), mini.run_mini(command));
            let names_ibps = ours.stderr.replace("ibps-mini", "").contains("ibps");
            if matches!(ours.code, 2 | 3) && names_ibps {
                mini.run(command);
            } else {
                assert_eq!(ours.code, theirs.code, "{command}: {ours:?}");
                done += 1;
            }
        }
    }
    assert!(done >= 6, "{done}");
}

#[test]
fn each_command_in_the_text_succeeds() {
    let mut count = 0;
    for section in GUIDE.split("\n## ") {
        let prose = section.split("```").step_by(2);
        let spans = prose.flat_map(|text| text.split('`').skip(1).step_by(2));
        let commands = spans.filter_map(|span| span.strip_prefix("ibps"));
        // The rest are parameters of the kernel, such as `ibps.wait=`.
        for command in commands.filter(|command| !command.starts_with('.')) {
            match command.strip_prefix("-mini") {
                Some(words) => host_of(section).run_mini(words).exits(0),
                None => host_of(section).run(command).exits(0),
            };
            count += 1;
        }
    }
    assert!(count > 0);
}

fn run_demo(arguments: &[&str]) -> Outcome {
    let output = Command::new(env!("CARGO_BIN_EXE_demo"))
        .args(arguments)
        .output()
        .unwrap();
    Outcome {
        code: output.status.code().unwrap() as u8,
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
        ..Outcome::default()
    }
}

#[test]
fn the_demo_shows_a_rescue_a_query_a_change_and_a_refusal() {
    run_demo(&[])
        .exits(0)
        .prints(&[
            "Disabled -> Active",
            "both ends allow",
            "4X EDR, retrained",
            "refused",
        ])
        .omits("\x1b");
}

#[test]
fn the_demo_shows_a_whole_host_a_fence_a_table_a_difference_and_a_bad_cable() {
    run_demo(&[]).prints(&[
        "of 8 ports are good, which is enough",
        "ibps -G 0x0002c90300a00010 12 enable",
        "24 Active, LinkUp 4X HDR spine-1",
        "gone node07",
        "The cable damages",
        "1 of 1 ports pass",
    ]);
}

#[test]
fn the_demo_saves_a_baseline_checks_by_it_and_lets_hosts_back_in() {
    run_demo(&[]).prints(&[
        "$ ibps discover > /etc/ibps/baseline",
        "10 of 10 ports pass. By the baseline /etc/ibps/baseline, mlx5_10/1 is spare",
        "$ ibps discover check No problems",
        "Cut 20 cables, 1 on the word of /etc/ibps/baseline",
        "Took 20 ports on the word of",
        "$ ibps mlx5_[0-7] check --rate 400 --baseline none 8 of 8 ports pass",
    ]);
    run_demo(&["@pod", "check"]).exits(0);
}

#[test]
fn the_demo_has_other_hosts() {
    run_demo(&["@connectx8", "all", "add-smi"])
        .exits(0)
        .prints(&["smi0"]);
    run_demo(&["@mars", "list"]).exits(2).complains(&["@rails"]);
}

#[test]
fn the_demo_runs_the_arguments_given() {
    run_demo(&["14", "13", "enable", "--wait"])
        .exits(0)
        .prints(&["leaf-3 port 13", "LinkUp"]);
    run_demo(&["13", "1", "disable"])
        .exits(3)
        .complains(&["refused"]);
}

//! The rescue guide's examples, and the demo.

use std::process::Command;

use ibps_tests::model::scenes::{connectx8, eight_rails};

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
            host = eight_rails::healthy();
            host.fabric.cap(eight_rails::leaf(3).port(1), Speed::Edr);
        }
        _ => {}
    }
    host.fabric.settle();
    host
}

#[test]
fn each_transcript_is_what_ibps_prints() {
    assert!(GUIDE.contains("```"));
    for section in GUIDE.split("\n## ") {
        for block in section.split("```").skip(1).step_by(2) {
            let steps = block
                .strip_prefix("console\n$ ibps")
                .expect("a block is a transcript");
            let mut host = host_of(section);
            for step in steps.split("$ ibps") {
                let (command, shown) = step.split_once('\n').unwrap();
                let outcome = host.run(command);
                let printed = outcome.stdout + &outcome.stderr;
                assert_eq!(printed, shown, "ibps{command} now prints:\n{printed}");
            }
        }
    }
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
            host_of(section).run(command).exits(0);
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

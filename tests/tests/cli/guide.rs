//! The rescue guide's examples, and the demo.

use std::process::Command;

use crate::support::*;

const GUIDE: &str = include_str!("../../../docs/rescue.md");

#[test]
fn each_transcript_is_what_ibps_prints() {
    let blocks: Vec<_> = GUIDE.split("```").skip(1).step_by(2).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let steps = block
            .strip_prefix("console\n$ ibps")
            .expect("a block is a transcript");
        let mut host = demo::host();
        for step in steps.split("$ ibps") {
            let (command, shown) = step.split_once('\n').unwrap();
            let outcome = host.run(command);
            assert_eq!(outcome.stdout + &outcome.stderr, shown, "ibps{command}");
        }
    }
}

#[test]
fn each_command_in_the_text_succeeds() {
    let prose = GUIDE.split("```").step_by(2);
    let spans = prose.flat_map(|text| text.split('`').skip(1).step_by(2));
    let commands: Vec<_> = spans.filter_map(|span| span.strip_prefix("ibps")).collect();
    assert!(!commands.is_empty());
    for command in commands {
        demo::host().run(command).exits(0);
    }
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
        .prints(&["Disabled -> Active", "both ends allow", "4X FDR", "refused"]);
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

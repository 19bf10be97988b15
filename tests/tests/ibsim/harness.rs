//! The harness itself, with none of our other code.

use std::process::Command;
use std::time::Duration;

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator, output_within};

#[test]
fn the_console_pulls_a_cable() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    let query = ["-D", "nodedesc", "0,1,3,2"];
    let before = fabric.run("h1", "smpquery", &query);
    assert!(before.stdout.contains("node02 mlx5_0"), "{before:?}");
    assert_eq!(before.stderr, "");

    fabric.console(r#"Unlink "s2"[2]"#);
    assert_eq!(fabric.run("h1", "smpquery", &query).code, Some(255));
    assert!(fabric.console(r#"Dump "h2""#).contains("Polling"));
}

#[test]
fn the_sa_answers_only_while_opensm_runs() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    let by_guid = ["-t", "500", "-G", "nodedesc", "0x0002c90300002001"];
    fabric.run_opensm_once("sm");
    let port = fabric.run("h1", "smpquery", &["-D", "portinfo", "0", "1"]);
    assert!(port.stdout.contains(".Active\n"), "{port:?}");
    assert_eq!(fabric.run("h1", "smpquery", &by_guid).code, Some(255));

    fabric.start_opensm("sm");
    let found = fabric.run("h1", "smpquery", &by_guid[2..]);
    assert!(found.stdout.contains("node02 mlx5_0"), "{found:?}");

    fabric.stop_opensm();
    assert_eq!(fabric.run("h1", "smpquery", &by_guid).code, Some(255));
}

#[test]
#[should_panic(expected = "ran for more than")]
fn a_program_that_hangs_fails_the_test() {
    output_within(Command::new("sleep").arg("60"), Duration::from_millis(50));
}

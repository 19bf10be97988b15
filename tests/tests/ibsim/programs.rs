//! The examples that join mad-core to umad-sys.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator, built, field};

fn example(name: &str) -> PathBuf {
    built(&["--package", "ibps-tests", "--example", name])
}

#[test]
fn a_page_of_code_reads_a_port_its_counters_and_a_short_sa_table() {
    assert!(
        include_str!("../../examples/port-report.rs")
            .lines()
            .count()
            < 40
    );
    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.start_opensm("sm");
    fabric.set_count("h2", 1, "PortCounters.SymbolErrorCounter", 77);
    let output = fabric.run("h2", example("port-report"), &["ibsim0", "1"]);

    let lid = |node| field(&fabric.port_info(node, 0), "Lid").to_owned();
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert_eq!(lines.len(), 2 + 4, "the switch has four cables: {output:?}");
    assert_eq!(lines[0], format!("LID {}: Active", lid("h2")));
    assert_eq!(lines[1], "SymbolErrorCounter: 77");
    for (port, node) in [(1, "s1"), (2, "h2"), (3, "h3")] {
        assert_eq!(
            lines[1 + port],
            format!("switch port {port}: LID {}", lid(node))
        );
    }

    let missing = fabric.run("h2", example("port-report"), &["ibsim0", "2"]);
    assert_eq!((missing.code, &*missing.stdout), (Some(1), ""));
}

#[test]
fn a_trap_arrives_with_its_source() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.run_opensm_once("sm");
    let switch = field(&fabric.port_info("s2", 0), "Lid").to_owned();
    let mut listener = (fabric.command("sm", example("trap-listener")))
        .args(["/dev/infiniband/umad0", "/dev/infiniband/issm0"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(listener.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "listening");
    // The port itself reports that it has a subnet manager again.
    assert!(lines.next().unwrap().unwrap().starts_with("trap 144 "));

    fabric.console(r#"Unlink "s2"[2]"#);
    assert_eq!(
        lines.next().unwrap().unwrap(),
        format!("trap 128 from LID {switch}")
    );
    assert!(listener.wait().unwrap().success());
}

//! Under ibsim: the `ibnetdiscover` drop-in beside Debian's, and `ibps sm` beside sminfo.

use std::fs;
use std::os::unix::fs::symlink;

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, ibps_binary};
use ibps_tests::topology::{IBSIM_LIMITS, Topology};
use serde_json::{Value, json};

/// The exit code and the sorted lines, but for the one with the date.
fn result(output: &Output) -> (Option<i32>, Vec<&str>) {
    let lines = output.stdout.lines();
    let mut lines: Vec<_> = lines
        .filter(|line| !line.starts_with("# Topology file"))
        .collect();
    lines.sort_unstable();
    (output.code, lines)
}

fn assert_same_lines(fabric: &Simulator, node: &str, commands: &[&str]) {
    let link = fabric.directory().join("ibnetdiscover");
    if !link.exists() {
        symlink(ibps_binary(), &link).unwrap();
    }
    for command in commands {
        let words: Vec<_> = command.split_whitespace().collect();
        let (ours, theirs) = (
            fabric.run(node, &link, &words),
            fabric.run(node, "ibnetdiscover", &words),
        );
        assert_eq!(theirs.code, Some(0), "{command}: {theirs:?}");
        assert_eq!(result(&ours), result(&theirs), "{command}: {}", ours.stderr);
    }
}

#[test]
fn every_format_has_debians_lines() {
    for seed in 0..3 {
        let fabric =
            Simulator::start_with(&Topology::random(seed, 9, 30).to_ibsim(), &IBSIM_LIMITS);
        assert_same_lines(&fabric, "n0", &["", "-p", "-l", "-S", "-H", "-R"]);
    }
}

#[test]
fn so_do_options_together_names_and_lids() {
    let mut fabric = Simulator::start(&SMALL_FABRIC.replace("node02 mlx5_0", "n\u{e9} 'a' \\b"));
    fabric.run_opensm_once("sm");
    let names = "0x0002c90300200000 \"far leaf\"\n0x0002c90300003000 \"third\"\n";
    fs::write(fabric.directory().join("names"), names).unwrap();
    let commands = [
        "--ports -l",
        "-S -H",
        "--Switch_list -C ibsim0 -P 1 -t 500 -o 4 -y 0",
        "--node-name-map names",
        "--node-name-map=names -p",
        "--node names --list",
    ];
    for node in ["h1", "s2"] {
        let commands = commands
            .iter()
            .filter(|command| node == "h1" || !command.contains("-P"));
        assert_same_lines(&fabric, node, &Vec::from_iter(commands.copied()));
    }
    fabric.console(r#"Unlink "h2"[1]"#);
    assert_same_lines(&fabric, "h1", &["-p"]);
}

#[test]
fn opensm_is_seen_as_sminfo_sees_it_running_and_killed() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.start_opensm("sm");
    let theirs = fabric.run("h1", "sminfo", &[]).stdout;
    for node in ["h1", "sm"] {
        let ours: Value =
            serde_json::from_str(&fabric.ibps(node, &["sm", "--json"]).stdout).unwrap();
        let sm = &ours["fabrics"][0]["managers"][0];
        let guid = sm["port_guid"]
            .as_str()
            .expect("a manager")
            .trim_start_matches(['0', 'x']);
        assert!(
            theirs.contains(&format!("sm lid {} sm guid 0x{guid},", sm["lid"]))
                && theirs.contains(&format!(
                    "priority {} state 3 SMINFO_MASTER",
                    sm["priority"]
                )),
            "{theirs} {ours}"
        );
        assert_eq!(
            (&sm["sm_state"], &ours["exit_code"]),
            (&json!("Master"), &json!(0))
        );
    }

    fabric.stop_opensm();
    assert_ne!(fabric.run("h1", "sminfo", &[]).code, Some(0));
    let ours = fabric.ibps("h1", &["sm"]);
    assert!(
        ours.code == Some(6) && ours.stderr.contains("8 ports still point at SM LID"),
        "{ours:?}"
    );
}

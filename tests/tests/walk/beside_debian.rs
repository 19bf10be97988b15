//! Under ibsim: the `ibnetdiscover` drop-in beside Debian's, and `ibps sm` beside sminfo.

use std::fs;
use std::os::unix::fs::symlink;

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, TIME_LIMIT, ibps_binary, output_within};
use ibps_tests::topology::{IBSIM_LIMITS, Topology};
use serde_json::{Value, json};

/// The exit code and the sorted lines, but for the date, the count of MADs, and the nodes that
/// `-s` meets again.
fn result(output: &Output) -> (Option<i32>, Vec<&str>) {
    let own = ["# Topology file", "# Total MADs", "-> known"];
    let lines = output.stdout.lines();
    let mut lines: Vec<_> = lines
        .filter(|line| !own.iter().any(|words| line.contains(words)))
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
        assert_same_lines(&fabric, "n0", &["", "-p", "-l", "-S", "-H", "-R", "-gfm"]);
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
        "--show --max_hops --full",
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
fn a_chassis_and_a_file_operand_are_as_debians() {
    let topology = SMALL_FABRIC
        .replace("switchguid=", "sysimgguid=0x77\nswitchguid=")
        .replace(
            "caguid=0x0002c90300002",
            "sysimgguid=0x77\ncaguid=0x0002c90300002",
        );
    let fabric = Simulator::start(&topology);
    assert_same_lines(&fabric, "h1", &["-g"]);
    let link = fabric.directory().join("ibnetdiscover");
    let [ours, theirs] = [link.to_str().unwrap(), "ibnetdiscover"].map(|program| {
        let mut output = fabric.run("h1", program, &["-g", "map"]);
        assert_eq!(output.stdout, "");
        output.stdout = fs::read_to_string(fabric.directory().join("map")).unwrap();
        output
    });
    assert!(ours.stdout.contains("# Chassis CAs\nvendid"), "{ours:?}");
    assert_eq!(result(&ours), result(&theirs));
}

/// Runs one of Debian's scripts, with `ibnetdiscover` and the other scripts from `folder`.
fn run_script(fabric: &Simulator, folder: &str, command: &str) -> Output {
    let (script, arguments) = command.split_once(' ').unwrap_or((command, ""));
    let script = format!("/usr/sbin/{script}");
    let text = fs::read_to_string(&script).unwrap();
    let mut run = fabric.command("h1", "env");
    run.arg(format!("PATH={folder}:/usr/sbin:/usr/bin:/bin"))
        .arg(format!("IBPATH={folder}"));
    if text.starts_with("#!/usr/bin/perl") {
        // Their cache would otherwise be the machine's.
        let program = "$IBswcountlimits::cache_dir = '.'; do shift; die $@ if $@";
        run.args(["perl", "-MIBswcountlimits", "-e", program]);
    }
    output_within(
        run.arg(script).args(arguments.split_whitespace()),
        TIME_LIMIT,
    )
}

/// These are all of its scripts that run one of our four names.
#[test]
fn debians_scripts_say_the_same_with_ours() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.run_opensm_once("sm");
    let folder = fabric.directory().to_str().unwrap().to_owned();
    symlink(ibps_binary(), format!("{folder}/ibnetdiscover")).unwrap();
    for script in ["ibhosts", "ibswitches"] {
        symlink(format!("/usr/sbin/{script}"), format!("{folder}/{script}")).unwrap();
    }
    let compare = |fabric: &Simulator, command: &str, code, words: &str| {
        let [ours, theirs] = [&folder, "/usr/sbin"].map(|at| run_script(fabric, at, command));
        assert_eq!(result(&ours), result(&theirs), "{command}: {ours:?}");
        assert!(
            ours.code == Some(code) && ours.stdout.contains(words),
            "{command}: {ours:?}"
        );
    };
    compare(&fabric, "ibhosts", 0, "node03");
    compare(&fabric, "ibswitches -C ibsim0 -P 1", 0, "leaf 2");
    compare(&fabric, "ibrouters", 0, "");
    compare(&fabric, "ibnodes", 0, "leaf 1");
    compare(
        &fabric,
        "ibfindnodesusing -R 0x0002c90300100000 3",
        0,
        "==>>",
    );
    compare(&fabric, "ibidsverify -R", 0, "");

    // Which of the two ports it names depends on the order of the records.
    fabric.console(r#"Baselid "h2"[1] 99"#);
    fabric.console(r#"Baselid "h3"[1] 99"#);
    for at in [&folder, "/usr/sbin"] {
        let output = run_script(&fabric, at, "ibidsverify -R");
        assert!(
            output.code == Some(1) && output.stdout.starts_with("LID 99 already defined"),
            "{output:?}"
        );
    }

    fabric.console(r#"Error "h2" 100"#);
    compare(&fabric, "ibhosts", 0, "node03");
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

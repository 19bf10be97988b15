//! ibps under the name `ibnetdiscover`, beside Debian's.

use std::fs;
use std::os::unix::fs::symlink;

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, ibps_binary};
use ibps_tests::model::scenes::incumbent::{self, H2, S1};
use ibps_tests::model::{Host, Outcome};
use ibps_tests::topology::{IBSIM_LIMITS, Topology, records};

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

fn run(host: &mut Host, command: &str) -> Outcome {
    let words = Vec::from_iter(command.split_whitespace().map(str::as_bytes));
    host.run_with(|system| ibps::run(system, &words))
}

#[test]
fn other_options_are_refused_by_name() {
    for (words, code, named) in [
        ("-g", 2, "'g'"),
        ("-s", 2, "'s'"),
        ("--full", 2, "'--full'"),
        ("--diff x", 2, "'--diff'"),
        ("--load-cache x", 2, "'--load-cache'"),
        ("out.topo", 255, "redirect its output"),
    ] {
        let outcome = run(&mut incumbent::managed(), &format!("ibnetdiscover {words}"));
        assert_eq!((outcome.code, outcome.mads.len()), (code, 0), "{outcome:?}");
        assert!(
            format!("{}{}", outcome.stdout, outcome.stderr).contains(named),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_partial_map_is_printed_as_text_and_is_no_success() {
    let mut host = incumbent::managed();
    host.fabric[H2].quirks.silent = true;
    host.fabric[S1].description = b"a\n\x1b[2J".into();
    let outcome = run(&mut host, "ibnetdiscover");
    assert_eq!((outcome.code, records(&outcome.stdout).len()), (255, 5));
    assert!(
        outcome.stdout.contains("\"a  [2J\"") && !outcome.stdout.contains("iberror"),
        "{outcome:?}"
    );
    assert!(outcome.stderr.contains("gap at 0,1,3,2"), "{outcome:?}");

    let outcome = run(&mut host, "ibnetdiscover -C absent");
    assert_eq!(
        (outcome.code, outcome.stdout.as_str()),
        (255, "ibnetdiscover: iberror: failed: discover failed\n")
    );
}

//! The command under ibsim, with ibnetdiscover as the judge.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, field, ibps_binary};
use ibps_tests::model::Kind;
use ibps_tests::topology::{IBSIM_LIMITS, Topology, cable_ends, records};

fn discover(fabric: &Simulator, node: &str) -> String {
    let output = fabric.ibps(node, &["discover"]);
    assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""));
    output.stdout
}

fn assert_same(ours: &str, expected: &str) {
    let (ours, expected) = (records(ours), records(expected));
    for (ours, expected) in ours.iter().zip(&expected) {
        assert_eq!(ours, expected);
    }
    assert_eq!(ours.len(), expected.len());
}

/// Each record is ibnetdiscover's, byte for byte, and ibsim makes the same fabric of our output.
fn assert_agrees(fabric: &Simulator, node: &str) -> String {
    let ours = discover(fabric, node);
    let theirs = fabric.run(node, "ibnetdiscover", &[]).stdout;
    assert_same(&ours, &theirs);
    let origin = |text: &str| {
        text.lines()
            .find(|line| line.starts_with("# Initiated"))
            .map(String::from)
    };
    assert_eq!(origin(&ours), origin(&theirs));

    let guid = &origin(&ours).expect("a header")["# Initiated from node ".len()..][..16];
    let local = ["H", "S"]
        .map(|kind| format!("{kind}-{guid}"))
        .into_iter()
        .find(|name| ours.contains(name));
    let reloaded = Simulator::start_with(&ours, &IBSIM_LIMITS);
    assert_same(&discover(&reloaded, &local.expect("the local node")), &ours);
    ours
}

#[test]
fn generated_fabrics_are_mapped_as_ibnetdiscover_maps_them() {
    let mut back_to_back = Topology::default();
    let ends = [(); 2].map(|()| (back_to_back.add(Kind::Adapter, 2), 1));
    back_to_back.cables.push(ends);
    let irregular = (0..12).map(|seed| Topology::random(seed, 2 + 3 * seed as usize, 40));
    for topology in irregular.chain([back_to_back, Topology::chain(60), Topology::fat_tree(2)]) {
        let fabric = Simulator::start_with(&topology.to_ibsim(), &IBSIM_LIMITS);
        let ours = assert_agrees(&fabric, "n0");
        assert_eq!(
            (records(&ours).len(), cable_ends(&ours).len()),
            (topology.devices.len(), 2 * topology.cables.len())
        );
    }
}

#[test]
fn lids_and_a_start_on_a_switch_agree_too() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.run_opensm_once("sm");
    for node in ["h1", "s2"] {
        assert!(!assert_agrees(&fabric, node).contains("lid 0 "));
    }
    // ibsim's ports support 12X, but enable no more than 4X. That is their only problem.
    let port = fabric.port_info("h1", 1);
    assert!(field(&port, "LinkWidthSupported").contains("12X"), "{port}");
    assert_eq!(field(&port, "LinkWidthEnabled"), "1X or 4X");
    let problems = fabric.ibps("h1", &["discover", "--problems"]).stdout;
    let reasons = crate::command::field(&problems, 5);
    assert_eq!(reasons, ["capped at this end; both support 600 Gb/s"; 14]);
}

#[test]
#[ignore = "reads the ibnetdiscover files that IBPS_TOPOLOGIES lists, between colons"]
fn saved_topologies_are_found_exactly() {
    for saved in saved_topologies() {
        let ends = cable_ends(&saved);
        let [(adapter, _), _] = ends
            .iter()
            .find(|[(name, port), _]| name.starts_with('H') && *port == 1)
            .expect("an adapter");
        let ours = assert_agrees(&Simulator::start_with(&saved, &IBSIM_LIMITS), adapter);
        assert_eq!(cable_ends(&ours), ends);
        println!("{} nodes, {} cables", records(&ours).len(), ends.len() / 2);
    }
}

/// With a subnet manager's work done, `--rate 100` passes a fabric whose slowest cables are 4X EDR,
/// and fails it once one of them is narrowed.
fn assert_rate_is_judged(saved: &str) {
    let ends = cable_ends(saved);
    let mut hosts = ends
        .iter()
        .filter(|[(name, port), _]| name.starts_with('H') && *port == 1);
    let (local, [(victim, _), _]) = (hosts.next().unwrap()[0].0, *hosts.next_back().unwrap());
    let mut fabric = Simulator::start_with(saved, &IBSIM_LIMITS);
    fabric.run_opensm_within(local, Duration::from_secs(1800));
    let check = ["discover", "check", "--rate", "100"];
    let passed = fabric.ibps(local, &check);
    assert_eq!(
        (passed.code, passed.stdout.as_str()),
        (Some(0), ""),
        "{passed:?}"
    );
    // Every port of ibsim claims 12X, so without a rate every link falls short.
    assert_eq!(fabric.ibps(local, &check[..2]).code, Some(6));

    let links = fabric.ibps(local, &["discover", "--links"]).stdout;
    let places = crate::command::field(&links, 1);
    let line = places
        .iter()
        .position(|place| place.starts_with(victim))
        .unwrap();
    let mut words: Vec<_> = crate::command::field(&links, 0)[line].split(' ').collect();
    words.extend(["width", "1"]);
    fabric.run(local, "ibportstate", &words);
    let failed = fabric.ibps(local, &check);
    assert_eq!(
        (failed.code, failed.stdout.lines().count()),
        (Some(6), 2),
        "{failed:?}"
    );
    assert!(failed.stdout.lines().all(|line| line.contains(victim)));
    print!("{}", failed.stdout);
}

#[test]
fn a_rate_passes_a_fabric_of_edr_cables_until_one_is_narrowed() {
    let fabric = Simulator::start(&Topology::two_levels(2, 3, 4).to_ibsim());
    let at_edr = |line: &str| match line.rsplit_once(' ') {
        Some((cable, _)) if line.starts_with('[') => format!("{cable} 4xEDR\n"),
        _ => format!("{line}\n"),
    };
    assert_rate_is_judged(
        &discover(&fabric, "n0")
            .lines()
            .map(at_edr)
            .collect::<String>(),
    );
}

#[test]
#[ignore = "reads the ibnetdiscover files that IBPS_TOPOLOGIES lists, between colons: EDR or faster"]
fn on_saved_topologies_a_rate_passes_until_a_cable_is_narrowed() {
    for saved in saved_topologies() {
        assert_rate_is_judged(&saved);
    }
}

/// Saves the fabric with each program, and pulls each cable in turn: `--diff` names it alone.
fn assert_pulls_are_named(fabric: &mut Simulator, node: &str, cables: &[[(&str, u8); 2]]) {
    for [(near, port), (far, far_port)] in cables {
        let saved = [
            discover(fabric, node),
            fabric.run(node, "ibnetdiscover", &[]).stdout,
        ];
        for (name, text) in ["ours", "theirs"].into_iter().zip(saved) {
            fs::write(fabric.directory().join(name), text).unwrap();
            let same = fabric.ibps(node, &["discover", "--diff", name]);
            assert_eq!((same.code, same.stdout.as_str()), (Some(0), ""), "{same:?}");
        }
        fabric.console(&format!(r#"Unlink "{near}"[{port}]"#));
        for name in ["ours", "theirs"] {
            let output = fabric.ibps(node, &["discover", "--diff", name]);
            let line = &output.stdout;
            assert_eq!(
                (output.code, line.lines().count()),
                (Some(6), 1),
                "{output:?}"
            );
            assert!(
                line.starts_with("gone\t")
                    && line.contains(&format!("\t{near}[{port}] "))
                    && line.contains(&format!("\t{far}[{far_port}] ")),
                "{line}"
            );
            print!("{line}");
        }
    }
}

/// As above for a host's cable and for one between switches, on the fabric that `saved` describes.
fn assert_two_pulls_are_named(saved: &str) {
    let ends = cable_ends(saved);
    let mut hosts = ends
        .iter()
        .filter(|[(name, port), _]| name.starts_with('H') && *port == 1);
    let (local, last) = (hosts.next().unwrap()[0].0, *hosts.next_back().unwrap());
    let trunk = ends
        .iter()
        .find(|ends| ends.iter().all(|(name, _)| name.starts_with('S')));
    let mut fabric = Simulator::start_with(saved, &IBSIM_LIMITS);
    assert_pulls_are_named(&mut fabric, local, &[last, *trunk.unwrap()]);
}

#[test]
fn a_pulled_cable_is_named_from_either_programs_file() {
    let fabric = Simulator::start(&Topology::two_levels(2, 3, 4).to_ibsim());
    assert_two_pulls_are_named(&discover(&fabric, "n0"));
}

#[test]
#[ignore = "reads the ibnetdiscover files that IBPS_TOPOLOGIES lists, between colons"]
fn on_saved_topologies_a_pulled_cable_is_named_and_nothing_else() {
    for saved in saved_topologies() {
        assert_two_pulls_are_named(&saved);
    }
}

pub(crate) fn saved_topologies() -> Vec<String> {
    let paths = std::env::var_os("IBPS_TOPOLOGIES").expect("IBPS_TOPOLOGIES is set");
    let read = |path| fs::read_to_string(path).expect("a topology file");
    std::env::split_paths(&paths).map(read).collect()
}

fn with_console(commands: &[&str]) -> Output {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    for command in commands {
        fabric.console(command);
    }
    fabric.ibps("h1", &["discover"])
}

#[test]
fn duplicated_adapters_and_switches_are_named_and_nothing_behind_them_is_lost() {
    for (command, report) in [
        (
            r#"Guid "h2" 0x0002c90300004000"#,
            "GUID 0x0002c90300004000 answers at both 0,1,4 and 0,1,3,2\n",
        ),
        (
            r#"Guid "s2" 0x0002c90300100000"#,
            "GUID 0x0002c90300100000 answers at both 0,1 and 0,1,3\n",
        ),
    ] {
        let output = with_console(&[command]);
        assert_eq!(
            (output.code, records(&output.stdout).len()),
            (Some(5), 6),
            "{output:?}"
        );
        assert!(output.stderr.contains(report), "{output:?}");
    }
}

#[test]
fn with_loss_on_a_link_exit_0_means_the_whole_map() {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    let whole = discover(&fabric, "h1");
    for percent in [10, 30, 100] {
        fabric.console(&format!(r#"Error "s2"[1] {percent}"#));
        for _ in 0..20 {
            let output = fabric.ibps("h1", &["discover"]);
            if output.code == Some(0) {
                assert_eq!(records(&output.stdout), records(&whole));
            } else {
                assert!(
                    output.code == Some(4) && output.stderr.contains("gap at 0,1,3"),
                    "{output:?}"
                );
            }
        }
    }
}

#[test]
fn a_chain_of_70_switches_exits_4() {
    let output = Simulator::start(&Topology::chain(70).to_ibsim()).ibps("n0", &["discover"]);
    assert_eq!((output.code, records(&output.stdout).len()), (Some(4), 64));
    assert!(output.stderr.contains("63 hops"), "{}", output.stderr);
}

#[test]
fn a_full_disk_is_a_failure() {
    let fabric = Simulator::start(SMALL_FABRIC);
    let mut command = fabric.command("h1", ibps_binary());
    command
        .arg("discover")
        .stdout(File::create("/dev/full").unwrap())
        .stderr(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(1));
}

#[test]
fn with_no_subnet_manager_a_guid_is_found_by_walking() {
    let fabric = Simulator::start(SMALL_FABRIC);
    let output = fabric.ibps("h1", &["-G", "0x0002c90300200000", "2", "disable"]);
    assert_eq!(output.code, Some(0), "{output:?}");
    let port = fabric.run("h1", "smpquery", &["-D", "portinfo", "0,1,3", "2"]);
    assert!(port.stdout.contains(".Disabled\n"), "{port:?}");
}

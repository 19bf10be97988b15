//! `ibps discover` on the model host.

use ibps_tests::model::scenes::incumbent::{self, H2, H3, S1, S2, SM};
use ibps_tests::model::scenes::{demo, pr847};
use ibps_tests::model::wire::port_info::LID;
use ibps_tests::model::{Fault, Host, Loss, NodeId};
use ibps_tests::topology::{Topology, records};
use serde_json::{Value, json};

pub(crate) const MANUAL: &str = include_str!("../../../docs/discovery.md");

pub(crate) fn host_of(topology: &Topology) -> Host {
    let mut host = Host::new(topology.to_model());
    host.attach("mlx5_0", NodeId(0));
    host
}

pub(crate) fn json_of(host: &mut Host, command: &str) -> Value {
    let outcome = host.run(command);
    let document: Value = serde_json::from_str(&outcome.stdout)
        .unwrap_or_else(|error| panic!("{error}: {outcome:?}"));
    assert_eq!(document["exit_code"], outcome.code);
    document
}

/// The manual names every key of a document, at any depth.
pub(crate) fn assert_documented(value: &Value) {
    value
        .as_array()
        .into_iter()
        .flatten()
        .for_each(assert_documented);
    for (key, inner) in value.as_object().into_iter().flatten() {
        if !["suggestions", "notes", "error", "exit_code"].contains(&key.as_str()) {
            assert!(
                MANUAL.contains(&format!("`{key}`")),
                "{key} is not documented"
            );
            assert_documented(inner);
        }
    }
}

pub(crate) fn field(text: &str, column: usize) -> Vec<&str> {
    text.lines()
        .map(|line| line.split('\t').nth(column).unwrap())
        .collect()
}

#[test]
fn each_link_line_gives_a_command_that_reaches_its_port() {
    let mut host = incumbent::managed();
    let outcome = host.run("discover --links");
    assert_eq!(
        (
            outcome.code,
            outcome.stdout.lines().count(),
            outcome.sets().len()
        ),
        (0, 14, 0),
        "{outcome:?}"
    );
    for (address, end) in field(&outcome.stdout, 0)
        .into_iter()
        .zip(field(&outcome.stdout, 1))
    {
        let change = host.run(&format!("{address} vls 1"));
        let port = change
            .sets()
            .first()
            .unwrap_or_else(|| panic!("{change:?}"))
            .subject
            .unwrap();
        assert!(
            end.contains(&format!(
                "{:016x}[{}]",
                host.fabric[port.node].guid, port.number
            )),
            "{address}"
        );
    }
}

#[test]
fn problems_are_disabled_inactive_and_slow_ports_and_no_others() {
    let problems = demo::host().run("discover --problems").stdout;
    assert_eq!(
        field(&problems, 0),
        ["-D 0,1 12", "-D 0,1 13", "-D 0 2", "-D 0,1,12 1"]
    );
    assert_eq!(
        field(&problems, 5),
        [
            "both ends allow 200 Gb/s",
            "-",
            "-",
            "both ends allow 200 Gb/s"
        ]
    );
    assert_eq!(incumbent::managed().run("discover --problems").stdout, "");
    let unmanaged = incumbent::unmanaged().run("discover --problems").stdout;
    assert_eq!(field(&unmanaged, 2), ["Initialize, LinkUp"; 14]);
}

#[test]
fn the_output_does_not_depend_on_the_order_of_replies() {
    let topology = Topology::random(3, 12, 25);
    let expected = host_of(&topology).run("discover --links -o 1").stdout;
    for seed in 0..5 {
        let mut host = host_of(&topology);
        let mut random = fastrand::Rng::with_seed(seed);
        host.fabric
            .add_fault(move |_| Some(Fault::Delay(random.u64(..20))));
        host.fabric.lose_randomly(Loss {
            seed,
            percent: 5,
            spares_third_try: true,
        });
        assert_eq!(host.run("discover --links").stdout, expected);
    }
    let text = host_of(&topology).run("discover").stdout;
    let switches: Vec<_> = text
        .lines()
        .filter(|line| line.starts_with("switchguid="))
        .collect();
    assert!(switches.len() == 12 && switches.is_sorted());
}

#[test]
fn eight_requests_are_in_flight_unless_told_otherwise() {
    let mut host = host_of(&Topology::two_levels(2, 4, 16));
    for (command, window) in [
        ("discover", 8),
        ("discover -o 1", 1),
        ("discover -o 32", 32),
    ] {
        assert_eq!(host.run(command).peak_in_flight, window);
    }
}

/// As in infiniband-exporter's issue 12.
#[test]
fn a_silent_node_an_unset_lid_and_a_full_description_leave_the_rest() {
    let mut host = incumbent::unmanaged();
    host.fabric[H2].quirks.silent = true;
    host.fabric[SM.port(1)].set(LID, 0xffff);
    host.fabric[H3].description = vec![b'x'; 64];
    let outcome = host.run("discover");
    assert_eq!(
        (outcome.code, records(&outcome.stdout).len()),
        (4, 5),
        "{outcome:?}"
    );
    assert!(
        outcome
            .stdout
            .contains(&format!("# \"{}\"\n", "x".repeat(64)))
    );
    assert!(outcome.stdout.contains("\"sm\" lid 65535 4xEDR\n"));
    assert!(
        outcome
            .stderr
            .starts_with("ibps: gap at 0,1,3,2: no answer"),
        "{outcome:?}"
    );

    let document = json_of(&mut host, "discover --json");
    assert_eq!(
        document["gaps"],
        json!([{"kind": "silent", "local_port": "mlx5_0/1", "path": "0,1,3,2", "port": null}])
    );
    assert_eq!(
        (&document["complete"], &document["error"]["kind"]),
        (&json!(false), &json!("incomplete"))
    );
}

#[test]
fn a_duplicate_outranks_a_gap_and_names_both_routes() {
    let mut host = incumbent::unmanaged();
    let guid = host.fabric[S1].guid;
    host.fabric[S2].set_guid(guid);
    host.fabric[H2].quirks.silent = true;
    let outcome = host.run("discover");
    assert_eq!(outcome.code, 5);
    for words in ["at both 0,1 and 0,1,3\n", "gap at 0,1,3,2", "lane reversal"] {
        assert!(outcome.stderr.contains(words), "{outcome:?}");
    }
    let duplicates = &json_of(&mut host, "discover --json")["duplicates"];
    assert_eq!(
        *duplicates,
        json!([{"guid": "0x0002c9030000a000", "local_port": "mlx5_0/1", "paths": ["0,1", "0,1,3"]}])
    );
}

#[test]
fn descriptions_stay_text() {
    let mut host = incumbent::unmanaged();
    host.fabric[S1].description = b"a\"\n[9]\t\x1b[2J\xc2\x9b\xff".into();
    for command in ["discover", "discover --links"] {
        let text = host.run(command).stdout;
        assert!(
            text.contains(r#""a\x22\x0a[9]\x09\x1b[2J\xc2\x9b\xff""#)
                && text.is_ascii()
                && !text.contains('\x1b'),
            "{text}"
        );
    }
    let document = json_of(&mut host, "discover --json");
    assert_eq!(
        document["nodes"][0]["description"],
        "a\"\n[9]\t\x1b[2J\u{9b}\u{fffd}"
    );
}

#[test]
fn progress_is_shown_on_a_terminal_only_and_then_erased() {
    let mut host = host_of(&Topology::two_levels(2, 4, 16));
    host.fabric.latency_ms = 50;
    let piped = host.run("discover --links");
    host.terminal = true;
    let shown = host.run("discover --links");
    assert_eq!((piped.stderr.as_str(), &piped.stdout), ("", &shown.stdout));
    assert!(
        shown.stderr.matches(" nodes").count() > 3 && shown.stderr.ends_with("\r\x1b[K"),
        "{:?}",
        shown.stderr
    );
}

#[test]
fn a_failed_write_is_a_failure_and_a_closed_pipe_is_not() {
    for (errno, code) in [(libc::ENOSPC, 1), (libc::EPIPE, 0)] {
        let mut host = incumbent::unmanaged();
        host.stdout_error = Some(errno);
        let outcome = host.run("discover");
        assert_eq!(
            (outcome.code, outcome.stderr.is_empty()),
            (code, code == 0),
            "{outcome:?}"
        );
    }
}

#[test]
fn the_walk_starts_from_the_named_port_or_those_with_a_link() {
    for (mut host, command, switch) in [
        (pr847::healthy(), "discover -P 1", "switch-a"),
        (pr847::healthy(), "discover -P 2", "switch-b"),
        (pr847::stranded(), "discover", "switch-b"),
    ] {
        let outcome = host.run(command);
        assert_eq!(
            (outcome.code, records(&outcome.stdout).len()),
            (0, 3),
            "{outcome:?}"
        );
        assert!(outcome.stdout.contains(switch), "{outcome:?}");
    }
}

#[test]
fn a_malformed_command_sends_nothing() {
    for command in [
        "discover out.txt",
        "discover --wait",
        "discover -G",
        "discover --force",
        "list --links",
        "discover -o 0",
    ] {
        let outcome = incumbent::unmanaged().run(command);
        assert_eq!((outcome.code, outcome.mads.len()), (2, 0), "{outcome:?}");
    }
}

#[test]
fn json_gives_a_port_and_its_peer_under_documented_keys() {
    let mut document = json_of(&mut demo::host(), "discover --problems --json");
    let expected = json!({
        "port": 12, "path": "0,1", "port_guid": "0x0002c90300a00010", "lid": 14, "lmc": 0,
        "state": "Active", "physical_state": "LinkUp", "width": "4X", "speed": "EDR",
        "rate_mbps": 100_000, "allowed_mbps": 200_000, "problem": true,
        "peer": {
            "description": "node07 mlx5_0", "node_type": "adapter",
            "node_guid": "0x0002c90300a00030", "port": 1, "path": "0,1,12",
        },
    });
    assert_eq!(document["nodes"][0]["ports"][0], expected);
    assert_eq!(document["nodes"].as_array().unwrap().len(), 3);

    for common in ["suggestions", "notes", "error", "exit_code"] {
        document.as_object_mut().unwrap().remove(common);
    }
    for object in [
        &document,
        &document["nodes"][0],
        &expected,
        &expected["peer"],
    ] {
        for key in object.as_object().unwrap().keys() {
            assert!(
                MANUAL.contains(&format!("`{key}`")),
                "{key} is not documented"
            );
        }
    }
}

#[test]
fn a_port_with_no_link_is_a_failure_and_not_a_clean_fabric() {
    let outcome = pr847::stranded().run("discover --problems -P 1");
    assert_eq!(
        (outcome.code, field(&outcome.stdout, 0)),
        (1, vec!["-D 0 1"]),
        "{outcome:?}"
    );
    assert!(
        outcome.stderr.contains("mlx4_0/1 has no link"),
        "{outcome:?}"
    );
}

#[test]
fn a_second_fabric_is_walked_and_a_second_port_on_the_first_is_not() {
    let sections = |mut host: Host| host.run("discover").stdout.matches("Initiated").count();
    assert_eq!(
        [pr847::healthy(), incumbent::unmanaged()].map(sections),
        [2, 1]
    );
    assert_eq!(incumbent::unmanaged().run("discover").stderr, "");
}

#[test]
fn ports_that_cannot_send_smps_are_passed_over() {
    let mut host = incumbent::unmanaged();
    host.attach_roce("a_roce", 0x77);
    host.attach_omni_path("hfi1_0", 0x88);
    let outcome = host.run("discover");
    assert_eq!(
        (
            outcome.code,
            outcome.stderr.as_str(),
            records(&outcome.stdout).len()
        ),
        (0, "", 6),
        "{outcome:?}"
    );

    host.umad_loaded = false;
    let outcome = host.run("discover");
    assert!(
        outcome.code == 1 && outcome.stderr.contains("modprobe ib_umad"),
        "{outcome:?}"
    );
}

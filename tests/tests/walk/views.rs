//! `--problems`, `--down` and `check`, the addresses in them, and multi-plane adapters.

use ibps_tests::model::scenes::incumbent::{self, H1, H2, H3, S1, S2};
use ibps_tests::model::scenes::{connectx8, demo, eight_rails};
use ibps_tests::model::{Host, Planes, PortId, Speed};
use ibps_tests::topology::Topology;
use serde_json::json;

use crate::command::{assert_documented, field, host_of, json_of};

fn capped() -> Host {
    let mut host = incumbent::managed();
    host.fabric.cap(S1.port(3), Speed::Sdr);
    host.fabric.retrain(S1.port(3));
    host.fabric.settle();
    host
}

#[test]
fn a_capped_uplink_is_a_problem_and_fails_the_check() {
    let mut host = capped();
    let problems = host.run("discover --problems");
    assert_eq!(
        field(&problems.stdout, 5),
        [
            "capped at this end; both support 100 Gb/s",
            "capped at the far end; both support 100 Gb/s"
        ]
    );
    let check = host.run("discover check");
    assert_eq!(
        (problems.code, check.code, check.stdout),
        (0, 6, problems.stdout)
    );
    assert_eq!(field(&host.run("discover --links").stdout, 5), ["-"; 14]);

    let document = json_of(&mut host, "discover check --json");
    assert_eq!(document["nodes"][0]["ports"][0]["supported_mbps"], 100_000);
    assert_documented(&document);

    let healthy = incumbent::managed().run("discover check");
    assert_eq!((healthy.code, healthy.stdout.as_str()), (0, ""));
}

#[test]
fn training_is_a_problem_and_polling_shows_only_with_down() {
    let mut host = incumbent::managed();
    host.fabric.stick_in_training(S2.port(2));
    host.fabric.settle();
    assert_eq!(field(&host.run("discover check").stdout, 0), ["-D 0,1,3 2"]);
    let down = host.run("discover --down").stdout;
    let polling = field(&down, 2)
        .into_iter()
        .filter(|&states| states == "Down, Polling");
    assert_eq!((polling.count(), down.lines().count()), (8, 9));
}

#[test]
fn a_gap_is_never_a_pass() {
    let mut host = incumbent::managed();
    host.fabric.busy_for(S2, 100);
    assert_eq!(host.run("discover check").code, 0);

    host.fabric.busy_for(S2, u64::MAX);
    host.terminal = true;
    let outcome = host.run("discover check");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (4, ""));
    assert!(
        outcome
            .stderr
            .contains("gap at 0,1,3: the node keeps answering that it is busy"),
        "{outcome:?}"
    );
    assert_eq!(
        json_of(&mut host, "discover --json")["gaps"],
        json!([{"kind": "busy", "local_port": "mlx5_0/1", "path": "0,1,3", "port": null}])
    );
}

#[test]
fn a_terminal_shows_each_cable_once_within_80_columns() {
    let mut host = capped();
    host.fabric[S1].description = vec![b'x'; 64];
    host.fabric[S2].description = vec![0xff; 64];
    host.fabric.stick_in_training(H3.port(2));
    host.fabric.settle();
    host.terminal = true;
    let text = host.run("discover --down").stdout;
    assert!(
        text.starts_with("PORT ") && text.lines().all(|line| line.len() <= 80),
        "{text}"
    );
    assert_eq!(text.matches("4xSDR").count(), 1, "{text}");
    let commands: Vec<_> = text
        .lines()
        .filter_map(|line| line.split_once("ibps "))
        .collect();
    assert_eq!(commands.len(), 3, "{text}");
    for (_, command) in commands {
        assert!(
            command.starts_with("-G ") && host.run(command).code == 0,
            "{command}"
        );
    }

    let mut host = incumbent::managed();
    host.terminal = true;
    assert_eq!(host.run("discover check").stdout, "No problems.\n");
}

#[test]
fn every_address_reads_the_port_of_its_line() {
    for (mut host, options, ending) in [
        (demo::host(), "", ""),
        (eight_rails::healthy(), "-C mlx5_3", " -C mlx5_3"),
        (
            connectx8::with_smi(Planes::Independent),
            "-C smi0 -P 2",
            " -C smi0",
        ),
    ] {
        for kind in ["", "-G"] {
            let lines = host
                .run(&format!("discover --links {kind} {options}"))
                .stdout;
            assert!(lines.lines().count() >= 4);
            for (address, end) in field(&lines, 0).into_iter().zip(field(&lines, 1)) {
                assert!(
                    address.starts_with(kind) && address.ends_with(ending),
                    "{address}"
                );
                let query = host.run(address);
                let is_read = |port: PortId| {
                    end.contains(&format!(
                        "{:016x}[{}]",
                        host.fabric[port.node].guid, port.number
                    ))
                };
                let mut read = query.mads.iter().filter_map(|mad| mad.subject);
                assert!(query.code == 0 && read.any(is_read), "{address}: {query:?}");
            }
        }
    }
}

#[test]
fn every_plane_is_covered_once_and_one_with_no_link_is_named() {
    let mut host = connectx8::with_smi(Planes::Independent);
    let topology = host.run("discover");
    assert_eq!(topology.stdout.matches("# Fabric on smi0/").count(), 4);
    let check = host.run("discover check");
    assert_eq!(
        (check.code, check.stdout.as_str(), check.stderr.as_str()),
        (0, "", "")
    );

    host.fabric.disable(connectx8::SPINES[2].port(5));
    host.fabric.disable(connectx8::NODE02.port(1));
    host.fabric.settle();
    let check = host.run("discover check");
    assert_eq!(
        (check.code, field(&check.stdout, 0)),
        (6, vec!["-D 0,2,2 1 -C smi0", "-D 0,3,3 5 -C smi0"])
    );

    // With no cable on one plane, nothing is seen of its switches.
    let mut host = connectx8::with_smi(Planes::Independent);
    host.fabric.pull(connectx8::LOCAL.port(1));
    host.fabric.settle();
    let topology = host.run("discover");
    assert!(
        topology.code == 4 && topology.stdout.contains("leaf-p2"),
        "{topology:?}"
    );
    let check = host.run("discover check");
    assert!(
        check.code == 6 && check.stderr.contains("smi0/1 (the plane has no link"),
        "{check:?}"
    );
}

#[test]
fn a_port_with_another_key_gets_one_node_info_and_a_remark() {
    let mut host = incumbent::managed();
    host.fabric.protect(H2.port(1), 0x22, 2);
    let outcome = host.run("discover -y 0x11");
    assert!(
        outcome.code == 4 && outcome.stderr.contains("one M_Key"),
        "{outcome:?}"
    );
    assert_eq!(host.fabric.key_violations(H2.port(1)), 3);

    host.fabric.protect(H1.port(1), 0x33, 2);
    let outcome = host.run("discover -y 0x11 -P 1");
    assert!(
        outcome.code != 0 && outcome.stderr.contains("one M_Key"),
        "{outcome:?}"
    );
}

#[test]
fn at_most_four_requests_are_at_one_node_unless_told_otherwise() {
    let mut host = host_of(&Topology::two_levels(2, 4, 16));
    assert!(host.run("discover --links").peak_at_one_node <= 4);
    assert_eq!(host.run("discover --links -o 8").peak_at_one_node, 8);
}

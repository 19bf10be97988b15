//! `discover` and `sm` on the recorded hosts: every local fabric once, and no other subnet.

use ibps_tests::model::scenes::recorded::{self, *};
use ibps_tests::model::scenes::{eight_rails, incumbent};
use ibps_tests::model::wire::port_info::{LID, LMC};
use ibps_tests::model::{
    Counter, Driver, Fate, Fault, Health, Host, Kind, Outcome, Speed, Width, wire,
};

use crate::command::{assert_documented, field, json_of};

#[track_caller]
fn run(host: &mut Host, command: &str, code: u8, words: &str) -> Outcome {
    let outcome = host.run(command);
    let is_said = outcome.stdout.contains(words) || outcome.stderr.contains(words);
    assert!(outcome.code == code && is_said, "{command}: {outcome:?}");
    outcome
}

/// Slows `gpu02`'s link on the second of the Socket Direct host's fabrics, in the order walked.
fn slow_second_fabric() -> Host {
    let mut host = socket_direct();
    let port = host.fabric.named("gpu02 mlx5_0").port(1);
    host.fabric.cap(port, Speed::Edr);
    host.fabric.settle();
    host.fabric.forget_counts();
    host
}

#[test]
fn every_healthy_host_that_can_send_smps_passes() {
    for (name, scene) in recorded::HEALTHY {
        let code = u8::from(matches!(*name, "guest" | "bluefield"));
        for command in ["discover", "discover check", "sm"] {
            let outcome = scene().run(command);
            assert_eq!(outcome.code, code, "{name} {command}: {outcome:?}");
            let all = outcome.stdout + &outcome.stderr;
            assert!(
                !all.contains("nvswitch") && !all.contains("add-smi"),
                "{name}: {all}"
            );
        }
    }
}

#[test]
fn the_nvlink_subnet_does_not_stand_in_for_uncabled_rails() {
    let mut host = b300_uncabled();
    run(
        &mut host,
        "discover check",
        6,
        "no link at mlx5_[0-1,6-11]/1",
    );
    run(&mut host, "sm", 1, "link");
    run(&mut host, "sm -C mlx5_2", 0, "Master");
}

#[test]
fn a_slow_link_on_the_second_fabric_fails_the_check() {
    let mut host = slow_second_fabric();
    let outcome = run(&mut host, "discover check", 6, "gpu02 mlx5_0");
    for address in field(&outcome.stdout, 0) {
        run(&mut host, address, 0, "gpu02 mlx5_0");
    }
    run(&mut host, "discover check -C mlx5_2", 0, "");
    let document = json_of(&mut host, "discover check --json");
    assert_documented(&document);
    assert_eq!(
        document["local_ports"][1],
        document["nodes"][0]["local_port"]
    );
}

#[test]
fn the_configured_device_narrows_the_verdict_and_is_named() {
    let mut host = slow_second_fabric();
    host.write_file("/etc/infiniband-diags/ibdiag.conf", "CA=mlx5_2\n");
    for command in ["discover check", "sm", "-N gpu02 check"] {
        run(&mut host, command, 0, "only mlx5_2 is used");
    }
    assert!(!host.run("discover").stdout.contains("CA="));
    assert!(!host.run("sm -C mlx5_2").stdout.contains("CA="));
}

#[test]
fn the_counters_add_to_the_link_check() {
    let mut host = slow_second_fabric();
    run(&mut host, "discover check --counters", 6, "capped");
    run(&mut host, "discover --counters", 0, "No link has errors");
    let document = json_of(&mut host, "discover check --counters --json");
    assert_eq!(document["nodes"][0]["ports"][0]["problem"], true);
}

#[test]
fn without_an_interval_only_counts_that_point_to_a_cable_fail() {
    let mut host = socket_direct();
    let port = host.fabric.named("gpu02 mlx5_0").port(1);
    host.fabric.set_count(port, Counter::LinkDowned, 5);
    host.fabric.set_count(port, Counter::XmitDiscards, 11);
    run(&mut host, "discover check --counters", 0, "LinkDowned");
    host.fabric.after(3000, move |fabric| {
        fabric.add_count(port, Counter::LinkDowned, 1)
    });
    run(&mut host, "discover check --counters --interval 5", 6, "+1");
    host.fabric.set_count(port, Counter::SymbolErrors, 1);
    run(&mut host, "discover check --counters", 6, "The cable");
}

#[test]
fn an_interrupted_interval_reports_what_rose_so_far() {
    let mut host = tenant();
    host.interrupt_after(5000);
    run(
        &mut host,
        "discover check --counters --interval 60",
        4,
        "interrupted after 4 s",
    );
    let port = host.fabric.named("gpu02 mlx5_0").port(1);
    host.fabric.spoil_cable(port, Speed::Edr);
    host.interrupt_after(5000);
    run(
        &mut host,
        "discover --counters --interval 60",
        4,
        "SymbolErrorCounter",
    );
}

#[test]
fn two_ports_with_one_lid_fail_the_check() {
    // The second pair overlaps only by its LMC.
    for (lid, lmc) in [(40, 0), (41, 1)] {
        let mut host = tenant();
        let [one, other] = ["gpu02 mlx5_0", "leaf1"].map(|name| host.fabric.named(name));
        host.fabric[one.port(1)].set(LID, 40);
        host.fabric[one.port(1)].set(LMC, lmc);
        host.fabric[other.port(0)].set(LID, lid);
        run(
            &mut host,
            "discover check",
            6,
            &format!("LID {lid} answers at both"),
        );
        run(&mut host, "discover --problems", 0, "answers at both");
        let document = json_of(&mut host, "discover check --json");
        assert_documented(&document);
        assert_eq!(document["duplicate_lids"][0]["lid"], lid);
    }
}

#[test]
fn a_rate_passes_a_link_that_has_it_and_fails_one_that_does_not() {
    let mut host = storage();
    run(&mut host, "discover check", 6, "both ends allow 200");
    run(&mut host, "discover check --rate 100", 0, "");
    let port = host.fabric.named("gpu02 mlx5_0").port(1);
    host.fabric[port].support_widths(Width::X1.bit());
    host.fabric.retrain(port);
    host.fabric.settle();
    let outcome = run(&mut host, "discover check --rate 100", 6, "below 100 Gb/s");
    assert_eq!(outcome.stdout.lines().count(), 2);
    run(&mut host, "discover --rate 100", 2, "check or --problems");
    // A plane carries a quarter of its cable's rate.
    run(&mut gb300(), "discover check --rate 800", 0, "");
}

#[test]
fn a_fabric_whose_local_port_can_send_no_smps_is_named_and_is_no_pass() {
    let mut host = socket_direct();
    host.device("mlx5_2").ports[0].smi = ibps_tests::model::Smi::Absent;
    for command in ["sm", "discover", "discover check", "discover --counters"] {
        run(&mut host, command, 4, "not examined: mlx5_2/1");
    }
    assert_eq!(json_of(&mut host, "discover --json")["complete"], false);

    // Another port's walk shows that this one's fabric was examined.
    let mut host = eight_rails::healthy();
    host.device("mlx5_0").ports[0].smi = ibps_tests::model::Smi::Absent;
    run(&mut host, "sm", 0, "Master");
    host.device("mlx5_5").pci.driver = Driver::Unbound;
    run(&mut host, "sm", 4, "no driver has the card");
}

#[test]
fn a_rail_with_no_link_leads_to_no_fabric_and_is_named() {
    for command in ["sm", "discover check"] {
        run(
            &mut socket_direct_with_spare_port(),
            command,
            0,
            "no link at mlx5_5/1",
        );
    }
}

#[test]
fn several_rails_on_one_fabric_cost_one_walk() {
    for (scene, one) in [
        (b200 as fn() -> Host, "-C mlx5_4"),
        (gb300_with_ring, "-C smi0 -P 1"),
    ] {
        let mads = |options: &str| scene().run(&format!("discover check {options}")).mads.len();
        assert_eq!(mads(""), mads(one));
    }
}

#[test]
fn the_topology_has_a_section_for_each_fabric_and_compares_with_itself() {
    for (scene, sections) in [
        (socket_direct as fn() -> Host, 2),
        (gb300, 4),
        (gb300_with_ring, 1),
    ] {
        let mut host = scene();
        let topology = host.run("discover").stdout;
        assert_eq!(topology.matches("# Topology file").count(), sections);
        host.write_file("saved", topology);
        assert_eq!(run(&mut host, "discover --diff saved", 0, "").stderr, "");
        let port = host.fabric.named("gpu02 mlx5_0").port(1);
        host.fabric.pull(port);
        let outcome = run(&mut host, "discover --diff saved", 6, "gone");
        assert_eq!(outcome.stdout.lines().count(), 1, "{outcome:?}");
    }
}

#[test]
fn a_diff_compares_the_fabrics_that_the_file_has_and_names_any_other() {
    let mut host = socket_direct();
    for (name, options) in [("one", "-C mlx5_2"), ("both", "")] {
        let topology = host.run(&format!("discover {options}")).stdout;
        host.write_file(name, topology);
    }
    run(
        &mut host,
        "discover --diff one",
        0,
        "lacks the fabric on mlx5_4/1",
    );
    run(&mut host, "discover --diff both -C mlx5_4", 0, "");
    let port = host.device("mlx5_2").node.port(1);
    host.fabric.pull(port);
    assert_eq!(
        run(&mut host, "discover --diff both", 4, "\"leaf2\"").stdout,
        ""
    );

    let other = incumbent::managed().run("discover").stdout;
    host.write_file("other", other);
    run(&mut host, "discover --diff other", 6, "gone");
}

#[test]
fn a_fault_on_any_plane_is_listed_once_with_and_without_a_ring() {
    for scene in [gb300, gb300_with_ring] {
        for plane in 1..=4 {
            let mut host = scene();
            let leaf = host.fabric.named(&format!("leaf-p{plane}"));
            host.fabric.disable(leaf.port(9));
            assert_eq!(
                run(&mut host, "discover check", 6, "")
                    .stdout
                    .lines()
                    .count(),
                1
            );

            let mut host = scene();
            host.fabric
                .pull(host.fabric.named("gpu02 mlx5_0").port(plane));
            let outcome = run(&mut host, "discover check", 6, "another plane");
            assert_eq!(outcome.stdout.lines().count(), 1);
        }
    }
}

#[test]
fn the_idle_ports_of_a_quantum_3s_router_are_no_lost_planes() {
    let mut host = gb300();
    let router = host.fabric.add(
        Kind::Router,
        "MF0;leaf:Q3400_RA/U1/RT",
        0x900,
        8,
        Speed::Xdr,
    );
    for number in 1..=8 {
        host.fabric[router.port(number)].support_widths(Width::X1.bit());
    }
    host.fabric
        .connect(router.port(2), host.fabric.named("leaf-p1").port(14));
    host.fabric.settle();
    run(&mut host, "discover check --rate 800", 0, "");
}

#[test]
fn one_sm_on_a_connectx8_is_one_master_and_alive_if_any_plane_answers() {
    for scene in [gb300, gb300_with_ring] {
        for silent_planes in [false, true] {
            let mut host = scene();
            host.fabric.add_fault(move |mad| {
                let is_asked = mad.is_smp() && mad.attribute() == wire::SM_INFO;
                (silent_planes && is_asked && mad.arrival?.number != 1)
                    .then_some(Fault::LoseRequest)
            });
            let outcome = run(&mut host, "sm", 0, "Master");
            assert_eq!(outcome.stdout.lines().count(), 2, "{outcome:?}");
            host.fabric.set_managers(Health::Frozen);
            assert_eq!(
                run(&mut host, "sm", 6, "").stdout.matches("Dead").count(),
                1
            );
        }
    }
}

#[test]
fn a_port_where_no_program_listens_has_no_sm() {
    let mut host = tenant();
    host.fabric
        .fail(usize::MAX, Fault::Refuse(wire::BAD_ATTRIBUTE), |mad| {
            mad.attribute() == wire::SM_INFO
        });
    run(&mut host, "sm", 6, "no live master");
}

fn with_full_membership(mut host: Host) -> Host {
    for port in host.fabric.ports().collect::<Vec<_>>() {
        host.fabric.set_p_keys(port, &[0xffff]);
    }
    host
}

#[test]
fn the_counts_of_every_plane_are_read_and_a_multi_plane_port_is_asked_once() {
    for scene in [gb300, gb300_with_ring] {
        let mut host = with_full_membership(scene());
        let [adapter, leaf] = ["gpu02 mlx5_0", "leaf-p3"].map(|name| host.fabric.named(name));
        let outcome = run(
            &mut host,
            "discover check --counters",
            0,
            "No link has errors",
        );
        let asked = outcome.mads.iter().filter(|mad| {
            mad.is_performance() && mad.attribute() == wire::CLASS_PORT_INFO && mad.lid == 12
        });
        assert_eq!(asked.count(), 1);

        host.fabric
            .set_count(leaf.port(6), Counter::SymbolErrors, 7);
        run(&mut host, "discover check --counters", 6, "leaf-p3 port 6");
        host.fabric
            .set_count(adapter.port(4), Counter::SymbolErrors, 9);
        let outcome = run(&mut host, "discover check --counters", 6, "all planes");
        assert_eq!(outcome.stdout.matches("SymbolErrorCounter").count(), 2);
    }
}

#[test]
fn counts_are_read_where_the_fabric_routes_no_smps_by_lid() {
    let mut host = tenant();
    let [local, far] = ["gpu01 mlx5_0", "gpu02 mlx5_0"].map(|name| host.fabric.named(name));
    host.fabric[local].quirks.no_smps_by_lid = true;
    host.fabric.set_count(far.port(1), Counter::SymbolErrors, 7);
    run(&mut host, "discover --counters", 0, "SymbolErrorCounter");
}

#[test]
fn a_limited_member_says_so_reads_its_own_ports_and_soon_stops_asking() {
    let mut host = b200();
    host.fabric.limit_membership();
    let own = host.rails()[5].planes[0];
    host.fabric.set_count(own, Counter::SymbolErrors, 7);
    let outcome = run(&mut host, "discover --counters", 4, "limited member");
    assert!(outcome.stdout.contains("gpu01 mlx5_9"), "{outcome:?}");
    assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");

    let mut host = crate::command::host_of(&ibps_tests::topology::Topology::two_levels(2, 8, 16));
    let head = host.fabric.nodes().last().unwrap();
    host.fabric
        .start_manager(host.fabric.end_port(head.port(1)));
    host.fabric.limit_membership();
    let outcome = run(&mut host, "discover --counters", 4, "limited member");
    let in_vain = outcome
        .mads
        .iter()
        .filter(|mad| mad.fate == Fate::WrongPartition);
    assert!((1..=18).contains(&in_vain.count()), "{outcome:?}");
}

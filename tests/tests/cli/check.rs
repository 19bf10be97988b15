//! `check`: one verdict, as an exit code.

use ibps_tests::model::scenes::eight_rails::{healthy, leaf, local};

use crate::support::*;

type Damage = fn(&mut Fabric, PortId);

const DAMAGES: [(&str, Damage); 7] = [
    ("capped at this end", |fabric, port| {
        fabric.cap(port, Speed::Edr)
    }),
    ("capped at the far end", |fabric, _| {
        fabric.cap(leaf(3).port(1), Speed::Edr)
    }),
    ("capped", |fabric, port| {
        fabric[port].set(LINK_WIDTH_ENABLED, 1)
    }),
    ("both ends allow", |fabric, port| {
        fabric.set_cable(
            port,
            Cable {
                widths: Width::X1.bit(),
                steps_down: true,
                ..Cable::default()
            },
        )
    }),
    ("Training", |fabric, port| fabric.stick_in_training(port)),
    ("Polling", |fabric, port| fabric.pull(port)),
    ("subnet manager", |fabric, _| {
        fabric.set_managers(Health::Dead)
    }),
];

fn damaged(damage: Damage) -> Host {
    let (mut host, port) = (healthy(), local(3).port(1));
    damage(&mut host.fabric, port);
    host.fabric.retrain(port);
    host.fabric.settle();
    host
}

fn without_privilege(mut host: Host) -> Host {
    host.break_path("/dev/infiniband", libc::EACCES);
    host
}

#[test]
fn a_healthy_host_passes_with_or_without_privilege() {
    for mut host in [healthy(), without_privilege(healthy())] {
        host.attach_roce("rxe0", 0x7000);
        for command in [
            "check",
            "all check",
            "ib3 check",
            "check --rate 400",
            "check --at-least 8",
        ] {
            host.run(command).exits(0).sends_sets(0);
        }
        host.run("check --rate 800")
            .exits(6)
            .prints(&["400 Gb/s is below"]);
        host.run("check --at-least 9").exits(6);
    }
}

#[test]
fn each_damage_fails_in_one_line_with_the_next_command() {
    for (reason, damage) in DAMAGES {
        let mut host = damaged(damage);
        let outcome = host
            .run("check")
            .exits(6)
            .sends_sets(0)
            .prints(&["mlx5_3/1:", reason]);
        assert_eq!(outcome.stdout.lines().count(), 1, "{outcome:?}");
        host.run("check --at-least 7")
            .exits(0)
            .prints(&["mlx5_3/1:"]);
        // No command mends a cable.
        if !outcome.stdout.contains("Polling") {
            let next = host.run(suggestion(&outcome.stdout));
            assert!(!matches!(next.code, 2 | 3), "{outcome:?}{next:?}");
        }
        without_privilege(damaged(damage))
            .run("check --rate 400")
            .exits(6);
    }
}

#[test]
fn following_the_advice_lifts_a_cap_at_either_end() {
    for (_, damage) in &DAMAGES[..3] {
        let mut host = damaged(*damage);
        for _ in 0..2 {
            let outcome = host.run("check");
            if outcome.code != 0 {
                host.run(suggestion(&outcome.stdout)).exits(0);
                host.fabric.settle();
            }
        }
        host.run("check").exits(0);
    }
}

#[test]
fn a_retrain_that_did_not_help_says_so_before_the_manager_has_swept() {
    let mut host = damaged(DAMAGES[3].1);
    let outcome = host.run("check");
    host.run(suggestion(&outcome.stdout))
        .exits(0)
        .prints(&["both ends allow 400 Gb/s", "counters"]);
}

#[test]
fn a_rate_excuses_a_cap() {
    damaged(DAMAGES[0].1).run("check --rate 100").exits(0);
}

#[test]
fn without_privilege_a_slow_link_is_in_doubt_and_one_that_is_not_active_fails() {
    for ((_, damage), code) in DAMAGES.iter().zip([4, 4, 4, 4, 6, 6, 6]) {
        without_privilege(damaged(*damage)).run("check").exits(code);
    }
}

#[test]
fn what_could_not_be_read_is_no_pass() {
    let mut host = healthy();
    host.fabric.protect(local(1).port(1), 0x55, 2);
    host.run("check").exits(4).prints(&["mlx5_1/1", "M_Key"]);

    let mut host = damaged(DAMAGES[1].1);
    host.fabric[leaf(3)].quirks.silent = true;
    host.run("mlx5_3/1 check")
        .exits(4)
        .prints(&["peer is unknown"]);

    let mut host = Host::new(Fabric::new());
    host.run("check").exits(1);
    host.attach_roce("rxe0", 0x7000);
    host.run("check").exits(1);
}

#[test]
fn remote_ports_can_be_checked() {
    let mut host = demo::host();
    host.run("14 24 check").exits(0);
    host.run("-N node07 check")
        .exits(6)
        .prints(&["node07", "both ends allow"]);
}

#[test]
fn one_port_that_fails_gives_its_reason_once() {
    let outcome = demo::host().run("14 12 check").exits(6);
    assert!(outcome.stdout.contains("both ends allow"), "{outcome:?}");
    assert!(!outcome.stderr.contains("both ends allow"), "{outcome:?}");
}

//! Multi-plane adapters, such as ConnectX-8.

use ibps_tests::model::scenes::connectx8::*;

use crate::support::{
    Check, Fault, Health, Host, LINK_WIDTH_ENABLED, Phys, Planes, State, Width, suggestion,
};

const BOTH: [Planes; 2] = [Planes::Independent, Planes::Coupled];

fn planes_in(host: &Host, phys: Phys) -> usize {
    (1..=4)
        .filter(|&plane| host.fabric[LOCAL.port(plane)].phys() == phys)
        .count()
}

#[test]
fn a_stranded_host_is_told_to_add_the_device_and_then_comes_up() {
    for planes in BOTH {
        let mut host = stranded(planes);
        let outcome = host.run("mlx5_0/1 enable").exits(1).sends_nothing();
        assert_eq!(outcome.smi_requests.len(), 0);
        host.run(suggestion(&outcome.stderr))
            .exits(0)
            .prints(&["smi0"]);
        host.run("mlx5_0/1 enable --until active")
            .exits(0)
            .prints(&["Active"]);
        assert!((1..=4).all(|plane| host.fabric[LOCAL.port(plane)].state() == State::Active));
    }
}

#[test]
fn adding_the_device_is_harmless_to_repeat_and_takes_a_free_name() {
    for command in ["mlx5_0 add-smi", "all add-smi"] {
        let mut host = booted(Planes::Coupled);
        host.attach_roce("smi0", 0x7000);
        host.run(&format!("{command} --dry-run")).exits(0);
        assert_eq!(host.devices.len(), 2);
        host.run(command)
            .exits(0)
            .prints(&["mlx5_0 now has", "smi1"]);
        host.run(command).exits(0).prints(&["already", "smi1"]);
        assert_eq!(host.devices.len(), 3);
    }
}

#[test]
fn each_reason_not_to_add_it_has_its_message() {
    let mut host = booted(Planes::Coupled);
    host.has_sub_devices = false;
    host.run("all add-smi")
        .exits(1)
        .complains(&["kernel", "6.11"]);
    (host.has_sub_devices, host.has_net_admin) = (true, false);
    host.run("all add-smi").exits(1).complains(&["permission"]);

    let mut host = crate::support::managed();
    host.run("mlx5_0 add-smi")
        .exits(1)
        .complains(&["not a multi-plane"]);
    host.has_sub_devices = false;
    host.run("all add-smi")
        .exits(0)
        .prints(&["no adapter needs"]);
}

#[test]
fn a_change_reaches_every_plane_by_any_name_of_the_port() {
    for planes in BOTH {
        for target in [
            "mlx5_0/1",
            "mlx5_0",
            "all",
            "ib0",
            "-D 0 1",
            "11 1",
            "-G 0x0002c90300c80001 1",
        ] {
            let mut host = with_smi(planes);
            let outcome = host.run(&format!("{target} disable")).exits(0);
            assert_eq!(planes_in(&host, Phys::Disabled), 4, "{outcome:?}");
            host.run(&format!("{} --wait", suggestion(&outcome.stdout)))
                .exits(0);
            assert_eq!(planes_in(&host, Phys::LinkUp), 4, "{target}");
        }
    }
}

#[test]
fn one_plane_can_be_named_and_planes_that_differ_are_shown() {
    let mut host = with_smi(Planes::Independent);
    host.run("smi0/2 disable").exits(0);
    assert_eq!(host.fabric[LOCAL.port(2)].phys(), Phys::Disabled);
    assert_eq!(planes_in(&host, Phys::Disabled), 1);
    host.run("mlx5_0/1")
        .exits(0)
        .prints(&["differ", "smi0/2 Down, Disabled"]);
    host.run("check").exits(6);
}

#[test]
fn one_plane_that_fails_fails_the_port() {
    let mut host = with_smi(Planes::Independent);
    host.fabric.fail(usize::MAX, Fault::Refuse(0x1c), |mad| {
        mad.is_set() && mad.from == LOCAL.port(3)
    });
    host.run("mlx5_0/1 disable")
        .exits(1)
        .mentions(&["smi0/3 Active"]);

    let mut host = with_smi(Planes::Independent);
    host.fabric.pull(LOCAL.port(4));
    host.run("mlx5_0/1 reset --wait=10").exits(4);
    host.run("all reset --wait=10 --at-least 1").exits(4);
}

#[test]
fn another_plane_is_no_second_route() {
    for planes in BOTH {
        for target in [
            "12 1",
            "12 2",
            "-G 0x0002c90300c80010 1",
            "-D 0,2,2 1",
            "-N node02",
            "21 1",
        ] {
            with_smi(planes)
                .run(&format!("{target} disable"))
                .gets_refused();
        }
    }
}

#[test]
fn a_lid_is_reached_by_directed_route() {
    let mut host = with_smi(Planes::Independent);
    host.run("33 2").exits(0).prints(&["spine-p3", "head"]);
    let outcome = host.run("33 5 disable").exits(0);
    assert_eq!(host.fabric[SPINES[2].port(5)].phys(), Phys::Disabled);
    assert!(outcome.elapsed_ms < 1000, "{outcome:?}");
    host.run("99 1")
        .exits(1)
        .complains(&["no route"])
        .omits("M_Key");
}

#[test]
fn the_sa_is_asked_through_the_parent() {
    for options in ["", "-C smi0", "-C mlx5_0"] {
        for health in [Health::Running, Health::Dead] {
            let mut host = with_smi(Planes::Independent);
            host.fabric.set_managers(health);
            let outcome = host
                .run(&format!("{options} -G 0x0002c90300c80010 1"))
                .exits(0)
                .prints(&["node02"]);
            assert!(outcome.mads.iter().any(|mad| mad.is_sa()), "{outcome:?}");
        }
    }
}

#[test]
fn a_host_is_fenced_on_every_plane() {
    let mut host = with_smi(Planes::Independent);
    host.run("-N node02 peer disable").exits(0);
    assert!(
        LEAVES
            .iter()
            .all(|leaf| host.fabric[leaf.port(2)].phys() == Phys::Disabled)
    );
}

#[test]
fn one_plane_is_not_said_to_agree() {
    let mut host = with_smi(Planes::Independent);
    host.fabric.disable(LEAVES[2].port(1));
    host.run("mlx5_0 peer").exits(1).omits("agree");
}

#[test]
fn an_undo_spares_the_planes_that_are_up() {
    let mut host = with_smi(Planes::Independent);
    let down = LOCAL.port(2);
    host.fabric.pull(down);
    // With a second width, there is one to undo.
    for plane in 1..=4 {
        host.fabric[LOCAL.port(plane)].support_widths(Width::X2.and_below());
    }
    host.fabric[down].set(LINK_WIDTH_ENABLED, 1);
    host.fabric.settle();
    let outcome = host.run("mlx5_0/1 width max enable --wait=5").exits(4);
    let undo = suggestion(&outcome.stderr);
    let before = host.fabric.snapshot();
    host.run(undo).exits(0);
    let changes = before.changes(&host.fabric);
    assert!(changes.iter().all(|&(port, _)| port == down), "{outcome:?}");
    assert_eq!(host.fabric[down].get(LINK_WIDTH_ENABLED), 1);
}

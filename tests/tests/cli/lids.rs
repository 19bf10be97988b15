//! No command makes a duplicate LID unless it is forced to.

use ibps_tests::model::scenes::{connectx8, eight_rails as rails};

use crate::support::*;

#[test]
fn one_lid_for_several_ports_is_refused_even_by_force() {
    for command in ["all lid 99", "all lid 99 --force", "-N gpu02 lid 99"] {
        rails::healthy()
            .run(command)
            .gets_refused()
            .complains(&["share its LID"]);
    }
}

#[test]
fn a_lid_that_another_port_has_is_refused_with_or_without_a_manager() {
    // The manager's, a switch's, a remote adapter's, and the local adapter's other port's.
    for lid in [1, 3, 8, 5] {
        for health in [Health::Running, Health::Dead] {
            let mut host = managed();
            host.fabric.set_managers(health);
            for target in ["mlx5_0/1", "-D 0,1,3,2 1", "-D 0,1 0"] {
                host.run(&format!("{target} lid {lid}"))
                    .gets_refused()
                    .complains(&["another port has"]);
            }
            let forced = format!("mlx5_0/1 lid {lid} --force");
            changes(&mut host, &forced, H1.port(1), &["LID"]);
        }
    }
}

#[test]
fn the_ranges_that_an_lmc_gives_count_at_both_ports() {
    let spaced = || {
        let mut host = managed();
        host.fabric.renumber(H2.port(1), 32);
        host.fabric[H2.port(1)].set(LMC, 2);
        host
    };
    for operation in ["lid 35", "lid 40 lmc 4", "lmc 1"] {
        spaced()
            .run(&format!("mlx5_0/1 {operation}"))
            .gets_refused();
    }
    changes(&mut spaced(), "mlx5_0/1 lid 36", H1.port(1), &["LID"]);
    changes(&mut spaced(), "32 1 lmc 3", H2.port(1), &["LMC"]);
}

#[test]
fn a_local_port_that_is_down_keeps_its_claim() {
    demo::host().run("mlx5_0/1 lid 12").gets_refused();
}

#[test]
fn a_lid_on_another_fabric_is_free() {
    let port = pr847::LOCAL.port(1);
    for command in ["mlx4_0/1 lid 1", "mlx4_0/1 lid 3"] {
        changes(&mut pr847::healthy(), command, port, &["LID"]);
    }
}

#[test]
fn a_lid_that_no_whole_walk_shows_to_be_free_is_refused() {
    let mut host = managed();
    host.fabric[H2].quirks.silent = true;
    host.run("mlx5_0/1 lid 6")
        .gets_refused()
        .complains(&["whole walk", "--force"]);
    demo::host().run("mlx5_0/2 lid 99").gets_refused();
}

#[test]
fn the_planes_of_a_port_share_its_lid_but_not_that_of_another_planes_switch() {
    let host = || connectx8::with_smi(Planes::Independent);
    host().run("mlx5_0/1 lid 99").exits(0);
    host().run("mlx5_0/1 lid 34").gets_refused();
}

fn insists(host: &mut Host, port: PortId) {
    host.fabric[port.node].quirks.lid_rule = LidRule::Insists;
    host.fabric[port].set(LID, 0);
}

#[test]
fn ports_that_insist_on_a_lid_get_different_placeholders() {
    for commands in [&["all enable"][..], &["mlx5_0 enable", "mlx5_1 enable"]] {
        let mut host = rails::stranded();
        host.fabric.set_managers(Health::Dead);
        let ports = [0, 1].map(|rail| rails::local(rail).port(1));
        ports.iter().for_each(|&port| insists(&mut host, port));
        for command in commands {
            host.run(command).exits(0);
        }
        assert_eq!(ports.map(|port| host.fabric.lid(port)), [0x1234, 0x1235]);
    }
}

#[test]
fn the_placeholder_is_not_a_lid_of_the_fabric() {
    let mut host = managed();
    host.fabric.set_managers(Health::Dead);
    host.fabric.renumber(H3.port(1), 0x1234);
    insists(&mut host, H2.port(1));
    host.run("-D 0,1,3,2 1 mtu 2").exits(0).prints(&["0x1235"]);
    assert_eq!(host.fabric.lid(H2.port(1)), 0x1235);
}

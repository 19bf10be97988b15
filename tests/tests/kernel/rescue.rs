//! The host of rdma-core's pull request 847, whose adapter does not loop back its own LID.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::pr847::{self, LOCAL};
use ibps_tests::model::{Health, Phys, Speed, State};

use crate::expect;

fn each_command_brings_it_back(managers: Health, end_state: State) {
    for address in ["-G 0xf4521403007be0e1 1", "38 1", "mlx4_0/1"] {
        let mut host = pr847::stranded();
        assert!(host.fabric[LOCAL].quirks.no_loopback);
        host.fabric.set_managers(managers);
        let other_port = host.fabric[LOCAL.port(2)].clone();
        let mut guest = Guest::new(host);
        let outcome = guest.run(&format!("ibps {address} enable"));
        expect(&outcome, 0, "");
        assert_eq!(outcome.sets().len(), 1, "{outcome:?}");

        let fabric = &mut guest.host.fabric;
        fabric.settle();
        let port = &fabric[LOCAL.port(1)];
        assert_eq!((port.state(), port.phys()), (end_state, Phys::LinkUp));
        assert_eq!(port.lid(), 38);
        assert_eq!(fabric[LOCAL.port(2)], other_port);
    }
}

#[test]
fn with_a_subnet_manager() {
    each_command_brings_it_back(Health::Running, State::Active);
}

#[test]
fn without_a_subnet_manager() {
    each_command_brings_it_back(Health::Dead, State::Init);
}

#[test]
fn with_the_program_that_dpkg_installed() {
    let mut guest = Guest::new(pr847::stranded());
    expect(
        &guest.run("/usr/bin/ibps mlx4_0/1 enable --until active"),
        0,
        "",
    );
    assert_eq!(guest.host.fabric[LOCAL.port(1)].state(), State::Active);
}

/// Past 64 ports the kernel gives the device nodes a dynamic major number.
#[test]
fn on_a_host_with_many_adapters() {
    let mut host = pr847::stranded();
    host.devices.clear();
    for number in 0..70 {
        let spare = host
            .fabric
            .add_adapter("spare", 0x1000 + 16 * number, 1, Speed::Edr);
        host.attach(&format!("ibp{number}s0"), spare);
    }
    host.attach("mlx4_0", LOCAL);
    let mut guest = Guest::new(host);
    expect(&guest.run("ibps | grep -c '/[12] '"), 0, "72");
    expect(&guest.run("ibps -G 0xf4521403007be0e1 1 enable"), 0, "");
    assert_ne!(guest.host.fabric[LOCAL.port(1)].phys(), Phys::Disabled);
}

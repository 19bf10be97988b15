//! No success without evidence, and no write to a port that may not be the one meant.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent::{self, S2};
use ibps_tests::model::{Fabric, Fault, Host, NodeId, Phys, Record, Speed, wire};

use crate::expect;

const ADAPTERS: [NodeId; 2] = [NodeId(0), NodeId(3)];
const SWITCHES: [NodeId; 2] = [NodeId(1), NodeId(4)];

/// `mlx5_0` and `mlx5_1`, each on a fabric of its own with a switch at LID 2.
fn two_fabrics() -> Host {
    let mut host = Host::new(Fabric::new());
    for number in 0..2 {
        let (fabric, guid) = (&mut host.fabric, 0x1000 * (number + 1));
        let adapter = fabric.add_adapter("local", guid, 1, Speed::Edr);
        let switch = fabric.add_switch("switch", guid + 0x10, 8, Speed::Edr);
        let manager = fabric.add_adapter("manager", guid + 0x20, 1, Speed::Edr);
        fabric[switch.port(0)].set(wire::port_info::LID, 2);
        fabric.connect(adapter.port(1), switch.port(1));
        fabric.connect(manager.port(1), switch.port(3));
        fabric.start_manager(manager.port(1));
        host.attach(&format!("mlx5_{number}"), adapter);
    }
    host
}

#[test]
fn a_rejected_or_lost_reset_of_a_polling_port_is_no_success() {
    for (fault, code, words) in [
        (Fault::Refuse(wire::BAD_VALUE), 1, "status 0x001c"),
        (Fault::LoseRequest, 4, "unknown"),
    ] {
        let mut host = incumbent::managed();
        host.fabric.pull(S2.port(2));
        host.fabric.settle();
        assert_eq!(host.fabric[S2.port(2)].phys(), Phys::Polling);
        host.fabric.fail(usize::MAX, fault, Record::is_set);
        let outcome = Guest::new(host).run("ibps 3 2 reset");
        expect(&outcome, code, words);
        assert!(!outcome.stdout.contains("Changed"), "{outcome:?}");
    }
}

#[test]
fn a_busy_switch_does_not_send_the_change_to_another_fabric() {
    let mut host = two_fabrics();
    host.fabric.busy_for(SWITCHES[0], u64::MAX);
    let outcome = Guest::new(host).run("ibps 2 2 disable");
    for words in ["-C mlx5_0", "-C mlx5_1"] {
        expect(&outcome, 3, words);
    }
    assert!(outcome.sets().is_empty(), "{outcome:?}");
}

#[test]
fn a_keyed_adapter_does_not_send_the_change_to_another_adapter() {
    let mut host = two_fabrics();
    host.fabric.protect(ADAPTERS[0].port(1), 0x5eed, 2);
    let mut guest = Guest::new(host);
    let outcome = guest.run("strace -o /tmp/calls -e trace=write ibps -D 0 1 disable");
    expect(&outcome, 3, "-C mlx5_0");
    assert!(outcome.sets().is_empty(), "{outcome:?}");
    expect(&guest.run("cat /tmp/calls"), 0, "EINVAL");

    for (options, adapter) in ["-C mlx5_0 -y 0x5eed", "-C mlx5_1"].iter().zip(ADAPTERS) {
        assert_eq!(guest.host.fabric[adapter.port(1)].phys(), Phys::LinkUp);
        expect(&guest.run(&format!("ibps {options} -D 0 1 disable")), 0, "");
        assert_eq!(guest.host.fabric[adapter.port(1)].phys(), Phys::Disabled);
    }
}

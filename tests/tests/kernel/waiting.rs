//! Waits, and the real signals and removals that cut them short.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent::{self, H1, S2};
use ibps_tests::model::{Cable, PortId, Record, Speed, State};

use crate::expect;

/// Gives the port a cable that takes that long to train.
fn guest_with_cable(port: PortId, training_ms: u64) -> Guest {
    let mut host = incumbent::managed();
    let cable = Cable {
        training_ms,
        ..Cable::default()
    };
    host.fabric.set_cable(port, cable);
    Guest::new(host)
}

/// Starts a change of a link that will not come back, and returns once ibps is watching it.
fn start_waiting(port: PortId, address: &str) -> Guest {
    let mut guest = guest_with_cable(port, 3_600_000);
    guest.start(&format!(
        "echo $$ >/tmp/pid; exec ibps {address} speed qdr reset --wait=3000"
    ));
    guest.serve_until(|host| {
        let since_the_set = host.fabric.log.iter().rev().position(Record::is_set);
        since_the_set.is_some_and(|requests| requests >= 4)
    });
    guest
}

#[test]
fn a_wait_ends_when_the_link_is_active() {
    let mut guest = guest_with_cable(H1.port(1), 500);
    let outcome = guest.run("ibps mlx5_0/1 speed ddr reset --until active");
    expect(&outcome, 0, "DDR");
    let port = &guest.host.fabric[H1.port(1)];
    assert_eq!((port.state(), port.speed()), (State::Active, Speed::Ddr));
}

#[test]
fn a_signal_during_a_wait_prints_a_command_that_undoes_the_change() {
    for signal in ["INT", "TERM", "HUP"] {
        let port = S2.port(2);
        let mut guest = start_waiting(port, "-D 0,1,3 2");
        let kill = format!("kill -{signal} $(cat /tmp/pid)");
        expect(&guest.run_aside(&kill), 0, "");
        let outcome = guest.finish();
        expect(&outcome, 4, "Undo");
        assert_eq!(
            guest.host.fabric[port].enabled_speeds(),
            Speed::Qdr.and_below()
        );

        guest.host.fabric.set_cable(port, Cable::default());
        let (_, undo) = outcome.stderr.split_once("with: ").expect("a command");
        expect(&guest.run(undo.lines().next().unwrap()), 0, "");
        assert_eq!(
            guest.host.fabric[port].enabled_speeds(),
            Speed::Edr.and_below()
        );
    }
}

#[test]
fn removing_the_adapter_ends_a_wait() {
    for (port, address) in [(H1.port(1), "mlx5_0/1"), (S2.port(2), "-D 0,1,3 2")] {
        let mut guest = start_waiting(port, address);
        guest.host.remove_after("mlx5_0", 0);
        let outcome = guest.finish();
        assert!(matches!(outcome.code, 1 | 4), "{outcome:?}");
        assert!(outcome.stderr.contains("removed"), "{outcome:?}");
        assert_eq!(guest.host.fabric[port].retrains, 1);
    }
}

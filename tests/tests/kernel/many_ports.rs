//! A whole host at once, a host by its name, and hardware that is late.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::{demo, eight_rails, pr847};
use ibps_tests::model::{Phys, State};

use crate::expect;

#[test]
fn six_of_eight_rails_are_enough() {
    for ibps in ["ibps", "ibps-core"] {
        let mut host = eight_rails::stranded();
        let rails = [0, 1, 2, 3, 4, 5, 6, 7].map(|rail| eight_rails::local(rail).port(1));
        host.fabric.pull(rails[2]);
        host.fabric.pull(rails[5]);
        let mut guest = Guest::new(host);
        let outcome = guest.run(&format!("{ibps} all enable --until active --at-least 6"));
        expect(&outcome, 0, "mlx5_7");
        assert_eq!(outcome.sets().len(), 8, "{outcome:?}");
        let active = rails.map(|rail| guest.host.fabric[rail].state() == State::Active);
        assert_eq!(active, [true, true, false, true, true, false, true, true]);
        let more = guest.run(&format!("{ibps} all --until active --at-least 7 --wait=1"));
        expect(&more, 4, "");
    }
}

#[test]
fn a_host_is_fenced_by_name_and_the_printed_command_undoes_it() {
    let port = demo::LEAF.port(12);
    let mut guest = Guest::new(demo::host());
    let fence = guest.run("ibps -N node07 peer disable");
    expect(&fence, 0, "-G 0x0002c90300a00010 12 enable");
    let subjects: Vec<_> = fence.sets().iter().map(|set| set.subject).collect();
    assert_eq!(subjects, [Some(port)]);
    assert_eq!(guest.host.fabric[port].phys(), Phys::Disabled);

    let undo = &fence.stdout[fence.stdout.rfind("ibps ").expect("a command")..];
    expect(&guest.run(undo.lines().next().unwrap()), 0, "");
    guest.host.fabric.settle();
    assert_eq!(guest.host.fabric[port].state(), State::Active);
}

#[test]
fn a_wait_outlasts_a_late_adapter_and_a_later_ib_umad() {
    let mut host = pr847::stranded();
    host.devices[0].added_at_ms = host.fabric.now_ms() + 1000;
    let mut guest = Guest::new(host);
    let outcome = guest.run(
        "rmmod ib_umad; (sleep 2; modprobe ib_umad) &
        ibps mlx4_0/1 enable --until active --wait=200",
    );
    expect(&outcome, 0, "Active");
    assert_eq!(
        guest.host.fabric[pr847::LOCAL.port(1)].state(),
        State::Active
    );
}

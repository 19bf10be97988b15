//! Error counts through the kernel's sysfs and QP1, and `check`.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent::{self, H1, H2, S2};
use ibps_tests::model::{Counter, Health, Record, Speed};

use crate::{expect, unprivileged};

#[test]
fn a_local_port_that_is_down_shows_its_counts_with_no_manager() {
    let mut host = incumbent::managed();
    host.fabric.set_managers(Health::Dead);
    host.fabric.pull(H1.port(1));
    host.fabric.settle();
    // The kernel's own offsets pick each of these out of the model's PortCounters.
    for (number, &counter) in (0..).zip(Counter::ERRORS) {
        let count = (4101 + 7 * number) % counter.ceiling();
        host.fabric.set_count(H1.port(1), counter, count);
    }
    let mut guest = Guest::new(host);
    for command in ["ibps mlx5_0/1 counters", &unprivileged("mlx5_0/1 counters")] {
        let outcome = guest.run(command);
        for &counter in Counter::ERRORS {
            let count = guest.host.fabric.count(H1.port(1), counter).to_string();
            let is_shown = outcome.stdout.split_whitespace().any(|word| word == count);
            assert!(is_shown, "{counter:?} is {count}: {outcome:?}");
        }
        assert!(
            outcome.code == 0 && outcome.sets().is_empty(),
            "{outcome:?}"
        );
    }
}

#[test]
fn both_ends_of_a_cable_are_read_through_qp1_and_one_is_cleared() {
    let mut host = incumbent::managed();
    let ends = [(S2.port(2), 4321), (H2.port(1), 8765)];
    for (port, count) in ends {
        host.fabric.set_count(port, Counter::SymbolErrors, count);
    }
    let mut guest = Guest::new(host);
    expect(&guest.run("perfquery 3 2"), 0, ".4321\n");
    let outcome = guest.run("ibps 3 2 counters");
    for (_, count) in ends {
        expect(&outcome, 0, &count.to_string());
    }
    assert!(outcome.mads.iter().any(Record::is_performance));
    assert!(outcome.sets().is_empty(), "{outcome:?}");

    expect(&guest.run("ibps 3 2 counters clear"), 0, "4321");
    let left = ends.map(|(port, _)| guest.host.fabric.count(port, Counter::SymbolErrors));
    assert_eq!(left, [0, 8765]);
}

#[test]
fn check_needs_no_privilege() {
    let mut guest = Guest::new(incumbent::managed());
    let watch = "ibps check --interval 1";
    let plain = unprivileged("check");
    for command in ["ibps check", "ibps-core check", watch, &plain] {
        let outcome = guest.run(command);
        assert!(
            outcome.code == 0 && outcome.sets().is_empty(),
            "{outcome:?}"
        );
    }
    guest.host.fabric.spoil_cable(H1.port(1), Speed::Sdr);
    let rising = guest.run(watch);
    let names_it = rising.stdout.contains("rose by");
    assert!(rising.code == 6 && names_it, "{rising:?}");
    guest.host.fabric.disable(H1.port(2));
    for (words, port) in [("check", "mlx5_0/2"), ("check --interval 1", "mlx5_0/1")] {
        let outcome = guest.run(&unprivileged(words));
        let names_it = outcome.stdout.contains(port);
        assert!(outcome.code == 6 && names_it, "{outcome:?}");
    }
}

//! Somebody else's change stands.

use super::*;

type Act = fn(&mut Fabric);

const DISABLES: Act = |fabric| fabric.disable(PORT);

#[test]
fn a_port_that_is_disabled_during_a_wait_stays_disabled() {
    for operations in ["speed edr reset --wait", "reset --wait"] {
        let mut host = with_weak_cable(PORT);
        host.fabric.after(2000, DISABLES);
        host.run(&format!("2 2 {operations}"))
            .exits(1)
            .complains(&["disabled"])
            .that("an early end", |outcome| outcome.elapsed_ms < 3000);
        assert_eq!(host.fabric[PORT].phys(), Phys::Disabled);
    }
}

#[test]
fn a_rollback_stops_at_a_port_that_was_altered() {
    let acts: [Act; 3] = [
        |fabric| fabric[PORT].enable_speeds(Speed::Fdr.and_below()),
        |fabric| fabric[PORT].set(LINK_WIDTH_ENABLED, 1),
        |fabric| fabric[PORT].set(NEIGHBOR_MTU, 1),
    ];
    for act in acts {
        let mut host = with_weak_cable(PORT);
        host.fabric.after(2000, act);
        host.run("2 2 speed edr reset --wait=10 --json")
            .exits(1)
            .omits("rolled_back")
            .that("no Set after theirs", |outcome| {
                let start = outcome.mads[0].at_ms;
                outcome.sets().iter().all(|set| set.at_ms < start + 2000)
            });
    }
}

#[test]
fn a_rollback_stops_between_its_two_sets() {
    let mut host = with_weak_cable(PORT);
    let mut sets = 0;
    let is_third_set = move |mad: &Record| {
        sets += u32::from(mad.is_set());
        sets == 3
    };
    host.fabric.before(is_third_set, DISABLES);
    host.run("2 2 speed edr reset --wait=10")
        .exits(1)
        .sends_sets(3);
    assert_eq!(host.fabric[PORT].phys(), Phys::Disabled);
}

#[test]
fn a_new_lid_from_the_manager_does_not_stop_a_rollback() {
    let port = LOCAL.port(1);
    let mut host = with_weak_cable(port);
    host.fabric
        .after(2000, move |fabric| fabric.renumber(port, 40));
    host.run("mlx5_0/1 speed edr reset --wait=10").exits(1);
    assert_eq!(
        (host.fabric[port].lid(), host.fabric[port].is_up()),
        (40, true)
    );
}

#[test]
fn a_resend_stops_at_a_port_that_was_disabled_or_altered() {
    let alters: Act = |fabric| fabric[PORT].set(NEIGHBOR_MTU, 1);
    for act in [DISABLES, alters] {
        for (operations, fault) in [
            ("mtu 2", Fault::LoseRequest),
            ("mtu 2", Fault::Refuse(wire::BUSY)),
            ("reset", Fault::Refuse(wire::BUSY)),
        ] {
            let mut host = scene();
            host.fabric.fail(1, fault, Record::is_set);
            host.fabric.before(Record::is_set, act);
            host.run(&format!("2 2 {operations}"))
                .exits(1)
                .sends_sets(1);
        }
    }
}

#[test]
fn somebody_elses_disable_is_not_our_retrain() {
    for operation in ["reset", "down"] {
        let mut host = scene();
        host.fabric.fail(1, Fault::LoseRequest, Record::is_set);
        host.fabric.before(Record::is_set, DISABLES);
        host.run(&format!("2 2 {operation}")).exits(1).sends_sets(1);
    }
}

#[test]
fn a_wait_alone_outlasts_a_disable() {
    let mut host = scene();
    host.fabric.retrain(PORT);
    host.fabric.after(1000, DISABLES);
    host.fabric.after(2000, |fabric| fabric.enable(PORT));
    host.run("2 2 --wait").exits(0).sends_sets(0);
}

#[test]
fn a_manager_that_writes_the_speeds_back_leaves_the_link_at_the_new_rate() {
    let mut host = scene();
    host.fabric.managers[0].reverts_speeds = true;
    host.run("2 2 speed fdr reset --wait --json")
        .exits(1)
        .prints(&["reverted", "FDR"]);
    assert_eq!(host.fabric[PORT].speed(), Speed::Fdr);
}

#[test]
fn that_is_so_even_if_the_new_speeds_were_never_seen() {
    let mut host = scene();
    host.fabric.managers[0].reverts_speeds = true;
    host.fabric.managers[0].sweep_ms = 1;
    host.run("4 1 speed fdr reset --force --json")
        .exits(1)
        .prints(&["reverted"]);
}

#[test]
fn a_set_of_ports_is_not_called_refused_once_one_has_been_written() {
    let mut host = scene();
    let later = SWITCH.port(3);
    // The first Set's reply is so late that the other port must be read again.
    host.fabric.fail(1, Fault::Delay(800), Record::is_set);
    host.fabric.before(Record::is_set, move |fabric| {
        fabric[later].support_widths(Width::X1.bit());
    });
    host.fabric[PORT].set(LINK_WIDTH_ENABLED, 1);
    host.fabric[later].set(LINK_WIDTH_ENABLED, 1);
    host.run("-o 1 2 2,3 width 4x")
        .exits(1)
        .sends_sets(1)
        .complains(&["port 3: somebody else"])
        .omits("refused");
}

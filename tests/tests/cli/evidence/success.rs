//! Success needs evidence that this command caused it.

use super::*;

/// The ways in which a link can be down, and what leaves it so.
const DOWN: [fn(&mut Fabric); 2] = [
    |fabric| fabric.pull(PORT),
    |fabric| fabric.stick_in_training(PORT),
];

fn with_link_down(spoil: fn(&mut Fabric)) -> Host {
    let mut host = scene();
    spoil(&mut host.fabric);
    host
}

#[test]
fn a_rejected_retrain_of_a_link_that_is_down_is_a_failure() {
    for spoil in DOWN {
        for operation in ["reset", "down", "reset --wait"] {
            let mut host = with_link_down(spoil);
            host.fabric[SWITCH].quirks.set_rule = SetRule::RejectsWhileDown;
            host.run(&format!("2 2 {operation}"))
                .exits(1)
                .sends_sets(1)
                .complains(&["invalid"]);
        }
    }
}

#[test]
fn a_lost_retrain_of_a_link_that_is_down_is_unknown() {
    for spoil in DOWN {
        for operation in ["reset", "down"] {
            for fault in [Fault::LoseRequest, Fault::LoseReply] {
                let mut host = with_link_down(spoil);
                host.fabric.fail(1, fault, Record::is_set);
                host.run(&format!("2 2 {operation}")).exits(4).sends_sets(1);
            }
        }
    }
}

#[test]
fn a_good_reply_is_the_evidence_at_a_link_that_is_down() {
    for spoil in DOWN {
        let mut host = with_link_down(spoil);
        host.run("2 2 reset").exits(0).sends_sets(1);
        assert_eq!(host.fabric[PORT].retrains, 1);
    }
}

#[test]
fn new_values_are_no_evidence_of_the_retrain_that_came_with_them() {
    let mut host = with_link_down(DOWN[0]);
    host.fabric[SWITCH].quirks.ignored = vec![PORT_PHYSICAL_STATE];
    host.fabric.fail(1, Fault::LoseReply, Record::is_set);
    host.run("2 2 mtu 2 reset").exits(4).sends_sets(1);
}

#[test]
fn a_good_reply_about_an_adapters_other_port_is_no_evidence() {
    let mut host = managed();
    host.fabric.pull(H3.port(2));
    host.run("7 2 reset").exits(4);
    assert_eq!(host.fabric[H3.port(2)].retrains, 0);
}

#[test]
fn a_hidden_key_is_not_taken_for_none() {
    let mut host = scene();
    host.fabric.protect(ADAPTER.port(1), 0x5eed, 1);
    host.run("4 1 mkey 0").exits(1).sends_sets(0);
    host.run("4 1 mkey 0 --force")
        .that("a failure", |outcome| outcome.code != 0);
    assert_eq!(host.fabric[ADAPTER.port(1)].get(M_KEY), 0x5eed);
}

#[test]
fn a_retrain_that_meets_busy_is_sent_again() {
    for span_ms in [1, 50, 600, 2000] {
        for target in ["4 1", "-D 0,1,2 1"] {
            let mut host = scene();
            host.fabric.before(Record::is_set, move |fabric| {
                fabric.busy_for(ADAPTER, span_ms)
            });
            host.run(&format!("{target} reset")).exits(0);
            assert_eq!(host.fabric[ADAPTER.port(1)].retrains, 1);
        }
    }
}

#[test]
fn lasting_busy_is_a_failure_and_is_named() {
    for command in ["4 1 reset", "2 2 disable", "2 2 mtu 2"] {
        for only_sets in [false, true] {
            let mut host = scene();
            let mut is_busy = false;
            host.fabric.add_fault(move |mad| {
                is_busy = mad.is_set() || (is_busy && !only_sets);
                is_busy.then_some(Fault::Refuse(wire::BUSY))
            });
            host.run(command)
                .exits(1)
                .complains(&["busy"])
                .that("a few Sets", |outcome| outcome.sets().len() <= 6);
        }
    }
}

#[test]
fn busy_replies_are_not_the_silence_of_a_retrain() {
    let mut host = scene();
    host.fabric.fail(1, Fault::LoseRequest, Record::is_set);
    disturb_after_set(&mut host, ADAPTER, Fault::Refuse(wire::BUSY), 1500);
    host.run("4 1 reset").exits(4).sends_sets(1);
}

#[test]
fn silence_after_a_refusal_is_no_retrain() {
    for status in [0x1c, 0x0c] {
        let mut host = scene();
        host.fabric.fail(1, Fault::Refuse(status), Record::is_set);
        disturb_after_set(&mut host, ADAPTER, Fault::LoseRequest, 1500);
        host.run("4 1 reset").exits(1).sends_sets(1);
    }
}

#[test]
fn silence_is_no_retrain_while_the_near_end_shows_the_link_up() {
    for (target, node) in [
        ("-D 0,1,2 1", ADAPTER),
        ("-D 0,1 1", SWITCH),
        ("2 1", SWITCH),
    ] {
        let mut host = scene();
        disturb_after_set(&mut host, node, Fault::LoseRequest, 1500);
        host.run(&format!("{target} reset")).exits(4).sends_sets(1);
    }
}

#[test]
fn the_near_end_shows_a_retrain_that_leaves_no_other_trace() {
    let mut host = unmanaged();
    host.run("-D 0,1,3,2 1 reset").exits(0).sends_sets(1);
    assert_eq!(host.fabric[H2.port(1)].retrains, 1);
}

#[test]
fn a_cut_route_has_a_minute_to_return() {
    for (training_ms, code) in [(50_000, 0), (70_000, 4)] {
        for target in ["4 1", "-D 0,1,2 1"] {
            let mut host = scene();
            let cable = Cable {
                training_ms,
                ..Cable::default()
            };
            host.fabric.set_cable(PORT, cable);
            host.run(&format!("{target} reset"))
                .exits(code)
                .sends_sets(1);
        }
    }
}

#[test]
fn a_port_is_followed_to_its_new_lid() {
    for fault in [None, Some(Fault::LoseReply), Some(Fault::LoseRequest)] {
        let mut host = scene();
        if let Some(fault) = fault {
            host.fabric.fail(1, fault, Record::is_set);
        }
        changes(&mut host, "4 1 lid 9 --wait", ADAPTER.port(1), &["LID"])
            .omits("ran out")
            .omits("ibps 4 1");
    }
}

#[test]
fn a_new_lid_that_another_node_holds_is_not_read_back_there() {
    scene()
        .run("4 1 lid 3 --force")
        .exits(0)
        .omits("another node");
}

#[test]
fn a_new_key_is_used_once_a_cut_route_returns() {
    let mut host = scene();
    host.fabric.protect(ADAPTER.port(1), 0x5eed, 2);
    host.run("-y 0x5eed 4 1 mkey 0x77 reset --wait")
        .exits(0)
        .sends_sets(1);
}

#[test]
fn a_smaller_lmc_is_read_back_at_the_base_lid() {
    let mut host = scene();
    host.fabric[ADAPTER.port(1)].set(LMC, 1);
    changes(&mut host, "5 1 lmc 0 --wait", ADAPTER.port(1), &["LMC"]);
}

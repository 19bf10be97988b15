//! What is claimed after a Set, and when one is sent again.

use crate::support::*;

fn with_first_set(fault: Fault) -> Host {
    let mut host = managed();
    host.fabric.fail(1, fault, Record::is_set);
    host
}

#[test]
fn no_lid_is_invented() {
    for lid in [0, 0xffff] {
        for rule in [LidRule::Accepts, LidRule::Complains] {
            for (target, port) in [("-D 0 1", H1.port(1)), ("-D 0,1,3 2", S2.port(2))] {
                let mut host = unmanaged();
                host.fabric[port].set(LID, lid);
                host.fabric[port.node].quirks.lid_rule = rule;
                changes(&mut host, &format!("{target} disable"), port, &["DISABLED"]).sends_sets(1);
                changes(
                    &mut host,
                    &format!("{target} enable"),
                    port,
                    &["DISABLED", "RETRAINED"],
                );
                host.fabric.settle();
                changes(&mut host, &format!("{target} reset"), port, &["RETRAINED"]).sends_sets(1);
            }
        }
    }
}

#[test]
fn a_port_that_insists_gets_the_placeholder_and_the_user_is_told() {
    for (operation, setting) in [("disable", "DISABLED"), ("reset", "RETRAINED")] {
        let mut host = unmanaged();
        host.fabric[H1].quirks.lid_rule = LidRule::Insists;
        let settings = ["LID", "MASTER_SM_LID", setting];
        changes(
            &mut host,
            &format!("mlx5_0/1 {operation}"),
            H1.port(1),
            &settings,
        )
        .sends_sets(2)
        .mentions(&["0x1234"]);
        assert_eq!(host.fabric[H1.port(1)].lid(), 0x1234);
    }
}

#[test]
fn a_forced_value_that_is_rejected_is_no_reason_for_the_placeholder() {
    let mut host = unmanaged();
    host.run("mlx5_0/1 width 8 --force").exits(1).sends_sets(1);
    assert_eq!(host.fabric[H1.port(1)].lid(), 0);
}

#[test]
fn a_rejected_reset_that_may_have_taken_unseen_is_not_repeated() {
    let mut host = unmanaged();
    host.fabric[H1].quirks.lid_rule = LidRule::Complains;
    host.fabric.set_cable(
        H1.port(1),
        Cable {
            training_ms: 700,
            ..Cable::default()
        },
    );
    host.fabric.before(Record::is_set, |fabric| {
        fabric.fail(1, Fault::LoseReply, |mad| {
            !mad.is_set() && mad.attribute() == wire::PORT_INFO
        });
    });
    host.run("mlx5_0/1 reset").exits(4).sends_sets(1);
}

#[test]
fn a_rejected_reset_that_may_have_taken_without_its_values_is_not_repeated() {
    let mut host = unmanaged();
    host.fabric[H1].quirks.lid_rule = LidRule::Complains;
    host.fabric[H1].quirks.ignored = vec![NEIGHBOR_MTU];
    let cable = Cable {
        training_ms: 700,
        ..Cable::default()
    };
    host.fabric.set_cable(H1.port(1), cable);
    host.fabric.before(Record::is_set, |fabric| {
        fabric.fail(1, Fault::LoseReply, |mad| {
            !mad.is_set() && mad.attribute() == wire::PORT_INFO
        });
    });
    host.run("mlx5_0/1 mtu 2 reset").exits(1).sends_sets(1);
}

#[test]
fn an_ignored_field_is_a_failure() {
    for (operation, field) in [
        ("speed 3", LINK_SPEED_ENABLED),
        ("mtu 1", NEIGHBOR_MTU),
        ("vls 1", OPERATIONAL_VLS),
        ("mkey 0x55", M_KEY),
        ("disable", PORT_PHYSICAL_STATE),
    ] {
        let mut host = managed();
        host.fabric[H1].quirks.ignored = vec![field];
        host.run(&format!("mlx5_0/1 {operation}"))
            .exits(1)
            .omits("force_link_speed");
    }
}

#[test]
fn a_set_for_a_remote_adapters_other_port_is_not_claimed() {
    for rejects in [false, true] {
        for operation in ["mtu 1", "disable", "reset"] {
            let mut host = managed();
            host.fabric[H3].quirks.rejects_other_port = rejects;
            let before = host.fabric.snapshot();
            host.run(&format!("-D 0,1,3,3 2 {operation}"))
                .that("a failure", |outcome| outcome.code != 0);
            assert_eq!(before.changes(&host.fabric), []);
        }
    }
}

#[test]
fn a_lost_reply_is_made_up_for_by_reading_back() {
    for (operation, setting) in [
        ("disable", "DISABLED"),
        ("reset", "RETRAINED"),
        ("down", "RETRAINED"),
        ("mtu 2", "NEIGHBOR_MTU"),
    ] {
        let mut host = with_first_set(Fault::LoseReply);
        changes(
            &mut host,
            &format!("3 2 {operation}"),
            S2.port(2),
            &[setting],
        )
        .sends_sets(1);
    }
}

#[test]
fn a_lost_set_is_sent_again_once_the_node_shows_that_it_did_not_take() {
    for (operation, setting) in [("disable", "DISABLED"), ("mtu 2", "NEIGHBOR_MTU")] {
        let mut host = with_first_set(Fault::LoseRequest);
        changes(
            &mut host,
            &format!("3 2 {operation}"),
            S2.port(2),
            &[setting],
        )
        .sends_sets(2);
    }
}

#[test]
fn a_retrain_is_never_sent_again() {
    for operation in ["reset", "down", "reset --wait"] {
        with_first_set(Fault::LoseRequest)
            .run(&format!("3 2 {operation}"))
            .exits(4)
            .sends_sets(1);
    }
}

#[test]
fn a_retrain_too_quick_to_see_is_unknown() {
    let mut host = unmanaged();
    host.fabric.set_cable(
        S2.port(2),
        Cable {
            training_ms: 0,
            ..Cable::default()
        },
    );
    host.fabric[S2].quirks.no_set_reply = true;
    let outcome = host.run("-o 1 -D 0,1,3 2 reset").exits(4).sends_sets(1);
    assert_eq!(host.fabric[S2.port(2)].retrains, 1, "{outcome:?}");
}

#[test]
fn sets_that_never_arrive_are_given_up() {
    let mut host = managed();
    host.fabric
        .fail(usize::MAX, Fault::LoseRequest, Record::is_set);
    host.run("3 2 disable")
        .exits(1)
        .that("few Sets", |outcome| outcome.sets().len() <= 3);
}

#[test]
fn a_node_that_falls_silent_after_the_set_is_unknown() {
    let mut host = managed();
    host.fabric
        .before(Record::is_set, |fabric| fabric[S2].quirks.silent = true);
    host.run("3 2 disable").exits(4).sends_sets(1);
}

#[test]
fn the_old_state_is_read_for_up_to_two_seconds() {
    for (lag_ms, code) in [(1900, 0), (5000, 1)] {
        let mut host = pr847::healthy();
        host.fabric[pr847::LOCAL].quirks.lag_ms = lag_ms;
        host.run("mlx4_0/1 disable").exits(code).sends_sets(1);
    }
}

#[test]
fn a_cable_swapped_before_the_set_is_detected() {
    for fault in [None, Some(Fault::LoseRequest), Some(Fault::LoseReply)] {
        let mut host = managed();
        host.fabric
            .add_fault(move |mad| fault.filter(|_| mad.is_set()));
        host.fabric.before(Record::is_set, |fabric| {
            fabric.pull(S2.port(2));
            fabric.move_cable(S2.port(3), S2.port(2));
        });
        host.run("-D 0,1,3,2 1 mtu 2")
            .exits(1)
            .sends_sets(1)
            .complains(&["0x0002c90300003"]);
    }
}

#[test]
fn a_refusal_is_put_in_words() {
    for (status, word) in [(0x1c, "invalid"), (0x0c, "support"), (0x04, "version")] {
        let mut host = managed();
        host.fabric
            .fail(usize::MAX, Fault::Refuse(status), Record::is_set);
        host.run("3 2 disable").exits(1).complains(&[word]);
    }
}

#[test]
fn gets_are_retried() {
    for target in ["3 2", "-D 0,1,3 2", "-G 0x0002c9030000b000 2"] {
        let mut host = managed();
        host.fabric.lose_randomly(Loss {
            seed: 1,
            percent: 100,
            spares_third_try: true,
        });
        host.run(target).exits(0).prints(&["s2", "h2"]);
    }
}

#[test]
fn replies_may_come_in_any_order() {
    for seed in 0..20 {
        let mut host = managed();
        let mut random = fastrand::Rng::with_seed(seed);
        host.fabric
            .add_fault(move |_| Some(Fault::Delay(random.u64(..900))));
        host.run("3 2 speed fdr reset --wait")
            .exits(0)
            .sends_sets(1);
        assert_eq!(host.fabric[S2.port(2)].speed(), Speed::Fdr);
    }
}

#[test]
fn a_reply_about_something_else_is_not_written_back() {
    for field in [
        wire::header::TID_LOW,
        wire::header::ATTRIBUTE,
        wire::header::MODIFIER,
    ] {
        let mut host = managed();
        host.fabric.tamper(move |request, reply| {
            if request.attribute() == wire::PORT_INFO {
                let other = field.get(reply) ^ 0x4000;
                field.set(reply, other);
            }
        });
        host.run("3 2 disable").exits(1).sends_sets(0);
    }
}

#[test]
fn a_dead_path_names_its_hop() {
    for (path, words) in [
        ("0,1,5,1", ["hop 2", "port 5"]),
        ("0,1,3,2,1", ["hop 4", "h2"]),
        ("0,1,3,9", ["hop 3", "port 9"]),
    ] {
        managed()
            .run(&format!("-D {path} 1 disable"))
            .exits(1)
            .sends_sets(0)
            .complains(&words);
    }
}

#[test]
fn a_lid_with_no_manager_suggests_a_path() {
    unmanaged()
        .run("3 2 disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["-D"]);
}

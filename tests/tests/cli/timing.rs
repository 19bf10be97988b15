//! One mishap at each moment of a command in turn.

use crate::support::*;

/// Runs the command once for each of its requests, with `mishap` arranged for that one.
fn at_each_request(
    scene: fn() -> Host,
    command: &str,
    mishap: impl Fn(&mut Host, usize),
    check: impl Fn(&mut Host, &Snapshot, Outcome),
) {
    let count = scene().run(command).exits(0).mads.len();
    for index in 0..count {
        let mut host = scene();
        mishap(&mut host, index);
        let before = host.fabric.snapshot();
        let outcome = host.run(command);
        check(&mut host, &before, outcome);
    }
}

fn quick_links() -> Host {
    let mut host = managed();
    for port in [S2.port(2), H1.port(1)] {
        host.fabric.set_cable(
            port,
            Cable {
                training_ms: 500,
                ..Cable::default()
            },
        );
    }
    host
}

#[test]
fn one_lost_packet_never_bounces_a_link_twice() {
    for (target, port) in [
        ("3 2", S2.port(2)),
        ("6 1", H2.port(1)),
        ("-D 0,1,3,2 1", H2.port(1)),
    ] {
        for fault in [
            Fault::LoseRequest,
            Fault::LoseReply,
            Fault::Delay(900),
            Fault::Refuse(1),
        ] {
            at_each_request(
                quick_links,
                &format!("{target} reset --wait"),
                |host, index| {
                    let mut seen = 0..;
                    host.fabric
                        .add_fault(move |_| (seen.next() == Some(index)).then_some(fault));
                },
                |host, _, outcome| {
                    let retrains = host.fabric[port].retrains;
                    assert!(
                        retrains <= 1 && (outcome.code != 0 || retrains == 1),
                        "{outcome:?}"
                    );
                },
            );
        }
    }
}

#[test]
fn a_swapped_cable_never_ends_in_a_false_success() {
    at_each_request(
        managed,
        "-D 0,1,3,2 1 mtu 2 width 1x",
        |host, index| {
            host.fabric.before_mad(index, |fabric| {
                fabric.pull(S2.port(2));
                fabric.move_cable(S2.port(3), S2.port(2));
            });
        },
        |host, before, outcome| {
            let changes = before.changes(&host.fabric);
            let took_a_lid = changes.iter().any(|&(_, setting)| setting == "LID");
            assert!(outcome.sets().len() <= 1, "{outcome:?}");
            assert!(!took_a_lid || outcome.code == 1, "{changes:?} {outcome:?}");
            if outcome.code == 0 {
                let guid = format!("{:#018x}", host.fabric[changes[0].0].guid);
                outcome.prints(&[&guid]);
            }
        },
    );
}

#[test]
fn an_interrupt_either_precedes_the_set_or_says_how_to_undo_it() {
    for target in ["3 2", "mlx5_0/1", "-G 0x0002c9030000b000 2"] {
        for delay_ms in (0..12).chain([300, 600]) {
            let mut host = quick_links();
            let before = host.fabric.snapshot();
            host.interrupt_after(delay_ms);
            let outcome = host.run(&format!("{target} speed qdr reset --wait"));
            assert_ne!(outcome.code, 0, "{outcome:?}");
            if !outcome.sets().is_empty() {
                host.run(suggestion(&outcome.stderr)).exits(0);
            }
            let changes = before.changes(&host.fabric);
            assert!(
                changes.iter().all(|change| change.1 == "RETRAINED"),
                "{outcome:?}"
            );
        }
    }
}

#[test]
fn an_adapter_can_vanish_at_any_moment() {
    for command in [
        "3 2 disable",
        "-D 0,1 1 disable",
        "-G 0x0002c9030000b000 2 disable",
        "discover",
    ] {
        for delay_ms in 1..30 {
            let mut host = managed();
            host.remove_after("mlx5_0", delay_ms);
            let outcome = host.run(command);
            let code = outcome.code;
            assert!(
                outcome.elapsed_ms <= delay_ms && (code == 0 || outcome.elapsed_ms == delay_ms),
                "{outcome:?}"
            );
            if code != 0 {
                let has_written = !outcome.sets().is_empty();
                outcome
                    .complains(&["removed"])
                    .that("exit 4 after a Set", |_| !has_written || code == 4);
            }
        }
    }
}

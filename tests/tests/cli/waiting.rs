//! Waiting for the link, rolling back, and being interrupted.

use crate::support::*;

const PORT: PortId = S2.port(2);

/// s2's port 2 is up at QDR, which is all that its cable carries.
fn weak_cable() -> Host {
    let mut host = managed();
    host.fabric[PORT].enable_speeds(Speed::Qdr.and_below());
    host.fabric.set_cable(
        PORT,
        Cable {
            speeds: Speed::Qdr.and_below(),
            ..Cable::default()
        },
    );
    host.fabric.retrain(PORT);
    host.fabric.settle();
    host
}

#[track_caller]
fn takes(outcome: Outcome, range: std::ops::Range<u64>) -> Outcome {
    outcome.that(&format!("{range:?} ms"), |outcome| {
        range.contains(&outcome.elapsed_ms)
    })
}

#[test]
fn without_wait_no_link_is_claimed() {
    takes(
        managed().run("3 2 reset").exits(0).prints(&["Polling"]),
        0..1000,
    );
}

#[test]
fn a_wait_ends_with_the_link_and_needs_no_manager() {
    for target in ["-D 0,1,3 2", "mlx5_0/1"] {
        for option in ["--wait", "--wait=10", "--until linkup"] {
            let outcome = unmanaged().run(&format!("{target} reset {option}"));
            takes(
                outcome.exits(0).prints(&["LinkUp", "EDR", "4X"]),
                4000..5000,
            );
        }
    }
}

#[test]
fn until_active_waits_for_the_manager() {
    let mut host = managed();
    host.fabric.managers[0].sweep_ms = 10_000;
    takes(
        host.run("-D 0,1,3 2 reset --until active")
            .exits(0)
            .prints(&["Active"]),
        10_000..11_000,
    );
    host.fabric.set_managers(Health::Dead);
    takes(
        host.run("3 2 reset --until=active --wait=20").exits(4),
        20_000..22_000,
    );
}

#[test]
fn a_wait_alone_writes_nothing() {
    let mut host = managed();
    takes(host.run("3 2 --wait").exits(0).sends_sets(0), 0..100);
    host.fabric.retrain(PORT);
    takes(
        host.run("3 2 --wait")
            .exits(0)
            .sends_sets(0)
            .prints(&["LinkUp"]),
        4000..5000,
    );
}

#[test]
fn a_wait_runs_out_after_a_minute() {
    takes(
        managed().run("3 5 reset --wait").exits(4).sends_sets(1),
        60_000..62_000,
    );
    takes(managed().run("3 5 --wait=3").exits(4), 3000..4000);
}

#[test]
fn a_link_up_from_before_the_retrain_does_not_end_the_wait() {
    for target in ["3 2", "mlx5_0/1", "6 1"] {
        let mut host = managed();
        for node in [S2, H1, H2] {
            host.fabric[node].quirks.lag_ms = 1500;
        }
        takes(
            host.run(&format!("{target} reset --wait"))
                .exits(0)
                .sends_sets(1),
            5500..10_000,
        );
    }
}

#[test]
fn a_link_that_falls_again_soon_after_it_came_up_still_has_the_whole_wait() {
    let mut host = managed();
    host.fabric.managers[0].sweep_ms = 20_000;
    host.fabric.after(4_500, |fabric| fabric.retrain(PORT));
    let outcome = host.run("-D 0,1,3 2 speed fdr reset --wait");
    takes(outcome.exits(0).prints(&["4X FDR"]), 8_500..12_000);
}

#[test]
fn progress_is_for_terminals_only() {
    let mut host = managed();
    host.run("3 2 reset --wait")
        .exits(0)
        .that("no progress", |outcome| {
            outcome.stderr.is_empty() && !outcome.stdout.contains('\r')
        });
    host.terminal = true;
    host.run("3 2 reset --wait")
        .exits(0)
        .that("progress", |outcome| outcome.stderr.contains('\r'));
}

#[test]
fn a_speed_that_does_not_train_is_rolled_back() {
    for speed in ["edr", "fdr10", "max"] {
        let mut host = weak_cable();
        let before = host.fabric.snapshot();
        host.run(&format!("3 2 speed {speed} reset --wait=10"))
            .exits(1)
            .mentions(&["restored"]);
        assert_eq!(before.changes(&host.fabric), [(PORT, "RETRAINED")]);
        assert!(host.fabric[PORT].is_up());
    }
}

#[test]
fn a_local_width_that_does_not_train_is_rolled_back() {
    let mut host = unmanaged();
    let port = H1.port(1);
    host.fabric.set_cable(
        port,
        Cable {
            widths: Width::X4.bit(),
            ..Cable::default()
        },
    );
    host.run("mlx5_0/1 width 1x reset --wait").exits(1);
    assert_eq!(
        (
            host.fabric[port].enabled_widths(),
            host.fabric[port].is_up()
        ),
        (3, true)
    );
}

/// An XDR link that is up at NDR, with XDR off at the returned port, which is `-D 0,1 2`.
fn xdr_turned_off() -> (Host, PortId) {
    let (mut host, port, _) = chain(Speed::Xdr);
    host.fabric[port].enable_speeds(Speed::Ndr.and_below());
    host.run("-D 0,1 2 reset --wait").exits(0).prints(&["NDR"]);
    (host, port)
}

#[test]
fn a_rollback_that_leaves_xdr_on_is_not_called_a_success() {
    let (mut host, port) = xdr_turned_off();
    host.fabric.set_cable(
        port,
        Cable {
            widths: Width::X4.bit(),
            ..Cable::default()
        },
    );
    let widths = host.fabric[port].enabled_widths();
    host.run("-D 0,1 2 speed xdr width 1x reset --wait=10 --json")
        .exits(1)
        .prints(&[
            "rollback_failed",
            "LinkSpeedExtEnabled2 cannot be set back to 0",
        ])
        .omits("restored");
    assert_eq!(host.fabric[port].enabled_widths(), widths);
    assert_eq!(host.fabric[port].speed(), Speed::Xdr);
}

#[test]
fn with_only_xdr_to_take_back_nothing_more_is_sent_or_suggested() {
    let (mut host, port) = xdr_turned_off();
    host.fabric.set_cable(
        port,
        Cable {
            speeds: Speed::Ndr.and_below(),
            ..Cable::default()
        },
    );
    host.run("-D 0,1 2 speed xdr reset --wait=10")
        .exits(1)
        .sends_sets(1)
        .complains(&["LinkSpeedExtEnabled2 cannot be set back to 0"])
        .omits("restored")
        .omits("Undo");
}

#[test]
fn an_undo_command_names_what_it_cannot_take_back() {
    let mut host = unmanaged();
    let outcome = host
        .run("mlx5_0/1 lid 9 mtu 2 --until active --wait=1")
        .exits(4)
        .complains(&["LID cannot be set back to", "Undo the rest"]);
    changes(
        &mut host,
        &undo_commands(&outcome)[0],
        H1.port(1),
        &["NEIGHBOR_MTU"],
    );
}

#[test]
fn a_link_that_was_down_is_not_rolled_back() {
    let mut host = managed();
    host.run("3 5 width 1x reset --wait=5")
        .exits(4)
        .sends_sets(1);
    assert_eq!(host.fabric[S2.port(5)].enabled_widths(), 1);
}

#[test]
fn an_interrupt_prints_a_command_that_undoes_the_change() {
    for target in ["3 2", "-D 0,1,3 2", "-G 0x0002c9030000b000 2"] {
        let mut host = weak_cable();
        let before = host.fabric.snapshot();
        host.interrupt_after(8000);
        let outcome = host
            .run(&format!("{target} speed edr mtu 2 reset --wait"))
            .exits(4);
        takes(outcome.clone(), 8000..8100);
        host.run(suggestion(&outcome.stderr)).exits(0);
        host.fabric.settle();
        assert_eq!(before.changes(&host.fabric), [(PORT, "RETRAINED")]);
        assert!(host.fabric[PORT].is_up());
    }
}

#[test]
fn the_undo_command_names_the_fabric() {
    let mut host = pr847::healthy();
    let before = host.fabric.snapshot();
    host.interrupt_after(1000);
    let outcome = host.run("-C mlx4_0 -P 2 2 2 width 1x reset --wait");
    host.run(suggestion(&outcome.stderr)).exits(0);
    assert_eq!(
        before.changes(&host.fabric),
        [(pr847::SWITCH_B.port(2), "RETRAINED")]
    );
}

#[test]
fn an_interrupt_before_the_set_changes_nothing() {
    let mut host = managed();
    host.interrupt_after(1);
    host.fabric.latency_ms = 5;
    host.run("3 2 disable")
        .sends_sets(0)
        .that("a failure", |outcome| outcome.code != 0);
}

#[test]
fn a_manager_that_puts_the_speed_back_is_named() {
    for option in ["--wait", "--until active"] {
        let mut host = managed();
        host.fabric.managers[0].reverts_speeds = true;
        host.run(&format!("3 2 speed fdr reset {option}"))
            .exits(1)
            .complains(&["force_link_speed"]);
    }
}

#[test]
fn an_adapter_removed_during_a_wait_ends_it() {
    for target in ["3 5", "mlx5_0/1"] {
        let mut host = managed();
        host.remove_after("mlx5_0", 2000);
        let outcome = host
            .run(&format!("{target} reset --wait"))
            .complains(&["mlx5_0", "removed"]);
        takes(outcome.exits(1), 2000..2500);
    }
}

//! What fits a serial console of 80 columns and 24 rows, on a host of eleven adapters.

use ibps_tests::model::scenes::pod::{self, adapter, leaf};

use crate::support::*;

/// Runs a command on a terminal. With its own line and the next prompt, it must fit the screen.
#[track_caller]
fn on_screen(host: &mut Host, command: &str) -> Outcome {
    host.terminal = true;
    host.fabric.settle();
    host.run(command).that("one screen", |outcome| {
        // The line of progress is erased before anything else is written.
        let errors = outcome.stderr.rsplit("\x1b[K").next().unwrap_or_default();
        let lines = outcome.stdout.lines().chain(errors.lines());
        let rows = lines.map(|line| line.chars().count().div_ceil(80).max(1));
        rows.sum::<usize>() + 2 <= 24
    })
}

fn stranded(mut host: Host) -> Host {
    (0..=10).for_each(|device| host.fabric.disable(adapter(1, device)));
    host
}

#[test]
fn a_check_fits_whoever_runs_it_and_however_many_rails_fail() {
    for scene in [pod::healthy, pod::with_baseline, pod::unmanaged] {
        for open_error in [None, Some(libc::EACCES)] {
            for mut host in [scene(), stranded(scene())] {
                let ports = host.devices.iter_mut().flat_map(|device| &mut device.ports);
                ports.for_each(|port| port.open_error = open_error);
                on_screen(&mut host, "check");
            }
        }
    }
}

#[test]
fn all_enable_is_a_table() {
    for scene in [pod::healthy, pod::with_baseline, pod::unmanaged] {
        for command in [
            "all enable",
            "all enable --wait",
            "all enable --until active",
        ] {
            on_screen(&mut stranded(scene()), command).prints(&["mlx5_0/1", "mlx5_9/1"]);
        }
    }
}

#[test]
fn a_fence_fits_with_its_undo_and_says_how_many_cables_it_cut() {
    for scene in [pod::healthy, pod::with_baseline] {
        on_screen(&mut scene(), "-N gpu02 peer disable")
            .exits(0)
            .prints(&["leaf7", "gpu02 mlx5_7", "cut 10 cables", "enable"]);
    }
}

#[test]
fn with_no_manager_the_links_that_wait_for_one_are_counted_and_hide_no_other_problem() {
    let mut host = pod::unmanaged();
    host.fabric.disable(leaf(3).port(20));
    on_screen(&mut host, "discover --problems")
        .exits(0)
        .prints(&[
            "48 links are up but not Active",
            "ibps sm",
            "leaf3[20]",
            "nas01",
        ]);
    let every_link = host.run("discover --problems -v").stdout;
    assert_eq!(every_link.matches("Initialize").count(), 49);
}

#[test]
fn the_polling_ports_of_a_switch_are_one_row() {
    on_screen(&mut pod::healthy(), "discover --down").prints(&["leaf3[4-10,13-32]"]);
}

#[test]
fn raw_fields_need_v_where_words_say_the_same() {
    let command = "mlx5_0/1 speed edr reset --wait";
    pod::healthy()
        .run(command)
        .prints(&["up to NDR -> up to EDR"])
        .omits("LinkSpeedExtEnabled");
    pod::healthy()
        .run(&format!("{command} -v"))
        .prints(&["LinkSpeedExtEnabled"]);
}

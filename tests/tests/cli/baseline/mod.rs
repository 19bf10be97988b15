//! A saved topology as the site's expectation. Here, the file itself.

mod fabric;
mod host;
mod names;

use ibps_tests::model::scenes::pod::{self, BASELINE};

use crate::support::*;

/// The pod with its baseline, after `change`.
fn changed(change: impl FnOnce(&mut Fabric)) -> Host {
    let mut host = pod::with_baseline();
    change(&mut host.fabric);
    host.fabric.settle();
    host
}

const READERS: [&str; 3] = ["check", "discover check", "-N gpu02 peer disable"];

#[test]
fn a_file_is_named_or_the_default_one_is_turned_off() {
    let mut host = pod::healthy();
    let saved = host.run("discover").stdout;
    host.write_file("/saved", saved.clone());
    host.run("check").exits(6);
    host.run("check --baseline /saved")
        .exits(0)
        .prints(&["baseline /saved"]);
    host.write_file(BASELINE, saved);
    host.run("check").exits(0).prints(&[BASELINE]);
    host.run("check --json")
        .prints(&[r#""baseline":"/etc/ibps/baseline""#]);
    host.run("check --baseline none").exits(6);
    host.run("list --baseline none").exits(0);
    host.run("mlx5_0/1 disable --baseline /saved")
        .exits(2)
        .sends_nothing();
}

#[test]
fn an_empty_default_file_is_no_baseline_and_an_empty_named_one_is_refused() {
    let mut host = pod::healthy();
    host.write_file(BASELINE, "");
    host.run("mlx5_0 check").exits(0).omits("baseline");
    host.run(&format!("mlx5_0 check --baseline {BASELINE}"))
        .exits(2)
        .complains(&["it has no nodes"]);
}

#[test]
fn a_bad_or_unreadable_default_file_stops_what_rests_on_it_and_no_rescue() {
    let saved = pod::healthy().run("discover").stdout;
    let cut_short = &saved[..saved.find("caguid").unwrap()];
    for cause in ["cut short", "permission denied"] {
        let mut host = pod::healthy();
        match cause {
            "cut short" => host.write_file(BASELINE, cut_short),
            _ => host.break_path(BASELINE, libc::EACCES),
        }
        for command in READERS {
            host.run(command).exits(2).sends_nothing().complains(&[
                BASELINE,
                cause,
                "--baseline none",
            ]);
        }
        host.run("all enable --wait --at-least 10")
            .exits(0)
            .complains(&["ignoring", BASELINE]);
        for command in ["discover", "mlx5_0/1", "list"] {
            host.run(command).exits(0).omits("baseline");
        }
    }
}

#[test]
fn the_files_of_ibnetdiscover_serve_when_joined() {
    let mut host = pod::healthy();
    let maps = ["mlx5_0", "mlx5_8"].map(|device| {
        let words = ["ibnetdiscover", "-gf", "-C", device].map(str::as_bytes);
        host.run_with(|system| ibps::run(system, &words)).stdout
    });
    host.write_file(BASELINE, maps.concat().replace('\n', "\r\n"));
    for command in READERS {
        host.run(command).exits(0);
    }
}

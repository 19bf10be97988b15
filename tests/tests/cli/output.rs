//! The two-ended view, its diagnosis, and the streams.

use crate::support::*;

const HOSTILE: &[u8] = b"a\"b\\c\x1b[2J\r\n\x07\x7f\xc2\x9b\xff\xe2\x82 \xc3\xa9";

#[test]
fn the_peer_is_shown_with_no_manager() {
    for (target, peer) in [
        ("-D 0,1,3 2", "h2"),
        ("-D 0,1 3", "s2"),
        ("mlx5_0/2", "s1"),
        ("-D 0,1,3,2 1", "s2"),
    ] {
        unmanaged()
            .run(target)
            .exits(0)
            .prints(&[peer, "Init", "subnet manager"]);
    }
}

#[test]
fn a_silent_peer_is_a_remark() {
    let mut host = managed();
    host.fabric[H2].quirks.silent = true;
    host.run("3 2")
        .exits(0)
        .prints(&["Active"])
        .mentions(&["answer"]);
}

#[test]
fn a_remote_adapter_is_not_asked_to_forward() {
    managed()
        .run("-P 1 6 1")
        .exits(0)
        .prints(&["h2", "path"])
        .that("no probe", |outcome| {
            outcome.mads.iter().all(|mad| mad.fate == Fate::Answered(0))
        });
}

#[test]
fn the_last_line_diagnoses() {
    type Cause = fn(&mut Fabric);
    let cases: [(Cause, &[&str]); 5] = [
        (|fabric| fabric.disable(S2.port(2)), &["disabled", "enable"]),
        (|fabric| fabric.pull(S2.port(2)), &["cable"]),
        (|fabric| fabric.disable(H2.port(1)), &["far end"]),
        (
            |fabric| fabric.set_managers(Health::Dead),
            &["subnet manager"],
        ),
        (
            |fabric| fabric[H2.port(1)].enable_speeds(Speed::Qdr.and_below()),
            &["40 Gb/s", "100 Gb/s"],
        ),
    ];
    for (cause, words) in cases {
        let mut host = managed();
        host.fabric.retrain(S2.port(2));
        cause(&mut host.fabric);
        host.fabric.settle();
        let mut outcome = host.run("3 2").exits(0);
        outcome.stdout = outcome.stdout.rsplit("\n\n").next().unwrap().into();
        outcome.prints(words);
    }
}

#[test]
fn the_suggested_retrain_mends_a_slow_link() {
    let mut host = demo::host();
    let outcome = host
        .run("14 12")
        .exits(0)
        .prints(&["100 Gb/s", "200 Gb/s", "leaf-3", "node07"]);
    host.run(suggestion(&outcome.stdout))
        .exits(0)
        .prints(&["HDR"]);
    assert_eq!(host.fabric[demo::LEAF.port(12)].speed(), Speed::Hdr);
}

#[test]
fn the_suggested_enable_reaches_the_same_port() {
    for target in [
        "mlx4_0/2",
        "-C mlx4_0 -P 2 2 5",
        "-D 0,2 5",
        "-G 0xf45214030000b000 5",
    ] {
        let mut host = pr847::healthy();
        let port = if target == "mlx4_0/2" {
            pr847::LOCAL.port(2)
        } else {
            pr847::SWITCH_B.port(5)
        };
        host.fabric
            .connect(pr847::SWITCH_B.port(5), pr847::SWITCH_B.port(6));
        host.fabric.disable(port);
        let outcome = host.run(target).exits(0);
        changes(
            &mut host,
            suggestion(&outcome.stdout),
            port,
            &["DISABLED", "RETRAINED"],
        );
    }
}

#[test]
fn a_port_that_is_down_shows_no_rate() {
    let mut host = managed();
    host.fabric.pull(H1.port(1));
    host.run("mlx5_0/1").exits(0).omits("100 Gb/s");
}

#[test]
fn a_change_shows_old_and_new() {
    managed()
        .run("mlx5_0/1 lid 77 mtu 5")
        .exits(0)
        .prints(&["LID 4 -> 77", "MTU 4"]);
    managed()
        .run("3 2 speed qdr")
        .exits(0)
        .prints(&["EDR", "QDR"]);
}

#[test]
fn a_query_fits_80_by_24() {
    for description in [&b"node"[..], &[b'W'; 64], &[0xff; 64]] {
        for &top in Speed::ALL {
            for command in [
                "-D 0,1 2",
                "-D 0,1,2 1",
                "-K mlx5_0/1",
                "-D 0,1 0",
                "-D 0,1 3",
                "list",
                "--help",
            ] {
                let (mut host, port, peer) = chain(top);
                for node in host.fabric.nodes() {
                    host.fabric[node].description = description.into();
                }
                for end in [port, peer] {
                    host.fabric[end].support_widths(0x1f);
                    host.fabric[end].enable_speeds(0b1_1101_1101);
                }
                host.run(command).exits(0).that("80 by 24", |outcome| {
                    let lines = || outcome.stdout.lines().chain(outcome.stderr.lines());
                    lines().count() <= 24 && lines().all(|line| line.chars().count() <= 80)
                });
            }
        }
    }
}

#[test]
fn text_from_the_fabric_is_escaped_everywhere() {
    for command in [
        "3 2",
        "3 2 disable",
        "3 1 disable",
        "--dry-run 3 2 reset",
        "-D 0,1,3,5 1",
        "-d -d 3 2",
        "list",
    ] {
        let mut host = managed();
        for node in host.fabric.nodes() {
            host.fabric[node].description = HOSTILE.into();
        }
        host.run(command)
            .omits("a\"b")
            .that("no control characters", |outcome| {
                outcome
                    .stdout
                    .chars()
                    .chain(outcome.stderr.chars())
                    .all(|c| c == '\n' || !c.is_control())
            });
    }
}

#[test]
fn good_utf8_is_kept() {
    let mut host = managed();
    host.fabric[S2].description = "Zürich-1".into();
    host.run("3 2").exits(0).prints(&["Zürich-1"]);
}

#[test]
fn a_full_disk_is_a_failure() {
    for command in ["list", "3 2", "3 2 disable", "--json 3 2", "--help"] {
        let mut host = managed();
        host.stdout_error = Some(libc::ENOSPC);
        host.run(command).exits(1).complains(&["output"]);
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_does_not_stop_a_change() {
    let mut host = managed();
    host.stdout_error = Some(libc::EPIPE);
    for command in ["list", "3 2", "3 2 reset --wait"] {
        host.run(command)
            .that("silence", |outcome| outcome.stderr.is_empty());
    }
    assert!(host.fabric[S2.port(2)].is_up() && host.fabric[S2.port(2)].retrains == 1);
}

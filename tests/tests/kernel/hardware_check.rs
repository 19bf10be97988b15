//! `scripts/hardware-check`, under busybox's shell and beside Debian's tools.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::connectx8;
use ibps_tests::model::scenes::incumbent::{self, H1};
use ibps_tests::model::{Counter, Host, Outcome, Phys, Planes, State};

use crate::expect;

const CHECK: &str = "hardware-check /tmp/report";

fn one_port() -> Host {
    let mut host = incumbent::managed();
    host.device("mlx5_0").ports.truncate(1);
    host
}

#[track_caller]
fn assert_verdicts(outcome: &Outcome, code: u8, lines: &[&str]) {
    let has = |line: &&str| outcome.stdout.contains(line);
    assert!(outcome.code == code && lines.iter().all(has), "{outcome:?}");
}

#[test]
fn it_sends_only_gets_and_reports_traces_but_no_keys() {
    let mut host = one_port();
    for port in host.fabric.ports().collect::<Vec<_>>() {
        if port == host.fabric.end_port(port) {
            host.fabric.protect(port, 0x5eed_5eed_5eed_5eed, 2);
        }
    }
    host.fabric.managers[0].key = 0x5eed_5eed_5eed_5eed;
    host.fabric.set_count(H1.port(1), Counter::RcvErrors, 77);
    host.fabric.set_count(H1.port(1), Counter::LinkDowned, 300);
    let mut guest = Guest::new(host);
    let outcome = guest.run(&format!(
        "mkdir /etc/infiniband-diags
        echo m_key=0x5eed5eed5eed5eed >/etc/infiniband-diags/ibdiag.conf; {CHECK}"
    ));
    let tools = ["ibstat", "ibportstate", "ibnetdiscover", "perfquery"];
    for tool in tools {
        assert_verdicts(&outcome, 0, &[&format!("same     {tool}")]);
    }
    assert!(outcome.sets().is_empty(), "{outcome:?}");

    let report = guest.run("cat /tmp/report").stdout;
    for words in [
        "same     ibstat",
        "Linux 6.1",
        "attribute 0x15",
        "mlx5_0/board_id=MT_0000000223\n",
        "mlx5_0/ports/1/pkeys/0=0xffff\n",
        "mlx5_0/ports/1/counters/port_rcv_errors=77\n",
        "/issm0/ibdev=mlx5_0\n",
        "! 0181 0101",
    ] {
        assert!(report.contains(words), "no {words:?} in:\n{report}");
    }
    let key_in_decimal = 0x5eed_5eed_5eed_5eed_u64.to_string();
    assert!(!report.contains("5eed") && !report.contains(&key_in_decimal));
}

#[test]
fn it_notices_a_tool_that_disagrees() {
    let mut guest = Guest::new(one_port());
    let outcome = guest.run(&format!(
        r#"for tool in ibstat ibportstate ibnetdiscover perfquery; do
            printf '#!/bin/sh\n/usr/sbin/%s "$@" | sed "s/0$/9/; s/ 4 / 9 /"\n' $tool >/tmp/$tool
            chmod +x /tmp/$tool
        done; PATH=/tmp:$PATH {CHECK}"#
    ));
    for tool in ["ibstat", "ibportstate", "ibnetdiscover", "perfquery"] {
        assert_verdicts(&outcome, 1, &[&format!("DIFFERS  {tool}")]);
    }
}

#[test]
fn it_changes_the_sacrificed_port_alone_and_never_compares_ibps_with_itself() {
    let mut guest = Guest::new(incumbent::managed());
    let outcome = guest.run(&format!(
        "PATH=/opt/ibps:$PATH {CHECK} --sacrifice mlx5_0/2"
    ));
    let lines = [
        "skipped  ibstat, which is ibps",
        "same     sysfs says Disabled",
        "ok       ibps mlx5_0/2 reset --until active",
    ];
    assert_verdicts(&outcome, 0, &lines);
    let subjects: Vec<_> = outcome.sets().iter().map(|set| set.subject).collect();
    assert_eq!(subjects, [Some(H1.port(2)); 3]);
    assert_eq!(guest.host.fabric[H1.port(2)].state(), State::Active);
}

#[test]
fn a_signal_does_not_leave_the_sacrificed_port_disabled() {
    let mut guest = Guest::new(one_port());
    // This ibps sends the signal itself, straight after the disable.
    let outcome = guest.run(&format!(
        r#"printf '#!/bin/sh\n/bin/ibps "$@"; case $* in *disable) kill $PPID; esac\n' >/tmp/ibps
        chmod +x /tmp/ibps; IBPS=/tmp/ibps PATH=/opt/ibps:$PATH {CHECK} --sacrifice mlx5_0/1"#
    ));
    assert_eq!((outcome.code, outcome.sets().len()), (1, 2), "{outcome:?}");
    assert_ne!(guest.host.fabric[H1.port(1)].phys(), Phys::Disabled);
    expect(&guest.run("cat /tmp/report"), 0, "ibps list");
}

#[test]
fn it_reaches_each_plane_of_a_multi_plane_adapter() {
    let mut guest = Guest::on_6_12(connectx8::booted(Planes::Independent));
    let outcome = guest.run(&format!("ibps all add-smi && {CHECK}"));
    for words in ["ok       ibps mlx5_0/1\n", "ok       ibps smi0/4\n"] {
        assert!(outcome.stdout.contains(words), "{outcome:?}");
    }
    assert!(outcome.sets().is_empty(), "{outcome:?}");
}

#[test]
fn bad_words_are_refused_before_anything_is_sent() {
    let mut host = incumbent::managed();
    host.fabric.disable(H1.port(2));
    let mut guest = Guest::new(host);
    for (words, cause) in [
        ("--sacrifice", "needs DEV/PORT"),
        ("--sacrifice all", "not one of: mlx5_0/1 mlx5_0/2"),
        ("--sacrifice 'mlx5_0/1 mlx5_0/2'", "not one of"),
        ("--sacrifice mlx5_0/2", "no link"),
        ("--sacrifice mlx5_0/1 /none/report", "cannot write"),
        ("--force", "unknown option"),
        ("/tmp/a /tmp/b", "two reports"),
        ("/etc/passwd", "exists"),
    ] {
        let outcome = guest.run(&format!("hardware-check {words}"));
        expect(&outcome, 2, cause);
        assert!(outcome.mads.is_empty(), "{outcome:?}");
    }
}

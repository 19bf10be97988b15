//! Each way in which a host can be incomplete, and the command that mends it.

use crate::support::*;

const COMMANDS: [&str; 4] = [
    "mlx5_0/1 reset",
    "-D 0 1",
    "3 2",
    "-G 0x0002c90300001001 1 enable",
];

#[track_caller]
fn all_fail(host: &mut Host, words: &[&str]) {
    for command in COMMANDS {
        host.run(command).exits(1).sends_sets(0).complains(words);
    }
}

#[test]
fn no_sysfs() {
    let mut host = managed();
    host.break_path("/sys/class", libc::ENOENT);
    all_fail(&mut host, &["mount", "sysfs"]);
}

#[test]
fn no_adapter_driver() {
    for umad_loaded in [false, true] {
        let mut host = Host::new(Fabric::new());
        host.umad_loaded = umad_loaded;
        all_fail(&mut host, &["driver", "modprobe", "mlx5_ib"]);
        host.run("list").exits(1).complains(&["driver"]);
    }
}

#[test]
fn no_ib_umad() {
    let mut host = managed();
    host.umad_loaded = false;
    all_fail(&mut host, &["modprobe ib_umad"]);
}

#[test]
fn no_device_node() {
    let mut host = managed();
    host.break_path("/dev/infiniband", libc::ENOENT);
    all_fail(&mut host, &["mknod", "/dev/infiniband/umad0 c 231 0"]);
    host.device("mlx5_0").ports[1].umad = 70;
    host.run("mlx5_0/2")
        .exits(1)
        .complains(&["/dev/infiniband/umad70 c 511 6"]);
}

#[test]
fn no_permission() {
    let mut host = managed();
    host.break_path("/dev/infiniband", libc::EACCES);
    all_fail(&mut host, &["permission", "root"]);

    let mut host = managed();
    host.device("mlx5_0")
        .ports
        .iter_mut()
        .for_each(|port| port.smi = Smi::Forbidden);
    all_fail(&mut host, &["permission"]);
}

#[test]
fn a_port_that_cannot_be_opened_gives_way_only_where_it_could_not_be_meant() {
    for errno in [libc::ENOENT, libc::ENXIO, libc::EACCES, libc::EPERM] {
        let mut host = managed();
        host.break_path("/dev/infiniband/umad0", errno);
        host.run("3 2").exits(0);
        host.run("3 2 disable")
            .gets_refused()
            .complains(&["-C mlx5_0 -P 1", "-C mlx5_0 -P 2"]);
        changes(&mut host, "-P 2 3 2 disable", S2.port(2), &["DISABLED"]);
        changes(
            &mut host,
            "-G 0x0002c9030000b000 3 disable",
            S2.port(3),
            &["DISABLED"],
        );
    }
}

#[test]
fn a_hand_made_node_for_another_port_is_noticed() {
    let mut host = managed();
    // As if the node's minor number were the other port's.
    host.write_file("/sys/class/infiniband_mad/umad0/port", "2\n");
    host.write_file("/sys/class/infiniband_mad/umad1/port", "1\n");
    host.run("mlx5_0/1 disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["umad1"]);
}

#[test]
fn a_local_smp_that_is_never_answered_has_a_deadline() {
    let mut host = managed();
    host.device("mlx5_0").ports[0].smi = Smi::NeverAnswers;
    host.run("mlx5_0/1 disable")
        .exits(1)
        .complains(&["answer"])
        .that("an end within ten seconds", |outcome| {
            outcome.elapsed_ms < 10_000
        });
}

#[test]
fn a_slow_driver_is_waited_for() {
    let mut host = managed();
    host.device("mlx5_0").ports[0].smi = Smi::Slow(900);
    changes(
        &mut host,
        "-t 300 mlx5_0/1 disable",
        H1.port(1),
        &["DISABLED"],
    )
    .sends_sets(1);
}

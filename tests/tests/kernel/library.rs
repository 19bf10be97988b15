//! umad-sys against the kernel, through `tests/guest/umad-probe.rs`, whose exit code is an errno.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::{connectx8, incumbent};
use ibps_tests::model::{Planes, wire};
use umad_sys::{Errno, netlink};

use crate::expect;

#[track_caller]
fn assert_errno(guest: &mut Guest, command: &str, errno: Errno) {
    let outcome = guest.run(command);
    assert_eq!(Errno(outcome.code.into()), errno, "{command}: {outcome:?}");
}

#[test]
fn add_smi_gives_each_error_that_it_documents() {
    let mut host = connectx8::booted(Planes::Independent);
    host.attach_virtual_function("mlx5_1", 0x77_0000);
    let mut guest = Guest::on_6_12(host);
    let unprivileged = "su nobody -c '/usr/bin/umad-probe add-smi mlx5_0 smi0'";
    assert_errno(&mut guest, unprivileged, Errno::EPERM);
    for (words, errno) in [
        ("mlx5 smi0", Errno::ENODEV),
        ("mlx5_1 smi0", netlink::NOT_MULTI_PLANE),
        ("mlx5_0 mlx5_1", netlink::NAME_TAKEN),
        ("mlx5_0 fifteen-letters", Errno(0)),
        ("mlx5_0 smi1", netlink::HAS_ONE),
    ] {
        assert_errno(&mut guest, &format!("umad-probe add-smi {words}"), errno);
    }
    let ports = guest.run("echo $(ls /sys/class/infiniband/fifteen-letters/ports)");
    expect(&ports, 0, "1 2 3 4\n");
    drop(guest);

    let mut old = Guest::new(connectx8::booted(Planes::Independent));
    assert_errno(
        &mut old,
        "umad-probe add-smi mlx5_0 smi0",
        netlink::OLD_KERNEL,
    );
}

#[test]
fn a_vendor_class_needs_its_oui() {
    let mut guest = Guest::new(incumbent::managed());
    for (words, errno) in [
        ("vendor mlx5_0", Errno(0)),
        ("vendor mlx5_1", Errno::ENODEV),
        ("vendor-without-oui mlx5_0", Errno::EINVAL),
    ] {
        assert_errno(&mut guest, &format!("umad-probe {words}"), errno);
    }
}

#[test]
fn a_trap_is_received_with_its_source() {
    let mut guest = Guest::new(incumbent::managed());
    guest.start("umad-probe trap mlx5_0");
    guest.run_aside("until [ -e /tmp/ready ]; do sleep 0.1; done");
    guest.receive_smp(
        0x0102,
        &wire::request(wire::CLASS_LID_ROUTED, 0x05, 0x02, 0),
    );
    expect(&guest.finish(), 0, "method 5 from 258\n");
}

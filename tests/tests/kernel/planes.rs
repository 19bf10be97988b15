//! Multi-plane adapters and virtual functions, on Linux 6.12 unless a test says otherwise.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::connectx8::{self, LEAVES, LOCAL};
use ibps_tests::model::scenes::incumbent;
use ibps_tests::model::{Phys, Planes, Port, Smi, Speed, State};

use crate::{expect, unprivileged};

fn devices(guest: &mut Guest) -> String {
    guest
        .run("echo $(ls /sys/class/infiniband)")
        .stdout
        .trim()
        .into()
}

#[track_caller]
fn assert_every_plane(guest: &Guest, holds: impl Fn(&Port) -> bool) {
    for plane in 1..=4 {
        let port = &guest.host.fabric[LOCAL.port(plane)];
        assert!(holds(port), "plane {plane}: {port:?}");
    }
}

#[test]
fn the_test_adapter_is_multi_plane_as_mlx5_is() {
    let mut guest = Guest::on_6_12(connectx8::booted(Planes::Independent));
    expect(&guest.run("uname -r"), 0, "6.12.");
    let parent = guest.run("smpquery -C mlx5_0 -P 1 -D nodeinfo 0");
    assert!(parent.code != 0 && parent.mads.is_empty(), "{parent:?}");
    let mask = "echo $(($(cat /sys/class/infiniband/mlx5_0/ports/1/cap_mask) & 0x400))";
    expect(&guest.run(mask), 0, "1024");

    expect(&guest.run("umad-probe add-smi mlx5_0 smi0"), 0, "");
    expect(&guest.run("rdma dev show smi0"), 0, "smi0");
    // It has no SA agent, without which Debian's tools do not start.
    let debians = guest.run("smpquery -C smi0 -P 1 -D nodeinfo 0");
    expect(&debians, 255, "client_register for mgmt 3 failed");
    for plane in 1..=4 {
        let leaf = guest.run(&format!("ibps -C smi0 -D 0,{plane} 3"));
        expect(&leaf, 0, &format!("leaf-p{plane}"));
    }
}

#[test]
fn a_stranded_host_is_active_after_add_smi_and_enable() {
    for (ibps, planes) in [
        ("ibps", Planes::Independent),
        ("ibps", Planes::Coupled),
        ("ibps-core", Planes::Independent),
    ] {
        let mut guest = Guest::on_6_12(connectx8::stranded(planes));
        let enable = format!("{ibps} mlx5_0/1 enable --until active");
        expect(&guest.run(&enable), 1, "ibps mlx5_0 add-smi");
        assert_eq!(devices(&mut guest), "mlx5_0");

        let added = guest.run(&format!("{ibps} mlx5_0 add-smi"));
        expect(&added, 0, "smi0");
        assert!(added.sets().is_empty(), "{added:?}");
        expect(&guest.run(&enable), 0, "Active");
        assert_every_plane(&guest, |plane| plane.state() == State::Active);
        expect(&guest.run("ibstat mlx5_0 1"), 0, "State: Active");
    }
}

#[test]
fn the_five_operations_reach_every_plane() {
    let mut guest = Guest::on_6_12(connectx8::booted(Planes::Independent));
    expect(&guest.run("ibps all add-smi"), 0, "");
    let operate = |guest: &mut Guest, words: &str| {
        let outcome = guest.run(&format!("ibps {words}"));
        expect(&outcome, 0, "");
        guest.host.fabric.settle();
        outcome
    };
    expect(&operate(&mut guest, "mlx5_0/1 query"), 0, "XDR");
    operate(&mut guest, "mlx5_0/1 disable");
    assert_every_plane(&guest, |plane| plane.phys() == Phys::Disabled);
    operate(&mut guest, "mlx5_0/1 enable");
    assert_every_plane(&guest, |plane| plane.state() == State::Active);
    operate(&mut guest, "mlx5_0/1 speed xdr");
    let retrains = guest.host.fabric[LOCAL.port(1)].retrains;
    operate(&mut guest, "mlx5_0/1 reset");
    assert_every_plane(&guest, |plane| plane.retrains == retrains + 1);
    assert_every_plane(&guest, |plane| plane.speed() == Speed::Xdr);

    // One plane alone, and a switch by a LID that only a directed route reaches.
    for (address, port) in [("smi0/2", LOCAL.port(2)), ("21 2", LEAVES[0].port(2))] {
        let outcome = operate(&mut guest, &format!("{address} disable"));
        let is_alone = outcome.sets().iter().all(|set| set.subject == Some(port));
        assert!(is_alone, "{outcome:?}");
        assert_eq!(guest.host.fabric[port].phys(), Phys::Disabled);
    }
}

#[test]
fn add_smi_is_harmless_to_repeat_and_picks_a_free_name() {
    let mut host = connectx8::booted(Planes::Independent);
    let second = host
        .fabric
        .add_multi_plane("second", 0x77_0000, 2, Planes::Coupled);
    host.attach_without_smi("mlx5_1", second);
    // Enough to take the kernel's list of devices over several datagrams.
    for number in 0..40 {
        let plain = host
            .fabric
            .add_adapter("plain", 0x1000 + 16 * number, 1, Speed::Edr);
        host.attach(&format!("smi{}", number * 10), plain);
    }
    host.devices.rotate_left(2);
    let mut guest = Guest::on_6_12(host);
    let count = "ls /sys/class/infiniband | wc -l";
    for (command, total) in [
        ("mlx5_0 add-smi", "43"),
        ("mlx5_0 add-smi", "43"),
        ("all add-smi", "44"),
        ("all add-smi", "44"),
    ] {
        let outcome = guest.run(&format!("ibps {command} >&2 && {count}"));
        expect(&outcome, 0, total);
    }
    let siblings = guest.run("cd /sys/class/infiniband; echo mlx5_?/device/infiniband/smi*");
    let expected = "mlx5_0/device/infiniband/smi1 mlx5_1/device/infiniband/smi2";
    expect(&siblings, 0, expected);
}

#[test]
fn add_smi_waits_for_a_late_adapter() {
    let mut host = connectx8::booted(Planes::Independent);
    host.devices[0].added_at_ms = host.fabric.now_ms() + 2000;
    let mut guest = Guest::on_6_12(host);
    expect(&guest.run("ibps all add-smi --wait=200"), 0, "smi0");
    assert_eq!(devices(&mut guest), "mlx5_0 smi0");
}

#[test]
fn each_reason_why_add_smi_fails_has_its_message() {
    let mut guest = Guest::on_6_12(connectx8::booted(Planes::Independent));
    expect(&guest.run(&unprivileged("mlx5_0 add-smi")), 1, "root");
    assert_eq!(devices(&mut guest), "mlx5_0");
    drop(guest);

    let mut guest = Guest::on_6_12(incumbent::managed());
    expect(&guest.run("ibps mlx5_0 add-smi"), 1, "multi-plane");
    expect(&guest.run("ibps all add-smi"), 0, "");
    assert_eq!(devices(&mut guest), "mlx5_0");
    drop(guest);

    let mut old = Guest::new(connectx8::booted(Planes::Independent));
    expect(&old.run("ibps mlx5_0 add-smi"), 1, "6.11");
    drop(old);
    expect(
        &Guest::new(incumbent::managed()).run("ibps all add-smi"),
        0,
        "",
    );
}

/// mlx5 lets a virtual function register on QP0, and then fails its SMPs.
#[test]
fn a_virtual_function_is_read_from_sysfs_and_never_changed() {
    for (smi, cause) in [(Smi::Refused, "virtual function"), (Smi::Absent, "no QP0")] {
        let mut host = incumbent::managed();
        host.attach_virtual_function("mlx5_1", 0x77_0000).ports[0].smi = smi;
        host.attach_virtual_function("mlx5_2", 0).ports[0].smi = smi;
        let mut guest = Guest::on_6_12(host);
        for words in ["Active", "sysfs", cause] {
            expect(&guest.run("ibps mlx5_1/1"), 0, words);
        }
        expect(&guest.run("ibps mlx5_1/1 --until active"), 0, "Active");
        expect(&guest.run("ibps mlx5_2/1"), 0, "GUID");
        let disable = guest.run("ibps mlx5_1/1 disable");
        expect(&disable, 1, cause);
        assert!(disable.sets().is_empty(), "{disable:?}");
        expect(&guest.run("ibps mlx5_1 add-smi"), 1, "");
        expect(&guest.run("ibps all add-smi"), 0, "");
        // It cannot send SMPs, so it makes no target ambiguous.
        expect(&guest.run("ibps 3 2 disable"), 0, "");
    }
}

//! The recorded hosts on Linux 6.12, as root and as a user who can read only sysfs.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::recorded;
use ibps_tests::model::{Outcome, Speed};

use crate::{expect, unprivileged};

fn with_and_without_privilege(guest: &mut Guest, words: &str) -> [Outcome; 2] {
    [format!("ibps {words}"), unprivileged(words)].map(|script| guest.run(&script))
}

#[track_caller]
fn both_exit(guest: &mut Guest, words: &str, code: u8) {
    for outcome in with_and_without_privilege(guest, words) {
        assert_eq!(outcome.code, code, "{words}: {outcome:?}");
    }
}

#[test]
fn a_b200_has_eight_rails_and_nvlink_stands_in_for_none() {
    let mut guest = Guest::on_6_12(recorded::b200());
    for list in with_and_without_privilege(&mut guest, "list") {
        assert_eq!(
            list.stdout.matches("it manages NVLink").count(),
            4,
            "{list:?}"
        );
    }
    both_exit(&mut guest, "check --at-least 8", 0);
    both_exit(&mut guest, "all enable --until active", 0);
    let managers = guest.run("ibps sm");
    assert!(
        managers.code == 0 && !managers.stdout.contains("gpu01"),
        "{managers:?}"
    );
    for rail in &guest.host.rails()[..4] {
        guest.host.fabric.pull(rail.planes[0]);
    }
    both_exit(&mut guest, "check --at-least 8", 6);
}

#[test]
fn a_gb300_is_judged_by_every_plane() {
    let mut host = recorded::gb300_with_ring();
    // The kernel makes the SMI devices itself, and the guest's driver has no Ethernet.
    host.devices.truncate(4);
    let mut guest = Guest::on_6_12(host);
    expect(&guest.run("ibps list"), 0, "ibps mlx5_3 add-smi");
    expect(&guest.run("ibps all add-smi"), 0, "smi3");
    let rate = guest.run("cat /sys/class/infiniband/smi2/ports/3/rate");
    expect(&rate, 0, "200 Gb/sec (1X XDR)");
    both_exit(&mut guest, "check --at-least 4", 0);
    both_exit(&mut guest, "smi0 check", 0);
    expect(&guest.run("ibps sm"), 0, "Master");

    let plane = guest.host.rails()[2].planes[2];
    guest.host.fabric.pull(plane);
    both_exit(&mut guest, "check", 6);
}

#[test]
fn a_guests_virtual_function_is_its_rail() {
    let mut guest = Guest::on_6_12(recorded::guest());
    both_exit(&mut guest, "check", 0);
    both_exit(&mut guest, "all enable --until active", 0);
    for outcome in with_and_without_privilege(&mut guest, "mlx5_0/1 reset") {
        assert!(
            outcome.code == 1 && !outcome.stderr.contains("add-smi"),
            "{outcome:?}"
        );
    }
    let cable = guest.host.rails()[0].planes[0];
    guest.host.fabric.cap(cable, Speed::Edr);
    guest.host.fabric.settle();
    both_exit(&mut guest, "check", 4);
    both_exit(&mut guest, "check --rate 200", 6);
}

#[test]
fn a_request_goes_in_the_default_partition_wherever_its_key_is() {
    let mut guest = Guest::new(recorded::tenant());
    expect(&guest.run("ibps mlx5_0/1 counters"), 0, "either end");
}

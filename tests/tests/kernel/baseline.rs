//! A baseline that root saves, and that any user checks the host against.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::pod;

use crate::{expect, unprivileged};

#[test]
fn a_saved_baseline_passes_a_spare_port_and_fails_a_dead_rail_with_no_root() {
    let mut guest = Guest::new(pod::healthy());
    let check = unprivileged("check");
    expect(&guest.run(&check), 6, "");
    let save = "mkdir -p /etc/ibps && ibps discover > /etc/ibps/baseline";
    let saved = guest.run(save);
    let passes = [guest.run(&check), guest.run("ibps check")];
    let core = guest.run("ibps-core check");
    guest.host.fabric.pull(pod::adapter(1, 3));
    guest.host.fabric.settle();
    let dead_rail = guest.run(&check);
    // The guest is shared, so the file goes before anything can fail.
    guest.run("rm -r /etc/ibps");

    expect(&saved, 0, "");
    for outcome in &passes {
        expect(outcome, 0, "10 of 10 ports pass");
    }
    expect(&core, 2, "lacks baselines");
    let names_it = dead_rail.stdout.starts_with("mlx5_3/1: ");
    assert!(dead_rail.code == 6 && names_it, "{dead_rail:?}");
}

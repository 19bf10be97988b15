//! Images made by the real dracut and initramfs-tools, booted to their rescue shells.

use ibps_tests::kernel::Guest;
use ibps_tests::model::State;
use ibps_tests::model::scenes::pr847::{self, LOCAL};

/// Types a command that must succeed, and returns what the console showed.
fn succeed(guest: &mut Guest, command: &str) -> String {
    // The quotes keep the echo of the command from matching.
    let screen = guest.converse(&format!("{command}; echo status $? e''nd\n"), " end");
    assert!(screen.ends_with("status 0 end"), "{command}:\n{screen}");
    screen
}

fn rescue(tool: &str, kernel_arguments: &str, prompt: &str) {
    let mut guest = Guest::rescue(tool, kernel_arguments, pr847::stranded());
    guest.converse("", prompt);
    succeed(&mut guest, "test -d /sys/module/ib_umad");
    succeed(&mut guest, "/start-relay");
    guest.plug_in();

    assert!(succeed(&mut guest, "ibps").contains("Disabled"));
    succeed(&mut guest, "ibps mlx4_0/1 enable --until active");
    assert_eq!(guest.host.fabric[LOCAL.port(1)].state(), State::Active);

    assert!(succeed(&mut guest, "ibstat mlx4_0 1").contains("Base lid: 38"));
    assert!(succeed(&mut guest, "ibportstate -D 0 1").contains("LinkState:...."));
    succeed(&mut guest, "modprobe -a mlx5_ib ib_mthca ib_qib");
    succeed(&mut guest, "modprobe mlx4_core && udevadm settle");
    succeed(&mut guest, "test -d /sys/module/mlx4_ib");
}

#[test]
fn dracut() {
    rescue(
        "dracut",
        "root=/dev/none rd.shell rd.break=initqueue",
        ":/# ",
    );
}

#[test]
fn initramfs_tools() {
    rescue("initramfs-tools", "break=premount", "(initramfs) ");
}

//! Images made by the real dracut and initramfs-tools, booted to their rescue shells and roots.
//!
//! The one with systemd has Linux 6.12, the core build and a multi-plane adapter.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::{connectx8, pr847};
use ibps_tests::model::{Host, Phys, Planes, PortId, Record, State};

const ROOT: &str = "root=/dev/vda rootfstype=ext4 ro fsck.mode=skip rd.skipfsck";

/// What the root shows of the kernel's log.
const ACTIVE: &str = "ibmodel: a port is Active";
const NETWORK: &str = "the network starts";
const MOUNTED: &str = "(vda): mounted";
const ROOT_STARTED: &str = "The root has started.";

struct Image {
    tool: &'static str,
    /// A host whose only port is disabled.
    stranded: fn() -> Host,
    /// The parameters for a rescue shell, and the prompts up to its own.
    shell: (&'static str, &'static [&'static str]),
}

fn mlx4_with_one_port() -> Host {
    let mut host = pr847::stranded();
    host.device("mlx4_0").ports.truncate(1);
    host
}

const INITRAMFS_TOOLS: Image = Image {
    tool: "initramfs-tools",
    stranded: mlx4_with_one_port,
    shell: ("break=premount", &["(initramfs) "]),
};

const DRACUT: Image = Image {
    tool: "dracut",
    stranded: mlx4_with_one_port,
    shell: ("rd.shell rd.break=initqueue", &[":/# "]),
};

const DRACUT_SYSTEMD: Image = Image {
    tool: "dracut-systemd",
    stranded: || connectx8::stranded(Planes::Independent),
    shell: (
        "rd.shell rd.break=initqueue SYSTEMD_SULOGIN_FORCE=1",
        &["to continue): ", "# "],
    ),
};

impl Image {
    fn boot(&self, parameters: &str, host: Host) -> Guest {
        Guest::rescue(self.tool, &format!("{ROOT} {parameters}"), host)
    }

    fn heals_a_late_adapter(&self) {
        let mut guest = self.boot("ibps.wait=600", (self.stranded)());
        guest.converse("", "ibps: waiting up to 600 s");
        // Long enough for an image that did not wait to reach its root.
        guest.host.devices[0].added_at_ms = guest.host.fabric.now_ms() + 4000;
        guest.plug_in();
        let screen = guest.converse("", ROOT_STARTED);
        assert!(screen.contains("ibps: InfiniBand is Active"), "{screen}");
        let [active, network, mounted] = [ACTIVE, NETWORK, MOUNTED].map(|event| screen.find(event));
        let is_first = active.is_some() && active < network && active < mounted;
        assert!(is_first, "{screen}");
        for plane in planes(&guest.host) {
            assert_eq!(guest.host.fabric[plane].state(), State::Active);
        }
    }

    fn goes_on_without_a_cable_and_past_a_bad_parameter(&self) {
        let mut host = (self.stranded)();
        for plane in planes(&host) {
            host.fabric.pull(plane);
        }
        let mut guest = self.boot("ibps.wait=8 ibps.at_least=many", host);
        guest.plug_in();
        let screen = guest.converse("", ROOT_STARTED);
        for words in [
            "ibps: ignoring ibps.at_least=many",
            "Polling",
            "cable",
            "not Active after 8 s; the boot goes on",
            NETWORK,
        ] {
            assert!(screen.contains(words), "no {words:?} in:\n{screen}");
        }
    }

    /// Boots with no parameter of ours, works in the rescue shell, and lets the boot go on.
    fn sends_nothing_unasked(&self, host: Host, work: impl FnOnce(&mut Guest)) {
        let (parameters, prompts) = self.shell;
        let mut guest = self.boot(parameters, host);
        guest.plug_in();
        for (keys, prompt) in ["", "\n"].iter().zip(prompts) {
            guest.converse(keys, prompt);
        }
        assert_no_smps(&guest);
        succeed(&mut guest, "test -d /sys/module/ib_umad");
        assert!(succeed(&mut guest, "ibps").contains("Disabled"));
        work(&mut guest);

        let port = planes(&guest.host)[0];
        assert_eq!(guest.host.fabric[port].state(), State::Active);
        guest.host.fabric.disable(port);
        guest.host.fabric.log.clear();
        let screen = guest.converse("exit\n", ROOT_STARTED);
        assert!(!screen.contains("ibps: "), "{screen}");
        assert_no_smps(&guest);
        assert_eq!(guest.host.fabric[port].phys(), Phys::Disabled);
    }
}

/// The kernel asks the SA questions of its own whenever a port becomes Active.
#[track_caller]
fn assert_no_smps(guest: &Guest) {
    let log = &guest.host.fabric.log;
    assert!(log.iter().all(Record::is_sa), "{log:?}");
}

fn planes(host: &Host) -> Vec<PortId> {
    host.fabric.planes_of(host.devices[0].ports[0].port)
}

/// Types a command that must succeed, and returns what the console showed.
fn succeed(guest: &mut Guest, command: &str) -> String {
    // The quotes keep the echo of the command from matching.
    let screen = guest.converse(&format!("{command}; echo status $? e''nd.\n"), " end.");
    assert!(screen.ends_with("status 0 end."), "{command}:\n{screen}");
    screen
}

fn rescue_by_hand(guest: &mut Guest) {
    succeed(guest, "ibps mlx4_0/1 enable --until active");
    assert!(succeed(guest, "ibstat mlx4_0 1").contains("Base lid: 38"));
    assert!(succeed(guest, "ibportstate -D 0 1").contains("LinkState:...."));
    assert!(succeed(guest, "ibstatus").contains("4: ACTIVE"));
    assert!(succeed(guest, "ibnetdiscover").contains("switch-a"));
    succeed(guest, "modprobe -a mlx5_ib ib_mthca ib_qib");
    succeed(guest, "modprobe mlx4_core && udevadm settle");
    succeed(guest, "test -d /sys/module/mlx4_ib");
}

#[test]
fn dracut() {
    DRACUT.sends_nothing_unasked(pr847::stranded(), rescue_by_hand);
}

#[test]
fn initramfs_tools() {
    INITRAMFS_TOOLS.sends_nothing_unasked(pr847::stranded(), rescue_by_hand);
}

#[test]
fn dracut_with_systemd() {
    DRACUT_SYSTEMD.sends_nothing_unasked((DRACUT_SYSTEMD.stranded)(), |guest| {
        succeed(guest, "test -e /has-initqueue");
        succeed(guest, "ibps mlx5_0 add-smi");
        succeed(guest, "ibps mlx5_0/1 enable --until active");
    });
}

#[test]
fn each_image_heals_a_late_adapter_before_the_network_and_the_root() {
    for image in [INITRAMFS_TOOLS, DRACUT, DRACUT_SYSTEMD] {
        println!("{}", image.tool);
        image.heals_a_late_adapter();
    }
}

#[test]
fn each_image_boots_on_without_a_cable_and_past_a_bad_parameter() {
    for image in [INITRAMFS_TOOLS, DRACUT, DRACUT_SYSTEMD] {
        println!("{}", image.tool);
        image.goes_on_without_a_cable_and_past_a_bad_parameter();
    }
}

//! Images made by the real dracut and initramfs-tools, booted to their rescue shells and roots.
//!
//! The one with systemd has Linux 6.12, the core build and a multi-plane adapter.

use std::process::Command;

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

    /// The adapter appears that long after the wait began, and the disk 5 s after its link.
    fn heals_a_late_adapter_and_mounts_the_root_behind_it(&self, parameters: &str, late_ms: u64) {
        let parameters = format!("ibps.wait=600 modprobe.blacklist=virtio_blk {parameters}");
        let mut guest = self.boot(&parameters, (self.stranded)());
        guest.converse("", "ibps: waiting up to 600 s");
        guest.host.devices[0].added_at_ms = guest.host.fabric.now_ms() + late_ms;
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

/// initramfs-tools gives the root 30 s. With `panic=`, it ends the guest rather than offer a shell.
#[test]
fn initramfs_tools_mounts_a_root_that_appears_5_s_after_a_link_that_took_over_30_s() {
    INITRAMFS_TOOLS.heals_a_late_adapter_and_mounts_the_root_behind_it("panic=1", 31_000);
}

#[test]
fn dracut_heals_a_late_adapter_before_the_network_and_the_root() {
    DRACUT.heals_a_late_adapter_and_mounts_the_root_behind_it("", 4000);
}

#[test]
fn systemd_gives_the_root_its_whole_timeout_after_the_wait() {
    let parameters = "rd.timeout=5 rd.shell=0 rd.emergency=reboot";
    DRACUT_SYSTEMD.heals_a_late_adapter_and_mounts_the_root_behind_it(parameters, 4000);
}

/// The files of an image that are there for ibps, by their last names.
fn our_files(tool: &str, variant: &str) -> Vec<String> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/guest/build-rescue");
    let build = Command::new(script).args([tool, variant]).output().unwrap();
    let files = String::from_utf8_lossy(&build.stdout);
    let is_whole = build.status.success() && files.lines().any(|file| file == "init");
    assert!(is_whole, "{build:?}");
    let marks = ["ibps", "ibstat", "umad", "mlx", "ib_mthca", "ib_qib"];
    let is_ours = |file: &&str| marks.iter().any(|mark| file.contains(mark));
    let name = |file: &str| file.rsplit('/').next().unwrap().to_owned();
    files.lines().filter(is_ours).map(name).collect()
}

#[test]
fn an_image_that_is_built_as_kdump_would_has_nothing_of_ours() {
    for tool in ["dracut", "initramfs-tools"] {
        assert_eq!(our_files(tool, "kdump"), [""; 0], "{tool}");
    }
}

#[test]
fn a_strictly_host_only_image_has_no_driver_that_the_host_does_not_use() {
    let files = our_files("dracut", "strict");
    assert!(files.iter().any(|file| file == "ibps-wait"), "{files:?}");
    for driver in ["mlx5_ib", "mlx4_ib", "ib_mthca", "ib_qib"] {
        let is_loaded = std::path::Path::new("/sys/module").join(driver).exists();
        let is_in_image = files.iter().any(|file| file.starts_with(driver));
        assert!(is_loaded || !is_in_image, "{files:?}");
    }
}

#[test]
fn each_image_boots_on_without_a_cable_and_past_a_bad_parameter() {
    for image in [INITRAMFS_TOOLS, DRACUT, DRACUT_SYSTEMD] {
        println!("{}", image.tool);
        image.goes_on_without_a_cable_and_past_a_bad_parameter();
    }
}

//! A Linux host with adapters on the model fabric, as the command line sees it.

mod device;
mod extras;
mod kinds;
mod mini;
mod outcome;
mod pause;
mod pci;
mod sysfs;
mod system;
mod umad;

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ibps::{Errno, System};

pub use self::device::{Device, DevicePort, Function, Smi};
pub use self::kinds::{Interface, Rail};
pub use self::outcome::Outcome;
pub use self::pci::{Driver, Pci, Pcie};
use super::Fabric;

/// A host. It outlives the commands that are run on it.
pub struct Host {
    /// What its adapters are plugged into.
    pub fabric: Fabric,
    /// Its RDMA devices, in the order in which they were added.
    pub devices: Vec<Device>,
    /// Whether `ib_umad` is loaded.
    pub umad_loaded: bool,
    /// Until this time `ib_umad` is not loaded, whatever `umad_loaded` says.
    pub umad_at_ms: u64,
    /// The network interfaces of its devices.
    pub interfaces: Vec<Interface>,
    /// Whether the kernel knows the request for an SMI device, as from Linux 6.11.
    pub has_sub_devices: bool,
    /// Whether commands may open umad devices and read vital product data.
    pub is_root: bool,
    /// Whether commands have CAP_NET_ADMIN.
    pub has_net_admin: bool,
    /// From that request to the device node. The umad entry in sysfs comes half way.
    pub udev_ms: u64,
    /// How many umad devices a command may open before it gets `EMFILE`.
    pub open_limit: usize,
    /// Whether stdout and stderr are terminals.
    pub terminal: bool,
    /// The error of every write to stdout: `ENOSPC` for `/dev/full`, `EPIPE` for a closed pipe.
    pub stdout_error: Option<i32>,
    /// The lines that will be typed at prompts.
    pub typed: VecDeque<String>,
    /// The environment.
    pub variables: BTreeMap<String, String>,
    /// A command that makes more calls than this is taken to hang, and panics.
    pub call_limit: u64,
    /// Files and errors that take the place of the generated ones.
    overrides: BTreeMap<String, Result<Vec<u8>, Errno>>,
    /// When signals arrive, in order.
    interrupts: VecDeque<u64>,
    pauses: Vec<(pause::Start, u64)>,
    process: Process,
}

/// The state of the command that is running.
#[derive(Default)]
struct Process {
    outcome: Outcome,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    /// The file that has taken the place of stdout.
    output_file: Option<String>,
    catches_interrupts: bool,
    umad: umad::Files,
}

/// Unwinds out of a command that a signal kills.
struct Killed;

impl Host {
    /// A host with `ib_umad` loaded and no devices yet.
    pub fn new(fabric: Fabric) -> Self {
        Self {
            fabric,
            devices: Vec::new(),
            umad_loaded: true,
            umad_at_ms: 0,
            interfaces: Vec::new(),
            has_sub_devices: true,
            is_root: true,
            has_net_admin: true,
            udev_ms: 60,
            open_limit: usize::MAX,
            terminal: false,
            stdout_error: None,
            typed: VecDeque::new(),
            variables: BTreeMap::new(),
            call_limit: 5_000_000,
            overrides: BTreeMap::new(),
            interrupts: VecDeque::new(),
            pauses: Vec::new(),
            process: Process::default(),
        }
    }

    /// Creates a file, or replaces the content of one in sysfs.
    pub fn write_file(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.overrides.insert(path.into(), Ok(content.into()));
    }

    /// Makes a file, a device node, or a directory and all below it, give an error.
    ///
    /// With `ENOENT` it is also left out of its directory.
    pub fn break_path(&mut self, path: &str, errno: i32) {
        self.overrides.insert(path.into(), Err(Errno(errno)));
    }

    /// Undoes [`Host::write_file`] or [`Host::break_path`].
    pub fn restore_path(&mut self, path: &str) {
        self.overrides.remove(path);
    }

    /// Sends SIGINT when that much time has passed.
    pub fn interrupt_after(&mut self, delay_ms: u64) {
        self.interrupts.push_back(self.fabric.now_ms() + delay_ms);
        self.interrupts.make_contiguous().sort_unstable();
    }

    /// Runs `ibps` with these space-separated arguments. A final `> FILE` is as in a shell.
    pub fn run(&mut self, command: &str) -> Outcome {
        if let Some((command, path)) = command.split_once(" > ") {
            self.write_file(path, "");
            let mut outcome = self.run(command);
            self.write_file(path, std::mem::take(&mut outcome.stdout));
            return outcome;
        }
        self.run_words(&command.split_whitespace().collect::<Vec<_>>())
    }

    /// Runs `ibps` with exactly these arguments.
    pub fn run_words(&mut self, words: &[impl AsRef<[u8]>]) -> Outcome {
        let mut arguments = vec![&b"ibps"[..]];
        arguments.extend(words.iter().map(AsRef::as_ref));
        self.run_with(|system| ibps::run(system, &arguments))
    }

    /// Runs a program as one process: its descriptors, output and counts start afresh.
    pub fn run_with(&mut self, program: impl FnOnce(&mut dyn System) -> u8) -> Outcome {
        self.process = Process::default();
        self.fabric.log.clear();
        let start = self.fabric.now_ms();
        let code = catch_unwind(AssertUnwindSafe(|| program(self))).unwrap_or_else(|cause| {
            if cause.is::<Killed>() {
                130
            } else {
                resume_unwind(cause)
            }
        });
        self.interrupts.clear();
        self.pauses.clear();
        let Process {
            outcome,
            stdout,
            stderr,
            ..
        } = std::mem::take(&mut self.process);
        Outcome {
            code,
            stdout: String::from_utf8(stdout).expect("stdout is UTF-8"),
            stderr: String::from_utf8(stderr).expect("stderr is UTF-8"),
            mads: std::mem::take(&mut self.fabric.log),
            elapsed_ms: self.fabric.now_ms() - start,
            ..outcome
        }
    }
}

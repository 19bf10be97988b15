//! Debian's kernels under QEMU, with their own `ib_core` and `ib_umad`, cabled to the model fabric.
//!
//! The model stays in the test's process. A test-only driver in the guest (`tests/guest/`) shows
//! the model host's devices as adapters, and relays their packets. One boot of a kernel serves every
//! test of a process, one at a time.
//!
//! ```no_run
//! use ibps_tests::kernel::Guest;
//! use ibps_tests::model::{Phys, scenes::incumbent};
//!
//! let mut guest = Guest::new(incumbent::managed());
//! let outcome = guest.run("ibps -D 0,1 3 disable");
//! assert_eq!(outcome.code, 0, "{outcome:?}");
//! assert_eq!(guest.host.fabric[incumbent::S1.port(3)].phys(), Phys::Disabled);
//! ```
//!
//! | In the guest | Is |
//! |---|---|
//! | `ibps`, `ibps-core`, `ibps-mini` | The static builds |
//! | `/opt/ibps/ibportstate`, `/opt/ibps/ibstat` | Links to the first |
//! | `/usr/bin/ibps` | What dpkg installed from our package |
//! | `ibps-wait`, `hardware-check` | Our scripts |
//! | `ibnetdiscover`, `ibportstate`, `ibstat`, `perfquery`, `smpquery`, `strace`, `rdma` | Debian's |
//! | `peak-memory COMMAND...` | Prints the command's peak KiB on stderr |
//! | `send-table RETRIES` | Sends its input to LID 1 through the kernel's RMPP |
//! | `node_records`, `nodes` | The examples of umad-sys and mad-core that read an SA table |
//! | `umad-probe WORDS` | Makes a call of umad-sys, and exits with its errno |
//! | The rest | busybox |
//!
//! Of the [`Host`], the guest follows the fabric, the devices and their [`Smi`](crate::model::Smi)
//! behaviour. Files, modules, signals and the SMI device of a multi-plane adapter are the real
//! kernel's: use the shell. The model's clock keeps real time during a command, and stands still
//! between two.

mod frame;
mod machine;
mod relay;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use frame::Frame;
use machine::{Channel, Image, Machine};
pub use relay::Administrator;
use relay::Relay;

use crate::model::{Host, Outcome};

/// Generous, since it is there to end hangs and not to judge speed.
const TIME_LIMIT: Duration = Duration::from_secs(480);

/// Undoes what a test may have done, while the guest has no adapters.
const TIDY: &str = "rm -rf /tmp/* /dev/infiniband /etc/infiniband-diags
    ! test -d /sys/module/rdma_rxe || rmmod rdma_rxe dummy
    test -d /sys/module/ib_umad || modprobe ib_umad";

/// The machines between two tests, by kernel.
type Idle = BTreeMap<&'static str, Machine>;

/// Its lock also keeps guests from competing for processors.
static IDLE: Mutex<Idle> = Mutex::new(BTreeMap::new());

/// A running kernel whose adapters are a model host's.
pub struct Guest {
    /// The model. What a test changes here reaches the guest before the next command.
    pub host: Host,
    relay: Relay,
    /// Present until the guest is dropped.
    machine: Option<Machine>,
    idle: MutexGuard<'static, Idle>,
    /// Its kernel, if the machine is to serve other tests.
    shared_as: Option<&'static str>,
    synced: bool,
    /// The model's time when the running command began.
    started_ms: Option<u64>,
}

impl Guest {
    /// Waits for the shared guest on Linux 6.1, booting it if need be, and plugs in the host's devices.
    ///
    /// A thread must drop one guest before it asks for another.
    pub fn new(host: Host) -> Self {
        Self::shared("amd64", host)
    }

    /// The same on Linux 6.12, where a multi-plane adapter can be given its SMI device.
    pub fn on_6_12(host: Host) -> Self {
        Self::shared("6.12-amd64", host)
    }

    fn shared(kernel: &'static str, host: Host) -> Self {
        let mut guest = Self::with_machine(host, Some(kernel), |idle| {
            idle.remove(kernel).unwrap_or_else(|| {
                let image = Image::build("build", kernel);
                Machine::boot(&image, "console=ttyS0 panic=-1 panic_on_warn=1")
            })
        });
        let tidied = guest.run_aside(TIDY);
        assert_eq!(tidied.code, 0, "{tidied:?}");
        guest
    }

    /// Boots an image of `tests/guest/build-rescue`, to be driven by its console alone.
    pub fn rescue(tool: &str, kernel_arguments: &str, host: Host) -> Self {
        Self::with_machine(host, None, |_| {
            let image = Image::build("build-rescue", tool);
            Machine::boot(&image, &format!("console=ttyS0 {kernel_arguments}"))
        })
    }

    /// Boots Debian's arm64 kernel, with busybox, the aarch64 `ibps` and `ibps-mini`, and each
    /// of those with `-armv7`.
    pub fn on_arm(host: Host) -> Self {
        Self::with_machine(host, None, |_| {
            Machine::boot(&Image::build("build", "arm64"), "console=ttyAMA0 panic=-1")
        })
    }

    fn with_machine(
        host: Host,
        shared_as: Option<&'static str>,
        machine: impl FnOnce(&mut Idle) -> Machine,
    ) -> Self {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let mut relay = Relay::default();
        relay.unplugged = true;
        Self {
            host,
            relay,
            machine: Some(machine(&mut idle)),
            idle,
            shared_as,
            synced: false,
            started_ms: None,
        }
    }

    /// Runs a shell script to its end. The outcome has its code, output, MADs and time.
    pub fn run(&mut self, script: &str) -> Outcome {
        self.start(script);
        self.finish()
    }

    /// Starts a shell script, which makes progress while the guest is being served.
    pub fn start(&mut self, script: &str) {
        self.plug_in();
        self.host.fabric.log.clear();
        self.started_ms = Some(self.host.fabric.now_ms());
        self.send_script(Channel::Shell, script);
    }

    /// Serves the guest until the model fits a condition.
    pub fn serve_until(&mut self, mut condition: impl FnMut(&Host) -> bool) {
        self.serve(|guest| {
            let ended = guest.take_outcome(Channel::Shell);
            assert!(ended.is_none(), "the script ended first: {ended:?}");
            condition(&guest.host).then_some(())
        });
    }

    /// Serves the guest until the script that was started ends.
    pub fn finish(&mut self) -> Outcome {
        let outcome = self.serve(|guest| guest.take_outcome(Channel::Shell));
        // The script's last packets may be behind its outcome.
        self.sync();
        let started_ms = self.started_ms.take().expect("a script was started");
        Outcome {
            mads: std::mem::take(&mut self.host.fabric.log),
            elapsed_ms: self.host.fabric.now_ms() - started_ms,
            ..outcome
        }
    }

    /// Runs a script in a second shell: beside one that was started, or before the first, when
    /// the adapters have yet to be plugged in.
    pub fn run_aside(&mut self, script: &str) -> Outcome {
        self.send_script(Channel::SideShell, script);
        self.serve(|guest| guest.take_outcome(Channel::SideShell))
    }

    /// Hands the first adapter's port 1 an SMP that it did not ask for.
    pub fn receive_smp(&mut self, source_lid: u16, mad: &[u8; 256]) {
        let frame = Frame {
            port: 1,
            lid: source_lid,
            ..Frame::new(frame::WIRE, 0, mad)
        };
        self.machine().send(Channel::Relay, &frame.encode());
    }

    /// Replaces the model's SA.
    pub fn set_administrator(&mut self, administrator: Administrator) {
        self.relay.administrator = Some(administrator);
    }

    /// Brings the guest's adapters up to date with the model. Starting a script does this.
    pub fn plug_in(&mut self) {
        self.relay.unplugged = false;
        self.sync();
    }

    /// Types on the console, and returns what it shows up to and including `end`.
    pub fn converse(&mut self, keys: &str, end: &str) -> String {
        self.machine().send(Channel::Console, keys.as_bytes());
        self.serve(|guest| {
            let screen = guest.machine().received(Channel::Console);
            let at = screen
                .windows(end.len())
                .position(|text| text == end.as_bytes())?;
            let shown: Vec<u8> = screen.drain(..at + end.len()).collect();
            Some(String::from_utf8_lossy(&shown).into())
        })
    }

    fn machine(&mut self) -> &mut Machine {
        self.machine.as_mut().expect("the guest is alive")
    }

    fn send_script(&mut self, shell: Channel, script: &str) {
        let line = script.replace('\\', r"\\").replace('\n', r"\n") + "\n";
        self.machine().send(shell, line.as_bytes());
    }

    fn take_outcome(&mut self, shell: Channel) -> Option<Outcome> {
        let received = self.machine().received(shell);
        let text = String::from_utf8_lossy(received).into_owned();
        let [code, stdout, stderr, ""] = text.split('\0').collect::<Vec<_>>()[..] else {
            return None;
        };
        received.clear();
        Some(Outcome {
            code: code.parse().expect("an exit status"),
            stdout: stdout.into(),
            stderr: stderr.into(),
            ..Outcome::default()
        })
    }

    fn send_news(&mut self) {
        let news = self.relay.news(&self.host);
        let bytes: Vec<u8> = news.iter().flat_map(Frame::encode).collect();
        if !bytes.is_empty() {
            self.machine().send(Channel::Relay, &bytes);
        }
    }

    /// Waits until the guest has acted on all that the model has done.
    fn sync(&mut self) {
        self.send_news();
        let request = Frame::new(frame::SYNC, 0, &[]).encode();
        self.machine().send(Channel::Relay, &request);
        self.serve(|guest| std::mem::take(&mut guest.synced).then_some(()));
    }

    /// Relays packets until `result` has one.
    fn serve<T>(&mut self, mut result: impl FnMut(&mut Self) -> Option<T>) -> T {
        let (began, began_ms) = (Instant::now(), self.host.fabric.now_ms());
        loop {
            self.send_news();
            if let Some(result) = result(self) {
                return result;
            }
            let (is_hung, machine) = (began.elapsed() > TIME_LIMIT, self.machine());
            assert!(!is_hung, "the guest hangs:\n{}", machine.console());

            let now_ms = self.host.fabric.now_ms();
            let wait_ms = self.relay.next_reply_ms().map_or(20, |due| due - now_ms);
            self.machine()
                .listen(Duration::from_millis(wait_ms.min(20)));
            if self.started_ms.is_some() || self.shared_as.is_none() {
                let elapsed_ms = began.elapsed().as_millis() as u64;
                self.host.fabric.advance_to(began_ms + elapsed_ms);
            }
            let received = self.machine().received(Channel::Relay);
            let whole = received.len() - received.len() % frame::SIZE;
            let bytes: Vec<u8> = received.drain(..whole).collect();
            for frame in bytes.chunks(frame::SIZE).map(Frame::decode) {
                match frame.kind {
                    frame::SYNC => self.synced = true,
                    frame::LOCAL | frame::WIRE => self.relay.transmit(&mut self.host, frame),
                    kind => panic!("the guest sent a frame of kind {kind}"),
                }
            }
        }
    }
}

impl Drop for Guest {
    /// Leaves the machine for the next test, unless it may be in the middle of something.
    fn drop(&mut self) {
        let is_at_rest = self.started_ms.is_none() && !std::thread::panicking();
        if let Some(kernel) = self.shared_as.filter(|_| is_at_rest) {
            self.relay.unplugged = true;
            self.sync();
            let machine = self.machine.take().expect("the guest is alive");
            self.idle.insert(kernel, machine);
        }
    }
}

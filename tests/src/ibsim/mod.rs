//! Runs programs against Debian's `ibsim` fabric simulator, and OpenSM on it.
//!
//! ```no_run
//! use ibps_tests::ibsim::{SMALL_FABRIC, Simulator};
//!
//! let mut fabric = Simulator::start(SMALL_FABRIC);
//! fabric.run_opensm_once("sm");
//! let node = fabric.run("h1", "smpquery", &["-D", "nodedesc", "0,1"]);
//! assert!(node.stdout.contains("leaf 1"), "{node:?}");
//! ```
//!
//! A missing tool, a program that overruns its time limit and a dead simulator all panic.

pub mod bench;
mod process;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

pub use process::{Output, Running, built, ibps_binary, output_within};

/// Two switches and four adapters. Node names are for [`Simulator::run`] and the console.
///
/// | Node | GUID | Cables | Path from `h1` |
/// |---|---|---|---|
/// | `h1` | 0x0002c90300001000 | ports 1 and 2 to `s1` ports 1 and 2 | `0` |
/// | `s1` | 0x0002c90300100000 | port 3 to `s2` port 1 | `0,1` |
/// | `s2` | 0x0002c90300200000 | | `0,1,3` |
/// | `h2` | 0x0002c90300002000 | to `s2` port 2 | `0,1,3,2` |
/// | `h3` | 0x0002c90300003000 | ports 1 and 2 to `s2` ports 3 and 4 | `0,1,3,3` |
/// | `sm` | 0x0002c90300004000 | to `s1` port 4 | `0,1,4` |
///
/// An adapter's port GUID is its node GUID plus the port number. The switches have 8 ports, every
/// link is 4X EDR, and no port has a LID until OpenSM has run.
pub const SMALL_FABRIC: &str = include_str!("small-fabric.topology");

/// Generous, since tests share few cores. It is there to end hangs, not to judge speed.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

const PROMPT: &[u8] = b"sim> ";

/// A simulator with its own sockets and scratch directory. Dropping it removes them all.
///
/// It also ends with the thread that started it, so that a killed test leaves nothing running.
pub struct Simulator {
    opensm: Option<Running>,
    ibsim: Running,
    console_output: Receiver<Vec<u8>>,
    name: String,
    directory: PathBuf,
}

impl Simulator {
    /// Starts a simulator on the text of a topology file.
    pub fn start(topology: &str) -> Self {
        Self::start_with(topology, &[])
    }

    /// Like [`start`](Self::start), with more arguments for `ibsim`: `-I` allows duplicate GUIDs,
    /// and `-N`, `-S` and `-P` raise its limits on nodes, switches and ports.
    pub fn start_with(topology: &str, arguments: &[&str]) -> Self {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let serial = STARTED.fetch_add(1, Ordering::Relaxed);
        let name = format!("ibps-sim-{}-{serial}", std::process::id());
        let directory = env::temp_dir().join(&name);
        fs::create_dir_all(&directory).expect("create the scratch directory");
        fs::write(directory.join("topology"), topology).expect("write the topology");

        let mut ibsim = Running::spawn(
            Command::new("ibsim")
                .args(arguments)
                .args(["-s", "topology"])
                .current_dir(&directory)
                .env("IBSIM_SOCKNAME", &name)
                .env_remove("IBSIM_SERVER_NAME")
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(File::create(directory.join("ibsim.log")).expect("create ibsim's log")),
        );
        let mut stdout = ibsim.0.stdout.take().expect("stdout is piped");
        let (sender, console_output) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stdout.read(&mut buffer) {
                if sender.send(buffer[..length].to_vec()).is_err() {
                    break;
                }
            }
        });
        let simulator = Self {
            opensm: None,
            ibsim,
            console_output,
            name,
            directory,
        };
        simulator.read_to_prompt();
        simulator
    }

    /// The scratch directory, in which programs run.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Gives one console command, such as `Unlink "s1"[3]` or `Dump "h2"`, and returns its output.
    pub fn console(&mut self, command: &str) -> String {
        let stdin = self.ibsim.0.stdin.as_mut().expect("stdin is piped");
        stdin
            .write_all(format!("{command}\n").as_bytes())
            .expect("ibsim is still running");
        self.read_to_prompt()
    }

    /// Sets one of a port's counts, such as `PortCounters.SymbolErrorCounter`.
    pub fn set_count(&mut self, node: &str, port: u8, field: &str, value: u64) {
        let said = self.console(&format!(
            r#"PerformanceSet "{node}"[{port}] {field}={value}"#
        ));
        assert!(said.contains("has been set"), "{field}: {said}");
    }

    /// Runs a program attached to `node`, for at most [`TIME_LIMIT`].
    pub fn run(&self, node: &str, program: impl AsRef<OsStr>, arguments: &[&str]) -> Output {
        output_within(self.command(node, program).args(arguments), TIME_LIMIT)
    }

    /// Runs [`ibps_binary`] attached to `node`.
    pub fn ibps(&self, node: &str, arguments: &[&str]) -> Output {
        self.run(node, ibps_binary(), arguments)
    }

    /// What Debian's `smpquery` reads of a port of [`SMALL_FABRIC`]. It asks on the node itself, so needs no link.
    pub fn port_info(&self, node: &str, port: u8) -> String {
        // Unless the local port is named, a disabled one cannot be opened. A switch has only port 0.
        let own_port = if node.starts_with('s') && node != "sm" {
            "0"
        } else {
            "1"
        };
        let output = self.run(
            node,
            "smpquery",
            &[
                "-KD",
                "-C",
                "ibsim0",
                "-P",
                own_port,
                "portinfo",
                "0",
                &port.to_string(),
            ],
        );
        assert_eq!(output.code, Some(0), "{output:?}");
        output.stdout
    }

    /// The simulator's own account of every port's state, width and speed.
    pub fn link_states(&mut self) -> Vec<String> {
        let dump = self.console("Dump");
        let ports = dump.lines().filter(|line| line.contains('/'));
        ports.map(String::from).collect()
    }

    /// A command that will run attached to `node`, to adjust and give to [`output_within`].
    pub fn command(&self, node: &str, program: impl AsRef<OsStr>) -> Command {
        // Debian puts the diagnostics in /usr/sbin, which an ordinary user's PATH lacks.
        let path = format!("{}:/usr/sbin", env::var("PATH").unwrap_or_default());
        let mut command = Command::new(program);
        command
            .current_dir(&self.directory)
            .env("PATH", path)
            .env("LD_PRELOAD", shim())
            .env("IBSIM_SOCKNAME", &self.name)
            .env("SIM_HOST", node)
            .env_remove("IBSIM_SERVER_NAME");
        command
    }

    /// Starts OpenSM on `node`, and returns once the subnet is up.
    pub fn start_opensm(&mut self, node: &str) {
        self.stop_opensm();
        let mut opensm = Running::spawn(
            self.opensm_command(node)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        let deadline = Instant::now() + TIME_LIMIT;
        while !self.log("opensm.log").contains("SUBNET UP") {
            let is_running = matches!(opensm.0.try_wait(), Ok(None));
            assert!(
                is_running && Instant::now() < deadline,
                "OpenSM did not bring the subnet up:\n{}",
                self.log("opensm.log")
            );
            thread::sleep(Duration::from_millis(20));
        }
        self.opensm = Some(opensm);
    }

    /// Kills OpenSM, if it runs. The fabric keeps its LIDs and routes.
    pub fn stop_opensm(&mut self) {
        self.opensm = None;
    }

    /// Lets OpenSM configure the fabric from `node` and exit: LIDs work, but no SA answers.
    pub fn run_opensm_once(&mut self, node: &str) {
        self.run_opensm_within(node, TIME_LIMIT);
    }

    /// Like [`run_opensm_once`](Self::run_opensm_once), for a fabric that takes longer to route.
    pub fn run_opensm_within(&mut self, node: &str, limit: Duration) {
        self.stop_opensm();
        let output = output_within(self.opensm_command(node).arg("--once"), limit);
        let log = self.log("opensm.log");
        assert!(log.contains("SUBNET UP"), "{output:?}\n{log}");
    }

    fn opensm_command(&self, node: &str) -> Command {
        // An earlier run's "SUBNET UP" must not be taken for this one's.
        let log = self.directory.join("opensm.log");
        fs::write(&log, "").expect("empty OpenSM's log");
        let mut command = self.command(node, "opensm");
        command
            .env("OSM_CACHE_DIR", &self.directory)
            .env("OSM_TMP_DIR", &self.directory)
            .args(["-d2", "-f"])
            .arg(log)
            .arg("--dump_files_dir")
            .arg(&self.directory);
        command
    }

    fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.directory.join(name)).unwrap_or_default()).into()
    }

    fn read_to_prompt(&self) -> String {
        let mut text = Vec::new();
        while !text.ends_with(PROMPT) {
            match self.console_output.recv_timeout(TIME_LIMIT) {
                Ok(more) => text.extend(more),
                Err(error) => panic!(
                    "ibsim gave no prompt ({error}):\n{}{}",
                    String::from_utf8_lossy(&text),
                    self.log("ibsim.log")
                ),
            }
        }
        String::from_utf8_lossy(&text[..text.len() - PROMPT.len()]).into()
    }
}

impl Drop for Simulator {
    fn drop(&mut self) {
        self.stop_opensm();
        self.ibsim.end();
        let _ = fs::remove_dir_all(&self.directory);
    }
}

/// The value on the first `Name:....value` line of a diagnostic tool's output.
pub fn field<'a>(text: &'a str, name: &str) -> &'a str {
    text.lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
        .unwrap_or_else(|| panic!("no {name} in:\n{text}"))
        .trim_start_matches('.')
}

/// The library that redirects umad and sysfs calls to the simulator.
///
/// The loader only warns of a missing one, and the program would then reach real adapters.
pub fn shim() -> PathBuf {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    [&multiarch, "/usr/lib64", "/usr/lib"]
        .iter()
        .map(|directory| Path::new(directory).join("umad2sim/libumad2sim.so"))
        .find(|path| path.exists())
        .expect("libumad2sim.so is missing: install Debian's ibsim-utils")
}

//! The fabric with its server running, and the programs that attach to it.

use std::{
    env,
    ffi::OsStr,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU32, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use ibps_tests::ibsim::{Output, Running, TIME_LIMIT, output_within, shim};
use mad_core::types::PortState;

use crate::{
    fabric::{CABLES, Fabric},
    server::Server,
};

/// The directed route from `host` to port 1 of `target`.
pub(crate) const TARGET: &str = "0,1,3";

pub(crate) struct Subnet {
    opensm: Option<Running>,
    fabric: Arc<Mutex<Fabric>>,
    name: String,
    directory: PathBuf,
}

impl Subnet {
    pub(crate) fn new() -> Self {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let serial = STARTED.fetch_add(1, Ordering::Relaxed);
        let name = format!("ibps-agent-{}-{serial}", std::process::id());
        let directory = env::temp_dir().join(&name);
        fs::create_dir_all(&directory).expect("create the scratch directory");
        let fabric = Arc::new(Mutex::new(Fabric::new()));
        fabric.lock().unwrap().tick();
        let (mut server, served) = (Server::new(&name), Arc::downgrade(&fabric));
        thread::spawn(move || {
            while let Some(fabric) = served.upgrade() {
                server.serve(&fabric);
            }
        });
        Self {
            opensm: None,
            fabric,
            name,
            directory,
        }
    }

    /// A subnet that OpenSM has configured and left.
    pub(crate) fn configured() -> Self {
        let subnet = Self::new();
        output_within(subnet.opensm_command("").arg("--once"), TIME_LIMIT);
        subnet
            .fabric()
            .node("sm")
            .board
            .abilities
            .mask
            .set_is_sm(false);
        assert!(subnet.is_active(), "{}", subnet.log());
        subnet
    }

    pub(crate) fn fabric(&self) -> MutexGuard<'_, Fabric> {
        self.fabric.lock().unwrap()
    }

    pub(crate) fn lid(&self, node: &str, port: u8) -> String {
        self.fabric().port(node, port).lid().to_string()
    }

    pub(crate) fn is_active(&self) -> bool {
        let mut fabric = self.fabric();
        let mut states = CABLES.iter().map(|&(node, port)| fabric.port(node, port));
        states.all(|port| port.port_state() == PortState::ACTIVE)
    }

    /// Writes a file where the programs run.
    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.directory.join(name), text).expect("write to the scratch directory");
    }

    /// Runs a program on `host`.
    pub(crate) fn run(&self, program: impl AsRef<OsStr>, arguments: &str) -> Output {
        let mut command = self.command("host", program);
        output_within(command.args(arguments.split_whitespace()), TIME_LIMIT)
    }

    /// The output of a program that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, program: impl AsRef<OsStr>, arguments: &str) -> String {
        let output = self.run(program, arguments);
        assert_eq!(output.code, Some(0), "{arguments}: {output:?}");
        output.stdout
    }

    /// Starts OpenSM on `sm` with these lines of configuration, and waits for the subnet to be up.
    pub(crate) fn start_opensm(&mut self, configuration: &str) {
        let mut command = self.opensm_command(configuration);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        self.opensm = Some(Running::spawn(command.stderr(Stdio::null())));
        self.await_log("SUBNET UP");
    }

    pub(crate) fn stop_opensm(&mut self) {
        self.opensm = None;
    }

    pub(crate) fn log(&self) -> String {
        let log = fs::read(self.directory.join("opensm.log")).unwrap_or_default();
        String::from_utf8_lossy(&log).into()
    }

    /// The lines that OpenSM logged at its level for errors, which is also where it notes each trap.
    pub(crate) fn errors(&self) -> Vec<String> {
        let is_error = |line: &&str| line.contains("] 0x01 ->") || line.contains("ERR ");
        let log = self.log();
        log.lines().filter(is_error).map(String::from).collect()
    }

    #[track_caller]
    pub(crate) fn await_log(&self, text: &str) {
        self.await_that(text, || self.log().contains(text));
    }

    #[track_caller]
    pub(crate) fn await_that(&self, what: &str, holds: impl Fn() -> bool) {
        let deadline = Instant::now() + TIME_LIMIT;
        while !holds() {
            assert!(Instant::now() < deadline, "no {what}:\n{}", self.log());
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn command(&self, node: &str, program: impl AsRef<OsStr>) -> Command {
        let path = format!("{}:/usr/sbin", env::var("PATH").unwrap_or_default());
        let mut command = Command::new(program);
        command
            .current_dir(&self.directory)
            .envs([("PATH", &*path), ("SIM_HOST", node)])
            .env("LD_PRELOAD", shim())
            .env("IBSIM_SOCKNAME", &self.name)
            .env_remove("IBSIM_SERVER_NAME");
        command
    }

    fn opensm_command(&self, configuration: &str) -> Command {
        let files = "log_file opensm.log\ndump_files_dir .\nforce_log_flush TRUE";
        self.write("opensm.conf", &format!("{files}\n{configuration}\n"));
        let mut command = self.command("sm", "opensm");
        command
            .args(["--config", "opensm.conf"])
            .envs(["OSM_CACHE_DIR", "OSM_TMP_DIR"].map(|name| (name, &self.directory)));
        command
    }
}

impl Drop for Subnet {
    fn drop(&mut self) {
        self.stop_opensm();
        let _ = fs::remove_dir_all(&self.directory);
    }
}

//! Child processes that cannot hang a test or outlive it.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// What a program did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The exit code, or `None` if a signal ended it.
    pub code: Option<i32>,
    /// Standard output, with bad UTF-8 replaced.
    pub stdout: String,
    /// Standard error, likewise.
    pub stderr: String,
}

/// A child that is killed when dropped, or when the thread that spawned it ends.
pub struct Running(pub(super) Child);

impl Running {
    /// Starts the command, or panics.
    pub fn spawn(command: &mut Command) -> Self {
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        match command.spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("cannot run {:?}: {error}", command.get_program()),
        }
    }

    pub(super) fn end(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

/// Runs a command with no input and captures its output. Panics if it overruns `limit`.
pub fn output_within(command: &mut Command, limit: Duration) -> Output {
    let deadline = Instant::now() + limit;
    let mut child = Running::spawn(
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
    );
    let stdout = read_in_background(child.0.stdout.take().expect("stdout is piped"));
    let stderr = read_in_background(child.0.stderr.take().expect("stderr is piped"));
    let [stdout, stderr] = [stdout, stderr].map(|text| {
        text.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .unwrap_or_else(|_| panic!("{command:?} ran for more than {limit:?}"))
    });
    let code = child.0.wait().expect("the child is ours").code();
    Output {
        code,
        stdout,
        stderr,
    }
}

fn read_in_background(mut pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).expect("read a child's pipe");
        let _ = sender.send(String::from_utf8_lossy(&bytes).into());
    });
    receiver
}

/// Builds `ibps` against glibc, once a process, and returns its path.
///
/// ibsim's shim is a preloaded library, so it cannot serve the static binary.
pub fn ibps_binary() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| built(&["--package", "ibps", "--bin", "ibps"]))
}

/// Builds the one executable that these arguments of cargo select, and returns its path.
pub fn built(selection: &[&str]) -> PathBuf {
    let build = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .arg("build")
        .args(selection)
        .arg("--message-format=json-render-diagnostics")
        .output()
        .expect("run cargo");
    let errors = String::from_utf8_lossy(&build.stderr);
    assert!(
        build.status.success(),
        "cannot build {selection:?}:\n{errors}"
    );
    String::from_utf8_lossy(&build.stdout)
        .rsplit_once(r#""executable":""#)
        .and_then(|(_, rest)| rest.split_once('"'))
        .map(|(path, _)| path.into())
        .expect("cargo names the executable")
}

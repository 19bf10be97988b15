//! QEMU, and the byte streams that lead into it.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use crate::ibsim::Running;

/// A stream into the guest. All but the console are virtio ports, with these numbers.
#[derive(Clone, Copy)]
pub(super) enum Channel {
    Console = 0,
    Relay = 1,
    Shell = 2,
    SideShell = 3,
}

/// A kernel and an initramfs, as the start of the command that boots them.
#[derive(Clone)]
pub(super) struct Image(Vec<String>);

impl Image {
    /// Runs a script of `tests/guest/`, which prints the command, unless this process already has.
    pub(super) fn build(script: &str, variant: &str) -> Self {
        static BUILT: Mutex<BTreeMap<[String; 2], Image>> = Mutex::new(BTreeMap::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        let image = built.entry([script.into(), variant.into()]);
        image.or_insert_with(|| Self::run(script, variant)).clone()
    }

    fn run(script: &str, variant: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("guest");
        let build = Command::new(folder.join(script))
            .arg(variant)
            .output()
            .expect("run the script");
        let errors = String::from_utf8_lossy(&build.stderr);
        assert!(build.status.success(), "{script} failed:\n{errors}");
        let words = String::from_utf8_lossy(&build.stdout);
        Self(words.lines().map(str::to_owned).collect())
    }
}

pub(super) struct Machine {
    streams: [UnixStream; 4],
    /// What has arrived on each channel and has not been taken.
    received: [Vec<u8>; 4],
    /// QEMU lives for as long as this does.
    _lifeline: mpsc::Sender<()>,
}

impl Machine {
    pub(super) fn boot(image: &Image, kernel_arguments: &str) -> Self {
        static BOOTED: AtomicU32 = AtomicU32::new(0);
        let serial = BOOTED.fetch_add(1, Ordering::Relaxed);
        let mut qemu = Command::new(&image.0[0]);
        qemu.args(&image.0[1..])
            .args(["-nodefaults", "-no-reboot", "-display", "none"])
            .args(["-accel", "tcg", "-m", "1G", "-device", "virtio-serial-pci"])
            .args(["-serial", "chardev:channel0", "-append"])
            .arg(format!(
                "quiet no_timer_check cryptomgr.notests oops=panic {kernel_arguments}"
            ))
            .stdin(Stdio::null());
        let listeners = [0, 1, 2, 3].map(|number| {
            let name = format!("ibps-guest-{}-{serial}-{number}", std::process::id());
            qemu.arg("-chardev")
                .arg(format!("socket,id=channel{number},path={name},abstract=on"));
            if number > 0 {
                qemu.arg("-device").arg(format!(
                    "virtserialport,chardev=channel{number},nr={number}"
                ));
            }
            let address = SocketAddr::from_abstract_name(name).expect("a short name");
            UnixListener::bind_addr(&address).expect("listen for QEMU")
        });

        // A child ends with the thread that started it, and this one must outlive its first test.
        let (lifeline, dropped) = mpsc::channel();
        thread::spawn(move || {
            let _qemu = Running::spawn(&mut qemu);
            let _ = dropped.recv();
        });
        Self {
            streams: listeners.map(|listener| {
                let connects = is_readable(&[listener.as_raw_fd()], super::TIME_LIMIT);
                assert!(connects, "QEMU did not start");
                let (stream, _) = listener.accept().expect("accept QEMU");
                stream.set_nonblocking(true).expect("set a flag");
                stream
            }),
            received: Default::default(),
            _lifeline: lifeline,
        }
    }

    pub(super) fn send(&mut self, channel: Channel, bytes: &[u8]) {
        let stream = &mut self.streams[channel as usize];
        let sent = stream
            .set_nonblocking(false)
            .and_then(|()| stream.set_write_timeout(Some(super::TIME_LIMIT)))
            .and_then(|()| stream.write_all(bytes))
            .and_then(|()| stream.set_nonblocking(true));
        assert!(sent.is_ok(), "the guest is deaf:\n{}", self.console());
    }

    /// Waits at most that long for something to arrive, and collects it.
    pub(super) fn listen(&mut self, limit: Duration) {
        is_readable(&self.streams.each_ref().map(AsRawFd::as_raw_fd), limit);
        let mut stopped = false;
        for (stream, received) in self.streams.iter_mut().zip(&mut self.received) {
            let end = stream.read_to_end(received);
            stopped |= !end.is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        }
        assert!(!stopped, "the guest stopped:\n{}", self.console());
    }

    pub(super) fn received(&mut self, channel: Channel) -> &mut Vec<u8> {
        &mut self.received[channel as usize]
    }

    pub(super) fn console(&self) -> String {
        String::from_utf8_lossy(&self.received[Channel::Console as usize]).into()
    }
}

fn is_readable(descriptors: &[i32], limit: Duration) -> bool {
    let watch = |&fd| libc::pollfd {
        fd,
        events: libc::POLLIN,
        revents: 0,
    };
    let mut watches: Vec<_> = descriptors.iter().map(watch).collect();
    // SAFETY: the pointer and length are those of a live vector.
    unsafe {
        libc::poll(
            watches.as_mut_ptr(),
            watches.len() as _,
            limit.as_millis() as _,
        ) > 0
    }
}

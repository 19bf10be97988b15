//! The clock, signals, the environment and the standard streams, for a program that avoids `std::io`.

use core::ffi::{CStr, c_int};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::{Errno, File, Watch, file, wait};

/// Signals that were caught and have yet to be taken.
static INTERRUPTS: AtomicU32 = AtomicU32::new(0);

/// A standard output stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Standard output.
    Stdout = 1,
    /// Standard error.
    Stderr = 2,
}

impl Output {
    /// Writes all of `bytes`, waiting for a slow reader.
    ///
    /// A second interrupt that has not been taken ends the wait with `EINTR`.
    pub fn write_all(self, bytes: &[u8]) -> Result<(), Errno> {
        write_all(self as c_int, bytes)
    }

    /// Creates or empties a file, and sends the stream there, as a shell's `>` does.
    pub fn redirect(self, path: &CStr) -> Result<(), Errno> {
        let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC | libc::O_NOCTTY;
        // SAFETY: the path is a C string, and `O_CREAT` has its mode.
        let opened = unsafe { libc::open(path.as_ptr(), flags, 0o666) };
        let descriptor = Errno::check(opened as isize)? as c_int;
        // The stream was closed, and the file has taken its place.
        if descriptor == self as c_int {
            return Ok(());
        }
        let file = File(descriptor);
        // SAFETY: it touches no memory, and no `File` owns a standard stream's descriptor.
        Errno::check(unsafe { libc::dup2(file.0, self as c_int) } as isize).map(drop)
    }

    /// Whether the stream is a terminal.
    pub fn is_terminal(self) -> bool {
        // SAFETY: the call touches none of our memory.
        unsafe { libc::isatty(self as c_int) == 1 }
    }
}

fn write_all(descriptor: c_int, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and length are those of a live slice.
        let written = unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) };
        match Errno::check(written) {
            Ok(0) => return Err(Errno::EIO),
            Ok(length) => bytes = bytes.get(length..).unwrap_or_default(),
            Err(Errno::EINTR | Errno::EAGAIN) if INTERRUPTS.load(Relaxed) > 1 => {
                return Err(Errno::EINTR);
            }
            Err(Errno::EINTR) => {}
            // Another program may have left the terminal or pipe non-blocking.
            Err(Errno::EAGAIN) => {
                wait(&mut [Watch::new(descriptor, libc::POLLOUT)], u64::MAX)?;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Milliseconds on a clock that never goes back.
pub fn now_ms() -> u64 {
    // SAFETY: zeros are a valid `timespec`, which is all that the call writes.
    let time: libc::timespec = unsafe {
        let mut time = core::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time);
        time
    };
    time.tv_sec as u64 * 1000 + u64::from(time.tv_nsec as u32 / 1_000_000)
}

/// Sets what a signal does, and returns what it did. Blocking calls are not restarted.
fn set_handler(signal: c_int, handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: zeros are a valid `sigaction`. Callers pass `SIG_IGN`, or `count_interrupt`, which
    // is safe in a signal's context.
    unsafe {
        let mut actions: [libc::sigaction; 2] = core::mem::zeroed();
        let [new, old] = &mut actions;
        new.sa_sigaction = handler;
        libc::sigaction(signal, new, old);
        old.sa_sigaction
    }
}

extern "C" fn count_interrupt(_signal: c_int) {
    INTERRUPTS.fetch_add(1, Relaxed);
}

/// Makes a write to a closed pipe give `EPIPE` instead of ending the process.
pub fn ignore_broken_pipes() {
    set_handler(libc::SIGPIPE, libc::SIG_IGN);
}

/// Makes SIGINT, SIGTERM and SIGHUP count for [`take_interrupt`] instead of ending the process.
///
/// A signal that was being ignored, as under `nohup`, stays ignored.
pub fn catch_interrupts() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        if set_handler(signal, count_interrupt as extern "C" fn(c_int) as _) == libc::SIG_IGN {
            set_handler(signal, libc::SIG_IGN);
        }
    }
}

/// Returns true once for each signal that was caught.
pub fn take_interrupt() -> bool {
    INTERRUPTS
        .fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1))
        .is_ok()
}

/// Shows the value of an environment variable, if it is set, to `visit`.
pub fn variable<T>(name: &CStr, visit: impl FnOnce(&[u8]) -> T) -> Option<T> {
    // SAFETY: the name is a C string. The result is null, or a C string that stays valid until
    // the environment is changed, which itself takes unsafe code.
    unsafe {
        let value = libc::getenv(name.as_ptr());
        (!value.is_null()).then(|| visit(CStr::from_ptr(value).to_bytes()))
    }
}

/// Shows a prompt, reads a line without echo, and returns its length, less the newline.
///
/// It uses the controlling terminal, or else standard input and standard error. The interrupt key
/// gives `EINTR`, and a line that does not fit `EFBIG`.
pub fn read_secret(prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno> {
    match File::open_with(c"/dev/tty", libc::O_RDWR | libc::O_CLOEXEC) {
        Ok(terminal) => converse(terminal.0, terminal.0, prompt, buffer),
        Err(_) => converse(libc::STDIN_FILENO, libc::STDERR_FILENO, prompt, buffer),
    }
}

fn converse(input: c_int, output: c_int, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno> {
    // SAFETY: zeros are a valid `termios`.
    let mut saved: libc::termios = unsafe { core::mem::zeroed() };
    // SAFETY: the call writes one `termios`.
    let is_terminal = unsafe { libc::tcgetattr(input, &mut saved) } == 0;
    // Flushing keeps the rest of an overlong secret from reaching the shell.
    // SAFETY: the call reads one `termios`.
    let apply = |modes: &libc::termios| unsafe { libc::tcsetattr(input, libc::TCSAFLUSH, modes) };
    let interrupt_key = is_terminal.then_some(saved.c_cc[libc::VINTR]);
    if let Some(key) = interrupt_key {
        // The interrupt key ends the line instead of the process, so that echo is restored.
        let mut quiet = saved;
        quiet.c_lflag &= !(libc::ECHO | libc::ISIG);
        quiet.c_cc[libc::VEOL] = key;
        Errno::check(apply(&quiet) as isize)?;
    }
    // A prompt that cannot be shown does not make the answer wrong.
    let _ = write_all(output, prompt.as_bytes());
    let outcome = read_line(input, interrupt_key, buffer);
    if is_terminal {
        apply(&saved);
        let _ = write_all(output, b"\n");
    }
    outcome
}

fn read_line(input: c_int, interrupt_key: Option<u8>, buffer: &mut [u8]) -> Result<usize, Errno> {
    let mut length = 0;
    loop {
        // A byte at a time, since the next line may be another prompt's.
        let mut byte = [0];
        if file::read(input, &mut byte)? == 0 || byte == *b"\n" {
            return Ok(length);
        }
        if Some(byte[0]) == interrupt_key {
            return Err(Errno::EINTR);
        }
        *buffer.get_mut(length).ok_or(Errno::EFBIG)? = byte[0];
        length += 1;
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::net::UnixStream;
    use std::{fs, ptr, thread};

    use super::*;

    #[test]
    fn a_slow_reader_of_a_non_blocking_stream_gets_everything() {
        let (near, mut far) = UnixStream::pair().unwrap();
        near.set_nonblocking(true).unwrap();
        let reader = thread::spawn(move || std::io::copy(&mut far, &mut std::io::sink()).unwrap());
        assert_eq!(write_all(near.as_raw_fd(), &vec![1; 4 << 20]), Ok(()));
        drop(near);
        assert_eq!(reader.join().unwrap(), 4 << 20);
    }

    #[test]
    fn a_signal_is_taken_once_and_an_ignored_one_stays_ignored() {
        set_handler(libc::SIGHUP, libc::SIG_IGN);
        catch_interrupts();
        for (signal, caught) in [(libc::SIGHUP, false), (libc::SIGTERM, true)] {
            // SAFETY: the signal is caught or ignored.
            unsafe { libc::raise(signal) };
            assert_eq!(take_interrupt(), caught);
            assert!(!take_interrupt());
        }
    }

    #[test]
    fn the_environment_agrees_with_std() {
        let path = std::env::var("PATH").unwrap().into_bytes();
        assert_eq!(variable(c"PATH", <[u8]>::to_vec), Some(path));
        assert_eq!(variable(c"NO_SUCH_VARIABLE", <[u8]>::len), None);
    }

    /// Types at a prompt on a new terminal. Returns the answer and all that the screen showed.
    fn type_secret(keys: &'static [u8]) -> (Result<Vec<u8>, Errno>, String) {
        let (mut master, mut slave) = (0, 0);
        // SAFETY: the call writes two descriptors, which we then own.
        let (mut master, slave) = unsafe {
            let (name, modes, size) = (ptr::null_mut(), ptr::null(), ptr::null());
            assert_eq!(libc::openpty(&mut master, &mut slave, name, modes, size), 0);
            (fs::File::from_raw_fd(master), File(slave))
        };
        let typist = thread::spawn(move || {
            master.read_exact(&mut [0; 5]).unwrap();
            master.write_all(keys).unwrap();
            let mut screen = [0; 2];
            master.read_exact(&mut screen).unwrap();
            master.write_all(b"!").unwrap();
            let mut echo = [0];
            master.read_exact(&mut echo).unwrap();
            (master, [&screen[..], &echo].concat())
        });
        let mut buffer = [0; 4];
        let answer = converse(slave.0, slave.0, "Key: ", &mut buffer);
        let (_master, screen) = typist.join().unwrap();
        let answer = answer.map(|length| buffer[..length].to_vec());
        (answer, String::from_utf8(screen).unwrap())
    }

    #[test]
    fn a_secret_is_not_echoed_and_echo_returns_afterwards() {
        let screen = || "\r\n!".to_owned();
        assert_eq!(type_secret(b"0x12\n"), (Ok(b"0x12".to_vec()), screen()));
        assert_eq!(type_secret(b"0x123\n"), (Err(Errno::EFBIG), screen()));
        assert_eq!(type_secret(b"0x\x03"), (Err(Errno::EINTR), screen()));
    }
}

//! The entry point, and the real machine. It bypasses Rust's runtime, which allocates.

#![no_main]

use core::ffi::{CStr, c_char, c_int};

use ibps_mini::Platform;
use umad_sys::process::{self, Output};
use umad_sys::{Device, Errno, sysfs};

struct ThisMachine;

impl Platform for ThisMachine {
    type Opened = Device;

    fn read(&self, path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno> {
        sysfs::read_attribute(path, buffer)
    }

    fn list(&self, path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
        sysfs::list_directory(path, visit)
    }

    fn open(&self, device: &str, port: u8) -> Result<Device, Errno> {
        Device::open_port(device, port).inspect(|_| process::catch_interrupts())
    }

    fn sleep(&self, milliseconds: u32) {
        // To wake early only means to look again early.
        let _ = umad_sys::wait(&mut [], process::now_ms() + u64::from(milliseconds));
    }

    fn read_secret(&self, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno> {
        process::read_secret(prompt, buffer)
    }

    fn write(&self, stream: Output, bytes: &[u8]) -> Result<(), Errno> {
        stream.write_all(bytes)
    }
}

/// # Safety
///
/// `argv` must hold `argc` C strings that outlive the call, as it does when libc calls this.
#[unsafe(no_mangle)]
unsafe extern "C" fn main(argc: c_int, argv: *const *const c_char) -> c_int {
    process::ignore_broken_pipes();
    // SAFETY: the index is below `argc`.
    let word = |index| unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes();
    ibps_mini::run(&ThisMachine, &mut (1..argc as usize).map(word)).into()
}

//! File descriptors, through only those libc calls that ibsim's shim intercepts.

use core::ffi::{CStr, c_int};

use crate::{Errno, Watch, process, wait};

/// A file or pipe that is read with a deadline.
#[derive(Debug)]
pub struct File(pub(crate) c_int);

impl File {
    /// Opens for reading, without waiting for a pipe's writer.
    pub fn open(path: &CStr) -> Result<Self, Errno> {
        Self::open_with(path, libc::O_RDONLY | libc::O_NONBLOCK | libc::O_CLOEXEC)
    }

    pub(crate) fn open_with(path: &CStr, flags: c_int) -> Result<Self, Errno> {
        // SAFETY: the path is a C string, and these flags take no third argument.
        let opened = unsafe { libc::open(path.as_ptr(), flags | libc::O_NOCTTY) };
        let file = Self(Errno::check(opened as isize)? as c_int);
        if file.0 > libc::STDERR_FILENO {
            return Ok(file);
        }
        // A standard stream was closed. In its place, a device would be sent our output as MADs.
        // SAFETY: duplicating a descriptor touches no memory. musl's wrapper would add 400 bytes.
        let moved = unsafe {
            libc::syscall(
                libc::SYS_fcntl,
                file.0,
                libc::F_DUPFD_CLOEXEC,
                libc::STDERR_FILENO + 1,
            )
        };
        Ok(Self(Errno::check(moved as isize)? as c_int))
    }

    /// Reads some bytes, or none at the end of the file.
    ///
    /// Gives `ETIMEDOUT` once [`process::now_ms`] passes the deadline with nothing to read.
    pub fn read(&self, buffer: &mut [u8], deadline_ms: u64) -> Result<usize, Errno> {
        loop {
            // Waiting first tells a pipe whose writer has yet to come from one that has ended.
            if wait(&mut [Watch::new(self.0, libc::POLLIN)], deadline_ms)? {
                match self.read_now(buffer) {
                    Err(Errno::EAGAIN) => {}
                    outcome => return outcome,
                }
            }
            if process::now_ms() >= deadline_ms {
                return Err(Errno::ETIMEDOUT);
            }
        }
    }

    pub(crate) fn read_now(&self, buffer: &mut [u8]) -> Result<usize, Errno> {
        read(self.0, buffer)
    }
}

pub(crate) fn read(descriptor: c_int, buffer: &mut [u8]) -> Result<usize, Errno> {
    // SAFETY: the pointer and length are those of a live, exclusive slice.
    Errno::check(unsafe { libc::read(descriptor, buffer.as_mut_ptr().cast(), buffer.len()) })
}

impl Drop for File {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours, and is not used again.
        unsafe { libc::close(self.0) };
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::io::Write;
    use std::os::fd::AsRawFd;

    use super::*;

    #[test]
    fn a_pipe_gives_its_bytes_a_timeout_and_its_end() {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let path = CString::new(format!("/dev/fd/{}", reader.as_raw_fd())).unwrap();
        let file = File::open(&path).unwrap();
        let mut buffer = [0; 8];
        writer.write_all(b"CA=x").unwrap();
        assert_eq!(file.read(&mut buffer, 0), Ok(4));
        let deadline = process::now_ms() + 20;
        assert_eq!(file.read(&mut buffer, deadline), Err(Errno::ETIMEDOUT));
        assert!(process::now_ms() >= deadline);
        drop(writer);
        assert_eq!(file.read(&mut buffer, u64::MAX), Ok(0));
    }

    #[test]
    fn a_directory_cannot_be_read() {
        let root = File::open(c"/").unwrap();
        assert_eq!(root.read(&mut [0; 8], 0), Err(Errno::EISDIR));
    }
}

//! Reading the names in a directory.

use core::ffi::CStr;

use crate::Errno;

/// Through `opendir`, which ibsim's shim intercepts. Plain `readdir` would fail on a large inode
/// number or offset on 32-bit machines.
#[cfg(target_env = "gnu")]
pub(crate) fn visit_names(path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
    // SAFETY: the path is a C string.
    let directory = unsafe { libc::opendir(path.as_ptr()) };
    if directory.is_null() {
        return Err(Errno::last());
    }
    let error = loop {
        // SAFETY: libc gives a valid pointer to this thread's errno, and the directory is open.
        let entry = unsafe {
            *libc::__errno_location() = 0;
            libc::readdir64(directory)
        };
        if entry.is_null() {
            break Errno::last();
        }
        // SAFETY: the name is a C string, valid until the next `readdir`. No reference is made
        // to the entry, which may be shorter than its type.
        visit(unsafe { CStr::from_ptr((&raw const (*entry).d_name).cast()) }.to_bytes());
    };
    // SAFETY: the directory is open, and is not used again.
    unsafe { libc::closedir(directory) };
    if error == Errno(0) {
        Ok(())
    } else {
        Err(error)
    }
}

/// Through the system call, since `opendir` allocates, and a program may have no heap.
#[cfg(not(target_env = "gnu"))]
pub(crate) fn visit_names(path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
    /// A `linux_dirent64` has two 64-bit numbers, its length, a type, and then its name.
    const LENGTH_AT: usize = 16;
    const NAME_AT: usize = 19;

    #[repr(align(8))]
    struct Entries([u8; 2048]);

    let directory = crate::File::open_with(path, libc::O_RDONLY | libc::O_DIRECTORY)?;
    let Entries(buffer) = &mut Entries([0; 2048]);
    loop {
        // SAFETY: the pointer and length are those of a live, exclusive array.
        let filled = unsafe {
            libc::syscall(
                libc::SYS_getdents64,
                directory.0,
                buffer.as_mut_ptr(),
                buffer.len(),
            )
        };
        let mut entries = buffer
            .get(..Errno::check(filled as isize)?)
            .unwrap_or_default();
        if entries.is_empty() {
            return Ok(());
        }
        while let Some(&[first, second, ..]) = entries.get(LENGTH_AT..) {
            let length = usize::from(u16::from_ne_bytes([first, second]));
            let name = entries
                .split_off(..length)
                .and_then(|entry| entry.get(NAME_AT..))
                .ok_or(Errno::EIO)?;
            visit(name.split(|&byte| byte == 0).next().unwrap_or(name));
        }
    }
}

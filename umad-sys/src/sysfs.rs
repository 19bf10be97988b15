//! Reading sysfs, and strict parsers for its values.
//!
//! Every parser ignores white space around the value, and returns `None` unless all the rest fits.

use core::ffi::CStr;

pub use crate::port::umad_path;
use crate::{Errno, File};

/// Reads an attribute with one call that never blocks, and returns its length.
///
/// What does not fit in the buffer is left out.
pub fn read_attribute(path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno> {
    // Closed at once, so it goes without `O_CLOEXEC`, which costs musl a second system call.
    File::open_with(path, libc::O_RDONLY | libc::O_NONBLOCK)?.read_now(buffer)
}

/// Visits each name in a directory but `.` and `..`, in any order.
pub fn list_directory(path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
    crate::directory::visit_names(path, &mut |name| {
        if !matches!(name, b"." | b"..") {
            visit(name);
        }
    })
}

/// The value without the white space around it.
pub fn text(value: &[u8]) -> &[u8] {
    value.trim_ascii()
}

/// A number in decimal or `0x` hex, as in `port`, `lid` and `cap_mask`.
pub fn number(value: &[u8]) -> Option<u32> {
    match text(value) {
        [b'0', b'x', hex @ ..] => digits(hex, 16),
        decimal => digits(decimal, 10),
    }
}

/// The number before the colon in `state`, `phys_state` and `node_type`: 4 for `4: ACTIVE`.
pub fn state(value: &[u8]) -> Option<u8> {
    u8::try_from(before_colon(value)?.0).ok()
}

/// A GUID such as `f452:1403:007b:e0e0`.
pub fn guid(value: &[u8]) -> Option<u64> {
    hex_groups(value, 4).map(|guid| guid as u64)
}

/// A GID such as `fe80:0000:0000:0000:f452:1403:007b:e0e1`. Its low half is the port's GUID.
pub fn gid(value: &[u8]) -> Option<u128> {
    hex_groups(value, 8)
}

/// The major and minor numbers in a `dev` file, such as `231:0`.
pub fn device_number(value: &[u8]) -> Option<(u32, u32)> {
    let (major, minor) = before_colon(value)?;
    Some((major, digits(minor, 10)?))
}

fn digits(digits: &[u8], radix: u32) -> Option<u32> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0_u32, |sum, &digit| {
        sum.checked_mul(radix)?
            .checked_add(char::from(digit).to_digit(radix)?)
    })
}

/// The decimal number before the first colon, and what follows the colon.
fn before_colon(value: &[u8]) -> Option<(u32, &[u8])> {
    let value = text(value);
    let colon = value.iter().position(|&byte| byte == b':')?;
    Some((digits(value.get(..colon)?, 10)?, value.get(colon + 1..)?))
}

/// Exactly `count` groups of four hex digits, with colons between.
fn hex_groups(value: &[u8], count: usize) -> Option<u128> {
    let value = text(value);
    if value.len() != count * 5 - 1 {
        return None;
    }
    value
        .chunks(5)
        .try_fold(0, |sum, group| match group.split_at_checked(4)? {
            (hex, [] | [b':']) => Some(sum << 16 | u128::from(digits(hex, 16)?)),
            _ => None,
        })
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::fs;

    use super::*;

    #[test]
    fn values_parse_with_or_without_a_newline() {
        for end in ["", "\n"] {
            let line = |value: &str| format!("{value}{end}").into_bytes();
            assert_eq!(text(&line("InfiniBand")), b"InfiniBand");
            assert_eq!(number(&line("0x26")), Some(38));
            assert_eq!(number(&line("0xa751ec48")), Some(0xa751_ec48));
            assert_eq!(number(&line("4294967295")), Some(u32::MAX));
            assert_eq!(state(&line("4: ACTIVE")), Some(4));
            assert_eq!(state(&line("0: <unknown>")), Some(0));
            assert_eq!(device_number(&line("231:64")), Some((231, 64)));
            let node = line("f452:1403:007b:e0e0");
            assert_eq!(guid(&node), Some(0xf452_1403_007b_e0e0));
            let port = line("fe80:0000:0000:0000:f452:1403:007b:e0e1");
            assert_eq!(gid(&port), Some(0xfe80 << 112 | 0xf452_1403_007b_e0e1));
            assert_eq!((guid(&port), gid(&node)), (None, None));
        }
    }

    #[test]
    fn odd_values_are_refused() {
        for odd in ["", "0x", "+1", "-1", "1 2", "1a", "4294967296", "1\0"] {
            assert_eq!(number(odd.as_bytes()), None, "{odd:?}");
        }
        for odd in ["", "4", ": ACTIVE", "256: X", "0x4: ACTIVE", "<unknown>"] {
            assert_eq!(state(odd.as_bytes()), None, "{odd:?}");
        }
        for odd in ["231", "231:", ":0", "231:0:1", "231: 0"] {
            assert_eq!(device_number(odd.as_bytes()), None, "{odd:?}");
        }
        for odd in [
            "f452:1403:007b:e0e",
            "f452:1403:007b:e0e0:",
            "f452-1403-007b-e0e0",
            "f45:21403:007b:e0e0",
            "f452:1403:007b:e0eg",
        ] {
            assert_eq!(guid(odd.as_bytes()), None, "{odd:?}");
        }
    }

    #[test]
    fn a_directory_is_listed_and_its_files_are_read() {
        let folder = std::env::temp_dir().join(format!("umad-sys-{}", std::process::id()));
        let path = |name| CString::new(folder.join(name).to_str().unwrap()).unwrap();
        fs::create_dir_all(folder.join("ports")).unwrap();
        fs::write(folder.join("lid"), "0x26\n").unwrap();
        // SAFETY: the path is a C string.
        assert_eq!(unsafe { libc::mkfifo(path("pipe").as_ptr(), 0o600) }, 0);

        let mut names = Vec::new();
        list_directory(&path(""), &mut |name| names.push(name.to_vec())).unwrap();
        names.sort();
        assert_eq!(names, [&b"lid"[..], b"pipe", b"ports"]);
        let not_a_folder = list_directory(&path("pipe"), &mut |_| {});
        assert_eq!(not_a_folder, Err(Errno::ENOTDIR));

        let mut buffer = [0; 8];
        assert_eq!(read_attribute(&path("lid"), &mut buffer), Ok(5));
        assert_eq!(&buffer[..5], b"0x26\n");
        assert_eq!(read_attribute(&path("pipe"), &mut buffer), Ok(0));
        assert_eq!(read_attribute(&path("x"), &mut buffer), Err(Errno::ENOENT));
        fs::remove_dir_all(&folder).unwrap();
    }
}

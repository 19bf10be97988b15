//! Finding the umad device of a named port.

use core::ffi::CStr;

use crate::{Device, Errno, sysfs};

impl Device {
    /// Opens the umad device of a port, such as port 1 of `mlx5_0`.
    ///
    /// `ENODEV` means that there is no such port, and `ENOENT` that `ib_umad` is not loaded or the
    /// device node is missing.
    pub fn open_port(adapter: &str, port: u8) -> Result<Self, Errno> {
        let mut path = [0; PATH_ROOM];
        Self::open(sysfs::umad_path(adapter, port, &mut path)?)
    }
}

const PATH_ROOM: usize = 128;

/// Writes the path of a port's umad device into `buffer`, and returns it. 32 bytes are enough.
///
/// `ENODEV` means that there is no such port, and `ENOENT` that `ib_umad` is not loaded.
pub fn umad_path<'a>(adapter: &str, port: u8, buffer: &'a mut [u8]) -> Result<&'a CStr, Errno> {
    find(c"/sys/class/infiniband_mad", adapter, port, buffer)
}

fn find<'a>(
    folder: &CStr,
    adapter: &str,
    port: u8,
    buffer: &'a mut [u8],
) -> Result<&'a CStr, Errno> {
    let mut outcome = Err(Errno::ENODEV);
    sysfs::list_directory(folder, &mut |name| {
        let holds = |file: &[u8], is_wanted: &dyn Fn(&[u8]) -> bool| {
            let (mut path, mut value) = ([0; PATH_ROOM], [0; 80]);
            join(&[folder.to_bytes(), b"/", name, file], &mut path)
                .and_then(|path| sysfs::read_attribute(path, &mut value))
                .is_ok_and(|length| is_wanted(value.get(..length).unwrap_or_default()))
        };
        if name.starts_with(b"umad")
            && holds(b"/ibdev", &|text| sysfs::text(text) == adapter.as_bytes())
            && holds(b"/port", &|text| sysfs::number(text) == Some(port.into()))
        {
            outcome = join(&[b"/dev/infiniband/", name], buffer).map(drop);
        }
    })?;
    outcome?;
    CStr::from_bytes_until_nul(buffer).map_err(|_| Errno::ENAMETOOLONG)
}

fn join<'a>(parts: &[&[u8]], buffer: &'a mut [u8]) -> Result<&'a CStr, Errno> {
    let mut room = buffer.iter_mut();
    for &byte in parts.iter().copied().flatten().chain(&[0]) {
        *room.next().ok_or(Errno::ENAMETOOLONG)? = byte;
    }
    CStr::from_bytes_until_nul(buffer).map_err(|_| Errno::ENAMETOOLONG)
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::fs;

    use super::*;

    #[test]
    fn a_port_is_found_by_its_whole_name_and_number() {
        let folder = std::env::temp_dir().join(format!("umad-sys-port-{}", std::process::id()));
        for (node, adapter, port) in [
            ("issm0", "mlx5_1\n", "2\n"),
            ("umad0", "mlx5_10\n", "2\n"),
            ("umad1", "mlx5_1\n", "1\n"),
            ("umad12", "mlx5_1\n", "2\n"),
        ] {
            fs::create_dir_all(folder.join(node)).unwrap();
            fs::write(folder.join(node).join("ibdev"), adapter).unwrap();
            fs::write(folder.join(node).join("port"), port).unwrap();
        }
        let path = CString::new(folder.to_str().unwrap()).unwrap();
        let found = |adapter, port, room| {
            find(&path, adapter, port, &mut vec![1; room]).map(CStr::to_owned)
        };
        assert_eq!(found("mlx5_1", 2, 32), Ok(c"/dev/infiniband/umad12".into()));
        assert_eq!(found("mlx5_1", 2, 22), Err(Errno::ENAMETOOLONG));
        assert_eq!(found("mlx5_1", 3, 32), Err(Errno::ENODEV));
        assert_eq!(found("mlx5", 1, 32), Err(Errno::ENODEV));
        fs::remove_dir_all(&folder).unwrap();
        assert_eq!(found("mlx5_1", 2, 32), Err(Errno::ENOENT));
    }
}

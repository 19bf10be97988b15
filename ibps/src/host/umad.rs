//! Which umad device belongs to which port.

use umad_sys::sysfs;

use super::{Host, LocalPort, position};
use crate::base::text::{Text, text};

const UMADS: &str = "/sys/class/infiniband_mad";

impl Host<'_> {
    /// Whether `ib_umad` is loaded.
    pub(crate) fn has_umad_module(&mut self) -> bool {
        if self.unread_umads.is_none() {
            let (mut umads, mut issms) = (Vec::new(), Vec::new());
            let listed = self.list_directory(Text::of(UMADS), &mut |name| {
                umads.extend(name.strip_prefix(b"umad").and_then(sysfs::number));
                issms.extend(name.strip_prefix(b"issm").and_then(sysfs::number));
            });
            umads.sort_unstable();
            umads.reverse();
            self.has_umad_module = listed.is_ok();
            (self.unread_umads, self.issms) = (Some(umads), issms);
        }
        self.has_umad_module
    }

    /// The N of the port's umadN.
    pub(crate) fn umad_number(&mut self, port: LocalPort) -> Option<u32> {
        self.has_umad_module();
        // Both are numbered as they come, so mlx5_11 most likely has umad11.
        let name = &self.devices.get(port.device as usize)?.name;
        let suffix = name.as_bytes().rsplit(|&byte| byte == b'_').next();
        let (likely, unread) = (suffix.and_then(sysfs::number), self.unread_umads.as_mut()?);
        if let Some(place) = unread.iter().position(|&umad| Some(umad) == likely) {
            let umad = unread.remove(place);
            unread.push(umad);
        }
        loop {
            let known = &self.devices.get(port.device as usize)?.umads;
            if let Some(&(umad, _)) = known.iter().find(|&&(_, number)| number == port.number) {
                return Some(umad);
            }
            let umad = self.unread_umads.as_mut()?.pop()?;
            self.place_umad(umad);
        }
    }

    /// Whether the kernel gives the port a QP0, which shows in an issmN beside its umadN.
    pub(super) fn has_qp0(&mut self, port: LocalPort) -> Option<bool> {
        let umad = self.umad_number(port)?;
        Some(self.issms.contains(&umad))
    }

    fn umad_file(&mut self, umad: u32, file: &str) -> Option<&[u8]> {
        self.read(text!("{}/umad{}/{}", UMADS, umad, file))
    }

    fn place_umad(&mut self, umad: u32) -> Option<()> {
        let name = Text::of(str::from_utf8(self.umad_file(umad, "ibdev")?).ok()?);
        let place = position(&self.devices, &name).ok()?;
        let number = u8::try_from(sysfs::number(self.umad_file(umad, "port")?)?).ok()?;
        self.devices.get_mut(place)?.umads.push((umad, number));
        Some(())
    }

    /// The major and minor number that the device node of umadN must have.
    pub(crate) fn umad_node(&mut self, umad: u32) -> (u32, u32) {
        // The first 64 have fixed numbers.
        self.umad_file(umad, "dev")
            .and_then(sysfs::device_number)
            .unwrap_or((231, umad))
    }
}

//! The local ports, as sysfs shows them. A value that cannot be read is unknown.

use core::ffi::CStr;
use core::fmt::{self, Write};

use mad_core::types::{CapabilityMask, Guid, Lid, PhysicalState, PortState};
use umad_sys::sysfs;

use crate::halt::Halt;
use crate::{Platform, Screen};

const DEVICES: &str = "/sys/class/infiniband";

/// Linux gives a device's name at most 63 bytes.
type Name = heapless::String<64>;

/// Whether a name can be shown, and typed in a command, as it is.
pub(crate) fn is_plain(name: &[u8]) -> bool {
    (name.iter()).all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
}

/// One port of a local device. A switch has only port 0.
#[derive(Clone)]
pub(crate) struct LocalPort<'p> {
    platform: &'p dyn Platform,
    pub(crate) device: Name,
    pub(crate) number: u8,
}

/// Every local port, in order. With no heap to keep them in, it lists the folders again for each.
pub(crate) struct LocalPorts<'p> {
    platform: &'p dyn Platform,
    device: Name,
    port: Name,
}

impl<'p> LocalPorts<'p> {
    pub(crate) fn new(platform: &'p dyn Platform) -> Self {
        Self {
            platform,
            device: Name::new(),
            port: Name::new(),
        }
    }
}

impl<'p> Iterator for LocalPorts<'p> {
    type Item = LocalPort<'p>;

    fn next(&mut self) -> Option<LocalPort<'p>> {
        loop {
            let ports = format_args!("{DEVICES}/{}/ports", self.device);
            let Some(port) = entry_after(self.platform, ports, &self.port) else {
                self.device = entry_after(self.platform, format_args!("{DEVICES}"), &self.device)?;
                self.port.clear();
                continue;
            };
            self.port = port;
            if let Some(Ok(number)) = sysfs::number(self.port.as_bytes()).map(u8::try_from) {
                return Some(LocalPort {
                    platform: self.platform,
                    device: self.device.clone(),
                    number,
                });
            }
        }
    }
}

/// The first name in a folder that comes after `last`. Shorter ones come first, as 2 does before 10.
fn entry_after(platform: &dyn Platform, folder: fmt::Arguments<'_>, last: &str) -> Option<Name> {
    let precedes = |one: &str, other: &str| (one.len(), one) < (other.len(), other);
    let mut next: Option<Name> = None;
    let mut visit = |name: &[u8]| {
        if let Ok(name) = str::from_utf8(name)
            && precedes(last, name)
            && next.as_ref().is_none_or(|next| precedes(name, next))
        {
            next = name.try_into().ok();
        }
    };
    platform
        .list(c_path(&mut heapless::String::new(), folder)?, &mut visit)
        .ok()?;
    next
}

fn c_path<'b>(buffer: &'b mut heapless::String<128>, path: fmt::Arguments<'_>) -> Option<&'b CStr> {
    write!(buffer, "{path}\0").ok()?;
    CStr::from_bytes_until_nul(buffer.as_bytes()).ok()
}

impl LocalPort<'_> {
    /// Reads a file of the port's folder.
    fn file<'b>(&self, name: &str, buffer: &'b mut [u8; 64]) -> &'b [u8] {
        let path = format_args!("{DEVICES}/{}/ports/{}/{name}", self.device, self.number);
        self.read(path, buffer)
    }

    fn read<'b>(&self, path: fmt::Arguments<'_>, buffer: &'b mut [u8; 64]) -> &'b [u8] {
        let length = c_path(&mut heapless::String::new(), path)
            .and_then(|path| self.platform.read(path, buffer).ok());
        sysfs::text(&buffer[..length.unwrap_or(0)])
    }

    /// The number in a file such as `lid` or `sm_sl`, or else 0.
    pub(crate) fn value(&self, name: &str) -> u16 {
        sysfs::number(self.file(name, &mut [0; 64])).unwrap_or(0) as u16
    }

    fn state_code(&self, name: &str) -> Option<u8> {
        sysfs::state(self.file(name, &mut [0; 64]))
    }

    pub(crate) fn is_active(&self) -> bool {
        self.state_code("state") == Some(PortState::ACTIVE.bits())
    }

    /// Whether the link is up, or may be. A switch's port 0 needs none.
    pub(crate) fn has_link(&self) -> bool {
        let is_up = |code| code == PhysicalState::LINK_UP.bits();
        self.number == 0 || self.state_code("phys_state").is_none_or(is_up)
    }

    /// A multi-plane port says so, as do some others.
    pub(crate) fn is_sm_disabled(&self) -> bool {
        let mask = sysfs::number(self.file("cap_mask", &mut [0; 64]));
        CapabilityMask::from_bits(mask.unwrap_or(0)).sm_disabled()
    }

    pub(crate) fn is_infiniband(&self) -> bool {
        // Omni-Path calls its link layer InfiniBand. The second name is udev's.
        let is_omni_path = self.device.starts_with("hfi1") || self.device.starts_with("opa");
        !is_omni_path && self.file("link_layer", &mut [0; 64]) != b"Ethernet"
    }

    /// Whether `lid` is one of the port's own. A port that is down keeps its last.
    pub(crate) fn holds(&self, lid: Lid) -> bool {
        Lid(self.value("lid")).covers(self.value("lid_mask_count") as u8, lid)
    }

    pub(crate) fn gid(&self) -> u128 {
        sysfs::gid(self.file("gids/0", &mut [0; 64])).unwrap_or(0)
    }

    /// 0 if it is unknown.
    pub(crate) fn guid(&self) -> Guid {
        Guid(self.gid() as u64)
    }

    /// 0 if it is unknown.
    pub(crate) fn node_guid(&self) -> Guid {
        let path = format_args!("{DEVICES}/{}/node_guid", self.device);
        Guid(sysfs::guid(self.read(path, &mut [0; 64])).unwrap_or(0))
    }
}

/// Prints a line for each local port.
#[inline(never)]
pub(crate) fn list(platform: &dyn Platform, screen: &mut Screen<'_>) -> Result<(), Halt> {
    let mut outcome = Err(Halt::NoAdapter);
    for port in LocalPorts::new(platform) {
        outcome = Ok(());
        let (device, number) = (Harmless(port.device.as_bytes()), port.number);
        if !port.is_infiniband() {
            screen.say(format_args!("{device}/{number} is not InfiniBand.\n"));
            continue;
        }
        let state = PortState::from_bits(port.state_code("state").unwrap_or(0));
        let physical = PhysicalState::from_bits(port.state_code("phys_state").unwrap_or(0));
        let (lid, guid) = (port.value("lid"), port.guid());
        screen.say(format_args!("{device}/{number} is {state}, {physical}"));
        // A port that is down keeps a meaningless rate.
        if port.has_link() {
            screen.say(format_args!(
                " at {}",
                Harmless(port.file("rate", &mut [0; 64]))
            ));
        }
        screen.say(format_args!(". LID {lid}, GUID {guid}.\n"));
    }
    outcome
}

/// Text from sysfs or the fabric, up to its first NUL, with `?` for all that is not printable ASCII.
pub(crate) struct Harmless<'a>(pub(crate) &'a [u8]);

impl fmt::Display for Harmless<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.0.iter().take_while(|&&byte| byte != 0);
        text.try_for_each(|&byte| match byte {
            b' '..=b'~' => f.write_char(byte.into()),
            _ => f.write_char('?'),
        })
    }
}

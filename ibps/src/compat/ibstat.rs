//! `ibstat`: the local devices and ports, from sysfs alone.

use mad_core::types::{Guid, PhysicalState};
use umad_sys::sysfs;

use super::{leading_number, warn, warn_of};
use crate::args::scan::Opt;
use crate::args::{Line, words};
use crate::failure::{Outcome, fail, failure};
use crate::host::Port;
use crate::session::{Session, say};
use crate::text::{Escaped, Hex, Text, nth_word, put, split_once, text, utf8};

/// In a template, `{X file}` stands for a sysfs file in style X: see [`Sheet::fill_field`].
const DEVICE: &str = "\
    {K} '{N}'\n\
    \t{K} type: {T hca_type}\n\
    \tNumber of ports: {#}\n\
    \tFirmware version: {T fw_ver}\n\
    \tHardware version: {T hw_rev}\n\
    \tNode GUID: {G node_guid}\n\
    \tSystem image GUID: {G sys_image_guid}\n";

const PORT: &str = "\
    \tPort {#}:\n\
    \t\tState: {S state}\n\
    \t\tPhysical state: {P phys_state}\n\
    \t\tRate: {R rate}\n\
    \t\tBase lid: {D lid}\n\
    \t\tLMC: {D lid_mask_count}\n\
    \t\tSM lid: {D sm_lid}\n\
    \t\tCapability mask: {X cap_mask}\n\
    \t\tPort GUID: {G gids/0}\n\
    \t\tLink layer: {L link_layer}\n";

/// The text about one device, which is printed only if all of it could be read.
struct Sheet<'s, 'a> {
    session: &'s mut Session<'a>,
    /// The device, with the port that is being described, or else its last.
    port: Port,
    is_about_port: bool,
    is_indented: bool,
    /// ibstat ends a failure with the error of its last failed system call, related or not.
    last_error: &'static str,
    kind: &'static str,
    text: Text,
}

#[inline(never)]
pub(super) fn run(session: &mut Session<'_>, line: &Line<'_>) -> Outcome {
    // A host with no device has an empty list.
    let _none = session.find_devices();
    let mut result = Ok(());
    let wanted = line.operands.first();
    let mut missing = wanted;
    let mut name = Text::new();
    while let Some(device) = next_by_name(session, &name) {
        name = Text::of(session.host.device_name(device));
        if wanted.is_some_and(|&wanted| wanted != name.as_bytes()) {
            continue;
        }
        let node_type =
            leading_number(session.device_file(device, "node_type").unwrap_or_default());
        let kind = nth_word(" CA Switch Router ", node_type as usize);
        if kind.is_empty() {
            continue;
        }
        missing = None;
        let port = Port { device, number: 0 };
        let mut sheet = Sheet {
            session,
            port,
            is_about_port: false,
            is_indented: true,
            last_error: "No such file or directory",
            kind,
            text: Text::new(),
        };
        // One unreadable device fails the command, but does not hide the others.
        match sheet.describe(line) {
            Some(()) => say!(sheet.session, "{}", sheet.text),

            None => {
                result = Err(failure!(
                    Device,
                    "stat of IB device '{}' failed: {}",
                    Escaped(name.as_bytes()),
                    sheet.last_error
                ))
            }
        }
    }
    match missing {
        Some(name) => fail!(
            NotFound,
            "'{}' IB device can't be found: Success",
            Escaped(name)
        ),
        None => result,
    }
}

/// By plain comparison, which puts mlx5_10 before mlx5_2.
#[inline(never)]
fn next_by_name(session: &Session<'_>, last: &str) -> Option<u32> {
    let (mut next, mut next_name) = (None, "");
    for device in 0..session.host.device_count() {
        let name = session.host.device_name(device);
        if name > last && (next.is_none() || name < next_name) {
            (next, next_name) = (Some(device), name);
        }
    }
    next
}

impl Sheet<'_, '_> {
    #[inline(never)]
    fn describe(&mut self, line: &Line<'_>) -> Option<()> {
        let all = self.session.ports_of(self.port.device);
        let mut ports = all.as_slice();
        self.port.number = ports.last().map_or(0, |port| port.number);
        let (header, body) = match line.operands.get(1) {
            _ if line.has(Opt::ListPorts) => ("", "{Z gids/0}"),
            _ if line.has(Opt::ListDevices) => ("{N}\n", ""),
            _ if line.has(Opt::Short) => (DEVICE, ""),
            None => (DEVICE, PORT),
            Some(word) => {
                ports = std::slice::from_ref(self.find_port(ports, word)?);
                self.is_indented = false;
                ("{K}: '{N}'\n", PORT)
            }
        };
        self.fill(header)?;
        self.is_about_port = true;
        for &port in ports {
            self.port = port;
            self.fill(body)?;
        }
        Some(())
    }

    fn find_port<'p>(&mut self, ports: &'p [Port], word: &[u8]) -> Option<&'p Port> {
        let number = leading_number(word);
        let found = ports.iter().find(|port| u64::from(port.number) == number);
        if found.is_none() {
            // The only file that a sound device may lack, as ibsim's does.
            if self.session.port_file(self.port, "link_layer").is_some() {
                self.last_error = "Success";
            }
            self.fill("{K}: '{N}'");
            warn(
                self.session,
                text!(
                    "ca_stat: {} has no port number {} - max ({})",
                    &self.text,
                    number,
                    self.port.number
                ),
            );
        } else if let Err(failure) = words::port(word) {
            warn_of(self.session, &failure);
            return None;
        }
        found
    }

    #[inline(never)]
    fn fill(&mut self, template: &str) -> Option<()> {
        let mut rest = template.as_bytes();
        while let Some(&byte) = rest.split_off_first() {
            if byte == b'{' {
                let field;
                (field, rest) = split_once(rest, b'}')?;
                let file = utf8(field.get(2..).unwrap_or_default())?;
                self.fill_field(*field.first()?, file)?;
            } else if byte != b'\t' || self.is_indented {
                self.text.push(byte.into());
            }
        }
        Some(())
    }

    /// Fails where libibumad would: on a number or a GUID that cannot be read.
    #[inline(never)]
    fn fill_field(&mut self, style: u8, file: &str) -> Option<()> {
        let session = &mut *self.session;
        let value = match self.is_about_port {
            _ if file.is_empty() => None,
            true => session.port_file(self.port, file),
            false => session.device_file(self.port.device, file),
        };

        let number = value.map(leading_number);
        let text = &mut self.text;
        let word = match style {
            // The kind of node, and its name.
            b'K' => self.kind.as_bytes(),
            b'N' => session.host.device_name(self.port.device).as_bytes(),
            // Text, and the link layer.
            b'T' => value.unwrap_or_default(),
            b'L' => value.unwrap_or(b"IB"),
            // The state and the physical state.
            b'S' => nth_word(
                "??? Down Initializing Armed Active ??? ",
                number?.min(5) as usize,
            )
            .as_bytes(),
            b'P' => match number? {
                0 => "No state change",
                code @ ..8 => PhysicalState::from_bits(code as u8).name()?,
                _ => "???",
            }
            .as_bytes(),
            // A GUID, or the one in a GID. Z is a line of its own, and nothing if it is zero.
            b'G' | b'Z' => {
                let guid = match self.is_about_port {
                    true => sysfs::gid(value?)? as u64,
                    false => sysfs::guid(value?)?,
                };
                if style == b'Z' && guid == 0 {
                    return Some(());
                }
                text.add(Guid(guid));
                if style == b'Z' {
                    text.push('\n');
                }
                b""
            }
            b'X' => {
                put!(text, "0x{}", Hex(number?, 8));
                b""
            }
            // A decimal number, the port's number, or a rate.
            _ => {
                let number = if style == b'#' {
                    self.port.number.into()
                } else {
                    number?
                };
                text.add(number);
                match style {
                    b'R' if value?.ends_with(b"FDR10)") => &b" (FDR10)"[..],
                    b'R' if number == 2 => b".5",
                    _ => b"",
                }
            }
        };
        text.add(Escaped(word));
        Some(())
    }
}

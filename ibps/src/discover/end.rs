//! One port of the map, and the templates that print it.

use mad_core::port::{Diagnosis, Speed, Width};
use mad_core::types::{Guid, PhysicalState, PortState};
use mad_core::walk::{Map, Node, Port};

use super::View;
use crate::render::{physical_name, state_name};
use crate::session::{Session, say};
use crate::text::{Escaped, Gigabits, Hex, Text, nth_word};

#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub(super) map: &'a Map<'a>,
    pub(super) node: &'a Node,
    pub(super) port: &'a Port,
}

impl End<'_> {
    pub(super) fn peer(&self) -> Option<Self> {
        let (node, port) = self.map.peer(self.port)?;
        Some(Self {
            node,
            port,
            ..*self
        })
    }

    /// The port that holds this one's LID: itself, or a switch's port 0.
    pub(super) fn addressed(&self) -> &Port {
        self.map
            .ports(self.node)
            .first()
            .filter(|_| self.node.is_switch())
            .unwrap_or(self.port)
    }

    pub(super) fn guid(&self) -> Guid {
        if self.node.is_switch() {
            self.node.info().port_guid()
        } else {
            self.port.guid()
        }
    }

    pub(super) fn path(&self) -> Option<Text> {
        self.map
            .path_to_port(self.node, self.port)
            .as_ref()
            .map(Text::of)
    }

    pub(super) fn state(&self) -> &'static str {
        state_name(self.port.is_read().then(|| self.port.state()))
    }

    pub(super) fn physical_state(&self) -> &'static str {
        physical_name(self.port.is_read().then(|| self.port.physical_state()))
    }

    /// The active width and speed, which mean something only while a link is up.
    pub(super) fn rate(&self) -> Option<(Width, Speed)> {
        // For the topology, a cable is read at only one end.
        let port = match self.peer() {
            Some(peer) if !self.port.is_up() => peer.port,
            _ => self.port,
        };
        let rates = port
            .rates()
            .filter(|_| port.is_up() && port.number() != 0)?;
        Some((rates.width?, rates.speed?))
    }

    /// The rate that both ends have enabled, if the link is slower or narrower than that.
    pub(super) fn allowed_megabits(&self) -> Option<u32> {
        let near = self.port.rates().filter(|_| self.port.is_up())?;
        match Diagnosis::of_rates(near, self.peer()?.port.rates()) {
            Diagnosis::Degraded { allowed_megabits } => Some(allowed_megabits),
            _ => None,
        }
    }

    pub(super) fn is_in(&self, view: View) -> bool {
        let port = self.port;
        match view {
            View::Topology => true,
            _ if port.number() == 0 => false,
            // The states after Polling are Disabled, and those of a port that hears another.
            View::Links => port.physical_state() > PhysicalState::POLLING || self.peer().is_some(),
            View::Problems => {
                port.physical_state() == PhysicalState::DISABLED
                    || (port.is_up() && port.state() != PortState::ACTIVE)
                    || self.allowed_megabits().is_some()
            }
        }
    }

    /// Prints a template, in which `%` and a letter stand for a [field](Self::print_field) of this
    /// end, or with a capital of its peer. That takes far less code than a `say!` for each line.
    pub(super) fn print(&self, session: &mut Session<'_>, template: &str) {
        let mut bytes = template.bytes();
        while let Some(byte) = bytes.next() {
            if byte != b'%' {
                session.json().unwritten.push(byte.into());
            } else if let Some(letter) = bytes.next() {
                let end = if letter.is_ascii_uppercase() {
                    self.peer()
                } else {
                    Some(*self)
                };
                if end
                    .and_then(|end| end.print_field(session, letter.to_ascii_lowercase()))
                    .is_none()
                {
                    say!(session, "-");
                }
            }
        }
    }

    /// Gives `None`, and prints nothing, if the field has no value.
    fn print_field(&self, session: &mut Session<'_>, letter: u8) -> Option<()> {
        let info = self.node.info();
        let decimal = |session: &mut Session<'_>, number: u32| say!(session, "{}", number);
        let hex = |session: &mut Session<'_>, number: u64| say!(session, "{}", Hex(number, 1));
        let wide_hex = |session: &mut Session<'_>, guid: Guid| say!(session, "{}", Hex(guid.0, 16));
        let word = |session: &mut Session<'_>, word: &str| say!(session, "{}", word);
        match letter {
            b'p' => decimal(session, self.port.number().into()),
            b'c' => decimal(session, info.num_ports().into()),
            b'l' => decimal(session, self.addressed().lid().0.into()),
            b'm' => decimal(session, self.addressed().lmc().into()),
            b'v' => hex(session, info.vendor_id().get().into()),
            b'i' => hex(session, info.device_id().into()),
            b'y' => hex(session, info.system_image_guid().0),
            b'u' => hex(session, info.node_guid().0),
            b'g' => hex(session, self.guid().0),
            b'n' => wide_hex(session, info.node_guid()),
            b'o' => wide_hex(session, info.port_guid()),
            b'k' => word(
                session,
                nth_word("? H S R ", info.node_type().bits().into()),
            ),
            b'e' => word(
                session,
                if self.node.has_enhanced_port0() {
                    "enhanced"
                } else {
                    "base"
                },
            ),
            b's' => word(session, self.state()),
            b'h' => word(session, self.physical_state()),
            b'r' => {
                let (width, speed) = self.rate()?;
                say!(session, "{}x{}", width.lanes(), speed.name());
            }
            b'a' => word(session, &self.path()?),
            b'b' => say!(
                session,
                "both ends allow {}",
                Gigabits(self.allowed_megabits()?)
            ),
            b'd' => say!(session, "{}", Escaped(self.node.description().text())),
            _ => return None,
        }
        Some(())
    }
}

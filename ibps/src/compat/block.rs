//! ibportstate's blocks of dotted lines, and its warnings about a link.

use std::fmt::{self, Display};

use mad_core::port::End;
use mad_core::route::Route;
use mad_core::smp::{MlnxExtendedPortInfo, PortInfo};
use mad_core::types::{ExtSpeedsEnabled, Lid};

use super::warn;
use crate::session::{Session, say};
use crate::text::{nth_word, put};

/// A port as the command named it, which need not be how it was reached.
pub(super) struct Place {
    pub(super) route: Route,
    pub(super) port: u8,
}

/// The route alone, as libibmad writes it.
impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, path) = match &self.route {
            Route::Directed(path) => (Lid::PERMISSIVE, path),
            Route::Combined {
                switch,
                source,
                path,
            } => {
                write!(f, "Lid {} ", switch.0)?;
                (*source, path)
            }
            route => return write!(f, "Lid {}", route.destination().0),
        };
        write!(f, "DR path slid {}; dlid 65535; {path}", source.0)
    }
}

/// A set of three fields that hold the same kind of mask.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Width,
    Speed,
    Ext,
    Ext2,
}

const SUPPORTED: usize = 0;
const ENABLED: usize = 1;
const ACTIVE: usize = 2;
const COLUMNS: &str = "Supported Enabled Active ";

impl Family {
    const ALL: [Self; 4] = [Self::Width, Self::Speed, Self::Ext, Self::Ext2];

    /// Supported, enabled and active.
    fn read(self, info: &PortInfo) -> [u8; 3] {
        match self {
            Self::Width => [
                info.link_width_supported().into_bits(),
                info.link_width_enabled().into_bits(),
                info.link_width_active().into_bits(),
            ],
            Self::Speed => [
                info.link_speed_supported().into_bits(),
                info.link_speed_enabled().into_bits(),
                info.link_speed_active().into_bits(),
            ],
            Self::Ext => [
                info.link_speed_ext_supported().into_bits(),
                info.link_speed_ext_enabled().into_bits(),
                info.link_speed_ext_active().into_bits(),
            ],
            Self::Ext2 => [
                info.link_speed_ext_supported2().into_bits(),
                info.link_speed_ext_enabled2().into_bits(),
                info.link_speed_ext_active2().into_bits(),
            ],
        }
    }

    fn is_shown(self, end: &End) -> bool {
        match self {
            Self::Ext => end.capabilities().extended_speeds(),
            Self::Ext2 => end.capabilities().extended_speeds2(),
            _ => true,
        }
    }

    /// The name of each bit that has one, from the lowest.
    fn names(self) -> (&'static str, usize) {
        match self {
            Self::Width => ("1 4 8 12 2 ", 5),
            Self::Speed => ("2.5 5.0 10.0 ", 3),
            Self::Ext => ("14.0625 25.78125 53.125 106.25 ", 4),
            Self::Ext2 => ("212.5 ", 1),
        }
    }

    fn text(self, column: usize, mask: u8) -> String {
        /// Bit n is set if the specification lists n as a set of supported widths.
        const LISTED_WIDTHS: u32 = 0x888a_888a;
        let (names, count) = self.names();
        let has_unknown = mask >> count != 0;
        let special = match (self, column, mask) {
            (Self::Speed, ACTIVE, 0) => "Extended speed",
            (Self::Ext, ACTIVE, 0) => "No Extended Speed",
            (Self::Ext2, ACTIVE, 0) => "No Extended Speed 2",
            (Self::Ext | Self::Ext2, _, 0) => "0",
            (Self::Ext, ENABLED, _) if mask == ExtSpeedsEnabled::DISABLED.into_bits() => {
                "Extended link speeds disabled"
            }
            _ => "",
        };
        let mut text = String::from(special);
        if !special.is_empty() {
            return text;
        }
        let is_undefined =
            has_unknown || mask == 0 || (column == ACTIVE && !mask.is_power_of_two());
        let mut separator = "";
        if is_undefined && (column == ACTIVE || self == Self::Ext2) {
            separator = if column == ACTIVE { "" } else { " " };
        } else {
            let unit = if self == Self::Width { "X" } else { " Gbps" };
            for bit in (0..count).filter(|bit| mask >> bit & 1 != 0) {
                put!(text, "{separator}{}{unit}", nth_word(names, bit));
                separator = " or ";
            }
        }
        if is_undefined {
            put!(text, "{separator}undefined ({mask})");
        }
        let is_extension = match (self, column) {
            _ if has_unknown => false,
            (Self::Width, SUPPORTED) => LISTED_WIDTHS >> mask & 1 == 0,
            (Self::Speed, SUPPORTED | ENABLED) => mask & 1 == 0,
            _ => false,
        };
        if is_extension {
            text.push_str(" (IBA extension)");
        }
        text
    }

    /// The enabled bits, with the code for "all" spelt out.
    fn enabled(self, info: &PortInfo) -> u8 {
        match (self, self.read(info)) {
            (Self::Width, [supported, 255, _])
            | (Self::Speed, [supported, 15, _])
            | (Self::Ext, [supported, 31, _]) => supported,
            (_, [_, enabled, _]) => enabled,
        }
    }
}

#[inline(never)]
fn line(session: &mut Session<'_>, name: &str, value: &dyn Display) {
    const DOTS: &str = "................................";
    say!(
        session,
        "{name}:{}{value}\n",
        DOTS.get(name.len()..).unwrap_or_default()
    );
}

#[inline(never)]
fn number_line(session: &mut Session<'_>, name: &str, value: u32) {
    line(session, name, &value);
}

fn state_line(session: &mut Session<'_>, name: &str, code: u8, word: Option<&str>) {
    match word {
        Some(word) => line(session, name, &word),
        None => line(session, name, &format_args!("?({code})")),
    }
}

fn heading(session: &mut Session<'_>, kind: &str, place: &Place) {
    say!(session, "# {kind}Port info: {place} port {}\n", place.port);
}

/// Prints `info`, which is a reading of `end`'s port.
pub(super) fn port(session: &mut Session<'_>, place: &Place, end: &End, info: &PortInfo) {
    heading(session, "", place);
    let (state, physical) = (info.port_state(), info.port_physical_state());
    state_line(
        session,
        "LinkState",
        state.bits(),
        state.name().filter(|_| state.bits() <= 4),
    );
    state_line(
        session,
        "PhysLinkState",
        physical.bits(),
        physical.name().filter(|_| physical.bits() <= 7),
    );
    number_line(session, "Lid", info.lid().0.into());
    number_line(session, "SMLid", info.master_smlid().0.into());
    number_line(session, "LMC", info.lmc().get());
    for family in Family::ALL
        .into_iter()
        .filter(|family| family.is_shown(end))
    {
        let stem = nth_word("Width Speed SpeedExt SpeedExt ", family as usize);
        let suffix = if family == Family::Ext2 { "2" } else { "" };
        for (column, mask) in family.read(info).into_iter().enumerate() {
            let text = family.text(column, mask);
            if (family, column) == (Family::Width, ACTIVE) && text.starts_with("undefined") {
                warn(
                    session,
                    format_args!("mad_dump_linkwidth: bad width {mask}"),
                );
            }
            let name = format!("Link{stem}{}{suffix}", nth_word(COLUMNS, column));
            line(session, &name, &text.as_str());
        }
    }
    if !end.is_external() {
        match session.settings.show_keys {
            true => line(session, "Mkey", &format_args!("0x{:016x}", info.m_key().0)),
            false => line(session, "Mkey", &"<not displayed>"),
        }
        number_line(session, "MkeyLeasePeriod", info.m_key_lease_period().into());
        number_line(session, "ProtectBits", info.m_key_protect_bits().get());
    }
}

pub(super) fn vendor(session: &mut Session<'_>, place: &Place, info: &MlnxExtendedPortInfo) {
    const NAMES: &str = "StateChangeEnable LinkSpeedSupported LinkSpeedEnabled LinkSpeedActive ";
    heading(session, "MLNX ext ", place);
    let values = [
        info.state_change_enable(),
        info.link_speed_supported().into_bits(),
        info.link_speed_enabled().into_bits(),
        info.link_speed_active().into_bits(),
    ];
    for (index, value) in values.iter().enumerate() {
        line(
            session,
            nth_word(NAMES, index),
            &format_args!("0x{value:02x}"),
        );
    }
}

/// Warns where the link runs at other than the best that both ends have enabled.
pub(super) fn warn_of_slow_link(session: &mut Session<'_>, near: &End, far: &End) {
    const TEXT: &str = ": Peer ports operating at active ";
    let is_xdr = Family::Ext2.is_shown(near) && Family::Ext2.read(&near.info)[ACTIVE] != 0;
    for (family, function, what) in [
        (Family::Width, "width", "width"),
        (Family::Speed, "speed", "speed"),
        (Family::Ext, "extended_speed", "extended speed"),
    ] {
        let (names, count) = family.names();
        let common = family.enabled(&near.info) & family.enabled(&far.info) & ((1 << count) - 1);
        let (best, unit) = match family {
            // 2X has the highest bit, but ranks below 4X.
            Family::Width if common & 0x0e != 0 => (common & 0x0e, "x"),
            Family::Width => (common, "x"),
            _ => (common, " Gbps"),
        };
        let active = family.read(&near.info)[ACTIVE];
        if let Some(bit) = best.checked_ilog2()
            && active != 1 << bit
            && family.is_shown(near)
            && family.is_shown(far)
            && !(is_xdr && family == Family::Ext)
        {
            let (mask, name) = (1_u8 << bit, nth_word(names, bit as usize));
            warn(
                session,
                format_args!(
                    "validate_{function}{TEXT}{what} {active} rather than {mask} ({name}{unit})"
                ),
            );
        }
    }
    if let (Some(ours), Some(theirs)) = (&near.vendor, &far.vendor)
        && !(Family::Ext.is_shown(near) && Family::Ext.is_shown(far))
        && ours.link_speed_enabled().into_bits()
            & theirs.link_speed_enabled().into_bits()
            & !ours.link_speed_active().into_bits()
            & 1
            != 0
    {
        let active = near.info.link_speed_active().into_bits();
        warn(
            session,
            format_args!("main{TEXT}speed {active} rather than FDR10"),
        );
    }
}

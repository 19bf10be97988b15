//! ibportstate's blocks of dotted lines, and its warnings about a link.

use mad_core::port::End;
use mad_core::smp::{MlnxExtendedPortInfo, PortInfo};
use mad_core::types::{ExtSpeedsEnabled, PhysicalState, PortState};

use super::warn;
use crate::base::text::{Hex, Text, put, text};
use crate::render::page::{Page, say};

/// The output about one port.
pub(super) struct Blocks<'p, 'a> {
    pub(super) page: &'p mut Page<'a>,
    /// The route as the command named it, which need not be the one that was taken.
    pub(super) route: Text,
    pub(super) port: u8,
}

/// How a field is shown. The first four are masks, each of three fields.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockStyle {
    Width,
    Speed,
    Ext,
    Ext2,
    State,
    Physical,
    Number,
    Key,
    Byte,
}

/// Which of a mask's three fields a row is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockRole {
    Supported,
    Enabled,
    Active,
}

struct BlockRow {
    label: &'static str,
    offset: u16,
    width: u8,
    style: BlockStyle,
    role: BlockRole,
}

/// Declares lines in order: each one's label, field and style, and a mask's role.
macro_rules! rows {
    ($($label:literal $field:path, $style:ident $($role:ident)?;)*) => {
        &[$(BlockRow {
            label: $label,
            offset: $field.offset() as u16,
            width: $field.width() as u8,
            style: BlockStyle::$style,
            role: [$(BlockRole::$role,)? BlockRole::Active][0],
        }),*]
    };
}

static PORT_ROWS: &[BlockRow] = rows! {
    "LinkState" PortInfo::PORT_STATE, State;
    "PhysLinkState" PortInfo::PORT_PHYSICAL_STATE, Physical;
    "Lid" PortInfo::LID, Number;
    "SMLid" PortInfo::MASTER_SMLID, Number;
    "LMC" PortInfo::LMC, Number;
    "LinkWidthSupported" PortInfo::LINK_WIDTH_SUPPORTED, Width Supported;
    "LinkWidthEnabled" PortInfo::LINK_WIDTH_ENABLED, Width Enabled;
    "LinkWidthActive" PortInfo::LINK_WIDTH_ACTIVE, Width Active;
    "LinkSpeedSupported" PortInfo::LINK_SPEED_SUPPORTED, Speed Supported;
    "LinkSpeedEnabled" PortInfo::LINK_SPEED_ENABLED, Speed Enabled;
    "LinkSpeedActive" PortInfo::LINK_SPEED_ACTIVE, Speed Active;
    "LinkSpeedExtSupported" PortInfo::LINK_SPEED_EXT_SUPPORTED, Ext Supported;
    "LinkSpeedExtEnabled" PortInfo::LINK_SPEED_EXT_ENABLED, Ext Enabled;
    "LinkSpeedExtActive" PortInfo::LINK_SPEED_EXT_ACTIVE, Ext Active;
    "LinkSpeedExtSupported2" PortInfo::LINK_SPEED_EXT_SUPPORTED2, Ext2 Supported;
    "LinkSpeedExtEnabled2" PortInfo::LINK_SPEED_EXT_ENABLED2, Ext2 Enabled;
    "LinkSpeedExtActive2" PortInfo::LINK_SPEED_EXT_ACTIVE2, Ext2 Active;
};

/// A switch has these only at port 0.
static KEY_ROWS: &[BlockRow] = rows! {
    "Mkey" PortInfo::M_KEY, Key;
    "MkeyLeasePeriod" PortInfo::M_KEY_LEASE_PERIOD, Number;
    "ProtectBits" PortInfo::M_KEY_PROTECT_BITS, Number;
};

static VENDOR_ROWS: &[BlockRow] = rows! {
    "StateChangeEnable" MlnxExtendedPortInfo::STATE_CHANGE_ENABLE, Byte;
    "LinkSpeedSupported" MlnxExtendedPortInfo::LINK_SPEED_SUPPORTED, Byte;
    "LinkSpeedEnabled" MlnxExtendedPortInfo::LINK_SPEED_ENABLED, Byte;
    "LinkSpeedActive" MlnxExtendedPortInfo::LINK_SPEED_ACTIVE, Byte;
};

impl BlockRow {
    fn read(&self, attribute: &[u8; 64]) -> u64 {
        let bits = usize::from(self.offset)..usize::from(self.offset) + usize::from(self.width);
        bits.fold(0, |value, bit| {
            value << 1 | u64::from(attribute[bit / 8 % 64] >> (7 - bit % 8) & 1)
        })
    }
}

impl BlockStyle {
    fn applies_to(self, end: &End) -> bool {
        let capabilities = end.capabilities();
        match self {
            Self::Ext => capabilities.extended_speeds(),
            Self::Ext2 => capabilities.extended_speeds2(),
            _ => true,
        }
    }

    /// The name of a mask's bit, without its unit; empty if it has none.
    fn bit_name(self, bit: u32) -> &'static str {
        self.bit_names()
            .get(bit as usize)
            .copied()
            .unwrap_or_default()
    }

    /// From the lowest bit up.
    fn bit_names(self) -> &'static [&'static str] {
        match self {
            Self::Width => &["1", "4", "8", "12", "2"],
            Self::Speed => &["2.5", "5.0", "10.0"],
            Self::Ext => &["14.0625", "25.78125", "53.125", "106.25"],
            Self::Ext2 => &["212.5"],
            Self::State | Self::Physical | Self::Number | Self::Key | Self::Byte => &[],
        }
    }

    /// The bits of a mask that have names.
    fn named_bits(self) -> u8 {
        (1 << self.bit_names().len()) - 1
    }
}

impl Blocks<'_, '_> {
    /// Prints `info`, which is a reading of `end`'s port.
    pub(super) fn port_block(&mut self, end: &End, info: &PortInfo) {
        self.heading("");
        let key_rows = if end.is_external() { &[] } else { KEY_ROWS };
        for row in PORT_ROWS.iter().chain(key_rows) {
            if row.style.applies_to(end) {
                self.line(row, info.as_bytes());
            }
        }
    }

    pub(super) fn vendor_block(&mut self, info: &MlnxExtendedPortInfo) {
        self.heading("MLNX ext ");
        for row in VENDOR_ROWS {
            self.line(row, info.as_bytes());
        }
    }

    fn heading(&mut self, kind: &str) {
        say!(
            self.page,
            "# {}Port info: {} port {}\n",
            kind,
            &self.route,
            self.port
        );
    }

    fn line(&mut self, row: &BlockRow, attribute: &[u8; 64]) {
        const VALUE_COLUMN: usize = 33;
        let value = row.read(attribute);
        let code = value as u8;
        let mut text = text!("{}:", row.label).padded(VALUE_COLUMN, '.');
        let name = match row.style {
            BlockStyle::State if code <= 4 => PortState::from_bits(code).name(),
            BlockStyle::Physical if code <= 7 => PhysicalState::from_bits(code).name(),
            BlockStyle::Key if !self.page.style.show_keys => Some("<not displayed>"),
            BlockStyle::Ext if code == ExtSpeedsEnabled::DISABLED.into_bits() => {
                Some("Extended link speeds disabled")
            }
            _ if code != 0 => None,
            BlockStyle::Speed if row.role == BlockRole::Active => Some("Extended speed"),
            BlockStyle::Ext if row.role == BlockRole::Active => Some("No Extended Speed"),
            BlockStyle::Ext2 if row.role == BlockRole::Active => Some("No Extended Speed 2"),
            BlockStyle::Ext | BlockStyle::Ext2 => Some("0"),
            _ => None,
        };
        match (name, row.style) {
            (Some(name), _) => text.add(name),
            (_, BlockStyle::State | BlockStyle::Physical) => put!(text, "?({})", value),
            (_, BlockStyle::Number) => text.add(value),
            (_, BlockStyle::Key | BlockStyle::Byte) => {
                put!(text, "0x{}", Hex(value, row.width / 4))
            }
            _ => self.spell_mask(&mut text, row, code),
        }
        say!(self.page, "{}\n", text);
    }

    fn spell_mask(&mut self, text: &mut Text, row: &BlockRow, mask: u8) {
        /// Bit n is set if the specification lists n as a set of supported widths.
        const LISTED_WIDTHS: u32 = 0x888a_888a;
        let (style, is_active) = (row.style, row.role == BlockRole::Active);
        let is_named = mask & !style.named_bits() == 0;
        let is_defined = is_named && mask != 0 && (!is_active || mask.is_power_of_two());
        let mut separator = if style == BlockStyle::Ext2 && !is_defined && !is_active {
            " "
        } else {
            ""
        };
        if is_defined || !(is_active || style == BlockStyle::Ext2) {
            let unit = if style == BlockStyle::Width {
                "X"
            } else {
                " Gbps"
            };
            for bit in (0..5).filter(|bit| (mask & style.named_bits()) >> bit & 1 != 0) {
                put!(text, "{}{}{}", separator, style.bit_name(bit), unit);
                separator = " or ";
            }
        }
        if !is_defined {
            put!(text, "{}undefined ({})", separator, mask);
            if is_active && style == BlockStyle::Width {
                warn(self.page, text!("mad_dump_linkwidth: bad width {}", mask));
            }
        }
        let is_extension = match (style, row.role) {
            (BlockStyle::Width, BlockRole::Supported) => LISTED_WIDTHS >> (mask % 32) & 1 == 0,
            (BlockStyle::Speed, BlockRole::Supported | BlockRole::Enabled) => mask & 1 == 0,
            _ => false,
        };
        if is_named && is_extension {
            text.add(" (IBA extension)");
        }
    }
}

/// One of a mask's fields. In the enabled one, the code for "all" is spelt out.
fn mask(end: &End, style: BlockStyle, role: BlockRole) -> u8 {
    let Some(row) = PORT_ROWS
        .iter()
        .find(|row| (row.style, row.role) == (style, role))
    else {
        return 0;
    };
    let value = row.read(end.info.as_bytes());
    match role {
        BlockRole::Enabled if value == (1 << row.width) - 1 => {
            mask(end, style, BlockRole::Supported)
        }
        _ => value as u8,
    }
}

/// Warns where the link runs at other than the best that both ends have enabled.
pub(super) fn warn_of_odd_rate(page: &mut Page<'_>, near: &End, far: &End) {
    let is_xdr =
        BlockStyle::Ext2.applies_to(near) && mask(near, BlockStyle::Ext2, BlockRole::Active) != 0;
    let is_extended = BlockStyle::Ext.applies_to(near) && BlockStyle::Ext.applies_to(far);
    let mut active = 0;
    for &style in &[BlockStyle::Width, BlockStyle::Speed, BlockStyle::Ext] {
        if style == BlockStyle::Ext && (is_xdr || !is_extended) {
            break;
        }
        let mut common = mask(near, style, BlockRole::Enabled)
            & mask(far, style, BlockRole::Enabled)
            & style.named_bits();
        // 2X has the highest bit, but ranks below 4X.
        if common & 0x0e != 0 {
            common &= 0x0f;
        }
        active = mask(near, style, BlockRole::Active);
        if let Some(bit) = common.checked_ilog2()
            && active != 1 << bit
        {
            let (check, what, unit) = match style {
                BlockStyle::Width => ("width", "width", "x"),
                BlockStyle::Speed => ("speed", "speed", " Gbps"),
                _ => ("extended_speed", "extended speed", " Gbps"),
            };
            let (best, name) = (1_u8 << bit, style.bit_name(bit));
            warn(
                page,
                text!(
                    "validate_{}: Peer ports operating at active {} {} rather than {} ({}{})",
                    check,
                    what,
                    active,
                    best,
                    name,
                    unit
                ),
            );
        }
    }
    if let (false, Some(ours), Some(theirs)) = (is_extended, near.vendor.info(), far.vendor.info())
        && ours.link_speed_enabled().fdr10()
        && theirs.link_speed_enabled().fdr10()
        && !ours.link_speed_active().fdr10()
    {
        warn(
            page,
            text!(
                "main: Peer ports operating at active speed {} rather than FDR10",
                active
            ),
        );
    }
}

//! A port: its PortInfo, and the speeds and widths that those bytes mean.

use super::NodeId;
use super::wire::{Field, port_info::*};

/// A port of a node. A switch's management port is number 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PortId {
    /// The node.
    pub node: NodeId,
    /// The port's number.
    pub number: u8,
}

macro_rules! codes {
    ($(#[$doc:meta])* $name:ident: $($variant:ident = $code:literal),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!(stringify!($variant), ".")] $variant = $code),*
        }

        impl $name {
            /// Every value, in rising order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }
    };
}

codes! {
    /// The speed of a lane.
    Speed: Sdr = 0, Ddr = 1, Qdr = 2, Fdr10 = 3, Fdr = 4, Edr = 5, Hdr = 6, Ndr = 7, Xdr = 8
}
codes! {
    /// The number of lanes.
    Width: X1 = 1, X2 = 2, X4 = 4, X8 = 8, X12 = 12
}
codes! {
    /// PortState.
    State: Down = 1, Init = 2, Armed = 3, Active = 4
}
codes! {
    /// PortPhysicalState.
    Phys: Sleep = 1, Polling = 2, Disabled = 3, Training = 4, LinkUp = 5
}

impl Speed {
    /// Its bit in the model's sets of speeds: 0-2 base, 3 vendor, 4-7 extended, 8 XDR.
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }

    /// The set of this speed and all below it.
    pub const fn and_below(self) -> u16 {
        self.bit() * 2 - 1
    }

    /// The fastest in a set.
    pub fn best(set: u16) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .rfind(|speed| set & speed.bit() != 0)
    }
}

impl Width {
    /// Its bit in PortInfo's masks.
    pub const fn bit(self) -> u8 {
        match self {
            Self::X1 => 1,
            Self::X4 => 2,
            Self::X8 => 4,
            Self::X12 => 8,
            Self::X2 => 16,
        }
    }

    /// The mask of this width and all below it.
    pub fn and_below(self) -> u8 {
        Self::ALL
            .iter()
            .filter(|&&width| width <= self)
            .map(|width| width.bit())
            .sum()
    }

    /// The widest in a mask.
    pub fn best(mask: u8) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .rfind(|width| mask & width.bit() != 0)
    }
}

/// What a cable carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cable {
    /// A set of [`Speed::bit`].
    pub speeds: u16,
    /// A mask of [`Width::bit`].
    pub widths: u8,
    /// If the best rate that both ends enable is not carried: step down, or never come up?
    pub steps_down: bool,
    /// From Polling to LinkUp.
    pub training_ms: u64,
    /// Training never ends: both ends stay in PortConfigurationTraining.
    pub sticks: bool,
}

impl Default for Cable {
    fn default() -> Self {
        Self {
            speeds: u16::MAX,
            widths: u8::MAX,
            steps_down: false,
            training_ms: 4000,
            sticks: false,
        }
    }
}

/// The value of LinkSpeedExtEnabled that turns extended speeds off.
pub(super) const EXTENDED_OFF: u64 = 30;

/// One port's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// PortInfo, but for LocalPortNum, which depends on the request.
    pub info: [u8; 64],
    /// The port GUID. All of a switch's ports have the node's.
    pub guid: u64,
    /// Its P_Key table, less the empty entries at the end.
    pub p_keys: Vec<u16>,
    /// The vendor attribute's LinkSpeedEnabled.
    pub fdr10_enabled: bool,
    /// How often a Set on this port has restarted its link.
    pub retrains: u32,
    /// How often a Set has carried ClientReregister.
    pub reregistrations: u32,
    /// Unlike M_KeyViolations, no Set clears it.
    pub(super) key_violations: u32,
    /// Where the Set that is being served takes the link.
    pub(super) commanded: Option<Phys>,
    pub(super) speeds: u16,
    pub(super) speed: Speed,
    pub(super) peer: Option<PortId>,
    pub(super) cable: Cable,
    /// Counts link restarts, so that the timers of an abandoned training do nothing.
    pub(super) epoch: u32,
    /// The peer and the LID as the last sweep saw them: the forwarding tables follow from these.
    pub(super) swept_peer: Option<PortId>,
    pub(super) swept_lid: u16,
}

impl Port {
    pub(super) fn new(guid: u64, top: Speed) -> Self {
        let mut port = Self {
            info: [0; 64],
            guid,
            p_keys: vec![0xffff],
            fdr10_enabled: false,
            retrains: 0,
            reregistrations: 0,
            key_violations: 0,
            commanded: None,
            speeds: 0,
            speed: Speed::Sdr,
            peer: None,
            cable: Cable::default(),
            epoch: 0,
            swept_peer: None,
            swept_lid: 0,
        };
        // No field that a Set must echo is zero, so that a Set which drops one shows.
        for (field, value) in [
            (LINK_WIDTH_ACTIVE, 2),
            (LINK_SPEED_ACTIVE, 1),
            (LINK_DOWN_DEFAULT_STATE, 2),
            (NEIGHBOR_MTU, 4),
            (MTU_CAP, 5),
            (VL_CAP, 4),
            (OPERATIONAL_VLS, 3),
            (VL_HIGH_LIMIT, 4),
            (VL_STALL_COUNT, 7),
            (HOQ_LIFE, 16),
            (SUBNET_TIME_OUT, 18),
            (RESP_TIME_VALUE, 16),
            (LOCAL_PHY_ERRORS, 8),
            (OVERRUN_ERRORS, 8),
            (P_KEY_VIOLATIONS, 2),
            (Q_KEY_VIOLATIONS, 3),
        ] {
            port.set(field, value);
        }
        port.set_states(State::Down, Phys::Polling);
        // FDR10 came with the FDR generation and went with the HDR one.
        let dropped = if top >= Speed::Hdr {
            Speed::Fdr10.bit()
        } else {
            0
        };
        port.support_speeds(top.and_below() & !dropped);
        let two_lanes = if top >= Speed::Hdr {
            Width::X2.bit()
        } else {
            0
        };
        port.support_widths(Width::X1.bit() | Width::X4.bit() | two_lanes);
        port
    }

    /// Reads a field of PortInfo.
    pub fn get(&self, field: Field) -> u64 {
        field.get(&self.info)
    }

    /// Writes a field of PortInfo, with no check and no side effect.
    pub fn set(&mut self, field: Field, value: u64) {
        field.set(&mut self.info, value);
    }

    /// The base LID.
    pub fn lid(&self) -> u16 {
        self.get(LID) as u16
    }

    /// Whether the LID is one of this port's, given its LMC.
    pub fn holds(&self, lid: u16) -> bool {
        let lmc = self.get(LMC);
        super::wire::is_unicast(lid) && self.lid() != 0 && self.lid() >> lmc == lid >> lmc
    }

    /// The logical state.
    pub fn state(&self) -> State {
        State::ALL[self.get(PORT_STATE) as usize - 1]
    }

    /// The physical state.
    pub fn phys(&self) -> Phys {
        Phys::ALL[self.get(PORT_PHYSICAL_STATE) as usize - 1]
    }

    /// Whether the link is physically up.
    pub fn is_up(&self) -> bool {
        self.get(PORT_PHYSICAL_STATE) == Phys::LinkUp as u64
    }

    pub(super) fn set_states(&mut self, state: State, phys: Phys) {
        self.set(PORT_STATE, state as u64);
        self.set(PORT_PHYSICAL_STATE, phys as u64);
    }

    /// The other end of its cable.
    pub fn peer(&self) -> Option<PortId> {
        self.peer
    }

    /// What its cable carries.
    pub fn cable(&self) -> Cable {
        self.cable
    }

    /// The speed of the last training that succeeded.
    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// The width of the last training that succeeded.
    pub fn width(&self) -> Option<Width> {
        Width::best(self.get(LINK_WIDTH_ACTIVE) as u8)
    }

    /// The supported speeds, as a set of [`Speed::bit`].
    pub fn supported_speeds(&self) -> u16 {
        self.speeds
    }

    /// The enabled speeds, across the base, vendor and both extended fields.
    pub fn enabled_speeds(&self) -> u16 {
        let extended = match self.get(LINK_SPEED_EXT_ENABLED) {
            EXTENDED_OFF => 0,
            mask => mask & 15,
        };
        let set = self.get(LINK_SPEED_ENABLED) & 7
            | u64::from(self.fdr10_enabled) << 3
            | extended << 4
            | (self.get(LINK_SPEED_EXT_ENABLED2) & 1) << 8;
        set as u16 & self.speeds
    }

    /// LinkWidthEnabled.
    pub fn enabled_widths(&self) -> u8 {
        self.get(LINK_WIDTH_ENABLED) as u8
    }

    /// Supports and enables exactly these speeds. The node's capability masks stay as they are.
    pub fn support_speeds(&mut self, set: u16) {
        self.speeds = set;
        self.set(LINK_SPEED_SUPPORTED, (set & 7).into());
        self.set(LINK_SPEED_EXT_SUPPORTED, (set >> 4 & 15).into());
        self.set(LINK_SPEED_EXT_SUPPORTED2, (set >> 8 & 1).into());
        self.enable_speeds(set);
    }

    /// Supports and enables exactly these widths.
    pub fn support_widths(&mut self, mask: u8) {
        self.set(LINK_WIDTH_SUPPORTED, mask.into());
        self.set(LINK_WIDTH_ENABLED, mask.into());
    }

    /// Enables those of the speeds that it supports, from the next training on.
    pub fn enable_speeds(&mut self, set: u16) {
        let set = u64::from(set & self.speeds);
        let off = set >> 4 & 15 == 0 && self.speeds >> 4 != 0;
        self.set(LINK_SPEED_ENABLED, set & 7);
        self.fdr10_enabled = set & 8 != 0;
        self.set(
            LINK_SPEED_EXT_ENABLED,
            if off { EXTENDED_OFF } else { set >> 4 & 15 },
        );
        self.set(LINK_SPEED_EXT_ENABLED2, set >> 8);
    }

    pub(super) fn come_up(&mut self, speed: Speed, width: Width) {
        self.speed = speed;
        self.set_states(State::Init, Phys::LinkUp);
        self.set(LINK_WIDTH_ACTIVE, width.bit().into());
        // As on real adapters, the base field says QDR under any faster speed, or 0 if there is no QDR.
        let base = speed.min(Speed::Qdr).bit() & self.speeds;
        self.set(LINK_SPEED_ACTIVE, base.into());
        if self.speeds >> 4 != 0 {
            self.set(
                LINK_SPEED_EXT_ACTIVE,
                (speed.min(Speed::Ndr).bit() >> 4).into(),
            );
        }
        if self.speeds >> 8 != 0 {
            self.set(LINK_SPEED_EXT_ACTIVE2, (speed.bit() >> 8).into());
        }
    }
}

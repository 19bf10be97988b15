//! What the agent keeps for one port.

use super::{Board, KeyGuard, Traps, link::MAX_ARBITRATION_ENTRIES};
use crate::{
    exchange::Instant,
    smp::{Attribute, NodeInfo, PortInfo, SlToVlMappingTable},
    types::{
        CapabilityMask, Ext2SpeedsEnabled, ExtSpeedsEnabled, Gid, LinkSpeeds, LinkWidths,
        PhysicalState, PortState, Uint, VirtualLanes,
    },
};

/// What the agent does for any board.
const OWN_CAPABILITIES: CapabilityMask = CapabilityMask::new()
    .with_trap(true)
    .with_sl_mapping(true)
    .with_system_image_guid(true)
    .with_dr_notice(true)
    .with_capability_mask_notice(true)
    .with_other_local_changes_notice(true);

/// Full membership of the default partition.
const DEFAULT_P_KEY: [u8; 2] = [0xff, 0xff];

/// 1.07 s, as OpenSM sets it.
const DEFAULT_SUBNET_TIME_OUT: Uint<5> = Uint::truncate(18);

/// A port's state but for the two tables whose sizes the firmware chooses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Port {
    pub(super) info: PortInfo,
    pub(super) guard: KeyGuard,
    pub(super) traps: Traps,
    /// The board has yet to be told to enter the physical state in `info`.
    pub(super) must_restart: bool,
    pub(super) sl_to_vl: [u8; SlToVlMappingTable::SIZE],
    /// The low-priority table, and then the high.
    pub(super) arbitration: [[u8; 2 * MAX_ARBITRATION_ENTRIES as usize]; 2],
}

/// A port's GUIDs and P_Keys, as they are on the wire.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tables<const P_KEYS: usize, const GUIDS: usize> {
    pub(super) p_keys: [[u8; 2]; P_KEYS],
    pub(super) guids: [[u8; 8]; GUIDS],
}

impl<const P_KEYS: usize, const GUIDS: usize> Tables<P_KEYS, GUIDS> {
    pub(super) const EMPTY: Self = Self {
        p_keys: [[0; 2]; P_KEYS],
        guids: [[0; 8]; GUIDS],
    };

    pub(super) fn power_on(&mut self) {
        if let Some(first) = self.p_keys.first_mut() {
            *first = DEFAULT_P_KEY;
        }
    }
}

impl Port {
    /// All zeros, so that an agent in a static takes no flash.
    pub(super) const OFF: Self = Self {
        info: PortInfo::new(),
        guard: KeyGuard::new(),
        traps: Traps::new(),
        must_restart: false,
        sl_to_vl: [0; SlToVlMappingTable::SIZE],
        arbitration: [[0; 2 * MAX_ARBITRATION_ENTRIES as usize]; 2],
    };

    pub(super) fn power_on(&mut self, number: u8, guids: u8, board: &mut dyn Board) {
        self.read_abilities(number, board);
        let info = &mut self.info;
        info.set_gid_prefix(Gid::DEFAULT_PREFIX);
        info.set_local_port_num(number);
        info.set_guid_cap(guids);
        info.set_port_state(PortState::DOWN);
        info.set_port_physical_state(PhysicalState::POLLING);
        info.set_link_down_default_state(PhysicalState::POLLING);
        info.set_link_width_enabled(info.link_width_supported());
        info.set_link_speed_enabled(info.link_speed_supported());
        let (ext, ext2) = (
            info.link_speed_ext_supported().into_bits(),
            info.link_speed_ext_supported2().into_bits(),
        );
        info.set_link_speed_ext_enabled(ExtSpeedsEnabled::from_bits(ext));
        info.set_link_speed_ext_enabled2(Ext2SpeedsEnabled::from_bits(ext2));
        // The tools expect a legal width and speed even of a port that has never had a link.
        info.set_link_width_active(LinkWidths::new().with_x1(true));
        info.set_link_speed_active(LinkSpeeds::new().with_sdr(true));
        info.set_neighbor_mtu(info.mtu_cap());
        info.set_operational_vls(info.vl_cap().max(VirtualLanes::VL0));
        info.set_subnet_time_out(DEFAULT_SUBNET_TIME_OUT);
        board.power_on(number, info);
        self.must_restart = true;
        self.apply(number, board);
    }

    /// Catches up with the board and the clock.
    pub(super) fn refresh(&mut self, now: Instant, number: u8, board: &mut dyn Board) {
        let masks = |info: &PortInfo| (info.capability_mask(), info.capability_mask2());
        let before = masks(&self.info);
        self.read_abilities(number, board);
        let after = masks(&self.info);
        // A manager that has yet to configure the port will read the masks when it does.
        if before != after && self.info.master_smlid().is_unicast() {
            let trap = self.traps.local_change();
            if before.1 != after.1 {
                trap.set_capability_mask2_change(true);
            }
        }

        if core::mem::take(&mut self.must_restart) {
            board.restart(number, self.info.port_physical_state(), &self.info);
        }
        let state = self.info.port_state();
        board.link(number).update(&mut self.info);
        if self.guard.expire(now, &mut self.info) || state != self.info.port_state() {
            self.apply(number, board);
        }
    }

    pub(super) fn apply(&self, number: u8, board: &mut dyn Board) {
        board.apply(number, Attribute::PortInfo(&self.info), 0);
    }

    pub(super) fn wake_at(&self) -> Option<Instant> {
        if self.must_restart {
            return Some(Instant(0));
        }
        earlier(self.guard.lease_ends(), self.traps.wake_at(&self.info))
    }

    fn read_abilities(&mut self, number: u8, board: &dyn Board) {
        let mut abilities = board.abilities(number);
        let mask = abilities.mask.into_bits() | OWN_CAPABILITIES.into_bits();
        abilities.mask = CapabilityMask::from_bits(mask);
        abilities.describe(&mut self.info);
    }
}

pub(super) fn earlier(one: Option<Instant>, other: Option<Instant>) -> Option<Instant> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.min(other)),
        _ => one.or(other),
    }
}

/// What the board says of itself at a port.
pub(super) fn identity(board: &dyn Board, port: u8) -> NodeInfo {
    let mut node = NodeInfo::new();
    board.identify(port, &mut node);
    node
}

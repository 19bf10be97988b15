//! Set(PortInfo) at an end port.

use super::INVALID;
use crate::{
    smp::{PortInfo, PortInfoModifier},
    types::{
        Ext2SpeedsEnabled, ExtSpeedsEnabled, Lid, LinkSpeeds, LinkWidths, Mtu, PhysicalState,
        PortState, Status, VirtualLanes,
    },
};

/// What the two states in a Set ask of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    /// Nothing.
    Stay,
    /// From Initialize to Armed, or from Armed to Active.
    Advance(PortState),
    /// Drop the link and enter this state: Sleep, Polling or Disabled.
    Restart(PhysicalState),
}

impl Transition {
    /// What a Set of these states means to `port`, which may also be a switch's. `None` if it is illegal.
    pub fn of(port: &PortInfo, state: PortState, physical: PhysicalState) -> Option<Self> {
        use {PhysicalState as Physical, PortState as State};
        let is_disabled = port.port_physical_state() == Physical::DISABLED;
        Some(match (port.port_state(), state, physical) {
            (_, State::NOP, Physical::NOP) => Self::Stay,
            (State::INITIALIZE, State::ARMED, Physical::NOP)
            | (State::ARMED, State::ACTIVE, Physical::NOP) => Self::Advance(state),
            // Down alone does not turn a port on.
            (_, State::DOWN, Physical::NOP) if is_disabled => Self::Stay,
            (_, State::DOWN, Physical::NOP) => Self::Restart(port.link_down_default_state()),
            (
                _,
                State::NOP | State::DOWN,
                Physical::SLEEP | Physical::POLLING | Physical::DISABLED,
            ) => Self::Restart(physical),
            _ => return None,
        })
    }

    /// Writes the states that follow.
    pub fn update(self, port: &mut PortInfo) {
        match self {
            Self::Stay => {}
            Self::Advance(state) => port.set_port_state(state),
            Self::Restart(physical) => {
                port.set_port_state(PortState::DOWN);
                port.set_port_physical_state(physical);
            }
        }
    }
}

/// Applies a Set to an adapter's or a router's PortInfo, and returns what the link must do. A switch has
/// [a rule of its own](super::set_switch_port_info).
///
/// Read-only fields are ignored, and so are the extended speeds unless the modifier announces them.
/// A violation counter can only be cleared. ClientReregister is a command, and is not stored.
///
/// # Errors
/// [`INVALID`] if any field is; then nothing is changed.
pub fn set_port_info(
    port: &mut PortInfo,
    wanted: &PortInfo,
    modifier: PortInfoModifier,
) -> Result<Transition, Status> {
    let mut new = *port;
    set_addresses(&mut new, wanted).ok_or(INVALID)?;
    set_link(&mut new, wanted, modifier, port).ok_or(INVALID)?;
    set_management(&mut new, wanted);
    let transition = set_states(&mut new, wanted).ok_or(INVALID)?;
    *port = new;
    Ok(transition)
}

fn set_addresses(port: &mut PortInfo, wanted: &PortInfo) -> Option<()> {
    // LIDs have no code for "no change", so a port that has none takes its own 0 back.
    let checked = |lid: Lid, old| (lid.is_unicast() || lid == old).then_some(lid);
    port.set_lid(checked(wanted.lid(), port.lid())?);
    port.set_master_smlid(checked(wanted.master_smlid(), port.master_smlid())?);
    Some(())
}

pub(super) fn set_states(port: &mut PortInfo, wanted: &PortInfo) -> Option<Transition> {
    let transition = Transition::of(port, wanted.port_state(), wanted.port_physical_state())?;
    transition.update(port);
    Some(transition)
}

/// The fields that every port with a link has. `management` is the port that has the capability masks.
pub(super) fn set_link(
    port: &mut PortInfo,
    wanted: &PortInfo,
    modifier: PortInfoModifier,
    management: &PortInfo,
) -> Option<()> {
    if modifier.sm_supports_extended_speeds && management.capability_mask().extended_speeds() {
        set_extended_speeds(port, wanted, management)?;
    }
    port.set_vl_high_limit(wanted.vl_high_limit());
    port.set_init_type_reply(wanted.init_type_reply());
    // An adapter has no use for it, but keeps it, so that a manager sees what it wrote.
    port.set_hoq_life(wanted.hoq_life());
    port.set_local_phy_errors(wanted.local_phy_errors());
    port.set_overrun_errors(wanted.overrun_errors());
    port.set_link_width_enabled(LinkWidths::from_bits(enabled(
        wanted.link_width_enabled().into_bits(),
        port.link_width_enabled().into_bits(),
        port.link_width_supported().into_bits(),
        LinkWidths::ALL_SUPPORTED.into_bits(),
    )?));
    port.set_link_speed_enabled(LinkSpeeds::from_bits(enabled(
        wanted.link_speed_enabled().into_bits(),
        port.link_speed_enabled().into_bits(),
        port.link_speed_supported().into_bits(),
        LinkSpeeds::ALL_SUPPORTED.into_bits(),
    )?));
    match wanted.link_down_default_state() {
        PhysicalState::NOP => {}
        state @ (PhysicalState::SLEEP | PhysicalState::POLLING) => {
            port.set_link_down_default_state(state);
        }
        _ => return None,
    }
    match wanted.operational_vls() {
        VirtualLanes::NOP => {}
        lanes if lanes <= port.vl_cap() => port.set_operational_vls(lanes),
        _ => return None,
    }
    let mtu = wanted.neighbor_mtu();
    (Mtu::BYTES_256..=port.mtu_cap())
        .contains(&mtu)
        .then(|| port.set_neighbor_mtu(mtu))
}

fn set_extended_speeds(
    port: &mut PortInfo,
    wanted: &PortInfo,
    management: &PortInfo,
) -> Option<()> {
    port.set_link_speed_ext_enabled(match wanted.link_speed_ext_enabled() {
        ExtSpeedsEnabled::DISABLED => ExtSpeedsEnabled::DISABLED,
        speeds => ExtSpeedsEnabled::from_bits(enabled(
            speeds.into_bits(),
            port.link_speed_ext_enabled().into_bits(),
            port.link_speed_ext_supported().into_bits(),
            ExtSpeedsEnabled::ALL_SUPPORTED.into_bits(),
        )?),
    });
    // Without the capability these bits are reserved.
    if management.capability_mask2().extended_speeds2() {
        port.set_link_speed_ext_enabled2(Ext2SpeedsEnabled::from_bits(enabled(
            wanted.link_speed_ext_enabled2().into_bits(),
            port.link_speed_ext_enabled2().into_bits(),
            port.link_speed_ext_supported2().into_bits(),
            Ext2SpeedsEnabled::ALL_SUPPORTED.into_bits(),
        )?));
    }
    Some(())
}

/// The new value of an enabled mask, in which 0 means no change and `all` everything supported.
fn enabled(wanted: u8, old: u8, supported: u8, all: u8) -> Option<u8> {
    match wanted {
        0 => Some(old),
        _ if wanted == all => Some(supported),
        // What a Get shows can always be written back.
        _ => (wanted == old || wanted & !supported == 0).then_some(wanted),
    }
}

/// The fields that only an end port has, and in which every value is legal.
fn set_management(port: &mut PortInfo, wanted: &PortInfo) {
    port.set_m_key(wanted.m_key());
    port.set_m_key_lease_period(wanted.m_key_lease_period());
    port.set_m_key_protect_bits(wanted.m_key_protect_bits());
    port.set_gid_prefix(wanted.gid_prefix());
    port.set_lmc(wanted.lmc());
    port.set_master_smsl(wanted.master_smsl());
    port.set_subnet_time_out(wanted.subnet_time_out());
    if port.capability_mask().multicast_p_key_trap_suppression() {
        port.set_multicast_p_key_trap_suppression_enabled(
            wanted.multicast_p_key_trap_suppression_enabled(),
        );
    }
    if wanted.m_key_violations() == 0 {
        port.set_m_key_violations(0);
    }
    if wanted.p_key_violations() == 0 {
        port.set_p_key_violations(0);
    }
    if wanted.q_key_violations() == 0 {
        port.set_q_key_violations(0);
    }
}

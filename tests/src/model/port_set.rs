//! Set(PortInfo). It has no component mask and is not atomic: each valid field is applied.

use super::port::EXTENDED_OFF;
use super::wire::{self, Field, port_info::*};
use super::{Fabric, LidRule, Phys, Port, PortId, SetRule, State};

/// Fields that take any value, zero too.
const PLAIN: &[Field] = &[
    VL_HIGH_LIMIT,
    INIT_TYPE_REPLY,
    VL_STALL_COUNT,
    HOQ_LIFE,
    PARTITION_ENFORCEMENT_INBOUND,
    PARTITION_ENFORCEMENT_OUTBOUND,
    FILTER_RAW_INBOUND,
    FILTER_RAW_OUTBOUND,
    MULTICAST_P_KEY_TRAP_SUPPRESSION_ENABLED,
    SUBNET_TIME_OUT,
    LOCAL_PHY_ERRORS,
    OVERRUN_ERRORS,
    RESERVED_274,
    RESERVED_416,
    RESERVED_448,
    RESERVED_504,
];

/// The same, for those that a switch's external ports lack.
const PLAIN_ON_END_PORTS: &[Field] = &[
    M_KEY,
    GID_PREFIX,
    M_KEY_LEASE_PERIOD,
    M_KEY_PROTECT_BITS,
    LMC,
    MASTER_SM_SL,
];

/// A Set being applied to one port.
struct Update<'a> {
    port: &'a mut Port,
    data: &'a [u8; 64],
    valid: bool,
}

impl Update<'_> {
    fn store(&mut self, field: Field, allowed: bool) {
        if allowed {
            self.port.set(field, field.get(self.data));
        }
        self.valid &= allowed;
    }

    /// 0 leaves an Enabled field alone, and all ones means everything supported.
    fn store_mask(&mut self, enabled: Field, supported: Field) {
        let supported = self.port.get(supported);
        match enabled.get(self.data) {
            0 => {}
            all if all == (1 << enabled.width) - 1 => self.port.set(enabled, supported),
            EXTENDED_OFF if enabled == LINK_SPEED_EXT_ENABLED => self.store(enabled, true),
            mask => self.store(enabled, mask & !supported == 0),
        }
    }

    /// A value from 1 to `limit`, or 0 if that means no change.
    fn store_up_to(&mut self, field: Field, limit: u64, has_nop: bool) {
        let value = field.get(self.data);
        if value != 0 || !has_nop {
            self.store(field, (1..=limit).contains(&value));
        }
    }

    fn store_link_fields(&mut self, with_extended: bool) {
        PLAIN.iter().for_each(|&field| self.store(field, true));
        self.store_mask(LINK_WIDTH_ENABLED, LINK_WIDTH_SUPPORTED);
        self.store_mask(LINK_SPEED_ENABLED, LINK_SPEED_SUPPORTED);
        if with_extended {
            self.store_mask(LINK_SPEED_EXT_ENABLED, LINK_SPEED_EXT_SUPPORTED);
            self.store_mask(LINK_SPEED_EXT_ENABLED2, LINK_SPEED_EXT_SUPPORTED2);
        }
        self.store_up_to(LINK_DOWN_DEFAULT_STATE, 2, true);
        self.store_up_to(NEIGHBOR_MTU, self.port.get(MTU_CAP), false);
        self.store_up_to(OPERATIONAL_VLS, self.port.get(VL_CAP), true);
        for counter in [M_KEY_VIOLATIONS, P_KEY_VIOLATIONS, Q_KEY_VIOLATIONS] {
            if counter.get(self.data) == 0 {
                self.port.set(counter, 0);
            }
        }
        self.port.reregistrations += CLIENT_REREGISTER.get(self.data) as u32;
    }
}

impl Fabric {
    /// Returns the status. Extended speeds count only if the modifier announced them.
    pub(super) fn set_port_info(&mut self, id: PortId, data: &[u8; 64], extended: bool) -> u16 {
        let quirks = self[id.node].quirks.clone();
        let is_end_port = self.end_port(id) == id;
        let is_good = |field: Field| wire::is_unicast(field.get(data) as u16);
        let lacks_lid = is_end_port && !(is_good(LID) && is_good(MASTER_SM_LID));
        let is_rejected = match quirks.set_rule {
            SetRule::Accepts => false,
            SetRule::RejectsWhileDown => !self[id].is_up(),
            SetRule::Rejects => true,
        };
        if lacks_lid && quirks.lid_rule == LidRule::Insists || is_rejected {
            return wire::BAD_VALUE;
        }

        let before = self[id].clone();
        let mut update = Update {
            port: &mut self[id],
            data,
            valid: true,
        };
        update.store_link_fields(extended);
        if is_end_port {
            PLAIN_ON_END_PORTS
                .iter()
                .for_each(|&field| update.store(field, true));
            for field in [LID, MASTER_SM_LID] {
                update.store(field, is_good(field) || quirks.lid_rule == LidRule::Accepts);
            }
        }
        let mut valid = update.valid;
        let mut commands = *data;
        for &field in &quirks.ignored {
            self[id].set(field, before.get(field));
            field.set(&mut commands, 0);
        }
        let rates = |port: &Port| (port.enabled_speeds(), port.enabled_widths());
        if rates(&before) != rates(&self[id]) {
            self.start_training(id);
        }

        // A manager that is running finds the new LID, and routes to it.
        if before.lid() != self[id].lid() {
            self.request_sweeps();
        }

        let (state, phys) = (
            PORT_STATE.get(&commands),
            PORT_PHYSICAL_STATE.get(&commands),
        );
        valid &= self.command_states(id, state, phys, quirks.lag_ms);
        if valid { 0 } else { wire::BAD_VALUE }
    }

    /// Returns whether the pair of states is a legal request.
    fn command_states(&mut self, id: PortId, state: u64, phys: u64, lag_ms: u64) -> bool {
        let now = self[id].state();
        let (state, phys) = match (state, phys) {
            (0, 0) => return true,
            (3, 0) if now == State::Init => (State::Armed, Phys::LinkUp),
            (4, 0) if now == State::Armed => (State::Active, Phys::LinkUp),
            // A switch's port 0 has no link to take down.
            _ if id.number == 0 => return false,
            (1, 0) if self[id].phys() == Phys::Disabled => return true,
            (1, 0) => (State::Down, self.link_down_default(id)),
            (0 | 1, 1..=3) => (State::Down, Phys::ALL[phys as usize - 1]),
            _ => return false,
        };
        self[id].commanded = (state == State::Down).then_some(phys);
        let change = move |fabric: &mut Self| {
            if state == State::Down {
                fabric[id].retrains += u32::from(phys != Phys::Disabled);
                fabric.restart_link(id, phys);
            } else if fabric[id].is_up() {
                fabric[id].set_states(state, phys);
            }
        };
        if lag_ms == 0 {
            change(self)
        } else {
            self.after(lag_ms, change)
        }
        true
    }
}

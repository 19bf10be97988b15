//! A node's subnet management agent.

use super::node::{HAS_EXTENDED_SPEEDS, MELLANOX};
use super::wire::{self, SMP_DATA, header, port_info, switch_info, vendor_port_info};
use super::{Fabric, Fate, NodeId, PortId, Speed};

/// The bit of PortInfo's modifier by which a manager says that it knows extended speeds.
const KNOWS_EXTENDED_SPEEDS: u64 = 1 << 31;

impl Fabric {
    /// Acts on an SMP, puts the reply's data in it, and returns the status or why there is none.
    pub(super) fn serve(&mut self, arrival: PortId, mad: &mut [u8; 256]) -> Result<u16, Fate> {
        let attribute = header::ATTRIBUTE.get(mad) as u16;
        let quirks = &self[arrival.node].quirks;
        if quirks.silent || quirks.silent_vendor_attribute && attribute == wire::VENDOR_PORT_INFO {
            return Err(Fate::Ignored);
        }
        if mad[0] != 1 || mad[2] != 1 {
            return Ok(wire::BAD_VERSION);
        }
        if quirks.omni_path && attribute != wire::NODE_INFO {
            return Ok(wire::BAD_ATTRIBUTE);
        }
        let is_set = match mad[3] {
            wire::GET => false,
            wire::SET => true,
            _ => return Ok(wire::BAD_METHOD),
        };
        let hide_key = self.check_key(arrival, header::M_KEY.get(mad), is_set)?;
        if self.is_busy(arrival.node) {
            return Ok(wire::BUSY);
        }
        let modifier = header::MODIFIER.get(mad);
        let data: &mut [u8; 64] = mad[SMP_DATA..].first_chunk_mut().expect("an SMP has data");
        let node = &self[arrival.node];
        let mut status = 0;
        match attribute {
            wire::NODE_INFO if !is_set => *data = node.info(arrival.number),
            wire::NODE_DESCRIPTION if !is_set => *data = node.padded_description(),
            wire::SWITCH_INFO if node.is_switch() => self.switch_info(arrival.node, is_set, data),
            wire::FORWARDING_TABLE if node.is_switch() && !is_set => {
                *data = self.forwarding_block(arrival.node, modifier);
            }
            wire::SM_INFO if !is_set => status = self.sm_info(arrival, data)?,
            wire::PORT_INFO => {
                status = self.port_info(arrival, modifier, is_set, data);
                if hide_key {
                    port_info::M_KEY.set(data, 0);
                }
            }
            wire::VENDOR_PORT_INFO if node.vendor_id == MELLANOX => {
                status = self.vendor_port_info(arrival, modifier, is_set, data);
            }
            _ => status = wire::BAD_ATTRIBUTE,
        }
        if is_set && self[arrival.node].quirks.no_set_reply {
            return Err(Fate::ReplyLost);
        }
        Ok(status)
    }

    /// Returns whether the reply must show M_Key as 0.
    fn check_key(&mut self, arrival: PortId, offered: u64, is_set: bool) -> Result<bool, Fate> {
        let end = self.end_port(arrival);
        let port = &mut self[end];
        let (key, level) = (
            port.get(port_info::M_KEY),
            port.get(port_info::M_KEY_PROTECT_BITS),
        );
        if key == 0 || key == offered {
            return Ok(false);
        }
        if !is_set && level < 2 {
            return Ok(level == 1);
        }
        let violations = port.get(port_info::M_KEY_VIOLATIONS);
        port.set(port_info::M_KEY_VIOLATIONS, (violations + 1).min(0xffff));
        port.key_violations += 1;
        Err(Fate::WrongKey)
    }

    /// The port that a modifier names. On an adapter, 0 is the one that the request came in by.
    pub(super) fn subject(&self, arrival: PortId, number: u64) -> Option<PortId> {
        let node = &self[arrival.node];
        if number == 0 && !node.is_switch() {
            return Some(arrival);
        }
        (number <= node.port_count().into()).then(|| arrival.node.port(number as u8))
    }

    /// Whether a Set takes effect, or else its status. An adapter changes only the arrival port.
    fn may_set(&self, arrival: PortId, port: PortId) -> Result<(), u16> {
        let node = &self[arrival.node];
        if node.is_switch() || port == arrival {
            return Ok(());
        }
        Err(if node.quirks.rejects_other_port {
            wire::BAD_VALUE
        } else {
            0
        })
    }

    fn port_info(&mut self, arrival: PortId, modifier: u64, set: bool, data: &mut [u8; 64]) -> u16 {
        let has_extended = self.capability_mask(self.end_port(arrival)) & HAS_EXTENDED_SPEEDS != 0;
        let flag = if has_extended {
            modifier & KNOWS_EXTENDED_SPEEDS
        } else {
            0
        };
        let Some(port) = self.subject(arrival, modifier - flag) else {
            return wire::BAD_VALUE;
        };
        let before = self[port].info;
        let status = match self.may_set(arrival, port) {
            _ if !set => 0,
            Ok(()) => (self.coupled_with(port).into_iter()).fold(0, |status, plane| {
                status | self.set_port_info(plane, data, flag != 0)
            }),
            Err(status) => status,
        };
        *data = self.shown(port).info;
        if port.number == 0 && self[port.node].quirks.blank_port_0 {
            use port_info::*;
            let states = [PORT_STATE, PORT_PHYSICAL_STATE];
            let link = [LINK_WIDTH_ACTIVE, LINK_SPEED_ACTIVE, NEIGHBOR_MTU];
            for field in states.into_iter().chain(link) {
                field.set(data, 0);
            }
        }
        port_info::LOCAL_PORT_NUM.set(data, arrival.number.into());
        port_info::CAPABILITY_MASK.set(data, self.capability_mask(port));
        if self[port.node].quirks.stale_set_reply {
            for field in [port_info::PORT_STATE, port_info::PORT_PHYSICAL_STATE] {
                field.set(data, field.get(&before));
            }
        }
        status
    }

    fn vendor_port_info(
        &mut self,
        arrival: PortId,
        number: u64,
        set: bool,
        data: &mut [u8],
    ) -> u16 {
        use vendor_port_info::*;
        let Some(id) = self.subject(arrival, number) else {
            return wire::BAD_VALUE;
        };
        let supported = u64::from(self[id].speeds & Speed::Fdr10.bit() != 0);
        let mut status = 0;
        if set && STATE_CHANGE_ENABLE.get(data) & 1 != 0 {
            let wanted = LINK_SPEED_ENABLED.get(data);
            match self.may_set(arrival, id) {
                Err(refusal) => status = refusal,
                Ok(()) if wanted & !supported != 0 => status = wire::BAD_VALUE,
                Ok(()) => {
                    self[id].fdr10_enabled = wanted != 0;
                    self.start_training(id);
                }
            }
        }
        data.fill(0);
        LINK_SPEED_SUPPORTED.set(data, supported);
        LINK_SPEED_ENABLED.set(data, self[id].fdr10_enabled.into());
        LINK_SPEED_ACTIVE.set(data, (self[id].speed == Speed::Fdr10).into());
        status
    }

    fn switch_info(&mut self, node: NodeId, set: bool, data: &mut [u8]) {
        if set && switch_info::PORT_STATE_CHANGE.get(data) == 1 {
            self[node].port_state_changed = false;
        }
        data.fill(0);
        switch_info::LINEAR_FDB_CAP.set(data, 0xc000);
        switch_info::LINEAR_FDB_TOP.set(data, self.highest_routed_lid(node));
        switch_info::PORT_STATE_CHANGE.set(data, self[node].port_state_changed.into());
    }
}

//! A switch's agent, made of the rules that can be used alone. It sends no traps.

use std::collections::BTreeMap;

use mad_core::{
    agent::*,
    exchange::Instant,
    mad::{AttributeId, Method},
    port::{Speed, Width},
    smp::*,
    types::*,
};

use crate::{
    adapter::{Phy, edr},
    meter::Totals,
};

pub(crate) const PORTS: u8 = 8;
const GUID: Guid = Guid(0x0200_0000_0000_0100);

pub(crate) struct Switch {
    /// Port 0 first. Each one's `info` is the port's own.
    pub(crate) phys: [Phy; PORTS as usize + 1],
    guard: KeyGuard,
    info: SwitchInfo,
    routes: [u8; 1024],
    /// Tables that are only stored, by attribute and modifier.
    tables: BTreeMap<(AttributeId, u32), [u8; 64]>,
    perf_agent: PerfAgent<[Clearings; PORTS as usize]>,
    pub(crate) totals: Totals,
}

impl Switch {
    pub(crate) fn new() -> Self {
        let mut phy = Phy::IDLE;
        let port = &mut phy.info;
        edr().describe(port);
        port.set_link_width_enabled(port.link_width_supported());
        port.set_link_speed_enabled(port.link_speed_supported());
        port.set_link_speed_ext_enabled(ExtSpeedsEnabled::from_bits(3));
        port.set_link_down_default_state(PhysicalState::POLLING);
        port.set_neighbor_mtu(port.mtu_cap());
        port.set_operational_vls(port.vl_cap());
        let mut phys = [phy; _];
        phys[0].link = Link::Up(Width::X4, Speed::Edr);
        phys[0].info.set_port_state(PortState::ACTIVE);
        let mut info = SwitchInfo::new();
        info.set_linear_fdb_cap(1024);
        info.set_multicast_fdb_cap(64);
        info.set_partition_enforcement_cap(32);
        info.set_inbound_enforcement_cap(true);
        info.set_outbound_enforcement_cap(true);
        Self {
            phys,
            guard: KeyGuard::new(),
            info,
            routes: [255; _],
            tables: BTreeMap::new(),
            perf_agent: PerfAgent::for_switch([Clearings::NONE; _]),
            totals: Totals::default(),
        }
    }

    pub(crate) fn lid(&self) -> Lid {
        self.phys[0].info.lid()
    }

    pub(crate) fn route(&self, lid: Lid) -> Option<u8> {
        let exit = *self.routes.get(usize::from(lid.0))?;
        (exit <= PORTS).then_some(exit)
    }

    pub(crate) fn follow_links(&mut self) {
        for phy in &mut self.phys {
            let before = phy.info.port_state();
            phy.link.update(&mut phy.info);
            if before != phy.info.port_state() {
                self.info.set_port_state_change(true);
            }
        }
    }

    /// Acts on a MAD of performance management, and returns where its response goes, if it gets one.
    pub(crate) fn count(&mut self, lid: Lid, mad: &mut [u8; 256]) -> Option<Lid> {
        let source = Source { port: 0, lid };
        match self.perf_agent.receive(source, mad, &mut self.totals) {
            Verdict::Reply(to) => Some(to),
            Verdict::PassOn | Verdict::Silence => None,
        }
    }

    /// Acts on a Get or a Set, and returns the response's status unless it gets none.
    pub(crate) fn serve(
        &mut self,
        now: Instant,
        port: u8,
        smp: &mut SmpLidRouted,
    ) -> Option<Status> {
        let management = &mut self.phys[0].info;
        let admission = self.guard.check(now, management, smp.method(), smp.m_key());
        if admission == Admission::Violation {
            return None;
        }
        let result = self.attribute(port, admission, smp);
        Some(result.err().unwrap_or(Status::OK))
    }

    fn set_port(&mut self, modifier: PortInfoModifier, wanted: &PortInfo) -> Result<(), Status> {
        let port0 = self.phys[0].info;
        let phy = self.phys.get_mut(usize::from(modifier.port));
        let phy = phy.ok_or(INVALID)?;
        let transition = set_switch_port_info(&mut phy.info, wanted, modifier, &port0, &self.info)?;
        if let Transition::Restart(state) = transition {
            phy.restart(state);
            self.info.set_port_state_change(true);
        }
        Ok(())
    }

    fn attribute(
        &mut self,
        arrival: u8,
        admission: Admission,
        smp: &mut SmpLidRouted,
    ) -> Result<(), Status> {
        let (id, modifier) = (smp.attribute_id(), smp.attribute_modifier());
        let is_set = smp.method() == Method::SET;
        let data = smp.smp_data_mut();
        // Even a refused Set is answered with the present state.
        let mut result = Ok(());
        match id {
            id::NODE_INFO if !is_set => *data = node_info(arrival).to_data(),
            id::NODE_DESCRIPTION if !is_set => {
                *data = NodeDescription::from_text(b"switch").unwrap().to_data()
            }
            id::SWITCH_INFO => {
                if is_set {
                    result = set_switch_info(&mut self.info, SwitchInfo::of(data));
                }
                *data = self.info.to_data();
            }
            id::PORT_INFO => {
                let modifier = PortInfoModifier::checked(modifier).ok_or(INVALID)?;
                let info = PortInfo::of_mut(data);
                if is_set {
                    result = self.set_port(modifier, info);
                }
                let phy = self.phys.get(usize::from(modifier.port)).ok_or(INVALID)?;
                admission.disclose(&phy.info, info);
                info.set_local_port_num(arrival);
            }
            id::LINEAR_FORWARDING_TABLE => {
                let block = ForwardingBlockModifier::checked(modifier)
                    .ok_or(INVALID)?
                    .block;
                if is_set {
                    set_block(&mut self.routes, block, data)?;
                }
                get_block(&self.routes, block, data)?;
            }
            id::P_KEY_TABLE
            | id::SL_TO_VL_MAPPING_TABLE
            | id::VL_ARBITRATION_TABLE
            | id::MULTICAST_FORWARDING_TABLE => {
                has_block(id, modifier).filter(|&has| has).ok_or(INVALID)?;
                let stored = self.tables.entry((id, modifier)).or_insert([0; 64]);
                if is_set {
                    *stored = *data;
                }
                *data = *stored;
            }
            _ => return Err(UNSUPPORTED),
        }
        result
    }
}

/// Whether the switch has that block of that table. `None` if the modifier has a stray bit.
fn has_block(id: AttributeId, modifier: u32) -> Option<bool> {
    Some(match id {
        id::P_KEY_TABLE => {
            let PKeyBlockModifier { block, port, .. } = Modifier::checked(modifier)?;
            port <= PORTS && block.get() == 0
        }
        id::SL_TO_VL_MAPPING_TABLE => {
            let ports = SlToVlModifier::checked(modifier)?;
            let is_for_many = ports.all_input_ports || ports.all_output_ports;
            ports.input_port.max(ports.output_port) <= PORTS && !is_for_many
        }
        id::VL_ARBITRATION_TABLE => {
            let VlArbitrationModifier { block, port, .. } = Modifier::checked(modifier)?;
            port <= PORTS && matches!(block.bits(), 1..=3)
        }
        _ => {
            let MulticastBlockModifier {
                block, position, ..
            } = Modifier::checked(modifier)?;
            position.get() == 0 && block.get() < 2
        }
    })
}

fn node_info(arrival: u8) -> NodeInfo {
    let mut node = NodeInfo::new();
    node.set_base_version(1);
    node.set_class_version(1);
    node.set_node_type(NodeType::SWITCH);
    node.set_num_ports(PORTS);
    node.set_system_image_guid(GUID);
    node.set_node_guid(GUID);
    node.set_port_guid(GUID);
    node.set_partition_cap(32);
    node.set_local_port_num(arrival);
    node
}

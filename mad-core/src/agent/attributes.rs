//! The attributes that the agent knows.

use zerocopy::IntoBytes;

use super::{
    Access, Admission, Agent, Board, INVALID, Transition, UNSUPPORTED, get_block,
    node::index,
    port::{Port, identity},
    set_block, set_port_info,
};
use crate::{
    layout::copy,
    mad::BASE_VERSION,
    smp::{
        Attribute, CLASS_VERSION, DATA_SIZE, GuidBlockModifier, GuidInfo, Modifier, NodeInfo,
        PKeyBlockModifier, PKeyTable, PortInfo, PortInfoModifier, PortModifier, SlToVlMappingTable,
        SmpAttribute, VlArbitrationBlock, VlArbitrationModifier, VlArbitrationTable, id,
    },
    types::{Guid, NodeType, Status},
};

/// What a request's id and modifier name.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub(super) port: u8,
    item: Item,
    block: u16,
}

#[derive(Clone, Copy)]
enum Item {
    NodeInfo,
    Description,
    PortInfo(PortInfoModifier),
    Guids,
    PKeys,
    SlToVl,
    Arbitration,
    Other,
}

/// Reads a modifier, and refuses one with a bit that has no meaning.
fn exact<M: Modifier>(bits: u32) -> Result<M, Status> {
    M::checked(bits).ok_or(INVALID)
}

impl<const PORTS: usize, const P_KEYS: usize, const GUIDS: usize> Agent<PORTS, P_KEYS, GUIDS> {
    pub(super) fn subject(access: &Access) -> Result<Subject, Status> {
        let bits = access.modifier;
        let (item, port, block) = match access.id {
            id::NODE_INFO if !access.is_set => exact(bits).map(|()| (Item::NodeInfo, 0, 0))?,
            id::NODE_DESCRIPTION if !access.is_set => {
                exact(bits).map(|()| (Item::Description, 0, 0))?
            }
            id::PORT_INFO => {
                let modifier: PortInfoModifier = exact(bits)?;
                (Item::PortInfo(modifier), modifier.port, 0)
            }
            id::GUID_INFO => {
                let GuidBlockModifier { block, .. } = exact(bits)?;
                (Item::Guids, 0, block.get() as u16)
            }
            id::P_KEY_TABLE => {
                let PKeyBlockModifier { block, port, .. } = exact(bits)?;
                (Item::PKeys, port, block.get() as u16)
            }
            // An end node has no input port to name, only the port that packets leave by.
            id::SL_TO_VL_MAPPING_TABLE => (Item::SlToVl, exact::<PortModifier>(bits)?.port, 0),
            id::VL_ARBITRATION_TABLE => {
                let VlArbitrationModifier { block, port, .. } = exact(bits)?;
                (Item::Arbitration, port, block.bits().into())
            }
            _ => (Item::Other, 0, 0),
        };
        let port = if port == 0 { access.port } else { port };
        if usize::from(port) > PORTS || access.is_set && port != access.port {
            return Err(INVALID);
        }
        Ok(Subject { port, item, block })
    }

    /// Does a Get or a Set, and leaves the response's data in `data`.
    pub(super) fn attribute(
        &mut self,
        access: &Access,
        subject: Subject,
        admission: Admission,
        data: &mut [u8; DATA_SIZE],
        board: &mut dyn Board,
    ) -> Result<(), Status> {
        let port = self.ports.get_mut(index(subject.port)).ok_or(INVALID)?;
        let tables = self.tables.get_mut(index(subject.port)).ok_or(INVALID)?;
        let (table, block) = match subject.item {
            Item::Other => return board.other(access, data),
            Item::Description => {
                copy(data, board.description());
                return Ok(());
            }
            Item::NodeInfo => return Self::node_info(access.port, NodeInfo::of_mut(data), board),
            Item::PortInfo(modifier) => {
                let info = PortInfo::of_mut(data);
                return port_info(port, access, admission, modifier, info, board);
            }
            Item::Guids => (tables.guids.as_mut_bytes(), subject.block),
            Item::PKeys => (tables.p_keys.as_mut_bytes(), subject.block),
            Item::SlToVl => (port.sl_to_vl.as_mut_bytes(), 0),
            Item::Arbitration => arbitration(port, subject.block as u8)?,
        };
        if access.is_set {
            set_block(table, block, data)?;
        }
        get_block(table, block, data)?;
        if let (Item::Guids, 0) = (subject.item, block) {
            // The first GUID is the port's own, whatever a Set said.
            let own = identity(board, subject.port).port_guid();
            copy(data, &own.0.to_be_bytes());
        }
        if !access.is_set {
            return Ok(());
        }
        let attribute = match subject.item {
            Item::Guids => Attribute::GuidInfo(GuidInfo::of(data)),
            Item::PKeys => Attribute::PKeyTable(PKeyTable::of(data)),
            Item::SlToVl => Attribute::SlToVlMappingTable(SlToVlMappingTable::of(data)),
            _ => Attribute::VlArbitrationTable(VlArbitrationTable::of(data)),
        };
        board.apply(subject.port, attribute, subject.block);
        Ok(())
    }

    fn node_info(port: u8, node: &mut NodeInfo, board: &dyn Board) -> Result<(), Status> {
        board.identify(port, node);
        // A manager would route through a switch that forwards nothing, and tells nodes apart by GUID.
        let is_end_node = matches!(node.node_type(), NodeType::CA | NodeType::ROUTER);
        if !is_end_node || node.node_guid() == Guid(0) || node.port_guid() == Guid(0) {
            *node = NodeInfo::new();
            return Err(UNSUPPORTED);
        }
        node.set_base_version(BASE_VERSION);
        node.set_class_version(CLASS_VERSION);
        node.set_num_ports(PORTS as u8);
        node.set_partition_cap(P_KEYS as u16);
        node.set_local_port_num(port);
        if node.system_image_guid() == Guid(0) {
            node.set_system_image_guid(node.node_guid());
        }
        Ok(())
    }
}

/// Even a refused Set is answered with the port's present state.
fn port_info(
    port: &mut Port,
    access: &Access,
    admission: Admission,
    modifier: PortInfoModifier,
    data: &mut PortInfo,
    board: &mut dyn Board,
) -> Result<(), Status> {
    let (state, physical) = (port.info.port_state(), port.info.port_physical_state());
    let result = match access.is_set {
        true => set_port_info(&mut port.info, data, modifier).map(Some),
        false => Ok(None),
    };
    let reregisters =
        data.client_reregister() && port.info.capability_mask().client_reregistration();
    admission.disclose(&port.info, data);
    data.set_local_port_num(access.port);
    if let Some(transition) = result? {
        port.must_restart = matches!(transition, Transition::Restart(_));
        data.set_client_reregister(reregisters);
        board.apply(access.port, Attribute::PortInfo(data), 0);
        if port.must_restart {
            // The link is as it was until the reply has left. OpenSM also needs this: it sends a LID
            // and a new MTU with Down, and ignores every other field of a reply that says Down.
            data.set_port_state(state);
            data.set_port_physical_state(physical);
        }
    }
    Ok(())
}

/// The table that an arbitration block is in, and the block's place there.
fn arbitration(port: &mut Port, block: u8) -> Result<(&mut [u8], u16), Status> {
    let low_entries = port.info.vl_arbitration_low_cap();
    let high_entries = port.info.vl_arbitration_high_cap();
    if low_entries == 0 && high_entries == 0 {
        return Err(UNSUPPORTED);
    }
    let [low, high] = &mut port.arbitration;
    let (table, entries, half) = match VlArbitrationBlock::from_bits(block) {
        VlArbitrationBlock::LOW_FIRST => (low, low_entries, 0),
        VlArbitrationBlock::LOW_SECOND => (low, low_entries, 1),
        VlArbitrationBlock::HIGH_FIRST => (high, high_entries, 0),
        VlArbitrationBlock::HIGH_SECOND => (high, high_entries, 1),
        _ => return Err(INVALID),
    };
    let table = table.get_mut(..2 * usize::from(entries)).ok_or(INVALID)?;
    Ok((table, half))
}

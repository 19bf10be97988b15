//! The hardware behind a subnet management agent, as C describes it.

use core::ffi::{c_char, c_void};

use mad_core::{
    agent::{Abilities, Access, Board, Link, UNSUPPORTED},
    smp::{Attribute, DATA_SIZE, NodeInfo, PortInfo, SmpAttribute, id},
    types::{
        CapabilityMask, CapabilityMask2, Guid, Mtu, NodeType, PhysicalState, Status, Uint,
        VirtualLanes,
    },
};

use super::{codes::*, memory::*, rates::*};

/// The most ports that a subnet management agent can have.
pub const MADC_MAX_PORTS: usize = 2;

/// Silent until the other end polls. These are the codes of PortPhysicalState.
pub const MADC_LINK_SLEEPING: u8 = 1;
/// Looking for the other end.
pub const MADC_LINK_POLLING: u8 = 2;
/// Turned off.
pub const MADC_LINK_DISABLED: u8 = 3;
/// Agreeing on a width and a speed.
pub const MADC_LINK_TRAINING: u8 = 4;
/// Trained.
pub const MADC_LINK_UP: u8 = 5;
/// Retraining after errors.
pub const MADC_LINK_RECOVERING: u8 = 6;

/// What a link is doing.
#[repr(C)]
pub struct madc_link {
    /// A MADC_LINK_*.
    pub state: u8,
    /// If it is up, a MADC_WIDTH_*.
    pub width: u16,
    /// If it is up, a MADC_SPEED_*.
    pub speed: u16,
}

/// What a port is and can do. Only the first three need be other than 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct madc_port {
    /// Its GUID.
    pub guid: u64,
    /// Each MADC_WIDTH_* that it can train to.
    pub widths: u16,
    /// Each MADC_SPEED_* that it can train to.
    pub speeds: u16,
    /// The bits of CapabilityMask for the rest of the node. The agent adds its own.
    pub capability_mask: u32,
    /// The same for CapabilityMask2.
    pub capability_mask2: u16,
    /// MTUCap, from 1 for 256 bytes to 5; 0 is 4096 bytes too.
    pub mtu: u8,
    /// VLCap, from 1 for one data lane to 5; 0 is one too.
    pub lanes: u8,
    /// The entries of the low-priority arbitration table, up to 64.
    pub low_priority_entries: u8,
    /// The same for the high-priority table.
    pub high_priority_entries: u8,
}

/// An adapter or router. It is read at each call, so it may change between calls, but for the number
/// of its ports. Those are numbered from 1. Each `data` of a callback is 64 bytes long.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct madc_board {
    /// The first argument of each callback.
    pub context: *mut c_void,
    /// It must not be 0.
    pub node_guid: u64,
    /// Or 0, for the node's GUID.
    pub system_image_guid: u64,
    /// 24 bits.
    pub vendor_id: u32,
    /// The device's revision.
    pub revision: u32,
    /// The vendor's number for the device.
    pub device_id: u16,
    /// Not 0 for a router.
    pub is_router: u8,
    /// From 1 to MADC_MAX_PORTS.
    pub port_count: u8,
    /// Port 1 first.
    pub ports: [madc_port; MADC_MAX_PORTS],
    /// The node's name for people, padded with zeros.
    pub description: [c_char; 64],
    /// Says what a link is doing. After a loss, say so at least once even if the link is back.
    pub link: Option<unsafe extern "C" fn(context: *mut c_void, port: u8, link: *mut madc_link)>,
    /// Drops a link, and enters MADC_LINK_POLLING, MADC_LINK_SLEEPING or MADC_LINK_DISABLED. It is also
    /// called for each port at the start. Train only to what the PortInfo in `data` has enabled.
    pub restart:
        Option<unsafe extern "C" fn(context: *mut c_void, port: u8, state: u8, data: *const u8)>,
    /// Optional: changes a port's PortInfo before it is first used, to restore an M_Key, say.
    pub power_on: Option<unsafe extern "C" fn(context: *mut c_void, port: u8, data: *mut u8)>,
    /// Optional: takes new settings for the data path: a PortInfo, or a block of one of its tables.
    pub apply: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            port: u8,
            attribute_id: u16,
            block: u16,
            data: *const u8,
        ),
    >,
    /// Optional: answers for another attribute, after the M_Key check, and returns the MAD's status.
    /// `data` holds what a Set sent, or zeros, and becomes the response's.
    pub other: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            access: *const madc_access,
            data: *mut u8,
        ) -> u16,
    >,
}

/// A Get or a Set that the M_Key let through.
#[repr(C)]
pub struct madc_access {
    /// Its modifier.
    pub modifier: u32,
    /// Its attribute.
    pub attribute_id: u16,
    /// The port that it came in by.
    pub port: u8,
    /// Not 0 for a Set.
    pub is_set: u8,
    /// 0 for a Get that lacked the M_Key, which protection levels 0 and 1 allow.
    pub has_key: u8,
}

/// Whether a set has members, and only those of the table.
fn is_set_of<T>(table: &[(u16, T)], set: u16) -> bool {
    set != 0 && table.iter().fold(set, |rest, (bit, _)| rest & !bit) == 0
}

impl madc_port {
    fn is_valid(&self) -> bool {
        self.guid != 0
            && is_set_of(WIDTHS, self.widths)
            && is_set_of(SPEEDS, self.speeds)
            && self.mtu.max(self.lanes) <= 5
            && self.low_priority_entries.max(self.high_priority_entries) <= 64
    }
}

/// A checked copy of a board, which its callbacks cannot change under the agent.
pub(super) struct Hardware {
    board: madc_board,
    description: [u8; 64],
    /// Whether `link` has said something that has no meaning. The link then counts as Polling.
    pub(super) has_bad_link: bool,
}

impl Hardware {
    /// # Safety
    /// Unless it is null, `board` is valid to read, and its callbacks are safe to call as described.
    pub(super) unsafe fn new(board: *const madc_board) -> Coded<Self> {
        // SAFETY: the caller vouches for it, and the borrow ends before any callback runs.
        let board = *given(unsafe { board.as_ref() })?;
        given(board.link.and(board.restart))?;
        let ports = board
            .ports
            .get(..board.port_count.into())
            .unwrap_or_default();
        let is_valid = !ports.is_empty()
            && ports.iter().all(madc_port::is_valid)
            && board.node_guid != 0
            && board.vendor_id >> 24 == 0;
        let mut hardware = Self {
            board,
            description: [0; 64],
            has_bad_link: false,
        };
        let letters = board
            .description
            .iter()
            .map(|letter| letter.to_ne_bytes()[0]);
        copy(&mut hardware.description, letters);
        is_valid.then_some(hardware).ok_or(MADC_E_RANGE)
    }

    pub(super) fn port_count(&self) -> u8 {
        self.board.port_count
    }

    fn port(&self, number: u8) -> &madc_port {
        &self.board.ports[usize::from(number.wrapping_sub(1)) % MADC_MAX_PORTS]
    }
}

fn link_of(link: &madc_link) -> Coded<Link> {
    Ok(match link.state {
        MADC_LINK_SLEEPING => Link::Sleeping,
        MADC_LINK_POLLING => Link::Polling,
        MADC_LINK_DISABLED => Link::Disabled,
        MADC_LINK_TRAINING => Link::Training,
        MADC_LINK_UP => Link::Up(meaning(WIDTHS, link.width)?, meaning(SPEEDS, link.speed)?),
        MADC_LINK_RECOVERING => Link::Recovering,
        _ => return Err(MADC_E_RANGE),
    })
}

impl Board for Hardware {
    fn identify(&self, port: u8, node: &mut NodeInfo) {
        node.set_node_type(match self.board.is_router {
            0 => NodeType::CA,
            _ => NodeType::ROUTER,
        });
        node.set_node_guid(Guid(self.board.node_guid));
        node.set_system_image_guid(Guid(self.board.system_image_guid));
        node.set_port_guid(Guid(self.port(port).guid));
        node.set_vendor_id(Uint::truncate(self.board.vendor_id));
        node.set_device_id(self.board.device_id);
        node.set_revision(self.board.revision);
    }

    fn description(&self) -> &[u8] {
        &self.description
    }

    fn abilities(&self, port: u8) -> Abilities {
        let (port, mut abilities) = (self.port(port), Abilities::new(&[], &[]));
        for &(_, width) in WIDTHS.iter().filter(|(bit, _)| port.widths & bit != 0) {
            abilities.add_width(width);
        }
        for &(_, speed) in SPEEDS.iter().filter(|(bit, _)| port.speeds & bit != 0) {
            abilities.add_speed(speed);
        }
        if port.mtu != 0 {
            abilities.mtu = Mtu::from_bits(port.mtu);
        }
        if port.lanes != 0 {
            abilities.lanes = VirtualLanes::from_bits(port.lanes);
        }
        abilities.low_priority_entries = port.low_priority_entries;
        abilities.high_priority_entries = port.high_priority_entries;
        abilities.mask = CapabilityMask::from_bits(port.capability_mask);
        abilities.mask2 = CapabilityMask2::from_bits(port.capability_mask2);
        abilities
    }

    fn link(&mut self, port: u8) -> Link {
        let mut link = madc_link {
            state: 0,
            width: 0,
            speed: 0,
        };
        if let Some(callback) = self.board.link {
            // SAFETY: `new`'s caller vouches for the callback, and `link` is ours to lend.
            unsafe { callback(self.board.context, port, &raw mut link) };
        }
        link_of(&link).unwrap_or_else(|_| {
            self.has_bad_link = true;
            Link::Polling
        })
    }

    fn restart(&mut self, port: u8, state: PhysicalState, info: &PortInfo) {
        if let Some(callback) = self.board.restart {
            // SAFETY: `new`'s caller vouches for the callback, and a PortInfo has 64 bytes.
            unsafe {
                callback(
                    self.board.context,
                    port,
                    state.bits(),
                    info.as_bytes().as_ptr(),
                )
            };
        }
    }

    fn power_on(&mut self, port: u8, info: &mut PortInfo) {
        if let Some(callback) = self.board.power_on {
            // SAFETY: `new`'s caller vouches for the callback, and any 64 bytes are a PortInfo.
            unsafe { callback(self.board.context, port, info.as_mut_bytes().as_mut_ptr()) };
        }
    }

    fn apply(&mut self, port: u8, attribute: Attribute<'_>, block: u16) {
        // Asking for its layout would link the descriptors of every attribute.
        let (id, data) = match attribute {
            Attribute::PortInfo(info) => (id::PORT_INFO, info.to_data()),
            Attribute::GuidInfo(table) => (id::GUID_INFO, table.to_data()),
            Attribute::PKeyTable(table) => (id::P_KEY_TABLE, table.to_data()),
            Attribute::SlToVlMappingTable(table) => (id::SL_TO_VL_MAPPING_TABLE, table.to_data()),
            Attribute::VlArbitrationTable(table) => (id::VL_ARBITRATION_TABLE, table.to_data()),
            _ => return,
        };
        if let Some(callback) = self.board.apply {
            // SAFETY: `new`'s caller vouches for the callback, and `data` has 64 bytes.
            unsafe { callback(self.board.context, port, id.0, block, data.as_ptr()) };
        }
    }

    fn other(&mut self, access: &Access, data: &mut [u8; DATA_SIZE]) -> Result<(), Status> {
        let callback = self.board.other.ok_or(UNSUPPORTED)?;
        let access = madc_access {
            modifier: access.modifier,
            attribute_id: access.id.0,
            port: access.port,
            is_set: access.is_set.into(),
            has_key: access.has_key.into(),
        };
        // SAFETY: `new`'s caller vouches for the callback, and `data` has 64 bytes.
        result_of(unsafe { callback(self.board.context, &raw const access, data.as_mut_ptr()) })
    }
}

/// What the status from a callback means.
pub(super) fn result_of(status: u16) -> Result<(), Status> {
    match status {
        0 => Ok(()),
        _ => Err(Status::from_bits(status)),
    }
}

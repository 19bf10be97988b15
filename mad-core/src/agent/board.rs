//! What the firmware supplies.

use super::{Abilities, Link, UNSUPPORTED};
use crate::{
    mad::AttributeId,
    smp::{Attribute, DATA_SIZE, NodeInfo, PortInfo},
    types::{PhysicalState, Status},
};

/// The hardware behind an [`Agent`](super::Agent). Ports are numbered from 1.
pub trait Board {
    /// Fills in NodeType, NodeGUID and this port's PortGUID, and any of SystemImageGUID, VendorID,
    /// DeviceID and Revision. The agent writes the other fields.
    ///
    /// The type must be `CA` or `ROUTER`, and neither GUID 0. Otherwise NodeInfo is refused with
    /// [`UNSUPPORTED`], so that no manager takes the node for what it cannot be.
    fn identify(&self, port: u8, node: &mut NodeInfo);

    /// The node's name for people. Bytes past the 64th are left out.
    fn description(&self) -> &[u8];

    /// What a port can do. A change to its capability masks is reported with trap 144.
    fn abilities(&self, port: u8) -> Abilities;

    /// What a port's link is doing. After a loss, say so at least once even if the link is back:
    /// the port must then be configured again.
    fn link(&mut self, port: u8) -> Link;

    /// Drops the link, and enters `state`: Polling to train, Sleep, or Disabled. It is also called
    /// for each port at the start.
    ///
    /// Train only to the widths and speeds that `info` has enabled, which
    /// [`Rates`](crate::port::Rates) gathers. When a link fails by itself, enter its
    /// LinkDownDefaultState.
    fn restart(&mut self, port: u8, state: PhysicalState, info: &PortInfo);

    /// Changes a port's settings before they are first used: to restore an M_Key from non-volatile
    /// memory, say, or to start Disabled.
    fn power_on(&mut self, port: u8, info: &mut PortInfo) {
        let _ = (port, info);
    }

    /// Takes new settings for the data path: a PortInfo, or a block of one of the port's tables.
    ///
    /// `block` counts from 0, except that arbitration tables use
    /// [`VlArbitrationBlock`](crate::smp::VlArbitrationBlock)'s numbers. ClientReregister is set only
    /// in the call that passes the command on. Until a table is set, the port has its own GUID and
    /// the default P_Key, and every service level takes lane 0.
    fn apply(&mut self, port: u8, attribute: Attribute<'_>, block: u16) {
        let _ = (port, attribute, block);
    }

    /// Answers for an attribute that the agent does not know, or a Set of NodeInfo or
    /// NodeDescription. The M_Key has been checked.
    ///
    /// `data` holds what a Set sent, or zeros, and becomes the response's.
    ///
    /// # Errors
    /// The status of a refusal, such as [`INVALID`](super::INVALID).
    fn other(&mut self, access: &Access, data: &mut [u8; DATA_SIZE]) -> Result<(), Status> {
        let _ = (access, data);
        Err(UNSUPPORTED)
    }
}

/// A Get or a Set that the M_Key let through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// The port that it came in by.
    pub port: u8,
    /// Its attribute.
    pub id: AttributeId,
    /// Its modifier, with every bit as it came.
    pub modifier: u32,
    /// Whether it is a Set.
    pub is_set: bool,
    /// False for a Get that lacked the port's M_Key, which protection levels 0 and 1 allow.
    pub has_key: bool,
}

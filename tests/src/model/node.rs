//! Nodes, and the ways in which real ones differ.

use super::wire::{Field, node_info, port_info};
use super::{Performance, Phys, Planes, Port, PortId, Speed, State};

/// A node's index in its [`Fabric`](super::Fabric).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

impl NodeId {
    /// One of its ports.
    pub const fn port(self, number: u8) -> PortId {
        PortId { node: self, number }
    }
}

/// NodeType.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A channel adapter.
    Adapter = 1,
    /// A switch.
    Switch = 2,
    /// A router.
    Router = 3,
}

/// What an end port does with a Set whose LID or SM LID is not a unicast one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LidRule {
    /// It stores the value, as ibsim does.
    #[default]
    Accepts,
    /// It answers 0x1c but applies the other fields, as qib does.
    Complains,
    /// It answers 0x1c and applies nothing.
    Insists,
}

/// Which Sets of PortInfo a node rejects whole, with 0x1c.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SetRule {
    /// None.
    #[default]
    Accepts,
    /// Those for a port whose link is not up.
    RejectsWhileDown,
    /// All.
    Rejects,
}

/// Departures from the plainest behaviour. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quirks {
    /// It answers no SMP, though a switch still forwards.
    pub silent: bool,
    /// It never answers the vendor attribute.
    pub silent_vendor_attribute: bool,
    /// An SMP to its own LID goes to the wire, instead of being turned round.
    pub no_loopback: bool,
    /// The reply to a Set shows the states from before it, as mlx4's does.
    pub stale_set_reply: bool,
    /// It applies a Set but does not answer.
    pub no_set_reply: bool,
    /// The reply to a Set gets out before the link that it must cross goes down.
    pub replies_before_link_drops: bool,
    /// A change of state takes effect this long after its Set.
    pub lag_ms: u64,
    /// Fields of PortInfo whose new value it drops, with a good status.
    pub ignored: Vec<Field>,
    /// What it does with a Set that has no valid LID.
    pub lid_rule: LidRule,
    /// Which Sets it rejects.
    pub set_rule: SetRule,
    /// SMPs that it sends by LID vanish, as they may on an XDR fabric.
    pub no_smps_by_lid: bool,
    /// A Set for an adapter's other port gets 0x1c (ibsim), instead of acting as a Get (qib).
    pub rejects_other_port: bool,
    /// An Omni-Path adapter, which answers only NodeInfo in InfiniBand's format.
    pub omni_path: bool,
    /// A port with no cable reads Disabled, as mlx5's does.
    pub disabled_without_cable: bool,
    /// Port 0 gives 0 for both states, the width, the speed and the MTU, as an unmanaged Quantum-2's does.
    pub blank_port_0: bool,
}

/// A switch, adapter or router.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// What it is.
    pub kind: Kind,
    /// The node GUID, which need not be unique.
    pub guid: u64,
    /// SystemImageGUID, if it is not the node GUID.
    pub system_guid: Option<u64>,
    /// NodeDescription: any bytes, of which 64 are used.
    pub description: Vec<u8>,
    /// VendorID. Only Mellanox's, the default, has the vendor attribute.
    pub vendor_id: u32,
    /// DeviceID.
    pub device_id: u16,
    /// How it misbehaves.
    pub quirks: Quirks,
    /// Its performance agent.
    pub performance: Performance,
    /// Whether its ports are the planes of one cable.
    pub planes: Option<Planes>,
    pub(super) busy_until_ms: u64,
    /// Indexed by number. An adapter's entry 0 is unused.
    pub(super) ports: Vec<Port>,
    pub(super) port_state_changed: bool,
}

pub(super) const MELLANOX: u32 = 0x0002c9;
pub(super) const HAS_EXTENDED_SPEEDS: u64 = 1 << 14;

impl Node {
    pub(super) fn new(kind: Kind, description: &str, guid: u64, count: u8, top: Speed) -> Self {
        let mut ports = vec![Port::new(guid, top); usize::from(count) + 1];
        let (mask, mask2) = capabilities(top);
        let is_switch = kind == Kind::Switch;
        let end_ports = if is_switch { 0..=0 } else { 1..=count };
        for number in end_ports {
            let port = &mut ports[usize::from(number)];
            port.guid = guid.wrapping_add(number.into());
            port.set(port_info::GID_PREFIX, 0xfe80 << 48);
            port.set(port_info::CAPABILITY_MASK, mask);
            port.set(port_info::CAPABILITY_MASK2, mask2);
            port.set(port_info::M_KEY_LEASE_PERIOD, 60);
            port.set(port_info::GUID_CAP, 8);
        }
        if is_switch {
            ports[0].set_states(State::Init, Phys::LinkUp);
        }
        Self {
            kind,
            guid,
            system_guid: None,
            description: description.into(),
            vendor_id: MELLANOX,
            device_id: device_id(is_switch, top),
            quirks: Quirks::default(),
            performance: Performance::new(is_switch, top),
            planes: None,
            busy_until_ms: 0,
            ports,
            port_state_changed: false,
        }
    }

    /// NumPorts, which leaves out a switch's port 0.
    pub fn port_count(&self) -> u8 {
        (self.ports.len() - 1) as u8
    }

    /// Whether it forwards.
    pub fn is_switch(&self) -> bool {
        self.kind == Kind::Switch
    }

    /// The numbers of its ports, with a switch's port 0.
    pub fn port_numbers(&self) -> std::ops::RangeInclusive<u8> {
        u8::from(!self.is_switch())..=self.port_count()
    }

    /// Gives it another node GUID, and port GUIDs to match.
    pub fn set_guid(&mut self, guid: u64) {
        for port in &mut self.ports {
            port.guid = guid.wrapping_add(port.guid.wrapping_sub(self.guid));
        }
        self.guid = guid;
    }

    /// NodeInfo, as a request that came in by that port sees it.
    pub(super) fn info(&self, arrival: u8) -> [u8; 64] {
        let version = if self.quirks.omni_path { 0x80 } else { 1 };
        let mut data = [0; 64];
        for (field, value) in [
            (node_info::BASE_VERSION, version),
            (node_info::CLASS_VERSION, version),
            (node_info::NODE_TYPE, self.kind as u64),
            (node_info::NUM_PORTS, self.port_count().into()),
            (
                node_info::SYSTEM_IMAGE_GUID,
                self.system_guid.unwrap_or(self.guid),
            ),
            (node_info::NODE_GUID, self.guid),
            (node_info::PORT_GUID, self.ports[usize::from(arrival)].guid),
            (node_info::PARTITION_CAP, 128),
            (node_info::DEVICE_ID, self.device_id.into()),
            (node_info::REVISION, 0xa0),
            (node_info::LOCAL_PORT_NUM, arrival.into()),
            (node_info::VENDOR_ID, self.vendor_id.into()),
        ] {
            field.set(&mut data, value);
        }
        data
    }

    pub(super) fn padded_description(&self) -> [u8; 64] {
        std::array::from_fn(|at| self.description.get(at).copied().unwrap_or(0))
    }
}

/// Both capability masks of a node whose fastest speed is `top`.
fn capabilities(top: Speed) -> (u64, u64) {
    let from = |speed, bits: u64| if top >= speed { bits } else { 0 };
    let mask = 0x0251_0848 | from(Speed::Fdr, HAS_EXTENDED_SPEEDS) | from(Speed::Hdr, 1 << 15);
    let mask2 = from(Speed::Hdr, 1 << 4 | 1 << 5)
        | from(Speed::Ndr, 1 << 10)
        | from(Speed::Xdr, 1 << 11 | 1 << 12);
    (mask, mask2)
}

/// The Mellanox part of that generation.
fn device_id(is_switch: bool, top: Speed) -> u16 {
    let (adapter, switch) = match top {
        Speed::Sdr | Speed::Ddr | Speed::Qdr => (0x673c, 0xbd36),
        Speed::Fdr10 | Speed::Fdr => (0x1003, 0xc738),
        Speed::Edr => (0x1017, 0xcb20),
        Speed::Hdr => (0x101b, 0xd2f0),
        Speed::Ndr => (0x1021, 0xd2f2),
        Speed::Xdr => (0x1023, 0xd2f4),
    };
    if is_switch { switch } else { adapter }
}

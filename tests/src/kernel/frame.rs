//! The frames that pass between the model and the guest's driver: see `tests/guest/ibmodel.h`.

use crate::model::wire::port_info;
use crate::model::{Device, DevicePort, Fabric, Host, Port, Smi};

pub(super) const SIZE: usize = 264;

pub(super) const ADD: u8 = 1;
pub(super) const REMOVE: u8 = 2;
pub(super) const PORT: u8 = 3;
pub(super) const SYNC: u8 = 4;
pub(super) const LOCAL: u8 = 5;
pub(super) const WIRE: u8 = 6;

/// The results of a driver's `process_mad`.
pub(super) const FAILED: u8 = 0;
pub(super) const REPLIED: u8 = 3;
pub(super) const CONSUMED: u8 = 5;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Frame {
    pub(super) kind: u8,
    pub(super) adapter: u8,
    pub(super) port: u8,
    /// The queue pair of a packet, or the result for a local MAD.
    pub(super) detail: u8,
    pub(super) lid: u16,
    /// Whether the port is one of the adapter's SMI device.
    pub(super) is_plane: bool,
    /// Of a packet for the link.
    pub(super) p_key_index: u8,
    pub(super) body: [u8; 256],
}

fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

impl Frame {
    pub(super) fn new(kind: u8, adapter: usize, body: &[u8]) -> Self {
        Self {
            kind,
            adapter: adapter.try_into().expect("at most 256 adapters"),
            port: 0,
            detail: 0,
            lid: 0,
            is_plane: false,
            p_key_index: 0,
            body: padded(body),
        }
    }

    pub(super) fn add(adapter: usize, device: &Device, fabric: &Fabric) -> Self {
        let node = &fabric[device.node];
        assert!(!node.is_switch(), "the guest's driver has no switches");
        let planes = u8::from(device.is_multi_plane) * node.port_count();
        let identity = [
            &padded::<64>(device.name.as_bytes())[..],
            &padded::<64>(&node.description),
            &padded::<16>(device.board_id.as_bytes()),
            &node.guid.to_be_bytes(),
            &node.system_guid.unwrap_or(node.guid).to_be_bytes(),
            &node.device_id.to_le_bytes(),
            &[device.ports.len() as u8, planes, device.is_virtual.into()],
        ];
        Self::new(ADD, adapter, &identity.concat())
    }

    /// Each port of a device, and each of its planes, which the SMI device will show.
    pub(super) fn ports(adapter: usize, host: &Host) -> Vec<Self> {
        let (device, fabric) = (&host.devices[adapter], &host.fabric);
        let own = |local: &DevicePort| {
            assert!(!local.ethernet, "use the guest's own rdma_rxe for RoCE");
            let capabilities = fabric.capability_mask(local.port) as u32 | local.extra_capabilities;
            let (port, has_smi) = (host.shown_port(device, local), local.smi != Smi::Absent);
            Self::port(adapter, local.port.number, &port, capabilities, has_smi)
        };
        let mut frames: Vec<_> = device.ports.iter().map(own).collect();
        if device.is_multi_plane {
            frames.extend(
                fabric
                    .planes_of(device.node.port(1))
                    .into_iter()
                    .map(|plane| {
                        let capabilities = fabric.capability_mask(plane) as u32;
                        Self {
                            is_plane: true,
                            ..Self::port(
                                adapter,
                                plane.number,
                                &fabric.shown(plane),
                                capabilities,
                                true,
                            )
                        }
                    }),
            );
        }
        frames
    }

    fn port(adapter: usize, number: u8, port: &Port, capabilities: u32, has_smi: bool) -> Self {
        let p_key = |index| {
            port.p_keys
                .get(index)
                .map_or([0; 2], |key: &u16| key.to_le_bytes())
        };
        let word = |field| (port.get(field) as u16).to_le_bytes();
        let state = [
            &port.get(port_info::GID_PREFIX).to_be_bytes()[..],
            &port.guid.to_be_bytes(),
            &capabilities.to_le_bytes(),
            &word(port_info::LID),
            &word(port_info::MASTER_SM_LID),
            &word(port_info::CAPABILITY_MASK2),
            // The kernel numbers speeds as the model does.
            &port.speed().bit().to_le_bytes(),
            &[
                port.state() as u8,
                port.phys() as u8,
                port.get(port_info::LINK_WIDTH_ACTIVE) as u8,
                port.get(port_info::LMC) as u8,
                port.get(port_info::MASTER_SM_SL) as u8,
                has_smi.into(),
            ],
            &p_key(0),
            &p_key(1),
        ];
        Self {
            port: number,
            ..Self::new(PORT, adapter, &state.concat())
        }
    }

    pub(super) fn decode(bytes: &[u8]) -> Self {
        Self {
            port: bytes[2],
            detail: bytes[3],
            lid: u16::from_le_bytes([bytes[4], bytes[5]]),
            is_plane: bytes[6] != 0,
            p_key_index: bytes[7],
            ..Self::new(bytes[0], bytes[1].into(), &bytes[8..])
        }
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let head = [self.kind, self.adapter, self.port, self.detail];
        let tail = [self.is_plane.into(), 0];
        [&head[..], &self.lid.to_le_bytes(), &tail, &self.body].concat()
    }
}

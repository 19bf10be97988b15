//! Three GPU servers of eleven adapters each, on a compute fabric and a storage fabric.
//!
//! ```text
//! gpuG mlx5_R     - G leafR 11 - R+1 spine0 9 - head mlx5_0      for G from 1 to 3, R from 0 to 7
//!                           12 - R+1 spine1
//! gpuG mlx5_8, 9  - 2G-1, 2G store 11 - nas01, on a cable that carries only EDR
//!                                  12 - head mlx5_1
//! gpuG mlx5_10      is spare, and has no cable
//! ```
//!
//! The host is `gpu01`. Compute is NDR and storage HDR, and `head` runs the manager of each. The
//! switches are managed ones, which call themselves `MF0;leaf3:MQM9700/U1` and the like.

use crate::model::{Cable, Fabric, Host, NodeId, PortId, Speed};

/// The servers' numbers.
pub const SERVERS: [usize; 3] = [1, 2, 3];
/// How many of a server's adapters have a cable. The next is the spare.
pub const CABLED: usize = 10;

/// `spine0` and `spine1`.
pub const SPINES: [NodeId; 2] = [NodeId(8), NodeId(9)];
/// The storage fabric's switch.
pub const STORE: NodeId = NodeId(10);
/// `nas01`.
pub const NAS: NodeId = NodeId(11);
/// The adapters of `head`, on the compute fabric and on the storage fabric.
pub const HEADS: [NodeId; 2] = [NodeId(12), NodeId(13)];

/// Where a baseline is looked for.
pub const BASELINE: &str = "/etc/ibps/baseline";

/// `leafR`.
pub const fn leaf(rail: usize) -> NodeId {
    NodeId(rail)
}

/// The port of a server's `mlx5_N`.
pub fn adapter(server: usize, device: usize) -> PortId {
    NodeId(14 + (CABLED + 1) * (server - 1) + device).port(1)
}

/// The switch port that [`adapter`] is cabled to.
pub fn switch_port(server: usize, device: usize) -> PortId {
    match device {
        ..8 => leaf(device).port(server as u8),
        _ => STORE.port((2 * server + device - 9) as u8),
    }
}

/// Every cable Active. Node N has the GUID 0x0002c90300b00000 + 0x10 N.
pub fn healthy() -> Host {
    let mut host = unmanaged();
    for head in HEADS {
        host.fabric.start_manager(head.port(1));
    }
    host
}

/// The same, with its topology saved as the baseline.
pub fn with_baseline() -> Host {
    let mut host = healthy();
    let saved = host.run(&format!("discover > {BASELINE}"));
    assert_eq!(saved.code, 0, "{saved:?}");
    host
}

/// Before any subnet manager has run.
pub fn unmanaged() -> Host {
    let mut fabric = Fabric::new();
    let guid = |fabric: &Fabric| 0x0002_c903_00b0_0000 + 0x10 * fabric.nodes().count() as u64;
    let leaves = (0..8).map(|rail| format!("leaf{rail}"));
    for name in leaves.chain(["spine0".into(), "spine1".into()]) {
        let description = format!("MF0;{name}:MQM9700/U1");
        fabric.add_switch(&description, guid(&fabric), 32, Speed::Ndr);
    }
    fabric.add_switch("MF0;store:MQM8700/U1", guid(&fabric), 40, Speed::Hdr);
    for name in ["nas01 mlx5_0", "head mlx5_0", "head mlx5_1"] {
        fabric.add_adapter(name, guid(&fabric), 1, Speed::Hdr);
    }
    for server in SERVERS {
        for device in 0..=CABLED {
            let top = if device < 8 { Speed::Ndr } else { Speed::Hdr };
            let description = format!("gpu{server:02} mlx5_{device}");
            fabric.add_adapter(&description, guid(&fabric), 1, top);
            if device < CABLED {
                fabric.connect(adapter(server, device), switch_port(server, device));
            }
        }
    }
    for rail in 0..8 {
        for (uplink, spine) in (11..).zip(SPINES) {
            fabric.connect(leaf(rail).port(uplink), spine.port(rail as u8 + 1));
        }
    }
    fabric.connect(HEADS[0].port(1), SPINES[0].port(9));
    fabric.connect(HEADS[1].port(1), STORE.port(12));
    let slow = Cable {
        speeds: Speed::Edr.and_below(),
        steps_down: true,
        ..Cable::default()
    };
    fabric.connect_with(NAS.port(1), STORE.port(11), slow);
    let mut host = Host::new(fabric);
    for device in 0..=CABLED {
        let name = format!("mlx5_{device}");
        host.attach(&name, adapter(1, device).node);
        host.add_interface(&format!("ib{device}"), &name, 1);
    }
    host
}

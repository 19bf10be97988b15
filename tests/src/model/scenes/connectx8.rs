//! A host whose only adapter is a ConnectX-8, on an XDR fabric of four planes.
//!
//! ```text
//! node01 mlx5_0 plane P - 1 leaf-pP 2 - node02 plane P
//!                                   3 - 1 spine-pP 2 - head plane P, the subnet manager
//! ```
//!
//! No cable joins one plane's switches to another's, and SMPs by LID do not work.

use crate::model::wire::port_info::LID;
use crate::model::{Fabric, Host, NodeId, Planes, Speed};

/// The local adapter: LID 11, port GUID 0x0002c90300c80001. Its port P is plane P.
pub const LOCAL: NodeId = NodeId(0);
/// `node02`: LID 12, port GUID 0x0002c90300c80011.
pub const NODE02: NodeId = NodeId(1);
/// `head`: LID 1.
pub const HEAD: NodeId = NodeId(2);
/// The leaves of planes 1 to 4: LIDs 21 to 24.
pub const LEAVES: [NodeId; 4] = [NodeId(3), NodeId(5), NodeId(7), NodeId(9)];
/// The spines of planes 1 to 4: LIDs 31 to 34.
pub const SPINES: [NodeId; 4] = [NodeId(4), NodeId(6), NodeId(8), NodeId(10)];

const GUID: u64 = 0x0002_c903_00c8_0000;

/// As after boot: every plane Active, the interface `ib0`, and no SMI device.
pub fn booted(planes: Planes) -> Host {
    let mut fabric = Fabric::new();
    for (name, offset) in [("node01", 0), ("node02", 0x10), ("head", 0x20)] {
        fabric.add_multi_plane(&format!("{name} mlx5_0"), GUID + offset, 4, planes);
    }
    fabric[LOCAL].quirks.no_smps_by_lid = true;
    for plane in 1..=4 {
        let number = u64::from(plane);
        let [leaf, spine] = [("leaf", 0x100), ("spine", 0x200)].map(|(name, offset)| {
            let guid = GUID + offset + 0x10 * number;
            fabric.add_switch(&format!("{name}-p{plane}"), guid, 8, Speed::Xdr)
        });
        fabric[leaf.port(0)].set(LID, 20 + number);
        fabric[spine.port(0)].set(LID, 30 + number);
        fabric.connect(leaf.port(3), spine.port(1));
        for (node, lid, far) in [
            (LOCAL, 11, leaf.port(1)),
            (NODE02, 12, leaf.port(2)),
            (HEAD, 1, spine.port(2)),
        ] {
            fabric[node.port(plane)].set(LID, lid);
            fabric.connect(node.port(plane), far);
        }
        fabric.start_manager(HEAD.port(plane));
    }
    fabric.settle();
    let mut host = Host::new(fabric);
    host.attach_without_smi("mlx5_0", LOCAL);
    host.add_interface("ib0", "mlx5_0", 1);
    host
}

/// The same with its SMI device, `smi0`.
pub fn with_smi(planes: Planes) -> Host {
    let mut host = booted(planes);
    host.attach_smi("mlx5_0", "smi0");
    host
}

/// No SMI device, and every plane Disabled.
pub fn stranded(planes: Planes) -> Host {
    let mut host = booted(planes);
    for plane in 1..=4 {
        host.fabric.disable(LOCAL.port(plane));
    }
    host.fabric.settle();
    host.fabric.forget_counts();
    host
}

//! A GPU server with eight adapters on one NDR fabric, a leaf for each rail.
//!
//! ```text
//! gpu01 mlx5_R - 1 leaf-R 2 - gpu02 mlx5_R          for R from 0 to 7
//!                         8 - R+1 spine 9 - head, the subnet manager
//! ```

use crate::model::wire::port_info::LID;
use crate::model::{Fabric, Host, NodeId, Speed};

/// `spine`: LID 2.
pub const SPINE: NodeId = NodeId(0);
/// `head`: LID 1.
pub const HEAD: NodeId = NodeId(1);

/// The local adapter `mlx5_R`, under `ibR`: LID 10 + R.
pub const fn local(rail: usize) -> NodeId {
    NodeId(2 + 3 * rail)
}

/// `leaf-R`: LID 20 + R.
pub const fn leaf(rail: usize) -> NodeId {
    NodeId(3 + 3 * rail)
}

/// The adapter `gpu02 mlx5_R`: LID 30 + R.
pub const fn neighbour(rail: usize) -> NodeId {
    NodeId(4 + 3 * rail)
}

/// Every rail Active. Node N has the GUID 0x0002c90300e80000 + 0x10 N.
pub fn healthy() -> Host {
    let mut host = Host::new(Fabric::new());
    let add = |fabric: &mut Fabric, name: &str, ports, lid| {
        let guid = 0x0002_c903_00e8_0000 + 0x10 * fabric.nodes().count() as u64;
        let add = [Fabric::add_adapter, Fabric::add_switch][usize::from(ports > 1)];
        let node = add(fabric, name, guid, ports, Speed::Ndr);
        let end = fabric.end_port(node.port(1));
        fabric[end].set(LID, lid);
    };
    add(&mut host.fabric, "spine", 16, 2);
    add(&mut host.fabric, "head mlx5_0", 1, 1);
    host.fabric.connect(HEAD.port(1), SPINE.port(9));
    for rail in 0..8 {
        let (fabric, device) = (&mut host.fabric, format!("mlx5_{rail}"));
        add(fabric, &format!("gpu01 {device}"), 1, 10 + rail as u64);
        add(fabric, &format!("leaf-{rail}"), 8, 20 + rail as u64);
        add(fabric, &format!("gpu02 {device}"), 1, 30 + rail as u64);
        fabric.connect(local(rail).port(1), leaf(rail).port(1));
        fabric.connect(neighbour(rail).port(1), leaf(rail).port(2));
        fabric.connect(leaf(rail).port(8), SPINE.port(rail as u8 + 1));
        host.attach(&device, local(rail));
        host.add_interface(&format!("ib{rail}"), &device, 1);
    }
    host.fabric.start_manager(HEAD.port(1));
    host
}

/// Every local port Disabled.
pub fn stranded() -> Host {
    let mut host = healthy();
    for rail in 0..8 {
        host.fabric.disable(local(rail).port(1));
    }
    host.fabric.settle();
    host.fabric.forget_counts();
    host
}

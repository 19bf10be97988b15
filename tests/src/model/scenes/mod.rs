//! Ready-made hosts and fabrics.

pub mod connectx8;
pub mod eight_rails;
pub mod pod;
pub mod recorded;
mod site;

use super::wire::port_info::{LID, MASTER_SM_LID};
use super::{Counter, Fabric, Host, NodeId, Speed};

/// The fabric on which ibportstate's faults were recorded, all at EDR.
///
/// ```text
/// h1 port 1 - 1 s1 3 - 1 s2 2 - h2
/// h1 port 2 - 2    4        3 - h3 port 1
///                  |        4 - h3 port 2
///                  sm
/// ```
///
/// `h1` is the host's `mlx5_0`. So `0,1` is s1, `0,1,3` is s2 and `0,1,3,2` is h2.
pub mod incumbent {
    use super::*;

    /// The local adapter. With a manager its ports have LIDs 4 and 5.
    pub const H1: NodeId = NodeId(0);
    /// The near switch, with 8 ports: LID 2.
    pub const S1: NodeId = NodeId(1);
    /// The far switch, with 8 ports: LID 3.
    pub const S2: NodeId = NodeId(2);
    /// An adapter with one port: LID 6.
    pub const H2: NodeId = NodeId(3);
    /// An adapter with two ports: LIDs 7 and 8.
    pub const H3: NodeId = NodeId(4);
    /// Where the subnet manager runs: LID 1.
    pub const SM: NodeId = NodeId(5);

    /// The fabric before any subnet manager has run: links in Initialize, and no LIDs.
    pub fn unmanaged() -> Host {
        let mut fabric = Fabric::new();
        fabric.add_adapter("h1", 0x0002_c903_0000_1000, 2, Speed::Edr);
        fabric.add_switch("s1", 0x0002_c903_0000_a000, 8, Speed::Edr);
        fabric.add_switch("s2", 0x0002_c903_0000_b000, 8, Speed::Edr);
        fabric.add_adapter("h2", 0x0002_c903_0000_2000, 1, Speed::Edr);
        fabric.add_adapter("h3", 0x0002_c903_0000_3000, 2, Speed::Edr);
        fabric.add_adapter("sm", 0x0002_c903_0000_4000, 1, Speed::Edr);
        fabric.connect(H1.port(1), S1.port(1));
        fabric.connect(H1.port(2), S1.port(2));
        fabric.connect(S1.port(3), S2.port(1));
        fabric.connect(S1.port(4), SM.port(1));
        fabric.connect(S2.port(2), H2.port(1));
        fabric.connect(S2.port(3), H3.port(1));
        fabric.connect(S2.port(4), H3.port(2));
        let mut host = Host::new(fabric);
        host.attach("mlx5_0", H1);
        host
    }

    /// The fabric with a running subnet manager.
    pub fn managed() -> Host {
        let mut host = unmanaged();
        host.fabric[S2.port(0)].set(LID, 3);
        host.fabric.start_manager(SM.port(1));
        host
    }
}

/// The host of rdma-core's pull request 847: `mlx4_0`, with each port on its own FDR fabric.
///
/// The adapter does not loop back its own LID, and answers "disable" with Active.
pub mod pr847 {
    use super::*;

    /// The local adapter. Port 1 has LID 38 and GUID 0xf4521403007be0e1; port 2 has LID 3.
    pub const LOCAL: NodeId = NodeId(0);
    /// Port 1's switch, with LID 2. Its port 1 is the host's and its port 2 the manager's.
    pub const SWITCH_A: NodeId = NodeId(1);
    /// Port 2's switch, cabled alike, and also with LID 2.
    pub const SWITCH_B: NodeId = NodeId(2);
    /// The first fabric's manager: LID 13.
    pub const SM_A: NodeId = NodeId(3);
    /// The second fabric's manager: LID 1.
    pub const SM_B: NodeId = NodeId(4);

    /// Both ports Active.
    pub fn healthy() -> Host {
        let mut fabric = Fabric::new();
        fabric.add_adapter("node38 mlx4_0", 0xf452_1403_007b_e0e0, 2, Speed::Fdr);
        fabric.add_switch("switch-a", 0xf452_1403_0000_a000, 8, Speed::Fdr);
        fabric.add_switch("switch-b", 0xf452_1403_0000_b000, 8, Speed::Fdr);
        fabric.add_adapter("sm-a", 0xf452_1403_0000_1000, 1, Speed::Fdr);
        fabric.add_adapter("sm-b", 0xf452_1403_0000_2000, 1, Speed::Fdr);
        fabric[LOCAL].quirks.no_loopback = true;
        fabric[LOCAL].quirks.stale_set_reply = true;
        for (number, lid, switch, sm, sm_lid) in
            [(1, 38, SWITCH_A, SM_A, 13), (2, 3, SWITCH_B, SM_B, 1)]
        {
            fabric.connect(LOCAL.port(number), switch.port(1));
            fabric.connect(sm.port(1), switch.port(2));
            for (port, lid) in [
                (LOCAL.port(number), lid),
                (switch.port(0), 2),
                (sm.port(1), sm_lid),
            ] {
                fabric[port].set(LID, lid);
                fabric[port].set(MASTER_SM_LID, sm_lid);
            }
        }
        fabric.start_manager(SM_A.port(1));
        fabric.start_manager(SM_B.port(1));
        let mut host = Host::new(fabric);
        host.attach("mlx4_0", LOCAL);
        host
    }

    /// Port 1 Disabled, with its stale LID, as in the report.
    pub fn stranded() -> Host {
        let mut host = healthy();
        host.fabric.disable(LOCAL.port(1));
        host.fabric.settle();
        host.fabric.forget_counts();
        host
    }
}

/// The fabric of `cargo demo` and of the rescue guide's examples, all capable of HDR.
///
/// ```text
/// node01 mlx5_0 port 1 - 1 leaf-3 12 - node07 (up at EDR only)
/// node01 mlx5_0 port 2 - 2        13 - node08 (the switch's port is disabled)
///     (disabled)                  24 - 3 spine-1 1 - head, the subnet manager
/// ```
pub mod demo {
    use super::*;

    /// The local adapter: LIDs 11 and 12.
    pub const LOCAL: NodeId = NodeId(0);
    /// `leaf-3`: LID 14, GUID 0x0002c90300a00010.
    pub const LEAF: NodeId = NodeId(1);
    /// `spine-1`: LID 2.
    pub const SPINE: NodeId = NodeId(2);
    /// `node07`: LID 13, port GUID 0x0002c90300a00031.
    pub const NODE07: NodeId = NodeId(3);
    /// `node08`: LID 15.
    pub const NODE08: NodeId = NodeId(4);
    /// `head`: LID 1.
    pub const HEAD: NodeId = NodeId(5);

    /// The host `node01`.
    pub fn host() -> Host {
        let mut fabric = Fabric::new();
        fabric.add_adapter("node01 mlx5_0", 0x0002_c903_00a0_0000, 2, Speed::Hdr);
        fabric.add_switch("leaf-3", 0x0002_c903_00a0_0010, 24, Speed::Hdr);
        fabric.add_switch("spine-1", 0x0002_c903_00a0_0020, 24, Speed::Hdr);
        fabric.add_adapter("node07 mlx5_0", 0x0002_c903_00a0_0030, 1, Speed::Hdr);
        fabric.add_adapter("node08 mlx5_0", 0x0002_c903_00a0_0040, 1, Speed::Hdr);
        fabric.add_adapter("head mlx5_0", 0x0002_c903_00a0_0050, 1, Speed::Hdr);
        fabric[LEAF.port(12)].enable_speeds(Speed::Edr.and_below());
        for (end, lid, far) in [
            (LOCAL.port(1), 11, LEAF.port(1)),
            (LOCAL.port(2), 12, LEAF.port(2)),
            (NODE07.port(1), 13, LEAF.port(12)),
            (NODE08.port(1), 15, LEAF.port(13)),
            (HEAD.port(1), 1, SPINE.port(1)),
        ] {
            fabric[end].set(LID, lid);
            fabric.connect(end, far);
        }
        fabric.connect(LEAF.port(24), SPINE.port(3));
        fabric[LEAF.port(0)].set(LID, 14);
        fabric[LEAF.port(12)].enable_speeds(Speed::Hdr.and_below());
        fabric.start_manager(HEAD.port(1));
        fabric.disable(LOCAL.port(2));
        fabric.disable(LEAF.port(13));
        fabric.settle();
        fabric.forget_counts();
        let mut host = Host::new(fabric);
        host.attach("mlx5_0", LOCAL);
        host
    }

    /// The same, but `mlx5_0/1` has been receiving errors, and goes on doing so above EDR.
    pub fn with_bad_cable() -> Host {
        let mut host = host();
        let (fabric, port) = (&mut host.fabric, LOCAL.port(1));
        fabric.spoil_cable(port, Speed::Edr);
        fabric.set_count(port, Counter::SymbolErrors, 18_204);
        fabric.set_count(port, Counter::RcvErrors, 1365);
        fabric.set_count(port, Counter::Recoveries, 12);
        for end in [port, LEAF.port(1)] {
            fabric.set_count(end, Counter::LinkDowned, 3);
        }
        host
    }
}

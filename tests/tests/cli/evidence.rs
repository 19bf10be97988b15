//! The rules of evidence: success only for what a command caused, and a write only where it was meant.

mod guarding;
mod local_port;
mod others;
mod reading;
mod success;
mod telling;

use crate::support::*;

const LOCAL: NodeId = NodeId(0);
const SWITCH: NodeId = NodeId(1);
const ADAPTER: NodeId = NodeId(2);
const FAR_SWITCH: NodeId = NodeId(3);

/// The port that most of these tests change: `2 2`.
const PORT: PortId = SWITCH.port(2);

/// All at EDR, with the manager on the first switch. Its port 4 has no cable.
///
/// ```text
/// mlx5_0/1 - 1 switch, LID 2  2 - 1 adapter, LID 4
///                             3 - 1 far switch, LID 3
/// ```
fn scene() -> Host {
    let mut fabric = Fabric::new();
    fabric.add_adapter("local", 0x100, 1, Speed::Edr);
    fabric.add_switch("switch", 0x200, 8, Speed::Edr);
    fabric.add_adapter("adapter", 0x300, 1, Speed::Edr);
    fabric.add_switch("far-switch", 0x400, 8, Speed::Edr);
    fabric.connect(LOCAL.port(1), SWITCH.port(1));
    fabric.connect(PORT, ADAPTER.port(1));
    fabric.connect(SWITCH.port(3), FAR_SWITCH.port(1));
    fabric[SWITCH.port(0)].set(LID, 2);
    fabric[FAR_SWITCH.port(0)].set(LID, 3);
    fabric[ADAPTER.port(1)].set(LID, 4);
    fabric.start_manager(SWITCH.port(0));
    let mut host = Host::new(fabric);
    host.attach("mlx5_0", LOCAL);
    host
}

/// The scene with `port` capped at QDR, which is all that its cable carries.
fn with_weak_cable(port: PortId) -> Host {
    let mut host = scene();
    let cable = Cable {
        speeds: Speed::Qdr.and_below(),
        ..Cable::default()
    };
    host.fabric.set_cable(port, cable);
    host.fabric.cap(port, Speed::Qdr);
    host.fabric.settle();
    host
}

fn is_get(mad: &Record, attribute: u16) -> bool {
    !mad.is_set() && mad.attribute() == attribute
}

/// From the first Set on and for `span_ms`, every request that reaches `node` meets `fault`.
fn disturb_after_set(host: &mut Host, node: NodeId, fault: Fault, span_ms: u64) {
    let mut set_at = None;
    host.fabric.add_fault(move |mad| {
        if mad.is_set() {
            set_at.get_or_insert(mad.at_ms);
        }
        let is_there = mad.arrival.is_some_and(|port| port.node == node);
        (is_there && mad.at_ms < set_at? + span_ms).then_some(fault)
    });
}

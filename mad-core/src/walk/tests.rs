//! The walk on a fabric of a few lines. The `ibps-tests` crate tries it on a full model.

extern crate std;

use std::vec::Vec;

use super::*;
use crate::exchange::{Exchange, Slot};
use crate::smp::{NodeInfo, PortInfo, SmpAttribute, SmpDirectedRoute};
use crate::types::{CapabilityMask, Lid, NodeType, PhysicalState, Status};

const BUSY: Status = Status::from_bits(1);

/// An adapter, cabled to port 1 of a switch, with a subnet manager's adapter on port 2.
fn reply_to(request: &[u8; 256]) -> SmpDirectedRoute {
    let mut smp = SmpDirectedRoute::from_bytes(*request);
    let hops = smp.hop_count();
    smp.respond(Status::OK).unwrap();
    if smp.attribute_id() == NodeInfo::ID {
        let mut node = NodeInfo::new();
        node.set_node_type(if hops == 1 {
            NodeType::SWITCH
        } else {
            NodeType::CA
        });
        node.set_num_ports(if hops == 1 { 2 } else { 1 });
        node.set_node_guid(Guid(0x10 + u64::from(hops)));
        node.set_local_port_num(1);
        smp.put(&node);
    } else if smp.attribute_id() == PortInfo::ID {
        let mut port = PortInfo::new();
        port.set_port_physical_state(PhysicalState::LINK_UP);
        port.set_master_smlid(Lid(7));
        port.set_capability_mask(CapabilityMask::new().with_is_sm(hops == 2));
        smp.put(&port);
    }
    smp
}

struct Walked {
    nodes: heapless::Vec<Node, 4>,
    ports: heapless::Vec<Port, 8>,
    walks: u8,
}

impl Walked {
    /// `alter` may change each reply, and loses it by returning false.
    fn new(mut alter: impl FnMut(u64, &mut SmpDirectedRoute) -> bool) -> Self {
        let (mut nodes, mut ports) = Default::default();
        let mut tasks = [Task::IDLE; 4];
        let mut walk = Walk::new(Options::new(), &mut nodes, &mut ports, &mut tasks);
        let mut exchange = Exchange::new([Slot::EMPTY; 2], 1000);
        let mut now = Instant(0);
        while !exchange.is_finished(&walk) {
            while let Some(request) = exchange.next_packet(now, &mut walk) {
                let mut reply = reply_to(request.mad());
                if alter(now.0, &mut reply) {
                    assert!(exchange.on_packet(now, reply.as_bytes(), &mut walk));
                }
            }
            now = exchange.wake_at(&walk).unwrap_or(now);
            exchange.on_wake(now, &mut walk);
        }
        let walks = walk.walks();
        Self {
            nodes,
            ports,
            walks,
        }
    }

    fn map(&self) -> Map<'_> {
        Map::from_tables(&self.nodes, &self.ports, None)
    }

    fn gaps(&self) -> (Vec<Gap>, Vec<Gap>) {
        let of_nodes = self.nodes.iter().filter_map(Node::gap).collect();
        (of_nodes, self.ports.iter().filter_map(Port::gap).collect())
    }
}

fn say_busy(reply: &mut SmpDirectedRoute) {
    let mut bytes = *reply.as_bytes();
    bytes[5] = BUSY.into_bits() as u8;
    *reply = SmpDirectedRoute::from_bytes(bytes);
}

#[test]
fn the_tables_outlive_the_walk() {
    let walked = Walked::new(|_, _| true);
    let map = walked.map();
    assert!(map.is_complete());
    let positions = map.nodes().iter().map(|node| map.position(node));
    assert_eq!(Vec::from_iter(positions), [0, 1, 2]);
    assert_eq!(map.path(&map.nodes()[2]).unwrap().hops(), [1, 2]);
    let managers = walked
        .ports
        .iter()
        .map(|port| (port.sm_lid().0, port.is_sm()));
    assert_eq!(
        Vec::from_iter(managers),
        [(7, false), (7, false), (0, false), (0, false), (7, true)]
    );
}

#[test]
fn a_short_spell_of_busy_costs_nothing_and_a_long_one_is_named() {
    let busy_until = |end| {
        Walked::new(|now, reply| {
            if reply.hop_count() == 1 && now < end {
                say_busy(reply);
            }
            true
        })
    };
    for end in [100, 1000] {
        assert!(busy_until(end).map().is_complete());
    }
    let walked = busy_until(u64::MAX);
    assert_eq!(
        (walked.gaps(), walked.walks),
        (([].into(), [Gap::Busy].into()), 1)
    );
}

#[test]
fn a_switch_that_turns_busy_is_given_up_without_another_walk() {
    let mut replies = 0;
    let walked = Walked::new(|_, reply| {
        replies += u32::from(reply.hop_count() == 1);
        if replies > 1 {
            say_busy(reply);
        }
        true
    });
    assert_eq!(
        (walked.gaps(), walked.walks),
        (([Gap::Busy].into(), [].into()), 1)
    );
}

#[test]
fn a_node_that_ignores_the_walk_gets_one_node_info_and_its_retries() {
    let mut ignored = Vec::new();
    let walked = Walked::new(|_, reply| {
        ignored.extend((reply.hop_count() == 2).then(|| reply.attribute_id()));
        reply.hop_count() != 2
    });
    assert_eq!(ignored, [NodeInfo::ID; 3]);
    assert_eq!(walked.gaps().1, [Gap::Silent]);
}

#[test]
fn a_contradiction_begins_another_walk_but_only_twice() {
    let mut guids = 0x100..;
    let walked = Walked::new(|_, reply| {
        if let Some(mut node) = reply.attribute_as::<NodeInfo>().copied()
            && node.node_type() == NodeType::SWITCH
        {
            node.set_node_guid(Guid(guids.next().unwrap()));
            reply.put(&node);
        }
        true
    });
    assert_eq!(
        (walked.gaps().0, walked.walks),
        ([Gap::Unsettled].into(), 3)
    );
}

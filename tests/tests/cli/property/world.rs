//! Random hosts and fabrics.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::target::exits;
use super::{Theme, one_in, pick};
use crate::support::*;

/// The M_Key that nodes have in common, where they have one.
pub(super) const KEY: u64 = 0x5eed_5eed_5eed;

/// One or two subnets, whose LIDs overlap, and a host with a few adapters on them.
pub(super) fn generate(random: &mut Rng, theme: Theme) -> Host {
    let mut host = Host::new(Fabric::new());
    let has_planes = match theme {
        Theme::OnePort => false,
        Theme::PlanesAndKeys => !one_in(random, 3),
        _ => one_in(random, 10),
    };
    let subnets: Vec<_> = (0..random.u8(1..=2) - u8::from(has_planes))
        .map(|_| subnet(random, &mut host.fabric))
        .collect();
    match random.u8(..16) {
        0 | 1 => drop(host.attach_roce("bnxt_re0", 0xe000)),
        2 => drop(host.attach_virtual_function("mlx5_9", 0xf000)),
        _ => {}
    }
    let most = if theme == Theme::SetsOfPorts { 3 } else { 2 };
    for index in (0..random.u8(1..=most)).filter(|_| !subnets.is_empty()) {
        let (node, name) = (
            add_node(random, &mut host.fabric, Kind::Adapter),
            format!("mlx5_{index}"),
        );
        host.fabric[node].description = format!("here {name}").into();
        host.attach(&name, node);
        for number in host.fabric[node].port_numbers() {
            let switches = &subnets[random.usize(..subnets.len())];
            plug(random, &mut host.fabric, node.port(number), switches);
            if theme != Theme::OnePort {
                host.add_interface(&format!("ib{}", host.interfaces.len()), &name, number);
            }
        }
    }
    // Managers start while every link is up, so that they have no LID to hand out later.
    for switches in &subnets {
        if !one_in(random, 4) {
            let manager = host.fabric.start_manager(pick(random, switches).port(0));
            manager.health = pick(random, &[Health::Running, Health::Running, Health::Dead]);
            manager.drops_node_records = one_in(random, 8);
        }
    }
    if has_planes {
        add_planes(random, &mut host);
    }
    protect(random, &mut host.fabric, theme);
    wear(random, &mut host.fabric);
    for manager in &mut host.fabric.managers {
        manager.reverts_speeds = one_in(random, 12);
    }
    host
}

/// A local multi-plane adapter and a remote one, with a switch or two in each plane.
fn add_planes(random: &mut Rng, host: &mut Host) {
    let (fabric, count) = (&mut host.fabric, pick(random, &[2, 2, 4]));
    let [local, remote] =
        [("here mlx5_8", 0xc800, 5), ("far mlx5_0", 0xc900, 6)].map(|(name, guid, lid)| {
            let planes = pick(random, &[Planes::Independent, Planes::Coupled]);
            let node = fabric.add_multi_plane(name, guid, count, planes);
            fabric[node].quirks = quirks(random);
            (1..=count).for_each(|plane| fabric[node.port(plane)].set(LID, lid));
            node
        });
    fabric[local].quirks.no_smps_by_lid = true;
    let (depth, is_managed) = (random.usize(1..=2), !one_in(random, 4));
    for plane in 1..=count {
        let switches: Vec<_> = (0..depth)
            .map(|_| add_node(random, fabric, Kind::Switch))
            .collect();
        for (&switch, level) in switches.iter().zip(1..) {
            fabric[switch.port(0)].set(LID, 10 * level + u64::from(plane));
        }
        if let [leaf, spine] = switches[..] {
            fabric.connect(leaf.port(8), spine.port(8));
        }
        fabric.connect(local.port(plane), switches[0].port(1));
        fabric.connect(remote.port(plane), switches[depth - 1].port(2));
        if is_managed {
            fabric.start_manager(switches[0].port(0));
        }
    }
    host.attach_without_smi("mlx5_8", local);
    host.attach_smi("mlx5_8", "smi0");
    host.add_interface("ib8", "mlx5_8", 1);
}

/// Returns its switches.
fn subnet(random: &mut Rng, fabric: &mut Fabric) -> Vec<NodeId> {
    let mut switches = Vec::new();
    for _ in 0..random.u8(1..=3) {
        let switch = add_node(random, fabric, Kind::Switch);
        if !switches.is_empty() {
            plug(random, fabric, switch.port(1), &switches);
        }
        switches.push(switch);
    }
    // Parallel links, rings, and switches cabled to themselves.
    for _ in 0..random.u8(..3) {
        if let Some(port) = free_port(random, fabric, &switches) {
            plug(random, fabric, port, &switches);
        }
    }
    for _ in 0..random.u8(1..=3) {
        let kind = if one_in(random, 8) {
            Kind::Router
        } else {
            Kind::Adapter
        };
        let node = add_node(random, fabric, kind);
        for number in fabric[node].port_numbers() {
            plug(random, fabric, node.port(number), &switches);
        }
    }
    switches
}

fn add_node(random: &mut Rng, fabric: &mut Fabric, kind: Kind) -> NodeId {
    let index = fabric.nodes().count() as u64;
    let ports = if kind == Kind::Switch {
        8
    } else {
        random.u8(1..=2)
    };
    let top = pick(random, &Speed::ALL[2..]);
    let guid = 0x0002_c903_0000_0000 + 0x100 * (index + 1);
    // Adapters share the names of hosts, a few switches share one, and some begin with another.
    let name = match kind {
        Kind::Switch if one_in(random, 6) => "leaf".into(),
        Kind::Switch => format!("leaf{index}"),
        _ => format!("{} mlx5_{index}", pick(random, &["n1", "n10", "n2"])),
    };
    let node = fabric.add(kind, &name, guid, ports, top);
    fabric[node].quirks = quirks(random);
    let agent = &mut fabric[node].performance;
    match random.u8(..16) {
        0 => agent.silent = true,
        1 => agent.capabilities = 0,
        2 => agent.details = false,
        3 => agent.clears_both_forms = true,
        4 => agent.redirect = Some(pick(random, &[0, 0x4000 + index as u16])),
        _ => {}
    }
    node
}

fn quirks(random: &mut Rng) -> Quirks {
    let ignorable = [
        LINK_SPEED_ENABLED,
        LINK_WIDTH_ENABLED,
        NEIGHBOR_MTU,
        PORT_PHYSICAL_STATE,
    ];
    let lid_rule = pick(
        random,
        &[LidRule::Accepts, LidRule::Complains, LidRule::Insists],
    );
    Quirks {
        silent_vendor_attribute: one_in(random, 16),
        no_loopback: random.bool(),
        stale_set_reply: one_in(random, 3),
        // Without its rejection, nothing tells ibps that a port insists on a LID.
        no_set_reply: one_in(random, 12) && lid_rule != LidRule::Insists,
        replies_before_link_drops: random.bool(),
        lag_ms: pick(random, &[0, 0, 0, 50, 1500]),
        ignored: Vec::from_iter(one_in(random, 12).then(|| pick(random, &ignorable))),
        lid_rule,
        set_rule: match random.u8(..32) {
            0 => SetRule::Rejects,
            1 | 2 => SetRule::RejectsWhileDown,
            _ => SetRule::Accepts,
        },
        rejects_other_port: random.bool(),
        ..Quirks::default()
    }
}

/// Gives some nodes the common key, or many ports a key of their own.
fn protect(random: &mut Rng, fabric: &mut Fabric, theme: Theme) {
    let is_per_port = one_in(random, if theme == Theme::PlanesAndKeys { 2 } else { 16 });
    for node in fabric.nodes() {
        if one_in(random, if is_per_port { 2 } else { 8 }) {
            let level = random.u64(..4);
            for port in fabric[node].port_numbers().map(|number| node.port(number)) {
                let own_key = fabric[port].guid & 0xffff;
                fabric.protect(port, if is_per_port { own_key } else { KEY }, level);
            }
        }
    }
}

fn free_port(random: &mut Rng, fabric: &Fabric, switches: &[NodeId]) -> Option<PortId> {
    let ports = switches
        .iter()
        .flat_map(|switch| (1..=8).map(|number| switch.port(number)));
    random.choice(
        ports
            .filter(|&port| fabric[port].peer().is_none())
            .collect::<Vec<_>>(),
    )
}

fn plug(random: &mut Rng, fabric: &mut Fabric, port: PortId, switches: &[NodeId]) {
    if let Some(far) = free_port(random, fabric, switches).filter(|&far| far != port) {
        fabric.connect(port, far);
    }
}

/// Disables some ports, caps others, weakens some cables, and leaves some links stuck.
fn wear(random: &mut Rng, fabric: &mut Fabric) {
    for port in fabric
        .ports()
        .filter(|port| port.number != 0)
        .collect::<Vec<_>>()
    {
        let speeds = pick(random, Speed::ALL).and_below();
        // Where a rejected Set may still retrain, only watching can tell, and that takes time.
        let mut ends = fabric[port].peer().into_iter().chain([port]);
        let complains = ends.any(|end| fabric[end.node].quirks.lid_rule == LidRule::Complains);
        let training_ms = pick(random, &[if complains { 300 } else { 20 }, 700, 4000]);
        match random.u8(..32) {
            12 if fabric[port].peer().is_some() => fabric.stick_in_training(port),
            // It carries the speed at which it runs, and no other.
            13..16 if fabric[port].is_up() => {
                let cable = Cable {
                    speeds: fabric[port].speed().bit(),
                    training_ms,
                    ..Cable::default()
                };
                fabric.set_cable(port, cable);
            }
            0..2 => fabric.disable(port),
            2..5 => {
                fabric[port].enable_speeds(speeds);
                let cable = Cable {
                    speeds,
                    steps_down: random.bool(),
                    training_ms,
                    ..Cable::default()
                };
                fabric.set_cable(port, cable);
                fabric.retrain(port);
            }
            5..7 => fabric[port].set(LINK_WIDTH_ENABLED, random.u64(1..=2)),
            7..12 => fabric.set_cable(
                port,
                Cable {
                    training_ms,
                    ..Cable::default()
                },
            ),
            _ => {}
        }
    }
    fabric.settle();
}

/// Swaps the far ends of two cables, if each local port then reaches what it did before.
pub(super) fn recable(random: &mut Rng, host: &mut Host) -> bool {
    let (exits, fabric) = (exits(host), &mut host.fabric);
    fabric.settle();
    // Such a manager lifts a cap at the first training, and the link may not survive a second.
    if fabric.managers.iter().any(|manager| manager.reverts_speeds) {
        return false;
    }
    let reach = |fabric: &Fabric| -> Vec<BTreeSet<PortId>> {
        let subnets = exits.iter().map(|exit| fabric.subnet(exit.port));
        subnets.map(BTreeSet::from_iter).collect()
    };
    let before = reach(fabric);
    let ends = &before[random.usize(..before.len())];
    // A link with values pending might not come back, even where it was.
    let would_return = |port: &Port| {
        port.peer().is_some_and(|peer| {
            let speed = Speed::best(port.enabled_speeds() & fabric[peer].enabled_speeds());
            port.is_up()
                && speed == Some(port.speed())
                && port.enabled_widths() & fabric[peer].enabled_widths() != 0
        })
    };
    let is_movable =
        |port: &PortId| would_return(&fabric[*port]) && ends.contains(&port.node.port(0));
    let ports: Vec<_> = fabric.ports().filter(is_movable).collect();
    let (Some(&a), Some(&b)) = (random.choice(&ports), random.choice(&ports)) else {
        return false;
    };
    if a == b || fabric[a].peer() == Some(b) {
        return false;
    }
    let cables = [a, b].map(|port| (fabric[port].peer().expect("a link"), fabric[port].cable()));
    let mut join = |ports: [PortId; 2]| {
        ports.iter().for_each(|&port| fabric.pull(port));
        for (port, (far, cable)) in ports.into_iter().zip(cables) {
            fabric.connect_with(port, far, cable);
        }
        fabric.settle();
        reach(fabric) == before
    };
    if join([b, a]) {
        return true;
    }
    join([a, b]);
    false
}

/// The nodes and cables, for the report of a failure.
pub(super) fn describe(host: &Host) -> String {
    let fabric = &host.fabric;
    let mut text = String::from("-- the world at the end\n");
    for id in fabric.nodes() {
        let node = &fabric[id];
        let name = String::from_utf8_lossy(&node.description);
        let (all, plain) = (
            format!("{:#?}", node.quirks),
            format!("{:#?}", Quirks::default()),
        );
        let quirks = all
            .lines()
            .filter(|line| !plain.contains(line))
            .map(str::trim);
        let quirks: String = quirks.collect();
        text += &format!(
            "{} '{name}' {:#x} {:?} {quirks}\n",
            id.0, node.guid, node.planes
        );
        for number in node.port_numbers() {
            let (port, end) = (
                &fabric[id.port(number)],
                &fabric[fabric.end_port(id.port(number))],
            );
            let Some(peer) = port.peer() else { continue };
            text += &format!(
                "  /{number} to {}/{} LID {} key {}@{} {:?} {:?} {:?} of {:#x} width {:#x} cable {:#x} {} ms\n",
                peer.node.0,
                peer.number,
                end.lid(),
                end.get(M_KEY),
                end.get(M_KEY_PROTECT_BITS),
                port.state(),
                port.phys(),
                port.speed(),
                port.enabled_speeds(),
                port.enabled_widths(),
                port.cable().speeds,
                port.cable().training_ms,
            );
        }
    }
    for sm in &fabric.managers {
        text += &format!(
            "SM at {} {:?}, reverts {}\n",
            sm.port.node.0, sm.health, sm.reverts_speeds
        );
    }
    text
}

//! Random hosts and fabrics, as lines of a scene.

use fastrand::Rng;

use super::{Theme, one_in, pick};
use crate::property::stage::{IGNORABLE, Stage, is_movable};
use crate::property::target::exits;
use crate::support::*;

/// The M_Key that nodes have in common, where they have one.
pub(crate) const KEY: u64 = 0x5eed_5eed_5eed;

/// One or two subnets, whose LIDs overlap, and a host with a few adapters on them.
pub(crate) fn generate(random: &mut Rng, theme: Theme, stage: &mut Stage) {
    let has_planes = match theme {
        Theme::OnePort => false,
        Theme::PlanesAndKeys => !one_in(random, 3),
        _ => one_in(random, 10),
    };
    let subnets: Vec<_> = (0..random.u8(1..=2) - u8::from(has_planes))
        .map(|_| subnet(random, stage))
        .collect();
    match random.u8(..16) {
        0 | 1 => stage.set("roce bnxt_re0".into()),
        2 => stage.set("virtual-function mlx5_9".into()),
        _ => {}
    }
    let most = if theme == Theme::SetsOfPorts { 3 } else { 2 };
    for index in (0..random.u8(1..=most)).filter(|_| !subnets.is_empty()) {
        let device = format!("mlx5_{index}");
        let node = add_node(random, stage, Kind::Adapter, Some(&device));
        stage.set(format!("attach {} {device}", stage.label(node)));
        for number in stage.host.fabric[node].port_numbers() {
            let switches = &subnets[random.usize(..subnets.len())];
            plug(random, stage, node.port(number), switches);
            if theme != Theme::OnePort {
                let interface = stage.host.interfaces.len();
                stage.set(format!("interface ib{interface} {device} {number}"));
            }
        }
    }
    // Managers start while every link is up, so that they have no LID to hand out later.
    for switches in &subnets {
        if !one_in(random, 4) {
            manage(random, stage, switches);
        } else if random.bool() {
            leave_stale_lids(random, stage, switches);
        }
    }
    if has_planes {
        add_planes(random, stage);
    }
    if one_in(random, if theme == Theme::PlanesAndKeys { 2 } else { 8 }) {
        protect_fabric(random, stage);
    } else {
        protect_nodes(random, stage, theme);
    }
    wear(random, stage);
    let homes: Vec<_> = (stage.host.fabric.managers.iter().map(|sm| sm.port)).collect();
    for home in homes.into_iter().filter(|_| one_in(random, 12)) {
        stage.set(format!("reverts {}", stage.name(home)));
    }
}

/// The scene gives each LID, so that an address keeps its meaning when other nodes are cut away.
fn manage(random: &mut Rng, stage: &mut Stage, switches: &[NodeId]) {
    let home = pick(random, switches).port(0);
    let lmc = pick(random, &[0, 0, 0, 0, 1, 2]);
    for (end, place) in stage.host.fabric.subnet(home).into_iter().zip(1..) {
        stage.set(format!("lid {} {}", stage.name(end), place << lmc));
        if lmc != 0 && end.number != 0 {
            stage.set(format!("lmc {} {lmc}", stage.name(end)));
        }
    }
    let health = pick(random, &["", "", " Dead"]);
    let records = ["", " drops-node-records"][usize::from(one_in(random, 8))];
    stage.set(format!("sm {}{health}{records}", stage.name(home)));
}

/// With no manager, some ports may still have a LID, such as the placeholder of an earlier change.
fn leave_stale_lids(random: &mut Rng, stage: &mut Stage, switches: &[NodeId]) {
    let ends = stage.host.fabric.subnet(switches[0].port(0));
    let first = pick(random, &[1, 0x1234]);
    for (end, lid) in (ends.into_iter().filter(|_| one_in(random, 3))).zip(first..) {
        stage.set(format!("lid {} {lid}", stage.name(end)));
    }
}

/// A local multi-plane adapter and a remote one, with a switch or two in each plane.
fn add_planes(random: &mut Rng, stage: &mut Stage) {
    let count = pick(random, &[2, 2, 4]);
    for (label, name, guid, lid) in [
        ("near", "here mlx5_8", 0xc800, 5),
        ("far", "far mlx5_0", 0xc900, 6),
    ] {
        let planes = pick(random, &[Planes::Independent, Planes::Coupled]);
        stage.set(format!(
            "planes {label} {guid:#x} {count} {planes:?} {name}"
        ));
        add_quirks(random, stage, label);
        (1..=count).for_each(|plane| stage.set(format!("lid {label}/{plane} {lid}")));
    }
    stage.set("quirk near no-smps-by-lid".into());
    let (depth, is_managed) = (random.usize(1..=2), !one_in(random, 4));
    for plane in 1..=count {
        let mut switches = Vec::new();
        for level in 1..=depth {
            let node = add_node(random, stage, Kind::Switch, None);
            let switch = stage.label(node).to_owned();
            stage.set(format!("lid {switch}/0 {}", 10 * level + plane));
            switches.push(switch);
        }
        if let [leaf, spine] = &switches[..] {
            stage.set(format!("cable {leaf}/8 {spine}/8"));
        }
        stage.set(format!("cable near/{plane} {}/1", switches[0]));
        stage.set(format!("cable far/{plane} {}/2", switches[depth - 1]));
        if is_managed {
            stage.set(format!("sm {}/0", switches[0]));
        }
    }
    stage.set("attach near mlx5_8 smi0".into());
    stage.set("interface ib8 mlx5_8 1".into());
}

/// Returns its switches.
fn subnet(random: &mut Rng, stage: &mut Stage) -> Vec<NodeId> {
    let mut switches = Vec::new();
    for _ in 0..random.u8(1..=3) {
        let switch = add_node(random, stage, Kind::Switch, None);
        if !switches.is_empty() {
            plug(random, stage, switch.port(1), &switches);
        }
        switches.push(switch);
    }
    // Parallel links, rings, and switches cabled to themselves.
    for _ in 0..random.u8(..3) {
        if let Some(port) = free_port(random, &stage.host.fabric, &switches) {
            plug(random, stage, port, &switches);
        }
    }
    for _ in 0..random.u8(1..=3) {
        let kind = if one_in(random, 8) {
            Kind::Router
        } else {
            Kind::Adapter
        };
        let node = add_node(random, stage, kind, None);
        for number in stage.host.fabric[node].port_numbers() {
            plug(random, stage, node.port(number), &switches);
        }
    }
    switches
}

/// `device` is what this host calls it, if it is one of its own.
fn add_node(random: &mut Rng, stage: &mut Stage, kind: Kind, device: Option<&str>) -> NodeId {
    let index = stage.host.fabric.nodes().count();
    let (label, ports) = match kind {
        Kind::Switch => (format!("sw{index}"), 8),
        _ => (format!("ca{index}"), random.u8(1..=2)),
    };
    let (top, guid) = (pick(random, &Speed::ALL[2..]), 0x100 * (index + 1));
    // Adapters share the names of hosts, a few switches share one, and some begin with another.
    let name = match kind {
        Kind::Switch if one_in(random, 6) => "leaf".into(),
        Kind::Switch => format!("leaf{index}"),
        _ => format!("{} mlx5_{index}", pick(random, &["n1", "n10", "n2"])),
    };
    let name = device.map_or(name, |device| format!("here {device}"));
    stage.set(format!("{kind:?} {label} {guid:#x} {ports} {top:?} {name}"));
    add_quirks(random, stage, &label);
    let agent = match random.u8(..16) {
        0 => "silent".into(),
        1 => "narrow".into(),
        2 => "no-details".into(),
        3 => "clears-both-forms".into(),
        4 => format!("redirects {}", pick(random, &[0, 0x4000 + index])),
        _ => return NodeId(index),
    };
    stage.set(format!("counters {label} {agent}"));
    NodeId(index)
}

fn add_quirks(random: &mut Rng, stage: &mut Stage, label: &str) {
    let mut add = |is_chosen: bool, quirk: &str| {
        if is_chosen {
            stage.set(format!("quirk {label} {quirk}"));
        }
    };
    let lid_rule = pick(
        random,
        &["", "without-lid Complains", "without-lid Insists"],
    );
    add(!lid_rule.is_empty(), lid_rule);
    add(one_in(random, 16), "silent-vendor-attribute");
    add(random.bool(), "no-loopback");
    add(one_in(random, 3), "stale-set-reply");
    // Without its rejection, nothing tells ibps that a port insists on a LID.
    let insists = lid_rule.ends_with("Insists");
    add(one_in(random, 12) && !insists, "no-set-reply");
    add(random.bool(), "replies-before-link-drops");
    let lag = pick(random, &["", "", "", "lags 50", "lags 1500"]);
    add(!lag.is_empty(), lag);
    if one_in(random, 12) {
        add(true, &format!("ignores {}", pick(random, &IGNORABLE).name));
    }
    let set_rule = random.u8(..32);
    add(set_rule == 0, "sets Rejects");
    add(matches!(set_rule, 1 | 2), "sets RejectsWhileDown");
    add(random.bool(), "rejects-other-port");
}

/// Gives the common key to one of the host's fabrics. Its manager may not have reached this host.
fn protect_fabric(random: &mut Rng, stage: &mut Stage) {
    let (exits, fabric) = (exits(&stage.host), &stage.host.fabric);
    let planes = fabric.planes_of(exits[random.usize(..exits.len())].port);
    let mut ends: Vec<_> = planes
        .iter()
        .flat_map(|&plane| fabric.subnet(plane))
        .collect();
    if one_in(random, 3) {
        ends.retain(|&end| exits.iter().all(|exit| exit.port != end));
    }
    let level = random.u64(..4);
    for end in ends {
        stage.set(format!("key {} {KEY:#x} {level}", stage.name(end)));
    }
}

/// Gives some nodes the common key, or many ports a key of their own.
fn protect_nodes(random: &mut Rng, stage: &mut Stage, theme: Theme) {
    let is_per_port = one_in(random, if theme == Theme::PlanesAndKeys { 2 } else { 16 });
    for node in stage.host.fabric.nodes() {
        if !one_in(random, if is_per_port { 2 } else { 8 }) {
            continue;
        }
        let level = random.u64(..4);
        for port in stage.host.fabric[node].port_numbers().map(|n| node.port(n)) {
            let fabric = &stage.host.fabric;
            let key = if is_per_port { fabric[port].guid } else { KEY };
            if fabric.end_port(port) == port {
                stage.set(format!("key {} {key:#x} {level}", stage.name(port)));
            }
        }
    }
}

fn free_port(random: &mut Rng, fabric: &Fabric, switches: &[NodeId]) -> Option<PortId> {
    let ports = (switches.iter()).flat_map(|switch| (1..=8).map(|number| switch.port(number)));
    let free: Vec<_> = ports.filter(|&p| fabric[p].peer().is_none()).collect();
    random.choice(free)
}

fn plug(random: &mut Rng, stage: &mut Stage, port: PortId, switches: &[NodeId]) {
    if let Some(far) = free_port(random, &stage.host.fabric, switches).filter(|&far| far != port) {
        stage.set(format!("cable {} {}", stage.name(port), stage.name(far)));
    }
}

/// Disables some ports, caps others, weakens some cables, and leaves some links stuck.
fn wear(random: &mut Rng, stage: &mut Stage) {
    let ports = stage.host.fabric.ports().filter(|port| port.number != 0);
    for port in ports.collect::<Vec<_>>() {
        let (fabric, name) = (&stage.host.fabric, stage.name(port));
        let top = pick(random, Speed::ALL);
        // Where a rejected Set may still retrain, only watching can tell, and that takes time.
        let mut ends = fabric[port].peer().into_iter().chain([port]);
        let complains = ends.any(|end| fabric[end.node].quirks.lid_rule == LidRule::Complains);
        let ms = pick(random, &[if complains { 300 } else { 20 }, 700, 4000]);
        match random.u8(..32) {
            0..2 => stage.set(format!("disable {name}")),
            2..5 => {
                let steps = if random.bool() { " steps-down" } else { "" };
                stage.set(format!("speeds {name} ..{top:?}"));
                stage.set(format!("carries {name} ..{top:?} {ms}{steps}"));
                stage.set(format!("retrain {name}"));
            }
            5..7 => {
                let mask = random.u64(1..=2) & fabric[port].get(LINK_WIDTH_SUPPORTED);
                stage.set(format!("widths {name} {}", mask.max(1)));
            }
            7..12 => stage.set(format!("carries {name} ..Xdr {ms}")),
            12 if fabric[port].peer().is_some() => stage.set(format!("stuck {name}")),
            // It carries the speed at which it runs, and no other.
            13..16 if fabric[port].is_up() => {
                stage.set(format!("carries {name} {:?} {ms}", fabric[port].speed()));
            }
            _ => {}
        }
    }
    stage.set("settle".into());
}

/// A line that takes the operator to another host, which has one cable.
pub(super) fn other_host(random: &mut Rng, stage: &Stage) -> Option<String> {
    let (host, fabric) = (&stage.host, &stage.host.fabric);
    let is_fit = |&node: &NodeId| {
        (fabric[node].kind, fabric[node].port_count()) == (Kind::Adapter, 1)
            && fabric[node.port(1)].peer().is_some()
            && host.devices.iter().all(|device| device.node != node)
    };
    let nodes: Vec<_> = fabric.nodes().filter(is_fit).collect();
    Some(format!("move-to {}", stage.label(random.choice(nodes)?)))
}

/// A line that swaps two cables of one subnet's switches.
pub(super) fn recabling(random: &mut Rng, stage: &Stage) -> Option<String> {
    let (exits, fabric) = (exits(&stage.host), &stage.host.fabric);
    // Such a manager lifts a cap at the first training, and the link may not survive a second.
    if fabric.managers.iter().any(|manager| manager.reverts_speeds) {
        return None;
    }
    let ends = fabric.subnet(exits[random.usize(..exits.len())].port);
    let may_move = |port: &PortId| is_movable(fabric, *port) && ends.contains(&port.node.port(0));
    let ports: Vec<_> = fabric.ports().filter(may_move).collect();
    let (a, b) = random.choice(&ports).zip(random.choice(&ports))?;
    Some(format!("swap {} {}", stage.name(*a), stage.name(*b)))
}

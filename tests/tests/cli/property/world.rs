//! Random hosts and fabrics.

use fastrand::Rng;

use crate::support::*;

/// Where nodes have an M_Key, it is this.
pub(super) const KEY: u64 = 0x5eed;

pub(super) fn one_in(random: &mut Rng, count: u32) -> bool {
    random.u32(..count) == 0
}

pub(super) fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// One or two subnets, whose LIDs overlap, and a host with one or two adapters on them.
pub(super) fn generate(random: &mut Rng) -> Host {
    let mut host = Host::new(Fabric::new());
    let subnets: Vec<_> = (0..random.u8(1..=2))
        .map(|_| subnet(random, &mut host.fabric))
        .collect();
    if one_in(random, 8) {
        host.attach_roce("bnxt_re0", 0xe000);
    }
    for index in 0..random.u8(1..=2) {
        let node = add_node(random, &mut host.fabric, Kind::Adapter);
        for number in host.fabric[node].port_numbers() {
            let switches = &subnets[random.usize(..subnets.len())];
            plug(random, &mut host.fabric, node.port(number), switches);
        }
        host.attach(&format!("mlx5_{index}"), node);
    }
    // Managers start while every link is up, so that they have no LID to hand out later.
    for switches in &subnets {
        if !one_in(random, 3) {
            let manager = host.fabric.start_manager(pick(random, switches).port(0));
            manager.health = pick(random, &[Health::Running, Health::Running, Health::Dead]);
        }
    }
    wear(random, &mut host.fabric);
    host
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
    let node = fabric.add(kind, &format!("node{index}"), guid, ports, top);
    let ignorable = [
        LINK_SPEED_ENABLED,
        LINK_WIDTH_ENABLED,
        NEIGHBOR_MTU,
        PORT_PHYSICAL_STATE,
    ];
    fabric[node].quirks = Quirks {
        silent_vendor_attribute: one_in(random, 16),
        no_loopback: random.bool(),
        stale_set_reply: one_in(random, 3),
        no_set_reply: one_in(random, 12),
        replies_before_link_drops: random.bool(),
        lag_ms: pick(random, &[0, 0, 0, 50, 1500]),
        ignored: one_in(random, 12)
            .then(|| pick(random, &ignorable))
            .into_iter()
            .collect(),
        lid_rule: pick(
            random,
            &[LidRule::Accepts, LidRule::Complains, LidRule::Insists],
        ),
        rejects_other_port: random.bool(),
        ..Quirks::default()
    };
    // Without its rejection, nothing tells ibps that such a port wants a LID.
    fabric[node].quirks.no_set_reply &= fabric[node].quirks.lid_rule != LidRule::Insists;
    if one_in(random, 8) {
        let level = random.u64(..4);
        for number in fabric[node].port_numbers() {
            let end = fabric.end_port(node.port(number));
            fabric[end].set(M_KEY, KEY);
            fabric[end].set(M_KEY_PROTECT_BITS, level);
        }
    }
    node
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

/// Disables some ports, caps others, and weakens some cables.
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
        match random.u8(..24) {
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

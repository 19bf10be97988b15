//! Random command lines.

use fastrand::Rng;

use super::world::KEY;
use super::{Theme, one_in, pick};
use crate::property::target::{Exit, exits};
use crate::support::*;

/// The words of a target, with the port that is most in mind.
#[derive(Clone)]
pub(crate) struct Aim {
    pub(crate) words: String,
    pub(crate) port: PortId,
    is_set: bool,
}

pub(crate) fn aim(random: &mut Rng, host: &Host, theme: Theme) -> Aim {
    let (fabric, exits) = (&host.fabric, exits(host));
    let exit = &exits[random.usize(..exits.len())];
    let (at, path) = wander(random, fabric, exit.port);
    let node = &fabric[at.node];
    let any_port = at.node.port(random.u8(node.port_numbers()));
    let cabled = node.port_numbers().map(|number| at.node.port(number));
    let cabled: Vec<_> = cabled.filter(|&p| fabric[p].peer().is_some()).collect();
    let mut port = match random.u8(..4) {
        _ if !node.is_switch() => at,
        0 => at,
        1 => any_port,
        _ => pick(random, &cabled),
    };
    let is_set = match theme {
        Theme::SetsOfPorts => !one_in(random, 8),
        Theme::OnePort => false,
        _ => one_in(random, 5),
    };

    let (device, number) = &exit.names[random.usize(..exit.names.len())];
    let via = match random.u8(..4) {
        // A path's first hop must agree with -P.
        0 if *number == exit.port.number => format!("-C {device} -P {number}"),
        0 | 1 => format!("-C {device}"),
        _ => String::new(),
    };
    let lid = fabric.lid(at);
    let has_lid =
        wire::is_unicast(lid) && (at == exit.port || fabric.end_of_lid(exit.port, lid).is_some());
    let destination = match random.u8(..10) {
        0..3 if is_set => by_name(random, node),
        0..4 if has_lid => format!("{lid}"),
        // A port GUID goes with that port's number alone.
        4 if !is_set && node.planes.is_none() => format!("-G {:#x}", fabric[port].guid),
        4 | 5 => format!("-G {:#x}", node.guid),
        // Now and then, the port of an adapter that the path does not come in by.
        6 if path != "0" => {
            port = any_port;
            format!("-D {path}")
        }
        _ => format!("-D {path}"),
    };
    let words = if path == "0" && !one_in(random, if is_set { 6 } else { 2 }) {
        local(random, exit, (device, *number), is_set)
    } else if !is_set {
        format!("{via} {destination} {}", port.number)
    } else if destination.starts_with("-N") && !node.is_switch() && !one_in(random, 4) {
        format!("{via} {destination}")
    } else {
        format!("{via} {destination} {}", list(random, node, port.number))
    };
    let is_peer = is_set && one_in(random, if node.is_switch() { 6 } else { 2 });
    let subject = fabric[port].peer().filter(|_| is_peer).unwrap_or(port);
    let key = match fabric[fabric.end_port(subject)].get(M_KEY) {
        _ if one_in(random, 6) => String::new(),
        0 if random.bool() => String::new(),
        0 => format!("-y {KEY:#x}"),
        key => format!("-y {key:#x}"),
    };
    Aim {
        words: format!("{key} {words}{}", if is_peer { " peer" } else { "" }),
        port: subject,
        is_set,
    }
}

/// Goes some way from a local port. Returns the port by which it entered last, and the path.
fn wander(random: &mut Rng, fabric: &Fabric, start: PortId) -> (PortId, String) {
    let (mut at, mut path) = (start, String::from("0"));
    for hop in 0..pick(random, &[0, 1, 1, 2, 2, 3, 4]) {
        let node = &fabric[at.node];
        let may_leave = |&exit: &PortId| {
            if hop == 0 {
                exit == start
            } else {
                node.is_switch()
            }
        };
        let ports = (1..=node.port_count()).map(|number| at.node.port(number));
        let ways: Vec<_> = (ports.filter(may_leave))
            .filter(|&exit| fabric[exit].is_up())
            .collect();
        let Some(exit) = random.choice(ways) else {
            break;
        };
        path += &format!(",{}", exit.number);
        at = fabric[exit].peer().expect("a link that is up");
    }
    (at, path)
}

fn local(random: &mut Rng, exit: &Exit, (device, number): (&str, u8), is_set: bool) -> String {
    match (random.u8(..4), &exit.interface) {
        (0, Some(interface)) => interface.clone(),
        _ if !is_set => format!("{device}/{number}"),
        (0 | 1, _) => device.into(),
        _ => "all".into(),
    }
}

fn by_name(random: &mut Rng, node: &Node) -> String {
    let description = String::from_utf8_lossy(&node.description);
    let name = description.split(' ').next().unwrap_or_default();
    match random.bool() {
        true => format!("-N {name}"),
        false => format!("-N {}", name.to_uppercase()),
    }
}

/// PORTS, which mostly has `number` in it.
fn list(random: &mut Rng, node: &Node, number: u8) -> String {
    let (number, last) = (number.max(1), node.port_count());
    let other = random.u8(1..=last);
    match random.u8(..6) {
        0 => "all".into(),
        1 => format!("{number}"),
        2 => format!("{}-{}", number.min(other), number.max(other)),
        3 => format!("{number}-{},{other}", last.min(number + 1)),
        _ => format!("{other},{number}"),
    }
}

pub(crate) fn line(random: &mut Rng, fabric: &Fabric, theme: Theme, aim: &Aim) -> String {
    let target = &aim.words;
    if theme == Theme::Counters && !one_in(random, 6) {
        return match random.u8(..16) {
            0 => format!("-y {KEY:#x} {}", pick(random, &["sm", "check", "list"])),
            1 => format!(
                "-y {KEY:#x} discover {}",
                pick(random, &["--counters", "check"])
            ),
            2 => format!("{target} check --interval 1"),
            3 => target.clone(),

            5 => format!("{target} counters --interval 1"),
            6 => format!("{target} counters clear --dry-run"),
            7..11 => format!("{target} counters clear"),
            _ => format!("{target} counters"),
        };
    }
    let actions = [
        "query", "", "", "", "enable", "on", "disable", "disable", "off", "reset", "reset",
        "reset", "down",
    ];
    let action = pick(random, &actions);
    let mut line = format!("{target} {action}");
    let mut has_value = false;
    for kind in (0..3).filter(|_| action != "query") {
        let is_needed = kind == 2 && action.is_empty() && !has_value;
        let odds = if action.is_empty() {
            2
        } else {
            [3, 6, 6][kind]
        };
        if one_in(random, odds) || is_needed {
            let words = value(random, kind, fabric, aim.port);
            // A new LID can end the reading back, and then nothing shows an ignored state.
            let ignored = &fabric[aim.port.node].quirks.ignored;
            let hides = !action.is_empty() && ignored.contains(&PORT_PHYSICAL_STATE);
            if !(words.starts_with("lid") && hides) {
                line += &format!(" {words}");
                has_value = true;
            }
        }
    }
    if !matches!(action, "disable" | "off") && one_in(random, 3) {
        line += pick(
            random,
            &[" --wait=6", " --wait=6", " --wait=6 --until active"],
        );
    }
    if aim.is_set && line.contains("--wait") && one_in(random, 4) {
        line += " --at-least 1";
    }
    for (odds, flag) in [(10, " --force"), (20, " --dry-run"), (8, " -o 1")] {
        let is_chosen = one_in(random, odds) && (flag == " -o 1" || action != "query");
        line.extend(is_chosen.then_some(flag));
    }
    line
}

/// A speed, a width or some other field.
fn value(random: &mut Rng, kind: usize, fabric: &Fabric, port: PortId) -> String {
    let port = &fabric[port];
    let mut speed = pick(random, Speed::ALL);
    if random.bool() {
        speed = Speed::best(port.supported_speeds() & speed.and_below()).unwrap_or(speed);
    }
    match (kind, random.u8(..8)) {
        (0, 0) => format!("speed {}", random.u8(1..8)),
        (0, 1) => format!("espeed {}", random.u8(1..4)),
        (0, 2 | 3) => "speed max".into(),
        (0, _) => format!("speed {speed:?}"),
        (1, 0..3) => format!("width {}", random.u8(1..5)),
        (1, 3) => "width max".into(),
        (1, _) => format!("width {}x", pick(random, &[1, 2, 4])),
        (_, 0 | 1) => format!("mtu {}", random.u8(1..6)),
        (_, 2 | 3) => format!("vls {}", random.u8(1..6)),
        (_, 4) => format!("lmc {}", random.u8(..4)),
        // One that is taken, or next to one.
        (_, 5 | 6) => {
            let other = pick(random, &fabric.ports().collect::<Vec<_>>());
            format!("lid {}", (fabric.lid(other) + random.u16(..3)).max(1))
        }
        _ => format!("lid {}", random.u16(500..20_000)),
    }
}

//! Random commands, each with the port that it means and what it asks of it.

use fastrand::Rng;

use super::world::{KEY, one_in, pick};
use crate::support::wire::Field;
use crate::support::*;

enum Value {
    Speeds(u16),
    Widths(u8),
    Raw(Field, u64),
}

pub(super) struct Command {
    pub(super) line: String,
    /// The words before the operations.
    pub(super) target: String,
    pub(super) port: PortId,
    pub(super) forced: bool,
    action: &'static str,
    values: Vec<Value>,
    waits: bool,
    dry_run: bool,
}

impl Command {
    pub(super) fn generate(random: &mut Rng, host: &mut Host) -> Self {
        let (address, port) = address(random, host);
        let actions = [
            "", "", "enable", "on", "disable", "disable", "off", "reset", "reset", "down",
        ];
        let action = pick(random, &actions);
        let target = format!("-y {KEY} {address}");
        let mut line = format!("{target} {action}");
        let mut values = Vec::new();
        for kind in 0..3 {
            // With nothing to change it would be a query, which may take any fabric.
            let is_needed = kind == 2 && action.is_empty() && values.is_empty();
            if one_in(random, if action.is_empty() { 2 } else { 5 }) || is_needed {
                let (words, value) = value(random, kind);
                // A new LID can end the reading back, and then nothing shows an ignored state.
                let ignored = &host.fabric[port.node].quirks.ignored;
                if words.starts_with("lid")
                    && !action.is_empty()
                    && ignored.contains(&PORT_PHYSICAL_STATE)
                {
                    continue;
                }
                line += &format!(" {words}");
                values.push(value);
            }
        }
        let mut flag = |odds, text: &str| {
            let chosen = one_in(random, odds);
            line.extend(chosen.then_some(text));
            chosen
        };
        let waits = !matches!(action, "disable" | "off") && flag(4, " --wait=8");
        let (forced, dry_run) = (flag(8, " --force"), flag(20, " --dry-run"));
        flag(8, " -o 1");
        Self {
            line,
            target,
            port,
            forced,
            action,
            values,
            waits,
            dry_run,
        }
    }

    pub(super) fn enable_by_guid(&self, fabric: &Fabric) -> String {
        format!(
            "-y {KEY} -G {:#x} {} enable",
            fabric[self.port].guid, self.port.number
        )
    }

    pub(super) fn may_roll_back(&self) -> bool {
        self.waits && !self.values.is_empty()
    }

    /// Whether a name from [`Snapshot::changes`] is among what was asked.
    pub(super) fn may_change(&self, setting: &str) -> bool {
        let by_value = |value: &Value| match value {
            Value::Speeds(_) => setting == "FDR10" || setting.starts_with("LINK_SPEED_"),
            Value::Widths(_) => setting == LINK_WIDTH_ENABLED.name,
            Value::Raw(field, _) => setting == field.name,
        };
        !self.dry_run
            && match setting {
                "DISABLED" => !matches!(self.action, "" | "down"),
                "RETRAINED" => !matches!(self.action, "" | "disable" | "off"),
                _ => self.values.iter().any(by_value),
            }
    }

    /// The first respect in which the port is not as asked.
    pub(super) fn unmet(&self, before: &Port, fabric: &Fabric) -> Option<&'static str> {
        let port = &fabric[self.port];
        // ibps cannot set what it cannot read, and says so in a remark.
        let hidden = fabric[self.port.node].quirks.silent_vendor_attribute;
        let visible = if hidden {
            !Speed::Fdr10.bit()
        } else {
            u16::MAX
        };
        let value_holds = |value: &Value| match *value {
            Value::Speeds(set) => {
                (port.enabled_speeds() ^ set & port.supported_speeds()) & visible == 0
            }
            Value::Widths(mask) => {
                port.enabled_widths() == mask & port.get(LINK_WIDTH_SUPPORTED) as u8
            }
            Value::Raw(field, value) => port.get(field) == value,
        };
        let is_disabled = port.phys() == Phys::Disabled;
        let was_bounced = port.retrains > before.retrains || !before.is_up();
        let state_holds = match self.action {
            "enable" | "on" => !is_disabled,
            "disable" | "off" => is_disabled,
            "reset" => !is_disabled && was_bounced,
            "down" => was_bounced,
            _ => true,
        };
        let checks = [
            ("a value", self.values.iter().all(value_holds)),
            ("the state", state_holds),
            ("the link", !self.waits || port.is_up()),
        ];
        checks
            .iter()
            .find(|(_, holds)| !holds && !self.dry_run)
            .map(|&(what, _)| what)
    }
}

/// A speed, a width or some other field.
fn value(random: &mut Rng, kind: u8) -> (String, Value) {
    let mut raw = |word, field, range| {
        let value = random.u64(range);
        (format!("{word} {value}"), Value::Raw(field, value))
    };
    let raws = [
        raw("speed", LINK_SPEED_ENABLED, 1..8),
        raw("espeed", LINK_SPEED_EXT_ENABLED, 1..4),
        raw("width", LINK_WIDTH_ENABLED, 1..5),
        raw("mtu", NEIGHBOR_MTU, 1..6),
        raw("vls", OPERATIONAL_VLS, 1..6),
        raw("lid", LID, 500..600),
    ];
    let nth = |index: usize| raws.into_iter().nth(index).expect("six to choose from");
    let (speed, width) = (pick(random, Speed::ALL), pick(random, &Width::ALL[..3]));
    match (kind, random.usize(..6)) {
        (0, index @ 0..2) => nth(index),
        (0, 2) => ("speed max".into(), Value::Speeds(u16::MAX)),
        (0, _) => (format!("speed {speed:?}"), Value::Speeds(speed.and_below())),
        (1, 0..2) => nth(2),
        (1, 2) => ("width max".into(), Value::Widths(u8::MAX)),
        (1, _) => (
            format!("width {}x", width as u8),
            Value::Widths(width.and_below()),
        ),
        (_, index) => nth(3 + index / 2),
    }
}

/// Wanders from a local port to some port, and names that in one of the ways that reach it.
fn address(random: &mut Rng, host: &mut Host) -> (String, PortId) {
    let adapters: Vec<_> = host
        .devices
        .iter()
        .filter(|device| !device.ports[0].ethernet)
        .collect();
    let device = pick(random, &adapters);
    let start = device.ports[random.usize(..device.ports.len())].port;
    let (name, fabric) = (device.name.clone(), &mut host.fabric);

    let (mut at, mut path) = (start, String::from("0"));
    for hop in 0..pick(random, &[0, 1, 1, 2, 2, 3, 4]) {
        let exits = fabric[at.node]
            .port_numbers()
            .map(|number| at.node.port(number));
        let may_leave = |&exit: &PortId| {
            if hop == 0 {
                exit == start
            } else {
                fabric[at.node].is_switch()
            }
        };
        let exits: Vec<_> = exits
            .filter(may_leave)
            .filter(|&exit| exit.number != 0 && fabric[exit].is_up())
            .collect();
        let Some(exit) = random.choice(exits) else {
            break;
        };
        path += &format!(",{}", exit.number);
        at = fabric[exit].peer().expect("a link that is up");
    }
    let is_switch = fabric[at.node].is_switch();
    let any_port = at.node.port(random.u8(fabric[at.node].port_numbers()));
    let port = if is_switch && !one_in(random, 4) {
        any_port
    } else {
        at
    };

    let lid = fabric.lid(at);
    let mut probe = wire::request(wire::CLASS_LID_ROUTED, wire::GET, wire::NODE_INFO, 0);
    wire::header::M_KEY.set(&mut probe, KEY);
    let lid_works =
        wire::is_unicast(lid) && (at == start || fabric.transmit(start, lid, &probe).is_some());
    let via = match random.u8(..4) {
        0 => format!("-C {name} -P {}", start.number),
        1 => format!("-C {name}"),
        _ => String::new(),
    };
    let number = port.number;
    match random.u8(..10) {
        0..4 if lid_works => (format!("{via} {lid} {number}"), port),
        0..2 | 9 if at == start && path == "0" => (format!("{name}/{number}"), port),
        4 => (format!("{via} -G {:#x} {number}", fabric[port].guid), port),
        5 => (
            format!("{via} -G {:#x} {number}", fabric[port.node].guid),
            port,
        ),
        // Now and then, the port of an adapter that the path does not come in by.
        6 if path != "0" => (format!("{via} -D {path} {}", any_port.number), any_port),
        _ => (format!("{via} -D {path} {number}"), port),
    }
}

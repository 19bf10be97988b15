//! Random trouble, as lines of a scene.

use fastrand::Rng;

use super::{one_in, pick};
use crate::property::stage::Stage;
use crate::support::*;

/// Up to three kinds of trouble, mostly for `port`.
pub(crate) fn lines(random: &mut Rng, stage: &Stage, port: PortId) -> Vec<String> {
    let (mut lines, mut is_slow) = (Vec::new(), false);
    for _ in 0..pick(random, &[0, 0, 1, 1, 1, 2, 2, 3]) {
        let words = match random.u8(..16) {
            // One at a time: together they could silence a node, which rules its fabric out.
            0..4 if std::mem::replace(&mut is_slow, true) => continue,
            0..4 => spoil_wire(random),
            4..7 => busy(random, stage, port),
            7..10 => {
                let fault = pick(random, &["lost", "unanswered", "rejected", "busy"]);
                format!("sets {fault}{}", pick(random, &[" 1", " 1", " 2", ""]))
            }
            10..13 => meddle(random, stage, port),
            13 => pause(random, stage, port),
            14 => lock_out(random, &stage.host),
            _ if random.bool() => pause(random, stage, port),
            _ => format!("sigint {}", pick(random, &[3, 10, 200, 3000])),
        };
        lines.push(format!("meanwhile {words}"));
    }
    lines
}

fn spoil_wire(random: &mut Rng) -> String {
    let mut dice = random.fork();
    match random.u8(..5) {
        0 => {
            let (nth, ms) = (random.usize(..16), pick(random, &[300, 1100, 2500]));
            format!("late {nth} {ms}")
        }
        1 => format!("doubled {}", dice.get_seed()),
        _ => format!("loss {} {}", pick(random, &[10, 30]), dice.u64(..)),
    }
}

fn busy(random: &mut Rng, stage: &Stage, port: PortId) -> String {
    let any = NodeId(random.usize(..stage.host.fabric.nodes().count()));
    let node = if one_in(random, 4) { any } else { port.node };
    let span = pick(random, &["50", "50", "400", "2500", "for-good"]);
    let later = format!("request {}", random.usize(..16));
    let moment = pick(random, &["start", "set", &later]);
    format!("busy {} {span} at {moment}", stage.label(node))
}

fn meddle(random: &mut Rng, stage: &Stage, aim: PortId) -> String {
    let peer = stage.host.fabric[aim].peer().filter(|_| one_in(random, 5));
    let port = peer.unwrap_or(aim);
    let (name, aim) = (stage.name(port), stage.name(aim));
    let act = match (random.u8(..8), port.number) {
        (0..3, 1..) => format!("disables {name}"),
        (3, 1..) => format!("{} {name}", pick(random, &["enables", "retrains"])),
        (4 | 5, 1..) => format!("caps {name} ..{:?}", pick(random, Speed::ALL)),
        _ => format!("renumbers {name} {}", random.u16(200..500)),
    };
    let moment = match random.u8(..6) {
        0 => format!("request {}", random.usize(..24)),
        1 | 2 => format!("reading {aim} + {}", pick(random, &[1, 2, 300])),
        _ => format!("set + {}", pick(random, &[1, 50, 1000, 3000])),
    };
    format!("somebody {act} at {moment}")
}

fn pause(random: &mut Rng, stage: &Stage, port: PortId) -> String {
    let ms = pick(random, &[600, 1500, 8000, 200_000]);
    let calls = random.u64(..200);
    match random.u8(..3) {
        0 => format!("pause {ms} after reading {}", stage.name(port)),
        1 => format!("pause {ms} after set"),
        _ => format!("pause {ms} after calls {calls}"),
    }
}

fn lock_out(random: &mut Rng, host: &Host) -> String {
    if one_in(random, 4) {
        return "one-file".into();
    }
    let errno = pick(random, &["EACCES", "EPERM", "ENOENT"]);
    let device = &host.devices[random.usize(..host.devices.len())];
    let port = device.ports[random.usize(..device.ports.len())].port;
    format!("locked {} {} {errno}", device.name, port.number)
}

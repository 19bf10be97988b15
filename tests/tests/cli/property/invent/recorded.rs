//! A recorded host with one thing broken or none, and the verdicts that are asked of it.

use fastrand::Rng;

use super::{one_in, pick};
use crate::property::case::Case;
use crate::property::stage::Stage;
use crate::property::step::Verdict;
use crate::property::target::exits;
use crate::support::scenes::recorded::HEALTHY;
use crate::support::*;

/// One that can send SMPs, for the other themes.
pub(super) fn host_with_smps(random: &mut Rng, stage: &mut Stage) {
    while stage.scene.is_empty() || exits(&stage.host).is_empty() {
        *stage = Stage::new();
        stage.set(format!("host {}", pick(random, HEALTHY).0));
    }
}

pub(super) fn play(random: &mut Rng, case: &mut Case) -> Verdict {
    (case.stage).set(format!("host {}", pick(random, HEALTHY).0));
    if one_in(random, 6) {
        case.act("unprivileged")?;
    }
    for _ in 0..pick(random, &[0, 1, 1, 1, 1, 2]) {
        for line in damage(random, &case.stage) {
            case.act(&line)?;
        }
        case.act("settle")?;
    }
    for _ in 0..2 {
        let exits = exits(&case.stage.host);
        if let Some(exit) = random.choice(&exits).filter(|_| one_in(random, 8)) {
            let (device, number) = exit.names.last().expect("a name");
            case.act(&format!("meanwhile locked {device} {number} EPERM"))?;
        }
        let rails = case.stage.host.rails().len();
        let enough = format!(" --at-least {}", rails - random.usize(..rails.min(2)));
        let enough = if random.bool() { &enough[..] } else { "" };
        let command = match random.u8(..12) {
            0..3 => format!("check{enough}"),
            3 => format!("all --wait=6 --until active{enough}"),
            4 => format!("all enable --wait=6 --until active{enough}"),
            5 => "sm".into(),
            6 | 7 => "discover check".into(),
            8 => "discover check --counters".into(),
            9 | 10 => "-N gpu02 check".into(),
            _ => return case.act("verdict -N gpu02 peer disable"),
        };
        case.act(&format!("verdict {command}"))?;
    }
    Ok(())
}

/// Breaks a rail, a plane, a peer or a fabric, or makes it unreadable.
fn damage(random: &mut Rng, stage: &Stage) -> Vec<String> {
    let (fabric, rails) = (&stage.host.fabric, stage.host.rails());
    let rail = &rails[random.usize(..rails.len())];
    let is_neighbour = |port: &PortId| fabric[port.node].description.starts_with(b"gpu02");
    let neighbours: Vec<_> = fabric.ports().filter(is_neighbour).collect();
    let ends = fabric.subnet(pick(random, &rail.planes));
    let end = match random.u8(..4) {
        0 | 1 => pick(random, &rail.planes),
        2 => pick(random, &neighbours),
        _ => pick(random, &ends),
    };
    let cabled = (fabric[end.node].port_numbers().map(|n| end.node.port(n)))
        .filter(|&port| fabric.end_port(port) == end && fabric[port].peer().is_some());
    let Some(near) = random.choice(cabled.collect::<Vec<_>>()) else {
        return Vec::new();
    };
    let port = fabric[near]
        .peer()
        .filter(|_| random.bool())
        .unwrap_or(near);
    let (name, is_local) = (
        stage.name(port),
        rails.iter().any(|r| r.planes.contains(&end)),
    );
    let retrain = format!("retrain {name}");
    match random.u8(..12) {
        0 => vec![format!("disable {name}")],
        1 => vec![format!("pull {name}")],
        2 | 3 => vec![format!("stuck {name}")],
        4 => vec![format!("speeds {name} ..Qdr"), retrain],
        5 => vec![format!("carries {name} ..Fdr 700 steps-down"), retrain],
        6 => vec![format!("widths {name} 1"), retrain],
        7 | 8 if !is_local => vec![format!("quirk {} silent", stage.label(end.node))],
        7 => vec![format!(
            "driver {} {}",
            rail.device,
            pick(random, &["Unbound", "CoreOnly"])
        )],
        8 => vec![format!("pcie {} 1 8", rail.device)],
        9 if !is_local => vec![format!("key {} 0xbad 2", stage.name(end))],
        9 | 10 => {
            let homes = fabric.managers.iter().map(|sm| sm.port);
            // The model has a manager for each plane where a fabric has one for all.
            let homes =
                homes.filter(|&home| fabric.planes_of(home).iter().any(|p| ends.contains(p)));
            homes
                .map(|home| format!("sm-hangs {}", stage.name(home)))
                .collect()
        }
        _ => {
            let lid = fabric.lid(pick(random, &ends));
            let planes = fabric.planes_of(end).into_iter();
            planes
                .map(|plane| format!("lid {} {lid}", stage.name(plane)))
                .collect()
        }
    }
}

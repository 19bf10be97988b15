//! Cables that move during the walk.

use std::collections::BTreeSet;

use ibps_tests::model::scenes::incumbent::{self, H2, S1, S2};
use ibps_tests::model::{Fabric, PortId, wire};
use ibps_tests::topology::Topology;
use mad_core::walk::Gap;

use crate::drive::{Setup, Summary, assert_whole, cables, walk};

/// One end of a cable goes to another port. If that has a cable, the two are swapped.
fn replug(fabric: &mut Fabric, from: PortId, to: PortId) {
    let displaced = fabric[to].peer().filter(|&peer| peer != from);
    if let Some(displaced) = displaced {
        fabric.pull(to);
        fabric.move_cable(from, to);
        fabric.connect(from, displaced);
    } else if fabric[to].peer().is_none() {
        fabric.move_cable(from, to);
    }
}

fn assert_no_double(summary: &Summary, case: impl std::fmt::Debug) {
    assert_eq!(
        summary.duplicates,
        [[mad_core::route::Path::LOCAL; 2]; 0],
        "{case:?}"
    );
    let guids: BTreeSet<_> = summary.nodes.iter().map(|node| node.0).collect();
    assert_eq!(guids.len(), summary.nodes.len(), "{case:?}: {summary:?}");
}

/// Makes the move before each request in turn, and returns how many walks that took.
fn move_before_each_request(
    build: &dyn Fn() -> Fabric,
    from: PortId,
    to: PortId,
    window: usize,
) -> usize {
    let mut still = build();
    let setup = Setup {
        window,
        jitter: Some(7),
        ..Setup::default()
    };
    setup.walk(&mut still);
    for count in 0..still.log.len() {
        let mut fabric = build();
        fabric.before_mad(count, move |fabric| replug(fabric, from, to));
        let summary = setup.walk(&mut fabric);
        let case = (from, to, window, count);
        assert_no_double(&summary, case);
        assert!(summary.is_complete, "{case:?}: {summary:?}");
        let existed: BTreeSet<_> = cables(&still).union(&cables(&fabric)).copied().collect();
        assert!(
            summary.cables.is_subset(&existed),
            "{case:?}: a cable was made up: {summary:?}"
        );
    }
    still.log.len()
}

#[test]
fn no_move_on_a_small_fabric_looks_like_a_duplicate() {
    let build = || incumbent::unmanaged().fabric;
    let fabric = build();
    let ports: Vec<_> = fabric
        .ports()
        .filter(|port| (1..=5).contains(&port.number))
        .collect();
    let mut walks = 0;
    for &from in ports.iter().filter(|&&port| fabric[port].peer().is_some()) {
        for &to in ports
            .iter()
            .filter(|&&to| to != from && fabric[to.node].is_switch())
        {
            walks += [1, 8]
                .map(|window| move_before_each_request(&build, from, to, window))
                .iter()
                .sum::<usize>();
        }
    }
    assert!(walks > 10_000, "{walks}");
}

#[test]
fn no_move_on_irregular_fabrics_looks_like_a_duplicate() {
    let seeds = std::env::var("IBPS_WALK_SEEDS").map_or(40, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let topology = Topology::random(seed, 4, 5);
        let fabric = topology.to_model();
        let mut random = fastrand::Rng::with_seed(seed);
        let ports: Vec<_> = fabric.ports().filter(|port| port.number != 0).collect();
        let cabled: Vec<_> = ports
            .iter()
            .filter(|&&port| fabric[port].peer().is_some())
            .collect();
        let from = *random.choice(cabled).unwrap();
        let to = *random.choice(&ports).unwrap();
        if from != to {
            move_before_each_request(
                &|| topology.to_model(),
                from,
                to,
                [1, 3, 8][seed as usize % 3],
            );
        }
    }
}

#[test]
fn an_adapter_met_in_its_new_place_is_moved_without_walking_again() {
    let mut fabric = incumbent::unmanaged().fabric;
    fabric.before(
        |request| request.hops() == [1, 3] && request.modifier() == 1,
        |fabric| fabric.move_cable(S1.port(4), S2.port(7)),
    );
    let summary = walk(&mut fabric);
    assert_whole(&summary, &fabric, ());
    assert_eq!(summary.walks, 1);
}

#[test]
fn a_moved_cable_that_routes_used_calls_for_another_walk() {
    let mut fabric = incumbent::unmanaged().fabric;
    fabric.before(
        |request| request.hops() == [1, 3, 2],
        |fabric| fabric.move_cable(S1.port(3), S1.port(8)),
    );
    let summary = walk(&mut fabric);
    assert_whole(&summary, &fabric, ());
    assert_eq!(summary.walks, 2);
}

/// The cable jumps to whichever of two ports is about to be used, `jumps` times.
fn walk_with_jumping_cable(jumps: usize) -> Summary {
    let mut fabric = incumbent::unmanaged().fabric;
    fn arm(fabric: &mut Fabric, [from, to]: [u8; 2], jumps: usize) {
        if jumps > 0 {
            let is_probe = move |request: &ibps_tests::model::Record| {
                request.hops() == [1, 3, to] && request.attribute() == wire::NODE_INFO
            };
            fabric.before(is_probe, move |fabric| {
                fabric.move_cable(S2.port(from), S2.port(to));
                arm(fabric, [to, from], jumps - 1);
            });
        }
    }
    assert_eq!(fabric[S2.port(2)].peer(), Some(H2.port(1)));
    fabric.before(
        |request| request.hops() == [1, 3] && request.modifier() == 7,
        move |fabric| {
            fabric.move_cable(S2.port(2), S2.port(7));
            arm(fabric, [7, 2], jumps);
        },
    );
    Setup {
        window: 1,
        ..Setup::default()
    }
    .walk(&mut fabric)
}

#[test]
fn a_cable_that_jumps_back_and_forth_must_do_so_five_times_to_pass_for_a_duplicate() {
    for jumps in 0..10 {
        assert_no_double(&walk_with_jumping_cable(jumps), jumps);
    }
    assert_eq!(walk_with_jumping_cable(10).duplicates.len(), 1);
}

#[test]
fn a_fabric_that_never_settles_is_walked_three_times_and_called_incomplete() {
    let mut fabric = incumbent::unmanaged().fabric;
    fn arm(fabric: &mut Fabric, [from, to]: [u8; 2]) {
        fabric.before(
            move |request| request.hops() == [1, from, 2],
            move |fabric| {
                fabric.move_cable(S1.port(from), S1.port(to));
                arm(fabric, [to, from]);
            },
        );
    }
    arm(&mut fabric, [3, 8]);
    let summary = walk(&mut fabric);
    assert_no_double(&summary, ());
    assert_eq!(summary.walks, 3);
    assert!(
        summary
            .gaps
            .contains(&(Gap::Unsettled, "0,1,3".into(), None)),
        "{summary:?}"
    );
}

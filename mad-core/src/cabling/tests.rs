extern crate std;

use std::vec::Vec;

use super::*;

/// Nodes from this GUID up are switches.
const FIRST_SWITCH: u64 = 10;

/// A node's GUID and a port's number.
type Plug = (u64, u8);

fn socket((node, port): Plug) -> Socket {
    Socket::new(Guid(node), port)
}

fn rows_at(rate: (Width, Speed), cables: &[[Plug; 2]]) -> Vec<Listing> {
    let mut rows = Vec::new();
    for &[one, other] in cables {
        for (at, far) in [(socket(one), socket(other)), (socket(other), socket(one))] {
            let kind = match at.node.0 {
                FIRST_SWITCH.. => NodeType::SWITCH,
                _ => NodeType::CA,
            };
            let (rate, tag) = (Some(rate), 0);
            for (at, content) in [
                (at.of_node(), Content::Node(kind)),
                (at, Content::Cable(Span { far, rate })),
            ] {
                rows.push(Listing { at, content, tag });
            }
        }
    }
    rows.sort_by_key(Listing::order);
    rows
}

fn rows(cables: &[[Plug; 2]]) -> Vec<Listing> {
    rows_at((Width::X4, Speed::Hdr), cables)
}

fn differences(saved: &[Listing], seen: &[Listing]) -> Vec<Difference> {
    let comparison = Comparison {
        saved: Cabling::new(saved),
        seen: Cabling::new(seen),
        is_complete: true,
    };
    comparison.differences().collect()
}

#[test]
fn what_is_listed_twice_counts_once() {
    let cable = [(1, 1), (10, 1)];
    assert_eq!(differences(&rows(&[cable, cable]), &rows(&[cable])), []);
    assert_eq!(differences(&rows(&[cable, cable]), &[]).len(), 2);
}

#[test]
fn only_a_cable_that_carries_less_is_slower() {
    let drift = |before, now| {
        let cables = [[(1, 1), (10, 1)]];
        let found = differences(&rows_at(before, &cables), &rows_at(now, &cables));
        found.first().map(|difference| difference.drift)
    };
    let [qdr, fdr10, edr, hdr] =
        [Speed::Qdr, Speed::Fdr10, Speed::Edr, Speed::Hdr].map(|speed| (Width::X4, speed));
    assert_eq!(drift(hdr, hdr), None);
    assert_eq!(drift(hdr, edr), Some(Drift::Slower));
    assert_eq!(drift(fdr10, qdr), Some(Drift::Slower));
    assert_eq!(drift(edr, hdr), Some(Drift::OtherRate));
    assert_eq!(drift(edr, (Width::X2, Speed::Hdr)), Some(Drift::OtherRate));
}

/// Every way to join these ports in pairs, with any of them left over.
fn pairings(ports: &[Plug]) -> Vec<Vec<[Plug; 2]>> {
    let Some((&first, rest)) = ports.split_first() else {
        return std::vec![Vec::new()];
    };
    let mut all = pairings(rest);
    for &other in rest {
        let left: Vec<_> = rest.iter().copied().filter(|&port| port != other).collect();
        for mut cables in pairings(&left) {
            cables.push([first, other]);
            all.push(cables);
        }
    }
    all
}

#[test]
fn however_cables_are_swapped_each_that_went_or_came_is_told_exactly_once() {
    let all = pairings(&[(1, 1), (2, 1), (10, 1), (10, 2), (11, 1), (12, 1)]);
    let only_in = |these: &[[Plug; 2]], those: &[[Plug; 2]]| {
        let lone = these.iter().filter(|cable| !those.contains(cable));
        let mut lone: Vec<_> = lone.map(|cable| cable.map(socket)).collect();
        lone.sort();
        lone
    };
    for saved in &all {
        for seen in &all {
            let found = differences(&rows(saved), &rows(seen));
            let told = |side: fn(&Difference) -> Option<Span>| {
                let mut cables: Vec<_> = (found.iter())
                    .filter_map(|it| Some((it.near, side(it)?.far)))
                    .map(|(near, far)| [near.min(far), near.max(far)])
                    .collect();
                cables.sort();
                cables
            };
            assert_eq!(told(|it| it.before), only_in(saved, seen), "{seen:?}");
            assert_eq!(told(|it| it.now), only_in(seen, saved), "{saved:?}");
        }
    }
}

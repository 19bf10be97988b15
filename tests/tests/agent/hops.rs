//! The hop rules, for the routes and the faults that OpenSM and the tools do not produce.

use mad_core::{
    agent::{
        Verdict,
        hops::{Next, Role, arrive, start, turn_back},
    },
    smp::{NodeInfo, SmpDirectedRoute},
    types::{Lid, Status},
};

use crate::bench::*;

const ANY: Lid = Lid::PERMISSIVE;
const SWITCH: Role = Role::Switch { ports: 8 };

fn request(from: Lid, path: &[u8], to: Lid) -> SmpDirectedRoute {
    let mut smp = SmpDirectedRoute::get::<NodeInfo>(1, ());
    smp.set_path(path).unwrap();
    smp.set_dr_slid(from);
    smp.set_dr_dlid(to);
    smp
}

#[test]
fn the_longest_route_comes_back_the_way_it_went() {
    let exits: Vec<u8> = (0..63).map(|hop| hop % 7 + 1).collect();
    let entry = |hop: usize| (hop % 5 + 1) as u8;
    let smp = &mut request(ANY, &exits, ANY);
    assert_eq!(start(smp, SWITCH, 0), Some(Next::Port(exits[0])));
    for (hop, &exit) in exits.iter().enumerate().skip(1) {
        assert_eq!(arrive(smp, SWITCH, entry(hop)), Some(Next::Port(exit)));
    }
    assert_eq!(arrive(smp, Role::EndNode, entry(63)), Some(Next::Here));
    smp.respond(Status::OK).unwrap();
    assert_eq!(turn_back(smp, ANY), Some(Next::Port(entry(63))));
    for hop in (1..63).rev() {
        assert_eq!(
            arrive(smp, SWITCH, exits[hop]),
            Some(Next::Port(entry(hop)))
        );
    }
    assert_eq!(
        (arrive(smp, SWITCH, 1), smp.hop_pointer()),
        (Some(Next::Here), 0)
    );
}

#[test]
fn a_route_may_begin_and_end_by_lid() {
    let (requester, responder, last_switch) = (Lid(3), Lid(5), SENDER);
    let smp = &mut request(requester, &[4], responder);
    assert_eq!(arrive(smp, SWITCH, 1), Some(Next::Port(4)));
    assert_eq!(arrive(smp, SWITCH, 6), Some(Next::Lid(responder)));
    assert_eq!(
        Bench::new().receive(smp.as_mut_bytes()),
        Verdict::Reply(last_switch)
    );
    assert_eq!(arrive(smp, SWITCH, 2), Some(Next::Port(6)));
    assert_eq!(arrive(smp, SWITCH, 4), Some(Next::Lid(requester)));
    assert_eq!(
        (arrive(smp, Role::EndNode, 1), smp.hop_pointer()),
        (Some(Next::Here), 0)
    );

    let smp = &mut request(requester, &[], ANY);
    assert_eq!(
        Bench::new().receive(smp.as_mut_bytes()),
        Verdict::Reply(requester)
    );
    assert_eq!(smp.hop_pointer(), 0);
}

#[test]
fn an_smp_that_is_off_its_route_is_dropped_unchanged() {
    let at = |pointer, is_returning, mut smp: SmpDirectedRoute| {
        smp.set_hop_pointer(pointer);
        smp.set_d(is_returning);
        smp
    };
    let directed = |path| request(ANY, path, ANY);
    let mut too_long = directed(&[]);
    too_long.set_hop_count(64);
    for (smp, role, why) in [
        (
            at(0, false, directed(&[1])),
            SWITCH,
            "the sender did not move the pointer",
        ),
        (at(3, false, directed(&[1])), SWITCH, "past the end"),
        (at(3, true, directed(&[1])), SWITCH, "past the end"),
        (at(64, false, too_long), SWITCH, "64 hops"),
        (at(1, false, directed(&[1, 9])), SWITCH, "no such port"),
        (at(1, false, directed(&[1, 0])), SWITCH, "port 0"),
        (at(2, true, directed(&[1, 2])), SWITCH, "back by port 0"),
        (
            at(1, false, directed(&[1, 2])),
            Role::EndNode,
            "not a switch",
        ),
        (
            at(0, false, request(Lid(3), &[1], ANY)),
            Role::EndNode,
            "not a switch",
        ),
        (
            at(1, false, request(ANY, &[1], Lid(3))),
            Role::EndNode,
            "on by LID",
        ),
        (
            at(1, true, request(Lid(3), &[1], ANY)),
            Role::EndNode,
            "back by LID",
        ),
        (
            at(2, false, directed(&[1])),
            Role::EndNode,
            "it came by another port",
        ),
    ] {
        let mut after = smp;
        assert_eq!((arrive(&mut after, role, 1), after), (None, smp), "{why}");
    }
    assert_eq!(start(&mut directed(&[2]), Role::EndNode, 1), None);
    assert_eq!(
        start(&mut at(1, false, directed(&[1])), Role::EndNode, 1),
        None
    );
    assert_eq!(turn_back(&mut at(2, false, directed(&[1])), ANY), None);
    assert_eq!(turn_back(&mut at(1, true, directed(&[1])), ANY), None);
}

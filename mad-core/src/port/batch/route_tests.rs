//! Which ports are in each other's way, on fabrics that are larger than the rig's one cable.
//!
//! Node 1 is the local adapter, 2 to 8 are switches, and 9 is a remote adapter.

use super::Turn;
use crate::port::guard::{Carries, carries};
use crate::port::rig::*;

/// Port `number` of `node`, which is entered by `entrance` after `hops`.
fn end(node: u64, number: u8, entrance: u8, hops: &[u8]) -> End {
    let mut end = *Rig::switch().survey(Scope::LINK).near().unwrap();
    (end.route, end.port) = (Route::Directed(Path::new(hops).unwrap()), number);
    end.node.set_node_guid(Guid(node));
    end.node.set_local_port_num(entrance);
    if !(2..9).contains(&node) {
        end.node.set_node_type(NodeType::from_bits(1));
    }
    end
}

fn local(number: u8) -> End {
    end(1, number, number, &[])
}

fn surveyed(near: End, far: Option<End>, origin: Option<End>) -> Survey {
    let survey = Rig::switch().survey(Scope::LINK);
    survey.with_ends(near, far, origin.map(|origin| origin.node))
}

fn port(near: End) -> Survey {
    surveyed(near, None, Some(local(1)))
}

fn first_switch(number: u8) -> End {
    end(2, number, 1, &[1])
}

/// A port that is three hops away.
fn distant() -> End {
    end(4, 7, 1, &[1, 5, 6])
}

fn down(mut end: End) -> End {
    end.info.set_port_physical_state(PhysicalState::POLLING);
    end
}

#[test]
fn a_route_is_known_by_its_first_and_last_cable() {
    let adapter = |number| end(9, number, number, &[1, 2]);
    let looped = end(3, 2, 1, &[1, 5, 6, 3, 5]);
    for (case, carrier, passenger, expected) in [
        ("a local port", first_switch(5), local(2), Carries::No),
        ("no link", down(first_switch(5)), distant(), Carries::No),
        (
            "port 0",
            down(first_switch(0)),
            first_switch(3),
            Carries::Yes,
        ),
        ("a sibling", first_switch(5), first_switch(3), Carries::No),
        ("the way in", first_switch(1), first_switch(3), Carries::Yes),
        ("parallel fabrics", adapter(1), adapter(2), Carries::No),
        ("a loop", end(3, 6, 1, &[1, 5]), looped, Carries::Maybe),
        ("between", end(3, 1, 2, &[1, 5]), distant(), Carries::Maybe),
        ("a dead end", adapter(1), distant(), Carries::No),
        ("the way out", local(1), distant(), Carries::Yes),
        ("another way out", local(2), distant(), Carries::No),
    ] {
        assert_eq!(
            carries(&port(carrier), &port(passenger)),
            expected,
            "{case}"
        );
    }
}

#[test]
fn what_is_known_of_the_local_node_counts() {
    let from = |origin| surveyed(distant(), None, origin);
    let mut by_plane = from(Some(local(1)));
    by_plane.target.by_plane = true;
    assert_eq!(carries(&port(local(2)), &by_plane), Carries::Yes);
    let own_switch = end(2, 0, 0, &[]);
    let on_switch = from(Some(own_switch));
    assert_eq!(carries(&port(own_switch), &on_switch), Carries::Maybe);
    assert_eq!(carries(&port(local(2)), &from(None)), Carries::Maybe);
    let remote = port(end(9, 1, 1, &[1, 2]));
    assert_eq!(carries(&remote, &from(None)), Carries::No);
}

/// A batch after its guards.
fn guarded(members: impl Into<Vec<Member>>, force: bool) -> Batch<Vec<Member>> {
    let mut options = Options::DEFAULT;
    options.force = force;
    let mut batch = Batch::new(members.into(), options, None);
    batch.advance();
    batch
}

fn running(batch: &Batch<Vec<Member>>) -> Vec<usize> {
    let is_running =
        |member: &Member| member.turn == Turn::Running && member.control().outcome().is_none();
    let members = batch.members().iter().enumerate();
    members
        .filter_map(|(place, member)| is_running(member).then_some(place))
        .collect()
}

/// A retrain that may be on the way to the second port, and a local port that is on no way.
fn perhaps_behind(change: Change) -> [Member; 3] {
    [
        Member::after(port(first_switch(5)), reset()),
        Member::after(port(distant()), change),
        Member::after(port(local(2)), mtu()),
    ]
}

#[test]
fn a_port_that_may_be_behind_another_stops_the_whole_set() {
    let batch = guarded(perhaps_behind(mtu()), false);
    let outcomes = batch
        .members()
        .iter()
        .map(|member| member.control().outcome().unwrap());
    let refused = Outcome::Refused(Refusal::BehindOtherPort);
    assert!(outcomes.eq([Outcome::Withheld, refused, Outcome::Withheld]));
}

#[test]
fn unless_it_has_a_detour_or_nothing_to_write() {
    let mut detoured = perhaps_behind(mtu());
    detoured[1].is_detoured = true;
    assert_eq!(running(&guarded(detoured, false)), [0, 1, 2]);
    let idle = perhaps_behind(Change::new(None));
    assert!(running(&guarded(idle, false)).contains(&0));
}

#[test]
fn forced_it_goes_first_and_its_silence_proves_nothing() {
    let batch = guarded(perhaps_behind(mtu()), true);
    assert_eq!(running(&batch), [1, 2]);
    let shares = batch
        .members()
        .iter()
        .map(|member| member.control.shares_route);
    assert!(shares.eq([false, true, false]));
}

/// The retrain of a switch's cable to another, which is entered by it.
fn link(from: u64, to: u64) -> Member {
    let (near, far) = (end(from, 5, 1, &[1, 2]), end(to, 1, 1, &[1, 2, 5]));
    Member::after(surveyed(near, Some(far), Some(local(1))), reset())
}

#[test]
fn a_chain_is_written_from_its_far_end_also_if_a_port_is_abandoned() {
    let mut batch = guarded([link(2, 3), link(3, 4), link(4, 5), link(5, 6)], true);
    assert_eq!(running(&batch), [3]);
    batch.members_mut()[3].end_with(Outcome::Done);
    batch.advance();
    assert_eq!(running(&batch), [2]);
    batch.members_mut()[2].abandon();
    batch.advance();
    assert_eq!(running(&batch), [1]);
}

#[test]
fn a_ring_in_which_no_order_is_safe_is_written_at_once() {
    let batch = guarded([link(2, 3), link(3, 4), link(4, 2)], true);
    assert_eq!(running(&batch), [0, 1, 2]);
}

#[test]
fn the_way_in_strands_its_switch_but_a_local_port_strands_nothing() {
    let disable = |end| Member::after(port(end), change(Action::Disable, &[]));
    assert!(guarded([disable(first_switch(1))], true).members()[0].is_stranded());
    let behind = Member::after(port(distant()), mtu());
    assert!(!guarded([disable(local(1)), behind], true).members()[1].is_stranded());
}

#[test]
fn a_peer_is_guarded_where_the_path_may_have_left_by_its_cable() {
    let at_peer = |hops| {
        let survey = surveyed(end(2, 5, 3, hops), Some(end(3, 2, 1, &[1, 4])), None);
        survey.allows_at_peer(&change(Action::Disable, &[]))
    };
    assert_eq!(at_peer(&[1, 5, 7]), Some(Err(Refusal::DisablesOwnRoute)));
    assert_eq!(at_peer(&[1, 6, 7]), Some(Ok(())));
}

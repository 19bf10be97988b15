//! The machines of `mad_core::find`, on the model fabric.

use ibps_tests::model::scenes::incumbent::{self, H1, H2, H3, S2, SM};
use ibps_tests::model::wire::{self, port_info::LID};
use ibps_tests::model::{Fabric, Fault, PortId};
use mad_core::exchange::{Exchange, Instant, Machine, Slot};
use mad_core::find::{LidLookup, LidTrace};
use mad_core::types::{Gid, Guid, Key, Lid};

use crate::drive::{LOCAL, Setup};

fn lid_of(fabric: &Fabric, port: PortId) -> Lid {
    Lid(fabric[port].get(LID) as u16)
}

fn trace(fabric: &mut Fabric, lid: Lid) -> (Option<String>, bool) {
    let mut trace = LidTrace::new(lid, 1, Key(0));
    Setup::default().drive(fabric, &mut trace);
    (trace.found().map(|path| path.to_string()), trace.is_heard())
}

#[test]
fn a_lid_is_traced_to_its_own_port_or_to_nowhere() {
    let mut fabric = incumbent::managed().fabric;
    for (port, path) in [
        (S2.port(0), "0,1,3"),
        (H2.port(1), "0,1,3,2"),
        (H3.port(2), "0,1,3,4"),
    ] {
        let lid = lid_of(&fabric, port);
        assert_eq!(trace(&mut fabric, lid), (Some(path.into()), true));
    }
    for lid in [0, 63, 0xc000] {
        assert_eq!(trace(&mut fabric, Lid(lid)), (None, false));
    }
    // The tables still lead to a port that has lost the LID.
    let lid = lid_of(&fabric, H2.port(1));
    fabric[H2.port(1)].set(LID, 40);
    assert_eq!(trace(&mut fabric, lid), (None, false));
}

#[test]
fn a_trace_tells_a_bad_status_from_silence() {
    for (fault, is_heard) in [
        (Fault::Refuse(wire::BUSY), true),
        (Fault::LoseRequest, false),
    ] {
        let mut fabric = incumbent::managed().fabric;
        fabric.fail(usize::MAX, fault, |request| request.hops() == [1, 3]);
        let lid = lid_of(&fabric, H2.port(1));
        assert_eq!(trace(&mut fabric, lid), (None, is_heard));
    }
}

#[test]
fn tables_that_go_round_in_a_circle_lead_nowhere() {
    let mut fabric = incumbent::managed().fabric;
    fabric.tamper(|request, reply| {
        if request.attribute() == 0x19 {
            let to_the_other_switch = if request.hops().len() % 2 == 1 { 3 } else { 1 };
            reply[wire::SMP_DATA..][..64].fill(to_the_other_switch);
        }
    });
    assert_eq!(trace(&mut fabric, Lid(9)), (None, false));
    assert_eq!(fabric.log.last().unwrap().hops().len(), 63);
}

/// What a lookup has found, if it is done with no timeout.
fn look_up(fabric: &mut Fabric, guid: u64, port: u8) -> Option<Option<Lid>> {
    let source = Gid::new(Gid::DEFAULT_PREFIX, Guid(fabric[H1.port(1)].guid));
    let sa = lid_of(fabric, SM.port(1));
    let mut lookup = LidLookup::new(Guid(guid), port, sa, source.bits().to_be_bytes());
    let mut exchange = Exchange::new([Slot::EMPTY; 4], 1000);
    while let Some(request) = exchange.next_packet(Instant(0), &mut lookup) {
        if let Some(reply) = fabric.transmit(LOCAL, sa.0, request.mad()) {
            exchange.on_packet(Instant(0), &reply.mad, &mut lookup);
        }
    }
    lookup.is_done().then(|| lookup.found())
}

#[test]
fn a_lookup_needs_no_timeout_even_if_node_records_are_dropped() {
    let mut fabric = incumbent::managed().fabric;
    let (node, port) = (fabric[H3].guid, fabric[H3.port(2)].guid);
    let second = Some(Some(lid_of(&fabric, H3.port(2))));
    assert_eq!(look_up(&mut fabric, node, 2), second);
    assert_eq!(look_up(&mut fabric, port, 1), second);
    assert_eq!(look_up(&mut fabric, 0x77, 1), Some(None));

    fabric.managers[0].drops_node_records = true;
    assert_eq!(look_up(&mut fabric, port, 1), second);
    // No path says nothing of a node's GUID.
    assert_eq!(look_up(&mut fabric, node, 2), None);
}

//! Performance agents, against bytes that perfquery was seen to send and get.

use super::*;

/// A request about one port, and the status and data of its reply.
fn ask(
    fabric: &mut Fabric,
    lid: u16,
    method: u8,
    attribute: u16,
    data: &[u8],
) -> Option<(u16, Vec<u8>)> {
    let mut request = wire::request(wire::CLASS_PERFORMANCE, method, attribute, 0);
    request[64..][..data.len()].copy_from_slice(data);
    let reply = fabric.transmit(OWN, lid, &request)?.mad;
    Some((header::STATUS.get(&reply) as u16, reply[64..].to_vec()))
}

fn words(data: &[u8]) -> Vec<u32> {
    let word = |bytes: &[u8]| u32::from_be_bytes(bytes.try_into().unwrap());
    data.chunks(4).map(word).collect()
}

#[test]
fn narrow_counts_saturate_and_wide_ones_do_not() {
    use Counter::*;
    let fabric = &mut incumbent::managed().fabric;
    let counters = [
        SymbolErrors,
        Recoveries,
        LinkDowned,
        RcvErrors,
        XmitDiscards,
        IntegrityErrors,
        Overruns,
        Qp1Dropped,
        Vl15Dropped,
    ];
    for (counter, value) in counters.into_iter().zip([70_000, 2, 3, 7, 4, 2, 1, 9, 5]) {
        fabric.set_count(S1.port(3), counter, value);
    }
    let (_, narrow) = ask(fabric, 2, wire::GET, wire::PORT_COUNTERS, &[0, 3]).unwrap();
    assert_eq!(
        words(&narrow[..24]),
        [0x0003_0000, 0xffff_0203, 0x0007_0000, 4, 0x21, 0x0009_0005]
    );
    let (_, wide) = ask(fabric, 2, wire::GET, wire::PORT_COUNTERS_EXTENDED, &[0, 3]).unwrap();
    assert_eq!(words(&wide[72..88]), [0, 70_000, 0, 2]);
    let (_, class) = ask(fabric, 2, wire::GET, wire::CLASS_PORT_INFO, &[]).unwrap();
    assert_eq!(words(&class[..8]), [0x0101_9300, 0x52]);
}

#[test]
fn a_set_clears_only_the_form_and_the_counts_that_it_selects() {
    let (fabric, port) = (&mut incumbent::managed().fabric, S1.port(3));
    for &counter in Counter::ALL {
        fabric.set_count(port, counter, 5);
    }
    ask(
        fabric,
        2,
        wire::SET,
        wire::PORT_COUNTERS,
        &[0, 3, 0x0f, 0xff],
    )
    .unwrap();
    for &counter in Counter::ALL {
        let expected = if Counter::ERRORS.contains(&counter) {
            0
        } else {
            5
        };
        assert_eq!(fabric.narrow_count(port, counter), expected, "{counter:?}");
        assert_eq!(fabric.count(port, counter), 5, "{counter:?}");
    }
    assert_eq!(fabric.cleared.len(), 12);
}

#[test]
fn an_agent_needs_its_own_port_and_an_active_route() {
    let fabric = &mut incumbent::managed().fabric;
    let status = |fabric: &mut Fabric, port| {
        Some(ask(fabric, 7, wire::GET, wire::PORT_COUNTERS, &[0, port])?.0)
    };
    assert_eq!(status(fabric, 1), Some(0));
    assert_eq!(status(fabric, 2), Some(wire::BAD_VALUE));
    fabric.set_managers(Health::Dead);
    fabric.retrain(S1.port(3));
    fabric.settle();
    assert!(guid_at_lid(fabric, 7).is_some());
    assert_eq!(status(fabric, 1), None);
}

#[test]
fn a_redirect_names_a_lid_that_answers() {
    let fabric = &mut incumbent::managed().fabric;
    fabric[S2].performance.redirect = Some(900);
    let (status, data) = ask(fabric, 3, wire::GET, wire::PORT_COUNTERS, &[0, 1]).unwrap();
    assert_eq!((status, &data[28..30]), (2, &900_u16.to_be_bytes()[..]));
    assert_eq!(
        ask(fabric, 900, wire::GET, wire::PORT_COUNTERS, &[0, 1])
            .unwrap()
            .0,
        0
    );
}

#[test]
fn a_bad_cable_errs_until_it_is_capped_and_each_end_counts_the_fall() {
    let fabric = &mut incumbent::managed().fabric;
    fabric.spoil_cable(OWN, Speed::Fdr);
    fabric.advance_to(2500);
    fabric.cap(OWN, Speed::Fdr);
    fabric.advance_to(60_000);
    assert!(fabric[OWN].is_up());
    assert_eq!(fabric.count(OWN, Counter::SymbolErrors), 100);
    assert_eq!(
        [OWN, S1.port(1)].map(|end| fabric.count(end, Counter::LinkDowned)),
        [1, 1]
    );
}

#[test]
fn only_a_manager_that_runs_answers_sm_info() {
    let fabric = &mut incumbent::managed().fabric;
    fabric.start_standby(H2.port(1), 5);
    let state = |fabric: &mut Fabric, hops| get(fabric, wire::SM_INFO, 0, hops).map(|mad| mad[84]);
    assert_eq!(state(fabric, &[1, 4]), Some(0x03));
    assert_eq!(state(fabric, &[1, 3, 2]), Some(0x52));
    fabric.set_managers(Health::Frozen);
    assert_eq!(state(fabric, &[1, 4]), None);
}

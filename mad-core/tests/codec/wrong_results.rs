//! Natural calls that must give the right value or an error, and never a plausible wrong one.

use mad_core::exchange::{Exchange, Instant, NoReply, Reply, Request, Single, Slot};
use mad_core::mad::{AttributeId, Method};
use mad_core::perf::{self, PmHeader, PortCounters};
use mad_core::route::Route;
use mad_core::sa::{ClassPortInfo, NodeRecord, Query, Table};
use mad_core::smp::{self, *};
use mad_core::types::{Key, Lid, Status, StatusCode};
use mad_core::vendor::VendorMad;
use mad_core::{DecodeError, Mad, decode, decode_as};

use crate::client::{client, echo, table_for};

const INVALID: Status = Status::from_code(StatusCode::INVALID_VALUE);

fn read_counts(lid: u16) -> Single<u16, impl FnMut(Reply<'_>) -> u16> {
    let request = Request::new(0, Lid(lid), *PmHeader::get::<PortCounters>(0, 1).as_bytes());
    Single::new(request, |reply| {
        decode_as::<PortCounters>(reply.bytes())
            .unwrap()
            .symbol_error_counter()
    })
}

#[test]
fn two_exchanges_on_one_device_do_not_take_each_others_replies() {
    let now = Instant(0);
    let mut askers = [7, 8].map(|lid| (Exchange::new([Slot::EMPTY], 100), read_counts(lid)));
    let [first, second] = (askers.each_mut())
        .map(|(exchange, machine)| *exchange.next_packet(now, machine).unwrap().mad());
    for reply in [echo(&second, &[]), echo(&first, &[(68, 1), (69, 0xf4)])] {
        for (exchange, machine) in &mut askers {
            exchange.on_packet(now, &reply, machine);
        }
    }
    assert_eq!(
        askers.map(|(_, machine)| machine.finish()),
        [Ok(500), Ok(0)]
    );
}

#[test]
fn a_request_names_the_form_of_its_layout() {
    let modifier = |request: Request| SmpLidRouted::view(request.mad()).attribute_modifier();
    let (route, key) = (&Route::LOCAL, Key(0));
    let (groups, lanes) = (EnhPortVlArbiterGroups::new(), EnhPortVlArbiterVls::new());
    assert_eq!(
        modifier(Request::set(0, route, &lanes, 3, key)),
        0x4000_0003
    );
    assert_eq!(
        modifier(Request::set(0, route, &groups, 0x4000_0003, key)),
        3
    );
    assert_eq!(
        modifier(Request::get(0, route, MlnxGeneralInfoFw::ID, 0, key)),
        1
    );
    // A bare id leaves the choice to the modifier.
    assert_eq!(
        modifier(Request::get(0, route, smp::id::MLNX_GENERAL_INFO, 2, key)),
        2
    );
}

#[test]
fn one_form_does_not_read_as_another() {
    let smp = SmpLidRouted::get::<MlnxGeneralInfoFw>(1, ());
    assert!(smp.attribute_as::<MlnxGeneralInfoHw>().is_none());
    assert!(decode_as::<MlnxGeneralInfoHw>(smp.as_bytes()).is_err());
    assert!(decode_as::<MlnxGeneralInfoFw>(smp.as_bytes()).is_ok());
}

#[test]
fn a_refusal_holds_no_attribute_in_any_class() {
    mad_core::layout! {
        struct Fan("Fan", 1): vendor(0x0a, AttributeId(0x10)) {
            0 8 "Reserved";
        }
    }
    let mut directed = SmpDirectedRoute::get::<PortInfo>(1, PortInfoModifier::port(9));
    let mut by_lid = SmpLidRouted::get::<PortInfo>(1, PortInfoModifier::port(9));
    let mut vendors = VendorMad::get::<Fan>(1, 0);
    let counters = echo(PmHeader::get::<PortCounters>(1, 9).as_bytes(), &[(5, 0x1c)]);
    directed.respond(INVALID).unwrap();
    by_lid.respond(INVALID).unwrap();
    vendors.respond(INVALID).unwrap();

    assert_eq!(directed.attribute_as::<PortInfo>(), None);
    assert_eq!(by_lid.attribute_as::<PortInfo>(), None);
    assert_eq!(vendors.attribute_as::<Fan>(), None);
    let refused = Some(DecodeError::Status(INVALID));
    assert_eq!(decode_as::<PortInfo>(directed.as_bytes()).err(), refused);
    assert_eq!(decode_as::<PortCounters>(&counters).err(), refused);
    for mad in [&directed.as_bytes()[..], by_lid.as_bytes(), &counters] {
        assert!(matches!(
            decode(mad),
            Ok(Mad::DirectedRoute(_, Attribute::Raw(_))
                | Mad::LidRouted(_, Attribute::Raw(_))
                | Mad::Perf(_, perf::Attribute::Raw(_)))
        ));
    }
}

#[test]
fn an_attribute_of_another_class_with_the_same_id_is_not_read() {
    let record = Query::<NodeRecord>::new().get(1);
    assert_eq!(SmpLidRouted::view(&record).attribute_as::<NodeInfo>(), None);
    assert!(decode_as::<NodeInfo>(&record).is_err());
    assert!(decode_as::<NodeRecord>(SmpLidRouted::get::<NodeInfo>(1, ()).as_bytes()).is_err());
}

#[test]
fn a_table_is_never_read_as_one_record() {
    for count in [0, 1, 2] {
        let mut table = table_for(&Query::<NodeRecord>::new().get_table(1), count);
        for length in [table.len(), table.len().max(256)] {
            table.resize(length, 0);
            assert_eq!(decode_as::<NodeRecord>(&table), Err(DecodeError::Table));
            assert_eq!(
                Table::<NodeRecord>::parse(&table).unwrap().len(),
                count.into()
            );
        }
    }
}

#[test]
fn a_reply_that_was_cut_short_is_not_filled_with_zeros() {
    let (mut exchange, mut machine) = (Exchange::new([Slot::EMPTY], 100), read_counts(7));
    let reply = echo(
        exchange
            .next_packet(Instant(0), &mut machine)
            .unwrap()
            .mad(),
        &[],
    );
    assert!(!exchange.on_packet(Instant(0), &reply[..68], &mut machine));
    assert_eq!(machine.finish(), Err(NoReply::Silence));

    let record = echo(&Query::<NodeRecord>::new().get(1), &[]);
    assert!(decode_as::<NodeRecord>(&record[..56 + 107]).is_err());
}

#[test]
fn class_port_info_is_read_in_every_class_at_its_own_offset() {
    for (class, offset) in [(0x03, 56), (0x04, 64), (0x07, 24), (0x21, 64), (0x32, 40)] {
        let mut request = [0; 256];
        (request[0], request[1], request[17]) = (1, class, 1);
        let reply = echo(&request, &[(offset + 2, 0x12)]);
        let info = decode_as::<ClassPortInfo>(&reply);
        assert_eq!(info.map(ClassPortInfo::capability_mask), Ok(0x1200));
    }
}

#[test]
fn a_lost_request_to_the_sa_is_tried_again_only_if_it_just_reads() {
    for (method, tries) in [
        (Method::GET, 3),
        (Method::GET_TABLE, 3),
        (Method::GET_TRACE_TABLE, 3),
        (Method::GET_MULTI, 3),
        (Method::SET, 1),
        (Method::DELETE, 1),
    ] {
        let mut mad = Query::<NodeRecord>::new().request(method, 0);
        // In a vendor's class, the same numbers from 0x10 up may mean anything.
        for (class, tries) in [
            (0x03, tries),
            (0x0a, if method == Method::GET { 3 } else { 1 }),
        ] {
            mad[1] = class;
            let mut client = client(|_, _| vec![]);
            assert!(
                client
                    .reply(Request::new(0, Lid(1), mad), &mut [0; 256])
                    .is_err()
            );
            assert_eq!(client.transport.sent.len(), tries, "{method:?}");
        }
    }
}

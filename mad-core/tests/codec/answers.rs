//! What an agent is told to answer, and what it is told to drop.

use mad_core::{
    DecodeError, decode,
    mad::MadHeader,
    sa::{PathRecord, Query},
    smp::*,
    types::{Status, StatusCode},
};

const INVALID: Status = Status::from_code(StatusCode::INVALID_VALUE);

fn directed() -> [u8; 256] {
    *SmpDirectedRoute::get::<NodeInfo>(1, ()).as_bytes()
}

fn lid_routed() -> [u8; 256] {
    *SmpLidRouted::get::<NodeInfo>(1, ()).as_bytes()
}

/// The status for `mad` with some of its bytes replaced.
fn status_with(mut mad: [u8; 256], changes: &[(usize, u8)]) -> Option<u16> {
    changes.iter().for_each(|&(at, byte)| mad[at] = byte);
    decode(&mad).unwrap_err().status().map(Status::into_bits)
}

#[test]
fn a_bad_route_is_dropped_whatever_else_is_wrong() {
    for (fault, status) in [((0, 2), 0x04), ((2, 9), 0x04), ((3, 0x12), 0x08)] {
        assert_eq!(status_with(directed(), &[fault]), Some(status));
        assert_eq!(status_with(directed(), &[fault, (7, 64)]), None);
        assert_eq!(status_with(directed(), &[fault, (7, 255)]), None);
        assert_eq!(status_with(directed(), &[fault, (6, 2)]), None);
    }
}

#[test]
fn a_method_that_gets_no_response_is_not_answered() {
    let query = Query::<PathRecord>::new().get(1);
    for mad in [directed(), lid_routed(), query] {
        assert_eq!(status_with(mad, &[(3, 0x03)]), None);
        assert_eq!(status_with(mad, &[(3, 0x03), (0, 2)]), None);
        assert_eq!(status_with(mad, &[(3, 0x03), (2, 9)]), None);
        assert_eq!(status_with(mad, &[(3, 0x04)]), Some(0x08));
    }
    for trap_or_repress in [0x05, 0x07] {
        assert_eq!(status_with(query, &[(3, trap_or_repress)]), None);
    }
}

#[test]
fn the_common_header_knows_a_directed_routes_direction_from_its_status() {
    let mut mad = directed();
    let header = MadHeader::of_mut(&mut mad);
    header.respond(Status::OK).unwrap();
    assert_eq!(header.as_bytes()[3..6], [0x81, 0x80, 0]);
    assert_eq!(header.status(), Status::OK);
    header.set_status(INVALID);
    assert_eq!(header.as_bytes()[4..6], [0x80, 0x1c]);
    assert_eq!(header.status(), INVALID);

    // In any other class, the top bit is status like the rest.
    let mut mad = lid_routed();
    let header = MadHeader::of_mut(&mut mad);
    header.respond(Status::from_bits(0x8000)).unwrap();
    assert_eq!(header.status().into_bits(), 0x8000);
    header.set_status(Status::OK);
    assert_eq!(header.as_bytes()[4..6], [0, 0]);
}

#[test]
fn a_stray_modifier_bit_is_refused() {
    fn accepted_bits<A: SmpAttribute>() -> u32 {
        let accepts = |bit: &u32| {
            let mut smp = SmpLidRouted::new();
            smp.set_attribute_modifier(A::FORM.modifier(0) ^ bit);
            smp.checked_modifier::<A>().is_ok()
        };
        (0..32).map(|bit| 1 << bit).filter(accepts).sum()
    }
    assert_eq!(accepted_bits::<NodeInfo>(), 0);
    assert_eq!(accepted_bits::<PortInfo>(), 0x8000_00ff);
    assert_eq!(accepted_bits::<GuidInfo>(), 0x1f);
    assert_eq!(accepted_bits::<PKeyTable>(), 0x00ff_07ff);
    assert_eq!(accepted_bits::<MulticastForwardingTable>(), 0xf000_01ff);
    assert_eq!(accepted_bits::<EnhPortVlArbiterVls>(), 0x8000_00ff);
    assert_eq!(accepted_bits::<MlnxGeneralInfoFw>(), 0);
    assert_eq!(accepted_bits::<VPortInfo>(), u32::MAX);

    let mut smp = SmpDirectedRoute::get::<PortInfo>(1, PortInfoModifier::port(1));
    assert_eq!(
        smp.checked_modifier::<PortInfo>(),
        Ok(PortInfoModifier::port(1))
    );
    smp.set_attribute_modifier(0x101);
    let error = smp.checked_modifier::<PortInfo>().unwrap_err();
    assert_eq!(
        (error, error.status()),
        (DecodeError::Modifier(0x101), Some(INVALID))
    );
}

#[test]
fn a_segment_of_the_sas_is_one_whatever_its_method() {
    let mut ack = Query::<PathRecord>::new().get(1);
    ack[3] = 0x03;
    ack[24..27].copy_from_slice(&[1, 2, 1]);
    assert!(matches!(decode(&ack), Ok(mad_core::Mad::SaSegment(..))));
}

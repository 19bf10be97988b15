//! Whatever `decode` says of some bytes is true of them, and a request's response decodes too.

use mad_core::{
    DecodeError, Mad, decode,
    layout::LAYOUTS,
    mad::MadHeader,
    notice::{Notice, Producer},
    sa::{self, PathRecord},
    smp,
    types::Status,
};

pub(crate) fn check(bytes: &[u8]) {
    one_attribute(bytes);
    let decoded = decode(bytes);
    if bytes.len() >= 24 && matches!(bytes[1], 0x01 | 0x81) {
        assert_eq!(decoded.is_ok(), is_valid_smp(bytes), "{decoded:?}");
    }
    match decoded {
        Ok(mad) => accepted(bytes, &mad),
        Err(error) => {
            assert!(is_true_of(bytes, error), "{error:?}");
            assert!(!error.to_string().is_empty());
            if error.status().is_some() {
                let is_send = bytes[3] == 0x03 && matches!(bytes[1], 0x01 | 0x03 | 0x04 | 0x81);
                assert!(!is_send && has_valid_route(bytes), "{error:?} is answered");
            }
        }
    }
}

/// What `decode_as` gives, in its form that takes every layout, is in the bytes and was not refused.
fn one_attribute(bytes: &[u8]) {
    for layout in LAYOUTS {
        let Ok(data) = layout.data(bytes) else {
            continue;
        };
        let (class, is_response) = (bytes[1], bytes[3] & 0x80 != 0);
        assert_eq!(
            bytes[16..18],
            layout.attribute_id().unwrap().0.to_be_bytes()
        );
        assert!(!is_response || [bytes[4] & !(class & 0x80), bytes[5]] == [0, 0]);
        let start = match class {
            0x01 | 0x04 | 0x81 => 64,
            0x03 => 56,
            _ => {
                assert_eq!(layout.name(), "ClassPortInfo");
                continue;
            }
        };
        assert_eq!(data, &bytes[start..start + layout.size()]);
        assert!(class != 0x03 || !matches!(bytes[3], 0x92..=0x94), "a table");
    }
}

fn is_valid_smp(bytes: &[u8]) -> bool {
    bytes.len() == 256
        && (bytes[0], bytes[2]) == (1, 1)
        && matches!(bytes[3], 0x01 | 0x02 | 0x05 | 0x07 | 0x81)
        && has_valid_route(bytes)
}

fn has_valid_route(bytes: &[u8]) -> bool {
    bytes[1] != 0x81 || (bytes[7] <= 63 && bytes[6] <= bytes[7] + 1)
}

fn stride(bytes: &[u8]) -> usize {
    usize::from(u16::from_be_bytes([bytes[44], bytes[45]])) * 8
}

fn is_true_of(bytes: &[u8], error: DecodeError) -> bool {
    match error {
        DecodeError::TooShort { length, needed } => length == bytes.len() && length < needed,
        DecodeError::TooLong { length } => length == bytes.len() && length > 256,
        DecodeError::BaseVersion(version) => version == bytes[0] && version != 1,
        DecodeError::ClassVersion(version) => {
            version == bytes[2] && version != if bytes[1] == 3 { 2 } else { 1 }
        }
        DecodeError::Method { method, response } => {
            method.bits() | u8::from(response) << 7 == bytes[3] && bytes[3] != 1
        }
        DecodeError::Hops { count, pointer } => [pointer, count] == bytes[6..8],
        DecodeError::Rmpp(_) => bytes[1] == 3 && bytes[26] & 1 == 1,
        DecodeError::Stride { stride: said, size } => said == stride(bytes) && said < size.max(1),
        DecodeError::PartialRecord { length, size } => length < size && length <= bytes.len() - 56,
        _ => false,
    }
}

fn accepted(bytes: &[u8], mad: &Mad<'_>) {
    assert!(
        !format!("{mad:?}").contains(['\0', '\n', '\x1b']),
        "text from the wire is escaped"
    );
    match *mad {
        Mad::LidRouted(smp, attribute) => {
            let mut response = *smp;
            let responded = response.respond(Status::OK).is_ok();
            smp_attribute(bytes, attribute, responded.then_some(response.as_bytes()));
        }
        Mad::DirectedRoute(smp, attribute) => {
            assert_eq!(smp.path(), Some(&bytes[129..][..bytes[7].into()]));
            let mut response = *smp;
            let responded = response.respond(Status::OK).is_ok();
            smp_attribute(bytes, attribute, responded.then_some(response.as_bytes()));
        }
        Mad::Sa(message) => sa_message(bytes, &message),
        Mad::SaSegment(header, data) => {
            assert_eq!([&header.as_bytes()[..], data.0].concat(), bytes);
            assert_eq!(sa::Message::parse(bytes), Err(DecodeError::NotReassembled));
        }
        Mad::Perf(_, attribute) => {
            assert!(bytes.len() == 256 && bytes[1..3] == [4, 1]);
            assert!(matches!(bytes[3], 0x01 | 0x02 | 0x81));
            let size = attribute.layout().map_or(192, |layout| layout.size());
            assert_eq!(attribute.bytes(), &bytes[64..64 + size]);
        }
        Mad::Other(header, data) => {
            assert!(!matches!(bytes[1], 0x01 | 0x03 | 0x04 | 0x81));
            assert_eq!([&header.as_bytes()[..], data.0].concat(), bytes);
        }
        _ => panic!("no property for {mad:?}"),
    }
}

fn smp_attribute(bytes: &[u8], attribute: smp::Attribute<'_>, response: Option<&[u8; 256]>) {
    let size = attribute.layout().map_or(64, |layout| layout.size());
    assert_eq!(attribute.bytes(), &bytes[64..64 + size]);
    if let Some(layout) = attribute.layout() {
        let id = MadHeader::view(bytes.first_chunk().unwrap()).attribute_id();
        assert!(layout.name().starts_with(smp::id::name(id).unwrap()));
    }
    if let smp::Attribute::Notice(notice) = attribute
        && let Some(trap) = notice.trap()
    {
        let rebuilt = Notice::generic(Producer::Ca, notice.issuer_lid(), &trap);
        assert_eq!(rebuilt.as_bytes()[4..8], bytes[68..72]);
        assert_eq!(rebuilt.as_bytes()[10..], bytes[74..128]);
    }
    assert_eq!(response.is_some(), matches!(bytes[3], 0x01 | 0x02));
    if let Some(response) = response {
        assert_eq!(response[3..6], [0x81, bytes[1] & 0x80, 0]);
        assert_eq!(response[6..], bytes[6..]);
        assert!(decode(response).is_ok());
    }
}

fn sa_message(bytes: &[u8], message: &sa::Message<'_>) {
    let data = message.data();
    assert!(bytes[56..].starts_with(data));
    let is_table = matches!(bytes[3], 0x92..=0x94);
    let step = if is_table { stride(bytes) } else { data.len() };
    let slots: Vec<&[u8]> = data.chunks(step.max(1)).collect();
    assert_eq!(message.records().count(), slots.len());
    for (record, slot) in message.records().zip(&slots) {
        assert_eq!(
            record.bytes(),
            &slot[..record.layout().map_or(slot.len(), |layout| layout.size())]
        );
        if let sa::Attribute::MultiPathRecord(paths) = record {
            let count = usize::from(slot[15]) + usize::from(slot[16]);
            let found = paths
                .gids(slot)
                .map(|(sources, destinations)| sources.chain(destinations).count());
            assert_eq!(found, (slot.len() >= 24 + 16 * count).then_some(count));
        }
    }
    match message.table::<PathRecord>() {
        Ok(paths) => {
            assert_eq!((paths.len(), &bytes[16..18]), (slots.len(), &[0, 0x35][..]));
            assert!(
                paths
                    .map(|path| &path.as_bytes()[..])
                    .eq(slots.iter().map(|slot| &slot[..64]))
            );
        }
        Err(DecodeError::Status(status)) => {
            assert!(status.into_bits().to_be_bytes() == bytes[4..6] && slots.is_empty())
        }
        Err(error) => assert!(bytes[16..18] != [0, 0x35], "{error}"),
    }
    let path = PathRecord::from_bytes([0xa5; 64]);
    match sa::respond(message.header(), Ok(&path)) {
        Ok(response) => assert!(
            sa::Table::<PathRecord>::parse(&response)
                .unwrap()
                .eq([&path])
        ),
        Err(_) => assert!(bytes[3] & 0x80 != 0, "a request gets a response"),
    }
}

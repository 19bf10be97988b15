//! A crate's own attributes are sent and decoded, against bytes written out by hand.

use mad_core::{
    DecodeError, Mad, decode,
    exchange::Request,
    generate,
    layout::Layout,
    mad::{AttributeId, MgmtClass},
    route::Route,
    sa::{self, Query, SaHeader, Table},
    smp::{self, PortModifier, SmpDirectedRoute},
    types::{Int, Key, Lid, PortState, Status, Uint},
    vendor::VendorMad,
};
use outside::*;

const MODULE: &[u8; 24] = b"\x42\x38\0\0\0\0\x81\x23QSFP\n\0\0\0\0\0\0\0\0\0\x5e\xc2";

fn module() -> Module {
    let mut lane = Lane::new();
    lane.set_lit(true);
    lane.set_power(Uint::truncate(0x123));
    let mut module = Module::new();
    module.set_state(PortState::ACTIVE);
    module.set_degrees(Uint::truncate(71));
    module.set_lanes(1, lane).unwrap();
    module.set_part(b"QSFP\n\0\0\0");
    module.set_password(Key(0x5ec2));
    module
}

#[test]
fn an_smp_attribute_is_asked_for_answered_and_set() {
    let mut smp = SmpDirectedRoute::get::<Module>(7, PortModifier { port: 3 });
    assert_eq!(smp.as_bytes()[16..24], [0xff, 0x42, 0, 0, 0, 0, 0, 3]);
    smp.respond(Status::OK).unwrap();
    smp.put(&module());
    assert_eq!(&smp.as_bytes()[64..88], MODULE);

    let Ok(Mad::DirectedRoute(reply, smp::Attribute::Raw(_))) = decode(smp.as_bytes()) else {
        panic!("not an SMP with an attribute that mad-core does not know");
    };
    assert_eq!(reply.attribute_as::<Module>(), Some(&module()));
    assert_eq!(
        reply.checked_modifier::<Module>(),
        Ok(PortModifier { port: 3 })
    );

    let set = Request::set(0, &Route::LOCAL, &module(), 3, Key(0));
    assert_eq!(
        (set.mad()[3], &set.mad()[16..18]),
        (0x02, &[0xff, 0x42][..])
    );
    assert_eq!(&set.mad()[64..88], MODULE);
}

#[test]
fn fields_are_printed_with_keys_hidden_and_text_escaped() {
    assert_eq!(
        format!("{:?}", module()),
        "Module { State: Active (4), Degrees: 71, \
         Lanes: [Lane { Lit: 0, Power: 0 }, Lane { Lit: 1, Power: 291 }], \
         Part: \"QSFP\\n\", Password: <hidden> }"
    );
    let degrees = Module::INFO.field("Degrees").unwrap();
    assert_eq!(degrees.display(MODULE).to_string(), "71");
}

#[test]
fn an_sa_record_is_queried_and_read_from_a_table() {
    let hot = ModuleRecord::MODULE.then(Module::DEGREES);
    let request = Query::new()
        .with(ModuleRecord::LID, Lid(9))
        .with(hot, Uint::truncate(71))
        .get_table(1);
    assert_eq!(request[16..18], [0xff, 0x42]);
    assert_eq!(
        request[44..62],
        [0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 9, 0, 0, 0x02, 0x38]
    );

    let mut record = ModuleRecord::new();
    record.set_module(&module());
    let mut buffer = [0; 512];
    let response =
        sa::respond_with_table(SaHeader::of(&request), &[record; 9], &mut buffer).unwrap();
    assert!(
        Table::<ModuleRecord>::parse(response)
            .unwrap()
            .eq(&[record; 9])
    );

    // mad-core's decoder does not know the record's size, so the table must check it.
    let error = |bytes: &[u8]| Table::<ModuleRecord>::parse(bytes).err();
    assert_eq!(
        error(&response[..56 + 32 + 27]),
        Some(DecodeError::PartialRecord {
            length: 27,
            size: 28
        })
    );
    let mut crowded = response.to_vec();
    crowded[45] = 3;
    assert_eq!(
        error(&crowded),
        Some(DecodeError::Stride {
            stride: 24,
            size: 28
        })
    );
}

#[test]
fn a_vendor_attribute_with_an_oui_is_sent_and_decoded() {
    let mut fan = Fan::new();
    fan.set_rpm(9000);
    let request = Request::new(0, Lid(4), *VendorMad::set(7, 2, &fan).as_bytes());
    let mut expected = [0; 256];
    expected[..4].copy_from_slice(&[1, 0x32, 1, 0x02]);
    (expected[15], expected[17], expected[23]) = (7, 0x11, 2);
    expected[37..40].copy_from_slice(&[0x12, 0x34, 0x56]);
    expected[50..52].copy_from_slice(&[0x23, 0x28]);
    assert_eq!((request.mad(), request.is_smp()), (&expected, false));

    let mut reply = VendorMad::from_bytes(expected);
    reply.respond(Status::OK).unwrap();
    assert!(matches!(decode(reply.as_bytes()), Ok(Mad::Other(header, _)) if header.r()));
    assert_eq!(reply.attribute_as::<Fan>(), Some(&fan));
    assert_eq!(reply.attribute_as::<Log>(), None);

    // Another base version, class, attribute or vendor, and a segment of a transfer.
    for (at, byte) in [(0, 2), (1, 0x33), (17, 0x12), (39, 0x57), (26, 0x03)] {
        let mut other = *reply.as_bytes();
        other[at] = byte;
        assert_eq!(
            VendorMad::from_bytes(other).attribute_as::<Fan>(),
            None,
            "byte {at}"
        );
    }
}

#[test]
fn a_vendor_attribute_with_no_oui_follows_the_common_header() {
    let log = Log::from_bytes([b'x'; 232]);
    let mad = VendorMad::set(7, 0, &log);
    assert_eq!(
        (mad.as_bytes()[1], &mad.as_bytes()[24..]),
        (0x0a, &[b'x'; 232][..])
    );
    assert_eq!(mad.attribute_as::<Log>(), Some(&log));
}

#[test]
fn signed_fields_codes_flags_and_a_modifier_of_ones_own_go_in_any_class() {
    let mut sensor = Sensor::new();
    sensor.set_quantity(Quantity::VOLTAGE);
    sensor.set_alarms(Alarms::new().with_low(true).with_high(true));
    sensor.set_reading(Int::saturate(-40));
    sensor.set_offset(-1);
    sensor.set_range(0, i16::MIN).unwrap();
    sensor.set_range(1, 300).unwrap();
    let which = SensorModifier {
        slot: 3,
        quantity: Quantity::VOLTAGE,
    };
    let mut mad = VendorMad::set(0, which, &sensor);
    mad.class_header_mut()[7] = 0x5e;

    let mut expected = [0; 256];
    expected[..4].copy_from_slice(&[1, 0x21, 2, 0x02]);
    expected[16..24].copy_from_slice(&[0xff, 0x10, 0, 0, 1, 1, 0, 3]);
    expected[31] = 0x5e;
    expected[64..72].copy_from_slice(&[0x10, 0x1b, 0xd8, 0xff, 0x80, 0, 0x01, 0x2c]);
    assert_eq!(mad.as_bytes(), &expected);
    assert_eq!(mad.checked_modifier::<Sensor>(), Ok(which));
    let read = mad.attribute_as::<Sensor>().unwrap();
    assert_eq!((read.reading().get(), read.offset()), (-40, -1));
    assert_eq!(
        format!("{read:?}"),
        "Sensor { Quantity: Voltage (257), Alarms: Low | High (0x5), Reading: -40, Offset: -1, \
         Range: [-32768, 300] }"
    );

    let by_name = Sensor::INFO.request(&Route::Lid(Lid(4)), 0x0101_0003, Key(0));
    assert_eq!(
        by_name.unwrap().mad(),
        VendorMad::get::<Sensor>(0, which).as_bytes()
    );
    let generated = *generate::mad_of(Sensor::INFO, &[0xff; 520])
        .unwrap()
        .bytes();
    assert_eq!(
        (generated[2], &generated[20..24]),
        (2, &[0x0f, 0xff, 0, 0xff][..])
    );
    mad.header_mut().set_attribute_modifier(0x100);
    assert_eq!(
        mad.checked_modifier::<Sensor>(),
        Err(DecodeError::Modifier(0x100))
    );
}

#[test]
fn the_generator_takes_a_layout_that_names_its_class() {
    assert_eq!(Fan::INFO.class(), Some(MgmtClass::from_bits(0x32)));
    assert_eq!(Fan::INFO.attribute_id(), Some(AttributeId(0x11)));
    for byte in 0..=255 {
        let input = [byte; 520];
        for layout in [Module::INFO, ModuleRecord::INFO, Fan::INFO, Log::INFO] {
            let mad = *generate::mad_of(layout, &input).unwrap().bytes();
            assert!(
                decode(&mad).is_ok() && layout.is_carried_by(&mad),
                "{mad:02x?}"
            );
        }
        let fan = VendorMad::from_bytes(*generate::mad_of(Fan::INFO, &input).unwrap().bytes());
        assert_eq!(fan.attribute_as(), Some(&Fan::from_bytes([byte; 12])));
        let records = generate::mad_of(ModuleRecord::INFO, &input).unwrap();
        assert_ne!(
            Table::<ModuleRecord>::parse(records.bytes()).unwrap().len(),
            0
        );
    }
    let ones = generate::mad_of(Module::INFO, &[0xff; 520]).unwrap();
    assert_eq!(
        ones.contents()[..8],
        [0xff, 0xf8, 0, 0, 0x8f, 0xff, 0x8f, 0xff]
    );
    assert_eq!(ones.bytes()[20..24], [0, 0, 0, 0xff]);
    assert!(generate::mad_of(REGISTER, &[]).is_none());
}

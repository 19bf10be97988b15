//! SMPs, modifiers and traps, against bytes written out by hand.

use mad_core::{
    mad::{AttributeId, BuildError, Method},
    notice::{Notice, NoticeSa, Producer, Trap, Trap144},
    smp::{self, *},
    types::{Gid, Lid, Status, StatusCode, Uint},
};

#[test]
fn a_directed_set_and_its_response() {
    let modifier = PortInfoModifier {
        port: 3,
        sm_supports_extended_speeds: true,
    };
    let mut smp = SmpDirectedRoute::set(0x0102, modifier, &PortInfo::from_bytes([0x5a; 64]));
    smp.set_path(&[9; 63]).unwrap();
    smp.set_path(&[1, 7]).unwrap();
    assert_eq!(smp.set_path(&[9; 64]), Err(BuildError::PathTooLong));
    let mut expected = [0; 256];
    expected[..24].copy_from_slice(&[
        1, 0x81, 1, 2, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 1, 2, 0, 0x15, 0, 0, 0x80, 0, 0, 3,
    ]);
    expected[32..36].fill(0xff);
    expected[64..128].fill(0x5a);
    (expected[129], expected[130]) = (1, 7);
    assert_eq!(*smp.as_bytes(), expected);
    assert_eq!(smp.checked_modifier::<PortInfo>(), Ok(modifier));
    assert_eq!(smp.attribute_as::<NodeInfo>(), None);

    smp.respond(Status::from_code(StatusCode::INVALID_VALUE))
        .unwrap();
    expected[3..6].copy_from_slice(&[0x81, 0x80, 0x1c]);
    assert_eq!(*smp.as_bytes(), expected);
    assert_eq!(smp.status().code(), StatusCode::INVALID_VALUE);
    assert_eq!(smp.respond(Status::OK), Err(BuildError::NoResponse));

    smp.put(&NodeInfo::from_bytes([1; 40]));
    assert_eq!(
        smp.smp_data()[39..41],
        [1, 0],
        "nothing of the request is left"
    );
}

#[test]
fn modifiers_put_each_part_in_its_bits() {
    fn check<M: Modifier + PartialEq + std::fmt::Debug>(modifier: M, bits: u32) {
        assert_eq!(modifier.to_modifier(), bits);
        assert_eq!(M::checked(bits), Some(modifier));
    }
    check((), 0);
    check(0xdead_beef, 0xdead_beef);
    check(PortModifier { port: 254 }, 254);
    check(GuidBlockModifier { block: Uint::MAX }, 31);
    check(
        PKeyBlockModifier {
            block: Uint::MAX,
            port: 36,
        },
        0x0024_07ff,
    );
    check(
        SlToVlModifier {
            output_port: 1,
            input_port: 2,
            all_output_ports: false,
            all_input_ports: true,
        },
        0x2_0201,
    );
    check(
        VlArbitrationModifier {
            port: 5,
            block: VlArbitrationBlock::HIGH_FIRST,
        },
        0x3_0005,
    );
    check(ForwardingBlockModifier { block: 767 }, 767);
    check(
        MulticastBlockModifier {
            block: Uint::MAX,
            position: Uint::truncate(2),
        },
        0x2000_01ff,
    );
    check(HierarchyModifier { port: 1, index: 2 }, 0x201);
    check(
        SmInfoModifier {
            control: SmControl::STANDBY,
        },
        4,
    );
    check(VendorDiagModifier { index: 0x102 }, 0x102);
    check(PortStateBlockModifier { block: Uint::MAX }, 1);
    check(
        EnhVlArbiterModifier {
            port: 4,
            minimum_bandwidth: true,
        },
        0x8000_0004,
    );
}

#[test]
fn the_modifier_selects_among_layouts_that_share_an_id() {
    let name = |id, modifier| {
        Attribute::decode(AttributeId(id), modifier, &[0; 64])
            .layout()
            .map(|layout| layout.name())
    };
    let pages: Vec<_> = (0..5)
        .map(|page| name(0xff17, page).map(|name| &name[16..]))
        .collect();
    assert_eq!(
        pages,
        [
            Some("HW"),
            Some("FW"),
            Some("SW"),
            None,
            Some("Capabilities")
        ]
    );
    assert_eq!(name(0x51, 0x8000_0001), Some("EnhPortVLArbiter_Groups"));
    assert_eq!(name(0x51, 0x4000_0001), Some("EnhPortVLArbiter_VLs"));
    assert_eq!(
        (name(0x32, 0), smp::id::name(AttributeId(0x32))),
        (None, Some("CableInfo"))
    );
    assert_eq!(
        SmpLidRouted::get::<MlnxGeneralInfoFw>(0, ()).as_bytes()[16..24],
        [0xff, 0x17, 0, 0, 0, 0, 0, 1]
    );

    let ids = (0..=0xff).chain(0xff00..=0xffff);
    let typed = ids.filter_map(|id| Some((name(id, 0)?, smp::id::name(AttributeId(id))?)));
    assert_eq!(
        typed
            .filter(|(layout, attribute)| layout.starts_with(attribute))
            .count(),
        28
    );
}

#[test]
fn a_trap_is_repressed_and_forwarded() {
    let mut details = Trap144::new();
    details.set_lidaddr(Lid(0x0102));
    details.set_node_description_change(true);
    let mut notice = Notice::generic(Producer::Ca, Lid(0x0102), &Trap::LocalChange(details));
    let mut smp = SmpLidRouted::trap(1, &notice);
    assert_eq!(smp.as_bytes()[..4], [1, 1, 1, 5]);
    assert_eq!(
        smp.smp_data()[..22],
        [
            0x84, 0, 0, 1, 0, 144, 1, 2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1
        ]
    );
    assert_eq!(smp.respond(Status::OK), Err(BuildError::NoResponse));
    smp.repress().unwrap();
    assert_eq!(
        (smp.method(), smp.repress()),
        (Method::TRAP_REPRESS, Err(BuildError::NoResponse))
    );

    let forwarded = NoticeSa::forward(&notice, Gid::from_bits(9));
    assert_eq!(
        (forwarded.trap(), forwarded.as_bytes()[79]),
        (Some(Trap::LocalChange(details)), 9)
    );
    notice.set_is_generic(false);
    assert_eq!(notice.trap(), None, "a vendor's DeviceID is no trap number");
}

#[test]
fn each_trap_number_has_the_details_named_after_it() {
    let traps: Vec<Trap> = (0..=u16::MAX)
        .filter_map(|number| Trap::decode(number, &[7; 54]))
        .collect();
    let numbers: Vec<u16> = traps.iter().map(Trap::number).collect();
    assert_eq!(
        numbers,
        [
            64, 65, 66, 67, 68, 69, 128, 129, 130, 131, 144, 145, 256, 257, 258, 259
        ]
    );
    for trap in traps {
        let bounds: Vec<u16> = trap.layout().name()[4..]
            .split('_')
            .map(|bound| bound.parse().unwrap())
            .collect();
        assert!((bounds[0]..=bounds[bounds.len() - 1]).contains(&trap.number()));
        assert_eq!(
            Notice::generic(Producer::Switch, Lid(1), &trap).trap(),
            Some(trap)
        );
    }
}

#[test]
fn clearing_the_commands_leaves_every_other_bit() {
    let mut port = PortInfo::from_bytes([0xff; 64]);
    port.clear_commands();
    let mut expected = [0xff; 64];
    for (at, byte) in [
        (29, 0),
        (32, 0xf0),
        (33, 0),
        (35, 0xf0),
        (51, 0x7f),
        (56, 0xf8),
        (63, 0xe0),
    ] {
        expected[at] = byte;
    }
    assert_eq!(*port.as_bytes(), expected);
    assert!(!port.hides_m_key() && !PortInfo::new().hides_m_key());
    port.as_mut_bytes()[..8].fill(0);
    assert!(port.hides_m_key());
}

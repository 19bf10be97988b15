//! Value types, and how they are shown.

use mad_core::{
    decode,
    layout::{LAYOUTS, Layout, LayoutVisitor, Value, visit_layouts},
    mad::{AttributeId, MgmtClass},
    sa::{NodeRecord, Query, ServiceRecord},
    smp::{LinkSpeedWidthPairsTable, NodeDescription, PKeyTable, PortInfo},
    types::*,
};

use crate::samples::{self, SECRET};

#[test]
fn there_are_102_layouts_with_distinct_names_and_true_sizes() {
    struct Sizes(Vec<usize>);
    impl LayoutVisitor for Sizes {
        fn visit<L: Layout>(&mut self) {
            self.0.push(size_of::<L>());
        }
    }
    let mut sizes = Sizes(Vec::new());
    visit_layouts(&mut sizes);
    assert!(LAYOUTS.iter().map(|layout| layout.size()).eq(sizes.0));
    let names: std::collections::BTreeSet<_> = LAYOUTS.iter().map(|layout| layout.name()).collect();
    assert_eq!(names.len(), 102);
}

#[test]
fn an_unknown_code_survives_and_an_oversized_one_is_cut() {
    let mut port = PortInfo::new();
    port.set_port_state(PortState::from_bits(0x1e));
    port.set_link_speed_supported(LinkSpeeds::from_bits(0xf1));
    assert_eq!(port.as_bytes()[31..34], [0, 0x1e, 0]);
    assert_eq!(
        format!("{:?} {:?}", port.port_state(), PortState::ARMED),
        "PortState(14) Armed"
    );
    assert_eq!(Uint::<32>::new(u32::MAX), Some(Uint::MAX));
    assert_eq!((Uint::<5>::new(32), Uint::<5>::MAX.to_u8()), (None, 31));
    assert_eq!(Uint56::truncate(u64::MAX).get(), (1 << 56) - 1);
    assert_eq!(
        Status::from(DirectedStatus::from(Status::from_bits(0x801c))).into_bits(),
        0x1c
    );
}

#[test]
fn addresses_are_classed_and_shown_as_usual() {
    let classes = [0, 1, 0xbfff, 0xc000, 0xfffe, 0xffff]
        .map(|lid| (Lid(lid).is_unicast(), Lid(lid).is_multicast()));
    assert_eq!(
        classes,
        [
            (false, false),
            (true, false),
            (true, false),
            (false, true),
            (false, true),
            (false, false)
        ]
    );
    let gid = Gid::new(Gid::DEFAULT_PREFIX, Guid(0x0002_c903_0000_1001));
    assert_eq!(
        format!("{gid:?} {:?} {}", gid.guid, Lid(7)),
        "Gid(fe80::2:c903:0:1001) Guid(0x0002c90300001001) 7"
    );
}

#[test]
fn a_description_ends_at_its_nul_or_its_field() {
    assert_eq!(NodeDescription::from_text(b"a\0b").unwrap().text(), b"a");
    assert_eq!(
        NodeDescription::from_text(&[b'x'; 64])
            .unwrap()
            .text()
            .len(),
        64
    );
    assert_eq!(NodeDescription::from_text(&[b'x'; 65]), None);
}

#[test]
fn debug_names_fields_and_escapes_text() {
    let mut record = NodeRecord::default();
    record.node_info_mut().set_node_type(NodeType::SWITCH);
    record.set_node_description(&NodeDescription::from_text(b"a\x1b\"\xff").unwrap());
    let shown = format!("{record:?}");
    assert!(
        shown.starts_with("NodeRecord { LID: 0, NodeInfo: NodeInfo { BaseVersion: 0,"),
        "{shown}"
    );
    assert!(
        shown.contains("NodeType: Switch (2)") && shown.contains(r#"NodeString: "a\x1b\"\xff""#),
        "{shown}"
    );
    let keys = format!("{:?}", PKeyTable::from_bytes([0x81; 64]));
    assert_eq!(
        keys.matches("{ MembershipType: 1, P_KeyBase: 0x0181 }")
            .count(),
        32
    );
}

#[test]
fn debug_never_shows_a_key() {
    let service = Query::new()
        .with(ServiceRecord::SERVICE_KEY, ServiceKey(SECRET.0.into()))
        .with_sm_key(SECRET);
    let mut shown = format!("{service:?} {:?}", service.record().service_key());
    for sample in samples::all() {
        shown += &format!("{:?}", decode(&sample).unwrap());
    }
    for form in [
        format!("{:x}", SECRET.0),
        SECRET.0.to_string(),
        "94, 194, 231".into(),
        "0x5e, 0xc2".into(),
    ] {
        assert!(!shown.contains(&form), "{shown}");
    }
    assert!(shown.contains("M_Key: <hidden>"));
}

#[test]
fn the_codes_of_enabled_extended_speeds_are_not_shown_as_speeds() {
    let shown = [30, 31, 2].map(|bits| format!("{:?}", ExtSpeedsEnabled::from_bits(bits)));
    assert_eq!(
        shown,
        [
            "ExtSpeedsEnabled(Disabled)",
            "ExtSpeedsEnabled(AllSupported)",
            "ExtSpeedsEnabled(EDR)"
        ]
    );
}

#[test]
fn flags_are_shown_by_name_and_no_bit_is_lost() {
    let shown = [0, 0x13, 0x42, 0x40, 0xff].map(|bits| LinkWidths::from_bits(bits).to_string());
    assert_eq!(
        shown,
        ["none", "1X | 4X | 2X", "4X | 0x40", "0x40", "AllSupported"]
    );

    let mut port = PortInfo::new();
    let shown = |port: &PortInfo| {
        let field = PortInfo::INFO.field("CapabilityMask").unwrap();
        field.display(port.as_bytes()).to_string()
    };
    assert_eq!(shown(&port), "0x00000000");
    port.set_capability_mask(
        CapabilityMask::new()
            .with_is_sm(true)
            .with_hierarchy_info(true),
    );
    assert_eq!(shown(&port), "IsSM | IsHierarchyInfoSupported (0x80000002)");
}

#[test]
fn a_signed_value_keeps_its_sign_at_every_width() {
    fn check<const BITS: u32>(lowest: i32, highest: i32) {
        for value in [lowest, -1, 0, highest] {
            let raw = Int::<BITS>::new(value).unwrap().to_raw();
            assert_eq!(raw, i128::from(value).rem_euclid(1 << BITS) as u128);
            assert_eq!(Int::<BITS>::from_raw(raw | u128::MAX << BITS).get(), value);
        }
        assert_eq!(lowest.checked_sub(1).and_then(Int::<BITS>::new), None);
        assert_eq!(highest.checked_add(1).and_then(Int::<BITS>::new), None);
    }
    check::<1>(-1, 0);
    check::<9>(-256, 255);
    check::<32>(i32::MIN, i32::MAX);
    assert_eq!(
        ((-2_i8).to_raw(), (-1_i64).to_raw()),
        (0xfe, u64::MAX.into())
    );
}

#[test]
fn states_and_statuses_are_shown_to_people() {
    assert_eq!(
        format!("{:8}|{}", PortState::ACTIVE, PortState::from_bits(9)),
        "Active  |9"
    );
    assert_eq!(
        [0, 0x1c, 0x0f, 0x300].map(|bits| Status::from_bits(bits).to_string()),
        [
            "OK",
            "0x001c (InvalidValue)",
            "0x000f (Busy, Redirect, AttributeUnsupported)",
            "0x0300"
        ]
    );
}

#[test]
fn a_field_wider_than_any_number_is_shown_in_hex() {
    let shown = format!("{:?}", LinkSpeedWidthPairsTable::from_bytes([0xab; 64]));
    assert!(
        shown.contains(&format!("PortMask: 0x{},", "ab".repeat(32))),
        "{shown}"
    );
}

#[test]
fn a_layout_knows_its_class_its_id_and_its_fields_by_name() {
    let identity = |name| {
        let layout = LAYOUTS.iter().find(|layout| layout.name() == name).unwrap();
        layout.class().zip(layout.attribute_id())
    };
    assert_eq!(
        identity("PortInfo"),
        Some((MgmtClass::SUBN_LID_ROUTED, AttributeId(0x15)))
    );
    assert_eq!(
        identity("PathRecord"),
        Some((MgmtClass::SUBN_ADM, AttributeId(0x35)))
    );
    assert_eq!(
        ["MADHeader", "Trap144", "P_KeyBlockElement"].map(identity),
        [None; 3]
    );

    let offset = |name| NodeRecord::INFO.field(name).map(|field| field.offset());
    assert_eq!(
        ["LID", "NodeInfo.PortGUID", "PortGUID", "Reserved", ""].map(offset),
        [Some(0), Some(192), None, None, None]
    );
}

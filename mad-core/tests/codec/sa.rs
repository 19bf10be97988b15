//! Queries, responses and tables, against bytes written out by hand.

use mad_core::{
    DecodeError,
    layout::{LAYOUTS, OutOfRange},
    mad::{AttributeId, BuildError, MgmtClass},
    sa::{self, *},
    smp::{NodeDescription, PortInfo, PortInfoExtended, SlToVlMappingTable},
    types::{Gid, Guid, Key, Lid, Status, StatusCode, Uint},
};

#[test]
fn a_query_has_the_bytes_and_the_mask_of_its_fields() {
    let query = Query::new()
        .with(PathRecord::SERVICE_ID, 0x0102)
        .with(PathRecord::DLID, Lid(0x0a0b))
        .with(PathRecord::NUMB_PATH, Uint::truncate(1))
        .with(PathRecord::REVERSIBLE, true)
        .with_sm_key(Key(0x77));
    let mut expected = [0; 256];
    expected[..4].copy_from_slice(&[1, 3, 2, 1]);
    (expected[15], expected[17], expected[43], expected[45]) = (9, 0x35, 0x77, 8);
    (expected[54], expected[55]) = (0x18, 0x13);
    (
        expected[62],
        expected[63],
        expected[96],
        expected[97],
        expected[105],
    ) = (1, 2, 0x0a, 0x0b, 0x81);
    assert_eq!(query.get(9), expected);
    assert_eq!(query.record().dlid(), Lid(0x0a0b));
    assert_eq!(Query::<PathRecord>::default().component_mask(), 0);
}

#[test]
fn embedded_fields_and_elements_take_their_own_bits() {
    let lmc = Query::new().with(PortInfoRecord::PORT_INFO.then(PortInfo::LMC), Uint::MAX);
    assert_eq!(
        (lmc.component_mask(), lmc.record().as_bytes()[38]),
        (1 << 20, 7)
    );
    assert_eq!(
        lmc.with_capabilities_as_flags().get(0)[20..24],
        [0x80, 0, 0, 0]
    );

    let guid = Query::new()
        .with_element(GuidInfoRecord::GUID_BLOCK, 7, Guid(5))
        .unwrap();
    assert_eq!(
        (guid.component_mask(), guid.record().as_bytes()[71]),
        (1 << 11, 5)
    );
    assert_eq!(
        guid.with_element(GuidInfoRecord::GUID_BLOCK, 8, Guid(5)),
        Err(OutOfRange)
    );

    let lanes = SlToVlMappingTableRecord::SL_TO_VL_MAPPING_TABLE.then(SlToVlMappingTable::SL_TO_VL);
    assert_eq!(
        Query::new()
            .with_element(lanes, 15, Uint::MAX)
            .unwrap()
            .component_mask(),
        1 << 19
    );

    let name = NodeDescription::from_text(b"leaf").unwrap();
    let named = Query::new().with_all(NodeRecord::NODE_DESCRIPTION, &name);
    assert_eq!(
        (named.component_mask(), &named.record().as_bytes()[44..49]),
        (1 << 14, &b"leaf\0"[..])
    );
    assert_eq!(
        Query::new()
            .with_all(ServiceRecord::SERVICE_NAME, name.as_bytes())
            .component_mask(),
        1 << 6
    );
    let whole = Query::new().with_all(PortInfoRecord::PORT_INFO, &PortInfo::new());
    assert_eq!(
        whole.component_mask(),
        (1 << 58) - (1 << 3) - (1 << 19 | 1 << 46 | 1 << 51 | 1 << 56)
    );

    let unknown =
        PortInfoExtendedRecord::PORT_INFO_EXTENDED.then(PortInfoExtended::FEC_MODE_ACTIVE);
    assert_eq!((unknown.offset(), unknown.component_mask()), (64, 0));
}

#[test]
fn component_bits_rise_through_each_record_without_a_gap() {
    let records = LAYOUTS
        .iter()
        .filter(|layout| layout.name().ends_with("Record"));
    for layout in records {
        let mut taken = 0;
        for (_, field) in layout
            .fields()
            .filter(|(_, field)| field.component_mask() != 0)
        {
            assert_eq!(
                field.component_mask().trailing_zeros(),
                u64::count_ones(taken),
                "{}.{}",
                layout.name(),
                field.name()
            );
            taken |= field.component_mask();
        }
    }
}

#[test]
fn get_multi_carries_up_to_eleven_gids() {
    let gids: Vec<Gid> = (1..=12).map(Gid::from_bits).collect();
    let query = Query::<MultiPathRecord>::new();
    assert_eq!(
        query.get_multi(1, &gids[..2], &gids[2..]),
        Err(BuildError::NoRoom)
    );
    let mad = query.get_multi(1, &gids[..2], &gids[2..11]).unwrap();
    assert_eq!(
        (
            mad[3], mad[26], mad[35], mad[71], mad[72], mad[95], mad[255]
        ),
        (0x14, 0xff, 220, 2, 9, 1, 11)
    );
    let message = Message::parse(&mad).unwrap();
    let record = message.table::<MultiPathRecord>().unwrap().next().unwrap();
    let (sources, destinations) = record.gids(message.data()).unwrap();
    assert!(sources.eq(gids[..2].iter().copied()) && destinations.eq(gids[2..11].iter().copied()));
}

/// A table of LinkRecords as Linux delivers one: the first segment's header, then all the data.
fn links(attribute_offset: u8, data: &[u8]) -> Vec<u8> {
    let mut table = vec![0; 56];
    table[..4].copy_from_slice(&[1, 3, 2, 0x92]);
    table[24..27].copy_from_slice(&[1, 1, 0x03]);
    (table[17], table[31], table[45]) = (0x20, 1, attribute_offset);
    [&table, data].concat()
}

fn from_ports(table: &[u8]) -> Result<Vec<u8>, DecodeError> {
    Ok(Table::<LinkRecord>::parse(table)?
        .map(LinkRecord::from_port)
        .collect())
}

#[test]
fn a_table_is_stepped_by_its_attribute_offset() {
    let data: Vec<u8> = (0..48).collect();
    assert_eq!(
        from_ports(&links(1, &data)),
        Ok(vec![2, 10, 18, 26, 34, 42])
    );
    assert_eq!(from_ports(&links(3, &data)), Ok(vec![2, 26]));
    assert_eq!(
        from_ports(&links(3, &data[..30])),
        Ok(vec![2, 26]),
        "the last record needs no padding"
    );
    assert_eq!(from_ports(&links(0, &[])), Ok(vec![]));
    assert_eq!(
        from_ports(&links(3, &data[..29])),
        Err(DecodeError::PartialRecord { length: 5, size: 6 })
    );
    assert_eq!(
        from_ports(&links(0, &data)),
        Err(DecodeError::Stride { stride: 0, size: 6 })
    );
    assert_eq!(
        from_ports(&links(1, &[0; 200])),
        Err(DecodeError::NotReassembled)
    );
    assert_eq!(
        Table::<PathRecord>::parse(&links(1, &data)).err(),
        Some(DecodeError::Attribute(AttributeId(0x20)))
    );
    assert_eq!(
        from_ports(&[1; 256]),
        Err(DecodeError::Class(MgmtClass::SUBN_LID_ROUTED))
    );
}

#[test]
fn a_response_keeps_the_transaction_and_drops_the_key() {
    let request = Query::new()
        .with(LinkRecord::TO_PORT, 3)
        .with_sm_key(Key(!0))
        .get_table(0x0102);
    let (header, link) = (SaHeader::of(&request), LinkRecord::from_bytes([9; 6]));
    let mut buffer = [0xee; 72];
    let table = sa::respond_with_table(header, [&link, &link], &mut buffer).unwrap();
    assert_eq!(
        (table[3], &table[14..18], &table[36..46]),
        (
            0x92,
            &[1, 2, 0, 0x20][..],
            &[0, 0, 0, 0, 0, 0, 0, 0, 0, 1][..]
        )
    );
    assert_eq!(
        table[56..],
        [9, 9, 9, 9, 9, 9, 0, 0, 9, 9, 9, 9, 9, 9, 0, 0]
    );
    assert_eq!(
        sa::respond_with_table(header, &[link; 3], &mut buffer),
        Err(BuildError::NoRoom)
    );

    let failure = sa::respond::<LinkRecord>(header, Err(SaStatus::NO_RECORDS.into())).unwrap();
    assert_eq!(failure[3..6], [0x92, 3, 0]);
    assert_eq!(
        SaStatus::from(SaHeader::of(&failure).status()),
        SaStatus::NO_RECORDS
    );
    assert_eq!(
        sa::respond(SaHeader::of(&failure), Ok(&link)),
        Err(BuildError::NoResponse)
    );
}

#[test]
fn each_id_decodes_to_the_layout_of_its_name() {
    let mut typed = 0;
    for id in (0..=0x100).map(AttributeId) {
        let record = Attribute::decode(id, &[0; 200]).unwrap();
        if let Some(layout) = record.layout() {
            assert_eq!(
                Some(layout.name().trim_end_matches("_SA")),
                sa::id::name(id)
            );
            assert_eq!(Attribute::decode(id, &record.bytes()[1..]), None);
            typed += 1;
        }
    }
    assert_eq!(typed, 27);
    assert_eq!(
        Attribute::decode(sa::id::CABLE_INFO_RECORD, &[1, 2]),
        Some(Attribute::Raw(&[1, 2]))
    );
}

#[test]
fn an_agent_knows_which_faults_to_answer() {
    let request = Query::<LinkRecord>::new().get(1);
    let status_after = |at: usize, value: u8| {
        let mut damaged = request;
        damaged[at] = value;
        Table::<LinkRecord>::parse(&damaged)
            .unwrap_err()
            .status()
            .map(Status::into_bits)
    };
    assert_eq!(status_after(2, 1), Some(0x04));
    assert_eq!(status_after(3, 0x04), Some(0x08));
    assert_eq!(status_after(3, 0x05), None, "a trap gets no response");
    assert_eq!(status_after(17, 0x11), Some(0x0c));
    assert_eq!(status_after(3, 0x85), None);
    assert_eq!(
        Status::from_code(StatusCode::INVALID_VALUE).into_bits(),
        0x1c
    );
}

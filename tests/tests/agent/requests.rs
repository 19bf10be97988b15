//! Which requests are answered, with what status, and the tables.

use mad_core::agent::Verdict;

use crate::bench::*;

const GUIDS: u64 = 0x14;
const P_KEYS: u64 = 0x16;
const SL_TO_VL: u64 = 0x17;
const ARBITRATION: u64 = 0x18;
const LED: u64 = 0x31;

#[test]
fn headers_get_the_right_status_or_none() {
    let mut bench = Bench::new();
    let reply = Verdict::Reply(SENDER);
    // BaseVersion, class, ClassVersion and method; then the verdict and the status.
    for (start, verdict, status) in [
        ([1, 1, 1, 0x01], reply, 0),
        ([2, 1, 1, 0x01], reply, 0x04),
        ([1, 1, 2, 0x02], reply, 0x04),
        ([1, 1, 1, 0x12], reply, 0x08),
        ([1, 1, 1, 0x02], reply, 0x0c),
        ([1, 1, 1, 0x03], Verdict::Silence, 0),
        ([1, 1, 2, 0x03], Verdict::Silence, 0),
        ([1, 1, 1, 0x07], Verdict::Silence, 0),
        ([1, 1, 2, 0x05], Verdict::Silence, 0),
        ([1, 4, 1, 0x01], Verdict::Silence, 0),
        ([1, 1, 1, 0x05], Verdict::PassOn, 0),
        ([1, 1, 1, 0x81], Verdict::PassOn, 0),
    ] {
        let mut mad = bench.request(GET, NODE_INFO, 0, &[]);
        mad[..4].copy_from_slice(&start);
        let got = (bench.receive(&mut mad), header::STATUS.get(&mad));
        assert_eq!(got, (verdict, status), "{start:?}");
    }
    for port in [0, 3, 255] {
        bench.port = port;
        assert_eq!(bench.ask(GET, NODE_INFO, 0, &[]), None);
    }
}

#[test]
fn a_stray_modifier_bit_is_refused() {
    // A good modifier, and the bits that may be flipped in it.
    for (attribute, good, free) in [
        (0x10, 0, 0),
        (NODE_INFO, 0, 0),
        (PORT_INFO, 0, 0x8000_0003),
        (GUIDS, 0, 1),
        (P_KEYS, 0, 0x3_0001),
        (SL_TO_VL, 0, 3),
        (ARBITRATION, 0x1_0000, 0x2_0003),
    ] {
        let mut bench = Bench::new();
        assert_eq!(bench.status(GET, attribute, good), 0);
        for bit in (0..32).map(|bit| 1_u64 << bit) {
            let expected = if free & bit == 0 { INVALID } else { 0 };
            let status = bench.status(GET, attribute, good ^ bit);
            assert_eq!(status, expected, "{attribute:#x} {bit:#x}");
        }
    }
    let mut bench = Bench::new();
    let (before, wanted) = (bench.agent.clone(), bench.wanted(&[(LID, 7)]));
    // The second is the node's other port.
    for modifier in [0x101, 2, 3] {
        assert_eq!(
            bench.ask(SET, PORT_INFO, modifier, &wanted).unwrap().0,
            INVALID
        );
    }
    assert_eq!(bench.agent, before);
}

#[test]
fn tables_keep_what_fits_and_each_port_has_its_own() {
    let mut bench = Bench::new();
    assert_eq!(
        bench.ask(GET, P_KEYS, 0, &[]).unwrap().1[..4],
        [0xff, 0xff, 0, 0]
    );
    // The bytes of the block that exist.
    let blocks = [
        (P_KEYS, 0, 0, 64),
        (P_KEYS, 1, 1, 16),
        (GUIDS, 1, 1, 32),
        (SL_TO_VL, 0, 0, 8),
        (ARBITRATION, 1 << 16, 1, 64),
        (ARBITRATION, 2 << 16, 2, 16),
        (ARBITRATION, 3 << 16, 3, 16),
    ];
    let kept = |fill, length| std::array::from_fn(|index| if index < length { fill } else { 0 });
    for (fill, (attribute, modifier, block, length)) in (1..).zip(blocks) {
        let expected: [u8; 64] = kept(fill, length);
        assert_eq!(
            bench.ask(SET, attribute, modifier, &[fill; 64]),
            Some((0, expected))
        );
        let (port, told_block, bytes) = bench.board.tables.pop().unwrap();
        assert_eq!(
            (port, told_block, &*bytes),
            (1, block, &expected[..bytes.len()])
        );
    }
    for (fill, (attribute, modifier, _, length)) in (1..).zip(blocks) {
        for port in [1, 2] {
            bench.port = port;
            let (_, read) = bench.ask(GET, attribute, modifier, &[0xee; 64]).unwrap();
            assert_eq!(read == kept(fill, length), port == 1);
        }
    }
    for (attribute, modifier) in [
        (P_KEYS, 2),
        (GUIDS, 2),
        (ARBITRATION, 4 << 16),
        (ARBITRATION, 0),
    ] {
        assert_eq!(bench.status(SET, attribute, modifier), INVALID);
    }
    assert!(bench.board.tables.is_empty());

    let (_, guids) = bench.ask(SET, GUIDS, 0, &[7; 64]).unwrap();
    assert_eq!(guids[..9], [0, 0, 0, 0, 0, 0, 0x10, 2, 7]);

    bench.board.abilities.low_priority_entries = 0;
    bench.board.abilities.high_priority_entries = 0;
    assert_eq!(bench.status(GET, ARBITRATION, 1 << 16), 0x0c);
}

#[test]
fn other_attributes_go_to_the_board_after_the_key_check() {
    let mut bench = Bench::keyed(0, 0);
    assert_eq!(bench.ask(SET, LED, 0, &[0x80]).unwrap().0, 0);
    bench.key = 0;
    assert_eq!(bench.ask(SET, LED, 0, &[0]), None);
    assert_eq!(bench.ask(GET, LED, 0, &[]).unwrap().1[0], 0x80);
    assert_eq!(bench.status(GET, LED, 1), INVALID);
    for attribute in [0x12, 0x20, 0xff90] {
        assert_eq!(bench.status(GET, attribute, 0), 0x0c);
    }
}

#[test]
fn a_long_description_is_cut_and_a_short_one_padded() {
    let mut bench = Bench::new();
    assert_eq!(
        bench.ask(GET, 0x10, 0, &[0xee; 64]).unwrap().1[..7],
        *b"bench\0\0"
    );
    bench.board.description = "x".repeat(70);
    assert_eq!(bench.ask(GET, 0x10, 0, &[]), Some((0, [b'x'; 64])));
}

#[test]
fn a_board_that_is_no_end_node_or_has_no_guid_is_not_announced() {
    use mad_core::types::NodeType;

    for (kind, guid) in [
        (NodeType::SWITCH, 0x1000),
        (NodeType::from_bits(0), 0x1000),
        (NodeType::CA, 0),
    ] {
        let mut bench = Bench::with(crate::adapter::Adapter::new(kind, guid, "bench"));
        assert_eq!(bench.ask(GET, NODE_INFO, 0, &[]), Some((0x0c, [0; 64])));
    }
}

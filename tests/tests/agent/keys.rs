//! M_Key levels, violations and the lease.

use mad_core::exchange::Instant;

use crate::bench::*;

#[test]
fn each_level_shows_a_stranger_less() {
    for (level, shown) in [(0, Some(KEY)), (1, Some(0)), (2, None), (3, None)] {
        let mut bench = Bench::keyed(level, 0);
        let read = |bench: &mut Bench| Some(M_KEY.get(&bench.ask(GET, PORT_INFO, 0, &[])?.1));
        assert_eq!(read(&mut bench), Some(KEY));
        bench.key = KEY | 1 << 63;
        assert_eq!(read(&mut bench), shown);
        assert_eq!(bench.field(M_KEY_VIOLATIONS), shown.is_none().into());
        assert_eq!(bench.poll().is_some(), shown.is_none());

        assert_eq!(bench.set(&[(LID, 6)]), None);
        assert_eq!(bench.field(LID), 5);
        assert_eq!(
            bench.field(M_KEY_VIOLATIONS),
            1 + u64::from(shown.is_none())
        );

        // The other port has no key, but is no way round this one's.
        bench.port = 2;
        assert_eq!(read(&mut bench), Some(0));
        let across = bench.ask(GET, PORT_INFO, 1, &[]);
        assert_eq!(across.map(|(_, info)| M_KEY.get(&info)), shown);
    }
}

#[test]
fn a_port_with_no_key_checks_none() {
    let mut bench = Bench::new();
    bench.change(&[(M_KEY_PROTECT_BITS, 2)]);
    bench.key = 1;
    bench.change(&[(LID, 6)]);
}

#[test]
fn violations_stop_at_the_top_and_are_cleared_with_the_key() {
    let mut bench = Bench::keyed(2, 0);
    let wrong = Bench::new().request(GET, NODE_INFO, 0, &[]);
    for _ in 0..0x1_0001 {
        let _ = bench.receive(&mut wrong.clone());
    }
    assert_eq!(bench.field(M_KEY_VIOLATIONS), 0xffff);
    bench.change(&[(M_KEY_VIOLATIONS, 0)]);
    assert_eq!(bench.field(M_KEY_VIOLATIONS), 0);
}

/// Whether a Get with this key is answered at this time.
fn answers(bench: &mut Bench, now: u64, key: u64) -> bool {
    (bench.now, bench.key) = (now, key);
    bench.ask(GET, NODE_INFO, 0, &[]).is_some()
}

#[test]
fn the_lease_runs_from_the_first_violation() {
    let mut bench = Bench::keyed(2, 60);
    // With the link down no trap is due, so the lease is all that there is to wake for.
    bench.change(&[(PORT_STATE, 1)]);
    assert!(!answers(&mut bench, 100_000, 0));
    assert!(!answers(&mut bench, 159_999, 0));
    assert_eq!(bench.agent.wake_at(), Some(Instant(160_000)));
    assert!(answers(&mut bench, 160_000, 0));
    assert_eq!(bench.board.phy(1).info.m_key_protect_bits().get(), 0);
    // The key can now be read, and is still needed for a Set.
    assert_eq!((bench.set(&[]), bench.field(M_KEY)), (None, KEY));
}

#[test]
fn the_key_stops_the_lease_and_a_period_of_zero_never_ends() {
    let mut bench = Bench::keyed(2, 60);
    assert!(!answers(&mut bench, 0, 0));
    assert!(answers(&mut bench, 59_999, KEY));
    assert!(!answers(&mut bench, 60_000, 0));

    let mut bench = Bench::keyed(2, 0);
    assert!(!answers(&mut bench, 0, 0));
    assert!(!answers(&mut bench, u64::MAX, 0));
}

#[test]
fn debug_output_has_no_key() {
    let mut bench = Bench::keyed(2, 0);
    answers(&mut bench, 0, 0xabab_abab_abab_abab);
    let text = format!("{:?}", bench.agent).to_lowercase();
    for secret in ["5ec2e7", "6210279", "abab", "171, 171"] {
        assert!(!text.contains(secret), "{text}");
    }
}

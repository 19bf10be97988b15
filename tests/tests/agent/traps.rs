//! Traps: what they say, when they are repeated, and what stops them.

use mad_core::{
    agent::{Event, Verdict},
    exchange::Instant,
    notice::Trap257_258,
    types::Lid,
};

use crate::bench::*;

fn number(trap: &Mad) -> u16 {
    u16::from_be_bytes([trap[68], trap[69]])
}

fn violate(bench: &mut Bench, key: u64) {
    bench.key = key;
    assert_eq!(bench.ask(SET, PORT_INFO, 0x8000_0001, &[]), None);
    bench.key = KEY;
}

fn repress(bench: &mut Bench, mut trap: Mad, key: u64) {
    trap[3] = 7;
    header::M_KEY.set(&mut trap, key);
    assert_eq!(bench.receive(&mut trap), Verdict::Silence);
}

/// Moves on to the next trap, if there is one.
fn next(bench: &mut Bench) -> Option<Mad> {
    bench.now = bench.now.max(bench.agent.wake_at()?.0);
    bench.poll()
}

#[test]
fn trap_256_names_the_first_offender_until_it_is_repressed() {
    let mut bench = Bench::keyed(0, 0);
    violate(&mut bench, 0xbad);
    let trap = bench.poll().unwrap();
    let mut expected = [0; 256];
    expected[..4].copy_from_slice(&[1, 1, 1, 5]);
    (expected[15], expected[17]) = (1, 2);
    let notice = [
        &[0x82, 0, 0, 1, 1, 0, 0, 5, 0, 0][..],
        &[0, 0, 0, 9, 0, 0, 2, 0, 0, 0x15, 0x80, 0, 0, 1],
        &0xbad_u64.to_be_bytes(),
    ];
    expected[64..96].copy_from_slice(&notice.concat());
    assert_eq!(trap, expected);

    violate(&mut bench, 0xbad2);
    assert_eq!(bench.poll(), None);
    assert_eq!(next(&mut bench), Some(trap));

    // Another id, another attribute, or the wrong key does not stop it.
    for (byte, key) in [(15, KEY), (17, KEY), (255, 0)] {
        let mut other = trap;
        other[byte] ^= 1;
        repress(&mut bench, other, key);
        assert_eq!(next(&mut bench), Some(trap));
    }
    assert_eq!(bench.field(M_KEY_VIOLATIONS), 3);
    repress(&mut bench, trap, KEY);
    assert_eq!(bench.agent.wake_at(), None);
}

#[test]
fn trap_256_gives_as_much_of_a_directed_route_as_fits() {
    for (hops, flags) in [(2, 0x82), (29, 0x80 | 29), (30, 0xc0 | 29), (63, 0xc0 | 29)] {
        let mut bench = Bench::keyed(2, 0);
        let mut mad = Bench::new().request(GET, NODE_INFO, 0, &[]);
        (mad[1], mad[6], mad[7]) = (0x81, hops, hops);
        mad[32..36].copy_from_slice(&[0, 7, 0xff, 0xff]);
        mad[193..].fill(4);
        assert_eq!(bench.receive(&mut mad), Verdict::Silence);
        let trap = bench.poll().unwrap();
        let mut path = [0; 30];
        path[1..=usize::from(hops.min(29))].fill(4);
        if let Some(last) = path.get_mut(usize::from(hops)) {
            *last = 1;
        }
        assert_eq!((trap[79], trap[97], &trap[98..128]), (7, flags, &path[..]));
    }
}

#[test]
fn traps_are_at_least_a_subnet_timeout_apart() {
    for power in 0..32 {
        let mut bench = Bench::keyed(0, 0);
        bench.change(&[(SUBNET_TIME_OUT, power)]);
        violate(&mut bench, 0);
        // Not even a repress lets the next one go sooner.
        let trap = bench.poll().unwrap();
        repress(&mut bench, trap, KEY);
        violate(&mut bench, 0);
        let Instant(due) = bench.agent.wake_at().unwrap();
        let least = (4096_u64 << power).div_ceil(1_000_000).max(100);
        assert!(
            (least..=least + least / 100).contains(&due),
            "{power}: {due}"
        );
        bench.now = due - 1;
        assert_eq!(bench.poll(), None);
        assert!(next(&mut bench).is_some());
    }
}

#[test]
fn a_trap_waits_for_the_port_to_be_active() {
    let mut bench = Bench::keyed(0, 0);
    bench.change(&[(PORT_STATE, 1)]);
    violate(&mut bench, 0);
    bench.board.phy(1).link = UP;
    for state in [3, 4] {
        assert_eq!((bench.poll(), bench.agent.wake_at()), (None, None));
        bench.change(&[(PORT_STATE, state)]);
    }
    assert!(bench.poll().is_some());
}

#[test]
fn a_late_repress_does_not_lose_newer_news() {
    let mut bench = Bench::keyed(0, 0);
    bench.board.abilities.mask.set_is_sm(true);
    let first = bench.poll().unwrap();
    let mask = (bench.field(CAPABILITY_MASK) as u32).to_be_bytes();
    assert_eq!((first[64], number(&first), first[77]), (0x84, 144, 5));
    assert_eq!((first[79], &first[80..84], first[85]), (0, &mask[..], 0));

    bench
        .agent
        .report(1, Event::NewDescription, &mut bench.board);
    bench.board.abilities.mask2.set_port_info_extended(true);
    repress(&mut bench, first, KEY);
    let second = next(&mut bench).unwrap();
    assert_eq!((second[79], &second[84..88]), (1, &[0, 0x21, 0, 2][..]));

    violate(&mut bench, 0);
    let numbers = [(); 4].map(|()| number(&next(&mut bench).unwrap()));
    assert_eq!(numbers, [256, 144, 256, 144]);
    repress(&mut bench, second, KEY);
    let numbers = [(); 2].map(|()| number(&next(&mut bench).unwrap()));
    assert_eq!(numbers, [256, 256]);
}

fn report(bench: &mut Bench, event: fn(Trap257_258) -> Event, destination: u16) {
    let mut packet = Trap257_258::new();
    packet.set_lidaddr1(Lid(9));
    packet.set_lidaddr2(Lid(destination));
    packet.set_key(0x8123);
    bench.agent.report(1, event(packet), &mut bench.board);
}

#[test]
fn traps_257_and_258_name_the_first_packet_and_take_turns_with_the_rest() {
    let mut bench = Bench::keyed(0, 0);
    for destination in [5, 6] {
        report(&mut bench, Event::PacketWithBadPKey, destination);
        report(&mut bench, Event::PacketWithBadQKey, destination);
    }
    violate(&mut bench, 0);
    let traps = [(); 3].map(|()| next(&mut bench).unwrap());
    assert_eq!(traps.each_ref().map(number), [256, 257, 258]);
    for trap in &traps[1..] {
        assert_eq!(
            (trap[64], &trap[76..84]),
            (0x82, &[0, 9, 0, 5, 0, 0, 0x81, 0x23][..])
        );
    }
    let counts = [P_KEY_VIOLATIONS, Q_KEY_VIOLATIONS].map(|field| bench.field(field));
    assert_eq!(counts, [2, 2]);
    repress(&mut bench, traps[1], KEY);
    let numbers = [(); 3].map(|()| number(&next(&mut bench).unwrap()));
    assert_eq!(numbers, [256, 258, 256]);
}

#[test]
fn a_manager_can_suppress_trap_257_for_multicast_alone() {
    let mut bench = Bench::new();
    let mask = &mut bench.board.abilities.mask;
    mask.set_multicast_p_key_trap_suppression(true);
    let suppression = Field {
        name: "MulticastPKeyTrapSuppressionEnabled",
        offset: 409,
        width: 2,
    };
    bench.change(&[(LID, 5), (MASTER_SM_LID, 1), (PORT_STATE, 3)]);
    bench.change(&[(PORT_STATE, 4), (suppression, 1)]);
    for (destination, is_sent) in [(0xc001, false), (5, true)] {
        report(&mut bench, Event::PacketWithBadPKey, destination);
        assert_eq!(next(&mut bench).is_some(), is_sent);
    }
    assert_eq!(bench.field(P_KEY_VIOLATIONS), 2);
}

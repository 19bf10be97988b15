//! Set(PortInfo), and how the states follow the link.

use mad_core::{
    agent::{Event, Link},
    exchange::Instant,
    port::{Capabilities, Rates, Speed, Width},
    types::NodeType,
};

use crate::{adapter::Adapter, bench::*};

#[test]
fn each_field_is_written_ignored_or_refused() {
    // What is written and then read. `None`: the Set is refused.
    let same = |field, value| (field, value, Some(value));
    let cases = [
        same(M_KEY, KEY),
        same(GID_PREFIX, 0xfec0 << 48),
        same(LID, 0xbfff),
        same(MASTER_SM_LID, 2),
        same(M_KEY_LEASE_PERIOD, 60),
        same(M_KEY_PROTECT_BITS, 3),
        same(LMC, 7),
        same(MASTER_SM_SL, 15),
        same(VL_HIGH_LIMIT, 255),
        same(INIT_TYPE_REPLY, 7),
        same(HOQ_LIFE, 18),
        same(SUBNET_TIME_OUT, 31),
        same(LOCAL_PHY_ERRORS, 8),
        same(OVERRUN_ERRORS, 9),
        same(LINK_DOWN_DEFAULT_STATE, 1),
        same(NEIGHBOR_MTU, 1),
        same(OPERATIONAL_VLS, 1),
        same(LINK_WIDTH_ENABLED, 2),
        same(LINK_SPEED_ENABLED, 5),
        same(LINK_SPEED_EXT_ENABLED, 2),
        same(LINK_SPEED_EXT_ENABLED, 30),
        (LINK_WIDTH_ENABLED, 0, Some(1)),
        (LINK_WIDTH_ENABLED, 255, Some(3)),
        (LINK_WIDTH_ENABLED, 7, None),
        (LINK_SPEED_ENABLED, 0, Some(1)),
        (LINK_SPEED_ENABLED, 15, Some(7)),
        (LINK_SPEED_ENABLED, 9, None),
        (LINK_SPEED_EXT_ENABLED, 0, Some(1)),
        (LINK_SPEED_EXT_ENABLED, 31, Some(3)),
        (LINK_SPEED_EXT_ENABLED, 4, None),
        (LINK_SPEED_EXT_ENABLED, 17, None),
        (LINK_DOWN_DEFAULT_STATE, 0, Some(2)),
        (LINK_DOWN_DEFAULT_STATE, 3, None),
        (OPERATIONAL_VLS, 0, Some(3)),
        (OPERATIONAL_VLS, 4, None),
        (NEIGHBOR_MTU, 0, None),
        (NEIGHBOR_MTU, 6, None),
        (LID, 0, None),
        (LID, 0xc000, None),
        (MASTER_SM_LID, 0, None),
        (MASTER_SM_LID, 0xffff, None),
    ];
    let prepared = || {
        let mut bench = Bench::new();
        bench.change(&[(LID, 5), (MASTER_SM_LID, 1), (LINK_WIDTH_ENABLED, 1)]);
        bench.change(&[(LINK_SPEED_ENABLED, 1), (LINK_SPEED_EXT_ENABLED, 1)]);
        (bench.info(), bench)
    };
    for (field, written, read) in cases {
        let (mut expected, mut bench) = prepared();
        // The second change shows that a refused Set changes nothing at all.
        let wanted = bench.wanted(&[(PORT_STATE, 3), (field, written)]);
        if let Some(value) = read {
            field.set(&mut expected, value);
            PORT_STATE.set(&mut expected, 3);
        }
        let status = if read.is_some() { 0 } else { INVALID };
        let reply = bench.ask(SET, PORT_INFO, 1 << 31, &wanted);
        assert_eq!(reply, Some((status, expected)), "{field:?} {written}");
        assert_eq!(bench.info(), expected);
        assert_eq!(bench.board.phy(1).info.as_bytes(), &expected);
    }
    let is_command = |field| [PORT_STATE, PORT_PHYSICAL_STATE].contains(field);
    let is_read_only =
        |field: &&'static Field| !is_command(field) && cases.iter().all(|case| case.0 != **field);
    for &field in ALL.iter().filter(is_read_only) {
        let (before, mut bench) = prepared();
        bench.change(&[(field, field.get(&before) ^ 1)]);
        assert_eq!(bench.info(), before, "{field:?}");
    }
}

#[test]
fn extended_speeds_count_only_when_the_modifier_announces_them() {
    let mut bench = Bench::new();
    for value in [1, 17] {
        let wanted = bench.wanted(&[(LINK_SPEED_EXT_ENABLED, value)]);
        assert_eq!(bench.ask(SET, PORT_INFO, 1, &wanted).unwrap().0, 0);
        assert_eq!(bench.field(LINK_SPEED_EXT_ENABLED), 3);
    }
}

#[test]
fn every_width_and_speed_is_shown_with_the_capabilities_that_it_needs() {
    let mut board = Adapter::new(NodeType::CA, 0x1000, "fast");
    (board.abilities.widths, board.abilities.speeds) = (Width::ALL, Speed::ALL);
    let mut bench = Bench::with(board);
    assert_eq!(bench.field(CAPABILITY_MASK) & 0xc000, 0xc000);
    assert_eq!(
        bench.field(CAPABILITY_MASK2),
        1 << 4 | 1 << 5 | 1 << 10 | 3 << 11
    );
    for (&width, &speed) in Width::ALL.iter().cycle().zip(Speed::ALL) {
        bench.board.phy(1).link = Link::Up(width, speed);
        bench.poll();
        let info = bench.agent.port_info(1).unwrap();
        let rates = Rates::new(info, Capabilities::of(info), None);
        let shown = if speed == Speed::Fdr10 {
            Speed::Qdr
        } else {
            speed
        };
        assert_eq!((rates.width, rates.speed), (Some(width), Some(shown)));
    }
    for (value, status) in [(7, 0), (0, 0), (1, 0), (2, INVALID)] {
        assert_eq!(bench.set(&[(LINK_SPEED_EXT_ENABLED2, value)]), Some(status));
        assert_eq!(bench.field(LINK_SPEED_EXT_ENABLED2), 1);
    }
}

#[test]
fn only_legal_transitions_are_made() {
    let states = |bench: &Bench| (bench.field(PORT_STATE), bench.field(PORT_PHYSICAL_STATE));
    let starts: [&[(Field, u64)]; 5] = [
        &[],
        &[(PORT_STATE, 3)],
        &[(PORT_STATE, 3), (PORT_STATE, 4)],
        &[(PORT_PHYSICAL_STATE, 2)],
        &[(PORT_PHYSICAL_STATE, 3)],
    ];
    for steps in starts {
        for (state, physical) in (0..256).map(|both| (both >> 4, both & 15)) {
            let mut bench = Bench::new();
            bench.change(&[(LINK_DOWN_DEFAULT_STATE, 1)]);
            steps.iter().for_each(|&step| bench.change(&[step]));
            bench.poll();
            let (before, restarts) = (states(&bench), bench.board.phy(1).restarts);
            let (status, after, has_restarted) = match (before, state, physical) {
                (_, 0, 0) | ((_, 3), 1, 0) => (0, before, false),
                ((2, _), 3, 0) | ((3, _), 4, 0) => (0, (state, 5), false),
                (_, 1, 0) => (0, (1, 1), true),
                (_, 0 | 1, 1..=3) => (0, (1, physical), true),
                _ => (INVALID, before, false),
            };
            let result = bench.set(&[(PORT_STATE, state), (PORT_PHYSICAL_STATE, physical)]);
            let case = format!("{before:?} to {state} and {physical}");
            assert_eq!((result, states(&bench)), (Some(status), after), "{case}");
            // The board is told only after the reply could be sent.
            assert_eq!(bench.board.phy(1).restarts, restarts);
            assert_eq!(bench.agent.wake_at(), has_restarted.then_some(Instant(0)));
            bench.poll();
            assert_eq!(bench.board.phy(1).restarts - restarts, has_restarted.into());
            assert_eq!(states(&bench), after, "{case}");
        }
    }
}

#[test]
fn the_state_follows_the_link_and_the_settings_outlast_it() {
    let mut bench = Bench::keyed(0, 0);
    for (link, state, physical) in [
        (Link::Recovering, 4, 6),
        (UP, 4, 5),
        (Link::Polling, 1, 2),
        (Link::Training, 1, 4),
        (UP, 2, 5),
        (Link::Recovering, 1, 6),
        (UP, 2, 5),
    ] {
        bench.board.phy(1).link = link;
        let (_, info) = bench.ask(GET, PORT_INFO, 0, &[]).unwrap();
        let read = [PORT_STATE, PORT_PHYSICAL_STATE, LID].map(|field| field.get(&info));
        assert_eq!(read, [state, physical, 5], "{link:?}");
        assert_eq!(
            u64::from(bench.board.phy(1).info.port_state().bits()),
            state
        );
    }
    for state in [2, 4] {
        bench.agent.report(1, Event::Data, &mut bench.board);
        assert_eq!(bench.field(PORT_STATE), state);
        bench.set(&[(PORT_STATE, 3)]);
    }
}

#[test]
fn violation_counters_can_only_be_cleared() {
    let mut bench = Bench::new();
    for event in [Event::BadPKey, Event::BadQKey, Event::BadQKey] {
        for port in 0..4 {
            bench.agent.report(port, event, &mut bench.board);
        }
    }
    let counts =
        |bench: &Bench| [P_KEY_VIOLATIONS, Q_KEY_VIOLATIONS].map(|field| bench.field(field));
    bench.change(&[(P_KEY_VIOLATIONS, 9), (Q_KEY_VIOLATIONS, 9)]);
    assert_eq!(counts(&bench), [1, 2]);
    bench.change(&[(P_KEY_VIOLATIONS, 0)]);
    assert_eq!(counts(&bench), [0, 2]);
    bench.change(&[(Q_KEY_VIOLATIONS, 0)]);
    assert_eq!(counts(&bench), [0, 0]);
}

#[test]
fn client_reregister_is_passed_on_and_echoed_once() {
    let mut bench = Bench::new();
    let wanted = bench.wanted(&[(CLIENT_REREGISTER, 1)]);
    for (method, echo) in [(SET, 1), (GET, 0)] {
        let (_, reply) = bench.ask(method, PORT_INFO, 0, &wanted).unwrap();
        assert_eq!(
            (CLIENT_REREGISTER.get(&reply), bench.board.reregistrations),
            (echo, 1)
        );
    }
    bench.board.abilities.mask.set_client_reregistration(false);
    bench.change(&[(CLIENT_REREGISTER, 1)]);
    assert_eq!(bench.board.reregistrations, 1);
}

#[test]
fn a_board_can_start_with_a_saved_key_and_a_disabled_port() {
    let mut board = Adapter::new(NodeType::CA, 0x1000, "saved");
    board.at_power_on = |info| {
        M_KEY.set(info.as_mut_bytes(), KEY);
        PORT_PHYSICAL_STATE.set(info.as_mut_bytes(), 3);
    };
    let mut agent = mad_core::agent::Agent::<1>::new();
    agent.poll(Instant(0), &mut [0; 256], &mut board);
    assert_eq!(board.phy(1).link, Link::Disabled);
    assert_eq!(agent.port_info(1).unwrap().m_key().0, KEY);
}

//! The switch's agent, request by request.

use mad_core::{
    agent::{INVALID, UNSUPPORTED},
    exchange::Instant,
    smp::*,
    types::*,
};

use crate::switch::Switch;

const KEY: Key = Key(0x5ec2e7);

fn ask<A: SmpAttribute>(switch: &mut Switch, mut smp: SmpLidRouted, key: Key) -> (Status, A) {
    smp.set_m_key(key);
    let status = switch.serve(Instant(0), 1, &mut smp).expect("an answer");
    (status, *A::of(smp.smp_data()))
}

fn get(switch: &mut Switch, port: u8, key: Key) -> PortInfo {
    let get = SmpLidRouted::get::<PortInfo>(1, PortInfoModifier::port(port));
    ask(switch, get, key).1
}

fn set(switch: &mut Switch, port: u8, change: impl Fn(&mut PortInfo)) -> (Status, PortInfo) {
    let mut info = get(switch, port, KEY);
    info.clear_commands();
    change(&mut info);
    let set = SmpLidRouted::set(1, PortInfoModifier::port(port), &info);
    ask(switch, set, KEY)
}

#[test]
fn at_level_1_no_port_shows_the_m_key_to_a_get_without_it() {
    let mut switch = Switch::new();
    for port in [0, 2] {
        let (status, _) = set(&mut switch, port, |info| {
            info.set_m_key(KEY);
            info.set_m_key_protect_bits(Uint::truncate(1));
        });
        assert_eq!(status, Status::OK);
        assert_eq!(get(&mut switch, port, Key(0)).m_key(), Key(0));
    }
    assert_eq!(get(&mut switch, 0, KEY).m_key(), KEY);
    assert_eq!(get(&mut switch, 2, KEY).m_key(), Key(0));
}

#[test]
fn a_set_of_partition_enforcement_is_kept() {
    let mut switch = Switch::new();
    let (status, _) = set(&mut switch, 2, |info| {
        info.set_partition_enforcement_inbound(true);
        info.set_partition_enforcement_outbound(true);
        info.set_vl_stall_count(Uint::truncate(7));
    });
    let info = get(&mut switch, 2, KEY);
    assert_eq!((status, info.vl_stall_count().get()), (Status::OK, 7));
    assert!(info.partition_enforcement_inbound() && info.partition_enforcement_outbound());
}

#[test]
fn a_set_of_what_a_port_lacks_is_refused_whole() {
    type Edit = fn(&mut PortInfo);
    let changes: [(u8, Edit); 4] = [
        (2, |info| info.set_filter_raw_inbound(true)),
        (2, |info| info.set_filter_raw_outbound(true)),
        (0, |info| info.set_lmc(Uint::truncate(1))),
        (0, |info| info.set_port_state(PortState::DOWN)),
    ];
    for (port, change) in changes {
        let mut switch = Switch::new();
        let before = get(&mut switch, port, KEY);
        let reply = set(&mut switch, port, |info| {
            info.set_vl_high_limit(9);
            change(info);
        });
        assert_eq!(reply, (INVALID, before));
    }
}

#[test]
fn a_set_changes_nothing_that_is_read_only() {
    let mut switch = Switch::new();
    let name = NodeDescription::from_text(b"other").unwrap();
    let (status, _): (_, NodeDescription) = ask(&mut switch, SmpLidRouted::set(1, (), &name), KEY);
    assert_eq!(status, UNSUPPORTED);

    for (top, expected) in [(1023, Status::OK), (1024, INVALID)] {
        let mut wanted = SwitchInfo::new();
        wanted.set_linear_fdb_top(Lid(top));
        let (status, info): (_, SwitchInfo) =
            ask(&mut switch, SmpLidRouted::set(1, (), &wanted), KEY);
        let shown = (info.linear_fdb_cap(), info.linear_fdb_top());
        assert_eq!((status, shown), (expected, (1024, Lid(1023))));
    }
}

#[test]
fn a_set_of_a_block_that_the_switch_lacks_is_refused() {
    for (id, good, bad) in [
        (id::P_KEY_TABLE, 8 << 16, [9 << 16, 1]),
        (id::SL_TO_VL_MAPPING_TABLE, 0x808, [0x809, 0x1_0101]),
        (id::VL_ARBITRATION_TABLE, 0x3_0008, [0x3_0009, 0x4_0001]),
        (id::MULTICAST_FORWARDING_TABLE, 1, [2, 1 << 28]),
    ] {
        for (modifier, expected) in [(good, Status::OK), (bad[0], INVALID), (bad[1], INVALID)] {
            let mut set = SmpLidRouted::set(1, Default::default(), &PKeyTable::new());
            set.set_attribute_id(id);
            set.set_attribute_modifier(modifier);
            let (status, _): (_, PKeyTable) = ask(&mut Switch::new(), set, KEY);
            assert_eq!(status, expected, "{id:?} {modifier:#x}");
        }
    }
}

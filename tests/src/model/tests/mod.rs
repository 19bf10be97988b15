//! The model is the judge of other tests, so its own strictness is tested here.

mod counters;
mod hosts;

use super::scenes::incumbent::{self, H1, H2, H3, S1, S2};
use super::wire::{self, Field, header, node_info, port_info::*};
use super::*;

const OWN: PortId = H1.port(1);

fn get(fabric: &mut Fabric, attribute: u16, modifier: u32, hops: &[u8]) -> Option<[u8; 256]> {
    let request = wire::directed(wire::GET, attribute, modifier, hops);
    fabric
        .transmit(OWN, wire::PERMISSIVE, &request)
        .map(|reply| reply.mad)
}

fn guid_at_lid(fabric: &mut Fabric, lid: u16) -> Option<u64> {
    let request = wire::request(wire::CLASS_LID_ROUTED, wire::GET, wire::NODE_INFO, 0);
    fabric
        .transmit(OWN, lid, &request)
        .map(|reply| node_info::PORT_GUID.get(&reply.mad[64..]))
}

/// Gets, alters and sets PortInfo, and returns the Set's fate.
fn set(fabric: &mut Fabric, modifier: u32, hops: &[u8], fields: &[(Field, u64)]) -> Fate {
    let old = get(fabric, wire::PORT_INFO, modifier, hops).expect("a reply to the Get");
    let mut request = wire::directed(wire::SET, wire::PORT_INFO, modifier, hops);
    request[64..128].copy_from_slice(&old[64..128]);
    for (field, value) in [(PORT_STATE, 0), (PORT_PHYSICAL_STATE, 0)]
        .iter()
        .chain(fields)
    {
        field.set(&mut request[64..], *value);
    }
    fabric.transmit(OWN, wire::PERMISSIVE, &request);
    fabric.log.last().expect("a record").fate
}

#[test]
fn port_info_fields_tile_the_attribute() {
    let end = ALL.iter().fold(0, |at, field| {
        assert_eq!(field.offset, at, "{}", field.name);
        at + field.width
    });
    assert_eq!(end, 512);
}

#[test]
fn only_switches_forward() {
    let fabric = &mut incumbent::unmanaged().fabric;
    let reply = get(fabric, wire::NODE_INFO, 0, &[1, 3, 4]).unwrap();
    assert_eq!(node_info::PORT_GUID.get(&reply[64..]), fabric[H3].guid + 2);
    assert_eq!(reply[wire::FIRST_RETURN_HOP..][..3], [1, 1, 2]);
    for dead in [
        &[1, 3, 4, 1][..],
        &[1, 2, 1],
        &[2],
        &[1, 0],
        &[1, 5],
        &[1, 9],
    ] {
        assert_eq!(get(fabric, wire::NODE_INFO, 0, dead), None, "{dead:?}");
    }
}

#[test]
fn lids_follow_the_last_sweep() {
    assert_eq!(guid_at_lid(&mut incumbent::unmanaged().fabric, 2), None);
    let fabric = &mut incumbent::managed().fabric;
    let ends = [
        S1.port(0),
        S2.port(0),
        OWN,
        H1.port(2),
        H2.port(1),
        H3.port(1),
        H3.port(2),
    ];
    for (lid, end) in (2..).zip(ends) {
        assert_eq!(
            guid_at_lid(fabric, lid),
            Some(fabric[end].guid),
            "LID {lid}"
        );
    }
    let table = get(fabric, wire::FORWARDING_TABLE, 0, &[1]).unwrap();
    assert_eq!(table[64..74], [255, 4, 0, 3, 1, 2, 3, 3, 3, 255]);
    fabric.move_cable(S2.port(2), S2.port(7));
    assert_eq!(guid_at_lid(fabric, 6), None);
    fabric.settle();
    assert_eq!(guid_at_lid(fabric, 6), Some(fabric[H2.port(1)].guid));
}

#[test]
fn a_route_can_begin_by_lid() {
    let fabric = &mut incumbent::managed().fabric;
    let mut request = wire::directed(wire::GET, wire::NODE_INFO, 0, &[2]);
    header::DR_SLID.set(&mut request, 4);
    let reply = fabric.transmit(OWN, 3, &request).unwrap();
    assert_eq!(node_info::NODE_GUID.get(&reply.mad[64..]), fabric[H2].guid);
    header::DR_SLID.set(&mut request, 5);
    assert!(
        fabric.transmit(OWN, 3, &request).is_none(),
        "the reply goes to the other port"
    );
}

#[test]
fn extended_speeds_need_the_modifier_bit_and_a_training() {
    let fabric = &mut incumbent::managed().fabric;
    let port = S2.port(2);
    let slow = [(LINK_SPEED_EXT_ENABLED, 1)];
    assert_eq!(set(fabric, 2, &[1, 3], &slow), Fate::Answered(0));
    assert_eq!(fabric[port].enabled_speeds(), Speed::Edr.and_below());
    set(fabric, 1 << 31 | 2, &[1, 3], &slow);
    assert_eq!(fabric[port].speed(), Speed::Edr);
    set(fabric, 2, &[1, 3], &[(PORT_PHYSICAL_STATE, 2)]);
    assert_eq!(
        (fabric[port].phys(), fabric[H2.port(1)].state()),
        (Phys::Polling, State::Down)
    );
    fabric.settle();
    assert_eq!(
        (fabric[port].speed(), fabric[port].state()),
        (Speed::Fdr, State::Active)
    );
}

#[test]
fn a_cable_that_lacks_the_speed_keeps_the_link_down_or_slow() {
    for (steps_down, phys) in [(false, Phys::Polling), (true, Phys::LinkUp)] {
        let fabric = &mut incumbent::managed().fabric;
        let cable = Cable {
            speeds: Speed::Qdr.and_below(),
            steps_down,
            ..Cable::default()
        };
        fabric.set_cable(H2.port(1), cable);
        fabric.retrain(H2.port(1));
        fabric.settle();
        assert_eq!(fabric[S2.port(2)].phys(), phys);
        assert_eq!(fabric[S2.port(2)].speed() == Speed::Qdr, steps_down);
    }
}

#[test]
fn values_that_were_only_read_back_are_refused() {
    let fabric = &mut incumbent::managed().fabric;
    for bad in [
        (PORT_STATE, 4),
        (PORT_STATE, 2),
        (PORT_PHYSICAL_STATE, 5),
        (NEIGHBOR_MTU, 0),
        (LINK_WIDTH_ENABLED, 8),
    ] {
        assert_eq!(
            set(fabric, 2, &[1, 3], &[bad]),
            Fate::Answered(wire::BAD_VALUE),
            "{bad:?}"
        );
    }
}

#[test]
fn disabling_the_arrival_port_loses_the_reply() {
    let fabric = &mut incumbent::managed().fabric;
    assert_eq!(
        set(fabric, 1, &[1, 3], &[(PORT_PHYSICAL_STATE, 3)]),
        Fate::ReplyLost
    );
    assert_eq!(fabric[S2.port(1)].phys(), Phys::Disabled);
}

#[test]
fn each_lid_rule_treats_lid_zero_differently() {
    for (rule, status, phys) in [
        (LidRule::Accepts, 0, Phys::Disabled),
        (LidRule::Complains, wire::BAD_VALUE, Phys::Disabled),
        (LidRule::Insists, wire::BAD_VALUE, Phys::LinkUp),
    ] {
        let fabric = &mut incumbent::unmanaged().fabric;
        fabric[H1].quirks.lid_rule = rule;
        assert_eq!(
            set(fabric, 1, &[], &[(PORT_PHYSICAL_STATE, 3)]),
            Fate::Answered(status)
        );
        assert_eq!(fabric[OWN].phys(), phys);
    }
}

#[test]
fn m_key_levels() {
    let fabric = &mut incumbent::managed().fabric;
    fabric[S1.port(0)].set(M_KEY, 0x55);
    assert_eq!(set(fabric, 3, &[1], &[]), Fate::WrongKey);
    for (level, shown) in [(0, Some(0x55)), (1, Some(0)), (2, None)] {
        fabric[S1.port(0)].set(M_KEY_PROTECT_BITS, level);
        let reply = get(fabric, wire::PORT_INFO, 0, &[1]);
        assert_eq!(reply.map(|mad| M_KEY.get(&mad[64..])), shown);
    }
    assert_eq!(fabric[S1.port(0)].get(M_KEY_VIOLATIONS), 2);
}

#[test]
fn the_sa_honours_the_component_mask() {
    let fabric = &mut incumbent::managed().fabric;
    let mut ask = |mask: u64, guid: u64| {
        let mut request = wire::request(wire::CLASS_SA, wire::GET, wire::NODE_RECORD, 0);
        header::SA_COMPONENT_MASK.set(&mut request, mask);
        node_info::NODE_GUID.set(&mut request[60..], guid);
        node_info::PORT_GUID.set(&mut request[60..], guid);
        let reply = fabric.transmit(OWN, 1, &request).unwrap().mad;
        (header::STATUS.get(&reply), reply[57])
    };
    assert_eq!(ask(1 << 8, 0x0002_c903_0000_3002), (0, 8));
    assert_eq!(ask(1 << 7, 0x0002_c903_0000_3002), (0x0300, 0));
    assert_eq!(ask(1 << 7, 0x0002_c903_0000_3000), (0x0400, 0));
}

#[test]
fn sparing_loss_lets_every_third_try_through() {
    let fabric = &mut incumbent::managed().fabric;
    fabric.lose_randomly(Loss {
        seed: 1,
        percent: 100,
        spares_third_try: true,
    });
    let answered = [(); 6].map(|()| get(fabric, wire::NODE_INFO, 0, &[1]).is_some());
    assert_eq!(answered, [false, false, true, false, false, true]);
}

#[test]
fn a_hook_runs_before_its_request_is_routed() {
    let fabric = &mut incumbent::managed().fabric;
    fabric.before_mad(1, |fabric| fabric.pull(S1.port(3)));
    let answered = [(); 2].map(|()| get(fabric, wire::NODE_INFO, 0, &[1, 3]).is_some());
    assert_eq!(answered, [true, false]);
}

#[test]
fn sysfs_has_the_kernels_formats() {
    scenes::pr847::stranded().run_with(|system| {
        for (path, expected) in [
            (
                c"/sys/class/infiniband/mlx4_0/ports/1/phys_state",
                "3: Disabled\n",
            ),
            (c"/sys/class/infiniband/mlx4_0/ports/1/lid", "0x26\n"),
            (
                c"/sys/class/infiniband/mlx4_0/ports/2/rate",
                "56 Gb/sec (4X FDR)\n",
            ),
            (
                c"/sys/class/infiniband/mlx4_0/node_guid",
                "f452:1403:007b:e0e0\n",
            ),
            (c"/sys/class/infiniband_mad/umad1/dev", "231:1\n"),
        ] {
            let mut buffer = [0; 64];
            let length = system.read_attribute(path, &mut buffer).unwrap();
            assert_eq!(&buffer[..length], expected.as_bytes());
        }
        0
    });
}

#[test]
fn a_busy_or_rejecting_node_does_nothing() {
    let fabric = &mut incumbent::managed().fabric;
    let (before, disable) = (fabric.snapshot(), [(PORT_PHYSICAL_STATE, 3)]);
    fabric.before(Record::is_set, |fabric| fabric.busy_for(S1, 50));
    assert_eq!(set(fabric, 3, &[1], &disable), Fate::Answered(wire::BUSY));
    fabric.advance_to(50);
    fabric[S1].quirks.set_rule = SetRule::RejectsWhileDown;
    assert_eq!(
        set(fabric, 7, &[1], &disable),
        Fate::Answered(wire::BAD_VALUE)
    );
    assert_eq!(before.changes(fabric), []);
    assert_eq!(set(fabric, 3, &[1], &disable), Fate::Answered(0));
}

#[test]
fn an_effect_shows_a_retrain_that_lags_and_a_link_can_stick() {
    let fabric = &mut incumbent::managed().fabric;
    fabric[S1].quirks.lag_ms = 500;
    set(
        fabric,
        3,
        &[1],
        &[(PORT_PHYSICAL_STATE, 2), (NEIGHBOR_MTU, 1)],
    );
    let effect = fabric.log.last().unwrap().effect.clone().unwrap();
    assert_eq!(effect.changes(), ["NEIGHBOR_MTU", "RETRAINED"]);
    assert!(fabric[S1.port(3)].is_up());
    fabric.stick_in_training(S1.port(3));
    fabric.settle();
    assert_eq!(fabric[S2.port(1)].phys(), Phys::Training);
}

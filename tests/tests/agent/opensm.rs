//! Real OpenSM manages the agents, and runs on one.

use std::{
    io::{self, BufRead, BufReader},
    net::UdpSocket,
    process::Command,
};

use ibps_tests::ibsim::{Running, built, field, ibps_binary};
use mad_core::{
    agent::Event,
    types::{Key, Mtu, VirtualLanes},
};

use crate::{
    fabric::Node,
    subnet::{Subnet, TARGET},
};

const NO_ERRORS: [&str; 0] = [];
const KEYED: &str = "m_key 0x5ec2e7\nm_key_protection_level 2";

/// Waits until `target` has no trap left to repeat.
fn await_repress(subnet: &Subnet) {
    subnet.await_that("repress", || {
        subnet.fabric().node("target").agent.wake_at().is_none()
    });
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn it_brings_adapters_and_a_router_to_active_with_no_error() {
    let mut subnet = Subnet::new();
    subnet.start_opensm("");
    assert!(subnet.is_active(), "{}", subnet.log());
    assert_eq!(subnet.errors(), NO_ERRORS);
    assert_eq!(subnet.fabric().node("target").board.reregistrations, 2);

    // What OpenSM made of it, from its own records.
    let record = subnet.ok("saquery", &format!("NR {}", subnet.lid("target", 2)));
    for line in ["0x0200000000000402", "Channel Adapter", "...target"] {
        assert!(record.contains(line), "{line} in {record}");
    }
    let record = subnet.ok("saquery", &format!("NR {}", subnet.lid("router", 1)));
    assert!(record.contains("...Router"), "{record}");
    // SMInfo is passed on to the manager, by either kind of route.
    for route in ["", "-D 0,1,1"] {
        assert!(subnet.ok("sminfo", route).contains("SMINFO_MASTER"));
    }
    assert_eq!(subnet.errors(), NO_ERRORS);
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn it_programs_partitions_lanes_and_several_lids() {
    let mut subnet = Subnet::new();
    // More than one block of P_Keys.
    let partitions: String = (1..=40)
        .map(|key| format!("p{key}={key:#x} : ALL_CAS=full ;\n"))
        .collect();
    subnet.write(
        "partitions",
        &partitions.replace("ALL_CAS", "0x0200000000000401"),
    );
    subnet.start_opensm(
        "partition_config_file partitions\nlmc 2\nqos TRUE\nqos_high_limit 7\n\
         qos_sl2vl 3,2,1,0,3,2,1,0,3,2,1,0,3,2,1,15\n\
         qos_vlarb_low 1:11,2:22\nqos_vlarb_high 3:33",
    );
    assert!(subnet.is_active(), "{}", subnet.log());
    assert_eq!(subnet.errors(), NO_ERRORS);

    let lid = subnet.lid("target", 1);
    let keys = subnet.ok("smpquery", &format!("pkeys {lid}"));
    for key in 1..=40 {
        assert!(keys.contains(&format!("{:#06x}", 0x8000 | key)), "{keys}");
    }
    assert!(keys.contains("64 pkeys capacity"), "{keys}");
    let lanes = subnet.ok("smpquery", &format!("sl2vl {lid}"));
    assert!(
        lanes.contains("| 3| 2| 1| 0| 3| 2| 1| 0| 3| 2| 1| 0| 3| 2| 1|15|"),
        "{lanes}"
    );
    let weights = subnet
        .ok("smpquery", &format!("vlarb {lid}"))
        .replace(' ', "");
    for row in [
        "LowCap40HighCap8",
        "VL:|0x1|0x2|",
        "WEIGHT:|0xB|0x16|",
        "WEIGHT:|0x21|",
    ] {
        assert!(weights.contains(row), "{row} in {weights}");
    }
    let port = subnet.ok("smpquery", &format!("portinfo {lid}"));
    assert_eq!(
        (field(&port, "LMC"), field(&port, "VLHighLimit")),
        ("2", "7")
    );

    // The data path was given the same: here, the high-priority table.
    let tables = subnet.fabric().node("target").board.tables.clone();
    let is_high =
        |(port, block, bytes): &(_, _, Vec<u8>)| (*port, *block, &bytes[..2]) == (1, 3, &[3, 33]);
    assert!(tables.iter().any(is_high), "{tables:?}");
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn it_settles_a_smaller_mtu_and_fewer_lanes_by_retraining() {
    let mut subnet = Subnet::new();
    subnet.fabric().node("target").board.abilities.lanes = VirtualLanes::VL0_7;
    for phy in &mut subnet.fabric().switch.phys[3..=4] {
        phy.info.set_mtu_cap(Mtu::BYTES_2048);
        phy.info.set_neighbor_mtu(Mtu::BYTES_2048);
    }
    subnet.start_opensm("");
    assert!(subnet.is_active(), "{}", subnet.log());
    assert_eq!(subnet.errors(), NO_ERRORS);
    let port = subnet.ok("smpquery", &format!("-D portinfo {TARGET}"));
    assert_eq!(
        (field(&port, "NeighborMTU"), field(&port, "OperVLs")),
        ("2048", "VL0-3")
    );
    assert_eq!(subnet.fabric().node("target").board.phy(1).restarts, 2);
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn a_wrong_m_key_reaches_it_as_trap_256() {
    let mut subnet = Subnet::new();
    // At this level it also logs what is in a notice.
    subnet.start_opensm(&format!("{KEYED}\nlog_flags 0x07"));
    assert!(subnet.is_active(), "{}", subnet.log());
    assert_eq!(subnet.errors(), NO_ERRORS);
    assert_eq!(subnet.fabric().port("target", 1).m_key(), Key(0x5ec2e7));

    let refused = subnet.run("smpquery", &format!("-y 0xbad -D portinfo {TARGET} 1"));
    assert_eq!(refused.code, Some(255), "{refused:?}");
    let lid = subnet.lid("target", 1);
    subnet.await_log(&format!(
        "num:256 (Bad M_Key) Producer:1 (Channel Adapter) from LID:{lid} "
    ));
    await_repress(&subnet);
    let notice = format!(
        "\"Bad M_Key\" from LID {lid}, GUID 0x0200000000000401, Method 0x1, Attribute 0x15, \
         AttrMod 0x1, M_Key 0x0000000000000bad"
    );
    subnet.await_log(&notice);
    // It came in by the switch's port 2, and the adapter's port 1.
    subnet.await_log("Path = 0,2,1\n");
    let errors = subnet.errors();
    assert!(
        errors.iter().all(|line| line.contains("num:256")),
        "{errors:?}"
    );

    let port = subnet.ok("smpquery", &format!("-y 0x5ec2e7 portinfo {lid}"));
    assert_ne!(field(&port, "MkeyViolations"), "0");
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn trap_144_makes_it_read_a_new_description_and_new_capabilities() {
    let mut subnet = Subnet::new();
    subnet.start_opensm("sweep_interval 0");
    let lid = subnet.lid("target", 1);
    {
        let mut fabric = subnet.fabric();
        let Node { agent, board, .. } = fabric.node("target");
        board.description = "renamed".into();
        agent.report(1, Event::NewDescription, board);
    }
    subnet.await_log("Trap 144 Node description update");
    subnet.await_that("new name", || {
        subnet
            .ok("saquery", &format!("NR {lid}"))
            .contains("...renamed")
    });

    subnet
        .fabric()
        .node("target")
        .board
        .abilities
        .mask
        .set_device_management(true);
    subnet.await_that("new mask", || {
        subnet
            .ok("saquery", &format!("PIR {lid}/1"))
            .contains("IsDeviceManagementSupported")
    });
    await_repress(&subnet);
    let errors = subnet.errors();
    assert!(
        errors.iter().all(|line| line.contains("num:144")),
        "{errors:?}"
    );
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn it_activates_a_port_again_after_ibps_resets_it() {
    let mut subnet = Subnet::new();
    subnet.start_opensm("sweep_interval 1");
    subnet.ok(
        ibps_binary(),
        "-G 0x0200000000000401 1 reset --until active",
    );
    assert!(subnet.is_active());
    assert_eq!(subnet.fabric().node("target").board.phy(1).restarts, 2);
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn the_lease_unlocks_a_port_whose_manager_has_died() {
    let mut subnet = Subnet::new();
    subnet.start_opensm(&format!("{KEYED}\nm_key_lease_period 1\nsweep_interval 0"));
    subnet.stop_opensm();
    let query = format!("-K -D portinfo {TARGET}");
    assert_eq!(
        subnet.fabric().port("target", 1).m_key_protect_bits().get(),
        2
    );
    subnet.await_that("answer", || subnet.run("smpquery", &query).code == Some(0));
    let port = subnet.ok("smpquery", &query);
    assert_eq!(
        (field(&port, "Mkey"), field(&port, "ProtectBits")),
        ("0x00000000005ec2e7", "0")
    );
    assert_ne!(field(&port, "MkeyViolations"), "0");
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn the_example_is_a_working_agent_of_under_60_lines() {
    assert!(
        include_str!("../../../mad-core/examples/agent.rs")
            .lines()
            .count()
            < 60
    );
    let (output, input) = io::pipe().unwrap();
    let program = built(&["--package", "mad-core", "--example", "agent"]);
    let _example = Running::spawn(Command::new(program).stdout(input));
    let address = BufReader::new(output).lines().next().unwrap().unwrap();
    let cable = UdpSocket::bind("127.0.0.1:0").unwrap();
    cable.connect(address).unwrap();

    let mut subnet = Subnet::new();
    subnet.fabric().plug_in_example(cable);
    subnet.start_opensm(KEYED);
    assert_eq!(subnet.errors(), NO_ERRORS);
    let port = subnet.ok("smpquery", "-t 60000 -y 0x5ec2e7 -D portinfo 0,1,6");
    assert_eq!(field(&port, "LinkState"), "Active");

    let lid = field(&port, "Lid");
    assert_ne!(
        subnet
            .run("smpquery", &format!("-t 100 nodedesc {lid}"))
            .code,
        Some(0)
    );
    subnet.await_log(&format!(
        "num:256 (Bad M_Key) Producer:1 (Channel Adapter) from LID:{lid} "
    ));
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn it_reads_and_represses_traps_257_and_258() {
    let mut subnet = Subnet::new();
    subnet.start_opensm("");
    let mut packet = mad_core::notice::Trap257_258::new();
    packet.set_lidaddr1(mad_core::types::Lid(77));
    packet.set_key(0x8123);
    for (event, logged) in [
        (Event::PacketWithBadPKey(packet), "num:257"),
        (Event::PacketWithBadQKey(packet), "num:258"),
    ] {
        {
            let mut fabric = subnet.fabric();
            let Node { agent, board, .. } = fabric.node("target");
            agent.report(1, event, board);
        }
        subnet.await_log(logged);
        await_repress(&subnet);
    }
    subnet.await_log("0x8123");
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn it_has_the_switch_enforce_partitions() {
    let info = Subnet::configured().fabric().switch.phys[3].info;
    assert!(info.partition_enforcement_inbound() && info.partition_enforcement_outbound());
}

//! Debian's tools and ibps read and change the agent's ports.

use ibps_tests::ibsim::{field, ibps_binary};
use mad_core::{
    agent::Link,
    port::{Speed, Width},
    types::{Key, Lid},
};

use crate::subnet::{Subnet, TARGET};

#[track_caller]
fn assert_fields(text: &str, expected: &[(&str, &str)]) {
    for &(name, value) in expected {
        assert_eq!(field(text, name), value, "{name} in {text}");
    }
}

fn link(subnet: &Subnet) -> Link {
    let mut fabric = subnet.fabric();
    fabric.tick();
    fabric.node("target").board.phy(1).link
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn smpquery_reads_it_by_every_kind_of_route() {
    let subnet = Subnet::configured();
    let (lid, switch) = (subnet.lid("target", 2), subnet.fabric().switch.lid());
    for route in [
        "-D {} 0,1,4".into(),
        format!("{{}} {lid}"),
        format!("-c {{}} {switch} 0,4"),
    ] {
        let query = |attribute| subnet.ok("smpquery", &route.replace("{}", attribute));
        assert!(query("nodedesc").ends_with("...target\n"));
        let node = [
            ("BaseVers", "1"),
            ("ClassVers", "1"),
            ("NodeType", "Channel Adapter"),
            ("NumPorts", "2"),
            ("SystemGuid", "0x0200000000000400"),
            ("Guid", "0x0200000000000400"),
            ("PortGuid", "0x0200000000000402"),
            ("PartCap", "64"),
            ("DevId", "0x0077"),
            ("LocalPort", "2"),
            ("VendorId", "0x020000"),
        ];
        assert_fields(&query("nodeinfo"), &node);
        let port = [
            ("Lid", &*lid),
            ("SMLid", &subnet.lid("sm", 1)),
            ("GidPrefix", "0xfe80000000000000"),
            ("LocalPort", "2"),
            ("LinkState", "Active"),
            ("PhysLinkState", "LinkUp"),
            ("LinkWidthSupported", "1X or 4X"),
            ("LinkWidthActive", "4X"),
            ("LinkSpeedSupported", "2.5 Gbps or 5.0 Gbps or 10.0 Gbps"),
            ("LinkSpeedExtSupported", "14.0625 Gbps or 25.78125 Gbps"),
            ("LinkSpeedExtActive", "25.78125 Gbps"),
            ("MtuCap", "4096"),
            ("VLCap", "VL0-3"),
            ("GuidCap", "16"),
            ("ClientReregister", "0"),
        ];
        assert_fields(&query("portinfo"), &port);
    }
    let other = subnet.ok("smpquery", &format!("-D portinfo {TARGET} 2"));
    assert_fields(&other, &[("Lid", &lid), ("LocalPort", "1")]);

    let guids = subnet.ok("smpdump", &format!("{lid} 0x14 0"));
    assert!(guids.starts_with("0200 0000 0000 0402 0000"), "{guids}");
    let stray = subnet.ok("smpdump", &format!("{lid} 0x15 0x101"));
    assert!(stray.contains("SMP status: 0x1c"), "{stray}");

    let map = subnet.ok("ibnetdiscover", "");
    assert_eq!(map.matches("4xEDR").count(), 10, "{map}");
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn ibportstate_changes_it() {
    let subnet = Subnet::configured();
    let change = |words| subnet.ok("ibportstate", &format!("-D {TARGET} 1 {words}"));
    let read = || subnet.ok("smpquery", &format!("-D portinfo {TARGET}"));
    assert_fields(&change("query"), &[("LinkState", "Active")]);

    change("width 1 speed 3 espeed 30");
    assert_eq!(link(&subnet), Link::Up(Width::X4, Speed::Edr));
    change("down");
    assert_eq!(link(&subnet), Link::Up(Width::X1, Speed::Ddr));
    assert_fields(
        &read(),
        &[("LinkState", "Initialize"), ("LinkSpeedActive", "5.0 Gbps")],
    );

    change("width 255 speed 15 espeed 31 enable");
    assert_eq!(link(&subnet), Link::Up(Width::X4, Speed::Edr));

    // Too early for Active, and a width that it lacks: neither Set changes the LID.
    for words in ["lid 99 active", "lid 99 width 8"] {
        let refused = subnet.run("ibportstate", &format!("-D {TARGET} 1 {words}"));
        assert_eq!(refused.code, Some(255), "{refused:?}");
        assert_ne!(subnet.lid("target", 1), "99");
    }
    change("lid 99 smlid 98 mtu 3 vls 2 arm");
    change("active");
    let expected = [
        ("Lid", "99"),
        ("SMLid", "98"),
        ("NeighborMTU", "1024"),
        ("OperVLs", "VL0-1"),
        ("LinkState", "Active"),
    ];
    assert_fields(&read(), &expected);

    // The reply leaves before the link drops.
    change("disable");
    assert_eq!(link(&subnet), Link::Disabled);
    let port = subnet.ok("smpquery", "-D portinfo 0,1,4 1");
    assert_fields(
        &port,
        &[("LinkState", "Down"), ("PhysLinkState", "Disabled")],
    );
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn ibps_changes_it() {
    let subnet = Subnet::configured();
    let ibps = |words: &str| subnet.ok(ibps_binary(), words);
    let change = |words| ibps(&format!("-D {TARGET} 1 {words}"));
    let report = ibps(&format!("{} 1", subnet.lid("target", 1)));
    assert!(
        ["Active, LinkUp", "100 Gb/s"]
            .iter()
            .all(|text| report.contains(text)),
        "{report}"
    );
    let map = ibps("discover --links");
    assert!(map.contains("target") && map.contains("router"), "{map}");

    change("speed fdr width 1x reset --wait --force");
    assert_eq!(link(&subnet), Link::Up(Width::X1, Speed::Fdr));
    change("lid 77 arm");
    change("active");
    assert_eq!(subnet.fabric().port("target", 1).lid(), Lid(77));

    change("mkey 0x1234 mkeyprot 1 --force");
    assert_eq!(subnet.fabric().port("target", 1).m_key(), Key(0x1234));
    let refused = subnet.run(ibps_binary(), &format!("-D {TARGET} 1 mtu 1"));
    assert_ne!(refused.code, Some(0), "{refused:?}");
    change("-y 0x1234 disable --force");
    assert_eq!(link(&subnet), Link::Disabled);
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn ibps_stops_and_starts_a_local_port_that_has_no_lid() {
    let subnet = Subnet::new();
    let state = || {
        field(
            &subnet.ok("smpquery", "-C ibsim0 -P 1 -D portinfo 0"),
            "PhysLinkState",
        )
        .to_owned()
    };
    subnet.ok(ibps_binary(), "ibsim0/1 disable");
    assert_eq!(state(), "Disabled");
    subnet.ok(ibps_binary(), "ibsim0/1 enable --wait");
    assert_eq!((&*state(), &*subnet.lid("host", 1)), ("LinkUp", "0"));
}

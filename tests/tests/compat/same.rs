//! Commands on which Debian's tools and ours agree: in stdout, stderr, status and ports.

use std::os::unix::fs::symlink;

use ibps_tests::ibsim::{SMALL_FABRIC, ibps_binary};
use ibps_tests::incumbent::{IBPORTSTATE_REFUSALS, IBPORTSTATE_USAGE_ERRORS, IBSTAT_USAGE_ERRORS};

use crate::twins::Twins;

#[test]
fn queries_by_path_with_and_without_a_manager() {
    for twins in [Twins::unmanaged(), Twins::configured()] {
        for target in [
            "0 0",
            "0 1",
            "0 2",
            "0,1 0",
            "0,1 1",
            "0,1 3",
            "0,1 4",
            "0,1 8",
            "0,1,3 1",
            "0,1,3 2",
            "0,1,3,2 0",
            "0,1,3,2 1",
            "0,1,3,3 2",
            "'0, 1, 3' 0x4 query",
            "0,01 03",
        ] {
            let output = twins.agree(&format!("ibportstate -D {target}"), 0);
            assert!(output.stdout.contains("PhysLinkState:"), "{output:?}");
        }
    }
}

#[test]
fn queries_by_lid_and_guid() {
    let twins = Twins::managed();
    let [h1, h2, s1] = ["h1", "h2", "s1"].map(|node| twins.lid(node));
    for target in [
        format!("{h1} 1"),
        format!("{h1} 2"),
        format!("-L {h2} 1"),
        format!("{s1} 0"),
        format!("-G -D --Lid 0x{s1} 8"),
        "-G 0x0002c90300001001 1".into(),
        "--Guid 0x2c90300002001 1".into(),
        "-G 783964675514369 0".into(),
        "-G 0x0002c90300200000 8".into(),
        format!("-s {} -G 0x0002c90300003002 2", twins.lid("sm")),
    ] {
        twins.agree(&format!("ibportstate {target}"), 0);
    }
    twins.agree("ibportstate -G 0x1234 1", 255);
}

#[test]
fn every_option() {
    let mut twins = Twins::configured();
    twins.write_file(
        "plain",
        "# no vendor block\nMLX_EPI=false\nCA=ibsim0\nPort=1\nm_key=7\n",
    );
    twins.write_file("other", "CA=absent\n");
    for options in [
        "-C ibsim0",
        "-P 1",
        "-P 0",
        "-Cibsim0 -P1",
        "--Ca=ibsim0 --Port 1",
        "-C absent -C ibsim0",
        "-t 500",
        "--timeout=0x100",
        "-K",
        "--show_keys",
        "-Ky0xdead",
        "--m_key 5",
        "-e",
        "--errors",
        "-v",
        "--verbose",
        "--sm_port 1",
        "-z plain",
        "--config=plain",
        "-z other -C ibsim0",
        "-G --Dir",
        "--",
    ] {
        twins.agree(&format!("ibportstate -D {options} 0,1 0"), 0);
        twins.agree(&format!("ibportstate -D 0,1 4 {options}"), 0);
    }
    assert!(
        !twins
            .agree("ibportstate -z plain -D 0 1", 0)
            .stdout
            .contains("MLNX")
    );
    twins.agree("ibportstate -z other -D 0 1", 255);
    twins.agree("POSIXLY_CORRECT=1 ibportstate -D 0 1 -K", 255);
}

#[test]
fn every_operation_on_a_switch_and_on_adapters() {
    let values = [
        "speed 1",
        "speed 0",
        "speed 7",
        "espeed 1",
        "espeed 3",
        "width 1",
        "width 3",
        "fdr10 1",
        "fdr10 0",
        "vls 2",
        "smlid 0x20",
        "lmc 1",
        "lmc 0",
        "lid 40",
        "width 2 speed 3 vls 1",
    ];
    for (target, node, port) in [
        ("0,1,3 2", "s2", 2),
        ("0,1,3,2 1", "h2", 1),
        ("0 1", "h1", 1),
    ] {
        let mut twins = Twins::configured();
        for operation in values.iter().chain(&["on", "on speed 1"]) {
            twins.agree_on_change(&format!("ibportstate -D {target} {operation}"), node, port);
        }
    }
    // ibsim ignores these fields, so only the values that they have can be read back.
    let mut twins = Twins::configured();
    twins.agree_on_change(
        "ibportstate -K -D 0 1 mkey 0 mkeylease 4089 mkeyprot 0 mtu 4",
        "h1",
        1,
    );
    // No link retrains under ibsim, so each of these begins anew.
    for (target, node, port) in [("0,1,3 2", "s2", 2), ("0 1", "h1", 1)] {
        for operations in [
            &[
                "disable", "disable", "enable", "enable", "off", "on", "reset",
            ][..],
            &["width 1 speed 3 enable"],
            &["reset"],
        ] {
            let mut twins = Twins::configured();
            for operation in operations {
                twins.agree_on_change(
                    &format!("ibportstate -C ibsim0 -P 1 -D {target} {operation}"),
                    node,
                    port,
                );
            }
        }
    }
}

#[test]
fn a_link_is_taken_down_and_brought_up_by_hand() {
    let mut twins = Twins::configured();
    twins.agree_on_change("ibportstate -D 0,1,3 2 down", "s2", 2);
    twins.agree("ibportstate -D 0,1,3 2 active", 255);
    for operation in ["arm", "active"] {
        twins.agree_on_change(&format!("ibportstate -D 0,1,3 2 {operation}"), "s2", 2);
        twins.agree_on_change(&format!("ibportstate -D 0,1,3,2 1 {operation}"), "h2", 1);
    }
}

#[test]
fn changes_by_lid_and_guid() {
    let mut twins = Twins::managed();
    let [h1, h2, s2] = ["h1", "h2", "s2"].map(|node| twins.lid(node));
    // A new rate would make OpenSM sweep, and race with the comparison.
    twins.agree_on_change(&format!("ibportstate {h2} 1 speed 7"), "h2", 1);
    twins.agree_on_change("ibportstate -G 0x0002c90300002001 1 speed 7", "h2", 1);
    twins.agree_on_change("ibportstate -G 0x0002c90300001001 1 speed 7", "h1", 1);
    twins.agree_on_change("ibportstate -G 0x0002c90300200000 3 disable", "s2", 3);
    twins.agree_on_change(&format!("ibportstate {s2} 3 enable"), "s2", 3);
    twins.agree_on_change(&format!("ibportstate {h1} 1 disable"), "h1", 1);
}

#[test]
fn from_a_switch_itself() {
    let mut twins = Twins::configured();
    twins.host = "s1";
    for target in [
        "-D 0 0",
        "-D 0 3",
        "-D 0,3 2",
        &format!("{} 8", twins.lid("s1")),
        &format!("{} 1", twins.lid("h2")),
    ] {
        twins.agree(&format!("ibportstate {target}"), 0);
    }
    twins.agree_on_change("ibportstate -D 0 4 disable", "s1", 4);
}

#[test]
fn there_is_no_guard() {
    let twins = Twins::configured();
    let output = twins.agree("ibportstate -D 0,1 1 disable", 255);
    assert!(
        output.stdout.ends_with("smp set portinfo failed\n"),
        "{output:?}"
    );
    for info in twins.port_info("s1", 1) {
        assert_eq!(ibps_tests::ibsim::field(&info, "PhysLinkState"), "Disabled");
    }
}

#[test]
fn other_speeds_and_a_device_without_the_vendor_attribute() {
    let unlisted = SMALL_FABRIC.replace("devid=0x1017", "devid=0x1021");
    for rate in ["1xSDR", "12xDDR", "4xFDR10", "2xHDR"] {
        let mut twins = Twins::of(&unlisted.replace("4xEDR", rate));
        twins.each(|fabric| fabric.run_opensm_once("sm"));
        twins.agree("ibportstate -D 0,1 1", 0);
        twins.agree("ibstat", 0);
    }
}

#[test]
fn a_link_at_odds_with_what_its_ends_enable_is_warned_of() {
    let twins = Twins::configured();
    // ibsim runs a link as the end that was last set allows, whatever the other has enabled.
    twins.agree("ibportstate -D 0,1,3 2 width 17 speed 3 espeed 1", 0);
    twins.agree("ibportstate -D 0,1,3,2 1 width 19 speed 7 espeed 3", 0);
    let output = twins.agree("ibportstate -D 0,1,3 2", 0);
    assert_eq!(
        output.stderr.matches("Peer ports operating").count(),
        3,
        "{output:?}"
    );
}

#[test]
fn what_ibportstate_refuses() {
    let mut twins = Twins::configured();
    let before = twins.ours.link_states();
    for arguments in IBPORTSTATE_REFUSALS {
        twins.agree(&format!("ibportstate {arguments}"), 255);
    }
    for arguments in IBPORTSTATE_USAGE_ERRORS {
        twins.agree(&format!("ibportstate {arguments}"), 2);
    }
    assert_eq!(twins.ours.link_states(), before);
}

#[test]
fn requests_that_get_no_answer() {
    let mut twins = Twins::configured();
    for (attribute, target) in [(21, "0,1,3 2"), (0xff90, "0,1,3 2 disable"), (17, "0,1 3")] {
        twins.console(&format!(r#"Error "s2"[1] 100 {attribute}"#));
        twins.agree(&format!("ibportstate -D {target}"), 255);
    }
    twins.console(r#"Error "h2"[1] 100 21"#);
    twins.agree("ibportstate -D 0,1,3,2 1", 255);
}

#[test]
fn ibstat_on_an_adapter_and_on_a_switch() {
    for mut twins in [Twins::unmanaged(), Twins::configured()] {
        for (host, port) in [("h1", 1), ("s1", 0)] {
            twins.host = host;
            for arguments in [
                "",
                "-l",
                "--list_of_cas",
                "-s",
                "--short",
                "-p",
                "--port_list",
                "-lp",
                "-ls",
                "-v",
                "-z absent",
                "ibsim0",
                "ibsim0 -s",
                "-l ibsim0",
                "-p ibsim0",
                "-s ibsim0 9",
                &format!("ibsim0 {port}"),
            ] {
                assert_ne!(twins.agree(&format!("ibstat {arguments}"), 0).stdout, "");
            }
        }
    }
}

#[test]
fn what_ibstat_refuses() {
    let twins = Twins::unmanaged();
    for arguments in [
        "foo",
        "ibsim",
        "-l foo",
        "-p foo",
        "ibsim0 2",
        "ibsim0 0",
        "ibsim0 foo",
        "ibsim0 300",
    ] {
        twins.agree(&format!("ibstat {arguments}"), 255);
    }
    for arguments in IBSTAT_USAGE_ERRORS {
        twins.agree(&format!("ibstat {arguments}"), 2);
    }
}

#[test]
fn a_link_chooses_the_tool_and_is_named_in_errors() {
    let twins = Twins::unmanaged();
    let link = twins.ours.directory().join("ibportstate");
    symlink(ibps_binary(), &link).unwrap();
    let ours = twins.ours.run("h1", &link, &["0", "1"]);
    let message = "iberror: failed: can't resolve destination port 0\n";
    assert_eq!(ours.stdout, format!("{}: {message}", link.display()));
    let debian = twins.debian.run("h1", "/usr/sbin/ibportstate", &["0", "1"]);
    assert_eq!(debian.stdout, format!("/usr/sbin/ibportstate: {message}"));
}

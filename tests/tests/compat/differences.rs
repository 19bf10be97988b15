//! The differences in docs/differences.md that ibsim can show, each beside what Debian's tool does.

use std::fs::File;
use std::os::unix::process::CommandExt;

use ibps_tests::ibsim::{field, ibps_binary};

use crate::twins::Twins;

#[test]
fn a_word_that_ibportstate_would_misread_is_refused() {
    let mut twins = Twins::configured();
    let h2 = twins.lid("h2");
    let before = twins.ours.link_states();
    for (arguments, complaint) in [
        ("-D 0,1 foo", "bad port 'foo'"),
        ("-D 0,1 ''", "bad port ''"),
        ("-D 0,1 010", "octal"),
        ("-D 0,1 5-7", "bad port '5-7'"),
        ("-D 0,1 4294967301", "bad port"),
        ("-D 0,1,3 disable", "bad port 'disable'"),
        (&format!("{h2}abc 1"), "can't resolve"),
        (&format!("0x0002c9030000000{h2} 1"), "can't resolve"),
        ("-D 0.1.3 1", "can't resolve destination port 0.1.3"),
        ("-D 1,1 1", "can't resolve"),
        ("-D 0,257 1", "can't resolve"),
        ("-D 0,1, 1", "can't resolve"),
        ("-P foo -D 0 1", "bad local port 'foo'"),
        ("-t 010 -D 0 1", "Invalid timeout"),
        ("-t 3600001 -D 0 1", "bad timeout"),
        ("-z absent -D 0 1", "cannot read absent"),
        ("-D 0,1,3 2 speed QDR", "bad speed 'QDR'"),
        ("-D 0,1,3 2 speed 2.5", "bad speed '2.5'"),
        ("-D 0,1,3 2 speed disable", "bad speed 'disable'"),
        ("-D 0,1,3 2 width 4x", "bad width '4x'"),
        ("-D 0,1,3 2 query speed 1", "'query'"),
        ("-D 0,1,3 2 speed 1 speed 3", "twice"),
    ] {
        let [debian, ours] = twins.run(&format!("ibportstate {arguments}"));
        assert_eq!(
            (debian.code, ours.code),
            (Some(0), Some(255)),
            "{arguments}: {debian:?} {ours:?}"
        );
        assert!(
            ours.stdout.starts_with("ibportstate: iberror: failed: "),
            "{ours:?}"
        );
        assert!(ours.stdout.contains(complaint), "{arguments}: {ours:?}");
    }
    assert_eq!(twins.ours.link_states(), before);

    for (arguments, code) in [("ibsim0 1x", 255), ("ibsim0 1 2", 2)] {
        let [debian, ours] = twins.run(&format!("ibstat {arguments}"));
        assert_eq!(
            (debian.code, ours.code, &*ours.stdout),
            (Some(0), Some(code), "")
        );
    }
}

#[test]
fn a_number_that_has_one_meaning_is_given_it() {
    let [debian, ours] = Twins::unmanaged().run("ibportstate -D 0,1,0x3 08");
    assert!(debian.stdout.contains("0,1,0 port 0\n"), "{debian:?}");
    assert!(ours.stdout.contains("0,1,3 port 8\n"), "{ours:?}");
}

#[test]
fn a_port_guid_does_not_go_with_another_port() {
    let [debian, ours] = Twins::managed().run("ibportstate -G 0x0002c90300003002 1");
    assert_eq!((debian.code, ours.code), (Some(0), Some(255)));
    assert!(ours.stdout.contains("is the GUID of port 2"), "{ours:?}");
}

#[test]
fn the_configuration_file_is_read_as_people_save_it() {
    let mut twins = Twins::unmanaged();
    twins.write_file("windows", "CA = ibsim0\r\nCAT=tabby\r\n");
    let [debian, ours] = twins.run("ibportstate -z windows -D 0 1");
    assert_eq!((debian.code, ours.code), (Some(255), Some(0)));

    twins.write_file("broken", "CA=\n");
    let [debian, ours] = twins.run("ibportstate -z broken -D 0 1");
    assert_eq!((debian.code, ours.code), (None, Some(255)));
    assert!(ours.stdout.contains("broken line 1"), "{ours:?}");
}

#[test]
fn no_lid_is_invented() {
    let twins = Twins::unmanaged();
    let [debian, ours] = twins.run("ibportstate -D 0,1,3,2 1 width 2");
    assert!(debian.stdout.contains(".4660\n") && !ours.stdout.contains("4660"));
    let [debian, ours] = twins.port_info("h2", 1);
    for name in ["Lid", "SMLid"] {
        assert_eq!((field(&debian, name), field(&ours, name)), ("4660", "0"));
    }
}

#[test]
fn a_value_that_the_port_ignores_is_a_failure() {
    let [debian, ours] = Twins::configured().run("ibportstate -D 0,1,3,2 1 mtu 1");
    assert_eq!((debian.code, ours.code), (Some(0), Some(255)));
    let added = ours
        .stdout
        .strip_prefix(&debian.stdout)
        .expect("the same blocks");
    assert!(
        added.starts_with("ibportstate: iberror: failed: the change did not take"),
        "{added}"
    );
}

#[test]
fn a_guid_is_found_with_no_manager() {
    let twins = Twins::unmanaged();
    for (guid, path) in [
        ("0x0002c90300002001", "0,1,3,2"),
        ("0x0002c90300002000", "0,1,3,2"),
        ("0x0002c90300001001", "0"),
    ] {
        let [debian, ours] = twins.run(&format!("ibportstate -G {guid} 1"));
        assert_eq!(debian.code, Some(255));
        assert_eq!(ours, twins.agree(&format!("ibportstate -D {path} 1"), 0));
    }
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let twins = Twins::unmanaged();
    for (tool, arguments) in [("ibportstate", &["-D", "0", "1"][..]), ("ibstat", &[])] {
        let codes = [tool.as_ref(), ibps_binary().as_os_str()].map(|program| {
            let mut command = twins.ours.command("h1", program);
            command
                .arg0(tool)
                .args(arguments)
                .stdout(File::create("/dev/full").unwrap());
            command.output().unwrap().status.code()
        });
        assert_eq!(codes, [Some(0), Some(255)]);
    }
}

#[test]
fn help_version_and_traces_are_our_own() {
    let twins = Twins::unmanaged();
    for tool in ["ibportstate", "ibstat"] {
        let [debian, ours] = twins.run(&format!("{tool} -V -x"));
        assert_eq!(
            (debian.code, ours.code, &*ours.stdout),
            (Some(0), Some(0), "")
        );
        assert!(
            debian
                .stderr
                .starts_with(&format!("{tool} BUILD VERSION: "))
        );
        let version = env!("CARGO_PKG_VERSION");
        assert_eq!(
            ours.stderr,
            format!("{tool} BUILD VERSION: 44.0 (ibps {version})\n")
        );
        let [debian, ours] = twins.run(&format!("{tool} -h"));
        assert!(debian.stderr.contains("Examples:") && ours.stderr.contains("ibps(8)"));
    }
    for traced in [
        "ibportstate -d",
        "ibportstate --debug -d",
        "LIBIBMAD_DEBUG_LEVEL=1 ibportstate",
    ] {
        let [debian, ours] = twins.run(&format!("{traced} -D 0 1"));
        assert_eq!((debian.code, debian.stdout), (ours.code, ours.stdout));
        assert!(debian.stderr.starts_with("ibwarn") && ours.stderr.starts_with("ibsim0/1: Get"));
    }
    let [_, ours] = twins.run("ibportstate -e -D 0,1,8 1");
    assert!(ours.stderr.contains("Hop 2 is dead"), "{ours:?}");
}

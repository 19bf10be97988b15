//! What people type: a word is used whole or refused.

use crate::support::*;

/// The command is malformed, its message names `word`, and nothing is sent.
#[track_caller]
fn refused(words: &[&str], word: &str) -> Outcome {
    let outcome = managed()
        .run_words(words)
        .exits(2)
        .sends_nothing()
        .complains(&[word]);
    outcome.that("nothing on stdout", |outcome| outcome.stdout.is_empty())
}

/// The command disables this port and touches nothing else.
#[track_caller]
fn disables(words: &[&str], port: PortId) {
    let mut host = managed();
    let before = host.fabric.snapshot();
    let outcome = host.run_words(words).exits(0);
    assert_eq!(
        before.changes(&host.fabric),
        [(port, "DISABLED")],
        "{outcome:?}"
    );
}

#[test]
fn bad_port_numbers() {
    for port in [
        "foo",
        "010",
        "5x",
        "5.9",
        "7-5",
        "4294967301",
        "1;2",
        "255",
        "256",
        "0x",
        "+2",
    ] {
        refused(&["-D", "0", port, "disable"], port);
    }
    refused(&["-D", "0", "", "disable"], "port");
    refused(&["-D", "0,1", "--", "-1", "disable"], "-1");
    refused(&["-D", "0,1", "-1", "disable"], "-1");
    refused(&["-D", "0,1,3", "disable"], "missing").complains(&["port"]);
    refused(&["-D", "0,1,3"], "port");
}

#[test]
fn good_port_numbers() {
    for (port, number) in [("08", 8), ("05", 5), ("0x5", 5), ("0X5", 5), (" 5\r", 5)] {
        disables(&["-D", "0,1,3", port, "disable"], S2.port(number));
    }
}

#[test]
fn a_port_that_the_node_lacks() {
    managed()
        .run("-D 0,1,3 9 disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["9", "8"]);
    managed()
        .run("mlx5_0/3 disable")
        .exits(1)
        .sends_sets(0)
        .complains(&["mlx5_0", "3"]);
}

#[test]
fn bad_lids() {
    for lid in [
        "010",
        "2abc",
        "2,1",
        "+2",
        "4294967298",
        "foo",
        "0",
        "49152",
        "0xffff",
    ] {
        refused(&[lid, "5", "disable"], lid);
    }
    refused(&["0,1", "5", "disable"], "-D");
    for guid in [
        "0x0002c90300000002",
        "0002:c903:0000:b000",
        "0002c9030000b000",
    ] {
        refused(&[guid, "5", "disable"], guid).complains(&["-G"]);
    }
}

#[test]
fn good_lids() {
    for lid in ["3", "03", "0x3", " 3 "] {
        disables(&[lid, "5", "disable"], S2.port(5));
    }
    managed().run("08 2").exits(0).prints(&["h3"]);
}

#[test]
fn good_guids() {
    for guid in [
        "0x0002c9030000b000",
        "0X2C9030000B000",
        "0002c9030000b000",
        &0x0002_c903_0000_b000_u64.to_string(),
        "0002:c903:0000:b000",
        "00:02:c9:03:00:00:b0:00",
        "S-0002c9030000b000",
        "fe80::2:c903:0:b000",
        "fe80:0000:0000:0000:0002:c903:0000:b000",
        "0x0002c9030000b000\r",
    ] {
        disables(&["-G", guid, "5", "disable"], S2.port(5));
    }
    managed()
        .run("-G H-0002c90300002000 1")
        .exits(0)
        .prints(&["h2"]);
}

#[test]
fn bad_guids() {
    for guid in [
        "0x0002c9030000b000zz",
        "2c9030000b000",
        "0",
        "0x10002c9030000b000",
        "0002:c903:0000",
        "0002:c903:0000:b000:",
        "fe80::2::b000",
        "foo",
    ] {
        refused(&["-G", guid, "5", "disable"], guid);
    }
}

#[test]
fn bad_paths() {
    for path in [
        "foo", "0 1 3", "0:1", "1", "0,", "1,1", "5,1,3", "0,1,", ",1", "0,257", "0,255", "0,-255",
        "0,foo", "0,,1", "0,0", "0,1,010",
    ] {
        refused(&["-D", path, "1", "disable"], path);
    }
    refused(&["-D", "0.1.3", "1", "disable"], "0.1.3").complains(&["comma"]);
    refused(&["-D", "", "1", "disable"], "path");
    for hops in [64, 1000] {
        refused(&["-D", &format!("0{}", ",1".repeat(hops)), "1"], "63");
    }
}

#[test]
fn good_paths() {
    for path in [
        "0,1,3", "0, 1, 3", "0,01,03", "0,0x1,3", "0,2,3", " 0,1,3\r",
    ] {
        disables(&["-D", path, "5", "disable"], S2.port(5));
    }
}

#[test]
fn a_path_of_63_hops_works_though_the_peer_is_out_of_reach() {
    // Back and forth between the two switches, ending on s1.
    let path = format!("0,1{}", ",3,1".repeat(31));
    managed()
        .run(&format!("-D {path} 4"))
        .exits(0)
        .prints(&["s1", "Active"]);
}

#[test]
fn bad_values() {
    for (operation, value) in [
        ("speed", "foo"),
        ("speed", "disable"),
        ("speed", "2.5"),
        ("speed", "010"),
        ("speed", "16"),
        ("espeed", "EDR"),
        ("espeed", "32"),
        ("espeed2", "8"),
        ("fdr10", "2"),
        ("width", "3x"),
        ("width", "32"),
        ("vls", "0"),
        ("vls", "6"),
        ("mtu", "6"),
        ("lid", "0"),
        ("lid", "0xc000"),
        ("smlid", "0"),
        ("lmc", "foo"),
        ("lmc", "8"),
        ("mkeylease", "65536"),
        ("mkeyprot", "4"),
    ] {
        refused(&["3", "2", operation, value], value).complains(&[operation]);
    }
    refused(&["3", "2", "speed", "-1"], "-1");
    refused(&["3", "2", "reset", "speed"], "speed");
}

#[test]
fn masks_that_parse_but_are_not_supported() {
    for operation in ["speed 08", "speed 10", "width 4", "width 12x"] {
        managed().run(&format!("3 2 {operation}")).gets_refused();
    }
}

#[test]
fn operations_and_names_take_any_letter_case() {
    disables(&["3", "5", "Disable"], S2.port(5));
    disables(&["3", "5", " DISABLE\r"], S2.port(5));
    let mut host = managed();
    host.run("3 2 SPEED Qdr Width 4x").exits(0);
    assert_eq!(
        host.fabric[S2.port(2)].enabled_speeds(),
        Speed::Qdr.and_below()
    );
    assert_eq!(host.fabric[S2.port(2)].enabled_widths(), 3);
}

#[test]
fn words_that_contradict_each_other() {
    refused(&["3", "2", "speed", "1", "speed", "3"], "speed");
    refused(&["3", "2", "query", "speed", "1"], "query");
    refused(&["3", "2", "disable", "--wait"], "--wait");
    refused(&["-P", "2", "-D", "0,1", "5", "disable"], "-P");
    refused(&["-C", "mlx5_1", "mlx5_0/1", "disable"], "-C");
}

#[test]
fn bad_operations() {
    refused(&["3", "2", "dis"], "dis");
    refused(&["3", "2", "enable", "disable"], "disable");
    refused(&["3", "2", "disable", "speed", "1", "bogus"], "bogus");
    refused(&["list", "bogus"], "bogus");
}

#[test]
fn bad_options() {
    for (option, value) in [
        ("-P", "foo"),
        ("-P", "256"),
        ("-t", "010"),
        ("-t", "0"),
        ("-t", "5x"),
        ("-s", "foo"),
        ("-o", "0"),
        ("--until", "soon"),
    ] {
        refused(&[option, value, "3", "2", "disable"], value);
    }
    refused(&["--wait=soon", "3", "2", "disable"], "soon");
    refused(&["3", "2", "disable", "--bogus"], "--bogus");
    refused(&["3", "2", "disable", "--force=no"], "--force");
    refused(&["3", "2", "disable", "--d"], "--d");
    refused(&["3", "2", "disable", "-C"], "-C");
    refused(&["-z", "/missing", "3", "2", "disable"], "/missing");
}

#[test]
fn options_follow_getopt() {
    for command in [
        "0,1,3 5 disable -D",
        "--Dir 0,1,3 5 disable",
        "-G -L -D 0,1,3 5 disable",
        "-D -L 3 5 disable",
        "-Cmlx5_0 -C mlx5_0 -P2 3 5 disable",
        "--Ca=mlx5_0 --Port 2 -- 3 5 disable",
        "-KDt500 0,1,3 5 disable",
        "-e -v -o 1 3 5 disable",
    ] {
        disables(&command.split(' ').collect::<Vec<_>>(), S2.port(5));
    }
}

#[test]
fn the_timeout_is_per_try() {
    let mut host = managed();
    host.fabric.latency_ms = 50;
    host.run("-t 60 -D 0,1 3").exits(0);
    host.run("-t 40 -D 0,1 3")
        .exits(1)
        .that("a quick end", |outcome| outcome.elapsed_ms < 1000);
}

#[test]
fn bytes_that_are_not_text_are_refused_and_escaped() {
    managed()
        .run_words(&[&b"3"[..], b"2", b"\xff\x1b[2J\0"])
        .exits(2)
        .sends_nothing()
        .omits("\x1b");
}

#[test]
fn help_and_version_send_nothing() {
    managed()
        .run("--help")
        .exits(0)
        .sends_nothing()
        .prints(&["enable", "--wait"]);
    managed()
        .run("-V")
        .exits(0)
        .sends_nothing()
        .prints(&[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn seconds_apart_from_their_option_get_the_fix() {
    managed()
        .run("3 2 reset --wait 45")
        .exits(2)
        .complains(&["'45'", "--wait="]);
}

#[test]
fn an_option_that_says_what_to_act_on_is_not_overridden_by_its_repeat() {
    for (command, option) in [
        ("-N h2 -N h3 peer disable", "--name"),
        ("-N h2 --name=h2 peer disable", "--name"),
        ("-C mlx5_1 -C mlx5_0 all disable", "--Ca"),
        ("-P 1 -P 2 all disable", "--Port"),
        ("-s 9 -s 1 -G 0x0002c9030000b000 5 disable", "--sm_port"),
        ("discover --diff /a --diff /b", "--diff"),
        (
            "--node-name-map /a --node-name-map /b -N h2",
            "--node-name-map",
        ),
    ] {
        refused(&command.split(' ').collect::<Vec<_>>(), option).complains(&["twice"]);
    }
}

#[test]
fn a_prefix_of_two_options_means_neither() {
    refused(&["--c", "/dev/null", "3", "2"], "several options");
}

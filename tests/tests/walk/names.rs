//! `--node-name-map`.

use ibps_tests::model::scenes::incumbent;

use crate::command::json_of;

const DEFAULT: &str = "/etc/rdma/ib-node-name-map";
const MAP: &str = "# The racks\n0x0002c9030000b000 \"leaf #2\" # far\n0x2c90300004000 head\n0x0002c9030000b000 \"later\"\n";

#[test]
fn a_map_renames_nodes_in_every_output_and_for_n() {
    let mut host = incumbent::managed();
    host.write_file("/names", MAP);
    for (command, name) in [
        ("discover", "\"leaf #2\""),
        ("discover --links", "\"head\""),
        ("sm", " head "),
        ("-D 0,1,3 2", "leaf #2 port 2"),
        ("-N HEAD", "head, 0x0002c90300004000"),
    ] {
        let outcome = host.run(&format!("{command} --node-name-map /names"));
        assert!(
            outcome.code == 0 && outcome.stdout.contains(name),
            "{outcome:?}"
        );
    }
    host.write_file(DEFAULT, MAP);
    assert_eq!(
        json_of(&mut host, "discover --json")["nodes"][1]["description"],
        "leaf #2"
    );
}

#[test]
fn a_map_reads_alike_however_it_was_saved() {
    let links = |map: &str| {
        let mut host = incumbent::managed();
        host.write_file("/names", map);
        host.run("discover --links --node-name-map /names").stdout
    };
    let expected = links(MAP);
    assert!(expected.contains("leaf #2"));
    for map in [
        MAP.replace('\n', "\r\n"),
        MAP.replace('\n', "\r"),
        MAP.replace('\n', "\r") + "\n",
        MAP.replace('"', "'"),
        format!("\u{feff}{MAP}"),
        MAP.replace("000 ", "000\t\t"),
        MAP.replace('\n', " \n\n  "),
        MAP.replace("0x0002c9030000b", "0X0002C9030000B"),
        MAP.replace("0x0002", "0002"),
        MAP.replace("head", "head # the SM"),
    ] {
        assert_eq!(links(&map), expected, "{map}");
    }
    assert!(links("0x2c90300004000 \"a\x1b[2J\"").contains(r#""a\x1b[2J""#));
}

#[test]
fn a_bad_line_is_named_and_stops_only_a_command_that_asked_for_names() {
    for line in [
        "leaf 0x2",
        "0x2",
        "0x2 \"\"",
        "0x2 \"open",
        "0x2 \"a\" \"b\"",
        "0x2,a",
        "0x2 \u{201c}a\u{201d}",
    ] {
        let mut host = incumbent::managed();
        host.write_file(DEFAULT, format!("0x1 \"fine\"\n{line}\n"));
        for (command, code) in [
            (&format!("discover --node-name-map {DEFAULT}")[..], 2),
            ("-N h2", 2),
            ("-D 0,1 5 disable", 0),
        ] {
            let outcome = host.run(command);
            assert_eq!(
                (outcome.code, outcome.mads.is_empty()),
                (code, code == 2),
                "{outcome:?}"
            );
            assert!(
                outcome.stderr.contains("ib-node-name-map line 2: "),
                "{outcome:?}"
            );
        }
    }
    assert_eq!(
        incumbent::managed().run("sm --node-name-map /absent").code,
        2
    );
}

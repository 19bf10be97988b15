//! `ibps discover --diff`, on the model host.

use ibps_tests::model::scenes::incumbent::{self, H2, H3, S1, S2, SM};
use ibps_tests::model::{Fabric, Host, NodeId, Outcome, Speed};
use ibps_tests::topology::Topology;
use serde_json::json;

use crate::command::{assert_documented, field, host_of, json_of};

/// What the first release wrote of `Topology::random(7, 4, 8)`, with some rates unread.
const FIRST_RELEASE: &str = include_str!("samples/first-release.topology");

fn diff_with(host: &mut Host, saved: impl Into<Vec<u8>>) -> Outcome {
    host.write_file("/saved", saved);
    host.run("discover --diff /saved")
}

/// A host that has saved its fabric, after which `change` was made.
fn changed(change: impl FnOnce(&mut Fabric)) -> Host {
    let mut host = incumbent::managed();
    let saved = host.run("discover").stdout;
    host.write_file("/saved", saved);
    change(&mut host.fabric);
    host.fabric.settle();
    host
}

/// The exit code, and the lines with spaces for tabs and without the GUIDs.
fn differences(change: impl FnOnce(&mut Fabric)) -> (u8, Vec<String>) {
    let outcome = changed(change).run("discover --diff /saved");
    let short = |field: &str| match field.split_once(" \"") {
        Some((id, name)) => format!("{}{}", name.trim_end_matches('"'), &id[18..]),
        None => field.into(),
    };
    let lines = outcome.stdout.lines();
    let lines = lines.map(|line| Vec::from_iter(line.split('\t').map(short)).join(" "));
    (outcome.code, lines.collect())
}

fn assert_differs(change: impl FnOnce(&mut Fabric), expected: &[&str]) {
    let (code, lines) = differences(change);
    assert_eq!(lines, expected);
    assert_eq!(code, 6);
}

#[test]
fn a_fabric_is_the_same_whatever_its_names() {
    assert_eq!(
        differences(|fabric| fabric[H2].description = "other".into()),
        (0, vec![])
    );
}

#[test]
fn each_kind_of_change_to_a_cable_is_one_line() {
    assert_differs(
        |f| f.pull(S2.port(4)),
        &["gone cable h3[2] s2[4] 4xEDR - -"],
    );
    assert_differs(
        |f| f.pull(S2.port(2)),
        &["gone node+cable h2[1] s2[2] 4xEDR - -"],
    );
    assert_differs(
        |f| f.connect(S1.port(7), S2.port(8)),
        &["new cable s1[7] - - s2[8] 4xEDR"],
    );
    assert_differs(
        |f| f.move_cable(S2.port(2), S1.port(8)),
        &["moved cable h2[1] s2[2] 4xEDR s1[8] 4xEDR"],
    );
    assert_differs(
        |f| f.move_cable(S1.port(3), S1.port(8)),
        &["moved cable s2[1] s1[3] 4xEDR s1[8] 4xEDR"],
    );
    assert_differs(
        |f| {
            f.cap(S2.port(2), Speed::Qdr);
            f.retrain(S2.port(2));
        },
        &["rate cable h2[1] s2[2] 4xEDR s2[2] 4xQDR"],
    );
}

#[test]
fn swapped_cables_have_moved_and_a_replaced_adapter_has_not() {
    assert_differs(
        |f| {
            f.move_cable(S2.port(2), S2.port(8));
            f.move_cable(S2.port(3), S2.port(2));
            f.move_cable(S2.port(8), S2.port(3));
        },
        &[
            "moved cable h2[1] s2[2] 4xEDR s2[3] 4xEDR",
            "moved cable h3[1] s2[3] 4xEDR s2[2] 4xEDR",
        ],
    );
    assert_differs(
        |f| f[H2].set_guid(0x7700),
        &[
            "gone node+cable h2[1] s2[2] 4xEDR - -",
            "new node+cable h2[1] - - s2[2] 4xEDR",
        ],
    );
}

#[test]
fn a_switch_that_is_cut_off_goes_with_all_behind_it() {
    assert_differs(
        |f| f.pull(S1.port(3)),
        &[
            "gone node+cable h2[1] s2[2] 4xEDR - -",
            "gone node+cable h3[1] s2[3] 4xEDR - -",
            "gone node+cable h3[2] s2[4] 4xEDR - -",
            "gone cable s1[3] s2[1] 4xEDR - -",
            "gone node s2 - - - -",
        ],
    );
}

#[test]
fn what_may_be_behind_a_gap_is_not_called_gone() {
    let (code, lines) = differences(|f| f[S2].quirks.silent = true);
    assert_eq!((code, lines.len()), (4, 5));
    assert!(
        lines.iter().all(|line| line.starts_with("unseen ")),
        "{lines:?}"
    );

    assert_differs(
        |f| {
            f[H2].quirks.silent = true;
            f.pull(SM.port(1));
        },
        &[
            "unseen node+cable h2[1] s2[2] 4xEDR - -",
            "gone cable sm[1] s1[4] 4xEDR - -",
            "unseen node sm - - - -",
        ],
    );
}

#[test]
fn on_irregular_fabrics_the_cables_that_are_gone_are_those_that_the_walk_lost() {
    for seed in 0..25 {
        let topology = Topology::random(seed, 6, 12);
        let mut host = host_of(&topology);
        let saved = host.run("discover").stdout;
        assert_eq!(diff_with(&mut host, saved.clone()).code, 0, "{seed}");
        let (node, port) = topology.cables[1 + seed as usize % (topology.cables.len() - 1)][0];
        host.fabric.pull(NodeId(node).port(port));
        host.fabric.settle();
        let count = |text: &str| text.lines().filter(|line| line.starts_with('[')).count() / 2;
        let lost = count(&saved) - count(&host.run("discover").stdout);
        let lines = diff_with(&mut host, saved).stdout;
        assert!(
            field(&lines, 0).iter().all(|&change| change == "gone"),
            "{seed}: {lines}"
        );
        let cables = field(&lines, 1)
            .into_iter()
            .filter(|&subject| subject != "node");
        assert_eq!(cables.count(), lost, "{seed}: {lines}");
    }
}

#[test]
fn a_file_of_the_first_release_loads_and_its_names_are_escaped_once() {
    let outcome = diff_with(&mut host_of(&Topology::random(7, 4, 8)), FIRST_RELEASE);
    assert_eq!(
        (outcome.code, outcome.stdout.as_str()),
        (0, ""),
        "{outcome:?}"
    );
    let lines = diff_with(&mut incumbent::managed(), FIRST_RELEASE).stdout;
    let node = r#"S-0002c90303c6f600 "a\x22 # [9]\x0a\x09\x5cx41 4xSDR\xff""#;
    assert!(lines.contains(&format!("gone\tnode\t{node}\t")), "{lines}");
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let mut host = incumbent::managed();
    let clean = host.run("discover").stdout;
    host.fabric.pull(H3.port(2));
    host.fabric.settle();
    let expected = diff_with(&mut host, clean.clone()).stdout;
    assert_eq!(expected.lines().count(), 1);
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        clean.replace('\t', "  "),
        clean.replace('\n', " \n\n# a remark\n  "),
        clean
            .replace("0002c903", "0002C903")
            .replace("4xEDR", "4Xedr"),
        clean.trim_end().into(),
        // As ibnetdiscover's -f and -g write it.
        clean.replace("4xEDR", "4xEDR s=4 w=2 v=4"),
        clean
            .replace("\n[4]", "\n[4][ext 9]")
            .replace("\nvendid", "\nNon-Chassis Nodes\nvendid"),
    ] {
        assert_eq!(
            diff_with(&mut host, text.clone()).stdout,
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_file_that_is_no_topology_is_refused_before_anything_is_sent() {
    let mut host = incumbent::managed();
    let clean = host.run("discover").stdout;
    let links = host.run("discover --links").stdout;
    let wide: Vec<_> = clean.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (text, words) in [
        (vec![], "/saved is not a topology"),
        (links.into(), "/saved line 1: "),
        (clean.replace("\n[3]", "\n[x]").into(), "/saved line 13: "),
        (clean.replace("\n[3]", "\n[256]").into(), "/saved line 13: "),
        (
            clean[..clean.rfind("vendid").unwrap()].into(),
            "line 14: the far node has no record",
        ),
        (wide, "save the file as UTF-8"),
        (b"\x1b[2J\n".into(), "/saved line 1: "),
    ] {
        let outcome = diff_with(&mut host, text);
        assert_eq!((outcome.code, outcome.mads.len()), (2, 0), "{outcome:?}");
        assert!(outcome.stderr.contains(words), "{outcome:?}");
    }
    assert!(
        host.run("discover --diff /absent")
            .stderr
            .contains("cannot read /absent")
    );
}

#[test]
fn json_and_a_terminal_show_the_cable_before_and_now() {
    let mut host = changed(|f| f.move_cable(S2.port(2), S1.port(8)));
    let document = json_of(&mut host, "discover --diff /saved --json");
    let switch = |name, guid, port| {
        json!({"description": name, "node_type": "switch", "node_guid": guid, "port": port,
               "width": "4X", "speed": "EDR"})
    };
    let expected = json!([{
        "change": "moved", "subject": "cable",
        "description": "h2", "node_type": "adapter", "node_guid": "0x0002c90300002000", "port": 1,
        "before": switch("s2", "0x0002c9030000b000", 2),
        "now": switch("s1", "0x0002c9030000a000", 8),
    }]);
    assert_eq!(document["differences"], expected);
    assert_documented(&document);

    host.terminal = true;
    assert_eq!(
        host.run("discover --diff /saved").stdout,
        "CHANGE             PORT                      PEER                      RATE\n\
         cable moved        h2[1]                     s1[8]                     4xEDR\n  \
           it was           h2[1]                     s2[2]                     4xEDR\n"
    );
}

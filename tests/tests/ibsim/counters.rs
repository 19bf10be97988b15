//! Counts that are injected into ibsim, read by `ibps` beside perfquery and ibqueryerrors.

use std::collections::BTreeSet;

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator, field};
use mad_core::perf::{Capabilities, Counter, PmHeader, PortCountersExtended};
use serde_json::Value;

/// The cable from `s2` port 2 to `h2`.
const CABLE: [(&str, u8); 2] = [("s2", 2), ("h2", 1)];
const ADDRESS: &str = "-D 0,1,3 2";

/// The twelve error counts that ibsim keeps.
fn errors() -> impl Iterator<Item = &'static str> {
    Counter::ALL[..12].iter().map(|counter| counter.name())
}

/// OpenSM runs, and each error count differs from every other, at both ends of the cable.
fn spoilt() -> Simulator {
    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.start_opensm("sm");
    for (end, (node, port)) in CABLE.into_iter().enumerate() {
        for (name, value) in errors().zip(1..) {
            let value = if end == 0 { value } else { 14 - value };
            fabric.set_count(node, port, &format!("PortCounters.{name}"), value);
        }
    }
    fabric
}

fn run(fabric: &Simulator, program: &str, line: &str) -> (Option<i32>, String) {
    let output = fabric.run("h1", program, &line.split(' ').collect::<Vec<_>>());
    (output.code, output.stdout)
}

fn ibps(fabric: &Simulator, line: &str) -> Value {
    let line = format!("{line} --json");
    let output = fabric.ibps("h1", &line.split(' ').collect::<Vec<_>>());
    assert_eq!(output.code, Some(0), "{line}: {output:?}");
    serde_json::from_str(&output.stdout).unwrap()
}

fn perfquery(fabric: &Simulator, options: &str, (node, port): (&str, u8)) -> String {
    let lid = field(&fabric.port_info(node, 0), "Lid").to_owned();
    let (code, text) = run(
        fabric,
        "perfquery",
        format!("{options} {lid} {port}").trim(),
    );
    assert_eq!(code, Some(0), "{text}");
    text
}

#[test]
fn both_ends_agree_with_perfquery_with_and_without_a_manager() {
    let mut fabric = spoilt();
    fabric.set_count("h2", 1, "PortCounters.SymbolErrorCounter", 70_000);
    for _ in ["running", "killed"] {
        let ours = ibps(&fabric, &format!("{ADDRESS} counters"));
        for (key, end) in ["port", "peer"].into_iter().zip(CABLE) {
            let theirs = perfquery(&fabric, "", end);
            for name in errors().chain(["PortXmitWait"]) {
                let count = &ours["counters"][key]["counts"][name];
                assert_eq!(count.to_string(), field(&theirs, name), "{key}'s {name}");
            }
        }
        assert_eq!(ours["counters"]["port"]["counts"]["VL15Dropped"], 12);
        assert_eq!(
            ours["counters"]["peer"]["saturated"][0],
            "SymbolErrorCounter"
        );
        fabric.stop_opensm();
    }
}

/// A node's GUID, a port's number, and one of its counts with its value.
type Finding = (u64, u64, String, u64);

fn found_by_ibps(fabric: &Simulator) -> BTreeSet<Finding> {
    let mut found = BTreeSet::new();
    for link in ibps(fabric, "discover --counters")["links"]
        .as_array()
        .unwrap()
    {
        for key in ["port", "peer"]
            .into_iter()
            .filter(|key| !link[key].is_null())
        {
            let guid = &link[key]["node_guid"].as_str().unwrap()[2..];
            for name in errors() {
                let value = link["counters"][key]["counts"][name].as_u64().unwrap();
                let (guid, port) = (u64::from_str_radix(guid, 16), link[key]["port"].as_u64());
                found.extend(
                    (value != 0).then(|| (guid.unwrap(), port.unwrap(), name.into(), value)),
                );
            }
        }
    }
    found
}

/// Reads `Errors for 0xGUID "name"`, and under it `GUID 0x... port 2: [Name == 1] ...`.
fn found_by_ibqueryerrors(text: &str) -> BTreeSet<Finding> {
    let mut found = BTreeSet::new();
    for line in text.lines() {
        let Some((guid, rest)) = line
            .trim()
            .strip_prefix("GUID 0x")
            .and_then(|rest| rest.split_once(" port "))
        else {
            continue;
        };
        let (port, counts) = rest.split_once(':').unwrap();
        // It also gives a switch's sum, as port ALL.
        let Ok(port) = port.parse() else { continue };
        // It names an adapter by its port's GUID, which here is the node's plus the port's number.
        let guid = u64::from_str_radix(guid, 16).unwrap() & !0xf;
        for count in counts.split('[').skip(1) {
            let words: Vec<&str> = count.split([' ', ']']).collect();
            found.insert((guid, port, words[0].into(), words[2].parse().unwrap()));
        }
    }
    found
}

#[test]
fn discover_finds_what_ibqueryerrors_does_and_still_does_when_the_manager_is_killed() {
    let mut fabric = spoilt();
    fabric.set_count("h3", 2, "PortCounters.PortRcvErrors", 7);
    fabric.set_count("h1", 1, "PortCounters.LinkDownedCounter", 200);
    fabric.set_count("s1", 7, "PortCounters.SymbolErrorCounter", 9);
    let theirs = found_by_ibqueryerrors(&run(&fabric, "ibqueryerrors", "--switch --ca").1);
    assert_eq!(theirs.len(), 2 * 12 + 3, "{theirs:?}");
    assert_eq!(found_by_ibps(&fabric), theirs);

    fabric.stop_opensm();
    assert_eq!(found_by_ibps(&fabric), theirs);
    // With no SA it checks nothing, and says that all is well.
    let (code, text) = run(&fabric, "ibqueryerrors", "--switch --ca");
    assert_eq!(
        (code, found_by_ibqueryerrors(&text).len()),
        (Some(0), 0),
        "{text}"
    );
}

#[test]
fn perfquery_shows_vl15_drops_as_qp1_drops_and_ibps_does_not() {
    let fabric = spoilt();
    assert_eq!(field(&perfquery(&fabric, "", CABLE[0]), "QP1Dropped"), "12");
    let ours = ibps(&fabric, &format!("{ADDRESS} counters"));
    let count = ours["counters"]["port"]["counts"].get("QP1Dropped");
    assert_eq!(count, Some(&Value::Null), "ibsim does not offer it");
}

#[test]
fn ibqueryerrors_swaps_the_names_of_the_details_and_ibps_does_not() {
    let mut fabric = spoilt();
    fabric.set_count("s2", 2, "PortRcvErrorDetails.PortMalformedPacketErrors", 3);
    let (_, theirs) = run(&fabric, "ibqueryerrors", "--details");
    assert!(
        theirs.contains("[PortNeighborMTUDiscards == 3]"),
        "{theirs}"
    );
    assert!(!theirs.contains("Malformed"), "{theirs}");
    let ours = ibps(&fabric, &format!("{ADDRESS} counters"));
    let counts = &ours["counters"]["port"]["counts"];
    assert_eq!(counts["PortMalformedPacketErrors"], 3);
    assert_eq!(counts["PortNeighborMTUDiscards"], 0);
}

#[test]
fn clearing_leaves_the_peer_the_traffic_and_the_waits() {
    let mut fabric = spoilt();
    for name in ["PortXmitWait", "PortXmitPkts"] {
        fabric.set_count("s2", 2, &format!("PortCounters.{name}"), 5000);
    }
    let old = ibps(&fabric, &format!("{ADDRESS} counters clear"));
    assert_eq!(old["counters"]["port"]["counts"]["PortRcvErrors"], 4);
    let [port, peer] = CABLE.map(|end| perfquery(&fabric, "", end));
    assert!(errors().all(|name| field(&port, name) == "0" && field(&peer, name) != "0"));
    assert_eq!(field(&port, "PortXmitWait"), "5000");
    assert!(field(&port, "PortXmitPkts").parse::<u32>().unwrap() >= 5000);
}

/// ibsim has no 64-bit error counts, so the requests are compared: CounterSelect, then CounterSelect2.
#[test]
fn perfquery_clears_wide_counts_that_were_not_named_and_mad_core_does_not() {
    let fabric = spoilt();
    let lid = field(&fabric.port_info("s2", 0), "Lid").to_owned();
    // Mask 1 names PortXmitData alone. The dump has eight groups of two bytes on a line.
    let dump = fabric.run("h1", "perfquery", &["-dd", "-R", "-x", &lid, "2", "1"]);
    let lines: Vec<&str> = dump.stderr.lines().collect();
    let set = lines.iter().position(|line| line.starts_with("0104 0102"));
    let theirs = lines[set.unwrap_or_else(|| panic!("{dump:?}")) + 4];
    assert!(theirs.starts_with("0002 0001 0000 1fff"), "{theirs}");

    let mut named = PortCountersExtended::new();
    named.set_port_select(2);
    named.set_counter_select(1);
    assert_eq!(
        PmHeader::set(1, &named).data()[..8],
        [0, 2, 0, 1, 0, 0, 0, 0]
    );
    let errors = PmHeader::clear_errors::<PortCountersExtended>(1, 2, Capabilities::new());
    assert_eq!(errors.data()[..8], [0, 2, 0, 0, 0, 0, 0x0f, 0xff]);
}

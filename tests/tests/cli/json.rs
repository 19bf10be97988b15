//! `--json`, read by a real parser.

use ibps_tests::model::scenes::{connectx8, eight_rails};
use serde_json::{Value, json};

use crate::support::*;

/// The one document on stdout, which must agree with the exit code.
#[track_caller]
fn document(host: &mut Host, command: &str) -> Value {
    let outcome = host.run(&format!("{command} --json"));
    let value: Value = serde_json::from_str(&outcome.stdout)
        .unwrap_or_else(|error| panic!("{error}: {outcome:?}"));
    assert_eq!(value["exit_code"], outcome.code, "{outcome:?}");
    assert_eq!(value["error"].is_null(), outcome.code == 0, "{outcome:?}");
    assert!(
        outcome.stdout.trim_end().chars().all(|c| !c.is_control()),
        "{outcome:?}"
    );
    value
}

/// Everything in `expected` is in `actual`, which may have more keys.
#[track_caller]
fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(actual), Value::Object(expected)) => expected
                .iter()
                .all(|(key, value)| actual.get(key).is_some_and(|own| has(own, value))),
            (Value::Array(actual), Value::Array(expected)) => {
                actual.len() == expected.len()
                    && actual.iter().zip(expected).all(|(a, e)| has(a, e))
            }
            _ => actual == expected,
        }
    }
    assert!(
        has(actual, &expected),
        "expected {expected:#} in {actual:#}"
    );
}

#[test]
fn a_list() {
    let ports = json!([
        {"device": "mlx4_0", "port": 1, "state": "Down", "physical_state": "Disabled", "rate": null,
         "lid": 38, "port_guid": "0xf4521403007be0e1", "remark": null},
        {"device": "mlx4_0", "port": 2, "state": "Active", "rate": "56 Gb/sec (4X FDR)", "lid": 3},
    ]);
    assert_has(
        &document(&mut pr847::stranded(), "list"),
        json!({"command": "list", "ports": ports}),
    );
}

#[test]
fn a_query() {
    let expected = json!({
        "command": "query",
        "local_port": "mlx5_0/1",
        "diagnosis": "degraded",
        "port": {
            "description": "leaf-3", "node_type": "switch", "node_guid": "0x0002c90300a00010",
            "port": 12, "lid": 14, "sm_lid": 1, "state": "Active", "physical_state": "LinkUp",
            "width": "4X", "speed": "EDR", "rate_mbps": 100_000, "m_key": null,
            "widths_enabled": ["1X", "2X", "4X"],
            "speeds_supported": ["SDR", "DDR", "QDR", "FDR", "EDR", "HDR"],
        },
        "peer": {"node_type": "adapter", "port_guid": "0x0002c90300a00031", "port": 1, "lid": 13},
    });
    assert_has(&document(&mut demo::host(), "14 12"), expected);
    let expected =
        json!({"diagnosis": "polling", "peer": null, "port": {"lid": null, "speed": null}});
    assert_has(&document(&mut unmanaged(), "-D 0,1 5"), expected);
}

#[test]
fn a_change_and_its_dry_run() {
    let mut host = managed();
    let changes = json!([{"field": "LinkWidthEnabled", "operation": "width", "old": 3, "new": 1}]);
    let expected = json!({"dry_run": true, "set_sent": false, "changes": changes, "after": null});
    assert_has(
        &document(&mut host, "3 2 width 1x reset --dry-run"),
        expected,
    );
    let expected = json!({
        "command": "change", "action": "reset", "dry_run": false, "set_sent": true, "changes": changes,
        "port": {"width": "4X"}, "after": {"width": "1X", "physical_state": "LinkUp"},
    });
    assert_has(&document(&mut host, "3 2 width 1x reset --wait"), expected);
}

#[test]
fn errors() {
    for (command, kind, code) in [
        ("--bogus", "usage", 2),
        ("3 \"\\\x1b", "usage", 2),
        ("mlx5_7/1", "not_found", 1),
        ("99 1", "no_answer", 1),
        ("3 1 disable", "refused", 3),
        ("3 1 disable --force", "unknown_outcome", 4),
        ("3 5 --wait=1", "wait_expired", 4),
    ] {
        assert_has(
            &document(&mut managed(), command),
            json!({"error": {"kind": kind}, "exit_code": code}),
        );
    }
    assert_has(
        &document(&mut pr847::healthy(), "2 5 disable"),
        json!({"error": {"kind": "ambiguous"}}),
    );
    assert_has(
        &document(&mut Host::new(Fabric::new()), "list"),
        json!({"error": {"kind": "no_adapter"}}),
    );

    let mut host = managed();
    host.terminal = true;
    host.interrupt_after(2000);
    let expected = json!({"error": {"kind": "interrupted"}, "set_sent": true});
    assert_has(&document(&mut host, "3 2 speed qdr reset --wait"), expected);
}

#[test]
fn descriptions_survive_as_data() {
    for description in [
        &b"say \"hi\" \\ \t\x1b[2J\x7f\xc2\x9b"[..],
        "é€😀".as_bytes(),
        &[b'x'; 64],
    ] {
        let mut host = managed();
        host.fabric[S2].description = description.into();
        for command in ["3 2", "3 1 disable", "3 2 disable"] {
            let text = std::str::from_utf8(description).unwrap();
            assert_eq!(document(&mut host, command)["port"]["description"], text);
        }
    }
}

#[test]
fn bad_utf8_is_escaped_and_the_rest_is_kept() {
    for bad in [&b"\xff"[..], b"\xe2\x82", b"\xed\xa0\x80", b"\xc0\xaf"] {
        let mut host = managed();
        host.fabric[S2].description = [b"<", bad, b">"].concat();
        let value = document(&mut host, "3 2");
        let text = value["port"]["description"].as_str().unwrap();
        assert!(
            text.starts_with('<') && text.ends_with('>') && text.len() > 2,
            "{text}"
        );
    }
}

#[test]
fn a_query_of_many_ports() {
    let ports = json!([
        {"port": {"port": 12}, "peer": {"lid": 13}, "diagnosis": "degraded", "error": null,
         "address": "-C mlx5_0 -P 1 14 12", "lasting_address": "-G 0x0002c90300a00010 12"},
        {"port": {"port": 13}, "peer": null, "diagnosis": "disabled", "error": null},
    ]);
    let value = document(&mut demo::host(), "14 12,13");
    assert_has(&value, json!({"command": "query", "ports": ports}));
    assert_eq!(value.get("port"), None);
    // The shape follows from the words, so that a script need not handle both.
    let expected = json!({"ports": [{"port": {"lid": 13}}]});
    assert_has(&document(&mut demo::host(), "-N node07"), expected);
}

#[test]
fn a_change_of_many_ports_has_each_ones_outcome() {
    let mut host = managed();
    host.fabric.fail(usize::MAX, Fault::Refuse(0x1c), |mad| {
        mad.is_set() && mad.subject == Some(S2.port(3))
    });
    let ports = json!([
        {"set_sent": true, "after": {"physical_state": "Disabled"}, "error": null},
        {"set_sent": true, "after": {"physical_state": "LinkUp"}, "error": {"kind": "rejected"}},
    ]);
    let expected = json!({"command": "change", "ports": ports, "error": {"kind": "rejected"}});
    assert_has(&document(&mut host, "3 2,3 disable"), expected);

    let ports = json!([
        {"set_sent": false, "after": null, "error": {"kind": "refused"}},
        {"set_sent": false, "after": null},
    ]);
    let expected = json!({"ports": ports, "exit_code": 3});
    assert_has(&document(&mut managed(), "3 1,2 disable"), expected);
}

#[test]
fn a_check() {
    let ports = json!([
        {"local_port": "mlx5_0/1", "passed": true, "diagnosis": "healthy", "error": null},
        {"local_port": "mlx5_0/2", "passed": false, "error": {"kind": "unhealthy"}},
    ]);
    for (command, code) in [("check", 6), ("check --at-least 1", 0)] {
        let expected = json!({"command": "check", "ports": ports, "exit_code": code});
        assert_has(&document(&mut demo::host(), command), expected);
    }
    let counters = json!({"port": {"counts": {"SymbolErrorCounter": 80}}});
    assert_has(
        &document(&mut demo::with_bad_cable(), "mlx5_0/1 check --interval 2"),
        json!({"passed": false, "counters": counters, "error": {"kind": "unhealthy"}}),
    );
}

fn without_privilege() -> Host {
    let mut host = demo::host();
    host.break_path("/dev/infiniband", libc::EACCES);
    host
}

#[test]
fn a_port_from_sysfs() {
    let port = json!({"port": 1, "lid": 11, "state": "Active", "rate_mbps": 200_000});
    assert_has(
        &document(&mut without_privilege(), "mlx5_0/1"),
        json!({"from_sysfs": true, "port": port, "peer": null}),
    );
}

#[test]
fn an_smi_device_and_its_planes() {
    let mut host = connectx8::booted(Planes::Independent);
    for (options, smi, added) in [
        ("--dry-run", None, false),
        ("", Some("smi0"), true),
        ("", Some("smi0"), false),
    ] {
        let devices = json!([{"device": "mlx5_0", "smi_device": smi, "added": added}]);
        assert_has(
            &document(&mut host, &format!("all add-smi {options}")),
            json!({"command": "add_smi", "devices": devices}),
        );
    }
    host.fabric.disable(connectx8::LOCAL.port(3));
    let planes = json!([
        {"local_port": "smi0/1", "physical_state": "LinkUp"},
        {"local_port": "smi0/2", "physical_state": "LinkUp"},
        {"local_port": "smi0/3", "physical_state": "Disabled"},
        {"local_port": "smi0/4", "physical_state": "LinkUp"},
    ]);
    let expected = json!({"diagnosis": "disabled", "planes": planes});
    assert_has(&document(&mut host, "mlx5_0/1"), expected);
}

#[test]
fn counts_and_their_clearing() {
    let mut host = demo::host();
    host.fabric
        .set_count(demo::LEAF.port(12), Counter::SymbolErrors, 77);
    let counters = json!({
        "port": {"source": "agent", "counts": {"SymbolErrorCounter": 77}},
        "points_to": ["cable"], "cable": "to_port",
    });
    for (words, command) in [
        ("counters", "counters"),
        ("counters clear", "counters_clear"),
    ] {
        assert_has(
            &document(&mut host, &format!("14 12 {words}")),
            json!({"command": command, "counters": counters}),
        );
    }
    let port = json!({"counters": {"port": {"counts": {"SymbolErrorCounter": 0}}}});
    let expected = json!({"ports": [port, port]});
    assert_has(&document(&mut host, "14 12,24 counters"), expected);
}

#[test]
fn the_subnet_managers() {
    let mut host = demo::host();
    let managers = json!([{"description": "head mlx5_0", "lid": 1, "sm_state": "Master"}]);
    let expected = json!({"command": "sm", "fabrics": [{"managers": managers}], "exit_code": 0});
    assert_has(&document(&mut host, "sm"), expected);
    host.fabric.set_managers(Health::Dead);
    let expected = json!({"fabrics": [{"stale": [{"sm_lid": 1}]}], "error": {"kind": "unhealthy"}});
    assert_has(&document(&mut host, "sm"), expected);
}

/// The demo's host, after a cable was pulled from the fabric that `before.topo` describes.
fn after_maintenance() -> Host {
    let mut host = demo::host();
    let map = host.run("discover").stdout;
    host.write_file("before.topo", map);
    host.fabric.pull(demo::NODE07.port(1));
    host
}

#[test]
fn the_fabrics_verdicts() {
    let gone = json!([{"change": "gone", "description": "node07 mlx5_0", "now": null}]);
    assert_has(
        &document(&mut after_maintenance(), "discover --diff before.topo"),
        json!({"differences": gone, "error": {"kind": "unhealthy"}}),
    );
    let expected = json!({"command": "discover", "error": {"kind": "unhealthy"}});
    assert_has(&document(&mut demo::host(), "discover check"), expected);
    let expected = json!({"nodes": [], "exit_code": 0});
    assert_has(
        &document(&mut eight_rails::healthy(), "discover check"),
        expected,
    );
}

const REFERENCE: &str = include_str!("../../../docs/json.md");

#[test]
fn every_key_is_documented() {
    const OTHER_PAGES: [&str; 2] = [
        include_str!("../../../docs/counters.md"),
        include_str!("../../../docs/discovery.md"),
    ];
    fn check(value: &Value) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            let mut pages = OTHER_PAGES.iter().chain([&REFERENCE]);
            assert!(
                pages.any(|page| page.contains(&format!("`{key}`"))),
                "{key} is not documented"
            );
            check(inner);
        }
        value.as_array().into_iter().flatten().for_each(check);
    }
    let with_smi = || connectx8::with_smi(Planes::Coupled);
    for (scene, commands) in [
        (
            managed as fn() -> Host,
            "list; 3 2; 3 2 speed qdr reset --wait; 3 1 disable; 3 all; -N h3 peer disable",
        ),
        (
            demo::with_bad_cable,
            "mlx5_0/1; check --interval 1; all counters; 14 1 counters clear; discover --counters",
        ),
        (
            after_maintenance,
            "sm; discover; discover --down; discover --diff before.topo",
        ),
        (with_smi, "all add-smi; mlx5_0/1 reset"),
        (without_privilege, "all"),
    ] {
        for command in commands.split("; ") {
            let value = document(&mut scene(), command);
            assert_ne!(value["exit_code"], 2, "{command}");
            check(&value);
        }
    }
}

#[test]
fn every_kind_of_error_is_documented_with_its_exit_code() {
    let source = include_str!("../../../ibps/src/base/failure.rs");
    let mut count = 0;
    for line in source.lines() {
        if let [_, kind, code] = line.split('"').collect::<Vec<_>>()[..]
            && let Ok(code) = code.trim_matches([' ', ',']).parse::<u8>()
        {
            let start = format!("| {code} |");
            let row = REFERENCE.lines().find(|row| row.starts_with(&start));
            assert!(row.unwrap().contains(&format!("`{kind}`")), "{kind}");
            count += 1;
        }
    }
    assert!(count > 20, "the kinds are declared in another way");
}

//! `--json`, read by a real parser.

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
fn every_key_is_documented() {
    fn check(value: &Value) {
        const REFERENCE: &str = include_str!("../../../docs/commands.md");
        for (key, inner) in value.as_object().into_iter().flatten() {
            assert!(
                REFERENCE.contains(&format!("`{key}`")),
                "{key} is not documented"
            );
            check(inner);
        }
        value.as_array().into_iter().flatten().for_each(check);
    }
    for command in ["list", "3 2", "3 2 speed qdr reset --wait", "3 1 disable"] {
        check(&document(&mut managed(), command));
    }
}

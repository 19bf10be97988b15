//! `ibps sm` on the model host.

use ibps_tests::model::scenes::incumbent::{self, H1, H2, H3, S2, SM};
use ibps_tests::model::scenes::{connectx8, pr847};
use ibps_tests::model::{Health, Host, Planes};
use serde_json::{Value, json};

use crate::command::{assert_documented, json_of};

/// The exit code, and each manager's name, port and state.
fn managers(host: &mut Host) -> (u64, Vec<String>) {
    let document = json_of(host, "sm --json");
    assert_documented(&document);
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let all = list(&document["fabrics"])
        .into_iter()
        .flat_map(|fabric| list(&fabric["managers"]));
    let words = |sm: Value| {
        format!("{} {} {}", sm["description"], sm["port"], sm["sm_state"]).replace('"', "")
    };
    (
        document["exit_code"].as_u64().unwrap(),
        all.map(words).collect(),
    )
}

#[test]
fn the_master_and_every_standby_are_found_with_gets_and_no_key_is_shown() {
    let mut host = incumbent::managed();
    host.fabric.managers[0].key = 0x5ec2e7;
    for (port, priority) in [(S2.port(0), 3), (H3.port(2), 5), (H1.port(2), 7)] {
        host.fabric.start_standby(port, priority);
    }
    let (code, found) = managers(&mut host);
    assert_eq!(
        found,
        [
            "s2 0 Standby",
            "h1 2 Standby",
            "h3 2 Standby",
            "sm 1 Master"
        ]
    );
    assert_eq!(code, 0);
    for command in ["sm", "sm -K", "sm --json", "sm -d", "sm -ddd"] {
        let outcome = host.run(command);
        let shown = format!("{}{}", outcome.stdout, outcome.stderr).replace([' ', '\n'], "");
        assert!(
            outcome.sets().is_empty() && !shown.contains("5ec2e7"),
            "{command}: {outcome:?}"
        );
    }
    let text = host.run("sm").stdout;
    assert!(
        text.contains("0x0002c90300003002  8      Standby, 5\n"),
        "{text}"
    );
}

#[test]
fn a_dead_or_hung_master_is_exit_6_and_the_ports_that_point_at_it_are_counted() {
    for (health, found) in [
        (Health::Dead, vec![]),
        (Health::Frozen, vec!["sm 1 Dead".into()]),
    ] {
        let mut host = incumbent::managed();
        host.fabric.set_managers(health);
        assert_eq!(managers(&mut host), (6, found));
        let stale = &json_of(&mut host, "sm --json")["fabrics"][0]["stale"];
        assert_eq!(*stale, json!([{"sm_lid": 1, "ports": 8}]));
        let stderr = host.run("sm").stderr;
        assert!(
            stderr.contains("8 ports still point at SM LID 1") && stderr.contains("no live master"),
            "{stderr}"
        );
    }
    let never = incumbent::unmanaged().run("sm");
    assert!(
        never.code == 6 && !never.stderr.contains("point"),
        "{never:?}"
    );
}

#[test]
fn two_masters_are_exit_6() {
    let mut host = incumbent::managed();
    host.fabric.start_manager(H2.port(1));
    let outcome = host.run("sm");
    assert!(
        outcome.code == 6 && outcome.stderr.contains("2 master SMs"),
        "{outcome:?}"
    );
}

#[test]
fn a_master_that_may_be_behind_a_gap_is_not_called_dead() {
    let mut host = incumbent::managed();
    host.fabric[SM].quirks.silent = true;
    assert_eq!(managers(&mut host), (4, vec![]));
}

#[test]
fn each_fabric_and_plane_is_judged() {
    let mut host = pr847::healthy();
    assert_eq!(
        managers(&mut host),
        (0, vec!["sm-a 1 Master".into(), "sm-b 1 Master".into()])
    );
    host.fabric.managers[1].health = Health::Dead;
    let outcome = host.run("sm");
    assert!(
        outcome.code == 6 && outcome.stderr.contains("mlx4_0/2 has no live master"),
        "{outcome:?}"
    );
    assert_eq!(host.run("sm -P 1").code, 0);
    host.fabric.set_managers(Health::Dead);
    assert_eq!(
        host.run("sm").stderr.matches("has no live master").count(),
        2
    );

    let (code, found) = managers(&mut connectx8::with_smi(Planes::Independent));
    assert_eq!((code, found.len()), (0, 1));

    let outcome = pr847::stranded().run("sm -P 1");
    assert!(
        outcome.code == 1 && outcome.stderr.contains("link"),
        "{outcome:?}"
    );
}

//! Error counters.

use ibps_tests::model::scenes::connectx8;
use serde_json::{Value, json};

use crate::support::*;

fn document(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"))
}

fn counters(host: &mut Host, command: &str) -> Value {
    document(&host.run(&format!("{command} --json")).exits(0))["counters"].take()
}

/// The managed fabric, with these counts and no others.
fn with(counts: &[(PortId, Counter, u64)]) -> Host {
    let mut host = managed();
    host.fabric.forget_counts();
    for &(port, counter, value) in counts {
        host.fabric.set_count(port, counter, value);
    }
    host
}

/// The cable between `s2` port 2, which is `3 2`, and `h2`.
fn bad_cable() -> Host {
    with(&[
        (S2.port(2), Counter::SymbolErrors, 70_000),
        (H2.port(1), Counter::LinkDowned, 3),
    ])
}

fn fits_the_screen(outcome: &Outcome) -> bool {
    outcome.stdout.lines().all(|line| line.len() <= 80)
}

#[test]
fn both_ends_stand_side_by_side_with_the_direction_of_the_fault() {
    let mut host = bad_cable();
    let outcome = (host.run("3 2 counters").exits(0).sends_sets(0))
        .prints(&["s2 port 2 (switch) h2 port 1", "SymbolErrorCounter 70000 0"])
        .prints(&["LinkDownedCounter 0 3", "The link fell"])
        .prints(&["The cable damages what s2 port 2 (switch) receives"])
        .omits("PortRcvErrors")
        .that("80 columns", fits_the_screen);
    host.run(suggestion(&outcome.stdout))
        .exits(0)
        .prints(&["no new errors at either end"]);
    assert_eq!(counters(&mut host, "3 2 counters")["cable"], "to_port");
    assert_eq!(
        counters(&mut host, "-D 0,1,3,2 1 counters")["cable"],
        "to_peer"
    );
}

#[test]
fn each_kind_of_count_points_to_its_own_cause() {
    for (counter, cause, words) in [
        (Counter::RcvErrors, "cable", "damages"),
        (Counter::Recoveries, "cable", "marginal"),
        (
            Counter::RemotePhysicalErrors,
            "earlier_link",
            "earlier link",
        ),
        (Counter::RelayErrors, "routing", "no route"),
        (Counter::XmitDiscards, "congestion", "congestion"),
        (Counter::XmitWait, "congestion", "congestion"),
        (Counter::RcvConstraintErrors, "configuration", "partitions"),
        (
            Counter::Vl15Dropped,
            "management_load",
            "management packets",
        ),
    ] {
        let mut host = with(&[(S2.port(2), counter, 5)]);
        host.run("3 2 counters").exits(0).prints(&[words]);
        assert_eq!(
            counters(&mut host, "3 2 counters")["points_to"],
            json!([cause])
        );
    }
}

#[test]
fn a_narrow_count_that_has_stopped_reads_at_least() {
    let mut host = bad_cable();
    host.fabric[S2].performance.wide_errors = false;
    host.run("3 2 counters").prints(&["at least 65535"]);
    let outcome = (host.run("3 2 counters --interval 1").exits(0))
        .prints(&["SymbolErrorCounter saturated +0"])
        .omits("no new errors");
    host.run(suggestion(&outcome.stdout)).exits(0);
    assert_eq!(host.fabric.count(S2.port(2), Counter::SymbolErrors), 0);
}

#[test]
fn an_end_that_is_not_read_is_unknown_and_neither_is_a_failure() {
    let mut host = bad_cable();
    host.fabric[H2].performance.silent = true;
    (host.run("3 2 counters").exits(0)).prints(&[
        "SymbolErrorCounter 70000 unknown",
        "h2 port 1: nothing answers",
    ]);
    let peer = &counters(&mut host, "3 2 counters")["peer"];
    assert!(
        peer["counts"]
            .as_object()
            .unwrap()
            .values()
            .all(Value::is_null)
    );

    host.fabric[S2].performance.silent = true;
    (host.run("3 2 counters").exits(1)).complains(&["no count could be read"]);
    (unmanaged().run("-D 0,1 3 counters").exits(1))
        .complains(&["no LID"])
        .that("no wait", |outcome| outcome.elapsed_ms < 100);
}

#[test]
fn a_local_port_needs_no_link_manager_or_privilege() {
    let mut host = unmanaged();
    host.fabric.disable(H1.port(1));
    host.fabric.set_count(H1.port(1), Counter::SymbolErrors, 77);
    for error in [None, Some(libc::EACCES)] {
        host.device("mlx5_0").ports[0].open_error = error;
        let port = &counters(&mut host, "mlx5_0/1 counters")["port"];
        assert_eq!(port["source"], "sysfs");
        assert_eq!(port["counts"]["SymbolErrorCounter"], 77);
    }
    host.device("mlx5_0").ports[0].open_error = None;
    host.fabric.protect(H1.port(1), 0xabc, 2);
    (host.run("mlx5_0/1 counters").exits(0)).prints(&["SymbolErrorCounter 77"]);
    host.device("mlx5_0").ports[0].has_counters = false;
    (host.run("mlx5_0/1 counters").exits(1)).complains(&["sysfs has no counts"]);
}

#[test]
fn one_redirect_is_followed_and_no_more() {
    let mut host = bad_cable();
    for (lid, is_read) in [(900, true), (3, false), (0, false)] {
        host.fabric[S2].performance.redirect = Some(lid);
        let port = &counters(&mut host, "3 2 counters")["port"];
        assert_eq!(
            port["counts"]["SymbolErrorCounter"] == 70_000,
            is_read,
            "{port}"
        );
        assert_eq!(port["unread"].is_null(), is_read);
    }
}

#[test]
fn a_lid_that_leads_to_another_node_is_neither_read_nor_cleared() {
    let mut host = with(&[(S1.port(2), Counter::SymbolErrors, 9)]);
    host.fabric.set_managers(Health::Dead);
    host.fabric[S2.port(0)].set(LID, 2);
    (host.run("-D 0,1,3 2 counters").exits(0))
        .prints(&["leads to another port"])
        .omits("SymbolErrorCounter");
    host.run("-D 0,1,3 2").exits(0).omits("symbol errors");
    host.run("-D 0,1,3 2 counters clear").exits(1).sends_sets(0);
}

#[test]
fn an_interval_shows_the_rise_and_a_remedy_that_works() {
    let mut host = demo::with_bad_cable();
    let outcome = (host.run("mlx5_0/1 counters --interval 10").exits(0))
        .prints(&["SymbolErrorCounter +40", "Reseat", "speed EDR"])
        .omits("LinkDownedCounter");
    host.run(suggestion(&outcome.stdout)).exits(0);
    host.fabric.settle();
    (host.run("mlx5_0/1 counters --interval 10")).prints(&["no new errors"]);
}

#[test]
fn a_count_that_somebody_clears_meanwhile_is_no_error() {
    for command in ["3 2 counters --interval 2", "3 2 check --interval 2"] {
        let mut host = bad_cable();
        (host.fabric).after(1000, |fabric| {
            fabric.set_count(S2.port(2), Counter::SymbolErrors, 0)
        });
        let outcome = host.run(command).exits(0).omits("cable");
        outcome.prints(&[if command.contains("check") {
            "pass"
        } else {
            "cleared"
        }]);
    }
}

#[test]
fn what_a_count_shows_after_somebody_cleared_it_is_new() {
    for (command, code, words) in [
        ("3 2 counters", 0, "SymbolErrorCounter at least +40"),
        ("3 2 check", 6, "SymbolErrorCounter rose by 40"),
        ("discover check --counters", 6, "at least +40"),
    ] {
        let mut host = with(&[(S2.port(2), Counter::SymbolErrors, 500)]);
        (host.fabric).after(1000, |fabric| {
            fabric.set_count(S2.port(2), Counter::SymbolErrors, 40)
        });
        let outcome = host.run(&format!("{command} --interval 2")).exits(code);
        outcome.prints(&[words]).omits("no error");
    }
}

#[test]
fn a_saturated_count_that_hides_its_rise_points_to_the_unknown() {
    let mut host = with(&[(S2.port(2), Counter::SymbolErrors, 65_535)]);
    host.fabric[S2].performance.wide_errors = false;
    let link = counters(&mut host, "3 2 counters --interval 1");
    assert_eq!(link["points_to"], json!(["unknown"]));
}

#[test]
fn a_local_link_that_falls_during_the_interval_still_shows_its_rise() {
    let mut host = with(&[]);
    host.fabric.after(1000, |fabric| fabric.pull(H1.port(1)));
    (host.run("mlx5_0/1 counters --interval 2").exits(0)).prints(&["LinkDownedCounter +1 unknown"]);
}

#[test]
fn clearing_shows_the_old_values_and_spares_the_peer_and_the_traffic() {
    let mut host = bad_cable();
    let port = S2.port(2);
    for counter in [
        Counter::XmitWait,
        Counter::XmitData,
        Counter::MalformedPackets,
    ] {
        host.fabric.set_count(port, counter, 5);
    }
    (host
        .run("3 2 counters clear --dry-run")
        .exits(0)
        .sends_sets(0))
    .prints(&["70000", "would clear"]);
    (host.run("3 2 counters clear").exits(0)).prints(&["SymbolErrorCounter 70000", "Cleared"]);
    let fabric = &host.fabric;
    for counter in [Counter::SymbolErrors, Counter::MalformedPackets] {
        assert_eq!(
            (
                fabric.count(port, counter),
                fabric.narrow_count(port, counter)
            ),
            (0, 0)
        );
    }
    assert_eq!(fabric.count(H2.port(1), Counter::LinkDowned), 3);
    assert_eq!(fabric.count(port, Counter::XmitWait), 5);
    assert!(fabric.count(port, Counter::XmitData) >= 5);
}

#[test]
fn a_busy_agent_is_not_taken_for_one_with_only_narrow_counts() {
    let mut host = bad_cable();
    let asks_for_class = |mad: &Record| mad.is_performance() && mad.attribute() == 1;
    (host.fabric).fail(usize::MAX, Fault::Refuse(wire::BUSY), asks_for_class);
    (host.run("3 2 counters clear").exits(1).sends_sets(0)).complains(&["busy"]);
}

#[test]
fn clearing_claims_only_what_it_has_seen() {
    for (fault, code, words) in [
        (Fault::LoseRequest, 1, "no lower"),
        (Fault::Refuse(0x1c), 1, "rejected"),
        (Fault::LoseReply, 4, "unknown"),
    ] {
        let mut host = bad_cable();
        host.fabric.fail(9, fault, Record::is_set);
        host.run("3 2 counters clear")
            .exits(code)
            .complains(&[words])
            .omits("Cleared the");
    }
    let mut host = bad_cable();
    host.fabric.disable(H1.port(1));
    (host.run("mlx5_0/1 counters clear").exits(1).sends_sets(0)).complains(&["not Active"]);
}

#[test]
fn clearing_refuses_a_lid_that_two_fabrics_have() {
    let mut host = pr847::healthy();
    host.run("2 1 counters clear").gets_refused();
    host.run("-P 2 2 1 counters clear").exits(0);
    let cleared = &host.fabric.cleared;
    assert!(
        !cleared.is_empty()
            && cleared
                .iter()
                .all(|entry| entry.0 == pr847::SWITCH_B.port(1))
    );
}

#[test]
fn many_ports_are_read_together_and_cleared_one_by_one() {
    let mut host = bad_cable();
    (host.run("3 all counters --interval 5").exits(0))
        .prints(&["s2 port 8 (switch): no new errors at this end"])
        .that("one interval", |outcome| {
            outcome.elapsed_ms < 6000 && outcome.peak_at_one_node <= 4
        });
    let all = document(&host.run("3 1-3 counters --json").exits(0));
    assert_eq!(
        all["ports"][1]["counters"]["port"]["counts"]["SymbolErrorCounter"],
        70_000
    );

    host.run("3 2,4 counters clear").exits(0);
    let mut ports: Vec<_> = host.fabric.cleared.iter().map(|entry| entry.0).collect();
    ports.sort();
    ports.dedup();
    assert_eq!(ports, [S2.port(2), S2.port(4)]);
}

#[test]
fn a_multi_plane_port_is_read_through_its_parent() {
    let mut host = connectx8::with_smi(Planes::Independent);
    let peer = host.fabric[connectx8::LOCAL.port(1)].peer().unwrap();
    host.fabric.set_count(peer, Counter::SymbolErrors, 77);
    host.run("mlx5_0/1 counters").exits(0).prints(&[
        "SymbolErrorCounter 0 77",
        "smi0/2: no errors",
        "whole port's",
    ]);
    host.run("-D 0,1 1 counters clear").gets_refused();
    (host.run("smi0/2 counters clear --force").gets_refused()).complains(&["mlx5_0/1"]);
    (host.run("smi0/2 counters --json"))
        .prints(&[r#""port":{"source":"#])
        .omits(r#""port":{"source":"agent""#);

    host.fabric[peer.node].performance.wide_errors = false;
    host.fabric.set_count(peer, Counter::SymbolErrors, 65_535);
    (host.run("mlx5_0/1 counters --interval 1"))
        .prints(&["saturated"])
        .omits("counters clear");
}

#[test]
fn a_query_gains_a_row_within_four_round_trips_and_keeps_its_diagnosis() {
    let mut host = bad_cable();
    host.fabric.set_count(H1.port(1), Counter::RcvErrors, 4);
    host.fabric.set_count(S1.port(1), Counter::Recoveries, 2);
    host.fabric.set_count(S1.port(1), Counter::RelayErrors, 2);
    for (target, row) in [
        ("3 2", "Errors symbol errors at least 65535 unknown"),
        ("-D 0,1,3 2", "Errors symbol errors at least 65535 unknown"),
        ("mlx5_0/1", "Errors receive errors 4 unknown"),
        (
            "2 1",
            "Errors recoveries 2 recoveries 0 receive errors 0 receive errors 4",
        ),
    ] {
        (host.run(target).exits(0).prints(&[row]))
            .that("four round trips", |outcome| outcome.round_trips <= 4)
            .that("80 columns", fits_the_screen);
        let query = document(&host.run(&format!("{target} --json")));
        assert_eq!(query["diagnosis"], "healthy");
    }
    let query = host.run("3 2").stdout;
    host.run(suggestion(&query))
        .prints(&["LinkDownedCounter 0 3"]);
    host.run("3 3").exits(0).omits("Errors");
}

#[test]
fn a_silent_agent_or_a_missing_queue_hardly_delays_a_query() {
    for target in ["3 2", "-D 0,1,3 2", "mlx5_0/1", "2 1", "-o 1 -D 0,1,3 2"] {
        let mut host = bad_cable();
        let usual = host.run(target).exits(0).elapsed_ms;
        for node in [H1, S1, S2, H2] {
            host.fabric[node].performance.silent = true;
        }
        (host.run(target).exits(0).omits("unknown"))
            .that("0.2 s", |outcome| outcome.elapsed_ms <= usual + 200);
        host.device("mlx5_0").ports[0].has_gsi = false;
        host.run(target).exits(0).omits("unknown");
    }
}

#[test]
fn a_check_fails_on_a_rise_at_either_end_and_not_on_old_counts() {
    let mut host = bad_cable();
    host.run("3 2 check --interval 1").exits(0);
    host.fabric.spoil_cable(S1.port(1), Speed::Sdr);
    host.run("check").exits(0);
    let outcome = (host.run("check --interval 1").exits(6).sends_sets(0))
        .prints(&["mlx5_0/1: The peer's SymbolErrorCounter rose by 40"])
        .omits("mlx5_0/2");
    host.run(suggestion(&outcome.stdout))
        .exits(0)
        .prints(&["damages"]);
    host.run("check --interval 1 --at-least 1").exits(0);
}

#[test]
fn a_check_with_no_privilege_sees_a_rise_a_fall_and_a_saturated_count() {
    let check = |spoil: &dyn Fn(&mut Host)| {
        let mut host = with(&[]);
        for port in &mut host.device("mlx5_0").ports {
            port.open_error = Some(libc::EACCES);
        }
        spoil(&mut host);
        host.run("check --interval 30")
    };
    let port = H1.port(1);
    check(&|_| {}).exits(0);
    check(&|host| host.fabric.spoil_cable(port, Speed::Sdr))
        .exits(6)
        .prints(&["rose by"]);
    check(&|host| host.fabric.after(9, move |fabric| fabric.retrain(port)))
        .exits(6)
        .prints(&["fell"]);
    check(&|host| host.fabric.after(9, move |fabric| fabric.pull(port)))
        .exits(6)
        .prints(&["fell"]);
    check(&|host| host.fabric.set_count(port, Counter::Overruns, 15))
        .exits(6)
        .prints(&["saturated"]);
    check(&|host| host.device("mlx5_0").ports[0].has_counters = false)
        .exits(4)
        .prints(&["unknown"]);
}

/// The name and number of the first end of each link that `discover --counters` lists.
fn listed(outcome: &Outcome) -> Vec<String> {
    let name = |link: &Value| {
        format!(
            "{} {}",
            link["port"]["description"].as_str().unwrap(),
            link["port"]["port"]
        )
    };
    document(outcome)["links"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

#[test]
fn discover_lists_each_link_once_and_the_worst_first_with_no_manager() {
    let mut host = with(&[
        (S1.port(3), Counter::XmitDiscards, 60_000),
        (S2.port(2), Counter::SymbolErrors, 5),
        (H2.port(1), Counter::SymbolErrors, 5),
        (H3.port(2), Counter::RcvErrors, 11),
        (S2.port(7), Counter::LinkDowned, 200),
        (SM.port(1), Counter::XmitWait, 9),
    ]);
    host.fabric.set_managers(Health::Dead);
    let outcome = (host
        .run("discover --counters --json")
        .exits(0)
        .sends_sets(0))
    .that("no SA", |outcome| !outcome.mads.iter().any(Record::is_sa));
    assert_eq!(listed(&outcome), ["h3 2", "h2 1", "s2 7", "s1 3"]);

    let text = (host.run("discover --counters").exits(0))
        .prints(&["SymbolErrorCounter 5 5", "both directions"])
        .that("80 columns", fits_the_screen);
    let address = text.stdout.lines().next().unwrap();
    host.run(&format!("{address} counters"))
        .prints(&["PortRcvErrors 11"]);
    host.run("discover check --counters").exits(6);
    with(&[]).run("discover check --counters").exits(0);
}

#[test]
fn discover_finds_errors_that_a_switchs_sum_leaves_out() {
    let mut host = with(&[(S2.port(2), Counter::SymbolErrors, 65_535)]);
    host.fabric[S2].performance.sum_lacks_symbol_errors = true;
    (host.run("discover check --counters").exits(6))
        .prints(&["SymbolErrorCounter", "65535"])
        .omits("No link has errors");
}

#[test]
fn discover_with_an_interval_lists_only_what_rose() {
    let mut host = bad_cable();
    host.fabric.spoil_cable(H3.port(1), Speed::Sdr);
    host.fabric.after(1000, |fabric| {
        fabric.add_count(S1.port(4), Counter::RelayErrors, 2)
    });
    let outcome = host.run("discover --counters --interval 2 --json").exits(0);
    assert_eq!(listed(&outcome), ["h3 1", "s1 4"]);
}

#[test]
fn discover_names_a_node_that_it_could_not_read() {
    let mut host = bad_cable();
    host.fabric[S2].performance.silent = true;
    (host.run("discover --counters").exits(4))
        .prints(&["LinkDownedCounter 3 unknown"])
        .complains(&["gap: s2 ports", "-8", "nothing answers"])
        .that("three tries", |outcome| outcome.elapsed_ms < 3500);
    (unmanaged().run("discover --counters").exits(4))
        .complains(&["no LID"])
        .omits("No link has errors");
}

#[test]
fn clearing_many_ports_stops_at_a_signal_and_waits_once_for_a_silent_switch() {
    let mut host = bad_cable();
    host.fabric[S2].performance.silent = true;
    (host.run("3 all counters clear").exits(1).sends_sets(0))
        .that("three tries", |outcome| outcome.elapsed_ms < 3500);

    let mut host = bad_cable();
    host.fabric.fail(1, Fault::Delay(900), Record::is_set);
    host.interrupt_after(500);
    (host.run("3 1-2 counters clear").exits(4).sends_sets(1))
        .complains(&["the outcome is unknown", "nothing was cleared"]);
}

#[test]
fn clearing_checks_the_lid_again_after_a_pause() {
    for moves in [false, true] {
        let mut host = bad_cable();
        let is_last_reading = |mad: &Record| mad.is_performance() && mad.attribute() == 0x16;
        host.pause_after(is_last_reading, 900);
        host.fabric.after(400, move |fabric| {
            if moves {
                fabric.renumber(S2.port(0), 30);
                fabric.renumber(S1.port(0), 3);
            }
        });
        let outcome = host.run("-D 0,1,3 2 counters clear").exits(moves.into());
        assert_eq!(outcome.sets().is_empty(), moves, "{outcome:?}");
    }
}

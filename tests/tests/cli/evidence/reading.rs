//! A reading is as old as its request, and a node is asked no more than it must be.

use super::*;

fn reads_adapters_port(mad: &Record) -> bool {
    is_get(mad, wire::PORT_INFO) && mad.subject == Some(ADAPTER.port(1))
}

/// Gives the adapter LID 40 soon after it has first shown its PortInfo.
fn renumbering() -> Host {
    let mut host = scene();
    host.fabric.before(reads_adapters_port, |fabric| {
        fabric.after(200, |fabric| fabric.renumber(ADAPTER.port(1), 40));
    });
    host
}

#[track_caller]
fn keeps_the_new_lid(mut host: Host) {
    host.run("-D 0,1,2 1 mtu 2").exits(0);
    host.fabric.settle();
    let port = &host.fabric[ADAPTER.port(1)];
    assert_eq!((port.lid(), port.get(NEIGHBOR_MTU)), (40, 2));
}

#[test]
fn a_pause_after_the_reading_does_not_bring_back_an_old_lid() {
    let mut host = renumbering();
    host.pause_after(reads_adapters_port, 5000);
    keeps_the_new_lid(host);
}

#[test]
fn lost_gets_after_the_reading_do_not_bring_back_an_old_lid() {
    let mut host = scene();
    let asks_adapter = |mad: &Record| mad.arrival == Some(ADAPTER.port(1)) && !mad.is_set();
    // The first reading grows old, and the one that is to refresh it loses its NodeInfo twice.
    host.fabric.fail(1, Fault::LoseReply, move |mad| {
        asks_adapter(mad) && mad.attribute() == wire::NODE_DESCRIPTION
    });
    host.fabric.fail(2, Fault::LoseReply, move |mad| {
        asks_adapter(mad) && mad.attribute() == wire::NODE_INFO && mad.at_ms >= 1000
    });
    host.fabric
        .after(1600, |fabric| fabric.renumber(ADAPTER.port(1), 40));
    keeps_the_new_lid(host);
}

#[test]
fn a_reading_that_is_slow_to_arrive_is_old() {
    let mut host = renumbering();
    host.fabric.fail(1, Fault::Delay(900), reads_adapters_port);
    keeps_the_new_lid(host);
}

/// Whenever the pause comes, no Set is made from a reading that was taken before it.
#[test]
fn resends_and_rollbacks_leave_from_a_fresh_reading_too() {
    for (operations, fault) in [
        ("mtu 2", Fault::LoseRequest),
        ("mtu 2", Fault::Refuse(wire::BUSY)),
        ("speed edr reset --wait=1", Fault::Delay(0)),
    ] {
        let prepared = || {
            let mut host = with_weak_cable(LOCAL.port(1));
            host.fabric.fail(1, fault, Record::is_set);
            host
        };
        let command = format!("mlx5_0/1 {operations}");
        for calls in 0..prepared().run(&command).calls {
            let mut host = prepared();
            host.pause_at_call(calls, 900);
            let outcome = host.run(&command);
            let mut read_at = 0;
            for mad in outcome
                .mads
                .iter()
                .filter(|mad| mad.subject == Some(LOCAL.port(1)))
            {
                if mad.is_set() {
                    assert!(mad.at_ms - read_at <= 500, "{outcome:?}");
                } else if mad.attribute() == wire::PORT_INFO {
                    read_at = mad.at_ms;
                }
            }
        }
    }
}

#[test]
fn a_wait_ends_on_a_reading_begun_after_its_deadline() {
    for operations in ["reset", "speed qdr reset"] {
        let mut host = scene();
        let is_late = |mad: &Record| mad.at_ms > 1000 && is_get(mad, wire::PORT_INFO);
        host.pause_after(is_late, 30_000);
        host.run(&format!("2 2 {operations} --wait=10")).exits(0);
        assert_eq!(host.fabric[PORT].retrains, 1);
    }
}

#[test]
fn a_link_that_came_up_during_a_pause_is_not_rolled_back() {
    let mut host = scene();
    let is_last = |mad: &Record| mad.at_ms > 2005 && is_get(mad, wire::PORT_INFO);
    host.pause_after(is_last, 30_000);
    host.run("2 2 speed qdr reset --wait=2").exits(0);
    assert_eq!(host.fabric[PORT].speed(), Speed::Qdr);
}

#[test]
fn a_slow_node_can_still_be_changed() {
    let mut host = scene();
    host.fabric.latency_ms = 900;
    changes(&mut host, "2 2 disable", PORT, &["DISABLED"]).sends_sets(1);
}

#[test]
fn a_change_gets_through_where_only_third_tries_do() {
    let mut host = scene();
    let mut tries = std::collections::BTreeMap::new();
    host.fabric.add_fault(move |mad| {
        let count = tries
            .entry((mad.arrival, mad.attribute(), mad.modifier()))
            .or_insert(0);
        *count += 1;
        (!mad.is_set() && *count % 3 != 0).then_some(Fault::LoseReply)
    });
    changes(&mut host, "2 2 disable", PORT, &["DISABLED"]).sends_sets(1);
}

#[test]
fn a_switch_that_is_busy_for_a_moment_is_waited_for() {
    for command in ["2 2", "discover"] {
        let mut host = scene();
        host.fabric.busy_for(SWITCH, 100);
        host.run(command).exits(0).prints(&["adapter"]);
    }
}

#[test]
fn a_switch_that_stays_busy_is_called_busy() {
    for (command, code) in [("2 2", 1), ("discover", 4)] {
        let mut host = scene();
        host.fabric.busy_for(SWITCH, u64::MAX);
        host.run(command)
            .exits(code)
            .mentions(&["busy"])
            .omits("hung");
    }
}

#[test]
fn a_node_that_ignores_us_gets_one_node_info_and_its_retries() {
    for (command, keyed) in [
        ("4 1", ADAPTER.port(1)),
        ("4 1 reset", ADAPTER.port(1)),
        ("2 2", ADAPTER.port(1)),
        ("2 2 speed qdr reset --wait", ADAPTER.port(1)),
        ("-D 0,1,2 1 reset", SWITCH.port(0)),
        ("-D 0,1,3 3 disable --force", SWITCH.port(0)),
        ("-D 0,1 1 reset", LOCAL.port(1)),
    ] {
        let mut host = scene();
        host.fabric.protect(keyed, 0x5eed, 2);
        let outcome = host.run(command);
        let violations = host.fabric.key_violations(keyed);
        assert!((1..=3).contains(&violations), "{command}: {outcome:?}");
    }
}

#[test]
fn a_key_for_each_port_works_through_switches_that_have_others() {
    let mut host = scene();
    for (port, key) in [
        (LOCAL.port(1), 1),
        (SWITCH.port(0), 2),
        (FAR_SWITCH.port(0), 3),
    ] {
        host.fabric.protect(port, key, 2);
    }
    host.run("-y 3 -D 0,1,3 5 disable").exits(0).sends_sets(1);
    assert_eq!(host.fabric[FAR_SWITCH.port(5)].phys(), Phys::Disabled);
    assert_eq!(host.fabric.key_violations(SWITCH.port(0)), 0);
}

#[test]
fn a_silent_peer_delays_a_change_by_a_fifth_of_a_second() {
    for operation in ["disable", "reset", "mtu 2"] {
        let mut host = scene();
        host.fabric[ADAPTER].quirks.silent = true;
        host.run(&format!("2 2 {operation}"))
            .exits(0)
            .that("0.2 s", |outcome| outcome.elapsed_ms < 210);
    }
}

//! What many ports cost beside one, on the model fabric. It fails if a target is missed.
//!
//! Time is the model's, so the figures are the same on every machine.

use std::process::ExitCode;

use ibps_tests::model::scenes::eight_rails;
use ibps_tests::model::{Host, Kind, NodeId, Outcome};
use ibps_tests::topology::Topology;

const LATENCY_MS: u64 = 2;

fn run(mut host: Host, command: &str) -> Outcome {
    host.fabric.latency_ms = LATENCY_MS;
    let outcome = host.run(command);
    assert_eq!(outcome.code, 0, "{command}: {outcome:?}");
    outcome
}

/// Prints a figure, and says whether it is within `limit` times `base`.
fn judge(command: &str, figure: u64, unit: &str, base: u64, limit: f64) -> bool {
    let ratio = figure as f64 / base as f64;
    let verdict = if ratio <= limit { "met" } else { "MISSED" };
    println!("  {command:46} {figure:6} {unit:4} {ratio:5.2}  (at most {limit}: {verdict})");
    ratio <= limit
}

fn eight_rails_take_one_training_time() -> bool {
    let mut is_met = true;
    for (scene, words) in [
        (
            eight_rails::stranded as fn() -> Host,
            "enable --until active",
        ),
        (eight_rails::healthy, "speed hdr reset --wait"),
    ] {
        let one = run(scene(), &format!("mlx5_0/1 {words}")).elapsed_ms;
        println!("\nOne rail of eight: mlx5_0/1 {words} takes {one} ms");
        let command = format!("all {words}");
        let all = run(scene(), &command);
        assert_eq!(all.sets().len(), 8);
        is_met &= judge(&command, all.elapsed_ms, "ms", one, 1.2);
    }
    is_met
}

/// With no subnet manager, so that only a walk can find a GUID.
fn a_name_or_a_list_takes_one_walk() -> bool {
    let topology = Topology::two_levels(9, 18, 18);
    let devices = &topology.devices;
    let adapters = || (0..devices.len()).filter(|&node| devices[node].kind == Kind::Adapter);
    let mads = |local_ports, command: &str, sets| {
        let mut host = Host::new(topology.to_model());
        for (number, node) in adapters().take(local_ports).enumerate() {
            host.attach(&format!("mlx5_{number}"), NodeId(node));
        }
        let outcome = run(host, command);
        assert_eq!(outcome.sets().len(), sets, "{command}");
        outcome.mads.len() as u64
    };
    let adapter = adapters().next_back().unwrap();
    // Each leaf follows its adapters.
    let leaf = adapter + 1;
    let by_guid = format!("-G {:#018x}", devices[leaf].guid);

    // A walk for a GUID reads less of each node, so it has a yardstick of its own.
    let (map, search) = (String::from("discover"), format!("{by_guid} 1 disable"));
    let mut is_met = true;
    for (walk, walk_sets, command, sets) in [
        (&map, 0, format!("-N n{adapter} peer disable"), 1),
        (&map, 0, format!("-N n{leaf} 1-18 disable"), 18),
        (&search, 1, format!("{by_guid} 1-18 disable"), 18),
    ] {
        let base = mads(1, walk, walk_sets);
        println!("\n{} nodes: {walk} takes {base} MADs", devices.len());
        for local_ports in [1, 101] {
            let what = format!("{command}, {local_ports} local");
            // The ports are read and written on top of the walk. A second walk would not fit.
            is_met &= judge(&what, mads(local_ports, &command, sets), "MADs", base, 1.5);
        }
    }
    is_met
}

/// Only a walk sends anything to a host that is not in the list.
fn a_hundred_hosts_take_one_walk() -> bool {
    let topology = Topology::two_levels(9, 18, 18);
    let devices = &topology.devices;
    let adapters = (1..devices.len()).filter(|&node| devices[node].kind == Kind::Adapter);
    let adapters: Vec<_> = adapters.collect();
    let bystander = NodeId(adapters[adapters.len() - 1]);
    let [one, hundred] = [1, 100].map(|count| {
        let numbers: Vec<_> = adapters[..count].iter().map(usize::to_string).collect();
        let mut host = Host::new(topology.to_model());
        host.attach("mlx5_0", NodeId(0));
        let outcome = run(host, &format!("-N n[{}] peer disable", numbers.join(",")));
        assert_eq!(outcome.sets().len(), count);
        println!(
            "\n-N with {count} of the hosts: {} MADs",
            outcome.mads.len()
        );
        let arrivals = outcome.mads.iter().filter_map(|mad| mad.arrival);
        arrivals.filter(|port| port.node == bystander).count() as u64
    });
    judge(
        "100 hosts: sent to a host that is not listed",
        hundred,
        "MADs",
        one,
        1.0,
    )
}

fn main() -> ExitCode {
    let is_met = eight_rails_take_one_training_time()
        & a_name_or_a_list_takes_one_walk()
        & a_hundred_hosts_take_one_walk();
    u8::from(!is_met).into()
}

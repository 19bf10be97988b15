//! A baseline under ibsim: on a generated fabric, and on any that were saved from real ones.

use std::time::{Duration, Instant};
use std::{fs, thread};

use ibps_tests::ibsim::{Output, Simulator, TIME_LIMIT, field, ibps_binary, output_within};
use ibps_tests::topology::{IBSIM_LIMITS, Topology, cable_ends};

use crate::fence::hosts;
use crate::simulated::saved_topologies;

/// A node, as ibsim knows it, and a port's number.
type Plug<'a> = (&'a str, u8);

fn physical_state(fabric: &Simulator, (switch, port): Plug<'_>) -> String {
    let info = fabric.run(
        switch,
        "smpquery",
        &["-D", "portinfo", "0", &port.to_string()],
    );
    field(&info.stdout, "PhysLinkState").into()
}

/// Runs a command that enables these ports, and trains each once it is Polling, as ibsim does not.
fn run_and_train(
    fabric: &mut Simulator,
    local: &str,
    words: &[&str],
    ports: &[Plug<'_>],
) -> Output {
    let mut command = fabric.command(local, ibps_binary());
    command.args(words);
    let ibps = thread::spawn(move || output_within(&mut command, TIME_LIMIT));
    let deadline = Instant::now() + TIME_LIMIT;
    for &(switch, port) in ports {
        while physical_state(fabric, (switch, port)) != "Polling" && !ibps.is_finished() {
            assert!(Instant::now() < deadline, "{switch}[{port}] stays disabled");
            thread::sleep(Duration::from_millis(100));
        }
        for order in ["Unlink", "ReLink"] {
            fabric.console(&format!(r#"{order} "{switch}"[{port}]"#));
        }
    }
    ibps.join().unwrap()
}

fn assert_baseline_serves(topology: &str) {
    let (hosts, ends) = (hosts(topology), cable_ends(topology));
    let (host, adapters) = hosts.iter().max_by_key(|(_, all)| all.len()).unwrap();
    let [(local, _), _] = *(ends.iter())
        .find(|[(node, port), _]| node.starts_with('H') && *port == 1 && !adapters.contains(node))
        .expect("another host");
    let mut fabric = Simulator::start_with(topology, &IBSIM_LIMITS);
    fabric.run_opensm_within(local, 10 * TIME_LIMIT);
    let saved = fabric.ibps(local, &["discover"]).stdout;
    fs::write(fabric.directory().join("baseline"), &saved).unwrap();
    let words = |command: &str| format!("{command} --baseline baseline");
    let run = |fabric: &Simulator, command: &str, code| {
        let output = fabric.ibps(local, &Vec::from_iter(words(command).split(' ')));
        assert_eq!(output.code, Some(code), "{command}: {output:?}");
        output.stdout
    };

    assert_eq!(run(&fabric, "discover check", 0), "");

    let is_uplink = |cable: &&[Plug<'_>; 2]| cable.iter().all(|(node, _)| node.starts_with('S'));
    let [(switch, port), (far, far_port)] = *ends.iter().find(is_uplink).expect("an uplink");
    let record = saved
        .lines()
        .find(|line| line.starts_with("Switch") && line.contains(switch));
    let short_name = record
        .unwrap()
        .split([';', ':'])
        .nth(1)
        .expect("a managed switch");
    let shown = run(&fabric, &format!("-N {short_name} {port}"), 0);
    assert!(shown.contains(&switch[2..]), "{shown}");

    fabric.console(&format!(r#"Unlink "{switch}"[{port}]"#));
    let lines = run(&fabric, "discover check", 6);
    let names_it = lines.contains(&format!("{switch}[{port}] "))
        && lines.contains(&format!("{far}[{far_port}] "));
    assert!(lines.lines().count() == 1 && names_it, "{lines}");
    fabric.console(&format!(r#"ReLink "{switch}"[{port}]"#));

    let cables = ends.iter().filter(|[(node, _), _]| adapters.contains(node));
    let ports = Vec::from_iter(cables.map(|cable| cable[1]));
    let cables_now = |fabric: &Simulator| {
        let map = fabric.run(local, "ibnetdiscover", &[]).stdout;
        cable_ends(&map).len() / 2
    };
    run(&fabric, &format!("-N {host} peer disable"), 0);
    assert_eq!(cables_now(&fabric), ends.len() / 2 - ports.len());
    assert!(
        ports
            .iter()
            .all(|&port| physical_state(&fabric, port) == "Disabled")
    );

    let command = words(&format!("-N {host} peer enable --wait"));
    let back = run_and_train(
        &mut fabric,
        local,
        &Vec::from_iter(command.split(' ')),
        &ports,
    );
    assert_eq!(back.code, Some(0), "{back:?}");
    assert_eq!(cables_now(&fabric), ends.len() / 2);
    println!(
        "{short_name}[{port}] was missed; {host} had {} cables",
        ports.len()
    );
}

#[test]
fn a_baseline_passes_misses_an_uplink_and_lets_a_host_back_in() {
    let fabric = Simulator::start(&Topology::two_levels(2, 3, 4).to_ibsim());
    let mut topology = fabric.ibps("n0", &["discover"]).stdout;
    for (node, description) in [(5, "gpu mlx5_0"), (10, "gpu mlx5_1")] {
        topology = topology.replace(&format!("\"n{node}\""), &format!("\"{description}\""));
    }
    for switch in [4, 9, 14, 15, 16] {
        let description = format!("\"MF0;sw{switch}:MQM8700/U1\"");
        topology = topology.replace(&format!("\"n{switch}\""), &description);
    }
    assert_baseline_serves(&topology);
}

#[test]
#[ignore = "reads the ibnetdiscover files that IBPS_TOPOLOGIES lists, between colons"]
fn so_it_does_on_saved_topologies() {
    for saved in saved_topologies() {
        assert_baseline_serves(&saved);
    }
}

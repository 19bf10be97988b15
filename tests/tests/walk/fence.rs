//! Fencing a host by its name under ibsim, with ibnetdiscover as the judge.

use std::collections::{BTreeMap, BTreeSet};

use ibps_tests::ibsim::Simulator;
use ibps_tests::topology::{IBSIM_LIMITS, cable_ends};

use crate::simulated::saved_topologies;

/// The adapters of each host that has named them as rdma-ndd does, such as `node07 mlx5_0`.
fn hosts(saved: &str) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut hosts = BTreeMap::<_, BTreeSet<_>>::new();
    for line in saved.lines().filter(|line| line.starts_with("Ca")) {
        if let [_, node, _, description, ..] = line.split('"').collect::<Vec<_>>()[..]
            && let Some((host, _)) = description.split_once(" mlx")
        {
            hosts.entry(host).or_default().insert(node);
        }
    }
    hosts
}

#[test]
#[ignore = "reads the ibnetdiscover files that IBPS_TOPOLOGIES lists, between colons"]
fn on_saved_topologies_a_host_is_fenced_by_name_and_let_back_in() {
    for saved in saved_topologies() {
        let (hosts, ends) = (hosts(&saved), cable_ends(&saved));
        let (host, adapters) = hosts.iter().max_by_key(|(_, all)| all.len()).unwrap();
        let [(local, _), _] = *ends
            .iter()
            .find(|[(node, port), _]| {
                node.starts_with('H') && *port == 1 && !adapters.contains(node)
            })
            .expect("another host");
        let mut spared = ends.clone();
        spared.retain(|cable| cable.iter().all(|(node, _)| !adapters.contains(node)));

        let fabric = Simulator::start_with(&saved, &IBSIM_LIMITS);
        let fence = fabric.ibps(local, &["-N", host, "peer", "disable"]);
        assert_eq!(fence.code, Some(0), "{fence:?}");
        let map = fabric.run(local, "ibnetdiscover", &[]).stdout;
        assert_eq!(cable_ends(&map), spared);

        let lines = fence.stdout.lines();
        for (_, undo) in lines.filter_map(|line| line.split_once(" ibps ")) {
            let output = fabric.ibps(local, &undo.split(' ').collect::<Vec<_>>());
            assert_eq!(output.code, Some(0), "{undo}: {output:?}");
        }
        let map = fabric.run(local, "ibnetdiscover", &[]).stdout;
        assert_eq!(cable_ends(&map), ends);
        let cables = (ends.len() - spared.len()) / 2;
        println!("{host}: {cables} of {} cables", ends.len() / 2);
    }
}

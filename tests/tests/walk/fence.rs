//! Fencing a host by its name under ibsim, with ibnetdiscover and smpquery as the judges.

use std::collections::{BTreeMap, BTreeSet};

use ibps_tests::ibsim::{Simulator, field};
use ibps_tests::topology::{IBSIM_LIMITS, cable_ends};

use crate::simulated::saved_topologies;

/// The adapters of each host that has named them as rdma-ndd does, such as `node07 mlx5_0`.
pub(crate) fn hosts(saved: &str) -> BTreeMap<&str, BTreeSet<&str>> {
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
fn on_saved_topologies_a_host_is_fenced_by_name_and_the_undo_works() {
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
        assert!(cable_ends(&map) == spared, "{fence:?}");

        let cables = ends.iter().filter(|[(node, _), _]| adapters.contains(node));
        let assert_switch_ports_are = |state| {
            for &[_, (switch, port)] in cables.clone() {
                let words = ["-D", "portinfo", "0", &port.to_string()];
                let info = fabric.run(switch, "smpquery", &words).stdout;
                assert_eq!(field(&info, "PhysLinkState"), state, "{switch}[{port}]");
            }
        };
        assert_switch_ports_are("Disabled");
        let lines = fence.stdout.lines();
        for (_, undo) in lines.filter_map(|line| line.split_once(" ibps ")) {
            let output = fabric.ibps(local, &undo.split(' ').collect::<Vec<_>>());
            assert_eq!(output.code, Some(0), "{undo}: {output:?}");
        }
        // ibsim's links never train, so this is as far as an enabled port gets.
        assert_switch_ports_are("Polling");
        println!("{host}: {} of {} cables", cables.count(), ends.len() / 2);
    }
}

//! Generated fabrics, for the model and for ibsim, and a reader of ibnetdiscover's format.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::model::{Fabric, Kind, NodeId, Speed};

/// A port, as the index of its node and its number.
pub type End = (usize, u8);

/// A node to be.
#[derive(Clone, Debug)]
pub struct Device {
    /// What it is.
    pub kind: Kind,
    /// Its node GUID.
    pub guid: u64,
    /// Its number of ports.
    pub ports: u8,
}

/// Nodes and cables. Node N is described and named `nN`, and node 0 is an adapter cabled by port 1.
#[derive(Clone, Debug, Default)]
pub struct Topology {
    /// The nodes.
    pub devices: Vec<Device>,
    /// The cables.
    pub cables: Vec<[End; 2]>,
}

impl Topology {
    /// Adds a node with a GUID of its own, and returns its index.
    pub fn add(&mut self, kind: Kind, ports: u8) -> usize {
        let index = self.devices.len();
        // Scrambled, so that the order of GUIDs is not the order of discovery.
        let serial = (index as u64 + 1) * 0x9e37b % (1 << 20);
        let guid = 0x0002_c903_0000_0000 + serial * 0x100;
        self.devices.push(Device { kind, guid, ports });
        index
    }

    /// A chain of switches, each entered by port 1 and left by port 2.
    pub fn chain(switches: usize) -> Self {
        let mut topology = Self::default();
        let mut last = (topology.add(Kind::Adapter, 1), 1);
        for _ in 0..switches {
            let switch = topology.add(Kind::Switch, 4);
            topology.cables.push([last, (switch, 1)]);
            last = (switch, 2);
        }
        topology
    }

    /// Leaves with `hosts` adapters each, every leaf cabled to every spine.
    pub fn two_levels(spines: u8, leaves: u8, hosts: u8) -> Self {
        let mut topology = Self::default();
        let leaves: Vec<_> = (0..leaves)
            .map(|_| topology.add_leaf(hosts, spines))
            .collect();
        topology.add_spines(&leaves, hosts + 1, spines, 0);
        topology
    }

    /// A non-blocking three-level fat tree of 36-port switches, with 324 adapters in each pod.
    pub fn fat_tree(pods: u8) -> Self {
        let mut topology = Self::default();
        let mut planes = vec![Vec::new(); 18];
        for _ in 0..pods {
            let leaves: Vec<_> = (0..18).map(|_| topology.add_leaf(18, 18)).collect();
            for (plane, spine) in planes
                .iter_mut()
                .zip(topology.add_spines(&leaves, 19, 18, 18))
            {
                plane.push(spine);
            }
        }
        // Each plane has as few core switches as can take its 18 cables from each pod.
        let cores = usize::from(pods.div_ceil(2));
        for plane in planes {
            let first = topology.devices.len();
            for _ in 0..cores {
                topology.add(Kind::Switch, 36);
            }
            let uplinks = plane
                .iter()
                .flat_map(|&spine| (19..=36).map(move |port| (spine, port)));
            for (count, uplink) in uplinks.enumerate() {
                topology
                    .cables
                    .push([uplink, (first + count % cores, (count / cores) as u8 + 1)]);
            }
        }
        topology
    }

    fn add_leaf(&mut self, hosts: u8, uplinks: u8) -> usize {
        let adapters: Vec<_> = (0..hosts).map(|_| self.add(Kind::Adapter, 1)).collect();
        let leaf = self.add(Kind::Switch, hosts + uplinks);
        self.cables.extend(
            adapters
                .into_iter()
                .zip(1..=hosts)
                .map(|(adapter, port)| [(adapter, 1), (leaf, port)]),
        );
        leaf
    }

    fn add_spines(
        &mut self,
        leaves: &[usize],
        first_uplink: u8,
        count: u8,
        spare_ports: u8,
    ) -> Vec<usize> {
        let ports = leaves.len() as u8;
        (0..count)
            .map(|offset| {
                let spine = self.add(Kind::Switch, ports + spare_ports);
                let downlinks = leaves.iter().zip(1..=ports);
                self.cables.extend(
                    downlinks.map(|(&leaf, port)| [(leaf, first_uplink + offset), (spine, port)]),
                );
                spine
            })
            .collect()
    }

    /// A connected, irregular fabric: cycles, parallel cables, switches cabled to themselves,
    /// routers, and adapters cabled by either port or both. It has up to `hosts` of those.
    pub fn random(seed: u64, switches: usize, hosts: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut topology = Self::default();
        let local = topology.add(Kind::Adapter, 2);
        let mut free: Vec<End> = vec![(local, 1)];
        let take = |free: &mut Vec<End>, random: &mut fastrand::Rng| {
            (!free.is_empty()).then(|| free.swap_remove(random.usize(..free.len())))
        };
        for _ in 0..switches {
            let switch = topology.add(Kind::Switch, 8);
            let entry = random.u8(1..=8);
            let parent = take(&mut free, &mut random).expect("a switch adds free ports");
            topology.cables.push([parent, (switch, entry)]);
            free.extend(
                (1..=8)
                    .filter(|&port| port != entry)
                    .map(|port| (switch, port)),
            );
        }
        for _ in 0..switches {
            if let (Some(one), Some(other)) =
                (take(&mut free, &mut random), take(&mut free, &mut random))
            {
                topology.cables.push([one, other]);
            }
        }
        let mut loose: Vec<End> = Vec::from_iter(random.bool().then_some((local, 2)));
        for _ in 0..hosts.min(free.len().saturating_sub(2) / 2) {
            let host = topology.add(
                if random.u8(..6) == 0 {
                    Kind::Router
                } else {
                    Kind::Adapter
                },
                2,
            );
            let ports: &[u8] = [&[1][..], &[2], &[1, 2]][random.usize(..3)];
            loose.extend(ports.iter().map(|&port| (host, port)));
        }
        for end in loose {
            topology.cables.push([
                end,
                take(&mut free, &mut random).expect("ports were counted"),
            ]);
        }
        topology
    }

    /// The model of it, with every link up at EDR and no subnet manager.
    pub fn to_model(&self) -> Fabric {
        let mut fabric = Fabric::new();
        for (index, device) in self.devices.iter().enumerate() {
            fabric.add(
                device.kind,
                &format!("n{index}"),
                device.guid,
                device.ports,
                Speed::Edr,
            );
        }
        for cable in &self.cables {
            let [one, other] = cable.map(|(node, port)| NodeId(node).port(port));
            fabric.connect(one, other);
        }
        fabric.settle();
        fabric
    }

    /// A topology file for ibsim, in which links run at several rates.
    pub fn to_ibsim(&self) -> String {
        const RATES: [&str; 5] = ["4xEDR", "4xFDR", "4xQDR", "4xSDR", "12xDDR"];
        let mut ports = vec![BTreeSet::new(); self.devices.len()];
        for (&[one, other], rate) in self.cables.iter().zip(RATES.iter().cycle()) {
            ports[one.0].insert((one.1, other, rate));
            ports[other.0].insert((other.1, one, rate));
        }
        let mut text = String::new();
        for (index, (device, ports)) in self.devices.iter().zip(ports).enumerate() {
            let (record, device_id, node_lid, port_lid) = match device.kind {
                Kind::Switch => ("Switch", 0xcb20, " enhanced port 0 lid 0 lmc 0", ""),
                Kind::Adapter => ("Ca", 0x1017, "", "lid 0 lmc 0 "),
                Kind::Router => ("Rt", 0x1017, "", "lid 0 lmc 0 "),
            };
            let (key, guid, count) = (record.to_lowercase(), device.guid, device.ports);
            let _ = writeln!(
                text,
                "vendid=0x2c9\ndevid={device_id:#x}\n{key}guid={guid:#x}"
            );
            let _ = writeln!(
                text,
                "{record} {count} \"n{index}\" # \"n{index}\"{node_lid}"
            );
            for (port, (peer, peer_port), rate) in ports {
                let _ = writeln!(
                    text,
                    "[{port}] \"n{peer}\"[{peer_port}] # {port_lid}\"n{peer}\" lid 0 {rate}"
                );
            }
            text.push('\n');
        }
        text
    }
}

/// Limits for `ibsim` that every fabric here is within.
pub const IBSIM_LIMITS: [&str; 6] = ["-N", "12000", "-S", "2000", "-P", "80000"];

/// The records of ibnetdiscover's output, one for each node, sorted and without the header.
pub fn records(text: &str) -> Vec<&str> {
    let mut records: Vec<_> = text
        .split("\n\n")
        .map(str::trim)
        .filter(|record| record.starts_with("vendid="))
        .collect();
    records.sort_unstable();
    records
}

/// Each end of each cable in ibnetdiscover's output: a node's name and port, then its peer's.
pub fn cable_ends(text: &str) -> BTreeSet<[(&str, u8); 2]> {
    fn between(line: &str, open: char, close: char) -> (&str, &str) {
        let inside = line
            .split_once(open)
            .and_then(|(_, rest)| rest.split_once(close));
        inside.unwrap_or_else(|| panic!("no {open}...{close} in {line:?}"))
    }
    let number = |text: &str| text.parse().expect("a port number");
    let mut node = "";
    let mut ends = BTreeSet::new();
    for line in text.lines() {
        if ["Switch", "Ca", "Rt"]
            .iter()
            .any(|word| line.starts_with(word))
        {
            node = between(line, '"', '"').0;
        } else if line.starts_with('[') {
            let (port, rest) = between(line, '[', ']');
            let (peer, rest) = between(rest, '"', '"');
            ends.insert([
                (node, number(port)),
                (peer, number(between(rest, '[', ']').0)),
            ]);
        }
    }
    ends
}

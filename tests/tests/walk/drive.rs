//! Runs a walk on the model fabric, and compares its map with the truth.

use std::collections::{BTreeMap, BTreeSet};

use ibps_tests::model::{Fabric, NodeId, PortId};
use mad_core::exchange::{Exchange, Instant, Machine, Slot};
use mad_core::route::Path;
use mad_core::walk::{Gap, Map, Node, Options, Port, Table, Task, Walk};

pub(crate) const LOCAL: PortId = NodeId(0).port(1);

/// Both ends of a cable, each as a node GUID and a port number.
pub(crate) type Cable = [(u64, u8); 2];

struct Rows<T>(Vec<T>, usize);

impl<T> Table<T> for Rows<T> {
    fn rows(&self) -> &[T] {
        &self.0
    }

    fn rows_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    fn push_row(&mut self, row: T) -> bool {
        let fits = self.0.len() < self.1;
        self.0.extend(fits.then_some(row));
        fits
    }

    fn keep_rows(&mut self, count: usize) {
        self.0.truncate(count);
    }
}

pub(crate) struct Setup {
    pub(crate) start: PortId,
    pub(crate) options: Options,
    pub(crate) window: usize,
    pub(crate) max_nodes: usize,
    pub(crate) max_ports: usize,
    /// Seeds delays that make replies overtake each other.
    pub(crate) jitter: Option<u64>,
}

impl Default for Setup {
    fn default() -> Self {
        let mut options = Options::new();
        options.per_node = Some(4);
        Self {
            start: LOCAL,
            options,
            window: 8,
            max_nodes: usize::MAX,
            max_ports: usize::MAX,
            jitter: None,
        }
    }
}

/// What a walk found.
#[derive(Debug)]
pub(crate) struct Summary {
    /// Each node's GUID, path and description, sorted.
    pub(crate) nodes: Vec<(u64, Vec<u8>, String)>,
    pub(crate) cables: BTreeSet<Cable>,
    pub(crate) duplicates: Vec<[Path; 2]>,
    /// Each gap, with the path of its node and its port, if it is a port's.
    pub(crate) gaps: Vec<(Gap, String, Option<u8>)>,
    pub(crate) is_complete: bool,
    pub(crate) walks: u8,
}

impl Setup {
    pub(crate) fn inspect<R>(
        &self,
        fabric: &mut Fabric,
        inspect: impl FnOnce(&Walk<'_>) -> R,
    ) -> R {
        let mut nodes = Rows::<Node>(Vec::new(), self.max_nodes);
        let mut ports = Rows::<Port>(Vec::new(), self.max_ports);
        let mut tasks = vec![Task::IDLE; 2 * self.window];
        let mut walk = Walk::new(self.options, &mut nodes, &mut ports, &mut tasks);
        self.drive(fabric, &mut walk);
        inspect(&walk)
    }

    /// Runs any machine until it is done and nothing is in flight.
    pub(crate) fn drive(&self, fabric: &mut Fabric, machine: &mut dyn Machine) {
        let mut exchange = Exchange::new(vec![Slot::EMPTY; self.window], 1000);
        if let Some(limit) = self.options.per_node {
            exchange.limit_per_node(limit);
        }
        let mut jitter = self.jitter.map(fastrand::Rng::with_seed);
        let mut replies = BTreeMap::new();
        loop {
            let now = fabric.now_ms();
            while let Some(request) = exchange.next_packet(Instant(now), machine) {
                assert_eq!(request.mad()[3], 1, "a walk sends only Gets");
                assert!(fabric.mad_count() < 2_000_000, "the walk does not end");
                if let Some(reply) =
                    fabric.transmit(self.start, request.destination().0, request.mad())
                {
                    let delay =
                        reply.delay_ms + jitter.as_mut().map_or(0, |random| random.u64(..10));
                    replies.insert((now + delay, fabric.mad_count()), reply.mad);
                }
            }
            if exchange.is_finished(machine) {
                return;
            }
            let deadline = exchange
                .wake_at(machine)
                .expect("an unfinished walk awaits something");
            match replies
                .first_entry()
                .filter(|first| first.key().0 <= deadline.0)
            {
                Some(first) => {
                    fabric.advance_to(first.key().0);
                    exchange.on_packet(Instant(fabric.now_ms()), &first.remove(), machine);
                }
                None => {
                    fabric.advance_to(deadline.0);
                    exchange.on_wake(deadline, machine);
                }
            }
        }
    }

    pub(crate) fn walk(&self, fabric: &mut Fabric) -> Summary {
        self.inspect(fabric, |walk| summarise(walk.map(), walk.walks()))
    }
}

pub(crate) fn walk(fabric: &mut Fabric) -> Summary {
    Setup::default().walk(fabric)
}

fn summarise(map: Map<'_>, walks: u8) -> Summary {
    let mut summary = Summary {
        nodes: Vec::new(),
        cables: BTreeSet::new(),
        duplicates: map
            .nodes()
            .iter()
            .filter_map(|node| map.duplicate(node))
            .collect(),
        gaps: Vec::from_iter(map.start_gap().map(|gap| (gap, "0".into(), None))),
        is_complete: map.is_complete(),
        walks,
    };
    for node in map.nodes() {
        let guid = node.info().node_guid().0;
        let path = map.path(node).expect("every node has a path");
        let name = String::from_utf8_lossy(node.description().as_bytes()).replace('\0', "");
        summary.nodes.push((guid, path.hops().into(), name));
        summary
            .gaps
            .extend(node.gap().map(|gap| (gap, path.to_string(), None)));
        for port in map.ports(node) {
            summary.gaps.extend(
                port.gap()
                    .map(|gap| (gap, path.to_string(), Some(port.number()))),
            );
            if let Some((peer, peer_port)) = map.peer(port) {
                let back = map.peer(peer_port).expect("a cable has two ends").1;
                assert!(std::ptr::eq(back, port), "the ends of a cable agree");
                summary.cables.insert([
                    (guid, port.number()),
                    (peer.info().node_guid().0, peer_port.number()),
                ]);
            }
        }
    }
    summary.nodes.sort();
    assert_eq!(summary.is_complete, summary.gaps.is_empty());
    summary
}

/// Every cable that is up, from both ends.
pub(crate) fn cables(fabric: &Fabric) -> BTreeSet<Cable> {
    let ends = fabric.ports().filter(|&port| fabric[port].is_up());
    ends.filter_map(|port| {
        Some([port, fabric[port].peer()?].map(|end| (fabric[end.node].guid, end.number)))
    })
    .collect()
}

/// The node at the end of a path from [`LOCAL`].
pub(crate) fn follow(fabric: &Fabric, hops: &[u8]) -> NodeId {
    hops.iter().fold(LOCAL.node, |node, &hop| {
        fabric[node.port(hop)]
            .peer()
            .expect("the path has cables")
            .node
    })
}

/// The map has each node once, under its own name and at a true path, and every cable.
pub(crate) fn assert_whole(summary: &Summary, fabric: &Fabric, case: impl std::fmt::Debug) {
    assert!(summary.is_complete, "{case:?}: {summary:?}");
    assert_eq!(summary.cables, cables(fabric), "{case:?}");
    let mut met = BTreeSet::new();
    for (guid, path, name) in &summary.nodes {
        let node = follow(fabric, path);
        assert_eq!(
            (*guid, name.as_bytes()),
            (fabric[node].guid, &fabric[node].description[..]),
            "{case:?}"
        );
        assert!(met.insert(node), "{case:?}: {name} is listed twice");
    }
    assert_eq!(met.len(), fabric.nodes().count(), "{case:?}");
}

//! What has changed since a topology was saved.

use mad_core::port::{Speed, Width};
use mad_core::types::NodeType;
use mad_core::walk::Map;

use super::MapEnd;
use crate::args::inventory::{Inventory, Item, Socket};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Gone,
    /// It is not in the map, but may be behind one of the map's gaps.
    Unseen,
    New,
    /// The near end stayed, and the far end is elsewhere.
    Moved,
    Rate,
}

/// A node, or one of its ports.
pub(crate) struct Named {
    pub(crate) socket: Socket,
    pub(crate) kind: NodeType,
    pub(crate) description: Vec<u8>,
}

/// Where a cable leads, and how fast.
pub(crate) struct Run {
    pub(crate) far: Named,
    pub(crate) rate: Option<(Width, Speed)>,
}

pub(crate) struct Difference {
    pub(crate) change: Change,
    pub(crate) near: Named,
    /// The cable at `near` in the file, and now. With neither, the difference is the node.
    pub(crate) before: Option<Run>,
    pub(crate) now: Option<Run>,
    /// Whether the node at `near` went or came: alone, or as an adapter does with its cable.
    pub(crate) is_of_node: bool,
}

/// One of the two fabrics, and which of its items a difference has already told of.
struct Side<'a> {
    inventory: &'a Inventory,
    is_told: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(inventory: &'a Inventory) -> Self {
        let is_told = vec![false; inventory.items().len()];
        Self { inventory, is_told }
    }

    /// Notes that an item is told of. False if it was already.
    fn tell(&mut self, index: usize) -> bool {
        let is_told = self.is_told.get_mut(index);
        is_told.is_some_and(|is_told| !std::mem::replace(is_told, true))
    }

    fn tell_cable(&mut self, one: Socket, other: Socket) -> bool {
        let cable = self.inventory.cable(one, other);
        cable.is_some_and(|(index, _)| self.tell(index))
    }

    fn node(&self, socket: Socket) -> Option<&'a Item> {
        Some(self.inventory.at(socket.whole_node())?.1)
    }

    fn is_switch(&self, socket: Socket) -> bool {
        self.node(socket)
            .is_some_and(|node| node.kind == NodeType::SWITCH)
    }

    fn named(&self, socket: Socket) -> Named {
        let node = self.node(socket);
        Named {
            socket,
            kind: node.map_or(NodeType::CA, |node| node.kind),
            description: node.map_or(&[][..], |node| &node.description).to_vec(),
        }
    }

    fn run(&self, far: Socket, cable: &Item) -> Option<Run> {
        Some(Run {
            far: self.named(far),
            rate: cable.rate,
        })
    }

    /// A cable's ends, with an adapter's first: a cable is thought of as its host's.
    fn ends(&self, cable: &Item) -> (Socket, Socket) {
        match self.is_switch(cable.at) && !self.is_switch(cable.far) {
            true => (cable.far, cable.at),
            false => (cable.at, cable.far),
        }
    }

    /// Whether the node at `socket` is an adapter that `other` lacks. If so, it is told of.
    fn tell_adapter(&mut self, socket: Socket, other: &Self) -> bool {
        match self.inventory.at(socket.whole_node()) {
            Some((index, node))
                if node.kind != NodeType::SWITCH && other.node(socket).is_none() =>
            {
                self.tell(index);
                true
            }
            _ => false,
        }
    }
}

struct Comparison<'a> {
    saved: Side<'a>,
    seen: Side<'a>,
    /// What it means that the map lacks something.
    missing: Change,
    differences: Vec<Difference>,
}

/// The saved cables that differ, then the new cables, and then the nodes that went or came.
pub(super) fn compare(saved: &Inventory, map: &Map<'_>) -> Vec<Difference> {
    let seen = inventory(map);
    let mut comparison = Comparison {
        saved: Side::new(saved),
        seen: Side::new(&seen),
        missing: if map.is_complete() {
            Change::Gone
        } else {
            Change::Unseen
        },
        differences: Vec::new(),
    };
    for cable in saved.items() {
        if cable.is_cable() && comparison.saved.tell_cable(cable.at, cable.far) {
            comparison.follow(cable);
        }
    }
    for cable in seen.items() {
        if cable.is_cable() && comparison.claim_new(cable) {
            comparison.add_new(cable);
        }
    }
    let Comparison {
        saved,
        seen,
        missing,
        differences,
    } = &mut comparison;
    add_lone_nodes(saved, seen, *missing, differences);
    add_lone_nodes(seen, saved, Change::New, differences);
    comparison.differences
}

impl Comparison<'_> {
    /// Finds what became of a saved cable.
    fn follow(&mut self, cable: &Item) {
        let (near, far) = self.saved.ends(cable);
        if let Some((_, same)) = self.seen.inventory.cable(near, far) {
            if cable
                .rate
                .zip(same.rate)
                .is_some_and(|(before, now)| before != now)
            {
                self.add_altered(Change::Rate, near, (far, cable), (far, same));
            }
            return;
        }
        // A host's cable follows the host: another adapter at its switch port has another cable.
        let has_moved = self.add_if_moved(near, far, cable)
            || (self.saved.is_switch(near) && self.add_if_moved(far, near, cable));
        if !has_moved {
            let is_seen = |end| self.seen.inventory.at(end).is_some();
            let change = if is_seen(near) || is_seen(far) {
                Change::Gone
            } else {
                self.missing
            };
            let is_of_node = change == self.missing && self.saved.tell_adapter(near, &self.seen);
            self.differences.push(Difference {
                change,
                near: self.saved.named(near),
                before: self.saved.run(far, cable),
                now: None,
                is_of_node,
            });
        }
    }

    /// A cable has moved if the end that `stayed` has a new one.
    fn add_if_moved(&mut self, stayed: Socket, left: Socket, cable: &Item) -> bool {
        match self.seen.inventory.at(stayed) {
            Some((_, now)) if now.is_cable() && self.claim_new(now) => {
                self.add_altered(Change::Moved, stayed, (left, cable), (now.far, now));
                true
            }
            _ => false,
        }
    }

    /// Whether the file lacks this cable, and no difference has told of it yet.
    fn claim_new(&mut self, cable: &Item) -> bool {
        self.saved.inventory.cable(cable.at, cable.far).is_none()
            && self.seen.tell_cable(cable.at, cable.far)
    }

    fn add_altered(
        &mut self,
        change: Change,
        near: Socket,
        before: (Socket, &Item),
        now: (Socket, &Item),
    ) {
        self.differences.push(Difference {
            change,
            near: self.seen.named(near),
            before: self.saved.run(before.0, before.1),
            now: self.seen.run(now.0, now.1),
            is_of_node: false,
        });
    }

    fn add_new(&mut self, cable: &Item) {
        let (near, far) = self.seen.ends(cable);
        let is_of_node = self.seen.tell_adapter(near, &self.saved);
        self.differences.push(Difference {
            change: Change::New,
            near: self.seen.named(near),
            before: None,
            now: self.seen.run(far, cable),
            is_of_node,
        });
    }
}

/// Adds the nodes that only `side` has, unless their cables have told of them.
fn add_lone_nodes(
    side: &mut Side<'_>,
    other: &Side<'_>,
    change: Change,
    differences: &mut Vec<Difference>,
) {
    for (index, node) in side.inventory.items().iter().enumerate() {
        if node.at.port == 0 && other.node(node.at).is_none() && side.tell(index) {
            differences.push(Difference {
                change,
                near: side.named(node.at),
                before: None,
                now: None,
                is_of_node: true,
            });
        }
    }
}

fn inventory(map: &Map<'_>) -> Inventory {
    let mut items = Vec::new();
    for node in map.nodes() {
        let (guid, kind) = (node.info().node_guid(), node.info().node_type());
        let mut item = Item::new(Socket::new(guid, 0), kind);
        item.description = node.description().text().to_vec();
        items.push(item);
        for port in map.ports(node) {
            let end = MapEnd { map, node, port };
            let mut item = Item::new(Socket::new(guid, port.number()), kind);
            if let Some(peer) = end.peer() {
                item.far = Socket::new(peer.node.info().node_guid(), peer.port.number());
                item.rate = end.facts().rate;
            } else if port.number() == 0 || !port.is_read() || port.is_up() {
                continue;
            }
            items.push(item);
        }
    }
    Inventory::new(items)
}

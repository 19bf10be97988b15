//! What has changed since a topology was saved.

use mad_core::walk::Map;

use super::MapEnd;
use crate::base::inventory::{Inventory, Item, Socket};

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

#[derive(Clone, Copy)]
pub(crate) struct Difference {
    pub(crate) change: Change,
    /// The port, or the node.
    pub(crate) near: Socket,
    /// The index of the cable at `near` in the saved inventory, and in the one that was seen.
    pub(crate) before: Option<usize>,
    pub(crate) now: Option<usize>,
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

    /// If the item is one end of a cable that is not yet told of: the cable's index. Now it is told.
    fn tell_cable(&mut self, item: &Item) -> Option<usize> {
        let (index, _) = self.inventory.cable(item)?;
        self.tell(index).then_some(index)
    }

    /// A cable's ends, with an adapter's first: a cable is thought of as its host's.
    fn ends(&self, cable: &Item) -> (Socket, Socket) {
        match self.inventory.is_switch(cable.at) && !self.inventory.is_switch(cable.far) {
            true => (cable.far, cable.at),
            false => (cable.at, cable.far),
        }
    }

    /// Whether the node at `socket` is an adapter that `other` lacks. If so, it is told of.
    fn tell_adapter(&mut self, socket: Socket, other: &Inventory) -> bool {
        let is_lone = !self.inventory.is_switch(socket) && other.node(socket).is_none();
        if is_lone && let Some((index, _)) = self.inventory.node(socket) {
            self.tell(index);
        }
        is_lone
    }

    /// Adds the nodes that only this side has, unless their cables have told of them.
    fn tell_nodes(&mut self, other: &Inventory, change: Change, differences: &mut Vec<Difference>) {
        for (index, item) in self.inventory.items().iter().enumerate() {
            if item.at.port == 0 && other.node(item.at).is_none() && self.tell(index) {
                differences.push(Difference {
                    change,
                    near: item.at,
                    before: None,
                    now: None,
                    is_of_node: true,
                });
            }
        }
    }
}

struct Comparison<'a> {
    saved: Side<'a>,
    seen: Side<'a>,
    /// What it means that the map lacks something.
    missing: Change,
}

/// The saved cables that differ, then the new cables, and then the nodes that went or came.
pub(super) fn compare(saved: &Inventory, seen: &Inventory, is_complete: bool) -> Vec<Difference> {
    let missing = if is_complete {
        Change::Gone
    } else {
        Change::Unseen
    };
    let mut both = Comparison {
        saved: Side::new(saved),
        seen: Side::new(seen),
        missing,
    };
    let mut differences = Vec::new();
    for item in saved.items() {
        if let Some(difference) = both.fate_of(item) {
            differences.push(difference);
        }
    }
    for item in seen.items() {
        if let now @ Some(_) = both.claim_new(item) {
            let (near, _) = both.seen.ends(item);
            differences.push(Difference {
                change: Change::New,
                near,
                before: None,
                now,
                is_of_node: both.seen.tell_adapter(near, saved),
            });
        }
    }
    both.saved.tell_nodes(seen, missing, &mut differences);
    both.seen.tell_nodes(saved, Change::New, &mut differences);
    differences
}

impl Comparison<'_> {
    /// What became of a saved cable, unless it is as it was.
    fn fate_of(&mut self, cable: &Item) -> Option<Difference> {
        let before = Some(self.saved.tell_cable(cable)?);
        let (near, far) = self.saved.ends(cable);
        let seen = self.seen.inventory;
        let (change, near, now) = if let Some((index, same)) = seen.cable(cable) {
            if cable.rate? == same.rate? {
                return None;
            }
            (Change::Rate, near, Some(index))
        } else if let now @ Some(_) = self.claim_new_at(near) {
            (Change::Moved, near, now)
        } else if self.saved.inventory.is_switch(near)
            && let now @ Some(_) = self.claim_new_at(far)
        {
            // Not for a host's cable: another adapter at its switch port has another cable.
            (Change::Moved, far, now)
        } else if seen.at(near).is_some() || seen.at(far).is_some() {
            (Change::Gone, near, None)
        } else {
            (self.missing, near, None)
        };
        Some(Difference {
            change,
            near,
            before,
            now,
            is_of_node: change == self.missing && self.saved.tell_adapter(near, seen),
        })
    }

    /// The index of a cable that the file lacks, unless a difference has told of it already.
    fn claim_new(&mut self, item: &Item) -> Option<usize> {
        match self.saved.inventory.cable(item) {
            Some(_) => None,
            None => self.seen.tell_cable(item),
        }
    }

    fn claim_new_at(&mut self, socket: Socket) -> Option<usize> {
        self.claim_new(self.seen.inventory.at(socket)?.1)
    }
}

/// The map's nodes and cables, and the ports that were seen to have no link.
pub(super) fn inventory(map: &Map<'_>) -> Inventory {
    let mut inventory = Inventory::default();
    for node in map.nodes() {
        let guid = node.info().node_guid();
        inventory.add_node(guid, node.info().node_type(), node.description().text(), 0);
        for port in map.ports(node) {
            let end = MapEnd { map, node, port };
            let far = match end.peer() {
                Some(peer) => Socket::new(peer.node.info().node_guid(), peer.port.number()),
                None if port.number() == 0 || !port.is_read() || port.is_up() => continue,
                None => Socket::NOWHERE,
            };
            inventory.add_port(Socket::new(guid, port.number()), far, end.facts().rate, 0);
        }
    }
    inventory.sort();
    inventory
}

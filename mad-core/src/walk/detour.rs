//! Routes through a map that avoid the cables which a change is about to take down.

use super::{Map, Node, Port};
use crate::route::Path;
use crate::types::Guid;

/// Storage for how one node is reached.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    /// Which of the starts the way begins at. `None` until the node is reached.
    start: Option<usize>,
    /// The switch before this one, or `None` if there is none.
    parent: Option<usize>,
    /// The port that the node before is left by, or 0 if the way has no hops.
    exit: u8,
    /// The switch that was reached next after this one. These links are the search's queue.
    next: Option<usize>,
}

impl Way {
    /// Unused storage.
    pub const NONE: Self = Self {
        start: None,
        parent: None,
        exit: 0,
        next: None,
    };
}

/// A shortest way to each switch of a map that uses none of some cables.
#[derive(Debug)]
pub struct Detours<'a> {
    map: Map<'a>,
    starts: &'a [(&'a Node, &'a Port)],
    cuts: &'a [(Guid, u8)],
    ways: &'a mut [Way],
    /// The first and last switch that have been reached.
    queue: Option<(usize, usize)>,
}

impl<'a> Detours<'a> {
    /// Searches outwards from `starts`, the local ports that may be used.
    ///
    /// Each of `cuts` is a node's GUID and a port's number, at either end of a cable to avoid. `ways`
    /// needs a place for each node of the map; a node without one is not reached.
    pub fn new(
        map: Map<'a>,
        starts: &'a [(&'a Node, &'a Port)],
        cuts: &'a [(Guid, u8)],
        ways: &'a mut [Way],
    ) -> Self {
        ways.fill(Way::NONE);
        let mut detours = Self {
            map,
            starts,
            cuts,
            ways,
            queue: None,
        };
        for (start, &(node, port)) in (0..usize::MAX).zip(starts) {
            if node.is_switch() {
                detours.reach(node, Some(start), None, 0);
            } else if let Some(next) = detours.leave_adapter(node, port) {
                detours.reach(next, Some(start), None, port.number);
            }
        }
        let mut current = detours.queue.map(|(first, _)| first);
        while let Some(at) = current {
            detours.explore(at);
            current = detours.ways.get(at).and_then(|way| way.next);
        }
        detours
    }

    /// The way to address a port: the index of its start, and the path from there.
    ///
    /// An adapter takes a Set only by the port itself, so the way to one ends with its own cable.
    pub fn to(&self, node: &Node, number: u8) -> Option<(usize, Path)> {
        if node.is_switch() {
            return self.to_switch(node);
        }
        let (peer, exit) = self.map.peer(self.map.end(node.port_id(number))?.1)?;
        let is_exit = |&(_, port): &(&Node, &Port)| core::ptr::eq(port, exit);
        let (start, path) = match peer.is_switch() {
            true => self.to_switch(peer)?,
            false => (self.starts.iter().position(is_exit)?, Path::LOCAL),
        };
        Some((start, path.then(exit.number)?))
    }

    fn to_switch(&self, node: &Node) -> Option<(usize, Path)> {
        let mut hops_back = heapless::Vec::<u8, { Path::MAX_HOPS }>::new();
        let mut way = self.ways.get(self.map.position(node))?;
        let start = way.start?;
        while way.exit != 0 {
            hops_back.push(way.exit).ok()?;
            let Some(parent) = way.parent else { break };
            way = self.ways.get(parent)?;
        }
        let mut path = Path::LOCAL;
        hops_back.iter().rev().try_for_each(|&hop| path.push(hop))?;
        Some((start, path))
    }

    /// The node beyond a port, unless the cable is to be avoided.
    fn cross(&self, node: &Node, port: &Port) -> Option<&'a Node> {
        let is_cut =
            |node: &Node, port: &Port| self.cuts.contains(&(node.info.node_guid(), port.number));
        let (far_node, far_port) = self.map.peer(port)?;
        (!is_cut(node, port) && !is_cut(far_node, far_port)).then_some(far_node)
    }

    /// The same from a local adapter. The planes of a cable share a GUID, and may go down together.
    fn leave_adapter(&self, node: &Node, port: &Port) -> Option<&'a Node> {
        let is_cut_plane = |plane: &Port| {
            plane.guid == port.guid
                && self.map.peer(plane).is_some()
                && self.cross(node, plane).is_none()
        };
        self.cross(node, port)
            .filter(|_| !self.map.ports(node).iter().any(is_cut_plane))
    }

    fn explore(&mut self, at: usize) {
        let (Some(node), Some(&way)) = (self.map.nodes.get(at), self.ways.get(at)) else {
            return;
        };
        for port in self.map.ports(node) {
            if let Some(next) = self.cross(node, port) {
                self.reach(next, way.start, Some(at), port.number);
            }
        }
    }

    /// Notes the way to a switch that has none yet, and queues it.
    fn reach(&mut self, node: &Node, start: Option<usize>, parent: Option<usize>, exit: u8) {
        let at = self.map.position(node);
        match self.ways.get_mut(at) {
            Some(way) if way.start.is_none() && node.is_switch() => {
                (way.start, way.parent, way.exit) = (start, parent, exit);
            }
            _ => return,
        }
        if let Some(last) = self.queue.and_then(|(_, last)| self.ways.get_mut(last)) {
            last.next = Some(at);
        }
        self.queue = Some((self.queue.map_or(at, |(first, _)| first), at));
    }
}

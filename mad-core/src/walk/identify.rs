//! A GUID met again: the same node by another cable, a cable that moved, or a duplicate?
//!
//! The known node is asked, by its own route, about the port that was just entered. An adapter's
//! must be up, and a switch's must lead back to where the walk came from.
//!
//! If the test fails, or an adapter's port is seen from two places, a round of doubt follows: ask the
//! old place, both neighbours and the new place who they are, and test again. Only after five rounds
//! with the GUID in both places is it a duplicate. The neighbours are asked because a moved cable
//! nearer the start can make two routes end at one port.

use super::contradiction::{Checked, Contradiction};
use super::map::PortId;
use super::task::{Step, Task, Then};
use super::{Detail, MAX_WALKS, Walker};
use crate::exchange::Reply;
use crate::route::Path;
use crate::smp::{NodeDescription, NodeInfo};
use crate::types::{NodeType, PhysicalState};

/// As many as OpenSM makes, to catch a cable that moves back and forth.
const ROUNDS: u8 = 5;

/// How many nodes with one GUID are told apart. Each costs the next a full examination.
pub(super) const MAX_TWINS: u8 = 8;

impl Walker<'_> {
    /// Compares what was seen with the next node that has its GUID, from row `first` on.
    pub(super) fn identify(&mut self, task: &mut Task, first: u16) -> Checked {
        let Ok(id) = self.chart.search(task.seen.node_guid(), first) else {
            return self.add_node(task);
        };
        task.node = id;
        task.rounds = 0;
        self.examine(task)
    }

    /// Begins the test of whether what was seen is `task.node`.
    pub(super) fn examine(&mut self, task: &mut Task) -> Checked {
        let node = self.chart.node(task.node)?;
        if node.is_being_described {
            task.step = Step::Waiting;
            return Ok(());
        }
        if !is_same_model(&node.info, &task.seen) {
            return self.doubt(task);
        }
        let to = self.seen_port(task)?;
        let holder = self.chart.port(to)?.peer;
        if holder == task.from {
            return task.end();
        }
        if self.is_taken(task, holder) {
            return self.doubt(task);
        }
        if self.is_loop(task) {
            task.modifier = node.entry;
            return self.ask_beyond(task, Step::Far);
        }
        self.ask_about(task, Step::Far, node.entry_id(), to)?;
        // A switch nearly always passes, so its port's state is asked only once it is in doubt,
        // to spare the later rounds a timeout each.
        if node.is_switch() && task.rounds == 0 {
            return self.look_back(task);
        }
        Ok(())
    }

    /// Whether the map already has another cable at the port, from `holder`. At a switch the look
    /// back settles which is right, unless both come from the same port of twins.
    fn is_taken(&self, task: &Task, holder: PortId) -> bool {
        holder != PortId::NONE
            && holder != task.from
            && (task.seen.node_type() != NodeType::SWITCH
                || self.chart.label(holder) == self.chart.label(task.from))
    }

    /// Whether a remote switch seems cabled to itself. Two twins cabled crosswise pass the usual
    /// test, so it is turned round: from the new place, the way in must lead back to the parent.
    fn is_loop(&self, task: &Task) -> bool {
        self.chart
            .port(task.from)
            .is_ok_and(|port| port.node == task.node)
            && self.chart.node(task.node).is_ok_and(|node| node.hops != 0)
    }

    /// The known node has said whether the port that was just entered is up.
    pub(super) fn on_far(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        let Some(reply) = reply else {
            // Once the node is known to be in its place, its silence about a port proves nothing.
            return if task.rounds == 0 {
                self.doubt(task)
            } else {
                self.look_back(task)
            };
        };
        task.info = reply.attribute();
        if task.info.port_physical_state() != PhysicalState::LINK_UP {
            return self.doubt(task);
        }
        if self.is_loop(task) {
            return self.look_back(task);
        }
        task.then = Then::LookBack;
        self.record_port(task)
    }

    /// Asks where the far port leads, if it is a switch's and not past the hop limit.
    pub(super) fn look_back(&mut self, task: &mut Task) -> Checked {
        let node = self.chart.node(task.node)?;
        let is_loop = self.is_loop(task);
        if node.is_switch() && usize::from(node.hops.wrapping_add(is_loop.into())) < Path::MAX_HOPS
        {
            task.subject = if is_loop {
                self.chart.port(node.entry_id())?.peer
            } else {
                task.from
            };
            task.step = Step::Back;
            task.onward[1] = task.modifier;
            return Ok(());
        }
        self.compare_names(task)
    }

    /// Ends a test that has passed so far, with the descriptions where nothing else can tell.
    fn compare_names(&mut self, task: &mut Task) -> Checked {
        let node = self.chart.node(task.node)?;
        // The local node has no parent, which would tell a twin cabled to it from a loop.
        let is_local_loop = node.hops == 0 && self.chart.port(task.from)?.node == task.node;
        if node.gap.is_none() && (is_local_loop || (self.compares_names && !node.is_switch())) {
            return self.ask_beyond(task, Step::Name);
        }
        self.accept(task)
    }

    pub(super) fn on_name(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        let known = &self.chart.node(task.node)?.description;
        let differs = reply.is_some_and(|reply| reply.attribute::<NodeDescription>() != *known);
        if differs {
            self.doubt(task)
        } else {
            self.accept(task)
        }
    }

    pub(super) fn on_back(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        if self.came_from(task.subject, reply) {
            self.compare_names(task)
        } else {
            self.doubt(task)
        }
    }

    /// The test has passed: records the cable, and reads the port if it is an adapter's.
    fn accept(&mut self, task: &mut Task) -> Checked {
        // Another task may have claimed the port during the test.
        let port = self.chart.port(self.seen_port(task)?)?;
        let is_read = port.is_read();
        if self.is_taken(task, port.peer) {
            return self.doubt(task);
        }
        self.attach(task)?;
        if is_read
            || task.seen.node_type() == NodeType::SWITCH
            || self.options.detail == Detail::Routes
        {
            return task.end();
        }
        self.read_own_port(task)
    }

    /// Begins another round, or after the last concludes that this is another node.
    fn doubt(&mut self, task: &mut Task) -> Checked {
        let old_place = self.old_place(task)?;
        if task.rounds < ROUNDS {
            task.rounds = task.rounds.wrapping_add(1);
            return task.ask(Step::OldPlace, old_place);
        }
        let has_several_ports =
            task.seen.node_type() != NodeType::SWITCH && task.seen.num_ports() > 1;
        if has_several_ports
            && !self.compares_names
            && self.options.detail != Detail::Routes
            && self.walks < MAX_WALKS
        {
            // One twin's port may have been taken for the other's. Only their descriptions can
            // tell, and asking for those on a healthy fabric would be a waste.
            self.compares_names = true;
            return Err(Contradiction::TwinsConfused);
        }
        task.rival = old_place;
        task.others = task.others.saturating_add(1);
        self.identify(task, task.node.0.wrapping_add(1))
    }

    /// The port by which the known node is asked: an adapter's disputed one, or else its way in.
    fn old_place(&self, task: &Task) -> Checked<PortId> {
        let node = self.chart.node(task.node)?;
        let to = self.seen_port(task)?;
        let is_disputed = !node.is_switch()
            && is_same_model(&node.info, &task.seen)
            && self.chart.port(to)?.peer != PortId::NONE;
        Ok(if is_disputed { to } else { node.entry_id() })
    }

    /// Takes one of the four answers of a round of doubt, and asks the next question.
    pub(super) fn on_round(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        if task.step == Step::NewPlace {
            if reply.is_some_and(|reply| is_same_port(&reply.attribute(), &task.seen)) {
                return self.examine(task);
            }
            // The cable has gone again, so the port starts afresh.
            if self.chart.port(task.from)?.peer != PortId::NONE {
                return Err(Contradiction::CablePulled);
            }
            self.chart.forget(task.from);
            return task.end();
        }
        if !self.came_from(task.via, reply) {
            return if task.step == Step::OldPlace {
                self.follow_move(task)
            } else {
                Err(Contradiction::NodeGone)
            };
        }
        // A local switch has no way in, and so no old neighbour.
        let old_neighbour = self.chart.entry_of(self.chart.port(task.via)?.peer);
        match task.step {
            Step::OldPlace if old_neighbour != PortId::NONE => {
                task.ask(Step::OldNeighbour, old_neighbour)
            }
            Step::NewNeighbour => self.ask_beyond(task, Step::NewPlace),
            _ => task.ask(Step::NewNeighbour, self.chart.entry_of(task.from)),
        }
    }

    /// The node has left its old place. An adapter is simply moved in the map. A switch cannot be,
    /// since the routes to other nodes went through it.
    fn follow_move(&mut self, task: &mut Task) -> Checked {
        let id = task.node;
        let node = self.chart.node(id)?;
        let was_entry = node.entry_id() == task.via;
        if node.is_switch()
            || !is_same_model(&node.info, &task.seen)
            || (was_entry && node.hops == 0)
        {
            return Err(Contradiction::NodeGone);
        }
        self.chart.forget(self.chart.port(task.via)?.peer);
        self.chart.forget(task.via);
        if was_entry {
            self.chart.node_mut(id)?.entry = task.seen.local_port_num();
        }
        self.attach(task)?;
        // What was read at the old place may have come from whatever took that place.
        self.describe(task)
    }
}

fn is_same_model(one: &NodeInfo, other: &NodeInfo) -> bool {
    one.node_type() == other.node_type()
        && one.num_ports() == other.num_ports()
        && one.device_id() == other.device_id()
}

fn is_same_port(one: &NodeInfo, other: &NodeInfo) -> bool {
    one.node_guid() == other.node_guid() && one.local_port_num() == other.local_port_num()
}

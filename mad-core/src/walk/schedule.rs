//! Which task sends next, and which port a free task is given.

use super::map::{Node, Port, PortId};
use super::task::{Step, Task};
use super::{Detail, Walk, WalkPhase, Walker};
use crate::exchange::count;

/// What a look at every task found.
pub(super) enum Scan {
    /// This task has a request that may be sent now.
    Ready(usize),
    NoneReady {
        all_idle: bool,
    },
    /// The look itself ended a phase, so it must be repeated.
    NewPhase,
    Done,
}

impl Walk<'_> {
    /// Looks for a task that can send, and on the way wakes those that were waiting for another.
    pub(super) fn scan(&mut self) -> Scan {
        let phase = self.walker.phase;
        if phase == WalkPhase::Done {
            return Scan::Done;
        }
        let mut all_idle = true;
        let mut index = 0;
        while let Some(task) = self.tasks.get_mut(index) {
            if task.in_flight.is_none() && phase == WalkPhase::Starting {
                task.clear();
            }
            if task.step == Step::Waiting {
                let outcome = self.walker.examine(task);
                self.walker.settle(task, outcome);
            }
            if self.walker.phase != phase {
                return Scan::NewPhase;
            }
            all_idle &= task.step == Step::Idle;
            if task.is_ready() && self.has_room_for(index) {
                return Scan::Ready(index);
            }
            index = index.wrapping_add(1);
        }
        Scan::NoneReady { all_idle }
    }

    /// Whether this task may send. Half of a node's limit is for the requests known to go there, and
    /// half for those whose destination is unknown, since all of those might.
    fn has_room_for(&self, index: usize) -> bool {
        let (Some(limit), Some(task)) = (self.walker.options.per_node, self.tasks.get(index))
        else {
            return true;
        };
        let destination = Some(task.destination(&self.map()));
        let there = self
            .tasks
            .iter()
            .filter(|other| other.in_flight == destination);
        count(there) < (limit / 2).max(1).into()
    }
}

impl Walker<'_> {
    /// Moves the walk on, usually by giving `task` work. False if it must wait for other tasks.
    pub(super) fn assign(&mut self, task: &mut Task, all_idle: bool) -> bool {
        if self.phase == WalkPhase::Starting {
            if all_idle {
                self.chart.clear();
                self.phase = WalkPhase::Exploring;
                self.open_levels = 0;
                self.walks = self.walks.wrapping_add(1);
                let outcome = task.ask(Step::Start, PortId::NONE);
                self.settle(task, outcome);
            }
            return all_idle;
        }
        // The port table is the work list: nodes join it in the order of their distance.
        loop {
            let id = self.chart.cursor;
            let Some((node, port)) = self.chart.map().end(id) else {
                if all_idle {
                    self.end_phase();
                }
                return all_idle;
            };
            if !self.wants(node, port) {
                self.chart.cursor = id.next();
                continue;
            }
            let hops = node.hops;
            if self.phase == WalkPhase::Exploring && hops >= self.open_levels {
                // A level that began before the last had ended would miss the shortest routes.
                if all_idle {
                    self.open_levels = hops.wrapping_add(1);
                    self.chart.choose_routes(hops);
                }
                return all_idle;
            }
            task.from = self.scout(node.last_port().next()).unwrap_or_else(|| {
                self.chart.cursor = id.next();
                id
            });
            let outcome = self.visit(task);
            self.settle(task, outcome);
            return true;
        }
    }

    fn end_phase(&mut self) {
        self.chart.choose_routes(self.open_levels);
        self.chart.cursor = PortId(0);
        self.phase = match self.phase {
            WalkPhase::Exploring => WalkPhase::Confirming,
            _ => WalkPhase::Done,
        };
    }

    /// Whether this phase has work to do at the port.
    fn wants(&self, node: &Node, port: &Port) -> bool {
        match self.phase {
            _ if node.is_abandoned => false,
            WalkPhase::Exploring => !port.flags.is_visited() && node.is_exit(port.number),
            // Port 0 stands for the switch, which is asked once more who it is.
            _ if node.is_switch() => port.number == 0 && node.hops != 0,
            _ => self.options.detail == Detail::AllPorts && !port.is_read() && port.gap.is_none(),
        }
    }

    /// Every other time, a port to visit from `first` on, if the open level has one.
    ///
    /// One switch's ports alone could not fill the window within the limit for a node.
    fn scout(&mut self, first: PortId) -> Option<PortId> {
        self.is_scouts_turn = !self.is_scouts_turn;
        if !self.is_scouts_turn
            || self.options.per_node.is_none()
            || self.phase != WalkPhase::Exploring
        {
            return None;
        }
        self.chart.scout.0 = self.chart.scout.0.max(first.0);
        loop {
            let (node, port) = self.chart.map().end(self.chart.scout)?;
            if node.hops >= self.open_levels {
                return None;
            }
            if self.wants(node, port) {
                return Some(self.chart.scout);
            }
            self.chart.scout = self.chart.scout.next();
        }
    }
}

//! Discovery by directed route, which needs no subnet manager and writes nothing.
//!
//! A [`Walk`] is driven by an [`Exchange`](crate::exchange::Exchange), and fills two [`Table`]s of
//! the caller's. Its [`Map`] has the nodes, the cables, each [`Gap`] and each duplicated GUID.
//!
//! The walk goes outwards, one level of switches at a time. A [`Task`] takes one port: it reads the
//! port, asks who is beyond it, and then describes that node if it is new, or checks that it really
//! is the known node with that GUID. If the fabric contradicts the map, the walk begins again.
//!
//! ```
//! use mad_core::exchange::{Exchange, Instant, Slot};
//! use mad_core::walk::{Gap, Node, Options, Port, Task, Walk};
//!
//! let mut nodes = heapless::Vec::<Node, 32>::new();
//! let mut ports = heapless::Vec::<Port, 256>::new();
//! let mut tasks = [Task::IDLE; 16];
//! let mut walk = Walk::new(Options::new(), &mut nodes, &mut ports, &mut tasks);
//!
//! let mut exchange = Exchange::new([Slot::EMPTY; 8], 1000);
//! let mut now = Instant(0);
//! while !exchange.is_finished(&walk) {
//!     while let Some(_request) = exchange.next_packet(now, &mut walk) {
//!         // Send it. Replies go to `exchange.on_packet`; here none comes.
//!     }
//!     now = exchange.wake_at(&walk).unwrap_or(now);
//!     exchange.on_wake(now, &mut walk);
//! }
//! assert_eq!(walk.map().start_gap(), Some(Gap::Silent));
//! ```

mod chart;
mod contradiction;
mod detour;
mod identify;
mod lids;
mod map;
mod schedule;
mod table;
mod task;
#[cfg(test)]
mod tests;
mod visit;

pub use detour::{Detours, Way};
pub use map::{Found, Gap, Map, Node, Place, Port};
pub use table::Table;
pub use task::Task;

use crate::exchange::{Answer, Instant, Machine, Request};
use crate::types::{Guid, Key};
use chart::MapBuilder;
use contradiction::{Checked, Contradiction};
use schedule::Scan;
use task::{Step, Then};

/// The most nodes that a map holds, however large its tables. A subnet has 49,151 LIDs.
pub const MAX_NODES: usize = 65_535;

/// How often the walk begins, if the fabric keeps changing under it.
const MAX_WALKS: u8 = 3;

/// How much a walk reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// Nodes, cables and duplicates only: enough to [find](Map::find) a GUID.
    Routes,
    /// Also descriptions, LIDs and each cable's rate. A switch port whose cable was crossed from
    /// the other end is not read.
    Links,
    /// Every port, including those of adapters that no cable of this fabric leads to.
    AllPorts,
}

/// What a walk is asked to do.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The M_Key of every request.
    pub key: Key,
    /// How much is read.
    pub detail: Detail,
    /// Whether to ask the devices that have Mellanox's ExtendedPortInfo if QDR is really FDR10.
    pub vendor_port_info: bool,
    /// Stop at the first node or port with this GUID. A duplicate of it then goes unseen.
    pub stop_at: Option<Guid>,
    /// The most requests to have at one node, by whatever routes, from 2 up. With a limit, two
    /// switches are explored at a time, so that the window stays full.
    pub per_node: Option<u8>,
}

impl Options {
    /// The whole fabric at [`Detail::Links`], with no M_Key.
    pub const fn new() -> Self {
        Self {
            key: Key(0),
            detail: Detail::Links,
            vendor_port_info: true,
            stop_at: None,
            per_node: None,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WalkPhase {
    /// Waiting for stale requests to end before (re)starting from the local node.
    Starting,
    /// Following cables, one level of switches at a time.
    Exploring,
    /// Checking that every switch is still where it was found.
    Confirming,
    Done,
}

/// A breadth-first walk from the local port.
///
/// It always ends, whatever the replies: each port is visited once, and corrections and restarts
/// are counted.
pub struct Walk<'s> {
    walker: Walker<'s>,
    tasks: &'s mut [Task],
}

/// All of a walk but its tasks, so that it can work on one of them.
#[repr(C)] // The chart is used most, and so goes first.
struct Walker<'s> {
    chart: MapBuilder<'s>,
    options: Options,
    phase: WalkPhase,
    /// Switches with fewer hops than this may be explored.
    open_levels: u8,
    walks: u8,
    /// Whether an adapter's further ports must also give its description.
    compares_names: bool,
    /// Whether the next port to visit is sought from the chart's scout, and not its cursor.
    is_scouts_turn: bool,
}

impl<'s> Walk<'s> {
    /// A walk that empties and then fills `nodes` and `ports`.
    ///
    /// Each task has at most one request in flight, and some wait for others: twice the exchange's
    /// window keeps it full. With no task at all, the walk ends at once with [`Gap::Full`].
    pub fn new(
        options: Options,
        nodes: &'s mut dyn Table<Node>,
        ports: &'s mut dyn Table<Port>,
        tasks: &'s mut [Task],
    ) -> Self {
        let mut chart = MapBuilder::new(nodes, ports);
        let mut phase = WalkPhase::Starting;
        if tasks.is_empty() {
            chart.start_gap = Some(Gap::Full);
            phase = WalkPhase::Done;
        }
        for task in tasks.iter_mut() {
            task.clear();
        }
        Self {
            walker: Walker {
                chart,
                options,
                phase,
                open_levels: 0,
                walks: 0,
                compares_names: false,
                is_scouts_turn: false,
            },
            tasks,
        }
    }

    /// What is known so far. It is final once the walk [is done](Machine::is_done).
    pub fn map(&self) -> Map<'_> {
        self.walker.chart.map()
    }

    /// How often the walk has begun: more than once if the fabric changed under it.
    pub fn walks(&self) -> u8 {
        self.walker.walks
    }
}

impl Machine for Walk<'_> {
    fn next_request(&mut self, _now: Instant) -> Option<Request> {
        loop {
            match self.scan() {
                Scan::Ready(index) => {
                    let (walker, task) = (&mut self.walker, self.tasks.get_mut(index)?);
                    let map = walker.chart.map();
                    if let Some(request) = task.request(&map, index as u32, walker.options.key) {
                        task.in_flight = Some(task.destination(&map));
                        return Some(request);
                    }
                    walker.settle(task, Err(Contradiction::Unmapped));
                }
                Scan::NewPhase => {}
                Scan::NoneReady { all_idle } => {
                    let task = self.tasks.iter_mut().find(|task| task.step == Step::Idle)?;
                    if !self.walker.assign(task, all_idle) {
                        return None;
                    }
                }
                Scan::Done => return None,
            }
        }
    }

    fn on_answer(&mut self, _now: Instant, tag: u32, answer: Answer<'_>) {
        if let Some(task) = self.tasks.get_mut(tag as usize)
            && task.in_flight.take().is_some()
            && matches!(
                self.walker.phase,
                WalkPhase::Exploring | WalkPhase::Confirming
            )
        {
            let outcome = self.walker.on_answer(task, answer);
            self.walker.settle(task, outcome);
        }
    }

    fn is_done(&self) -> bool {
        self.walker.phase == WalkPhase::Done
    }
}

impl Walker<'_> {
    /// Follows every step: walks again after a contradiction, and frees a task that has ended.
    fn settle(&mut self, task: &mut Task, outcome: Checked) {
        if (outcome.is_err() || self.chart.is_worn_out()) && self.phase != WalkPhase::Done {
            match outcome {
                _ if self.walks < MAX_WALKS => self.phase = WalkPhase::Starting,
                // The last walk goes on, and leaves a gap where it is in doubt.
                Err(_) if task.step == Step::Recheck => {
                    self.chart.abandon(task.via, Gap::Unsettled);
                }
                Err(_) => self.chart.note_gap(task.from, Gap::Unsettled),
                Ok(()) => {}
            }
        }
        if outcome.is_err() || task.step == Step::Idle {
            if task.is_describing
                && let Ok(node) = self.chart.node_mut(task.node)
            {
                node.is_being_described = false;
            }
            task.clear();
        }
    }

    fn on_answer(&mut self, task: &mut Task, answer: Answer<'_>) -> Checked {
        let reply = match answer {
            Answer::Reply(reply) => Some(reply),
            Answer::Refused(status) if status.busy() => return self.on_busy(task),
            _ => None,
        };
        match task.step {
            Step::Start | Step::Probe => self.on_probe(task, reply),
            Step::NearAgain => self.on_near_again(task, reply),
            Step::Port => self.on_port(task, reply),
            Step::Vendor => self.on_vendor(task, answer),
            Step::Description | Step::SwitchInfo => self.on_node_attribute(task, reply),
            Step::Recheck if self.came_from(task.via, reply) => self.resume(task),
            Step::Recheck => Err(Contradiction::NodeGone),
            Step::Far => self.on_far(task, reply),
            Step::Name => self.on_name(task, reply),
            Step::Back => self.on_back(task, reply),
            Step::OldPlace | Step::OldNeighbour | Step::NewNeighbour | Step::NewPlace => {
                self.on_round(task, reply)
            }
            // These send nothing.
            Step::Idle | Step::Waiting => Ok(()),
        }
    }

    /// Goes on after a step that several sequences share.
    fn resume(&mut self, task: &mut Task) -> Checked {
        match task.then {
            Then::End => task.end(),
            Then::Cross => self.cross(task),
            Then::SwitchInfo => {
                task.then = Then::OwnPort;
                task.step = Step::SwitchInfo;
                Ok(())
            }
            Then::OwnPort => self.read_own_port(task),
            Then::LookBack => self.look_back(task),
        }
    }
}

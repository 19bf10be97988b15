//! Visiting a port: read it, cross its cable, and describe a node that is new.
//!
//! Only NodeInfo says who answered. So when another attribute goes unanswered, the node is asked
//! who it is: that tells a loss, which is a gap, from a change, which calls for another walk.

use super::contradiction::{Checked, Contradiction};
use super::identify::MAX_TWINS;
use super::map::{Gap, PortId};
use super::task::{Step, Task, Then};
use super::{Detail, WalkPhase, Walker};
use crate::exchange::{Answer, Reply};
use crate::port::{Capabilities, Rates, Speed, has_vendor_port_info};
use crate::route::Path;
use crate::smp::{MlnxExtendedPortInfo, NodeInfo, SwitchInfo};
use crate::types::{NodeType, PhysicalState};

impl Walker<'_> {
    /// Begins the work on `task.from`.
    pub(super) fn visit(&mut self, task: &mut Task) -> Checked {
        let port = self.chart.port_mut(task.from)?;
        port.flags.set_is_visited(true);
        let number = port.number;
        // A cable has one rate, which was read at the end by which it was crossed.
        let is_known = port.is_read()
            || (port.peer != PortId::NONE && self.options.detail != Detail::AllPorts);
        let entry = self.chart.entry_of(task.from);
        task.then = if self.phase == WalkPhase::Exploring {
            Then::Cross
        } else {
            Then::End
        };
        if number == 0 {
            task.ask(Step::Recheck, entry)
        } else if is_known {
            self.resume(task)
        } else {
            self.ask_about(task, Step::Port, entry, task.from)
        }
    }

    /// Asks about the port `subject`, entering by `via`.
    pub(super) fn ask_about(
        &self,
        task: &mut Task,
        step: Step,
        via: PortId,
        subject: PortId,
    ) -> Checked {
        task.subject = subject;
        task.modifier = self.chart.port(subject)?.number;
        task.ask(step, via)
    }

    /// Sends the next request out of the port that is being visited.
    pub(super) fn ask_beyond(&self, task: &mut Task, step: Step) -> Checked {
        task.ask(step, self.chart.entry_of(task.from))?;
        task.onward[0] = self.chart.port(task.from)?.number;
        Ok(())
    }

    /// Whether a NodeInfo came from this port. A local switch may name any as the way in.
    pub(super) fn came_from(&self, id: PortId, reply: Option<Reply<'_>>) -> bool {
        let (Some(reply), Some((guid, number))) = (reply, self.chart.label(id)) else {
            return false;
        };
        let info: NodeInfo = reply.attribute();
        info.node_guid() == guid && (info.local_port_num() == number || number == 0)
    }

    pub(super) fn on_port(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        let Some(reply) = reply else {
            return self.recheck_after_unread_port(task);
        };
        task.info = reply.attribute();
        self.record_port(task)
    }

    fn recheck_after_unread_port(&mut self, task: &mut Task) -> Checked {
        self.chart.note_gap(task.subject, Gap::Unread);
        task.step = Step::Recheck;
        Ok(())
    }

    /// Puts `task.info` in the map, and asks for the vendor's attribute if the speed depends on it.
    pub(super) fn record_port(&mut self, task: &mut Task) -> Checked {
        let rates = self.rates(task, None);
        let info = &task.info;
        let is_switch = self.chart.owner(task.subject)?.is_switch();
        let port = self.chart.port_mut(task.subject)?;
        // Its own visit found it down, or could not read it.
        let was_passed_over = task.step == Step::Far && port.flags.is_visited() && !port.is_up();
        port.flags.set_is_read(true);
        port.gap.take_if(|gap| *gap == Gap::Unread);
        port.states = info.port_physical_state().bits() << 4 | info.port_state().bits();
        port.lid = info.lid();
        port.flags.set_lmc(info.lmc().to_u8() & 7);
        if port.number == 0 || !is_switch {
            port.sm_lid = info.master_smlid();
            port.flags.set_is_sm(info.capability_mask().is_sm());
        }
        port.rates = rates;
        if port.number == 0 || !port.is_up() {
            if port.peer != PortId::NONE {
                return Err(Contradiction::CablePulled);
            }
            return self.resume(task);
        }
        if was_passed_over {
            self.chart.revisit(task.subject);
        }
        if rates.is_some_and(|rates| rates.speed == Some(Speed::Qdr))
            && self.options.vendor_port_info
            && self.options.detail != Detail::Routes
            && has_vendor_port_info(&self.chart.owner(task.subject)?.info)
        {
            task.step = Step::Vendor;
            return Ok(());
        }
        self.resume(task)
    }

    /// A switch's port 0 holds the capabilities of its other ports, and is read before them.
    fn rates(&mut self, task: &Task, vendor: Option<&MlnxExtendedPortInfo>) -> Option<Rates> {
        let node = self.chart.owner_mut(task.subject).ok()?;
        if task.modifier == 0 || !node.is_switch() {
            node.capabilities = Some(Capabilities::of(&task.info));
        }
        Some(Rates::new(&task.info, node.capabilities?, vendor))
    }

    pub(super) fn on_vendor(&mut self, task: &mut Task, answer: Answer<'_>) -> Checked {
        match answer {
            Answer::Reply(reply) => {
                self.chart.port_mut(task.subject)?.rates =
                    self.rates(task, Some(&reply.attribute()));
            }
            // A device without the attribute has no FDR10.
            Answer::Refused(_) | Answer::Redirected(_) => {}
            Answer::Silence => return self.recheck_after_unread_port(task),
        }
        self.resume(task)
    }

    /// Asks who is beyond the port, if someone is and that is not yet known.
    pub(super) fn cross(&mut self, task: &mut Task) -> Checked {
        let port = self.chart.port(task.from)?;
        if !port.is_up() || port.peer != PortId::NONE {
            return task.end();
        }
        if usize::from(self.chart.owner(task.from)?.hops) >= Path::MAX_HOPS {
            return self.end_with_gap(task, Gap::HopLimit);
        }
        self.ask_beyond(task, Step::Probe)
    }

    fn end_with_gap(&mut self, task: &mut Task, gap: Gap) -> Checked {
        self.chart.note_gap(task.from, gap);
        task.end()
    }

    /// The node beyond the port, or at the start the local node, has said who it is or kept silent.
    pub(super) fn on_probe(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        let is_start = task.step == Step::Start;
        let Some(reply) = reply else {
            if is_start {
                return self.end_with_gap(task, Gap::Silent);
            }
            if self.chart.port(task.from)?.peer != PortId::NONE {
                // Meanwhile the cable was crossed from its other end.
                return task.end();
            }
            self.chart.note_gap(task.from, Gap::Silent);
            return self.ask_about(
                task,
                Step::NearAgain,
                self.chart.entry_of(task.from),
                task.from,
            );
        };
        task.seen = reply.attribute();
        let (kind, count) = (task.seen.node_type(), task.seen.num_ports());
        let is_local_switch = is_start && kind == NodeType::SWITCH;
        if is_local_switch {
            task.seen.set_local_port_num(0);
        }
        let number = task.seen.local_port_num();
        let is_known_kind = matches!(kind, NodeType::CA | NodeType::SWITCH | NodeType::ROUTER);
        if !is_known_kind || count == u8::MAX || number > count || (number == 0 && !is_local_switch)
        {
            return self.end_with_gap(task, Gap::Malformed);
        }
        self.identify(task, 0)
    }

    /// Nobody answered beyond the port, and its own node has now said whether the link is still up.
    pub(super) fn on_near_again(&mut self, task: &mut Task, reply: Option<Reply<'_>>) -> Checked {
        if let Some(reply) = reply {
            task.info = reply.attribute();
            // A cable that was pulled just now may be back in a port that has had its visit.
            if task.info.port_physical_state() != PhysicalState::LINK_UP {
                return Err(Contradiction::CablePulled);
            }
            return task.end();
        }
        task.then = Then::End;
        task.step = Step::Recheck;
        Ok(())
    }

    /// A node has said BUSY for a whole timeout. It is there, so that contradicts nothing.
    pub(super) fn on_busy(&mut self, task: &mut Task) -> Checked {
        match task.step {
            Step::Port | Step::Vendor | Step::Description | Step::SwitchInfo => {
                self.chart.owner_mut(task.via)?.gap.get_or_insert(Gap::Busy);
                task.step = Step::Recheck;
                Ok(())
            }
            // It will not even say who it is, and each further port would cost another timeout.
            Step::Recheck => {
                self.chart.abandon(task.via, Gap::Busy);
                task.end()
            }
            Step::NearAgain => self.on_near_again(task, None),
            // Meanwhile the cable was crossed from its other end.
            _ if self
                .chart
                .port(task.from)
                .is_ok_and(|port| port.peer != PortId::NONE) =>
            {
                task.end()
            }
            _ => self.end_with_gap(task, Gap::Busy),
        }
    }

    /// Adds what was seen as a node of its own.
    pub(super) fn add_node(&mut self, task: &mut Task) -> Checked {
        let hops = self
            .chart
            .owner(task.from)
            .map_or(0, |parent| parent.hops.wrapping_add(1));
        if self
            .chart
            .port(task.from)
            .is_ok_and(|port| port.peer != PortId::NONE)
        {
            return Err(Contradiction::CableReplaced);
        }
        let Some(id) = self
            .chart
            .add(&task.seen, task.seen.local_port_num(), hops, task.rival)
        else {
            return self.end_with_gap(task, Gap::Full);
        };
        task.node = id;
        if task.others < MAX_TWINS {
            self.chart.index(id, task.seen.node_guid());
        } else if task.seen.node_type() == NodeType::SWITCH {
            // It will not be known when met again, so going through it could go round for ever.
            self.chart.abandon(self.seen_port(task)?, Gap::Indistinct);
        }
        self.attach(task)?;
        self.describe(task)
    }

    /// The port of `task.node` that was seen.
    pub(super) fn seen_port(&self, task: &Task) -> Checked<PortId> {
        Ok(self
            .chart
            .node(task.node)?
            .port_id(task.seen.local_port_num()))
    }

    /// Records that what was seen is `task.node`.
    pub(super) fn attach(&mut self, task: &Task) -> Checked {
        let to = self.seen_port(task)?;
        if task.from != PortId::NONE {
            self.chart.link(task.from, to)?;
        }
        self.chart.port_mut(to)?.guid = task.seen.port_guid();
        if self
            .options
            .stop_at
            .is_some_and(|guid| guid == task.seen.node_guid() || guid == task.seen.port_guid())
        {
            self.phase = WalkPhase::Done;
        }
        Ok(())
    }

    /// Begins to read a new node: its description, a switch's SwitchInfo, and the port with its LID.
    pub(super) fn describe(&mut self, task: &mut Task) -> Checked {
        // The local node's description may be needed to tell it from a twin.
        if self.options.detail == Detail::Routes && task.from != PortId::NONE {
            return task.end();
        }
        let node = self.chart.node_mut(task.node)?;
        node.is_being_described = true;
        task.is_describing = true;
        task.then = if node.is_switch() {
            Then::SwitchInfo
        } else {
            Then::OwnPort
        };
        task.ask(Step::Description, self.seen_port(task)?)
    }

    pub(super) fn on_node_attribute(
        &mut self,
        task: &mut Task,
        reply: Option<Reply<'_>>,
    ) -> Checked {
        let node = self.chart.node_mut(task.node)?;
        let Some(reply) = reply else {
            node.gap.get_or_insert(Gap::Unread);
            task.step = Step::Recheck;
            return Ok(());
        };
        if task.step == Step::Description {
            node.description = reply.attribute();
        } else {
            node.has_enhanced_port0 = reply.attribute::<SwitchInfo>().enhanced_port0();
        }
        self.resume(task)
    }

    /// Reads the port that holds the node's LID.
    pub(super) fn read_own_port(&mut self, task: &mut Task) -> Checked {
        let via = self.seen_port(task)?;
        let node = self.chart.node(task.node)?;
        task.then = Then::End;
        self.ask_about(
            task,
            Step::Port,
            via,
            if node.is_switch() {
                node.first_port
            } else {
                via
            },
        )
    }
}

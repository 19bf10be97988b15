//! One cable in virtual time, for the unit tests: a switch's port 2, and an adapter with LID 4.
//!
//! The switch is at path `0,1`. Both ends support SDR to QDR, and 1X and 4X.

extern crate std;

pub(super) use std::{boxed::Box, vec::Vec};

pub(super) use super::*;
use crate::exchange::{Exchange, Instant, Machine, Request, Slot};
use crate::mad::{AttributeId, Method};
pub(super) use crate::route::{Path, Route};
use crate::smp::SmpDirectedRoute;
pub(super) use crate::smp::{MlnxExtendedPortInfo, NodeInfo, PortInfo, SmpAttribute};
pub(super) use crate::types::*;

pub(super) const BUSY: u16 = 1;
pub(super) const INVALID: u16 = 0x1c;

/// Indices into [`Cable::ends`].
pub(super) const SWITCH: usize = 0;
pub(super) const ADAPTER: usize = 1;

/// What happens to one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Served,
    Lost,
    ReplyLost,
    /// It has no effect, and gets this status.
    Refused(u16),
    /// It takes effect, and gets this status all the same.
    Complained(u16),
    /// It has no effect, and gets a good reply.
    Ignored,
    Delayed(u64),
}

/// A request, as it left.
#[derive(Clone, Debug)]
pub(super) struct Sent {
    pub(super) at: u64,
    /// Which end it reaches, if any.
    pub(super) end: Option<usize>,
    pub(super) attribute: AttributeId,
    pub(super) key: Key,
    pub(super) set: Option<PortInfo>,
}

pub(super) struct Cable {
    pub(super) now: u64,
    pub(super) nodes: [NodeInfo; 2],
    pub(super) ends: [PortInfo; 2],
    pub(super) vendor: MlnxExtendedPortInfo,
    pub(super) training_ms: u64,
    /// The speeds that it carries. A link whose best one is not among them stays down.
    pub(super) carries: u8,
    /// Whether a Set's reply gets out before the link that it must cross goes down.
    pub(super) replies_first: bool,
    pub(super) retrains: u32,
    up_at: Option<u64>,
}

impl Cable {
    pub(super) fn is_up(&self) -> bool {
        self.ends[SWITCH].port_physical_state() == PhysicalState::LINK_UP
    }

    /// Takes the link down, with one end in the given state.
    pub(super) fn drop_link(&mut self, end: usize, physical: PhysicalState) {
        for info in &mut self.ends {
            info.set_port_state(PortState::DOWN);
            info.set_port_physical_state(PhysicalState::POLLING);
        }
        self.ends[end].set_port_physical_state(physical);
        self.up_at = (physical == PhysicalState::POLLING).then(|| self.now + self.training_ms);
    }

    pub(super) fn enable_speeds(&mut self, end: usize, bits: u8) {
        self.ends[end].set_link_speed_enabled(LinkSpeeds::from_bits(bits));
    }

    fn advance_to(&mut self, now: u64) {
        self.now = self.now.max(now);
        let [a, b] = self.ends.map(|end| end.link_speed_enabled().into_bits());
        let best = (a & b).checked_ilog2().map_or(0, |bit| 1 << bit);
        if best & self.carries != 0 && self.up_at.take_if(|at| *at <= now).is_some() {
            for info in &mut self.ends {
                info.set_link_speed_active(LinkSpeeds::from_bits(best));
                info.set_port_state(PortState::INITIALIZE);
                info.set_port_physical_state(PhysicalState::LINK_UP);
            }
        }
    }

    fn end_for(&self, request: &Request) -> Option<usize> {
        let smp = SmpDirectedRoute::view(request.mad());
        let is_adapter = match request.destination() {
            Lid::PERMISSIVE if smp.hop_count() == 1 => return Some(SWITCH),
            Lid::PERMISSIVE => smp.hop_count() == 2,
            lid => lid == self.ends[ADAPTER].lid(),
        };
        (is_adapter && self.is_up()).then_some(ADAPTER)
    }

    fn set(&mut self, end: usize, new: &PortInfo) {
        let info = &mut self.ends[end];
        info.set_lid(new.lid());
        info.set_master_smlid(new.master_smlid());
        info.set_m_key(new.m_key());
        info.set_neighbor_mtu(new.neighbor_mtu());
        if new.link_speed_enabled().into_bits() != 0 {
            info.set_link_speed_enabled(new.link_speed_enabled());
        }
        let physical = match (new.port_state(), new.port_physical_state()) {
            (PortState::DOWN, _) => PhysicalState::POLLING,
            (PortState::NOP, physical) if physical.bits() == 0 => return,
            (PortState::NOP, physical) => physical,
            (state, _) => return info.set_port_state(state),
        };
        self.retrains += u32::from(physical == PhysicalState::POLLING);
        self.drop_link(end, physical);
    }

    /// The data and status of the reply, if one comes.
    fn serve(&mut self, sent: &Sent, fate: Fate) -> Option<([u8; 64], u16)> {
        let end = sent.end.filter(|_| fate != Fate::Lost)?;
        let info = &self.ends[end];
        if info.m_key_protect_bits().get() > 1 && info.m_key() != sent.key {
            return None;
        }
        match &sent.set {
            Some(_) if matches!(fate, Fate::Refused(_) | Fate::Ignored) => {}
            Some(new) if sent.attribute == PortInfo::ID => self.set(end, new),
            Some(new) => self.vendor = MlnxExtendedPortInfo::from_bytes(*new.as_bytes()),
            None => {}
        }
        let mut data = [0; 64];
        let bytes: &[u8] = match sent.attribute {
            NodeInfo::ID => self.nodes[end].as_bytes(),
            PortInfo::ID => self.ends[end].as_bytes(),
            MlnxExtendedPortInfo::ID => self.vendor.as_bytes(),
            _ => &[],
        };
        data[..bytes.len()].copy_from_slice(bytes);
        let info = &self.ends[end];
        let is_guarded = info.m_key_protect_bits().get() == 1 && info.m_key() != sent.key;
        if is_guarded && sent.attribute == PortInfo::ID {
            data[..8].fill(0);
        }
        match fate {
            _ if end == ADAPTER && !self.is_up() && !self.replies_first => None,
            Fate::ReplyLost => None,
            Fate::Refused(status) | Fate::Complained(status) => Some((data, status)),
            _ => Some((data, 0)),
        }
    }
}

type Script = Box<dyn FnMut(&mut Cable, &Sent) -> Fate>;

pub(super) struct Rig {
    pub(super) cable: Cable,
    pub(super) target: Target,
    pub(super) options: Options,
    pub(super) log: Vec<Sent>,
    pub(super) peak_in_flight: usize,
    script: Script,
}

impl Rig {
    /// The switch's end, which stays within reach.
    pub(super) fn switch() -> Self {
        Self::new(Route::Directed(Path::new(&[1]).unwrap()), 2)
    }

    /// The adapter's end, by a path that also leads to the switch.
    pub(super) fn adapter() -> Self {
        Self::new(Route::Directed(Path::new(&[1, 2]).unwrap()), 1)
    }

    /// The adapter's end, with no way to its peer.
    pub(super) fn adapter_by_lid() -> Self {
        Self::new(Route::Lid(Lid(4)), 1)
    }

    fn new(route: Route, port: u8) -> Self {
        let nodes = [(NodeType::SWITCH, 2), (NodeType::from_bits(1), 4)].map(|(kind, guid)| {
            let mut node = NodeInfo::new();
            node.set_node_type(kind);
            node.set_node_guid(Guid(guid));
            node.set_num_ports(8);
            node.set_local_port_num(1);
            node
        });
        let mut info = PortInfo::new();
        info.set_lid(Lid(4));
        info.set_master_smlid(Lid(1));
        info.set_link_width_supported(LinkWidths::from_bits(3));
        info.set_link_width_enabled(LinkWidths::from_bits(3));
        info.set_link_width_active(LinkWidths::from_bits(2));
        info.set_link_speed_supported(LinkSpeeds::from_bits(7));
        info.set_link_speed_enabled(LinkSpeeds::from_bits(7));
        info.set_link_speed_active(LinkSpeeds::from_bits(4));
        info.set_mtu_cap(Mtu::from_bits(4));
        info.set_neighbor_mtu(Mtu::from_bits(4));
        info.set_port_state(PortState::ACTIVE);
        info.set_port_physical_state(PhysicalState::LINK_UP);
        let mut vendor = MlnxExtendedPortInfo::new();
        vendor.set_link_speed_supported(MlnxSpeeds::from_bits(1));
        Self {
            cable: Cable {
                now: 0,
                nodes,
                ends: [info; 2],
                vendor,
                training_ms: 4000,
                carries: 7,
                replies_first: false,
                retrains: 0,
                up_at: None,
            },
            target: Target::new(route, port),
            options: Options::DEFAULT,
            log: Vec::new(),
            peak_in_flight: 0,
            script: Box::new(|_, _| Fate::Served),
        }
    }

    /// With a link that is up at SDR, which is all that the cable carries, because `end` is capped.
    pub(super) fn weak(mut self, end: usize) -> Self {
        self.cable.carries = 1;
        self.cable.enable_speeds(end, 1);
        for info in &mut self.cable.ends {
            info.set_link_speed_active(LinkSpeeds::from_bits(1));
        }
        self
    }

    /// With a link that is down, and stays so.
    pub(super) fn down(mut self, physical: PhysicalState) -> Self {
        self.cable.carries = 0;
        self.cable.drop_link(SWITCH, physical);
        self
    }

    pub(super) fn waiting(mut self, wait_ms: u32) -> Self {
        (self.options.until, self.options.wait_ms) = (Some(Until::LinkUp), wait_ms);
        self
    }

    pub(super) fn with(mut self, prepare: impl FnOnce(&mut Self)) -> Self {
        prepare(&mut self);
        self
    }

    /// Consults `script` about each request, after any earlier one has let it be served.
    pub(super) fn script(
        mut self,
        mut script: impl FnMut(&mut Cable, &Sent) -> Fate + 'static,
    ) -> Self {
        let mut earlier = self.script;
        self.script = Box::new(move |cable, sent| match earlier(cable, sent) {
            Fate::Served => script(cable, sent),
            fate => fate,
        });
        self
    }

    /// Gives the first Sets these fates.
    pub(super) fn sets_meet(self, fates: &[Fate]) -> Self {
        let mut fates = Vec::from(fates).into_iter();
        self.script(move |_, sent| sent.set.and_then(|_| fates.next()).unwrap_or(Fate::Served))
    }

    /// In place of what the first Set asks, the port does this.
    pub(super) fn set_does(self, fate: Fate, act: impl FnOnce(&mut Cable) + 'static) -> Self {
        let mut act = Some(act);
        self.script(
            move |cable, sent| match act.take_if(|_| sent.set.is_some()) {
                Some(act) => {
                    act(cable);
                    fate
                }
                None => Fate::Served,
            },
        )
    }

    /// With an adapter that has key 7, which is known.
    pub(super) fn keyed(mut self, level: u32) -> Self {
        self.cable.ends[ADAPTER].set_m_key(Key(7));
        self.cable.ends[ADAPTER].set_m_key_protect_bits(Uint::truncate(level));
        self.target.key = Some(Key(7));
        self
    }

    /// Gives this fate to the Gets that reach `end` in a span of time.
    pub(super) fn gets_meet(self, end: usize, fate: Fate, span: core::ops::Range<u64>) -> Self {
        self.script(move |_, sent| {
            let is_hit = sent.set.is_none() && sent.end == Some(end) && span.contains(&sent.at);
            if is_hit { fate } else { Fate::Served }
        })
    }

    /// Somebody else acts, just before the first request from that time on.
    pub(super) fn at(self, time: u64, act: impl FnOnce(&mut Cable) + 'static) -> Self {
        let mut act = Some(act);
        self.script(move |cable, sent| {
            if let Some(act) = act.take_if(|_| sent.at >= time) {
                act(cable);
            }
            Fate::Served
        })
    }

    pub(super) fn sets(&self) -> Vec<&Sent> {
        self.log.iter().filter(|sent| sent.set.is_some()).collect()
    }

    pub(super) fn survey(&mut self, scope: Scope) -> Survey {
        let mut survey = Survey::new(self.target, scope);
        self.drive(&mut survey);
        survey
    }

    pub(super) fn control(&mut self, change: Change) -> Control {
        let mut control = Control::new(self.target, change, self.options);
        self.drive(&mut control);
        control
    }

    /// How the change ends, and how many Sets it takes.
    pub(super) fn run(&mut self, change: Change) -> (Outcome, usize) {
        (self.control(change).outcome().unwrap(), self.sets().len())
    }

    /// Replies take a millisecond.
    pub(super) fn drive(&mut self, machine: &mut dyn Machine) {
        let mut exchange = Exchange::new([Slot::EMPTY; 8], 1000);
        let mut replies = Vec::new();
        for _ in 0..100_000 {
            let now = self.cable.now;
            while let Some(request) = exchange.next_packet(Instant(now), machine) {
                replies.extend(self.transmit(request, now));
            }
            self.peak_in_flight = self.peak_in_flight.max(replies.len());
            let Some(Instant(wake)) = exchange.wake_at(machine) else {
                return;
            };
            replies.sort_by_key(|&(due, _)| due);
            if replies.first().is_some_and(|&(due, _)| due <= wake) {
                let (due, mad) = replies.remove(0);
                self.cable.advance_to(due);
                exchange.on_packet(Instant(self.cable.now), &mad, machine);
            } else {
                self.cable.advance_to(wake);
                exchange.on_wake(Instant(self.cable.now), machine);
            }
        }
        panic!("the machine does not end");
    }

    fn transmit(&mut self, request: &Request, at: u64) -> Option<(u64, [u8; 256])> {
        let mut mad = *request.mad();
        let smp = SmpDirectedRoute::view_mut(&mut mad);
        let is_set = smp.method() == Method::SET;
        let sent = Sent {
            at,
            end: self.cable.end_for(request),
            attribute: smp.attribute_id(),
            key: smp.m_key(),
            set: is_set.then(|| PortInfo::from_bytes(*smp.smp_data_mut())),
        };
        let fate = (self.script)(&mut self.cable, &sent);
        let reply = self.cable.serve(&sent, fate);
        self.log.push(sent);
        let (data, status) = reply?;
        *smp.smp_data_mut() = data;
        let direction = u16::from(request.destination() == Lid::PERMISSIVE) << 15;
        mad[3] = 0x81;
        mad[4..6].copy_from_slice(&(direction | status).to_be_bytes());
        let delay = if let Fate::Delayed(ms) = fate { ms } else { 1 };
        Some((at + delay, mad))
    }
}

pub(super) fn change(action: impl Into<Option<Action>>, values: &[(Setting, u64)]) -> Change {
    let mut change = Change::new(action.into());
    change.lid_vacancy = Vacancy::Free;
    for &(setting, value) in values {
        change.set(setting, value).unwrap();
    }
    change
}

pub(super) fn reset() -> Change {
    change(Action::Reset, &[])
}

/// A change of one value that no training acts on.
pub(super) fn mtu() -> Change {
    change(None, &[(Setting::Mtu, 2)])
}

/// New speeds, as a mask, and a retrain.
pub(super) fn retrain_at(speeds: u64) -> Change {
    change(Action::Reset, &[(Setting::Speed, speeds)])
}

pub(super) fn rejected(status: u16) -> Outcome {
    Outcome::Rejected(Status::from_bits(status))
}

//! The agent: the rules, put together.

use super::{
    Access, Admission, Board, Screening,
    hops::{self, Next, Role},
    port::{Port, Tables, earlier, identity},
    screen,
};
use crate::{
    exchange::Instant,
    mad::{MAD_SIZE, MadHeader, Method, MgmtClass},
    notice::Trap257_258,
    smp::{DATA_SIZE, PortInfo, SmpDirectedRoute, SmpLidRouted, id},
    types::{Lid, PortState, Status},
};

/// Where a request came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// The port that it came in by, from 1. For the node's own SMP, the port that it was given to.
    pub port: u8,
    /// The source LID of its packet.
    pub lid: Lid,
}

/// What to do with the buffer after [`Agent::receive`], or a performance agent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// It now holds the response. Send it back the way that the request came, to this LID.
    Reply(Lid),
    /// Give it to the programs on this node, if any: it is a response, a trap, or SMInfo for the
    /// port's subnet manager.
    PassOn,
    /// Send nothing.
    Silence,
}

/// Something that the board saw at a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A data packet came, which makes an Armed port Active.
    Data,
    /// A packet had the wrong P_Key, and the hardware keeps no more of it. It is counted.
    BadPKey,
    /// The same, for a Q_Key.
    BadQKey,
    /// This packet had the wrong P_Key. It is counted, and trap 257 tells the port's manager.
    PacketWithBadPKey(Trap257_258),
    /// This packet had the wrong Q_Key. It is counted, and trap 258 tells the port's manager.
    PacketWithBadQKey(Trap257_258),
    /// The node's description changed. Trap 144 tells the port's manager.
    NewDescription,
}

/// The subnet management agent of an adapter or router with `PORTS` ports, each of which has room for
/// `P_KEYS` partition keys and `GUIDS` GUIDs.
///
/// Give it each SMP with [`receive`](Self::receive). Call [`poll`](Self::poll) until it returns `None`:
/// at the start, after sending a reply, when the board changes, and at [`wake_at`](Self::wake_at).
///
/// Settings are changed only through their own port. Another port's can be read, with that port's M_Key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent<const PORTS: usize, const P_KEYS: usize = 32, const GUIDS: usize = 8> {
    pub(super) ports: [Port; PORTS],
    pub(super) tables: [Tables<P_KEYS, GUIDS>; PORTS],
    is_on: bool,
}

impl<const PORTS: usize, const P_KEYS: usize, const GUIDS: usize> Default
    for Agent<PORTS, P_KEYS, GUIDS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<const PORTS: usize, const P_KEYS: usize, const GUIDS: usize> Agent<PORTS, P_KEYS, GUIDS> {
    /// An agent that has not yet met its board. In a static it takes no flash.
    pub const fn new() -> Self {
        const {
            assert!(matches!(PORTS, 1..=254), "a node has 1 to 254 ports");
            assert!(matches!(P_KEYS, 1..=0xffff), "a port has 1 to 65535 P_Keys");
            assert!(matches!(GUIDS, 1..=255), "a port has 1 to 255 GUIDs");
        }
        Self {
            ports: [Port::OFF; PORTS],
            tables: [Tables::EMPTY; PORTS],
            is_on: false,
        }
    }

    /// Acts on an SMP, and turns it into its response if it gets one.
    ///
    /// The link layer must have checked that the packet is for this port: for one of its LIDs, or the
    /// permissive LID. A Set that drops the link takes effect in the next call, so that its reply can
    /// leave first; that reply shows the states from before.
    pub fn receive(
        &mut self,
        now: Instant,
        source: Source,
        mad: &mut [u8; MAD_SIZE],
        board: &mut dyn Board,
    ) -> Verdict {
        self.refresh(now, board);
        self.answer(now, source, mad, board)
            .unwrap_or(Verdict::Silence)
    }

    /// Follows the links, restarts those that a Set asked for, and ends leases. If a trap is due, writes
    /// it to `mad`, and returns the port and the LID to send it by and to.
    pub fn poll(
        &mut self,
        now: Instant,
        mad: &mut [u8; MAD_SIZE],
        board: &mut dyn Board,
    ) -> Option<(u8, Lid)> {
        self.refresh(now, board);
        (1..=u8::MAX)
            .zip(&mut self.ports)
            .find_map(|(number, port)| {
                let node = identity(board, number).node_type();
                let is_due = port.traps.next(now, node, &port.info, mad);
                is_due.then(|| (number, port.info.master_smlid()))
            })
    }

    /// When [`poll`](Self::poll) next has work to do, if nothing happens before. It may be in the past.
    pub fn wake_at(&self) -> Option<Instant> {
        let start = (!self.is_on).then_some(Instant(0));
        self.ports.iter().map(Port::wake_at).fold(start, earlier)
    }

    /// Takes news of a port. That of a port which the node lacks is ignored.
    pub fn report(&mut self, number: u8, event: Event, board: &mut dyn Board) {
        let Some(port) = self.port_mut(number) else {
            return;
        };
        let info = &mut port.info;
        match event {
            Event::Data if info.port_state() == PortState::ARMED => {
                info.set_port_state(PortState::ACTIVE);
                port.apply(number, board);
            }
            Event::Data => {}
            Event::BadPKey | Event::PacketWithBadPKey(_) => {
                info.set_p_key_violations(info.p_key_violations().saturating_add(1))
            }
            Event::BadQKey | Event::PacketWithBadQKey(_) => {
                info.set_q_key_violations(info.q_key_violations().saturating_add(1))
            }
            Event::NewDescription => port.traps.local_change().set_node_description_change(true),
        }
        match &event {
            Event::PacketWithBadPKey(packet) => port.traps.bad_p_key(&port.info, packet),
            Event::PacketWithBadQKey(packet) => port.traps.bad_q_key(packet),
            _ => {}
        }
    }

    /// A port's state and settings as of the last call, its M_Key included.
    pub fn port_info(&self, port: u8) -> Option<&PortInfo> {
        Some(&self.ports.get(index(port))?.info)
    }

    fn port_mut(&mut self, number: u8) -> Option<&mut Port> {
        self.ports.get_mut(index(number))
    }

    fn refresh(&mut self, now: Instant, board: &mut dyn Board) {
        if !self.is_on {
            self.tables.iter_mut().for_each(Tables::power_on);
        }
        for (number, port) in (1..=u8::MAX).zip(&mut self.ports) {
            if !self.is_on {
                port.power_on(number, GUIDS as u8, board);
            }
            port.refresh(now, number, board);
        }
        self.is_on = true;
    }

    /// `None` for an SMP that is dropped.
    fn answer(
        &mut self,
        now: Instant,
        source: Source,
        mad: &mut [u8; MAD_SIZE],
        board: &mut dyn Board,
    ) -> Option<Verdict> {
        let has_manager = self.port_info(source.port)?.capability_mask().is_sm();
        let is_directed = MadHeader::of(mad).mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE;
        if is_directed {
            hops::arrive(SmpDirectedRoute::view_mut(mad), Role::EndNode, source.port)?;
        }
        let result = match screen(MadHeader::of(mad)) {
            Screening::Discard => return None,
            Screening::PassOn => return Some(Verdict::PassOn),
            Screening::Refuse(status) => Err(status),
            Screening::Serve => {
                let admission = self.admit(now, source.port, source.lid, mad)?;
                let smp = SmpLidRouted::view(mad);
                if smp.method() == Method::TRAP_REPRESS {
                    self.port_mut(source.port)?.traps.repress(smp);
                    return None;
                }
                if smp.attribute_id() == id::SM_INFO && has_manager {
                    return Some(Verdict::PassOn);
                }
                self.serve(now, source, admission, mad, board)?
            }
        };
        let status = result.err().unwrap_or(Status::OK);
        if !is_directed {
            SmpLidRouted::view_mut(mad).respond(status).ok()?;
            return Some(Verdict::Reply(source.lid));
        }
        let smp = SmpDirectedRoute::view_mut(mad);
        smp.respond(status).ok()?;
        Some(Verdict::Reply(match hops::turn_back(smp, source.lid)? {
            Next::Lid(lid) => lid,
            Next::Here | Next::Port(_) => Lid::PERMISSIVE,
        }))
    }

    /// Carries out a Get or a Set. `None` if it asks about another port without that port's M_Key.
    fn serve(
        &mut self,
        now: Instant,
        source: Source,
        mut admission: Admission,
        mad: &mut [u8; MAD_SIZE],
        board: &mut dyn Board,
    ) -> Option<Result<(), Status>> {
        let smp = SmpLidRouted::view_mut(mad);
        let access = Access {
            port: source.port,
            id: smp.attribute_id(),
            modifier: smp.attribute_modifier(),
            is_set: smp.method() == Method::SET,
            has_key: admission == Admission::Granted,
        };
        if !access.is_set {
            smp.set_smp_data(&[0; DATA_SIZE]);
        }
        let subject = match Self::subject(&access) {
            Ok(subject) => subject,
            Err(status) => return Some(Err(status)),
        };
        if subject.port != source.port {
            admission = self.admit(now, subject.port, source.lid, mad)?;
        }
        let data = SmpLidRouted::view_mut(mad).smp_data_mut();
        Some(self.attribute(&access, subject, admission, data, board))
    }

    /// Checks an SMP's M_Key against a port's. `None` for a violation, which raises the trap.
    fn admit(
        &mut self,
        now: Instant,
        number: u8,
        source: Lid,
        mad: &[u8; MAD_SIZE],
    ) -> Option<Admission> {
        let port = self.port_mut(number)?;
        let smp = SmpLidRouted::view(mad);
        let admission = port
            .guard
            .check(now, &mut port.info, smp.method(), smp.m_key());
        if admission == Admission::Violation {
            port.traps.bad_key(source, mad);
            return None;
        }
        Some(admission)
    }
}

/// Ports are numbered from 1. Port 0 gives an index that no array has.
pub(super) fn index(port: u8) -> usize {
    usize::from(port).wrapping_sub(1)
}

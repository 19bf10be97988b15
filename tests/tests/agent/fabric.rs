//! Agents cabled to one switch, and the way that a packet takes between them.

use std::{net::UdpSocket, time};

use mad_core::{
    agent::{
        Agent, Clearings, Link, PerfAgent, Screening, Source, Verdict,
        hops::{self, Next, Role},
        screen,
    },
    exchange::Instant,
    mad::{MadHeader, Method, MgmtClass},
    port::{Capabilities, Rates, Speed, Width},
    smp::{PortInfo, SmpDirectedRoute, SmpLidRouted},
    types::{Lid, NodeType},
};

use crate::{
    adapter::{Adapter, Phy},
    meter::Totals,
    switch::{self, Switch},
};

/// The end nodes. The port GUIDs are the node's plus the port's number.
const NODES: [(&str, NodeType, u64); 4] = [
    ("sm", NodeType::CA, 0x0200_0000_0000_0200),
    ("host", NodeType::CA, 0x0200_0000_0000_0300),
    ("target", NodeType::CA, 0x0200_0000_0000_0400),
    ("router", NodeType::ROUTER, 0x0200_0000_0000_0500),
];

/// The node and the port at each of the switch's ports, from 1.
pub(crate) const CABLES: [(&str, u8); 5] = [
    ("sm", 1),
    ("host", 1),
    ("target", 1),
    ("target", 2),
    ("router", 1),
];

/// The switch's port for the example program.
const EXAMPLE_PORT: u8 = 6;

const SWITCH: Role = Role::Switch {
    ports: switch::PORTS,
};

pub(crate) struct Node {
    pub(crate) name: &'static str,
    pub(crate) agent: Agent<2, 64, 16>,
    pub(crate) board: Adapter,
    perf_agent: PerfAgent<[Clearings; 2]>,
    pub(crate) totals: Totals,
}

#[derive(Clone, Copy)]
pub(crate) struct Packet {
    pub(crate) source: Lid,
    pub(crate) destination: Lid,
    pub(crate) mad: [u8; 256],
}

impl Packet {
    pub(crate) fn header(&self) -> &MadHeader {
        MadHeader::of(&self.mad)
    }

    fn directed(&mut self) -> Option<&mut SmpDirectedRoute> {
        let is_directed = self.header().mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE;
        is_directed.then(|| SmpDirectedRoute::view_mut(&mut self.mad))
    }
}

pub(crate) struct Fabric {
    pub(crate) nodes: Vec<Node>,
    pub(crate) switch: Switch,
    /// The cable to the example program.
    pub(crate) example: Option<UdpSocket>,
    /// Packets for the programs on each node.
    pub(crate) delivered: Vec<(&'static str, Packet)>,
    /// Every trap that a node of ours sent.
    pub(crate) traps: Vec<Packet>,
    start: time::Instant,
}

impl Fabric {
    pub(crate) fn new() -> Self {
        let node = |(name, kind, guid)| Node {
            name,
            agent: Agent::new(),
            board: Adapter::new(kind, guid, name),
            perf_agent: PerfAgent::new([Clearings::NONE; _]),
            totals: Totals::default(),
        };
        Self {
            nodes: NODES.map(node).into(),
            switch: Switch::new(),
            example: None,
            delivered: Vec::new(),
            traps: Vec::new(),
            start: time::Instant::now(),
        }
    }

    pub(crate) fn node(&mut self, name: &str) -> &mut Node {
        let node = self.nodes.iter_mut().find(|node| node.name == name);
        node.unwrap_or_else(|| panic!("no node {name}"))
    }

    pub(crate) fn port(&mut self, name: &str, port: u8) -> PortInfo {
        *self.node(name).agent.port_info(port).unwrap()
    }

    pub(crate) fn plug_in_example(&mut self, cable: UdpSocket) {
        cable.set_nonblocking(true).unwrap();
        self.example = Some(cable);
        self.switch.phys[usize::from(EXAMPLE_PORT)].link = Link::Up(Width::X4, Speed::Sdr);
    }

    fn now(&self) -> Instant {
        Instant(self.start.elapsed().as_millis() as u64)
    }

    /// Lets the links and the agents catch up. A link trains at once, but is first seen to be down.
    pub(crate) fn tick(&mut self) {
        self.poll_agents();
        self.each_cable(|ends| {
            if !ends.iter().all(|end| is_up(end)) {
                for end in ends.into_iter().filter(|end| is_up(end)) {
                    end.link = Link::Polling;
                }
            }
        });
        self.poll_agents();
        self.each_cable(train);
        self.poll_agents();

        let mut datagram = [0; 258];
        while let Some(Ok(258)) = self.example.as_ref().map(|cable| cable.recv(&mut datagram)) {
            let [high, low, mad @ ..] = datagram;
            // Its cable carries only the far end's LID, so its own is the one that is routed to it.
            let is_its_own = |&lid: &Lid| self.switch.route(lid) == Some(EXAMPLE_PORT);
            let packet = Packet {
                source: (1..1024).map(Lid).find(is_its_own).unwrap_or_default(),
                destination: Lid(u16::from_be_bytes([high, low])),
                mad,
            };
            self.enter_switch(EXAMPLE_PORT, packet);
        }
    }

    fn each_cable(&mut self, act: fn([&mut Phy; 2])) {
        for (near, (name, port)) in self.switch.phys[1..].iter_mut().zip(CABLES) {
            let node = self.nodes.iter_mut().find(|node| node.name == name);
            act([near, node.unwrap().board.phy(port)]);
        }
    }

    fn poll_agents(&mut self) {
        self.switch.follow_links();
        let (now, mut mad) = (self.now(), [0; 256]);
        for (name, ..) in NODES {
            while let Some((port, destination)) = {
                let Node { agent, board, .. } = self.node(name);
                agent.poll(now, &mut mad, board)
            } {
                let trap = self.packet_from(name, port, destination, mad);
                self.traps.push(trap);
                self.leave_node(name, port, trap);
            }
        }
    }

    fn packet_from(&mut self, name: &str, port: u8, destination: Lid, mad: [u8; 256]) -> Packet {
        Packet {
            source: match destination {
                Lid::PERMISSIVE => destination,
                _ => self.port(name, port).lid(),
            },
            destination,
            mad,
        }
    }

    /// Sends a program's MAD from port 1 of its node. `None` if it, or its response, is dropped.
    pub(crate) fn send(&mut self, name: &'static str, lid: Lid, mad: [u8; 256]) -> Option<()> {
        let mut packet = self.packet_from(name, 1, lid, mad);
        let is_response = packet.header().r();
        let next = match packet.directed() {
            Some(smp) if is_response => hops::turn_back(smp, lid)?,
            Some(smp) if smp.dr_slid() == Lid::PERMISSIVE => hops::start(smp, Role::EndNode, 1)?,
            _ => Next::Lid(lid),
        };
        match next {
            Next::Here => self.enter_node(name, 1, packet, true),
            _ => self.leave_node(name, 1, packet),
        }
    }

    fn leave_node(&mut self, name: &'static str, port: u8, packet: Packet) -> Option<()> {
        if packet.destination == self.port(name, port).lid() {
            return self.enter_node(name, port, packet, true);
        }
        let cable = CABLES.iter().position(|&end| end == (name, port))?;
        is_up(self.node(name).board.phy(port)).then_some(())?;
        self.enter_switch(cable as u8 + 1, packet)
    }

    fn enter_node(
        &mut self,
        name: &'static str,
        port: u8,
        mut packet: Packet,
        is_local: bool,
    ) -> Option<()> {
        let (now, lid) = (self.now(), packet.source);
        let (node, source) = (self.node(name), Source { port, lid });
        let verdict = match packet.header().mgmt_class().is_smp() {
            true => (node.agent).receive(now, source, &mut packet.mad, &mut node.board),
            false => (node.perf_agent).receive(source, &mut packet.mad, &mut node.totals),
        };
        match verdict {
            Verdict::Silence => return None,
            Verdict::Reply(to) if !is_local => {
                let reply = self.packet_from(name, port, to, packet.mad);
                return self.leave_node(name, port, reply);
            }
            Verdict::Reply(_) | Verdict::PassOn => self.delivered.push((name, packet)),
        }
        Some(())
    }

    fn enter_switch(&mut self, port: u8, mut packet: Packet) -> Option<()> {
        if ![Lid::PERMISSIVE, self.switch.lid()].contains(&packet.destination) {
            return self.leave_switch(self.switch.route(packet.destination)?, packet);
        }
        let (now, source) = (self.now(), packet.source);
        let mut next = match packet.directed() {
            Some(smp) => hops::arrive(smp, SWITCH, port)?,
            None => Next::Here,
        };
        if packet.header().mgmt_class() == MgmtClass::PERF {
            next = Next::Lid(self.switch.count(source, &mut packet.mad)?);
        } else if next == Next::Here {
            let is_request = packet.header().method() != Method::TRAP_REPRESS;
            (screen(packet.header()) == Screening::Serve && is_request).then_some(())?;
            let smp = SmpLidRouted::view_mut(&mut packet.mad);
            let status = self.switch.serve(now, port, smp)?;
            MadHeader::of_mut(&mut packet.mad).respond(status).unwrap();
            next = match packet.directed() {
                Some(smp) => hops::turn_back(smp, source)?,
                None => Next::Lid(source),
            };
        }
        let exit;
        (exit, packet.source, packet.destination) = match next {
            Next::Here => (port, Lid::PERMISSIVE, Lid::PERMISSIVE),
            Next::Port(exit) => (exit, Lid::PERMISSIVE, Lid::PERMISSIVE),
            Next::Lid(lid) => (self.switch.route(lid)?, self.switch.lid(), lid),
        };
        self.leave_switch(exit, packet)
    }

    fn leave_switch(&mut self, exit: u8, packet: Packet) -> Option<()> {
        is_up(&self.switch.phys[usize::from(exit)]).then_some(())?;
        if exit == EXAMPLE_PORT {
            let datagram = [&packet.source.0.to_be_bytes()[..], &packet.mad].concat();
            return self.example.as_ref()?.send(&datagram).ok().map(drop);
        }
        let &(name, port) = CABLES.get(usize::from(exit).checked_sub(1)?)?;
        self.enter_node(name, port, packet, false)
    }
}

fn is_up(phy: &Phy) -> bool {
    matches!(phy.link, Link::Up(..))
}

/// Brings a link up at the best that both ends have enabled.
fn train(ends: [&mut Phy; 2]) {
    let [near, far] = [0, 1].map(|end| {
        let info = &ends[end].info;
        Rates::new(info, Capabilities::of(info), None)
    });
    let links = [ends[0].link, ends[1].link];
    if links.contains(&Link::Polling)
        && !links.contains(&Link::Disabled)
        && let Some(width) = near.widths_enabled.common(far.widths_enabled).highest()
        && let Some(speed) = near.speeds_enabled.common(far.speeds_enabled).highest()
    {
        for end in ends {
            end.link = Link::Up(width, speed);
        }
    }
}

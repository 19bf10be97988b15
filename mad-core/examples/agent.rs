//! An adapter with one port. Its cable is a UDP socket, whose address it prints: each datagram is
//! the LID at the far end and then an SMP.

use std::{io, net::UdpSocket, time};

use mad_core::agent::{Abilities, Agent, Board, Link, Source, Verdict};
use mad_core::port::{Speed, Width};
use mad_core::smp::{NodeInfo, PortInfo};
use mad_core::{exchange::Instant, types::*};

struct Adapter(Link);

impl Board for Adapter {
    fn identify(&self, port: u8, node: &mut NodeInfo) {
        node.set_node_type(NodeType::CA);
        node.set_node_guid(Guid(0x0200_0000_0000_1000));
        node.set_port_guid(Guid(0x0200_0000_0000_1000 + u64::from(port)));
    }
    fn description(&self) -> &[u8] {
        b"example adapter"
    }
    fn abilities(&self, _port: u8) -> Abilities {
        Abilities::new(&[Width::X4], &[Speed::Sdr])
    }
    fn link(&mut self, _port: u8) -> Link {
        self.0
    }
    fn restart(&mut self, _port: u8, state: PhysicalState, _: &PortInfo) {
        self.0 = match state {
            PhysicalState::DISABLED => Link::Disabled,
            _ => Link::Up(Width::X4, Speed::Sdr),
        };
    }
}

fn main() -> io::Result<()> {
    let (cable, start) = (UdpSocket::bind("127.0.0.1:0")?, time::Instant::now());
    println!("{}", cable.local_addr()?);
    cable.connect(cable.peek_from(&mut [0; 258])?.1)?;
    cable.set_read_timeout(Some(time::Duration::from_millis(100)))?;
    let send = |to: Lid, mad: &[u8]| cable.send(&[&to.0.to_be_bytes(), mad].concat());

    let (mut agent, mut board) = (Agent::<1>::new(), Adapter(Link::Polling));
    loop {
        let mut packet = [0; 258];
        let has_come = cable.recv(&mut packet).is_ok_and(|length| length == 258);
        let [high, low, mad @ ..] = &mut packet;
        let lid = Lid(u16::from_be_bytes([*high, *low]));
        let from = Source { port: 1, lid };
        let now = Instant(start.elapsed().as_millis() as u64);
        if has_come && let Verdict::Reply(to) = agent.receive(now, from, mad, &mut board) {
            send(to, mad)?;
        }
        while let Some((_port, manager)) = agent.poll(now, mad, &mut board) {
            send(manager, mad)?;
        }
    }
}

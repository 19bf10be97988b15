//! Serves the fabric to programs that run under ibsim's preloaded library, in place of ibsim.
//!
//! The library talks over datagram sockets with abstract names, each of which ends in a NUL. On
//! `NAME:ctl` it attaches to a node and reads what it shows as sysfs. MADs then pass between its
//! `NAME:inPID` and our `NAME:outCLIENT`.

use std::{
    os::{
        fd::AsRawFd,
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixDatagram},
    },
    sync::Mutex,
};

use mad_core::{
    agent::{Source, Verdict},
    exchange::Instant,
    mad::Method,
    smp::{NodeInfo, PKeyTable, SmpAttribute, SmpDirectedRoute},
    types::Lid,
};

use crate::fabric::{Fabric, Node, Packet};

/// A control message is four native words (a magic number, the client, the kind and a length), and data.
const CONTROL_SIZE: usize = 80;
const CONTROL_DATA: usize = 16;
const CONNECT: u32 = 1;
const DISCONNECT: u32 = 2;
const GET_VENDOR: u32 = 4;
const GET_NODE_INFO: u32 = 7;
const GET_PORT_INFO: u32 = 8;
const SET_IS_SM: u32 = 9;
const GET_P_KEYS: u32 = 10;

/// A MAD's envelope has big-endian fields at these offsets.
const DESTINATION: usize = 0;
const SOURCE: usize = 4;
const SOURCE_QUEUE: usize = 12;
const STATUS: usize = 16;
const LENGTH: usize = 24;
const MAD: usize = 32;
const ENVELOPE_SIZE: usize = MAD + 256;

/// The library leaves the first two bytes of a transaction id to us. One of them names the client.
const CLIENT_BYTE: usize = 9;

struct Client {
    socket: UnixDatagram,
    node: &'static str,
    is_manager: bool,
    is_attached: bool,
}

pub(crate) struct Server {
    name: String,
    control: UnixDatagram,
    clients: Vec<Client>,
}

fn address(name: &str) -> SocketAddr {
    SocketAddr::from_abstract_name(format!("{name}\0")).unwrap()
}

fn bind(name: &str) -> UnixDatagram {
    let socket = UnixDatagram::bind_addr(&address(name)).expect("bind the server's socket");
    socket.set_nonblocking(true).unwrap();
    socket
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_ne_bytes(*bytes[offset..].first_chunk().unwrap())
}

impl Server {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            control: bind(&format!("{name}:ctl")),
            clients: Vec::new(),
        }
    }

    /// Waits up to 20 ms for a message, and does all that there is to do.
    pub(crate) fn serve(&mut self, fabric: &Mutex<Fabric>) {
        self.wait(fabric);
        let fabric = &mut *fabric.lock().unwrap();
        fabric.tick();
        let mut message = [0; CONTROL_SIZE];
        while let Ok((CONTROL_SIZE, from)) = self.control.recv_from(&mut message) {
            self.command(fabric, &mut message);
            let _ = self.control.send_to_addr(&message, &from);
        }
        for index in 0..self.clients.len() {
            let mut envelope = [0; ENVELOPE_SIZE];
            while let Ok(ENVELOPE_SIZE) = self.clients[index].socket.recv(&mut envelope) {
                self.transmit(fabric, index, &mut envelope);
                fabric.tick();
            }
        }
        for (node, packet) in std::mem::take(&mut fabric.delivered) {
            self.deliver(node, &packet);
        }
    }

    fn wait(&self, fabric: &Mutex<Fabric>) {
        let example = fabric
            .lock()
            .unwrap()
            .example
            .as_ref()
            .map(AsRawFd::as_raw_fd);
        let attached = self.clients.iter().filter(|client| client.is_attached);
        let mut waits: Vec<_> = attached
            .map(|client| client.socket.as_raw_fd())
            .chain([self.control.as_raw_fd()])
            .chain(example)
            .map(|fd| libc::pollfd {
                fd,
                events: libc::POLLIN,
                revents: 0,
            })
            .collect();
        // SAFETY: the pointer and the length are those of `waits`.
        unsafe { libc::poll(waits.as_mut_ptr(), waits.len() as _, 20) };
    }

    fn command(&mut self, fabric: &mut Fabric, message: &mut [u8; CONTROL_SIZE]) {
        let (index, kind) = (word(message, 4) as usize, word(message, 8));
        let data: &mut [u8; 64] = message[CONTROL_DATA..].first_chunk_mut().unwrap();
        if kind == CONNECT {
            // The process id, which becomes the client's number; two words; and the node's name.
            let name = data[12..].split(|&byte| byte == 0).next().unwrap();
            let socket = bind(&format!("{}:out{}", self.name, self.clients.len()));
            let theirs = address(&format!("{}:in{}", self.name, word(data, 0)));
            socket.connect_addr(&theirs).expect("reach the client");
            let node = fabric.node(str::from_utf8(name).unwrap()).name;
            data[..4].copy_from_slice(&(self.clients.len() as u32).to_ne_bytes());
            return self.clients.push(Client {
                socket,
                node,
                is_manager: false,
                is_attached: true,
            });
        }
        let client = &mut self.clients[index];
        match kind {
            DISCONNECT => client.is_attached = false,
            GET_VENDOR => data.fill(0),
            GET_NODE_INFO => *data = read::<NodeInfo>(fabric.node(client.node)),
            GET_PORT_INFO => *data = *fabric.port(client.node, 1).as_bytes(),
            GET_P_KEYS => *data = read::<PKeyTable>(fabric.node(client.node)),
            SET_IS_SM => {
                client.is_manager = word(data, 0) != 0;
                let mask = &mut fabric.node(client.node).board.abilities.mask;
                mask.set_is_sm(client.is_manager);
                fabric.tick();
            }
            _ => panic!("the library sent control message {kind}"),
        }
    }

    fn transmit(&self, fabric: &mut Fabric, index: usize, envelope: &mut [u8; ENVELOPE_SIZE]) {
        let client = &self.clients[index];
        let lid = Lid(u16::from_be_bytes(
            *envelope[DESTINATION..].first_chunk().unwrap(),
        ));
        let mut mad: [u8; 256] = *envelope.last_chunk().unwrap();
        let header = SmpDirectedRoute::view(&mad);
        let awaits_reply = !header.r() && header.method() != Method::TRAP_REPRESS;
        if awaits_reply {
            mad[CLIENT_BYTE] = index.try_into().expect("at most 256 programs");
        }
        if fabric.send(client.node, lid, mad).is_none() && awaits_reply {
            // The library has no timers, so the timeout comes at once, as it does from ibsim.
            envelope[STATUS..][..4].copy_from_slice(&libc::ETIMEDOUT.to_be_bytes());
            let _ = client.socket.send(envelope);
        }
    }

    fn deliver(&self, node: &str, packet: &Packet) {
        let mut mad = packet.mad;
        let client = match packet.header().r() {
            true => self
                .clients
                .get(usize::from(std::mem::take(&mut mad[CLIENT_BYTE]))),
            false => self.clients.iter().rfind(|client| client.is_manager),
        };
        let Some(client) = client.filter(|client| client.is_attached && client.node == node) else {
            return;
        };
        let mut envelope = [0; ENVELOPE_SIZE];
        envelope[SOURCE..][..2].copy_from_slice(&packet.source.0.to_be_bytes());
        envelope[SOURCE_QUEUE + 3] = (!packet.header().mgmt_class().is_smp()).into();
        envelope[LENGTH..][..8].copy_from_slice(&256_u64.to_be_bytes());
        envelope[MAD..].copy_from_slice(&mad);
        let _ = client.socket.send(&envelope);
    }
}

/// Asks a node's agent, as its driver would.
fn read<A: SmpAttribute<Modifier: Default>>(node: &mut Node) -> [u8; 64] {
    let mut smp = SmpDirectedRoute::get::<A>(0, Default::default());
    smp.set_m_key(node.agent.port_info(1).unwrap().m_key());
    let (port, lid) = (1, Lid::PERMISSIVE);
    // A copy answers, so that the key does not stop a lease.
    let mut agent = node.agent.clone();
    let mad = smp.as_mut_bytes();
    let verdict = agent.receive(Instant(0), Source { port, lid }, mad, &mut node.board);
    assert_eq!(verdict, Verdict::Reply(lid));
    *smp.smp_data()
}

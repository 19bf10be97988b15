//! One agent in virtual time. Requests are built and read with the model's offsets, not mad-core's.

pub(crate) use ibps_tests::model::wire::{Field, header, port_info::*};
use mad_core::{
    agent::{Agent, Link, Source, Verdict},
    exchange::Instant,
    port::{Speed, Width},
    types::{Lid, NodeType},
};

use crate::adapter::Adapter;

pub(crate) type Mad = [u8; 256];

pub(crate) const GET: u8 = 1;
pub(crate) const SET: u8 = 2;
pub(crate) const NODE_INFO: u64 = 0x11;
pub(crate) const PORT_INFO: u64 = 0x15;
pub(crate) const INVALID: u64 = 0x1c;
pub(crate) const KEY: u64 = 0x5ec2e7;
/// The LID that requests come from.
pub(crate) const SENDER: Lid = Lid(9);
pub(crate) const UP: Link = Link::Up(Width::X4, Speed::Edr);

pub(crate) struct Bench {
    pub(crate) agent: Agent<2, 40, 12>,
    pub(crate) board: Adapter,
    pub(crate) now: u64,
    /// The port that requests come in by, and their M_Key.
    pub(crate) port: u8,
    pub(crate) key: u64,
}

pub(crate) fn data(mad: &Mad) -> [u8; 64] {
    *mad[64..].first_chunk().unwrap()
}

impl Bench {
    /// Both ports in Initialize.
    pub(crate) fn new() -> Self {
        Self::with(Adapter::new(NodeType::CA, 0x1000, "bench"))
    }

    pub(crate) fn with(board: Adapter) -> Self {
        let mut bench = Self {
            agent: Agent::new(),
            board,
            now: 0,
            port: 1,
            key: 0,
        };
        assert_eq!(bench.agent.wake_at(), Some(Instant(0)));
        bench.poll();
        for phy in &mut bench.board.phys {
            assert_eq!(phy.restarts, 1);
            phy.link = UP;
        }
        bench.poll();
        bench
    }

    /// Port 1 Active with LID 5, its manager at LID 1, and [`KEY`], which requests carry.
    pub(crate) fn keyed(level: u64, lease: u64) -> Self {
        let mut bench = Self::new();
        bench.change(&[(LID, 5), (MASTER_SM_LID, 1), (PORT_STATE, 3)]);
        bench.change(&[
            (PORT_STATE, 4),
            (M_KEY, KEY),
            (M_KEY_PROTECT_BITS, level),
            (M_KEY_LEASE_PERIOD, lease),
        ]);
        bench.key = KEY;
        bench
    }

    /// A LID-routed request.
    pub(crate) fn request(&self, method: u8, attribute: u64, modifier: u64, data: &[u8]) -> Mad {
        let mut mad = [0; 256];
        mad[..4].copy_from_slice(&[1, 1, 1, method]);
        header::TID_LOW.set(&mut mad, 0x7777);
        header::ATTRIBUTE.set(&mut mad, attribute);
        header::MODIFIER.set(&mut mad, modifier);
        header::M_KEY.set(&mut mad, self.key);
        mad[64..][..data.len()].copy_from_slice(data);
        mad
    }

    pub(crate) fn receive(&mut self, mad: &mut Mad) -> Verdict {
        let (port, lid) = (self.port, SENDER);
        let now = Instant(self.now);
        self.agent
            .receive(now, Source { port, lid }, mad, &mut self.board)
    }

    /// The status and the data of the response, if there is one.
    pub(crate) fn ask(
        &mut self,
        method: u8,
        attribute: u64,
        modifier: u64,
        sent: &[u8],
    ) -> Option<(u64, [u8; 64])> {
        let mut mad = self.request(method, attribute, modifier, sent);
        match self.receive(&mut mad) {
            Verdict::Silence => None,
            verdict => {
                assert_eq!(verdict, Verdict::Reply(SENDER));
                Some((header::STATUS.get(&mad), data(&mad)))
            }
        }
    }

    pub(crate) fn status(&mut self, method: u8, attribute: u64, modifier: u64) -> u64 {
        self.ask(method, attribute, modifier, &[]).unwrap().0
    }

    /// The port's PortInfo, with no request.
    pub(crate) fn info(&self) -> [u8; 64] {
        *self.agent.port_info(self.port).unwrap().as_bytes()
    }

    pub(crate) fn field(&self, field: Field) -> u64 {
        field.get(&self.info())
    }

    /// The port's PortInfo with no command in it, and then these fields.
    pub(crate) fn wanted(&self, fields: &[(Field, u64)]) -> [u8; 64] {
        let mut info = self.info();
        for &(field, value) in [(PORT_STATE, 0), (PORT_PHYSICAL_STATE, 0)]
            .iter()
            .chain(fields)
        {
            field.set(&mut info, value);
        }
        info
    }

    /// Sets these fields, as a manager that knows extended speeds, and returns the status.
    pub(crate) fn set(&mut self, fields: &[(Field, u64)]) -> Option<u64> {
        Some(self.ask(SET, PORT_INFO, 1 << 31, &self.wanted(fields))?.0)
    }

    #[track_caller]
    pub(crate) fn change(&mut self, fields: &[(Field, u64)]) {
        assert_eq!(self.set(fields), Some(0), "{fields:?}");
    }

    /// The trap that is due, which must be for port 1's manager.
    pub(crate) fn poll(&mut self) -> Option<Mad> {
        let mut mad = [0xaa; 256];
        let to = self
            .agent
            .poll(Instant(self.now), &mut mad, &mut self.board)?;
        assert_eq!(to, (1, Lid(1)));
        Some(mad)
    }
}

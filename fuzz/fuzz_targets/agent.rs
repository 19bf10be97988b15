//! The agent, under any SMPs, times and link changes: it answers only what it should, and nothing
//! changes without the key. What it should do is worked out here from raw offsets.

#![no_main]

#[path = "../../tests/tests/agent/adapter.rs"]
mod adapter;

use adapter::Adapter;
use mad_core::{
    agent::{Agent, Event, Link, Source, Verdict, hops, set_switch_port_info},
    exchange::Instant,
    notice::Trap257_258,
    port::{Speed, Width},
    smp::{PortInfo, PortInfoModifier, SmpDirectedRoute, SwitchInfo},
    types::{Key, Lid, NodeType, PortState, Uint},
};

type Mad = [u8; 256];

const UP: Link = Link::Up(Width::X4, Speed::Edr);
const SENDER: Lid = Lid(9);
const ATTRIBUTES: [u8; 10] = [0x15, 0x02, 0x10, 0x11, 0x14, 0x16, 0x17, 0x18, 0x20, 0x31];

struct Input<'a>(&'a [u8]);

impl Input<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }
}

struct World {
    agent: Agent<2, 40, 12>,
    board: Adapter,
    now: u64,
    last_trap: Mad,
    /// When each port's first violation since it last saw its key was.
    violated_at: [Option<u64>; 2],
}

impl World {
    fn info(&self, port: u8) -> PortInfo {
        *self.agent.port_info(port).unwrap()
    }

    /// A good request, with up to 15 of its bytes replaced.
    fn request(&self, port: u8, input: &mut Input<'_>) -> Mad {
        let (flags, mut mad) = (input.byte(), [0; 256]);
        let mut info = self.info(port);
        mad[..4].copy_from_slice(&[1, 1, 1, input.pick(&[1, 2, 7])]);
        (mad[15], mad[17]) = (self.last_trap[15], input.pick(&ATTRIBUTES));
        if flags & 0x10 == 0 {
            mad[24..32].copy_from_slice(&info.m_key().0.to_be_bytes());
        }
        if flags & 0x20 != 0 {
            let hops = input.byte() % 65;
            (mad[1], mad[6], mad[7]) = (0x81, hops, hops);
            mad[32..36].fill(0xff);
        }
        info.clear_commands();
        mad[64..128].copy_from_slice(info.as_bytes());
        for _ in 0..flags & 15 {
            let offset = input.byte();
            mad[usize::from(offset)] = input.byte();
        }
        mad
    }

    /// Everything that a Set can change, but for the count of violations.
    fn settings(&mut self) -> impl PartialEq + std::fmt::Debug + use<> {
        let mut blocks = Vec::new();
        let mut copy = self.agent.clone();
        for port in [1, 2] {
            let mut info = self.info(port);
            info.set_m_key_violations(0);
            blocks.extend_from_slice(info.as_bytes());
            let tables = [(0x14, 0), (0x14, 1), (0x16, 0), (0x16, 1), (0x17, 0)];
            let arbitration = [1, 2, 3].map(|block| (0x18, block << 16));
            for (attribute, modifier) in tables.into_iter().chain(arbitration) {
                let mut mad = [0; 256];
                mad[..4].fill(1);
                mad[17] = attribute;
                mad[20..24].copy_from_slice(&u32::to_be_bytes(modifier));
                mad[24..32].copy_from_slice(&info.m_key().0.to_be_bytes());
                let source = Source { port, lid: SENDER };
                let verdict = copy.receive(Instant(self.now), source, &mut mad, &mut self.board);
                assert_eq!((verdict, mad[5]), (Verdict::Reply(SENDER), 0));
                blocks.extend_from_slice(&mad[64..128]);
            }
        }
        let board = &self.board;
        let phys = board.phys.map(|phy| (phy.restarts, phy.info));
        (blocks, phys, board.tables.len(), board.led)
    }

    fn send(&mut self, port: u8, request: &Mad) {
        let (before, settings, mut reply) = (self.agent.clone(), self.settings(), *request);
        let (now, source) = (Instant(self.now), Source { port, lid: SENDER });
        let verdict = self.agent.receive(now, source, &mut reply, &mut self.board);

        let (method, attribute) = (request[3], u16::from_be_bytes([request[16], request[17]]));
        let key = Key(u64::from_be_bytes(*request[24..].first_chunk().unwrap()));
        let info = |port| before.port_info(port).unwrap();
        let has_key = |port| [Key(0), key].contains(&info(port).m_key());
        let level = |port| info(port).m_key_protect_bits().get();
        let admits = |port| has_key(port) || method == 1 && level(port) < 2;
        let is_request = has_arrived(port, request) && !matches!(method, 3 | 5 | 7 | 0x80..);
        let is_known = request[0] == 1 && request[2] == 1;
        let is_access = is_request && is_known && matches!(method, 1 | 2);
        let is_repress = is_known && request[1] == 1 && method == 7;
        let subject = match method == 1 && is_access && admits(port) {
            true => named_port(attribute, request).unwrap_or(port),
            false => port,
        };
        let is_for_manager = attribute == 0x20 && info(port).capability_mask().is_sm();
        let is_served = admits(port) && admits(subject) && !is_for_manager;
        let is_answered = is_request && (!is_access || is_served);
        assert_eq!(matches!(verdict, Verdict::Reply(_)), is_answered);

        for number in [1, 2] {
            let is_checked = (is_access || is_repress) && [port, subject].contains(&number);
            let is_violation = is_checked && !admits(number);
            let old = info(number).m_key_violations();
            if !(is_access && method == 2 && has_key(port)) {
                let count = self.info(number).m_key_violations();
                assert_eq!(count, old.saturating_add(is_violation.into()));
            }
            let since = &mut self.violated_at[usize::from(number) - 1];
            if is_violation {
                since.get_or_insert(self.now);
            } else if is_checked && has_key(number) {
                *since = None;
            }
        }
        if !(is_answered && method == 2 && has_key(port) && reply[5] == 0) {
            assert_eq!(self.settings(), settings);
        }
        if !is_access && !is_repress {
            assert_eq!(self.agent, before);
        }
        if is_repress && !has_key(port) && before.wake_at().is_some() {
            assert!(self.agent.wake_at().is_some(), "repressed without the key");
        }
        if !is_answered {
            return;
        }
        // A Set is answered as a Get is.
        let response = 0x80 | (method - u8::from(method == 2));
        let direction = request[1] & 0x80;
        assert_eq!((reply[3], reply[4]), (response, direction));
        assert_eq!(
            (&reply[..3], &reply[7..64]),
            (&request[..3], &request[7..64])
        );
        assert!([0, 0x04, 0x08, 0x0c, 0x1c].contains(&reply[5]));
        assert_eq!(matches!(reply[5], 0x04 | 0x08), !is_access);
        if is_access && attribute == 0x15 && !has_key(subject) && level(subject) != 0 {
            assert_eq!(reply[64..72], [0; 8], "the key was shown");
        }
    }

    /// Polls until nothing is due, and checks what must always hold.
    fn settle(&mut self) {
        let before = [1, 2].map(|port| self.agent.port_info(port).copied().unwrap());
        let (now, mut traps) = (Instant(self.now), 0);
        while let Some((port, lid)) = self.agent.poll(now, &mut self.last_trap, &mut self.board) {
            let info = self.info(port);
            assert_eq!(
                (info.port_state(), info.master_smlid()),
                (PortState::ACTIVE, lid)
            );
            assert!(mad_core::decode(&self.last_trap).is_ok() && self.last_trap[24..32] == [0; 8]);
            traps += 1;
            assert!(traps <= 2);
        }
        assert!(self.agent.wake_at().is_none_or(|due| due > now));
        for (index, old) in before.iter().enumerate() {
            let info = self.info(index as u8 + 1);
            let lease = u64::from(info.m_key_lease_period()) * 1000;
            let since = &mut self.violated_at[index];
            let lapsed = since.take_if(|since| lease != 0 && *since + lease <= self.now);
            let level = lapsed.map_or(old.m_key_protect_bits(), |_| Uint::ZERO);
            assert_eq!(info.m_key_protect_bits(), level);

            let state = (info.port_state().bits(), info.port_physical_state().bits());
            assert!(matches!(state, (1, 1..=4 | 6) | (2..=4, 5) | (4, 6)));
            assert!(matches!(info.link_width_enabled().into_bits(), 1..=3));
            assert!(matches!(info.link_speed_enabled().into_bits(), 1..=7));
            assert!(matches!(
                info.link_speed_ext_enabled().into_bits(),
                1..=3 | 30
            ));
            assert!(matches!(info.neighbor_mtu().bits(), 1..=5));
            assert!(matches!(info.operational_vls().bits(), 1..=3));
            assert!(info.lid().0 < 0xc000 && info.master_smlid().0 < 0xc000);
        }
    }
}

/// Whether this is an SMP on its way out, whose route ends at this port.
fn has_arrived(port: u8, mad: &Mad) -> bool {
    let (pointer, count) = (usize::from(mad[6]), usize::from(mad[7]));
    let ends_directed = mad[34..36] == [0xff, 0xff];
    match mad[1] {
        0x01 => true,
        0x81 if mad[4] < 0x80 && count < 64 && pointer == count => ends_directed,
        0x81 if mad[4] < 0x80 && count < 64 && pointer == count + 1 => {
            !ends_directed || count == 0 || mad[192 + count] == port
        }
        _ => false,
    }
}

/// The port that a well-formed modifier names, if the node has it.
fn named_port(attribute: u16, mad: &Mad) -> Option<u8> {
    match (attribute, *mad[20..].first_chunk()?) {
        (0x15, [0 | 0x80, 0, 0, port])
        | (0x16, [0, port, 0..8, _])
        | (0x17, [0, 0, 0, port])
        | (0x18, [0, _, 0, port]) => Some(port).filter(|port| matches!(port, 1 | 2)),
        _ => None,
    }
}

/// A switch drops an SMP unchanged, or moves it one step by a port that it has.
fn pass_switch(mad: &Mad) {
    let (before, mut after) = (
        SmpDirectedRoute::view(mad),
        SmpDirectedRoute::from_bytes(*mad),
    );
    match hops::arrive(&mut after, hops::Role::Switch { ports: 8 }, 3) {
        None => assert_eq!(&after, before),
        Some(hops::Next::Port(exit)) => {
            assert!(matches!(exit, 1..=8));
            assert_eq!(after.hop_pointer().abs_diff(before.hop_pointer()), 1);
        }
        Some(_) => assert!(after.hop_pointer() == 0 || after.hop_pointer() > after.hop_count()),
    }
}

/// A switch's external port refuses a Set whole, or keeps its filters, and never takes a key or a LID.
fn set_at_switch(before: PortInfo, mad: &Mad) {
    let (mut after, mut switch) = (before, SwitchInfo::new());
    let wanted = PortInfo::view(mad[64..].first_chunk().unwrap());
    let capabilities = mad[255] & 0xf;
    switch.as_mut_bytes()[16] = capabilities << 4;
    match set_switch_port_info(
        &mut after,
        wanted,
        PortInfoModifier::port(3),
        &before,
        &switch,
    ) {
        Err(_) => assert_eq!(after, before),
        Ok(_) => {
            let filters = after.as_bytes()[43] & 0xf;
            assert!(filters == mad[64 + 43] & 0xf && filters & !capabilities == 0);
            assert_eq!(after.as_bytes()[..28], before.as_bytes()[..28]);
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = &mut Input(input);
    let mut world = World {
        agent: Agent::new(),
        board: Adapter::new(NodeType::CA, 0x1000, "fuzzed"),
        now: 0,
        last_trap: [0; 256],
        violated_at: [None; 2],
    };
    world.settle();
    while !input.0.is_empty() {
        let step = input.byte();
        let port = 1 + (step >> 7);
        match step & 7 {
            0 => world.now += u64::from(input.byte()) << (step >> 3 & 15),
            1 => world.board.phy(port).link = input.pick(&[UP, Link::Polling, Link::Recovering]),
            2 => {
                let packet = Trap257_258::new();
                let events = [
                    Event::Data,
                    Event::BadPKey,
                    Event::NewDescription,
                    Event::PacketWithBadPKey(packet),
                    Event::PacketWithBadQKey(packet),
                ];
                world
                    .agent
                    .report(port, input.pick(&events), &mut world.board);
                world.board.abilities.mask.set_is_sm(step & 8 != 0);
            }
            _ => {
                let request = world.request(port, input);
                pass_switch(&request);
                set_at_switch(world.info(port), &request);
                world.send(port, &request);
            }
        }
        world.settle();
    }
});

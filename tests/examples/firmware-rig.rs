//! The rig that the firmware examples run on: an emulated Cortex-M4, cabled to the model fabric.
//!
//! Usage: `firmware-rig IMAGE local|switch|agent|both-agents QEMU...`. It checks that the image resets that port
//! and nothing else, and reports a link that stays down; or that it serves a subnet manager, and
//! with both agents a reader of counts too. It prints the most stack used, in bytes.

use std::{
    collections::VecDeque,
    env,
    io::{Read, Write},
    process::{Child, Command, Stdio},
};

use ibps_tests::model::{
    Fabric, PortId, Speed,
    wire::{Field, header, port_info::*},
};

type Mad = [u8; 256];

const NEVER: u64 = u64::MAX;

/// What the firmware asks of the rig.
#[derive(Debug, PartialEq)]
enum Call {
    /// To send a MAD to a LID.
    Send(u16, Box<Mad>),
    /// To wait for a MAD until this time.
    Receive(u64),
    /// Nothing more: whether it succeeded, and the stack that it used.
    End(bool, u32),
}

struct Board(Child);

impl Board {
    fn start(qemu: &[String], image: &str) -> Self {
        let options = "-machine netduinoplus2 -nodefaults -display none \
                       -semihosting-config enable=on,target=native -kernel";
        let qemu = Command::new("timeout")
            .arg("120")
            .args(qemu)
            .args(options.split(' '))
            .arg(image)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Self(qemu.expect("start QEMU"))
    }

    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (mut bytes, output) = ([0; N], self.0.stdout.as_mut().unwrap());
        output
            .read_exact(&mut bytes)
            .expect("the firmware stopped in mid-run");
        bytes
    }

    fn call(&mut self) -> Call {
        match &self.take() {
            b"S" => Call::Send(u16::from_le_bytes(self.take()), Box::new(self.take())),
            b"R" => Call::Receive(u64::from_le_bytes(self.take())),
            b"E" => {
                let end = Call::End(self.take() == [1], u32::from_le_bytes(self.take()));
                assert!(self.0.wait().unwrap().success());
                end
            }
            other => panic!("the firmware sent {other:?}"),
        }
    }

    /// Ends the firmware's wait, with a MAD and its source LID or with none.
    fn wake(&mut self, now_ms: u64, packet: Option<(u16, &Mad)>) {
        let (lid, mad) = packet.map_or((0, &[][..]), |(lid, mad)| (lid, mad));
        let came = [packet.is_some().into()];
        let message = [&came[..], &lid.to_le_bytes(), &now_ms.to_le_bytes(), mad].concat();
        let input = self.0.stdin.as_mut().unwrap();
        input.write_all(&message).expect("answer the firmware");
    }

    /// The same, for an agent. Returns what it sends, and when it next wants to wake.
    fn exchange(&mut self, now_ms: u64, packet: Option<(u16, &Mad)>) -> (Vec<(u16, Mad)>, u64) {
        self.wake(now_ms, packet);
        let mut sent = Vec::new();
        loop {
            match self.call() {
                Call::Send(lid, mad) => sent.push((lid, *mad)),
                Call::Receive(deadline) => return (sent, deadline),
                end => panic!("{end:?}"),
            }
        }
    }
}

/// Serves the board's `send` and `receive` in virtual time. Returns the program's result and stack use.
fn run(qemu: &[String], image: &str, fabric: &mut Fabric, local: PortId) -> (bool, u32) {
    let mut board = Board::start(qemu, image);
    let mut replies = VecDeque::new();
    loop {
        match board.call() {
            Call::Send(lid, mad) => {
                let reply = fabric.transmit(local, lid, &mad);
                replies.extend(reply.map(|reply| (fabric.now_ms() + reply.delay_ms, reply)));
            }
            Call::Receive(deadline) => {
                let is_due = replies.front().is_some_and(|(at, _)| *at <= deadline);
                let due = is_due.then(|| replies.pop_front()).flatten();
                fabric.advance_to(due.as_ref().map_or(deadline, |(at, _)| *at));
                let packet = due
                    .as_ref()
                    .map(|(_, reply)| (reply.source_lid, &reply.mad));
                board.wake(fabric.now_ms(), packet);
            }
            Call::End(succeeded, stack) => return (succeeded, stack),
        }
    }
}

/// Plays a subnet manager one hop away, and a stranger, through every part of an agent.
fn manage(board: &mut Board) {
    const KEY: u64 = 0x5ec2e7;
    let request = |method, attribute, modifier, key, data: &[u8]| {
        let mut mad = [0; 256];
        mad[..8].copy_from_slice(&[1, 0x81, 1, method, 0, 0, 1, 1]);
        mad[32..36].fill(0xff);
        header::ATTRIBUTE.set(&mut mad, attribute);
        header::MODIFIER.set(&mut mad, modifier);
        header::M_KEY.set(&mut mad, key);
        mad[64..][..data.len()].copy_from_slice(data);
        mad
    };
    let ask = |board: &mut Board, now_ms, mad: Mad| {
        let (sent, _) = board.exchange(now_ms, Some((0xffff, &mad)));
        let (lid, reply) = sent[0];
        assert_eq!(
            (lid, &reply[3..8], reply[193]),
            (0xffff, &[0x81, 0x80, 0, 1, 1][..], 1)
        );
        reply[64..128].to_vec()
    };
    let set_port = |board: &mut Board, now_ms, fields: &[(Field, u64)]| {
        let mut info = ask(board, now_ms, request(1, 0x15, 1, KEY, &[]));
        for &(field, value) in [(PORT_PHYSICAL_STATE, 0)].iter().chain(fields) {
            field.set(&mut info, value);
        }
        let reply = ask(board, now_ms, request(2, 0x15, 1 << 31 | 1, KEY, &info));
        (LID.get(&reply), PORT_STATE.get(&reply))
    };
    assert_eq!(board.call(), Call::Receive(NEVER));
    assert_eq!(
        ask(board, 0, request(1, 0x11, 0, 0, &[]))[..4],
        [1, 1, 1, 1]
    );
    assert!(ask(board, 0, request(1, 0x10, 0, 0, &[])).starts_with(b"Cortex-M4"));
    for (table, modifier) in [(0x14, 0), (0x16, 0), (0x17, 0), (0x18, 3 << 16)] {
        let stored = ask(board, 0, request(2, table, modifier, 0, &[1; 64]));
        assert!(stored.windows(8).any(|entries| entries == [1; 8]));
        assert_eq!(ask(board, 0, request(1, table, modifier, 0, &[])), stored);
    }
    let arm = [(LID, 5), (MASTER_SM_LID, 1), (PORT_STATE, 3)];
    assert_eq!(set_port(board, 0, &arm), (5, 3));
    let lock = [
        (M_KEY, KEY),
        (M_KEY_PROTECT_BITS, 2),
        (M_KEY_LEASE_PERIOD, 2),
    ];
    let activate = [&lock[..], &[(PORT_STATE, 4)]].concat();
    assert_eq!(set_port(board, 0, &activate), (5, 4));

    // A stranger gets no answer. The manager hears of it until it represses the trap.
    let stranger = request(1, 0x15, 0, 0xbad, &[]);
    let (traps, repeat_at) = board.exchange(0, Some((0xffff, &stranger)));
    let [(1, mut trap)] = traps[..] else {
        panic!("not one trap: {traps:?}");
    };
    assert_eq!((trap[3], &trap[68..72]), (5, &[1, 0, 0, 5][..]));
    assert_eq!(board.exchange(repeat_at, None), (traps, 2000));
    // Meanwhile the lease runs out.
    assert_eq!(M_KEY.get(&ask(board, 2000, stranger)), KEY);
    trap[3] = 7;
    header::M_KEY.set(&mut trap, KEY);
    assert_eq!(board.exchange(2000, Some((1, &trap))), (vec![], NEVER));

    set_port(board, 2000, &[(PORT_STATE, 1)]);
    assert_eq!(PORT_STATE.get(&ask(board, 2000, stranger)), 2);
}

/// Reads and clears the counts of a board that has one symbol error in each millisecond.
fn count(board: &mut Board) {
    let mut ask = |now_ms, method, attribute, select| {
        let mut mad = [0; 256];
        mad[..4].copy_from_slice(&[1, 4, 1, method]);
        (mad[17], mad[65], mad[67]) = (attribute, 1, select);
        let (sent, _) = board.exchange(now_ms, Some((9, &mad)));
        let (lid, reply) = sent[0];
        assert_eq!((lid, &reply[3..6]), (9, &[0x81, 0, 0][..]));
        reply[64..].to_vec()
    };
    assert_eq!(ask(70_000, 1, 0x01, 0)[..8], [1, 1, 4, 0, 0, 0, 0, 0x52]);
    assert_eq!(ask(70_000, 1, 0x12, 0)[4..6], [0xff, 0xff]);
    assert_eq!(ask(70_000, 2, 0x12, 1)[4..6], [0, 0]);
    assert_eq!(ask(70_007, 1, 0x12, 0)[4..6], [0, 7]);
    assert_eq!(ask(70_007, 1, 0x1d, 0)[72..80], 70_007_u64.to_be_bytes());
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [image, which, qemu @ ..] = &arguments[..] else {
        panic!("usage: firmware-rig IMAGE local|switch|agent|both-agents QEMU...");
    };
    if matches!(which.as_str(), "agent" | "both-agents") {
        let mut board = Board::start(qemu, image);
        manage(&mut board);
        if which == "both-agents" {
            count(&mut board);
        }
        board.wake(NEVER, None);
        return match board.call() {
            Call::End(true, stack) => println!("{stack}"),
            other => panic!("{other:?}"),
        };
    }
    let mut most_stack = 0;
    for has_cable in [true, false] {
        let mut fabric = Fabric::new();
        let local = fabric.add_adapter("bmc", 0x10, 1, Speed::Edr).port(1);
        let switch = fabric.add_switch("leaf", 0x20, 8, Speed::Edr);
        let other = fabric.add_adapter("node", 0x30, 1, Speed::Edr).port(1);
        let (target, bystander) = if which == "local" {
            (local, other)
        } else {
            (switch.port(3), local)
        };
        for (near, far) in [(local, switch.port(1)), (switch.port(3), other)] {
            if has_cable || near != target {
                fabric.connect(near, far);
            }
        }
        let second = fabric.add_adapter("second", 0x40, 1, Speed::Edr).port(1);
        fabric.connect(switch.port(4), second);
        // The switch's program resets that port too.
        let in_batch = u32::from(which == "switch");
        fabric.settle();
        let retrains =
            |fabric: &Fabric| [target, bystander, switch.port(4)].map(|port| fabric[port].retrains);
        let (before, settings) = (retrains(&fabric), fabric[target].info);

        let (succeeded, stack) = run(qemu, image, &mut fabric, local);
        assert_eq!((succeeded, fabric[target].is_up()), (has_cable, has_cable));
        assert_eq!(
            fabric.log.iter().filter(|request| request.is_set()).count(),
            1 + in_batch as usize
        );
        assert_eq!(fabric[target].info, settings);
        if has_cable {
            assert_eq!(
                retrains(&fabric),
                [before[0] + 1, before[1], before[2] + in_batch]
            );
        }
        most_stack = most_stack.max(stack);
    }
    println!("{most_stack}");
}

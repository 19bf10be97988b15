//! The rig that the firmware examples run on: an emulated Cortex-M4, cabled to the model fabric.
//!
//! Usage: `firmware-rig IMAGE local|switch QEMU...`. It checks that the image resets that port and
//! nothing else, and reports a link that stays down. It prints the most stack used, in bytes.

use std::{
    collections::VecDeque,
    env,
    io::{Read, Write},
    process::{Command, Stdio},
};

use ibps_tests::model::{Fabric, PortId, Speed};

fn take<const N: usize>(from: &mut impl Read) -> [u8; N] {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes)
        .expect("the firmware stopped in mid-run");
    bytes
}

/// Serves the board's `send` and `receive` in virtual time. Returns the program's result and stack use.
fn run(qemu: &[String], image: &str, fabric: &mut Fabric, local: PortId) -> (bool, u32) {
    let mut board = Command::new("timeout")
        .arg("120")
        .args(qemu)
        .args([
            "-machine",
            "netduinoplus2",
            "-nodefaults",
            "-display",
            "none",
        ])
        .args([
            "-semihosting-config",
            "enable=on,target=native",
            "-kernel",
            image,
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("start QEMU");
    let (mut input, mut output) = (board.stdin.take().unwrap(), board.stdout.take().unwrap());
    let mut replies = VecDeque::new();
    let result = loop {
        match &take(&mut output) {
            b"S" => {
                let lid = u16::from_le_bytes(take(&mut output));
                let reply = fabric.transmit(local, lid, &take(&mut output));
                replies.extend(reply.map(|reply| (fabric.now_ms() + reply.delay_ms, reply.mad)));
            }
            b"R" => {
                let deadline = u64::from_le_bytes(take(&mut output));
                let due = replies.front().copied().filter(|(at, _)| *at <= deadline);
                fabric.advance_to(due.map_or(deadline, |(at, _)| at));
                let mut message =
                    [&[due.is_some().into()][..], &fabric.now_ms().to_le_bytes()].concat();
                if let Some((_, mad)) = due {
                    replies.pop_front();
                    message.extend(mad);
                }
                input.write_all(&message).expect("answer the firmware");
            }
            b"E" => {
                break (
                    take(&mut output) == [1],
                    u32::from_le_bytes(take(&mut output)),
                );
            }
            other => panic!("the firmware sent {other:?}"),
        }
    };
    assert!(board.wait().unwrap().success());
    result
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [image, which, qemu @ ..] = &arguments[..] else {
        panic!("usage: firmware-rig IMAGE local|switch QEMU...");
    };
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
        fabric.settle();
        let retrains = |fabric: &Fabric| [target, bystander].map(|port| fabric[port].retrains);
        let (before, settings) = (retrains(&fabric), fabric[target].info);

        let (succeeded, stack) = run(qemu, image, &mut fabric, local);
        assert_eq!((succeeded, fabric[target].is_up()), (has_cable, has_cable));
        assert_eq!(
            fabric.log.iter().filter(|request| request.is_set()).count(),
            1
        );
        assert_eq!(fabric[target].info, settings);
        if has_cable {
            assert_eq!(retrains(&fabric), [before[0] + 1, before[1]]);
        }
        most_stack = most_stack.max(stack);
    }
    println!("{most_stack}");
}

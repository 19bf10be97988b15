//! In the guest: makes the calls of umad-sys whose results ibps does not show.

use std::io::Read;

use umad_sys::{Address, Class, Device, Errno, HEADER_ROOM, MAD_SIZE, Message, Queue};
use umad_sys::{netlink, process, wait};

const TRAP: u8 = 0x05;
const GET_TABLE: u8 = 0x12;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let result = match words[..] {
        ["add-smi", parent, name] => netlink::add_smi(parent.as_bytes(), name.as_bytes()),
        ["vendor", adapter] => register_vendor(adapter, [0x00, 0x14, 0x05]),
        ["vendor-without-oui", adapter] => register_vendor(adapter, [0; 3]),
        ["trap", adapter] => print_a_trap(adapter),
        ["send-table", adapter] => send_table(adapter),
        _ => panic!("unknown words: {words:?}"),
    };
    std::process::exit(result.map_or_else(|errno| errno.0, |()| 0));
}

fn register_vendor(adapter: &str, oui: [u8; 3]) -> Result<(), Errno> {
    Device::open_port(adapter, 1)?.register_class(&Class::new(0x32, 1).with_oui(oui))
}

/// Does as `send-table.c`, through umad-sys.
fn send_table(adapter: &str) -> Result<(), Errno> {
    let mut headers = [0; MAD_SIZE];
    headers[..4].copy_from_slice(&[1, 3, 2, GET_TABLE | 0x80]);
    (headers[15], headers[17], headers[45]) = (7, 0x11, 14);
    let mut frame = [&[0; HEADER_ROOM], &headers[..56]].concat();
    frame[HEADER_ROOM + 26] = 1;
    std::io::stdin().read_to_end(&mut frame).expect("read");

    let mut device = Device::open_port(adapter, 1)?;
    device.register_class(&Class::new(3, 2).with_rmpp().receiving(GET_TABLE))?;
    let to = Address::new(Queue::Sa, 1, 0);
    device.send_table(to, &mut frame)?;
    while device.send(to, 0, &headers) == Err(Errno::EINVAL) {
        wait(&mut [], process::now_ms() + 10)?;
    }
    match device.receive(&mut [0; HEADER_ROOM + MAD_SIZE])? {
        Some(_) => Err(Errno::ETIMEDOUT),
        None => Ok(()),
    }
}

/// Creates /tmp/ready once a trap can be received.
fn print_a_trap(adapter: &str) -> Result<(), Errno> {
    let mut device = Device::open_port(adapter, 1)?;
    device.register_class(&Class::new(0x01, 1).receiving(TRAP))?;
    std::fs::write("/tmp/ready", "").expect("create a file");
    wait(&mut [device.watch()], process::now_ms() + 100_000)?;
    match device.receive_from(&mut [0; HEADER_ROOM + MAD_SIZE])? {
        Some((Message::Received(mad), from)) => println!("method {} from {}", mad[3], from.lid),
        _ => return Err(Errno::ETIMEDOUT),
    }
    Ok(())
}

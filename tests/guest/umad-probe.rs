//! In the guest: makes the calls of umad-sys whose results ibps does not show.

use umad_sys::{Class, Device, Errno, HEADER_ROOM, MAD_SIZE, Message, netlink, process, wait};

const TRAP: u8 = 0x05;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let result = match words[..] {
        ["add-smi", parent, name] => netlink::add_smi(parent.as_bytes(), name.as_bytes()),
        ["vendor", adapter] => register_vendor(adapter, [0x00, 0x14, 0x05]),
        ["vendor-without-oui", adapter] => register_vendor(adapter, [0; 3]),
        ["trap", adapter] => print_a_trap(adapter),
        _ => panic!("unknown words: {words:?}"),
    };
    std::process::exit(result.map_or_else(|errno| errno.0, |()| 0));
}

fn register_vendor(adapter: &str, oui: [u8; 3]) -> Result<(), Errno> {
    Device::open_port(adapter, 1)?.register_class(&Class::new(0x32, 1).with_oui(oui))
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

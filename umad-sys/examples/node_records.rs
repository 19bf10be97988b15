//! Asks the subnet administrator for its table of nodes, and prints each one's LID and GUID.
//!
//! Usage: `node_records /dev/infiniband/umad0 SM_LID`

use std::error::Error;
use std::ffi::CString;

use umad_sys::{
    Address, Device, Errno, HEADER_ROOM, MAD_SIZE, Message, Queue, process, sysfs, wait,
};

const TIMEOUT_MS: u32 = 5000;
const SA_HEADERS: usize = 56;
const NODE_RECORD_SIZE: usize = 108;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, path, sm_lid] = &arguments[..] else {
        return Err("usage: node_records DEVICE SM_LID".into());
    };
    let sm_lid = sysfs::number(sm_lid.as_bytes()).ok_or("the LID is not a number")?;

    // SubnAdmGetTable(NodeRecord), with no component to match.
    let mut request = [0; MAD_SIZE];
    request[..4].copy_from_slice(&[1, 0x03, 2, 0x12]);
    request[17] = 0x11;

    let mut device = Device::open(&CString::new(path.as_str())?)?;
    device.register(Queue::Sa)?;
    let sa = Address::new(Queue::Sa, sm_lid.try_into()?, 0);
    device.send(sa, TIMEOUT_MS, &request)?;

    let deadline_ms = process::now_ms() + 2 * u64::from(TIMEOUT_MS);
    let mut buffer = vec![0; HEADER_ROOM + MAD_SIZE];
    while wait(&mut [device.watch()], deadline_ms)? {
        match device.receive(&mut buffer)? {
            Some(Message::Received(table)) => return print(table),
            Some(Message::NeedsBuffer(size)) => buffer.resize(size, 0),
            Some(_) => break,
            None => {}
        }
    }
    Err(Errno::ETIMEDOUT.into())
}

fn print(table: &[u8]) -> Result<(), Box<dyn Error>> {
    let (headers, records) = table.split_at_checked(SA_HEADERS).ok_or("a short reply")?;
    if headers[4..6] != [0, 0] {
        return Err("the SA refused".into());
    }
    let stride = 8 * usize::from(u16::from_be_bytes([headers[44], headers[45]]));
    for record in records.chunks_exact(stride.max(NODE_RECORD_SIZE)) {
        let lid = u16::from_be_bytes(record[..2].try_into()?);
        let guid = u64::from_be_bytes(record[16..24].try_into()?);
        println!("{lid} {guid:#018x}");
    }
    Ok(())
}

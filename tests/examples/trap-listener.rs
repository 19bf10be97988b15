//! Stands in for a subnet manager that has died, on its port, and prints and represses traps
//! until one says that a link has changed.
//!
//! Usage, as root: `trap-listener /dev/infiniband/umad0 /dev/infiniband/issm0`

use std::ffi::CString;

use mad_core::mad::{Method, MgmtClass};
use mad_core::smp::Attribute;
use mad_core::{Mad, decode};
use umad_sys::{Class, Device, Errno, File, HEADER_ROOM, MAD_SIZE, Message, process, wait};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, umad, issm] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: trap-listener UMAD ISSM".into());
    };
    let mut device = Device::open(&CString::new(umad.as_str())?)?;
    let smps = Class::new(MgmtClass::SUBN_LID_ROUTED.bits(), 1);
    device.register_class(&smps.receiving(Method::TRAP.bits()))?;
    // While this is open the port says that it has a subnet manager, and so is given traps.
    let _claim = File::open(&CString::new(issm.as_str())?)?;
    println!("listening");

    let deadline_ms = process::now_ms() + 60_000;
    let mut buffer = [0; HEADER_ROOM + MAD_SIZE];
    while wait(&mut [device.watch()], deadline_ms)? {
        let Some((Message::Received(bytes), source)) = device.receive_from(&mut buffer)? else {
            continue;
        };
        if let Ok(Mad::LidRouted(smp, Attribute::Notice(notice))) = decode(bytes) {
            let mut answer = *smp;
            answer.repress()?;
            device.send(source, 0, answer.as_bytes())?;
            let number = notice.trap().map_or(0, |trap| trap.number());
            println!("trap {number} from LID {}", source.lid);
            if number == 128 {
                return Ok(());
            }
        }
    }
    Err(Errno::ETIMEDOUT.into())
}

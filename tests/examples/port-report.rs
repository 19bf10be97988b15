//! Prints a local port's state and error counts, and the SA's table of its switch's cables.
//!
//! Usage, as root: `port-report mlx5_0 1`

use mad_core::exchange::{Exchange, Instant, Machine, Request, Single, Slot};
use mad_core::perf::{Counter, Depth, Port, Reader};
use mad_core::port::{Scope, Survey, Target};
use mad_core::sa::{LinkRecord, Query, Table};
use mad_core::{route::Route, types::Key};
use umad_sys::{Address, Device, Errno, Message, Queue, process::now_ms, wait};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, adapter, number] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: port-report ADAPTER PORT".into());
    };
    let mut device = Device::open_port(adapter, number.parse()?)?;
    // One exchange serves every machine, so that no transaction id is used twice.
    let mut exchange = Exchange::new([Slot::EMPTY; 4], 1000);
    let mut run = |machine: &mut dyn Machine| drive(&mut device, &mut exchange, machine);

    let mut survey = Survey::new(Target::new(Route::LOCAL, number.parse()?), Scope::LINK);
    run(&mut survey)?;
    let port = survey.near()?;
    println!("LID {}: {}", port.info.lid(), port.info.port_state());

    let mut reader = Reader::new(Port::of(port, Key(0))?, Depth::Full);
    run(&mut reader)?;
    for &counter in Counter::ALL {
        if let Some(count @ 1..) = reader.result()?.get(counter) {
            println!("{}: {count}", counter.name());
        }
    }

    let query = Query::new().with(LinkRecord::FROM_LID, survey.far()?.management().lid());
    let request = Request::new(0, port.info.master_smlid(), query.get_table(0));
    let mut table = Single::new(request, |reply| reply.bytes().to_vec());
    run(&mut table)?;
    for link in Table::<LinkRecord>::parse(&table.finish()?)? {
        println!("switch port {}: LID {}", link.from_port(), link.to_lid());
    }
    Ok(())
}

/// Moves a machine's requests and replies until it has finished.
fn drive(
    device: &mut Device,
    exchange: &mut Exchange<[Slot; 4]>,
    machine: &mut dyn Machine,
) -> Result<(), Errno> {
    let mut buffer = vec![0; 1024];
    loop {
        while let Some(request) = exchange.next_packet(Instant(now_ms()), machine) {
            let queue = Queue::of_class(request.class().bits());
            let mut to = Address::new(queue, request.destination().0, 0);
            (to.queue_pair, to.sl) = request.redirection().unwrap_or((to.queue_pair, 0));
            device.register(queue)?;
            device.send(to, request.timeout_ms(), request.mad())?;
        }
        let Some(deadline) = exchange.wake_at(machine) else {
            return Ok(());
        };
        wait(&mut [device.watch()], deadline.0)?;
        let now = Instant(now_ms());
        match device.receive(&mut buffer)? {
            Some(Message::Received(bytes)) => _ = exchange.on_packet(now, bytes, machine),
            Some(Message::NeedsBuffer(size)) => buffer.resize(size, 0),
            _ => exchange.on_wake(now, machine),
        }
    }
}

//! Prints a local port's state and error counts, and the SA's table of its switch's cables.
//!
//! Usage, as root: `port-report mlx5_0 1`

use mad_core::client::Client;
use mad_core::perf::{Counter, Depth, Port, Reader};
use mad_core::port::{Scope, Survey, Target};
use mad_core::sa::{LinkRecord, Query};
use mad_core::{route::Route, types::Key};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, adapter, number] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: port-report ADAPTER PORT".into());
    };
    let mut client = Client::open(adapter, number.parse()?)?;

    let mut survey = Survey::new(Target::new(Route::LOCAL, number.parse()?), Scope::LINK);
    client.run(&mut survey)?;
    let port = survey.near()?;
    println!("LID {}: {}", port.info.lid(), port.info.port_state());

    let mut reader = Reader::new(Port::of(port, Key(0))?, Depth::Full);
    client.run(&mut reader)?;
    for &counter in Counter::ALL {
        if let Some(count @ 1..) = reader.result()?.get(counter) {
            println!("{}: {count}", counter.name());
        }
    }

    let query = Query::new().with(LinkRecord::FROM_LID, survey.far()?.management().lid());
    for link in client.table(&query, &mut [0; 4096])? {
        println!("switch port {}: LID {}", link.from_port(), link.to_lid());
    }
    Ok(())
}

//! Prints the LID and GUID of every port that the subnet administrator knows.
//!
//! Usage, as root: `cargo run -p mad-core --features umad --example nodes mlx5_0 1`

use mad_core::client::{Client, ClientError};
use mad_core::sa::{NodeRecord, Query};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, adapter, port] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: nodes ADAPTER PORT".into());
    };
    let mut client = Client::open(adapter, port.parse()?)?;
    let mut buffer = vec![0; 1024];
    let table = loop {
        match client.table(&Query::<NodeRecord>::new(), &mut buffer) {
            // The subnet may grow before it is asked again.
            Err(ClientError::TooLong { needed: Some(size) }) => buffer.resize(size + 1024, 0),
            outcome => break outcome?,
        }
    };
    for record in table {
        println!("{} {}", record.lid(), record.node_info().node_guid());
    }
    Ok(())
}

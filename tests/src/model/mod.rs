//! A model InfiniBand fabric and a model Linux host, both deterministic and in virtual time.
//!
//! The model has its own offsets ([`wire`]) and uses nothing from `mad-core`, so that it does not
//! share the codec's mistakes.
//!
//! ```
//! use ibps_tests::model::{Fabric, Speed, wire};
//!
//! let mut fabric = Fabric::new();
//! let adapter = fabric.add_adapter("node01", 0x10, 1, Speed::Edr);
//! let switch = fabric.add_switch("leaf", 0x20, 8, Speed::Hdr);
//! fabric.connect(adapter.port(1), switch.port(3));
//! fabric.settle();
//!
//! let request = wire::directed(wire::GET, wire::NODE_INFO, 0, &[1]);
//! let reply = fabric.transmit(adapter.port(1), 0xffff, &request).unwrap();
//! assert_eq!(wire::node_info::NODE_GUID.get(&reply.mad[64..]), 0x20);
//! ```

mod agent;
mod counts;
mod fabric;
mod faults;
mod host;
mod link;
mod manager;
mod node;
mod others;
mod partitions;
mod performance;
mod planes;
mod port;
mod port_set;
mod route;
pub mod scenes;
mod snapshot;
mod subnet_admin;
#[cfg(test)]
mod tests;
pub mod wire;

pub use counts::{Counter, Rise};
pub use fabric::Fabric;
pub use faults::{Answer, Fate, Fault, Loss, Record};
pub use host::{Device, DevicePort, Driver, Function, Host, Interface, Outcome};
pub use host::{Pci, Pcie, Rail, Smi};
pub use manager::{Health, Manager};
pub use node::{Kind, LidRule, Node, NodeId, Quirks, SetRule};
pub use performance::Performance;
pub use planes::Planes;
pub use port::{Cable, Phys, Port, PortId, Speed, State, Width};
pub use route::Reply;
pub use snapshot::{Effect, Snapshot};

//! A subnet management agent for an adapter or router, and a [performance agent](PerfAgent) for any
//! node, with no I/O.
//!
//! The firmware implements [`Board`]: what the node is, what its links do, and how to restart one. An
//! [`Agent`] then answers the subnet manager and the diagnostic tools.
//!
//! ```
//! use mad_core::agent::{Abilities, Agent, Board, Link, Source, Verdict};
//! use mad_core::exchange::Instant;
//! use mad_core::port::{Speed, Width};
//! use mad_core::smp::{NodeInfo, PortInfo, PortInfoModifier, SmpDirectedRoute};
//! use mad_core::types::{Guid, Lid, NodeType, PhysicalState, PortState};
//!
//! struct Adapter;
//!
//! impl Board for Adapter {
//!     fn identify(&self, port: u8, node: &mut NodeInfo) {
//!         node.set_node_type(NodeType::CA);
//!         node.set_node_guid(Guid(0x0200_0000_0000_1000));
//!         node.set_port_guid(Guid(0x0200_0000_0000_1000 + u64::from(port)));
//!     }
//!     fn description(&self) -> &[u8] {
//!         b"my adapter"
//!     }
//!     fn abilities(&self, _: u8) -> Abilities {
//!         Abilities::new(&[Width::X1, Width::X4], &[Speed::Sdr, Speed::Ddr])
//!     }
//!     fn link(&mut self, _: u8) -> Link {
//!         Link::Up(Width::X4, Speed::Ddr)
//!     }
//!     fn restart(&mut self, _: u8, _: PhysicalState, _: &PortInfo) {}
//! }
//!
//! let mut agent = Agent::<1>::new();
//! let mut smp = SmpDirectedRoute::get::<PortInfo>(7, PortInfoModifier::port(1));
//! let source = Source { port: 1, lid: Lid::PERMISSIVE };
//!
//! let verdict = agent.receive(Instant(0), source, smp.as_mut_bytes(), &mut Adapter);
//! assert_eq!(verdict, Verdict::Reply(Lid::PERMISSIVE));
//! assert_eq!(smp.attribute_as::<PortInfo>().map(PortInfo::port_state), Some(PortState::INITIALIZE));
//! ```
//!
//! `examples/agent.rs` is a whole program, with the loop that also sends traps.
//!
//! # The rules, one by one
//!
//! For a switch, or for hardware that does part of the work, each rule can be used alone.
//!
//! | Rule | See |
//! |---|---|
//! | Where a directed-route SMP goes next, at an end node or a switch | [`hops`] |
//! | Which SMPs get an answer, and which a status | [`screen`] |
//! | M_Key levels, violations and the lease | [`KeyGuard`], [`Admission::disclose`] |
//! | What Set(PortInfo) may change at an end port, and the legal transitions | [`set_port_info`], [`Transition`] |
//! | What a Set may change at a switch | [`set_switch_port_info`], [`set_switch_info`] |
//! | How the states follow the link | [`Link::update`] |
//! | Tables that are read and written in blocks | [`get_block`], [`set_block`] |
//! | Traps, repeated until repressed | [`Traps`] |

mod attributes;
mod board;
pub mod hops;
mod key;
mod link;
mod node;
mod perf;
mod port;
mod screen;
mod set;
mod switch;
mod tables;
mod traps;

pub use board::{Access, Board};
pub use key::{Admission, KeyGuard};
pub use link::{Abilities, Link};
pub use node::{Agent, Event, Source, Verdict};
pub use perf::{Clearings, Meter, PerfAgent};
pub use screen::{Screening, screen};
pub use set::{Transition, set_port_info};
pub use switch::{set_switch_info, set_switch_port_info};
pub use tables::{get_block, set_block};
pub use traps::Traps;

use crate::types::{Status, StatusCode};

/// The status for a bad field or modifier.
pub const INVALID: Status = Status::from_code(StatusCode::INVALID_VALUE);

/// The status for an attribute that the node lacks, or that cannot be set.
pub const UNSUPPORTED: Status = Status::from_code(StatusCode::ATTRIBUTE_UNSUPPORTED);

//! Subnet management packets and their attributes.
//!
//! ```
//! use mad_core::smp::{PortInfo, PortInfoModifier, SmpDirectedRoute};
//! use mad_core::types::{PortState, Status};
//!
//! // A client asks for port 7 of the switch behind its port 1.
//! let mut smp = SmpDirectedRoute::get::<PortInfo>(42, PortInfoModifier::port(7));
//! smp.set_path(&[1])?;
//!
//! // The switch's agent answers in the same buffer.
//! let mut port = PortInfo::new();
//! port.set_port_state(PortState::ACTIVE);
//! smp.respond(Status::OK)?;
//! smp.put(&port);
//!
//! assert_eq!(smp.attribute_as::<PortInfo>(), Some(&port));
//! # Ok::<(), mad_core::mad::BuildError>(())
//! ```

mod attribute;
mod build;
mod form;
pub mod id;
mod mlnx_general;
mod mlnx_port;
mod modifier;
mod node;
mod packet;
mod port_extras;
mod port_info;
mod qos;
mod switch;
mod tables;
mod virtualization;

pub use attribute::*;
pub use form::Form;
pub use mlnx_general::*;
pub use mlnx_port::*;
pub use modifier::*;
pub use node::*;
pub use packet::*;
pub use port_extras::*;
pub use port_info::*;
pub use qos::*;
pub use switch::*;
pub use tables::*;
pub use virtualization::*;

/// The version of both subnet management classes.
pub const CLASS_VERSION: u8 = 1;

/// The length of an SMP's data in bytes.
pub const DATA_SIZE: usize = 64;

/// The most hops that a directed route can have.
pub const MAX_HOPS: usize = 63;

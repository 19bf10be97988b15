//! Subnet administration: queries, and the records that answer them.
//!
//! A client builds a [`Query`], and reads the response as a [`Table`]. A response of several MADs
//! goes through an [`rmpp::Receiver`](crate::rmpp::Receiver) first, unless a kernel has put it together.
//! An agent reads a request as a [`Message`], and answers with [`respond`] or [`respond_with_table`].

mod attribute;
mod build;
mod class;
mod header;
pub mod id;
mod message;
mod multicast;
mod node;
mod path;
mod qos;
mod query;
mod service;
mod status;
mod switch;

pub use attribute::*;
pub use build::{request, respond, respond_with_table};
pub use class::*;
pub use header::*;
pub use message::*;
pub use multicast::*;
pub use node::*;
pub use path::*;
pub use qos::*;
pub use query::*;
pub use service::*;
pub use status::*;
pub use switch::*;

use crate::{layout::Split, mad::MAD_SIZE};

/// The version of the subnet administration class.
pub const CLASS_VERSION: u8 = 2;

/// The bytes of records that one MAD holds.
pub const DATA_SIZE: usize = MAD_SIZE - SaHeader::SIZE;

pub(crate) const GID_SIZE: usize = 16;

/// The data of an SA MAD, after its headers.
#[inline(always)]
pub fn data(mad: &[u8; MAD_SIZE]) -> &[u8; DATA_SIZE] {
    let split: &Split<{ SaHeader::SIZE }, DATA_SIZE, 0> = zerocopy::transmute_ref!(mad);
    &split.part
}

/// The data of an SA MAD, to change it in place.
#[inline(always)]
pub fn data_mut(mad: &mut [u8; MAD_SIZE]) -> &mut [u8; DATA_SIZE] {
    let split: &mut Split<{ SaHeader::SIZE }, DATA_SIZE, 0> = zerocopy::transmute_mut!(mad);
    &mut split.part
}

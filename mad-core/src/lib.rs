//! InfiniBand management datagrams.

#![no_std]
#![forbid(unsafe_code)]

mod decode;
pub mod exchange;
pub mod layout;
pub mod mad;
pub mod notice;
pub mod port;
pub mod rmpp;
pub mod route;
pub mod sa;
pub mod smp;
pub mod types;

pub use decode::{DecodeError, Mad, Payload, decode};
pub mod walk;

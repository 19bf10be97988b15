//! InfiniBand management datagrams.

#![no_std]
#![forbid(unsafe_code)]

pub mod exchange;
pub mod layout;
pub mod mad;
pub mod port;
pub mod route;
pub mod sa;
pub mod smp;
pub mod types;

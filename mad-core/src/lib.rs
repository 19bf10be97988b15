//! InfiniBand management datagrams.

#![no_std]
#![forbid(unsafe_code)]

pub mod layout;
pub mod mad;
pub mod sa;
pub mod smp;
pub mod types;

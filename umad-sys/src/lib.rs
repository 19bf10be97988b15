//! A minimal layer over Linux's InfiniBand umad devices and sysfs.

#![no_std]

mod errno;
pub mod sysfs;

pub use errno::Errno;

/// A management queue pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Queue {
    /// QP0, which carries both classes of subnet management packet.
    Smp,
    /// QP1, registered for subnet administration.
    Sa,
}

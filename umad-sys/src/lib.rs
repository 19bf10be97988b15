#![doc = include_str!("../README.md")]
#![cfg_attr(not(any(test, feature = "std")), no_std)]

mod class;
mod device;
mod directory;
mod errno;
mod file;
mod header;
mod long;
pub mod netlink;
mod poll;
mod port;
pub mod process;
pub mod sysfs;

pub use class::Class;
pub use device::{Address, Device, HEADER_ROOM, MAD_SIZE, MESSAGE_LIMIT, Message};
pub use errno::Errno;
pub use file::File;
pub use poll::{Watch, wait};

/// A management queue pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Queue {
    /// QP0, which carries both classes of subnet management packet.
    Smp,
    /// QP1, registered for subnet administration.
    Sa,
    /// QP1, registered for performance management.
    Performance,
    /// QP1, for any other class. [`Device::register_class`] registers it.
    Other,
}

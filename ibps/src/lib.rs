//! The `ibps` command line, as a function of its arguments and a [`System`].

#![forbid(unsafe_code)]

mod linux;
mod system;

pub use linux::Linux;
pub use system::{Destination, Event, Handle, Stream, System};
pub use umad_sys::{Errno, Queue};

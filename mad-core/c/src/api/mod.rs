//! The entry points. It is a module of its own so that the fuzzer can include it.

#![allow(
    non_camel_case_types,
    reason = "C has no namespaces, so its names are used here"
)]
#![allow(
    clippy::missing_safety_doc,
    reason = "the header states the one contract"
)]

mod ids;
mod memory;

// The header follows this order.
mod codes;

mod fields;

mod codec;
mod rates;
mod task;

mod control;
mod reader;

mod board;

mod agent;
mod perf_agent;

pub use agent::*;
pub use board::*;
pub use codec::*;
pub use codes::*;
pub use control::*;
pub use fields::*;
pub use perf_agent::*;
pub use rates::*;
pub use reader::*;
pub use task::*;

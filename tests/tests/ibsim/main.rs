//! Tests under ibsim, judged by Debian's tools.

mod c_example;
mod counters;
mod harness;
mod ports;
mod programs;
mod query;

//! Tests under ibsim, judged by Debian's tools.

mod harness;
mod ports;
mod programs;

//! The codec's own tests. They use no other program, so they also run on other processors.

mod answers;
mod client;
mod parse;
mod properties;
mod rmpp;
mod sa;
mod samples;
mod smp;
mod values;
mod wrong_results;

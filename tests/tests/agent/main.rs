//! mad-core's agent: judged by OpenSM, Debian's tools and ibps on a subnet made of it, and rule by rule.

mod adapter;
mod bench;
mod fabric;
mod hops;
mod keys;
mod opensm;
mod requests;
mod server;
mod settings;
mod subnet;
mod switch;
mod switch_rules;
mod tools;
mod traps;

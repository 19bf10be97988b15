//! mad-core's agents: judged by OpenSM, Debian's tools and ibps on a subnet made of them, and rule by rule.

mod adapter;
mod bench;
mod fabric;
mod hops;
mod keys;
mod meter;
mod opensm;
mod performance;
mod requests;
mod server;
mod settings;
mod subnet;
mod switch;
mod switch_rules;
mod tools;
mod traps;

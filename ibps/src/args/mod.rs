//! From the words of a command line to a command and its settings, which never change afterwards.
//!
//! Nothing is sent until all of it is read.

mod address;
mod baseline;
mod command;
mod config;
pub(crate) mod ibportstate;
mod line;
mod lists;
mod name_map;
mod operands;
pub(crate) mod operations;
pub(crate) mod scan;
mod secrets;
mod settings;
mod text_file;
mod topology;
mod values;
pub(crate) mod words;

pub(crate) use address::{Address, NodeSpec, Ports};
pub(crate) use baseline::Baseline;
pub(crate) use command::{Command, Discovery, PortCommand, Verb, View, parse};
pub(crate) use line::Line;
pub(crate) use lists::Names;
pub(crate) use settings::{Settings, Style, Via};

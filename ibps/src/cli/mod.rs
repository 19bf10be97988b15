//! The programs: each parses its words, runs an operation, renders the report and exits.

mod drop_in;
mod help;
mod ibnetdiscover;
mod ibportstate;
mod native;

use crate::args::{Settings, Style};
use crate::base::built;
use crate::base::console::Console;
use crate::base::digest::Digest;
use crate::base::failure::{Fallible, failure};
use crate::base::name_map::NameMap;
use crate::base::system::System;
use crate::fabric::Fabric;
use crate::render::{Live, Page};
use drop_in::Tool;

/// Runs the program that `program` names, and gives its exit code.
pub(crate) fn run(system: &mut dyn System, program: &[u8], words: &[&[u8]]) -> u8 {
    let name = program
        .rsplit(|&byte| byte == b'/')
        .next()
        .unwrap_or_default();
    match Tool::named(name) {
        None => native::run(system, words),
        Some(tool) if built::DROP_INS => tool.run(system, program, words),
        Some(_) => {
            let failure = failure!(NotBuilt, "this build of ibps lacks the drop-ins");
            Page::new(Console::new(system), Style::PLAIN, &NameMap::default()).finish(Err(failure))
        }
    }
}

/// Runs an operation with its progress on the terminal, and gives the remarks that it made.
fn operate(
    system: &mut dyn System,
    settings: &Settings,
    style: Style,
    operation: &mut dyn FnMut(&mut Fabric<'_>) -> Fallible,
) -> (Fallible, Digest) {
    let mut live = Live::new(style);
    let mut fabric = Fabric::new(system, settings, &mut live);
    let result = operation(&mut fabric);
    let remarks = std::mem::take(&mut fabric.remarks);
    drop(fabric);
    live.erase(Console::new(system));
    (result, remarks)
}

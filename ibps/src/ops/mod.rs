//! The operations. Each returns a report that holds its verdict, and none can print.

pub(crate) mod add_smi;
pub(crate) mod advice;
pub(crate) mod change;
pub(crate) mod check;
pub(crate) mod counters;
pub(crate) mod discover;
mod hardware;
pub(crate) mod ibportstate;
pub(crate) mod list;
pub(crate) mod query;
pub(crate) mod report;
pub(crate) mod sheets;
pub(crate) mod sm;
mod together;

use mad_core::port::Scope;

use crate::args::Task;
use crate::base::failure::Outcome;
use crate::fabric::Fabric;
use crate::locate::{Locator, Spots};

/// Reads the ports of a command that changes nothing.
fn find(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Spots> {
    let via = &fabric.settings.via;
    Locator::new(fabric, via, Scope::LINK, false).find(&task.address)
}

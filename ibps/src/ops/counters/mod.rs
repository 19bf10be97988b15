//! Reading and clearing error counts.

use crate::args::Task;
use crate::base::failure::{Outcome, fail};
use crate::fabric::Fabric;

pub(crate) struct Report;

pub(crate) fn run(_fabric: &mut Fabric<'_>, _task: &Task) -> Outcome<Report> {
    fail!(NotBuilt, "this build of ibps lacks counters")
}

//! Error counts.

use super::Page;
use crate::args::Task;
use crate::base::failure::Outcome;
use crate::ops::counters::Report;

pub(crate) fn print(_page: &mut Page<'_>, _report: &Report, _task: &Task) -> Outcome {
    Ok(())
}

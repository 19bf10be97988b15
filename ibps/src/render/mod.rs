//! Reports as text and JSON. A renderer has a report and a [`Page`], and so cannot send.

pub(crate) mod add_smi;
mod advice;
pub(crate) mod change;
mod change_table;
pub(crate) mod check;
pub(crate) mod counters;
pub(crate) mod discover;
pub(crate) mod drop_in;
mod ending;
mod link;
pub(crate) mod list;
mod live;
mod page;
mod port;
mod ports;
pub(crate) mod query;
mod refusal;
pub(crate) mod sm;
mod suggestion;
mod table;
mod undo;

pub(crate) use live::Live;
pub(crate) use page::{Page, say};

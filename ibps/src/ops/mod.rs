//! The operations. Each returns a report that holds its verdict, and none can print.

pub(crate) mod add_smi;
pub(crate) mod advice;
pub(crate) mod change;
pub(crate) mod check;
pub(crate) mod counters;
pub(crate) mod discover;
mod hardware;
pub(crate) mod ibnetdiscover;
pub(crate) mod ibportstate;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod query;
pub(crate) mod report;
pub(crate) mod result;
mod run;
pub(crate) mod sheets;
pub(crate) mod sm;
pub(crate) mod suggestion;

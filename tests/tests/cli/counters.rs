//! Error counters.

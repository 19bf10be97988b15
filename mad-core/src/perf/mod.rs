//! Performance management: a port's counters.

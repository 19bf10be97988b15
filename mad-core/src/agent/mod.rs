//! A subnet management agent for an adapter or router, with no I/O.

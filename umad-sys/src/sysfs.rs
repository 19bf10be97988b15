//! Parsers for the values in sysfs.

//! A local port's error counts, from sysfs.

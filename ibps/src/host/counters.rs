//! A local port's error counts, from sysfs.

use mad_core::perf::{Counter, Counts};
use umad_sys::sysfs;

use super::{Host, LocalPort};
use crate::base::text::text;

impl Host<'_> {
    /// Those of `counters` that sysfs gives. They need no link, subnet manager or privilege.
    pub(crate) fn counts(&mut self, port: LocalPort, counters: &[Counter]) -> Box<Counts> {
        let mut counts = Box::new(Counts::UNKNOWN);
        for &counter in counters {
            if let Some(name) = counter.sysfs_name()
                && let Some(value) = self.port_file(port, &text!("counters/{}", name))
                && let Some(value) = sysfs::number(value)
            {
                counts.set(counter, value.into());
            }
        }
        counts
    }
}

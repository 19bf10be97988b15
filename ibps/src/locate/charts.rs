//! The walks that a search has made, so that none is made twice.

use mad_core::walk::{Detail, Options};

use super::Locator;
use crate::base::failure::{Fallible, Kind};
use crate::host::{Carrier, LocalPort};

impl Locator<'_, '_> {
    /// The index of the chart of a local port's fabric, if that has been walked.
    pub(super) fn charted(&mut self, port: LocalPort) -> Option<usize> {
        let host = &mut self.fabric.host;
        self.charts
            .iter()
            .position(|chart| chart.place_of(host, port).is_some())
    }

    /// The index of the chart of a local port's fabric, which is walked unless it has been in as
    /// much detail.
    pub(super) fn chart(&mut self, port: LocalPort, options: Options) -> Fallible<usize> {
        let Some(index) = self.charted(port) else {
            self.charts.push(self.fabric.walk(port, options)?);
            return Ok(self.charts.len() - 1);
        };
        if self.charts[index].detail < options.detail {
            self.charts[index] = self.fabric.walk(self.charts[index].start, options)?;
        }
        Ok(index)
    }

    /// The same for a whole walk.
    pub(super) fn chart_in(&mut self, port: LocalPort, detail: Detail) -> Fallible<usize> {
        let mut options = Options::new();
        options.detail = detail;
        self.chart(port, options)
    }

    /// As [`chart_in`](Self::chart_in), with `None` for a port that has no link or cannot be used.
    pub(super) fn try_chart(
        &mut self,
        carrier: Carrier,
        detail: Detail,
    ) -> Fallible<Option<usize>> {
        let walked = (self.link_hindrance(carrier.via, false))
            .and_then(|()| self.chart_in(carrier.via, detail));
        match walked {
            Err(failure) if failure.kind == Kind::Interrupted => Err(failure),
            walked => Ok(walked.ok()),
        }
    }
}

//! Comparing the local fabrics with a saved topology, which may have fewer of them, or more.

use mad_core::cabling::{Cabling, Comparison, Difference, Drift, Socket};
use mad_core::types::Guid;

use super::{DiscoverReport, MapEnd, Walked};
use crate::args::Via;
use crate::base::inventory::Inventory;
use crate::base::text::{Escaped, Text, text};

/// The switches of a saved topology, by GUID, and whether each is on a fabric that is accounted for.
struct Switches<'a> {
    saved: Cabling<'a>,
    rows: Vec<(Guid, bool)>,
}

impl<'a> Switches<'a> {
    fn new(saved: Cabling<'a>) -> Self {
        let switches = saved.nodes().filter(|row| saved.is_switch(row.at.node));
        let rows = switches.map(|row| (row.at.node, false)).collect();
        Self { saved, rows }
    }

    fn index(&self, node: Guid) -> Option<usize> {
        self.rows.binary_search_by_key(&node, |row| row.0).ok()
    }

    /// Marks a node, if it is one of the switches, and the rest of its fabric. Says if it is one.
    fn reach(&mut self, node: Guid) -> bool {
        let mut pending = vec![node];
        while let Some(next) = pending.pop() {
            if let Some(index) = self.index(next)
                && !std::mem::replace(&mut self.rows[index].1, true)
            {
                pending.extend(self.saved.cables_of(next).map(|(_, span)| span.far.node));
            }
        }
        self.index(node).is_some()
    }

    /// Marks the saved fabrics that a walk is of, and says if there is any.
    ///
    /// An adapter can be on several, so only switches tell, and the cable that the walk began by.
    fn reach_from(&mut self, walked: &Walked) -> bool {
        let (map, mut is_saved) = (walked.chart.map(), false);
        for end in MapEnd::each(&map) {
            if end.port.number() == 0 {
                is_saved |= self.reach(end.socket().node);
            }
        }
        let start = map.nodes().first().map(|local| local.info().node_guid());
        let start = start.map(|local| Socket::new(local, walked.chart.start.number));
        if let Some(span) = start.and_then(|start| self.saved.cable_at(start)) {
            self.reach(span.far.node);
            is_saved = true;
        }
        is_saved
    }

    fn is_unreached(&self, node: Guid) -> bool {
        self.index(node).is_some_and(|index| !self.rows[index].1)
    }

    /// Whether a difference says only that a fabric which was not walked was not found.
    fn explains(&self, difference: &Difference) -> bool {
        let node = difference.near.node;
        let mut cables = self.saved.cables_of(node).peekable();
        match difference.before {
            _ if !matches!(difference.drift, Drift::Gone | Drift::Unseen) => false,
            Some(span) => self.is_unreached(node) || self.is_unreached(span.far.node),
            None if cables.peek().is_none() => false,
            None => {
                self.is_unreached(node) || cables.all(|(_, span)| self.is_unreached(span.far.node))
            }
        }
    }
}

impl DiscoverReport {
    /// Fills in `seen` and `differences` for the fabrics that both the file and the host have.
    ///
    /// One that only the host has is named. One that only the file has was asked about and not
    /// examined, unless `-C` or `-P` left it out. If they share none, all of both differs.
    /// The cables of `dead_rails` are gone, whatever became of their fabrics.
    pub(super) fn compare(&mut self, saved: &Inventory, via: &Via, dead_rails: &[Socket]) {
        let mut switches = Switches::new(saved.cabling());
        let walks = &self.fabrics.walks;
        let is_saved: Vec<_> = walks
            .iter()
            .map(|walked| switches.reach_from(walked))
            .collect();
        let shares_any = is_saved.contains(&true);
        let mut is_complete = true;
        for (walked, is_saved) in walks.iter().zip(is_saved) {
            if is_saved || !shares_any {
                self.seen.add_map(&walked.chart.map());
                is_complete &= walked.chart.map().is_complete();
            } else {
                let note = text!(
                    "the file lacks the fabric on {}, which was not compared",
                    &walked.start
                );
                self.left_out.push(note);
            }
        }
        self.seen.sort();
        let comparison = Comparison {
            saved: saved.cabling(),
            seen: self.seen.cabling(),
            is_complete: is_complete && (shares_any || self.fabrics.coverage.is_whole()),
        };
        let differences = comparison.differences();
        self.differences = differences
            .filter(|it| !(shares_any && switches.explains(it)) || dead_rails.contains(&it.near))
            .collect();
        if !shares_any || via.device.is_some() || via.port.is_some() {
            return;
        }
        for index in 0..switches.rows.len() {
            let (switch, is_reached) = switches.rows[index];
            if !is_reached && saved.cabling().cables_of(switch).next().is_some() {
                switches.reach(switch);
                let name = Escaped(saved.name(switch).unwrap_or_default());
                let fabric: Text =
                    text!("the file's fabric with the switch {} \"{}\"", switch, name);
                self.fabrics
                    .coverage
                    .miss(fabric, text!("no walk from this host reached it"));
            }
        }
    }
}

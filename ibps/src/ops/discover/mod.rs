//! Mapping the local fabrics.

mod baseline;
mod end;
mod fabrics;
pub(crate) mod lids;
mod saved;

use mad_core::cabling::{Difference, Drift};
use mad_core::types::PhysicalState;
use mad_core::walk::{Detail, Map, Node};

use baseline::Expectation;
pub(crate) use end::{Flaw, MapEnd};
pub(crate) use fabrics::{Extent, LocalFabrics, Walked};

use crate::args::{Discovery, View};
use crate::base::failure::{Fallible, fail};
use crate::base::inventory::Inventory;
use crate::base::names::fold_texts;
use crate::base::text::{Text, text};
use crate::fabric::Fabric;

pub(crate) struct DiscoverReport {
    pub(crate) fabrics: LocalFabrics,
    /// What was left out and is no part of the verdict, a clause each.
    pub(crate) left_out: Vec<Text>,
    /// `--rate`.
    pub(crate) least_megabits: Option<u32>,
    /// For `--diff` or a baseline: the maps' nodes and cables, and how they differ from the file's.
    pub(crate) seen: Inventory,
    pub(crate) differences: Vec<Difference>,
    pub(crate) expectation: Option<Expectation>,
    /// The verdict on what was examined.
    pub(super) found: Fallible,
}

/// With `reads_all`, every port is read even for the topology.
pub(crate) fn run(
    fabric: &mut Fabric<'_>,
    discovery: &Discovery,
    reads_all: bool,
) -> Fallible<DiscoverReport> {
    let detail = match discovery.view {
        View::Topology if !reads_all => Detail::Links,
        View::Counters if !discovery.is_check => Detail::Links,
        View::Diff => Detail::Links,
        _ => Detail::AllPorts,
    };
    let via = &fabric.settings.via;
    let mut report = DiscoverReport::new(LocalFabrics::walk(fabric, detail, Extent::Every)?);
    report.least_megabits = discovery.least_megabits;
    report.left_out.extend(via.narrowing());
    if let Some(baseline) = &fabric.settings.baseline {
        report.expect(fabric, baseline)?;
    } else if discovery.is_check {
        report.left_out.extend(report.fabrics.unlinked_words());
    }
    if let Some(saved) = &discovery.saved {
        report.compare(saved, via, &[]);
    }
    let health = report.health(discovery);
    keep_worst(&mut report.found, health);
    Ok(report)
}

/// The topology of the first fabric alone.
pub(crate) fn run_first(fabric: &mut Fabric<'_>) -> Fallible<DiscoverReport> {
    let mut report = DiscoverReport::new(LocalFabrics::walk(fabric, Detail::Links, Extent::First)?);
    let others = std::mem::take(&mut report.fabrics.coverage);
    report
        .left_out
        .extend((!others.is_whole()).then(|| others.words()));
    Ok(report)
}

impl LocalFabrics {
    /// Names the rails that led nowhere, if there are any.
    pub(crate) fn unlinked_words(&self) -> Option<Text> {
        let names = Some(&self.unlinked).filter(|names| !names.is_empty())?;
        Some(text!(
            "no link at {}, so no fabric was looked for there",
            fold_texts(names)
        ))
    }
}

/// Replaces a verdict by another, if that has a higher exit code.
pub(super) fn keep_worst(verdict: &mut Fallible, other: Fallible) {
    let code = |outcome: &Fallible| {
        outcome
            .as_ref()
            .err()
            .map(|failure| failure.kind.exit_code())
    };
    if code(&other) > code(verdict) {
        *verdict = other;
    }
}

impl DiscoverReport {
    fn new(fabrics: LocalFabrics) -> Self {
        Self {
            found: fabrics.verdict(),
            fabrics,
            left_out: Vec::new(),
            least_megabits: None,
            seen: Inventory::default(),
            differences: Vec::new(),
            expectation: None,
        }
    }

    /// The verdict on all that was asked about.
    pub(crate) fn verdict(&self) -> Fallible {
        self.fabrics.coverage.judge(self.found.clone())
    }

    /// What `--problems` and `check` list a port for.
    pub(crate) fn flaw(&self, end: &MapEnd<'_>) -> Option<Flaw> {
        let own = end.flaw(self.least_megabits);
        (self.expectation.as_ref()).map_or(own, |expectation| expectation.flaw(end, own))
    }

    pub(crate) fn lists(&self, view: View, end: &MapEnd<'_>) -> bool {
        let state = end.port.physical_state();
        match view {
            View::Topology => true,
            _ if end.port.number() == 0 => false,
            // The states after Polling are Disabled, and those of a port that hears another.
            View::Links => state > PhysicalState::POLLING || end.peer().is_some(),
            View::Down if state == PhysicalState::POLLING => true,
            View::Problems | View::Down | View::Counters => self.flaw(end).is_some(),
            View::Diff => false,
        }
    }

    /// Visits each port that a view lists, fabric by fabric, in the order of [`sorted_nodes`].
    pub(crate) fn visit(&self, view: View, visit: &mut dyn FnMut(&Walked, &MapEnd<'_>)) {
        for (index, walked) in self.fabrics.walks.iter().enumerate() {
            let map = &walked.chart.map();
            for node in sorted_nodes(map) {
                for port in map.ports(node) {
                    let end = MapEnd { map, node, port };
                    if self.lists(view, &end)
                        && (view == View::Topology || !self.is_for_other_walk(index, &end))
                    {
                        visit(walked, &end);
                    }
                }
            }
        }
    }

    /// Each walk that meets an adapter reads all its ports. One with a cable is left to the walk
    /// that crossed it, and any other to the first walk that met the adapter.
    fn is_for_other_walk(&self, index: usize, end: &MapEnd<'_>) -> bool {
        let (socket, mut earlier) = (end.socket(), self.fabrics.walks.iter().take(index));
        self.fabrics.walks.len() > 1
            && !end.node.is_switch()
            && end.peer().is_none()
            && (self.fabrics.is_cabled(socket.node, socket.port)
                || earlier.any(|walked| walked.adapter(socket.node).is_some()))
    }

    fn health(&self, discovery: &Discovery) -> Fallible {
        if self
            .differences
            .iter()
            .any(|difference| difference.drift != Drift::Unseen)
        {
            fail!(Unhealthy, "the fabric differs from the saved topology");
        }
        if !discovery.is_check || discovery.view == View::Diff {
            return Ok(());
        }
        let mut has_problems = false;
        self.visit(discovery.view, &mut |_, end| {
            // What is lost here is only unseen, which leaves the check incomplete.
            has_problems |= !matches!(self.flaw(end), Some(Flaw::Lost(_)));
        });
        if has_problems {
            fail!(Unhealthy, "the fabric has problems");
        }
        let mut maps = self.fabrics.walks.iter().map(|walked| walked.chart.map());
        if maps.any(|map| !lids::clashes(&map).is_empty()) {
            fail!(Unhealthy, "two ports have one LID");
        }
        Ok(())
    }
}

/// Switches, adapters and then routers, each by GUID: an order that does not depend on which
/// answered first.
pub(crate) fn sorted_nodes<'m>(map: &Map<'m>) -> Vec<&'m Node> {
    let mut nodes: Vec<_> = map.nodes().iter().collect();
    nodes.sort_unstable_by_key(|node| rank(node));
    nodes
}

fn rank(node: &Node) -> (u8, u64) {
    let kind = match node.is_switch() {
        true => 0,
        false => node.info().node_type().bits(),
    };
    (kind, node.info().node_guid().0)
}

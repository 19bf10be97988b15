//! The error counts of the local fabrics.

use mad_core::perf::{Counter, Judgement, Unread};
use mad_core::walk::Map;

use super::sweep::{self, Findings, MapIndex, Silences, end_at, index_of};
use super::{LIMITED_MEMBER, Reading, let_interval_pass};
use crate::args::Discovery;
use crate::base::failure::{Fallible, Kind, failure};
use crate::base::text::{Text, text};
use crate::fabric::Fabric;
use crate::ops::discover::{self, MapEnd, keep_worst};

/// One end of a link that has errors.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Suspect {
    order: [u64; 3],
    /// Which walk's map it is in.
    pub(crate) walk: usize,
    pub(crate) index: MapIndex,
    points_to_cable: bool,
}

pub(crate) struct FabricCounts {
    pub(crate) walk: discover::DiscoverReport,
    /// For each walk. It is `None` if the local port cannot ask for counts.
    pub(crate) findings: Vec<Option<Findings>>,
    /// The worst first.
    pub(crate) links: Vec<Suspect>,
}

pub(crate) fn run(fabric: &mut Fabric<'_>, discovery: &Discovery) -> Fallible<FabricCounts> {
    let mut report = FabricCounts {
        walk: discover::run(fabric, discovery, false)?,
        findings: Vec::new(),
        links: Vec::new(),
    };
    report.sweep(fabric)?;
    if let Some(millis) = discovery.interval_ms {
        let_interval_pass(fabric, millis, &mut report.walk.fabrics.coverage);
        report.sweep(fabric)?;
    }
    report.judge(discovery);
    Ok(report)
}

impl FabricCounts {
    /// Reads every fabric. The second time, the findings become what has risen.
    fn sweep(&mut self, fabric: &mut Fabric<'_>) -> Fallible {
        let (earlier, fabrics) = (std::mem::take(&mut self.findings), &mut self.walk.fabrics);
        let mut silences = Silences::default();
        for (index, walked) in fabrics.walks.iter().enumerate() {
            let swept = match earlier.get(index) {
                Some(None) => Ok(None),
                earlier => {
                    let earlier = earlier.and_then(Option::as_ref);
                    sweep::run(fabric, fabrics, walked, earlier, &mut silences).map(Some)
                }
            };
            self.findings.push(match swept {
                Ok(findings) => findings,
                Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                // Then there is nothing at all to report.
                Err(failure) if fabrics.walks.len() == 1 && self.walk.found.is_ok() => {
                    return Err(failure);
                }
                Err(failure) => {
                    let name = text!("the counts from {}", &walked.start);
                    fabrics.coverage.miss(name, failure.message);
                    None
                }
            });
        }
        Ok(())
    }

    fn judge(&mut self, discovery: &Discovery) {
        let fabrics = &mut self.walk.fabrics;
        for (walk, (walked, findings)) in fabrics.walks.iter().zip(&self.findings).enumerate() {
            let Some(findings) = findings else { continue };
            add_suspects(&mut self.links, walk, &walked.chart.map(), findings);
            for reason in findings
                .ports
                .iter()
                .filter_map(|entry| entry.1.as_ref().err())
            {
                let why = match reason {
                    Unread::Silent if findings.is_limited => Text::of(LIMITED_MEMBER),
                    _ => text!("some counts could not be read"),
                };
                fabrics.coverage.miss(walked.start.clone(), why);
            }
        }
        self.links.sort_unstable();
        // Counts have no age, and every reboot and every busy hour leaves some.
        let fails = |link: &Suspect| link.points_to_cable || discovery.interval_ms.is_some();
        if discovery.is_check && self.links.iter().any(fails) {
            keep_worst(
                &mut self.walk.found,
                Err(failure!(Unhealthy, "some links have errors")),
            );
        }
    }
}

/// The far end whose counts go with a port's. Those of a multi-plane port go with no one plane.
pub(crate) fn counted_peer<'m>(end: &MapEnd<'m>) -> Option<MapEnd<'m>> {
    end.peer()
        .filter(|peer| !end.is_plane() && !peer.is_plane())
}

/// Ranks links by the gravest cause that they point to, and then by the errors behind it.
fn add_suspects(links: &mut Vec<Suspect>, walk: usize, map: &Map<'_>, findings: &Findings) {
    // Nodes are numbered as they answered, so only a GUID gives the same order each time.
    let name = |end: &MapEnd<'_>| (end.node.info().node_guid().0, index_of(end));
    for (index, result) in &findings.ports {
        let (Ok(near), Some(end)) = (result, end_at(map, *index)) else {
            continue;
        };
        let (own, mut far) = (name(&end), Reading::UNKNOWN);
        if let Some(peer) = counted_peer(&end).as_ref().map(name)
            && let Some(Ok(counts)) = findings.get(peer.1)
        {
            if peer < own {
                continue;
            }
            far = counts;
        }
        let judgement = Judgement::of(near, far);
        let cause = judgement.gravest();
        let mut errors = 0_u64;
        for &counter in Counter::ALL {
            if Some(counter.cause()) == cause && counter.is_error() && counter.detail_of().is_none()
            {
                errors = (errors.saturating_add(near.get(counter).unwrap_or(0)))
                    .saturating_add(far.get(counter).unwrap_or(0));
            }
        }
        links.push(Suspect {
            order: [cause.map_or(u64::MAX, |cause| cause as u64), !errors, own.0],
            walk,
            index: *index,
            points_to_cable: judgement.cable().is_some(),
        });
    }
}

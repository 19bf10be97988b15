//! The problems of a fabric, as a table for a terminal. What many ports share is said once.

use mad_core::cabling::Socket;
use mad_core::port::Diagnosis;

use super::links::{address, lost_cables, reason};
use super::words::{PLACE_WIDTH, Place, add_ends, rate};
use crate::args::View;
use crate::base::port_address::fold_numbers;
use crate::base::text::{Text, text};
use crate::ops::discover::{DiscoverReport, Flaw, MapEnd, Walked};
use crate::render::suggestion::suggest;
use crate::render::table::{STATES, add_cell, fit, short_states};
use crate::render::{Page, say};

/// So many problems fit a screen with a command under each.
const FEW: usize = 8;

/// A cable, or ports of one node that have none.
struct ProblemRow {
    /// The two columns of the ends.
    ends: Text,
    state: Text,
    rate: Text,
    reason: Option<Text>,
    /// The words that address its first port, if it is worth a look.
    address: Option<Text>,
    /// The ports, if they have no cable.
    lone_ports: Vec<Socket>,
    awaits_manager: bool,
}

impl ProblemRow {
    fn new(
        page: &Page<'_>,
        report: &DiscoverReport,
        walked: &Walked,
        end: &MapEnd<'_>,
        by_guid: bool,
    ) -> Self {
        let (facts, flaw) = (end.facts(), report.flaw(end));
        let far = end.peer().map(|peer| Place::of(page.names, &peer));
        let reason = reason(page.names, report, end, Place::short);
        let key = if walked.needs_key { "-y KEY " } else { "" };
        Self {
            ends: add_ends(Text::new(), &Place::of(page.names, end), far.as_ref()),
            state: fit(short_states(&facts), STATES),
            rate: rate(facts.rate),
            address: (by_guid || flaw.is_some())
                .then(|| text!("{}{}", key, address(walked, end, true))),
            lone_ports: Vec::from_iter(far.is_none().then(|| end.socket())),
            awaits_manager: reason.is_none()
                && matches!(flaw, Some(Flaw::Link(Diagnosis::NotActive))),
            reason,
        }
    }

    fn problem(&self) -> (&str, Option<&str>) {
        (&self.state, self.reason.as_deref())
    }

    /// Takes in the next row, if that is of another port of this node that is alike, and fits.
    fn absorb(&mut self, next: &Self, node_name: &Text) -> bool {
        let ([first, ..], [port]) = (&self.lone_ports[..], &next.lone_ports[..]) else {
            return false;
        };
        let numbers = Vec::from_iter(self.lone_ports.iter().chain([port]).map(|at| at.port));
        let (ports, width) = (
            text!("{}[{}]", node_name, fold_numbers(&numbers)),
            2 * PLACE_WIDTH + 2,
        );
        let is_taken =
            first.node == port.node && self.problem() == next.problem() && ports.len() <= width;
        if is_taken {
            self.ends = add_cell(Text::new(), Some(ports), width);
            self.lone_ports.push(*port);
        }
        is_taken
    }
}

/// With `-v` or `-G`, each cable and port has its own row.
pub(super) fn print(page: &mut Page<'_>, report: &DiscoverReport, view: View, by_guid: bool) {
    let is_whole = by_guid || page.style.is_verbose;
    let mut rows: Vec<ProblemRow> = Vec::new();
    report.visit(view, &mut |walked, end| {
        let is_lost = |end| matches!(report.flaw(end), Some(Flaw::Lost(_)));
        let is_told_by_peer = end.peer().is_some_and(|peer| {
            let is_first = report.lists(view, &peer) && peer.precedes(end);
            !is_lost(end) && (is_first || matches!(report.flaw(&peer), Some(Flaw::Lost(_))))
        });
        if is_told_by_peer {
            return;
        }
        let row = ProblemRow::new(page, report, walked, end, by_guid);
        let name = fit(Place::of(page.names, end).node_name(), PLACE_WIDTH);
        if is_whole || !rows.last_mut().is_some_and(|last| last.absorb(&row, &name)) {
            rows.push(row);
        }
    });
    for (near, reason) in lost_cables(page.names, report, Place::short) {
        rows.push(ProblemRow {
            ends: add_ends(Text::new(), &near, None),
            state: text!("-"),
            rate: text!("-"),
            reason: Some(reason),
            address: None,
            lone_ports: Vec::new(),
            awaits_manager: false,
        });
    }
    if rows.is_empty() && view != View::Counters && report.verdict().is_ok() {
        say!(page, "No problems.\n");
    }
    let waiting = rows.iter().filter(|row| row.awaits_manager).count();
    let counts_waiting = waiting > FEW && !is_whole;
    rows.retain(|row| !(counts_waiting && row.awaits_manager));
    let commands = rows.iter().filter(|row| row.address.is_some()).count();
    print_rows(page, &rows, commands > FEW && !is_whole);
    if counts_waiting {
        let mut advice = text!("{} links are up but not Active; -v lists them.", waiting);
        let asks_key = report.fabrics.walks.iter().any(|walked| walked.needs_key);
        suggest(
            &mut advice,
            "Look for the SM",
            if asks_key { "-y KEY sm" } else { "sm" },
        );
        say!(page, "{}\n", advice);
    }
}

/// If they are `grouped`, the rows of one problem come together, with its reason once.
fn print_rows(page: &mut Page<'_>, rows: &[ProblemRow], grouped: bool) {
    if !rows.is_empty() {
        say!(
            page,
            "PORT                      PEER                      STATE               RATE\n"
        );
    }
    let mut order: Vec<_> = rows.iter().enumerate().collect();
    if grouped {
        order.sort_unstable_by_key(|&(index, row)| (row.problem(), index));
    }
    for group in order.chunk_by(|one, other| grouped && one.1.problem() == other.1.problem()) {
        for (_, row) in group {
            let line = add_cell(row.ends.clone(), Some(row.state.clone()), STATES);
            say!(page, "{}{}\n", line, &row.rate);
        }
        let first = group[0].1;
        let mut advice =
            (first.reason.as_ref()).map_or_else(|| text!(" "), |why| text!("  {}.", why));
        if let Some(address) = &first.address {
            let is_one = group.len() == 1 && first.lone_ports.len() <= 1;
            suggest(
                &mut advice,
                if is_one { "Look" } else { "Look at the first" },
                address,
            );
        }
        if advice.len() > 1 {
            say!(page, "{}\n", advice);
        }
    }
}

//! The subnet managers.

use mad_core::find::Vitals;

use super::discover::findings;
use super::page::note;
use super::port::write_node;
use super::table::{add_cell, fit};
use super::{Page, say};
use crate::base::failure::Outcome;
use crate::base::names::UNKNOWN;
use crate::base::text::{Escaped, Text, text};
use crate::ops::sm::{Manager, Report, Subnet};

const NAME_WIDTH: usize = 22;

pub(crate) fn print(page: &mut Page<'_>, report: &Report) -> Outcome {
    let is_json = page.style.is_json();
    if is_json {
        page.json().open("fabrics", '[');
    } else if report
        .subnets
        .iter()
        .any(|subnet| !subnet.managers.is_empty())
    {
        say!(
            page,
            "FABRIC      NAME                    PORT GUID           LID    STATE, PRIORITY\n"
        );
    }
    for subnet in &report.subnets {
        if is_json {
            write_subnet(page, subnet);
        } else {
            for manager in &subnet.managers {
                print_row(page, &subnet.walked.start, manager);
            }
            findings::report(page, std::slice::from_ref(&subnet.walked));
        }
        for stale in &subnet.stale {
            note!(
                page,
                "On {}, {} {} at SM LID {}, where no live master was found.",
                &subnet.walked.start,
                stale.ports,
                if stale.ports == 1 {
                    "port still points"
                } else {
                    "ports still point"
                },
                stale.lid
            );
        }
    }
    if is_json {
        page.json().close(']');
    }
    report.verdict.clone()
}

/// The state in a word, and the priority.
fn standing(manager: &Manager) -> (&'static str, Option<u32>) {
    match manager.vitals {
        Vitals::Alive { state, priority } => {
            (state.name().unwrap_or(UNKNOWN), Some(priority.into()))
        }
        Vitals::Dead => ("Dead", None),
        _ => (UNKNOWN, None),
    }
}

fn print_row(page: &mut Page<'_>, start: &Text, manager: &Manager) {
    let name = Text::of(Escaped(
        page.names.name(&manager.node, &manager.description),
    ));
    let mut row = add_cell(Text::new(), Some(start.clone()), 10);
    row = add_cell(row, Some(fit(name, NAME_WIDTH)), NAME_WIDTH);
    row = add_cell(row, Some(Text::of(manager.guid)), 18);
    row = add_cell(
        row,
        manager.lid.is_unicast().then(|| Text::of(manager.lid)),
        5,
    );
    let (state, priority) = standing(manager);
    let priority = priority.map(|priority| text!(", {}", priority));
    say!(page, "{}{}{}\n", row, state, priority.unwrap_or_default());
}

fn write_subnet(page: &mut Page<'_>, subnet: &Subnet) {
    let json = page.json();
    json.open("", '{');
    json.string("local_port", &subnet.walked.start);
    json.open("managers", '[');
    for manager in &subnet.managers {
        page.json().open("", '{');
        write_node(page, &manager.node, &manager.description);
        let (json, (state, priority)) = (page.json(), standing(manager));
        json.number("port", manager.port.into());
        json.hex("port_guid", Some(manager.guid.0));
        json.lid("lid", Some(manager.lid));
        json.string("sm_state", state);
        json.number_or_null("priority", priority);
        json.close('}');
    }
    let json = page.json();
    json.close(']');
    json.open("stale", '[');
    for stale in &subnet.stale {
        json.open("", '{');
        json.lid("sm_lid", Some(stale.lid));
        json.number("ports", stale.ports);
        json.close('}');
    }
    json.close(']');
    findings::report(page, std::slice::from_ref(&subnet.walked));
    page.json().close('}');
}

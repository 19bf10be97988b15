//! The subnet managers.

use mad_core::find::Vitals;

use super::discover::findings;
use super::page::note;
use super::port::write_node;
use super::table::{add_cell, fit};
use super::{Page, say};
use crate::base::failure::Fallible;
use crate::base::names::UNKNOWN;
use crate::base::text::{Escaped, Text};
use crate::ops::discover::MapEnd;
use crate::ops::sm::{Manager, ManagerReport, Subnet};

const NAME_WIDTH: usize = 22;

pub(crate) fn print(page: &mut Page<'_>, report: &ManagerReport) -> Fallible {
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
        print_subnet(page, subnet);
        for stale in &subnet.stale {
            note!(
                page,
                "On {}, {} {} at SM LID {}, where no live master was found.",
                subnet.start(),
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

fn print_subnet(page: &mut Page<'_>, subnet: &Subnet) {
    let (is_json, start) = (page.style.is_json(), &subnet.start());
    if is_json {
        let json = page.json();
        json.open("", '{');
        json.string("local_port", &subnet.walks[0].start);
        json.open("managers", '[');
    }
    let map = subnet.walks[0].chart.map();
    for manager in &subnet.managers {
        match manager.end(&map) {
            Some(end) if is_json => write_manager(page, &end, manager),
            Some(end) => print_row(page, start, &end, manager),
            None => {}
        }
    }
    if is_json {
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
    }
    findings::report(page, &subnet.walks);
    if is_json {
        page.json().close('}');
    }
}

fn print_row(page: &mut Page<'_>, start: &Text, end: &MapEnd<'_>, manager: &Manager) {
    let name = Text::of(Escaped(
        page.names.name(end.node.info(), end.node.description()),
    ));
    let mut row = add_cell(Text::new(), Some(start.clone()), 10);
    row = add_cell(row, Some(fit(name, NAME_WIDTH)), NAME_WIDTH);
    row = add_cell(row, Some(Text::of(end.guid())), 18);
    row = add_cell(row, end.facts().lid.map(Text::of), 5);
    match standing(manager) {
        (state, Some(priority)) => say!(page, "{}{}, {}\n", row, state, priority),
        (state, None) => say!(page, "{}{}\n", row, state),
    }
}

fn write_manager(page: &mut Page<'_>, end: &MapEnd<'_>, manager: &Manager) {
    page.json().open("", '{');
    write_node(page, end.node.info(), end.node.description());
    let (json, (state, priority)) = (page.json(), standing(manager));
    json.number("port", end.port.number().into());
    json.hex("port_guid", Some(end.guid().0));
    json.lid("lid", Some(end.port.lid()));
    json.string("sm_state", state);
    json.number_or_null("priority", priority);
    json.close('}');
}

//! The table of local ports.

use super::page::{Page, say};
use super::port::write_facts;
use super::table::{STATES, add_cell, short_states};
use crate::base::text::{Escaped, Text, text};
use crate::ops::list::PortList;

pub(crate) fn print(page: &mut Page<'_>, list: &PortList) {
    let ports = &list.ports;
    if page.style.is_json() {
        return write_json(page, list);
    }
    let longest = ports
        .iter()
        .map(|port| port.device.len())
        .fold(2, usize::max);
    let name_width = longest.min(64) + 2;
    let first = add_cell(Text::new(), Some(text!("PORT")), name_width);
    say!(
        page,
        "{}STATE               RATE                 LID    GUID\n",
        first
    );
    for port in ports {
        let facts = &port.facts;
        let name = text!("{}/{}", Escaped(port.device.as_bytes()), facts.number);
        let mut row = add_cell(Text::new(), Some(name), name_width);
        row = add_cell(row, Some(short_states(facts)), STATES);
        row = add_cell(
            add_cell(row, port.rate.clone(), 19),
            facts.lid.map(Text::of),
            5,
        );
        row.add(facts.guid.map_or_else(|| text!("-"), Text::of));
        match &port.remark {
            Some(remark) => say!(page, "{}  {}\n", row, remark),
            None => say!(page, "{}\n", row),
        }
    }
    for card in &list.dead {
        let row = add_cell(Text::new(), Some(card.address.0.clone()), name_width);
        say!(page, "{}Failed: {}\n", row, &card.why);
    }
}

fn write_json(page: &mut Page<'_>, list: &PortList) {
    page.json().open("ports", '[');
    for port in &list.ports {
        let json = page.json();
        json.open("", '{');
        json.string("device", &port.device);
        write_facts(json, &port.facts);
        json.string_or_null("rate", port.rate.as_deref());
        json.flag("rail", port.is_rail);
        json.string_or_null("remark", port.remark.as_deref());
        json.close('}');
    }
    let json = page.json();
    json.close(']');
    json.open("failed_cards", '[');
    for card in &list.dead {
        json.open("", '{');
        json.string("pci_address", &card.address.0);
        json.string("reason", &card.why);
        json.close('}');
    }
    json.close(']');
}

//! A port in JSON.

use mad_core::port::{End, Speed, VendorReading, Width};
use mad_core::smp::{NodeDescription, NodeInfo};

use super::Page;
use crate::base::facts::Facts;
use crate::base::json::Json;
use crate::base::names::{node_kind, physical_name, state_name};
use crate::base::text::Text;
use crate::ops::result::PortResult;

/// The keys that a port has wherever it appears.
pub(super) fn write_facts(json: &mut Json, facts: &Facts) {
    write_facts_at(json, facts, facts.megabits());
}

/// The same with the rate of all its planes.
fn write_facts_at(json: &mut Json, facts: &Facts, megabits: Option<u32>) {
    json.number("port", facts.number.into());
    json.hex("port_guid", facts.guid.map(|guid| guid.0));
    json.lid("lid", facts.lid);
    json.string("state", state_name(facts.state));
    json.string("physical_state", physical_name(facts.physical));
    json.string_or_null("width", facts.rate.map(|(width, _)| width.name()));
    json.string_or_null("speed", facts.rate.map(|(_, speed)| speed.name()));
    json.number_or_null("rate_mbps", megabits);
}

pub(super) fn write_node(page: &mut Page<'_>, node: &NodeInfo, description: &NodeDescription) {
    let name = page.names.name(node, description);
    let json = page.json();
    json.bytes("description", name);
    json.string("node_type", node_kind(node));
    json.hex("node_guid", Some(node.node_guid().0));
}

fn write_names(json: &mut Json, key: &str, names: &mut dyn Iterator<Item = &str>) {
    json.open(key, '[');
    for name in names {
        json.string("", name);
    }
    json.close(']');
}

/// A port that SMPs have read, or null. `megabits` is its rate.
pub(super) fn write_end(page: &mut Page<'_>, key: &str, end: Option<&End>, megabits: Option<u32>) {
    let Some(end) = end else {
        return page.json().null(key);
    };
    page.json().open(key, '{');
    write_node(page, &end.node, &end.description);
    let show_keys = page.style.show_keys;
    let (json, rates, management) = (page.json(), end.rates(), end.management());
    write_facts_at(json, &Facts::of(end), megabits);
    json.lid("sm_lid", Some(management.master_smlid()));
    json.number("lmc", management.lmc().get());
    write_names(
        json,
        "widths_enabled",
        &mut rates.widths_enabled.iter().map(Width::name),
    );
    write_names(
        json,
        "widths_supported",
        &mut rates.widths_supported.iter().map(Width::name),
    );
    write_names(
        json,
        "speeds_enabled",
        &mut rates.speeds_enabled.iter().map(Speed::name),
    );
    write_names(
        json,
        "speeds_supported",
        &mut rates.speeds_supported.iter().map(Speed::name),
    );
    json.flag(
        "fdr10_unknown",
        matches!(end.vendor, VendorReading::Unknown),
    );
    json.string_or_null("mtu", end.info.neighbor_mtu().name());
    json.string_or_null("vls", end.info.operational_vls().name());
    json.hex("m_key", Some(management.m_key().0).filter(|_| show_keys));
    json.close('}');
}

/// How a port was reached, and both ends of its link. `end` is the reading to show.
pub(super) fn write_link<T>(page: &mut Page<'_>, port: &PortResult<T>, end: Option<&End>) {
    let (json, seen) = (page.json(), &port.seen);
    json.string("local_port", &seen.local_port);
    json.string("address", &Text::of(&seen.address));
    json.string("lasting_address", &Text::of(&seen.lasting));
    json.flag("from_sysfs", seen.sysfs.is_some());
    json.open("planes", '[');
    for plane in &port.planes {
        json.open("", '{');
        json.string("local_port", &plane.name);
        plane.latest.inspect(|facts| write_facts(json, facts));
        json.close('}');
    }
    json.close(']');
    match &seen.sysfs {
        Some(facts) => {
            json.open("port", '{');
            write_facts(json, facts);
            json.close('}');
        }
        None => write_end(page, "port", end, port.megabits_before()),
    }
    let far = seen.far.as_ref().ok();
    write_end(
        page,
        "peer",
        far,
        far.and_then(|far| Facts::of(far).megabits()),
    );
}

//! One end of a link, in JSON.

use mad_core::port::{End, Speed, Width};

use super::{node_kind, physical_name, state_name};
use crate::json::Json;
use crate::session::Session;

fn names(json: &mut Json, key: &str, names: &mut dyn Iterator<Item = &str>) {
    json.open(key, '[');
    for name in names {
        json.string("", name);
    }
    json.close(']');
}

pub(crate) fn write_json(session: &mut Session<'_>, key: &str, end: Option<&End>) {
    let show_keys = session.settings.show_keys;
    let json = session.json();
    let Some(end) = end else {
        return json.null(key);
    };
    let (rates, management, is_up) = (end.rates(), end.management(), end.is_up());
    json.open(key, '{');
    json.bytes("description", end.description.text());
    json.string("node_type", node_kind(&end.node));
    json.hex("node_guid", Some(end.node.node_guid().0));
    json.hex("port_guid", end.port_guid().map(|guid| guid.0));
    json.number("port", end.port.into());
    json.lid("lid", Some(management.lid()));
    json.lid("sm_lid", Some(management.master_smlid()));
    json.number("lmc", management.lmc().get());
    json.string("state", state_name(Some(end.info.port_state())));
    json.string(
        "physical_state",
        physical_name(Some(end.info.port_physical_state())),
    );
    json.string_or_null("width", rates.width.filter(|_| is_up).map(Width::name));
    json.string_or_null("speed", rates.speed.filter(|_| is_up).map(Speed::name));
    json.number_or_null("rate_mbps", rates.megabits().filter(|_| is_up));
    names(
        json,
        "widths_enabled",
        &mut rates.widths_enabled.iter().map(Width::name),
    );
    names(
        json,
        "widths_supported",
        &mut rates.widths_supported.iter().map(Width::name),
    );
    names(
        json,
        "speeds_enabled",
        &mut rates.speeds_enabled.iter().map(Speed::name),
    );
    names(
        json,
        "speeds_supported",
        &mut rates.speeds_supported.iter().map(Speed::name),
    );
    json.string_or_null("mtu", end.info.neighbor_mtu().name());
    json.string_or_null("vls", end.info.operational_vls().name());
    json.hex("m_key", Some(management.m_key().0).filter(|_| show_keys));
    json.close('}');
}

//! The map in JSON.

use mad_core::walk::{Map, Node};

use super::View;
use super::end::End;
use crate::json::Json;
use crate::render::node_kind;
use crate::session::Session;

pub(super) fn print(session: &mut Session<'_>, map: &Map<'_>, nodes: &[&Node], view: View) {
    session.json().flag("complete", map.is_complete());
    session.json().open("nodes", '[');
    for node in nodes {
        let json = session.json();
        let mut is_open = false;
        for port in map.ports(node) {
            let end = End { map, node, port };
            if end.is_in(view) {
                if !std::mem::replace(&mut is_open, true) {
                    open_node(json, "", node);
                    json.hex("system_image_guid", Some(node.info().system_image_guid().0));
                    json.number("vendor_id", node.info().vendor_id().get());
                    json.number("device_id", node.info().device_id().into());
                    json.open("ports", '[');
                }
                write_port(json, &end);
            }
        }
        if is_open {
            json.close(']');
            json.close('}');
        }
    }
    session.json().close(']');
}

fn open_node(json: &mut Json, key: &str, node: &Node) {
    json.open(key, '{');
    json.bytes("description", node.description().text());
    json.string("node_type", node_kind(node.info()));
    json.hex("node_guid", Some(node.info().node_guid().0));
}

fn write_address(json: &mut Json, end: &End<'_>) {
    json.number("port", end.port.number().into());
    json.text_or_null("path", end.path());
}

fn write_port(json: &mut Json, end: &End<'_>) {
    let rate = end.rate();
    json.open("", '{');
    write_address(json, end);
    json.hex("port_guid", Some(end.guid().0).filter(|&guid| guid != 0));
    json.lid("lid", Some(end.addressed().lid()));
    json.number("lmc", end.addressed().lmc().into());
    json.string("state", end.state());
    json.string("physical_state", end.physical_state());
    json.string_or_null("width", rate.map(|(width, _)| width.name()));
    json.string_or_null("speed", rate.map(|(_, speed)| speed.name()));
    json.number_or_null(
        "rate_mbps",
        rate.map(|(width, speed)| speed.megabits(width)),
    );
    json.number_or_null("allowed_mbps", end.allowed_megabits());
    json.flag("problem", end.is_in(View::Problems));
    match end.peer() {
        Some(peer) => {
            open_node(json, "peer", peer.node);
            write_address(json, &peer);
            json.close('}');
        }
        None => json.null("peer"),
    }
    json.close('}');
}

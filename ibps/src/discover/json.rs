//! The map in JSON.

use mad_core::walk::{Map, Node, Port};

use super::View;
use super::links::{allowed_megabits, is_shown, rate};
use super::topology::end_port;
use crate::json::Json;
use crate::render::{node_kind, physical_name, state_name};
use crate::session::Session;

pub(super) fn print(session: &mut Session<'_>, map: &Map<'_>, nodes: &[&Node], view: View) {
    session.json().flag("complete", map.is_complete());
    session.json().open("nodes", '[');
    for node in nodes {
        let ports = map
            .ports(node)
            .iter()
            .filter(|port| is_shown(view, map, port));
        if ports.clone().next().is_none() {
            continue;
        }
        let (json, info) = (&mut session.json(), node.info());
        open_node(json, "", node);
        json.hex("system_image_guid", Some(info.system_image_guid().0));
        json.number("vendor_id", info.vendor_id().get());
        json.number("device_id", info.device_id().into());
        json.open("ports", '[');
        for port in ports {
            write_port(json, map, node, port);
        }
        json.close(']');
        json.close('}');
    }
    session.json().close(']');
}

fn open_node(json: &mut Json<'_>, key: &str, node: &Node) {
    json.open(key, '{');
    json.bytes("description", node.description().text());
    json.string("node_type", node_kind(node.info()));
    json.hex("node_guid", Some(node.info().node_guid().0));
}

fn write_address(json: &mut Json<'_>, map: &Map<'_>, node: &Node, port: &Port) {
    json.number("port", port.number().into());
    json.string_or_null(
        "path",
        map.path_to_port(node, port)
            .map(|path| format!("{path}"))
            .as_deref(),
    );
}

fn write_port(json: &mut Json<'_>, map: &Map<'_>, node: &Node, port: &Port) {
    let (end, rate) = (end_port(map, node, port), rate(port));
    let guid = if node.is_switch() {
        node.info().port_guid()
    } else {
        port.guid()
    };
    json.open("", '{');
    write_address(json, map, node, port);
    json.hex("port_guid", Some(guid.0).filter(|&guid| guid != 0));
    json.lid("lid", Some(end.lid()));
    json.number("lmc", end.lmc().into());
    json.string("state", state_name(port.is_read().then(|| port.state())));
    json.string(
        "physical_state",
        physical_name(port.is_read().then(|| port.physical_state())),
    );
    json.string_or_null("width", rate.map(|(width, _)| width.name()));
    json.string_or_null("speed", rate.map(|(_, speed)| speed.name()));
    json.number_or_null(
        "rate_mbps",
        rate.map(|(width, speed)| speed.megabits(width)),
    );
    json.number_or_null("allowed_mbps", allowed_megabits(map, port));
    json.flag("problem", is_shown(View::Problems, map, port));
    match map.peer(port) {
        Some((peer, peer_port)) => {
            open_node(json, "peer", peer);
            write_address(json, map, peer, peer_port);
            json.close('}');
        }
        None => json.null("peer"),
    }
    json.close('}');
}

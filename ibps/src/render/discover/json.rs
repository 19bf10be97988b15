//! The map in JSON.

use mad_core::walk::{Map, Node};

use crate::args::View;
use crate::base::text::Text;
use crate::ops::discover::MapEnd;
use crate::render::Page;
use crate::render::port::{write_facts, write_node};

pub(super) fn print(page: &mut Page<'_>, map: &Map<'_>, nodes: &[&Node], view: View) {
    page.json().flag("complete", map.is_complete());
    page.json().open("nodes", '[');
    for node in nodes {
        let mut is_open = false;
        for port in map.ports(node) {
            let end = MapEnd { map, node, port };
            if end.is_in(view) {
                if !std::mem::replace(&mut is_open, true) {
                    open_node(page, "", node);
                    let json = page.json();
                    json.hex("system_image_guid", Some(node.info().system_image_guid().0));
                    json.number("vendor_id", node.info().vendor_id().get());
                    json.number("device_id", node.info().device_id().into());
                    json.open("ports", '[');
                }
                write_port(page, &end);
            }
        }
        if is_open {
            page.json().close(']');
            page.json().close('}');
        }
    }
    page.json().close(']');
}

fn open_node(page: &mut Page<'_>, key: &str, node: &Node) {
    page.json().open(key, '{');
    write_node(page, node.info(), node.description());
}

fn write_port(page: &mut Page<'_>, end: &MapEnd<'_>) {
    let json = page.json();
    json.open("", '{');
    write_facts(json, &end.facts());
    json.text_or_null("path", end.path().as_ref().map(Text::of));
    json.number("lmc", end.addressed().lmc().into());
    json.number_or_null("allowed_mbps", end.allowed_megabits());
    json.flag("problem", end.problem().is_some());
    match end.peer() {
        Some(peer) => {
            open_node(page, "peer", peer.node);
            let json = page.json();
            json.number("port", peer.port.number().into());
            json.text_or_null("path", peer.path().as_ref().map(Text::of));
            json.close('}');
        }
        None => json.null("peer"),
    }
    page.json().close('}');
}

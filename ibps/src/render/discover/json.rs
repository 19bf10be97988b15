//! The map in JSON.

use mad_core::port::Diagnosis;
use mad_core::walk::Node;

use crate::args::View;
use crate::base::text::Text;
use crate::ops::discover::{DiscoverReport, MapEnd};
use crate::render::Page;
use crate::render::port::{write_facts, write_node};

pub(super) fn write_nodes(page: &mut Page<'_>, report: &DiscoverReport, view: View) {
    let close_node = |page: &mut Page<'_>| {
        page.json().close(']');
        page.json().close('}');
    };
    page.json().open("nodes", '[');
    let mut open: Option<*const Node> = None;
    report.visit(view, &mut |walked, end| {
        let previous = open.replace(end.node);
        if previous != open {
            if previous.is_some() {
                close_node(page);
            }
            open_node(page, "", end.node);
            let (json, info) = (page.json(), end.node.info());
            json.string("local_port", &walked.start);
            json.hex("system_image_guid", Some(info.system_image_guid().0));
            json.number("vendor_id", info.vendor_id().get());
            json.number("device_id", info.device_id().into());
            json.open("ports", '[');
        }
        write_port(page, end, report.flaw(end).is_some());
    });
    if open.is_some() {
        close_node(page);
    }
    page.json().close(']');
}

fn open_node(page: &mut Page<'_>, key: &str, node: &Node) {
    page.json().open(key, '{');
    write_node(page, node.info(), node.description());
}

fn write_port(page: &mut Page<'_>, end: &MapEnd<'_>, is_problem: bool) {
    let json = page.json();
    json.open("", '{');
    write_facts(json, &end.facts());
    json.text_or_null("path", end.path().as_ref().map(Text::of));
    json.number("lmc", end.addressed().lmc().into());
    json.number_or_null("allowed_mbps", end.allowed_megabits());
    if let Some(Diagnosis::Capped {
        supported_megabits, ..
    }) = end.problem()
    {
        json.number("supported_mbps", supported_megabits);
    }
    json.flag("problem", is_problem);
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

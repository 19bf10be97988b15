//! This host in the baseline: which of its ports are spare, and which of its rails are missing.

use mad_core::cabling::Socket;
use mad_core::types::Guid;

use super::{Absent, Locator};
use crate::args::{Address, Baseline, NodeSpec, Ports};
use crate::base::name_map::NameMap;
use crate::base::names::fold_texts;
use crate::base::node_name::{self, NameSet};
use crate::base::text::text;
use crate::host::{Host, LocalPort};

/// The saved adapters that have these GUIDs, and those that their names join to them.
fn adapters_of(baseline: &Baseline, names: &NameMap, own: &[Guid]) -> Vec<Guid> {
    let own_names = own.iter().filter_map(|&guid| baseline.name(guid, names));
    let hosts = own_names.filter(|name| !node_name::is_anonymous(name));
    let hosts = NameSet::new(
        hosts
            .map(|name| node_name::first_word(name).to_vec())
            .collect(),
    );
    let cabling = baseline.inventory.cabling();
    let (mut joined, mut descriptions) = (own.to_vec(), Vec::new());
    for (guid, name) in baseline.named_nodes(names) {
        if hosts.has(name) && !cabling.is_switch(guid) {
            joined.extend((!own.contains(&guid)).then_some(guid));
            descriptions.extend(names.get(guid).is_none().then_some(name));
        }
    }
    match node_name::has_repeats(descriptions) {
        true => own.to_vec(),
        false => joined,
    }
}

/// Whether a saved cable is that of a local port. A multi-plane port has one for each plane.
fn is_cable_of(host: &mut Host<'_>, port: LocalPort, end: Socket) -> bool {
    host.node_guid(port.device) == Some(end.node)
        && (end.port == port.number || port.number == 0 || host.is_multi_plane(port))
}

impl Locator<'_, '_> {
    /// Leaves the spare ports out of `all` or of a device's, and notes the rails that `all` lacks.
    pub(super) fn apply_baseline(&mut self, address: &Address, ports: &mut Vec<LocalPort>) {
        let settings = self.fabric.settings;
        let Some(baseline) = &settings.baseline else {
            return;
        };
        let (cabling, host) = (baseline.inventory.cabling(), &mut self.fabric.host);
        let mut own: Vec<Guid> = (0..host.device_count())
            .filter_map(|it| host.node_guid(it))
            .collect();
        own.retain(|&guid| cabling.node(guid).is_some());
        own.sort_unstable();
        own.dedup();
        if own.is_empty() {
            let remark = text!(
                "The baseline {} lacks this host, so it is not used.",
                &baseline.path
            );
            return self.fabric.remark(remark);
        }
        let is_all = matches!(address.node, NodeSpec::All);
        if is_all && self.via.device.is_none() && self.via.port.is_none() {
            for adapter in adapters_of(baseline, &settings.names, &own) {
                let mut cables = cabling.cables_of(adapter);
                let lacking =
                    cables.find(|it| !ports.iter().any(|&port| is_cable_of(host, port, it.0)));
                let what = if own.contains(&adapter) {
                    "it is no rail now"
                } else {
                    "the adapter is missing"
                };
                self.absent.extend(lacking.map(|(near, span)| Absent {
                    label: baseline.title(near, &settings.names),
                    why: text!(
                        "{}; the baseline has it on {}",
                        what,
                        baseline.title(span.far, &settings.names)
                    ),
                }));
            }
        }

        // A port of an adapter that the file lacks may have taken the place of one that is missing.
        let is_whole = self.absent.is_empty();
        let mut is_spare = |&port: &LocalPort| {
            let guid = host.node_guid(port.device).unwrap_or(Guid(0));
            !host.has_link(port)
                && (is_whole || own.contains(&guid))
                && !cabling
                    .cables_of(guid)
                    .any(|it| is_cable_of(host, port, it.0))
        };
        let (spare, used): (Vec<LocalPort>, Vec<LocalPort>) =
            ports.iter().partition(|port| is_spare(port));
        let is_device = matches!(
            (&address.node, &address.ports),
            (NodeSpec::Local(_), Ports::Unsaid)
        );
        if spare.is_empty() || used.is_empty() || !(is_all || is_device) {
            return self
                .fabric
                .remark(text!("By the baseline {}.", &baseline.path));
        }
        let names: Vec<_> = spare.iter().map(|&port| host.name(port)).collect();
        *ports = used;
        self.fabric.remark(text!(
            "By the baseline {}, {} {} spare.",
            &baseline.path,
            fold_texts(&names),
            if names.len() == 1 { "is" } else { "are" }
        ));
    }
}

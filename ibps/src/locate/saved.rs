//! What the baseline adds to a name. The file can be stale, so it never overrules the fabric.

use mad_core::cabling::{Comparison, Drift, Socket};
use mad_core::port::End;
use mad_core::route::Route;
use mad_core::types::Guid;

use super::name::{Charted, Namesakes, twins};
use super::{Absent, Lane, Located, Locator, Trial, lanes_of};
use crate::args::{Baseline, Ports};
use crate::base::failure::{Fallible, failure};
use crate::base::inventory::Inventory;
use crate::base::names::physical_name;
use crate::base::node_name;
use crate::base::text::{Escaped, Text, text};

/// A saved cable of a name, which does not lead to a node of that name now.
pub(super) struct Lapse {
    /// The name's place in the set.
    pub(super) name: usize,
    /// The adapter's port, and the words for it.
    near: Socket,
    pub(super) label: Text,
    pub(super) why: Text,
    /// Its switch port, if that has no link, and so may be taken on the file's word.
    pub(super) idle_port: Option<(Charted, u8)>,
    /// Whether another adapter of the names has taken its place, so that a change misses nothing.
    is_replaced: bool,
}

/// The baseline, beside what the walks saw.
struct Consultation<'c> {
    baseline: &'c Baseline,
    seen: Inventory,
    /// Every node that was seen, by GUID.
    nodes: Vec<(Guid, Charted)>,
}

impl Consultation<'_> {
    /// A node once for each fabric that it is on, or for each that shares its GUID.
    fn find(&self, guid: Guid) -> impl Iterator<Item = Charted> {
        let first = self.nodes.partition_point(|row| row.0 < guid);
        let rows = self.nodes[first..].iter();
        rows.take_while(move |row| row.0 == guid).map(|row| row.1)
    }
}

impl Locator<'_, '_> {
    /// Whether a node is one of those named: by its own word or, if it has no name, by the file's.
    pub(crate) fn is_named(&self, end: &End) -> bool {
        let settings = self.fabric.settings;
        let name = settings.names.name(&end.node, &end.description);
        let saved_name = (settings.baseline.as_ref())
            .and_then(|baseline| baseline.name(end.node.node_guid(), &settings.names));
        self.names.has(name)
            || (node_name::is_anonymous(name) && saved_name.is_some_and(|it| self.names.has(it)))
    }

    /// Whether the baseline has a cable at a port, if it has the port's node.
    pub(super) fn has_saved_cable(&self, port: Socket) -> Option<bool> {
        let saved = self.fabric.settings.baseline.as_ref()?.inventory.cabling();
        saved
            .node(port.node)
            .map(|_| saved.cable_at(port).is_some())
    }

    /// Adds to each group the saved adapters that have lost their name, and gives the saved cables
    /// that lead to none of its nodes.
    pub(super) fn consult_baseline(
        &mut self,
        groups: &mut [Namesakes],
        all: &[Charted],
        ports: &Ports,
    ) -> Fallible<Vec<Lapse>> {
        let settings = self.fabric.settings;
        let Some(baseline) = &settings.baseline else {
            return Ok(Vec::new());
        };
        let mut it = Consultation {
            baseline,
            seen: Inventory::default(),
            nodes: all.iter().map(|&node| (self.guid_of(node), node)).collect(),
        };
        it.nodes.sort_unstable_by_key(|row| row.0);
        self.charts
            .iter()
            .for_each(|chart| it.seen.add_map(&chart.map()));
        it.seen.sort();
        let mut saved = vec![Vec::new(); groups.len()];
        for (guid, name) in baseline.named_nodes(&settings.names) {
            if !node_name::is_anonymous(name) && !baseline.inventory.cabling().is_switch(guid) {
                self.names
                    .places(name)
                    .into_iter()
                    .for_each(|place| saved[place].push(guid));
            }
        }
        let count = |groups: &[Namesakes]| groups.iter().map(|it| it.nodes.len()).sum::<usize>();
        let (mut lapses, named) = (Vec::new(), count(groups));
        for (place, (group, adapters)) in groups.iter_mut().zip(saved).enumerate() {
            if group
                .nodes
                .iter()
                .any(|&node| self.node_of(node).1.is_switch())
            {
                continue;
            }
            let doubt = self.adopt(&it, group, &adapters)?;
            for (near, span) in adapters
                .iter()
                .flat_map(|&it| baseline.inventory.cabling().cables_of(it))
            {
                let is_its_own = group
                    .nodes
                    .iter()
                    .any(|&node| self.guid_of(node) == near.node);
                if ports.contains(near.port) {
                    lapses.extend(self.lapse(
                        &it,
                        place,
                        [near, span.far],
                        is_its_own,
                        doubt.as_ref(),
                    ));
                }
            }
        }
        // A change says for itself which of its ports rest on the file.
        if self.purpose.judges() || count(groups) > named {
            self.fabric
                .remark(text!("By the baseline {}.", &baseline.path));
        }
        Ok(lapses)
    }

    /// Adds the saved adapters that have no name of their own just now, as while their host boots.
    /// Gives the reason, if there is one, not to take the file's word for the others.
    fn adopt(
        &self,
        it: &Consultation<'_>,
        group: &mut Namesakes,
        adapters: &[Guid],
    ) -> Fallible<Option<Text>> {
        let saved_names = adapters
            .iter()
            .filter(|&&guid| self.fabric.settings.names.get(guid).is_none());
        let saved_names = saved_names.filter_map(|&guid| it.baseline.inventory.name(guid));
        if self.purpose.writes() && node_name::has_repeats(saved_names.collect()) {
            return Ok(Some(text!("several adapters have one description there")));
        }
        let (mut doubt, mut adopted) = (None, Vec::new());
        for &guid in adapters {
            if group.nodes.iter().any(|&node| self.guid_of(node) == guid) {
                continue;
            }
            for found in it.find(guid) {
                let ((map, node), name) = (self.node_of(found), self.name_of(found));
                if self.purpose.writes() && map.duplicate(node).is_some() {
                    return Err(twins());
                } else if node.gap().is_some() || node.is_switch() {
                    doubt = Some(text!("{} does not say whose it is", guid));
                } else if node_name::is_anonymous(name) {
                    adopted.push(found);
                } else {
                    doubt = Some(text!("{} is now named '{}'", guid, Escaped(name)));
                }
            }
        }
        group.nodes.extend(adopted);
        Ok(doubt)
    }

    /// What became of one saved cable, unless it leads to the name's own adapter, or is on a fabric
    /// that `-C` or `-P` left out.
    fn lapse(
        &self,
        it: &Consultation<'_>,
        name: usize,
        [near, far]: [Socket; 2],
        is_its_own: bool,
        doubt: Option<&Text>,
    ) -> Option<Lapse> {
        let (saved, seen) = (it.baseline.inventory.cabling(), it.seen.cabling());
        let comparison = Comparison {
            saved,
            seen,
            is_complete: true,
        };
        let drift = comparison
            .of_cable(near, far)
            .map(|difference| difference.drift);
        if is_its_own && drift != Some(Drift::Gone) {
            return None;
        }
        let names = &self.fabric.settings.names;
        let mut switches = it.find(far.node);
        let (switch, twin) = (switches.next(), switches.next());
        let port = switch.and_then(|switch| {
            let (map, node) = self.node_of(switch);
            map.ports(node)
                .iter()
                .find(|port| port.number() == far.port)
        });
        let (mut idle_port, mut is_replaced) = (None, false);
        let now = match (port, seen.cable_at(far), doubt) {
            (None, ..) if self.via.device.is_some() || self.via.port.is_some() => return None,
            (None, ..) => text!("which no walk reached"),
            (_, Some(span), _) => {
                let name = names.get(span.far.node).or(it.seen.name(span.far.node));
                let name = name.unwrap_or_default();
                is_replaced = self.names.has(name);
                text!("which leads to '{}', {}", Escaped(name), span.far.node)
            }
            (Some(port), ..) if port.is_up() => text!("where a node does not answer"),
            (Some(port), ..) if !port.is_read() => text!("which could not be read"),
            (_, _, Some(doubt)) => text!("but {}", doubt),
            _ if twin.is_some()
                || saved.cables_of(far.node).filter(|it| it.0 == far).count() > 1 =>
            {
                text!("which may be another's")
            }
            (Some(port), ..) => {
                idle_port = switch
                    .filter(|_| saved.is_switch(far.node))
                    .map(|it| (it, far.port));
                text!("which is {}", physical_name(Some(port.physical_state())))
            }
        };
        Some(Lapse {
            name,
            near,
            label: it.baseline.title(near, names),
            why: text!(
                "the baseline has it on {}, {}",
                it.baseline.title(far, names),
                now
            ),
            idle_port,
            is_replaced,
        })
    }

    /// Accounts for each lapse. With `peer`, gives a lane for each idle switch port, in place of any
    /// for the adapter's port, whose peer nothing else can tell.
    pub(super) fn settle_lapses(
        &mut self,
        lapses: &mut Vec<Lapse>,
        lanes: &mut Vec<Lane>,
        has_peer: bool,
    ) -> Fallible<Vec<Lane>> {
        // An adapter may have two of the names.
        lapses.sort_unstable_by_key(|lapse| lapse.near);
        lapses.dedup_by_key(|lapse| lapse.near);
        let mut idle_ports = Vec::new();
        for lapse in lapses.iter() {
            let is_its_lane = |lane: &Lane| {
                lane.expected == Some(lapse.near.node) && lane.number() == lapse.near.port
            };
            let (label, why) = (lapse.label.clone(), lapse.why.clone());
            match lapse.idle_port.filter(|_| has_peer) {
                Some((switch, number)) => {
                    lanes.retain(|lane| !is_its_lane(lane));
                    idle_ports.extend(self.idle_lane(switch, number, lapse.near)?);
                }
                None if !has_peer && lanes.iter().any(is_its_lane) => {}
                None if !self.purpose.writes() => self.absent.push(Absent { label, why }),
                None if lapse.is_replaced => {}
                None => self.coverage.miss(label, why),
            }
        }
        Ok(idle_ports)
    }

    fn idle_lane(
        &mut self,
        switch: Charted,
        number: u8,
        saved_peer: Socket,
    ) -> Fallible<Option<Lane>> {
        let ((map, node), guid) = (self.node_of(switch), self.guid_of(switch));
        let Some(path) = map.path(node) else {
            return Ok(None);
        };
        let mut lane = match self.local_guid(guid, number)?.pop() {
            Some(local) => local,
            None => self.lane(switch.carrier, &Route::Directed(path), number),
        };
        (lane.expected, lane.saved_peer) = (Some(guid), Some(saved_peer));
        Ok(Some(lane))
    }

    /// Reads the idle ports. One on which another node has come up since the walk is not taken.
    pub(super) fn read_idle_ports(&mut self, lanes: Vec<Lane>) -> Fallible<Vec<Located>> {
        let mut ports: Vec<_> = lanes
            .into_iter()
            .map(|lane| Located { lanes: vec![lane] })
            .collect();
        self.ask_each(&mut lanes_of(&mut ports))?;
        for lane in lanes_of(&mut ports) {
            if lane.end().is_some_and(End::is_up)
                && !lane.survey.far().is_ok_and(|far| self.is_named(far))
            {
                lane.trial =
                    Trial::Broken(failure!(OtherNode, "another node has just come up on it"));
            }
        }
        Ok(ports)
    }
}

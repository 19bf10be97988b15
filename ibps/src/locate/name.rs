//! Finding nodes by name. A name comes from the node itself, so every fabric is walked to its end.

use mad_core::cabling::Socket;
use mad_core::route::Route;
use mad_core::types::Guid;
use mad_core::walk::{Detail, Found, Map, Node, Options};

use super::saved::Lapse;
use super::{Lane, Locator, SearchStage};
use crate::args::{Address, Names, Ports};
use crate::base::failure::{Failure, Fallible, Kind, fail, failure};
use crate::base::names::fold_texts;
use crate::base::node_name::{self, NameSet};
use crate::base::text::{Escaped, Text, put, text};
use crate::host::Carrier;

/// A node of the chart of this index, which was walked from this carrier.
#[derive(Clone, Copy)]
pub(super) struct Charted {
    pub(super) carrier: Carrier,
    pub(super) chart: usize,
    node: usize,
}

/// The nodes of one name.
pub(super) struct Namesakes {
    pub(super) name: Text,
    pub(super) nodes: Vec<Charted>,
}

impl Locator<'_, '_> {
    /// The named nodes' ports. For `peer`, also the switch ports of their saved cables that are down.
    pub(super) fn find_names(
        &mut self,
        names: &Names,
        address: &Address,
    ) -> Fallible<(Vec<Lane>, Vec<Lane>)> {
        let (all, is_complete) = self.walk_for_names(names)?;
        self.names = match &names.listed {
            Some(listed) if !self.is_known(&names.whole, &all) => listed.clone(),
            _ => names.whole.clone(),
        };
        let mut groups = self.namesakes(&all);
        for group in &groups {
            self.check_namesakes(group, &address.ports, is_complete)?;
        }
        let mut lapses = self.consult_baseline(&mut groups, &all, &address.ports)?;
        let mut unknown = Vec::new();
        for (place, group) in groups.iter().enumerate() {
            let is_saved = |needs_port: bool| {
                let mut own = lapses.iter().filter(|lapse| lapse.name == place);
                own.any(|lapse| lapse.idle_port.is_some() || !needs_port)
            };
            let is_accounted_for = match self.purpose.judges() {
                true => is_saved(false),
                false => address.peer && is_saved(true),
            };
            if group.nodes.is_empty() && !is_accounted_for {
                unknown.push(place);
            }
        }
        self.report_unknown(&groups, &unknown, &lapses, is_complete)?;

        let mut lanes = self.lanes_of_groups(&groups, &address.ports, is_complete)?;
        let idle_ports = self.settle_lapses(&mut lapses, &mut lanes, address.peer)?;
        if lanes.is_empty() && idle_ports.is_empty() && self.absent.is_empty() {
            fail!(
                NoLink,
                "'{}' has no cabled port",
                Escaped(&names.whole.names()[0])
            );
        }
        Ok((lanes, idle_ports))
    }

    pub(super) fn node_of(&self, found: Charted) -> (Map<'_>, &Node) {
        let map = self.charts[found.chart].map();
        (map, &map.nodes()[found.node])
    }

    pub(super) fn guid_of(&self, found: Charted) -> Guid {
        self.node_of(found).1.info().node_guid()
    }

    pub(super) fn name_of(&self, found: Charted) -> &[u8] {
        let node = self.node_of(found).1;
        (self.fabric.settings.names).name(node.info(), node.description())
    }

    /// Walks each fabric once. Gives every node, and whether nothing was left unseen.
    fn walk_for_names(&mut self, names: &Names) -> Fallible<(Vec<Charted>, bool)> {
        let mut options = Options::new();
        if self.purpose.needs_all() {
            // This shows a port whose link is to a fabric that no local port reaches.
            options.detail = Detail::AllPorts;
        }
        let (mut all, mut is_complete, mut may_want_key) = (Vec::new(), true, false);
        let mut first_failure: Option<Failure> = None;
        let (word, mut unwalked) = (&names.whole.names()[0], Vec::new());
        for carrier in self.rail_carriers(word)? {
            if self.charted(carrier.via).is_some() {
                continue;
            }
            let walked = self
                .link_hindrance(carrier.via, false)
                .and_then(|()| self.chart(carrier.via, options));
            match walked {
                Ok(chart) => {
                    let map = self.charts[chart].map();
                    let has_gap = !map.is_complete();
                    all.extend((0..map.nodes().len()).map(|node| Charted {
                        carrier,
                        chart,
                        node,
                    }));
                    is_complete &= !has_gap;
                    may_want_key |= has_gap && self.fabric.withholds_key(carrier.via);
                }
                Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                Err(failure) => {
                    if failure.kind != Kind::NoLink && self.fabric.host.has_link(carrier.via) {
                        unwalked.push((carrier.via, failure.message.clone()));
                    }
                    first_failure.get_or_insert(failure);
                }
            }
        }
        for (port, why) in unwalked {
            // A later walk may have found the port, and so its fabric.
            if self.charted(port).is_none() {
                is_complete = false;
                let fabric = text!("the fabric on {}", self.fabric.host.name(port));
                self.coverage.miss(fabric, why);
            }
        }
        if may_want_key && self.purpose.writes() {
            return Err(self.behind_a_key(word)?);
        }
        match first_failure {
            Some(failure) if self.charts.is_empty() => Err(failure),
            _ => Ok((all, is_complete)),
        }
    }

    /// The ways onto the fabrics that rails lead to. A card with no device may lead to one more.
    fn rail_carriers(&mut self, name: &[u8]) -> Fallible<Vec<Carrier>> {
        let rails = self.fabric.host.rails(self.via)?;
        for card in rails.dead {
            self.coverage
                .miss(text!("any fabric on {}", &card.address.0), card.why);
        }
        let mut carriers = self.fabric.carriers(self.via)?;
        carriers.retain(|carrier| rails.ports.contains(&carrier.port));
        if carriers.is_empty() {
            fail!(
                NotFound,
                "no rail leads to a fabric that '{}' could be on; see ibps list",
                Escaped(name)
            );
        }
        Ok(carriers)
    }

    /// Whether any node has one of the names, now or in the baseline.
    fn is_known(&self, names: &NameSet, all: &[Charted]) -> bool {
        let settings = self.fabric.settings;
        let mut saved = (settings.baseline.iter()).flat_map(|it| it.named_nodes(&settings.names));
        all.iter().any(|&node| names.has(self.name_of(node)))
            || saved.any(|(_, name)| names.has(name))
    }

    /// A group for each name, in the order of the set.
    fn namesakes(&self, all: &[Charted]) -> Vec<Namesakes> {
        let group = |name: &Vec<u8>| Namesakes {
            name: Text::of(Escaped(name)),
            nodes: Vec::new(),
        };
        let mut groups: Vec<_> = self.names.names().iter().map(group).collect();
        for &node in all {
            for place in self.names.places(self.name_of(node)) {
                groups[place].nodes.push(node);
            }
        }
        for group in &mut groups {
            // By name, and not by who answered first.
            group.nodes.sort_unstable_by(|&one, &other| {
                let by_name = node_name::compare(self.name_of(one), self.name_of(other));
                by_name.then((one.chart, one.node).cmp(&(other.chart, other.node)))
            });
        }
        groups
    }

    /// Names that are not there stop every command but a check, which fails them.
    fn report_unknown(
        &mut self,
        groups: &[Namesakes],
        unknown: &[usize],
        lapses: &[Lapse],
        is_complete: bool,
    ) -> Fallible {
        let names: Vec<_> = unknown
            .iter()
            .map(|&place| groups[place].name.clone())
            .collect();
        if names.is_empty() {
            return Ok(());
        }
        if self.purpose.judges() && groups.len() > 1 {
            self.note_absent_names(&names, "no node of that name was found");
            return Ok(());
        }
        let names = fold_texts(&names);
        let mut failure = match is_complete {
            true => failure!(
                NotFound,
                "no node is named '{}'. One that has no link cannot be seen",
                names
            ),
            false => failure!(
                Incomplete,
                "no node named '{}' was found, by an incomplete walk",
                names
            ),
        };
        if let Some(lapse) = lapses.iter().find(|lapse| unknown.contains(&lapse.name)) {
            put!(failure.message, "\n{}: {}", &lapse.label, &lapse.why);
        }
        Err(failure)
    }

    fn lanes_of_groups(
        &mut self,
        groups: &[Namesakes],
        ports: &Ports,
        is_complete: bool,
    ) -> Fallible<Vec<Lane>> {
        // A node may have two of the names.
        let mut nodes: Vec<Charted> = Vec::new();
        for &found in groups.iter().flat_map(|group| &group.nodes) {
            if !(nodes.iter()).any(|other| (other.chart, other.node) == (found.chart, found.node)) {
                nodes.push(found);
            }
        }
        let mut lanes = Vec::new();
        // A port is best reached by its own cable, which may be on any of the fabrics.
        self.add_ports(&mut lanes, &nodes, ports, true)?;
        if !matches!(ports, Ports::Unsaid) {
            self.add_ports(&mut lanes, &nodes, ports, false)?;
        } else if self.purpose.judges() && self.stage == SearchStage::Target {
            self.add_linkless_ports(&mut lanes, &nodes);
        }
        self.note_missed(groups, &lanes, ports, is_complete);
        Ok(lanes)
    }

    /// The failure of a change by a name that may be behind a switch which was not sent the key.
    fn behind_a_key(&mut self, name: &[u8]) -> Fallible<Failure> {
        let (host, mut choices) = (&mut self.fabric.host, Text::new());
        for port in host.whole_ports(self.via, self.via.port)? {
            if host.has_link(port) && host.foreign_kind(port).is_none() {
                put!(
                    choices,
                    "\n  -C {} -P {}",
                    host.shown_name(port.device),
                    port.number
                );
            }
        }
        Ok(failure!(
            Ambiguous,
            "the target is ambiguous: '{}' may be behind a node that wants the key, which goes only where it is chosen. Add one of:{}",
            Escaped(name),
            choices
        ))
    }

    /// Several adapters of one name are one host's. A switch must be the only node of its name.
    fn check_namesakes(&self, group: &Namesakes, ports: &Ports, is_complete: bool) -> Fallible {
        let (name, writes) = (&group.name, self.purpose.writes());
        let (mut switch, mut has_twin) = (None, false);
        // An adapter is found on each fabric that it has a cable to.
        let (mut guids, mut descriptions) = (Vec::new(), Vec::new());
        for &found in &group.nodes {
            let ((map, node), guid) = (self.node_of(found), self.guid_of(found));
            let last = node.info().num_ports();
            if ports.highest() > last {
                fail!(
                    NotFound,
                    "'{}' has no port {}: its last is {}",
                    name,
                    ports.highest(),
                    last
                );
            }
            switch = switch.or(node.is_switch().then_some(guid));
            has_twin |= matches!(map.find(guid), Found::Duplicated(_));
            if !guids.contains(&guid) {
                guids.push(guid);
                // A name map may give all of a host's adapters one name.
                let description = node.description().text();
                descriptions.extend((self.name_of(found) == description).then_some(description));
            }
        }
        if let Some(guid) = switch.filter(|_| !is_complete && writes) {
            fail!(
                Ambiguous,
                "the walk was incomplete, so another switch may be named '{}'. Give its GUID to -G. The one that was found is {}",
                name,
                guid
            );
        }
        if has_twin && writes {
            return Err(twins());
        }
        if (switch.is_some() && group.nodes.len() > 1)
            || (guids.len() > 1 && descriptions.iter().any(|it| node_name::is_localhost(it)))
            || (writes && node_name::has_repeats(descriptions))
        {
            let mut failure = failure!(
                Ambiguous,
                "several nodes are named '{}'. Give one to -G:",
                name
            );
            guids
                .iter()
                .for_each(|&guid| put!(failure.message, " {}", guid));
            return Err(failure);
        }
        if switch.is_some() && matches!(ports, Ports::Unsaid) {
            fail!(
                Refused,
                "'{}' is a switch: add its ports, as in 12, 1-8 or all",
                name
            );
        }
        Ok(())
    }

    /// Adds the ports that their charts reach directly or, without `direct`, the rest.
    fn add_ports(
        &mut self,
        lanes: &mut Vec<Lane>,
        nodes: &[Charted],
        ports: &Ports,
        direct: bool,
    ) -> Fallible {
        for &found in nodes {
            let (map, node) = self.node_of(found);
            let guid = node.info().node_guid();
            let mut wanted = Vec::new();
            for port in map.ports(node) {
                let is_spare = matches!(ports, Ports::All)
                    && self.purpose.judges()
                    && !port.is_up()
                    && self.has_saved_cable(Socket::new(guid, port.number())) == Some(false);
                if ports.contains(port.number())
                    && !is_spare
                    && (node.is_switch() || map.peer(port).is_some()) == direct
                {
                    wanted.extend(
                        map.path_to_port(node, port)
                            .map(|path| (port.number(), path)),
                    );
                }
            }
            for (number, path) in wanted {
                let mut lane = match self.local_guid(guid, number)?.pop() {
                    Some(local) => local,
                    None => self.lane(found.carrier, &Route::Directed(path), number),
                };
                lane.expected = Some(guid);

                let is_same = |other: &Lane| {
                    other.expected == lane.expected && other.number() == lane.number()
                };
                match lanes.iter().find(|other| is_same(other)) {
                    None => lanes.push(lane),
                    // One port cannot be cabled to two fabrics.
                    Some(_) if direct && self.purpose.writes() && !lane.is_local() => {
                        return Err(twins());
                    }
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }
}

pub(super) fn twins() -> Failure {
    failure!(
        Ambiguous,
        "a node of that name has a duplicate GUID. Address it with -D"
    )
}

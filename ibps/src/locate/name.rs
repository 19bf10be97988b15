//! Finding nodes by name. A name comes from the node itself, so every fabric is walked to its end.

use mad_core::route::Route;
use mad_core::types::PhysicalState;
use mad_core::walk::{Detail, Found, Map, Node, Options};

use super::{Absent, Lane, Locator};
use crate::args::Ports;
use crate::base::failure::{Failure, Kind, Outcome, fail, failure};
use crate::base::text::{Escaped, Text, put, text};
use crate::host::Carrier;

/// Whether `name` is the description or its first word, in any letter case.
fn is_named(description: &[u8], name: &[u8]) -> bool {
    is_same_text(description, name) || is_same_text(first_word(description), name)
}

/// The one way in which descriptions are compared, with a name or with each other.
fn is_same_text(a: &[u8], b: &[u8]) -> bool {
    a.trim_ascii().eq_ignore_ascii_case(b.trim_ascii())
}

fn first_word(description: &[u8]) -> &[u8] {
    let mut words = description.trim_ascii().split(u8::is_ascii_whitespace);
    words.next().unwrap_or_default()
}

/// Whether it is what any host says that has not been given a name.
fn is_localhost(description: &[u8]) -> bool {
    let mut labels = first_word(description).split(|&byte| byte == b'.');
    labels
        .next()
        .is_some_and(|host| is_same_text(host, b"localhost"))
}

/// A node with the name, in the chart of this index, which was walked from this carrier.
struct Match {
    carrier: Carrier,
    chart: usize,
    node: usize,
}

impl Locator<'_, '_> {
    pub(super) fn find_name(&mut self, name: &[u8], ports: &Ports) -> Outcome<Vec<Lane>> {
        let matches = self.matches(name)?;
        self.check_matches(name, &matches, ports)?;
        let mut lanes = Vec::new();
        // A port is best reached by its own cable, which may be on any of the fabrics.
        self.add_ports(&mut lanes, &matches, ports, true)?;
        if matches!(ports, Ports::Unsaid) && self.purpose.needs_all() {
            self.note_own_training_ports(&matches);
        }
        match ports {
            Ports::Unsaid if self.purpose.needs_all() && self.has_other_link(&matches, &lanes) => {
                let why = "the walk did not reach all the host's links: it may have more";
                self.coverage
                    .miss(text!("'{}'", Escaped(name)), Text::of(why));
            }
            Ports::Unsaid => {}
            _ => self.add_ports(&mut lanes, &matches, ports, false)?,
        }
        if lanes.is_empty() {
            fail!(NoLink, "'{}' has no cabled port", Escaped(name));
        }
        Ok(lanes)
    }

    /// Whether a node has a link at a port that is not among `lanes`.
    fn has_other_link(&self, matches: &[Match], lanes: &[Lane]) -> bool {
        matches.iter().any(|found| {
            let (map, node) = self.node_of(found);
            let guid = Some(node.info().node_guid());
            let is_among = |number: u8| {
                lanes.iter().any(|lane| {
                    lane.expected == guid && (lane.is_plane_of_target() || lane.number() == number)
                })
            };
            map.ports(node)
                .iter()
                .any(|port| port.is_up() && !is_among(port.number()))
        })
    }

    fn node_of(&self, found: &Match) -> (Map<'_>, &Node) {
        let map = self.charts[found.chart].map();
        (map, &map.nodes()[found.node])
    }

    /// Walks each fabric once. Fails if no node has the name.
    fn matches(&mut self, name: &[u8]) -> Outcome<Vec<Match>> {
        let mut matches = Vec::new();
        let mut options = Options::new();
        if self.purpose.needs_all() {
            // This shows a port whose link is to a fabric that no local port reaches.
            options.detail = Detail::AllPorts;
        }
        let mut is_complete = true;
        let mut first_failure: Option<Failure> = None;
        let mut may_want_key = false;
        let (carriers, mut unwalked) = (self.rail_carriers(name)?, Vec::new());
        for carrier in carriers {
            if self.charted(carrier.via).is_some() {
                continue;
            }
            let walked = self
                .link_hindrance(carrier.via, false)
                .and_then(|()| self.chart(carrier.via, options));
            match walked {
                Ok(chart) => {
                    let (map, names) = (self.charts[chart].map(), &self.fabric.settings.names);
                    is_complete &= map.is_complete();
                    let has_gap = !map.is_complete();
                    for (node, found) in map.nodes().iter().enumerate() {
                        if is_named(names.name(found.info(), found.description()), name) {
                            matches.push(Match {
                                carrier,
                                chart,
                                node,
                            });
                        }
                    }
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
                self.coverage
                    .miss(text!("the fabric on {}", self.fabric.host.name(port)), why);
            }
        }
        if may_want_key && self.purpose.writes() {
            return Err(self.behind_a_key(name)?);
        }
        // A host can have more adapters, where a switch is all that its name means.
        let switch = matches
            .iter()
            .map(|found| self.node_of(found).1)
            .find(|node| node.is_switch())
            .map(|node| node.info().node_guid());
        if switch.is_none() && self.purpose.needs_all() {
            self.note_training_ports(name);
        }
        if !is_complete && switch.is_none() {
            let why = "the walk was incomplete: the host may have more links";
            self.coverage
                .miss(text!("'{}'", Escaped(name)), Text::of(why));
        }
        if let Some(guid) = switch.filter(|_| !is_complete && self.purpose.writes()) {
            fail!(
                Ambiguous,
                "the walk was incomplete, so another switch may be named '{}'. Give its GUID to -G. The one that was found is {}",
                Escaped(name),
                guid
            );
        }
        let name = Escaped(name);
        match first_failure {
            Some(failure) if self.charts.is_empty() => return Err(failure),
            _ if matches.is_empty() && is_complete => {
                fail!(
                    NotFound,
                    "no node is named '{}'. One that has no link cannot be seen",
                    name
                )
            }
            _ if matches.is_empty() => {
                fail!(
                    Incomplete,
                    "no node named '{}' was found, by an incomplete walk",
                    name
                )
            }
            _ if !is_complete => self.fabric.remark(text!(
                "The walk was incomplete, so another node named '{}' could have been missed.",
                name
            )),
            _ => {}
        }
        Ok(matches)
    }

    /// The ways onto the fabrics that rails lead to. A card with no device may lead to one more.
    fn rail_carriers(&mut self, name: &[u8]) -> Outcome<Vec<Carrier>> {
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

    /// A port in Training hears a node that cannot be asked its name, and so may be the host's.
    fn note_training_ports(&mut self, name: &[u8]) {
        for chart in &self.charts {
            let map = chart.map();
            for node in map.nodes().iter().filter(|node| node.is_switch()) {
                for port in ports_in_training(&map, node) {
                    let why = text!(
                        "in Training, on a cable that may lead to '{}'",
                        Escaped(name)
                    );
                    self.coverage.miss(port, why);
                }
            }
        }
    }

    /// A host's own port in Training has a cable, and so is meant, though no walk crosses it.
    fn note_own_training_ports(&mut self, matches: &[Match]) {
        for found in matches {
            let (map, node) = self.node_of(found);
            for label in ports_in_training(&map, node) {
                let why = text!("it is in Training");
                if self.purpose.writes() {
                    self.coverage.miss(label, why);
                } else if self.absent.iter().all(|known| known.label != label) {
                    self.absent.push(Absent { label, why });
                }
            }
        }
    }

    /// The failure of a change by a name that may be behind a switch which was not sent the key.
    fn behind_a_key(&mut self, name: &[u8]) -> Outcome<Failure> {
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
    fn check_matches(&self, name: &[u8], matches: &[Match], ports: &Ports) -> Outcome {
        let (mut has_switch, mut has_twin, mut guids) = (false, false, Text::new());
        let (names, mut is_shared, mut is_unnamed) = (&self.fabric.settings.names, false, false);
        for found in matches {
            let (map, node) = self.node_of(found);
            let info = node.info();
            if ports.highest() > info.num_ports() {
                fail!(
                    NotFound,
                    "'{}' has no port {}: its last is {}",
                    Escaped(name),
                    ports.highest(),
                    info.num_ports()
                );
            }
            has_switch |= node.is_switch();
            has_twin |= matches!(map.find(info.node_guid()), Found::Duplicated(_));
            // Adapters that were never named share their firmware's description, across hosts.
            let description = node.description().text();
            if names.name(info, node.description()) == description {
                let nodes = matches.iter().map(|other| self.node_of(other).1);
                let mut others = nodes.filter(|other| other.info().node_guid() != info.node_guid());
                is_unnamed |= is_localhost(description) && others.clone().next().is_some();
                is_shared |=
                    others.any(|other| is_same_text(other.description().text(), description));
            }
            put!(guids, " {}", info.node_guid());
        }
        if has_twin && self.purpose.writes() {
            return Err(twins());
        }
        if (has_switch && matches.len() > 1) || is_unnamed || (is_shared && self.purpose.writes()) {
            fail!(
                Ambiguous,
                "several nodes are named '{}'. Give one to -G:{}",
                Escaped(name),
                guids
            );
        }
        if has_switch && matches!(ports, Ports::Unsaid) {
            fail!(
                Refused,
                "'{}' is a switch: add its ports, as in 12, 1-8 or all",
                Escaped(name)
            );
        }
        Ok(())
    }

    /// Adds the ports that their charts reach directly or, without `direct`, the rest.
    fn add_ports(
        &mut self,
        lanes: &mut Vec<Lane>,
        matches: &[Match],
        ports: &Ports,
        direct: bool,
    ) -> Outcome {
        for found in matches {
            let (map, node) = self.node_of(found);
            let guid = node.info().node_guid();
            let mut wanted = Vec::new();
            for port in map.ports(node) {
                if ports.contains(port.number())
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

fn ports_in_training(map: &Map<'_>, node: &Node) -> Vec<Text> {
    let ports = map
        .ports(node)
        .iter()
        .filter(|port| port.physical_state() == PhysicalState::TRAINING);
    ports
        .map(|port| text!("{} port {}", node.info().node_guid(), port.number()))
        .collect()
}

fn twins() -> Failure {
    failure!(
        Ambiguous,
        "a node of that name has a duplicate GUID. Address it with -D"
    )
}

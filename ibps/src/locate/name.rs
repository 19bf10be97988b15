//! Finding nodes by name. A name comes from the node itself, so every fabric is walked to its end.

use mad_core::route::Route;
use mad_core::walk::{Detail, Found, Map, Node, Options};

use super::{Lane, Locator};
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
        match ports {
            Ports::Unsaid if self.purpose.writes() && self.has_other_link(&matches, &lanes) => {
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
        if self.purpose.writes() {
            // This shows a port whose link is to a fabric that no local port reaches.
            options.detail = Detail::AllPorts;
        }
        let mut is_complete = true;
        let mut first_failure: Option<Failure> = None;
        let mut may_want_key = false;
        for carrier in self.fabric.carriers(self.via)? {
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
                    is_complete &= matches!(failure.kind, Kind::NoLink | Kind::Unusable);
                    first_failure.get_or_insert(failure);
                }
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

fn twins() -> Failure {
    failure!(
        Ambiguous,
        "a node of that name has a duplicate GUID. Address it with -D"
    )
}

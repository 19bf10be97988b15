//! Finding nodes by name. A name comes from the node itself, so every fabric is walked to its end.

use mad_core::route::Route;
use mad_core::walk::{Detail, Found, Map, Node, Options};

use super::{Locator, Spot, Spots};
use crate::args::Ports;
use crate::base::failure::{Failure, Kind, Outcome, fail, failure};
use crate::base::text::{Escaped, Text, put, text};
use crate::host::Carrier;

/// Whether `name` is the description or its first word, in any letter case.
fn is_named(description: &[u8], name: &[u8]) -> bool {
    let description = description.trim_ascii();
    let first_word = description.split(u8::is_ascii_whitespace).next();
    description.eq_ignore_ascii_case(name)
        || first_word.is_some_and(|word| word.eq_ignore_ascii_case(name))
}

/// A node with the name, in the chart of this index, which was walked from this carrier.
struct Match {
    carrier: Carrier,
    chart: usize,
    node: usize,
}

impl Locator<'_, '_> {
    pub(super) fn find_name(&mut self, name: &[u8], ports: &Ports) -> Outcome<Spots> {
        let matches = self.matches(name)?;
        self.check_matches(name, &matches, ports)?;
        let mut spots = Spots::new();
        // A port is best reached by its own cable, which may be on any of the fabrics.
        self.add_ports(&mut spots, &matches, ports, true)?;
        match ports {
            Ports::Unsaid => {
                self.may_have_missed |= self.is_change && self.has_other_link(&matches, &spots)
            }
            _ => self.add_ports(&mut spots, &matches, ports, false)?,
        }
        if spots.is_empty() {
            fail!(NoLink, "'{}' has no cabled port", Escaped(name));
        }
        Ok(spots)
    }

    /// Whether a node has a link at a port that is not among `spots`.
    fn has_other_link(&self, matches: &[Match], spots: &Spots) -> bool {
        matches.iter().any(|found| {
            let (map, node) = self.node_of(found);
            let guid = Some(node.info().node_guid());
            let is_among = |number: u8| {
                spots.iter().any(|spot| {
                    spot.expected == guid && (spot.is_plane_of_target() || spot.number() == number)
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
        if self.is_change {
            // This shows a port whose link is to a fabric that no local port reaches.
            options.detail = Detail::AllPorts;
        }
        let mut is_complete = true;
        let mut first_failure: Option<Failure> = None;
        for &carrier in &self.fabric.host.carriers(self.via, self.via.port)? {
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
                    for (node, found) in map.nodes().iter().enumerate() {
                        if is_named(names.name(found.info(), found.description()), name) {
                            matches.push(Match {
                                carrier,
                                chart,
                                node,
                            });
                        }
                    }
                }
                Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                Err(failure) => {
                    is_complete &= matches!(failure.kind, Kind::NoLink | Kind::Unusable);
                    first_failure.get_or_insert(failure);
                }
            }
        }
        // A host can have more adapters, where a switch is all that its name means.
        let switch = matches
            .iter()
            .map(|found| self.node_of(found).1)
            .find(|node| node.is_switch())
            .map(|node| node.info().node_guid());
        self.may_have_missed = !is_complete && switch.is_none();
        if let Some(guid) = switch.filter(|_| !is_complete && self.is_change) {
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

    /// Several adapters of one name are one host's. A switch must be the only node of its name.
    fn check_matches(&self, name: &[u8], matches: &[Match], ports: &Ports) -> Outcome {
        let (mut has_switch, mut has_twin, mut guids) = (false, false, Text::new());
        let (names, mut is_shared) = (&self.fabric.settings.names, false);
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
            let is_own_name = names.name(info, node.description()) == node.description().text();
            is_shared |= is_own_name
                && matches.iter().any(|other| {
                    let other = self.node_of(other).1;
                    other.info().node_guid() != info.node_guid()
                        && other.description() == node.description()
                });
            put!(guids, " {}", info.node_guid());
        }
        if has_twin && self.is_change {
            return Err(twins());
        }
        if (has_switch && matches.len() > 1) || (is_shared && self.is_change) {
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
        spots: &mut Spots,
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
                let mut spot = match self.local_guid(guid, number)?.pop() {
                    Some(local) => local,
                    None => self.spot(found.carrier, &Route::Directed(path), number),
                };
                spot.expected = Some(guid);

                let is_same = |other: &Spot| {
                    other.expected == spot.expected && other.number() == spot.number()
                };
                match spots.iter().find(|other| is_same(other)) {
                    None => spots.push(spot),
                    // One port cannot be cabled to two fabrics.
                    Some(_) if direct && self.is_change && !spot.is_local() => return Err(twins()),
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

//! Which ports an address means, worked out from the truth of the model and not by asking.

use super::command::number;
use crate::support::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Lid,
    Path,
    Guid,
    Name,
    /// `all`, a device, one of its ports, or an interface.
    Local,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Target {
    pub(super) kind: Kind,
    pub(super) key: u64,
    pub(super) device: Option<String>,
    pub(super) local_port: Option<u8>,
    pub(super) is_peer: bool,
    pub(super) destination: String,
    /// `None` is the default, and an empty list is `all`.
    numbers: Option<Vec<u8>>,
}

/// A local port through which SMPs can leave, if it can be opened. A plane is one.
#[derive(Clone, Debug)]
pub(super) struct Exit {
    pub(super) port: PortId,
    /// Each device that it is a port of, with its number there.
    pub(super) names: Vec<(String, u8)>,
    pub(super) interface: Option<String>,
    pub(super) opens: bool,
    /// Whether `all` means it, which a function that manages NVLink is not.
    pub(super) is_rail: bool,
}

/// What an address means at one moment.
#[derive(Clone, Debug, Default)]
pub(super) struct Meaning {
    /// The ports that it means, in each of the ways that it can be understood.
    pub(super) readings: Vec<Vec<PortId>>,
    /// A local port with a link that cannot be asked what the address means through it.
    pub(super) unasked: Option<PortId>,
    /// For a name or a peer, the end ports that a walk can find.
    pub(super) in_sight: Vec<PortId>,
}

pub(super) fn exits(host: &Host) -> Vec<Exit> {
    let mut exits = Vec::new();
    for device in host.devices.iter().filter(|device| host.is_present(device)) {
        for local in device.ports.iter().filter(|port| port.smi == Smi::Works) {
            let own = (device.name.clone(), local.port.number);
            let parent = device.parent.clone().map(|parent| (parent, 1));
            let shown = parent.as_ref().unwrap_or(&own);
            let mut interfaces = host.interfaces.iter();
            let interface = interfaces.find(|i| (&i.device, i.port) == (&shown.0, shown.1));
            exits.push(Exit {
                port: local.port,
                interface: interface.map(|interface| interface.name.clone()),
                names: parent.into_iter().chain([own]).collect(),
                opens: host.is_root && local.open_error.is_none(),
                is_rail: device.function == Function::Physical,
            });
        }
    }
    exits
}

/// Whether the port's node gives no answer at all to a request with that key.
pub(super) fn ignores(fabric: &Fabric, port: PortId, key: u64) -> bool {
    let end = &fabric[fabric.end_port(port)];
    ![0, key].contains(&end.get(M_KEY)) && end.get(M_KEY_PROTECT_BITS) >= 2
}

/// Whether links join two end ports, through none but those that are open.
pub(super) fn is_joined(
    fabric: &Fabric,
    from: PortId,
    goal: PortId,
    is_open: impl Fn(PortId) -> bool,
) -> bool {
    let (mut found, mut unvisited) = (vec![from], vec![from]);
    while let Some(end) = unvisited.pop() {
        let links = (fabric.ports()).filter(|&p| fabric.end_port(p) == end && fabric[p].is_up());
        for far in links.filter_map(|port| Some(fabric.end_port(fabric[port].peer()?))) {
            if is_open(far) && !found.contains(&far) {
                found.push(far);
                unvisited.push(far);
            }
        }
    }
    found.contains(&goal)
}

impl Target {
    pub(super) fn take_operands(&mut self, operands: &[&str]) -> Option<()> {
        let (destination, ports) = match *operands {
            [] => ("all", None),
            [word] => match word.split_once('/') {
                Some((device, ports)) => (device, Some(ports)),
                None => (word, None),
            },
            [destination, ports] => (destination, Some(ports)),
            _ => return None,
        };
        self.destination = destination.into();
        if self.kind == Kind::Lid && number(destination).is_none() {
            self.kind = Kind::Local;
        }
        let Some(ports) = ports else { return Some(()) };
        let numbers = self.numbers.insert(Vec::new());
        for range in ports.split(',').filter(|_| ports != "all") {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            numbers.extend(first.parse::<u8>().ok()?..=last.parse().ok()?);
        }
        Some(())
    }

    /// Whether it is a LID or a path, which can mean another node on each fabric, or tomorrow.
    pub(super) fn is_relative(&self) -> bool {
        matches!(self.kind, Kind::Lid | Kind::Path)
    }

    /// Whether it is a name or a peer, which is only what links and keys let ibps see of it.
    pub(super) fn is_by_sight(&self) -> bool {
        self.kind == Kind::Name || self.is_peer
    }

    /// One for each port that is named, one for each peer, and for a list one to find the node.
    pub(super) fn most_surveys(&self, ports: u8) -> u32 {
        let named = match self.numbers.as_deref() {
            None => 1,
            Some([]) => ports.into(),
            Some(numbers) => numbers.len() as u32,
        };
        (named << u32::from(self.is_peer)) + u32::from(named > 1)
    }

    /// Whether `-C` and `-P` let requests leave by this port.
    fn permits(&self, exit: &Exit) -> bool {
        exit.names.iter().any(|(device, number)| {
            self.device.as_ref().is_none_or(|wanted| wanted == device)
                && self.local_port.is_none_or(|wanted| wanted == *number)
        })
    }

    /// The local ports that `-C`, `-P` and a path's first hop leave, and those that it names itself.
    pub(super) fn choices(&self, fabric: &Fabric, exits: &[Exit]) -> [Vec<PortId>; 2] {
        let first_hop = self.destination.split(',').nth(1);
        let is_first_hop =
            |port: &PortId| first_hop.is_none_or(|hop| hop.parse() == Ok(port.number));
        let permitted = exits.iter().filter(|exit| self.permits(exit));
        let permitted = permitted.map(|exit| exit.port).filter(is_first_hop);

        let near = Self {
            is_peer: false,
            ..self.clone()
        };
        let mut named = near.meaning(fabric, exits).readings.concat();
        // A LID that leads across the fabric to an adapter which `-C` leaves out names no local port.
        let is_own = |exit: &Exit| {
            let is_on_device = |(name, _): &(String, u8)| Some(name) == self.device.as_ref();
            self.kind != Kind::Lid || self.device.is_none() || exit.names.iter().any(is_on_device)
        };
        let is_local =
            |port: &PortId| (exits.iter()).any(|exit| exit.port == *port && is_own(exit));
        named.retain(|port| first_hop.is_none() && is_local(port));
        [permitted.collect(), named]
    }

    pub(super) fn meaning(&self, fabric: &Fabric, exits: &[Exit]) -> Meaning {
        let is_local = |port: PortId| exits.iter().any(|exit| exit.port == port);
        // A name is looked for on the rails, unless the user chose another port.
        let is_used =
            |exit: &Exit| exit.is_rail || self.kind != Kind::Name || self.device.is_some();
        let exits: Vec<_> = exits
            .iter()
            .filter(|exit| self.permits(exit) && is_used(exit))
            .collect();
        let mut meaning = Meaning::default();
        if self.is_by_sight() {
            meaning.in_sight = exits
                .iter()
                .flat_map(|exit| fabric.subnet(exit.port))
                .collect();
        }
        match self.kind {
            Kind::Local => meaning.readings.push(self.local_ports(&exits)),
            Kind::Guid => meaning.readings.extend(self.by_guid(fabric)),
            Kind::Name => meaning.readings = self.by_name(fabric, &meaning.in_sight),
            Kind::Lid | Kind::Path => {
                for exit in exits {
                    self.add_meaning_through(exit, fabric, &mut meaning);
                }
            }
        }
        for ports in &mut meaning.readings {
            if self.is_peer {
                // A remote multi-plane port is one cable, with a peer in each plane.
                let planes = |&port: &PortId| {
                    if is_local(port) {
                        vec![port]
                    } else {
                        fabric.planes_of(port)
                    }
                };
                *ports = ports
                    .iter()
                    .flat_map(planes)
                    .filter_map(|p| fabric[p].peer())
                    .collect();
            }
            ports.sort();
            ports.dedup();
        }
        meaning.readings.sort();
        meaning.readings.dedup();
        meaning
    }

    fn local_ports(&self, exits: &[&Exit]) -> Vec<PortId> {
        let word = self.destination.as_str();
        let is_meant = |exit: &&&Exit| {
            let has = |n| {
                self.numbers
                    .as_ref()
                    .is_none_or(|all| all.is_empty() || all.contains(&n))
            };
            let names = |(device, n): &(String, u8)| word == device && has(*n);
            word == "all" && exit.is_rail
                || exit.interface.as_deref() == Some(word)
                || exit.names.iter().any(names)
        };
        exits
            .iter()
            .filter(is_meant)
            .map(|exit| exit.port)
            .collect()
    }

    /// The ports that PORTS names on a node that is entered by `arrival`.
    fn ports_at(&self, fabric: &Fabric, arrival: PortId) -> Vec<PortId> {
        let (id, node) = (arrival.node, &fabric[arrival.node]);
        let all = (1..=node.port_count()).map(|number| id.port(number));
        let named = |&number: &u8| match number {
            0 if !node.is_switch() => arrival,
            _ => id.port(number),
        };
        match self.numbers.as_deref() {
            None if self.kind != Kind::Name => vec![fabric.end_port(arrival)],
            None => all.filter(|&port| fabric[port].peer().is_some()).collect(),
            Some([]) => all.collect(),
            // A port that the node lacks stands for the node, so that the address is still taken.
            Some(numbers) if numbers.iter().any(|&n| n > node.port_count()) => {
                let real = numbers.iter().filter(|&&n| n <= node.port_count());
                real.map(named).chain([id.port(0)]).collect()
            }
            Some(numbers) => numbers.iter().map(named).collect(),
        }
    }

    fn by_guid(&self, fabric: &Fabric) -> Option<Vec<PortId>> {
        let guid = number(&self.destination)?;
        let mut ports = fabric.ports();
        let holder = ports.find(|&p| fabric[p].guid == guid || fabric[p.node].guid == guid)?;
        Some(self.ports_at(fabric, holder))
    }

    /// All adapters of that name are one reading, and each switch is another.
    fn by_name(&self, fabric: &Fabric, ends: &[PortId]) -> Vec<Vec<PortId>> {
        let (mut readings, mut adapters) = (Vec::new(), Vec::new());
        for &end in ends {
            let node = &fabric[end.node];
            let first_word = node.description.split(|&byte| byte == b' ').next();
            if !first_word
                .is_some_and(|word| word.eq_ignore_ascii_case(self.destination.as_bytes()))
            {
                continue;
            }
            if node.is_switch() {
                readings.push(self.ports_at(fabric, end));
            } else {
                adapters.extend(self.ports_at(fabric, end));
            }
        }
        readings.extend((!adapters.is_empty()).then_some(adapters));
        readings
    }

    fn add_meaning_through(&self, exit: &Exit, fabric: &Fabric, meaning: &mut Meaning) {
        let from = exit.port;
        let hops = self.destination.split(',').skip(1);
        let hops: Vec<u8> = hops.filter_map(|hop| hop.parse().ok()).collect();
        let lid = number(&self.destination).unwrap_or(0) as u16;
        // A multi-plane port has the LID of any of its planes, even if one was given another.
        let holds_lid = (fabric.planes_of(from).iter()).any(|&plane| fabric[plane].holds(lid));
        let is_heard = |&arrival: &PortId| !ignores(fabric, arrival, self.key);
        let arrival = match (self.kind, hops.first()) {
            (Kind::Path, None) => {
                // Only a device that has all the ports can be meant.
                let last = self.numbers.iter().flatten().max();
                if last.is_some_and(|&last| last > fabric[from.node].port_count()) {
                    return;
                }
                Some(from)
            }
            (Kind::Path, Some(&first)) if first != from.number => return,
            (Kind::Path, _) => fabric.end_of_path(from, &hops).filter(is_heard),
            _ if holds_lid => Some(from),
            // From NDR on, a port also follows the tables by directed route, which needs no way back.
            _ => (fabric.end_of_lid(from, lid))
                .filter(|&(arrival, returns)| {
                    let (goal, is_open) = (fabric.end_port(arrival), |end| is_heard(&end));
                    returns
                        || fabric[from].supported_speeds() >= Speed::Ndr.bit()
                            && is_joined(fabric, from, goal, is_open)
                })
                .map(|(arrival, _)| arrival)
                .filter(is_heard),
        };
        // Sysfs shows what a local address means.
        let is_own = self.kind == Kind::Lid && holds_lid || self.destination == "0";
        let is_mute = arrival.is_none() && ignores(fabric, from, self.key);
        // Without a LID of its own, a port cannot use one, and sysfs says so.
        let can_send = self.kind == Kind::Path || fabric[from].lid() != 0;
        if fabric[from].is_up() && can_send && !is_own && (!exit.opens || is_mute) {
            meaning.unasked = Some(from);
        }
        (meaning.readings).extend(arrival.map(|arrival| self.ports_at(fabric, arrival)));
    }
}

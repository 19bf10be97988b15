//! The lines of a scene that build its world. A PORT is a node's label and a number: `sw0/3`.
//!
//! | Line | Does |
//! |---|---|
//! | `host NAME` | Begins with a [recorded host](scenes::recorded). A label is then a name: `gpu02.mlx5_0` |
//! | `Switch LABEL GUID PORTS SPEED NAME` | Adds a node. So do `Adapter` and `Router` |
//! | `planes LABEL GUID COUNT Coupled NAME` | Adds a multi-plane adapter |
//! | `quirk LABEL WHAT` | Gives it one of the model's [`Quirks`] |
//! | `counters LABEL WHAT` | The same for its [`Performance`] agent |
//! | `attach LABEL DEVICE [SMI-DEVICE]` | Makes it an adapter of this host |
//! | `interface NAME DEVICE NUMBER`, `roce DEVICE`, `virtual-function DEVICE` | Adds one to this host |
//! | `unprivileged`, `driver DEVICE Unbound`, `pcie DEVICE GENERATION LANES` | Takes something from this host |
//! | `cable PORT PORT` | Joins them |
//! | `carries PORT SPEEDS MS [steps-down]` | Says what that cable carries, and how long it trains |
//! | `lid PORT N`, `lmc PORT N`, `key PORT KEY LEVEL`, `speeds PORT SPEEDS`, `widths PORT MASK` | Sets a value |
//! | `disable PORT`, `retrain PORT`, `pull PORT`, `stuck PORT` | Takes a link down |
//! | `sm PORT [Dead] [drops-node-records]` | Starts a subnet manager, which sweeps at once |
//! | `reverts PORT`, `sm-hangs PORT` | Makes that manager put speeds back, or do nothing |
//! | `settle` | Lets time pass until nothing more happens |
//! | `errors` | Gives every port errors of every kind |
//! | `move-to LABEL` | Goes on at the host that has this adapter, and no other |
//! | `swap PORT PORT` | Swaps the far ends of two cables, if each local port then reaches what it did |

use std::collections::BTreeSet;

use super::counts;
use super::target::exits;
use super::words::Words;
use crate::support::*;

/// The fields of PortInfo that a node may ignore.
pub(super) const IGNORABLE: [wire::Field; 4] = [
    LINK_SPEED_ENABLED,
    LINK_WIDTH_ENABLED,
    NEIGHBOR_MTU,
    PORT_PHYSICAL_STATE,
];

/// A host and its fabric, with the scene that has led to them.
pub(crate) struct Stage {
    pub(super) host: Host,
    pub(super) scene: Vec<String>,
    /// What the scene calls each node. Unlike its index, this outlasts the removal of others.
    labels: Vec<String>,
}

impl Stage {
    pub(super) fn new() -> Self {
        Self {
            host: Host::new(Fabric::new()),
            scene: Vec::new(),
            labels: Vec::new(),
        }
    }

    /// Adds a line to the scene, and does as it says.
    pub(super) fn set(&mut self, line: String) {
        assert!(self.apply(&line).is_some(), "a bad line: {line}");
        self.scene.push(line);
    }

    pub(super) fn label(&self, node: NodeId) -> &str {
        &self.labels[node.0]
    }

    pub(super) fn name(&self, port: PortId) -> String {
        format!("{}/{}", self.label(port.node), port.number)
    }

    pub(super) fn node(&self, label: &str) -> Option<NodeId> {
        self.labels.iter().position(|l| l == label).map(NodeId)
    }

    pub(super) fn port(&self, name: &str) -> Option<PortId> {
        let (label, number) = name.split_once('/')?;
        let (node, number) = (self.node(label)?, number.parse().ok()?);
        let exists = self.host.fabric[node].port_numbers().contains(&number);
        exists.then(|| node.port(number))
    }

    /// Gives `None` for a line that is malformed, or is about something that is not there.
    pub(super) fn apply(&mut self, line: &str) -> Option<()> {
        let words = &mut Words::of(line);
        match words.word()? {
            "settle" => self.host.fabric.settle(),
            "host" => {
                let name = words.word()?;
                let (_, make) = scenes::recorded::HEALTHY
                    .iter()
                    .find(|scene| scene.0 == name)?;
                self.host = make();
            }
            "unprivileged" => self.host.is_root = false,
            verb @ ("driver" | "pcie") => {
                let name = words.word()?;
                let devices = self.host.devices.iter_mut();
                // An SMI device is on its parent's PCI function.
                let own = devices.filter(|d| d.parent.as_deref().unwrap_or(&d.name) == name);
                let rest = words.rest();
                for Device { pci, .. } in own {
                    let words = &mut Words::of(rest);
                    match verb {
                        "driver" => {
                            pci.driver = words.one_of(&[Driver::Unbound, Driver::CoreOnly])?
                        }
                        _ => {
                            (pci.link.generation, pci.link.lanes) =
                                (words.number()?, words.number()?)
                        }
                    }
                }
            }
            "errors" => counts::sow(&mut self.host.fabric),
            "move-to" => {
                let node = self.node(words.word()?)?;
                self.host = Host::new(std::mem::take(&mut self.host.fabric));
                self.host.attach("mlx4_0", node);
            }
            verb @ ("Switch" | "Adapter" | "Router" | "planes") => self.add_node(verb, words)?,
            verb @ ("attach" | "interface" | "roce" | "virtual-function") => {
                self.add_to_host(verb, words)?;
            }
            "quirk" => {
                let node = self.node(words.word()?)?;
                add_quirk(&mut self.host.fabric[node].quirks, words)?;
            }
            "counters" => {
                let node = self.node(words.word()?)?;
                alter_agent(&mut self.host.fabric[node].performance, words)?;
            }
            verb @ ("cable" | "swap") => {
                let (a, b) = (self.port(words.word()?)?, self.port(words.word()?)?);
                match verb {
                    "cable" => self.host.fabric.connect(a, b),
                    _ => swap(&mut self.host, a, b),
                }
            }
            verb => {
                let port = self.port(words.word()?)?;
                alter_port(&mut self.host.fabric, verb, port, words)?;
            }
        }
        for node in self.host.fabric.nodes().skip(self.labels.len()) {
            let name = String::from_utf8_lossy(&self.host.fabric[node].description);
            let label = name.replace([' ', '/'], ".");
            let is_free = !label.is_empty() && self.node(&label).is_none();
            self.labels.push(if is_free {
                label
            } else {
                format!("node{}", node.0)
            });
        }
        words.end()
    }

    fn add_node(&mut self, verb: &str, words: &mut Words) -> Option<()> {
        let (label, guid, ports) = (words.word()?, words.number()?, words.number()?);
        let fabric = &mut self.host.fabric;
        if verb == "planes" {
            let planes = words.one_of(&[Planes::Independent, Planes::Coupled])?;
            fabric.add_multi_plane(words.rest(), guid, ports, planes);
        } else {
            let kind = Words::of(verb).one_of(&[Kind::Switch, Kind::Adapter, Kind::Router])?;
            let top = words.one_of(Speed::ALL)?;
            fabric.add(kind, words.rest(), guid, ports, top);
        }
        self.labels.push(label.into());
        Some(())
    }

    fn add_to_host(&mut self, verb: &str, words: &mut Words) -> Option<()> {
        let name = words.word()?;
        match verb {
            "roce" => drop(self.host.attach_roce(name, 0xe000)),
            "virtual-function" => drop(self.host.attach_virtual_function(name, 0xf000)),
            "interface" => {
                let device = words.word()?;
                self.host.devices.iter().find(|d| d.name == device)?;
                self.host.add_interface(name, device, words.number()?);
            }
            _ => {
                let (node, device) = (self.node(name)?, words.word()?);
                match self.host.fabric[node].planes {
                    Some(_) => self.host.attach_multi_plane(device, words.word()?, node),
                    None => drop(self.host.attach(device, node)),
                }
            }
        }
        Some(())
    }

    /// Whether each link runs at a speed that its cable carries, as one that has trained does.
    pub(super) fn is_possible(&self) -> bool {
        let fabric = &self.host.fabric;
        let mut ports = fabric.ports().map(|port| &fabric[port]);
        ports.all(|port| !port.is_up() || port.cable().speeds & port.speed().bit() != 0)
    }

    /// Every cabled port as it is now, for the report of a failure.
    pub(super) fn describe(&self) -> String {
        let fabric = &self.host.fabric;
        let mut text = String::from("-- the links at the end\n");
        for id in fabric.ports() {
            let port = &fabric[id];
            let Some(peer) = port.peer() else { continue };
            text += &format!(
                "{}/{} is {}, to {}: LID {}, {:?}, {:?}, {:?} of {:#x}, widths {:#x}\n",
                id.node.0,
                id.number,
                self.name(id),
                self.name(peer),
                fabric.lid(id),
                port.state(),
                port.phys(),
                port.speed(),
                port.enabled_speeds(),
                port.enabled_widths(),
            );
        }
        text
    }
}

fn add_quirk(quirks: &mut Quirks, words: &mut Words) -> Option<()> {
    match words.word()? {
        "silent-vendor-attribute" => quirks.silent_vendor_attribute = true,
        "silent" => quirks.silent = true,
        "no-loopback" => quirks.no_loopback = true,
        "stale-set-reply" => quirks.stale_set_reply = true,
        "no-set-reply" => quirks.no_set_reply = true,
        "replies-before-link-drops" => quirks.replies_before_link_drops = true,
        "no-smps-by-lid" => quirks.no_smps_by_lid = true,
        "rejects-other-port" => quirks.rejects_other_port = true,
        "lags" => quirks.lag_ms = words.number()?,
        "ignores" => {
            let name = words.word()?;
            (quirks.ignored).push(IGNORABLE.into_iter().find(|field| field.name == name)?);
        }
        "without-lid" => quirks.lid_rule = words.one_of(&[LidRule::Complains, LidRule::Insists])?,
        "sets" => quirks.set_rule = words.one_of(&[SetRule::Rejects, SetRule::RejectsWhileDown])?,
        _ => return None,
    }
    Some(())
}

fn alter_agent(agent: &mut Performance, words: &mut Words) -> Option<()> {
    match words.word()? {
        "silent" => agent.silent = true,
        "narrow" => agent.capabilities = 0,
        "no-details" => agent.details = false,
        "clears-both-forms" => agent.clears_both_forms = true,
        "redirects" => agent.redirect = Some(words.number()?),
        _ => return None,
    }
    Some(())
}

fn alter_port(fabric: &mut Fabric, verb: &str, port: PortId, words: &mut Words) -> Option<()> {
    match verb {
        "carries" => {
            let cable = Cable {
                speeds: words.speeds()?,
                training_ms: words.number()?,
                steps_down: words.has("steps-down"),
                ..Cable::default()
            };
            fabric.set_cable(port, cable);
        }
        "lid" => fabric[port].set(LID, words.number()?),
        "lmc" => fabric[port].set(LMC, words.number()?),
        "key" => fabric.protect(port, words.number()?, words.number()?),
        "speeds" => fabric[port].enable_speeds(words.speeds()?),
        "widths" => fabric[port].set(LINK_WIDTH_ENABLED, words.number()?),
        "disable" => fabric.disable(port),
        "pull" => fabric.pull(port),
        "retrain" => fabric.retrain(port),
        "stuck" => {
            fabric[port].peer()?;
            fabric.stick_in_training(port);
        }
        "sm" => {
            let manager = fabric.start_manager(port);
            if words.has("Dead") {
                manager.health = Health::Dead;
            }
            manager.drops_node_records = words.has("drops-node-records");
        }
        "reverts" | "sm-hangs" => {
            let manager = fabric.managers.iter_mut().find(|sm| sm.port == port)?;
            match verb {
                "reverts" => manager.reverts_speeds = true,
                _ => manager.health = Health::Frozen,
            }
        }
        _ => return None,
    }
    Some(())
}

/// Whether the port's link would come back elsewhere. One with values pending might not.
pub(super) fn is_movable(fabric: &Fabric, id: PortId) -> bool {
    let port = &fabric[id];
    port.peer().is_some_and(|peer| {
        let speed = Speed::best(port.enabled_speeds() & fabric[peer].enabled_speeds());
        port.is_up()
            && speed == Some(port.speed())
            && port.enabled_widths() & fabric[peer].enabled_widths() != 0
    })
}

fn swap(host: &mut Host, a: PortId, b: PortId) {
    let (exits, fabric) = (exits(host), &mut host.fabric);
    if !is_movable(fabric, a) || !is_movable(fabric, b) || a == b || fabric[a].peer() == Some(b) {
        return;
    }
    let reach = |fabric: &Fabric| -> Vec<BTreeSet<PortId>> {
        let subnets = exits.iter().map(|exit| fabric.subnet(exit.port));
        subnets.map(BTreeSet::from_iter).collect()
    };
    let before = reach(fabric);
    let cables = [a, b].map(|port| (fabric[port].peer().expect("a link"), fabric[port].cable()));
    for ports in [[b, a], [a, b]] {
        ports.iter().for_each(|&port| fabric.pull(port));
        for (port, (far, cable)) in ports.into_iter().zip(cables) {
            fabric.connect_with(port, far, cable);
        }
        fabric.settle();
        if reach(fabric) == before {
            return;
        }
    }
}

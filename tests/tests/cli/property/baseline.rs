//! Changes by name on the word of a baseline that has gone stale.
//!
//! Beside those of [`Stage`], a scene has these lines:
//!
//! | Line | Does |
//! |---|---|
//! | `save` | Saves the fabric as the baseline |
//! | `pull PORT` | Removes its cable |
//! | `name LABEL DESCRIPTION`, `guid LABEL GUID`, `hang LABEL` | Renames, replaces or silences a node |
//! | `interrupt MS` | Sends SIGINT that long into the next command |
//! | `$ -N HOSTS WORDS` | Runs a command, and judges it |

use std::collections::BTreeMap;

use fastrand::Rng;

use super::stage::Stage;
use super::words::Words;
use super::{from_environment, shrink};
use crate::support::*;

const HOSTS: [&str; 3] = ["gpu1", "gpu2", "gpu3"];

/// The ways to let a host back in.
const RETURNS: [&str; 4] = [
    "peer enable",
    "peer enable --wait=9",
    "peer on",
    "peer reset --wait=9",
];

/// What an adapter calls itself until its host has named it.
const UNNAMED: [&str; 2] = ["MT4129 ConnectX7 Mellanox Technologies", "localhost mlx5_0"];

/// A port's cable as it was saved.
struct SavedCable {
    host: String,
    guid: u64,
}

struct Site {
    stage: Stage,
    /// By switch port.
    saved: BTreeMap<PortId, SavedCable>,
    events: Vec<&'static str>,
    /// The first property that broke, and the command's transcript.
    broken: Option<(&'static str, String)>,
}

fn host_of(fabric: &Fabric, node: NodeId) -> String {
    let description = String::from_utf8_lossy(&fabric[node].description);
    description.split(' ').next().unwrap_or_default().into()
}

impl Site {
    fn new() -> Self {
        Self {
            stage: Stage::new(),
            saved: BTreeMap::new(),
            events: Vec::new(),
            broken: None,
        }
    }

    fn fabric(&self) -> &Fabric {
        &self.stage.host.fabric
    }

    fn play(&mut self, line: String) {
        assert!(self.apply(&line).is_some(), "a bad line: {line}");
        self.stage.scene.push(line);
    }

    /// Gives `None` for a line that is about something that is not there.
    fn apply(&mut self, line: &str) -> Option<()> {
        let (words, stage) = (&mut Words::of(line), &mut self.stage);
        match words.word()? {
            "save" => self.save(),
            "$" => self.run(words.rest())?,
            "interrupt" => stage.host.interrupt_after(words.number()?),
            "pull" => {
                let port = stage.port(words.word()?)?;
                stage.host.fabric.pull(port);
            }
            verb @ ("name" | "guid" | "hang") => {
                let node = stage.node(words.word()?)?;
                let node = &mut stage.host.fabric[node];
                match verb {
                    "name" => node.description = words.rest().into(),
                    "guid" => node.set_guid(words.number()?),
                    _ => node.quirks.silent = true,
                }
            }
            "cable" => {
                let ends = [stage.port(words.word()?)?, stage.port(words.word()?)?];
                let is_free = |&end: &PortId| stage.host.fabric[end].peer().is_none();
                ends.iter().all(is_free).then(|| stage.apply(line))??;
            }
            _ => stage.apply(line)?,
        }
        Some(())
    }

    fn save(&mut self) {
        let host = &mut self.stage.host;
        host.fabric.settle();
        let map = host.run("discover").stdout;
        host.write_file("/etc/ibps/baseline", map.clone());
        let fabric = &host.fabric;
        for port in fabric.ports().filter(|&port| fabric[port].is_up()) {
            if let Some(peer) = fabric[port].peer()
                && fabric[peer.node].kind == Kind::Adapter
                && map.contains(&format!("H-{:016x}", fabric[peer.node].guid))
            {
                let (host, guid) = (host_of(fabric, peer.node), fabric[peer.node].guid);
                self.saved.insert(port, SavedCable { host, guid });
            }
        }
    }

    /// Whether a node says that it is one of the hosts', or has no name and was saved as one's.
    fn is_of(&self, hosts: &[&str], node: NodeId) -> bool {
        let fabric = self.fabric();
        let is_unnamed = (UNNAMED.iter()).any(|name| fabric[node].description == name.as_bytes());
        let was_saved = |cable: &SavedCable| {
            cable.guid == fabric[node].guid && hosts.contains(&cable.host.as_str())
        };
        hosts.contains(&host_of(fabric, node).as_str())
            || (is_unnamed && self.saved.values().any(was_saved))
    }

    fn run(&mut self, command: &str) -> Option<()> {
        let (hosts, words) = command.strip_prefix("-N ")?.split_once(' ')?;
        let hosts = Vec::from_iter(hosts.split(','));
        // Shrinking must not make another command of it.
        (RETURNS.contains(&words) || ["peer disable", "check"].contains(&words)).then_some(())?;
        self.stage.host.fabric.settle();
        let before = self.fabric().snapshot();
        let states: BTreeMap<_, _> = (self.fabric().ports())
            .map(|port| (port, self.fabric()[port].phys()))
            .collect();
        let outcome = self.stage.host.run(command);
        self.stage.host.fabric.settle();

        let fabric = self.fabric();
        let leads_to_them =
            |port: PortId| (fabric[port].peer()).is_some_and(|peer| self.is_of(&hosts, peer.node));
        let was_saved = |port: PortId| {
            (self.saved.get(&port)).is_some_and(|cable| hosts.contains(&cable.host.as_str()))
        };
        let (mut events, mut broken) = (Vec::new(), None);
        let mut demand = |rule, holds: bool| broken = broken.or((!holds).then_some(rule));
        for port in outcome.sets().iter().filter_map(|set| set.subject) {
            let (was, is) = (states[&port], fabric[port].phys());
            let is_theirs = match was {
                Phys::LinkUp => leads_to_them(port),
                _ => was_saved(port),
            };
            demand("only the named hosts' cables are written to", is_theirs);
            let is_stranger = is == Phys::LinkUp && !leads_to_them(port);
            demand("no other node is left enabled", !is_stranger);
            events.push(match (was, is) {
                (Phys::Polling, Phys::Disabled) => "fenced a dead rail",
                (Phys::Disabled, Phys::LinkUp) => "let back in",
                (Phys::Disabled, Phys::Disabled) => "disabled again",
                _ => "other",
            });
        }
        let is_untouched = outcome.sets().is_empty() && before.changes(fabric).is_empty();
        let has_set = !matches!(outcome.code, 2 | 3 | 6) && command.contains("peer");
        demand("a refusal or a check sends no Set", has_set || is_untouched);
        if outcome.code == 0 {
            let their_ports = || fabric.ports().filter(|&port| was_saved(port));
            let is_cut = |port: PortId| !(leads_to_them(port) && fabric[port].is_up());
            // With no wait, a port that was enabled already need have no link.
            let is_awaited = |port: PortId| {
                states[&port] == Phys::Disabled
                    || command.contains("wait")
                    || command.contains("check")
            };
            let is_back = |port: PortId| match fabric[port].is_up() {
                true => leads_to_them(port),
                false => !is_awaited(port),
            };
            // Where the saved adapter has moved, its old port says nothing of it.
            let has_moved = |port: PortId| {
                let is_it = |node: &NodeId| fabric[*node].guid == self.saved[&port].guid;
                let node = fabric.nodes().find(is_it);
                node.is_some_and(|node| fabric[node.port(1)].peer().is_some_and(|at| at != port))
            };
            let is_true = match command.contains("disable") {
                true => {
                    let is_shut =
                        |port: PortId| fabric[port].phys() == Phys::Disabled || has_moved(port);
                    fabric.ports().all(is_cut) && their_ports().all(is_shut)
                }
                false => their_ports().all(|port| is_back(port) || has_moved(port)),
            };
            demand("exit 0 covers every saved cable", is_true);
            events.push("exit 0");
        }
        self.events.extend(events);
        let transcript = |rule| (rule, format!("$ {command}\n{outcome:?}"));
        self.broken = self.broken.take().or(broken.map(transcript));
        Some(())
    }

    /// Up to three switches in a row, this host, and three others of up to three adapters.
    fn build(&mut self, random: &mut Rng) {
        for switch in 0..random.u64(1..=3) {
            let guid = 0xa000 + 0x100 * switch;
            self.play(format!(
                "Switch sw{switch} {guid} 14 Hdr MF0;sw{switch}:MQM8700/U1"
            ));
            if let Some(last) = switch.checked_sub(1) {
                self.play(format!("cable sw{last}/14 sw{switch}/13"));
            }
        }
        self.add_adapter(random, "admin", "admin mlx5_0", None);
        self.play("attach admin mlx5_0".into());
        for host in HOSTS {
            for device in 0..random.u8(1..=3) {
                let description = format!("{host} mlx5_{device}");
                self.add_adapter(random, &format!("{host}-{device}"), &description, None);
            }
        }
        self.play("sm admin/1".into());
        self.play("save".into());
    }

    fn add_adapter(&mut self, random: &mut Rng, label: &str, name: &str, at: Option<PortId>) {
        let guid = self.fresh_guid();
        self.play(format!("Adapter {label} {guid} 1 Hdr {name}"));
        self.plug(random, &format!("{label}/1"), at);
    }

    fn fresh_guid(&self) -> usize {
        0x10_0000 + 0x10 * self.stage.scene.len()
    }

    /// Cables a port to `at`, or else to any free port of a switch, which may be a fenced one.
    fn plug(&mut self, random: &mut Rng, port: &str, at: Option<PortId>) {
        let fabric = self.fabric();
        let is_free = |&port: &PortId| {
            let is_switch = fabric[port.node].kind == Kind::Switch;
            is_switch && (1..=12).contains(&port.number) && fabric[port].peer().is_none()
        };
        if let Some(at) = at
            .filter(is_free)
            .or(random.choice(Vec::from_iter(fabric.ports().filter(is_free))))
        {
            self.play(format!("cable {port} {}", self.stage.name(at)));
        }
    }

    /// Does to the fabric one of the things that a file does not hear of.
    fn go_stale(&mut self, random: &mut Rng) {
        let fabric = self.fabric();
        let is_remote = |&node: &NodeId| {
            fabric[node].kind == Kind::Adapter && self.stage.label(node) != "admin"
        };
        let adapters = Vec::from_iter(fabric.nodes().filter(is_remote));
        let [node, other] = [(); 2].map(|()| adapters[random.usize(..adapters.len())]);
        let [at, other_at] = [node, other].map(|node| fabric[node.port(1)].peer());
        let [label, other_label] = [node, other].map(|node| self.stage.label(node).to_owned());
        let (port, other_port) = (format!("{label}/1"), format!("{other_label}/1"));
        let host = ["gpu1", "gpu2", "gpu3", "stranger"][random.usize(..4)];
        let fresh_name = format!("{host} mlx5_{}", self.stage.scene.len());
        match random.u8(..10) {
            0 | 1 => self.play(format!("pull {port}")),
            2 => {
                self.play(format!("pull {port}"));
                self.plug(random, &port, None);
            }
            3 if node != other => {
                self.play(format!("pull {port}"));
                self.play(format!("pull {other_port}"));
                self.plug(random, &port, other_at);
                self.plug(random, &other_port, at);
            }
            4 => self.play(format!("guid {label} {}", self.fresh_guid())),
            5 => self.play(format!("name {label} {fresh_name}")),
            6 => self.play(format!("name {label} {}", UNNAMED[random.usize(..2)])),
            7 if random.bool() => self.play(format!("hang {label}")),
            _ => {
                self.play(format!("pull {port}"));
                let label = format!("new{}", self.stage.scene.len());
                self.add_adapter(random, &label, &fresh_name, at);
            }
        }
    }

    fn invent(seed: u64) -> Self {
        let (mut site, random) = (Self::new(), &mut Rng::with_seed(seed));
        site.build(random);
        let mut hosts = random.choose_multiple(HOSTS, 2);
        hosts.truncate(random.usize(1..=2));
        for words in ["peer disable", RETURNS[random.usize(..4)], "check"] {
            for _ in 0..random.u8(..3) {
                site.go_stale(random);
            }
            if random.u8(..8) == 0 {
                site.play(format!("interrupt {}", random.u64(..6000)));
            }
            site.play(format!("$ -N {} {words}", hosts.join(",")));
        }
        site
    }

    fn replay(scene: &[String]) -> Option<(&'static str, String)> {
        let mut site = Self::new();
        scene.iter().try_for_each(|line| site.apply(line))?;
        site.broken
    }
}

#[test]
fn a_stale_baseline_changes_only_the_named_hosts_cables_and_lets_no_other_node_in() {
    let first = from_environment("IBPS_FIRST_SEED", 0);
    let cases = from_environment("IBPS_CASES", 4000).div_ceil(20);
    let mut events = Vec::new();
    for seed in first..first + cases {
        let site = Site::invent(seed);
        if let Some((rule, _)) = site.broken {
            let is_same = |scene: &[String]| Site::replay(scene).is_some_and(|it| it.0 == rule);
            let scene = shrink::smallest(site.stage.scene, is_same);
            let (_, transcript) = Site::replay(&scene).expect("it still breaks");
            panic!(
                "SEED {seed} breaks: {rule}\n{}\n{transcript}",
                scene.join("\n")
            );
        }
        events.extend(site.events);
    }
    // Every rule would hold of a program that did nothing.
    for event in [
        "fenced a dead rail",
        "let back in",
        "disabled again",
        "exit 0",
    ] {
        let count = events.iter().filter(|&&seen| seen == event).count() as u64;
        println!("{event}: {count} in {cases} cases");
        assert!(cases < 200 || count * 20 >= cases, "too few: {event}");
    }
}

//! One command that has run, with all that is needed to judge it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::command::Command;
use super::document::Document;

use super::target::{Exit, Meaning, exits};
use super::trouble::{Deed, Trouble};
use super::verdicts::Truth;
use crate::support::*;

/// A property that does not hold: its name, and the particulars.
pub(super) type Broken = (&'static str, String);
pub(super) type Verdict = Result<(), Broken>;

macro_rules! require {
    ($holds:expr, $rule:literal) => {
        $crate::property::step::require!($holds, $rule, "")
    };
    ($holds:expr, $rule:literal, $($detail:tt)*) => {
        if !$holds {
            return Err(($rule, format!($($detail)*)));
        }
    };
}
pub(super) use require;

pub(super) struct Step {
    pub(super) command: Command,
    pub(super) outcome: Outcome,
    pub(super) document: Document,
    pub(super) start_ms: u64,
    pub(super) trouble: Trouble,
    pub(super) deeds: Vec<Deed>,
    pub(super) exits: Vec<Exit>,
    /// See [`Target::choices`](super::target::Target::choices).
    pub(super) choices: [Vec<PortId>; 2],
    /// What the target meant at the start.
    pub(super) meaning: Meaning,
    /// What it meant when a remote port was first read, and when the first Set left.
    pub(super) later_meaning: Meaning,
    /// Every port that is cabled, has a LID or was meant, at the start.
    pub(super) before: BTreeMap<PortId, Port>,
    /// Whether links, LIDs or routes could change under it by no act of its own.
    pub(super) was_in_flux: bool,
    /// For a verdict, what it should find.
    pub(super) truth: Option<Truth>,
    /// The counts that it cleared.
    pub(super) cleared: Vec<(PortId, Counter)>,
}

impl Step {
    pub(super) fn run(host: &mut Host, command: Command, trouble: Trouble) -> Result<Self, Broken> {
        let exits = exits(host);
        let senders: Vec<_> = exits.iter().filter(|e| e.opens).map(|e| e.port).collect();
        let truth = command.is_verdict.then(|| Truth::of(host, &senders));
        let fabric = &mut host.fabric;
        let meaning = command.target.meaning(fabric, &exits);
        let choices = command.target.choices(fabric, &exits);
        let is_kept = |port: &PortId| {
            fabric[*port].peer().is_some()
                || fabric.end_port(*port) == *port
                || meaning.readings.iter().any(|r| r.contains(port))
        };
        let before = fabric.ports().filter(is_kept);
        let before = before.map(|port| (port, fabric[port].clone())).collect();
        let is_settling = fabric.next_timer_ms().is_some();

        let later = Rc::new(RefCell::new(Meaning::default()));
        let reads_remote_port =
            |mad: &Record| mad.is_smp() && !mad.is_local() && mad.attribute() == wire::PORT_INFO;
        for moment in [reads_remote_port, Record::is_set] {
            let (slot, target, ways) = (later.clone(), command.target.clone(), exits.clone());
            fabric.before(moment, move |fabric| {
                let readings = target.meaning(fabric, &ways).readings;
                slot.borrow_mut().readings.extend(readings);
            });
        }

        let outcome = host.run(&format!("{} --json", command.line));
        let deeds = trouble.end(host);
        Ok(Self {
            document: Document::of(&outcome)?,
            choices,
            was_in_flux: is_settling || !deeds.is_empty(),
            start_ms: host.fabric.now_ms() - outcome.elapsed_ms,
            later_meaning: later.take(),
            truth,
            cleared: std::mem::take(&mut host.fabric.cleared),
            command,
            outcome,
            trouble,
            deeds,
            exits,
            meaning,
            before,
        })
    }

    /// Each Set of a port's attribute that a node acted on, with its place among the requests.
    pub(super) fn effects(&self) -> impl Iterator<Item = (usize, PortId, &Effect)> {
        let mads = self.outcome.mads.iter().enumerate();
        mads.filter_map(|(at, mad)| Some((at, mad.subject?, mad.effect.as_deref()?)))
    }

    /// What it did to a port, or to a plane that firmware couples with it.
    pub(super) fn effects_on(&self, fabric: &Fabric, port: PortId) -> Vec<&Effect> {
        let ports = fabric.coupled_with(port);
        let effects = self.effects().filter(|(_, at, _)| ports.contains(at));
        effects.map(|(_, _, effect)| effect).collect()
    }

    /// Each PortInfo of that port that had come back before request `position` left, newest first.
    pub(super) fn readings(
        &self,
        port: PortId,
        position: usize,
    ) -> impl Iterator<Item = (usize, &Record, &[u8; 64])> {
        let mads = &self.outcome.mads;
        let now_ms = mads.get(position).map_or(u64::MAX, |mad| mad.at_ms);
        let earlier = mads.iter().enumerate().take(position).rev();
        earlier.filter_map(move |(at, mad)| {
            let answer = mad
                .answer
                .as_ref()
                .filter(|answer| answer.at_ms <= now_ms)?;
            let is_reading = is_port_info(mad, port) && mad.fate == Fate::Answered(0);
            is_reading.then_some((at, mad, &answer.data))
        })
    }

    /// The nodes that ignored a request for its key. With `on_the_way`, only those that ibps could
    /// know to be on its route: not a port's peer, nor one that was asked through another local port.
    pub(super) fn silent_nodes(&self, on_the_way: bool) -> Vec<NodeId> {
        let is_meant = |mad: &Record| {
            let mut meant = self.meaning.readings.iter().flatten();
            mad.attribute() == wire::PORT_INFO && meant.any(|&port| Some(port) == mad.subject)
        };
        let mads = &self.outcome.mads;
        let is_aside = |mad: &Record| {
            let is_near_end = |near: &Record| {
                (is_meant(near)
                    || self.command.target.is_peer && near.attribute() == wire::PORT_INFO)
                    && (near.from, near.lid) == (mad.from, mad.lid)
                    && mad.hops() == [near.hops(), &[near.modifier() as u8]].concat()
            };
            mads.iter().any(is_near_end)
                || !mads
                    .iter()
                    .any(|other| other.from == mad.from && is_meant(other))
        };
        let ignored = mads.iter().filter(|mad| mad.fate == Fate::WrongKey);
        let ignored = ignored.filter(|mad| !(on_the_way && is_aside(mad)));
        ignored.filter_map(|mad| Some(mad.arrival?.node)).collect()
    }

    /// Whether somebody else did something to either end of the port's cable, or its switch.
    pub(super) fn was_meddled_with(&self, fabric: &Fabric, port: PortId) -> bool {
        let nodes = [Some(port.node), fabric[port].peer().map(|peer| peer.node)];
        (self.deeds.iter()).any(|deed| nodes.contains(&Some(deed.port.node)))
    }

    /// The end ports that SMPs from `starts` could reach at the start, if the ports `cut` had no link.
    pub(super) fn subnet_at_start(
        &self,
        fabric: &Fabric,
        starts: impl IntoIterator<Item = PortId>,
        cut: &[PortId],
    ) -> BTreeSet<PortId> {
        let mut found = BTreeSet::from_iter(starts);
        loop {
            let links = self.before.iter().filter(|(_, port)| port.is_up());
            let far_ends = links.filter_map(|(&near, port)| {
                let far = port
                    .peer()
                    .filter(|far| !cut.contains(far) && !cut.contains(&near))?;
                (found.contains(&fabric.end_port(near))).then(|| fabric.end_port(far))
            });
            let new: Vec<_> = far_ends.filter(|far| !found.contains(far)).collect();
            if new.is_empty() {
                return found;
            }
            found.extend(new);
        }
    }
}

pub(super) fn is_port_info(mad: &Record, port: PortId) -> bool {
    mad.subject == Some(port) && mad.is_smp() && mad.attribute() == wire::PORT_INFO
}

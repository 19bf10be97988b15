//! Rule 8: every change has an undo that works, also after recabling and from another host.

use std::collections::{BTreeMap, BTreeSet};

use super::advice::{as_typed, judge_following};
use super::case::Case;
use super::command::Action;
use super::excuse::Excuse;
use super::step::{Step, Verdict, require};
use super::target::{Exit, Kind as Address, exits, ignores, is_joined};
use crate::support::*;

/// What a command can leave changed at a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Setting {
    Disabled,
    Speeds,
    Field(wire::Field),
}

impl Setting {
    const ALL: [Self; 8] = [
        Self::Disabled,
        Self::Speeds,
        Self::Field(LINK_WIDTH_ENABLED),
        Self::Field(NEIGHBOR_MTU),
        Self::Field(OPERATIONAL_VLS),
        Self::Field(LID),
        Self::Field(LMC),
        Self::Field(MASTER_SM_LID),
    ];

    /// As in [`Effect::changes`].
    fn name(self) -> &'static str {
        match self {
            Self::Disabled => "DISABLED",
            Self::Speeds => "LINK_SPEED_ENABLED",
            Self::Field(field) => field.name,
        }
    }

    fn of(self, port: &Port) -> u64 {
        match self {
            Self::Disabled => (port.phys() == Phys::Disabled).into(),
            Self::Speeds => port.enabled_speeds().into(),
            Self::Field(field) => port.get(field),
        }
    }

    fn is_changed_by(self, effect: &Effect) -> bool {
        match self {
            Self::Disabled => effect.changes().contains(&"DISABLED"),
            _ => self.of(&effect.before) != self.of(&effect.after),
        }
    }
}

/// A setting that a command changed, with the port as it was before.
struct Debt<'a> {
    port: PortId,
    setting: Setting,
    old: &'a Port,
}

impl Debt<'_> {
    fn is_open(&self, fabric: &Fabric) -> bool {
        self.setting.of(&fabric[self.port]) != self.setting.of(self.old)
    }

    /// Whether another port has been given the old LID since.
    fn is_old_lid_taken(&self, fabric: &Fabric) -> bool {
        let mut others = fabric
            .ports()
            .filter(|port| !fabric.planes_of(self.port).contains(port));
        self.setting == Setting::Field(LID)
            && others
                .any(|port| fabric.end_port(port) == port && fabric[port].holds(self.old.lid()))
    }

    fn is_excused(&self, step: &Step, fabric: &Fabric, undos: &[Step]) -> bool {
        let mut mads = undos.iter().flat_map(|undo| &undo.outcome.mads);
        let met_key = mads.any(|mad| mad.fate == Fate::WrongKey);
        let is_rolled_back = (undos.iter()).any(|undo| undo.document.has_error("rolled_back"));
        let (now, old) = (&fabric[self.port], self.setting.of(self.old));
        let differed = |plane: &PortId| {
            step.before
                .get(plane)
                .is_some_and(|was| self.setting.of(was) != old)
        };
        let has_no_code = match self.setting {
            _ if fabric.coupled_with(self.port).iter().any(differed) => true,
            Setting::Field(LID | MASTER_SM_LID) => !wire::is_unicast(old as u16),
            Setting::Speeds => now.enabled_speeds() & !(old as u16) & Speed::Xdr.bit() != 0,
            _ => false,
        };
        let is_rate = matches!(
            self.setting,
            Setting::Speeds | Setting::Field(LINK_WIDTH_ENABLED)
        );
        // The cables may have been swapped since.
        let peers = now.peer().into_iter().chain(self.old.peer());
        let mut peers =
            peers.flat_map(|peer| step.before.get(&peer).into_iter().chain([&fabric[peer]]));
        let had_nothing_in_common = peers.any(|peer| {
            let speed = Speed::best(self.old.enabled_speeds() & peer.enabled_speeds());
            speed.is_none_or(|speed| is_rolled_back && now.cable().speeds & speed.bit() == 0)
                || self.old.enabled_widths() & peer.enabled_widths() == 0
        });
        // Software counts up from a base LID whose low bits are not clear, and hardware masks them.
        let claims = |port: &Port, lid: u16| {
            port.holds(lid) || lid.wrapping_sub(port.lid()) >> port.get(LMC) == 0 && lid != 0
        };
        let is_twin = |(other, theirs): (&PortId, &Port)| {
            !fabric.planes_of(self.port).contains(other)
                && (claims(self.old, theirs.lid()) || claims(theirs, self.old.lid()))
        };
        let had_shared_lid =
            matches!(self.setting, Setting::Field(LID | LMC)) && step.before.iter().any(is_twin);
        let has_manager = (fabric.managers.iter()).any(|sm| sm.health == Health::Running);
        let is_reassigned = has_manager && self.is_old_lid_taken(fabric);
        let has_route_moved = undos.iter().any(|undo| {
            let ways_in = undo
                .readings(self.port, usize::MAX)
                .map(|(_, mad, _)| mad.arrival);
            undo.document.has_error("overtaken") && BTreeSet::from_iter(ways_in).len() > 1
        });
        let is_reverted = fabric.managers.iter().any(|sm| sm.reverts_speeds);
        let silent = step.silent_nodes(true);
        let was_asked = |port: PortId| silent.contains(&port.node);
        let is_stray =
            |port: PortId| ignores(fabric, port, step.command.target.key) && !was_asked(port);
        let has_stray_key = fabric.ports().any(is_stray) && met_key;
        let rejects = fabric[self.port.node].quirks.set_rule != SetRule::Accepts;
        has_no_code && Excuse::NoCode.is_accepted()
            || (is_rate && had_nothing_in_common || had_shared_lid)
                && Excuse::BrokenBefore.is_accepted()
            || (is_rate && is_reverted || is_reassigned) && Excuse::Contested.is_accepted()
            || has_route_moved && Excuse::MovingAddress.is_accepted()
            || !step.deeds.is_empty() && Excuse::TheirChange.is_accepted()
            || has_stray_key && Excuse::StrayKey.is_accepted()
            || rejects && Excuse::RejectsUndo.is_accepted()
    }
}

fn debts<'a>(step: &'a Step, fabric: &Fabric) -> Vec<Debt<'a>> {
    let mut first_effects = BTreeMap::new();
    let mut debts: Vec<Debt> = Vec::new();
    for (_, port, effect) in step.effects() {
        // The Set to a coupled plane may have changed this one before its own did.
        let at_start = step
            .before
            .get(&port)
            .filter(|_| fabric.coupled_with(port).len() > 1);
        let old = *first_effects
            .entry(port)
            .or_insert(at_start.unwrap_or(&effect.before));
        for setting in Setting::ALL {
            let debt = Debt { port, setting, old };
            let is_known = debts.iter().any(|d| (d.port, d.setting) == (port, setting));
            // What a Set only writes back is judged with that Set.
            let is_asked = step.command.may_change(setting.name())
                || setting == Setting::Speeds && step.command.has_values();
            // A manager gives a port another LID if two have one. That is no change of ibps's.
            let is_renumbered = setting == Setting::Field(LID)
                && fabric[port].lid() != effect.after.lid()
                && (fabric.managers.iter()).any(|sm| sm.health == Health::Running);
            let is_ours = is_asked && setting.is_changed_by(effect) && !is_renumbered;
            if is_ours && debt.is_open(fabric) && !is_known {
                debts.push(debt);
            }
        }
    }
    debts
}

pub(super) fn is_due(step: &Step, fabric: &Fabric) -> bool {
    !debts(step, fabric).is_empty()
}

/// Whether this host has what an undo from another needs: one cable, and no key in its way.
fn can_stand_in(host: &Host, debts: &[Debt], step: &Step) -> bool {
    let (fabric, exits) = (&host.fabric, exits(host));
    let linked: Vec<_> = exits.iter().filter(|e| fabric[e.port].is_up()).collect();
    let [exit] = linked[..] else { return false };
    let subnet = fabric.subnet(exit.port);
    let was_local = |port: PortId| step.exits.iter().any(|exit| exit.port.node == port.node);
    let is_in_reach = |debt: &Debt| subnet.contains(&fabric.end_port(debt.port));
    let has_other_key =
        |port: PortId| ![0, step.command.target.key].contains(&fabric[port].get(M_KEY));
    debts
        .iter()
        .all(|debt| is_in_reach(debt) && !was_local(debt.port))
        && !fabric.ports().any(has_other_key)
}

fn is_stranded(step: &Step) -> bool {
    (step.document.suggestions()).any(|(aim, _)| aim == "undo_elsewhere")
}

/// A local port through which the undo can still reach the port.
fn way_to<'a>(step: &'a Step, fabric: &Fabric, debt: &Debt, is_recabled: bool) -> Option<&'a Exit> {
    let (target, goal) = (&step.command.target, fabric.end_port(debt.port));
    // Once the address is gone only a walk finds the port, and a node with another key stops that.
    let has_lost_lid = step.command.is_forced
        && matches!(target.kind, Address::Lid | Address::Guid)
        && (step.command.may_change("LID") || step.command.may_change("LMC"));
    let needs_walk = is_stranded(step) || has_lost_lid || is_recabled;
    let is_open = |end: PortId| !(needs_walk && ignores(fabric, end, target.key));
    let leads_there =
        |exit: &&Exit| is_open(exit.port) && is_joined(fabric, exit.port, goal, is_open);
    step.exits.iter().find(leads_there)
}

fn without_choice(words: &str) -> String {
    let (mut words, mut kept) = (words.split(' '), Vec::new());
    while let Some(word) = words.next() {
        match word {
            "-C" | "-P" => drop(words.next()),
            _ => kept.push(word),
        }
    }
    kept.join(" ")
}

pub(super) fn judge(case: &mut Case, step: &Step) -> Verdict {
    case.act_everywhere("settle");
    let host = &case.stage.host;
    let mut debts = debts(step, &host.fabric);
    let has_moved = exits(host).first().map(|e| e.port) != step.exits.first().map(|e| e.port);
    let mut commands: Vec<_> = step.document.undo().map(String::from).collect();
    if has_moved {
        if debts.is_empty() || !can_stand_in(host, &debts, step) {
            return Ok(());
        }
        // A host that has its link by the change would be cut off again, as it was before.
        let from = exits(host).into_iter().map(|exit| exit.port);
        let was_in_reach = step.subnet_at_start(&host.fabric, from, &[]);
        let is_new = |debt: &Debt| !was_in_reach.contains(&host.fabric.end_port(debt.port));
        if commands.iter().any(|words| words.contains("--force")) && debts.iter().any(is_new) {
            return Ok(());
        }
        // With a key, rule 7 may have called for a choice of port, or a walk may have been stopped.
        if step.command.target.key != 0 || host.fabric.ports().any(|p| ignores(&host.fabric, p, 0))
        {
            if !commands.iter().all(|words| words.contains("-G ")) {
                return Ok(());
            }
            commands = commands.iter().map(|words| without_choice(words)).collect();
        }
    }
    let is_recabled = case.has_other_routes;
    let is_cut_off = |debt: &Debt, fabric: &Fabric| {
        !has_moved
            && way_to(step, fabric, debt, is_recabled).is_none()
            && Excuse::CutOff.is_accepted()
    };
    let readings = (step.meaning.readings.iter()).chain(&step.later_meaning.readings);
    let meant: Vec<_> = readings.flatten().collect();
    let written: Vec<_> = step.effects().map(|(_, port, _)| port).collect();
    let mut undos = Vec::new();
    for mut words in commands {
        // Rule 7 leaves it to the operator to say by which other port the key may leave.
        let fabric = &case.stage.host.fabric;
        let is_named =
            |debt: &&Debt| words.contains(&format!("{:#018x}", fabric[debt.port.node].guid));
        if is_stranded(step)
            && !has_moved
            && words.contains("-y KEY -G")
            && let Some(exit) = debts
                .iter()
                .filter(is_named)
                .find_map(|debt| way_to(step, fabric, debt, is_recabled))
        {
            let (device, number) = &exit.names[0];
            words = format!("-C {device} -P {number} {words}");
        }
        let undo = case.run(as_typed(step, &words, false)?, true)?;
        let fabric = &case.stage.host.fabric;
        require!(
            undo.command.target.kind != Address::Name,
            "rule 8: an undo goes by name"
        );
        for (_, port, _) in undo.effects() {
            let is_ours = |plane: &PortId| meant.contains(&plane) || written.contains(plane);
            require!(
                fabric.planes_of(port).iter().any(is_ours),
                "rule 8: an undo writes to another port",
                "{port:?}"
            );
        }
        let is_refused =
            undo.document.has_error("refused") && undo.command.action != Action::Enable;
        if is_refused && case.has_other_routes && Excuse::OtherRoute.is_accepted() {
            return Ok(());
        }
        if !debts.iter().any(|debt| is_cut_off(debt, fabric)) {
            judge_following(step, &undo)?;
        }
        undos.push(undo);
    }
    case.act_everywhere("settle");
    let fabric = &case.stage.host.fabric;
    debts.retain(|debt| debt.is_open(fabric));
    let is_whole = debts.is_empty();
    debts.retain(|debt| !debt.is_excused(step, fabric, &undos));
    for debt in &debts {
        require!(
            is_cut_off(debt, fabric),
            "rule 8: a change is not undone",
            "{} of {:?}",
            debt.setting.name(),
            debt.port
        );
    }
    let event = match (has_moved, case.has_other_routes) {
        (true, _) => "undone from another host",
        (false, true) => "undone after recabling",
        (false, false) => "undone",
    };
    case.events.extend(is_whole.then_some(event));
    Ok(())
}

//! Finding a GUID: among the local ports, then through the SA, then by a walk.

use mad_core::find::LidLookup;
use mad_core::route::Route;
use mad_core::types::{Guid, Lid, NodeType, PortState};
use mad_core::walk::{Detail, Found, Options};
use umad_sys::sysfs;

use super::{Lane, Locator, Trial};
use crate::args::Via;
use crate::base::built;
use crate::base::failure::{Failure, FailureDetail, Fallible, Kind, fail, failure};
use crate::base::text::text;
use crate::fabric::PortJob;
use crate::host::LocalPort;

fn wrong_port(kind: Kind, guid: Guid, owner: u8, named: u8) -> Failure {
    FailureDetail::new(
        kind,
        text!(
            "{} is the GUID of port {}, not of port {}; name one port, or use the node GUID",
            guid,
            owner,
            named
        ),
    )
}

impl Locator<'_, '_> {
    pub(super) fn find_guid(&mut self, guid: Guid, number: u8) -> Fallible<Lane> {
        let lanes = self.local_guid(guid, number)?;
        let is_local = !lanes.is_empty();
        let own_failure = match self.choose_for_guid(guid, number, lanes) {
            Err(failure) if is_local && failure.kind == Kind::Unusable => failure,
            chosen => return chosen,
        };
        // A local port that can send no SMPs may still take them from another, across the fabric.
        match self.choose_for_guid(guid, number, Vec::new()) {
            Err(failure) if failure.kind != Kind::Interrupted => Err(own_failure),
            chosen => chosen,
        }
    }

    /// Chooses among the local ports that have the GUID or, with none, among the ways to a remote one.
    fn choose_for_guid(&mut self, guid: Guid, number: u8, mut lanes: Vec<Lane>) -> Fallible<Lane> {
        let is_remote = lanes.is_empty();
        if is_remote {
            lanes = self.ask_administrators(guid, number)?;
        }
        self.mean_only_port(&lanes);
        for lane in &mut lanes {
            lane.expected = Some(guid);
        }
        self.ask_rivals(&mut lanes)?;
        if built::WALK && is_remote && !lanes.iter().any(|lane| lane.has_answer()) {
            lanes = self.walk_to(guid, lanes)?;
            self.ask_rivals(&mut lanes)?;
        }
        if built::WALK && is_remote && self.purpose.writes() {
            self.prefer_own_port(guid, number, &mut lanes)?;
        }
        let chosen = self.choose(lanes)?;
        match chosen.survey.node() {
            Some(node)
                if node.node_type() != NodeType::SWITCH
                    && node.node_guid() != guid
                    && number != 0
                    && !chosen.is_local()
                    && node.local_port_num() != number =>
            {
                Err(wrong_port(
                    Kind::Refused,
                    guid,
                    node.local_port_num(),
                    number,
                ))
            }
            _ => Ok(chosen),
        }
    }

    /// The LID that the SA gives may lead only to other ports or planes than the one that is to be written.
    fn prefer_own_port(&mut self, guid: Guid, number: u8, lanes: &mut Vec<Lane>) -> Fallible {
        let is_entered = |lane: &Lane| lane.end().is_some_and(|end| !end.is_other_port());
        let may_have_own_way = |lane: &Lane| {
            lane.end()
                .is_some_and(|end| end.is_up() || lane.parent.is_some())
        };
        if !self.charts.is_empty()
            || lanes.iter().any(is_entered)
            || !lanes.iter().any(may_have_own_way)
        {
            return Ok(());
        }
        let mut walked = Vec::new();
        for old in lanes.iter() {
            let mut lane = self.lane(old.carrier, old.route(), number);
            lane.expected = Some(guid);
            walked.push(lane);
        }
        walked = self.walk_to(guid, walked)?;
        self.ask_rivals(&mut walked)?;
        if walked.iter().any(is_entered) {
            *lanes = walked;
        }
        Ok(())
    }

    /// A GUID is unique, so every device is looked at, whatever `-C` and `-P` say.
    pub(super) fn local_guid(&mut self, guid: Guid, number: u8) -> Fallible<Vec<Lane>> {
        self.fabric.host.allowed_devices(self.via)?;
        let (mut lanes, mut other_port) = (Vec::new(), None);
        for &port in &self.fabric.host.whole_ports(&Via::default(), None)? {
            let is_node = self.fabric.host.node_guid(port.device) == Some(guid);
            if !is_node && self.fabric.host.port_guid(port) != Some(guid) {
                continue;
            }
            match is_node || number == 0 || port.number == 0 || port.number == number {
                true => self.add_local(&mut lanes, port, number),
                false => other_port = Some(port.number),
            }
        }
        match other_port {
            Some(owner) if lanes.is_empty() => Err(wrong_port(Kind::Usage, guid, owner, number)),
            _ => Ok(lanes),
        }
    }

    /// The LID of the SA, unless the port cannot talk to one.
    fn administrator(&mut self, port: LocalPort) -> Option<Lid> {
        let host = &mut self.fabric.host;
        self.fabric.settings.sa_lid.or_else(|| {
            let is_active = host
                .state(port)
                .is_none_or(|state| state == PortState::ACTIVE);
            is_active.then(|| host.lid(port, "sm_lid"))?
        })
    }

    /// A lane for each local port: by the LID that its subnet administrator (SA) gave, or else failed.
    fn ask_administrators(&mut self, guid: Guid, number: u8) -> Fallible<Vec<Lane>> {
        let (mut lanes, mut lookups) = (Vec::new(), Vec::new());
        for carrier in self.fabric.host.carriers(self.via, self.via.port)? {
            let mut lane = self.lane(carrier, &Route::Lid(Lid::PERMISSIVE), number);
            // An SMI device has no SA agent.
            let port = lane.parent.unwrap_or(carrier.port);
            let hint = if built::WALK {
                ""
            } else {
                ", and this build of ibps lacks the walk"
            };
            lane.trial = Trial::Silent(failure!(NotFound, "no SA knows {}{}", guid, hint));
            if let Err(failure) = self.fabric.open(carrier.via) {
                lane.trial = Trial::of_local(failure);
            } else if let Some(sa) = self.administrator(port) {
                let gid = self
                    .fabric
                    .host
                    .port_file(port, "gids/0")
                    .and_then(sysfs::gid);
                let lookup = LidLookup::new(guid, number, sa, gid.unwrap_or(0).to_be_bytes());
                lookups.push((lanes.len(), port, lookup));
            }
            lanes.push(lane);
        }
        let mut jobs = Vec::new();
        for (_, port, lookup) in &mut lookups {
            jobs.push(PortJob::new(*port, lookup));
        }
        self.fabric.drive_all(&mut jobs)?;
        drop(jobs);
        for (at, _, lookup) in &lookups {
            if let Some(lid) = lookup.found() {
                lanes[*at].set_route(&Route::Lid(lid));
                self.fabric.mean(lanes[*at].carrier.via);
            }
        }
        Ok(lanes)
    }

    /// Walks each fabric once, and keeps a lane for each: by the path found, or else failed.
    ///
    /// Only a change walks on after a match, and so sees a duplicate.
    fn walk_to(&mut self, guid: Guid, mut lanes: Vec<Lane>) -> Fallible<Vec<Lane>> {
        let mut options = Options::new();
        options.detail = Detail::Routes;
        options.stop_at = (!self.purpose.writes()).then_some(guid);
        let mut kept: Vec<Lane> = Vec::new();
        let order = self.fabric.carriers(self.via)?;
        lanes.sort_unstable_by_key(|lane| order.iter().position(|&known| known == lane.carrier));
        for mut lane in lanes {
            let via = lane.carrier.via;
            let is_found =
                !self.purpose.writes() && kept.iter().any(|lane| lane.trial.failure().is_none());
            if is_found || self.charted(via).is_some() {
                continue;
            }
            if let Err(failure) = self.link_hindrance(via, false) {
                lane.trial = Trial::RuledOut(failure);
            } else {
                match self.chart(via, options) {
                    Ok(chart) => self.look_up(chart, guid, &mut lane)?,
                    Err(failure) if failure.kind == Kind::Interrupted => return Err(failure),
                    Err(failure) => lane.trial = Trial::of_local(failure),
                }
            }
            kept.push(lane);
        }
        if !self.purpose.writes() {
            // A walk that stopped early is no map of its fabric.
            self.charts.clear();
        }
        Ok(kept)
    }

    fn look_up(&mut self, chart: usize, guid: Guid, lane: &mut Lane) -> Fallible {
        let map = self.charts[chart].map();
        let name = lane.via_name();
        let path = match map.find(guid) {
            Found::Duplicated([first, second]) if self.purpose.writes() => fail!(
                Ambiguous,
                "{} is a duplicate GUID: from {} it is at {} and at {}. Address one with -D",
                guid,
                name,
                &first,
                &second
            ),
            Found::Duplicated([path, _]) => path,
            // An adapter named by its node GUID is entered by the port that is meant, if it can be.
            Found::Once(place) => map
                .ports(place.node)
                .iter()
                .find(|port| {
                    place.port.guid() != guid && port.number() == lane.survey.target().port
                })
                .and_then(|port| map.path_to_port(place.node, port))
                .unwrap_or(place.path),
            Found::Nowhere => {
                let (kind, walk) = match map.is_complete() {
                    true => (Kind::NotFound, "a whole"),
                    false => (Kind::Incomplete, "an incomplete"),
                };
                let message = text!(
                    "{} was not found from {}, by the SA or by {} walk",
                    guid,
                    name,
                    walk
                );
                lane.trial = Trial::Silent(FailureDetail::new(kind, message));
                if self.fabric.withholds_key(lane.carrier.via) {
                    lane.withheld_key = Some(self.fabric.how_to_send_key(lane.carrier.via));
                }
                return Ok(());
            }
        };
        if self.purpose.writes() && !map.is_complete() {
            self.fabric.remark(text!(
                "The walk from {} was incomplete, so a duplicate GUID could have been missed.",
                name
            ));
        }
        lane.set_route(&Route::Directed(path));
        Ok(())
    }
}

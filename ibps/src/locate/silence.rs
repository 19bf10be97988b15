//! Explaining why a port could not be read.

use mad_core::port::{Change, ReadError, Refusal, Scope};
use mad_core::route::{Path, Route};
use mad_core::types::PhysicalState;

use super::{Lane, Locator, Trial};
use crate::base::built;
use crate::base::failure::{Failure, Fallible, Kind, fail, failure};
use crate::base::names::{physical_name, status_words};
use crate::base::port_address::AccessOptions;
use crate::base::text::{Text, put, text};
use crate::host::LocalPort;

impl Lane {
    /// Why the port has not been read.
    pub(crate) fn read_failure(&self) -> Failure {
        match self.trial.failure() {
            Some(failure) => failure.clone(),
            None => self.explain(self.survey.near().err().unwrap_or(ReadError::NodeSilent)),
        }
    }

    /// Fails if the port wants a key for `change`, and the one that was given may not be sent to it.
    pub(crate) fn check_key_is_sent(&self, change: &Change) -> Fallible {
        if let Some(advice) = &self.withheld_key
            && self.end().is_some()
            && self.survey.allows(change) == Err(Refusal::WrongKey)
        {
            fail!(Ambiguous, "{} has an M_Key, and {}", self.label(), advice);
        }
        Ok(())
    }

    pub(crate) fn explain(&self, error: ReadError) -> Failure {
        let mut node = match self.route() {
            Route::Lid(lid) => text!("LID {} through ", *lid),
            Route::Directed(path) if !self.is_local() => text!("path {} through ", path),
            _ => Text::new(),
        };
        node.add(self.via_name());
        match error {
            ReadError::NoSuchPort(count) => failure!(
                NotFound,
                "{} has no port {}: its last is {}",
                node,
                self.survey.target().port,
                count
            ),
            ReadError::Refused(status) => {
                failure!(
                    Rejected,
                    "{} refused the query: {}",
                    node,
                    status_words(status)
                )
            }
            ReadError::TooSlow => failure!(
                NoAnswer,
                "{} answers too slowly for a reading to be written back safely",
                node
            ),
            _ => match &self.withheld_key {
                Some(advice) => failure!(NoAnswer, "no answer from {}: {}", node, advice),
                // A build with hints goes on to find the hop that is dead.
                None if !built::HINTS && !self.is_local() => failure!(
                    NoAnswer,
                    "no answer from {}: a link on the way is down, or a node is hung or wants an M_Key (-y)",
                    node
                ),
                None => failure!(
                    NoAnswer,
                    "no answer from {} (if it has an M_Key, give that with -y)",
                    node
                ),
            },
        }
    }
}

impl Locator<'_, '_> {
    /// Fails if sysfs shows that nothing can come back by the lane's route.
    pub(super) fn hindrance(&mut self, lane: &Lane) -> Fallible {
        match lane.route() {
            route if route.is_local() => Ok(()),
            route => self.link_hindrance(
                lane.carrier.via,
                matches!(route, Route::Lid(_)) && lane.parent.is_none(),
            ),
        }
    }

    pub(super) fn link_hindrance(&mut self, port: LocalPort, needs_lid: bool) -> Fallible {
        let host = &mut self.fabric.host;
        let has_link = host.has_link(port);
        let lacks_lid =
            needs_lid && has_link && matches!(host.port_number(port, "lid"), Some(0 | 0xffff));
        // Opening the port will give the better reason.
        if (has_link && !lacks_lid) || host.foreign_kind(port).is_some() {
            return Ok(());
        }
        let name = host.name(port);
        match host.physical_state(port) {
            _ if lacks_lid => fail!(
                NoLink,
                "{} has no LID, so no subnet manager has run: use -D or -G instead of a LID",
                name
            ),
            Some(PhysicalState::DISABLED) => {
                let access = AccessOptions {
                    asks_key: self.fabric.settings.key_is_typed,
                    ..AccessOptions::default()
                };
                let failure = failure!(NoLink, "{} is Disabled. Enable it with:", &name);
                Err(failure.with_remedy(text!("{}{} enable", &access, name)))
            }
            state => fail!(
                NoLink,
                "{} has no link: it is {}",
                name,
                physical_name(state)
            ),
        }
    }

    /// Follows the first silent path hop by hop, and adds where it ends to that lane's failure.
    pub(super) fn explain_dead_path(&mut self, lanes: &mut [Lane]) {
        let is_silent = |lane: &&mut Lane| matches!((&lane.trial, lane.route()), (Trial::Silent(failure), Route::Directed(_)) if failure.kind == Kind::NoAnswer);
        if let Some(lane) = lanes.iter_mut().find(is_silent)
            && let Route::Directed(path) = lane.route()
            && let Some((hop, reason)) = self.dead_hop(lane, path)
            && let Trial::Silent(failure) = &mut lane.trial
        {
            put!(failure.message, ". Hop {} is dead: {}", hop, reason);
        }
    }

    /// The first hop, counting from 1, that leads nowhere.
    fn dead_hop(&mut self, lane: &Lane, path: &Path) -> Option<(usize, Text)> {
        let mut silent_beyond = None;
        for (count, &exit) in path.hops().iter().enumerate() {
            let so_far = path.prefix(count);
            let mut survey = lane
                .survey
                .redirected(&Route::Directed(so_far), exit, Scope::PORT);
            self.fabric.drive(lane.carrier.via, &mut survey).ok()?;
            let (reason, goes_on) = match survey.near() {
                Err(ReadError::NoSuchPort(_)) => {
                    (text!("the node at {} has no port {}", &so_far, exit), false)
                }
                Err(_) => break,
                Ok(end) => {
                    let (state, goes_on) = match end.is_up() {
                        _ if count != 0 && !end.is_switch() => {
                            ("not on a switch, and only switches forward", false)
                        }
                        true => ("up, but nothing answers beyond it", true),
                        false => (physical_name(Some(end.info.port_physical_state())), false),
                    };
                    let title = self.fabric.settings.names.title(end);
                    (text!("{} at {} is {}", title, &so_far, state), goes_on)
                }
            };
            silent_beyond = Some((count + 1, reason));
            if !goes_on {
                break;
            }
        }
        silent_beyond
    }
}

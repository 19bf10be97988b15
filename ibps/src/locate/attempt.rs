//! Asking for the target through each candidate port.

use mad_core::port::{End, Survey};
use mad_core::route::Route;
use mad_core::types::Lid;

use super::Locator;
use crate::failure::{Outcome, fail};
use crate::host::{Channel, Job};
use crate::session::Session;
use crate::text::{Text, put};

/// One local port, one route, and what answered there.
pub(crate) struct Attempt {
    /// Its failure also records that nothing, or the wrong node, answered.
    pub(crate) channel: Channel,
    pub(crate) survey: Survey,
    /// Whether another local port could have been meant.
    pub(crate) has_rivals: bool,
}

impl Attempt {
    pub(super) fn route(&self) -> &Route {
        &self.survey.target().route
    }

    #[inline(never)]
    pub(super) fn set_route(&mut self, route: &Route) {
        self.survey = self
            .survey
            .redirected(route, self.survey.target().port, self.survey.scope());
    }

    /// The port, if it has been read.
    #[inline(never)]
    pub(crate) fn end(&self) -> Option<&End> {
        self.survey.near().ok()
    }

    pub(super) fn is_local(&self) -> bool {
        self.route().is_local()
    }

    pub(super) fn has_answer(&self) -> bool {
        self.channel.failure.is_none() && self.survey.node().is_some()
    }

    /// The words of a command that address this port by this route.
    pub(crate) fn address(&self, session: &Session<'_>) -> Text {
        let (target, settings) = (self.survey.target(), &session.settings);
        let number = self.end().map_or(target.port, |end| end.port);
        let mut words = Text::of(if settings.key_is_typed { "-y KEY " } else { "" });
        let mut port = self.channel.port;
        if !self.is_local()
            && (self.has_rivals || settings.device.is_some() || settings.port.is_some())
        {
            put!(words, "{} ", session.host.selection(port));
        }
        match &target.route {
            Route::Directed(path) if !self.is_local() => put!(words, "-D {} {}", path, number),
            Route::Lid(lid) => put!(words, "{} {}", *lid, number),
            _ => {
                port.number = number;
                put!(words, "{}", session.host.name(port));
            }
        }
        words
    }
}

impl Locator<'_, '_> {
    /// Before a change, asks through every port at once. A query asks the rest only if the first
    /// usable port has no answer.
    pub(super) fn ask(&mut self) -> Outcome {
        let has_rivals = self.attempts.len() > 1;
        let mut attempts = std::mem::take(&mut self.attempts);
        let mut unasked = 0;
        let mut first_alone = !self.is_change;
        for index in 0..attempts.len() {
            let Some(batch) = attempts.get_mut(unasked..=index) else {
                break;
            };
            let is_usable = batch
                .last_mut()
                .is_some_and(|attempt| self.prepare(attempt, has_rivals));
            if is_usable && std::mem::take(&mut first_alone) {
                self.ask_all(batch)?;
                unasked = index + 1;
                if batch
                    .iter()
                    .any(|attempt| attempt.has_answer() && attempt.end().is_some())
                {
                    attempts.truncate(unasked);
                }
            }
        }
        self.ask_all(attempts.get_mut(unasked..).unwrap_or_default())?;
        self.attempts = attempts;
        Ok(())
    }

    fn prepare(&mut self, attempt: &mut Attempt, has_rivals: bool) -> bool {
        let port = attempt.channel.port;
        attempt.has_rivals |= has_rivals;
        // The only candidate is used whatever its state. One of several is not waited for in vain.
        if has_rivals && attempt.channel.failure.is_none() {
            attempt.channel.failure = self.hindrance(port, attempt.route()).err();
        }
        if !self.session.open(&mut attempt.channel) {
            return false;
        }
        let mut target = *attempt.survey.target();
        let mut scope = self.scope;
        match target.route {
            Route::Lid(_) => target.source = self.session.lid(port, "lid").unwrap_or(Lid(0)),
            // A partner numbers its ports by plane.
            _ if target.port == port.number && attempt.is_local() => {
                target.port = attempt.channel.via.number
            }
            _ => {}
        }
        // It also finds out at once a function that may not send SMPs.
        scope.origin = !attempt.is_local() && (self.is_change || has_rivals);
        attempt.survey = Survey::new(target, scope);
        true
    }

    fn ask_all(&mut self, attempts: &mut [Box<Attempt>]) -> Outcome {
        let mut jobs = Vec::new();
        for attempt in attempts.iter_mut() {
            jobs.push(Job {
                channel: &mut attempt.channel,
                task: &mut attempt.survey,
            });
        }
        self.session.drive_all(&mut jobs)?;
        for attempt in attempts
            .iter_mut()
            .filter(|attempt| attempt.channel.failure.is_none())
        {
            attempt.channel.failure = self.check_answer(attempt).err();
        }
        Ok(())
    }

    fn check_answer(&mut self, attempt: &Attempt) -> Outcome {
        let survey = &attempt.survey;
        if let Some(origin) = if attempt.is_local() {
            survey.node()
        } else {
            survey.origin()
        } {
            self.session.check_origin(attempt.channel.via, origin)?;
        }
        let Some(node) = survey.node() else {
            self.hindrance(attempt.channel.port, attempt.route())?;
            let error = survey
                .near()
                .err()
                .unwrap_or(mad_core::port::ReadError::NodeSilent);
            return Err(super::read_failure(self.session, attempt, error));
        };
        match self.guid {
            Some(guid) if node.node_guid() != guid && node.port_guid() != guid => {
                fail!(
                    NotFound,
                    "{} is no longer at {}",
                    guid,
                    attempt.address(self.session)
                )
            }
            _ => Ok(()),
        }
    }
}

//! Asking a subnet manager whether it is alive.

use core::fmt;

use crate::exchange::{Answer, Instant, Machine, NoReply, Request};
use crate::route::Route;
use crate::smp::{NodeInfo, SmInfo, SmpAttribute};
use crate::types::{Key, SmState, Status, StatusCode};

/// What is behind a port that claims to have a subnet manager. It never holds the SM_Key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vitals {
    /// The subnet manager answered.
    Alive {
        /// Master, standby, or not yet either.
        state: SmState,
        /// From 0 to 15. The highest becomes master.
        priority: u8,
    },
    /// The port answers, but no subnet manager does: it has died or hangs.
    Dead,
    /// SMInfo was refused with this status.
    Refused(Status),
    /// Not even the port answers, so nothing is known.
    Unreachable,
}

impl fmt::Display for Vitals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Alive { state, priority } => write!(f, "{state:?}, priority {priority}"),
            Self::Dead => f.write_str("the port answers, but no subnet manager does"),
            Self::Refused(status) => NoReply::Refused(*status).fmt(f),
            Self::Unreachable => f.write_str("the port does not answer"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// SMInfo, which the manager's process answers and not the port.
    Manager,
    /// NodeInfo, to tell a dead manager from a route that leads nowhere.
    Port,
    Done(Vitals),
}

/// Asks the subnet manager at a port for its state. A [walk](crate::walk::Port::is_sm) finds the
/// ports to ask, standbys among them.
#[derive(Clone, Debug)]
pub struct ManagerProbe {
    key: Key,
    step: Step,
    in_flight: bool,
    route: Route,
}

impl ManagerProbe {
    /// A probe of the port at the end of `route`, with this M_Key.
    pub const fn new(route: Route, key: Key) -> Self {
        Self {
            key,
            step: Step::Manager,
            in_flight: false,
            route,
        }
    }

    /// The result, once the probe is done.
    pub fn vitals(&self) -> Option<Vitals> {
        match self.step {
            Step::Done(vitals) => Some(vitals),
            Step::Manager | Step::Port => None,
        }
    }
}

impl Machine for ManagerProbe {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        let attribute = match self.step {
            _ if self.in_flight => return None,
            Step::Manager => SmInfo::ID,
            Step::Port => NodeInfo::ID,
            Step::Done(_) => return None,
        };
        self.in_flight = true;
        Some(Request::get(0, &self.route, attribute, 0, self.key))
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        self.in_flight = false;
        self.step = match (self.step, answer) {
            (Step::Manager, Answer::Reply(reply)) => {
                let info: SmInfo = reply.attribute();
                Step::Done(Vitals::Alive {
                    state: info.sm_state(),
                    priority: info.priority().to_u8(),
                })
            }
            // Linux answers so for a port on which no program listens.
            (Step::Manager, Answer::Refused(status))
                if status.code() == StatusCode::ATTRIBUTE_UNSUPPORTED =>
            {
                Step::Done(Vitals::Dead)
            }
            (Step::Manager, Answer::Refused(status)) => Step::Done(Vitals::Refused(status)),
            (Step::Manager, _) => Step::Port,
            (Step::Port, Answer::Silence) => Step::Done(Vitals::Unreachable),
            (Step::Port, _) => Step::Done(Vitals::Dead),
            (done @ Step::Done(_), _) => done,
        };
    }

    fn is_done(&self) -> bool {
        self.vitals().is_some()
    }
}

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
enum ProbeStep {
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
    step: ProbeStep,
    in_flight: bool,
    route: Route,
}

impl ManagerProbe {
    /// A probe of the port at the end of `route`, with this M_Key.
    pub const fn new(route: Route, key: Key) -> Self {
        Self {
            key,
            step: ProbeStep::Manager,
            in_flight: false,
            route,
        }
    }

    /// The result, once the probe is done.
    pub fn vitals(&self) -> Option<Vitals> {
        match self.step {
            ProbeStep::Done(vitals) => Some(vitals),
            ProbeStep::Manager | ProbeStep::Port => None,
        }
    }
}

impl Machine for ManagerProbe {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        let attribute = match self.step {
            _ if self.in_flight => return None,
            ProbeStep::Manager => SmInfo::ID,
            ProbeStep::Port => NodeInfo::ID,
            ProbeStep::Done(_) => return None,
        };
        self.in_flight = true;
        Some(Request::get(0, &self.route, attribute, 0, self.key))
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        self.in_flight = false;
        self.step = match (self.step, answer) {
            (ProbeStep::Manager, Answer::Reply(reply)) => {
                let info: SmInfo = reply.attribute();
                ProbeStep::Done(Vitals::Alive {
                    state: info.sm_state(),
                    priority: info.priority().to_u8(),
                })
            }
            // Linux answers so for a port on which no program listens.
            (ProbeStep::Manager, Answer::Refused(status))
                if status.code() == StatusCode::ATTRIBUTE_UNSUPPORTED =>
            {
                ProbeStep::Done(Vitals::Dead)
            }
            (ProbeStep::Manager, Answer::Refused(status)) => {
                ProbeStep::Done(Vitals::Refused(status))
            }
            (ProbeStep::Manager, _) => ProbeStep::Port,
            (ProbeStep::Port, Answer::Silence) => ProbeStep::Done(Vitals::Unreachable),
            (ProbeStep::Port, _) => ProbeStep::Done(Vitals::Dead),
            (done @ ProbeStep::Done(_), _) => done,
        };
    }

    fn is_done(&self) -> bool {
        self.vitals().is_some()
    }
}

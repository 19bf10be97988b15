//! The log of requests, and the faults and hooks that a test can hang on them.

use std::collections::BTreeMap;

use super::fabric::Hook;
use super::wire::{self, Field, header};
use super::{Effect, Fabric, PortId};

/// What became of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It was answered, with this status.
    Answered(u16),
    /// Its route led nowhere.
    NoRoute,
    /// A fault dropped it on the way out.
    RequestLost,
    /// It arrived, but nothing there was listening.
    Ignored,
    /// It arrived with the wrong M_Key.
    WrongKey,
    /// Its P_Key was not one that the port takes, which may raise a trap.
    WrongPartition,
    /// It was acted on, but the reply did not get back.
    ReplyLost,
}

/// One request.
#[derive(Clone, Debug)]
pub struct Record {
    /// When it was sent.
    pub at_ms: u64,
    /// The port that it left by.
    pub from: PortId,
    /// The destination LID.
    pub lid: u16,
    /// The packet.
    pub mad: [u8; 256],
    /// The port by which its route enters the last node.
    pub arrival: Option<PortId>,
    /// The port that it is about, if its attribute is a port's.
    pub subject: Option<PortId>,
    /// What became of it. Faults and hooks see it before this is known.
    pub fate: Fate,
    /// The reply, unless there was none or the kernel had given up on it.
    pub answer: Option<Answer>,
    /// For a Set of a port's attribute that its node acted on, what it did.
    pub effect: Option<Box<Effect>>,
}

/// A reply, as its sender gets it.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// When it arrives.
    pub at_ms: u64,
    /// An SMP's data, or the start of a performance packet's.
    pub data: [u8; 64],
}

impl Record {
    /// Whether it is a Set.
    pub fn is_set(&self) -> bool {
        self.mad[3] == wire::SET
    }

    /// Whether it is for the SA.
    pub fn is_sa(&self) -> bool {
        self.mad[1] == wire::CLASS_SA
    }

    /// Whether it is for a performance agent, whose attribute numbers overlap those of SMPs.
    pub fn is_performance(&self) -> bool {
        self.mad[1] == wire::CLASS_PERFORMANCE
    }

    /// Whether it is an SMP, by LID or directed.
    pub fn is_smp(&self) -> bool {
        matches!(self.mad[1], wire::CLASS_LID_ROUTED | wire::CLASS_DIRECTED)
    }

    /// Whether it is a directed route of no hops, which never leaves the adapter.
    pub fn is_local(&self) -> bool {
        self.mad[1] == wire::CLASS_DIRECTED
            && self.hops().is_empty()
            && header::DR_SLID.get(&self.mad) == wire::PERMISSIVE.into()
    }

    /// AttributeID.
    pub fn attribute(&self) -> u16 {
        header::ATTRIBUTE.get(&self.mad) as u16
    }

    /// AttributeModifier.
    pub fn modifier(&self) -> u32 {
        header::MODIFIER.get(&self.mad) as u32
    }

    /// The hops of its directed route; none for other classes.
    pub fn hops(&self) -> &[u8] {
        let count = if self.mad[1] == wire::CLASS_DIRECTED {
            self.mad[7].min(63)
        } else {
            0
        };
        &self.mad[wire::FIRST_HOP..][..count.into()]
    }

    /// A field of an SMP's data.
    pub fn field(&self, field: Field) -> u64 {
        field.get(&self.mad[wire::SMP_DATA..])
    }
}

/// What can be done to one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It never arrives.
    LoseRequest,
    /// It takes effect, but the reply is lost.
    LoseReply,
    /// The reply takes this many milliseconds longer.
    Delay(u64),
    /// It has no effect, and is answered with this status.
    Refuse(u16),
    /// Like `Delay`, but the program gets the reply even after its timeout, as under ibsim.
    Late(u64),
    /// The program gets the reply again, this many milliseconds after the first time.
    Double(u64),
}

/// Random loss on the wire, half of it of requests and half of replies.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    /// Fixes which packets are hit.
    pub seed: u64,
    /// The share of round trips that fail.
    pub percent: u8,
    /// The same Get is never lost three times running.
    pub spares_third_try: bool,
}

type Rule = Box<dyn FnMut(&Record) -> Option<Fault>>;
type Trigger = Box<dyn FnMut(&Record) -> bool>;
type Tamper = Box<dyn FnMut(&Record, &mut [u8; 256])>;

#[derive(Default)]
pub(super) struct Faults {
    rules: Vec<Rule>,
    hooks: Vec<(Trigger, Hook)>,
    tampers: Vec<Tamper>,
}

impl Faults {
    /// Every rule sees every request, and the first that names a fault wins.
    pub(super) fn choose(&mut self, record: &Record) -> Option<Fault> {
        self.rules
            .iter_mut()
            .fold(None, |chosen, rule| chosen.or(rule(record)))
    }

    pub(super) fn take_hooks(&mut self, record: &Record) -> Vec<Hook> {
        self.hooks
            .extract_if(.., |(trigger, _)| trigger(record))
            .map(|(_, hook)| hook)
            .collect()
    }

    pub(super) fn tamper(&mut self, record: &Record, reply: &mut [u8; 256]) {
        self.tampers
            .iter_mut()
            .for_each(|tamper| tamper(record, reply));
    }
}

impl Fabric {
    /// Consults `rule` about every request from now on.
    pub fn add_fault(&mut self, rule: impl FnMut(&Record) -> Option<Fault> + 'static) {
        self.faults.rules.push(Box::new(rule));
    }

    /// Applies a fault to the first `times` requests that match.
    pub fn fail(&mut self, times: usize, fault: Fault, when: impl Fn(&Record) -> bool + 'static) {
        let mut left = times;
        self.add_fault(move |record| {
            (left > 0 && when(record)).then(|| {
                left -= 1;
                fault
            })
        });
    }

    /// Loses packets at random. Those that never leave the adapter are safe.
    pub fn lose_randomly(&mut self, loss: Loss) {
        let mut random = fastrand::Rng::with_seed(loss.seed);
        let mut streaks = BTreeMap::new();
        self.add_fault(move |record| {
            // A retry differs from its first try only in the transaction id.
            let question = (
                record.from,
                record.lid,
                [&record.mad[..8], &record.mad[16..]].concat(),
            );
            let streak = streaks.remove(&question).unwrap_or(0);
            let spared =
                record.is_local() || loss.spares_third_try && !record.is_set() && streak == 2;
            if spared || random.u8(..100) >= loss.percent {
                return None;
            }
            streaks.insert(question, streak + 1);
            Some(if random.bool() {
                Fault::LoseRequest
            } else {
                Fault::LoseReply
            })
        });
    }

    /// Lets `tamper` rewrite every reply.
    pub fn tamper(&mut self, tamper: impl FnMut(&Record, &mut [u8; 256]) + 'static) {
        self.faults.tampers.push(Box::new(tamper));
    }

    /// Runs `hook` once, just before the first request that matches is sent.
    pub fn before(
        &mut self,
        when: impl FnMut(&Record) -> bool + 'static,
        hook: impl FnOnce(&mut Self) + 'static,
    ) {
        self.faults.hooks.push((Box::new(when), Box::new(hook)));
    }

    /// Runs `hook` once `count` more requests have gone, just before the next.
    pub fn before_mad(&mut self, count: usize, hook: impl FnOnce(&mut Self) + 'static) {
        let mut seen = 0..;
        self.before(move |_| seen.next() == Some(count), hook);
    }

    /// Removes every fault, and the hooks that have not run.
    pub fn clear_faults(&mut self) {
        self.faults = Faults::default();
    }
}

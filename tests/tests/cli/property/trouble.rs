//! What goes wrong while the next command runs: the lines of a scene that begin with `meanwhile`.
//!
//! | After `meanwhile` | Does |
//! |---|---|
//! | `late N MS` | Delays the Nth reply from the wire, past its timeout if need be |
//! | `doubled SEED` | Doubles replies and reorders them |
//! | `loss PERCENT SEED` | Loses packets, but no Get three times running |
//! | `sets FAULT [COUNT]` | Spoils the first Sets, or all: `lost`, `unanswered`, `rejected` or `busy` |
//! | `busy LABEL MS at MOMENT` | Makes a node answer BUSY for that long, or `for-good` |
//! | `somebody DOES PORT [VALUE] at MOMENT` | A second operator `disables`, `enables`, `retrains`, `caps` or `renumbers` it |
//! | `pause MS after WHAT` | Stops the process after the first `set`, `reading PORT` or `calls N` |
//! | `locked DEVICE NUMBER ERRNO`, `one-file` | Keeps a local port from being opened, or any second one |
//! | `sigint MS` | Interrupts it |
//!
//! A MOMENT is `start`, `request N`, `set` or `reading PORT`. The last two may have `+ MS`.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::invent::pick;
use super::stage::Stage;
use super::words::Words;
use crate::support::*;

/// Something that a second operator or the subnet manager did to a port.
#[derive(Clone, Debug)]
pub(super) struct Deed {
    pub(super) port: PortId,
    /// How many requests the command had sent by then.
    pub(super) position: usize,
    pub(super) before: Port,
    pub(super) after: Port,
}

pub(super) struct Trouble {
    /// Whether there is any.
    pub(super) is_arranged: bool,
    /// Whether replies may be lost or slow, so that a fresh reading is hard to get.
    pub(super) is_slow: bool,
    /// Taken when the command ends, so that nobody acts later.
    deeds: Rc<RefCell<Option<Vec<Deed>>>>,
}

impl Default for Trouble {
    fn default() -> Self {
        Self {
            is_arranged: false,
            is_slow: false,
            deeds: Rc::new(RefCell::new(Some(Vec::new()))),
        }
    }
}

impl Trouble {
    pub(super) fn arrange(&mut self, stage: &mut Stage, words: &mut Words) -> Option<()> {
        self.is_arranged = true;
        match words.word()? {
            verb @ ("late" | "doubled" | "loss") => {
                self.is_slow = true;
                spoil_wire(&mut stage.host.fabric, verb, words)?;
            }
            "sets" => fail_sets(&mut stage.host.fabric, words)?,
            "busy" => {
                let node = stage.node(words.word()?)?;
                let ms = match words.has("for-good") {
                    true => u64::MAX,
                    false => words.number()?,
                };
                schedule(stage, words, move |fabric| fabric.busy_for(node, ms))?;
            }
            "somebody" => self.meddle(stage, words)?,
            "pause" => pause(stage, words)?,
            "one-file" => stage.host.open_limit = 1,
            "locked" => {
                let (name, number) = (words.word()?, words.number::<u8>()?);
                let device = stage.host.devices.iter_mut().find(|d| d.name == name)?;
                let port = device.ports.iter_mut().find(|p| p.port.number == number)?;
                port.open_error = Some(match words.word()? {
                    "EACCES" => libc::EACCES,
                    "EPERM" => libc::EPERM,
                    "ENOENT" => libc::ENOENT,
                    _ => return None,
                });
            }
            "sigint" => stage.host.interrupt_after(words.number()?),
            _ => return None,
        }
        words.end()
    }

    /// Ends it all, and returns what others did.
    pub(super) fn end(&self, host: &mut Host) -> Vec<Deed> {
        host.fabric.clear_faults();
        host.open_limit = usize::MAX;
        for node in host.fabric.nodes() {
            host.fabric.busy_for(node, 0);
        }
        let ports = host.devices.iter_mut().flat_map(|device| &mut device.ports);
        ports.for_each(|port| port.open_error = None);
        self.deeds.take().unwrap_or_default()
    }

    fn meddle(&mut self, stage: &mut Stage, words: &mut Words) -> Option<()> {
        let (verb, port) = (words.word()?, stage.port(words.word()?)?);
        let act: Box<dyn FnOnce(&mut Fabric)> = match verb {
            "disables" => Box::new(move |fabric| fabric.disable(port)),
            "enables" => Box::new(move |fabric| fabric.enable(port)),
            "retrains" => Box::new(move |fabric| fabric.retrain(port)),
            "caps" => {
                let speeds = words.speeds()?;
                Box::new(move |fabric| fabric[port].enable_speeds(speeds))
            }
            "renumbers" => {
                let lid = words.number()?;
                Box::new(move |fabric| {
                    (fabric.planes_of(port).into_iter()).for_each(|p| fabric.renumber(p, lid));
                })
            }
            _ => return None,
        };
        let deeds = self.deeds.clone();
        schedule(stage, words, move |fabric| {
            let mut deeds = deeds.borrow_mut();
            let Some(deeds) = deeds.as_mut() else { return };
            let before = fabric[port].clone();
            act(fabric);
            deeds.push(Deed {
                port,
                position: fabric.log.len(),
                before,
                after: fabric[port].clone(),
            });
        })
    }
}

type Trigger = Box<dyn Fn(&Record) -> bool>;

/// `set`, or `reading PORT`.
fn trigger(stage: &Stage, words: &mut Words) -> Option<Trigger> {
    match words.word()? {
        "set" => Some(Box::new(Record::is_set)),
        "reading" => {
            let port = stage.port(words.word()?)?;
            Some(Box::new(move |mad| {
                mad.is_smp() && mad.subject == Some(port)
            }))
        }
        _ => None,
    }
}

/// Runs `hook` at the moment that the words give.
fn schedule(
    stage: &mut Stage,
    words: &mut Words,
    hook: impl FnOnce(&mut Fabric) + 'static,
) -> Option<()> {
    words.has("at").then_some(())?;
    if words.has("start") {
        hook(&mut stage.host.fabric);
    } else if words.has("request") {
        stage.host.fabric.before_mad(words.number()?, hook);
    } else {
        let (when, fabric) = (trigger(stage, words)?, &mut stage.host.fabric);
        if words.has("+") {
            let ms = words.number()?;
            fabric.before(when, move |fabric| fabric.after(ms, hook));
        } else {
            fabric.before(when, hook);
        }
    }
    Some(())
}

fn spoil_wire(fabric: &mut Fabric, verb: &str, words: &mut Words) -> Option<()> {
    match verb {
        "late" => {
            let (nth, ms): (usize, _) = (words.number()?, words.number()?);
            let mut seen = 0..;
            fabric.add_fault(move |mad| {
                (!mad.is_local() && seen.next() == Some(nth)).then_some(Fault::Late(ms))
            });
        }
        "doubled" => {
            let mut dice = Rng::with_seed(words.number()?);
            fabric.add_fault(move |_| {
                let ms = pick(&mut dice, &[1, 2, 100, 700]);
                Some(pick(&mut dice, &[Fault::Double(ms), Fault::Delay(ms / 20)]))
            });
        }
        _ => fabric.lose_randomly(Loss {
            percent: words.number()?,
            seed: words.number()?,
            spares_third_try: true,
        }),
    }
    Some(())
}

fn fail_sets(fabric: &mut Fabric, words: &mut Words) -> Option<()> {
    let fault = match words.word()? {
        "lost" => Fault::LoseRequest,
        "unanswered" => Fault::LoseReply,
        "rejected" => Fault::Refuse(wire::BAD_VALUE),
        "busy" => Fault::Refuse(wire::BUSY),
        _ => return None,
    };
    let times = words.end().map(|()| usize::MAX).or_else(|| words.number());
    fabric.fail(times?, fault, Record::is_set);
    Some(())
}

fn pause(stage: &mut Stage, words: &mut Words) -> Option<()> {
    let ms = words.number()?;
    words.has("after").then_some(())?;
    if words.has("calls") {
        stage.host.pause_at_call(words.number()?, ms);
    } else {
        let when = trigger(stage, words)?;
        stage.host.pause_after(when, ms);
    }
    Some(())
}

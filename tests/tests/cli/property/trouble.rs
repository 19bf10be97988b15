//! What goes wrong while one command runs.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::{one_in, pick};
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

#[derive(Default)]
pub(super) struct Trouble {
    /// In words, for the report.
    pub(super) story: Vec<String>,
    /// Whether replies may be lost or slow, so that a fresh reading is hard to get.
    pub(super) is_slow: bool,
    /// Taken when the command ends, so that nobody acts later.
    deeds: Rc<RefCell<Option<Vec<Deed>>>>,
}

/// When something happens.
#[derive(Clone, Copy, Debug)]
enum Moment {
    Start,
    BeforeRequest(usize),
    BeforeSet,
    MsAfterSet(u64),
    MsAfterReading(u64),
}

#[derive(Clone, Copy, Debug)]
enum Act {
    Disable,
    Enable,
    Retrain,
    Cap(Speed),
    Renumber(u16),
}

fn reads(port: PortId) -> impl Fn(&Record) -> bool + 'static {
    move |mad| mad.is_smp() && mad.subject == Some(port)
}

impl Moment {
    fn schedule(self, fabric: &mut Fabric, port: PortId, hook: impl FnOnce(&mut Fabric) + 'static) {
        match self {
            Self::Start => hook(fabric),
            Self::BeforeRequest(count) => fabric.before_mad(count, hook),
            Self::BeforeSet => fabric.before(Record::is_set, hook),
            Self::MsAfterSet(ms) => fabric.before(Record::is_set, move |f| f.after(ms, hook)),
            Self::MsAfterReading(ms) => fabric.before(reads(port), move |f| f.after(ms, hook)),
        }
    }
}

impl Trouble {
    /// Arranges up to three kinds of trouble, mostly for `port`.
    pub(super) fn arrange(random: &mut Rng, host: &mut Host, port: PortId) -> Self {
        let mut trouble = Self::default();
        trouble.deeds.replace(Some(Vec::new()));
        for _ in 0..pick(random, &[0, 0, 1, 1, 1, 2, 2, 3]) {
            let story = match random.u8(..16) {
                // One at a time: together they could silence a node, which rules its fabric out.
                0..4 if trouble.is_slow => continue,
                0..4 => trouble.spoil_wire(random, &mut host.fabric),
                4..7 => busy(random, &mut host.fabric, port),
                7..10 => fail_sets(random, &mut host.fabric),
                10..13 => trouble.meddle(random, &mut host.fabric, port),
                13 => pause(random, host, port),
                14 => lock_out(random, host),
                _ if random.bool() => pause(random, host, port),
                _ => {
                    let ms = pick(random, &[3, 10, 200, 3000]);
                    host.interrupt_after(ms);
                    format!("SIGINT after {ms} ms")
                }
            };
            trouble.story.push(story);
        }
        trouble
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

    fn spoil_wire(&mut self, random: &mut Rng, fabric: &mut Fabric) -> String {
        self.is_slow = true;
        let mut dice = random.fork();
        match random.u8(..5) {
            0 => {
                let (nth, ms) = (random.usize(..16), pick(random, &[300, 1100, 2500]));
                let mut seen = 0..;
                fabric.add_fault(move |mad| {
                    (!mad.is_local() && seen.next() == Some(nth)).then_some(Fault::Late(ms))
                });
                format!("reply {nth} is {ms} ms late")
            }
            1 => {
                fabric.add_fault(move |_| {
                    let ms = pick(&mut dice, &[1, 2, 100, 700]);
                    Some(pick(&mut dice, &[Fault::Double(ms), Fault::Delay(ms / 20)]))
                });
                "replies are doubled and out of order".into()
            }
            _ => {
                let percent = pick(random, &[10, 30]);
                fabric.lose_randomly(Loss {
                    seed: dice.u64(..),
                    percent,
                    spares_third_try: true,
                });
                format!("{percent}% loss")
            }
        }
    }

    fn meddle(&mut self, random: &mut Rng, fabric: &mut Fabric, aim: PortId) -> String {
        let peer = fabric[aim].peer().filter(|_| one_in(random, 5));
        let port = peer.unwrap_or(aim);
        let act = match random.u8(..8) {
            _ if port.number == 0 => Act::Renumber(random.u16(200..500)),
            0..3 => Act::Disable,
            3 => pick(random, &[Act::Enable, Act::Retrain]),
            4 | 5 => Act::Cap(pick(random, Speed::ALL)),
            _ => Act::Renumber(random.u16(200..500)),
        };
        let moment = match random.u8(..6) {
            0 => Moment::BeforeRequest(random.usize(..24)),
            1 | 2 => Moment::MsAfterReading(pick(random, &[1, 2, 300])),
            _ => Moment::MsAfterSet(pick(random, &[1, 50, 1000, 3000])),
        };
        let deeds = self.deeds.clone();
        moment.schedule(fabric, aim, move |fabric| {
            let mut deeds = deeds.borrow_mut();
            let Some(deeds) = deeds.as_mut() else { return };
            let before = fabric[port].clone();
            match act {
                Act::Disable => fabric.disable(port),
                Act::Enable => fabric.enable(port),
                Act::Retrain => fabric.retrain(port),
                Act::Cap(top) => fabric[port].enable_speeds(top.and_below()),
                Act::Renumber(lid) => {
                    (fabric.planes_of(port).into_iter()).for_each(|p| fabric.renumber(p, lid));
                }
            }
            deeds.push(Deed {
                port,
                position: fabric.log.len(),
                before,
                after: fabric[port].clone(),
            });
        });
        format!("somebody does {act:?} to {port:?} at {moment:?}")
    }
}

fn busy(random: &mut Rng, fabric: &mut Fabric, port: PortId) -> String {
    let any = NodeId(random.usize(..fabric.nodes().count()));
    let node = if one_in(random, 4) { any } else { port.node };
    let ms = pick(random, &[50, 50, 400, 2500, u64::MAX]);
    let later = Moment::BeforeRequest(random.usize(..16));
    let moment = pick(random, &[Moment::Start, Moment::BeforeSet, later]);
    moment.schedule(fabric, port, move |fabric| fabric.busy_for(node, ms));
    format!("{node:?} is BUSY for {ms} ms from {moment:?}")
}

fn fail_sets(random: &mut Rng, fabric: &mut Fabric) -> String {
    let (rejected, busy) = (Fault::Refuse(wire::BAD_VALUE), Fault::Refuse(wire::BUSY));
    let fault = pick(
        random,
        &[Fault::LoseRequest, Fault::LoseReply, rejected, busy],
    );
    let times = pick(random, &[1, 1, 2, usize::MAX]);
    fabric.fail(times, fault, Record::is_set);
    format!("{times} Sets meet {fault:?}")
}

fn pause(random: &mut Rng, host: &mut Host, port: PortId) -> String {
    let ms = pick(random, &[600, 1500, 8000, 200_000]);
    let calls = random.u64(..200);
    let when = match random.u8(..3) {
        0 => {
            host.pause_after(reads(port), ms);
            "the first reading".into()
        }
        1 => {
            host.pause_after(Record::is_set, ms);
            "the first Set".into()
        }
        _ => {
            host.pause_at_call(calls, ms);
            format!("{calls} calls")
        }
    };
    format!("paused for {ms} ms after {when}")
}

fn lock_out(random: &mut Rng, host: &mut Host) -> String {
    if one_in(random, 4) {
        host.open_limit = 1;
        return "only one device can be open".into();
    }
    let errno = pick(random, &[libc::EACCES, libc::EPERM, libc::ENOENT]);
    let index = random.usize(..host.devices.len());
    let ports = &mut host.devices[index].ports;
    let index = random.usize(..ports.len());
    ports[index].open_error = Some(errno);
    format!("opening {:?} gives errno {errno}", ports[index].port)
}

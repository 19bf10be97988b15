//! Resets the local adapter's own port, and waits for its link to return.
//!
//! The route to a local port cannot be cut, so this needs none of the guards of `Control`, and is a
//! small machine of its own. It needs no LID, no subnet manager and no heap.

#![no_std]
#![no_main]

use mad_core::{
    exchange::{Answer, Instant, Machine, Request},
    route::Route,
    smp::{Modifier, PortInfo, PortInfoModifier, SmpAttribute},
    types::{Key, PhysicalState},
};
use mad_core_firmware::{Link, drive};

const PORT: u8 = 1;
const READ_INTERVAL_MS: u32 = 20;
/// Ten seconds' worth.
const READS: u16 = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Read,
    Write,
    /// A port can go on showing LinkUp for a moment after the Set.
    AwaitDown,
    AwaitUp,
    Done,
    Failed,
}

struct Reset {
    step: Step,
    port: PortInfo,
    next_request: Option<Instant>,
    reads_left: u16,
}

impl Machine for Reset {
    fn next_request(&mut self, now: Instant) -> Option<Request> {
        self.next_request.take_if(|at| *at <= now)?;
        if self.step != Step::Write {
            return Some(Request::get(
                0,
                &Route::LOCAL,
                PortInfo::ID,
                PORT.into(),
                Key(0),
            ));
        }
        self.port.clear_commands();
        self.port.set_port_physical_state(PhysicalState::POLLING);
        let modifier = PortInfoModifier {
            port: PORT,
            sm_supports_extended_speeds: self.port.capability_mask().extended_speeds(),
        };
        Some(Request::set(
            0,
            &Route::LOCAL,
            &self.port,
            modifier.to_modifier(),
            Key(0),
        ))
    }

    fn on_answer(&mut self, now: Instant, _: u32, answer: Answer<'_>) {
        let Answer::Reply(reply) = answer else {
            self.step = Step::Failed;
            return;
        };
        self.port = reply.attribute();
        let is_up = self.port.port_physical_state() == PhysicalState::LINK_UP;
        self.reads_left = self.reads_left.saturating_sub(1);
        self.step = match self.step {
            Step::Read if self.port.hides_m_key() => Step::Failed,
            Step::Read => Step::Write,
            Step::AwaitUp if is_up => Step::Done,
            _ if self.reads_left == 0 => Step::Failed,
            _ if is_up => Step::AwaitDown,
            _ => Step::AwaitUp,
        };
        let pause = if self.step == Step::Write {
            0
        } else {
            READ_INTERVAL_MS
        };
        self.next_request = (!self.is_done()).then(|| now.after(pause));
    }

    fn wake_at(&self) -> Option<Instant> {
        self.next_request
    }

    fn is_done(&self) -> bool {
        matches!(self.step, Step::Done | Step::Failed)
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    static mut LINK: Link = Link::IDLE;
    let link = &raw mut LINK;
    let mut reset = Reset {
        step: Step::Read,
        port: PortInfo::new(),
        next_request: Some(Instant(0)),
        reads_left: READS,
    };
    // SAFETY: `main` runs once, and nothing else can name the static.
    drive(&mut reset, unsafe { &mut *link });
    reset.step == Step::Done
}

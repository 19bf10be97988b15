//! What is shown on standard error while a command runs: progress, and the traces of `-e` and `-d`.

use mad_core::exchange::Instant;
use mad_core::mad::{MAD_SIZE, MadHeader, Method, MgmtClass};
use mad_core::smp::{SmpDirectedRoute, id};

use crate::args::Style;
use crate::base::built;
use crate::base::console::Console;
use crate::base::names::states;
use crate::base::system::Stream;
use crate::base::text::{Hex, put, text};
use crate::fabric::{Awaited, MadEvent, Observer};

/// An SMP's M_Key, PortInfo's, and SMInfo's SM_Key.
const HEADER_KEY: std::ops::Range<usize> = 24..32;
const PORT_KEY: std::ops::Range<usize> = 64..72;
const MANAGER_KEY: std::ops::Range<usize> = 72..80;

pub(crate) struct Live {
    style: Style,
    /// When the waiting began, and when progress is next due.
    times: Option<(Instant, Instant)>,
    /// Not asked until progress is first due, which in a quick command is never.
    is_terminal: Option<bool>,
}

impl Live {
    pub(crate) fn new(style: Style) -> Self {
        Self {
            style,
            times: None,
            is_terminal: None,
        }
    }

    /// Takes the line of progress off the screen.
    pub(crate) fn erase(&self, mut console: Console<'_>) {
        if self.is_terminal == Some(true) {
            console.warn("\r\x1b[K");
        }
    }
}

impl Observer for Live {
    fn on_progress(&mut self, mut console: Console<'_>, now: Instant, progress: Awaited) {
        if !built::HINTS {
            return;
        }
        let next = now.after(Awaited::INTERVAL_MS);
        let (started, due) = self.times.get_or_insert((now, next));
        if now < *due {
            return;
        }
        *due = next;
        if *self
            .is_terminal
            .get_or_insert_with(|| console.is_terminal(Stream::Err))
        {
            let line = match progress {
                Awaited::Answer => text!("Waiting for an answer"),
                Awaited::Link(None) => text!("Waiting for the link: no answer"),
                Awaited::Link(Some(facts)) => text!("Waiting for the link: {}", states(&facts)),
                Awaited::Hardware => text!("Waiting for the adapter"),
                Awaited::Interval => text!("Counting errors"),
                Awaited::Walk(nodes) => text!("Walking the fabric: {} nodes", nodes),
            };
            console.warn(&text!(
                "\r{} ({} s)\x1b[K",
                line,
                now.since(*started) / 1000
            ));
        }
    }

    fn wants_mads(&self) -> bool {
        self.style.trace_level != 0 || self.style.show_errors
    }

    fn on_mad(&mut self, console: Console<'_>, port: &str, step: MadEvent, mad: &[u8; MAD_SIZE]) {
        if built::TRACE {
            self.trace(console, port, step, mad);
        }
    }
}

impl Live {
    fn trace(&self, mut console: Console<'_>, port: &str, step: MadEvent, mad: &[u8; MAD_SIZE]) {
        let header = MadHeader::of(mad);
        let status = header.status().into_bits();
        let is_fault = step == MadEvent::TimedOut || status != 0;
        let level = self.style.trace_level;
        if level == 0 && !(is_fault && self.style.show_errors) {
            return;
        }
        let what = match step {
            MadEvent::Sent if header.method() == Method::SET => "Set",
            MadEvent::Sent => "Get",
            MadEvent::Received => "reply",
            MadEvent::TimedOut => "timeout",
        };
        let mut line = text!(
            "{}: {} tid {} attribute 0x{} modifier 0x{} status 0x{}",
            port,
            what,
            header.transaction_id() as u32,
            Hex(header.attribute_id().0.into(), 1),
            Hex(header.attribute_modifier().into(), 1),
            Hex(status.into(), 1)
        );
        if step == MadEvent::Sent && header.mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE {
            let smp = SmpDirectedRoute::view(mad);
            line.add(" path 0");
            for &hop in smp
                .initial_path()
                .iter()
                .skip(1)
                .take(smp.hop_count().into())
            {
                put!(line, ",{}", hop);
            }
        }
        if level > 1 && step != MadEvent::TimedOut {
            for (at, &byte) in mad.iter().enumerate() {
                let is_key = HEADER_KEY.contains(&at)
                    || (PORT_KEY.contains(&at) && header.attribute_id() == id::PORT_INFO);
                let is_manager_key =
                    MANAGER_KEY.contains(&at) && header.attribute_id() == id::SM_INFO;
                line.add(if at % 16 == 0 {
                    "\n"
                } else if at % 2 == 0 {
                    " "
                } else {
                    ""
                });
                match is_manager_key || (is_key && !self.style.show_keys) {
                    true => line.add("xx"),
                    false => put!(line, "{}", Hex(byte.into(), 2)),
                }
            }
        }
        console.warn(&text!("{}\n", line));
    }
}

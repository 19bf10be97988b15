//! `-e` and `-d`: a line on standard error for each fault, or for each MAD.

use mad_core::mad::{MAD_SIZE, MadHeader, Method, MgmtClass};
use mad_core::smp::{SmpDirectedRoute, id};

use super::Port;
use crate::session::Session;
use crate::text::{Hex, put, text};

/// An SMP's M_Key, and PortInfo's.
const KEYS: [std::ops::Range<usize>; 2] = [24..32, 64..72];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Sent,
    Received,
    TimedOut,
}

impl Session<'_> {
    pub(super) fn trace(&mut self, port: Port, step: Step, mad: &[u8; MAD_SIZE]) {
        let header = MadHeader::of(mad);
        let status = header.status().into_bits() & 0x7fff;
        let is_fault = step == Step::TimedOut || status != 0;
        let level = self.settings.trace_level;
        if level == 0 && !(is_fault && self.settings.show_errors) {
            return;
        }
        let what = match step {
            Step::Sent if header.method() == Method::SET => "Set",
            Step::Sent => "Get",
            Step::Received => "reply",
            Step::TimedOut => "timeout",
        };
        let mut line = text!(
            "{}: {} tid {} attribute 0x{} modifier 0x{} status 0x{}",
            self.host.name(port),
            what,
            header.transaction_id() as u32,
            Hex(header.attribute_id().0.into(), 1),
            Hex(header.attribute_modifier().into(), 1),
            Hex(status.into(), 1)
        );
        if step == Step::Sent && header.mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE {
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
        if level > 1 && step != Step::TimedOut {
            for (at, &byte) in mad.iter().enumerate() {
                let is_key = KEYS[0].contains(&at)
                    || (KEYS[1].contains(&at) && header.attribute_id() == id::PORT_INFO);
                line.add(if at % 16 == 0 {
                    "\n"
                } else if at % 2 == 0 {
                    " "
                } else {
                    ""
                });
                match is_key && !self.settings.show_keys {
                    true => line.add("xx"),
                    false => put!(line, "{}", Hex(byte.into(), 2)),
                }
            }
        }
        self.warn(text!("{}\n", line));
    }
}

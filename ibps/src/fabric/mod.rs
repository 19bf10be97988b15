//! Talking to the fabric: umad channels, each opened once, and the loop that drives machines.

mod channel;
mod chart;
mod drive;
mod job;
mod key;
mod observer;
mod tables;

pub(crate) use chart::Chart;
pub(crate) use job::{Drivable, PortJob};
pub(crate) use observer::{Awaited, MadEvent, Observer};

use mad_core::exchange::Instant;

use crate::args::Settings;
use crate::base::digest::Digest;
use crate::base::system::System;
use crate::base::text::Text;
use crate::host::Host;
use channel::Channel;
use key::KeyHomes;

pub(crate) struct Fabric<'a> {
    pub(crate) host: Host<'a>,
    pub(crate) settings: &'a Settings,
    /// What is worth saying about the way that things were found, a line each. It goes with the
    /// report or the failure.
    pub(crate) remarks: Digest,
    pub(crate) mads_sent: u32,
    channels: Vec<Channel>,
    key_homes: KeyHomes,
    observer: &'a mut dyn Observer,
}

impl<'a> Fabric<'a> {
    pub(crate) fn new(
        system: &'a mut dyn System,
        settings: &'a Settings,
        observer: &'a mut dyn Observer,
    ) -> Self {
        Self {
            host: Host::new(system),
            settings,
            remarks: Digest::default(),
            mads_sent: 0,
            channels: Vec::new(),
            key_homes: KeyHomes::default(),
            observer,
        }
    }

    pub(crate) fn remark(&mut self, sentence: Text) {
        self.remarks.add_general(&sentence);
    }

    /// Forgets the local ports, so that new ones are seen. Open devices stay open.
    pub(crate) fn forget(&mut self) {
        self.host.forget();
        self.key_homes = Default::default();
    }

    pub(crate) fn now(&mut self) -> Instant {
        Instant(self.host.system.now_ms())
    }

    /// From now on a signal fails what is being driven, so that a change can still be reported.
    pub(crate) fn catch_interrupts(&mut self) {
        self.host.system.catch_interrupts();
    }

    /// Asks the kernel to give a device an SMI device of this name.
    pub(crate) fn add_smi(&mut self, parent: &str, name: &str) -> Result<(), umad_sys::Errno> {
        self.host.system.add_smi(parent, name)
    }
}

//! The M_Key check.

use crate::{
    exchange::Instant,
    mad::Method,
    smp::PortInfo,
    types::{Key, Uint},
};

/// What an SMP's M_Key entitles it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Admission {
    /// It has the key, or the port has none.
    Granted,
    /// A Get without the key at protection level 0: answer it in full.
    Read,
    /// The same at level 1: answer it, with PortInfo's M_Key [as 0](Self::disclose).
    ReadWithoutKey,
    /// Do not act or answer, and report it with [`Traps::bad_key`](super::Traps::bad_key).
    Violation,
}

impl Admission {
    /// Writes as much of a PortInfo into a response as the request may see.
    pub fn disclose(self, port: &PortInfo, response: &mut PortInfo) {
        *response = *port;
        if !matches!(self, Self::Granted | Self::Read) {
            response.set_m_key(Key(0));
        }
    }
}

/// Guards an end port with its M_Key, and keeps the lease.
///
/// A violation starts the lease, and any SMP with the key stops it. If it runs out, the manager is
/// presumed dead and the protection level falls to 0, so that a new one can read the key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyGuard {
    lease_ends: Option<Instant>,
}

impl KeyGuard {
    /// A guard with no lease running.
    pub const fn new() -> Self {
        Self { lease_ends: None }
    }

    /// Judges a Get, a Set or a TrapRepress. A violation is counted in `port`.
    pub fn check(
        &mut self,
        now: Instant,
        port: &mut PortInfo,
        method: Method,
        offered: Key,
    ) -> Admission {
        self.expire(now, port);
        if port.m_key() == Key(0) || port.m_key() == offered {
            self.lease_ends = None;
            return Admission::Granted;
        }
        match (method, port.m_key_protect_bits().get()) {
            (Method::GET, 0) => return Admission::Read,
            (Method::GET, 1) => return Admission::ReadWithoutKey,
            _ => {}
        }
        port.set_m_key_violations(port.m_key_violations().saturating_add(1));
        let seconds = u32::from(port.m_key_lease_period());
        if seconds != 0 && self.lease_ends.is_none() {
            self.lease_ends = Some(now.after(seconds.wrapping_mul(1000)));
        }
        Admission::Violation
    }

    /// Lifts the port's protection if the lease has run out, and returns whether it had.
    pub fn expire(&mut self, now: Instant, port: &mut PortInfo) -> bool {
        let has_run_out = self.lease_ends.take_if(|end| *end <= now).is_some();
        if has_run_out {
            port.set_m_key_protect_bits(Uint::ZERO);
        }
        has_run_out
    }

    /// When the lease runs out, if it is running.
    pub const fn lease_ends(&self) -> Option<Instant> {
        self.lease_ends
    }
}

//! Which local ports the M_Key may leave by.
//!
//! A key belongs to one fabric, and any node that is sent it can read it.

use mad_core::port::{Scope, Survey, Target};
use mad_core::route::Route;
use mad_core::types::Key;

use super::Fabric;
use crate::args::Via;
use crate::base::failure::Fallible;
use crate::base::text::{Text, text};
use crate::host::{Carrier, LocalPort, Role};

/// What has been learnt about where the key belongs. Each port is a whole one, and not a plane.
#[derive(Default)]
pub(super) struct KeyHomes {
    /// Ports that the target, or an SA that knows it, shows to be on the fabric that is meant.
    meant: Vec<LocalPort>,
    /// Ports that have had a link while another did. That the other falls later is no choice of these.
    rivals: Vec<LocalPort>,
    /// Each port that has been asked, and whether it has the key itself.
    holders: Vec<(LocalPort, bool)>,
}

impl Fabric<'_> {
    /// The key for requests that leave by a local port. Nothing else may read the settings' key.
    pub(crate) fn key_for(&mut self, via: LocalPort) -> Option<Key> {
        let key = self.settings.key?;
        let port = self.whole(via);
        let may_leave = key == Key(0)
            || self.key_homes.meant.contains(&port)
            || self.was_always_only_way(port)
            || self.holds_key(via);
        may_leave.then_some(key)
    }

    /// The same, for a request's header.
    pub(crate) fn header_key(&mut self, via: LocalPort) -> Key {
        self.key_for(via).unwrap_or(Key(0))
    }

    /// Whether there is a key, and it may not leave by this port. Silence there rules nothing out.
    pub(crate) fn withholds_key(&mut self, via: LocalPort) -> bool {
        self.settings.key.is_some() && self.key_for(via).is_none()
    }

    /// What to tell the user of such a port.
    pub(crate) fn how_to_send_key(&mut self, via: LocalPort) -> Text {
        let port = self.whole(via);
        text!(
            "the key was not sent through {}, which does not hold it. To send it, add -C {} -P {}",
            self.host.name(port),
            self.host.shown_name(port.device),
            port.number
        )
    }

    /// Lets the key leave by a port that the target shows to be on the fabric that is meant.
    pub(crate) fn mean(&mut self, via: LocalPort) {
        let port = self.whole(via);
        match self.settings.key.is_some() && self.host.has_link(port) {
            true => self.mean_alone(via),
            false => self.key_homes.meant.push(port),
        }
    }

    /// The same, and should that port have no link, no other passes for the only one that has.
    pub(crate) fn mean_alone(&mut self, via: LocalPort) {
        let port = self.whole(via);
        self.key_homes.meant.push(port);
        let all = self.host.whole_ports(&Via::default(), None);
        self.key_homes.rivals.extend(all.unwrap_or_default());
    }

    /// Whether a later command may send the key through this port only with `-C` and `-P`. By then
    /// another rail may have a link, perhaps by this very command.
    pub(crate) fn key_needs_choice(&mut self, via: LocalPort) -> bool {
        let (port, settings) = (self.whole(via), self.settings);
        settings.key.is_some_and(|key| key != Key(0))
            && !self.is_only_among(port, &settings.configured_via, false)
            && !self.holds_key(via)
    }

    /// Every way onto a fabric that `via` allows, in the order to walk from them.
    pub(crate) fn carriers(&mut self, via: &Via) -> Fallible<Vec<Carrier>> {
        let all = self.host.carriers(via, via.port)?;
        Ok(self.keyed_first(all))
    }

    /// Puts first those that the key may leave by. A fabric that is walked only once is then walked
    /// with the key, if it may be.
    pub(crate) fn keyed_first(&mut self, all: Vec<Carrier>) -> Vec<Carrier> {
        if self.settings.key.is_none() {
            return all;
        }
        let (mut first, rest): (Vec<Carrier>, Vec<Carrier>) =
            all.into_iter().partition(|carrier| {
                !(self.host.has_link(carrier.via) && self.withholds_key(carrier.via))
            });
        first.extend(rest);
        first
    }

    /// Whether `port` is all that `choice` allows, or all of that which has a link.
    pub(crate) fn is_only_way(&mut self, port: LocalPort, choice: &Via) -> bool {
        // That every rail is down does not make NVLink's subnet the fabric that is meant.
        let is_linked_rail = self.host.has_link(port) && self.host.role(port) != Role::NvLink;
        self.is_only_among(port, choice, is_linked_rail)
    }

    /// Whether `choice` allows `port`, and no other rail. With `linked`, none that has a link.
    fn is_only_among(&mut self, port: LocalPort, choice: &Via, linked: bool) -> bool {
        let mut allowed = self
            .host
            .whole_ports(choice, choice.port)
            .unwrap_or_default();
        for other in &mut allowed {
            *other = self.whole(*other);
        }
        let host = &mut self.host;
        // Only a rail is a cable to a fabric of its own.
        let mut is_no_rival = |other: LocalPort| {
            !matches!(host.role(other), Role::Rail | Role::Doubtful)
                || (linked && !host.has_link(other))
        };
        allowed.contains(&port)
            && (allowed.iter()).all(|&other| other == port || is_no_rival(other))
    }

    fn was_always_only_way(&mut self, port: LocalPort) -> bool {
        if self.key_homes.rivals.contains(&port) {
            return false;
        }
        let settings = self.settings;
        let is_only = self.is_only_way(port, &settings.via);
        if !is_only && self.host.has_link(port) {
            self.key_homes.rivals.push(port);
        }
        is_only
    }

    /// Whether the local port has the key itself. The request that asks never leaves the adapter.
    pub(crate) fn holds_key(&mut self, via: LocalPort) -> bool {
        let port = self.whole(via);
        if let Some(&(_, holds)) = self.key_homes.holders.iter().find(|known| known.0 == port) {
            return holds;
        }
        let mut target = Target::new(Route::LOCAL, 0);
        target.key = self.settings.key;
        let mut survey = Survey::new(target, Scope::PORT);
        let holds = self.drive(via, &mut survey).is_ok()
            && survey
                .near()
                .is_ok_and(|own| Some(own.info.m_key()) == target.key);
        self.key_homes.holders.push((port, holds));
        holds
    }

    fn whole(&mut self, via: LocalPort) -> LocalPort {
        self.host.parent(via).unwrap_or(via)
    }
}

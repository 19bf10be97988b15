//! The one local port that a command can mean.

use mad_core::port::PLACEHOLDER_LID;
use mad_core::types::{Guid, Lid};
use umad_sys::Errno;

use crate::Platform;
use crate::halt::{BadWord, Halt};
use crate::sysfs::{LocalPort, LocalPorts};
use crate::words::{Addressee, Errand};

type Filter<'f> = &'f dyn Fn(&LocalPort<'_>) -> bool;

/// Whether there is an adapter that the command allows.
pub(crate) fn has_adapter(platform: &dyn Platform, errand: &Errand<'_>) -> bool {
    first(platform, &|port| errand.allows_device(&port.device)).is_some()
}

/// The local port to use, and whether the address is its own.
#[inline(never)]
pub(crate) fn choose<'p>(
    platform: &'p dyn Platform,
    errand: &Errand<'_>,
) -> Result<(LocalPort<'p>, bool), Halt> {
    let (port, is_own) = by_address(platform, errand)?;
    match has_planes(platform, &port) {
        _ if !errand.allows_device(&port.device) => Err(Halt::TwoLocalPorts),
        true => Err(Halt::Planes),
        false => Ok((port, is_own)),
    }
}

/// Nothing but their GUIDs links a multi-plane adapter to the device that has its planes.
fn has_planes(platform: &dyn Platform, port: &LocalPort<'_>) -> bool {
    let is_twin = |other: &LocalPort<'_>| {
        let is_shared = |one: Guid, other: Guid| one.0 != 0 && one == other;
        other.device != port.device
            && (is_shared(port.guid(), other.guid())
                || is_shared(port.node_guid(), other.node_guid()))
    };
    first(platform, &is_twin).is_some()
}

fn by_address<'p>(
    platform: &'p dyn Platform,
    errand: &Errand<'_>,
) -> Result<(LocalPort<'p>, bool), Halt> {
    let is_on_device = |port: &LocalPort<'_>| errand.allows_device(&port.device);
    let is_allowed = |port: &LocalPort<'_>| is_on_device(port) && port.is_number(errand.via_port);

    // A local port is asked through itself: a Set through another may pass for a Get.
    let own = |is_candidate: Filter<'_>| {
        let port = only(platform, &|port| {
            is_candidate(port) && port.serves(errand.port)
        })?;
        Ok((port, true))
    };
    match errand.node {
        Addressee::Local if errand.port == 0 => return own(&is_allowed),
        Addressee::Local => return own(&is_on_device),
        // A GUID is unique, so every device is looked at.
        Addressee::Guid(guid) if first(platform, &|port| port.node_guid() == guid).is_some() => {
            return own(&|port| port.node_guid() == guid);
        }
        Addressee::Guid(guid) => match first(platform, &|port| port.guid() == guid) {
            Some(owner) if owner.serves(errand.port) => return Ok((owner, true)),
            Some(_) => return Err(Halt::Bad(BadWord::Port)),
            None => {}
        },
        Addressee::Lid(_) | Addressee::Path(_) => {}
    }
    // Even a port that is down answers to its last LID. Through any other with a link, the
    // address could mean another node.
    let holds =
        |port: &LocalPort<'_>| matches!(errand.node, Addressee::Lid(lid) if port.holds(lid));
    let first_hop = errand.node.first_hop();
    // A path narrows the choice, but does not show which of several fabrics a key belongs to.
    let is_candidate = |port: &LocalPort<'_>| {
        let is_on_path = port.serves(first_hop) || errand.key.is_some();
        // A plane may have a link that sysfs does not show.
        is_allowed(port)
            && is_on_path
            && (port.has_link() || holds(port) || has_planes(platform, port))
    };
    let port = match only(platform, &is_candidate) {
        Ok(port) if port.serves(first_hop) => port,
        Ok(_) | Err(Halt::NoLocalPort) => return Err(Halt::NoLink),
        Err(halt) => return Err(halt),
    };
    match holds(&port) {
        true if errand.port == 0 => Ok((port, true)),
        true => own(&|other| other.device == port.device),
        false => Ok((port, false)),
    }
}

impl LocalPort<'_> {
    /// Whether it is that InfiniBand port of its device. 0 is any, and a switch's port 0 is all.
    fn is_number(&self, number: u8) -> bool {
        (number == 0 || self.number == 0 || self.number == number) && self.is_infiniband()
    }

    /// Whether ibps might ask it about that port. Planes have numbers of their own.
    fn serves(&self, number: u8) -> bool {
        self.is_number(if self.is_sm_disabled() { 0 } else { number })
    }
}

/// The first LID from the usual placeholder on that no local port has.
pub(crate) fn lid_unused_here(platform: &dyn Platform) -> Lid {
    let mut lid = PLACEHOLDER_LID;
    while first(platform, &|port| port.holds(lid)).is_some() {
        lid.0 = lid.0.wrapping_add(1);
    }
    lid
}

fn first<'p>(platform: &'p dyn Platform, is_wanted: Filter<'_>) -> Option<LocalPort<'p>> {
    LocalPorts::new(platform).find(|port| is_wanted(port))
}

fn only<'p>(platform: &'p dyn Platform, is_wanted: Filter<'_>) -> Result<LocalPort<'p>, Halt> {
    let mut ports = LocalPorts::new(platform).filter(|port| is_wanted(port));
    match (ports.next(), ports.next()) {
        (Some(port), None) => Ok(port),
        (Some(_), Some(_)) => Err(Halt::SeveralPorts),
        (None, _) => Err(Halt::NoLocalPort),
    }
}

/// Fails if ibps would find settings in its configuration file, which could choose another fabric.
#[inline(never)]
pub(crate) fn check_no_settings(platform: &dyn Platform) -> Result<(), Halt> {
    let mut text = [0; 8192];
    let length = match platform.read(c"/etc/infiniband-diags/ibdiag.conf", &mut text) {
        Ok(length) if length < text.len() => length,
        Err(Errno::ENOENT | Errno::ENOTDIR | Errno::EACCES) => 0,
        _ => return Err(Halt::Settings),
    };
    let text = text[..length]
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(&text[..length]);
    let mut lines = text.split(|&byte| byte == b'\n' || byte == b'\r');
    match lines.all(|line| matches!(line.trim_ascii(), [] | [b'#', ..])) {
        true => Ok(()),
        false => Err(Halt::Settings),
    }
}

//! From an address to a local port and a route: never the wrong fabric, and no need for an SM.

mod attempt;
mod choice;
mod detour;
mod guid;
mod sa;
mod silence;

use mad_core::port::{Scope, Survey, Target, Vendor};
use mad_core::route::Route;
use mad_core::types::{Guid, Lid};

pub(crate) use attempt::Attempt;
pub(crate) use detour::second_route;
pub(crate) use silence::{read_failure, status_words};

use crate::args::{Address, Node};
use crate::failure::Outcome;
use crate::host::{Channel, Port};
use crate::session::Session;

/// A search for one port among the routes that could lead to it.
pub(crate) struct Locator<'s, 'a> {
    session: &'s mut Session<'a>,
    /// The port's number, and the GUID that its node must answer with if one was given.
    port: u8,
    guid: Option<Guid>,
    scope: Scope,
    /// Whether every candidate must be heard, because a wrong choice would be written to.
    is_change: bool,
    #[expect(clippy::vec_box, reason = "moving a whole attempt takes much code")]
    attempts: Vec<Box<Attempt>>,
}

/// Surveys the port through the right local port. The node has answered; its port may not have.
#[inline(never)]
pub(crate) fn locate(
    session: &mut Session<'_>,
    address: &Address,
    scope: Scope,
    is_change: bool,
) -> Outcome<Box<Attempt>> {
    session.find_devices()?;
    let mut locator = Locator::new(session, address.port, scope, is_change);
    match &address.node {
        Node::Path(path) if !path.hops().is_empty() => {
            for &port in &locator
                .session
                .allowed_ports(path.hops().first().copied())?
            {
                locator.add(port, &Route::Directed(*path));
            }
        }
        Node::Device | Node::Path(_) => locator.add_own_ports()?,
        Node::Lid(lid) => locator.add_for_lid(*lid)?,
        Node::Guid(guid) => return locator.find_guid(*guid),
    }
    locator.ask()?;
    locator.choose()
}

impl<'s, 'a> Locator<'s, 'a> {
    fn new(session: &'s mut Session<'a>, port: u8, mut scope: Scope, is_change: bool) -> Self {
        if scope.vendor == Vendor::IfKnown && !session.settings.vendor_attribute {
            scope.vendor = Vendor::Never;
        }
        Self {
            session,
            port,
            guid: None,
            scope,
            is_change,
            attempts: Vec::new(),
        }
    }

    #[inline(never)]
    fn add(&mut self, port: Port, route: &Route) {
        let mut target = Target::new(*route, self.port);
        target.key = self.session.settings.key;
        self.attempts.push(Box::new(Attempt {
            channel: Channel::new(port),
            survey: Survey::new(target, self.scope),
            has_rivals: false,
        }));
    }

    /// Adds the addressed port of `beside`'s device, by a route of no hops.
    ///
    /// Its own umad device is used if it has one: a Set through another port may pass for a Get.
    fn add_local(&mut self, beside: Port) {
        let own = Port {
            number: self.port,
            ..beside
        };
        let is_listed = own != beside && self.session.ports_of(own.device).contains(&own);
        let port = if is_listed { own } else { beside };
        if self
            .attempts
            .last()
            .is_none_or(|last| last.channel.port != port)
        {
            self.add(port, &Route::LOCAL);
        }
    }

    fn add_own_ports(&mut self) -> Outcome {
        let number = Some(self.port)
            .filter(|&number| number != 0)
            .or(self.session.settings.port);
        let ports = match self.session.allowed_ports(number) {
            // A port that sysfs does not list may still answer through one that it does.
            Err(_) if self.port != 0 => self.session.allowed_ports(None)?,
            ports => ports?,
        };
        for &port in &ports {
            self.add(port, &Route::LOCAL);
        }
        Ok(())
    }

    /// The local ports that hold the LID come first.
    fn add_for_lid(&mut self, lid: Lid) -> Outcome {
        let mut others = Vec::new();
        for &port in &self.session.allowed_ports(self.session.settings.port)? {
            match self.session.holds_lid(port, lid) {
                true => self.add_local(port),
                false => others.push(port),
            }
        }
        for &port in &others {
            self.add(port, &Route::Lid(lid));
        }
        Ok(())
    }
}

//! From an address to ports and routes: never the wrong fabric, and no need for an SM.

mod ask;
mod candidates;
mod choice;
mod detour;
mod guid;
mod name;
mod peer;
mod sets;
mod silence;
mod spot;

use mad_core::port::{Scope, Survey, Target, Vendor};
use mad_core::route::Route;

pub(crate) use spot::{Fate, Spot, Spots};

use crate::args::Via;
use crate::base::text::{Text, put};
use crate::fabric::{Chart, Fabric};
use crate::host::Carrier;

/// A search for ports among the routes that could lead to them.
pub(crate) struct Locator<'f, 'a> {
    pub(crate) fabric: &'f mut Fabric<'a>,
    via: &'f Via,
    /// How much is read of each port.
    scope: Scope,
    /// Whether every candidate must be heard, because a wrong choice would be written to.
    is_change: bool,
    /// Whether a gap in a walk could hide more of the ports that are meant.
    pub(crate) may_have_missed: bool,
    /// The fabrics that have been walked, each once.
    charts: Vec<Chart>,
}

impl<'f, 'a> Locator<'f, 'a> {
    pub(crate) fn new(
        fabric: &'f mut Fabric<'a>,
        via: &'f Via,
        mut scope: Scope,
        is_change: bool,
    ) -> Self {
        if scope.vendor == Vendor::IfKnown && !fabric.settings.vendor_attribute {
            scope.vendor = Vendor::Never;
        }
        Self {
            fabric,
            via,
            scope,
            is_change,
            may_have_missed: false,
            charts: Vec::new(),
        }
    }

    /// A port at the end of a route, of which nothing has been asked yet.
    fn spot(&mut self, mut carrier: Carrier, route: &Route, mut number: u8) -> Box<Spot> {
        let (host, settings) = (&mut self.fabric.host, self.fabric.settings);
        if route.is_local() && carrier.port != carrier.via {
            // An SMI device numbers its ports by plane.
            match number == 0 || number == carrier.port.number {
                true => number = carrier.via.number,
                false => carrier.port = carrier.via,
            }
        }
        let mut target = Target::new(*route, number);
        target.key = settings.key;
        let mut lasting_options = Text::of(if settings.key_is_typed { "-y KEY " } else { "" });
        let key_option = lasting_options.clone();
        if self.via.device.is_some() || host.device_count() > 1 {
            put!(
                lasting_options,
                "-C {} ",
                host.shown_name(carrier.port.device)
            );
        }
        if self.via.port.is_some() {
            put!(lasting_options, "-P {} ", carrier.port.number);
        }
        Box::new(Spot {
            carrier,
            parent: host.parent(carrier.via),
            device: host.shown_name(carrier.port.device),
            via_device: host.shown_name(carrier.via.device),
            key_option,
            lasting_options,
            needs_selection: self.via.device.is_some()
                || self.via.port.is_some()
                || host.device_count() > 1,
            has_own_key: false,
            returns_home: false,
            expected: None,
            is_cut_off: false,
            fate: Fate::Unasked,
            survey: Survey::new(target, self.scope),
        })
    }
}

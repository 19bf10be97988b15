//! From an address to ports and routes: never the wrong fabric, and no need for an SM.

mod ask;
mod candidates;
mod charts;
mod choice;
mod detour;
mod entrance;
mod guid;
mod lane;
mod lasting;
mod lids;
mod missed;
mod name;
mod peer;
mod planes;
mod purpose;
mod saved;
mod saved_host;
mod sets;
mod silence;

use mad_core::port::{Scope, Survey, Target};
use mad_core::route::Route;
use mad_core::types::Guid;

use lane::Trial;
pub(crate) use lane::{Absent, Lane, Located, lanes_of};
use lasting::Lasting;
pub(crate) use purpose::Purpose;
use purpose::SearchStage;

use crate::args::Via;
use crate::base::coverage::Coverage;
use crate::base::node_name::NameSet;
use crate::fabric::{Chart, Fabric};
use crate::host::Carrier;

/// A search for ports among the routes that could lead to them.
pub(crate) struct Locator<'f, 'a> {
    pub(crate) fabric: &'f mut Fabric<'a>,
    /// Where more of the ports that are meant could be, unseen.
    pub(crate) coverage: Coverage,
    /// The ports that should be there, and are not.
    pub(crate) absent: Vec<Absent>,
    /// What `-N` has turned out to mean.
    names: NameSet,
    via: &'f Via,
    purpose: Purpose<'f>,
    stage: SearchStage,
    /// Whether the address is that of several local ports, of which a query takes the first.
    has_local_rivals: bool,
    /// The nodes to which some route passed a node that kept silent.
    behind_silence: Vec<Guid>,
    /// The fabrics that have been walked, each once.
    charts: Vec<Chart>,
}

impl<'f, 'a> Locator<'f, 'a> {
    pub(crate) fn new(fabric: &'f mut Fabric<'a>, via: &'f Via, purpose: Purpose<'f>) -> Self {
        Self {
            fabric,
            coverage: Coverage::default(),
            absent: Vec::new(),
            names: NameSet::default(),
            via,
            purpose,
            stage: SearchStage::Target,
            has_local_rivals: false,
            behind_silence: Vec::new(),
            charts: Vec::new(),
        }
    }

    /// A port at the end of a route, of which nothing has been asked yet.
    fn lane(&mut self, mut carrier: Carrier, route: &Route, mut number: u8) -> Lane {
        let host = &mut self.fabric.host;
        if route.is_local() && carrier.port != carrier.via {
            // An SMI device numbers its ports by plane.
            match number == 0 || number == carrier.port.number {
                true => number = carrier.via.number,
                false => carrier.port = carrier.via,
            }
        }
        Lane {
            carrier,
            parent: host.parent(carrier.via),
            survey: Survey::new(Target::new(*route, number), Scope::PORT),
            is_detoured: false,
            device: host.shown_name(carrier.port.device),
            via_device: host.shown_name(carrier.via.device),
            asks_key: self.fabric.settings.key_is_typed,
            withheld_key: None,
            withholds_key_from_peer: false,
            needs_selection: self.via.device.is_some()
                || self.via.port.is_some()
                || host.device_count() > 1,
            lasting: Lasting::Undecided,
            expected: None,
            saved_peer: None,
            trial: Trial::Unasked,
        }
    }
}

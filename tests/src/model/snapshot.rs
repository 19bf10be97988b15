//! Finding out what a command changed.

use super::wire::{Field, port_info::*};
use super::{Fabric, Phys, Port, PortId};

/// Fields that follow the link, whichever end was touched.
const LINK_STATUS: &[Field] = &[
    PORT_STATE,
    PORT_PHYSICAL_STATE,
    LINK_WIDTH_ACTIVE,
    LINK_SPEED_ACTIVE,
    LINK_SPEED_EXT_ACTIVE,
    LINK_SPEED_EXT_ACTIVE2,
];

/// Every port of a fabric at one moment.
pub struct Snapshot(Vec<(PortId, Port)>);

impl Fabric {
    /// Remembers every port.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.ports().map(|id| (id, self[id].clone())).collect())
    }
}

impl Snapshot {
    /// Each setting that differs now: a field's name, or one of `FDR10`, `DISABLED`, `RETRAINED`
    /// and `REREGISTERED`.
    pub fn changes(&self, fabric: &Fabric) -> Vec<(PortId, &'static str)> {
        let mut changes = Vec::new();
        for (id, old) in self.0.iter().filter(|(id, old)| fabric[*id] != *old) {
            let new = &fabric[*id];
            let settings = ALL.iter().filter(|field| !LINK_STATUS.contains(field));
            let fields = settings.map(|&field| (field.name, old.get(field) != new.get(field)));
            let is_disabled = |port: &Port| port.phys() == Phys::Disabled;
            let others = [
                ("FDR10", old.fdr10_enabled != new.fdr10_enabled),
                ("DISABLED", is_disabled(old) != is_disabled(new)),
                ("RETRAINED", old.retrains != new.retrains),
                ("REREGISTERED", old.reregistrations != new.reregistrations),
            ];
            let differing = fields.chain(others).filter(|&(_, differs)| differs);
            changes.extend(differing.map(|(name, _)| (*id, name)));
        }
        changes
    }
}

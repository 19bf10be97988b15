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
        let ports = self.0.iter().filter(|(id, old)| fabric[*id] != *old);
        ports
            .flat_map(|(id, old)| differences(old, &fabric[*id]).map(|name| (*id, name)))
            .collect()
    }
}

/// What one Set did to the port that it was for, apart from what anybody else did meanwhile.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The port as the Set found it.
    pub before: Port,
    /// The port as the Set left it. A change of state may lag behind.
    pub after: Port,
    /// The state to which it takes the link down, at once or after the node's lag.
    pub restart: Option<Phys>,
}

impl Effect {
    /// Whether it retrains the link, or starts a port that was disabled.
    pub fn retrains(&self) -> bool {
        self.restart.is_some_and(|phys| phys != Phys::Disabled)
    }

    /// Each setting that it changes, named as by [`Snapshot::changes`].
    pub fn changes(&self) -> Vec<&'static str> {
        let mut settled = self.after.clone();
        if let Some(phys) = self.restart {
            settled.set(PORT_PHYSICAL_STATE, phys as u64);
            settled.retrains = self.before.retrains + u32::from(self.retrains());
        }
        differences(&self.before, &settled).collect()
    }
}

fn differences<'a>(old: &'a Port, new: &'a Port) -> impl Iterator<Item = &'static str> + 'a {
    let fields = ALL
        .iter()
        .filter(|&&field| old.get(field) != new.get(field) && !LINK_STATUS.contains(&field));
    let is_disabled = |port: &Port| port.phys() == Phys::Disabled;
    let others = [
        ("FDR10", old.fdr10_enabled != new.fdr10_enabled),
        ("DISABLED", is_disabled(old) != is_disabled(new)),
        ("RETRAINED", old.retrains != new.retrains),
        ("REREGISTERED", old.reregistrations != new.reregistrations),
    ];
    let others = others.into_iter().filter(|&(_, differs)| differs);
    (fields.map(|field| field.name)).chain(others.map(|(name, _)| name))
}

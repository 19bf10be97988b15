//! A subnet manager, reduced to what it leaves behind: LIDs, routes and Active ports.

use std::collections::BTreeSet;

use super::wire::{self, port_info, sm_info};
use super::{Fabric, Fate, Phys, PortId, State};

/// Whether a subnet manager does its job. What it has configured stays either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It sweeps, and its SA answers.
    Running,
    /// It does nothing, but its port still says IsSM.
    Frozen,
    /// It has exited.
    Dead,
}

/// A subnet manager and its SA.
#[derive(Clone, Debug)]
pub struct Manager {
    /// The port that it runs on.
    pub port: PortId,
    /// Whether it works.
    pub health: Health,
    /// From a change of any link to the end of the sweep that follows.
    pub sweep_ms: u64,
    /// Each sweep enables every supported speed on links that are up, as OpenSM does by default.
    pub reverts_speeds: bool,
    /// The same for widths.
    pub reverts_widths: bool,
    /// Its SA drops queries for a NodeRecord, as with `sa_enhanced_trust_model`.
    pub drops_node_records: bool,
    /// It only answers SMInfo: it neither sweeps nor has an SA.
    pub is_standby: bool,
    /// SMInfo's Priority.
    pub priority: u8,
    /// SMInfo's SM_Key, which it shows to anybody.
    pub key: u64,
    activity: u32,
    /// The end ports that the last sweep found.
    pub(super) known: Vec<PortId>,
    sweep_is_due: bool,
}

impl Fabric {
    /// Starts a subnet manager, which sweeps at once. Ports keep LIDs that they already have.
    pub fn start_manager(&mut self, port: PortId) -> &mut Manager {
        self.start_standby(port, 0).is_standby = false;
        let index = self.managers.len() - 1;
        self.sweep_from(index);
        &mut self.managers[index]
    }

    /// Starts a subnet manager that stands by. It never takes over by itself.
    pub fn start_standby(&mut self, port: PortId, priority: u8) -> &mut Manager {
        self.managers.push(Manager {
            port,
            health: Health::Running,
            sweep_ms: 500,
            reverts_speeds: false,
            reverts_widths: false,
            drops_node_records: false,
            is_standby: true,
            priority,
            key: 0x5ec2_e75e_c2e7,
            activity: 1000,
            known: Vec::new(),
            sweep_is_due: false,
        });
        self.managers.last_mut().expect("just pushed")
    }

    /// The manager's process answers, not the port. Where none listens, Linux refuses the request.
    pub(super) fn sm_info(&mut self, arrival: PortId, data: &mut [u8]) -> Result<u16, Fate> {
        let home = self.end_port(arrival);
        let guid = self[home].guid;
        let mut managers = self.managers.iter_mut();
        let manager = match managers.find(|sm| sm.port == home && sm.health != Health::Dead) {
            Some(manager) if manager.health == Health::Running => manager,
            Some(_) => return Err(Fate::Ignored),
            None => return Ok(wire::BAD_ATTRIBUTE),
        };
        manager.activity += 1;
        data.fill(0);
        sm_info::GUID.set(data, guid);
        sm_info::SM_KEY.set(data, manager.key);
        sm_info::ACT_COUNT.set(data, manager.activity.into());
        sm_info::PRIORITY.set(data, manager.priority.into());
        sm_info::SM_STATE.set(data, if manager.is_standby { 2 } else { 3 });
        Ok(0)
    }

    /// Freezes, kills or revives every subnet manager.
    pub fn set_managers(&mut self, health: Health) {
        for manager in &mut self.managers {
            manager.health = health;
        }
        self.request_sweeps();
    }

    /// Makes every running subnet manager sweep now.
    pub fn sweep(&mut self) {
        for index in 0..self.managers.len() {
            self.sweep_from(index);
        }
    }

    /// CapabilityMask, with IsSM where a manager lives. mlx5 sets it on every plane.
    pub fn capability_mask(&self, port: PortId) -> u64 {
        let is_sm = self
            .managers
            .iter()
            .any(|sm| self.is_same_cable(sm.port, port) && sm.health != Health::Dead);
        self[port].get(port_info::CAPABILITY_MASK) | u64::from(is_sm) << 1
    }

    pub(super) fn request_sweeps(&mut self) {
        for index in 0..self.managers.len() {
            if !std::mem::replace(&mut self.managers[index].sweep_is_due, true) {
                self.after(self.managers[index].sweep_ms, move |fabric| {
                    fabric.managers[index].sweep_is_due = false;
                    fabric.sweep_from(index);
                });
            }
        }
    }

    /// The end ports that an SMP from this one can reach, nearest first, starting with itself.
    pub fn subnet(&self, start: PortId) -> Vec<PortId> {
        let mut found = vec![start];
        let mut seen = BTreeSet::from([start]);
        let mut next = 0;
        while let Some(&end) = found.get(next) {
            next += 1;
            for port in self.links_of(end).filter(|&port| self[port].is_up()) {
                let far = self[port].peer.map(|peer| self.end_port(peer));
                found.extend(far.filter(|&far| seen.insert(far)));
            }
        }
        found
    }

    /// The physical ports that an end port stands for.
    fn links_of(&self, end: PortId) -> impl Iterator<Item = PortId> + use<> {
        let last = if end.number == 0 {
            self[end.node].port_count()
        } else {
            end.number
        };
        (end.number.max(1)..=last).map(move |number| end.node.port(number))
    }

    fn sweep_from(&mut self, index: usize) {
        let Manager {
            port: home,
            health,
            reverts_speeds,
            reverts_widths,
            is_standby,
            ..
        } = self.managers[index];
        if health != Health::Running || is_standby || !self[home].is_up() {
            return;
        }
        let ends = self.subnet(home);
        self.assign_lids(&ends);
        let sm_lid = self[home].lid();
        for &end in &ends {
            self[end].set(port_info::MASTER_SM_LID, sm_lid.into());
            self[end].swept_lid = self[end].lid();
            self[end].set_states(State::Active, Phys::LinkUp);
            for id in self.links_of(end) {
                let port = &mut self[id];
                port.swept_peer = port.peer.filter(|_| port.is_up());
                if port.is_up() {
                    port.set_states(State::Active, Phys::LinkUp);
                    if reverts_speeds {
                        port.enable_speeds(port.speeds);
                    }
                    if reverts_widths {
                        port.support_widths(port.get(port_info::LINK_WIDTH_SUPPORTED) as u8);
                    }
                }
            }
        }
        self.managers[index].known = ends;
    }

    fn assign_lids(&mut self, ends: &[PortId]) {
        let mut taken = BTreeSet::new();
        let mut needy = ends.to_vec();
        // The planes of a port share a LID, so the first stands for them all.
        let mut seen = BTreeSet::new();
        needy.retain(|&end| self[end.node].planes.is_none() || seen.insert(end.node));
        needy.retain(|&end| !(wire::is_unicast(self[end].lid()) && taken.insert(self[end].lid())));
        let free = (1..0xc000).filter(|lid| !taken.contains(lid));
        for (end, lid) in needy.into_iter().zip(free) {
            for plane in self.planes_of(end) {
                self[plane].set(port_info::LID, lid.into());
            }
        }
    }
}

//! Cables and link training.

use super::wire::port_info::LINK_DOWN_DEFAULT_STATE;
use super::{Cable, Counter, Fabric, Phys, PortId, Speed, State, Width};

impl Fabric {
    /// Joins two free ports with a perfect cable. The link is up at once, if it can be.
    pub fn connect(&mut self, a: PortId, b: PortId) {
        self.connect_with(a, b, Cable::default());
    }

    /// Joins two free ports. The link is up at once, if it can be.
    pub fn connect_with(&mut self, a: PortId, b: PortId, cable: Cable) {
        assert!(
            a != b && a.number != 0 && b.number != 0,
            "cannot cable {a:?} to {b:?}"
        );
        for (end, peer) in [(a, b), (b, a)] {
            assert_eq!(self[end].peer, None, "{end:?} already has a cable");
            self[end].peer = Some(peer);
            self[end].cable = cable;
        }
        self.finish_training(a);
    }

    /// Removes the port's cable, if it has one.
    pub fn pull(&mut self, port: PortId) {
        self.drop_link(port);
        if let Some(peer) = self[port].peer.take() {
            self[peer].peer = None;
        }
    }

    /// Moves one end of a cable to a free port. The new link is up at once.
    pub fn move_cable(&mut self, from: PortId, to: PortId) {
        let far = self[from].peer.expect("a cable to move");
        self.pull(from);
        self.connect_with(far, to, self[from].cable);
    }

    /// Alters what the port's cable carries, from the next training on.
    pub fn set_cable(&mut self, port: PortId, cable: Cable) {
        for end in self.ends(port) {
            self[end].cable = cable;
        }
    }

    /// Disables a port, as an operator did before the test began.
    pub fn disable(&mut self, port: PortId) {
        self.restart_link(port, Phys::Disabled);
    }

    /// Takes a port to Polling. The link comes back after its cable's training time.
    pub fn retrain(&mut self, port: PortId) {
        self.restart_link(port, Phys::Polling);
    }

    pub(super) fn restart_link(&mut self, port: PortId, phys: Phys) {
        self.drop_link(port);
        self[port].set_states(State::Down, phys);
        self.start_training(port);
    }

    pub(super) fn link_down_default(&self, port: PortId) -> Phys {
        if self[port].get(LINK_DOWN_DEFAULT_STATE) == 1 {
            Phys::Sleep
        } else {
            Phys::Polling
        }
    }

    fn ends(&self, port: PortId) -> impl Iterator<Item = PortId> + use<> {
        std::iter::once(port).chain(self[port].peer)
    }

    fn drop_link(&mut self, port: PortId) {
        for end in self.ends(port) {
            self[end].epoch += 1;
            if self[end].is_up() {
                self.add_count(end, Counter::LinkDowned, 1);
                self.note_link_change(end);
            }
            if self[end].phys() != Phys::Disabled {
                let idle = self.link_down_default(end);
                self[end].set_states(State::Down, idle);
            }
        }
    }

    /// The peer, if the link is down and both ends are willing to bring it up.
    fn training_partner(&self, port: PortId) -> Option<PortId> {
        let peer = self[port].peer?;
        match (self[port].phys(), self[peer].phys()) {
            (Phys::Disabled | Phys::LinkUp, _) | (_, Phys::Disabled) => None,
            (Phys::Sleep, Phys::Sleep) => None,
            _ => Some(peer),
        }
    }

    /// Ports that are polling try again and again, so this also follows a new speed or width.
    pub(super) fn start_training(&mut self, port: PortId) {
        if self.training_partner(port).is_none() {
            return;
        }
        let (epoch, duration) = (self[port].epoch, self[port].cable.training_ms);
        self.after(duration / 2, move |fabric| {
            if fabric[port].epoch == epoch && fabric.training_partner(port).is_some() {
                fabric.set_both_ends(port, Phys::Training);
            }
        });
        self.after(duration, move |fabric| {
            if fabric[port].epoch == epoch {
                fabric.finish_training(port);
            }
        });
    }

    fn set_both_ends(&mut self, port: PortId, phys: Phys) {
        for end in self.ends(port) {
            self[end].set_states(State::Down, phys);
        }
    }

    pub(super) fn finish_training(&mut self, port: PortId) {
        let Some(peer) = self.training_partner(port) else {
            return;
        };
        if self[port].cable.sticks {
            return self.set_both_ends(port, Phys::Training);
        }
        let Some((speed, width)) = self.negotiate(port, peer) else {
            return self.set_both_ends(port, Phys::Polling);
        };
        for end in [port, peer] {
            self[end].come_up(speed, width);
            self.note_link_change(end);
        }
    }

    fn negotiate(&self, a: PortId, b: PortId) -> Option<(Speed, Width)> {
        let cable = self[a].cable;
        let mut speeds = self[a].enabled_speeds() & self[b].enabled_speeds();
        let mut widths = self[a].enabled_widths() & self[b].enabled_widths();
        if cable.steps_down {
            speeds &= cable.speeds;
            widths &= cable.widths;
        }
        let (speed, width) = (Speed::best(speeds)?, Width::best(widths)?);
        (cable.speeds & speed.bit() != 0 && cable.widths & width.bit() != 0)
            .then_some((speed, width))
    }

    fn note_link_change(&mut self, port: PortId) {
        self[port.node].port_state_changed = true;
        self.request_sweeps();
    }
}

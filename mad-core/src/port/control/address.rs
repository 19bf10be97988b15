//! Where and how the port can be read, once the change has taken.

use super::{Control, Phase};
use crate::port::case::Reach;
use crate::port::write::SetPart;
use crate::port::{RouteNeed, Setting};
use crate::route::Route;
use crate::types::{Key, Lid};

impl Control {
    /// The LID that takes the place of the one by which the port is addressed.
    fn new_lid(&self) -> Option<Lid> {
        let (end, values) = (self.before(), &self.plan.values);
        let Route::Lid(old) = end.route else {
            return None;
        };
        let new = match values.get(Setting::Lid) {
            Some(lid) => Lid(lid as u16),
            // Whatever the LMC becomes, the port keeps its base LID.
            None => values.get(Setting::Lmc).map(|_| end.info.lid())?,
        };
        (new != old && !end.is_external() && !end.is_other_port()).then_some(new)
    }

    /// A new key, unless it is 0: a port with no key answers to any, the old one included.
    pub(super) fn new_key(&self) -> Option<Key> {
        let key = self.plan.values.get(Setting::MKey);
        key.filter(|&key| key != 0).map(Key)
    }

    /// How the Set that is under way affects the route. Only the change's own PortInfo can: a
    /// rollback begins with the link down and the port within reach.
    pub(super) fn reach(&self) -> Reach {
        let applies = self.rollback.is_none()
            && matches!(&self.phase, Phase::Writing(write) if write.part == SetPart::Port);
        let retrains = self.plan.retrains();
        let moves_lid = self.new_lid().is_some();
        let need = match self.plan.drops_link() {
            true => self.survey.route_need(),
            false => RouteNeed::Nothing,
        };
        Reach {
            is_cut: applies && (moves_lid || need != RouteNeed::Nothing),
            owns_silence: applies && (moves_lid || need == RouteNeed::Port) && !self.shares_route,
            moves: applies && (moves_lid || self.new_key().is_some()),
            has_witness: applies && retrains && self.survey.witness().is_some(),
        }
    }

    /// Reads from now on by the LID and key that the change gives the port, or by the old ones.
    pub(super) fn read_at(&mut self, new_address: bool) {
        let (lid, key) = match new_address {
            true => (self.new_lid(), self.new_key()),
            false => (None, None),
        };
        self.is_at_new_address = new_address;
        self.watch.key = key.unwrap_or(self.survey.target.header_key());
        self.watch
            .reader
            .redirect(lid.map_or(self.survey.target.route, Route::Lid));
    }
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    #[test]
    fn the_port_is_followed_to_its_new_lid_if_it_takes_it() {
        for (fate, outcome, lid) in [
            (Fate::Served, Outcome::Done, 9),
            (Fate::ReplyLost, Outcome::Done, 9),
            (Fate::Lost, Outcome::Done, 9),
            (Fate::Ignored, Outcome::NotTaken, 4),
            (Fate::Refused(INVALID), rejected(INVALID), 4),
        ] {
            let mut rig = Rig::adapter_by_lid().waiting(9000).sets_meet(&[fate]);
            let control = rig.control(change(None, &[(Setting::Lid, 9)]));
            assert_eq!(control.outcome(), Some(outcome), "{fate:?}");
            assert_eq!(control.route(), &Route::Lid(Lid(lid)), "{fate:?}");
        }
    }

    #[test]
    fn a_new_key_is_read_with_but_not_written_with() {
        for level in 0..3 {
            // The process is stopped for a while, so that the port has had its time at once.
            let pause = |cable: &mut Cable| cable.now += 3000;
            let mut rig = Rig::adapter().keyed(level).set_does(Fate::Lost, pause);
            let control = rig.control(change(None, &[(Setting::MKey, 8)]));
            assert_eq!(control.outcome(), Some(Outcome::Done), "level {level}");
            assert!(rig.sets().iter().map(|set| set.key).eq([Key(7); 2]));
            assert_eq!(rig.log.last().unwrap().key, Key(8));
            assert_eq!(control.allows_next(&mtu()), Ok(()));
        }
    }

    #[test]
    fn the_lid_of_an_adapters_other_port_is_not_the_routes() {
        let mut rig = Rig::adapter_by_lid().sets_meet(&[Fate::Ignored]);
        rig.target.port = 2;
        assert_eq!(
            rig.run(change(None, &[(Setting::Lid, 9)])).0,
            Outcome::NotTaken
        );
        assert!(rig.log.iter().all(|sent| sent.end.is_some()));
    }
}

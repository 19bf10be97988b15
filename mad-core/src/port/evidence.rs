//! What the readings since a Set show of it.

use super::case::Case;
use super::change::Action;
use super::plan::is_stopped;
use super::watch::Round;
use crate::exchange::Instant;
use crate::smp::PortInfo;
use crate::types::{PhysicalState, PortState};

/// Adapters go on showing the old state for a while after a Set.
pub(super) const SETTLE_MS: u64 = 2_000;

/// A whole retrain could hide between two readings that are further apart than this.
const BLIND_MS: u64 = 250;

/// The fields of a reading that a retrain shows in.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkState {
    state: PortState,
    physical: PhysicalState,
    /// The active width, speed and extended speed, as on the wire.
    rate: [u8; 3],
}

impl LinkState {
    pub(super) fn of(info: &PortInfo) -> Self {
        Self {
            state: info.port_state(),
            physical: info.port_physical_state(),
            rate: [
                info.link_width_active().into_bits(),
                info.link_speed_active().into_bits(),
                info.link_speed_ext_active().into_bits(),
            ],
        }
    }

    pub(super) fn is_up(self) -> bool {
        self.physical == PhysicalState::LINK_UP
    }

    fn is_disabled(self) -> bool {
        self.physical == PhysicalState::DISABLED
    }

    pub(super) fn is_stopped(self) -> bool {
        is_stopped(self.physical)
    }

    /// Whether a link that was up as `self` must have gone down to be as `later` is. That of a
    /// disabled port did, but not to retrain.
    fn retrained_into(self, later: Self) -> bool {
        // ActiveDefer has the code above Active's, and passes into Active with the link up.
        let has_lower_state = later.state.bits() < self.state.bits().min(PortState::ACTIVE.bits());
        self.is_up()
            && !later.is_disabled()
            && (!later.is_up() || has_lower_state || later.rate != self.rate)
    }
}

/// It starts afresh with each Set that leaves, so nothing that held before can count.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    sent_at: Instant,
    /// When the last reading of the port was asked for, or else when the Set was sent.
    seen_at: Instant,
    /// The link in the reading that the Set was made from.
    pub(super) basis: LinkState,
    /// This end or the near one was read with the link down, or as only a new training leaves it.
    pub(super) saw_fall: bool,
    pub(super) silent_rounds: u8,
    /// The port went unread for so long that a retrain could have passed unseen.
    pub(super) was_blind: bool,
    /// A reading showed every planned value.
    pub(super) saw_values: bool,
    /// The Set's own good reply showed every planned value.
    pub(super) reply_shows_values: bool,
    /// That reply showed the link down.
    pub(super) reply_shows_fall: bool,
}

impl Evidence {
    /// No evidence yet, of a Set that is made from `basis` and leaves now.
    pub(super) fn new(basis: &PortInfo, now: Instant) -> Self {
        Self {
            sent_at: now,
            seen_at: now,
            basis: LinkState::of(basis),
            saw_fall: false,
            silent_rounds: 0,
            was_blind: false,
            saw_values: false,
            reply_shows_values: false,
            reply_shows_fall: false,
        }
    }

    /// Takes the Set's good reply.
    pub(super) fn on_reply(&mut self, reply: &PortInfo, shows_values: bool) {
        self.reply_shows_values = shows_values;
        // Some agents echo the request, in which a state of 0 means "no change".
        self.reply_shows_fall =
            reply.port_state() != PortState::NOP && self.basis.retrained_into(LinkState::of(reply));
    }

    /// Takes a round that has just ended.
    pub(super) fn on_round(&mut self, case: &Case<'_>, shows_values: bool) {
        self.saw_fall |= case.witness_saw_fall;
        match case.round {
            Round::Silent => self.silent_rounds = self.silent_rounds.saturating_add(1),
            Round::Partial => {}
            Round::Read => {
                self.was_blind |= case.now.since(self.seen_at) > BLIND_MS;
                self.seen_at = case.round_began;
                self.saw_fall |= self.basis.retrained_into(LinkState::of(&case.latest.info));
                self.saw_values |= shows_values;
            }
        }
    }

    /// Whether the port had had its time to act when the last round began.
    pub(super) fn is_settled(&self, case: &Case<'_>) -> bool {
        // Silence at one of two addresses says nothing of the other.
        let tried_one_address = case.reach.moves && self.silent_rounds == 1;
        case.round_began.since(self.sent_at) >= SETTLE_MS
            && !(tried_one_address && case.round == Round::Silent)
    }

    /// Whether the link is up at another speed or width than when the Set left.
    pub(super) fn has_new_rate(&self, info: &PortInfo) -> bool {
        let link = LinkState::of(info);
        self.basis.is_up() && link.is_up() && link.rate != self.basis.rate
    }

    /// Whether `info` shows the state that `action` asks for. A link that was up must also have
    /// `retrained`, if that is what was asked.
    pub(super) fn shows_state(&self, action: Action, info: &PortInfo, retrained: bool) -> bool {
        let (basis, link) = (self.basis, LinkState::of(info));
        match action {
            Action::Disable => link.is_disabled(),
            // It may leave the port asleep, as its LinkDownDefaultState says.
            Action::Down if basis.is_up() => retrained && !link.is_disabled(),
            Action::Down => link.state != PortState::ACTIVE,
            Action::Reset if basis.is_up() => retrained && !link.is_stopped(),
            Action::Enable | Action::EnableIfDisabled | Action::Reset => !link.is_stopped(),
            // An armed port turns Active by itself with the first packet from an active peer.
            Action::Arm if basis.state == PortState::INITIALIZE => {
                matches!(link.state, PortState::ARMED | PortState::ACTIVE)
            }
            Action::Arm => link.state == PortState::ARMED,
            Action::Activate => link.state == PortState::ACTIVE,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    /// How a reset ends if its Set meets `fate`, and all that shows of it is `trace`.
    fn reset_with(fate: Fate, trace: fn(&mut PortInfo)) -> Rig {
        Rig::switch().set_does(fate, move |cable| trace(&mut cable.ends[SWITCH]))
    }

    #[test]
    fn a_lower_state_or_a_new_rate_shows_a_retrain() {
        let traces: [fn(&mut PortInfo); 2] = [
            |info| info.set_port_state(PortState::INITIALIZE),
            |info| info.set_link_speed_active(LinkSpeeds::from_bits(2)),
        ];
        for trace in traces {
            assert_eq!(reset_with(Fate::Lost, trace).run(reset()).0, Outcome::Done);
        }
    }

    #[test]
    fn neither_a_disable_nor_an_echo_of_the_request_does() {
        let healthy = Rig::switch().cable.ends[SWITCH];
        let restore = move |cable: &mut Cable| cable.ends[SWITCH] = healthy;
        let disabled = reset_with(Fate::Lost, |info| {
            info.set_port_physical_state(PhysicalState::DISABLED)
        });
        assert_eq!(disabled.at(500, restore).run(reset()).0, Outcome::Unknown);
        // `at` sees only the requests that nothing else has given a fate, so here the next one.
        let echo = reset_with(Fate::Ignored, |info| info.set_port_state(PortState::NOP));
        assert_eq!(echo.at(4, restore).run(reset()).0, Outcome::Unknown);
        let near_end = |cable: &mut Cable| cable.drop_link(SWITCH, PhysicalState::DISABLED);
        let mut rig = Rig::adapter().set_does(Fate::Lost, near_end);
        assert_eq!(rig.run(reset()).0, Outcome::Unknown);
    }

    #[test]
    fn a_state_that_was_ignored_has_not_taken() {
        for (rig, action) in [
            (Rig::switch().down(PhysicalState::POLLING), Action::Disable),
            (Rig::switch().down(PhysicalState::POLLING), Action::Activate),
            (Rig::switch(), Action::Arm),
        ] {
            let ending = rig.sets_meet(&[Fate::Ignored]).run(change(action, &[]));
            assert_eq!(ending, (Outcome::NotTaken, 1), "{action:?}");
        }
    }
}

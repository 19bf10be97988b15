//! What is wrong with a link, if anything.

use super::plan::is_stopped;
use super::rate::{Rates, Speed, Width};
use crate::types::{PhysicalState, PortState};

/// The most pressing fact about a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// This end is disabled, asleep or in a physical test.
    Disabled,
    /// Nothing answers on the cable: there is none, or the far end is off or disabled.
    Polling,
    /// The ends hear each other and have not agreed yet.
    Training,
    /// Physically up, but no subnet manager has made it Active.
    NotActive,
    /// Slower or narrower than both ends have enabled. Retraining may help.
    Degraded {
        /// What both ends have enabled.
        allowed_megabits: u32,
    },
    /// Both ends support more than one of them has enabled.
    Capped {
        /// Whether the near end holds the link back. If not, the far end does.
        near: bool,
        /// What both ends support.
        supported_megabits: u32,
    },
    /// Faster or wider than is now enabled, until the next training.
    Pending,
    /// Active and, if the far end is known, as fast as the two can be.
    Healthy,
}

impl Diagnosis {
    /// Judges a port by its states and, as far as they are known, by its rates and its peer's.
    ///
    /// To judge a link that is up by its rates alone, give [`PortState::ACTIVE`].
    pub fn of(
        state: PortState,
        physical: PhysicalState,
        near: Option<&Rates>,
        far: Option<&Rates>,
    ) -> Self {
        match physical {
            _ if is_stopped(physical) => Self::Disabled,
            PhysicalState::POLLING => Self::Polling,
            PhysicalState::LINK_UP if state != PortState::ACTIVE => Self::NotActive,
            PhysicalState::LINK_UP => {
                let link = near.and_then(|near| LinkLimits::between(near, far.unwrap_or(near)));
                // Without its peer, nothing shows that a link could be faster.
                let shortfall = far.and(link.as_ref()).and_then(LinkLimits::shortfall);
                shortfall.unwrap_or(match link {
                    Some(link) if link.is_pending() => Self::Pending,
                    _ => Self::Healthy,
                })
            }
            _ => Self::Training,
        }
    }

    /// The one definition of a problem: a port that is disabled or asleep, stuck in training, up
    /// but not Active, or running below what both ends support.
    ///
    /// A Polling port is none, since that is what a port with no cable shows.
    pub const fn is_problem(self) -> bool {
        !matches!(self, Self::Polling | Self::Pending | Self::Healthy)
    }
}

/// Whether a link that is up may come back from a retrain at another speed or width, or not at all.
///
/// An unknown peer may allow anything, so then it is enough that this end allows more.
pub(super) fn may_change_rate(near: &Rates, far: Option<&Rates>) -> bool {
    let far = far.unwrap_or(near);
    // One end may show FDR10 and the other not, so each is also judged alone.
    let is_pending = |end| LinkLimits::between(end, end).is_some_and(|link| link.is_pending());
    is_pending(near)
        || is_pending(far)
        || LinkLimits::between(near, far).is_some_and(|link| {
            link.is_pending()
                || link.allowed_speed > Some(link.speed)
                || link.allowed_width > Some(link.width)
        })
}

/// What a link runs at, beside what its two ends would let it.
struct LinkLimits {
    speed: Speed,
    width: Width,
    /// The highest that both ends have enabled.
    allowed_speed: Option<Speed>,
    allowed_width: Option<Width>,
    /// The highest that both ends support.
    top_speed: Speed,
    top_width: Width,
    near_allows_top: bool,
}

impl LinkLimits {
    /// There is none if the fields name no active rate, or none that both ends support.
    fn between(near: &Rates, far: &Rates) -> Option<Self> {
        let top_speed = near
            .speeds_supported
            .common(far.speeds_supported)
            .highest()?;
        let top_width = near
            .widths_supported
            .common(far.widths_supported)
            .highest()?;
        Some(Self {
            speed: near.speed?,
            width: near.width?,
            allowed_speed: near.speeds_enabled.common(far.speeds_enabled).highest(),
            allowed_width: near.widths_enabled.common(far.widths_enabled).highest(),
            top_speed,
            top_width,
            near_allows_top: near.speeds_enabled.contains(top_speed)
                && near.widths_enabled.contains(top_width),
        })
    }

    fn is_pending(&self) -> bool {
        // A speed above the supported ones only shows that the capability bits are incomplete.
        (self.allowed_speed < Some(self.speed) && self.speed <= self.top_speed)
            || (self.allowed_width < Some(self.width) && self.width <= self.top_width)
    }

    /// Why the link runs below what both ends support, if it does.
    fn shortfall(&self) -> Option<Diagnosis> {
        if self.speed >= self.top_speed && self.width >= self.top_width {
            return None;
        }
        Some(match (self.allowed_speed, self.allowed_width) {
            // With a lower limit pending, retraining would not help.
            (Some(speed), Some(width))
                if (speed > self.speed || width > self.width) && !self.is_pending() =>
            {
                Diagnosis::Degraded {
                    allowed_megabits: speed.megabits(width),
                }
            }
            _ => Diagnosis::Capped {
                near: !self.near_allows_top,
                supported_megabits: self.top_speed.megabits(self.top_width),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    /// A 4X port that supports up to EDR.
    fn rates(speed: Speed, enabled: Speed) -> Rates {
        let widths = Widths::up_to(Width::X4);
        Rates {
            speeds_supported: Speeds::up_to(Speed::Edr),
            speeds_enabled: Speeds::up_to(enabled),
            speed: Some(speed),
            widths_supported: widths,
            widths_enabled: widths,
            width: Some(Width::X4),
        }
    }

    #[test]
    fn an_fdr10_that_one_end_has_given_up_is_pending_though_the_other_shows_qdr() {
        let (capped, plain) = (
            rates(Speed::Fdr10, Speed::Qdr),
            rates(Speed::Qdr, Speed::Qdr),
        );
        let plain = Rates {
            speeds_supported: Speeds::up_to(Speed::Qdr),
            ..plain
        };
        assert!(super::may_change_rate(&capped, Some(&plain)));
        assert!(super::may_change_rate(&plain, Some(&capped)));
        assert!(!super::may_change_rate(&plain, Some(&plain)));
    }

    #[test]
    fn every_state_but_polling_and_active_is_a_problem() {
        for (state, physical, problem) in [
            (1, 1, Some(Diagnosis::Disabled)),
            (1, 2, None),
            (1, 3, Some(Diagnosis::Disabled)),
            (1, 4, Some(Diagnosis::Training)),
            (2, 5, Some(Diagnosis::NotActive)),
            (3, 5, Some(Diagnosis::NotActive)),
            (4, 5, None),
        ] {
            let (state, physical) = (
                PortState::from_bits(state),
                PhysicalState::from_bits(physical),
            );
            let found = Diagnosis::of(state, physical, None, None);
            assert_eq!(found.is_problem().then_some(found), problem);
        }
    }

    #[test]
    fn running_below_what_both_ends_support_is_a_problem_whatever_is_pending() {
        use Speed::{Edr, Fdr, Qdr};
        let capped = |near| Diagnosis::Capped {
            near,
            supported_megabits: 100_000,
        };
        let degraded = Diagnosis::Degraded {
            allowed_megabits: 100_000,
        };
        for (speed, near, far, diagnosis, is_problem) in [
            (Edr, Edr, Edr, Diagnosis::Healthy, false),
            (Edr, Qdr, Edr, Diagnosis::Pending, false),
            (Fdr, Edr, Edr, degraded, true),
            (Fdr, Fdr, Edr, capped(true), true),
            (Fdr, Edr, Fdr, capped(false), true),
            (Fdr, Qdr, Edr, capped(true), true),
        ] {
            let (near, far) = (rates(speed, near), rates(speed, far));
            let found = Diagnosis::of(
                PortState::ACTIVE,
                PhysicalState::LINK_UP,
                Some(&near),
                Some(&far),
            );
            assert_eq!((found, found.is_problem()), (diagnosis, is_problem));
        }
    }
}

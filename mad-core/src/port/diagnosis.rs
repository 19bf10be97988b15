//! What is wrong with a link, if anything.

use super::plan::is_stopped;
use super::rate::Rates;
use crate::smp::PortInfo;
use crate::types::{PhysicalState, PortState};

/// The most pressing fact about a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Judges a port by its state and rates, and by its peer's rates if those are known.
    pub fn of(info: &PortInfo, near: &Rates, far: Option<&Rates>) -> Self {
        match info.port_physical_state() {
            _ if is_stopped(info) => Self::Disabled,
            PhysicalState::POLLING => Self::Polling,
            PhysicalState::LINK_UP if info.port_state() == PortState::ACTIVE => {
                Self::of_rates(near, far)
            }
            PhysicalState::LINK_UP => Self::NotActive,
            _ => Self::Training,
        }
    }

    /// Judges a link that is up by its rates alone, whatever its logical state.
    pub fn of_rates(near: &Rates, far: Option<&Rates>) -> Self {
        let (Some(speed), Some(width)) = (near.speed, near.width) else {
            return Self::Healthy;
        };
        let other = far.unwrap_or(near);
        let allowed = (
            near.speeds_enabled.common(other.speeds_enabled).highest(),
            near.widths_enabled.common(other.widths_enabled).highest(),
        );
        let supported = (
            near.speeds_supported
                .common(other.speeds_supported)
                .highest(),
            near.widths_supported
                .common(other.widths_supported)
                .highest(),
        );
        let (Some(top_speed), Some(top_width)) = supported else {
            return Self::Healthy;
        };
        // A speed above the supported ones only shows that the capability bits are incomplete.
        if (allowed.0 < Some(speed) && speed <= top_speed)
            || (allowed.1 < Some(width) && width <= top_width)
        {
            return Self::Pending;
        }
        match allowed {
            _ if far.is_none() => Self::Healthy,
            (Some(best_speed), Some(best_width)) if best_speed > speed || best_width > width => {
                Self::Degraded {
                    allowed_megabits: best_speed.megabits(best_width),
                }
            }
            _ if top_speed > speed || top_width > width => Self::Capped {
                near: !near.speeds_enabled.contains(top_speed)
                    || !near.widths_enabled.contains(top_width),
                supported_megabits: top_speed.megabits(top_width),
            },
            _ => Self::Healthy,
        }
    }
}

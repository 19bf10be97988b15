//! What is asked of a port, before anything is known about it.

use super::lids::Vacancy;
use super::rate::{Speed, Width};
use super::setting::{Setting, Values};

/// A change of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Start a disabled or sleeping port. A link that is up is retrained only if a speed or width
    /// comes with this, and it is new or the link is not running as the enabled ones allow.
    Enable,
    /// Start the port if it is disabled, and otherwise leave its state alone.
    EnableIfDisabled,
    /// Stop the port until it is enabled again.
    Disable,
    /// Retrain the link, with one Set to Polling.
    Reset,
    /// Set PortState to Down, which also retrains the link.
    Down,
    /// Set PortState to Armed.
    Arm,
    /// Set PortState to Active.
    Activate,
}

/// The highest speed or width to enable. Every supported one below it is enabled too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling<T> {
    /// This one, which the port must support.
    At(T),
    /// The highest that the port supports.
    Max,
}

/// A value is outside its setting's [range](Setting::range).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidValue;

/// Everything to be changed at one port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The change of state, if any.
    pub action: Option<Action>,
    /// Whether the LIDs that it would give the port are free. Until a caller has
    /// [looked](crate::walk::Map::vacancy) and says so here, the guard refuses a new LID.
    pub lid_vacancy: Vacancy,
    pub(super) speed: Option<Ceiling<Speed>>,
    pub(super) width: Option<Ceiling<Width>>,
    pub(super) values: Values,
}

impl Change {
    /// A change of nothing but the state, or of nothing at all.
    pub const fn new(action: Option<Action>) -> Self {
        Self {
            action,
            lid_vacancy: Vacancy::Unknown,
            speed: None,
            width: None,
            values: Values::NONE,
        }
    }

    /// Writes one field. [`Setting::Speed`] and [`Setting::Width`] replace their ceilings; the other
    /// speed fields take precedence over the ceiling.
    pub fn set(&mut self, setting: Setting, value: u64) -> Result<(), InvalidValue> {
        let (lowest, highest) = setting.range();
        if !(lowest..=highest).contains(&value) && (setting, value) != (Setting::Width, 255) {
            return Err(InvalidValue);
        }
        match setting {
            Setting::Speed => self.speed = None,
            Setting::Width => self.width = None,
            _ => {}
        }
        self.values.put(setting, Some(value));
        Ok(())
    }

    /// Enables the speeds up to a ceiling and none above, across all four speed fields.
    pub fn limit_speed(&mut self, ceiling: Ceiling<Speed>) {
        self.values.put(Setting::Speed, None);
        self.speed = Some(ceiling);
    }

    /// Enables the widths up to a ceiling and none above.
    pub fn limit_width(&mut self, ceiling: Ceiling<Width>) {
        self.values.put(Setting::Width, None);
        self.width = Some(ceiling);
    }

    /// The ceiling on speeds, if there is one.
    pub fn speed(&self) -> Option<Ceiling<Speed>> {
        self.speed
    }

    /// The ceiling on widths, if there is one.
    pub fn width(&self) -> Option<Ceiling<Width>> {
        self.width
    }

    /// The fields that are written by number.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Whether nothing is asked.
    pub fn is_empty(&self) -> bool {
        self.action.is_none() && self.values.is_empty() && !self.names_rates()
    }

    pub(super) fn names_rates(&self) -> bool {
        self.speed.is_some() || self.width.is_some() || self.values.has_rates()
    }

    pub(super) fn names_vendor_field(&self) -> bool {
        self.values.get(Setting::Fdr10).is_some() || self.speed == Some(Ceiling::At(Speed::Fdr10))
    }

    /// Whether its ceiling holds only once FDR10 is off.
    pub(super) fn excludes_fdr10(&self) -> bool {
        matches!(self.speed, Some(Ceiling::At(speed)) if speed < Speed::Fdr10)
    }

    pub(super) fn may_retrain(&self) -> bool {
        match self.action {
            Some(Action::Reset | Action::Down) => true,
            Some(Action::Enable) => self.names_rates(),
            _ => false,
        }
    }
}

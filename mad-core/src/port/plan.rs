//! From what is asked and what was read to the bytes of a Set, and the test of its result.

use super::change::{Action, Ceiling, Change};
use super::end::End;
use super::guard::Refusal;
use super::rate::{EXT_DISABLED, Speed, Speeds, Widths};
use super::setting::{Setting, Values};
use crate::smp::{MlnxExtendedPortInfo, PortInfo};
use crate::types::{Key, Lid, PhysicalState, PortState};

/// Written, as ibportstate does, only to a port that refuses a Set without a LID, unless
/// [another is chosen](super::Control::set_placeholder).
pub const PLACEHOLDER_LID: Lid = Lid(0x1234);

/// In the order of [`Speeds::to_wire`].
pub(super) const SPEED_FIELDS: [Setting; 4] = [
    Setting::Speed,
    Setting::ExtSpeed,
    Setting::ExtSpeed2,
    Setting::Fdr10,
];

/// A change, made concrete for one port, without the parts that already hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub(super) action: Option<Action>,
    pub(super) values: Values,
}

impl Plan {
    pub(super) const NOTHING: Self = Self {
        action: None,
        values: Values::NONE,
    };

    /// With `verbatim`, values are written as they were given, even those that already hold.
    pub(super) fn make(
        &mut self,
        end: &End,
        peer: Option<&End>,
        change: &Change,
        verbatim: bool,
    ) -> Result<(), Refusal> {
        self.values = change.values;
        if change.values.get(Setting::Fdr10).is_some() && end.vendor.info().is_none() {
            return Err(Refusal::NoVendorAttribute);
        }
        if let Some(ceiling) = change.speed {
            self.apply_speed_ceiling(end, ceiling)?;
        }
        if let Some(ceiling) = change.width {
            let allowed = match ceiling {
                Ceiling::At(width) => Widths::up_to(width).to_wire(),
                Ceiling::Max => u8::MAX,
            };
            match (
                Setting::Width.supported(end).unwrap_or(0) & allowed,
                ceiling,
            ) {
                (0, Ceiling::At(width)) => return Err(Refusal::NoWidthUpTo(width)),
                (bits, _) => self.values.put(Setting::Width, Some(bits.into())),
            }
        }
        for &setting in Setting::ALL {
            let Some(value) = self.values.get(setting) else {
                continue;
            };
            if end.is_external()
                && matches!(
                    setting,
                    Setting::MKey | Setting::MKeyLease | Setting::MKeyProtect
                )
            {
                return Err(Refusal::KeyOnExternalPort);
            }
            if !verbatim {
                let spelled_out = setting.spelled_out(end, value);
                let holds = spelled_out == setting.read(end) && !setting.is_hidden(end);
                let changes = !setting.is_no_change(value) && !holds;
                self.values.put(setting, changes.then_some(spelled_out));
            }
        }
        let needs_training = change.names_rates()
            && (self.values.has_rates() || (end.is_up() && end.may_change_rate(peer)));
        self.action = change
            .action
            .and_then(|action| needed(action, end, needs_training, verbatim));
        Ok(())
    }

    fn apply_speed_ceiling(&mut self, end: &End, ceiling: Ceiling<Speed>) -> Result<(), Refusal> {
        let (top, allowed) = match ceiling {
            Ceiling::At(speed) => (speed, Speeds::up_to(speed).to_wire()),
            Ceiling::Max => (Speed::Xdr, [u8::MAX; 4]),
        };
        for (setting, allowed) in SPEED_FIELDS.into_iter().zip(allowed) {
            let supported = setting.supported(end).unwrap_or(0);
            if supported == 0 || self.values.get(setting).is_some() {
                continue;
            }
            let bits = match (setting, supported & allowed) {
                (Setting::Speed, 0) => return Err(Refusal::NoSpeedUpTo(top)),
                (Setting::ExtSpeed, 0) => EXT_DISABLED,
                (Setting::ExtSpeed2, 0) if setting.read(end) != 0 => {
                    return Err(Refusal::CannotDisableXdr);
                }
                (_, bits) => bits,
            };
            self.values.put(setting, Some(bits.into()));
        }
        Ok(())
    }

    /// The change of state to be written. Enabling a link that is up appears as [`Action::Reset`]
    /// if it retrains, and not at all if it does not.
    pub fn action(&self) -> Option<Action> {
        self.action
    }

    /// The fields to be written.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Whether there is nothing to write.
    pub fn is_empty(&self) -> bool {
        self.action.is_none() && self.values.is_empty()
    }

    /// Whether it restarts a link. Such a Set is sent again only if the port refused it.
    pub fn retrains(&self) -> bool {
        matches!(self.action, Some(Action::Reset | Action::Down))
    }

    /// Whether it takes a link down, for a while or for good.
    pub(super) fn drops_link(&self) -> bool {
        self.retrains() || self.action == Some(Action::Disable)
    }

    /// The port as it would read with these values, its state apart.
    pub fn preview(&self, end: &End) -> End {
        let mut changed = *end;
        for (setting, value) in self
            .values
            .iter()
            .filter(|&(setting, value)| !setting.is_no_change(value))
        {
            setting.write(&mut changed.info, changed.vendor.info_mut(), value);
        }
        changed
    }

    /// The plan that brings back a link which this one's speeds and widths keep down, and whether
    /// it is whole: whether it takes back every one of them that was changed.
    pub(super) fn rollback(&self, before: &End) -> (Self, bool) {
        let (mut values, mut is_whole) = (Values::NONE, true);
        for (setting, new) in self.values.iter().filter(|(setting, _)| setting.is_rate()) {
            let old = setting.read(before);
            if setting.can_restore(old) {
                values.put(setting, Some(old));
            } else if !setting.is_no_change(new) {
                is_whole = false;
            }
        }
        // The link is down, so unlike a reset this Set to Polling can safely be sent again.
        let action = Some(Action::Enable);
        (Self { action, values }, is_whole)
    }

    /// Whether the port has changed since `before` in a way that this plan does not account for.
    pub(super) fn is_overtaken(&self, asked: &Values, before: &End, latest: &End) -> bool {
        let is_altered = |&setting: &Setting| {
            let (value, planned) = (setting.read(latest), self.values.get(setting));
            // A manager may assign these at any time. A Set only carries them back as they are.
            let is_managers = matches!(setting, Setting::Lid | Setting::SmLid | Setting::Lmc);
            value != setting.read(before)
                && Some(value) != planned.map(|value| setting.spelled_out(latest, value))
                && (asked.get(setting).is_some() || !is_managers)
                && !setting.is_hidden(latest)
        };
        // The guards judged a route that did not need the port.
        (latest.is_entrance() && !before.is_entrance()) || Setting::ALL.iter().any(is_altered)
    }

    /// The first planned field that the port does not hold.
    pub fn first_unmet(&self, end: &End) -> Option<Setting> {
        self.first_unmet_in(end, &end.info)
    }

    pub(super) fn first_unmet_in(&self, end: &End, info: &PortInfo) -> Option<Setting> {
        let unmet = |&(setting, value): &(Setting, u64)| {
            !setting.is_no_change(value)
                && setting.read_from(end, info) != setting.spelled_out(end, value)
        };
        self.values.iter().find(unmet).map(|(setting, _)| setting)
    }

    /// The PortInfo to write. A Set has no mask, so everything that is not planned is either sent
    /// back as `end` holds it, or set to its code for "no change".
    pub(super) fn port_info(&self, end: &End, key: Key) -> PortInfo {
        let mut info = end.info;
        info.clear_commands();
        match self.action {
            Some(Action::Enable | Action::Reset) => {
                info.set_port_physical_state(PhysicalState::POLLING)
            }
            Some(Action::Disable) => info.set_port_physical_state(PhysicalState::DISABLED),
            Some(Action::Down) => info.set_port_state(PortState::DOWN),
            Some(Action::Arm) => info.set_port_state(PortState::ARMED),
            Some(Action::Activate) => info.set_port_state(PortState::ACTIVE),
            Some(Action::EnableIfDisabled) | None => {}
        }
        if !end.is_external() && info.hides_m_key() {
            info.set_m_key(key);
        }
        for (setting, value) in self.values.iter() {
            setting.write(&mut info, None, value);
        }
        info
    }

    /// The vendor attribute to write, if the plan has a part in it.
    pub(super) fn vendor_info(&self, end: &End) -> Option<MlnxExtendedPortInfo> {
        const APPLY_SPEED: u8 = 1;
        let mut vendor = *end.vendor.info()?;
        let value = self.values.get(Setting::Fdr10)?;
        Setting::Fdr10.write(&mut PortInfo::new(), Some(&mut vendor), value);
        vendor.set_state_change_enable(APPLY_SPEED);
        vendor.set_port_recovered(false);
        Some(vendor)
    }
}

/// Whether the port is stopped until somebody starts it.
pub(super) fn is_stopped(physical: PhysicalState) -> bool {
    matches!(
        physical,
        PhysicalState::DISABLED | PhysicalState::SLEEP | PhysicalState::PHY_TEST
    )
}

/// What `action` comes to at this port: nothing, if it already holds.
fn needed(action: Action, end: &End, needs_training: bool, verbatim: bool) -> Option<Action> {
    let disabled = end.is_disabled();
    let holds = match action {
        Action::EnableIfDisabled => return disabled.then_some(Action::Enable),
        Action::Enable if needs_training || verbatim => {
            return Some(if end.is_up() { Action::Reset } else { action });
        }
        Action::Enable => !is_stopped(end.info.port_physical_state()),
        Action::Disable => disabled,
        Action::Arm => end.info.port_state() == PortState::ARMED,
        Action::Activate => end.info.port_state() == PortState::ACTIVE,
        Action::Reset | Action::Down => false,
    };
    (verbatim || !holds).then_some(action)
}

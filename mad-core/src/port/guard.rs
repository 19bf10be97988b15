//! The reasons to refuse a change before any Set.

use super::change::{Action, Ceiling, Change};
use super::end::End;
use super::plan::Plan;
use super::rate::{EXT_DISABLED, Rates, Speed, Width};
use super::setting::Setting;
use super::survey::Survey;
use crate::types::Key;

/// Why a change was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The route to the node needs this port, so nothing could enable it again.
    DisablesOwnRoute,
    /// The route to the node needs this port, and the link would train at a new speed or width, so
    /// no rollback could reach it if that failed. Values count that either end holds already, and
    /// an unknown peer is taken to allow all that this end does.
    RetrainsOwnRoute,
    /// The port does not support this speed.
    UnsupportedSpeed(Speed),
    /// The port does not support this width.
    UnsupportedWidth(Width),
    /// The port does not support the value given for this field.
    Unsupported(Setting),
    /// The two ends would have no speed in common.
    NoCommonSpeed,
    /// The two ends would have no width in common.
    NoCommonWidth,
    /// The port has an M_Key, or may have, and the target's key is not it.
    WrongKey,
    /// The port has no speed as low as this ceiling.
    NoSpeedUpTo(Speed),
    /// The port has no width as low as this ceiling.
    NoWidthUpTo(Width),
    /// The ceiling is below XDR, and the code that turns XDR off is not publicly known.
    CannotDisableXdr,
    /// FDR10 lives in a vendor attribute that the port did not give.
    NoVendorAttribute,
    /// A switch keeps its M_Key in port 0.
    KeyOnExternalPort,
}

impl Refusal {
    /// Whether [`Options::force`](super::Options::force) overrides it. For the others there is no
    /// Set to send.
    pub const fn can_be_forced(self) -> bool {
        !matches!(
            self,
            Self::NoSpeedUpTo(_)
                | Self::NoWidthUpTo(_)
                | Self::CannotDisableXdr
                | Self::NoVendorAttribute
                | Self::KeyOnExternalPort
        )
    }
}

/// Applies the guards to the plan for a change. [`Control`](super::Control) does so itself.
///
/// They know only what the survey read, so give it [`Scope::for_change`](super::Scope::for_change).
pub fn check(survey: &Survey, change: &Change, plan: &Plan) -> Result<(), Refusal> {
    check_at(survey, &survey.near.end, survey.target.key, change, plan)
}

/// Plans and guards a change of the surveyed port, which now reads as `end` and takes `key`.
pub(super) fn allows(
    survey: &Survey,
    end: &End,
    key: Option<Key>,
    change: &Change,
) -> Result<(), Refusal> {
    let mut plan = Plan::NOTHING;
    plan.make(end, survey.far().ok(), change, false)?;
    check_at(survey, end, key, change, &plan)
}

fn check_at(
    survey: &Survey,
    end: &End,
    key: Option<Key>,
    change: &Change,
    plan: &Plan,
) -> Result<(), Refusal> {
    check_support(end, change, plan)?;
    if plan.is_empty() {
        return Ok(());
    }
    check_key(end, key)?;
    let peer = survey.far().ok();
    if let Some(peer) = peer {
        check_peer(end, peer, plan)?;
    }
    // Values that an earlier command left at either end take effect with this retrain too.
    let has_new_rate = plan.values.has_rates()
        || end.may_change_rate(peer)
        || peer.is_some_and(|peer| end.may_gain_fdr10(peer) || peer.may_gain_fdr10(end));
    // Last, so that a caller who goes looking for a second route is not then refused anyway.
    match survey.route_needs_port() {
        true if plan.action == Some(Action::Disable) => Err(Refusal::DisablesOwnRoute),
        true if plan.retrains() && has_new_rate => Err(Refusal::RetrainsOwnRoute),
        _ => Ok(()),
    }
}

fn check_support(end: &End, change: &Change, plan: &Plan) -> Result<(), Refusal> {
    let rates = end.rates();
    match (change.speed, change.width) {
        (Some(Ceiling::At(speed)), _) if !rates.speeds_supported.contains(speed) => {
            return Err(Refusal::UnsupportedSpeed(speed));
        }
        (_, Some(Ceiling::At(width))) if !rates.widths_supported.contains(width) => {
            return Err(Refusal::UnsupportedWidth(width));
        }
        _ => {}
    }
    check_values(end, plan)
}

/// Whether the port supports each value that is to be written.
pub(super) fn check_values(end: &End, plan: &Plan) -> Result<(), Refusal> {
    for (setting, value) in plan.values.iter() {
        let value = setting.spelled_out(end, value) as u8;
        let supported = match setting {
            Setting::ExtSpeed if value == EXT_DISABLED => true,
            Setting::Lid | Setting::SmLid | Setting::Lmc => !end.is_external(),
            Setting::Mtu => value <= end.info.mtu_cap().bits(),
            Setting::VirtualLanes => value <= end.info.vl_cap().bits(),
            _ => setting.supported(end).is_none_or(|bits| value & !bits == 0),
        };
        if !supported {
            return Err(Refusal::Unsupported(setting));
        }
    }
    Ok(())
}

/// A Set with a wrong key is dropped, counted, and reported to the subnet manager as an attack.
fn check_key(end: &End, known: Option<Key>) -> Result<(), Refusal> {
    let management = end.management();
    let shown = management.m_key();
    let fits = match known {
        // A key that is hidden from the caller is not the caller's, unless there is none at all.
        Some(key) if management.hides_m_key() => key == Key(0),
        // At levels 2 and 3 a port with a key would not have answered.
        None if management.hides_m_key() => management.m_key_protect_bits().get() > 1,
        _ => shown == Key(0) || known == Some(shown),
    };
    if fits { Ok(()) } else { Err(Refusal::WrongKey) }
}

/// A retrain is judged even if it writes no value, since the ends may have nothing in common already.
fn check_peer(end: &End, peer: &End, plan: &Plan) -> Result<(), Refusal> {
    let (old, new, far) = (end.rates(), plan.preview(end).rates(), peer.rates());
    // An agent that names no speed or width at all tells nothing of how it will train.
    let names_rates = |rates: &Rates| {
        rates.speeds_supported.highest().is_some() && rates.widths_supported.highest().is_some()
    };
    let retrains = plan.retrains() && names_rates(&old) && names_rates(&far);
    let speed = new.speeds_enabled.common(far.speeds_enabled).highest();
    if speed.is_none() && (retrains || new.speeds_enabled != old.speeds_enabled) {
        return Err(Refusal::NoCommonSpeed);
    }
    let width = new.widths_enabled.common(far.widths_enabled).highest();
    if width.is_none() && (retrains || new.widths_enabled != old.widths_enabled) {
        return Err(Refusal::NoCommonWidth);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    fn judge(mut rig: Rig, change: Change) -> Result<(), Refusal> {
        rig.survey(Scope::for_change(&change)).allows(&change)
    }

    #[test]
    fn the_way_in_is_neither_disabled_nor_given_a_new_rate() {
        let disable = || change(Action::Disable, &[]);
        assert_eq!(judge(Rig::switch(), disable()), Ok(()));
        assert_eq!(judge(Rig::switch(), retrain_at(3)), Ok(()));
        assert_eq!(
            judge(Rig::adapter(), disable()),
            Err(Refusal::DisablesOwnRoute)
        );
        assert_eq!(
            judge(Rig::adapter(), retrain_at(5)),
            Err(Refusal::RetrainsOwnRoute)
        );
        assert_eq!(judge(Rig::adapter(), reset()), Ok(()));
    }

    #[test]
    fn pending_values_count_at_both_ends() {
        let refused = Err(Refusal::RetrainsOwnRoute);
        for end in [ADAPTER, SWITCH] {
            let lowered = Rig::adapter().with(|rig| rig.cable.enable_speeds(end, 1));
            let weak = || Rig::adapter().weak(end);
            let raised = weak().with(|rig| rig.cable.enable_speeds(end, 7));
            assert_eq!(judge(lowered, reset()), refused);
            assert_eq!(judge(raised, reset()), refused);
            assert_eq!(judge(weak(), reset()), Ok(()));
        }
        assert_eq!(judge(Rig::adapter_by_lid().weak(SWITCH), reset()), refused);
    }

    #[test]
    fn the_ends_must_keep_a_speed_and_a_width_in_common() {
        let qdr_only = || Rig::switch().with(|rig| rig.cable.enable_speeds(ADAPTER, 4));
        let sdr = change(None, &[(Setting::Speed, 1)]);
        assert_eq!(judge(qdr_only(), sdr), Err(Refusal::NoCommonSpeed));
        let apart = qdr_only().with(|rig| rig.cable.enable_speeds(SWITCH, 1));
        assert_eq!(judge(apart, reset()), Err(Refusal::NoCommonSpeed));
        let mut rig = Rig::switch();
        rig.cable.ends[ADAPTER].set_link_width_enabled(LinkWidths::from_bits(2));
        let narrow = change(None, &[(Setting::Width, 1)]);
        assert_eq!(judge(rig, narrow), Err(Refusal::NoCommonWidth));
    }

    #[test]
    fn an_agent_that_names_no_speed_can_be_reset() {
        let mut rig = Rig::switch();
        rig.cable.ends[ADAPTER].set_link_speed_supported(LinkSpeeds::from_bits(0));
        assert_eq!(judge(rig, reset()), Ok(()));
    }

    #[test]
    fn a_value_must_be_one_that_the_port_supports() {
        for (setting, value) in [
            (Setting::Mtu, 5),
            (Setting::VirtualLanes, 1),
            (Setting::Width, 4),
            (Setting::ExtSpeed, 1),
            (Setting::Lid, 9),
        ] {
            let refusal = judge(Rig::switch(), change(None, &[(setting, value)]));
            assert_eq!(refusal, Err(Refusal::Unsupported(setting)));
        }
    }

    #[test]
    fn the_key_must_be_the_ports() {
        for (shown, level, known, fits) in [
            (0, 0, Some(7), true),
            (7, 0, Some(7), true),
            (7, 0, Some(8), false),
            (7, 0, None, false),
            (0, 1, None, false),
            (0, 1, Some(7), false),
            (0, 1, Some(0), true),
            (0, 2, None, true),
        ] {
            let mut rig = Rig::adapter();
            rig.cable.ends[ADAPTER].set_m_key(Key(shown));
            rig.cable.ends[ADAPTER].set_m_key_protect_bits(Uint::truncate(level));
            rig.target.key = known.map(Key);
            assert_eq!(judge(rig, mtu()).is_ok(), fits, "{shown} {level} {known:?}");
        }
    }

    #[test]
    fn a_wider_link_is_a_new_rate_too() {
        let mut rig = Rig::adapter();
        rig.cable.ends[ADAPTER].set_link_width_active(LinkWidths::from_bits(1));
        assert_eq!(judge(rig, reset()), Err(Refusal::RetrainsOwnRoute));
    }
}

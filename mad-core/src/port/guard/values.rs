//! Whether a port, and its peer, can take what is to be written.

use super::Refusal;
use crate::port::rate::EXT_DISABLED;
use crate::port::{Ceiling, Change, End, Plan, Rates, Setting};
use crate::types::Key;

pub(super) fn check_support(end: &End, change: &Change, plan: &Plan) -> Result<(), Refusal> {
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
pub(in crate::port) fn check_values(end: &End, plan: &Plan) -> Result<(), Refusal> {
    for (setting, value) in plan.values.iter() {
        let value = setting.spelled_out(end, value) as u8;
        let supported = match setting {
            Setting::ExtSpeed if value == EXT_DISABLED => true,
            Setting::Lid | Setting::SmLid | Setting::Lmc if end.is_external() => {
                return Err(Refusal::LidOnExternalPort);
            }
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
pub(super) fn check_key(end: &End, known: Option<Key>) -> Result<(), Refusal> {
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
pub(super) fn check_peer(end: &End, peer: &End, plan: &Plan) -> Result<(), Refusal> {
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

//! The change that takes back what a change did.

use super::Control;
use crate::port::plan::SPEED_FIELDS;
use crate::port::{
    Action, Ceiling, Change, End, Outcome, Plan, Refusal, Setting, Speed, Vacancy, Values,
};

/// What puts a port back as it was. Somebody else's changes are left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Undo {
    /// The change to make. It has a ceiling wherever one gives exactly the old speeds or widths.
    pub change: Change,
    /// The old value of each field that was changed, or may have been.
    pub old: Values,
}

impl Undo {
    /// The fields that stay as they are now, with their old values. An unassigned LID cannot be
    /// written, nor can XDR's being off.
    pub fn lost(&self) -> impl Iterator<Item = (Setting, u64)> {
        let change = &self.change;
        self.old.iter().filter(|&(setting, _)| {
            let has_ceiling = match setting {
                Setting::Width => change.width.is_some(),
                _ => setting.is_rate() && change.speed.is_some(),
            };
            !has_ceiling && change.values.get(setting).is_none()
        })
    }

    /// Leaves out whatever a guard, such as [`Control::allows_next`], refuses.
    pub fn keep_allowed(&mut self, guard: &dyn Fn(&Change) -> Result<(), Refusal>) {
        let change = &mut self.change;
        // Each pass takes out one of three parts, or else all.
        for _ in 0..4 {
            let refused: &[Setting] = match guard(change) {
                Ok(()) => return,
                Err(refusal) if refusal.is_about_route() => {
                    change.action = None;
                    &[]
                }
                Err(Refusal::LidTaken | Refusal::LidUnchecked) => &[Setting::Lid, Setting::Lmc],
                Err(Refusal::LidOnExternalPort) => &[Setting::Lid, Setting::SmLid, Setting::Lmc],
                Err(Refusal::NoCommonSpeed | Refusal::NoCommonWidth) => {
                    (change.speed, change.width) = (None, None);
                    change.values.put(Setting::Width, None);
                    change.action = change.action.filter(|&action| action != Action::Reset);
                    &SPEED_FIELDS
                }
                Err(_) => break,
            };
            for &setting in refused {
                change.values.put(setting, None);
            }
        }
        *change = Change::new(None);
    }

    /// Puts ceilings in place of masks, where that comes to the same at a port that is as `now`.
    fn use_ceilings(&mut self, before: &End, now: &End) {
        let rates = before.rates();
        let restores = |ceiling: &Change, fields: &[Setting]| {
            let mut plan = Plan::NOTHING;
            let is_planned = plan.make(now, None, ceiling, false).is_ok();
            // A ceiling writes every field, also one that somebody else has altered since.
            let is_right = |&field: &Setting| {
                let wanted = self.old.get(field).unwrap_or(field.read(now));
                plan.values.get(field).unwrap_or(field.read(now)) == wanted
            };
            is_planned && fields.iter().all(is_right) && !plan.values.is_empty()
        };
        let mut speed = Change::new(None);
        speed.speed = rates.speeds_enabled.highest().map(Ceiling::At);
        // A ceiling would write an FDR10 that is unknown, or be refused once a manager enables XDR.
        let has_xdr_off = rates.speeds_supported.contains(Speed::Xdr)
            && !rates.speeds_enabled.contains(Speed::Xdr);
        if restores(&speed, &SPEED_FIELDS) && !before.hides_fdr10() && !has_xdr_off {
            self.change.speed = speed.speed;
            for field in SPEED_FIELDS {
                self.change.values.put(field, None);
            }
        }
        let mut width = Change::new(None);
        width.width = rates.widths_enabled.highest().map(Ceiling::At);
        if restores(&width, &[Setting::Width]) {
            self.change.width = width.width;
            self.change.values.put(Setting::Width, None);
        }
    }
}

impl Control {
    /// What takes back all that was changed, or may have been, however the change ended and also if
    /// it has not. It is empty if nothing was.
    pub fn undo(&self) -> Undo {
        let mut undo = Undo {
            change: Change::new(None),
            old: Values::NONE,
        };
        if !self.sent.any {
            return undo;
        }
        let (before, seen) = (self.before(), self.final_reading());
        for (setting, new) in self.plan.values.iter() {
            let (old, new) = (setting.read(before), setting.spelled_out(before, new));
            let holds = seen.is_none_or(|end| setting.read(end) == new || setting.is_hidden(end));
            if holds && old != new && !setting.is_no_change(new) {
                undo.old.put(setting, Some(old));
                (undo.change.values).put(setting, setting.can_restore(old).then_some(old));
            }
        }
        // The port has only just given them up.
        undo.change.lid_vacancy = Vacancy::Free;
        let is_disabled = seen.map(End::is_disabled);
        undo.change.action = match (self.plan.action, before.is_disabled()) {
            // If the port was never disabled, `Enable` would retrain it for the old rates.
            (Some(Action::Disable), false)
                if is_disabled.is_none() && undo.change.values.has_rates() =>
            {
                Some(Action::EnableIfDisabled)
            }
            (Some(Action::Disable), false) if is_disabled != Some(false) => Some(Action::Enable),
            (Some(Action::Enable | Action::Reset), true) if is_disabled != Some(true) => {
                Some(Action::Disable)
            }
            // A retrain would start a port that somebody has disabled since.
            (Some(Action::Enable | Action::Reset | Action::Down), false)
                if undo.change.values.has_rates() && is_disabled != Some(true) =>
            {
                Some(Action::Reset)
            }
            _ => None,
        };
        undo.use_ceilings(before, &seen.copied().unwrap_or(self.plan.preview(before)));
        undo
    }

    /// The last reading, if no Set can have acted since.
    fn final_reading(&self) -> Option<&End> {
        match self.outcome()? {
            Outcome::Unknown | Outcome::OtherNode => None,
            _ => self.latest(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::port::rig::*;

    fn undo_of(mut rig: Rig, change: Change) -> Change {
        rig.control(change).undo().change
    }

    #[test]
    fn a_state_is_put_back_and_a_retrain_alone_leaves_nothing_to_undo() {
        let disabled = Rig::switch().down(PhysicalState::DISABLED);
        for (rig, action, back) in [
            (Rig::switch(), Action::Disable, Some(Action::Enable)),
            (disabled, Action::Enable, Some(Action::Disable)),
            (Rig::switch(), Action::Reset, None),
        ] {
            assert_eq!(undo_of(rig, change(action, &[])), change(back, &[]));
        }
    }

    #[test]
    fn only_the_part_that_took_is_undone() {
        let stop = |cable: &mut Cable| cable.drop_link(SWITCH, PhysicalState::DISABLED);
        let both = || change(Action::Disable, &[(Setting::Mtu, 2)]);
        let half_done = Rig::switch().set_does(Fate::Ignored, stop);
        assert_eq!(undo_of(half_done, both()), change(Action::Enable, &[]));
        let ignored = Rig::switch().sets_meet(&[Fate::Ignored]);
        assert!(undo_of(ignored, both()).is_empty());
    }

    #[test]
    fn what_may_have_taken_is_undone_too() {
        let rig = Rig::switch().sets_meet(&[Fate::ReplyLost]);
        let rig = rig.gets_meet(SWITCH, Fate::Lost, 2..u64::MAX);
        assert_eq!(undo_of(rig, mtu()), change(None, &[(Setting::Mtu, 4)]));
    }

    #[test]
    fn speeds_are_named_only_where_a_ceiling_gives_the_old_mask() {
        let undo = undo_of(Rig::switch(), retrain_at(1));
        assert_eq!(undo.speed(), Some(Ceiling::At(Speed::Qdr)));
        assert!(undo.values().is_empty() && undo.action == Some(Action::Reset));
        let with_gap = Rig::switch().with(|rig| rig.cable.enable_speeds(SWITCH, 5));
        assert_eq!(undo_of(with_gap, retrain_at(1)), retrain_at(5));
    }

    #[test]
    fn a_rollback_leaves_only_the_other_fields() {
        let rig = Rig::switch().weak(SWITCH).waiting(5000);
        let both = change(Action::Reset, &[(Setting::Speed, 7), (Setting::Mtu, 2)]);
        assert_eq!(undo_of(rig, both), change(None, &[(Setting::Mtu, 4)]));
    }

    #[test]
    fn a_port_that_somebody_disabled_is_not_started() {
        let stop = |cable: &mut Cable| cable.drop_link(SWITCH, PhysicalState::DISABLED);
        let undo = undo_of(Rig::switch().waiting(9000).at(1000, stop), retrain_at(1));
        assert!(undo.speed().is_some() && undo.action.is_none());
    }

    #[test]
    fn what_cannot_be_written_or_is_refused_is_named_as_lost() {
        let mut rig = Rig::adapter().with(|rig| rig.cable.ends[ADAPTER].set_lid(Lid(0)));
        let undo = rig.control(change(None, &[(Setting::Lid, 9)])).undo();
        assert!(undo.change.is_empty() && undo.lost().eq([(Setting::Lid, 0)]));

        let both = change(None, &[(Setting::Lid, 9), (Setting::Mtu, 2)]);
        let control = Rig::adapter().control(both);
        let mut undo = control.undo();
        undo.change.lid_vacancy = Vacancy::Taken;
        undo.keep_allowed(&|change| control.allows_next(change));
        assert!(undo.change.values().iter().eq([(Setting::Mtu, 4)]));
        assert!(undo.lost().eq([(Setting::Lid, 4)]));
    }
}

//! Changing ports: all are found, guarded as a set, and then changed together.

use mad_core::port::{
    Action, Change, Control, Diagnosis, Options, Outcome as Ending, Plan, Refusal, Scope, Vendor,
};

use super::advice::Advice;
use super::report::{PortReport, PortReports, Report, Verdict, join_planes};
use super::{hardware, together};
use crate::args::{Node, Task};
use crate::base::failure::{Kind, Outcome, failure};
use crate::fabric::Fabric;
use crate::locate::{Locator, Spot};

/// How long a link has before a new rate is rolled back. HDR on active copper can take this long.
const TRAINING_MS: u32 = 120_000;

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &Task) -> Outcome<Report> {
    let spent_ms = hardware::wait_for(fabric, task, true)?;
    let (change, via) = (&task.change, &fabric.settings.via);
    let mut locator = Locator::new(fabric, via, scope(task), true);
    let mut spots = locator.find(&task.address)?;
    let is_many = spots.len() > 1;
    let wants_detour = |spot: &Spot| match guard(spot, change) {
        Ok(()) => is_many && plan(spot, change).is_some_and(|plan| takes_link_down(&plan)),
        Err(refusal) => matches!(
            refusal,
            Refusal::DisablesOwnRoute | Refusal::RetrainsOwnRoute
        ),
    };
    if !task.force && spots.iter().any(|spot| wants_detour(spot)) {
        locator.avoid_cables(&mut spots)?;
    }

    let may_have_missed = locator.may_have_missed;

    let mut reports = PortReport::of_each(spots);
    let refusal = |spot: &Spot| {
        guard(spot, change)
            .err()
            .filter(|refusal| !(task.force && refusal.can_be_forced()))
    };
    let is_refused = reports.iter().any(|report| refusal(&report.spot).is_some());
    let mut may_roll_back = false;
    for report in reports.iter_mut().filter(|report| report.is_good()) {
        let has_rates = plan(&report.spot, change).is_some_and(|plan| plan.values().has_rates());
        let rolls_back = has_rates && report.facts().is_some_and(|facts| facts.is_up());
        may_roll_back |= rolls_back;
        let mut options = Options::DEFAULT;
        options.force = task.force;
        // A dry run of each port still shows what was asked.
        options.dry_run = task.dry_run || is_refused;
        options.until = task.wait.map(|wait| wait.until);
        options.wait_ms = hardware::time_left(task, rolls_back.then_some(TRAINING_MS), spent_ms);
        report.begin(change, options);
    }
    // To give up on a link would be to give up on its rollback.
    write(
        fabric,
        &mut reports,
        task.at_least.filter(|_| !may_roll_back),
    );

    let has_written = reports.iter().any(|report| report.has_written());
    for report in &mut reports {
        // It passed the guards with the set, and has changed since. A refusal means that no Set left.
        if has_written && matches!(report.verdict, Verdict::Ended(Ending::Refused(_))) {
            report.verdict = Verdict::Ended(Ending::Overtaken);
        }
        if is_refused && report.control.is_some() {
            report.verdict = match refusal(&report.spot) {
                Some(refusal) => Verdict::Ended(Ending::Refused(refusal)),
                None => Verdict::Withheld,
            };
        }
        if is_many && task.force && report.is_good() && report.rests_on_silence() {
            report.verdict = Verdict::Ended(Ending::Unknown);
        }
        report.advise_after_change(task);
    }
    let mut report = Report::new(join_planes(reports), task, Kind::WaitExpired);
    if may_have_missed && !is_refused {
        report.kind = Some(Kind::Incomplete.worst(report.kind));
    }
    Ok(report)
}

fn scope(task: &Task) -> Scope {
    let mut scope = Scope::for_change(&task.change);
    // A retrain that is suggested afterwards must be known to be safe.
    scope.route |= scope.peer && !scope.glance;
    scope.route |= task.wait.is_some() && matches!(task.address.node, Node::Path(_));
    // Where no guard needs the peer, it is still named.
    scope.glance |= !scope.peer;
    scope.peer = true;
    if task.wait.is_some() && scope.vendor == Vendor::Never {
        scope.vendor = Vendor::IfKnown;
    }
    scope
}

fn plan(spot: &Spot, change: &Change) -> Option<Plan> {
    Plan::new(spot.end()?, change).ok()
}

fn takes_link_down(plan: &Plan) -> bool {
    plan.retrains() || plan.action() == Some(Action::Disable)
}

/// A port that was not read is not written to, so there is nothing to refuse.
fn guard(spot: &Spot, change: &Change) -> Result<(), Refusal> {
    let Some(end) = spot.end() else { return Ok(()) };
    spot.survey.allows(change)?;
    spot.guard_route(end, change)
}

/// Drives every change. Those that take a route away go last, so that the others can be read back.
fn write(fabric: &mut Fabric<'_>, reports: &mut PortReports, enough: Option<usize>) {
    fabric.catch_interrupts();
    let is_in_the_way = |report: &PortReport| {
        report.spot.needs_port() && report.spot.end().is_some_and(|end| end.is_switch())
    };
    if together::drive(fabric, reports, &|report| !is_in_the_way(report), enough) {
        together::drive(fabric, reports, &is_in_the_way, None);
        return;
    }
    for report in reports.iter_mut().filter(|report| is_in_the_way(report)) {
        report.verdict = Verdict::CutShort(failure!(Interrupted, "interrupted"));
    }
}

impl PortReport {
    pub(super) fn begin(&mut self, change: &Change, options: Options) {
        let control = Control::after(self.spot.survey.clone(), change.clone(), options);
        self.control = Some(Box::new(control));
    }

    /// Whether only an outage of the route shows a retrain. In a set, it may be another port's.
    fn rests_on_silence(&self) -> bool {
        self.spot.needs_port()
            && self.control.as_ref().is_some_and(|control| {
                control.has_written() && control.plan().retrains() && control.reply().is_none()
            })
    }

    /// Whether speeds or widths were written that only a later training will use.
    pub(crate) fn awaits_training(&self) -> bool {
        self.control.as_ref().is_some_and(|control| {
            let plan = control.plan();
            let trains = plan.retrains() || plan.action() == Some(Action::Enable);
            let has_taken = matches!(control.outcome(), Some(Ending::Done | Ending::Fdr10Unknown));
            has_taken && plan.values().has_rates() && !trains
        })
    }

    fn advise_after_change(&mut self, task: &Task) {
        let has_waited = match self.verdict {
            Verdict::Good => task.wait.is_some() && !task.dry_run,
            Verdict::LeftWaiting | Verdict::Ended(Ending::WaitExpired) => true,
            _ => false,
        };
        if self.awaits_training() {
            let diagnosis = Diagnosis::Pending;
            let remedy = self
                .latest()
                .filter(|end| end.is_up())
                .and_then(|end| self.remedy(end, diagnosis));
            self.advice = Some(Advice { diagnosis, remedy });
        } else if has_waited {
            self.advise();
        }
    }
}

//! What a change did at one lane, as plain values.

use mad_core::port::{
    Action, Change, Control, Diagnosis, End, Options, Outcome, PLACEHOLDER_LID, Plan,
};
use mad_core::route::Route;
use mad_core::types::{Guid, Lid, PortState};

use crate::base::facts::Facts;
use crate::base::port_address::PortAddress;
use crate::locate::Lane;
use crate::ops::advice::{Advice, Advisor};
use crate::ops::result::{Particulars, PortResult, Sighting, Verdict};
use crate::ops::run::Run;

/// It has no particulars if it could not be read.
pub(crate) type ChangedPort = PortResult<Option<Changed>>;

/// A LID that was written because the port rejected a Set without one.
#[derive(Clone, Copy)]
pub(crate) struct Placeholder {
    pub(crate) lid: Lid,
    pub(crate) as_lid: bool,
    pub(crate) as_sm_lid: bool,
}

pub(crate) struct Changed {
    /// The reading that the plan was made from.
    pub(crate) before: End,
    pub(crate) plan: Plan,
    /// `None` if it was cut short.
    pub(crate) ending: Option<Outcome>,
    pub(crate) has_written: bool,
    /// The port as it was last read. After a Set, only a reading since then counts.
    pub(crate) latest: Option<End>,
    /// The node that answered in its place.
    pub(crate) stranger: Option<Guid>,
    /// Who came up on a port that was enabled on the baseline's word.
    pub(crate) newcomer: Option<End>,
    pub(crate) placeholder: Option<Placeholder>,
    /// Whether speeds or widths were written that only a later training will use.
    pub(crate) awaits_training: bool,
    /// Whether the guards wanted to know the peer, and it was not only asked for its name.
    pub(crate) needs_peer: bool,
    /// The near end of the cable, if the route arrives by this port.
    pub(crate) near_end: Option<PortAddress>,
}

impl Changed {
    /// Whether the requests have come to arrive by the port itself, which the guards did not judge.
    pub(crate) fn has_route_moved(&self) -> bool {
        !self.before.is_entrance() && self.latest.as_ref().is_some_and(End::is_entrance)
    }

    /// The last reading, if it shows what the change did.
    pub(crate) fn after(&self) -> Option<&End> {
        match self.ending? {
            Outcome::Planned | Outcome::Refused(_) | Outcome::Withheld => None,
            _ => self.latest.as_ref(),
        }
    }
}

impl Particulars for Option<Changed> {
    fn has_written(&self) -> bool {
        self.as_ref().is_some_and(|changed| changed.has_written)
    }

    fn take_in(&mut self, lesser: Self) {
        let Some(own) = self else {
            // Only a plane that was written to has anything to tell of one that was not read.
            *self = lesser.filter(|lesser| lesser.has_written);
            return;
        };
        if let Some(other) = lesser.and_then(|lesser| lesser.placeholder) {
            let own = own.placeholder.get_or_insert(other);
            own.as_lid |= other.as_lid;
            own.as_sm_lid |= other.as_sm_lid;
        }
    }
}

/// The result of a run's member, which is `lane`'s.
pub(in crate::ops) fn result_of(
    run: &Run,
    index: usize,
    lane: &Lane,
    options: Options,
) -> ChangedPort {
    let (control, verdict) = (
        run.batch.members()[index].control(),
        run.verdict(index, lane),
    );
    let changed = lane.end().map(|first| changed(control, lane, first));
    let has_waited = match verdict {
        Verdict::Good => options.until.is_some() && !options.dry_run,
        Verdict::Ended(Outcome::NotAwaited | Outcome::WaitExpired) => true,
        _ => false,
    };
    let advice = changed.as_ref().and_then(|changed| {
        let advisor = Advisor {
            lane,
            end: changed.latest.as_ref()?,
            guard: &|change: &Change| control.allows_next(change),
            has_retrained: changed.plan.retrains(),
        };
        match changed.awaits_training {
            true => Some(before_training(&advisor)),
            false => {
                has_waited.then(|| after_wait(&advisor, verdict.is_good() && changed.has_written))
            }
        }
    });
    PortResult {
        seen: Sighting::of(lane, None),
        latest: changed
            .as_ref()
            .and_then(|changed| changed.latest.as_ref())
            .map(Facts::of),
        verdict,
        advice,
        planes: Vec::new(),
        particulars: changed,
    }
}

fn changed(control: &Control, lane: &Lane, first: &End) -> Changed {
    let (plan, ending) = (control.plan(), control.outcome());
    let before = control.survey().near().unwrap_or(first);
    let is_other_node = ending == Some(Outcome::OtherNode);
    let (as_lid, as_sm_lid) = control.placeholder_fields();
    let trains = plan.retrains() || plan.action() == Some(Action::Enable);
    let has_taken = matches!(ending, Some(Outcome::Done | Outcome::Fdr10Unknown));
    Changed {
        before: *before,
        plan: plan.clone(),
        ending,
        has_written: control.has_written(),
        latest: match control.latest() {
            _ if is_other_node => None,
            None if !control.has_written() => Some(*before),
            latest => latest.copied(),
        },
        stranger: (control.latest().filter(|_| is_other_node)).map(|end| end.node.node_guid()),
        newcomer: None,
        placeholder: (as_lid || as_sm_lid).then(|| Placeholder {
            lid: control.placeholder().unwrap_or(PLACEHOLDER_LID),
            as_lid,
            as_sm_lid,
        }),
        awaits_training: has_taken && plan.values().has_rates() && !trains,
        needs_peer: !lane.survey.scope().glance,
        near_end: near_end(lane, before),
    }
}

fn near_end(lane: &Lane, end: &End) -> Option<PortAddress> {
    let Route::Directed(path) = &end.route else {
        return None;
    };
    let exit = *path
        .hops()
        .last()
        .filter(|_| end.node.local_port_num() == end.port)?;
    Some(lane.address_by(&Route::Directed(path.parent()?), exit))
}

/// A link that is down will train by itself.
fn before_training(advisor: &Advisor<'_>) -> Advice {
    let mut advice = advisor.advise(Diagnosis::Pending);
    advice.remedy = advice.remedy.filter(|_| advisor.end.is_up());
    advice
}

fn after_wait(advisor: &Advisor<'_>, has_brought_it_up: bool) -> Advice {
    let by_state = advisor.diagnose(advisor.end.info.port_state());
    // A wait for LinkUp ends before the SM has swept, and the rate is the news.
    advisor.advise(match (by_state, advisor.diagnose(PortState::ACTIVE)) {
        (Diagnosis::NotActive, slow @ Diagnosis::Degraded { .. }) if has_brought_it_up => slow,
        _ => by_state,
    })
}

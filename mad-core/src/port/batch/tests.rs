//! Batches on the one cable of the rig. Whole fabrics are tried through the command line.

use crate::port::rig::*;

fn run(rig: &mut Rig, members: &mut [Member], at_least: Option<usize>) -> Vec<Outcome> {
    let mut batch = Batch::new(members, rig.options, at_least.map(Quorum));
    rig.drive(&mut batch);
    let outcome = |member: &Member| member.control().outcome().unwrap();
    batch.members().iter().map(outcome).collect()
}

/// The switch's port, and the adapter that is reached through it.
fn both_ends(change: Change) -> [Member; 2] {
    [Rig::switch(), Rig::adapter()].map(|rig| Member::new(rig.target, change.clone()))
}

fn forced() -> Rig {
    Rig::switch().with(|rig| rig.options.force = true)
}

#[test]
fn ports_that_are_not_in_each_others_way_are_written_together() {
    let mut rig = Rig::switch();
    assert_eq!(
        run(&mut rig, &mut both_ends(mtu()), None),
        [Outcome::Done; 2]
    );
    let sets = rig.sets();
    assert!(sets[1].at - sets[0].at <= 1, "{sets:?}");
}

#[test]
fn one_refusal_withholds_every_set() {
    let mut rig = Rig::switch();
    rig.cable.ends[ADAPTER].set_mtu_cap(Mtu::from_bits(1));
    let refused = Outcome::Refused(Refusal::Unsupported(Setting::Mtu));
    let outcomes = run(&mut rig, &mut both_ends(mtu()), None);
    assert_eq!(outcomes, [Outcome::Withheld, refused]);
    assert!(rig.sets().is_empty());
}

#[test]
fn a_port_that_cannot_be_read_stops_no_other() {
    let mut rig = Rig::switch().gets_meet(ADAPTER, Fate::Lost, 0..u64::MAX);
    let unread = Outcome::Unread(ReadError::NodeSilent);
    let outcomes = run(&mut rig, &mut both_ends(mtu()), None);
    assert_eq!(outcomes, [Outcome::Done, unread]);
}

#[test]
fn a_link_that_another_ports_set_must_cross_is_not_taken_down() {
    let mut rig = Rig::switch();
    let mut members = [
        Member::new(Rig::switch().target, reset()),
        Member::new(Rig::adapter().target, mtu()),
    ];
    let refusals = [Refusal::CarriesOtherRoutes, Refusal::BehindOtherPort];
    assert_eq!(
        run(&mut rig, &mut members, None),
        refusals.map(Outcome::Refused)
    );
    assert!(rig.sets().is_empty());
}

#[test]
fn a_detour_does_not_excuse_a_link_that_is_known_to_be_needed() {
    let mut members = both_ends(reset());
    members[1].is_detoured = true;
    let outcomes = run(&mut Rig::switch(), &mut members, None);
    assert_eq!(outcomes[0], Outcome::Refused(Refusal::CarriesOtherRoutes));
}

#[test]
fn forced_it_goes_down_last_and_strands_what_is_behind_it() {
    let mut rig = forced();
    let mut members = [
        Member::new(Rig::switch().target, change(Action::Disable, &[])),
        Member::new(Rig::adapter().target, mtu()),
    ];
    assert_eq!(run(&mut rig, &mut members, None), [Outcome::Done; 2]);
    let written = rig.sets().into_iter().map(|set| set.end);
    assert!(written.eq([Some(ADAPTER), Some(SWITCH)]));
    assert_eq!(members.each_ref().map(Member::is_stranded), [false, true]);
}

#[test]
fn one_lid_for_two_ports_is_refused_even_by_force_but_planes_share_theirs() {
    let lid = || change(None, &[(Setting::Lid, 9)]);
    let outcomes = run(&mut forced(), &mut both_ends(lid()), None);
    assert_eq!(outcomes, [Outcome::Refused(Refusal::SharedLid); 2]);
    let mut planes = both_ends(lid());
    planes[1].is_further_plane = true;
    assert_eq!(run(&mut forced(), &mut planes, None), [Outcome::Done; 2]);
}

#[test]
fn each_port_has_a_placeholder_of_its_own() {
    let batch = Batch::new(both_ends(mtu()), Options::DEFAULT, None);
    let lids = batch.members().iter().map(|m| m.control().placeholder());
    assert!(lids.eq([Some(Lid(0x1234)), Some(Lid(0x1235))]));
}

#[test]
fn a_port_that_is_altered_after_the_guards_is_overtaken_and_not_refused() {
    let mut rig = Rig::switch().gets_meet(ADAPTER, Fate::Delayed(600), 0..10);
    rig = rig.at(1000, |cable| {
        cable.ends[ADAPTER].set_mtu_cap(Mtu::from_bits(1))
    });
    let outcomes = run(&mut rig, &mut both_ends(mtu()), None);
    assert_eq!(outcomes, [Outcome::Done, Outcome::Overtaken]);
}

#[test]
fn the_wait_ends_when_enough_whole_ports_are_there() {
    let wait = |is_one_port| {
        let mut rig = Rig::switch().waiting(9000);
        rig.options.until = Some(Until::Active);
        rig.cable.ends[ADAPTER].set_port_state(PortState::INITIALIZE);
        let mut members = both_ends(Change::new(None));
        members[1].is_further_plane = is_one_port;
        run(&mut rig, &mut members, Some(1))
    };
    assert_eq!(wait(false), [Outcome::Done, Outcome::NotAwaited]);
    assert_eq!(wait(true), [Outcome::Done, Outcome::WaitExpired]);
}

#[test]
fn no_rollback_is_given_up_for_a_quorum() {
    let mut rig = Rig::switch().weak(SWITCH).waiting(5000);
    let mut members = [Member::new(rig.target, retrain_at(7))];
    let outcomes = run(&mut rig, &mut members, Some(0));
    assert_eq!(outcomes, [Outcome::RolledBack { link_up: true }]);
}

#[test]
fn silence_is_no_evidence_where_another_port_may_have_caused_it() {
    let outcome = |others: &[Change]| {
        // From the first Set on, all is lost for a while.
        let mut cut_at = None;
        let mut rig = forced().script(move |_, sent| {
            cut_at = cut_at.or(sent.set.map(|_| sent.at));
            match cut_at.is_some_and(|at| sent.at < at + 1500) {
                true => Fate::Lost,
                false => Fate::Served,
            }
        });
        let target = Rig::adapter_by_lid().target;
        let changes = core::iter::once(reset()).chain(others.iter().cloned());
        let mut members: Vec<_> = changes.map(|change| Member::new(target, change)).collect();
        run(&mut rig, &mut members, None)[0]
    };
    assert_eq!(outcome(&[]), Outcome::Done);
    assert_eq!(outcome(&[reset()]), Outcome::Unknown);
}

#[test]
fn a_batch_succeeds_only_if_every_port_does() {
    let mut rig = Rig::switch().gets_meet(ADAPTER, Fate::Lost, 0..u64::MAX);
    let mut batch = Batch::new(both_ends(mtu()), rig.options, None);
    rig.drive(&mut batch);
    assert!(!batch.is_success());
}

#[test]
fn a_port_alone_that_is_altered_after_the_guards_is_refused() {
    let mut rig = Rig::adapter();
    let survey = rig.survey(Member::scope(&mtu()));
    rig.cable.now += 1000;
    rig.cable.ends[ADAPTER].set_mtu_cap(Mtu::from_bits(1));
    let outcomes = run(&mut rig, &mut [Member::after(survey, mtu())], None);
    assert_eq!(
        outcomes,
        [Outcome::Refused(Refusal::Unsupported(Setting::Mtu))]
    );
}

#[test]
fn a_quorum_waits_for_every_set_and_counts_no_failure() {
    let is_met = |member: &Member, count| Quorum(count).is_met([member.standing()].into_iter());
    let [mut abandoned, mut failed] = both_ends(mtu());
    assert!(!is_met(&abandoned, 0));
    abandoned.abandon();
    failed.end_with(Outcome::WaitExpired);
    for member in [abandoned, failed] {
        assert!(is_met(&member, 0) && !is_met(&member, 1));
    }
    let unwritten = Batch::new(both_ends(mtu()), Options::DEFAULT, Some(Quorum(0)));
    assert_eq!(unwritten.quorum(), None);
}

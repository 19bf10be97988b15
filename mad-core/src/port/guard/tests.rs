//! The guards of one port.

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

#[test]
fn a_switch_has_its_lid_in_port_0() {
    let lid = change(None, &[(Setting::Lid, 9)]);
    assert_eq!(judge(Rig::switch(), lid), Err(Refusal::LidOnExternalPort));
}

#[test]
fn a_new_lid_or_a_wider_range_must_be_known_to_be_free() {
    for (setting, value) in [(Setting::Lid, 9), (Setting::Lmc, 2)] {
        let with = |vacancy| {
            let mut change = change(None, &[(setting, value)]);
            change.lid_vacancy = vacancy;
            judge(Rig::adapter(), change)
        };
        assert_eq!(with(Vacancy::Free), Ok(()));
        assert_eq!(with(Vacancy::Taken), Err(Refusal::LidTaken));
        assert_eq!(with(Vacancy::Unknown), Err(Refusal::LidUnchecked));
    }
}

#[test]
fn the_lids_that_a_port_has_already_need_no_check() {
    let rig = || Rig::adapter().with(|rig| rig.cable.ends[ADAPTER].set_lmc(Uint::truncate(2)));
    for (setting, value) in [(Setting::Lid, 4), (Setting::Lmc, 1)] {
        let mut change = change(None, &[(setting, value)]);
        change.lid_vacancy = Vacancy::Unknown;
        assert_eq!(judge(rig(), change), Ok(()));
    }
}

#[test]
fn another_plane_of_the_routes_cable_is_guarded_as_the_way_in_is() {
    let other_plane = |by_plane| {
        Rig::adapter().with(|rig| (rig.target.port, rig.target.by_plane) = (2, by_plane))
    };
    let disable = || change(Action::Disable, &[]);
    assert_eq!(judge(other_plane(false), disable()), Ok(()));
    assert_eq!(
        judge(other_plane(true), disable()),
        Err(Refusal::DisablesOwnRoute)
    );
    assert_eq!(judge(other_plane(true), reset()), Ok(()));
    let pending = other_plane(true).with(|rig| rig.cable.enable_speeds(ADAPTER, 1));
    assert_eq!(judge(pending, reset()), Err(Refusal::RetrainsOwnRoute));
}

#[test]
fn a_peer_is_guarded_by_its_own_route() {
    let at_peer = |mut rig: Rig| rig.survey(Scope::LINK).allows_at_peer(&retrain_at(3));
    assert_eq!(at_peer(Rig::adapter()), Some(Ok(())));
    assert_eq!(at_peer(Rig::switch()), Some(Err(Refusal::RetrainsOwnRoute)));
    assert_eq!(at_peer(Rig::adapter_by_lid()), None);
}

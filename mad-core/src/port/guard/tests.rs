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

#[test]
fn down_is_a_retrain_too() {
    let down = change(Action::Down, &[(Setting::Speed, 5)]);
    assert_eq!(judge(Rig::adapter(), down), Err(Refusal::RetrainsOwnRoute));
}

#[test]
fn what_writes_nothing_is_not_refused() {
    let keyed = || Rig::adapter().with(|rig| rig.cable.ends[ADAPTER].set_m_key(Key(7)));
    assert_eq!(judge(keyed(), change(None, &[(Setting::Mtu, 4)])), Ok(()));
    // The link runs as fast as its peer allows, so `enable` has no need to retrain it.
    let enable = change(Action::Enable, &[(Setting::Speed, 7)]);
    assert_eq!(judge(keyed().weak(SWITCH), enable), Ok(()));
}

#[test]
fn fdr10_that_one_end_hides_may_be_a_new_rate() {
    let survey = Rig::adapter().survey(Scope::LINK);
    // It may come with the retrain, or it runs now and is no longer enabled.
    for (enabled, active) in [(1, 0), (0, 1)] {
        for shown_at in [0, 1] {
            let mut vendor = Rig::adapter().cable.vendor;
            vendor.set_link_speed_enabled(MlnxSpeeds::from_bits(enabled));
            vendor.set_link_speed_active(MlnxSpeeds::from_bits(active));
            let mut ends = [*survey.near().unwrap(), *survey.far().unwrap()];
            ends[shown_at].vendor = VendorReading::Read(vendor);
            ends[1 - shown_at].vendor = VendorReading::Unknown;
            let survey = survey.clone().with_ends(ends[0], Some(ends[1]), None);
            assert_eq!(survey.allows(&reset()), Err(Refusal::RetrainsOwnRoute));
        }
    }
}

#[test]
fn a_ceiling_or_a_mask_must_be_supported_whole() {
    let (mut fast, mut wide) = (Change::new(None), Change::new(None));
    fast.limit_speed(Ceiling::At(Speed::Edr));
    wide.limit_width(Ceiling::At(Width::X12));
    let in_part = change(None, &[(Setting::Width, 5)]);
    for (change, refusal) in [
        (fast, Refusal::UnsupportedSpeed(Speed::Edr)),
        (wide, Refusal::UnsupportedWidth(Width::X12)),
        (in_part, Refusal::Unsupported(Setting::Width)),
    ] {
        assert_eq!(judge(Rig::switch(), change), Err(refusal));
    }
    let rig =
        Rig::switch().with(|rig| rig.cable.ends[SWITCH].set_vl_cap(VirtualLanes::from_bits(3)));
    assert_eq!(
        judge(rig, change(None, &[(Setting::VirtualLanes, 3)])),
        Ok(())
    );
}

#[test]
fn ends_with_no_speed_in_common_stop_only_what_trains() {
    let mut apart = Rig::switch();
    apart.cable.enable_speeds(ADAPTER, 4);
    apart.cable.enable_speeds(SWITCH, 1);
    assert_eq!(apart.survey(Scope::LINK).allows(&mtu()), Ok(()));
    let mut nameless = Rig::switch();
    nameless.cable.ends[SWITCH].set_link_speed_supported(LinkSpeeds::from_bits(0));
    assert_eq!(judge(nameless, reset()), Ok(()));
}

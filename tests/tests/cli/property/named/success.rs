//! Scenes about what exit 0 claims.

use super::holds;

#[test]
fn a_ceiling_below_fdr10_is_no_success_if_a_retrain_hides_fdr10() {
    holds(
        "
        Switch sw1 0x900 8 Fdr10 leaf8
        Adapter ca1 0xb00 1 Fdr here mlx5_0
        cable ca1/1 sw1/4
        Adapter ca2 0xc00 2 Edr here mlx5_1
        attach ca2 mlx5_1
        cable ca2/1 sw1/6
        meanwhile somebody retrains ca1/1 at reading ca1/1 + 2
        $ -D 0,1,4 1 speed Qdr -o 1
        ",
    );
}

#[test]
fn a_ceiling_below_fdr10_is_no_success_if_loss_hides_fdr10() {
    holds(
        "
        Switch sw1 0x600 8 Qdr leaf5
        Adapter ca1 0x800 2 Fdr10 n10 mlx5_7
        cable ca1/1 sw1/1
        Adapter ca2 0x900 2 Qdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/2 sw1/8
        meanwhile busy ca1 50 at request 1
        meanwhile loss 30 14532765495488816032
        $ -D 0,2,1 1 speed Qdr
        ",
    );
}

#[test]
fn a_ceiling_below_fdr10_is_no_success_if_busy_hides_fdr10() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        Adapter ca1 0x200 2 Fdr n2 mlx5_1
        quirk ca1 silent-vendor-attribute
        cable ca1/1 sw1/4
        Adapter ca2 0x500 2 Xdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/1 sw1/5
        cable ca2/2 sw1/7
        sm sw1/0
        meanwhile busy sw1 2500 at request 12
        $ -G 0x100 4 speed Qdr
        ",
    );
}

#[test]
fn a_forced_retrain_of_peers_does_not_take_another_outage_for_its_own() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        cable sw1/5 sw1/4
        Adapter ca1 0x200 2 Hdr n2 mlx5_1
        cable ca1/2 sw1/6
        Adapter ca2 0x400 1 Hdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/1 sw1/3
        sm sw1/0
        $ 1 3-4,6 peer reset --force
        ",
    );
}

#[test]
fn a_forced_retrain_of_a_list_does_not_take_another_outage_for_its_own() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf0
        cable sw1/1 sw1/5
        Adapter ca1 0x600 1 Ndr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/3
        $ -D 0,1,1 all reset --force
        ",
    );
}

#[test]
fn either_end_retrains_a_cable_whose_other_end_is_then_down() {
    holds(
        "
        Switch sw1 0x200 8 Qdr leaf1
        quirk sw1 sets RejectsWhileDown
        cable sw1/6 sw1/5
        Adapter ca1 0x500 2 Xdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/2
        $ -G 0x200 5-6 reset
        ",
    );
}

#[test]
fn either_end_retrains_a_cable_that_the_path_loops_through() {
    holds(
        "
        Switch sw1 0x600 8 Qdr leaf5
        quirk sw1 sets RejectsWhileDown
        cable sw1/4 sw1/8
        Adapter ca1 0x900 2 Fdr10 here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/7
        $ -D 0,1,8,8 8,4 reset
        ",
    );
}

#[test]
fn either_end_retrains_a_cable_if_the_other_set_is_lost() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        cable sw1/5 sw1/6
        Adapter ca1 0x500 2 Ndr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/4
        meanwhile sets lost 1
        $ -N leaf0 5-7 reset
        ",
    );
}

#[test]
fn either_end_retrains_a_cable_if_the_other_set_is_rejected() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf0
        cable sw1/2 sw1/1
        Adapter ca1 0x700 1 Fdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        meanwhile sets rejected 1
        $ -N LEAF0 1-2,1 down
        ",
    );
}

#[test]
fn either_end_retrains_a_cable_if_the_other_set_meets_busy() {
    holds(
        "
        Switch sw1 0x400 8 Hdr leaf3
        Switch sw2 0x500 8 Hdr leaf4
        cable sw2/1 sw1/4
        cable sw2/7 sw2/2
        Adapter ca1 0x900 2 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        meanwhile busy sw2 400 at set
        meanwhile sets unanswered 1
        $ -D 0,1,4 7-8,2 reset
        ",
    );
}

#[test]
fn at_least_one_port_of_a_name_is_enough() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf0
        Switch sw2 0x700 8 Ndr leaf6
        Adapter ca1 0x900 2 Qdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw2/4
        cable ca1/2 sw1/4
        Adapter ca2 0xa00 1 Hdr here mlx5_1
        attach ca2 mlx5_1
        cable ca2/1 sw1/7
        carries ca1/1 ..Xdr 20
        $ -N HERE reset width 4 --force
        meanwhile pause 1500 after calls 15
        $ -C mlx5_1 -N HERE 1,1 reset --wait=6 --at-least 1
        ",
    );
}

#[test]
fn a_virtual_function_does_not_stand_in_for_a_dead_rail() {
    holds(
        "
        virtual-function mlx5_9
        Adapter ca1 0x700 1 Xdr here mlx5_0
        attach ca1 mlx5_0
        $ all --until active --at-least 1
        ",
    );
}

#[test]
fn a_busy_adapter_has_its_wide_counts_cleared_or_fails() {
    holds(
        "
        Switch sw1 0x100 8 Qdr leaf0
        Adapter ca1 0x600 2 Xdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/2 sw1/3
        sm sw1/0
        meanwhile busy ca1 2500 at request 2
        $ -G 0x600 2 counters clear
        ",
    );
}

#[test]
fn a_busy_switch_has_its_wide_counts_cleared_or_fails() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf0
        Switch sw2 0x200 8 Edr leaf1
        cable sw2/1 sw1/2
        Adapter ca1 0xa00 2 Hdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw2/7
        cable ca1/2 sw1/8
        sm sw2/0
        meanwhile busy sw2 2500 at request 7
        $ 1 7 counters clear
        ",
    );
}

#[test]
fn a_redirect_at_an_adapter_on_two_subnets_leads_to_its_own_counts() {
    holds(
        "
        Switch sw1 0x100 8 Edr leaf1
        Switch sw2 0x200 8 Edr leaf2
        Adapter ca1 0x300 2 Edr here mlx5_0
        counters ca1 redirects 16393
        attach ca1 mlx5_0
        cable ca1/1 sw1/1
        cable ca1/2 sw2/1
        lid ca1/2 7
        sm sw1/0
        sm sw2/0
        $ mlx5_0/2 counters
        $ all counters clear
        ",
    );
}

#[test]
fn a_retrain_whose_sets_are_rejected_is_no_success() {
    holds(
        "
        Switch sw1 0x100 8 Edr leaf1
        Adapter ca1 0x300 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/1
        meanwhile sets rejected 2
        $ mlx5_0/1 reset -o 1
        ",
    );
}

#[test]
fn a_good_reply_for_a_plane_that_was_not_entered_is_no_evidence() {
    holds(
        "
        host gb300
        $ -D 0,4,3 all reset --force
        exit 4
        ",
    );
}

#[test]
fn a_fence_of_planes_that_no_walk_reached_is_incomplete() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        planes far 0xc900 2 Independent far mlx5_0
        Switch sw1 0x300 8 Fdr leaf2
        cable near/1 sw1/1
        cable far/1 sw1/2
        Switch sw2 0x400 8 Fdr leaf3
        cable near/2 sw2/1
        cable far/2 sw2/2
        attach near mlx5_8 smi0
        key near/2 0x5eed5eed5eed 3
        $ -D 0,2,2 2 peer disable
        exit 4
        ",
    );
}

#[test]
fn a_socket_direct_twin_does_not_stand_in_for_its_dead_first_function() {
    holds(
        "
        host socket-direct
        driver mlx5_4 CoreOnly
        verdict check --at-least 3
        exit 6
        ",
    );
}

#[test]
fn a_wait_by_name_waits_for_a_port_in_training() {
    holds(
        "
        Switch sw5 0x600 8 Xdr leaf5
        Switch sw7 0x800 8 Fdr10 leaf7
        Adapter ca9 0xa00 2 Fdr10 n2 mlx5_9
        cable ca9/1 sw7/8
        cable ca9/2 sw5/1
        Adapter ca13 0xe00 1 Qdr here mlx5_2
        attach ca13 mlx5_2
        cable ca13/1 sw7/6
        stuck ca9/2
        $ -N N2 --wait=6
        exit 4
        ",
    );
}

#[test]
fn a_lid_that_held_at_first_and_then_changed_is_no_success() {
    holds(
        "
        Adapter ca3 0x400 1 Fdr here mlx5_0
        quirk ca3 without-lid Insists
        attach ca3 mlx5_0
        lid ca3/1 3
        meanwhile somebody renumbers ca3/1 381 at reading ca3/1 + 1
        $ 3 1 speed 1 lid 3
        exit 1
        ",
    );
}

#[test]
fn a_new_rate_has_its_time_to_train_after_a_late_start() {
    holds(
        "
        Switch sw0 0x100 8 Xdr leaf0
        Adapter ca5 0x600 2 Fdr10 here mlx5_0
        attach ca5 mlx5_0
        cable ca5/2 sw0/3
        Adapter ca6 0x700 2 Edr here mlx5_1
        cable ca6/2 sw0/6
        lid sw0/0 2
        sm sw0/0
        meanwhile pause 200000 after calls 8
        meanwhile somebody disables sw0/6 at set + 1
        $ 2 6 down width 2 --wait=6
        ",
    );
}

#[test]
fn the_peer_of_a_port_in_training_is_unexamined_and_not_waited_for() {
    holds(
        "
        planes near 0xc800 4 Independent here mlx5_8
        planes far 0xc900 4 Coupled far mlx5_0
        Switch sw3 0x400 8 Hdr leaf3
        cable near/1 sw3/1
        cable far/1 sw3/2
        Switch sw6 0x700 8 Ndr leaf6
        cable far/4 sw6/2
        attach near mlx5_8 smi0
        stuck sw6/2
        $ -N far peer --wait=6
        exit 4
        ",
    );
}

#[test]
fn a_slow_plane_that_only_sysfs_shows_does_not_pass() {
    holds(
        "
        host gb300-ring
        speeds leaf-p3/4 ..Qdr
        retrain leaf-p3/4
        settle
        meanwhile locked smi2 3 EPERM
        verdict check
        exit 4
        ",
    );
}

#[test]
fn a_link_that_comes_up_before_a_slow_port_acts_does_not_end_the_wait() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf
        quirk sw0 lags 1500
        Switch sw1 0x200 8 Fdr leaf
        cable sw0/5 sw1/2
        Adapter ca4 0x500 2 Fdr10 here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/8
        cable ca4/2 sw0/1
        carries sw0/1 ..Xdr 300
        carries sw0/5 Fdr 700
        $ -G 0x100 5-6,1 down speed Qdr
        undo
        ",
    );
}

#[test]
fn virtual_functions_do_not_stand_in_for_physical_ones_that_have_no_device() {
    holds(
        "
        host hypervisor
        driver mlx5_1 Unbound
        driver mlx5_0 Unbound
        verdict all --wait=6 --until active --at-least 2
        ",
    );
}

#[test]
fn enable_leaves_alone_an_fdr10_link_whose_peer_does_not_tell_of_it() {
    holds(
        "
        Switch sw0 0x100 8 Fdr leaf0
        Switch sw1 0x200 8 Ndr leaf1
        cable sw1/6 sw0/7
        Adapter ca3 0x400 2 Edr here mlx5_0
        quirk ca3 silent-vendor-attribute
        attach ca3 mlx5_0
        cable ca3/1 sw1/7
        cable ca3/2 sw0/2
        speeds sw0/2 ..Fdr10
        retrain sw0/2
        settle
        $ -D 0,1,6,2 2-2,2 peer enable width max
        ",
    );
}

#[test]
fn a_speed_above_the_ceiling_that_a_manager_enables_is_no_success() {
    holds(
        "
        Switch sw3 0x400 8 Ndr leaf
        Switch sw4 0x500 8 Fdr10 leaf4
        cable sw4/1 sw3/7
        Switch sw5 0x600 8 Qdr leaf5
        cable sw5/1 sw3/8
        Adapter ca8 0x900 2 Xdr here mlx5_0
        quirk ca8 ignores LINK_SPEED_ENABLED
        attach ca8 mlx5_0
        cable ca8/1 sw4/4
        lid ca8/1 24
        sm sw5/0
        speeds ca8/1 ..Sdr
        carries ca8/1 ..Sdr 700
        retrain ca8/1
        reverts sw5/0
        $ 24 1 speed Ndr
        exit 1
        ",
    );
}

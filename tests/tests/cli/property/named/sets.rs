//! Scenes about which Sets go out, and how often.

use super::holds;

#[test]
fn a_rejected_retrain_that_happened_unseen_behind_busy_is_not_repeated() {
    holds(
        "
        Switch sw1 0x700 8 Fdr10 leaf6
        Adapter ca1 0xa00 2 Hdr here mlx5_0
        quirk ca1 without-lid Complains
        quirk ca1 lags 50
        attach ca1 mlx5_0
        cable ca1/2 sw1/3
        carries sw1/3 Qdr 300
        meanwhile busy ca1 400 at request 14
        $ -D 0,2,3 2 down
        ",
    );
}

#[test]
fn the_placeholder_is_not_sent_to_a_port_that_somebody_has_disabled_again() {
    holds(
        "
        Adapter ca1 0x500 2 Fdr here mlx5_0
        quirk ca1 without-lid Complains
        attach ca1 mlx5_0
        disable ca1/1
        meanwhile somebody disables ca1/1 at request 20
        meanwhile somebody caps ca1/1 ..Hdr at reading ca1/1 + 2
        $ mlx5_0/1 reset speed Qdr
        ",
    );
}

#[test]
fn a_rejected_retrain_whose_value_is_ignored_is_not_repeated() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf0
        Adapter ca1 0x600 2 Fdr10 here mlx5_0
        quirk ca1 without-lid Complains
        quirk ca1 replies-before-link-drops
        quirk ca1 ignores NEIGHBOR_MTU
        attach ca1 mlx5_0
        cable ca1/2 sw1/2
        $ -D 0,2,2 2 reset mtu 3
        ",
    );
}

#[test]
fn a_rejected_forced_retrain_whose_speed_is_ignored_is_not_repeated() {
    holds(
        "
        Switch sw1 0x700 8 Fdr leaf6
        Adapter ca1 0xb00 2 Fdr10 here mlx5_1
        quirk ca1 without-lid Complains
        quirk ca1 replies-before-link-drops
        quirk ca1 ignores LINK_SPEED_ENABLED
        attach ca1 mlx5_1
        cable ca1/2 sw1/6
        $ -D 0,2,6 2 reset speed 6 --force
        ",
    );
}

#[test]
fn a_rejected_retrain_is_not_repeated_after_a_pause() {
    holds(
        "
        Switch sw1 0x100 8 Fdr leaf0
        Adapter ca1 0x200 1 Qdr n2 mlx5_1
        quirk ca1 without-lid Complains
        quirk ca1 replies-before-link-drops
        quirk ca1 ignores LINK_SPEED_ENABLED
        cable ca1/1 sw1/4
        Adapter ca2 0x800 2 Hdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/2 sw1/6
        meanwhile pause 200000 after set
        $ -D 0,2,4 1 reset speed Ddr --force
        ",
    );
}

#[test]
fn a_placeholder_in_any_plane_is_reported() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        quirk near without-lid Insists
        attach near mlx5_8 smi0
        interface ib8 mlx5_8 1
        meanwhile locked smi0 2 EPERM
        $ ib8 mtu 1
        ",
    );
}

#[test]
fn a_set_that_is_refused_late_by_a_pause_is_not_exit_3() {
    holds(
        "
        Switch sw1 0x400 8 Fdr leaf3
        Adapter ca1 0x500 2 Fdr n1 mlx5_4
        quirk ca1 rejects-other-port
        cable ca1/2 sw1/5
        Adapter ca2 0x800 1 Ndr here mlx5_1
        attach ca2 mlx5_1
        cable ca2/1 sw1/7
        meanwhile somebody caps ca1/2 ..Fdr10 at reading ca1/2 + 1
        meanwhile pause 200000 after reading ca1/2
        $ -D 0,1,5 all reset
        ",
    );
}

#[test]
fn a_set_that_is_refused_late_by_a_slow_reply_is_not_exit_3() {
    holds(
        "
        Switch sw1 0x200 8 Qdr leaf1
        cable sw1/5 sw1/7
        Adapter ca1 0x500 2 Fdr10 n10 mlx5_4
        cable ca1/1 sw1/3
        Adapter ca2 0x700 2 Qdr here mlx5_1
        attach ca2 mlx5_1
        cable ca2/1 sw1/8
        meanwhile somebody caps ca1/1 ..Ddr at reading ca1/1 + 1
        meanwhile late 5 2500
        $ -D 0,1,7,3 2,1 reset mtu 3
        ",
    );
}

#[test]
fn a_disable_that_looks_like_a_lost_enable_may_be_undone() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf0
        Adapter ca1 0xd00 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/4
        meanwhile somebody disables sw1/1 at set + 1000
        meanwhile somebody disables sw1/1 at reading sw1/1 + 2
        meanwhile loss 30 16512011842722655226
        $ -D 0,1 1 on
        ",
    );
}

#[test]
fn the_only_route_is_not_retrained_where_a_silent_end_may_have_fdr10() {
    holds(
        "
        Switch sw1 0x500 8 Fdr leaf4
        Switch sw2 0x600 8 Fdr10 leaf5
        cable sw2/1 sw1/7
        Adapter ca1 0x900 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw2/6
        lid sw2/0 3
        sm sw1/0
        quirk sw2 silent-vendor-attribute
        speeds ca1/1 ..Qdr
        carries ca1/1 ..Qdr 20
        retrain ca1/1
        settle
        $ mlx5_0/1 speed max
        $ 3 6 reset
        exit 3
        ",
    );
}

#[test]
fn a_switch_with_another_key_is_asked_little_for_a_list() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf0
        Switch sw2 0x200 8 Xdr leaf
        cable sw2/1 sw1/4
        Switch sw3 0x300 8 Qdr leaf2
        cable sw3/1 sw2/7
        Adapter ca1 0x500 1 Hdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw3/8
        key sw1/0 0x100 2
        $ -D 0,1,1,1,4 4,1
        ",
    );
}

#[test]
fn a_switch_with_another_key_is_asked_little_for_a_port_named_twice() {
    holds(
        "
        Switch sw1 0x600 8 Edr leaf
        Switch sw2 0x700 8 Hdr leaf6
        cable sw2/1 sw1/3
        Adapter ca1 0xd00 1 Xdr here mlx5_2
        attach ca1 mlx5_2
        cable ca1/1 sw2/2
        key sw2/0 0x700 2
        $ -D 0,1,1 1,1
        ",
    );
}

#[test]
fn a_switch_with_another_key_is_asked_little_for_every_peer() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        Switch sw1 0x400 8 Xdr leaf3
        Switch sw2 0x500 8 Ndr leaf4
        cable sw1/8 sw2/8
        cable near/1 sw1/1
        attach near mlx5_8 smi0
        key sw1/0 0x400 3
        $ -D 0,1,8 all peer
        ",
    );
}

#[test]
fn a_placeholder_is_not_the_lid_of_a_port_that_the_walk_missed() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x600 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        quirk ca1 without-lid Insists
        lid sw1/0 0x1234
        key sw1/0 0x5eed5eed5eed 2
        $ mlx5_0/1 mtu 3
        exit 0
        ",
    );
}

#[test]
fn a_plane_of_this_host_is_retrained_once_by_name() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        Switch sw1 0x100 8 Xdr leaf1
        Switch sw2 0x200 8 Xdr leaf2
        cable near/1 sw1/1
        cable near/2 sw2/1
        attach near mlx5_8 smi0
        quirk near lags 50
        $ -N here reset
        exit 0
        ",
    );
}

#[test]
fn a_placeholder_is_free_in_the_whole_range_of_its_lmc() {
    holds(
        "
        Switch sw1 0x500 8 Ndr leaf4
        Adapter ca1 0xa00 1 Hdr here mlx5_0
        quirk ca1 without-lid Insists
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        lid sw1/0 0x1235
        $ mlx5_0/1 lmc 3
        exit 0
        ",
    );
}

#[test]
fn a_second_route_leaves_by_another_adapter_and_not_by_another_plane() {
    holds(
        "
        planes near 0xc800 2 Coupled here mlx5_8
        Switch sw1 0x100 8 Xdr leaf1
        Switch sw2 0x200 8 Xdr leaf2
        cable near/1 sw1/1
        cable near/2 sw2/1
        cable sw1/5 sw2/5
        attach near mlx5_8 smi0
        Adapter ca1 0x300 1 Ndr here mlx5_9
        attach ca1 mlx5_9
        cable ca1/1 sw2/2
        $ -G 0x100 1 disable
        exit 0
        ",
    );
}

#[test]
fn a_placeholder_avoids_the_lids_that_another_retrain_hides() {
    holds(
        "
        Switch sw3 0x400 8 Hdr leaf
        Adapter ca5 0x600 2 Hdr n10 mlx5_5
        quirk ca5 without-lid Insists
        quirk ca5 lags 50
        cable ca5/1 sw3/8
        cable ca5/2 sw3/6
        Adapter ca6 0x700 2 Ndr here mlx5_0
        attach ca6 mlx5_0
        cable ca6/2 sw3/2
        lid ca5/2 4660
        $ -D 0,2,6 all reset
        ",
    );
}

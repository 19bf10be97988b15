//! Scenes about the commands that ibps suggests.

use super::holds;

#[test]
fn enabling_a_local_port_may_be_suggested_when_it_was_not_reached_as_a_peer() {
    holds(
        "
        Switch sw1 0x400 8 Fdr leaf
        Adapter ca1 0x800 2 Fdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        cable ca1/2 sw1/6
        key sw1/0 0x400 3
        disable ca1/1
        $ -G 0x400 8 peer on
        ",
    );
}

#[test]
fn no_retrain_is_suggested_where_a_silent_peer_may_have_fdr10() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        Adapter ca1 0x400 1 Fdr here mlx5_0
        quirk ca1 silent-vendor-attribute
        attach ca1 mlx5_0
        cable ca1/1 sw1/1
        carries ca1/1 Fdr10 700
        $ all peer speed Ddr
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_over_a_path_that_comes_back_to_the_switch() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf
        cable sw1/4 sw1/8
        Adapter ca1 0xc00 2 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/1
        sm sw1/0
        speeds sw1/1 ..Fdr
        $ -D 0,1,8 1
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_over_a_path_that_comes_back_to_this_host() {
    holds(
        "
        Switch sw1 0x200 8 Qdr leaf1
        Switch sw2 0x300 8 Hdr leaf2
        cable sw2/1 sw1/6
        Adapter ca1 0xb00 1 Ndr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw2/8
        sm sw2/0
        speeds sw2/8 ..Edr
        retrain sw2/8
        settle
        $ -D 0,1,1,6,8 1
        follow 2
        ",
    );
}

#[test]
fn no_retrain_is_suggested_for_a_peer_over_a_path_that_doubles_back() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf0
        Switch sw2 0x300 8 Fdr10 leaf
        cable sw2/1 sw1/6
        Adapter ca1 0x900 1 Xdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/2
        sm sw1/0
        speeds sw1/2 ..Ndr
        $ -D 0,1,6,1,2 1-1 peer on --wait=6
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_by_a_check_over_a_path_that_doubles_back() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf0
        Switch sw2 0x200 8 Qdr leaf1
        cable sw2/1 sw1/2
        Switch sw3 0x300 8 Ndr leaf2
        cable sw3/1 sw1/4
        Adapter ca1 0x800 1 Hdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw3/6
        sm sw2/0
        carries sw3/6 ..Qdr 300 steps-down
        retrain sw3/6
        settle
        $ -D 0,1,1,4,6 1,1 peer check
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_by_a_wait_over_a_path_that_doubles_back() {
    holds(
        "
        Switch sw1 0x600 8 Xdr leaf5
        Switch sw2 0x700 8 Ndr leaf6
        cable sw2/1 sw1/6
        Switch sw3 0x800 8 Edr leaf7
        cable sw3/1 sw1/7
        Adapter ca1 0xc00 2 Ndr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw2/3
        sm sw3/0
        speeds sw2/3 ..Edr
        retrain sw2/3
        settle
        $ -D 0,1,1,6,3 1 --until active
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_over_a_path_that_comes_back_to_a_plane() {
    holds(
        "
        planes near 0xc800 2 Coupled here mlx5_8
        Switch sw1 0x300 8 Edr leaf
        Switch sw2 0x400 8 Qdr leaf3
        cable sw1/8 sw2/8
        cable near/1 sw1/1
        sm sw1/0
        attach near mlx5_8 smi0
        speeds sw1/1 ..Fdr
        retrain sw1/1
        settle
        $ -D 0,1,8,8,1 1
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_by_a_path_through_its_own_cable() {
    holds(
        "
        Switch sw1 0x400 8 Hdr leaf3
        cable sw1/3 sw1/8
        Adapter ca1 0x600 2 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/2 sw1/2
        sm sw1/0
        key ca1/2 0x5eed5eed5eed 2
        $ -D 0,2,3 3 width 1x
        $ -D 0,2,3 3 enable --wait=6
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_behind_a_switch_with_its_own_key() {
    holds(
        "
        Switch sw1 0x200 8 Hdr leaf1
        Switch sw2 0x300 8 Qdr leaf2
        cable sw2/1 sw1/5
        Adapter ca1 0x500 2 Qdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/2 sw2/2
        key sw2/0 0x300 2
        key ca1/2 0x502 2
        $ -y 0x5eed5eed5eed -D 0,2,1 2 check
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_behind_a_plane_with_its_own_key() {
    holds(
        "
        planes near 0xc800 2 Coupled here mlx5_8
        Switch sw1 0xe00 8 Qdr leaf13
        Switch sw2 0xf00 8 Qdr leaf14
        cable sw1/8 sw2/8
        cable near/2 sw1/1
        attach near mlx5_8 smi0
        key near/2 0xc801 2
        key sw1/0 0xe00 3
        $ -D 0,2,8 1 enable --wait=6
        follow 1
        ",
    );
}

#[test]
fn no_retrain_is_suggested_after_an_enable_behind_a_key() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        Switch sw2 0x200 8 Qdr leaf1
        cable sw2/1 sw1/3
        Adapter ca1 0x700 2 Hdr here mlx5_1
        attach ca1 mlx5_1
        cable ca1/1 sw1/5
        key sw1/0 0x100 3
        key ca1/1 0x701 3
        disable sw2/5
        $ -y 0x5eed5eed5eed -D 0,1,3 5
        follow 1
        follow 1
        ",
    );
}

#[test]
fn no_undo_is_refused_for_the_widths_that_brought_a_link_up() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf0
        Adapter ca1 0x500 1 Fdr10 here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/2
        interface ib0 mlx5_0 1
        widths sw1/2 2
        disable ca1/1
        $ ib0 width 2x --force
        $ ib0
        follow 1
        $ ib0 width max --until active
        follow 2
        ",
    );
}

#[test]
fn no_undo_is_refused_for_the_widths_of_one_plane() {
    holds(
        "
        planes near 0xc800 4 Independent here mlx5_8
        Switch sw1 0x600 8 Ndr leaf5
        cable near/3 sw1/1
        attach near mlx5_8 smi0
        widths near/1 1
        widths sw1/1 2
        $ mlx5_8 width 3 --wait=6
        follow 1
        ",
    );
}

#[test]
fn a_suggestion_is_not_refused_for_a_second_route_that_a_key_hides() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        Switch sw2 0x200 8 Xdr leaf1
        cable sw2/1 sw1/5
        cable sw2/7 sw1/1
        Adapter ca1 0x800 2 Qdr here mlx5_2
        attach ca1 mlx5_2
        cable ca1/2 sw1/2
        sm sw2/0
        key sw1/0 0x5eed5eed5eed 2
        $ -D 0,2,5 7,1 espeed 2
        follow 1
        ",
    );
}

#[test]
fn a_suggestion_is_not_refused_for_a_second_port_that_a_key_hides() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf0
        Switch sw2 0x200 8 Edr leaf1
        cable sw2/1 sw1/1
        Adapter ca1 0x600 2 Fdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/7
        cable ca1/2 sw2/2
        sm sw2/0 Dead
        key sw2/0 0x200 2
        $ 2 7 width 2x
        follow 1
        ",
    );
}

#[test]
fn json_lists_the_command_that_shows_errors() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x600 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        retrain ca1/1
        settle
        also-as-text
        $ mlx5_0/1
        ",
    );
}

#[test]
fn json_lists_the_remedy_for_each_local_port() {
    holds(
        "
        Adapter ca1 0x500 2 Hdr here mlx5_0
        attach ca1 mlx5_0
        disable ca1/1
        also-as-text
        $ 8 2
        exit 1
        ",
    );
}

#[test]
fn nothing_follows_a_command_on_its_line() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x400 1 Hdr n1 mlx5_0
        cable ca1/1 sw1/2
        Adapter ca2 0x500 1 Hdr n2 mlx5_0
        cable ca2/1 sw1/3
        Adapter ca3 0x900 1 Hdr here mlx5_0
        attach ca3 mlx5_0
        cable ca3/1 sw1/1
        stuck ca1/1
        also-as-text
        meanwhile sets lost
        $ -N n2 reset
        exit 4
        ",
    );
}

#[test]
fn no_retrain_is_suggested_at_a_port_whose_peer_was_not_sent_the_key() {
    holds(
        "
        Switch sw4 0x500 8 Fdr leaf4
        Switch sw5 0x600 8 Edr leaf5
        cable sw5/1 sw4/7
        Adapter ca10 0xb00 2 Xdr here mlx5_0
        attach ca10 mlx5_0
        cable ca10/1 sw4/3
        cable ca10/2 sw5/3
        sm sw5/0
        key sw4/0 0x5eed5eed5eed 3
        widths sw4/3 2
        widths ca10/1 1
        $ -y 0x5eed5eed5eed check
        follow 1
        ",
    );
}

#[test]
fn the_only_route_is_not_retrained_from_an_fdr10_that_one_end_may_have_given_up() {
    holds(
        "
        Switch sw0 0x100 8 Fdr10 leaf0
        cable sw0/5 sw0/7
        Adapter ca2 0x300 1 Edr n1 mlx5_2
        quirk ca2 silent-vendor-attribute
        cable ca2/1 sw0/3
        Adapter ca3 0x400 2 Xdr here mlx5_0
        attach ca3 mlx5_0
        cable ca3/2 sw0/8
        meanwhile somebody caps ca2/1 ..Qdr at reading ca2/1 + 1
        $ -D 0,2,5,7,3 1
        $ -D 0,2,5,7,3 1 reset
        exit 3
        ",
    );
}

#[test]
fn a_change_by_lid_with_a_key_learns_the_peer_from_the_tables() {
    holds(
        "
        Switch sw0 0x100 8 Xdr leaf0
        Adapter ca1 0x200 2 Qdr n1 mlx5_1
        cable ca1/2 sw0/7
        Adapter ca3 0x400 1 Fdr10 here mlx5_1
        attach ca3 mlx5_1
        cable ca3/1 sw0/3
        lid ca1/2 5
        sm sw0/0
        widths sw0/7 1
        $ -y 0x5eed5eed5eed 5 2 reset lid 14604
        exit 3
        ",
    );
}

#[test]
fn the_only_route_is_not_retrained_while_its_peer_is_too_busy_to_be_read() {
    holds(
        "
        Switch sw3 0x400 8 Fdr leaf3
        Adapter ca7 0x800 2 Ndr here mlx5_1
        attach ca7 mlx5_1
        cable ca7/2 sw3/7
        widths ca7/2 1
        meanwhile busy ca7 400 at request 4
        $ -y 0x5eed5eed5eed -D 0,2 7 reset
        exit 3
        ",
    );
}

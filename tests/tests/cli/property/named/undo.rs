//! Scenes about what an undo puts back.

use super::holds;

#[test]
fn a_lid_is_put_back_at_a_port_that_was_retrained() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x600 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        lid ca1/1 3
        $ 3 1 down lid 11940
        exit 0
        undo
        ",
    );
}

#[test]
fn an_lmc_is_put_back_at_a_port_with_no_link() {
    holds(
        "
        Adapter ca1 0x300 2 Ndr here mlx5_0
        attach ca1 mlx5_0
        lid ca1/1 12
        lmc ca1/1 1
        $ 12 1 lmc 0
        exit 0
        undo
        ",
    );
}

#[test]
fn a_lid_that_only_some_planes_had_is_put_back() {
    holds(
        "
        planes near 0xc800 4 Independent here mlx5_8
        lid near/2 5
        lid near/3 5
        Switch sw1 0x500 8 Xdr leaf1
        cable near/2 sw1/1
        Switch sw2 0x700 8 Xdr leaf2
        cable near/3 sw2/1
        attach near mlx5_8 smi0
        $ mlx5_8/1 lid 15
        undo
        ",
    );
}

#[test]
fn each_port_of_a_remote_adapter_has_an_undo_of_its_own() {
    holds(
        "
        Switch sw1 0x100 8 Ndr leaf1
        Adapter ca1 0x200 2 Ndr n1 mlx5_1
        cable ca1/1 sw1/3
        cable ca1/2 sw1/7
        Adapter ca2 0x300 1 Hdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/1 sw1/5
        sm sw1/0
        $ -N n1 vls 1
        exit 0
        undo
        ",
    );
}

#[test]
fn a_new_lid_is_not_undone_at_the_old_one() {
    holds(
        "
        host tenant
        meanwhile busy gpu02.mlx5_0 2500 at request 3
        $ -y 0x5eed5eed5eed 4 1 lid 5
        undo
        ",
    );
}

#[test]
fn an_adapter_on_two_fabrics_is_entered_by_the_port_that_is_meant() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf0
        Switch sw2 0x200 8 Hdr leaf1
        Adapter ca1 0x500 2 Edr n1 mlx5_4
        cable ca1/1 sw2/4
        cable ca1/2 sw1/3
        Adapter ca2 0x600 2 Edr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/2 sw1/1
        Adapter ca3 0x700 1 Qdr here mlx5_1
        attach ca3 mlx5_1
        cable ca3/1 sw2/2
        $ -D 0,1,4 1 mtu 1
        exit 0
        undo
        ",
    );
}

#[test]
fn an_lmc_that_a_switch_port_cannot_take_back_does_not_cost_its_enable() {
    holds(
        "
        Switch sw1 0x200 8 Edr leaf1
        Adapter ca1 0x700 2 Qdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        cable ca1/2 sw1/7
        $ -D 0,2 7 disable lmc 1 --force
        undo
        ",
    );
}

#[test]
fn a_change_of_one_local_plane_is_undone_at_that_plane() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        Switch sw1 0x300 8 Qdr leaf2
        cable near/1 sw1/1
        attach near mlx5_8 smi0
        speeds near/1 ..Ddr
        retrain near/1
        settle
        $ -D 0,1,1 1 speed Hdr width 1x
        exit 0
        undo
        ",
    );
}

#[test]
fn the_undo_of_a_lid_works_while_the_link_is_still_down() {
    holds(
        "
        Switch sw2 0x300 8 Hdr leaf2
        Adapter ca9 0xa00 2 Qdr here mlx5_0
        quirk ca9 replies-before-link-drops
        attach ca9 mlx5_0
        cable ca9/1 sw2/2
        cable ca9/2 sw2/4
        lid ca9/1 5
        $ -D 0,2,2 1 down lid 10255
        follow 1
        ",
    );
}

#[test]
fn an_undo_leaves_alone_an_fdr10_that_could_not_be_read() {
    holds(
        "
        Adapter ca8 0x900 1 Fdr10 here mlx5_0
        attach ca8 mlx5_0
        Adapter ca9 0xa00 1 Hdr here mlx5_1
        attach ca9 mlx5_1
        meanwhile busy ca8 2500 at request 3
        $ -y 0x5eed5eed5eed mlx5_0/1 speed Ddr
        undo
        ",
    );
}

#[test]
fn old_widths_that_an_unseen_peer_lacks_do_not_cost_the_rest_of_the_undo() {
    holds(
        "
        Switch sw0 0x100 8 Edr leaf0
        Adapter ca3 0x400 2 Fdr here mlx5_0
        attach ca3 mlx5_0
        cable ca3/2 sw0/8
        widths sw0/8 2
        widths ca3/2 1
        $ -G 0x402 2 disable
        follow 1
        $ -G 0x402 2 width max mtu 1
        undo
        ",
    );
}

#[test]
fn old_widths_that_an_unseen_peer_lacks_do_not_keep_a_port_from_being_disabled_again() {
    holds(
        "
        Switch sw5 0x600 8 Qdr leaf5
        quirk sw5 lags 1500
        Switch sw6 0x700 8 Hdr leaf6
        cable sw6/1 sw5/2
        Adapter ca10 0xb00 2 Edr here mlx5_0
        attach ca10 mlx5_0
        cable ca10/1 sw6/2
        cable ca10/2 sw5/5
        sm sw5/0
        widths sw6/1 2
        $ -G 0x600 2 disable width 2x --force
        follow 1
        follow 1
        ",
    );
}

#[test]
fn old_widths_are_put_back_though_the_peer_that_has_come_up_lacks_them() {
    holds(
        "
        planes near 0xc800 2 Coupled here mlx5_8
        planes far 0xc900 2 Coupled far mlx5_0
        Switch sw9 0xa00 8 Xdr leaf9
        Switch sw10 0xb00 8 Qdr leaf10
        cable sw9/8 sw10/8
        cable near/1 sw9/1
        cable far/1 sw10/2
        attach near mlx5_8 smi0
        retrain far/1
        widths sw10/2 2
        settle
        $ -D 0,1,8,8,8 2 width 4x
        undo
        ",
    );
}

#[test]
fn a_lid_is_put_back_though_a_coupled_plane_takes_the_link_down() {
    holds(
        "
        planes near 0xc800 4 Coupled here mlx5_8
        quirk near lags 1500
        Switch sw4 0x500 8 Fdr10 leaf4
        cable near/2 sw4/1
        sm sw4/0
        attach near mlx5_8 smi0
        key near/1 0x5eed5eed5eed 0
        key near/2 0x5eed5eed5eed 0
        key near/3 0x5eed5eed5eed 0
        key near/4 0x5eed5eed5eed 0
        disable near/1
        widths sw4/1 2
        $ -y 0x5eed5eed5eed -D 0 1 on lid 16
        undo
        ",
    );
}

#[test]
fn old_speeds_are_put_back_though_a_manager_has_enabled_xdr() {
    holds(
        "
        Switch sw0 0x100 8 Fdr10 leaf0
        Switch sw1 0x200 8 Xdr leaf1
        cable sw1/1 sw0/5
        Adapter ca2 0x300 1 Hdr n1 mlx5_2
        cable ca2/1 sw1/5
        Adapter ca6 0x700 1 Edr here mlx5_0
        attach ca6 mlx5_0
        cable ca6/1 sw1/7
        sm sw0/0
        speeds sw1/5 ..Qdr
        reverts sw0/0
        $ -D 0,1 5 down espeed 2
        undo
        ",
    );
}

#[test]
fn a_port_that_may_have_been_disabled_is_started_but_not_retrained() {
    holds(
        "
        Switch sw4 0x500 8 Fdr10 leaf4
        Adapter ca6 0x700 1 Fdr10 here mlx5_0
        attach ca6 mlx5_0
        cable ca6/1 sw4/4
        Adapter ca7 0x800 2 Hdr here mlx5_1
        quirk ca7 lags 50
        attach ca7 mlx5_1
        cable ca7/2 sw4/3
        meanwhile sigint 10
        $ -D 0,1,3 2 disable speed Qdr --force
        undo
        ",
    );
}

#[test]
fn a_port_that_turns_out_to_be_a_plane_of_the_local_cable_is_disabled_again() {
    holds(
        "
        host gb300-ring
        meanwhile somebody disables leaf-p2/2 at set + 3000
        $ -G 0x2c90300d00010 2 reset --wait=6
        $ -y 0x5eed5eed5eed -G 0x2c90300d00010 2 reset
        undo
        ",
    );
}

#[test]
fn the_undo_of_a_forced_lid_is_not_forced_onto_a_lid_that_was_given_away() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf0
        Adapter ca2 0x300 2 Qdr n1 mlx5_2
        cable ca2/1 sw0/5
        Adapter ca4 0x500 1 Ndr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/1
        lid ca2/1 5
        sm sw0/0
        $ -G 0x501 1 lid 5 --force
        settle
        swap sw0/5 sw0/1
        undo
        ",
    );
}

#[test]
fn a_cable_whose_speed_is_unknown_does_not_keep_a_lid_from_being_free() {
    holds(
        "
        Switch sw0 0x100 8 Xdr leaf0
        Switch sw1 0x200 8 Hdr leaf
        quirk sw1 silent-vendor-attribute
        cable sw1/1 sw0/6
        Switch sw2 0x300 8 Fdr leaf2
        cable sw2/1 sw0/5
        Adapter ca3 0x400 2 Hdr n2 mlx5_3
        cable ca3/1 sw1/2
        Adapter ca4 0x500 2 Fdr10 here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw2/6
        cable ca4/2 sw1/7
        lid ca3/1 6
        speeds sw1/2 ..Edr
        carries sw1/2 ..Edr 300
        retrain sw1/2
        $ -D 0,2,1,6,2 1 lid 12520
        undo
        ",
    );
}

#[test]
fn placeholders_leave_room_for_the_old_lmc() {
    holds(
        "
        Switch sw0 0x100 8 Edr leaf
        Switch sw1 0x200 8 Qdr leaf
        cable sw1/1 sw0/6
        Adapter ca5 0x600 1 Hdr here mlx5_0
        attach ca5 mlx5_0
        cable ca5/1 sw0/3
        Adapter ca6 0x700 2 Hdr here mlx5_1
        quirk ca6 without-lid Insists
        cable ca6/1 sw1/3
        cable ca6/2 sw1/4
        lmc ca6/1 2
        lmc ca6/2 2
        $ -N here lmc 0
        undo
        ",
    );
}

#[test]
fn old_lids_that_only_another_ports_key_showed_to_be_free_are_put_back() {
    holds(
        "
        Switch sw0 0x100 8 Edr leaf
        Switch sw1 0x200 8 Qdr leaf
        cable sw1/1 sw0/6
        Adapter ca5 0x600 1 Hdr here mlx5_0
        attach ca5 mlx5_0
        cable ca5/1 sw0/3
        Adapter ca6 0x700 2 Hdr here mlx5_1
        quirk ca6 without-lid Insists
        attach ca6 mlx5_1
        cable ca6/1 sw1/3
        cable ca6/2 sw1/4
        lmc ca6/1 2
        lmc ca6/2 2
        key ca5/1 0x5eed5eed5eed 2
        $ -y 0x5eed5eed5eed -N here lmc 0
        undo
        ",
    );
}

#[test]
fn an_old_lid_that_was_given_away_does_not_cost_the_rest_of_the_undo() {
    holds(
        "
        Switch sw2 0x300 8 Fdr10 leaf2
        Adapter ca3 0x400 2 Qdr n10 mlx5_3
        cable ca3/1 sw2/4
        cable ca3/2 sw2/8
        Adapter ca4 0x500 1 Xdr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw2/7
        sm sw2/0
        $ mlx5_0/1 width 1x lid 4 --force
        undo
        ",
    );
}

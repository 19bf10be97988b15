//! Scenes about how an undo reaches its port.

use super::holds;

#[test]
fn an_undo_goes_by_path_behind_a_switch_that_kept_silent() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x600 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        Adapter ca2 0x500 1 Edr n2 mlx5_0
        cable ca2/1 sw1/4
        key sw1/0 0x5eed5eed5eed 3
        $ -D 0,1,4 1 speed Sdr
        exit 0
        undo
        ",
    );
}

#[test]
fn a_local_plane_is_reached_by_its_guid_and_number() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        Switch sw1 0x100 8 Xdr leaf1
        Switch sw2 0x200 8 Xdr leaf2
        cable near/1 sw1/1
        cable near/2 sw2/1
        attach near mlx5_8 smi0
        $ -D 0,2,1 2 mtu 3
        exit 0
        undo
        ",
    );
}

#[test]
fn a_forced_disable_is_undone_through_the_other_local_port() {
    holds(
        "
        Switch sw1 0x900 8 Ndr leaf1
        Adapter ca1 0xc00 2 Ndr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        cable ca1/2 sw1/4
        $ -y 0x5eed5eed5eed -D 0,2,4 2 peer off --force
        undo
        ",
    );
}

#[test]
fn a_forced_disable_is_not_undone_by_the_path_that_it_cut() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x600 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        $ -y 0x5eed5eed5eed -D 0,1,6 1 disable --force
        undo
        ",
    );
}

#[test]
fn a_fence_is_undone_from_another_host() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf1
        Adapter ca1 0x600 1 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/6
        Adapter ca2 0x500 1 Edr n2 mlx5_0
        cable ca2/1 sw1/4
        Adapter ca3 0x700 1 Edr admin mlx4_0
        cable ca3/1 sw1/5
        $ -C mlx5_0 -N n2 peer disable
        exit 0
        move-to ca3
        undo
        ",
    );
}

#[test]
fn a_forced_disable_is_undone_by_a_second_route_with_the_key() {
    holds(
        "
        Switch sw1 0x100 8 Edr leaf0
        Switch sw2 0x200 8 Edr leaf1
        cable sw2/1 sw1/8
        cable sw2/3 sw1/3
        Adapter ca1 0x600 2 Edr here mlx5_1
        attach ca1 mlx5_1
        cable ca1/1 sw1/7
        cable ca1/2 sw2/8
        key sw2/0 0x5eed5eed5eed 1
        $ -y 0x5eed5eed5eed -D 0,2,1,3 1 disable --force
        undo
        ",
    );
}

#[test]
fn a_port_is_disabled_again_though_a_silent_switch_hides_the_route() {
    holds(
        "
        Switch sw1 0x100 8 Edr leaf0
        Switch sw2 0x200 8 Qdr leaf1
        cable sw1/4 sw2/7
        Adapter ca1 0x400 2 Edr n2 mlx5_3
        cable ca1/1 sw2/4
        Adapter ca2 0xa00 1 Ndr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/1 sw1/6
        key sw1/0 0x100 2
        disable sw2/4
        $ -D 0,1,4 4 reset
        exit 0
        undo
        ",
    );
}

#[test]
fn an_lmc_is_put_back_at_a_local_port_that_was_reached_by_a_loop() {
    holds(
        "
        Switch sw0 0x100 8 Fdr10 leaf0
        Adapter ca3 0x400 1 Hdr here mlx5_0
        attach ca3 mlx5_0
        cable ca3/1 sw0/1
        Adapter ca4 0x500 1 Fdr here mlx5_1
        cable ca4/1 sw0/4
        lid ca3/1 4
        lmc ca3/1 1
        key ca4/1 0x5eed5eed5eed 3
        $ -D 0,1,1 1 lmc 0
        undo
        ",
    );
}

#[test]
fn the_undo_of_an_enable_through_another_plane_keeps_to_that_route() {
    holds(
        "
        host gb300
        meanwhile somebody retrains head.mlx5_0/1 at set + 1000
        meanwhile somebody disables head.mlx5_0/1 at reading head.mlx5_0/1 + 1
        $ -C smi3 1 1 reset --wait=6
        follow 1
        ",
    );
}

#[test]
fn the_peer_of_a_lid_is_undone_by_path_where_no_walk_can_begin() {
    holds(
        "
        Switch sw0 0x100 8 Qdr leaf
        cable sw0/6 sw0/5
        Adapter ca6 0x700 2 Fdr here mlx5_1
        attach ca6 mlx5_1
        cable ca6/1 sw0/1
        sm sw0/0 Dead
        key ca6/1 0x5eed5eed5eed 3
        speeds sw0/5 ..Sdr
        $ 1 all peer speed max
        undo
        ",
    );
}

#[test]
fn an_undo_does_not_choose_the_local_port_whose_link_never_returned() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf0
        Adapter ca5 0x600 2 Ndr here mlx5_0
        attach ca5 mlx5_0
        cable ca5/1 sw0/6
        cable ca5/2 sw0/2
        speeds sw0/2 ..Edr
        carries sw0/2 ..Edr 300
        retrain sw0/2
        settle
        $ -y 0x5eed5eed5eed all peer reset speed max --force
        undo
        ",
    );
}

#[test]
fn a_local_port_that_sends_no_smps_is_undone_across_the_fabric() {
    holds(
        "
        host b200
        $ -C mlx5_0 -D 0,1,4 1 speed Hdr
        undo
        ",
    );
}

#[test]
fn an_undo_from_elsewhere_does_not_choose_the_port_that_lost_its_route() {
    holds(
        "
        Switch sw1 0x200 8 Hdr leaf1
        Switch sw2 0x300 8 Fdr10 leaf
        cable sw2/1 sw1/6
        Adapter ca7 0x800 2 Ndr here mlx5_0
        attach ca7 mlx5_0
        cable ca7/1 sw2/2
        cable ca7/2 sw1/7
        $ -y 0x5eed5eed5eed -D 0,1,1 6 disable --force
        undo
        ",
    );
}

#[test]
fn a_local_port_that_a_loop_has_cut_off_is_undone_at_home() {
    holds(
        "
        Switch sw2 0x300 8 Fdr10 leaf
        Adapter ca8 0x900 1 Ndr here mlx5_0
        attach ca8 mlx5_0
        cable ca8/1 sw2/8
        carries ca8/1 Qdr 700
        $ -y 0x5eed5eed5eed -D 0,1,8 1 down speed Ddr --force
        undo
        ",
    );
}

#[test]
fn an_undo_chooses_a_port_for_the_key_if_a_second_rail_may_come_up() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf0
        Adapter ca4 0x500 2 Fdr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/8
        cable ca4/2 sw0/6
        key sw0/0 0x5eed5eed5eed 3
        disable sw0/6
        $ -y 0x5eed5eed5eed -D 0,1 6
        follow 1
        follow 1
        ",
    );
}

#[test]
fn a_silent_switch_on_the_way_counts_for_each_port_of_a_list() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf0
        Adapter ca1 0x200 2 Fdr n2 mlx5_1
        cable ca1/2 sw0/8
        Adapter ca4 0x500 1 Fdr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/3
        key sw0/0 0x100 2
        $ -D 0,1,8 2-2,1 vls 2
        undo
        ",
    );
}

#[test]
fn ports_behind_a_link_that_never_returned_are_undone_by_guid() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf0
        cable sw0/5 sw0/4
        Adapter ca10 0xb00 1 Ndr here mlx5_0
        attach ca10 mlx5_0
        cable ca10/1 sw0/6
        carries sw0/4 Ndr 20
        $ -y 0x5eed5eed5eed -D 0,1,4,4 3-4,7 reset speed Ddr --force
        undo
        ",
    );
}

#[test]
fn an_undo_by_an_unknown_route_does_not_retrain() {
    holds(
        "
        Switch sw0 0x100 8 Hdr leaf0
        Switch sw1 0x200 8 Xdr leaf1
        cable sw1/1 sw0/3
        cable sw0/1 sw0/4
        Adapter ca7 0x800 2 Ndr here mlx5_1
        attach ca7 mlx5_1
        cable ca7/2 sw1/8
        Adapter ca8 0x900 2 Ndr here mlx5_2
        attach ca8 mlx5_2
        cable ca8/1 sw0/2
        carries sw0/3 Hdr 700
        $ -D 0,2,1,4 2-8 reset speed Edr --force
        undo
        ",
    );
}

#[test]
fn a_busy_adapter_is_no_reason_for_an_undo_by_path() {
    holds(
        "
        Switch sw0 0x100 8 Edr leaf
        Adapter ca2 0x300 1 Qdr n2 mlx5_2
        cable ca2/1 sw0/3
        Adapter ca4 0x500 2 Ndr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/8
        sm sw0/0
        meanwhile busy ca4 2500 at request 0
        $ 1 6 disable
        move-to ca2
        undo
        ",
    );
}

#[test]
fn a_local_link_is_brought_back_before_the_ports_behind_it() {
    holds(
        "
        Switch sw0 0x100 8 Xdr leaf
        Switch sw1 0x200 8 Fdr leaf1
        cable sw1/1 sw0/3
        Adapter ca4 0x500 1 Fdr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/7
        carries sw0/7 Fdr 20
        $ -G 0x100 all peer reset speed Ddr --force
        undo
        ",
    );
}

#[test]
fn an_undo_waits_for_the_link_that_leads_to_stranded_ports() {
    holds(
        "
        Switch sw3 0x400 8 Edr leaf3
        Switch sw5 0x600 8 Edr leaf5
        cable sw5/1 sw3/4
        cable sw3/2 sw3/7
        Adapter ca11 0xc00 1 Xdr here mlx5_2
        attach ca11 mlx5_2
        cable ca11/1 sw5/5
        $ -D 0,1,1 all peer disable --force
        undo
        ",
    );
}

#[test]
fn a_forced_rate_that_was_accepted_may_have_cut_the_route_for_good() {
    holds(
        "
        Switch sw4 0x500 8 Fdr leaf4
        quirk sw4 replies-before-link-drops
        cable sw4/1 sw4/2
        Adapter ca8 0x900 2 Hdr here mlx5_0
        attach ca8 mlx5_0
        cable ca8/2 sw4/4
        widths sw4/2 2
        $ -y 0x5eed5eed5eed -D 0,2,1 1,3 enable width 1x --force
        undo
        ",
    );
}

#[test]
fn an_undo_goes_by_path_to_a_node_that_the_walk_did_not_reach() {
    holds(
        "
        planes near 0xc800 2 Coupled here mlx5_8
        planes far 0xc900 2 Independent far mlx5_0
        Switch sw4 0x500 8 Qdr leaf4
        Switch sw5 0x600 8 Ndr leaf5
        cable sw4/8 sw5/8
        cable near/2 sw4/1
        cable far/2 sw5/2
        attach near mlx5_8 smi0
        key sw4/0 0x500 2
        $ -D 0,2,8,2 2,2 peer mtu 3
        undo
        ",
    );
}

#[test]
fn a_local_plane_that_a_loop_has_cut_off_is_undone_alone() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        Switch sw6 0x700 8 Edr leaf6
        cable near/1 sw6/1
        attach near mlx5_8 smi0
        speeds near/1 ..Hdr
        meanwhile somebody enables near/1 at set + 3000
        $ -D 0,1,1 1 disable speed Fdr --force
        undo
        ",
    );
}

#[test]
fn each_remote_plane_is_undone_through_itself() {
    holds(
        "
        host gb300-ring
        $ -y 0x5eed5eed5eed -C smi3 -N HEAD vls 4
        undo
        ",
    );
}

#[test]
fn a_silent_switch_on_one_route_counts_for_the_other() {
    holds(
        "
        Switch sw0 0x100 8 Xdr leaf
        Switch sw2 0x300 8 Hdr leaf2
        cable sw2/1 sw0/1
        Adapter ca5 0x600 1 Xdr here mlx5_0
        attach ca5 mlx5_0
        cable ca5/1 sw2/6
        Adapter ca6 0x700 1 Qdr here mlx5_1
        attach ca6 mlx5_1
        cable ca6/1 sw2/3
        key sw2/0 0x5eed5eed5eed 2
        $ -D 0,1,1 6 width 3
        undo
        ",
    );
}

#[test]
fn a_change_that_another_node_answers_for_is_undone_by_guid() {
    holds(
        "
        Switch sw0 0x100 8 Fdr leaf0
        quirk sw0 no-loopback
        Adapter ca5 0x600 2 Fdr10 here mlx5_0
        attach ca5 mlx5_0
        cable ca5/1 sw0/7
        sm sw0/0
        $ -y 0x5eed5eed5eed 1 0 reset lid 2 --force
        undo
        ",
    );
}

#[test]
fn a_port_is_disabled_again_by_a_lid_whose_route_has_moved_onto_it() {
    holds(
        "
        Switch sw2 0x300 8 Edr leaf2
        Switch sw3 0x400 8 Qdr leaf
        cable sw3/1 sw2/1
        cable sw3/3 sw2/7
        Adapter ca6 0x700 2 Xdr here mlx5_1
        attach ca6 mlx5_1
        cable ca6/2 sw2/8
        sm sw3/0
        key sw2/0 0x300 2
        meanwhile somebody disables sw3/1 at reading sw3/1 + 1
        $ -y 0x400 -G 0x400 1 --wait=6
        follow 1
        follow 1
        ",
    );
}

#[test]
fn an_undo_is_not_judged_by_the_node_that_answered_in_the_ports_place() {
    holds(
        "
        host tenant
        meanwhile loss 30 10454927473457105327
        $ -y 0x5eed5eed5eed -G 0x2c90300d00011 1 down lid 2 --force
        undo
        ",
    );
}

#[test]
fn an_undo_keeps_to_the_lid_where_a_silent_switch_hides_its_path() {
    holds(
        "
        Switch sw0 0x100 8 Fdr leaf0
        Adapter ca3 0x400 1 Ndr n10 mlx5_3
        cable ca3/1 sw0/7
        Adapter ca5 0x600 2 Qdr here mlx5_0
        attach ca5 mlx5_0
        cable ca5/1 sw0/5
        lid ca3/1 5
        sm sw0/0 Dead
        key sw0/0 0x5eed5eed5eed 2
        $ 5 1 speed Hdr
        undo
        ",
    );
}

#[test]
fn a_lid_at_a_switchs_outer_port_does_not_change_the_address_of_the_undo() {
    holds(
        "
        Switch sw0 0x100 8 Ndr leaf0
        Switch sw1 0x200 8 Xdr leaf1
        cable sw1/1 sw0/1
        Adapter ca9 0xa00 1 Edr here mlx5_0
        attach ca9 mlx5_0
        cable ca9/1 sw0/4
        sm sw1/0 Dead
        key sw0/0 0x5eed5eed5eed 2
        $ 1 1 espeed 1 lid 4 --force
        undo
        ",
    );
}

#[test]
fn a_second_route_is_looked_for_from_another_port_if_a_key_hides_the_node() {
    holds(
        "
        Switch sw0 0x100 8 Hdr leaf0
        Switch sw1 0x200 8 Edr leaf1
        cable sw1/1 sw0/2
        Adapter ca4 0x500 2 Qdr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/6
        Adapter ca6 0x700 2 Qdr here mlx5_2
        attach ca6 mlx5_2
        cable ca6/1 sw1/5
        sm sw0/0
        key sw0/0 0x5eed5eed5eed 3
        disable sw1/1
        disable sw1/6
        $ -G 0x200 all enable
        undo
        ",
    );
}

#[test]
fn the_walk_for_a_placeholder_may_show_that_a_guid_will_not_do() {
    holds(
        "
        Switch sw0 0x100 8 Fdr10 leaf0
        Switch sw1 0x200 8 Hdr leaf1
        cable sw1/1 sw0/3
        Router ca2 0x300 1 Fdr10 n10 mlx5_2
        quirk ca2 without-lid Insists
        cable ca2/1 sw0/2
        Adapter ca8 0x900 1 Qdr here mlx5_1
        attach ca8 mlx5_1
        cable ca8/1 sw1/8
        key sw1/0 0x5eed5eed5eed 3
        $ -D 0,1,1,2 1 width 1x
        undo
        ",
    );
}

#[test]
fn a_disable_by_guid_is_not_forced_onto_what_may_become_the_route() {
    holds(
        "
        planes near 0xc800 4 Independent here mlx5_8
        planes far 0xc900 4 Independent far mlx5_0
        Switch sw3 0x400 8 Fdr leaf3
        cable near/2 sw3/1
        cable far/2 sw3/2
        attach near mlx5_8 smi0
        disable sw3/2
        $ -N leaf3 6,2 on
        settle
        swap sw3/2 sw3/1
        undo
        ",
    );
}

#[test]
fn a_guid_is_written_to_by_its_own_cable_where_its_lid_leads_to_another() {
    holds(
        "
        Switch sw3 0x400 8 Edr leaf
        Switch sw4 0x500 8 Ndr leaf4
        cable sw4/1 sw3/4
        Router ca5 0x600 2 Edr n2 mlx5_5
        cable ca5/1 sw4/2
        cable ca5/2 sw3/7
        Adapter ca7 0x800 2 Xdr here mlx5_0
        attach ca7 mlx5_0
        cable ca7/1 sw3/3
        cable ca7/2 sw3/6
        lid ca5/2 24
        lmc ca5/2 2
        lid ca5/1 28
        sm sw3/0
        $ -y 0x5eed5eed5eed 28 1 lid 26 --force
        undo
        ",
    );
}

#[test]
fn a_port_is_disabled_again_by_a_path_that_may_loop_through_it() {
    holds(
        "
        Switch sw3 0x400 8 Ndr leaf3
        Switch sw4 0x500 8 Qdr leaf4
        cable sw4/1 sw3/7
        Adapter ca9 0xa00 2 Qdr here mlx5_0
        attach ca9 mlx5_0
        cable ca9/1 sw4/3
        key sw4/0 0x5eed5eed5eed 2
        disable sw3/1
        $ -D 0,1,1,7,1 all on
        undo
        ",
    );
}

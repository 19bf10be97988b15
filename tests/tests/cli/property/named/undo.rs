//! Scenes about the way back.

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

//! Scenes about what an address means.

use super::holds;

#[test]
fn a_lid_behind_a_keyed_leaf_of_a_plane_is_ambiguous_with_a_local_one() {
    holds(
        "
        Adapter ca1 0x400 1 Fdr here mlx5_0
        attach ca1 mlx5_0
        lid ca1/1 6
        planes near 0xc800 2 Coupled here mlx5_8
        planes far 0xc900 2 Coupled far mlx5_0
        lid far/2 6
        Switch sw1 0x900 8 Qdr leaf
        cable near/2 sw1/1
        cable far/2 sw1/2
        sm sw1/0
        attach near mlx5_8 smi0
        key sw1/0 0x900 3
        $ 6 1 reset
        ",
    );
}

#[test]
fn a_lid_behind_a_keyed_spine_of_a_plane_is_ambiguous_with_a_local_one() {
    holds(
        "
        Adapter ca1 0x400 2 Qdr here mlx5_0
        attach ca1 mlx5_0
        lid ca1/2 6
        planes near 0xc800 2 Independent here mlx5_8
        planes far 0xc900 2 Independent far mlx5_0
        lid far/2 6
        Switch sw1 0x900 8 Fdr10 leaf8
        Switch sw2 0xa00 8 Xdr leaf9
        cable sw1/8 sw2/8
        cable near/2 sw1/1
        cable far/2 sw2/2
        sm sw1/0
        attach near mlx5_8 smi0
        key sw2/0 0xa00 3
        $ 6 2 disable
        ",
    );
}

#[test]
fn a_lid_behind_a_keyed_plane_is_ambiguous_for_a_list() {
    holds(
        "
        Adapter ca1 0x800 2 Fdr here mlx5_2
        attach ca1 mlx5_2
        lid ca1/2 6
        planes near 0xc800 2 Independent here mlx5_8
        planes far 0xc900 2 Independent far mlx5_0
        lid far/1 6
        Switch sw1 0xb00 8 Ndr leaf10
        Switch sw2 0xc00 8 Fdr leaf
        cable sw1/8 sw2/8
        cable near/1 sw1/1
        cable far/1 sw2/2
        sm sw1/0
        attach near mlx5_8 smi0
        key sw1/0 0xb00 3
        $ 6 1,2 reset
        ",
    );
}

#[test]
fn a_lid_behind_a_keyed_plane_is_ambiguous_with_a_remote_one() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf0
        Switch sw2 0x200 8 Hdr leaf
        cable sw2/1 sw1/1
        Adapter ca1 0x600 1 Hdr n10 mlx5_5
        cable ca1/1 sw2/6
        Adapter ca2 0x700 1 Xdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/1 sw2/4
        lid ca1/1 6
        sm sw1/0
        planes near 0xc800 2 Coupled here mlx5_8
        planes far 0xc900 2 Independent far mlx5_0
        lid far/1 6
        Switch sw3 0xa00 8 Fdr leaf9
        cable near/1 sw3/1
        cable far/1 sw3/2
        sm sw3/0
        attach near mlx5_8 smi0
        key sw3/0 0x5eed5eed5eed 3
        settle
        $ 6 1 down
        ",
    );
}

#[test]
fn a_switch_name_is_ambiguous_while_the_next_switch_is_busy() {
    holds(
        "
        planes near 0xc800 4 Independent here mlx5_8
        Switch sw1 0x300 8 Fdr10 leaf
        Switch sw2 0x400 8 Fdr leaf
        cable sw1/8 sw2/8
        cable near/1 sw1/1
        attach near mlx5_8 smi0
        meanwhile busy sw2 2500 at request 1
        $ -N leaf all mtu 3
        ",
    );
}

#[test]
fn a_switch_name_is_ambiguous_while_the_first_switch_turns_busy() {
    holds(
        "
        planes near 0xc800 2 Coupled here mlx5_8
        Switch sw1 0x400 8 Xdr leaf
        Switch sw2 0x500 8 Hdr leaf
        cable sw1/8 sw2/8
        cable near/1 sw1/1
        attach near mlx5_8 smi0
        widths sw1/8 1
        meanwhile busy sw1 2500 at request 6
        $ -N LEAF 4,8 enable speed max
        ",
    );
}

#[test]
fn a_switch_name_is_ambiguous_while_a_second_fabric_is_busy() {
    holds(
        "
        Switch sw1 0x200 8 Ndr leaf
        Switch sw2 0x600 8 Fdr leaf
        Switch sw3 0x700 8 Xdr leaf6
        cable sw3/1 sw2/1
        Adapter ca1 0xa00 2 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/3
        cable ca1/2 sw3/4
        meanwhile busy sw1 2500 at start
        $ -N leaf 3-4,7 reset
        ",
    );
}

#[test]
fn a_switch_name_is_ambiguous_beside_a_switch_with_another_key() {
    holds(
        "
        Switch sw1 0x500 8 Fdr leaf
        Switch sw2 0x600 8 Fdr leaf
        cable sw2/1 sw1/3
        Adapter ca1 0xb00 2 Fdr10 here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/7
        key sw2/0 0x5eed5eed5eed 3
        $ -N LEAF 5,4 mtu 2
        ",
    );
}

#[test]
fn a_multi_plane_port_answers_to_the_lid_of_any_plane() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        lid near/2 5
        Switch sw1 0x400 8 Xdr leaf3
        cable near/1 sw1/1
        attach near mlx5_8 smi0
        $ -C smi0 -P 1 5 1 lid 11326
        ",
    );
}

#[test]
fn a_multi_plane_port_keeps_the_lid_of_its_other_plane() {
    holds(
        "
        planes near 0xc800 2 Independent here mlx5_8
        lid near/1 5
        lid near/2 5
        attach near mlx5_8 smi0
        meanwhile somebody disables near/2 at set + 1
        $ -P 2 5 2 lid 1
        $ -P 2 5 2 off
        ",
    );
}

#[test]
fn a_peer_may_be_one_whose_link_has_just_come_up() {
    holds(
        "
        Switch sw1 0x100 8 Fdr10 leaf0
        cable sw1/7 sw1/8
        Adapter ca1 0x200 2 Hdr n2 mlx5_1
        cable ca1/1 sw1/2
        cable ca1/2 sw1/3
        Adapter ca2 0x700 1 Qdr here mlx5_0
        attach ca2 mlx5_0
        cable ca2/1 sw1/1
        carries sw1/2 ..Sdr 20 steps-down
        retrain sw1/2
        settle
        carries ca1/2 Qdr 700
        $ -D 0,1,7,3 1-2 peer reset --wait=6 --at-least 1
        meanwhile somebody disables sw1/3 at reading sw1/3 + 2
        $ -D 0,1,7,3 1-2 peer disable
        ",
    );
}

#[test]
fn a_port_has_the_lids_that_differ_from_its_base_in_the_low_bits() {
    holds(
        "
        Switch sw4 0x500 8 Edr leaf4
        Adapter ca8 0x900 1 Ndr here mlx5_1
        attach ca8 mlx5_1
        cable ca8/1 sw4/7
        lid ca8/1 6
        lmc ca8/1 1
        $ 6 1 lid 5
        $ 6 1 off
        ",
    );
}

#[test]
fn a_guid_is_written_to_through_the_plane_that_is_named() {
    holds(
        "
        host gb300
        $ -D 0,1,6 3,1 lid 2817
        split
        follow 1
        exit 0
        ",
    );
}

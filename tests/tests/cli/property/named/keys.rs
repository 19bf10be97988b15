//! Scenes about where a key goes.

use super::holds;

#[test]
fn a_list_of_local_ports_chooses_none_of_them() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf1
        Switch sw2 0x200 8 Hdr leaf2
        Adapter ca1 0x600 2 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        cable ca1/2 sw2/4
        $ -y 0x5eed5eed5eed -D 0 1-2
        exit 0
        $ -y 0x5eed5eed5eed -G 0x600 all
        exit 0
        ",
    );
}

#[test]
fn a_port_does_not_become_the_only_one_by_the_disable_of_another() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf1
        Switch sw2 0x200 8 Hdr leaf2
        Adapter ca1 0x600 2 Edr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/8
        cable ca1/2 sw2/4
        quirk ca1 without-lid Insists
        lid ca1/1 6
        $ -y 0x5eed5eed5eed -G 0x600 2,1 off
        exit 0
        ",
    );
}

#[test]
fn a_path_of_no_hops_chooses_none_of_two_adapters() {
    holds(
        "
        Switch sw1 0x100 8 Xdr leaf1
        Adapter ca1 0x500 1 Hdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw1/7
        Adapter ca2 0x600 1 Fdr here mlx5_1
        attach ca2 mlx5_1
        cable ca2/1 sw1/8
        $ -y 0x5eed5eed5eed -D 0 1,1
        exit 0
        $ -y 0x5eed5eed5eed -D 0 1 counters
        ",
    );
}

#[test]
fn a_lid_that_two_local_ports_have_chooses_neither() {
    holds(
        "
        Switch sw1 0x200 8 Xdr leaf1
        Adapter ca1 0x700 2 Ndr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/2 sw1/7
        Adapter ca2 0x800 2 Edr here mlx5_1
        attach ca2 mlx5_1
        cable ca2/2 sw1/3
        lid ca2/2 4
        sm sw1/0
        lid ca1/1 4
        $ -y 0x5eed5eed5eed 4 2 counters
        ",
    );
}

#[test]
fn a_name_chooses_no_local_port() {
    holds(
        "
        Switch sw1 0x100 8 Hdr leaf0
        Switch sw2 0x400 8 Qdr leaf3
        Adapter ca1 0x700 2 Qdr here mlx5_0
        attach ca1 mlx5_0
        cable ca1/1 sw2/1
        cable ca1/2 sw1/5
        meanwhile busy sw1 for-good at start
        $ -y 0x5eed5eed5eed -N here
        ",
    );
}

#[test]
fn a_key_does_not_move_to_another_port_when_the_chosen_one_falls() {
    holds(
        "
        Switch sw0 0x100 8 Edr leaf0
        Adapter ca4 0x500 2 Xdr here mlx5_0
        attach ca4 mlx5_0
        cable ca4/1 sw0/8
        cable ca4/2 sw0/1
        meanwhile somebody disables sw0/1 at reading sw0/1 + 2
        $ -y 0x5eed5eed5eed -D 0,2,1 2-2,1 peer -o 1
        ",
    );
}

#[test]
fn a_key_does_not_leave_for_nvlink_when_every_rail_is_down() {
    holds(
        "
        host b200
        $ -y 0x5eed5eed5eed all peer off --force
        undo
        ",
    );
}

#[test]
fn a_second_route_does_not_leave_without_the_key_that_found_it() {
    holds(
        "
        Switch sw0 0x100 8 Fdr leaf
        Switch sw1 0x200 8 Fdr10 leaf
        cable sw1/2 sw0/3
        Adapter ca3 0x400 2 Fdr here mlx5_0
        attach ca3 mlx5_0
        cable ca3/2 sw1/3
        Adapter ca4 0x500 2 Fdr here mlx5_1
        attach ca4 mlx5_1
        cable ca4/2 sw0/1
        Adapter ca5 0x600 2 Hdr here mlx5_2
        attach ca5 mlx5_2
        cable ca5/1 sw0/5
        cable ca5/2 sw0/4
        key sw0/0 0x5eed5eed5eed 2
        key ca5/1 0x5eed5eed5eed 0
        key ca5/2 0x5eed5eed5eed 0
        $ -y 0x5eed5eed5eed -N here peer disable
        ",
    );
}

#[test]
fn a_key_keeps_to_the_port_that_a_path_chose_though_that_has_no_link() {
    holds(
        "
        Switch sw0 0x100 8 Fdr leaf0
        Switch sw1 0x200 8 Fdr leaf1
        cable sw1/1 sw0/2
        Adapter ca3 0x400 2 Edr here mlx5_0
        attach ca3 mlx5_0
        cable ca3/1 sw1/5
        cable ca3/2 sw0/5
        key sw0/0 0x5eed5eed5eed 1
        widths sw0/5 1
        meanwhile somebody retrains sw0/5 at reading sw0/5 + 2
        meanwhile loss 10 17884082569310071630
        $ -y 0x5eed5eed5eed -D 0,2 5 reset
        meanwhile somebody disables sw0/5 at reading sw0/5 + 2
        $ -y 0x5eed5eed5eed -D 0,2 5 off
        ",
    );
}

//! Scenes in which ibps-mini must do what ibps does, or refuse.

use super::lines;
use crate::property::mini::{PARTED, TwinStages};

#[track_caller]
fn agree(scene: &str) {
    if let Err((rule, detail)) = TwinStages::replay(&lines(scene)) {
        assert_eq!(rule, PARTED, "{detail}");
    }
}

#[test]
fn a_plane_whose_link_sysfs_may_hide_is_another_way_to_a_lid() {
    agree(
        "
        Adapter ca4 0x500 1 Xdr here mlx5_0
        attach ca4 mlx5_0
        lid ca4/1 7
        planes near 0xc800 2 Independent here mlx5_8
        Switch sw8 0x900 8 Fdr leaf8
        cable near/1 sw8/1
        attach near mlx5_8 smi0
        key near/1 0xc801 2
        stuck near/1
        $ 7 1 reset
        ",
    );
}

#[test]
fn a_lid_that_only_the_forwarding_tables_lead_to_is_left_to_ibps() {
    agree(
        "
        Switch sw0 0x100 8 Xdr leaf0
        Switch sw1 0x200 8 Hdr leaf1
        cable sw1/1 sw0/8
        Switch sw2 0x300 8 Fdr leaf2
        cable sw2/1 sw1/6
        cable sw0/3 sw1/8
        Adapter ca9 0xa00 1 Ndr here mlx5_0
        attach ca9 mlx5_0
        cable ca9/1 sw0/5
        lid sw1/0 8
        sm sw2/0 Dead
        disable sw0/8
        $ 8 6 disable
        ",
    );
}

#[test]
fn a_wait_that_sysfs_could_serve_is_left_to_ibps() {
    agree(
        "
        Adapter ca8 0x900 1 Edr here mlx5_0
        attach ca8 mlx5_0
        meanwhile locked mlx5_0 1 EACCES
        $ mlx5_0/1 enable --wait=6
        ",
    );
}

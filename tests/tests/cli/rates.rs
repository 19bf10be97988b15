//! Speeds and widths by name, across the base, extended and vendor fields.

use crate::support::*;

fn name(speed: Speed) -> String {
    format!("{speed:?}").to_uppercase()
}

#[test]
fn a_speed_is_a_ceiling_on_every_generation() {
    for &top in &Speed::ALL[..8] {
        for &ceiling in Speed::ALL {
            let (mut host, port, _) = chain(top);
            let supported = host.fabric[port].supported_speeds();
            let outcome = host.run(&format!("-D 0,1 2 speed {} reset --wait", name(ceiling)));
            if supported & ceiling.bit() == 0 {
                outcome.gets_refused().complains(&[&name(ceiling)]);
                continue;
            }
            let outcome = outcome.exits(0).prints(&[&name(ceiling)]);
            let enabled = host.fabric[port].enabled_speeds();
            assert_eq!(enabled, supported & ceiling.and_below(), "{outcome:?}");
            assert_eq!(host.fabric[port].speed(), ceiling);

            host.run("-D 0,1 2 speed max reset --wait")
                .exits(0)
                .prints(&[&name(top)]);
            assert_eq!(host.fabric[port].enabled_speeds(), supported);
        }
    }
}

#[test]
fn a_width_is_a_ceiling_in_lanes() {
    for &ceiling in Width::ALL {
        let (mut host, port, peer) = chain(Speed::Hdr);
        host.fabric[port].support_widths(0x1f);
        host.fabric[peer].support_widths(0x1f);
        let lanes = format!("{}X", ceiling as u8);
        host.run(&format!("-D 0,1 2 width {lanes} reset --wait"))
            .exits(0)
            .prints(&[&lanes]);
        assert_eq!(host.fabric[port].enabled_widths(), ceiling.and_below());
        assert_eq!(host.fabric[port].width(), Some(ceiling));
        host.run("-D 0,1 2 width max").exits(0);
        assert_eq!(host.fabric[port].enabled_widths(), 0x1f);
    }
}

#[test]
fn a_bare_number_is_a_mask() {
    let (mut host, port, peer) = chain(Speed::Hdr);
    host.fabric[port].support_widths(0x1f);
    host.fabric[peer].support_widths(0x1f);
    host.run("-D 0,1 2 width 4").exits(0).prints(&["8X"]);
    assert_eq!(host.fabric[port].enabled_widths(), Width::X8.bit());
}

#[test]
fn all_ones_means_everything_supported() {
    let (mut host, port, _) = chain(Speed::Edr);
    host.run("-D 0,1 2 width 1 speed 1 espeed 30 fdr10 0")
        .exits(0);
    assert_eq!(host.fabric[port].enabled_speeds(), Speed::Sdr.bit());
    host.run("-D 0,1 2 width 255 speed 15 espeed 31 fdr10 1")
        .exits(0);
    assert_eq!(host.fabric[port].enabled_speeds(), Speed::Edr.and_below());
    assert_eq!(host.fabric[port].enabled_widths(), 3);
}

#[test]
fn speed_1_shows_that_faster_speeds_stay_enabled() {
    managed().run("3 2 speed 1").exits(0).prints(&["EDR"]);
}

#[test]
fn xdr_can_be_enabled_but_not_capped() {
    for operation in ["speed xdr", "speed max", "espeed2 1", "espeed2 7"] {
        let (mut host, port, _) = chain(Speed::Xdr);
        host.fabric[port].enable_speeds(Speed::Ndr.and_below());
        host.run(&format!("-D 0,1 2 {operation} reset --wait"))
            .exits(0)
            .prints(&["XDR", "800"]);
        assert_eq!(host.fabric[port].speed(), Speed::Xdr);
        host.run("-D 0,1 2 speed ndr")
            .gets_refused()
            .complains(&["XDR"]);
    }
}

#[test]
fn the_modifier_announces_extended_speeds_exactly_where_port_0_has_them() {
    for (top, modifier) in [
        (Speed::Qdr, 2),
        (Speed::Fdr, 1 << 31 | 2),
        (Speed::Xdr, 1 << 31 | 2),
    ] {
        let (mut host, port, _) = chain(top);
        // An external port's own mask means nothing.
        host.fabric[port].set(CAPABILITY_MASK, if top == Speed::Qdr { 0xc000 } else { 0 });
        let outcome = host.run("-D 0,1 2 reset").exits(0);
        assert_eq!(outcome.sets()[0].modifier(), modifier);
    }
}

#[test]
fn fields_that_the_capabilities_do_not_cover_are_not_believed() {
    let (mut host, port, _) = chain(Speed::Qdr);
    for field in [
        LINK_SPEED_EXT_ACTIVE,
        LINK_SPEED_EXT_SUPPORTED,
        LINK_SPEED_EXT_ENABLED,
    ] {
        host.fabric[port].set(field, 2);
    }
    host.fabric[port].set(LINK_SPEED_EXT_ACTIVE2, 1);
    host.run("-D 0,1 2")
        .exits(0)
        .prints(&["QDR"])
        .omits("EDR")
        .omits("XDR");
    host.run("-D 0,1 2 speed edr").gets_refused();
}

#[test]
fn fdr10_is_told_from_qdr() {
    chain(Speed::Fdr10)
        .0
        .run("-D 0,1 2")
        .exits(0)
        .prints(&["FDR10"]);
}

#[test]
fn a_silent_vendor_attribute_stops_neither_a_query_nor_a_disable() {
    let mut host = managed();
    host.fabric[S2].quirks.silent_vendor_attribute = true;
    host.run("3 2")
        .exits(0)
        .prints(&["Active"])
        .mentions(&["FDR10"]);
    changes(&mut host, "3 2 disable", S2.port(2), &["DISABLED"]);
}

#[test]
fn a_ceiling_below_fdr10_is_not_claimed_while_the_vendor_attribute_is_silent() {
    let mut host = managed();
    host.fabric[S2].quirks.silent_vendor_attribute = true;
    host.run("3 2 speed qdr")
        .exits(4)
        .mentions(&["FDR10 may still be enabled"]);
    host.run("3 2 speed max").exits(0).mentions(&["FDR10"]);
    host.run("3 2 fdr10 0")
        .that("a failure", |outcome| outcome.code != 0)
        .sends_sets(0);
}

#[test]
fn a_ceiling_with_fdr10_unknown_still_says_how_to_put_it_into_effect() {
    let mut host = managed();
    host.fabric[S2].quirks.silent_vendor_attribute = true;
    host.fabric[H2].quirks.silent_vendor_attribute = true;
    let outcome = (host.run("3 2 speed ddr").exits(4)).complains(&["next link training"]);
    assert_eq!(host.fabric[S2.port(2)].speed(), Speed::Edr);
    host.run(suggestion(&outcome.stderr)).exits(0);
    assert_eq!(host.fabric[S2.port(2)].speed(), Speed::Fdr10);
}

#[test]
fn a_port_that_says_it_has_no_vendor_attribute_has_no_fdr10_to_turn_off() {
    for (status, code) in [(0x0c, 0), (wire::BUSY, 4)] {
        let mut host = managed();
        let is_vendor = |mad: &Record| mad.attribute() == wire::VENDOR_PORT_INFO;
        host.fabric
            .fail(usize::MAX, Fault::Refuse(status), is_vendor);
        host.run("3 2 speed ddr").exits(code);
    }
}

#[test]
fn other_vendors_are_not_sent_mellanoxs_attribute() {
    let (mut host, port, peer) = chain(Speed::Qdr);
    for node in [port.node, peer.node] {
        (host.fabric[node].vendor_id, host.fabric[node].device_id) = (0x001175, 0x7322);
    }
    host.run("-D 0,1 2 speed ddr")
        .exits(0)
        .that("no vendor attribute", |outcome| {
            outcome
                .mads
                .iter()
                .all(|mad| mad.attribute() != wire::VENDOR_PORT_INFO)
        });
}

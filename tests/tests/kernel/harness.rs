//! The harness itself, under Debian's tools and none of ours.

use ibps_tests::kernel::Guest;
use ibps_tests::model::Phys;
use ibps_tests::model::scenes::{incumbent, pr847};

#[test]
fn debians_tools_see_and_change_the_model() {
    let mut guest = Guest::new(incumbent::managed());
    let status = guest.run("ibstat mlx5_0 2");
    for line in [
        "State: Active",
        "Rate: 100",
        "Base lid: 5",
        "0x0002c90300001002",
    ] {
        assert!(status.stdout.contains(line), "{status:?}");
    }
    for (address, name) in [
        ("-D 0", "h1"),
        ("-D 0,1,3", "s2"),
        ("6", "h2"),
        ("-G 0x0002c90300003001", "h3"),
    ] {
        let node = guest.run(&format!("smpquery nodedesc {address}"));
        assert!(node.stdout.ends_with(&format!(".{name}\n")), "{node:?}");
    }
    let disable = guest.run("ibportstate 2 3 disable");
    let port = &guest.host.fabric[incumbent::S1.port(3)];
    assert_eq!(port.phys(), Phys::Disabled, "{disable:?}");
}

#[test]
fn debians_ibportstate_cannot_rescue_the_stranded_host() {
    let mut guest = Guest::new(pr847::stranded());
    let enable = guest.run("ibportstate -G 0xf4521403007be0e1 1 enable");
    assert_eq!(enable.code, 255, "{enable:?}");
    assert!(enable.mads.iter().any(|mad| mad.is_sa()), "{enable:?}");
    let port = &guest.host.fabric[pr847::LOCAL.port(1)];
    assert_eq!(port.phys(), Phys::Disabled);
}

//! M_Key.

use crate::support::*;

const KEY: &str = "0x5eed5eed5eed5eed";

fn protected(port: PortId, level: u64) -> Host {
    let mut host = managed();
    // With one link, there is no other fabric that the key could be for.
    host.fabric.pull(H1.port(2));
    host.fabric.settle();
    host.fabric[port].set(M_KEY, 0x5eed_5eed_5eed_5eed);
    host.fabric[port].set(M_KEY_PROTECT_BITS, level);
    host
}

#[test]
fn the_right_key_works_and_is_kept_at_every_level() {
    for level in 0..4 {
        for (target, holder, port) in [
            ("3 2", S2.port(0), S2.port(2)),
            ("6 1", H2.port(1), H2.port(1)),
            ("mlx5_0/1", H1.port(1), H1.port(1)),
        ] {
            let command = format!("-y {KEY} {target} mtu 2");
            changes(
                &mut protected(holder, level),
                &command,
                port,
                &["NEIGHBOR_MTU"],
            );
        }
    }
}

#[test]
fn without_the_key_nothing_is_written_and_the_key_is_named_as_the_cause() {
    for level in 0..4 {
        for option in ["", "-y 0x1"] {
            let mut host = protected(H2.port(1), level);
            host.run(&format!("{option} 6 1 mtu 2"))
                .exits(1)
                .sends_sets(0)
                .complains(&["M_Key"]);
        }
    }
}

#[test]
fn forcing_a_wrong_key_does_not_turn_protection_off() {
    let mut host = protected(H2.port(1), 1);
    host.run("6 1 mtu 2 --force").exits(1);
    assert_eq!(format!("{:#x}", host.fabric[H2.port(1)].get(M_KEY)), KEY);
}

#[test]
fn a_new_key_is_read_back_with_the_new_key() {
    for new in [0x77, 0] {
        let mut host = protected(H2.port(1), 2);
        host.run(&format!("-y {KEY} 6 1 mkey {new}"))
            .exits(0)
            .sends_sets(1);
        assert_eq!(host.fabric[H2.port(1)].get(M_KEY), new);
    }
}

#[test]
fn keys_are_hidden_without_show_keys() {
    for options in ["", "-d", "-d -d -d -e -v", "--json", "--dry-run"] {
        for operation in ["query", "mtu 2", "mkey 0xfacefacefaceface"] {
            let outcome =
                protected(H2.port(1), 0).run(&format!("{options} -y {KEY} 6 1 {operation}"));
            outcome
                .exits(0)
                .omits("5eed")
                .omits("5e ed")
                .omits("ceface")
                .omits("fa ce");
        }
    }
    protected(H2.port(1), 0)
        .run("-K 6 1")
        .exits(0)
        .prints(&[KEY]);
}

#[test]
fn a_key_that_is_not_a_number_is_asked_for() {
    let mut host = protected(H2.port(1), 2);
    host.typed.extend([KEY.into(), "0x77".into()]);
    let outcome = changes(&mut host, "-y foo 6 1 mkey foo", H2.port(1), &["M_KEY"]);
    assert_eq!(outcome.prompts, ["M_Key: ", "New M_Key: "]);

    host.typed.push_back("hunter2".into());
    host.run("-y foo 6 1 mtu 2")
        .exits(2)
        .sends_nothing()
        .omits("hunter2");
}

#[test]
fn a_switchs_external_port_has_no_key() {
    for operation in ["mkey 1", "mkeylease 1", "mkeyprot 1"] {
        managed()
            .run(&format!("3 2 {operation}"))
            .gets_refused()
            .complains(&["port 0"]);
    }
    changes(&mut managed(), "3 0 mkey 1", S2.port(0), &["M_KEY"]);
}

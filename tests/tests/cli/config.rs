//! ibdiag.conf, as people save it.

use crate::support::*;

const DEFAULT: &str = "/etc/infiniband-diags/ibdiag.conf";

fn with_config(text: impl Into<Vec<u8>>) -> Host {
    let mut host = managed();
    host.write_file(DEFAULT, text);
    host
}

#[track_caller]
fn leaves_by(host: &mut Host, options: &str, number: u8) -> Outcome {
    host.run(&format!("{options} 3 2"))
        .exits(0)
        .that("one local port", |outcome| {
            outcome.mads.iter().all(|mad| mad.from == H1.port(number))
        })
}

#[test]
fn forms_that_editors_produce() {
    for text in [
        "CA=mlx5_0\nPort=2\n",
        "CA=mlx5_0\r\nPort=2\r\n",
        "\u{feff}Port=2\n",
        "Port=2",
        "  CA = mlx5_0 \n\tPort\t=\t2\t\n",
        "# Port=1\n\n   # indented\nPort=2\n",
        "Port=2 # the second\n",
        "Port=1\nPort=2\n",
        "Port=0x2\n",
        "sa_key=1\nnd_format=%h %d\nfuture=yes\nPort=2\n",
        "Port=2\nCAT=tabby\nPortal=1\n",
    ] {
        leaves_by(&mut with_config(text), "", 2);
    }
    leaves_by(&mut with_config(&b"# caf\xe9\nPort=2\n"[..]), "", 2);
    leaves_by(&mut with_config(""), "", 1);
}

#[test]
fn a_bad_value_names_its_file_and_line() {
    for line in [
        "CA",
        "CA=",
        "timeout",
        "timeout=0",
        "Port=foo",
        "Port=010",
        "m_key=zz",
        "MLX_EPI=perhaps",
    ] {
        with_config(format!("# one\r\n\r\n{line}\r\n"))
            .run("3 2 disable")
            .exits(2)
            .sends_nothing()
            .complains(&[DEFAULT, "3"]);
    }
}

#[test]
fn a_file_over_a_mebibyte_gets_refused() {
    with_config(vec![b'#'; 1 << 20]).run("3 2").exits(0);
    with_config(vec![b'#'; (1 << 20) + 1])
        .run("3 2")
        .exits(2)
        .sends_nothing()
        .complains(&[DEFAULT]);
}

#[test]
fn flags_beat_the_default_file_and_z_counts_at_its_place() {
    let mut host = with_config("Port=2\n");
    host.write_file("/other.conf", "CA=mlx5_0\nPort=1\n");
    leaves_by(&mut host, "-P 1", 1);
    leaves_by(&mut host, "-z /other.conf", 1);
    leaves_by(&mut host, "-C none -P 2 -z /other.conf", 1);
    leaves_by(&mut host, "-z /other.conf -P 2", 2);
}

#[test]
fn a_configured_port_does_not_hide_the_others_as_targets() {
    let mut host = with_config("CA=mlx5_0\nPort=2\n");
    changes(&mut host, "mlx5_0/1 disable", H1.port(1), &["DISABLED"]);
    changes(
        &mut host,
        "-G 0x0002c90300001001 1 enable",
        H1.port(1),
        &["DISABLED", "RETRAINED"],
    );
}

#[test]
fn the_key_and_the_timeout_are_used() {
    let mut host = with_config("m_key=0x55\ntimeout=5000\n");
    host.fabric.latency_ms = 1500;
    host.fabric[S2.port(0)].set(M_KEY, 0x55);
    host.fabric[S2.port(0)].set(M_KEY_PROTECT_BITS, 2);
    changes(&mut host, "-P 1 3 2 disable", S2.port(2), &["DISABLED"]);
}

#[test]
fn mlx_epi_turns_the_vendor_attribute_off() {
    for (value, asks) in [
        ("false", false),
        ("FALSE", false),
        ("true", true),
        ("True", true),
    ] {
        let outcome = with_config(format!("MLX_EPI={value}\n"))
            .run("3 2")
            .exits(0);
        let asked = outcome
            .mads
            .iter()
            .any(|mad| mad.attribute() == wire::VENDOR_PORT_INFO);
        assert_eq!(asked, asks, "{outcome:?}");
    }
}

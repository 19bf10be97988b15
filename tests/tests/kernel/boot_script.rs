//! `ibps-wait`, which the images run at boot, under command lines too many to boot with.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::{connectx8, eight_rails, pr847};
use ibps_tests::model::wire::port_info::{M_KEY, M_KEY_PROTECT_BITS, M_KEY_VIOLATIONS};
use ibps_tests::model::{Cable, Fabric, Host, Outcome, Planes, State};

use crate::expect;

/// Runs the script, with the core build, as if the kernel had been given these parameters.
fn boot(guest: &mut Guest, parameters: &str) -> Outcome {
    guest.run(&format!(
        "ln -sf /bin/ibps-core /tmp/ibps; echo '{parameters}' >/tmp/cmdline
        mount --bind /tmp/cmdline /proc/cmdline
        PATH=/tmp:$PATH ibps-wait; status=$?; umount /proc/cmdline; exit $status"
    ))
}

#[track_caller]
fn assert_nothing_happened(outcome: &Outcome) {
    let is_silent = outcome.stdout.is_empty() && outcome.stderr.is_empty();
    let is_idle = is_silent && outcome.mads.is_empty();
    assert!(outcome.code == 0 && is_idle, "{outcome:?}");
}

#[test]
fn a_crash_kernel_neither_waits_nor_enables_a_port() {
    let outcome = Guest::new(pr847::stranded()).run(
        "mount -t tmpfs none /proc
        echo ibps.wait=1 >/proc/cmdline; echo 1.0 1.0 >/proc/uptime; : >/proc/vmcore
        timeout 60 ibps-wait; status=$?; umount /proc; exit $status",
    );
    assert_nothing_happened(&outcome);
}

#[test]
fn dracuts_files_are_read_as_people_write_them() {
    let mut guest = Guest::new(Host::new(Fabric::new()));
    for (contents, seconds) in [
        ("# ibps.wait=3", "0"),
        ("ibps.wait=4 # or ibps.wait=3", "4"),
        (r"# Slow cables\n\n  ibps.wait=5\n#ibps.wait=3\n", "5"),
        (r"\357\273\277ibps.wait=6\r\n", "6"),
    ] {
        let outcome = guest.run(&format!(
            "mkdir /etc/cmdline.d; printf '{contents}' >/etc/cmdline.d/ours.conf
            ibps-wait --seconds; rm -r /etc/cmdline.d"
        ));
        assert_eq!(outcome.stdout.trim(), seconds, "{contents}: {outcome:?}");
    }
}

#[test]
fn quotes_are_read_as_the_kernel_reads_them() {
    let mut guest = Guest::new(pr847::stranded());
    assert_nothing_happened(&boot(&mut guest, r#"other="a ibps.wait=1 b""#));
    for line in [r#""ibps.wait=1""#, r#"other="a -- b" # ibps.wait="1""#] {
        expect(&boot(&mut guest, line), 0, "waiting up to 1 s");
    }
}

#[test]
fn an_active_port_with_an_m_key_ends_the_wait_and_is_sent_nothing() {
    let mut host = eight_rails::stranded();
    host.devices.truncate(2);
    let [keyed, stranded] = [0, 1].map(|rail| eight_rails::local(rail).port(1));
    host.run("mlx5_0/1 enable --until active");
    host.fabric[keyed].set(M_KEY, 0x5ec2e7);
    host.fabric[keyed].set(M_KEY_PROTECT_BITS, 2);
    let mut guest = Guest::new(host);
    let outcome = boot(&mut guest, "ibps.wait=60");
    expect(&outcome, 0, "InfiniBand is Active");
    assert_eq!(guest.host.fabric[stranded].state(), State::Active);
    assert_eq!(guest.host.fabric[keyed].get(M_KEY_VIOLATIONS), 0);
}

#[test]
fn an_m_key_among_the_parameters_is_not_shown() {
    let outcome = boot(&mut Guest::new(pr847::stranded()), "ibps.m_key=0x5ec2e7");
    expect(&outcome, 0, "ibps: ignoring ibps.m_key: ");
    assert!(!outcome.stdout.contains("5ec2e7"), "{outcome:?}");
}

#[test]
fn a_bad_parameter_is_named_and_sends_nothing() {
    let mut guest = Guest::new(pr847::stranded());
    for word in [
        "ibps.wait",
        "ibps.wait=",
        "ibps.wait=30s",
        "ibps.wait=-1",
        "ibps.wait=08",
        "ibps.wait=86401",
        "ibps.wait=99999999999999999999",
        "ibps.wait=/*",
        "ibps.wait=$((1))",
        "ibps.wiat",
        "ibps.at_least=0",
        "ibps.at_least=2",
    ] {
        let outcome = boot(&mut guest, &format!("ro {word} quiet"));
        expect(&outcome, 0, &format!("ibps: ignoring {word}: "));
        let is_alone = outcome.stdout.lines().count() == 1 && outcome.stderr.is_empty();
        assert!(is_alone && outcome.mads.is_empty(), "{outcome:?}");
    }
    for line in [
        "",
        "xibps.wait=5",
        "-- ibps.wait=5",
        "ibps.wait=5 ibps.wait=0",
    ] {
        assert_nothing_happened(&boot(&mut guest, line));
    }
}

#[test]
fn a_link_that_trains_slowly_is_left_to_train() {
    let mut host = pr847::stranded();
    let port = pr847::LOCAL.port(1);
    let cable = Cable {
        training_ms: 5_000,
        ..Cable::default()
    };
    host.fabric.set_cable(port, cable);
    let outcome = boot(&mut Guest::new(host), "ibps.wait=\"200\"");
    expect(&outcome, 0, "InfiniBand is Active");
    assert_eq!(outcome.sets().len(), 1, "{outcome:?}");
}

#[test]
fn adapters_may_come_one_by_one_and_some_never() {
    let mut host = eight_rails::stranded();
    let late = host
        .fabric
        .add_multi_plane("late", 0x77_0000, 4, Planes::Independent);
    for plane in 1..=4 {
        host.fabric
            .connect(late.port(plane), eight_rails::SPINE.port(10 + plane));
    }
    host.fabric.disable(late.port(3));
    host.devices.truncate(3);
    host.fabric.pull(eight_rails::local(1).port(1));
    host.attach_without_smi("mlx5_3", late).added_at_ms = host.fabric.now_ms() + 4000;

    let mut guest = Guest::on_6_12(host);
    let outcome = boot(&mut guest, "ibps.at-least=3 ibps.wait=200");
    expect(&outcome, 0, "InfiniBand is Active");
    for port in [0, 2].map(|rail| eight_rails::local(rail).port(1)) {
        assert_eq!(guest.host.fabric[port].state(), State::Active);
    }
    assert_eq!(guest.host.fabric[late.port(3)].state(), State::Active);
}

#[test]
fn a_virtual_function_is_waited_for_though_it_cannot_be_enabled() {
    for (guid, verdict) in [(0x77_0000, "InfiniBand is Active"), (0, "not Active after")] {
        let mut host = Host::new(Fabric::new());
        host.attach_virtual_function("mlx5_0", guid);
        let outcome = boot(&mut Guest::on_6_12(host), "ibps.wait=2");
        expect(&outcome, 0, verdict);
    }
}

#[test]
fn too_few_ports_are_still_enabled() {
    let mut guest = Guest::new(pr847::stranded());
    let outcome = boot(&mut guest, "ibps.wait=3 ibps.at_least=3");
    expect(&outcome, 0, "not Active after 3 s");
    assert_eq!(outcome.sets().len(), 1, "{outcome:?}");
}

#[test]
fn an_old_kernel_with_a_multi_plane_adapter_is_named() {
    let mut guest = Guest::new(connectx8::stranded(Planes::Coupled));
    let outcome = boot(&mut guest, "ibps.wait=1");
    expect(&outcome, 0, "6.11");
    expect(&outcome, 0, "the boot goes on");
}

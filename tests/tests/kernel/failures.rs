//! Silence, an incomplete initramfs, and streams that are broken.

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent::{self, H1, S2};
use ibps_tests::model::{Fault, Outcome, Phys, Record, Smi, Speed};

use crate::expect;

fn assert_untouched(outcome: &Outcome) {
    assert!(outcome.sets().is_empty(), "{outcome:?}");
}

/// Runs the command that an error says to run, and then the one that failed.
fn follow_the_advice(guest: &mut Guest, command: &str, cause: &str) {
    guest.host.fabric.disable(H1.port(1));
    let failure = guest.run(command);
    expect(&failure, 1, cause);
    assert_untouched(&failure);
    let (_, advice) = failure.stderr.split_once("Run: ").expect("advice");
    expect(&guest.run(advice.lines().next().unwrap()), 0, "");
    expect(&guest.run(command), 0, "");
    assert_ne!(guest.host.fabric[H1.port(1)].phys(), Phys::Disabled);
}

#[test]
fn a_silent_node_times_out() {
    let mut guest = Guest::new(incumbent::managed());
    guest.host.fabric[S2].quirks.silent = true;
    let outcome = guest.run("ibps -t 300 -D 0,1,3 2 disable");
    expect(&outcome, 1, "no answer");
    assert_untouched(&outcome);
}

#[test]
fn a_lost_get_is_retried_and_a_lost_reset_is_not() {
    let mut guest = Guest::new(incumbent::managed());
    let fabric = &mut guest.host.fabric;
    fabric.fail(1, Fault::LoseRequest, |mad| mad.subject == Some(S2.port(2)));
    fabric.fail(usize::MAX, Fault::LoseReply, Record::is_set);
    let outcome = guest.run("ibps -D 0,1,3 2 reset");
    expect(&outcome, 0, "");
    assert_eq!(outcome.sets().len(), 1, "{outcome:?}");
    assert_eq!(guest.host.fabric[S2.port(2)].retrains, 1);
}

/// The kernel has no timer for these, so only our own deadline ends the command.
#[test]
fn a_local_smp_is_never_answered() {
    let mut host = incumbent::managed();
    host.device("mlx5_0").ports[0].smi = Smi::NeverAnswers;
    let outcome = Guest::new(host).run("ibps -t 200 mlx5_0/1 disable");
    expect(&outcome, 1, "no answer");
}

#[test]
fn a_port_that_cannot_send_smps_is_explained_and_passed_over() {
    for (smi, cause) in [(Smi::Absent, "no QP0"), (Smi::Refused, "refuses")] {
        let mut host = incumbent::managed();
        host.device("mlx5_0").ports[0].smi = smi;
        // Without this sign in sysfs, a refusal may only mean that the port has an M_Key.
        host.device("mlx5_0").is_virtual = smi == Smi::Refused;
        let mut guest = Guest::new(host);
        expect(&guest.run("ibps mlx5_0/1 reset"), 1, cause);
        expect(&guest.run("ibps 3 2"), 0, "0x0002c9030000b000");
    }
}

#[test]
fn a_user_without_permission_can_list_and_no_more() {
    let mut guest = Guest::new(incumbent::managed());
    let outcome = guest.run("su nobody -c '/bin/ibps mlx5_0/1 disable'");
    expect(&outcome, 1, "no permission");
    assert_untouched(&outcome);
    expect(&guest.run("su nobody -c /bin/ibps"), 0, "mlx5_0/2");
}

#[test]
fn without_an_adapter_the_driver_is_blamed() {
    let mut host = incumbent::managed();
    host.devices.clear();
    expect(&Guest::new(host).run("ibps -D 0 1"), 1, "driver");
}

#[test]
fn without_ib_umad_the_list_works_and_the_advice_mends_the_rest() {
    let mut guest = Guest::new(incumbent::managed());
    expect(&guest.run("rmmod ib_umad && ibps"), 0, "mlx5_0/2");
    follow_the_advice(&mut guest, "ibps mlx5_0/1 enable", "modprobe ib_umad");
}

#[test]
fn the_printed_mknod_mends_a_missing_or_stale_node() {
    for (damage, cause) in [
        ("rm -r /dev/infiniband", "missing"),
        ("cd /dev/infiniband; rm umad0; mknod umad0 c 231 9", "stale"),
        ("cd /dev/infiniband; rm umad0; mknod umad0 c 231 1", "stale"),
        ("cd /dev/infiniband; rm umad0; touch umad0", "stale"),
    ] {
        let mut guest = Guest::new(incumbent::managed());
        expect(&guest.run(damage), 0, "");
        follow_the_advice(&mut guest, "ibps mlx5_0/1 enable", cause);
    }
}

#[test]
fn a_soft_roce_port_that_sorts_first_is_passed_over() {
    let mut guest = Guest::new(incumbent::managed());
    let roce = guest.run_aside(
        "modprobe crc32_generic && modprobe rdma_rxe && modprobe dummy &&
        ip link set dummy0 up && rdma link add a_rxe type rxe netdev dummy0 &&
        cat /sys/class/infiniband_mad/umad0/ibdev /sys/class/infiniband/a_rxe/ports/1/state",
    );
    expect(&roce, 0, "a_rxe\n4: ACTIVE\n");
    expect(&guest.run("ibps | grep a_rxe/1"), 0, "Ethernet");
    expect(&guest.run("ibps a_rxe/1"), 1, "not an InfiniBand port");
    for (command, port) in [
        ("ibps 3 2 disable", S2.port(2)),
        ("ibps -D 0 1 disable", H1.port(1)),
    ] {
        expect(&guest.run(command), 0, "");
        assert_eq!(guest.host.fabric[port].phys(), Phys::Disabled);
    }
}

#[test]
fn a_closed_stream_never_becomes_the_device() {
    let mut guest = Guest::new(incumbent::managed());
    let traced = guest.run(
        "strace -o /tmp/calls -e trace=ioctl,write sh -c 'exec ibps -d mlx5_0/1 <&- >&- 2>&-'
        echo exit $?; cat /tmp/calls",
    );
    expect(&traced, 0, "exit 1\n");
    expect(&traced, 0, "ioctl(3, ");
    let mut writes = traced
        .stdout
        .lines()
        .filter(|call| call.starts_with("write("));
    let is_harmless = |call: &str| call.starts_with("write(3,") || call.contains("EBADF");
    assert!(writes.all(is_harmless), "{traced:?}");
}

#[test]
fn a_full_disk_fails_and_a_closed_pipe_is_quiet() {
    let mut guest = Guest::new(incumbent::managed());
    expect(&guest.run("ibps mlx5_0/1 >/dev/full"), 1, "no space");
    let closed = guest
        .run("mkfifo /tmp/pipe; exec 4<>/tmp/pipe 5>/tmp/pipe 4<&-; ibps mlx5_0/1 speed sdr >&5");
    assert!(closed.code < 128 && closed.stderr.is_empty(), "{closed:?}");
    let speeds = guest.host.fabric[H1.port(1)].enabled_speeds();
    assert_eq!(speeds, Speed::Sdr.bit());
}

#[test]
fn a_configuration_may_be_a_pipe_but_not_an_endless_one() {
    let mut guest = Guest::new(incumbent::managed());
    let piped = guest.run("(sleep 0.2; echo Port=2) | ibps -z /proc/self/fd/0 3 2");
    expect(&piped, 0, "");
    assert!(
        piped.mads.iter().all(|mad| mad.from == H1.port(2)),
        "{piped:?}"
    );
    expect(&guest.run("ibps -z /dev/zero 3 2"), 2, "/dev/zero");
    let no_writer = guest.run("mkfifo /tmp/pipe; ibps -z /tmp/pipe 3 2");
    expect(&no_writer, 2, "timed out");
}

#[test]
fn running_out_of_memory_is_a_message_and_exit_1() {
    let mut guest = Guest::new(incumbent::managed());
    // The file is within the limit for a map of names, but its names do not fit in the memory.
    let outcome = guest.run(
        r#"seq 40000 | sed 's/.*/& "a name that is about as long as the name of a node can be"/' >/tmp/names
        ulimit -v 1500 && exec ibps --node-name-map /tmp/names 3 2 disable"#,
    );
    expect(&outcome, 1, "ibps: out of memory");
    assert_untouched(&outcome);
}

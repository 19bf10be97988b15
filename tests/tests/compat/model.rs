//! On the model fabric: XDR, which Debian's tools predate, and faults that ibsim cannot make.

use ibps_tests::model::scenes::{incumbent, pr847};
use ibps_tests::model::wire::port_info::{LID, M_KEY};
use ibps_tests::model::{Fabric, Fault, Host, LidRule, Outcome, Phys, Record, Speed};

#[track_caller]
fn run(host: &mut Host, line: &str, code: u8) -> Outcome {
    let words: Vec<&[u8]> = line.split(' ').map(str::as_bytes).collect();
    let outcome = host.run_with(|system| ibps::run(system, &words));
    assert_eq!(outcome.code, code, "{line}: {outcome:?}");
    assert!(
        code != 0 || outcome.stderr.is_empty(),
        "{line}: {outcome:?}"
    );
    outcome
}

/// A command that succeeds with a warning.
#[track_caller]
fn run_warning(host: &mut Host, program: &str) -> Outcome {
    let outcome = host.run_with(|system| ibps::run(system, &[program.as_bytes()]));
    assert!(
        outcome.code == 0 && outcome.stderr.starts_with("ibwarn"),
        "{outcome:?}"
    );
    outcome
}

#[test]
fn an_xdr_port_has_upstreams_three_lines() {
    let mut fabric = Fabric::new();
    let local = fabric.add_adapter("local", 0x100, 1, Speed::Xdr);
    let switch = fabric.add_switch("switch", 0x200, 4, Speed::Xdr);
    let older = fabric.add_adapter("older", 0x300, 1, Speed::Ndr);
    fabric.connect(local.port(1), switch.port(1));
    fabric.connect(older.port(1), switch.port(2));
    fabric.start_manager(local.port(1));
    let mut host = Host::new(fabric);
    host.attach("mlx5_0", local);
    let lines = |active| {
        format!(
            "\nLinkSpeedExtSupported2:..........212.5 Gbps\n\
             LinkSpeedExtEnabled2:............212.5 Gbps\n\
             LinkSpeedExtActive2:.............{active}\n"
        )
    };
    let fast = run(&mut host, "ibportstate -D 0,1 1", 0).stdout;
    assert_eq!(fast.matches(&lines("212.5 Gbps")).count(), 2, "{fast}");
    assert!(fast.contains(&(lines("212.5 Gbps") + "Mkey:")), "{fast}");

    let mixed = run(&mut host, "ibportstate -D 0,1 2", 0).stdout;
    let (near, far) = mixed.split_once("Peer PortInfo:").unwrap();
    assert!(
        near.contains(&format!("106.25 Gbps{}", lines("No Extended Speed 2"))),
        "{near}"
    );
    assert!(!far.contains("2:"), "{far}");
    assert!(
        run(&mut host, "ibstat", 0)
            .stdout
            .contains("\t\tRate: 800\n")
    );
}

#[test]
fn a_lost_reply_is_settled_by_reading_back_and_resends_nothing() {
    for (operation, shown) in [("reset", "Polling"), ("disable", "Disabled")] {
        let mut host = incumbent::managed();
        host.fabric.fail(1, Fault::LoseReply, Record::is_set);
        let outcome = run(&mut host, &format!("ibportstate 3 2 {operation}"), 0);
        assert_eq!(outcome.sets().len(), 1, "{outcome:?}");
        let (_, after) = outcome.stdout.split_once("After PortInfo set:").unwrap();
        assert!(after.contains(shown), "{outcome:?}");
    }
}

#[test]
fn a_lost_set_is_sent_again_unless_it_retrains() {
    for (operation, sets, code) in [("disable", 2, 0), ("reset", 1, 255), ("enable", 1, 255)] {
        let mut host = incumbent::managed();
        host.fabric.fail(1, Fault::LoseRequest, Record::is_set);
        let outcome = run(&mut host, &format!("ibportstate 3 2 {operation}"), code);
        assert_eq!(outcome.sets().len(), sets, "{outcome:?}");
        assert_eq!(
            outcome.stdout.ends_with("smp set portinfo failed\n"),
            code != 0
        );
    }
}

#[test]
fn the_placeholder_lid_goes_only_to_a_port_that_insists() {
    let mut host = incumbent::unmanaged();
    host.fabric[incumbent::H2].quirks.lid_rule = LidRule::Insists;
    let outcome = run(&mut host, "ibportstate -D 0,1,3,2 1 width 1", 0);
    assert!(
        outcome
            .stdout
            .contains("\nLid:.............................4660\n"),
        "{outcome:?}"
    );
    let sent: Vec<_> = outcome.sets().iter().map(|set| set.field(LID)).collect();
    assert_eq!(sent, [0, 0x1234]);
}

#[test]
fn a_duplicated_guid_is_not_changed() {
    let mut host = incumbent::unmanaged();
    let guid = host.fabric[incumbent::H2].guid;
    host.fabric[incumbent::SM].set_guid(guid);
    let outcome = run(
        &mut host,
        &format!("ibportstate -G {guid:#x} 1 disable"),
        255,
    );
    assert!(
        outcome.stdout.contains("duplicate GUID") && outcome.sets().is_empty(),
        "{outcome:?}"
    );
}

#[test]
fn a_stale_local_lid_yields_to_a_node_that_answers() {
    let mut host = pr847::stranded();
    host.fabric[pr847::SWITCH_B.port(0)].set(LID, 38);
    host.fabric.sweep();
    run(&mut host, "ibportstate 38 2 disable", 0);
    assert_eq!(host.fabric[pr847::SWITCH_B.port(2)].phys(), Phys::Disabled);
    assert!(host.fabric[pr847::LOCAL.port(2)].is_up());
}

#[test]
fn the_first_active_port_is_the_first_by_name() {
    let mut fabric = Fabric::new();
    let nodes = [0x100, 0x200, 0x300].map(|guid| fabric.add_adapter("local", guid, 1, Speed::Edr));
    let mut host = Host::new(fabric);
    host.attach_omni_path("hfi1_0", 0x400);
    for (name, node) in ["mlx5_10", "mlx5_2", "mlx5_3"].into_iter().zip(nodes) {
        host.attach(name, node);
    }
    run(&mut host, "ibportstate -D 0 1 disable", 0);
    let disabled = nodes.map(|node| host.fabric[node.port(1)].phys() == Phys::Disabled);
    assert_eq!(disabled, [false, true, false]);
    assert_eq!(
        run(&mut host, "ibstat -l", 0).stdout,
        "hfi1_0\nmlx5_10\nmlx5_2\nmlx5_3\n"
    );
}

#[test]
fn the_only_infiniband_port_is_enabled_although_a_roce_port_sorts_first() {
    let mut host = Host::new(incumbent::managed().fabric);
    host.attach_roce("mlx5_0", 0x400);
    host.attach("mlx5_1", incumbent::H2);
    host.fabric.disable(incumbent::H2.port(1));
    host.fabric.settle();
    run(&mut host, "ibportstate -D 0 1 enable", 0);
    assert_ne!(host.fabric[incumbent::H2.port(1)].phys(), Phys::Disabled);
}

#[test]
fn a_path_of_63_hops_has_no_room_for_the_peer() {
    let path = format!("0,1{}", ",3,1".repeat(31));
    let outcome = run(
        &mut incumbent::managed(),
        &format!("ibportstate -D {path} 4"),
        255,
    );
    assert!(
        outcome.stdout.ends_with("failed: Too many hops\n"),
        "{outcome:?}"
    );
}

#[test]
fn the_vendor_attribute_is_never_written_unread() {
    let mut host = incumbent::managed();
    host.fabric[incumbent::H2].device_id = 0x7322;
    host.fabric[incumbent::H2].quirks.silent_vendor_attribute = true;
    let outcome = run(&mut host, "ibportstate 6 1 fdr10 1", 255);
    assert!(outcome.sets().is_empty(), "{outcome:?}");
    assert!(
        outcome
            .stdout
            .ends_with("smp set MLNX ext portinfo failed\n")
    );
}

#[test]
fn a_key_that_is_no_number_is_asked_for() {
    let mut host = incumbent::managed();
    host.typed
        .extend(["0", "0x55", "no", "no"].map(String::from));
    let outcome = run(&mut host, "ibportstate -y ask 6 1 mkey ask", 0);
    assert_eq!(outcome.prompts, ["M_Key: ", "New M_Key: "]);
    assert_eq!(host.fabric[incumbent::H2.port(1)].get(M_KEY), 0x55);
    for (arguments, message) in [
        ("-y ask 6 1", "Bad M_Key\n"),
        ("6 1 mkey ask", "Bad new M_Key\n\n"),
    ] {
        let outcome = run(&mut host, &format!("ibportstate {arguments}"), 255);
        assert_eq!(
            outcome.stdout,
            format!("ibportstate: iberror: failed: {message}")
        );
    }
}

#[test]
fn the_configured_timeout_is_used() {
    let mut host = incumbent::managed();
    host.write_file("/etc/infiniband-diags/ibdiag.conf", "timeout=10\n");
    assert!(run(&mut host, "ibportstate 99 1", 255).elapsed_ms < 100);
}

#[test]
fn an_unreadable_device_does_not_hide_the_others() {
    let mut host = incumbent::managed();
    host.attach("mlx5_1", incumbent::H2);
    let second = run(&mut host, "ibstat mlx5_1", 0).stdout;
    host.break_path("/sys/class/infiniband/mlx5_0/ports/2/rate", libc::EINVAL);
    let outcome = run_warning(&mut host, "ibstat");
    assert_eq!(outcome.stdout, second);
    assert!(
        outcome.stderr.contains("stat of IB device 'mlx5_0' failed"),
        "{outcome:?}"
    );
}

#[test]
fn text_from_sysfs_is_escaped() {
    let mut host = incumbent::managed();
    host.write_file("/sys/class/infiniband/mlx5_0/fw_ver", "1\x1b[2J\n");
    assert!(
        run(&mut host, "ibstat -s", 0)
            .stdout
            .contains("\tFirmware version: 1\\x1b[2J\n")
    );
}

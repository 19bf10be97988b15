//! ibps-mini. The random test runs it beside ibps; these are its words and its own refusals.

use ibps_tests::model::scenes::{connectx8, eight_rails, pr847};

use crate::support::*;

const CONFIGURATION: &str = "/etc/infiniband-diags/ibdiag.conf";

#[test]
fn it_lists_the_local_ports_in_order_and_sends_nothing() {
    let listed = pr847::stranded().run_mini("");
    let first = "mlx4_0/1 is Down, Disabled. LID 38, GUID 0xf4521403007be0e1.\n";
    assert!(listed.stdout.starts_with(first), "{listed:?}");
    assert!(listed.code == 0 && listed.mads.is_empty(), "{listed:?}");

    let mut host = eight_rails::healthy();
    host.device("mlx5_0").name = "mlx5_10".into();
    let listed = host.run_mini("list").stdout;
    let names: Vec<_> = listed
        .lines()
        .map(|line| line.split('/').next().unwrap())
        .collect();
    assert_eq!(names[5..], ["mlx5_6", "mlx5_7", "mlx5_10"]);
    assert!(listed.contains("Active, LinkUp at 400 Gb/sec (4X NDR)"));
}

#[test]
fn a_query_shows_both_ends() {
    let mut host = managed();
    host.fabric[H2].description = b"h2\x1b[2J".to_vec();
    assert_eq!(
        host.run_mini("-P 1 3 2").exits(0).stdout,
        "s2 (0x0002c9030000b000, LID 3) port 2 is Active, LinkUp at 4X EDR. It allows up to 4X EDR.\n\
         Its peer, h2?[2J (0x0002c90300002001, LID 6) port 1 is Active, LinkUp at 4X EDR. It allows up to 4X EDR.\n"
    );
}

#[test]
fn it_rescues_the_stranded_host_by_each_of_its_addresses() {
    for address in ["mlx4_0/1", "-P 1 38 1", "-D 0 1", "-G 0xf4521403007be0e1 1"] {
        let mut host = pr847::stranded();
        let command = format!("{address} enable --until active");
        host.run_mini(&command).exits(0).sends_sets(1);
        assert_eq!(host.fabric[pr847::LOCAL.port(1)].state(), State::Active);
    }
}

#[test]
fn a_wait_is_for_the_adapter_too() {
    let mut host = pr847::stranded();
    host.devices[0].added_at_ms = host.fabric.now_ms() + 3000;
    host.umad_at_ms = host.fabric.now_ms() + 6000;
    host.run_mini("mlx4_0/1 enable")
        .exits(1)
        .complains(&["driver"]);
    host.run_mini("mlx4_0/1 enable --wait=4")
        .exits(3)
        .complains(&["modprobe ib_umad"]);
    host.run_mini("mlx4_0/1 enable --wait")
        .exits(0)
        .sends_sets(1);
}

#[test]
fn a_disable_prints_an_undo_that_needs_no_subnet_manager() {
    let mut host = managed();
    let disabled = host
        .run_mini("-P 1 -G 0x0002c9030000b000 2 disable")
        .exits(0);
    let (_, undo) = disabled
        .stdout
        .split_once("To undo it: ibps-mini ")
        .unwrap();
    assert_eq!(undo, "-C mlx5_0 -P 1 3 2 enable\n");
    host.fabric.set_managers(Health::Dead);
    host.run_mini(undo).exits(0);
    assert_ne!(host.fabric[S2.port(2)].phys(), Phys::Disabled);
}

#[test]
fn the_guards_know_the_peer_of_an_adapter_that_is_addressed_by_lid() {
    let mut host = managed();
    host.fabric[S2.port(2)].set(LINK_WIDTH_ENABLED, 2);
    let outcome = host.run_mini("-P 1 6 1 width 1x").exits(3);
    outcome.sends_sets(0).complains(&["no width in common"]);
}

#[test]
fn an_interrupted_disable_prints_its_undo() {
    let mut host = managed();
    host.fabric[S2].quirks.lag_ms = 1500;
    host.interrupt_after(500);
    let outcome = host.run_mini("-D 0,1,3 2 disable").exits(4).sends_sets(1);
    outcome.prints(&["To undo it: ibps-mini -C mlx5_0 -P 1 -D 0,1,3 2 enable"]);
}

#[test]
fn where_ibps_would_choose_walk_or_handle_planes_it_refuses() {
    let refuses = |mut host: Host, command: &str, words: &str| {
        host.run_mini(command)
            .exits(3)
            .sends_sets(0)
            .complains(&[words]);
    };
    refuses(managed(), "3 2 disable", "-C and -P");
    refuses(
        unmanaged(),
        "-P 1 -G 0x0002c9030000b000 2 disable",
        "use ibps",
    );
    refuses(managed(), "-D 0,1 1 disable", "second route");
    refuses(
        connectx8::with_smi(Planes::Coupled),
        "mlx5_0/1 disable",
        "planes",
    );
    refuses(
        connectx8::with_smi(Planes::Coupled),
        "smi0/2 disable",
        "planes",
    );
}

#[test]
fn a_port_that_p_leaves_out_is_not_used_though_it_might_have_planes() {
    let mut host = managed();
    host.write_file(
        "/sys/class/infiniband/mlx5_0/ports/1/cap_mask",
        "0xa751ec48\n",
    );
    host.fabric.pull(H1.port(2));
    host.run_mini("-P 2 3 2 disable").exits(1).sends_nothing();
}

#[test]
fn any_other_line_is_exit_2_and_is_not_echoed() {
    for line in [
        "all enable",
        "mlx5_0 enable",
        "mlx5_0/1-2",
        "mlx5_0/1 off",
        "mlx5_0/1 enable disable",
        "mlx5_0/1 query reset",
        "mlx5_0/1 speed 7",
        "mlx5_0/1 speed",
        "mlx5_0/1 speed edr speed fdr",
        "mlx5_0/1 mkey=0x5ec2e7",
        "mlx5_0/1 disable --wait",
        "mlx5_0/1 --wait=0",
        "mlx5_0/1 --until",
        "mlx5_0/1 --json",
        "mlx5_0/1 -y 0x5ec2e7z",
        "mlx5_0/1 -C mlx5_1",
        "mlx5_0/1 -P 2",
        "-P 2 -D 0,1 3",
        "-D 0,1",
        "-G 0x0002c90300001001 2",
        "-N h2 disable",
        "010 1",
        "49152 1",
        "3 255",
        "list --force",
        "discover",
    ] {
        let outcome = managed().run_mini(line).exits(2);
        let is_quiet = outcome.mads.is_empty() && !outcome.stderr.contains("5ec2e7");
        assert!(is_quiet, "{line}: {outcome:?}");
    }
}

#[test]
fn settings_that_ibps_would_obey_are_not_passed_over() {
    let mut host = managed();
    host.write_file(CONFIGURATION, "\u{feff}# CA=mlx5_1\r\n\r\n  #Port=2\r\n");
    host.run_mini("mlx5_0/1").exits(0);
    host.write_file(CONFIGURATION, "# Ours\nPort=2\n");
    let outcome = host.run_mini("-C mlx5_0 3 2 disable").exits(2);
    outcome.sends_sets(0).complains(&[CONFIGURATION]);
}

#[test]
fn a_key_can_be_typed_at_a_prompt() {
    let mut host = managed();
    host.fabric[H1.port(1)].set(M_KEY, 0x5ec2e7);
    host.fabric[H1.port(1)].set(M_KEY_PROTECT_BITS, 2);
    host.typed.push_back("0x5ec2e7".into());
    let outcome = host.run_mini("-y KEY mlx5_0/1 disable").exits(0);
    outcome.prints(&["ibps-mini -y KEY mlx5_0/1 enable"]);
}

#[test]
fn output_that_cannot_be_written_is_a_failure_but_a_closed_pipe_is_not() {
    for (errno, code) in [(libc::ENOSPC, 1), (libc::EPIPE, 0)] {
        let mut host = managed();
        host.stdout_error = Some(errno);
        host.run_mini("mlx5_0/1 disable").exits(code).sends_sets(1);
    }
}

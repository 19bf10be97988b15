//! Debian's `ibportstate` and `ibstat` against ours, each on its own copy of a scene.

use ibps_tests::incumbent::{without_pids, without_placeholder};
use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::{incumbent, pr847};
use ibps_tests::model::wire::{self, port_info};
use ibps_tests::model::{Cable, Fabric, Fault, Host, Phys, Port, PortId, Record, Speed};

/// What one command did.
struct Step {
    code: u8,
    stdout: String,
    stderr: String,
    /// Every port, once the links have settled.
    ports: Vec<(PortId, Port)>,
}

impl Step {
    fn port(&self, id: PortId) -> &Port {
        &self.ports.iter().find(|(other, _)| *other == id).unwrap().1
    }
}

/// Runs the commands in turn with Debian's tools, and then with ours.
fn run_both(scene: fn() -> Host, lines: &[&str]) -> [Vec<Step>; 2] {
    ["", "PATH=/opt/ibps:$PATH; "].map(|prefix| {
        let mut guest = Guest::new(scene());
        let run = |line| {
            let outcome = guest.run(&format!("({prefix}{line})"));
            let fabric = &mut guest.host.fabric;
            fabric.settle();
            Step {
                code: outcome.code,
                stdout: outcome.stdout,
                stderr: without_pids(&outcome.stderr),
                ports: fabric.ports().map(|id| (id, fabric[id].clone())).collect(),
            }
        };
        lines.iter().map(run).collect()
    })
}

/// Asserts that each command has this status, and the same output and effect with either tool.
#[track_caller]
fn agree(scene: fn() -> Host, commands: &[(&str, u8)]) -> Vec<Step> {
    let lines: Vec<_> = commands.iter().map(|(line, _)| *line).collect();
    let [debian, ours] = run_both(scene, &lines);
    for (((line, code), debian), ours) in commands.iter().zip(debian).zip(&ours) {
        assert_eq!(ours.stdout, without_placeholder(&debian.stdout), "{line}");
        // libibmad's own deadline races with the kernel's, and it adds this line if it wins.
        let raced = "ibwarn: [pid] _do_madrpc: recv failed: Connection timed out\n";
        assert_eq!(ours.stderr, debian.stderr.replace(raced, ""), "{line}");
        assert_eq!(
            (debian.code, ours.code),
            (*code, *code),
            "{line}\n{}",
            ours.stdout
        );
        for (id, mut port) in debian.ports {
            for field in [port_info::LID, port_info::MASTER_SM_LID] {
                if port.get(field) == 0x1234 {
                    port.set(field, 0);
                }
            }
            assert_eq!(ours.port(id), &port, "{line}: {id:?}");
        }
    }
    ours
}

#[test]
fn queries_with_the_peer_of_a_switch() {
    let steps = agree(
        incumbent::managed,
        &[
            ("ibportstate 2 3", 0),
            ("ibportstate 3 2", 0),
            ("ibportstate 2 1", 0),
            ("ibportstate -G 0x0002c9030000b000 4", 0),
            ("ibportstate -P 2 2 4", 0),
            ("ibportstate -D 0,1 3", 0),
            ("ibportstate -P 2 -D 0,2,3 1", 0),
            ("ibportstate 2 0", 0),
            ("ibportstate 2 8", 0),
            ("ibportstate 4 1", 0),
            ("ibportstate 5 2", 0),
            ("ibportstate -K 7 2", 0),
            ("ibportstate -G 0x0002c90300001002 2", 0),
            ("ibportstate 2 9", 255),
            ("ibportstate -t 200 99 1", 255),
        ],
    );
    let peer = "Peer PortInfo:\n# Port info: Lid 2 DR path slid 4; dlid 65535; 0,3 port 1\n";
    assert!(steps[0].stdout.contains(peer), "{}", steps[0].stdout);
}

#[test]
fn every_operation_on_links_that_train() {
    let lines = [
        "3 2 disable",
        "3 2 on",
        "3 2 on",
        "3 2 enable",
        "-G 0x0002c9030000b000 2 reset",
        "-D 0,1,3 2 off",
        "3 2 width 1 speed 3 espeed 30 enable",
        "3 2",
        "3 2 width 255 speed 15 espeed 31",
        "3 2",
        "3 2 down",
        "3 2 vls 2 mtu 3",
        "3 2 fdr10 0",
        "3 2 fdr10 1 reset",
        "-D 0,1,3,2 1 lid 40 smlid 9 lmc 1",
        "-D 0 1 reset",
        "-D 0 1 disable",
        "-C mlx5_0 -P 1 -D 0 1 enable",
    ]
    .map(|arguments| format!("ibportstate {arguments}"));
    let steps = agree(
        incumbent::managed,
        &lines.each_ref().map(|line| (line.as_str(), 0)),
    );
    let port = |step: usize| steps[step].port(incumbent::S2.port(2));
    assert_eq!(port(3).retrains, port(2).retrains + 1, "enable retrains");
    assert_eq!(
        port(6).speed(),
        Speed::Fdr10,
        "no mask of PortInfo turns FDR10 off"
    );
    assert!(
        steps[9].stderr.contains("rather than 2 (4x)"),
        "{}",
        steps[9].stderr
    );
}

#[test]
fn a_link_is_brought_up_by_hand() {
    agree(
        incumbent::unmanaged,
        &[
            ("ibportstate -D 0 1 active", 255),
            ("ibportstate -D 0 1 lid 7 smlid 7 arm", 0),
            ("ibportstate -D 0,1 1 arm", 0),
            ("ibportstate -D 0 1 active", 0),
            ("ibstat", 0),
        ],
    );
}

#[test]
fn m_key_is_set_shown_and_demanded() {
    // Both local ports have a link, so a key leaves only by one that is chosen.
    let steps = agree(
        incumbent::managed,
        &[
            ("ibportstate -K 6 1 mkey 0x55 mkeylease 0 mkeyprot 0", 0),
            ("ibportstate -K 6 1", 0),
            ("ibportstate -K -y 0x55 -P 1 6 1 mkeyprot 1", 0),
            ("ibportstate -K 6 1", 0),
            ("ibportstate -y 0x55 -P 1 6 1 mkeyprot 2 mkeylease 600", 0),
            (
                "echo m_key=0x55 >/tmp/conf; ibportstate -Kz /tmp/conf -P 1 6 1 width 1",
                0,
            ),
            ("ibportstate -K -y 0x55 -P 1 6 1 mkey 0 mkeyprot 0", 0),
            ("ibportstate -K 3 0 mkey 0xffffffffffffffff", 0),
            ("ibportstate -y 0xffffffffffffffff -P 1 3 2 disable", 0),
        ],
    );
    assert_eq!(
        steps[5].port(incumbent::H2.port(1)).get(port_info::M_KEY),
        0x55
    );

    // Each try with a wrong key is counted, and the two tools do not send equally many.
    let lines = [
        "ibportstate 6 1 mkey 5",
        "ibportstate -t 200 6 1 width 1",
        "ibportstate -y 5 -P 1 6 1 mkeyprot 2",
        "ibportstate -t 200 6 1",
    ];
    let [debian, ours] = run_both(incumbent::managed, &lines);
    for (step, message) in [
        (1, "smp set portinfo failed\n"),
        (3, "smp query nodeinfo failed\n"),
    ] {
        assert_eq!(
            (ours[step].code, &ours[step].stdout),
            (debian[step].code, &debian[step].stdout)
        );
        assert!(ours[step].stdout.ends_with(message));
    }
}

/// An adapter with no link, and one with its second port Active.
fn several_adapters() -> Host {
    let mut fabric = Fabric::new();
    let idle = fabric.add_adapter("idle", 0x100, 2, Speed::Qdr);
    let busy = fabric.add_adapter("busy", 0x200, 2, Speed::Fdr10);
    let switch = fabric.add_switch("switch", 0x300, 4, Speed::Fdr10);
    fabric.connect(busy.port(2), switch.port(1));
    let slow = fabric.add_adapter("slow", 0x400, 1, Speed::Fdr10);
    let cable = Cable {
        speeds: Speed::Qdr.and_below(),
        steps_down: true,
        ..Cable::default()
    };
    fabric.connect_with(slow.port(1), switch.port(2), cable);
    fabric.disable(idle.port(1));
    fabric.start_manager(busy.port(2));
    let mut host = Host::new(fabric);

    host.attach("mlx5_2", idle);
    host.attach("mlx5_10", busy);
    host
}

/// Adds an Active soft-RoCE port whose name sorts first, with the same GUID each time.
const ADD_ROCE: &str = "modprobe crc32_generic && modprobe rdma_rxe && modprobe dummy
    ip link set dummy0 address 02:00:00:00:00:01 up && rdma link add a_roce type rxe netdev dummy0";

#[test]
fn several_adapters_are_listed_and_the_first_active_port_is_used() {
    let steps = agree(
        several_adapters,
        &[
            (&format!("{ADD_ROCE} && ibstat"), 0),
            (
                "ibstat -l; ibstat -p; ibstat -s mlx5_2; ibstat mlx5_10 2",
                0,
            ),
            ("ibstat mlx5_1", 255),
            ("ibstat mlx5_2 3", 255),
            ("ibportstate -D 0 0", 0),
            ("ibportstate -D 0,2 1", 0),
            ("ibportstate -C mlx5_2 -D 0 0", 0),
            ("ibportstate -C mlx5_2 -P 1 -D 0 1", 0),
            ("ibportstate -C a_roce -D 0 1", 255),
            ("ibportstate -C mlx5_2 -P 3 -D 0 1", 255),
            ("ibportstate -D 0,2 1 fdr10 0", 0),
            ("ibportstate -D 0,2 2", 0),
        ],
    );
    for text in [
        "Link layer: Ethernet",
        "Rate: 40 (FDR10)",
        "Physical state: Disabled",
    ] {
        assert!(steps[0].stdout.contains(text), "{}", steps[0].stdout);
    }
    assert!(steps.last().unwrap().stderr.contains("rather than FDR10"));
}

#[test]
fn of_two_fabrics_the_first_is_changed() {
    let steps = agree(
        pr847::healthy,
        &[
            ("ibportstate 2 5 disable", 0),
            ("ibportstate -P 2 2 6 disable", 0),
            ("ibportstate -D 0 1 disable", 0),
        ],
    );
    let states =
        [pr847::SWITCH_A, pr847::SWITCH_B].map(|switch| steps[0].port(switch.port(5)).phys());
    assert_eq!(states, [Phys::Disabled, Phys::Polling]);
}

#[test]
fn with_no_adapter_or_no_umad() {
    let steps = agree(
        || Host::new(Fabric::new()),
        &[
            ("ibstat; ibstat -l; ibstat -p", 0),
            ("ibportstate -D 0 1", 255),
        ],
    );
    assert_eq!((&*steps[0].stdout, &*steps[0].stderr), ("", ""));
    agree(
        incumbent::managed,
        &[
            ("rm /dev/infiniband/umad0; ibportstate -D 0 1", 255),
            ("rmmod ib_umad; ibportstate 2 3", 255),
            ("ibstat", 0),
        ],
    );
}

#[test]
fn every_value_of_a_mask_or_state_is_spelt_alike() {
    let scene = || {
        let mut fabric = Fabric::new();
        let local = fabric.add_adapter("local", 0x100, 1, Speed::Edr);
        let switch = fabric.add_switch("switch", 0x200, 36, Speed::Edr);
        fabric.connect(local.port(1), switch.port(36));
        fabric.tamper(|request, reply| {
            let (number, info) = (u64::from(request.modifier()), &mut reply[wire::SMP_DATA..]);
            if request.attribute() != wire::PORT_INFO || number == 0 {
                return;
            }
            let value = if number == 34 { 255 } else { number - 1 };
            for field in port_info::ALL {
                let is_active_state = field.name == "PORT_STATE" && value % 16 == 4;
                if (field.name.starts_with("LINK_") || field.name.starts_with("PORT_"))
                    && !is_active_state
                {
                    field.set(info, value & ((1 << field.width) - 1));
                }
            }
        });
        let mut host = Host::new(fabric);
        host.attach("mlx5_0", local);
        host
    };
    let steps = agree(
        scene,
        &[(
            "for port in $(seq 34); do ibportstate -D 0,1 $port; done",
            0,
        )],
    );
    for text in [
        "(IBA extension)",
        "or undefined (255)",
        "speeds disabled",
        "?(9)",
        "PhyTest",
    ] {
        assert!(steps[0].stdout.contains(text), "{text}");
    }
}

#[test]
fn unlike_debians_it_rescues_the_stranded_host() {
    for line in [
        "ibportstate -G 0xf4521403007be0e1 1 enable",
        "ibportstate -t 200 38 1 enable",
        "ibportstate -D 0 1 enable",
    ] {
        let [debian, ours] = run_both(pr847::stranded, &[line]);
        let states = [&debian[0], &ours[0]].map(|step| step.port(pr847::LOCAL.port(1)).phys());
        assert_eq!(states, [Phys::Disabled, Phys::LinkUp], "{line}");
        assert_eq!((ours[0].code, &*ours[0].stderr), (0, ""), "{line}");
    }
}

#[test]
fn unlike_debians_it_opens_a_host_whose_ports_are_all_disabled() {
    let scene = || {
        let mut host = pr847::stranded();
        host.fabric.disable(pr847::LOCAL.port(2));
        host.fabric.settle();
        host
    };
    let [debian, ours] = run_both(
        scene,
        &[
            "ibportstate -C mlx4_0 -D 0,1 1",
            "ibportstate -D 0 2 enable",
        ],
    );
    assert_eq!(
        (&ours[0].stdout, &ours[0].stderr),
        (&debian[0].stdout, &debian[0].stderr)
    );
    assert!(
        debian[1]
            .stdout
            .contains("Failed to open '(null)' port '0'")
    );
    assert!(ours[1].code == 0 && ours[1].port(pr847::LOCAL.port(2)).is_up());
}

#[test]
fn unlike_debians_it_leaves_by_the_port_that_a_path_names() {
    let [debian, ours] = run_both(
        incumbent::managed,
        &[
            "ibportstate -t 200 -D 0,2 3",
            "ibportstate -t 200 -P 2 -D 0,1 3 disable",
        ],
    );
    assert_eq!((debian[0].code, ours[0].code), (255, 0));
    assert_eq!((ours[1].code, &ours[1].stdout), (255, &debian[1].stdout));
    assert!(ours[1].port(incumbent::S1.port(3)).is_up());
}

#[test]
fn unlike_debians_it_resets_once_when_replies_are_lost() {
    let scene = || {
        let mut host = incumbent::managed();
        host.fabric
            .fail(usize::MAX, Fault::LoseReply, Record::is_set);
        host
    };
    let [debian, ours] = run_both(scene, &["ibportstate -t 300 3 2 reset"]);
    assert_eq!((debian[0].code, ours[0].code), (255, 0));
    assert_eq!(ours[0].port(incumbent::S2.port(2)).retrains, 1);
}

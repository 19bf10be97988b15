//! What a program sees of the model host.

use std::ffi::CString;

use ibps::{Errno, System};

use super::*;
use crate::model::scenes::{connectx8, eight_rails, recorded};

fn file(host: &mut Host, path: &str) -> Result<String, Errno> {
    let mut buffer = [0; 64];
    let length = host.read_attribute(&CString::new(path).unwrap(), &mut buffer)?;
    Ok(str::from_utf8(&buffer[..length]).unwrap().trim_end().into())
}

#[test]
fn an_smi_device_comes_on_request_and_its_node_later() {
    let host = &mut connectx8::booted(Planes::Independent);
    host.attach_roce("roce0", 0xe000);
    assert_eq!(host.add_smi("roce0", "smi0"), Err(Errno(libc::EOPNOTSUPP)));
    assert_eq!(host.add_smi("mlx5_0", "roce0"), Err(Errno(libc::ENFILE)));
    assert_eq!(host.add_smi("mlx5_0", "smi0"), Ok(()));
    assert_eq!(host.add_smi("mlx5_0", "smi1"), Err(Errno(libc::EEXIST)));
    assert_eq!(host.open(c"/dev/infiniband/umad5"), Err(Errno::ENOENT));
    host.fabric.advance_to(host.fabric.now_ms() + host.udev_ms);
    assert_eq!(
        file(host, "/sys/class/infiniband_mad/umad5/port").unwrap(),
        "4"
    );
    assert!(host.open(c"/dev/infiniband/umad5").is_ok());
}

#[test]
fn only_coupled_planes_follow_one_set_and_each_shows_its_own_state() {
    for (planes, expected) in [(Planes::Independent, 1), (Planes::Coupled, 4)] {
        let host = &mut connectx8::with_smi(planes);
        let fabric = &mut host.fabric;
        set(fabric, 1, &[], &[(PORT_PHYSICAL_STATE, 3)]);
        let is_disabled = |plane: &&PortId| fabric[**plane].phys() == Phys::Disabled;
        assert_eq!(
            fabric.planes_of(OWN).iter().filter(is_disabled).count(),
            expected
        );
        let state = file(host, "/sys/class/infiniband/smi0/ports/2/phys_state");
        assert_eq!(state.unwrap() == "3: Disabled", planes == Planes::Coupled);
    }
}

#[test]
fn a_plane_has_tables_but_no_smps_by_lid() {
    let fabric = &mut connectx8::booted(Planes::Independent).fabric;
    assert_eq!(guid_at_lid(fabric, 12), None);
    let table = get(fabric, wire::FORWARDING_TABLE, 0, &[1]).unwrap();
    assert_eq!([12, 31, 32].map(|lid| table[64 + lid]), [2, 3, 255]);
    let info = get(fabric, wire::SWITCH_INFO, 0, &[1]).unwrap();
    assert_eq!(info[70..72], [0, 31]);
}

#[test]
fn interfaces_and_functions_appear_with_their_devices() {
    let host = &mut eight_rails::healthy();
    host.attach_virtual_function("mlx5_8", 0);
    host.device("mlx5_3").added_at_ms = 100;
    let guid = "/sys/class/net/ib3/device/infiniband/mlx5_3/node_guid";
    assert_eq!(file(host, guid), Err(Errno::ENOENT));
    host.fabric.advance_to(100);
    assert_eq!(file(host, guid).unwrap(), "0002:c903:00e8:00b0");
    let mut physfn = |name| file(host, &format!("/sys/class/infiniband/{name}/device/physfn"));
    assert_eq!(physfn("mlx5_8"), Err(Errno::EISDIR));
    assert_eq!(physfn("mlx5_0"), Err(Errno::ENOENT));
}

#[test]
fn a_pause_makes_the_clock_jump_once() {
    let host = &mut incumbent::managed();
    host.pause_at_call(1, 700);
    let outcome = host.run_with(|system| {
        assert_eq!([(); 3].map(|()| system.now_ms()), [0, 700, 700]);
        0
    });
    assert_eq!(outcome.paused_ms, 700);
}

#[test]
fn late_and_doubled_replies_reach_the_program() {
    let replies = |fault: Option<Fault>| {
        let host = &mut incumbent::managed();
        host.fabric
            .add_fault(move |mad| fault.filter(|_| mad.attribute() == wire::NODE_DESCRIPTION));
        // A port that is down keeps the program listening.
        let outcome = host.run("-C mlx5_0 -P 1 -D 0,1 7 --wait=9");
        let sent = outcome
            .mads
            .iter()
            .filter(|mad| mad.attribute() == wire::NODE_DESCRIPTION);
        (
            sent.filter(|mad| mad.answer.is_some()).count(),
            outcome.calls,
        )
    };
    let (plain, doubled) = (replies(None), replies(Some(Fault::Double(5))));
    assert!(plain.0 == doubled.0 && plain.1 < doubled.1);
    let [dropped, late] = [Fault::Delay(1500), Fault::Late(1500)]
        .map(Some)
        .map(replies);
    assert!(dropped.0 == 0 && late.0 == 0 && dropped.1 != late.1);
}

#[test]
fn the_recorded_hosts_show_the_recorded_values() {
    let (b200, gb300) = (recorded::b200 as fn() -> Host, recorded::gb300);
    let spare = recorded::socket_direct_with_spare_port;
    for (scene, path, value) in [
        (b200, "mlx5_0/ports/1/cap_mask", "0xa750e84a"),
        (b200, "mlx5_3/ports/1/cap_mask", "0xa740ec48"),
        (b200, "mlx5_3/ports/1/rate", "100 Gb/sec (2X HDR)"),
        (b200, "mlx5_3/ports/1/lid", "0x6"),
        (b200, "mlx5_3/hca_type", "MT4129"),
        (gb300, "mlx5_0/ports/1/cap_mask", "0xa751ec48"),
        (gb300, "mlx5_0/ports/1/rate", "800 Gb/sec (4X XDR)"),
        (gb300, "mlx5_0/ports/1/pkeys/1", "0x8003"),
        (gb300, "smi0/ports/3/cap_mask", "0xa750e848"),
        (gb300, "smi0/ports/3/rate", "200 Gb/sec (1X XDR)"),
        (recorded::gb300_with_ring, "smi0/ports/3/lid", "0x9a7"),
        (spare, "mlx5_1/ports/1/phys_state", "3: Disabled"),
        (spare, "mlx5_5/ports/1/rate", "10 Gb/sec (4X SDR)"),
        (recorded::hypervisor, "mlx5_41/hca_type", "MT4120"),
        (recorded::guest, "mlx5_0/ports/1/cap_mask", "0x2651ec48"),
        (recorded::bluefield, "mlx5_0/ports/1/cap_mask", "0xa751ec48"),
        (
            recorded::storage,
            "mlx5_0/ports/1/rate",
            "100 Gb/sec (4X EDR)",
        ),
    ] {
        let shown = file(&mut scene(), &format!("/sys/class/infiniband/{path}"));
        assert_eq!(shown.as_deref(), Ok(value), "{path}");
    }
}

#[test]
fn every_rail_of_a_healthy_recorded_host_is_active() {
    let counts = recorded::HEALTHY.iter().map(|(name, scene)| {
        let host = scene();
        for &plane in host.rails().iter().flat_map(|rail| &rail.planes) {
            assert_eq!(host.fabric[plane].state(), State::Active, "{name}");
        }
        host.rails().len()
    });
    assert_eq!(counts.collect::<Vec<_>>(), [8, 8, 4, 4, 3, 2, 1, 1, 1]);
}

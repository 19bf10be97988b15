//! Hosts that are built from values recorded on real ones. Each says which values those are.
//!
//! The host is `gpu01`, and `gpu02` is on each of its fabrics. [`Host::rails`] gives its cables, and
//! [`Fabric::named`](crate::model::Fabric::named) any node.

use super::site::Site;
use crate::model::wire::port_info::{CAPABILITY_MASK, LID};
use crate::model::{Cable, Device, Function, Host, NodeId, Pcie, Phys, Smi, Speed, State, Width};

/// A name, and what makes that scene.
pub type Scene = (&'static str, fn() -> Host);

/// Each recorded host while all is well: every rail is Active at the most that its ends support.
pub const HEALTHY: &[Scene] = &[
    ("b200", b200),
    ("b300", b300),
    ("gb300", gb300),
    ("gb300-ring", gb300_with_ring),
    ("socket-direct", socket_direct),
    ("hypervisor", hypervisor),
    ("guest", guest),
    ("bluefield", bluefield),
    ("tenant", tenant),
];

/// The recorded hosts that have something to report.
pub const FLAWED: &[Scene] = &[
    ("b300-uncabled", b300_uncabled),
    ("socket-direct-spare", socket_direct_with_spare_port),
    ("bluefield-no-sm", bluefield_without_manager),
    ("storage", storage),
];

/// An HGX B200: `mlx5_0` to `mlx5_3` manage NVLink, and `mlx5_4` to `mlx5_11` are NDR rails, on
/// `leaf1` and `leaf2` by turns. The switches are Quantum-2s, and only the spine is managed.
///
/// Recorded: the management functions' names, states, rate, LIDs, masks, PCIe link and `board_id`,
/// the mark on only some of them, a count that gives `EINVAL`, and the speed masks of all ports.
pub fn b200() -> Host {
    hgx(0, "MT_0000001121")
}

/// The same with a B300's `board_id`, and `mlx5_2` to `mlx5_5` as the management functions. Its
/// rails are assumed to be a B200's.
pub fn b300() -> Host {
    hgx(2, "NVD0000000079")
}

/// A B300 as it was recorded: its rails are ConnectX-8s with no planes and no cables, so that only
/// the management functions are Active.
pub fn b300_uncabled() -> Host {
    let mut site = Site::new();
    for rail in 0..8 {
        if rail == 2 {
            add_nvlink(&mut site, "NVD0000000079");
        }
        let node = site.adapter("", Speed::Xdr);
        site.host.fabric[node.port(1)].set(CAPABILITY_MASK, 0xa750_e848);
        site.host.fabric[node.port(1)].set(LID, 0xffff);
        site.attach(node);
    }
    site.finish()
}

fn hgx(first_bridge: usize, board_id: &str) -> Host {
    let mut site = Site::new();
    let spine = site.subnet("MF0;spine:MQM9700/U1", "head mlx5_0", Speed::Ndr);
    let leaves = ["leaf1", "leaf2"].map(|name| site.switch(name, Speed::Ndr));
    for rail in 0..8 {
        if rail == first_bridge {
            add_nvlink(&mut site, board_id);
        }
        site.rail(leaves[rail % 2], Speed::Ndr).board_id = "MT_0000000838".into();
    }
    for (index, leaf) in leaves.into_iter().enumerate() {
        site.neighbour(&format!("gpu02 mlx5_{index}"), leaf, Speed::Ndr);
        site.plug(leaf.port(64), spine);
    }
    site.finish()
}

/// Four functions of one ConnectX-7, on a private subnet whose manager runs on the first.
fn add_nvlink(site: &mut Site, board_id: &str) {
    let switch = site.switch("nvswitch", Speed::Hdr);
    let card = site.next_guid();
    let functions = [
        (1, 0xa750_e848),
        (4, 0xa750_e848),
        (5, 0xa740_ec48),
        (6, 0xa740_ec48),
    ];
    for (index, (lid, mask)) in functions.into_iter().enumerate() {
        let node = site.adapter("", Speed::Ndr);
        site.host.fabric[node].system_guid = Some(card);
        let port = &mut site.host.fabric[node.port(1)];
        port.set(LID, lid);
        port.set(CAPABILITY_MASK, mask);
        port.support_widths(Width::X2.and_below());
        site.plug(node.port(1), switch);
        let device = site.attach(node);
        (device.function, device.board_id) = (Function::NvLink, board_id.into());
        device.pci.address = format!("0001:05:00.{index}");
        (device.pci.link.lanes, device.pci.card.lanes) = (2, 2);
        device.pci.has_nvlink_mark = index < 2;
        if index >= 2 {
            device.ports[0].smi = Smi::Refused;
        }
        let count = format!(
            "/sys/class/infiniband/{}/ports/1/counters/symbol_error",
            device.name
        );
        site.host.break_path(&count, libc::EINVAL);
        if index == 0 {
            site.manage_from(node.port(1));
        }
    }
}

/// A GB300 tray: `mlx5_0` to `mlx5_3` are ConnectX-8s with `smi0` to `smi3`, and `mlx5_4` and
/// `mlx5_5` are a BlueField-3's Ethernet ports. Plane P is the switch `leaf-pP`, and no cable
/// joins one plane to another.
///
/// Recorded: all that sysfs shows of the host, which is a limited member of the default partition.
/// Assumed: the fabric, and all that an SMP shows.
pub fn gb300() -> Host {
    tray(false)
}

/// The same, but a ring joins the four switches, so that the planes are one subnet.
pub fn gb300_with_ring() -> Host {
    tray(true)
}

fn tray(has_ring: bool) -> Host {
    let mut site = Site::new();
    let leaves = [1, 2, 3, 4].map(|plane| site.switch(&format!("leaf-p{plane}"), Speed::Xdr));
    let add = |site: &mut Site, name: &str, lid| {
        let node = site.connectx8(name);
        for (plane, leaf) in (1..).zip(leaves) {
            site.host.fabric[node.port(plane)].set(LID, lid);
            site.plug(node.port(plane), leaf);
        }
        node
    };
    let head = add(&mut site, "head mlx5_0", 1);
    for lid in [2471, 2637, 2536, 980] {
        let node = add(&mut site, "", lid);
        let device = site.attach(node);
        device.board_id = "MT_0000001513".into();
        device.ports[0].extra_capabilities |= 1 << 16;
        (device.pci.link, device.pci.card) = (Pcie::x16(6), Pcie::x16(6));
        device.pci.slot = Some(Pcie::x16(6));
    }
    add(&mut site, "gpu02 mlx5_0", 12);
    for (plane, leaf) in (1..).zip(leaves) {
        site.host.fabric[leaf.port(0)].set(LID, 20 + u64::from(plane));
        if has_ring {
            let next = leaves[usize::from(plane) % 4];
            site.host.fabric.connect(leaf.port(15), next.port(16));
        }
        if plane == 1 || !has_ring {
            site.manage_from(head.port(plane));
        }
    }
    for name in ["mlx5_4", "mlx5_5"] {
        let guid = site.next_guid();
        let node = site.host.attach_roce(name, guid).node;
        site.host.fabric[node].device_id = BLUEFIELD_3;
    }
    let mut host = site.finish();
    host.fabric.limit_membership();
    for index in 0..4 {
        let smi = host.attach_smi(&format!("mlx5_{index}"), &format!("smi{index}"));
        let port = smi.node.port(1);
        host.fabric.set_p_keys(port, &[0x7fff, 0x8003]);
    }
    host
}

const BLUEFIELD_3: u16 = 41692;

/// A Socket Direct ConnectX-6 of two ports, on `leaf1`. `mlx5_4` and `mlx5_5` can send SMPs, and
/// `mlx5_0` and `mlx5_1` are their twins on the other bus. Beside it is a ConnectX-5, whose
/// `mlx5_2` is on a second fabric, at `leaf2`, and whose `mlx5_3` is Ethernet.
///
/// Recorded: the names, the PCI addresses, which functions have an SMI, their LIDs, the shared
/// `sys_image_guid`, the second fabric, and a fourth-generation card in a third-generation slot.
/// Assumed: the twins' mask, and the second port's cable.
pub fn socket_direct() -> Host {
    let mut site = Site::new();
    let leaf1 = site.subnet("MF0;leaf1:MQM8700/U1", "head1 mlx5_0", Speed::Hdr);
    let leaf2 = site.subnet("leaf2", "head2 mlx5_0", Speed::Edr);
    let card = site.next_guid();
    let ports = [12, 13].map(|lid| {
        let node = site.adapter("", Speed::Hdr);
        site.host.fabric[node].system_guid = Some(card);
        site.host.fabric[node.port(1)].set(LID, lid);
        site.plug(node.port(1), leaf1);
        node
    });
    let place = |device: &mut Device, bus: &str, function: usize| {
        device.board_id = "MT_0000000228".into();
        device.pci.address = format!("0000:{bus}:00.{function}");
        (device.pci.link, device.pci.slot) = (Pcie::x16(3), Some(Pcie::x16(3)));
    };
    for (function, &owner) in ports.iter().enumerate() {
        let twin = add_function(&mut site, owner, Function::Twin, 37 + function as u64);
        place(twin, "04", function);
    }
    site.rail(leaf2, Speed::Edr).pci.address = "0000:81:00.0".into();
    let guid = site.next_guid();
    site.host.attach_roce("mlx5_3", guid).pci.address = "0000:81:00.1".into();
    for (function, &owner) in ports.iter().enumerate() {
        place(site.attach(owner), "82", function);
    }
    site.neighbour("gpu02 mlx5_0", leaf1, Speed::Hdr);
    site.neighbour("gpu02 mlx5_1", leaf2, Speed::Edr);
    site.finish()
}

/// The same as it was recorded: the ConnectX-6's second port has no cable, and reads Down,
/// Disabled, LID 0xffff and 4X SDR.
pub fn socket_direct_with_spare_port() -> Host {
    let mut host = socket_direct();
    let [twin, spare] = ["mlx5_1", "mlx5_5"].map(|name| host.device(name).node.port(1));
    host.fabric.pull(spare);
    host.fabric[spare].come_up(Speed::Sdr, Width::X4);
    host.fabric[spare].set_states(State::Down, Phys::Polling);
    for port in [twin, spare] {
        host.fabric[port].set(LID, 0xffff);
    }
    host.fabric.settle();
    host.fabric.forget_counts();
    host
}

/// A further function on `owner`'s cable, with a GUID and a LID of its own.
fn add_function(site: &mut Site, owner: NodeId, function: Function, lid: u64) -> &mut Device {
    let (guid, name) = (
        site.next_guid(),
        format!("mlx5_{}", site.host.devices.len()),
    );
    let physical = site.host.fabric[owner].clone();
    let node = site.host.attach_virtual_function(&name, guid).node;
    let fabric = &mut site.host.fabric;
    fabric[node].system_guid = physical.system_guid.or(Some(physical.guid));
    fabric[node].device_id = physical.device_id + u16::from(function == Function::Virtual);
    fabric[node.port(1)].set(LID, lid);
    fabric[node.port(1)].set(CAPABILITY_MASK, 0x2651_ec48);
    let device = site.host.device(&name);
    (device.function, device.is_virtual) = (function, function == Function::Virtual);
    (device.ports[0].smi, device.ports[0].link) = (Smi::Refused, Some(owner.port(1)));
    device
}

/// A hypervisor: `mlx5_0` and `mlx5_1` are a ConnectX-5's ports, on `leaf1`, and `mlx5_2` to
/// `mlx5_41` their virtual functions, all Active.
///
/// Recorded: those numbers, each kind's `hca_type`, and the shared `sys_image_guid`.
pub fn hypervisor() -> Host {
    let mut site = Site::new();
    let leaf = site.subnet("leaf1", "head mlx5_0", Speed::Edr);
    let card = site.next_guid();
    let owners = [(); 2].map(|()| site.rail(leaf, Speed::Edr).node);
    for (function, owner) in owners.into_iter().enumerate() {
        site.host.fabric[owner].system_guid = Some(card);
        site.host.devices[function].pci.address = format!("0000:5e:00.{function}");
    }
    for index in 0..40 {
        let device = add_function(
            &mut site,
            owners[index / 20],
            Function::Virtual,
            100 + index as u64,
        );
        device.pci.address = format!("0000:5e:{:02x}.{}", (index + 2) / 8, (index + 2) % 8);
    }
    site.neighbour("gpu02 mlx5_0", leaf, Speed::Edr);
    site.finish()
}

/// A guest whose `mlx5_0` is a virtual function of a ConnectX-6, on `leaf1`.
///
/// Recorded: its mask, its `hca_type`, and that it has no `device/physfn`.
pub fn guest() -> Host {
    let mut site = Site::new();
    let leaf = site.subnet("leaf1", "head mlx5_0", Speed::Hdr);
    let owner = site.adapter("hypervisor mlx5_0", Speed::Hdr);
    site.plug(owner.port(1), leaf);
    let device = add_function(&mut site, owner, Function::Virtual, 77);
    (device.is_virtual, device.pci.slot) = (false, None);
    site.host.add_interface("ib0", "mlx5_0", 1);
    site.neighbour("gpu02 mlx5_0", leaf, Speed::Hdr);
    site.finish()
}

/// The host of a BlueField-3, which keeps the SMI for its own processors: `mlx5_0`, on `leaf1`.
///
/// Recorded: its `hca_type`, and its mask, which is also a ConnectX-8's.
pub fn bluefield() -> Host {
    let mut site = Site::new();
    let leaf = site.subnet("leaf1", "head mlx5_0", Speed::Ndr);
    let device = site.rail(leaf, Speed::Ndr);
    device.ports[0].smi = Smi::Refused;
    device.ports[0].extra_capabilities = 1 << 10;
    let node = device.node;
    site.host.fabric[node].device_id = BLUEFIELD_3;
    site.neighbour("gpu02 mlx5_0", leaf, Speed::Ndr);
    site.finish()
}

/// The same as it was recorded, before a subnet manager ran on the card: Down, with LinkUp.
pub fn bluefield_without_manager() -> Host {
    let mut host = bluefield();
    let port = host.devices[0].node.port(1);
    host.fabric[port].set_states(State::Down, Phys::LinkUp);
    host
}

/// A ConnectX-6 on `leaf1` whose tenant's P_Key is at index 0, where OpenSM's `indx0` and UFM put
/// it. That is read from their sources and manuals, and not recorded.
pub fn tenant() -> Host {
    let mut site = Site::new();
    let leaf = site.subnet("leaf1", "head mlx5_0", Speed::Hdr);
    let port = site.rail(leaf, Speed::Hdr).node.port(1);
    site.host.fabric.set_p_keys(port, &[0x8003, 0xffff]);
    site.neighbour("gpu02 mlx5_0", leaf, Speed::Hdr);
    site.finish()
}

/// A storage fabric, whose ConnectX-6s all run at 4X EDR on a Quantum.
///
/// Recorded: that rate. Assumed: both ends allow HDR, and the cables do not.
pub fn storage() -> Host {
    let mut site = Site::new();
    let leaf = site.subnet("MF0;leaf1:MQM8700/U1", "head mlx5_0", Speed::Hdr);
    site.rail(leaf, Speed::Hdr);
    site.neighbour("gpu02 mlx5_0", leaf, Speed::Hdr);
    let cable = Cable {
        speeds: Speed::Edr.and_below(),
        steps_down: true,
        ..Cable::default()
    };
    for port in [2, 3].map(|number| leaf.port(number)) {
        site.host.fabric.set_cable(port, cable);
        site.host.fabric.retrain(port);
    }
    let mut host = site.finish();
    host.fabric.forget_counts();
    host
}

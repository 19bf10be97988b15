//! Giving a multi-plane adapter the device that carries its SMPs.

use umad_sys::Errno;
use umad_sys::netlink::{HAS_ONE, NAME_TAKEN, NOT_MULTI_PLANE, OLD_KERNEL};

use super::hardware::{self, POLL_MS};
use crate::args::{NodeSpec, PortCommand, Via};
use crate::base::failure::{Failure, Fallible, Kind, fail, failure};
use crate::base::text::{Text, text};
use crate::fabric::{Awaited, Fabric};
use crate::host::{Host, LocalPort};

/// How long the new device's umad device and its node get to appear.
const APPEAR_MS: u32 = 5_000;

/// More names than a host can have adapters.
const NAMES: u32 = 1024;

pub(crate) enum Smi {
    Added(Text),
    Present(Text),
    /// A dry run.
    Planned,
    Failed(Failure),
}

/// Each device that has or needs an SMI device.
pub(crate) type SmiReport = Vec<(Text, Smi)>;

pub(crate) fn run(fabric: &mut Fabric<'_>, task: &PortCommand) -> Fallible<SmiReport> {
    hardware::wait_for(fabric, task, false)?;
    fabric.host.find_devices()?;
    let mut report = SmiReport::new();
    if let NodeSpec::Local(name) = &task.address.node {
        fabric.host.device_named(name)?;
        report.push((name.clone(), Smi::Planned));
    } else {
        let host = &mut fabric.host;
        for device in host.allowed_devices(&fabric.settings.via)? {
            if host
                .ports_of(device)
                .first()
                .is_some_and(|&port| may_need_smi(host, port))
            {
                report.push((Text::of(host.device_name(device)), Smi::Planned));
            }
        }
    }
    for (device, smi) in &mut report {
        *smi = match smi_of(fabric, device) {
            Some((name, _)) => Smi::Present(name),
            None if task.dry_run => Smi::Planned,
            None => add(fabric, device).map_or_else(Smi::Failed, Smi::Added),
        };
    }
    // Among all adapters, one that only looked multi-plane is no failure.
    if matches!(task.address.node, NodeSpec::All) {
        report.retain(
            |(_, smi)| !matches!(smi, Smi::Failed(failure) if failure.kind == Kind::Unusable),
        );
    }
    Ok(report)
}

/// A kernel that knows nothing of planes hides them, so a chip that can have them is tried too.
fn may_need_smi(host: &mut Host<'_>, port: LocalPort) -> bool {
    host.is_multi_plane(port) || (host.may_have_planes(port.device) && host.is_sm_disabled(port))
}

/// The name of a device's SMI device if it has one, and its first port. It looks afresh.
fn smi_of(fabric: &mut Fabric<'_>, device: &str) -> Option<(Text, LocalPort)> {
    let host = &mut fabric.host;
    host.forget();
    host.find_devices().ok()?;
    let first = *host.carriers(&Via::device(device), None).ok()?.first()?;
    (first.via != first.port).then(|| (host.shown_name(first.via.device), first.via))
}

fn has_planes(host: &mut Host<'_>, device: &str) -> bool {
    let ports = host
        .whole_ports(&Via::device(device), None)
        .unwrap_or_default();
    ports.into_iter().any(|port| host.is_multi_plane(port))
}

fn add(fabric: &mut Fabric<'_>, device: &Text) -> Fallible<Text> {
    let mut result = Err(NAME_TAKEN);
    for number in 0..NAMES {
        let name = text!("smi{}", number);
        if result == Err(NAME_TAKEN) && fabric.host.device_named(&name).is_err() {
            result = fabric.add_smi(device, &name);
        }
    }
    match result {
        Ok(()) | Err(HAS_ONE) => {}
        Err(OLD_KERNEL) => fail!(
            Device,
            "this kernel cannot add an SMI device: that needs Linux 6.11"
        ),
        Err(NOT_MULTI_PLANE) if has_planes(&mut fabric.host, device) => fail!(
            Device,
            "{} has planes, but its firmware is too old to give an SMI device. Update it",
            device
        ),
        Err(NOT_MULTI_PLANE) => fail!(
            Unusable,
            "{} is not a multi-plane adapter, and needs no SMI device",
            device
        ),
        Err(Errno::EPERM) => fail!(
            NoPermission,
            "no permission to add a device. Run as root, with CAP_NET_ADMIN"
        ),
        Err(error) => fail!(Device, "cannot add an SMI device to {}: {}", device, error),
    }
    let mut result = Err(failure!(
        Unknown,
        "the kernel took the request, but {} shows no SMI device",
        device
    ));
    for _ in 0..APPEAR_MS / POLL_MS {
        if let Some((name, port)) = smi_of(fabric, device) {
            result = fabric.open(port).map(|()| name);
        }
        if result.is_ok() {
            break;
        }
        fabric.pause(POLL_MS, Awaited::Hardware)?;
    }
    result
}

//! Waiting for an adapter, `ib_umad` and a device node to appear, as they do while a host boots.

use crate::args::{NodeSpec, PortCommand, Verb};
use crate::base::failure::{Fallible, Kind};
use crate::fabric::{Awaited, Fabric};
use crate::locate::{Locator, Purpose};

pub(super) const POLL_MS: u32 = 100;

/// The default limit of a wait.
const WAIT_MS: u32 = 60_000;

/// Adapters appear one after another. Once one has been late, the next gets this long.
const SETTLE_MS: u32 = 2_000;

/// How long a card that has no device yet may hold up a change of the other ports.
const PROBE_MS: u32 = 10_000;

/// How long a wait may take, less what has been spent on it. `default_ms` is for a bare `--wait`.
pub(super) fn time_left(task: &PortCommand, default_ms: Option<u32>, spent_ms: u32) -> u32 {
    let typed = task.wait.and_then(|wait| wait.millis);
    typed
        .or(default_ms)
        .unwrap_or(WAIT_MS)
        .saturating_sub(spent_ms)
}

/// With `--wait`, waits until the local ports that the command needs exist, and gives the time
/// spent. If they never come, it is for the command to say what is missing.
pub(super) fn wait_for(
    fabric: &mut Fabric<'_>,
    task: &PortCommand,
    needs_umad: bool,
) -> Fallible<u32> {
    if task.wait.is_none() || task.dry_run {
        return Ok(0);
    }
    let wanted = task
        .at_least
        .filter(|_| task.address.is_local())
        .unwrap_or(1);
    let (limit_ms, started) = (time_left(task, None, 0), fabric.now());
    let (mut last_count, mut changed_ms) = (0, 0);
    loop {
        let (count, is_any_missing) = count_ready(fabric, task, needs_umad);
        let is_card_due = is_card_due(fabric, task);
        let spent_ms = fabric.now().since(started) as u32;
        if count != last_count {
            (last_count, changed_ms) = (count, spent_ms);
        }
        let is_at_once = spent_ms < POLL_MS && !is_any_missing;
        let is_settled = task.address.is_single() || spent_ms >= changed_ms + SETTLE_MS;
        let gives_up_on_card = task.verb != Verb::Query && spent_ms >= changed_ms + PROBE_MS;
        let is_ready = (is_at_once || is_settled) && (!is_card_due || gives_up_on_card);
        if (count >= wanted && is_ready) || spent_ms >= limit_ms {
            return Ok(spent_ms);
        }
        fabric.pause(POLL_MS, Awaited::Hardware)?;
        fabric.forget();
    }
}

/// Whether every rail is wanted, and the PCI bus has a card that its driver has yet to take.
fn is_card_due(fabric: &mut Fabric<'_>, task: &PortCommand) -> bool {
    matches!(task.address.node, NodeSpec::All)
        && task.at_least.is_none()
        && (fabric.host.rails(&fabric.settings.via)).is_ok_and(|rails| !rails.dead.is_empty())
}

/// How many of the ports are as ready as they will ever be, and whether some other is not.
fn count_ready(fabric: &mut Fabric<'_>, task: &PortCommand, needs_umad: bool) -> (usize, bool) {
    let via = &fabric.settings.via;
    let ports = fabric.host.find_devices().and_then(|()| {
        match Locator::new(fabric, via, Purpose::Read).local_ports(&task.address)? {
            Some(ports) => Ok(ports),
            None => fabric.host.whole_ports(via, None),
        }
    });
    let (mut count, mut is_any_missing) = (0, false);
    for &port in &ports.unwrap_or_default() {
        let via = fabric.host.first_carrier(port).via;
        let failure = if needs_umad {
            fabric.open(via).err()
        } else {
            None
        };
        match failure.map(|failure| failure.kind) {
            Some(Kind::NoUmad | Kind::NoDeviceNode) => is_any_missing = true,
            // A remote port needs a local one that is InfiniBand.
            Some(_) if !task.address.is_local() && fabric.host.foreign_kind(port).is_some() => {}
            _ => count += 1,
        }
    }
    (count, is_any_missing)
}

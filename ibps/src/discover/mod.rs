//! Walking the fabric: the `discover` command, and the search for a GUID.

mod end;
mod findings;
mod json;
mod order;
mod search;
mod storage;
mod text;

use mad_core::types::{Key, PhysicalState};
use mad_core::walk::{self, Detail, Map, Options, Walk};

pub(crate) use search::{Found, search};

use crate::failure::{Kind, Outcome, fail};
use crate::host::{Channel, Port, Task};
use crate::session::Session;
use crate::text::{Text, text};
use storage::Rows;

/// What `discover` prints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    Topology,
    Links,
    Problems,
}

impl Task for Walk<'_> {
    fn progress(&self) -> Option<Text> {
        Some(text!(
            "Walking the fabric: {} nodes",
            self.map().nodes().len()
        ))
    }
}

/// Walks from the channel's port, and lends the map to `read`.
fn walk(
    session: &mut Session<'_>,
    channel: &mut Channel,
    mut options: Options,
    read: &mut dyn FnMut(&mut Session<'_>, &Map<'_>) -> Outcome,
) -> Outcome {
    options.key = session.settings.key.unwrap_or(Key(0));
    options.vendor_port_info = session.settings.vendor_attribute;
    let (mut nodes, mut ports) = (Rows(Vec::new()), Rows(Vec::new()));
    let mut tasks = vec![walk::Task::IDLE; 2 * usize::from(session.settings.window)];
    let mut walk = Walk::new(options, &mut nodes, &mut ports, &mut tasks);
    session.drive(channel, &mut walk)?;
    let map = walk.map();
    if let Some(local) = map.nodes().first() {
        channel.failure = session.check_origin(channel.via, local.info()).err();
        channel.check()?;
    }
    read(session, &map)
}

/// Walks from the first local port that can, trying those with a link before the rest.
#[inline(never)]
pub(crate) fn run(session: &mut Session<'_>, view: View) -> Outcome {
    if session.settings.json {
        session.json().string("command", "discover");
    }
    session.find_devices()?;
    let candidates = session.allowed_ports(session.settings.port)?;
    let mut options = Options::new();
    if view != View::Topology || session.settings.json {
        options.detail = Detail::AllPorts;
    }
    let mut result: Outcome = Ok(());
    for wants_link in [true, false] {
        for &port in &candidates {
            if has_link(session, port) != wants_link {
                continue;
            }
            let mut channel = Channel::new(port);
            let walked = walk(session, &mut channel, options, &mut |session, map| {
                if !session.settings.json {
                    mention_other_fabrics(session, map, port, &candidates);
                }
                print(session, map, port, view)
            });
            match (&channel.failure, &result) {
                (None, _) => return walked,
                // The failure that is kept is the first of a port that could have worked.
                (_, Err(first)) if first.kind != Kind::Unusable => {}
                _ => result = walked,
            }
        }
        // A port with no link shows nothing of the fabric that a failed port is on.
        if result
            .as_ref()
            .is_err_and(|failure| failure.kind != Kind::Unusable)
        {
            break;
        }
    }
    result
}

fn has_link(session: &mut Session<'_>, port: Port) -> bool {
    session
        .physical_state(port)
        .is_none_or(|state| state == PhysicalState::LINK_UP)
}

fn mention_other_fabrics(
    session: &mut Session<'_>,
    map: &Map<'_>,
    start: Port,
    candidates: &[Port],
) {
    for &port in candidates {
        if port != start
            && has_link(session, port)
            && session.foreign_kind(port).is_none()
            && session
                .port_guid(port)
                .is_some_and(|guid| matches!(map.find(guid), walk::Found::Nowhere))
        {
            let name = session.host.name(start);
            return session.warn(text!(
                "ibps: walked from {}; -C and -P choose another local port\n",
                name
            ));
        }
    }
}

fn print(session: &mut Session<'_>, map: &Map<'_>, start: Port, view: View) -> Outcome {
    let nodes = order::sorted(map);
    let name = session.host.name(start);
    if session.settings.json {
        session.json().string("local_port", &name);
        json::print(session, map, &nodes, view);
    } else {
        text::print(session, map, &nodes, view);
        // On a terminal the findings follow the map. A failed write is reported at the end.
        let _ = session.flush();
    }
    findings::report(session, map, &nodes)?;
    match map.nodes() {
        [local]
            if !local.is_switch()
                && map.ports(local).iter().all(|port| map.peer(port).is_none()) =>
        {
            fail!(
                NoLink,
                "{} has no link, so there is no fabric to walk",
                name
            )
        }
        _ => Ok(()),
    }
}

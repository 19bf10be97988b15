//! Whether one port's link carries the route to another port.

use super::RouteNeed;
use crate::port::{End, Survey};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::port) enum Carries {
    No,
    /// A survey knows only the first and last cable of its route, and this may be one between.
    Maybe,
    Yes,
}

/// Whether the route of `passenger` crosses the link of `carrier`'s port.
pub(in crate::port) fn carries(carrier: &Survey, passenger: &Survey) -> Carries {
    let (Ok(near), Ok(goal)) = (carrier.near(), passenger.near()) else {
        return Carries::No;
    };
    // A switch's port 0 has no link, but the whole switch depends on it.
    if goal.route.is_local() || !(near.is_up() || near.port == 0) {
        return Carries::No;
    }
    if is_same_way(near, goal) {
        return match carrier.route_need() {
            RouteNeed::Nothing => Carries::No,
            RouteNeed::Port | RouteNeed::Cable => Carries::Yes,
        };
    }
    let mut ends = [Some(near), carrier.far().ok()].into_iter().flatten();
    if ends
        .clone()
        .any(|end| is_last_port(end, goal) || is_first_port(end, passenger))
    {
        Carries::Yes
    } else if ends.any(|end| is_dead_end(end, passenger)) {
        Carries::No
    } else {
        Carries::Maybe
    }
}

/// Parallel fabrics can have one path to two ports of an adapter, so the way in counts too.
fn is_same_way(a: &End, b: &End) -> bool {
    (a.node.node_guid(), a.node.local_port_num()) == (b.node.node_guid(), b.node.local_port_num())
        && a.route == b.route
}

fn is_last_port(end: &End, goal: &End) -> bool {
    end.node.node_guid() == goal.node.node_guid() && end.port == goal.node.local_port_num()
}

/// Whether the route leaves the local adapter by this port, or by another plane of its cable.
fn is_first_port(end: &End, passenger: &Survey) -> bool {
    passenger.origin().is_some_and(|origin| {
        let is_exit = origin.local_port_num() == end.port || passenger.target().by_plane;
        origin.node_guid() == end.node.node_guid() && is_exit && !end.is_switch()
    })
}

/// Adapters do not forward, so a route can only begin or end at one.
fn is_dead_end(end: &End, passenger: &Survey) -> bool {
    // A local node that ignores the key would not have answered from the fabric's side either.
    let is_another = passenger.scope().origin && !end.route.is_local();
    !end.is_switch() && (passenger.origin().is_some() || is_another)
}

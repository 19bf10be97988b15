//! The hop rules of directed routing, for an end node or a switch.
//!
//! Each function moves the hop pointer, fills the return path, and says where the SMP goes next.
//! `None` means that it must be dropped, and then it is unchanged.
//!
//! ```
//! use mad_core::agent::hops::{self, Next, Role};
//! use mad_core::smp::{NodeInfo, SmpDirectedRoute};
//! use mad_core::types::{Lid, Status};
//!
//! let switch = Role::Switch { ports: 36 };
//! let mut smp = SmpDirectedRoute::get::<NodeInfo>(1, ());
//! smp.set_path(&[1, 7])?;
//!
//! assert_eq!(hops::start(&mut smp, Role::EndNode, 1), Some(Next::Port(1)));
//! assert_eq!(hops::arrive(&mut smp, switch, 3), Some(Next::Port(7)));
//! assert_eq!(hops::arrive(&mut smp, Role::EndNode, 2), Some(Next::Here));
//!
//! smp.respond(Status::OK)?;
//! assert_eq!(hops::turn_back(&mut smp, Lid::PERMISSIVE), Some(Next::Port(2)));
//! assert_eq!(hops::arrive(&mut smp, switch, 7), Some(Next::Port(3)));
//! assert_eq!(hops::arrive(&mut smp, Role::EndNode, 1), Some(Next::Here));
//! # Ok::<(), mad_core::mad::BuildError>(())
//! ```

use crate::{
    smp::{MAX_HOPS, SmpDirectedRoute},
    types::Lid,
};

/// What kind of node applies the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An adapter or a router, which forwards nothing.
    EndNode,
    /// A switch.
    Switch {
        /// The number of its external ports.
        ports: u8,
    },
}

/// Where an SMP goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// To this node: its agent for a request, and the requester for a response.
    Here,
    /// Out of this port, from and to the permissive LID.
    Port(u8),
    /// To this LID, like any other packet: that part of the route is not directed.
    Lid(Lid),
}

/// Sends off a request of this node's own, from `port`. Its hop pointer must be 0.
///
/// One whose route begins by LID needs no rule: send it as it is to the switch where the directed
/// part begins.
pub fn start(smp: &mut SmpDirectedRoute, role: Role, port: u8) -> Option<Next> {
    let (pointer, count) = position(smp)?;
    if smp.d() || pointer != 0 {
        return None;
    }
    let next = match count {
        0 => by_lid_or_here(smp.dr_dlid()),
        _ => {
            let exit = hop(smp.initial_path(), 1)?;
            match role {
                Role::EndNode => (exit == port).then_some(Next::Port(exit))?,
                Role::Switch { .. } => forward(role, exit)?,
            }
        }
    };
    smp.set_hop_pointer(1);
    Some(next)
}

/// Takes in a request or a response that came by `port`.
pub fn arrive(smp: &mut SmpDirectedRoute, role: Role, port: u8) -> Option<Next> {
    let (pointer, count) = position(smp)?;
    if smp.d() {
        let next = match pointer.checked_sub(1) {
            None => Next::Here,
            Some(0) => leave_path(role, smp.dr_slid())?,
            Some(previous) => forward(role, hop(smp.return_path(), previous)?)?,
        };
        smp.set_hop_pointer(pointer.saturating_sub(1));
        return Some(next);
    }
    if pointer > count {
        // It came by LID, or hardware has applied the rule. If so, the way back must be the way in.
        let is_directed = count != 0 && smp.dr_dlid() == Lid::PERMISSIVE;
        let is_astray = is_directed && hop(smp.return_path(), count) != Some(port);
        return (!is_astray).then_some(Next::Here);
    }
    let following = pointer.wrapping_add(1);
    let next = if pointer == count {
        leave_path(role, smp.dr_dlid())?
    } else if pointer == 0 && smp.dr_slid() == Lid::PERMISSIVE {
        // Only a route that begins by LID is on the wire before its first hop.
        return None;
    } else {
        forward(role, hop(smp.initial_path(), following)?)?
    };
    if pointer != 0 {
        *smp.return_path_mut().get_mut(usize::from(pointer))? = port;
    }
    smp.set_hop_pointer(following);
    Some(next)
}

/// Sends off this node's response to a request that [`arrive`] or [`start`] delivered.
///
/// `source` is the LID that the request came from. [`Next::Here`] means a route of no hops: the
/// response goes back to wherever the request came from.
pub fn turn_back(smp: &mut SmpDirectedRoute, source: Lid) -> Option<Next> {
    let (pointer, count) = position(smp)?;
    if !smp.d() || pointer <= count {
        return None;
    }
    if smp.dr_dlid() != Lid::PERMISSIVE {
        // The switch where the directed part ended moves the pointer.
        return Some(Next::Lid(source));
    }
    let next = match count {
        0 => by_lid_or_here(smp.dr_slid()),
        _ => Next::Port(hop(smp.return_path(), count)?),
    };
    smp.set_hop_pointer(count);
    Some(next)
}

/// The hop pointer and count, if they are in range.
fn position(smp: &SmpDirectedRoute) -> Option<(u8, u8)> {
    let (pointer, count) = (smp.hop_pointer(), smp.hop_count());
    (usize::from(count) <= MAX_HOPS && pointer <= count.wrapping_add(1)).then_some((pointer, count))
}

fn hop(path: &[u8; MAX_HOPS + 1], index: u8) -> Option<u8> {
    path.get(usize::from(index)).copied()
}

fn forward(role: Role, exit: u8) -> Option<Next> {
    matches!(role, Role::Switch { ports } if (1..=ports).contains(&exit))
        .then_some(Next::Port(exit))
}

/// At either end of the directed part, only a switch can send an SMP on by LID.
fn leave_path(role: Role, lid: Lid) -> Option<Next> {
    Some(by_lid_or_here(lid)).filter(|&next| next == Next::Here || role != Role::EndNode)
}

fn by_lid_or_here(lid: Lid) -> Next {
    match lid {
        Lid::PERMISSIVE => Next::Here,
        _ => Next::Lid(lid),
    }
}

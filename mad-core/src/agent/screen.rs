//! Which SMPs are an agent's business.

use crate::{
    mad::{BASE_VERSION, MadHeader, Method, MgmtClass},
    smp::CLASS_VERSION,
    types::{Status, StatusCode},
};

/// What an agent does about a MAD that has reached its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screening {
    /// Checks the M_Key and acts: it is a Get, a Set or a TrapRepress.
    Serve,
    /// Answers with this status, whatever the M_Key.
    Refuse(Status),
    /// Leaves it to the programs on the node: it is a response or a trap.
    PassOn,
    /// Drops it.
    Discard,
}

/// Judges a MAD by its class, versions and method. Apply the [hop rules](super::hops) first.
pub fn screen(header: &MadHeader) -> Screening {
    let is_directed = match header.mgmt_class() {
        MgmtClass::SUBN_DIRECTED_ROUTE => true,
        MgmtClass::SUBN_LID_ROUTED => false,
        _ => return Screening::Discard,
    };
    let [_, _, _, _, status_high, ..] = *header.as_bytes();
    let is_returning = status_high & 0x80 != 0;
    if is_directed && is_returning != header.r() {
        return Screening::Discard;
    }
    let is_known = header.base_version() == BASE_VERSION && header.class_version() == CLASS_VERSION;
    let refuse = |code| Screening::Refuse(Status::from_code(code));
    match header.method() {
        _ if header.r() => Screening::PassOn,
        // Traps and their represses go only by LID.
        Method::TRAP if is_known && !is_directed => Screening::PassOn,
        Method::TRAP_REPRESS if is_known && !is_directed => Screening::Serve,
        method if !method.gets_response() => Screening::Discard,
        _ if !is_known => refuse(StatusCode::BAD_VERSION),
        Method::GET | Method::SET => Screening::Serve,
        _ => refuse(StatusCode::METHOD_UNSUPPORTED),
    }
}

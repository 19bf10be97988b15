//! The subnet management agent.

use core::{ffi::c_int, mem::MaybeUninit};

use mad_core::{
    agent::{Agent, Event, Source, Verdict},
    exchange::Instant,
    notice::Trap257_258,
    types::Lid,
};

use super::{board::*, codec::*, codes::*, fields::exactly, memory::*};

/// A data packet came, which makes an Armed port Active.
pub const MADC_EVENT_DATA: c_int = 1;
/// A packet had the wrong P_Key.
pub const MADC_EVENT_BAD_P_KEY: c_int = 2;
/// A packet had the wrong Q_Key.
pub const MADC_EVENT_BAD_Q_KEY: c_int = 3;
/// The node's description changed.
pub const MADC_EVENT_NEW_DESCRIPTION: c_int = 4;

/// Storage for a subnet management agent, whose ports each have 32 P_Keys and 8 GUIDs. It may be moved
/// between calls, and needs no freeing.
#[repr(C)]
pub struct madc_agent {
    opaque: [u64; 200],
}

impl Storage for madc_agent {
    type Value = AnyAgent;
    const TAG: u64 = u64::from_be_bytes(*b"madcAgnt");
}

#[allow(clippy::large_enum_variant, reason = "there is no heap to box it in")]
pub(super) enum AnyAgent {
    OnePort(Agent<1>),
    TwoPorts(Agent<2>),
}

/// Calls a method of an agent of either size.
macro_rules! either {
    ($any:expr, $method:ident($($argument:expr),*)) => {
        match $any {
            AnyAgent::OnePort(agent) => agent.$method($($argument),*),
            AnyAgent::TwoPorts(agent) => agent.$method($($argument),*),
        }
    };
}

/// Runs `body` for a port of the agent and of its board.
///
/// # Safety
/// As for [`Storage::change`] and [`Hardware::new`].
unsafe fn serve(
    agent: *mut madc_agent,
    board: *const madc_board,
    port: u8,
    body: impl FnOnce(&mut AnyAgent, &mut Hardware) -> c_int,
) -> Coded {
    // SAFETY: the caller vouches for it.
    let mut hardware = unsafe { Hardware::new(board) }?;
    let checked = |agent: &mut AnyAgent| {
        let ports = match agent {
            AnyAgent::OnePort(_) => 1,
            AnyAgent::TwoPorts(_) => 2,
        };
        if ports != hardware.port_count() || !(1..=ports).contains(&port) {
            return Err(MADC_E_RANGE);
        }
        let result = body(agent, &mut hardware);
        (!hardware.has_bad_link)
            .then_some(result)
            .ok_or(MADC_E_RANGE)
    };
    // SAFETY: the caller vouches for it.
    unsafe { madc_agent::change(agent, checked) }
}

/// Checks a board, and starts an agent for it. Poll it next. A callback must not call this.
///
/// In each later call, a `link` callback that gives an unknown state, width or speed makes the link
/// count as Polling, and the result MADC_E_RANGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_agent_start(
    agent: *mut madc_agent,
    board: *const madc_board,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let value = match unsafe { Hardware::new(board) }?.port_count() {
            1 => AnyAgent::OnePort(Agent::new()),
            _ => AnyAgent::TwoPorts(Agent::new()),
        };
        // SAFETY: the header's contract.
        unsafe { madc_agent::start(agent, value) }
    })
}

pub(super) fn code_of(verdict: Verdict) -> c_int {
    match verdict {
        Verdict::Reply(_) => MADC_REPLY,
        Verdict::PassOn => MADC_PASS_ON,
        Verdict::Silence => MADC_SILENCE,
    }
}

/// Acts on an SMP that came in by `port`, and returns MADC_REPLY, MADC_PASS_ON or MADC_SILENCE. `lid`
/// holds the packet's source LID, and for a reply becomes its destination. Poll after sending that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_agent_receive(
    agent: *mut madc_agent,
    board: *const madc_board,
    now: u64,
    port: u8,
    lid: Option<&mut u16>,
    mad: *mut u8,
    length: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (lid, mad) = (given(lid)?, unsafe { one_mad(mad, length) }?);
        let body = |agent: &mut AnyAgent, hardware: &mut Hardware| {
            let source = Source {
                port,
                lid: Lid(*lid),
            };
            let verdict = either!(agent, receive(Instant(now), source, mad, hardware));
            if let Verdict::Reply(to) = verdict {
                *lid = to.0;
            }
            code_of(verdict)
        };
        // SAFETY: the header's contract.
        unsafe { serve(agent, board, port, body) }
    })
}

/// Follows the links, restarts those that a Set asked for, and ends leases. Returns MADC_SEND with a
/// trap, or MADC_WAIT with `wake_at`, which is UINT64_MAX if nothing is due. Call it again then, and
/// whenever the board changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_agent_poll(
    agent: *mut madc_agent,
    board: *const madc_board,
    now: u64,
    trap: Option<&mut MaybeUninit<madc_packet>>,
    wake_at: Option<&mut MaybeUninit<u64>>,
) -> c_int {
    code(|| {
        let (trap, wake_at) = (given(trap)?, given(wake_at)?);
        let body = |agent: &mut AnyAgent, hardware: &mut Hardware| {
            let mut mad = [0; MADC_MAD_SIZE];
            let Some((port, lid)) = either!(agent, poll(Instant(now), &mut mad, hardware)) else {
                wake_at.write(either!(agent, wake_at()).map_or(u64::MAX, |at| at.0));
                return MADC_WAIT;
            };
            let info = either!(agent, port_info(port));
            trap.write(madc_packet {
                mad,
                queue_pair: 0,
                timeout_ms: 0,
                lid: lid.0,
                service_level: info.map_or(0, |info| info.master_smsl().get() as u8),
                port,
            });
            MADC_SEND
        };
        // SAFETY: the header's contract.
        unsafe { serve(agent, board, 1, body) }
    })
}

/// # Safety
/// As for [`serve`].
unsafe fn report(
    agent: *mut madc_agent,
    board: *const madc_board,
    port: u8,
    event: Event,
) -> Coded {
    let body = |agent: &mut AnyAgent, hardware: &mut Hardware| {
        either!(agent, report(port, event, hardware));
        MADC_OK
    };
    // SAFETY: the caller vouches for it.
    unsafe { serve(agent, board, port, body) }
}

/// Takes a MADC_EVENT_* at a port. A bad key is only counted. Poll next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_agent_report(
    agent: *mut madc_agent,
    board: *const madc_board,
    port: u8,
    event: c_int,
) -> c_int {
    let event = match event {
        MADC_EVENT_DATA => Event::Data,
        MADC_EVENT_BAD_P_KEY => Event::BadPKey,
        MADC_EVENT_BAD_Q_KEY => Event::BadQKey,
        MADC_EVENT_NEW_DESCRIPTION => Event::NewDescription,
        _ => return MADC_E_RANGE,
    };
    // SAFETY: the header's contract.
    code(|| unsafe { report(agent, board, port, event) })
}

/// The same for a bad P_Key or Q_Key in the packet that a Trap257_258 describes. It raises that trap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_agent_report_packet(
    agent: *mut madc_agent,
    board: *const madc_board,
    port: u8,
    event: c_int,
    details: *const u8,
    length: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let details = exactly(unsafe { items(details, length) }?, Trap257_258::SIZE)?;
        let packet = *Trap257_258::view(details.first_chunk().ok_or(MADC_E_SHORT)?);
        let event = match event {
            MADC_EVENT_BAD_P_KEY => Event::PacketWithBadPKey(packet),
            MADC_EVENT_BAD_Q_KEY => Event::PacketWithBadQKey(packet),
            _ => return Err(MADC_E_RANGE),
        };
        // SAFETY: the header's contract.
        unsafe { report(agent, board, port, event) }
    })
}

/// Copies out a port's PortInfo as of the last call, and returns its size. It holds the M_Key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_agent_port_info(
    agent: *const madc_agent,
    port: u8,
    data: *mut u8,
    size: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (room, agent) = unsafe { (Room::new(data, size)?, madc_agent::value(agent)?) };
        room.fill(
            either!(agent, port_info(port))
                .ok_or(MADC_E_RANGE)?
                .as_bytes(),
        )
    })
}

//! Traps 144 and 256 to 258, repeated until they are repressed.

use crate::{
    exchange::Instant,
    layout::copy,
    mad::{BASE_VERSION, MAD_SIZE, Method, MgmtClass},
    notice::{DETAILS_SIZE, Notice, Trap144, Trap256, Trap257_258},
    smp::{CLASS_VERSION, PortInfo, SmpAttribute, SmpDirectedRoute, SmpLidRouted},
    types::{Lid, NodeType, NoticeType, PortState, Uint},
};

/// The least time between two traps, so that a small SubnetTimeOut cannot flood the manager.
const MIN_INTERVAL_MS: u32 = 100;

/// The number of each kind of trap, in the order in which they take turns.
const NUMBERS: [u16; 4] = [144, 256, 257, 258];
const CHANGE: usize = 0;
const BAD_M_KEY: usize = 1;
const BAD_P_KEY: usize = 2;
const BAD_Q_KEY: usize = 3;

/// The traps that an end port owes its subnet manager: at most one of each kind.
///
/// They are sent only while the port is Active, and one at a time, SubnetTimeOut or 100 ms apart,
/// whichever is longer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Traps {
    pending: [Pending; NUMBERS.len()],
    last_id: u32,
    /// The kind that was sent last.
    turn: usize,
    quiet_until: Instant,
}

#[derive(Clone, PartialEq, Eq)]
struct Pending {
    /// Its transaction id, or 0 if there is no trap.
    id: u32,
    details: [u8; DETAILS_SIZE],
}

impl Pending {
    const NONE: Self = Self {
        id: 0,
        details: [0; DETAILS_SIZE],
    };
}

/// Leaves out the details, which may hold a key.
impl core::fmt::Debug for Pending {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Pending({})", self.id)
    }
}

impl Default for Traps {
    fn default() -> Self {
        Self::new()
    }
}

impl Traps {
    /// No traps.
    pub const fn new() -> Self {
        Self {
            pending: [Pending::NONE; NUMBERS.len()],
            last_id: 0,
            turn: CHANGE,
            quiet_until: Instant(0),
        }
    }

    /// Raises trap 144, and returns its details, in which to flag what changed. A change to
    /// CapabilityMask needs no flag. The LID, the masks and OtherLocalChanges are written as it is sent.
    ///
    /// One that is waiting keeps its flags but takes a new id, so that the repress of the earlier
    /// news does not silence the later.
    pub fn local_change(&mut self) -> &mut Trap144 {
        self.pending[CHANGE].id = self.next_id();
        Trap144::view_mut(&mut self.pending[CHANGE].details)
    }

    /// Raises trap 256 for an SMP that came from `source`, after the hop rules have been applied.
    /// While one is waiting, later violations are not reported.
    pub fn bad_key(&mut self, source: Lid, offender: &[u8; MAD_SIZE]) {
        let Some(details) = self.raise(BAD_M_KEY).map(Trap256::view_mut) else {
            return;
        };
        let smp = SmpDirectedRoute::view(offender);
        details.set_lidaddr(source);
        details.set_method(smp.method().bits());
        details.set_attributeid(smp.attribute_id());
        details.set_attributemodifier(smp.attribute_modifier());
        details.set_mkey(smp.m_key());
        if smp.mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE {
            // OpenSM reads the path as it is in an SMP, with entry 0 unused: 29 hops fit.
            let hops = smp.hop_count().min(29);
            let path = smp.return_path().get(..=hops.into()).unwrap_or_default();
            details.set_dr_notice(true);
            details.set_drslid(smp.dr_slid());
            details.set_dr_path_truncated(hops < smp.hop_count());
            details.set_dr_hop_count(Uint::truncate(hops.into()));
            copy(details.dr_notice_return_path_mut(), path);
        }
    }

    /// Raises trap 257 for a packet with the wrong P_Key, unless it is a multicast packet and `port`
    /// suppresses those. While one is waiting, later violations are not reported.
    pub fn bad_p_key(&mut self, port: &PortInfo, packet: &Trap257_258) {
        let is_suppressed = packet.lidaddr2().is_multicast()
            && port.multicast_p_key_trap_suppression_enabled() != Uint::ZERO;
        if !is_suppressed && let Some(details) = self.raise(BAD_P_KEY) {
            *details = *packet.as_bytes();
        }
    }

    /// Raises trap 258 for a packet with the wrong Q_Key. While one is waiting, later violations are
    /// not reported.
    pub fn bad_q_key(&mut self, packet: &Trap257_258) {
        if let Some(details) = self.raise(BAD_Q_KEY) {
            *details = *packet.as_bytes();
        }
    }

    /// Stops the trap that a TrapRepress names, and returns whether there was one. Check its M_Key first.
    pub fn repress(&mut self, smp: &SmpLidRouted) -> bool {
        // Linux takes the top half of an id for itself.
        let id = smp.transaction_id() as u32;
        let is_named = id != 0 && smp.attribute_id() == Notice::ID;
        let mut traps = self.pending.iter_mut();
        let trap = traps.find(|trap| is_named && trap.id == id);
        trap.map(|trap| *trap = Pending::NONE).is_some()
    }

    /// When the next trap is due, if the port has one and may send it.
    pub fn wake_at(&self, port: &PortInfo) -> Option<Instant> {
        let may_send = port.port_state() == PortState::ACTIVE && port.master_smlid().is_unicast();
        (may_send && self.pending.iter().any(|trap| trap.id != 0)).then_some(self.quiet_until)
    }

    /// If a trap is due, writes it to `mad` and returns true. Send it to the port's MasterSMLID.
    pub fn next(
        &mut self,
        now: Instant,
        node: NodeType,
        port: &PortInfo,
        mad: &mut [u8; MAD_SIZE],
    ) -> bool {
        if self.wake_at(port).is_none_or(|due| now < due) {
            return false;
        }
        self.quiet_until = now.after(interval_ms(port));
        // They take turns, so that one that is never repressed cannot hide another.
        let mut turn = self.turn;
        loop {
            turn = turn.wrapping_add(1) % NUMBERS.len();
            if self.pending[turn].id != 0 {
                break;
            }
        }
        self.turn = turn;
        let (trap, number) = (&mut self.pending[turn], NUMBERS[turn]);
        let mut kind = NoticeType::SECURITY;
        if turn == CHANGE {
            complete(Trap144::view_mut(&mut trap.details), port);
            kind = NoticeType::INFO;
        }

        // Built in place: a whole MAD by value would take a quarter of a small stack.
        *mad = [0; MAD_SIZE];
        let smp = SmpLidRouted::view_mut(mad);
        smp.set_base_version(BASE_VERSION);
        smp.set_mgmt_class(MgmtClass::SUBN_LID_ROUTED);
        smp.set_class_version(CLASS_VERSION);
        smp.set_method(Method::TRAP);
        smp.set_transaction_id(trap.id.into());
        smp.set_attribute_id(Notice::ID);
        let notice = Notice::of_mut(smp.smp_data_mut());
        notice.set_is_generic(true);
        notice.set_type(kind);
        notice.set_producer_type(Uint::truncate(node.bits().into()));
        notice.set_trap_number(number);
        notice.set_issuer_lid(port.lid());
        notice.set_data_details(&trap.details);
        true
    }

    /// The details of a new trap, to fill in. `None` if one of its kind is waiting.
    fn raise(&mut self, kind: usize) -> Option<&mut [u8; DETAILS_SIZE]> {
        if self.pending.get(kind)?.id != 0 {
            return None;
        }
        let id = self.next_id();
        let trap = self.pending.get_mut(kind)?;
        trap.id = id;
        Some(&mut trap.details)
    }

    fn next_id(&mut self) -> u32 {
        self.last_id = self.last_id.checked_add(1).unwrap_or(1);
        self.last_id
    }
}

fn complete(details: &mut Trap144, port: &PortInfo) {
    details.set_lidaddr(port.lid());
    details.set_capabilitymask(port.capability_mask());
    details.set_capabilitymask2(port.capability_mask2());
    details.set_other_local_changes(
        details.capability_mask2_change()
            | details.hierarchy_info_change()
            | details.sm_priority_change()
            | details.link_speed_enabled_change()
            | details.link_width_enabled_change()
            | details.node_description_change(),
    );
}

/// SubnetTimeOut is 4.096 µs times a power of two, so each step from 8 up doubles 1.048576 ms.
fn interval_ms(port: &PortInfo) -> u32 {
    let doubled = 1_u32 << port.subnet_time_out().get().saturating_sub(8).min(23);
    // A twentieth more rounds the 4.86 % up.
    (doubled + doubled.div_ceil(20)).max(MIN_INTERVAL_MS)
}

//! Traps 144 and 256, repeated until they are repressed.

use crate::{
    exchange::Instant,
    layout::copy,
    mad::{BASE_VERSION, MAD_SIZE, Method, MgmtClass},
    notice::{DETAILS_SIZE, Notice, Trap144, Trap256},
    smp::{CLASS_VERSION, PortInfo, SmpAttribute, SmpDirectedRoute, SmpLidRouted},
    types::{Lid, NodeType, NoticeType, PortState, Uint},
};

/// The least time between two traps, so that a small SubnetTimeOut cannot flood the manager.
const MIN_INTERVAL_MS: u32 = 100;

/// The traps that an end port owes its subnet manager: at most one of each kind.
///
/// They are sent only while the port is Active, and one at a time, SubnetTimeOut or 100 ms apart,
/// whichever is longer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Traps {
    change: Pending,
    bad_key: Pending,
    last_id: u32,
    sent_bad_key_last: bool,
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
            change: Pending::NONE,
            bad_key: Pending::NONE,
            last_id: 0,
            sent_bad_key_last: false,
            quiet_until: Instant(0),
        }
    }

    /// Raises trap 144, and returns its details, in which to flag what changed. A change to
    /// CapabilityMask needs no flag. The LID, the masks and OtherLocalChanges are written as it is sent.
    ///
    /// One that is waiting keeps its flags but takes a new id, so that the repress of the earlier
    /// news does not silence the later.
    pub fn local_change(&mut self) -> &mut Trap144 {
        self.change.id = self.next_id();
        Trap144::view_mut(&mut self.change.details)
    }

    /// Raises trap 256 for an SMP that came from `source`, after the hop rules have been applied.
    /// While one is waiting, later violations are not reported.
    pub fn bad_key(&mut self, source: Lid, offender: &[u8; MAD_SIZE]) {
        if self.bad_key.id != 0 {
            return;
        }
        self.bad_key.id = self.next_id();
        let details = Trap256::view_mut(&mut self.bad_key.details);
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

    /// Stops the trap that a TrapRepress names, and returns whether there was one. Check its M_Key first.
    pub fn repress(&mut self, smp: &SmpLidRouted) -> bool {
        // Linux takes the top half of an id for itself.
        let id = smp.transaction_id() as u32;
        let trap = match id == self.change.id {
            true => &mut self.change,
            false => &mut self.bad_key,
        };
        let is_named = id != 0 && id == trap.id && smp.attribute_id() == Notice::ID;
        if is_named {
            *trap = Pending::NONE;
        }
        is_named
    }

    /// When the next trap is due, if the port has one and may send it.
    pub fn wake_at(&self, port: &PortInfo) -> Option<Instant> {
        let may_send = port.port_state() == PortState::ACTIVE && port.master_smlid().is_unicast();
        (may_send && (self.change.id != 0 || self.bad_key.id != 0)).then_some(self.quiet_until)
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
        // They take turns, so that one that is never repressed cannot hide the other.
        self.sent_bad_key_last =
            self.change.id == 0 || self.bad_key.id != 0 && !self.sent_bad_key_last;
        let (trap, number, kind) = if self.sent_bad_key_last {
            (&self.bad_key, 256, NoticeType::SECURITY)
        } else {
            complete(Trap144::view_mut(&mut self.change.details), port);
            (&self.change, 144, NoticeType::INFO)
        };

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

//! A request, its answer, and the test of whether the two belong together.

use zerocopy::{FromBytes, Immutable, IntoBytes, transmute_mut, transmute_ref};

use crate::mad::{AttributeId, MAD_SIZE, Method, MgmtClass};
use crate::route::Route;
use crate::smp::{SmpAttribute, SmpDirectedRoute};
use crate::types::{Key, Lid, Status};

/// Where an SA MAD's record begins, and an SMP's attribute.
const SA_DATA: usize = 56;
const SMP_DATA: usize = 64;
const DATA_SIZE: usize = MAD_SIZE - SMP_DATA;

/// A MAD to send, and where to.
#[derive(Clone, PartialEq, Eq)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Request {
    pub(super) tag: u32,
    pub(super) timeout_ms: u32,
    destination: Lid,
    pub(super) mad: [u8; MAD_SIZE],
}

impl Request {
    pub(super) const EMPTY: Self = Self::new(0, Lid(0), [0; MAD_SIZE]);

    /// Any MAD whose reply is a single MAD, such as an SA Get. Its transaction id is replaced.
    ///
    /// The tag is the machine's own, and comes back with the answer.
    pub const fn new(tag: u32, destination: Lid, mad: [u8; MAD_SIZE]) -> Self {
        Self {
            mad,
            tag,
            timeout_ms: u32::MAX,
            destination,
        }
    }

    /// An SMP that reads an attribute. It is retried.
    pub fn get(tag: u32, route: &Route, attribute: AttributeId, modifier: u32, key: Key) -> Self {
        Self::new(
            tag,
            route.destination(),
            route.smp(Method::GET, attribute, modifier, key),
        )
    }

    /// An SMP that writes an attribute. It is sent once.
    pub fn set<A: SmpAttribute + IntoBytes + Immutable>(
        tag: u32,
        route: &Route,
        value: &A,
        modifier: u32,
        key: Key,
    ) -> Self {
        let mut request = Self::get(tag, route, A::ID, modifier, key);
        request.make_set(value.as_bytes());
        request
    }

    pub(crate) fn make_set(&mut self, value: &[u8]) {
        let smp = self.header_mut();
        smp.set_method(Method::SET);
        for (to, from) in smp.smp_data_mut().iter_mut().zip(value) {
            *to = *from;
        }
    }

    /// Gives up on each try after `millis`, if that is sooner than the exchange would.
    pub fn limit_timeout(&mut self, millis: u32) {
        self.timeout_ms = self.timeout_ms.min(millis);
    }

    /// The bytes to send.
    pub fn mad(&self) -> &[u8; MAD_SIZE] {
        &self.mad
    }

    /// The destination LID.
    pub fn destination(&self) -> Lid {
        self.destination
    }

    /// Whether it goes to QP0. Every other MAD goes to QP1.
    pub fn is_smp(&self) -> bool {
        is_smp(&self.mad)
    }

    /// How long its reply is awaited, once an exchange has handed it out.
    pub fn timeout_ms(&self) -> u32 {
        self.timeout_ms
    }

    /// The tag that it was made with.
    pub fn tag(&self) -> u32 {
        self.tag
    }

    pub(super) fn header_mut(&mut self) -> &mut SmpDirectedRoute {
        transmute_mut!(&mut self.mad)
    }

    /// Only a Get can be repeated without knowing what the first one did.
    pub(super) fn is_repeatable(&self) -> bool {
        header(&self.mad).method() == Method::GET
    }

    /// Linux replaces the upper half of a transaction id, so only the lower half is compared.
    pub(super) fn shares_transaction(&self, mad: &[u8; MAD_SIZE]) -> bool {
        let (ours, theirs) = (header(&self.mad), header(mad));
        ours.transaction_id() as u32 == theirs.transaction_id() as u32
            && ours.mgmt_class() == theirs.mgmt_class()
    }

    pub(super) fn is_answered_by(&self, mad: &[u8; MAD_SIZE]) -> bool {
        let (request, reply) = (header(&self.mad), header(mad));
        let method = match request.method() {
            Method::SET => Method::GET,
            other => other,
        };
        // Bit 31 of PortInfo's modifier is a flag of the sender's, which need not come back.
        let same_part = (request.attribute_modifier() ^ reply.attribute_modifier()) << 1 == 0;
        let hops = 1..usize::from(request.hop_count()).wrapping_add(1);
        let came_back = reply.d()
            && reply.hop_count() == request.hop_count()
            && reply.initial_path().get(hops.clone()) == request.initial_path().get(hops);
        self.shares_transaction(mad)
            && reply.r()
            && reply.method() == method
            && reply.base_version() == request.base_version()
            && reply.attribute_id() == request.attribute_id()
            && (same_part || !self.is_smp())
            && (came_back || request.mgmt_class() != MgmtClass::SUBN_DIRECTED_ROUTE)
    }
}

/// Shows no payload, since a request can hold keys.
impl core::fmt::Debug for Request {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let smp = header(&self.mad);
        f.debug_struct("Request")
            .field("tag", &self.tag)
            .field("destination", &self.destination)
            .field("method", &smp.method())
            .field("attribute", &smp.attribute_id())
            .finish_non_exhaustive()
    }
}

/// What became of a request.
#[derive(Clone, Copy)]
pub enum Answer<'a> {
    /// A reply with a good status.
    Reply(Reply<'a>),
    /// A reply with this status. A refused Set may have been applied in part.
    Refused(Status),
    /// No reply to any try. A Set may have been applied.
    Silence,
}

impl<'a> Answer<'a> {
    pub(super) fn of(mad: &'a [u8; MAD_SIZE]) -> Self {
        let mut bits = u16::from_be_bytes([mad[4], mad[5]]);
        if header(mad).mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE {
            bits &= 0x7fff; // The top bit is the direction.
        }
        match bits {
            0 => Self::Reply(Reply::new(mad)),
            _ => Self::Refused(Status::from_bits(bits)),
        }
    }
}

/// A reply that matches its request and has a good status.
#[derive(Clone, Copy)]
pub struct Reply<'a> {
    mad: &'a [u8; MAD_SIZE],
    data: &'a [u8; DATA_SIZE],
}

impl<'a> Reply<'a> {
    fn new(mad: &'a [u8; MAD_SIZE]) -> Self {
        let start = if is_smp(mad) { SMP_DATA } else { SA_DATA };
        let data = mad
            .get(start..)
            .and_then(<[u8]>::first_chunk)
            .unwrap_or(&[0; DATA_SIZE]);
        Self { mad, data }
    }

    /// The whole MAD.
    pub fn mad(self) -> &'a [u8; MAD_SIZE] {
        self.mad
    }

    /// The attribute or SA record, read as the type that was asked for.
    pub fn attribute<A: FromBytes>(self) -> A {
        const { assert!(size_of::<A>() <= DATA_SIZE) };
        match A::read_from_prefix(self.data) {
            Ok((attribute, _)) => attribute,
            Err(_) => A::new_zeroed(),
        }
    }
}

/// Every MAD begins with the fields that a directed-route SMP does, but for status and hops.
fn header(mad: &[u8; MAD_SIZE]) -> &SmpDirectedRoute {
    transmute_ref!(mad)
}

fn is_smp(mad: &[u8; MAD_SIZE]) -> bool {
    matches!(
        header(mad).mgmt_class(),
        MgmtClass::SUBN_LID_ROUTED | MgmtClass::SUBN_DIRECTED_ROUTE
    )
}

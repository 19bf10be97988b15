//! A request, and the test of whether a reply belongs to it.

use zerocopy::{transmute_mut, transmute_ref};

use super::Carriage;
use crate::mad::{AttributeId, MAD_SIZE, Method, MgmtClass};
use crate::route::Route;
use crate::smp::{Form, SmpAttribute, SmpDirectedRoute};
use crate::types::{Key, Lid};

/// How often a request that only reads is sent at most.
const TRIES: u8 = 3;

/// A MAD to send, and where to.
#[derive(Clone, PartialEq, Eq)]
#[repr(C)] // Small fields first, for shorter instructions.
pub struct Request {
    pub(super) tag: u32,
    pub(super) timeout_ms: u32,
    destination: Lid,
    most_tries: u8,
    /// The queue pair and service level that a redirect named.
    redirection: Option<(u32, u8)>,
    pub(super) mad: [u8; MAD_SIZE],
}

impl Request {
    pub(super) const EMPTY: Self = Self::new(0, Lid(0), [0; MAD_SIZE]);

    /// Any MAD that gets a reply, such as an SA Get. Its transaction id is replaced.
    ///
    /// The tag is the machine's own, and comes back with the answer.
    pub const fn new(tag: u32, destination: Lid, mad: [u8; MAD_SIZE]) -> Self {
        Self {
            mad,
            tag,
            timeout_ms: u32::MAX,
            destination,
            most_tries: TRIES,
            redirection: None,
        }
    }

    /// An SMP that reads an attribute, named by its [`ID`](SmpAttribute::ID). It is retried.
    #[inline(always)]
    pub fn get(
        tag: u32,
        route: &Route,
        attribute: impl Into<Form>,
        modifier: u32,
        key: Key,
    ) -> Self {
        let form = attribute.into();
        Self::get_by_id(tag, route, form.id(), form.modifier(modifier), key)
    }

    fn get_by_id(tag: u32, route: &Route, attribute: AttributeId, modifier: u32, key: Key) -> Self {
        Self::new(
            tag,
            route.destination(),
            route.smp(Method::GET, attribute, modifier, key),
        )
    }

    /// An SMP that writes an attribute. It is sent once.
    pub fn set<A: SmpAttribute>(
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

    /// Sends it at most `tries` times, if that is fewer than the exchange would. It is always sent
    /// once.
    pub fn limit_tries(&mut self, tries: u8) {
        self.most_tries = self.most_tries.min(tries);
    }

    /// Replaces the tag, so that one machine can pass on the requests of several. The machines of
    /// this crate keep their tags below 0x10000, which leaves the top 16 bits free for that.
    pub fn retag(&mut self, tag: u32) {
        self.tag = tag;
    }

    /// Sends it to the place that a [redirect](super::Answer::Redirected) named.
    pub fn redirect(&mut self, lid: Lid, queue_pair: u32, service_level: u8) {
        self.destination = lid;
        self.redirection = Some((queue_pair, service_level));
    }

    /// The queue pair and service level to send it to, if it was redirected.
    pub fn redirection(&self) -> Option<(u32, u8)> {
        self.redirection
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
        Carriage::of(self.class()).queue_pair == 0
    }

    /// Its management class.
    pub fn class(&self) -> MgmtClass {
        header(&self.mad).mgmt_class()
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

    /// Only a request that reads can be repeated without knowing what the first one did.
    pub(super) fn may_follow(&self, tries: u8) -> bool {
        tries < self.most_tries && header(&self.mad).method().only_reads(self.class())
    }

    /// Whether both take the same route, which is all that an exchange knows of a node.
    pub(super) fn shares_node(&self, other: &Self) -> bool {
        self.destination == other.destination && hops(&self.mad) == hops(&other.mad)
    }

    /// Linux replaces the upper half of a transaction id, so only the lower half is compared.
    pub(super) fn shares_transaction(&self, mad: &[u8; MAD_SIZE]) -> bool {
        let (ours, theirs) = (header(&self.mad), header(mad));
        ours.transaction_id() as u32 == theirs.transaction_id() as u32
            && ours.mgmt_class() == theirs.mgmt_class()
    }

    pub(super) fn is_answered_by(&self, mad: &[u8; MAD_SIZE]) -> bool {
        let (request, reply) = (header(&self.mad), header(mad));
        // Bit 31 of PortInfo's modifier is a flag of the sender's, which need not come back.
        let same_part = (request.attribute_modifier() ^ reply.attribute_modifier()) << 1 == 0;
        // Most responses have their request's method, and from libibmad so has GetTraceTable's.
        let is_mirrored = reply.method() == request.method() && request.method() != Method::SET;
        let came_back = reply.d() && hops(mad) == hops(&self.mad);
        self.shares_transaction(mad)
            && reply.r()
            && (is_mirrored || Some(reply.method()) == request.method().response(self.class()))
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

/// Every MAD begins with the fields that a directed-route SMP does, but for status and hops.
pub(super) fn header(mad: &[u8; MAD_SIZE]) -> &SmpDirectedRoute {
    transmute_ref!(mad)
}

/// The directed part of a MAD's route. `None` if its hop count is impossible.
fn hops(mad: &[u8; MAD_SIZE]) -> Option<&[u8]> {
    let smp = header(mad);
    let count = match smp.mgmt_class() {
        MgmtClass::SUBN_DIRECTED_ROUTE => smp.hop_count(),
        _ => 0,
    };
    let [_unused, hops @ ..] = smp.initial_path();
    hops.get(..count.into())
}

//! Building and decoding a MAD.

use core::{ffi::c_int, mem::MaybeUninit};

use mad_core::{
    Mad, decode,
    exchange::{Carriage, Request},
    layout::LayoutInfo,
    mad::{MAD_SIZE, MadHeader, Method},
    route::Route,
    types::{Key, Lid, Status},
};

use super::{codes::*, fields::*, memory::*};

/// The length of a MAD.
pub const MADC_MAD_SIZE: usize = 256;
/// The most hops in a directed route.
pub const MADC_MAX_HOPS: usize = 63;

/// The way to a node. All zeros is the local node.
#[repr(C)]
pub struct madc_route {
    /// The M_Key for SMPs, or 0.
    pub m_key: u64,
    /// The LID to go to first, or 0 to start at the local port. Only an SMP can do without one.
    pub lid: u16,
    /// The local port's LID, or 0. Hops after a LID need it, and so does reading the peer of a port
    /// that is reached by LID.
    pub source_lid: u16,
    /// The number of hops from there.
    pub hop_count: u8,
    /// The port that each hop leaves by.
    pub hops: [u8; MADC_MAX_HOPS],
}

impl madc_route {
    pub(super) fn route(&self) -> Coded<Route> {
        let start = match Lid(self.lid) {
            Lid(0) => Route::LOCAL,
            lid if lid.is_unicast() => Route::Lid(lid),
            _ => return Err(MADC_E_RANGE),
        };
        let hops = self.hops.get(..self.hop_count.into()).ok_or(MADC_E_RANGE)?;
        let then = |route: Route, &port| route.then(port, Lid(self.source_lid));
        hops.iter().try_fold(start, then).ok_or(MADC_E_RANGE)
    }
}

/// A MAD to send, and where to.
#[repr(C)]
pub struct madc_packet {
    /// Its bytes.
    pub mad: [u8; MADC_MAD_SIZE],
    /// 0 for an SMP, and otherwise 1 unless an agent has redirected it.
    pub queue_pair: u32,
    /// How long a task awaits its reply. Linux hands over a reply only within the timeout that the
    /// request was sent with. It is 0 for any packet that is not a task's.
    pub timeout_ms: u32,
    /// The destination: 0xFFFF for a directed route.
    pub lid: u16,
    /// Its service level.
    pub service_level: u8,
    /// For an agent's trap, the port to send it by. Otherwise 0.
    pub port: u8,
}

impl madc_packet {
    pub(super) fn of(request: &Request, timeout_ms: u32) -> Self {
        let usual = (Carriage::of(request.class()).queue_pair.into(), 0);
        let (queue_pair, service_level) = request.redirection().unwrap_or(usual);
        Self {
            mad: *request.mad(),
            queue_pair,
            timeout_ms,
            lid: request.destination().0,
            service_level,
            port: 0,
        }
    }
}

/// What a MAD holds, and where.
#[repr(C)]
pub struct madc_contents {
    /// The id of its layout, or MADC_E_UNKNOWN if it has none. The two forms of
    /// PortExtendedSpeedsCounters cannot be told apart, so they have none.
    pub layout: c_int,
    /// Where it starts in the MAD, in bytes.
    pub offset: usize,
    /// Its length in bytes.
    pub length: usize,
    /// The MAD's status, without a directed route's direction bit.
    pub status: u16,
}

fn build_get(
    layout: &LayoutInfo,
    route: &madc_route,
    selector: u32,
    id: u64,
) -> Coded<madc_packet> {
    let request = layout.request(&route.route()?, selector, Key(route.m_key));
    let mut packet = madc_packet::of(&request.map_err(|_| MADC_E_RANGE)?, 0);
    MadHeader::of_mut(&mut packet.mad).set_transaction_id(id);
    Ok(packet)
}

/// Builds a Get of an attribute. `selector` is the port in an attribute that has a PortSelect, as
/// counters do, and otherwise the AttributeModifier.
#[unsafe(no_mangle)]
pub extern "C" fn madc_build_get(
    layout: c_int,
    route: Option<&madc_route>,
    selector: u32,
    transaction_id: u64,
    packet: Option<&mut MaybeUninit<madc_packet>>,
) -> c_int {
    code(|| {
        let (route, packet) = (given(route)?, given(packet)?);
        packet.write(build_get(
            layout_of(layout)?,
            route,
            selector,
            transaction_id,
        )?);
        Ok(MADC_OK)
    })
}

/// Builds a Set in the same way, from exactly the attribute's bytes. `selector` replaces their
/// PortSelect. Nothing guards such a Set: to change a port, use madc_control_start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_build_set(
    layout: c_int,
    route: Option<&madc_route>,
    selector: u32,
    transaction_id: u64,
    data: *const u8,
    length: usize,
    packet: Option<&mut MaybeUninit<madc_packet>>,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (route, data, packet) = (
            given(route)?,
            unsafe { items(data, length) }?,
            given(packet)?,
        );
        let layout = layout_of(layout)?;
        let mut set = build_get(layout, route, selector, transaction_id)?;
        let header = MadHeader::of_mut(&mut set.mad);
        header.set_method(Method::SET);
        let start = Carriage::of(header.mgmt_class()).data_offset.into();
        let place = set.mad.get_mut(start..).unwrap_or_default();
        copy(place, exactly(data, layout.size())?.iter().copied());
        if let Some(port) = layout.field("PortSelect") {
            (port.write(place, selector.into())).map_err(|_| MADC_E_RANGE)?;
        }
        packet.write(set);
        Ok(MADC_OK)
    })
}

/// Turns a request into its response, with this status and the same data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_respond(mad: *mut u8, length: usize, status: u16) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let header = MadHeader::of_mut(unsafe { one_mad(mad, length) }?);
        (header.respond(Status::from_bits(status))).map_err(|_| MADC_E_RANGE)?;
        Ok(MADC_OK)
    })
}

/// # Safety
/// As for [`items_mut`].
pub(super) unsafe fn one_mad<'a>(start: *mut u8, length: usize) -> Coded<&'a mut [u8; MAD_SIZE]> {
    // SAFETY: the caller vouches for it.
    let bytes = unsafe { items_mut(start, length) }?;
    bytes.first_chunk_mut().ok_or(MADC_E_SHORT)
}

/// Checks a MAD at its true length, and finds its attribute. `index` is 0 unless it chooses among the
/// records of an SA table; past the last, the result is MADC_E_ABSENT.
///
/// With MADC_E_REFUSED, `contents` has the status and a length of 0. The headers are layouts too, at
/// offset 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_decode(
    mad: *const u8,
    length: usize,
    index: usize,
    contents: Option<&mut MaybeUninit<madc_contents>>,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract.
        let (bytes, contents) = (unsafe { items(mad, length) }?, given(contents)?);
        let mad = decode(bytes).map_err(|error| match error {
            mad_core::DecodeError::TooShort { .. } => MADC_E_SHORT,
            _ => MADC_E_MALFORMED,
        })?;
        let header = MadHeader::view(bytes.first_chunk().ok_or(MADC_E_SHORT)?);
        let (layout, data) = match mad {
            _ if header.is_refusal() => (None, bytes.get(..0).unwrap_or(bytes)),
            Mad::Sa(message) => {
                let record = message.records().nth(index).ok_or(MADC_E_ABSENT)?;
                (record.layout(), record.bytes())
            }
            _ if index != 0 => return Err(MADC_E_ABSENT),
            Mad::LidRouted(_, data) | Mad::DirectedRoute(_, data) => (data.layout(), data.bytes()),
            Mad::Perf(_, data) => (data.layout(), data.bytes()),
            Mad::Other(..) => {
                let start = Carriage::of(header.mgmt_class()).data_offset.into();
                (None, bytes.get(start..).ok_or(MADC_E_SHORT)?)
            }
            _ => return Err(MADC_E_MALFORMED),
        };
        contents.write(madc_contents {
            layout: code(|| id_of(layout)),
            offset: data.as_ptr().addr().wrapping_sub(bytes.as_ptr().addr()),
            length: data.len(),
            status: header.status().into_bits(),
        });
        match header.is_refusal() {
            true => Err(MADC_E_REFUSED),
            false => Ok(MADC_OK),
        }
    })
}

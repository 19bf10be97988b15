//! The performance management agent.

use core::ffi::{c_int, c_void};

use mad_core::{
    agent::{Clearings, Meter, PerfAgent, Source, UNSUPPORTED},
    perf::{AnyCounter, PmHeader},
    sa::ClassPortInfo,
    types::{Lid, Status},
};

use super::{agent::code_of, board::result_of, codec::one_mad, codes::*, ids, memory::*};

/// What a performance agent keeps for one port. It starts as all zeros.
#[repr(C)]
pub struct madc_clearings {
    opaque: [u64; 50],
}

const _: () = assert!(size_of::<madc_clearings>() == size_of::<Clearings>());

/// The counters behind a performance agent. Its callbacks must not call that agent, or touch its storage.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct madc_meter {
    /// The first argument of each callback.
    pub context: *mut c_void,
    /// Writes a port's total of a MADC_COUNT_* since power-on and returns MADC_OK, or returns
    /// MADC_E_ABSENT if the hardware does not count it. The agent does the clearing and the saturating.
    pub total: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            port: u8,
            counter: c_int,
            total: *mut u64,
        ) -> c_int,
    >,
    /// Optional: answers a Get or a Set of another attribute, by changing the data of the 256 bytes
    /// of `mad`, and returns its status. `port` is the one that it came in by.
    pub other: Option<unsafe extern "C" fn(context: *mut c_void, port: u8, mad: *mut u8) -> u16>,
    /// Bits to add to ClassPortInfo's CapabilityMask, for what `other` answers.
    pub capability_mask: u16,
    /// Not 0 for a switch, which answers for any port and for all at once. Any other node answers for
    /// the port that a request came in by.
    pub is_switch: u8,
}

/// A copy of a meter whose callbacks are safe to call.
struct Registers(madc_meter);

impl Meter for Registers {
    fn total(&mut self, port: u8, counter: AnyCounter) -> Option<u64> {
        let (id, _) = ids::counters().find(|&(_, each)| each == counter)?;
        let mut total = 0;
        // SAFETY: the header's contract covers the callback, and `total` is ours to lend.
        let result = unsafe { self.0.total?(self.0.context, port, id, &raw mut total) };
        (result == MADC_OK).then_some(total)
    }

    fn describe(&self, info: &mut ClassPortInfo) {
        info.set_capability_mask(info.capability_mask() | self.0.capability_mask);
    }

    fn other(&mut self, port: u8, mad: &mut PmHeader) -> Result<(), Status> {
        let callback = self.0.other.ok_or(UNSUPPORTED)?;
        // SAFETY: the header's contract covers the callback, and any 256 bytes are a `PmHeader`.
        result_of(unsafe { callback(self.0.context, port, mad.as_mut_bytes().as_mut_ptr()) })
    }
}

/// Acts on a MAD that came to queue pair 1 by `port`, and returns MADC_REPLY, MADC_PASS_ON or
/// MADC_SILENCE. `ports` has an element for each of the node's 1 to 254 ports.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn madc_perf_agent_receive(
    ports: *mut madc_clearings,
    port_count: usize,
    meter: *const madc_meter,
    port: u8,
    mad: *mut u8,
    length: usize,
) -> c_int {
    code(|| {
        // SAFETY: the header's contract. `Clearings` is transparent over as many `u64`s.
        let (ports, meter, mad) = unsafe {
            let ports = items_mut(ports.cast::<Clearings>(), port_count)?;
            (ports, *given(meter.as_ref())?, one_mad(mad, length)?)
        };
        given(meter.total)?;
        let mut agent = match (port_count, meter.is_switch) {
            (1..=254, 0) if (1..=port_count).contains(&port.into()) => PerfAgent::new(ports),
            (1..=254, 1..) => PerfAgent::for_switch(ports),
            _ => return Err(MADC_E_RANGE),
        };
        // The reply goes to the request's source, which the caller knows.
        let source = Source { port, lid: Lid(0) };
        Ok(code_of(agent.receive(source, mad, &mut Registers(meter))))
    })
}

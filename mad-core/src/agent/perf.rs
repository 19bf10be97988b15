//! The performance management agent.

use core::borrow::BorrowMut;

use super::{INVALID, Source, UNSUPPORTED, Verdict, node::index};
use crate::{
    mad::{BASE_VERSION, MAD_SIZE, MadHeader, Method, MgmtClass},
    perf::{
        ALL_PORTS, AnyCounter, CLASS_VERSION, COUNT_FIELDS, Capabilities, Counter, PerfAttribute,
        PmHeader, PortCounters, PortCountersExtended, Traffic, id,
    },
    sa::ClassPortInfo,
    types::{Status, StatusCode, Uint},
};

/// The counters behind a [`PerfAgent`]. Ports are numbered from 1.
pub trait Meter {
    /// A port's total since power-on, in 64 bits, or `None` if the hardware does not count it. The
    /// agent does the clearing and the saturating. A total that falls is taken to have begun again at 0.
    ///
    /// PortXmitWait, QP1Dropped, the unicast and multicast counts, and each attribute of details are
    /// offered if port 1 has them. Any other count that is missing shows as 0.
    fn total(&mut self, port: u8, counter: AnyCounter) -> Option<u64>;

    /// Changes the ClassPortInfo that the agent has filled in: to announce what
    /// [`other`](Self::other) answers, say.
    fn describe(&self, info: &mut ClassPortInfo) {
        let _ = info;
    }

    /// Answers a Get or a Set of an attribute that the agent does not know, such as the counts of
    /// error correction, by changing the MAD's data. `port` is the one that it came in by.
    ///
    /// # Errors
    /// The status of a refusal, such as [`INVALID`].
    fn other(&mut self, port: u8, mad: &mut PmHeader) -> Result<(), Status> {
        let _ = (port, mad);
        Err(UNSUPPORTED)
    }
}

/// Storage for one port: the meter's total when each count of each attribute was last cleared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Clearings([u64; COUNT_FIELDS.len()]);

impl Clearings {
    /// Nothing has been cleared. It is all zeros, so in a static it takes no flash.
    pub const NONE: Self = Self([0; COUNT_FIELDS.len()]);
}

/// A node's performance management agent. `S` is an array, slice or vector with one [`Clearings`] for
/// each port.
///
/// It answers ClassPortInfo, PortCounters, PortCountersExtended with the 64-bit error counts, and the
/// two attributes of details if the [`Meter`] has any of theirs. A narrow count stops at all ones. A Set
/// clears what it selects in that attribute alone, so clearing narrow counts spares the wide ones.
///
/// ```
/// use mad_core::agent::{Clearings, Meter, PerfAgent, Source, Verdict};
/// use mad_core::perf::{AnyCounter, Counter, PmHeader, PortCounters};
/// use mad_core::{decode_as, types::Lid};
///
/// struct Noisy;
///
/// impl Meter for Noisy {
///     fn total(&mut self, _port: u8, counter: AnyCounter) -> Option<u64> {
///         (counter == Counter::SymbolErrors.into()).then_some(70_000)
///     }
/// }
///
/// let mut agent = PerfAgent::new([Clearings::NONE]);
/// let mut mad = PmHeader::get::<PortCounters>(7, 1);
/// let source = Source { port: 1, lid: Lid(9) };
/// assert_eq!(agent.receive(source, mad.as_mut_bytes(), &mut Noisy), Verdict::Reply(Lid(9)));
/// assert_eq!(decode_as::<PortCounters>(mad.as_bytes())?.symbol_error_counter(), 65_535);
/// # Ok::<(), mad_core::DecodeError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerfAgent<S> {
    ports: S,
    is_switch: bool,
}

impl<S: BorrowMut<[Clearings]>> PerfAgent<S> {
    /// The agent of an adapter or router, which answers for the port that a request came in by.
    pub const fn new(ports: S) -> Self {
        Self {
            ports,
            is_switch: false,
        }
    }

    /// The agent of a switch, which answers for any external port, and for [all](ALL_PORTS) at once.
    pub const fn for_switch(ports: S) -> Self {
        Self {
            ports,
            is_switch: true,
        }
    }

    /// Acts on a MAD that came to queue pair 1, and turns it into its response if it gets one. A
    /// response, or a MAD of another class, is [passed on](Verdict::PassOn).
    ///
    /// The transport must have checked the packet's LID, P_Key and Q_Key.
    pub fn receive(
        &mut self,
        source: Source,
        mad: &mut [u8; MAD_SIZE],
        meter: &mut dyn Meter,
    ) -> Verdict {
        let mad = PmHeader::view_mut(mad);
        if mad.mgmt_class() != MgmtClass::PERF || mad.r() {
            return Verdict::PassOn;
        }
        let status = self.serve(source.port, mad, meter).err();
        match MadHeader::of_mut(mad.as_mut_bytes()).respond(status.unwrap_or(Status::OK)) {
            Ok(()) => Verdict::Reply(source.lid),
            Err(_) => Verdict::Silence,
        }
    }

    fn serve(
        &mut self,
        arrival: u8,
        mad: &mut PmHeader,
        meter: &mut dyn Meter,
    ) -> Result<(), Status> {
        if (mad.base_version(), mad.class_version()) != (BASE_VERSION, CLASS_VERSION) {
            return Err(Status::from_code(StatusCode::BAD_VERSION));
        }
        if !matches!(mad.method(), Method::GET | Method::SET) {
            return Err(Status::from_code(StatusCode::METHOD_UNSUPPORTED));
        }
        let id = mad.attribute_id();
        let is_known = match id {
            // A Set would ask for traps, and this class has none.
            id::CLASS_PORT_INFO => mad.method() == Method::GET,
            id::PORT_COUNTERS | id::PORT_COUNTERS_EXTENDED => true,
            _ => (COUNT_FIELDS.iter())
                .any(|field| field.attribute == id && meter.total(1, field.counter).is_some()),
        };
        if !is_known {
            return meter.other(arrival, mad);
        }
        if mad.attribute_modifier() != 0 {
            return Err(INVALID);
        }
        if id == id::CLASS_PORT_INFO {
            mad.data_mut().fill(0);
            self.describe(PerfAttribute::of_mut(mad.data_mut()), meter);
            return Ok(());
        }
        self.count(arrival, mad, meter).ok_or(INVALID)
    }

    fn describe(&self, info: &mut ClassPortInfo, meter: &mut dyn Meter) {
        /// 4.096 µs times two to this power is 1.07 s.
        const RESPONSE_TIME: Uint<5> = Uint::truncate(18);
        let mut has = |counter: AnyCounter| meter.total(1, counter).is_some();
        let has_unicast = has(Traffic::UnicastTransmitPackets.into());
        let offered = Capabilities::new()
            .with_all_ports(self.is_switch)
            .with_extended(has_unicast)
            .with_extended_totals_only(!has_unicast)
            .with_xmit_wait(has(Counter::TransmitWait.into()))
            .with_qp1_dropped(has(Counter::Qp1Dropped.into()))
            .with_wide_errors(true);
        info.set_base_version(BASE_VERSION);
        info.set_class_version(CLASS_VERSION);
        info.set_capability_mask(offered.into_bits() as u16);
        info.set_capability_mask2(Uint::truncate(offered.into_bits() >> 16));
        info.set_resp_time_value(RESPONSE_TIME);
        meter.describe(info);
    }

    /// Clears what a Set selects, and writes the counts. `None` if the port cannot be asked about.
    fn count(&mut self, arrival: u8, mad: &mut PmHeader, meter: &mut dyn Meter) -> Option<()> {
        let (id, selected) = (mad.attribute_id(), selection(mad));
        let data = mad.data_mut();
        let all = self.ports.borrow_mut();
        let (first, ports) = match PortCounters::of(data).port_select() {
            ALL_PORTS => (1, self.is_switch.then_some(all)?),
            port if self.is_switch || port == arrival => {
                (port, core::slice::from_mut(all.get_mut(index(port))?))
            }
            _ => return None,
        };
        // What follows PortSelect and CounterSelect is all counts, or CounterSelect2.
        data[4..].fill(0);
        for (slot, field) in COUNT_FIELDS.iter().enumerate() {
            if field.attribute != id {
                continue;
            }
            let mut sum = 0_u64;
            for (number, port) in (first..ALL_PORTS).zip(&mut *ports) {
                let total = meter.total(number, field.counter).unwrap_or(0);
                let cleared_at = port.0.get_mut(slot)?;
                if selected.wrapping_shr(field.select.into()) & 1 != 0 {
                    *cleared_at = total;
                } else if total < *cleared_at {
                    *cleared_at = 0;
                }
                sum = sum.saturating_add(total.wrapping_sub(*cleared_at));
            }
            field.write(data, sum);
        }
        Some(())
    }
}

/// What a request clears: CounterSelect, and above it CounterSelect2.
fn selection(mad: &PmHeader) -> u32 {
    let counters = PortCounters::of(mad.data());
    let second = match (mad.method(), mad.attribute_id()) {
        (Method::GET, _) => return 0,
        (_, id::PORT_COUNTERS) => counters.counter_select2().into(),
        (_, id::PORT_COUNTERS_EXTENDED) => PortCountersExtended::of(mad.data()).counter_select2(),
        _ => 0,
    };
    second << 16 | u32::from(counters.counter_select())
}

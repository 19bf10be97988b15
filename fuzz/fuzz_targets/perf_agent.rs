//! The performance agent and the decoders of its class, under any MADs and totals: it answers only
//! requests, and each count that it shows is what was counted since a Set last selected it. That is
//! worked out here from the layouts' descriptors and the order of their fields.

#![no_main]

#[path = "../../tests/tests/agent/meter.rs"]
mod meter;

use std::collections::BTreeMap;

use libfuzzer_sys::arbitrary::Unstructured;
use mad_core::{
    agent::{Clearings, Meter, PerfAgent, Source, Verdict},
    decode,
    perf::*,
    smp::PortInfoExtended,
    types::{Lid, Status},
};
use meter::Totals;

const PORTS: u8 = 3;
const SOURCE: Source = Source {
    port: 2,
    lid: Lid(9),
};

struct Node {
    agent: PerfAgent<[Clearings; PORTS as usize]>,
    is_switch: bool,
    totals: Totals,
    /// The total when a port's count was last cleared in an attribute.
    cleared_at: BTreeMap<(u8, u16, AnyCounter), u64>,
}

impl Node {
    fn send(&mut self, request: PmHeader) {
        let (mut reply, before) = (request, self.agent.clone());
        let verdict = (self.agent).receive(SOURCE, reply.as_mut_bytes(), &mut self.totals);
        let [base, class, version, method, ..] = *request.as_bytes();
        let is_good = [base, class, version] == [1, 4, 1] && matches!(method, 1 | 2);
        if verdict != Verdict::Reply(SOURCE.lid) {
            return assert!(!is_good && reply == request && self.agent == before);
        }
        assert!(class == 4 && method < 0x80 && reply.r());
        assert_eq!(reply.as_bytes()[8..24], request.as_bytes()[8..24]);
        if reply.status() != Status::OK {
            return assert_eq!(self.agent, before);
        }
        assert!(is_good && decode(reply.as_bytes()).is_ok());
        self.check_counts(&request, &reply);
    }

    fn check_counts(&mut self, request: &PmHeader, reply: &PmHeader) {
        let layout = reply.attribute().layout().unwrap();
        let asked = |name| Some(layout.field(name)?.read(request.data())? as u64);
        let Some(port) = asked("PortSelect") else {
            return assert_eq!(layout.name(), "ClassPortInfo");
        };
        let (port, id) = (port as u8, request.attribute_id().0);
        assert!(self.is_switch || port == SOURCE.port);
        let selects = [asked("CounterSelect"), asked("CounterSelect2")];
        let mut next_bit = [0, 0];
        for row in layout.rows() {
            let Some(counter) = AnyCounter::all().find(|counter| counter.name() == row.name())
            else {
                continue;
            };
            let (mask, bit) = match (id, row.name(), counter) {
                (0x12, "PortXmitWait", _) => (1, 0),
                (0x12, "QP1Dropped", _) => (1, 1),
                _ => {
                    let mask = usize::from(id == 0x1d && matches!(counter, AnyCounter::Health(_)));
                    next_bit[mask] += 1;
                    (mask, next_bit[mask] - 1)
                }
            };
            let is_cleared = request.as_bytes()[3] == 2 && selects[mask].unwrap() >> bit & 1 != 0;
            let mut sum = 0;
            for port in (1..=PORTS).filter(|&each| port == each || port == ALL_PORTS) {
                let total = self.totals.total(port, counter).unwrap_or(0);
                let cleared_at = self.cleared_at.entry((port, id, counter)).or_default();
                if is_cleared {
                    *cleared_at = total;
                }
                sum += u128::from(total - *cleared_at);
            }
            let expected = sum.min((1 << row.width()) - 1);
            assert_eq!(row.read(reply.data()), Some(expected), "{counter:?}");
        }
    }
}

/// Each decoder gives the MAD's own bytes, and `Counts` the values that the descriptors read.
fn check_decoders(mad: &PmHeader, offered: Capabilities, port: &PortInfoExtended) {
    let attributes = [Some(mad.attribute()), mad.fec_counts(offered, Some(port))];
    for attribute in attributes.into_iter().flatten() {
        assert!(mad.data().starts_with(attribute.bytes()));
        let mut counts = Counts::UNKNOWN;
        counts.take(attribute, offered);
        for (counter, value) in AnyCounter::all().filter_map(|each| Some((each, counts.get(each)?)))
        {
            let field = attribute.layout().unwrap().field(counter.name()).unwrap();
            assert_eq!(field.read(mad.data()), Some(value.into()));
            let is_full = u128::from(value) == (1 << field.width()) - 1;
            assert_eq!(counts.is_saturated(counter), is_full);
        }
    }
}

fn run(input: &mut Unstructured) -> libfuzzer_sys::arbitrary::Result<()> {
    let (is_switch, lacking): (bool, u32) = input.arbitrary()?;
    let mut node = Node {
        agent: [PerfAgent::new, PerfAgent::for_switch][usize::from(is_switch)](
            [Clearings::NONE; _],
        ),
        is_switch,
        totals: Totals::default(),
        cleared_at: BTreeMap::new(),
    };
    let lacks = AnyCounter::all()
        .enumerate()
        .filter(|(n, _)| lacking >> n & 1 != 0);
    node.totals.lacks = lacks.map(|(_, counter)| counter).collect();
    while !input.is_empty() {
        let [step, which, size]: [u8; 3] = input.arbitrary()?;
        if step & 3 == 0 {
            let counter = AnyCounter::all().cycle().nth(which.into()).unwrap();
            let port = 1 + step / 4 % PORTS;
            let total = node.totals.total(port, counter).unwrap_or(0);
            (node.totals).set(port, counter, total.saturating_add(1 << (size % 64)));
            continue;
        }
        let mut mad = PmHeader::get::<PortCounters>(7, size);
        let bytes = mad.as_mut_bytes();
        (bytes[3], bytes[17]) = (1 + (step & 1), which % 0x40);
        for _ in 0..step >> 4 {
            let [offset, byte]: [u8; 2] = input.arbitrary()?;
            bytes[usize::from(offset)] = byte;
        }
        let mut port = PortInfoExtended::new();
        port.set_capability_mask(which.into());
        port.set_fec_mode_active((size % 8).into());
        check_decoders(&mad, Capabilities::from_bits(lacking), &port);
        node.send(mad);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = run(&mut Unstructured::new(input));
});

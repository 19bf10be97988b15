//! The performance agent: read and cleared by Debian's tools and by ibps, and request by request.

use ibps_tests::ibsim::{field, ibps_binary};
use mad_core::{
    agent::{Clearings, Meter, PerfAgent, Source, Verdict},
    decode_as,
    exchange::{Exchange, Instant, Slot},
    perf::*,
    sa::ClassPortInfo,
    smp::PortInfoExtended,
    types::{Lid, Status},
};

use crate::{meter::Totals, subnet::Subnet};

/// The last three counts of PortCountersExtended. ibsim 0.10's library hands a program only the first
/// 224 bytes of a MAD, or 232 with the older umad header, and the rest is whatever its heap held.
const CUT_OFF: [Counter; 3] = [
    Counter::Vl15Dropped,
    Counter::TransmitWait,
    Counter::Qp1Dropped,
];

/// A total that no other count has, and that fits the narrowest field.
fn total(counter: AnyCounter) -> u64 {
    AnyCounter::all()
        .position(|other| other == counter)
        .unwrap() as u64
        + 1
}

/// A subnet whose `target` has every count at its [`total`], and that port's LID.
fn counting() -> (Subnet, String) {
    let subnet = Subnet::configured();
    for counter in AnyCounter::all() {
        (subnet.fabric().node("target").totals).set(1, counter, total(counter));
    }
    let lid = subnet.lid("target", 1);
    (subnet, lid)
}

/// The counts that perfquery prints and that reached it, in its order.
fn shown(text: &str) -> Vec<(AnyCounter, u64)> {
    let count = |line: &str| {
        let (name, value) = line.split_once(':')?;
        let name = name.replace("MalformedPkt", "MalformedPacket");
        let counter = AnyCounter::all().find(|counter| counter.name() == name)?;
        let is_cut_off = text.contains("extended") && CUT_OFF.map(Into::into).contains(&counter);
        (!is_cut_off).then(|| (counter, value.trim_matches('.').parse().unwrap()))
    };
    text.lines().filter_map(count).collect()
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn perfquery_reads_every_count_of_each_attribute() {
    let (subnet, lid) = counting();
    for (option, fields) in [("", 18), ("-x", 19), ("-E", 6), ("-D", 4)] {
        let counts = shown(&subnet.ok("perfquery", &format!("{option} {lid} 1")));
        assert_eq!(counts.len(), fields, "{option}: {counts:?}");
        for (mut counter, value) in counts {
            // libibmad reads the narrow QP1Dropped from VL15Dropped's place.
            if option.is_empty() && counter == Counter::Qp1Dropped.into() {
                counter = Counter::Vl15Dropped.into();
            }
            assert_eq!(value, total(counter), "{option} {counter:?}");
        }
    }
    assert_ne!(subnet.run("perfquery", &format!("{lid} 2")).code, Some(0));
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn perfquery_sees_narrow_counts_stop_and_clears_only_what_it_selects() {
    let (subnet, lid) = counting();
    let set = |total| (subnet.fabric().node("target").totals).set(1, Counter::SymbolErrors, total);
    let query = |option: &str| subnet.ok("perfquery", &format!("{option} {lid} 1"));
    let symbols =
        || ["", "-x"].map(|option| field(&query(option), "SymbolErrorCounter").to_owned());
    set(5_000_000_000);
    assert_eq!(symbols(), ["65535", "5000000000"]);

    // Bit n of the mask clears the nth count that it prints.
    for bit in 0..16 {
        subnet.ok("perfquery", &format!("-R {lid} 1 {:#x}", 1 << bit));
        let mut counts = shown(&query(""));
        counts.retain(|&(counter, _)| counter != Counter::Qp1Dropped.into());
        let zeros: Vec<_> = counts.iter().map(|&(_, value)| value == 0).collect();
        assert_eq!(zeros, (0..17).map(|n| n <= bit).collect::<Vec<_>>());
    }
    set(5_000_000_007);
    assert_eq!(symbols(), ["7", "5000000007"]);
    for option in ["-x", "-E", "-D"] {
        query(&format!("-R {option}"));
        assert!(shown(&query(option)).iter().all(|count| count.1 == 0));
    }
    assert_eq!(symbols(), ["7", "0"]);
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn ibqueryerrors_finds_and_clears_errors_at_a_switch_and_an_adapter() {
    let subnet = Subnet::configured();
    let switch = {
        let mut fabric = subnet.fabric();
        fabric.switch.totals.set(3, Counter::SymbolErrors, 70_001);
        fabric.switch.totals.set(5, Counter::SymbolErrors, 9);
        fabric.node("target").totals.set(2, Counter::LinkDowned, 12);
        fabric.switch.lid()
    };
    let sum = subnet.ok("perfquery", &format!("-x -a {switch}"));
    assert_eq!(field(&sum, "SymbolErrorCounter"), "70010");

    let options = format!(
        "--skip-sl --suppress {}",
        CUT_OFF.map(Counter::name).join(",")
    );
    let found = subnet.run("ibqueryerrors", &format!("{options} -k")).stdout;
    for words in [
        "port 3: [SymbolErrorCounter == 70001",
        "port 5: [SymbolErrorCounter == 9",
        "port 2: [LinkDownedCounter == 12",
    ] {
        assert!(found.contains(words), "{words} in {found}");
    }
    let after = subnet.ok("ibqueryerrors", &options);
    assert!(after.contains("0 ports have errors"), "{after}");
}

#[test]
#[cfg_attr(not(feature = "tools"), ignore = "needs OpenSM")]
fn ibps_reads_it_and_clears_its_errors_alone() {
    let (subnet, lid) = counting();
    // ibps reads VL15Dropped whole, and the other two only where they are offered.
    let lacks: Vec<_> = CUT_OFF[1..].iter().map(|&counter| counter.into()).collect();
    subnet.fabric().switch.totals.lacks.clone_from(&lacks);
    for node in &mut subnet.fabric().nodes {
        node.totals.lacks.clone_from(&lacks);
    }
    let ibps = |words: &str| subnet.ok(ibps_binary(), words);
    let document = ibps(&format!("{lid} 1 counters --json"));
    for &counter in Counter::ALL {
        let member = match lacks.contains(&counter.into()) {
            true => format!(r#""{}":null"#, counter.name()),
            false => format!(r#""{}":{}"#, counter.name(), total(counter.into())),
        };
        let mut members = document.split(['{', ',', '}']);
        assert!(members.any(|each| each == member), "{member} in {document}");
    }
    assert!(ibps("discover --counters").contains("target"));

    assert!(ibps(&format!("{lid} 1 counters clear")).contains("Cleared"));
    assert_eq!(ibps("discover --counters"), "");
    for option in ["", "-x", "-E", "-D"] {
        for (counter, value) in shown(&subnet.ok("perfquery", &format!("{option} {lid} 1"))) {
            let is_traffic = matches!(counter, AnyCounter::Traffic(_));
            assert_eq!(value, if is_traffic { total(counter) } else { 0 });
        }
    }
}

const PORTS: [Clearings; 2] = [Clearings::NONE; 2];
const SOURCE: Source = Source {
    port: 1,
    lid: Lid(9),
};

fn ask(
    agent: &mut PerfAgent<[Clearings; 2]>,
    meter: &mut dyn Meter,
    mut mad: PmHeader,
) -> PmHeader {
    let verdict = agent.receive(SOURCE, mad.as_mut_bytes(), meter);
    assert_eq!(verdict, Verdict::Reply(SOURCE.lid));
    mad
}

/// Reads port 1, and gives the number of requests too.
fn read(meter: &mut dyn Meter, depth: Depth) -> (Counts, usize) {
    let (mut agent, mut reader) = (
        PerfAgent::new(PORTS),
        Reader::new(Port::new(Lid(5), 1), depth),
    );
    let (mut exchange, mut requests) = (Exchange::new([Slot::EMPTY], 1000), 0);
    while let Some(request) = exchange.next_packet(Instant(0), &mut reader) {
        let reply = ask(&mut agent, meter, PmHeader::from_bytes(*request.mad()));
        exchange.on_packet(Instant(0), reply.as_bytes(), &mut reader);
        requests += 1;
    }
    (reader.result().unwrap().clone(), requests)
}

#[test]
fn a_reader_knows_just_the_counts_that_the_meter_has() {
    let optional = [
        Counter::TransmitWait.into(),
        Counter::Qp1Dropped.into(),
        Traffic::UnicastTransmitPackets.into(),
        Counter::InactiveDiscards.into(),
        Counter::MtuDiscards.into(),
        Counter::LifetimeDiscards.into(),
        Counter::HeadOfQueueDiscards.into(),
    ];
    let mut totals = Totals::default();
    AnyCounter::all().for_each(|counter| totals.set(1, counter, total(counter)));
    let (counts, _) = read(&mut totals, Depth::Full);
    assert!(AnyCounter::all().all(|counter| counts.get(counter) == Some(total(counter))));
    totals.lacks = optional.into();
    let (counts, _) = read(&mut totals, Depth::Full);
    assert!(
        optional
            .iter()
            .all(|&counter| counts.get(counter).is_none())
    );
    assert!(counts.is_wide(Traffic::ReceivePackets));
}

#[test]
fn wide_traffic_beside_narrow_errors_takes_one_more_request() {
    struct Older(Totals);
    impl Meter for Older {
        fn total(&mut self, port: u8, counter: AnyCounter) -> Option<u64> {
            self.0.total(port, counter)
        }
        fn describe(&self, info: &mut ClassPortInfo) {
            info.set_capability_mask2(Default::default());
        }
    }
    let mut meter = Older(Totals::default());
    meter.0.set(1, Traffic::TransmitData, 1 << 40);
    meter.0.set(1, Counter::SymbolErrors, 1 << 40);
    for (depth, data, requests) in [
        (Depth::Full, u32::MAX.into(), 2),
        (Depth::WithTraffic, 1 << 40, 3),
    ] {
        let (counts, sent) = read(&mut meter, depth);
        assert_eq!(
            (counts.get(Traffic::TransmitData), sent),
            (Some(data), requests)
        );
        assert_eq!(counts.is_saturated(Traffic::TransmitData), requests == 2);
        assert_eq!(counts.get(Counter::SymbolErrors), Some(65_535));
    }
}

#[test]
fn a_total_that_falls_has_begun_again() {
    let (mut agent, mut totals) = (PerfAgent::new(PORTS), Totals::default());
    totals.set(1, Counter::SymbolErrors, 500);
    let clear = PmHeader::clear_errors::<PortCounters>(1, 1, Capabilities::new());
    ask(&mut agent, &mut totals, clear);
    for total in [40, 600] {
        totals.set(1, Counter::SymbolErrors, total);
        let reply = ask(&mut agent, &mut totals, PmHeader::get::<PortCounters>(1, 1));
        let counts = decode_as::<PortCounters>(reply.as_bytes()).unwrap();
        assert_eq!(u64::from(counts.symbol_error_counter()), total);
    }
}

#[test]
fn each_bad_request_gets_its_status_and_clears_nothing() {
    let mut totals = Totals::default();
    (1..=2).for_each(|port| totals.set(port, Counter::SymbolErrors, 5));
    let clear = PmHeader::clear_errors::<PortCounters>(1, 1, Capabilities::new());
    let (adapter, switch) = (PerfAgent::new(PORTS), PerfAgent::for_switch(PORTS));
    for (fresh, offset, byte, status) in [
        (&adapter, 0, 2, 0x04),
        (&adapter, 2, 2, 0x04),
        (&adapter, 3, 0x12, 0x08),
        (&adapter, 17, 0x01, 0x0c),
        (&adapter, 17, 0x1f, 0x0c),
        (&adapter, 23, 1, 0x1c),
        (&adapter, 65, 0, 0x1c),
        (&adapter, 65, 2, 0x1c),
        (&adapter, 65, 255, 0x1c),
        (&switch, 65, 0, 0x1c),
        (&switch, 65, 3, 0x1c),
        // A Get selects nothing.
        (&adapter, 3, 1, 0),
    ] {
        let (mut agent, mut request) = (fresh.clone(), clear);
        request.as_mut_bytes()[offset] = byte;
        let reply = ask(&mut agent, &mut totals, request);
        assert_eq!(reply.status(), Status::from_bits(status), "{offset}");
        assert_eq!(&agent, fresh);
    }
    for (offset, byte, verdict) in [
        (1, 3, Verdict::PassOn),
        (3, 0x81, Verdict::PassOn),
        (3, 3, Verdict::Silence),
    ] {
        let (mut agent, mut mad) = (adapter.clone(), *clear.as_bytes());
        mad[offset] = byte;
        let sent = mad;
        assert_eq!(agent.receive(SOURCE, &mut mad, &mut totals), verdict);
        assert_eq!((mad, &agent), (sent, &adapter));
    }
}

#[test]
fn the_form_of_the_fec_counts_is_never_guessed() {
    let mut reply = PmHeader::get::<PortExtendedSpeedsCounters>(1, 1);
    reply.set_r(true);
    assert!(matches!(reply.attribute(), Attribute::Raw(_)));
    let (plain, reed_solomon) = (
        "PortExtendedSpeedsCounters",
        "PortExtendedSpeedsCounters_RSFEC",
    );
    for (has_rs_fec, port, form) in [
        (false, None, Some(plain)),
        (false, Some((1, 2)), Some(plain)),
        (true, None, None),
        (true, Some((0, 2)), Some(plain)),
        (true, Some((1, 1)), Some(plain)),
        (true, Some((1, 2)), Some(reed_solomon)),
        (true, Some((1, 4)), Some(reed_solomon)),
        (true, Some((1, 3)), None),
    ] {
        let port = port.map(|(mask, mode)| {
            let mut info = PortInfoExtended::new();
            info.set_capability_mask(mask);
            info.set_fec_mode_active(mode);
            info
        });
        let counts = reply.fec_counts(Capabilities::new().with_rs_fec(has_rs_fec), port.as_ref());
        assert_eq!(counts.map(|counts| counts.layout().unwrap().name()), form);
    }
    reply.set_status(mad_core::agent::UNSUPPORTED);
    assert_eq!(reply.fec_counts(Capabilities::new(), None), None);
}

//! The machines against a scripted agent that is written from byte offsets.

extern crate std;

use std::{vec, vec::Vec};

use super::*;
use crate::decode;
use crate::exchange::{Exchange, Instant, Machine, Slot};
use crate::types::{Guid, Lid, Status};

const WIDE: [u8; 6] = [0xd3, 0, 0, 0, 0, 0x52];
const NARROW: [u8; 6] = [0x13, 0, 0, 0, 0, 0x12];

/// A switch at LID 5, whose port 3 has 65,535 narrow symbol errors and 70,000 wide ones.
struct Agent {
    masks: [u8; 6],
    narrow: u16,
    wide: u64,
    /// The LID that each of LIDs 5 and 6 redirects to.
    redirects: [Option<u8>; 2],
    /// A method and attribute that gets no reply, although it is obeyed.
    unanswered: Option<(u8, u8)>,
    ignores_sets: bool,
    /// The NodeType that its NodeInfo gives; `None` if that gets no reply.
    node_type: Option<u8>,
    /// The LID, method, attribute and first eight bytes of data of each request.
    log: Vec<(u16, u8, u8, [u8; 8])>,
}

impl Agent {
    fn new(masks: [u8; 6]) -> Self {
        Self {
            masks,
            narrow: 0xffff,
            wide: 70_000,
            redirects: [None; 2],
            unanswered: None,
            ignores_sets: false,
            node_type: Some(2),
            log: Vec::new(),
        }
    }

    fn answer(&mut self, lid: u16, mut mad: [u8; 256]) -> Option<[u8; 256]> {
        let (method, attribute) = (mad[3], mad[17]);
        mad[3] = 0x81;
        if mad[1] == 1 {
            (mad[64 + 2], mad[64 + 19], mad[64 + 36]) = (self.node_type?, 0xaa, 3);
            return Some(mad);
        }
        let start = mad[64..72].try_into().unwrap();
        self.log.push((lid, method, attribute, start));
        if let Some(to) = self.redirects[usize::from(lid) - 5] {
            (mad[5], mad[64 + 29], mad[64 + 35]) = (2, to, 1);
            return Some(mad);
        }
        // As on an SX6036, the sum at port 255 leaves out the symbol errors.
        let has_counts = mad[65] == 3;
        match (method, attribute) {
            (1, 0x01) => mad[66..72].copy_from_slice(&self.masks),
            (1, 0x12) if has_counts => mad[68..70].copy_from_slice(&self.narrow.to_be_bytes()),
            (1, 0x1d) if has_counts => mad[136..144].copy_from_slice(&self.wide.to_be_bytes()),
            (_, 0x15 | 0x16) => mad[5] = 0x0c,
            (2, 0x12) if !self.ignores_sets => self.narrow = 0,
            (2, 0x1d) if !self.ignores_sets => self.wide = 0,
            _ => {}
        }
        (self.unanswered != Some((method, attribute))).then_some(mad)
    }

    /// Runs a machine, and returns how many milliseconds it took.
    fn run(&mut self, machine: &mut dyn Machine) -> u64 {
        let (mut exchange, mut now) = (Exchange::new([Slot::EMPTY; 4], 1000), Instant(0));
        loop {
            while let Some(request) = exchange.next_packet(now, machine) {
                if let Some(reply) = self.answer(request.destination().0, *request.mad()) {
                    assert!(exchange.on_packet(now, &reply, machine));
                }
            }
            if exchange.is_finished(machine) {
                return now.0;
            }
            now = exchange.wake_at(machine).unwrap();
            exchange.on_wake(now, machine);
        }
    }

    fn read(&mut self, port: Port) -> Result<Counts, Unread> {
        let mut reader = Reader::new(port, Depth::Full);
        self.run(&mut reader);
        reader.result().cloned()
    }

    fn clear(&mut self) -> Cleared {
        let mut clear = Clear::new(PORT);
        self.run(&mut clear);
        clear.outcome().unwrap()
    }

    fn sets(&self) -> Vec<(u8, [u8; 8])> {
        let sets = self.log.iter().filter(|entry| entry.1 == 2);
        sets.map(|entry| (entry.2, entry.3)).collect()
    }
}

const PORT: Port = Port {
    node: Some(Guid(0xaa)),
    ..Port::new(Lid(5), 3)
};

fn counts(values: &[(Counter, u64)]) -> Counts {
    let mut counts = Counts::UNKNOWN;
    for &(counter, value) in values {
        counts.set(counter, value);
    }
    counts
}

#[test]
fn wide_counts_are_used_where_offered_and_narrow_ones_saturate() {
    let symbols = |counts: Counts| {
        let counter = Counter::SymbolErrors;
        (counts.get(counter), counts.is_saturated(counter))
    };
    let narrow = Agent::new(NARROW).read(PORT).unwrap();
    assert_eq!(narrow.get(Counter::Qp1Dropped), None);
    assert_eq!(narrow.get(Counter::TransmitWait), Some(0));
    assert_eq!(symbols(narrow), (Some(65_535), true));

    let mut agent = Agent::new(WIDE);
    assert_eq!(agent.read(PORT).map(symbols), Ok((Some(70_000), false)));
    agent.unanswered = Some((1, 0x1d));
    assert_eq!(agent.read(PORT).map(symbols), Ok((Some(65_535), true)));
}

#[test]
fn one_redirect_is_followed() {
    let mut agent = Agent::new(NARROW);
    agent.redirects = [Some(6), None];
    assert!(agent.read(PORT).unwrap().has_errors());
    let lids: Vec<u16> = agent.log.iter().map(|entry| entry.0).collect();
    assert_eq!(lids, [5, 6, 6]);
    for redirects in [[Some(6), Some(5)], [Some(0), None]] {
        agent.redirects = redirects;
        assert_eq!(agent.read(PORT), Err(Unread::Redirected));
    }
}

#[test]
fn another_nodes_counts_are_neither_shown_nor_cleared() {
    let mut agent = Agent::new(NARROW);
    let node = Some(Guid(0xbb));
    let mut clear = Clear::new(Port { node, ..PORT });
    agent.run(&mut clear);
    assert_eq!(clear.outcome(), Some(Cleared::NotSent(Unread::WrongPort)));
    assert!(agent.sets().is_empty() && !clear.has_written());
    assert_eq!(agent.read(Port::new(Lid(0), 3)), Err(Unread::NoLid));
}

#[test]
fn a_brief_reading_is_one_try_that_ends_in_time() {
    let mut agent = Agent::new(WIDE);
    agent.unanswered = Some((1, 0x12));
    let mut reader = Reader::new(PORT, Depth::Brief(Instant(200)));
    assert_eq!(agent.run(&mut reader), 200);
    assert_eq!((reader.result(), agent.log.len()), (Err(Unread::Silent), 1));
}

#[test]
fn clearing_selects_the_error_counts_alone() {
    let mut agent = Agent::new(NARROW);
    assert_eq!(agent.clear(), Cleared::Done);
    assert_eq!(agent.sets(), [(0x12, [0, 3, 0x0f, 0xff, 0, 0, 0, 0])]);
    let mut agent = Agent::new(WIDE);
    assert_eq!(agent.clear(), Cleared::Done);
    assert_eq!(agent.sets()[1..], [(0x1d, [0, 3, 0, 0, 0, 0, 0x2f, 0xff])]);
}

#[test]
fn clearing_needs_evidence() {
    let mut agent = Agent::new(NARROW);
    agent.ignores_sets = true;
    assert_eq!(agent.clear(), Cleared::NoLower(Counter::SymbolErrors));

    let mut agent = Agent::new(NARROW);
    agent.unanswered = Some((2, 0x12));
    assert_eq!(agent.clear(), Cleared::Done, "the count fell");
    assert_eq!(agent.sets().len(), 1);
    assert_eq!(agent.clear(), Cleared::Unconfirmed, "it was 0 already");
}

#[test]
fn clearing_is_unconfirmed_if_a_raised_count_cannot_be_read_back() {
    let (mut agent, mut clear) = (Agent::new(NARROW), Clear::new(PORT));
    let mut exchange = Exchange::new([Slot::EMPTY; 1], 1000);
    agent.ignores_sets = true;
    while !clear.has_written() {
        let request = exchange.next_packet(Instant(0), &mut clear).unwrap();
        let reply = agent.answer(5, *request.mad()).unwrap();
        exchange.on_packet(Instant(0), &reply, &mut clear);
    }
    agent.unanswered = Some((1, 0x12));
    agent.run(&mut clear);
    assert_eq!(clear.outcome(), Some(Cleared::Unconfirmed));
}

#[test]
fn a_reader_recovers_from_a_lost_node_info() {
    let (mut agent, mut reader) = (Agent::new(NARROW), Reader::new(PORT, Depth::Full));
    for (node_type, result) in [(None, Err(Unread::Silent)), (Some(2), Ok(true))] {
        agent.node_type = node_type;
        agent.run(&mut reader);
        assert_eq!(reader.result().map(Counts::has_errors), result);
        reader.restart(3);
    }
}

#[test]
fn a_reader_recovers_from_a_redirection_that_has_ended() {
    let (mut agent, mut reader) = (Agent::new(NARROW), Reader::new(PORT, Depth::Full));
    agent.redirects = [Some(6), None];
    agent.run(&mut reader);
    agent.redirects = [None, Some(5)];
    for result in [Err(Unread::Redirected), Ok(true)] {
        reader.restart(3);
        agent.run(&mut reader);
        assert_eq!(reader.result().map(Counts::has_errors), result);
    }
}

#[test]
fn the_check_of_one_adapter_port_does_not_vouch_for_another() {
    let (mut agent, mut reader) = (Agent::new(NARROW), Reader::new(PORT, Depth::Full));
    agent.node_type = Some(1);
    for (port, result) in [(3, Ok(true)), (4, Err(Unread::WrongPort)), (3, Ok(true))] {
        reader.restart(port);
        agent.run(&mut reader);
        assert_eq!(reader.result().map(Counts::has_errors), result);
    }
}

#[test]
fn a_reader_that_is_kept_checks_its_lid_again() {
    let (mut agent, mut reader) = (Agent::new(NARROW), Reader::new(PORT, Depth::Full));
    agent.run(&mut reader);
    for (now, is_checked) in [(500, false), (501, true)] {
        let mut reader = reader.clone();
        reader.restart(3);
        let mut requests = core::iter::from_fn(|| reader.next_request(Instant(now)));
        assert_eq!(requests.any(|request| request.is_smp()), is_checked);
    }
}

/// One job, and whether each of its ports has errors.
struct OneSwitch(Option<Job>, Vec<(u8, Result<bool, Unread>)>);

impl Jobs for OneSwitch {
    fn next_job(&mut self) -> Option<Job> {
        self.0.take()
    }
    fn record(&mut self, _: u32, port: u8, result: Result<&Counts, Unread>) {
        self.1.push((port, result.map(Counts::has_errors)));
    }
}

#[test]
fn a_clean_sum_clears_no_port() {
    let sweep = |agent: &mut Agent| {
        let job = Job::ports(0, Port::new(Lid(5), 2), 4);
        let mut jobs = OneSwitch(Some(job), Vec::new());
        agent.run(&mut Sweep::new(&mut jobs, &mut [Lane::IDLE], Depth::Full));
        (jobs.1, core::mem::take(&mut agent.log).len())
    };
    let each = |results: [_; 3]| (2..).zip(results).collect::<Vec<_>>();
    let mut agent = Agent::new(NARROW);
    assert_eq!(
        sweep(&mut agent),
        (each([Ok(false), Ok(true), Ok(false)]), 4)
    );
    agent.unanswered = Some((1, 0x01));
    assert_eq!(sweep(&mut agent), (each([Err(Unread::Silent); 3]), 3));
}

#[test]
fn idle_lanes_share_a_switchs_ports_four_at_a_time() {
    let first = Port { number: 1, ..PORT };
    let mut jobs = OneSwitch(Some(Job::ports(0, first, 65)), Vec::new());
    let (mut agent, mut lanes) = (Agent::new(NARROW), [Lane::IDLE; 8]);
    let mut sweep = Sweep::new(&mut jobs, &mut lanes, Depth::Full);
    let (mut exchange, mut round_trips) = (Exchange::new([Slot::EMPTY; 8], 1000), 0);
    loop {
        let next = || Some(*exchange.next_packet(Instant(0), &mut sweep)?.mad());
        let requests: Vec<_> = core::iter::from_fn(next).collect();
        if requests.is_empty() {
            break;
        }
        assert!(requests.len() <= 4);
        for request in requests {
            exchange.on_packet(Instant(0), &agent.answer(5, request).unwrap(), &mut sweep);
        }
        round_trips += 1;
    }
    // ClassPortInfo, port 1 beside the check of the LID, and then 64 ports in fours.
    assert_eq!((round_trips, agent.log.len()), (18, 66));
    jobs.1.sort_by_key(|entry| entry.0);
    let expected: Vec<_> = (1..=65).map(|port| (port, Ok(port == 3))).collect();
    assert_eq!(jobs.1, expected);
}

#[test]
fn a_count_that_fell_was_cleared_and_what_it_shows_is_its_rise() {
    let symbols = |value| counts(&[(Counter::SymbolErrors, value)]);
    let rise = symbols(40).since(&symbols(500));
    assert_eq!(rise.get(Counter::SymbolErrors), Some(40));
    assert!(rise.was_cleared(Counter::SymbolErrors) && rise.has_errors());
    assert!(!symbols(0).since(&symbols(65_535)).has_errors());
}

#[test]
fn a_saturated_or_unread_link_is_not_judged_clean() {
    let gravest = |counts: &Counts| Judgement::of(counts, &Counts::UNKNOWN).gravest();
    let stopped = counts(&[(Counter::SymbolErrors, 65_535)]);
    assert_eq!(gravest(&stopped), Some(Cause::Signal));
    assert_eq!(gravest(&stopped.since(&stopped)), Some(Cause::Unknown));
    assert_eq!(gravest(&Counts::UNKNOWN), Some(Cause::Unknown));
    // Waiting is no error, and a busy link soon fills its count.
    let busy = counts(&[
        (Counter::SymbolErrors, 0),
        (Counter::TransmitWait, u32::MAX.into()),
    ]);
    assert_eq!(gravest(&busy.since(&busy)), None);
}

#[test]
fn a_rise_tells_cleared_and_saturated_and_unknown_apart() {
    use Counter::*;
    let mut earlier = counts(&[(SymbolErrors, 9), (LinkDowned, 255), (ReceiveErrors, 1)]);
    earlier.set_wide(RelayErrors, 0);
    let later = [
        (SymbolErrors, 2),
        (LinkDowned, 255),
        (ReceiveErrors, 4),
        (RelayErrors, 8),
    ];
    let rise = counts(&later).since(&earlier);
    assert!(rise.was_cleared(SymbolErrors) && !rise.was_cleared(ReceiveErrors));
    assert!(rise.get(LinkDowned) == Some(0) && rise.is_raised(LinkDowned));
    assert_eq!(rise.get(ReceiveErrors), Some(3));
    assert_eq!((rise.get(RelayErrors), rise.get(Vl15Dropped)), (None, None));
}

#[test]
fn counts_point_to_their_causes() {
    use Counter::*;
    for (near, causes) in [
        (vec![(SymbolErrors, 0)], vec![]),
        (vec![(RemotePhysicalErrors, 1)], vec![Cause::EarlierLink]),
        (vec![(TransmitDiscards, 4)], vec![Cause::Congestion]),
        (
            vec![(TransmitDiscards, 4), (MtuDiscards, 4)],
            vec![Cause::Configuration],
        ),
        (
            vec![(ReceiveErrors, 4), (MalformedPackets, 3)],
            vec![Cause::Signal, Cause::Configuration],
        ),
        (
            vec![(ReceiveErrors, 4), (MalformedPackets, 9)],
            vec![Cause::Signal],
        ),
    ] {
        let judgement = Judgement::of(&counts(&near), &Counts::UNKNOWN);
        let found = Cause::ALL
            .iter()
            .filter(|&&cause| judgement.points_to(cause));
        assert_eq!(found.copied().collect::<Vec<_>>(), causes, "{near:?}");
        assert_eq!(judgement.gravest(), causes.first().copied());
    }
    let (bad, marginal) = (counts(&[(SymbolErrors, 1)]), counts(&[(LinkRecoveries, 1)]));
    let cable = |near, far| Judgement::of(near, far).cable();
    assert_eq!(cable(&marginal, &bad), Some(Direction::ToFar));
    assert_eq!(cable(&bad, &bad), Some(Direction::Both));
    assert_eq!(cable(&marginal, &marginal), Some(Direction::Unknown));
}

#[test]
fn each_counter_has_the_name_and_width_of_its_field() {
    use crate::layout::Layout;
    let layouts = [
        PortCounters::INFO,
        PortRcvErrorDetails::INFO,
        PortXmitDiscardDetails::INFO,
    ];
    for &counter in Counter::ALL {
        let (layout, field) = (layouts.iter())
            .find_map(|layout| {
                Some((
                    layout,
                    layout
                        .rows()
                        .iter()
                        .find(|row| row.name() == counter.name())?,
                ))
            })
            .unwrap();
        let mut mad = PmHeader::new();
        mad.set_attribute_id(match layout.size() {
            44 => id::PORT_COUNTERS,
            16 => id::PORT_RCV_ERROR_DETAILS,
            _ => id::PORT_XMIT_DISCARD_DETAILS,
        });
        for bit in field.offset()..field.offset() + field.width() {
            mad.data_mut()[bit / 8] |= 0x80 >> (bit % 8);
        }
        let mut counts = Counts::UNKNOWN;
        counts.take(mad.attribute(), Capabilities::from_bits(!0));
        let raised = Counter::ALL
            .iter()
            .filter(|&&other| counts.is_raised(other));
        assert_eq!(raised.collect::<Vec<_>>(), [&counter]);
        assert!(counts.is_saturated(counter), "{counter:?}");
    }
}

#[test]
fn only_whole_mads_of_the_class_decode() {
    let mut mad = PmHeader::get::<PortCounters>(1, 3);
    assert!(matches!(
        decode(mad.as_bytes()),
        Ok(crate::Mad::Perf(_, Attribute::PortCounters(_)))
    ));
    assert!(decode(&mad.as_bytes()[..255]).is_err());
    mad.set_r(true);
    mad.set_status(Status::from_bits(2));
    assert!(matches!(mad.attribute(), Attribute::ClassPortInfo(_)));
    mad.set_class_version(2);
    assert!(decode(mad.as_bytes()).is_err());
}

#[test]
fn an_attribute_of_ones_own_says_which_counts_clearing_selects() {
    use crate::mad::AttributeId;

    crate::layout! {
        /// Counts that this crate does not know.
        struct Faults("Faults", 4): perf(AttributeId(0xff10)) {
            0 16 "Reserved";
            /// Bit 0 selects traffic, and bit 1 errors.
            16 16 "CounterSelect" COUNTER_SELECT counter_select set_counter_select: u16;
        }
    }
    impl PerfAttribute for Faults {
        const ID: AttributeId = AttributeId(0xff10);
        crate::layout::prefix_views!(Faults, 192);
    }
    impl ErrorCounts for Faults {
        fn select_errors(&mut self, _: Capabilities) {
            self.set_counter_select(0b10);
        }
    }
    let set = PmHeader::clear_errors::<Faults>(1, 3, Capabilities::new());
    assert_eq!(
        (set.as_bytes()[3], &set.data()[..4]),
        (2, &[0, 3, 0, 2][..])
    );
}

//! The counter machines against an agent that answers anything.
//!
//! They end. Only `Clear` writes, each attribute once, to its own port, and selects no traffic. A
//! count is known only if a good reply came, a sweep reports each port once, and a brief reading
//! keeps its deadline.

#![no_main]

use libfuzzer_sys::arbitrary::Unstructured;
use mad_core::exchange::{Exchange, Instant, Machine, Slot};
use mad_core::perf::*;
use mad_core::types::{Guid, Lid};

const BRIEF_MS: u64 = 200;

#[derive(Default)]
struct Seen {
    sets: Vec<[u8; 256]>,
    good_replies: usize,
    elapsed_ms: u64,
}

fn drive(machine: &mut dyn Machine, input: &mut Unstructured) -> Seen {
    let window = input.int_in_range(1..=4).unwrap();
    let mut exchange = Exchange::new(vec![Slot::EMPTY; window], 1000);
    let (mut seen, mut waiting, mut now) = (Seen::default(), Vec::new(), Instant(0));
    for _ in 0..20_000 {
        while let Some(request) = exchange.next_packet(now, machine) {
            let mad = *request.mad();
            assert!(request.destination().is_unicast());
            assert!(request.is_smp() || mad_core::decode(&mad).is_ok());
            if mad[3] != 1 {
                seen.sets.push(mad);
            }
            waiting.push(mad);
        }
        if exchange.is_finished(machine) {
            seen.elapsed_ms = now.0;
            return seen;
        }
        if waiting.is_empty() {
            now = exchange.wake_at(machine).expect("it waits for nothing");
            exchange.on_wake(now, machine);
            continue;
        }
        let mut reply = waiting.swap_remove(input.choose_index(waiting.len()).unwrap());
        reply[3] = 0x81;
        let [fate, changes]: [u8; 2] = input.arbitrary().unwrap();
        match fate % 8 {
            7 => continue,
            6 => (reply[5], reply[64 + 29]) = (2, fate / 8),
            5 => reply[5] = fate / 8,
            _ => {}
        }
        if reply[1] == 1 {
            // A switch whose GUID is 0.
            reply[64 + 2] = 2;
        }
        for _ in 0..changes % 8 {
            let [at, byte]: [u8; 2] = input.arbitrary().unwrap();
            reply[64 + usize::from(at) % 192] = byte;
        }
        let is_good_count = reply[1] == 4 && reply[5] == 0 && matches!(reply[17], 0x12 | 0x1d);
        seen.good_replies += usize::from(is_good_count);
        exchange.on_packet(now, &reply, machine);
    }
    panic!("it does not end");
}

struct List {
    jobs: Vec<Job>,
    recorded: Vec<(u32, u8)>,
    known: usize,
}

impl Jobs for List {
    fn next_job(&mut self) -> Option<Job> {
        self.jobs.pop()
    }

    fn record(&mut self, job: u32, port: u8, result: Result<&Counts, Unread>) {
        self.recorded.push((job, port));
        self.known += usize::from(result.is_ok());
    }
}

fn port(input: &mut Unstructured) -> Port {
    let [lid, number, flags]: [u8; 3] = input.arbitrary().unwrap();
    let mut port = Port::new(Lid((!lid).into()), number);
    port.node = (flags & 1 != 0).then_some(Guid(0));
    port
}

fn read(depth: Depth, input: &mut Unstructured) -> Seen {
    let mut reader = Reader::new(port(input), depth);
    let seen = drive(&mut reader, input);
    if let Ok(counts) = reader.result() {
        assert!(seen.good_replies > 0);
        assert!(
            Counter::PHYSICAL
                .iter()
                .all(|&counter| counts.get(counter).is_some())
        );
        let rise = counts.since(counts);
        let hidden = rise.has_errors().then_some(Cause::Unknown);
        assert_eq!(Judgement::of(&rise, &rise).gravest(), hidden);
        let cause = Judgement::of(counts, &Counts::UNKNOWN).gravest();
        assert!(cause.is_some() || !counts.is_raised(Counter::SymbolErrors));
    }
    seen
}

fn sweep(depth: Depth, input: &mut Unstructured) -> Seen {
    let job = |id| {
        let first = port(input);
        let more = input.int_in_range(0..=5).unwrap();
        Job::ports(id, first, first.number.saturating_add(more))
    };
    let jobs: Vec<Job> = (0..3).map(job).collect();
    let ports =
        |job: &Job| (job.first.number..=job.last.min(254).max(job.first.number)).zip([job.id; 6]);
    let expected: Vec<_> = jobs
        .iter()
        .flat_map(ports)
        .map(|(port, id)| (id, port))
        .collect();
    let mut list = List {
        jobs,
        recorded: Vec::new(),
        known: 0,
    };
    let seen = drive(
        &mut Sweep::new(&mut list, &mut [Lane::IDLE; 4], depth),
        input,
    );
    list.recorded.sort();
    assert_eq!(list.recorded, expected);
    assert!(list.known == 0 || seen.good_replies > 0);
    seen
}

fn clear(input: &mut Unstructured) {
    let port = port(input);
    let mut clear = Clear::new(port);
    let seen = drive(&mut clear, input);
    let was_not_sent = matches!(clear.outcome().unwrap(), Cleared::NotSent(_));
    assert_eq!(was_not_sent, seen.sets.is_empty());
    assert_eq!(was_not_sent, !clear.has_written());
    assert!(seen.sets.is_sorted_by(|a, b| a[17] != b[17]));
    for set in seen.sets {
        assert_eq!((set[1], set[65]), (4, port.number));
        match set[17] {
            0x12 => assert!(set[66] & 0xf0 == 0 && set[64 + 18] & 1 == 0),
            0x1d => assert!(set[66..68] == [0, 0] && set[70] & 0x10 == 0),
            attribute => assert!(matches!(attribute, 0x15 | 0x16)),
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Unstructured::new(bytes);
    let mode: u8 = input.arbitrary().unwrap();
    let is_brief = mode & 4 != 0;
    let depth = if is_brief {
        Depth::Brief(Instant(BRIEF_MS))
    } else if mode & 8 != 0 {
        Depth::WithTraffic
    } else {
        Depth::Full
    };
    let seen = match mode % 4 {
        0 => read(depth, input),
        1 => sweep(depth, input),
        _ => return clear(input),
    };
    assert!(seen.sets.is_empty());
    assert!(!is_brief || seen.elapsed_ms <= BRIEF_MS);
});

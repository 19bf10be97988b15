extern crate std;

use std::vec::Vec;

use super::*;
use crate::mad::{AttributeId, MadHeader, Method};
use crate::route::{Path, Route};
use crate::sa::{self, LinkRecord, Query, SaHeader, Table, TraceRecord};
use crate::smp::PortInfo;
use crate::types::{Key, Lid};

/// Sends `left` requests, and notes each answer's status: `None` for silence.
struct Asker {
    left: u32,
    writes: bool,
    answers: Vec<Option<u16>>,
}

fn asker(left: u32) -> Asker {
    Asker {
        left,
        writes: false,
        answers: Vec::new(),
    }
}

impl Machine for Asker {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        self.left = self.left.checked_sub(1)?;
        let route = Route::Directed(Path::new(&[1, 3]).unwrap());
        Some(match self.writes {
            true => Request::set(self.left, &route, &PortInfo::new(), 2, Key(0)),
            false => Request::get(self.left, &route, AttributeId(0x15), 2, Key(0)),
        })
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        self.answers.push(match answer {
            Answer::Reply(_) => Some(0),
            Answer::Refused(status) => Some(status.into_bits()),
            Answer::Redirected(_) => Some(Status::REDIRECT.into_bits()),
            Answer::Silence => None,
        });
    }

    fn is_done(&self) -> bool {
        false
    }
}

fn exchange() -> Exchange<[Slot; 8]> {
    Exchange::new([Slot::EMPTY; 8], 100)
}

fn drain(exchange: &mut Exchange<[Slot; 8]>, now: u64, asker: &mut Asker) -> Vec<[u8; 256]> {
    core::iter::from_fn(|| exchange.next_packet(Instant(now), asker).map(|r| *r.mad())).collect()
}

fn reply_to(mut mad: [u8; 256]) -> [u8; 256] {
    (mad[3], mad[4]) = (0x81, 0x80);
    mad[8..12].fill(0xee); // As Linux does.
    mad
}

#[test]
fn a_get_is_tried_three_times_with_new_ids_and_a_set_once() {
    for (writes, tries) in [(false, 3), (true, 1)] {
        let (mut exchange, mut asker) = (exchange(), Asker { writes, ..asker(1) });
        let mut ids = Vec::new();
        for now in [0, 99, 100, 200, 300, 400] {
            exchange.on_wake(Instant(now), &mut asker);
            ids.extend(
                drain(&mut exchange, now, &mut asker)
                    .iter()
                    .map(|mad| MadHeader::of(mad).transaction_id()),
            );
        }
        assert!(ids.len() == tries && ids.is_sorted_by(|a, b| a < b));
        assert_eq!(asker.answers, [None]);
        assert_eq!(exchange.wake_at(&asker), None);
    }
}

#[test]
fn a_reply_must_match_in_every_part_and_counts_once() {
    let (mut exchange, mut asker) = (exchange(), asker(1));
    let good = reply_to(drain(&mut exchange, 0, &mut asker)[0]);
    // Version, class, R, method, D, hop count, id, attribute, modifier, path.
    let flips = [
        (0, 2),
        (1, 0x80),
        (3, 0x80),
        (3, 4),
        (4, 0x80),
        (7, 1),
        (15, 4),
        (17, 4),
        (23, 1),
        (130, 1),
    ];
    for (byte, bits) in flips {
        let mut bad = good;
        bad[byte] ^= bits;
        assert!(
            !exchange.on_packet(Instant(1), &bad, &mut asker),
            "byte {byte}"
        );
    }
    assert!(exchange.on_packet(Instant(1), &good, &mut asker));
    assert!(!exchange.on_packet(Instant(1), &good, &mut asker));
    assert_eq!(asker.answers, [Some(0)]);
}

#[test]
fn busy_is_retried_and_a_refusal_is_not() {
    let (mut exchange, mut asker) = (exchange(), asker(1));
    for (now, status) in [(0, 0x01), (12, 0x1c)] {
        let mut reply = reply_to(drain(&mut exchange, now, &mut asker)[0]);
        reply[5] = status;
        exchange.on_packet(Instant(now), &reply, &mut asker);
    }
    assert_eq!(asker.answers, [Some(0x1c)]);
    assert!(drain(&mut exchange, 1000, &mut asker).is_empty());
}

#[test]
fn losses_in_one_window_halve_it_once_and_replies_restore_it() {
    let (mut exchange, mut asker) = (exchange(), asker(1000));
    let first = drain(&mut exchange, 0, &mut asker);
    assert_eq!(first.len(), 8);
    for (index, mad) in first.into_iter().enumerate() {
        match index {
            0..3 => exchange.on_undelivered(Instant(1), &mad, &mut asker),
            _ => assert!(exchange.on_packet(Instant(1), &reply_to(mad), &mut asker)),
        }
    }
    let mut windows = Vec::new();
    for _ in 0..20 {
        let sent = drain(&mut exchange, 1, &mut asker);
        windows.push(sent.len());
        for mad in sent {
            exchange.on_packet(Instant(1), &reply_to(mad), &mut asker);
        }
    }
    assert_eq!((windows[0], windows[19]), (4, 8));
}

/// When each try of one Get is sent, if each is answered at once with its status or not at all.
fn tries_and_answer(statuses: [Option<u8>; 3]) -> (Vec<u64>, Vec<Option<u16>>) {
    let (mut exchange, mut asker) = (exchange(), asker(1));
    let mut times = Vec::new();
    let mut now = Some(Instant(0));
    while let Some(at) = now {
        exchange.on_wake(at, &mut asker);
        for mad in drain(&mut exchange, at.0, &mut asker) {
            if let Some(status) = statuses[times.len()] {
                let mut reply = reply_to(mad);
                reply[5] = status;
                exchange.on_packet(at, &reply, &mut asker);
            }
            times.push(at.0);
        }
        now = exchange.wake_at(&asker);
    }
    (times, asker.answers)
}

#[test]
fn busy_spreads_the_tries_over_the_timeout_and_is_never_silence() {
    for (statuses, times, answer) in [
        ([Some(1); 3], [0, 12, 100], 1),
        ([Some(1), Some(1), Some(0)], [0, 12, 100], 0),
        ([Some(1), None, None], [0, 12, 112], 1),
    ] {
        assert_eq!(
            tries_and_answer(statuses),
            (times.into(), [Some(answer)].into())
        );
    }
}

#[test]
fn at_a_nodes_limit_the_machine_is_not_asked_so_no_set_waits() {
    let (mut exchange, mut asker) = (
        exchange(),
        Asker {
            writes: true,
            ..asker(10)
        },
    );
    exchange.limit_per_node(4);
    let sent = drain(&mut exchange, 0, &mut asker);
    assert_eq!((sent.len(), asker.left), (4, 6));
    exchange.on_packet(Instant(1), &reply_to(sent[1]), &mut asker);
    assert_eq!(
        (drain(&mut exchange, 1, &mut asker).len(), asker.left),
        (1, 5)
    );
}

/// Sends `mad`, and gives the machine what `respond` makes of it.
fn ask<T>(
    mad: [u8; 256],
    respond: impl FnOnce(&[u8; 256]) -> Vec<u8>,
    read: impl FnMut(Reply<'_>) -> T,
) -> Result<T, NoReply> {
    let (mut exchange, mut single) = (exchange(), Single::new(Request::new(0, Lid(1), mad), read));
    let reply = respond(exchange.next_packet(Instant(0), &mut single).unwrap().mad());
    exchange.on_packet(Instant(1), &reply, &mut single);
    single.finish()
}

#[test]
fn a_request_can_be_limited_to_one_try() {
    let mut request = Request::get(0, &Route::LOCAL, AttributeId(0x11), 0, Key(0));
    request.limit_tries(1);
    let (mut exchange, mut single) = (exchange(), Single::new(request, |_| ()));
    assert!(exchange.next_packet(Instant(0), &mut single).is_some());
    exchange.on_wake(Instant(100), &mut single);
    assert!(exchange.is_finished(&single));
}

#[test]
fn a_redirection_is_read_at_its_classs_own_offset() {
    for (class, offset) in [(0x03, 56), (0x04, 64), (0x0a, 24), (0x32, 40)] {
        let mut mad = [0; 256];
        mad[..6].copy_from_slice(&[1, class, 1, 0x81, 0, 2]);
        mad[offset + 29] = 77;
        let answer = Answer::of(Reply {
            mad: &mad,
            bytes: &mad,
        });
        assert!(matches!(answer, Answer::Redirected(to) if to.redirect_lid() == Lid(77)));
    }
}

#[test]
fn a_table_has_as_many_records_as_its_length_says() {
    for count in [0, 4, 30] {
        let respond = |request: &[u8; 256]| {
            let records = &[LinkRecord::new(); 30][..count];
            let mut buffer = [0; 512];
            let table = sa::respond_with_table(SaHeader::of(request), records, &mut buffer);
            let mut table = table.unwrap().to_vec();
            // As OpenSM sends it on ibsim: Active alone, with no payload length.
            table[24..36].fill(0);
            table[26] = 1;
            table
        };
        let read = |reply: Reply<'_>| Table::<LinkRecord>::parse(reply.bytes()).unwrap().len();
        assert_eq!(
            ask(Query::<LinkRecord>::new().get_table(0), respond, read),
            Ok(count)
        );
    }
}

#[test]
fn a_trace_table_is_answered_but_not_by_half_a_header() {
    let query = Query::<TraceRecord>::new().request(Method::GET_TRACE_TABLE, 0);
    for (length, expected) in [(256, Ok(())), (55, Err(NoReply::Silence))] {
        let respond = |request: &[u8; 256]| {
            let mut reply = *request;
            MadHeader::of_mut(&mut reply).respond(Status::OK).unwrap();
            reply[..length].to_vec()
        };
        assert_eq!(ask(query, respond, |_| ()), expected);
    }
}

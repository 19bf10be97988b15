extern crate std;

use std::vec::Vec;

use super::*;
use crate::mad::AttributeId;
use crate::route::{Path, Route};
use crate::smp::PortInfo;
use crate::types::Key;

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
    for (writes, expected) in [(false, &[1, 2, 3][..]), (true, &[1])] {
        let (mut exchange, mut asker) = (exchange(), Asker { writes, ..asker(1) });
        let mut ids = Vec::new();
        for now in [0, 99, 100, 200, 300, 400] {
            exchange.on_wake(Instant(now), &mut asker);
            ids.extend(
                drain(&mut exchange, now, &mut asker)
                    .iter()
                    .map(|mad| mad[15]),
            );
        }
        assert_eq!(ids, expected);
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

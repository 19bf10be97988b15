//! The blocking client, over a scripted port.

use std::collections::VecDeque;

use mad_core::client::{Arrival, Client, ClientError, Envelope, Transport};
use mad_core::exchange::{Answer, Instant, Machine, NoReply, Reply, Request, Single, Slot};
use mad_core::layout::{LAYOUTS, LayoutInfo};
use mad_core::mad::{BuildError, MgmtClass, RmppStatus};
use mad_core::perf::{PmHeader, PortCounters};
use mad_core::route::Route;
use mad_core::sa::{self, NodeRecord, Query, SaHeader, SaStatus};
use mad_core::smp::{NodeInfo, PortInfo, PortInfoModifier, SmpAttribute};
use mad_core::types::{Key, Lid, Status, Uint};
use mad_core::{DecodeError, rmpp};

use crate::properties::transfer::{segments, word};

type Mad = [u8; 256];
type Script = Box<dyn FnMut(Envelope, &Mad) -> Vec<Vec<u8>>>;

/// A port whose script gives the messages that each MAD brings. Time passes only in a vain wait.
pub(crate) struct Scripted {
    script: Script,
    queue: VecDeque<Vec<u8>>,
    pub(crate) sent: Vec<(Envelope, Mad)>,
    now: u64,
    /// How long each send and each message takes.
    delays_ms: (u64, u64),
    /// What every wait gives once the queue is empty.
    then: Result<Option<Mad>, &'static str>,
    is_deaf: bool,
}

impl Transport for Scripted {
    type Error = &'static str;

    fn now(&mut self) -> Instant {
        Instant(self.now)
    }

    fn send(&mut self, to: Envelope, mad: &Mad) -> Result<bool, Self::Error> {
        self.sent.push((to, *mad));
        self.queue.extend((self.script)(to, mad));
        self.now += self.delays_ms.0;
        Ok(!self.is_deaf)
    }

    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, Self::Error> {
        let message = match self.queue.pop_front() {
            Some(message) => message,
            None if self.then?.is_some() => self.then?.unwrap().into(),
            None => {
                self.now = self.now.max(deadline.0);
                return Ok(Arrival::Nothing);
            }
        };
        self.now += self.delays_ms.1;
        (buffer.iter_mut().zip(&message)).for_each(|(to, from)| *to = *from);
        Ok(Arrival::Message(message.len()))
    }
}

pub(crate) fn client(
    script: impl FnMut(Envelope, &Mad) -> Vec<Vec<u8>> + 'static,
) -> Client<Scripted> {
    Client::new(Scripted {
        script: Box::new(script),
        queue: VecDeque::new(),
        sent: Vec::new(),
        now: 0,
        delays_ms: (0, 0),
        then: Ok(None),
        is_deaf: false,
    })
}

/// The request as its own response, with these bytes changed.
pub(crate) fn echo(request: &Mad, changes: &[(usize, u8)]) -> Vec<u8> {
    let mut reply = request.to_vec();
    reply[3] = 0x81;
    changes.iter().for_each(|&(at, byte)| reply[at] = byte);
    reply[4] |= request[1] & 0x80;
    reply
}

pub(crate) fn table_for(request: &Mad, count: u8) -> Vec<u8> {
    let records = Vec::from_iter((0..count).map(|n| NodeRecord::from_bytes([n; 108])));
    let mut buffer = vec![0; 56 + 112 * records.len()];
    sa::respond_with_table(SaHeader::of(request), &records, &mut buffer).unwrap();
    buffer
}

fn read_port(client: &mut Client<Scripted>) -> Result<Lid, ClientError<&'static str>> {
    let port = client.get::<PortInfo>(&Route::Lid(Lid(7)), PortInfoModifier::port(3));
    port.map(|port| port.lid())
}

fn count_nodes(
    client: &mut Client<Scripted>,
    room: usize,
) -> Result<u8, ClientError<&'static str>> {
    client.sa_lid = Some(Lid(1));
    let mut count = 0;
    for record in client.table(&Query::<NodeRecord>::new(), &mut vec![0xee; room])? {
        assert_eq!(*record.as_bytes(), [count; 108]);
        count += 1;
    }
    Ok(count)
}

#[test]
fn an_attribute_is_read_and_written_by_any_route_with_the_key() {
    let by_lid = Route::Lid(Lid(7));
    let combined = by_lid.then(2, Lid(4)).unwrap();
    for (route, lid) in [(by_lid, 7), (combined, 7), ("0,1".parse().unwrap(), 0xffff)] {
        let mut client = client(|_, mad| vec![echo(mad, &[(64 + 17, 38)])]);
        client.m_key = Key(0xab);
        let mut port: PortInfo = client.get(&route, PortInfoModifier::port(3)).unwrap();
        assert_eq!(port.lid(), Lid(38));
        port.set_lmc(Uint::truncate(2));
        assert_eq!(
            client.set(&route, PortInfoModifier::port(3), &port),
            Ok(port)
        );
        assert_eq!(client.transport.sent.len(), 2);
        for (method, (to, mad)) in (1..).zip(&client.transport.sent) {
            assert_eq!((to.lid.0, to.queue_pair, to.timeout_ms), (lid, 0, 1000));
            assert_eq!([mad[3], mad[17], mad[23], mad[31]], [method, 0x15, 3, 0xab]);
        }
    }
}

#[test]
fn silence_costs_a_get_three_tries_and_a_set_one() {
    for (is_deaf, wait_ms) in [(false, 1000), (true, 0)] {
        let mut client = client(|_, _| vec![]);
        client.transport.is_deaf = is_deaf;
        assert_eq!(read_port(&mut client), Err(ClientError::Silence));
        let set = client.set(&Route::LOCAL, PortInfoModifier::port(1), &PortInfo::new());
        assert_eq!(set, Err(ClientError::Silence));
        let port = client.transport;
        assert_eq!((port.sent.len(), port.now), (4, 4 * wait_ms));
    }
}

#[test]
fn a_refusal_or_another_attribute_is_an_error() {
    let mut refusing = client(|_, mad| vec![echo(mad, &[(5, 0x1c)])]);
    let refused = ClientError::Refused(Status::from_bits(0x1c));
    assert_eq!(read_port(&mut refusing), Err(refused));
    assert!(refused.to_string().contains("InvalidValue"));

    let request = Request::get(0, &Route::LOCAL, NodeInfo::ID, 0, Key(0));
    let other = client(|_, mad| vec![echo(mad, &[])]).ask::<PortInfo>(request);
    assert_eq!(other, Err(DecodeError::Attribute(NodeInfo::ID).into()));
}

#[test]
fn a_reply_that_waited_behind_strays_or_a_slow_send_still_counts() {
    let mut client = client(|_, mad| {
        let mut messages = vec![vec![0; 256]; 20];
        messages.extend([vec![0; 5000], vec![], echo(mad, &[(64 + 17, 38)])]);
        messages
    });
    client.transport.delays_ms = (5000, 1);
    assert_eq!(read_port(&mut client), Ok(Lid(38)));
    assert_eq!(client.transport.sent.len(), 1);
}

#[test]
fn strays_without_end_do_not_keep_a_request_from_timing_out() {
    let mut client = client(|_, _| vec![]);
    (client.transport.then, client.transport.delays_ms) = (Ok(Some([0; 256])), (0, 1));
    assert_eq!(read_port(&mut client), Err(ClientError::Silence));
    assert!(client.transport.now < 3300);
}

#[test]
fn one_redirection_is_followed() {
    // To LID 9, queue pair 5 and service level 2.
    let redirection = [(5, 2), (64 + 29, 9), (64 + 35, 5), (64 + 25, 0x20)];
    for (last_to_redirect, expected) in [(7, Ok(3)), (9, Err(Status::REDIRECT))] {
        let mut client = client(move |to, mad| match to.lid.0 <= last_to_redirect {
            true => vec![echo(mad, &redirection)],
            false => vec![echo(mad, &[])],
        });
        let request = Request::new(0, Lid(7), *PmHeader::get::<PortCounters>(0, 3).as_bytes());
        let port = client
            .ask(request)
            .map(|counts: PortCounters| counts.port_select());
        assert_eq!(port, expected.map_err(ClientError::Refused));
        let places = client.transport.sent.iter();
        let places = places.map(|(to, _)| (to.lid.0, to.queue_pair, to.service_level));
        assert_eq!(Vec::from_iter(places), [(7, 1, 0), (9, 5, 2)]);
    }
}

#[test]
fn the_sa_is_where_the_local_port_says() {
    let manager = |lid| {
        client(move |_, mad| match mad[1] {
            0x81 => vec![echo(mad, &[(64 + 19, lid), (64 + 36, 6)])],
            _ => vec![echo(mad, &[(4, 3)])],
        })
    };
    let (mut managed, query) = (manager(12), Query::<NodeRecord>::new());
    let none = ClientError::Refused(SaStatus::NO_RECORDS.into());
    assert_eq!(managed.record(&query), Err(none));
    let (to, _) = managed.transport.sent[1];
    assert_eq!((to.lid, to.queue_pair, to.service_level), (Lid(12), 1, 6));
    assert_eq!(manager(0).record(&query), Err(ClientError::NoManager));
}

#[test]
fn a_table_that_does_not_fit_says_what_would_and_the_client_goes_on() {
    let mut client = client(|_, mad| vec![table_for(mad, 10)]);
    for (room, needed) in [(0, 256), (256, 56 + 1120), (56 + 1119, 56 + 1120)] {
        let needed = Some(needed);
        assert_eq!(
            count_nodes(&mut client, room),
            Err(ClientError::TooLong { needed })
        );
    }
    assert_eq!(count_nodes(&mut client, 56 + 1120), Ok(10));
}

/// An SA that sends as far as each ACK opens the window, and stops for good after `most` segments.
fn segmenting_sa(count: u8, most: usize) -> Client<Scripted> {
    let (mut all, mut sent) = (Vec::new(), 0);
    client(move |_, mad| {
        let window = match mad[25] {
            0 => {
                all = segments(&table_for(mad, count));
                1
            }
            2 => word(mad, 32).min(all.len()).min(most),
            _ => sent,
        };
        let first = std::mem::replace(&mut sent, window);
        all[first..window].iter().map(Vec::from).collect()
    })
}

#[test]
fn a_table_in_segments_is_put_together_and_acknowledged() {
    for (count, last_segment) in [(0, 1), (1, 1), (2, 2), (25, 14), (200, 112)] {
        let mut client = segmenting_sa(count, usize::MAX);
        assert_eq!(count_nodes(&mut client, 30_000), Ok(count));
        let (to, ack) = client.transport.sent.pop().unwrap();
        assert_eq!((ack[25], word(&ack, 28)), (2, last_segment));
        assert_eq!((to.lid, to.queue_pair, to.timeout_ms), (Lid(1), 1, 0));
    }
}

#[test]
fn a_transfer_that_stops_or_overflows_is_an_error_and_the_sender_is_told() {
    let timed_out = ClientError::Transfer(rmpp::Error::TimedOut);
    let (stop, abort) = (3, 4);
    for (most, room, error, told) in [
        (5, 30_000, timed_out, abort),
        (
            usize::MAX,
            1000,
            ClientError::TooLong { needed: None },
            stop,
        ),
    ] {
        let mut client = segmenting_sa(25, most);
        (client.transport.then, client.transport.delays_ms) = (Ok(Some([0; 256])), (0, 1));
        assert_eq!(count_nodes(&mut client, room), Err(error));
        assert_eq!(client.transport.sent.last().unwrap().1[25], told);
    }
}

#[test]
fn a_transfer_that_starts_in_the_middle_does_not_let_another_mad_pass_for_the_table() {
    let mut client = client(|_, mad| vec![segments(&table_for(mad, 5))[1].into(), mad.into()]);
    let broken = rmpp::Error::Protocol(RmppStatus::BAD_SEGMENT_NUMBER);
    assert_eq!(
        count_nodes(&mut client, 4096),
        Err(ClientError::Transfer(broken))
    );
}

#[test]
fn machines_that_run_together_get_their_own_answers_whatever_their_tags() {
    let mut client = client(|to, mad| match to.lid.0 {
        3 => vec![],
        lid => vec![echo(mad, &[(64 + 17, lid as u8)])],
    });
    let mut readers = Vec::from_iter((1..=9).map(|lid| {
        let request = Request::get(u32::MAX, &Route::Lid(Lid(lid)), PortInfo::ID, 0, Key(0));
        Single::new(request, |reply: Reply<'_>| {
            reply.attribute::<PortInfo>().lid().0
        })
    }));
    let mut machines = Vec::from_iter(readers.iter_mut().map(|one| one as &mut dyn Machine));
    assert_eq!(client.run_all(&mut machines), Ok(()));
    for (lid, reader) in (1..).zip(readers) {
        assert_eq!(
            reader.finish(),
            if lid == 3 {
                Err(NoReply::Silence)
            } else {
                Ok(lid)
            }
        );
    }
    assert_eq!(client.transport.now, 3000);
}

/// Sends a Get to one LID `left` times, and never ends.
struct Endless {
    lid: u16,
    left: u32,
    silences: u32,
}

impl Machine for Endless {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        self.left = self.left.checked_sub(1)?;
        Some(Request::get(
            0,
            &Route::Lid(Lid(self.lid)),
            NodeInfo::ID,
            0,
            Key(0),
        ))
    }

    fn on_answer(&mut self, _: Instant, _: u32, answer: Answer<'_>) {
        self.silences += u32::from(matches!(answer, Answer::Silence));
    }

    fn is_done(&self) -> bool {
        false
    }
}

fn endless(lid: u16, left: u32) -> Endless {
    Endless {
        lid,
        left,
        silences: 0,
    }
}

#[test]
fn machines_take_turns_and_one_that_waits_for_nothing_is_an_error() {
    let mut client = client(|_, mad| vec![echo(mad, &[])]);
    let outcome = client.run_all(&mut [&mut endless(1, 4), &mut endless(2, 2)]);
    assert_eq!(outcome, Err(ClientError::Stalled));
    let lids = client.transport.sent.iter().map(|(to, _)| to.lid.0);
    assert_eq!(Vec::from_iter(lids), [1, 2, 1, 2, 1, 1]);
    assert_eq!(
        client.run_in(&mut [], &mut endless(1, 1)),
        Err(ClientError::Stalled)
    );
}

#[test]
fn a_failed_port_leaves_no_request_without_its_answer() {
    let (mut client, mut machine) = (client(|_, _| vec![]), endless(1, 100));
    client.transport.then = Err("removed");
    let outcome = client.run_in(&mut [Slot::EMPTY; 16], &mut machine);
    assert_eq!(outcome, Err(ClientError::Transport("removed")));
    assert_eq!((client.transport.sent.len(), machine.silences), (4, 4));
}

#[test]
fn every_attribute_is_found_by_name_asked_for_and_read() {
    for &layout in LAYOUTS {
        let found = LayoutInfo::named(&layout.name().to_uppercase().replace('_', ""));
        assert_eq!(found.map(LayoutInfo::name), Some(layout.name()));
        let mut client = client(|_, mad| vec![echo(mad, &[])]);
        let mut read = |route| {
            let mut buffer = [0; 256];
            client
                .get_layout(layout, &route, 1, &mut buffer)
                .map(Vec::from)
        };
        let (by_lid, by_path) = (read(Route::Lid(Lid(7))), read(Route::LOCAL));
        let Some(class) = layout.class() else {
            assert_eq!(
                by_lid,
                Err(ClientError::Unbuildable(BuildError::NotAnAttribute))
            );
            continue;
        };
        let data = by_lid.unwrap();
        assert_eq!(data.len(), layout.size());
        if class != MgmtClass::SUBN_LID_ROUTED {
            assert_eq!(by_path, Err(ClientError::Unbuildable(BuildError::NeedsLid)));
        }
        let port = layout.field("PortSelect").and_then(|port| port.read(&data));
        assert!(port.is_none_or(|port| port == 1));
        assert!(
            mad_core::decode(&client.transport.sent[0].1).is_ok(),
            "{}",
            layout.name()
        );
    }
    assert!(LayoutInfo::named("Port").is_none());
}

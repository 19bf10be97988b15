//! The client ends whatever arrives, sends a Set once, and returns only what a reply held.

use mad_core::client::{Arrival, Client, Envelope, Transport};
use mad_core::exchange::Instant;
use mad_core::layout::LAYOUTS;
use mad_core::route::Route;
use mad_core::sa::{NodeRecord, Query};
use mad_core::smp::{PortInfo, PortInfoModifier};
use mad_core::types::Lid;

/// Each message starts as a good reply to the last request, and six bytes of the input spoil it.
struct Port<'a> {
    events: &'a [u8],
    request: [u8; 256],
    requests: u32,
    segment: u8,
    /// The data of every message is its number.
    messages: Vec<Vec<u8>>,
    now: u64,
}

impl Transport for Port<'_> {
    type Error = ();

    fn now(&mut self) -> Instant {
        Instant(self.now)
    }

    fn send(&mut self, to: Envelope, mad: &[u8; 256]) -> Result<bool, ()> {
        if to.timeout_ms != 0 {
            (self.request, self.segment) = (*mad, 0);
            self.requests += 1;
        }
        Ok(true)
    }

    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, ()> {
        let event = self.events.split_off(..6).unwrap_or(&[0; 6]);
        let mut mad = self.request.to_vec();
        mad[3] = if mad[3] == 0x12 { 0x92 } else { 0x81 };
        mad[4] = mad[1] & 0x80;
        let start = if mad[1] == 3 { 56 } else { 64 };
        mad[start..start + 64].fill(self.messages.len() as u8);
        match event[0] % 8 {
            0 => {
                self.now = self.now.max(deadline.0);
                return Ok(Arrival::Nothing);
            }
            1 if event[1] == 0 => return Err(()),
            2 => mad.resize(usize::from(event[1]) * 4, 0),
            kind @ (3..=5) => {
                self.segment = self.segment.wrapping_add(1);
                let flags = 1 | u8::from(self.segment == 1) << 1 | u8::from(kind == 5) << 2;
                let length = if kind == 5 { event[1] } else { 0 };
                mad[24..36].copy_from_slice(&[
                    1,
                    1,
                    flags,
                    0,
                    0,
                    0,
                    0,
                    self.segment,
                    0,
                    0,
                    0,
                    length,
                ]);
            }
            _ => {}
        }
        for change in event[2..].chunks(2) {
            if let Some(byte) = mad.get_mut(usize::from(change[0])) {
                *byte ^= change[1];
            }
        }
        self.now += u64::from(event[0]);
        (buffer.iter_mut().zip(&mad)).for_each(|(to, from)| *to = *from);
        let length = mad.len();
        self.messages.push(mad);
        Ok(match event[0] % 8 {
            1 => Arrival::Undelivered,
            _ => Arrival::Message(length),
        })
    }
}

/// The bytes choose a call, its layout or the size of its buffer, and then each event. Says whether
/// the call succeeded.
pub(crate) fn succeeds(input: &[u8]) -> bool {
    let Some((&[call, choice], events)) = input.split_first_chunk() else {
        return false;
    };
    let mut client = Client::new(Port {
        events,
        request: [0; 256],
        requests: 0,
        segment: 0,
        messages: Vec::new(),
        now: 0,
    });
    client.sa_lid = Some(Lid(1));
    let (route, mut buffer) = (Route::Lid(Lid(7)), vec![0xee; usize::from(choice) * 8]);
    let layout = LAYOUTS[usize::from(choice) % LAYOUTS.len()];
    // A read has three tries, and three more after a redirection.
    let (data, most_requests) = match call % 3 {
        0 => {
            let port = client.set(&route, PortInfoModifier::port(1), &PortInfo::new());
            (port.map(|port| port.as_bytes().to_vec()), 1)
        }
        1 => (
            client
                .get_layout(layout, &route, 1, &mut [0xee; 256])
                .map(Vec::from),
            6,
        ),
        _ => {
            let table = client.table(&Query::<NodeRecord>::new(), &mut buffer);
            let first = |record: &NodeRecord| record.as_bytes().to_vec();
            (
                table.map(|mut table| table.next().map_or(Vec::new(), first)),
                6,
            )
        }
    };
    let port = client.transport;
    assert!(port.requests <= most_requests);
    let Ok(data) = data else { return false };
    let start = if port.request[1] == 3 { 56 } else { 64 };
    let holds_it = |mad: &Vec<u8>| {
        mad.get(start..).is_some_and(|rest| rest.starts_with(&data))
            && mad[4..6] == [0, 0]
            && mad[12..18] == port.request[12..18]
    };
    assert!(port.messages.iter().any(holds_it));
    true
}

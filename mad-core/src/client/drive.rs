//! The loop between an exchange and a transport.

use super::{Arrival, Client, ClientError, Envelope, Transport};
use crate::exchange::{Exchange, Instant, Machine, Request, Slot};
use crate::mad::{MAD_SIZE, MgmtClass};

/// SMPs have no flow control, and OpenSM keeps no more than this on the wire.
const MOST_AT_ONE_NODE: u8 = 4;

/// A driver may hold a local SMP's write past its deadline, and queue the reply just afterwards.
const GRACE_MS: u32 = 5;

/// How many stray messages are read past a deadline, in search of good ones behind them.
const MOST_STRAYS: u8 = 64;

impl<T: Transport> Client<T> {
    /// Runs a machine to its end. The last message to arrive is left at the start of `buffer`.
    pub(super) fn drive(
        &mut self,
        slots: &mut [Slot],
        machine: &mut dyn Machine,
        buffer: &mut [u8],
    ) -> Result<(), ClientError<T::Error>> {
        let mut exchange = Exchange::new(slots, self.timeout_ms);
        exchange.restart();
        exchange.limit_per_node(MOST_AT_ONE_NODE);
        let outcome = self.move_packets(&mut exchange, machine, buffer);
        if outcome.is_err() {
            exchange.abandon(self.transport.now(), machine);
        }
        outcome
    }

    fn move_packets(
        &mut self,
        exchange: &mut Exchange<&mut [Slot]>,
        machine: &mut dyn Machine,
        buffer: &mut [u8],
    ) -> Result<(), ClientError<T::Error>> {
        let mut strays = 0_u8;
        loop {
            let not_before = self.send_all(exchange, machine)?;
            if exchange.is_finished(machine) {
                return Ok(());
            }
            let deadline = exchange.wake_at(machine).ok_or(ClientError::Stalled)?;
            let arrival = self.transport.receive(deadline.max(not_before), buffer);
            let arrival = arrival.map_err(ClientError::Transport)?;
            let now = self.transport.now();
            let is_expected = deliver(exchange, now, arrival, buffer, machine)?;
            strays = strays.saturating_add(u8::from(!is_expected && now >= deadline));
            // Nothing times out while its reply may be in the queue, unless strays never stop coming.
            if arrival == Arrival::Nothing || strays > MOST_STRAYS {
                exchange.on_wake(now, machine);
                strays = 0;
            }
        }
    }

    /// Sends all that is due, and returns the time before which no request should be given up.
    fn send_all(
        &mut self,
        exchange: &mut Exchange<&mut [Slot]>,
        machine: &mut dyn Machine,
    ) -> Result<Instant, ClientError<T::Error>> {
        let (mut now, mut not_before) = (self.transport.now(), Instant(0));
        while let Some(request) = exchange.next_packet(now, machine) {
            let (to, mad) = (self.envelope(request), *request.mad());
            let has_left = self.transport.send(to, &mad);
            // A send can block, and a machine must not take its reading for fresher than it is.
            let before = core::mem::replace(&mut now, self.transport.now());
            if !has_left.map_err(ClientError::Transport)? {
                exchange.on_undelivered(now, &mad, machine);
            } else if now >= before.after(to.timeout_ms) {
                not_before = now.after(GRACE_MS);
            }
        }
        Ok(not_before)
    }

    pub(super) fn envelope(&self, request: &Request) -> Envelope {
        let (queue_pair, service_level) = match request.redirection() {
            Some(named) => named,
            None if request.class() == MgmtClass::SUBN_ADM => (1, self.sa_service_level),
            None => (u32::from(!request.is_smp()), 0),
        };
        Envelope {
            lid: request.destination(),
            queue_pair,
            service_level,
            // To a transport, 0 would mean that no reply is wanted.
            timeout_ms: request.timeout_ms().max(1),
        }
    }
}

/// Gives the exchange what has arrived in `buffer`, and says whether it was a reply that it awaited.
fn deliver<E>(
    exchange: &mut Exchange<&mut [Slot]>,
    now: Instant,
    arrival: Arrival,
    buffer: &[u8],
    machine: &mut dyn Machine,
) -> Result<bool, ClientError<E>> {
    let too_long = |needed| ClientError::TooLong {
        needed: Some(needed),
    };
    let mad = buffer.first_chunk().ok_or(too_long(MAD_SIZE))?;
    match arrival {
        Arrival::Message(length) => match buffer.get(..length) {
            Some(bytes) => Ok(exchange.on_packet(now, bytes, machine)),
            None if exchange.awaits(mad) => Err(too_long(length)),
            None => Ok(false),
        },
        Arrival::Undelivered => {
            exchange.on_undelivered(now, mad, machine);
            Ok(false)
        }
        Arrival::Nothing => Ok(false),
    }
}

//! One call to the fabric: a blocking client that allocates nothing.
//!
//! A [`Client`] gets or sets an attribute, reads the SA's records, or runs [machines](Machine) such as
//! [`Control`](crate::port::Control), with the timeouts and retries of an
//! [`Exchange`](crate::exchange::Exchange). On Linux, the `umad` feature gives `Client::open`. Anywhere
//! else, implement [`Transport`]:
//!
//! ```
//! use mad_core::client::{Arrival, Client, Envelope, Transport};
//! use mad_core::{exchange::Instant, route::Route, smp::NodeInfo, types::Guid};
//! # struct Board(Option<[u8; 256]>);
//! # impl Board {
//! #     fn millis(&self) -> u64 { 0 }
//! #     fn post(&mut self, _: u32, _: u16, mad: &[u8; 256]) {
//! #         let mut reply = *mad;
//! #         (reply[3], reply[4], reply[64 + 19]) = (0x81, 0x80, 7);
//! #         self.0 = Some(reply);
//! #     }
//! #     fn poll_until(&mut self, _: u64) -> Option<[u8; 256]> { self.0.take() }
//! # }
//! # let board = Board(None);
//!
//! impl Transport for Board {
//!     type Error = core::convert::Infallible;
//!
//!     fn now(&mut self) -> Instant {
//!         Instant(self.millis())
//!     }
//!
//!     fn send(&mut self, to: Envelope, mad: &[u8; 256]) -> Result<bool, Self::Error> {
//!         self.post(to.queue_pair, to.lid.0, mad);
//!         Ok(true)
//!     }
//!
//!     fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, Self::Error> {
//!         let Some(mad) = self.poll_until(deadline.0) else {
//!             return Ok(Arrival::Nothing);
//!         };
//!         buffer[..256].copy_from_slice(&mad);
//!         Ok(Arrival::Message(256))
//!     }
//! }
//!
//! let node: NodeInfo = Client::new(board).get(&Route::LOCAL, ())?;
//! assert_eq!(node.node_guid(), Guid(7));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! During a call the client takes every MAD that arrives, and drops those that are not its replies. A
//! program that also serves requests on the port should do so in its [`Transport::receive`].

mod administrator;
mod drive;
mod error;
mod machines;
mod transport;
#[cfg(feature = "umad")]
mod umad;

pub use error::ClientError;
pub use transport::{Arrival, Envelope, Transport};

use crate::exchange::{Machine, NoReply, Request, Slot};
use crate::layout::{Layout, LayoutInfo};
use crate::mad::MAD_SIZE;
use crate::route::Route;
use crate::smp::{Modifier, SmpAttribute};
use crate::types::{Key, Lid};
use crate::{DecodeError, decode_as};
use machines::{OneRequest, Team};

/// The requests in flight, unless the caller lends the slots.
const WINDOW: usize = 4;

/// Requests and their replies through one local port, a call at a time.
#[derive(Debug)]
#[non_exhaustive]
pub struct Client<T> {
    /// The local port.
    pub transport: T,
    /// How long each try waits for its reply: 1,000 at first. A request that only reads has three.
    pub timeout_ms: u32,
    /// The M_Key of the SMPs that the client itself builds: 0 at first. A machine has its own.
    pub m_key: Key,
    /// The SA's LID. While it is `None`, each query first reads it from the local port, which follows
    /// a change of subnet manager but needs QP0.
    pub sa_lid: Option<Lid>,
    /// The service level of every request to the SA: 0 at first. It is read with the LID.
    pub sa_service_level: u8,
}

impl<T: Transport> Client<T> {
    /// A client that has sent nothing.
    pub const fn new(transport: T) -> Self {
        Self {
            transport,
            timeout_ms: 1000,
            m_key: Key(0),
            sa_lid: None,
            sa_service_level: 0,
        }
    }

    /// Reads an attribute of subnet management.
    ///
    /// # Errors
    /// If no good reply comes.
    pub fn get<A: SmpAttribute>(
        &mut self,
        route: &Route,
        modifier: A::Modifier,
    ) -> Result<A, ClientError<T::Error>> {
        let modifier = modifier.to_modifier();
        self.ask(Request::get(0, route, A::FORM, modifier, self.m_key))
    }

    /// Writes an attribute of subnet management, once, and returns what the node answered.
    ///
    /// Nothing is guarded or read back. To change a port, [`run`](Self::run) a
    /// [`Control`](crate::port::Control).
    ///
    /// # Errors
    /// If no good reply comes. The Set may still have been applied.
    pub fn set<A: SmpAttribute>(
        &mut self,
        route: &Route,
        modifier: A::Modifier,
        value: &A,
    ) -> Result<A, ClientError<T::Error>> {
        let modifier = modifier.to_modifier();
        self.ask(Request::set(0, route, value, modifier, self.m_key))
    }

    /// Reads an attribute that is chosen at run time, of any class, and returns its bytes.
    ///
    /// `selector` is as for [`LayoutInfo::request`].
    ///
    /// # Errors
    /// If the layout cannot be asked for by this route, or no good reply comes.
    pub fn get_layout<'b>(
        &mut self,
        layout: &LayoutInfo,
        route: &Route,
        selector: u32,
        buffer: &'b mut [u8; MAD_SIZE],
    ) -> Result<&'b [u8], ClientError<T::Error>> {
        let request = layout.request(route, selector, self.m_key);
        let reply = self.reply(request.map_err(ClientError::Unbuildable)?, buffer)?;
        Ok(layout.data(reply)?)
    }

    /// Sends a request of any class, and reads the attribute in its reply.
    ///
    /// ```
    /// # use mad_core::client::{Client, ClientError, Transport};
    /// use mad_core::{exchange::Request, perf::{PmHeader, PortCounters}, types::Lid};
    ///
    /// # fn read<T: Transport>(client: &mut Client<T>) -> Result<(), ClientError<T::Error>> {
    /// let port_3 = PmHeader::get::<PortCounters>(0, 3);
    /// let counts: PortCounters = client.ask(Request::new(0, Lid(7), *port_3.as_bytes()))?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If no good reply comes, or it holds no `A`.
    pub fn ask<A: Layout>(&mut self, request: Request) -> Result<A, ClientError<T::Error>> {
        Ok(*decode_as(self.reply(request, &mut [0; MAD_SIZE])?)?)
    }

    /// Sends any request, follows one redirection, and returns the whole reply.
    ///
    /// # Errors
    /// If no good reply comes, or it does not fit. The buffer needs at least 256 bytes.
    pub fn reply<'b>(
        &mut self,
        request: Request,
        buffer: &'b mut [u8],
    ) -> Result<&'b [u8], ClientError<T::Error>> {
        if buffer.len() < MAD_SIZE {
            let needed = Some(MAD_SIZE);
            return Err(ClientError::TooLong { needed });
        }
        let mut machine = OneRequest::new(request);
        self.drive(&mut [Slot::EMPTY], &mut machine, buffer)?;
        let mut length = machine.outcome.unwrap_or(Err(NoReply::Silence))?;
        if !T::REASSEMBLES
            && let Some(&mad) = buffer.first_chunk().filter(|_| length == MAD_SIZE)
            && administrator::begins_transfer(&mad)
        {
            length = self.reassemble(self.envelope(&machine.request), mad, buffer)?;
        }
        let too_short = DecodeError::too_short(buffer, length);
        Ok(buffer.get(..length).ok_or(too_short)?)
    }

    /// Runs a machine to its end, with up to four requests in flight. The machine holds its result.
    ///
    /// # Errors
    /// If the transport fails, or a reply is longer than one MAD. The machine has then been told of
    /// silence for each request in flight, and can be run on from there.
    pub fn run(&mut self, machine: &mut dyn Machine) -> Result<(), ClientError<T::Error>> {
        self.run_in(&mut [Slot::EMPTY; WINDOW], machine)
    }

    /// As [`run`](Self::run), with as many requests in flight as there are slots, and at most four of
    /// them at one node. More slots make a walk faster, and fewer take less stack.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_in(
        &mut self,
        slots: &mut [Slot],
        machine: &mut dyn Machine,
    ) -> Result<(), ClientError<T::Error>> {
        self.drive(slots, machine, &mut [0; MAD_SIZE])
    }

    /// Runs several machines side by side, until all have ended.
    ///
    /// They know nothing of each other, so one that changes a port can cut another's route. To change
    /// several ports, run one [`Batch`](crate::port::Batch).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_all(
        &mut self,
        machines: &mut [&mut dyn Machine],
    ) -> Result<(), ClientError<T::Error>> {
        self.run(&mut Team::new(machines))
    }
}

//! InfiniBand management datagrams (MADs), for firmware and for tools.
//!
//! This crate has the layouts of subnet management, subnet administration and performance management.
//! Its state machines control a port, read its counters, discover a fabric, and answer as a node's
//! agent. It is `no_std`, allocates nothing, has no unsafe code, and does no I/O of its own. No
//! accessor, decoder or state machine can panic, whatever comes off the wire.
//!
//! # Read a port
//!
//! On Linux, with the `umad` feature, this reads port 3 of the switch that is cabled to local port 1.
//! A directed route needs no LID and no subnet manager.
//!
//! ```no_run
//! # #[cfg(feature = "umad")] {
//! use mad_core::client::Client;
//! use mad_core::smp::{PortInfo, PortInfoModifier};
//!
//! let mut client = Client::open("mlx5_0", 1)?;
//! let port: PortInfo = client.get(&"0,1".parse()?, PortInfoModifier::port(3))?;
//! println!("{}, {}", port.port_state(), port.port_physical_state());
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The [`client`] also reads the SA's tables and runs the state machines, and on a board it needs only
//! three functions of yours.
//!
//! # Move the bytes yourself
//!
//! Build a request, send its 256 bytes to QP0, and [`decode`] what comes back.
//!
//! ```
//! use mad_core::smp::{Attribute, PortInfo, PortInfoModifier, SmpDirectedRoute};
//! use mad_core::types::{Lid, PortState};
//! use mad_core::{Mad, decode};
//! # fn send_and_receive(request: &[u8; 256]) -> [u8; 256] {
//! #     let mut reply = *request;
//! #     (reply[3], reply[4], reply[64 + 17], reply[64 + 32]) = (0x81, 0x80, 38, 4);
//! #     reply
//! # }
//!
//! // Port 1 of the node that is cabled to local port 2.
//! let mut request = SmpDirectedRoute::get::<PortInfo>(1, PortInfoModifier::port(1));
//! request.set_path(&[2])?;
//!
//! let reply = send_and_receive(request.as_bytes());
//!
//! let Mad::DirectedRoute(smp, Attribute::PortInfo(port)) = decode(&reply)? else {
//!     return Err("not a PortInfo".into());
//! };
//! assert!(smp.status().is_ok());
//! assert_eq!((port.lid(), port.port_state()), (Lid(38), PortState::ACTIVE));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each [layout](mod@layout) is a view of its wire bytes, with a getter and a setter for each field. A setter takes a
//! [type](types) that is exactly as wide as its field, so it has nothing to refuse.
//!
//! # Reset a port
//!
//! A Set writes every field of PortInfo, and its reply proves little. [`port::Control`] reads the port,
//! refuses a change that would cut it off, writes only what was asked, and reads it back.
//! [`client.run(&mut control)`](client::Client::run) runs it to its end. Where nothing may block, an
//! [`exchange::Exchange`] gives it transaction ids, timeouts and retries, and you supply `send`,
//! `receive` and the time.
//!
//! ```
//! use mad_core::exchange::{Exchange, Instant, Slot};
//! use mad_core::port::{Action, Change, Control, Options, Outcome, Target, Until};
//! use mad_core::route::Route;
//! # use mad_core::{smp::*, types::*};
//! # struct Adapter { now: u64, up_at: u64, resets: u32, reply: Option<[u8; 256]> }
//! # impl Adapter {
//! #     fn send(&mut self, _: Lid, mad: &[u8; 256]) {
//! #         let mut smp = SmpDirectedRoute::from_bytes(*mad);
//! #         if smp.attribute_as::<PortInfo>().is_some_and(|set| set.port_physical_state() == PhysicalState::POLLING) {
//! #             (self.up_at, self.resets) = (self.now + 500, self.resets + 1);
//! #         }
//! #         let (mut node, mut port) = (NodeInfo::new(), PortInfo::new());
//! #         node.set_node_type(NodeType::CA);
//! #         node.set_num_ports(1);
//! #         node.set_local_port_num(1);
//! #         port.set_local_port_num(1);
//! #         let is_up = self.now >= self.up_at;
//! #         port.set_port_state(if is_up { PortState::INITIALIZE } else { PortState::DOWN });
//! #         port.set_port_physical_state(if is_up { PhysicalState::LINK_UP } else { PhysicalState::POLLING });
//! #         smp.respond(Status::OK).unwrap();
//! #         if smp.attribute_id() == NodeInfo::ID { smp.put(&node) } else { smp.put(&port) }
//! #         self.reply = Some(*smp.as_bytes());
//! #     }
//! #     fn receive(&mut self, deadline: Instant) -> Option<[u8; 256]> {
//! #         self.now = if self.reply.is_some() { self.now + 1 } else { deadline.0 };
//! #         self.reply.take()
//! #     }
//! #     fn now(&self) -> Instant { Instant(self.now) }
//! # }
//! # let mut adapter = Adapter { now: 0, up_at: 0, resets: 0, reply: None };
//!
//! let mut options = Options::DEFAULT;
//! options.until = Some(Until::LinkUp);
//! let reset = Change::new(Some(Action::Reset));
//! let mut control = Control::new(Target::new(Route::LOCAL, 1), reset, options);
//!
//! // One request in flight, and 200 ms for each reply.
//! let mut exchange = Exchange::new([Slot::EMPTY; 1], 200);
//! loop {
//!     while let Some(request) = exchange.next_packet(adapter.now(), &mut control) {
//!         adapter.send(request.destination(), request.mad());
//!     }
//!     if exchange.is_finished(&control) {
//!         break;
//!     }
//!     let mad = adapter.receive(exchange.wake_at(&control).unwrap_or(adapter.now()));
//!     if !mad.is_some_and(|mad| exchange.on_packet(adapter.now(), &mad, &mut control)) {
//!         exchange.on_wake(adapter.now(), &mut control);
//!     }
//! }
//! assert_eq!(control.outcome(), Some(Outcome::Done));
//! # assert!(adapter.resets == 1 && adapter.now >= 500);
//! ```
//!
//! # Where things are
//!
//! | To | See |
//! |---|---|
//! | Get or set an attribute, read a table, or run a machine, in one call | [`client`] |
//! | Build, answer or read an SMP | [`smp`], and [`route`] for routes that start by LID |
//! | Send or read a trap | [`notice`] |
//! | Query the SA, or answer as one | [`sa`], and [`rmpp`] for tables of several MADs |
//! | Diagnose or change a port | [`port`] |
//! | Map a fabric that has no subnet manager | [`walk`] |
//! | Compare a fabric's cables with those that were saved | [`cabling`] |
//! | Find a GUID's LID, the way to a LID, or whether a subnet manager is alive | [`find`] |
//! | Read, clear or judge a port's counters | [`perf`] |
//! | Be a node's subnet management or performance agent | [`agent`] |
//! | Declare an attribute of your own | [`layout!`], with [`open_enum!`], [`flags!`] and [`modifier!`]; and [`vendor`] for other classes |
//! | Find a layout by name, and list, print or write its fields | [`layout::LayoutInfo`] |
//! | Make valid MADs for a fuzzer | [`generate`] |
//! | Put it on a board | [The firmware guide](guide::firmware) |
//!
//! The layouts are [tested](guide::layouts) against libibmad, OpenSM and Wireshark, and have not been checked on hardware.
//! Those that only one implementation describes say "Single source".

#![no_std]
#![forbid(unsafe_code)]

// The derives in `layout!` name this crate as other crates do.
extern crate self as mad_core;

pub mod agent;
pub mod cabling;
pub mod client;
mod decode;
pub mod exchange;
pub mod find;
pub mod generate;
#[cfg(doc)]
pub mod guide;
pub mod layout;
pub mod mad;
pub mod notice;
mod parse;
pub mod perf;
pub mod port;
pub mod rmpp;
pub mod route;
pub mod sa;
pub mod smp;
pub mod types;
pub mod vendor;
pub mod walk;

pub use decode::{DecodeError, Mad, Payload, decode, decode_as};
pub use parse::ParseError;
/// The crate whose `Device` is a [`Transport`](client::Transport). It needs the `umad` feature.
#[cfg(feature = "umad")]
pub use umad_sys;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

//! A client over a Linux umad device.

use umad_sys::{Address, Device, Errno, HEADER_ROOM, Message, Queue, process, wait};

use super::{Arrival, Client, ClientError, Envelope, Transport};
use crate::exchange::Instant;
use crate::layout::copy;
use crate::mad::{MAD_SIZE, MgmtClass};
use crate::smp::SmpDirectedRoute;

impl Client<Device> {
    /// A client on a local port, such as port 1 of `mlx5_0`. It needs the `umad` feature.
    ///
    /// # Errors
    /// As for [`Device::open_port`].
    pub fn open(adapter: &str, port: u8) -> Result<Self, ClientError<Errno>> {
        let device = Device::open_port(adapter, port);
        device.map(Self::new).map_err(ClientError::Transport)
    }
}

/// Each class is registered when it is first sent.
///
/// After [`process::catch_interrupts`], a signal ends the client's call with `EINTR`.
impl Transport for Device {
    type Error = Errno;

    const REASSEMBLES: bool = true;

    fn now(&mut self) -> Instant {
        Instant(process::now_ms())
    }

    fn send(&mut self, to: Envelope, mad: &[u8; MAD_SIZE]) -> Result<bool, Errno> {
        let smp = SmpDirectedRoute::view(mad);
        let queue = Queue::of_class(smp.mgmt_class().bits());
        let mut address = Address::new(queue, to.lid.0, to.service_level);
        address.queue_pair = to.queue_pair;
        let is_local = smp.mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE && smp.hop_count() == 0;
        self.register_for(mad)?;
        match Device::send(self, address, to.timeout_ms, mad) {
            // Linux gives a local SMP to the driver during the write, and fails that if it is dropped.
            Err(Errno::EINVAL) if is_local => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, Errno> {
        check_for_signal()?;
        if !wait(&mut [self.watch()], deadline.0)? {
            return check_for_signal().map(|()| Arrival::Nothing);
        }
        let mut frame = [0; HEADER_ROOM + MAD_SIZE];
        Ok(match Device::receive(self, &mut frame)? {
            Some(Message::Received(bytes)) => {
                copy(buffer, bytes);
                Arrival::Message(bytes.len())
            }
            Some(Message::TimedOut(bytes)) => {
                copy(buffer, bytes);
                Arrival::Undelivered
            }
            Some(Message::NeedsBuffer(size)) => Arrival::Message(self.receive_long(size, buffer)?),
            _ => Arrival::Nothing,
        })
    }
}

fn check_for_signal() -> Result<(), Errno> {
    match process::take_interrupt() {
        true => Err(Errno::EINTR),
        false => Ok(()),
    }
}

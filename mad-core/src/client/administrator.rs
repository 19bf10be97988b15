//! Asking the subnet administrator.

use super::{Arrival, Client, ClientError, Envelope, Transport};
use crate::exchange::Request;
use crate::mad::{MAD_SIZE, Method, MgmtClass, RmppStatus};
use crate::rmpp::{self, Progress, Receiver};
use crate::route::Route;
use crate::sa::{Query, SaAttribute, SaHeader, Table};
use crate::smp::{PortInfo, PortInfoModifier};
use crate::types::Lid;

/// The least wait for a table's next segment. Linux resends one after two seconds.
const SEGMENT_PATIENCE_MS: u32 = 5000;

/// Whether a reply is a segment of the SA's, which wants an ACK.
pub(super) fn begins_transfer(mad: &[u8; MAD_SIZE]) -> bool {
    let header = SaHeader::of(mad);
    // Where no kernel stands behind OpenSM, as on ibsim, it sets the flag and nothing else.
    header.mgmt_class() == MgmtClass::SUBN_ADM
        && header.rmpp_flags().active()
        && header.rmpp_version() != 0
}

impl<T: Transport> Client<T> {
    /// The one record that matches a query.
    ///
    /// # Errors
    /// [`Refused`](ClientError::Refused), with an [`SaStatus`](crate::sa::SaStatus), if none or
    /// several match. Otherwise as for [`table`](Self::table).
    pub fn record<R: SaAttribute>(&mut self, query: &Query<R>) -> Result<R, ClientError<T::Error>> {
        let sa = self.find_sa()?;
        self.ask(Request::new(0, sa, query.request(Method::GET, 0)))
    }

    /// Every record that matches a query, read into `buffer`.
    ///
    /// The buffer needs 56 bytes, and each record's size rounded up to 8; and at least 256 in all.
    ///
    /// # Errors
    /// If there is no subnet manager, no good reply comes, or the table does not fit.
    pub fn table<'b, R: SaAttribute>(
        &mut self,
        query: &Query<R>,
        buffer: &'b mut [u8],
    ) -> Result<Table<'b, R>, ClientError<T::Error>> {
        let request = Request::new(0, self.find_sa()?, query.get_table(0));
        Ok(Table::parse(self.reply(request, buffer)?)?)
    }

    fn find_sa(&mut self) -> Result<Lid, ClientError<T::Error>> {
        if let Some(lid) = self.sa_lid {
            return Ok(lid);
        }
        // Port 0 is a switch's own port, and on an adapter the one that is asked.
        let port: PortInfo = self.get(&Route::LOCAL, PortInfoModifier::port(0))?;
        self.sa_service_level = port.master_smsl().to_u8();
        let lid = port.master_smlid();
        lid.is_unicast()
            .then_some(lid)
            .ok_or(ClientError::NoManager)
    }

    /// Receives the transfer that begins with `segment` into `buffer`, and returns its length.
    pub(super) fn reassemble(
        &mut self,
        sender: Envelope,
        mut segment: [u8; MAD_SIZE],
        buffer: &mut [u8],
    ) -> Result<usize, ClientError<T::Error>> {
        let to = Envelope {
            timeout_ms: 0,
            ..sender
        };
        let patience = self.timeout_ms.max(SEGMENT_PATIENCE_MS);
        let mut receiver = Receiver::new(SaHeader::of(&segment).transaction_id(), buffer);
        let mut deadline = self.transport.now().after(patience);
        let mut progress = match receiver.receive(&segment) {
            // Only the first segment may come unacknowledged. It is also what ties the rest to the request.
            Ok(Progress::Ignored) => Err(rmpp::Error::Protocol(RmppStatus::BAD_SEGMENT_NUMBER)),
            progress => progress,
        };
        loop {
            if receiver.transmit(&mut segment) {
                let sent = self.transport.send(to, &segment);
                sent.map_err(ClientError::Transport)?;
            }
            match progress {
                Ok(Progress::Complete) => return Ok(receiver.message().map_or(0, <[u8]>::len)),
                Ok(Progress::Advanced) => deadline = self.transport.now().after(patience),
                Ok(Progress::Ignored) => {}
                Err(rmpp::Error::NoRoom) => return Err(ClientError::TooLong { needed: None }),
                Err(error) => return Err(ClientError::Transfer(error)),
            }
            let arrival = self.transport.receive(deadline, &mut segment);
            progress = match arrival.map_err(ClientError::Transport)? {
                Arrival::Message(MAD_SIZE) => receiver.receive(&segment),
                _ => Ok(Progress::Ignored),
            };
            if progress == Ok(Progress::Ignored) && self.transport.now() >= deadline {
                receiver.time_out();
                progress = Err(rmpp::Error::TimedOut);
            }
        }
    }
}

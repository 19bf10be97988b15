//! The receiving side of the reliable multi-packet protocol, by which the SA sends tables.
//!
//! Linux does this in the kernel. Firmware gives each MAD from the SA to a [`Receiver`], and sends
//! back the ACKs that it asks for. The sender does all the resending, so the receiver needs no clock:
//! call [`Receiver::time_out`] when you have waited long enough.
//!
//! ```
//! use mad_core::{rmpp::{Progress, Receiver}, sa::{NodeRecord, Query, Table}};
//! # use mad_core::sa::{SaHeader, respond_with_table};
//!
//! let request = Query::<NodeRecord>::new().get_table(7);
//! # let mut response = [0; 256];
//! # respond_with_table(SaHeader::of(&request), &[NodeRecord::new()], &mut response)?;
//! # let (receive, send) = (|| response, |_: &[u8; 256]| ());
//! send(&request);
//! let mut buffer = [0; 4096];
//! let mut receiver = Receiver::new(7, &mut buffer);
//! loop {
//!     let progress = receiver.receive(&receive());
//!     let mut reply = [0; 256];
//!     if receiver.transmit(&mut reply) {
//!         send(&reply);
//!     }
//!     if progress? == Progress::Complete {
//!         break;
//!     }
//! }
//! let nodes = Table::<NodeRecord>::parse(receiver.message().unwrap_or_default())?;
//! assert_eq!(nodes.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use core::{fmt, num::NonZeroU16};

use crate::{
    layout::copy,
    mad::{BASE_VERSION, MAD_SIZE, MgmtClass, RmppFlags, RmppHeader, RmppStatus, RmppType},
    sa::{self, SaHeader},
    types::{Key, Uint},
};

/// The version of the protocol.
pub const VERSION: u8 = 1;

/// The RRespTime that gives no time.
pub(crate) const NO_RESPONSE_TIME: Uint<5> = Uint::MAX;

/// What a full segment adds to PayloadLength.
const SEGMENT_PAYLOAD: u64 = (MAD_SIZE - RmppHeader::SIZE) as u64;

/// The faults that show in an active header alone.
pub(crate) fn check_header(header: &SaHeader) -> Result<(), RmppStatus> {
    if header.rmpp_version() != VERSION {
        return Err(RmppStatus::UNSUPPORTED_VERSION);
    }
    match header.rmpp_type() {
        RmppType::DATA | RmppType::ACK if header.rmpp_status() != RmppStatus::NORMAL => {
            Err(RmppStatus::ILLEGAL_STATUS)
        }
        RmppType::DATA if header.rmpp_flags().first() != (header.data1() == 1) => {
            Err(RmppStatus::BAD_SEGMENT_NUMBER)
        }
        RmppType::DATA | RmppType::ACK | RmppType::STOP | RmppType::ABORT => Ok(()),
        _ => Err(RmppStatus::BAD_TYPE),
    }
}

/// The part of a last segment's data that its PayloadLength counts.
pub(crate) fn counted_data<'a>(header: &SaHeader, data: &'a [u8]) -> Option<&'a [u8]> {
    data.get(
        ..usize::try_from(header.data2())
            .ok()?
            .checked_sub(SaHeader::IN_PAYLOAD)?,
    )
}

/// What a MAD did to a transfer that has not failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Nothing: it belongs to another transaction, repeats a segment, or came out of order.
    Ignored,
    /// It was the next segment, and more are to come.
    Advanced,
    /// The message is whole: see [`Receiver::message`].
    Complete,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ignored => "ignored",
            Self::Advanced => "advanced",
            Self::Complete => "complete",
        })
    }
}

/// Why a transfer failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The message does not fit the buffer.
    NoRoom,
    /// The sender broke the protocol in this way.
    Protocol(RmppStatus),
    /// The sender gave up, for this reason.
    Aborted(RmppStatus),
    /// The caller gave up.
    TimedOut,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRoom => f.write_str("the message does not fit the buffer"),
            Self::Protocol(reason) => write!(f, "the sender broke the protocol: {reason:?}"),
            Self::Aborted(reason) => write!(f, "the sender gave up: {reason:?}"),
            Self::TimedOut => f.write_str("the transfer took too long"),
        }
    }
}

impl core::error::Error for Error {}

/// Puts one SA message together in the caller's buffer.
///
/// Segments are taken in order only. The buffer needs 56 bytes for the headers, and room for the
/// records. A response that is a single MAD outside the protocol, as failures are, needs 256.
pub struct Receiver<'a> {
    buffer: &'a mut [u8],
    length: usize,
    transaction_id: u64,
    /// The headers of the first packet, from which replies are made.
    first: Option<SaHeader>,
    /// The number of the last segment taken.
    received: u32,
    /// The number of the last segment that the sender may send.
    window_last: u32,
    window: NonZeroU16,
    outcome: Option<Result<(), Error>>,
    owes_reply: bool,
}

impl<'a> Receiver<'a> {
    /// The segments that the sender may send between ACKs, unless [`with_window`](Self::with_window) is used.
    pub const DEFAULT_WINDOW: NonZeroU16 = NonZeroU16::new(8).unwrap();

    /// Waits for the message with this transaction id.
    pub fn new(transaction_id: u64, buffer: &'a mut [u8]) -> Self {
        Self {
            buffer,
            length: 0,
            transaction_id,
            first: None,
            received: 0,
            window_last: 1,
            window: Self::DEFAULT_WINDOW,
            outcome: None,
            owes_reply: false,
        }
    }

    /// Lets the sender send `segments` between ACKs: at most what the receive queue holds.
    #[must_use]
    pub fn with_window(mut self, segments: NonZeroU16) -> Self {
        self.window = segments;
        self
    }

    /// Takes a MAD. Whatever it returns, call [`transmit`](Self::transmit) next.
    ///
    /// # Errors
    /// If the transfer has failed, by this MAD or earlier.
    pub fn receive(&mut self, mad: &[u8; MAD_SIZE]) -> Result<Progress, Error> {
        let header = SaHeader::of(mad);
        if let Some(Err(error)) = self.outcome {
            return Err(error);
        }
        if !self.is_ours(header) {
            return Ok(Progress::Ignored);
        }
        if self.outcome.is_some() {
            // The sender repeats its segments if our last ACK was lost.
            self.owes_reply |= self.received != 0
                && header.rmpp_flags().active()
                && header.rmpp_type() == RmppType::DATA;
            return Ok(Progress::Ignored);
        }
        let progress = self.take(mad);
        match progress {
            Ok(Progress::Complete) => self.outcome = Some(Ok(())),
            Ok(_) => {}
            Err(error) => {
                self.first.get_or_insert(*header);
                self.outcome = Some(Err(error));
                self.owes_reply =
                    header.rmpp_flags().active() && !matches!(error, Error::Aborted(_));
            }
        }
        progress
    }

    /// Gives up on a transfer that has not ended, and tells the sender if one had begun.
    pub fn time_out(&mut self) {
        if self.outcome.is_none() {
            self.outcome = Some(Err(Error::TimedOut));
            self.owes_reply = true;
        }
    }

    /// Writes the ACK, STOP or ABORT that is due, and returns whether one was.
    #[must_use]
    pub fn transmit(&mut self, mad: &mut [u8; MAD_SIZE]) -> bool {
        let (true, Some(first)) = (core::mem::take(&mut self.owes_reply), &self.first) else {
            return false;
        };
        let (kind, status, segment, window_last) = match self.outcome {
            None | Some(Ok(())) => (
                RmppType::ACK,
                RmppStatus::NORMAL,
                self.received,
                self.window_last,
            ),
            Some(Err(Error::NoRoom)) => (RmppType::STOP, RmppStatus::RESOURCES_EXHAUSTED, 0, 0),
            Some(Err(Error::TimedOut)) => (RmppType::ABORT, RmppStatus::TOTAL_TIME_TOO_LONG, 0, 0),
            Some(Err(Error::Protocol(reason) | Error::Aborted(reason))) => {
                (RmppType::ABORT, reason, 0, 0)
            }
        };
        *mad = [0; MAD_SIZE];
        let reply = SaHeader::of_mut(mad);
        *reply = *first;
        reply.set_r(!first.r());
        reply.set_sm_key(Key(0));
        reply.set_rmpp_version(VERSION);
        reply.set_rmpp_type(kind);
        reply.set_r_resp_time(NO_RESPONSE_TIME);
        reply.set_rmpp_flags(RmppFlags::new().with_active(true));
        reply.set_rmpp_status(status);
        reply.set_data1(segment);
        reply.set_data2(window_last);
        true
    }

    /// The whole message, for [`Table::parse`](sa::Table::parse) or [`decode`](crate::decode). `None` until then.
    pub fn message(&self) -> Option<&[u8]> {
        self.buffer
            .get(..self.length)
            .filter(|_| self.outcome == Some(Ok(())))
    }

    fn is_ours(&self, header: &SaHeader) -> bool {
        let kind = |header: &SaHeader| (header.r(), header.method(), header.attribute_id());
        header.base_version() == BASE_VERSION
            && header.mgmt_class() == MgmtClass::SUBN_ADM
            && header.transaction_id() == self.transaction_id
            && self
                .first
                .as_ref()
                .is_none_or(|first| kind(first) == kind(header))
    }

    fn take(&mut self, mad: &[u8; MAD_SIZE]) -> Result<Progress, Error> {
        let header = SaHeader::of(mad);
        if !header.rmpp_flags().active() {
            if self.received != 0 {
                return Ok(Progress::Ignored);
            }
            return self.append(mad).map(|()| Progress::Complete);
        }
        check_header(header).map_err(Error::Protocol)?;
        match header.rmpp_type() {
            RmppType::DATA => {}
            RmppType::ACK => return Ok(Progress::Ignored),
            _ => return Err(Error::Aborted(header.rmpp_status())),
        }
        match header.data1().checked_sub(1) {
            None => Err(Error::Protocol(RmppStatus::BAD_SEGMENT_NUMBER)),
            Some(before) if before == self.received => self.take_segment(header, sa::data(mad)),
            Some(before) => {
                // A repeated segment means that our ACK was lost, so it is sent again. A segment
                // after a gap needs none: the sender resends when its timer runs out.
                self.owes_reply |= before < self.received;
                Ok(Progress::Ignored)
            }
        }
    }

    fn take_segment(&mut self, header: &SaHeader, data: &[u8]) -> Result<Progress, Error> {
        const BAD_LENGTH: Error = Error::Protocol(RmppStatus::BAD_LENGTH);
        let is_last = header.rmpp_flags().last();
        // The first segment may give the length of the whole payload, or 0.
        let promised = u64::from(self.first.get_or_insert(*header).data2());
        let before = u64::from(self.received) * SEGMENT_PAYLOAD;
        let (data, keeps_promise) = if is_last {
            (
                counted_data(header, data).ok_or(BAD_LENGTH)?,
                before + u64::from(header.data2()) == promised,
            )
        } else {
            (data, before + SEGMENT_PAYLOAD < promised)
        };
        if promised != 0 && !keeps_promise {
            return Err(BAD_LENGTH);
        }
        if self.received == 0 {
            self.append(header.as_bytes())?;
        }
        self.append(data)?;
        self.received = header.data1();
        if is_last {
            let length = u32::try_from(self.length.saturating_sub(SaHeader::SIZE));
            let stored = self.buffer.first_chunk_mut().ok_or(Error::NoRoom)?;
            SaHeader::view_mut(stored).mark_whole_message(length.map_err(|_| Error::NoRoom)?);
            self.owes_reply = true;
            return Ok(Progress::Complete);
        }
        if self.received == self.window_last {
            self.window_last = self.window_last.saturating_add(self.window.get().into());
            self.owes_reply = true;
        }
        Ok(Progress::Advanced)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let end = self.length.saturating_add(bytes.len());
        copy(
            self.buffer.get_mut(self.length..end).ok_or(Error::NoRoom)?,
            bytes,
        );
        self.length = end;
        Ok(())
    }
}

impl fmt::Debug for Receiver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver")
            .field("transaction_id", &self.transaction_id)
            .field("received", &self.received)
            .field("outcome", &self.outcome)
            .finish_non_exhaustive()
    }
}

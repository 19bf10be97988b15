//! What became of a request.

use core::fmt;

use zerocopy::FromBytes;

use super::Carriage;
use super::request::header;
use crate::layout::Layout;
use crate::mad::{MAD_SIZE, MgmtClass};
use crate::types::Status;

/// What became of a request.
#[derive(Clone, Copy)]
pub enum Answer<'a> {
    /// A reply with a good status.
    Reply(Reply<'a>),
    /// A reply with this status. A refused Set may have been applied in part.
    Refused(Status),
    /// No reply to any try. A Set may have been applied.
    Silence,
}

impl<'a> Answer<'a> {
    pub(super) fn of(reply: Reply<'a>) -> Self {
        let mut bits = u16::from_be_bytes([reply.mad[4], reply.mad[5]]);
        if header(reply.mad).mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE {
            bits &= 0x7fff; // The top bit is the direction.
        }
        match bits {
            0 => Self::Reply(reply),
            _ => Self::Refused(Status::from_bits(bits)),
        }
    }

    /// The good reply.
    ///
    /// # Errors
    /// If there was none.
    pub fn reply(self) -> Result<Reply<'a>, NoReply> {
        match self {
            Self::Reply(reply) => Ok(reply),
            Self::Refused(status) => Err(NoReply::Refused(status)),
            Self::Silence => Err(NoReply::Silence),
        }
    }
}

/// Why a request has no good reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoReply {
    /// The reply had this status.
    Refused(Status),
    /// No try was answered.
    Silence,
}

impl fmt::Display for NoReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(status) if status.busy() => f.write_str("the node stayed busy"),
            Self::Refused(status) => write!(f, "refused with status {:#06x}", status.into_bits()),
            Self::Silence => f.write_str("no reply"),
        }
    }
}

impl core::error::Error for NoReply {}

/// A reply that matches its request and has a good status.
#[derive(Clone, Copy)]
pub struct Reply<'a> {
    pub(super) mad: &'a [u8; MAD_SIZE],
    pub(super) bytes: &'a [u8],
}

impl<'a> Reply<'a> {
    /// The reply as one MAD: padded with zeros if it was shorter, and cut if it was longer.
    pub fn mad(self) -> &'a [u8; MAD_SIZE] {
        self.mad
    }

    /// The reply at the length that [`on_message`](super::Exchange::on_message) was given. Read a
    /// [table](crate::sa::Table) from this, since padding would look like more records.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The attribute or SA record, unless the reply's class or attribute id is not that of `A`.
    pub fn read<A: Layout + FromBytes>(self) -> Option<A> {
        A::INFO.is_carried_by(self.mad).then(|| self.attribute())
    }

    /// The attribute or SA record as any type, with no check that it is the one that was asked for.
    pub fn attribute<A: FromBytes>(self) -> A {
        // The most that any class has room for: a MAD less the common header.
        const { assert!(size_of::<A>() <= MAD_SIZE - 24) };
        match A::read_from_prefix(self.data()) {
            Ok((attribute, _)) => attribute,
            Err(_) => A::new_zeroed(),
        }
    }

    /// What follows the headers of the reply's class.
    fn data(self) -> &'a [u8] {
        let start = Carriage::of(header(self.mad).mgmt_class()).data_offset;
        self.mad.get(start.into()..).unwrap_or_default()
    }
}

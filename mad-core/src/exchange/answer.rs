//! What became of a request.

use core::fmt;

use super::Carriage;
use crate::mad::{MAD_SIZE, MadHeader};
use crate::sa::ClassPortInfo;
use crate::smp::{SmpAttribute, SmpLidRouted};
use crate::types::Status;

/// What became of a request.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Answer<'a> {
    /// A reply with a good status.
    Reply(Reply<'a>),
    /// A reply with this status. A refused Set may have been applied in part.
    Refused(Status),
    /// The request must go [where this says](super::Request::redirect). An SMP never gets this answer.
    Redirected(&'a ClassPortInfo),
    /// No reply to any try. A Set may have been applied.
    Silence,
}

impl<'a> Answer<'a> {
    pub(super) fn of(reply: Reply<'a>) -> Self {
        let header = MadHeader::of(reply.mad);
        let status = header.status();
        if status.is_ok() {
            return Self::Reply(reply);
        }
        let class = header.mgmt_class();
        let data = reply.bytes.get(Carriage::of(class).data_offset.into()..);
        match data.and_then(<[u8]>::first_chunk) {
            Some(to) if status == Status::REDIRECT && !class.is_smp() => {
                Self::Redirected(ClassPortInfo::view(to))
            }
            _ => Self::Refused(status),
        }
    }

    /// The good reply.
    ///
    /// # Errors
    /// If there was none. A redirection counts as a refusal.
    pub fn reply(self) -> Result<Reply<'a>, NoReply> {
        match self {
            Self::Reply(reply) => Ok(reply),
            Self::Refused(status) => Err(NoReply::Refused(status)),
            Self::Redirected(_) => Err(NoReply::Refused(Status::REDIRECT)),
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
            Self::Refused(status) => write!(f, "refused with status {status}"),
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

    /// The reply at its true length. In any class, [`decode_as`](crate::decode_as) reads an attribute
    /// from this, and [`Table::parse`](crate::sa::Table::parse) a table.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The attribute of an SMP. `A` is the one that was asked for: no reply about another gets here.
    pub fn attribute<A: SmpAttribute>(self) -> A {
        *A::of(SmpLidRouted::view(self.mad).smp_data())
    }
}

//! Why a client's call failed.

use core::fmt;

use crate::exchange::NoReply;
use crate::mad::BuildError;
use crate::types::Status;
use crate::{DecodeError, rmpp};

/// Why a call of a [`Client`](super::Client) failed. `E` is its transport's error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientError<E> {
    /// The local port could not be used.
    Transport(E),
    /// No reply came: there is no route, or the M_Key is wrong. A Set may have been applied.
    Silence,
    /// The reply has this status. A refused Set may have been applied in part.
    Refused(Status),
    /// The reply does not hold what was asked for.
    Malformed(DecodeError),
    /// The reply is longer than the buffer. The client can go on.
    TooLong {
        /// The length that would do, where the transport knows it.
        needed: Option<usize>,
    },
    /// A table began to arrive, and did not end well.
    Transfer(rmpp::Error),
    /// The local port knows of no subnet manager, so there is no SA to ask.
    NoManager,
    /// The request could not be made.
    Unbuildable(BuildError),
    /// A machine is not done, yet has nothing to send and nothing to wait for.
    Stalled,
}

impl<E> From<NoReply> for ClientError<E> {
    fn from(reason: NoReply) -> Self {
        match reason {
            NoReply::Refused(status) => Self::Refused(status),
            NoReply::Silence => Self::Silence,
        }
    }
}

impl<E> From<DecodeError> for ClientError<E> {
    fn from(error: DecodeError) -> Self {
        Self::Malformed(error)
    }
}

impl<E: fmt::Display> fmt::Display for ClientError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Transport(error) => write!(f, "cannot use the local port: {error}"),
            Self::Silence => NoReply::Silence.fmt(f),
            Self::Refused(status) => NoReply::Refused(*status).fmt(f),
            Self::Malformed(error) => write!(f, "a bad reply: {error}"),
            Self::TooLong { needed: None } => f.write_str("the reply does not fit the buffer"),
            Self::TooLong {
                needed: Some(needed),
            } => write!(f, "the reply needs a buffer of {needed} bytes"),
            Self::Transfer(error) => error.fmt(f),
            Self::NoManager => f.write_str("the local port knows of no subnet manager"),
            Self::Unbuildable(error) => error.fmt(f),
            Self::Stalled => f.write_str("a machine is waiting for nothing"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for ClientError<E> {}

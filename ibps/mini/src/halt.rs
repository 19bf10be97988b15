//! Each way in which a command can fail, with its sentence and its exit code.

use core::fmt;

use mad_core::port::{Outcome, ReadError, Refusal};
use umad_sys::Errno;

/// The part of a command that is malformed, or that only ibps takes. The word itself is never shown,
/// since any could be a mistyped key.
#[derive(Clone, Copy)]
pub(crate) enum BadWord {
    Option,
    Time,
    Key,
    Target,
    Device,
    Port,
    Operation,
    Rate,
}

impl BadWord {
    fn name(self) -> &'static str {
        match self {
            Self::Option => "option",
            Self::Time => "time",
            Self::Key => "M_Key",
            Self::Target => "target",
            Self::Device => "device",
            Self::Port => "port number",
            Self::Operation => "operation",
            Self::Rate => "speed or width",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Halt {
    Bad(BadWord),
    TwoLocalPorts,
    WaitsForDisabledPort,
    Settings,
    NoAdapter,
    NoLocalPort,
    NoLink,
    SeveralPorts,
    Planes,
    SilentLid,
    UnknownGuid,
    UnknownPeer,
    GuidOfOtherPort,
    StaleDeviceNode,
    NeedsLid,
    Device(Errno),
    /// The local port takes no SMPs, and ibps might answer from sysfs.
    OnlySysfs(Errno),
    /// The local port failed after a Set, which has not been read back.
    CutShort(Errno),
    Unread(ReadError),
    Ended(Outcome),
    Output(Errno),
}

impl Halt {
    /// As in ibps.
    pub(crate) fn exit_code(self) -> u8 {
        match self {
            Self::Bad(_) | Self::TwoLocalPorts | Self::WaitsForDisabledPort | Self::Settings => 2,
            Self::Ended(Outcome::Refused(Refusal::WrongKey)) => 1,
            Self::SeveralPorts
            | Self::Planes
            | Self::SilentLid
            | Self::UnknownGuid
            | Self::UnknownPeer
            | Self::GuidOfOtherPort
            | Self::OnlySysfs(_)
            | Self::Ended(Outcome::Refused(_)) => 3,
            Self::Device(Errno::EINTR)
            | Self::CutShort(_)
            | Self::Ended(Outcome::Unknown | Outcome::Fdr10Unknown | Outcome::WaitExpired) => 4,
            _ => 1,
        }
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Bad(word) => return write!(f, "bad {}, or words that only ibps takes. See --help", word.name()),
            Self::TwoLocalPorts => "the target names one local port, and -C or -P another",
            Self::WaitsForDisabledPort => "a disabled port has no link to wait for",
            Self::Settings => "/etc/infiniband-diags/ibdiag.conf has settings, which only ibps reads",
            Self::NoAdapter => "there is no such adapter. Is sysfs mounted, and its driver loaded? Try modprobe mlx5_ib",
            Self::NoLocalPort => "there is no such local InfiniBand port",
            Self::NoLink => "no local port with a link could lead there",
            Self::SeveralPorts => "that could go through several local ports. Choose one with -C and -P, or use ibps",
            Self::Planes => "the adapter has planes, which only ibps handles",
            Self::SilentLid => "that LID does not answer, or wants an M_Key. Give a path, or use ibps",
            Self::UnknownGuid => "no subnet manager leads to that GUID. Give a LID or a path, or use ibps",
            Self::UnknownPeer => "the peer of that adapter is unknown. Give a path, or use ibps",
            Self::GuidOfOtherPort => "that is the GUID of another port of the adapter",
            Self::StaleDeviceNode => "the device node in /dev/infiniband leads to another port",
            Self::NeedsLid => "the port takes no Set until it has a LID, and only ibps can find a free one",
            Self::Device(Errno::EINTR) => "interrupted",
            Self::Device(Errno::ETIMEDOUT) => "the local port does not answer. It may want its M_Key",
            Self::Device(Errno::ENOENT) => "the port has no device node. Mount /dev, and run modprobe ib_umad",
            Self::Device(error) => return write!(f, "the local port cannot be used: {error}"),
            Self::OnlySysfs(error) => {
                return write!(f, "{}. Only ibps can answer from sysfs", Self::Device(error));
            }
            Self::CutShort(error) => return write!(f, "{}. {UNCHECKED}", Self::Device(error)),
            Self::Unread(error) => return error.fmt(f),
            Self::Ended(outcome @ Outcome::Refused(refusal)) if refusal.is_about_route() => {
                return write!(f, "{outcome}. Only ibps can look for a second route");
            }
            Self::Ended(outcome) => return outcome.fmt(f),
            Self::Output(error) => return write!(f, "the output cannot be written: {error}"),
        })
    }
}

const UNCHECKED: &str = "A Set was sent, and has not been read back";

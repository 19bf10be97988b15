//! Outcomes, refusals and diagnoses in words, each a clause that can follow a colon.

use core::error::Error;
use core::fmt::{Display, Formatter, Result};

use super::{Diagnosis, InvalidValue, NoPeer, Outcome, ReadError, Refusal, Setting, Speed, Width};

impl Display for Speed {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(self.name())
    }
}

impl Display for Width {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(self.name())
    }
}

/// The field's name in the specification.
impl Display for Setting {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(match self {
            Self::Speed => "LinkSpeedEnabled",
            Self::ExtSpeed => "LinkSpeedExtEnabled",
            Self::ExtSpeed2 => "LinkSpeedExtEnabled2",
            Self::Fdr10 => "FDR10",
            Self::Width => "LinkWidthEnabled",
            Self::VirtualLanes => "OperationalVLs",
            Self::Mtu => "NeighborMTU",
            Self::Lid => "LID",
            Self::SmLid => "MasterSMLID",
            Self::Lmc => "LMC",
            Self::MKey => "M_Key",
            Self::MKeyLease => "M_KeyLeasePeriod",
            Self::MKeyProtect => "M_KeyProtectBits",
        })
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Unread(error) => return write!(f, "the port could not be read: {error}"),
            Self::Refused(refusal) => return write!(f, "refused: {refusal}"),
            Self::Rejected(status) => {
                let bits = status.into_bits();
                return write!(f, "the port rejected the Set with status {bits:#x}");
            }
            Self::Done => "the port is as asked",
            Self::Accepted => "the port accepted the Set, and could not be read back",
            Self::Planned => "nothing stands in the way, and no Set was sent",
            Self::Withheld => "no Set was sent, since another port was refused",
            Self::NotAwaited => "enough other links came up, so this one was not waited for",
            Self::NotTaken => "the change did not take",
            Self::Reverted => "the speed or width was put back, probably by a subnet manager",
            Self::OtherNode => "another node now answers on the route",
            Self::Fdr10Unknown => "FDR10 may still be enabled",
            Self::Unknown => "a Set was sent, and nothing shows what it did",
            Self::WaitExpired => "the link did not come up in time",
            Self::RolledBack { link_up: true } => "rolled back, and the link is up again",
            Self::RolledBack { link_up: false } => "rolled back, and the link is still down",
            Self::RollbackFailed => "the link did not come up, and the rollback failed",
            Self::Overtaken => "somebody else disabled or altered the port meanwhile",
        })
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::UnsupportedSpeed(speed) => return write!(f, "the port does not support {speed}"),
            Self::UnsupportedWidth(width) => return write!(f, "the port does not support {width}"),
            Self::Unsupported(setting) => {
                return write!(f, "the port does not support that value of {setting}");
            }
            Self::NoSpeedUpTo(speed) => return write!(f, "the port has no speed up to {speed}"),
            Self::NoWidthUpTo(width) => return write!(f, "the port has no width up to {width}"),
            Self::DisablesOwnRoute => "the route needs the port, so nothing could enable it again",
            Self::RetrainsOwnRoute => "the route needs the port, which may not train at a new rate",
            Self::CarriesOtherRoutes => "other ports of the batch are reached through this one",
            Self::BehindOtherPort => "the route may need another port of the batch",
            Self::SharedLid => "several ports cannot have one LID",
            Self::LidTaken => "another port has that LID",
            Self::LidUnchecked => "nothing shows that the LID is free",
            Self::LidOnExternalPort => "a switch keeps its LID in port 0",
            Self::NoCommonSpeed => "the two ends would have no speed in common",
            Self::NoCommonWidth => "the two ends would have no width in common",
            Self::WrongKey => "the port is protected by another M_Key",
            Self::CannotDisableXdr => "the code that turns XDR off is not known",
            Self::NoVendorAttribute => "the port did not give the attribute that holds FDR10",
            Self::KeyOnExternalPort => "a switch keeps its M_Key in port 0",
        })
    }
}

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match *self {
            Self::Degraded { allowed_megabits } => {
                return write!(f, "below the {allowed_megabits} Mb/s that both ends allow");
            }
            Self::Capped {
                near,
                supported_megabits,
            } => {
                let end = if near { "this" } else { "the far" };
                return write!(f, "capped at {end} end, below {supported_megabits} Mb/s");
            }
            Self::Disabled => "disabled or asleep",
            Self::Polling => "polling for a peer",
            Self::Training => "training",
            Self::NotActive => "up, but not Active",
            Self::Pending => "above what is enabled, until the next training",
            Self::Healthy => "healthy",
        })
    }
}

impl Display for ReadError {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Refused(status) if status.busy() => "the node is busy",
            Self::Refused(status) => {
                return write!(f, "the node answered with status {:#x}", status.into_bits());
            }
            Self::NoSuchPort(count) => return write!(f, "the node's last port is {count}"),
            Self::NodeSilent => "no node answers",
            Self::PortSilent => "the node answers, but not about the port",
            Self::TooSlow => "the node answers too slowly for a safe change",
        })
    }
}

impl Display for NoPeer {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::NotAsked => "the peer was not asked for",
            Self::NoLink => "there is no link",
            Self::NotForwarded => "an adapter does not forward to its peer",
            Self::NoRoute => "there is no route to the peer",
            Self::Silent => "the peer does not answer",
        })
    }
}

impl Display for InvalidValue {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str("the value is outside its field's range")
    }
}

impl Error for Refusal {}
impl Error for ReadError {}
impl Error for NoPeer {}
impl Error for InvalidValue {}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::string::ToString;

    use crate::port::rig::*;

    #[test]
    fn an_outcome_gives_its_cause() {
        let error: Box<dyn core::error::Error> = Box::new(Refusal::Unsupported(Setting::Mtu));
        assert_eq!(
            error.to_string(),
            "the port does not support that value of NeighborMTU"
        );
        assert_eq!(
            Outcome::Refused(Refusal::UnsupportedSpeed(Speed::Hdr)).to_string(),
            "refused: the port does not support HDR"
        );
        assert_eq!(
            rejected(INVALID).to_string(),
            "the port rejected the Set with status 0x1c"
        );
    }
}

//! Why a command failed, and its exit code.

use crate::base::text::{Text, put, text};

/// Declares each kind with its name in JSON and its exit code.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $name:literal $code:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }

            pub(crate) fn exit_code(self) -> u8 {
                match self {
                    $(Self::$kind => $code,)*
                }
            }
        }
    };
}

kinds! {
    NoAdapter "no_adapter" 1,
    NoUmad "no_umad" 1,
    NoDeviceNode "no_device_node" 1,
    NoPermission "no_permission" 1,
    /// The port is not one that can ever send SMPs.
    Unusable "unusable_port" 1,
    Device "device_error" 1,
    NoLink "no_link" 1,
    NoAnswer "no_answer" 1,
    NotFound "not_found" 1,
    WrongKey "wrong_key" 1,
    Rejected "rejected" 1,
    NotTaken "not_taken" 1,
    Reverted "reverted" 1,
    OtherNode "other_node" 1,
    RolledBack "rolled_back" 1,
    RollbackFailed "rollback_failed" 1,
    /// Somebody else changed the port meanwhile.
    Overtaken "overtaken" 1,
    Output "output" 1,
    Usage "usage" 2,
    /// The command needs a feature that this build leaves out.
    NotBuilt "not_built" 2,
    Refused "refused" 3,
    Ambiguous "ambiguous" 3,
    Unknown "unknown_outcome" 4,
    WaitExpired "wait_expired" 4,
    Interrupted "interrupted" 4,
    Incomplete "incomplete" 4,
    DuplicateGuid "duplicate_guid" 5,
    Unhealthy "unhealthy" 6,
}

impl Kind {
    /// Of this and another, the one with the higher exit code.
    pub(crate) fn worst(self, other: Option<Self>) -> Self {
        other
            .filter(|other| other.exit_code() >= self.exit_code())
            .unwrap_or(self)
    }
}

/// Boxed, so that a `Result` fits in registers.
pub(crate) type Failure = Box<FailureDetail>;

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

#[derive(Clone, Debug)]
pub(crate) struct FailureDetail {
    pub(crate) kind: Kind,
    /// What happened and what to do next. Foreign text in it is already escaped.
    pub(crate) message: Text,
    /// The ibps commands that lines of the message end in.
    pub(crate) remedies: Vec<Text>,
}

impl FailureDetail {
    #[inline(never)]
    pub(crate) fn new(kind: Kind, message: Text) -> Failure {
        Box::new(Self {
            kind,
            message,
            remedies: Vec::new(),
        })
    }

    /// Ends the message with a command, given by its words after `ibps`.
    pub(crate) fn with_remedy(mut self: Box<Self>, words: Text) -> Failure {
        let command = text!("ibps {}", words);
        put!(self.message, " {}", &command);
        self.remedies.push(command);
        self
    }
}

/// Makes a [`Failure`] of a kind and a formatted message.
macro_rules! failure {
    ($kind:ident, $($message:tt)*) => {
        $crate::base::failure::FailureDetail::new($crate::base::failure::Kind::$kind, $crate::base::text::text!($($message)*))
    };
}

/// Returns a [`Failure`].
macro_rules! fail {
    ($($arguments:tt)*) => {
        return Err($crate::base::failure::failure!($($arguments)*))
    };
}

pub(crate) use {fail, failure};

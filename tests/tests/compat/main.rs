//! `ibps` under its other names: against Debian's tools under ibsim, and on the model fabric for
//! what ibsim lacks. The comparison on a real kernel is among the kernel tests.
//!
//! Also the man page, the help and the completion, against the parser.

#[cfg(feature = "tools")]
mod completion;
#[cfg(feature = "tools")]
mod differences;
#[cfg(feature = "tools")]
mod ibstatus;
mod manuals;
mod model;
#[cfg(feature = "tools")]
mod same;
#[cfg(feature = "tools")]
mod twins;

//! `ibps` as `ibportstate` and `ibstat`: against Debian's tools under ibsim, and on the model
//! fabric for what ibsim lacks. The comparison on a real kernel is among the kernel tests.
//!
//! Also the man page, the help and the completion, against the parser.

mod completion;
mod differences;
mod manuals;
mod model;
mod same;
mod twins;

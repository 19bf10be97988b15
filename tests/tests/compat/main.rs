//! `ibps` as `ibportstate` and `ibstat`: against Debian's tools under ibsim, and on the model
//! fabric for what ibsim lacks. The comparison on a real kernel is among the kernel tests.

mod differences;
mod model;
mod same;
mod twins;

//! The static binary on Debian's kernel under QEMU, judged by the model fabric's state.

mod harness;
mod tables;

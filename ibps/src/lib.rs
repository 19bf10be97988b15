//! The `ibps` command line, as a function of its arguments and a [`System`].
//!
//! ```no_run
//! let exit_code = ibps::run(&mut ibps::Linux::new(), &[b"ibps", b"mlx5_0/1", b"enable"]);
//! ```
//!
//! # Features
//!
//! All are on by default. A command that a build lacks says so.
//!
//! | Feature | Adds |
//! |---|---|
//! | `walk` | `discover`, `sm`, `-N`, `peer`, baselines, second routes, and GUIDs that no subnet manager knows |
//! | `counters` | `counters`, `check --interval`, and the error counts in a query |
//! | `hints` | The command that may mend a link, the dead hop of a silent path, and a line of progress |
//! | `lists` | Lists of ports and hosts, such as `1-8,12` and `mlx5_[0-7]` |
//! | `json` | `--json` |
//! | `trace` | `-d` and `-e` |
//! | `drop-ins` | `ibportstate`, `ibstat`, `ibstatus` and, with `walk`, `ibnetdiscover` |

#![forbid(unsafe_code)]
#![expect(clippy::vec_box, reason = "moving a large value takes much code")]

// Data goes one way. Each layer uses only those before it in this order, as a test checks:
// base, args, host, fabric, locate, ops, render, cli.
mod args;
mod base;
mod cli;
mod fabric;
mod host;
mod locate;
mod ops;
mod render;

pub use base::linux::Linux;
pub use base::system::{Destination, Event, Handle, Stream, System};
pub use umad_sys::{Errno, Queue};

/// Runs one command, and gives its exit code. The first argument is the program's name.
///
/// Under the name `ibportstate`, `ibstat`, `ibstatus` or `ibnetdiscover`, it stands in for that
/// tool of infiniband-diags.
pub fn run(system: &mut dyn System, arguments: &[&[u8]]) -> u8 {
    let (&program, words) = arguments.split_first().unwrap_or((&&b""[..], &[]));
    cli::run(system, program, words)
}

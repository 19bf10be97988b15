//! The `ibps` command line, as a function of its arguments and a [`System`].
//!
//! Data goes one way: arguments, a typed command, a local port, a state machine from `mad-core`,
//! and a renderer.
//!
//! ```no_run
//! let exit_code = ibps::run(&mut ibps::Linux::new(), &[b"ibps", b"mlx5_0/1", b"enable"]);
//! ```

#![forbid(unsafe_code)]

mod args;
mod compat;
mod discover;
mod failure;
mod host;
mod json;
mod linux;
mod list;
mod locate;
mod port_command;
mod render;
mod session;
mod system;
mod text;

pub use linux::Linux;
pub use system::{Destination, Event, Handle, Stream, System};
pub use umad_sys::{Errno, Queue};

use args::Command;
use failure::Outcome;
use session::{Session, say};

/// Runs one command, and gives its exit code. The first argument is the program's name.
///
/// Under the name `ibportstate` or `ibstat`, it stands in for that tool of infiniband-diags.
pub fn run(system: &mut dyn System, arguments: &[&[u8]]) -> u8 {
    let mut session = Session::new(system);
    let (&program, words) = arguments.split_first().unwrap_or((&&b""[..], &[]));
    if let Some(exit_code) = compat::run(&mut session, program, words) {
        return exit_code;
    }
    let result = run_command(&mut session, words);
    session.finish(result)
}

fn run_command(session: &mut Session<'_>, words: &[&[u8]]) -> Outcome {
    let command = args::parse(session, words);
    session.settings.json &= !matches!(command, Ok(Command::Help | Command::Version));
    if session.settings.json {
        session.json().open("", '{');
    }
    match command? {
        Command::Help => say!(session, "{}", include_str!("help.txt")),
        Command::Version => say!(session, concat!("ibps ", env!("CARGO_PKG_VERSION"), "\n")),
        Command::List => list::run(session)?,
        Command::Discover(view) => discover::run(session, view)?,
        Command::Port(command) => port_command::run(session, &command)?,
    }
    Ok(())
}

//! One run of a command: its system, its settings, and what it has to say.

use std::fmt;

use crate::args::Settings;
use crate::failure::{Failure, Kind, Outcome, failure};
use crate::host::Host;
use crate::json::Json;
use crate::text::{append, put};
use crate::{Errno, Stream, System};

/// Output is written in pieces of about this size, so that a large map needs no large buffer.
const FLUSH_AT: usize = 4096;

pub(crate) struct Session<'a> {
    pub(crate) system: &'a mut dyn System,
    pub(crate) settings: Settings,
    pub(crate) host: Host,
    /// Remarks, a line each, that go with the result or the error.
    pub(crate) notes: String,
    pending: String,
    needs_comma: bool,
    write_error: Option<Errno>,
}

/// Prints formatted text to standard output.
macro_rules! say {
    ($session:expr, $($arguments:tt)*) => {
        $session.print(format_args!($($arguments)*))
    };
}

/// Adds a remark.
macro_rules! note {
    ($session:expr, $($arguments:tt)*) => {
        $session.note(format_args!($($arguments)*))
    };
}

pub(crate) use {note, say};

impl<'a> Session<'a> {
    pub(crate) fn new(system: &'a mut dyn System) -> Self {
        Self {
            system,
            settings: Settings::DEFAULT,
            host: Host::default(),
            notes: String::new(),
            pending: String::new(),
            needs_comma: false,
            write_error: None,
        }
    }

    #[inline(never)]
    pub(crate) fn print(&mut self, text: fmt::Arguments<'_>) {
        self.flush_if_full();
        append(&mut self.pending, text);
    }

    #[inline(never)]
    pub(crate) fn note(&mut self, text: fmt::Arguments<'_>) {
        put!(self.notes, "{text}\n");
    }

    /// Writes to standard error at once. Nothing can be done if that fails.
    #[inline(never)]
    pub(crate) fn warn(&mut self, text: fmt::Arguments<'_>) {
        let _ = self.system.write(Stream::Err, fmt::format(text).as_bytes());
    }

    /// The one JSON object of the run, which is open from start to end.
    pub(crate) fn json(&mut self) -> Json<'_> {
        self.flush_if_full();
        Json {
            text: &mut self.pending,
            needs_comma: &mut self.needs_comma,
        }
    }

    fn flush_if_full(&mut self) {
        if self.pending.len() >= FLUSH_AT {
            self.write_pending();
        }
    }

    fn write_pending(&mut self) {
        if self.write_error.is_none() && !self.pending.is_empty() {
            self.write_error = self
                .system
                .write(Stream::Out, self.pending.as_bytes())
                .err();
        }
        self.pending.clear();
    }

    /// Writes what is pending, and says whether all output arrived. A closed pipe is no failure.
    pub(crate) fn flush(&mut self) -> Outcome {
        self.write_pending();
        match self.write_error {
            None | Some(Errno::EPIPE) => Ok(()),
            Some(error) => Err(failure!(Output, "cannot write the output: {error}")),
        }
    }

    /// Reports how the command ended, and gives its exit code.
    pub(crate) fn finish(mut self, result: Outcome) -> u8 {
        let mut notes = std::mem::take(&mut self.notes);
        let exit_code = result
            .as_ref()
            .err()
            .map_or(0, |failure| failure.kind.exit_code());
        if self.settings.json {
            self.close_json(&notes, result.as_ref().err(), exit_code);
            notes.clear();
        } else if result.is_ok() && !notes.is_empty() {
            say!(self, "\n{notes}");
        }
        let flushed = self.flush();
        if let Err(failure) = result {
            self.warn(format_args!("{notes}ibps: {}\n", failure.message));
        }
        match flushed {
            Ok(()) => exit_code,
            Err(failure) => {
                self.warn(format_args!("ibps: {}\n", failure.message));
                exit_code.max(Kind::Output.exit_code())
            }
        }
    }

    fn close_json(&mut self, notes: &str, failure: Option<&Failure>, exit_code: u8) {
        let mut json = self.json();
        json.open("notes", '[');
        for note in notes
            .as_bytes()
            .split(|&byte| byte == b'\n')
            .filter(|note| !note.is_empty())
        {
            json.bytes("", note);
        }
        json.close(']');
        match failure {
            None => json.null("error"),
            Some(failure) => {
                json.open("error", '{');
                json.string("kind", failure.kind.name());
                json.string("message", &failure.message);
                json.close('}');
            }
        }
        json.number("exit_code", exit_code.into());
        json.close('}');
        json.close('\n');
    }
}

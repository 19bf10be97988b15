//! One run of a command: its system, its settings, and what it has to say.

use crate::args::Settings;
use crate::failure::{Failure, Kind, Outcome, failure};
use crate::host::Host;
use crate::json::Json;
use crate::text::{Text, put, split_once, text};
use crate::{Errno, Stream, System};

/// Output is written in pieces of about this size, so that a large map needs no large buffer.
const FLUSH_AT: usize = 4096;

pub(crate) struct Session<'a> {
    pub(crate) system: &'a mut dyn System,
    pub(crate) settings: Settings,
    pub(crate) host: Host,
    /// Remarks, a line each, that go with the result or the error.
    pub(crate) notes: Text,
    /// Holds plain text as well.
    output: Json,
    write_error: Option<Errno>,
}

/// Prints formatted text to standard output.
macro_rules! say {
    ($session:expr, $($arguments:tt)*) => {
        $session.print($crate::text::text!($($arguments)*))
    };
}

/// Adds a remark.
macro_rules! note {
    ($session:expr, $($arguments:tt)*) => {
        $session.note($crate::text::text!($($arguments)*))
    };
}

pub(crate) use {note, say};

impl<'a> Session<'a> {
    pub(crate) fn new(system: &'a mut dyn System) -> Self {
        Self {
            system,
            settings: Settings::DEFAULT,
            host: Host::UNREAD,
            notes: Text::new(),
            output: Json::new(),
            write_error: None,
        }
    }

    #[inline(never)]
    pub(crate) fn print(&mut self, text: Text) {
        self.json().unwritten.add(text);
    }

    #[inline(never)]
    pub(crate) fn note(&mut self, text: Text) {
        put!(self.notes, "{}\n", text);
    }

    /// Writes to standard error at once. Nothing can be done if that fails.
    #[inline(never)]
    pub(crate) fn warn(&mut self, text: Text) {
        let _ = self.system.write(Stream::Err, text.as_bytes());
    }

    /// The one JSON object of the run, which is open from start to end.
    #[inline(never)]
    pub(crate) fn json(&mut self) -> &mut Json {
        if self.output.unwritten.len() >= FLUSH_AT {
            self.write_out();
        }
        &mut self.output
    }

    fn write_out(&mut self) {
        let unwritten = &mut self.output.unwritten;
        if self.write_error.is_none() && !unwritten.is_empty() {
            self.write_error = self.system.write(Stream::Out, unwritten.as_bytes()).err();
        }
        unwritten.clear();
    }

    /// Writes what is pending, and says whether all output arrived. A closed pipe is no failure.
    pub(crate) fn flush(&mut self) -> Outcome {
        self.write_out();
        match self.write_error {
            None | Some(Errno::EPIPE) => Ok(()),
            Some(error) => Err(failure!(Output, "cannot write the output: {}", error)),
        }
    }

    /// Reports how the command ended, and gives its exit code.
    pub(crate) fn finish(&mut self, result: Outcome) -> u8 {
        let failure = result.as_ref().err();
        let mut exit_code = failure.map_or(0, |failure| failure.kind.exit_code());
        if self.settings.json {
            self.close_json(failure, exit_code);
        } else if failure.is_none() && !self.notes.is_empty() {
            say!(self, "\n{}", &self.notes);
        }
        let flushed = self.flush();
        if let Some(failure) = failure {
            self.warn(text!("{}ibps: {}\n", &self.notes, &failure.message));
        }
        if let Err(failure) = &flushed {
            self.warn(text!("ibps: {}\n", &failure.message));
            exit_code = exit_code.max(Kind::Output.exit_code());
        }
        exit_code
    }

    fn close_json(&mut self, failure: Option<&Failure>, exit_code: u8) {
        let json = &mut self.output;
        json.open("notes", '[');
        let mut notes = self.notes.as_bytes();
        while let Some((note, rest)) = split_once(notes, b'\n') {
            json.bytes("", note);
            notes = rest;
        }
        self.notes.clear();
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

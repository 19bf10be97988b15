//! A command's output, and how it ends.

use umad_sys::Errno;

use crate::args::Style;
use crate::base::console::Console;
use crate::base::failure::{Failure, Fallible, Kind, failure};
use crate::base::json::Json;
use crate::base::name_map::NameMap;
use crate::base::text::{Text, put, split_once, text};

/// Output is written in pieces of about this size, so that a large map needs no large buffer.
const FLUSH_AT: usize = 4096;

pub(crate) struct Page<'a> {
    pub(super) console: Console<'a>,
    pub(crate) style: Style,
    pub(super) names: &'a NameMap,
    /// Remarks, a line each, that go with the result or the error.
    notes: Text,
    /// Whether the remarks follow the result with no blank line, since rows are short.
    pub(super) is_tight: bool,
    /// Whether many ports are told of, so that a command should be one that they can share.
    pub(super) has_many_ports: bool,
    /// Each command that has been suggested, with its purpose.
    commands: Vec<(&'static str, Text)>,
    /// Holds plain text as well.
    output: Json,
    write_error: Option<Errno>,
}

/// Prints formatted text to standard output.
macro_rules! say {
    ($page:expr, $($arguments:tt)*) => {
        $page.print($crate::base::text::text!($($arguments)*))
    };
}

/// Adds a remark.
macro_rules! note {
    ($page:expr, $($arguments:tt)*) => {
        $page.note($crate::base::text::text!($($arguments)*))
    };
}

pub(crate) use {note, say};

impl<'a> Page<'a> {
    /// In JSON, this begins the run's one object.
    pub(crate) fn new(console: Console<'a>, style: Style, names: &'a NameMap) -> Self {
        let mut output = Json::new();
        if style.is_json() {
            output.open("", '{');
        }
        Self {
            console,
            style,
            names,
            notes: Text::new(),
            is_tight: false,
            has_many_ports: false,
            commands: Vec::new(),
            output,
            write_error: None,
        }
    }

    pub(crate) fn print(&mut self, text: Text) {
        self.json().unwritten.add(text);
    }

    /// Adds a remark, unless each line of it has been made already.
    pub(crate) fn note(&mut self, text: Text) {
        let lines = |text| <[u8]>::split(text, |&byte: &u8| byte == b'\n');
        let is_made = |line: &[u8]| lines(self.notes.as_bytes()).any(|note| note == line);
        if !lines(text.as_bytes()).all(is_made) {
            put!(self.notes, "{}\n", text);
        }
    }

    /// Keeps a suggested command for JSON's `suggestions`.
    pub(super) fn list_command(&mut self, purpose: &'static str, command: Text) {
        if self.style.is_json() && self.commands.iter().all(|(_, known)| *known != command) {
            self.commands.push((purpose, command));
        }
    }

    /// The same for the commands that a failure gives.
    pub(super) fn list_remedy(&mut self, failure: &Failure) {
        for command in &failure.remedies {
            self.list_command("remedy", command.clone());
        }
    }

    /// Writes to standard error at once.
    pub(crate) fn warn(&mut self, text: Text) {
        self.console.warn(&text);
    }

    pub(crate) fn json(&mut self) -> &mut Json {
        if self.output.unwritten.len() >= FLUSH_AT {
            self.write_out();
        }
        &mut self.output
    }

    fn write_out(&mut self) {
        let unwritten = &mut self.output.unwritten;
        if self.write_error.is_none() && !unwritten.is_empty() {
            self.write_error = self.console.print(unwritten).err();
        }
        unwritten.clear();
    }

    /// Writes what is pending, and says whether all output arrived. A closed pipe is no failure.
    pub(crate) fn flush(&mut self) -> Fallible {
        self.write_out();
        match self.write_error {
            None | Some(Errno::EPIPE) => Ok(()),
            Some(error) => Err(failure!(Output, "cannot write the output: {}", error)),
        }
    }

    /// Reports how the command ended, and gives its exit code.
    pub(crate) fn finish(&mut self, result: Fallible) -> u8 {
        let failure = result.as_ref().err();
        let mut exit_code = failure.map_or(0, |failure| failure.kind.exit_code());
        if self.style.is_json() {
            self.close_json(failure, exit_code);
        } else if failure.is_none() && !self.notes.is_empty() {
            say!(
                self,
                "{}{}",
                if self.is_tight { "" } else { "\n" },
                &self.notes
            );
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
        failure.inspect(|failure| self.list_remedy(failure));
        let json = &mut self.output;
        json.open("suggestions", '[');
        for (purpose, command) in &self.commands {
            json.open("", '{');
            json.string("purpose", purpose);
            json.string("command", command);
            json.close('}');
        }
        json.close(']');
        json.open("notes", '[');
        let mut notes = self.notes.as_bytes();
        while let Some((note, rest)) = split_once(notes, b'\n') {
            json.bytes("", note);
            notes = rest;
        }
        self.notes.clear();
        json.close(']');
        write_error(json, failure);
        json.number("exit_code", exit_code.into());
        json.close('}');
        json.close('\n');
    }
}

pub(super) fn write_error(json: &mut Json, failure: Option<&Failure>) {
    let Some(failure) = failure else {
        return json.null("error");
    };
    json.open("error", '{');
    json.string("kind", failure.kind.name());
    json.string("message", &failure.message);
    json.close('}');
}

//! Writing JSON. A key of "" makes an element of an array.

use std::fmt;

use mad_core::types::Lid;

use crate::text::{is_unsafe, put};

/// Appends to a document that may be flushed as it grows.
pub(crate) struct Json<'a> {
    pub(crate) text: &'a mut String,
    pub(crate) needs_comma: &'a mut bool,
}

impl Json<'_> {
    /// A value that is JSON already.
    pub(crate) fn raw(&mut self, key: &str, value: fmt::Arguments<'_>) {
        if std::mem::replace(self.needs_comma, true) {
            self.text.push(',');
        }
        if !key.is_empty() {
            put!(*self.text, "\"{key}\":");
        }
        put!(*self.text, "{value}");
    }

    /// Begins an object with `{`, or an array with `[`.
    pub(crate) fn open(&mut self, key: &str, bracket: char) {
        self.raw(key, format_args!(""));
        self.text.push(bracket);
        *self.needs_comma = false;
    }

    pub(crate) fn close(&mut self, bracket: char) {
        self.text.push(bracket);
        *self.needs_comma = true;
    }

    pub(crate) fn null(&mut self, key: &str) {
        self.raw(key, format_args!("null"));
    }

    pub(crate) fn flag(&mut self, key: &str, value: bool) {
        self.raw(
            key,
            format_args!("{}", if value { "true" } else { "false" }),
        );
    }

    pub(crate) fn number(&mut self, key: &str, value: u32) {
        self.raw(key, format_args!("{value}"));
    }

    pub(crate) fn number_or_null(&mut self, key: &str, value: Option<u32>) {
        match value {
            Some(value) => self.number(key, value),
            None => self.null(key),
        }
    }

    /// A GUID or a key, as a string, since most parsers would round 64 bits.
    pub(crate) fn hex(&mut self, key: &str, value: Option<u64>) {
        match value {
            Some(value) => self.raw(key, format_args!("\"0x{value:016x}\"")),
            None => self.null(key),
        }
    }

    /// Null unless one is assigned.
    pub(crate) fn lid(&mut self, key: &str, lid: Option<Lid>) {
        self.number_or_null(
            key,
            lid.filter(|lid| lid.is_unicast()).map(|lid| lid.0.into()),
        );
    }

    pub(crate) fn string(&mut self, key: &str, value: &str) {
        self.bytes(key, value.as_bytes());
    }

    pub(crate) fn string_or_null(&mut self, key: &str, value: Option<&str>) {
        match value {
            Some(value) => self.string(key, value),
            None => self.null(key),
        }
    }

    /// A string of foreign bytes. Each that is not UTF-8 becomes U+FFFD.
    pub(crate) fn bytes(&mut self, key: &str, value: &[u8]) {
        self.open(key, '"');
        for chunk in value.utf8_chunks() {
            for character in chunk.valid().chars() {
                match is_unsafe(character) {
                    true => put!(*self.text, "\\u{:04x}", u32::from(character)),
                    false => self.text.push(character),
                }
            }
            for _ in chunk.invalid() {
                self.text.push_str("\\ufffd");
            }
        }
        self.close('"');
    }
}

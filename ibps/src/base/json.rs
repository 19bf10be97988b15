//! Writing JSON. A key of "" makes an element of an array.

use mad_core::types::{Guid, Lid};

use super::text::{Hex, Text, escape, put};

/// A document that may be flushed as it grows.
pub(crate) struct Json {
    pub(crate) unwritten: Text,
    needs_comma: bool,
}

impl Json {
    pub(crate) fn new() -> Self {
        Self {
            unwritten: Text::new(),
            needs_comma: false,
        }
    }

    fn begin_value(&mut self, key: &str) -> &mut Text {
        if std::mem::replace(&mut self.needs_comma, true) {
            self.unwritten.push(',');
        }
        if !key.is_empty() {
            put!(self.unwritten, "\"{}\":", key);
        }
        &mut self.unwritten
    }

    /// A value that is JSON already.
    pub(crate) fn raw(&mut self, key: &str, value: Text) {
        self.begin_value(key).add(value);
    }

    /// Begins an object with `{`, or an array with `[`.
    pub(crate) fn open(&mut self, key: &str, bracket: char) {
        self.begin_value(key).push(bracket);
        self.needs_comma = false;
    }

    pub(crate) fn close(&mut self, bracket: char) {
        self.unwritten.push(bracket);
        self.needs_comma = true;
    }

    pub(crate) fn null(&mut self, key: &str) {
        self.begin_value(key).add("null");
    }

    pub(crate) fn flag(&mut self, key: &str, value: bool) {
        self.begin_value(key)
            .add(if value { "true" } else { "false" });
    }

    pub(crate) fn number(&mut self, key: &str, value: u32) {
        self.begin_value(key).add(value);
    }

    pub(crate) fn number_or_null(&mut self, key: &str, value: Option<u32>) {
        match value {
            Some(value) => self.number(key, value),
            None => self.null(key),
        }
    }

    /// A GUID or a key, as a string, since most parsers would round 64 bits.
    pub(crate) fn hex(&mut self, key: &str, value: Option<u64>) {
        self.text_or_null(key, value.map(|value| Text::of(Guid(value))));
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

    pub(crate) fn text_or_null(&mut self, key: &str, value: Option<Text>) {
        self.string_or_null(key, value.as_deref());
    }

    /// A string of foreign bytes. Each that is not UTF-8 becomes U+FFFD.
    pub(crate) fn bytes(&mut self, key: &str, value: &[u8]) {
        self.open(key, '"');
        escape(&mut self.unwritten, value, |text, _, character| {
            for &mut unit in character.encode_utf16(&mut [0; 2]) {
                put!(text, "\\u{}", Hex(unit.into(), 4));
            }
        });
        self.close('"');
    }
}

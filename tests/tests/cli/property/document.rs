//! What a command said, read from its JSON.

use serde_json::Value;

use super::step::Broken;
use crate::support::*;

/// Null for a command that a signal killed.
pub(super) struct Document(pub(super) Value);

impl Document {
    pub(super) fn of(outcome: &Outcome) -> Result<Self, Broken> {
        if outcome.code == 130 {
            return Ok(Self(Value::Null));
        }
        let value: Value = serde_json::from_str(&outcome.stdout)
            .map_err(|error| ("the output is not one JSON document", error.to_string()))?;
        if value["exit_code"] != outcome.code {
            return Err(("the document has another exit code", String::new()));
        }
        Ok(Self(value))
    }

    /// The document itself, and the entry of each port.
    fn entries(&self) -> impl Iterator<Item = &Value> {
        let ports = self.0["ports"].as_array().into_iter().flatten();
        ports.chain([&self.0])
    }

    pub(super) fn has_error(&self, kind: &str) -> bool {
        self.entries().any(|entry| entry["error"]["kind"] == kind)
    }

    /// Whether that key is true for any port.
    pub(super) fn flags(&self, key: &str) -> bool {
        self.entries().any(|entry| entry[key] == true)
    }

    pub(super) fn is_fdr10_unknown(&self) -> bool {
        let is_unknown = |end: &Value| end["fdr10_unknown"] == true;
        (self.entries()).any(|entry| is_unknown(&entry["port"]) || is_unknown(&entry["after"]))
    }

    /// Whether a port was written to and not seen again.
    pub(super) fn lacks_reading_back(&self) -> bool {
        (self.entries()).any(|entry| entry["set_sent"] == true && entry["after"].is_null())
    }

    /// What it says for people, a line each.
    pub(super) fn summary(&self) -> String {
        let errors = self.entries().map(|entry| &entry["error"]);
        let others = ["notes", "suggestions"]
            .into_iter()
            .flat_map(|key| self.0[key].as_array());
        let items = errors
            .filter(|error| !error.is_null())
            .chain(others.flatten());
        items.map(|item| format!("{item}\n")).collect()
    }

    /// The purpose of each suggestion, and its words after `ibps`.
    pub(super) fn suggestions(&self) -> impl Iterator<Item = (&str, &str)> {
        let suggestions = self.0["suggestions"].as_array().into_iter().flatten();
        suggestions.map(|suggestion| {
            let text = |key| suggestion[key].as_str().expect("a suggestion has text");
            let words = text("command").strip_prefix("ibps ");
            (text("purpose"), words.expect("a command of ibps"))
        })
    }

    /// The commands that undo it, in order.
    pub(super) fn undo(&self) -> impl Iterator<Item = &str> {
        let is_undo = |&(purpose, _): &(&str, &str)| matches!(purpose, "undo" | "undo_elsewhere");
        self.suggestions().filter(is_undo).map(|(_, words)| words)
    }
}

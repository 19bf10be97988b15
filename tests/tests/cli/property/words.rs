//! The words of one line of a scene. Whatever does not fit gives `None`.

use std::fmt::Debug;

use super::command::number;
use crate::support::*;

pub(super) struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        Self(line.trim())
    }

    pub(super) fn word(&mut self) -> Option<&'a str> {
        let (word, rest) = self.0.split_once(' ').unwrap_or((self.0, ""));
        self.0 = rest.trim_start();
        (!word.is_empty()).then_some(word)
    }

    pub(super) fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.0)
    }

    /// Takes the next word if it is this one.
    pub(super) fn has(&mut self, word: &str) -> bool {
        self.0.split(' ').next() == Some(word) && self.word().is_some()
    }

    pub(super) fn end(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }

    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        number(self.word()?)?.try_into().ok()
    }

    /// One of `values`, by its name in the model.
    pub(super) fn one_of<T: Copy + Debug>(&mut self, values: &[T]) -> Option<T> {
        named(self.word()?, values)
    }

    /// `Edr` is that speed alone, and `..Edr` has those below it too.
    pub(super) fn speeds(&mut self) -> Option<u16> {
        let word = self.word()?;
        match word.strip_prefix("..") {
            Some(top) => named(top, Speed::ALL).map(Speed::and_below),
            None => named(word, Speed::ALL).map(Speed::bit),
        }
    }
}

fn named<T: Copy + Debug>(word: &str, values: &[T]) -> Option<T> {
    (values.iter().copied()).find(|value| format!("{value:?}") == word)
}

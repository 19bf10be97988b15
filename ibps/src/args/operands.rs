//! The words that are not options, taken one at a time from pico-args.

use pico_args::Arguments;

use super::values::{bytes, os_string};
use super::words::is;

pub(super) struct Operands {
    next: Option<Vec<u8>>,
    rest: Arguments,
}

impl Operands {
    pub(super) fn new(words: &[&[u8]]) -> Self {
        let mut all = Vec::new();
        for word in words {
            all.push(os_string(word));
        }
        let mut operands = Self {
            next: None,
            rest: Arguments::from_vec(all),
        };
        operands.take();
        operands
    }

    pub(super) fn peek(&self) -> Option<&[u8]> {
        self.next.as_deref()
    }

    pub(super) fn take(&mut self) -> Option<Vec<u8>> {
        let following = self.rest.opt_free_from_os_str(bytes).unwrap_or(None);
        std::mem::replace(&mut self.next, following)
    }

    /// Takes the next word if it is `name`, in any letter case.
    pub(super) fn take_if(&mut self, name: &str) -> bool {
        self.peek().is_some_and(|word| is(word, name)) && self.take().is_some()
    }
}

//! The names of a field's flags, as data.

use core::fmt::{self, Display, Formatter};

/// The names that [`flags!`](crate::flags) gave to a field's bits.
#[derive(Debug)]
pub struct FlagNames {
    flags: &'static [(u64, &'static str)],
    /// Values that are no set of flags.
    codes: &'static [(u64, &'static str)],
}

impl FlagNames {
    #[doc(hidden)]
    pub const fn new(
        flags: &'static [(u64, &'static str)],
        codes: &'static [(u64, &'static str)],
    ) -> Self {
        Self { flags, codes }
    }

    /// What `bits` means: the name of a code, or each named flag that is set, lowest first, with its bit.
    pub fn of(&self, bits: u64) -> impl Iterator<Item = (u64, &'static str)> + use<> {
        let code = self.codes.iter().find(|(code, _)| *code == bits);
        let candidates = code.map_or(self.flags, core::slice::from_ref).iter();
        (candidates.copied()).filter(move |&(mask, _)| bits & mask == mask)
    }

    /// Shows the same as `A | B`, and then any other bits in hexadecimal; or `none`.
    pub fn display(&self, bits: u64) -> impl Display + use<'_> {
        SetFlags(self, bits)
    }
}

struct SetFlags<'a>(&'a FlagNames, u64);

impl Display for SetFlags<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut separator, mut unnamed) = ("", self.1);
        for (mask, name) in self.0.of(self.1) {
            write!(f, "{separator}{name}")?;
            (separator, unnamed) = (" | ", unnamed & !mask);
        }
        match (separator, unnamed) {
            ("", 0) => f.write_str("none"),
            (_, 0) => Ok(()),
            _ => write!(f, "{separator}{unnamed:#x}"),
        }
    }
}

//! Addresses from text, as InfiniBand's tools print them. A word is used whole, or refused.

use core::{fmt, net::Ipv6Addr, str::FromStr};

use crate::route::{Path, Route};
use crate::types::{Gid, Guid, Lid};

/// Why text is not an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseError {
    /// It is no GUID.
    Guid,
    /// It is no GID.
    Gid,
    /// It is no number from 0 to 65535, or in a route from 1 to 49151.
    Lid,
    /// It does not start with 0, or a hop is no number from 1 to 254.
    Path,
    /// The path has more than 63 hops.
    TooManyHops,
    /// A number has a leading zero, and would differ if it were read as octal, as C's tools do.
    Octal,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Guid => "not a GUID, such as 0x0002c90300002001",
            Self::Gid => "not a GID, such as fe80::2:c903:0:2001",
            Self::Lid => "not a LID, such as 38",
            Self::Path => "not a path: write 0 and then each exit port, as in 0,1,3",
            Self::TooManyHops => "a path has at most 63 hops",
            Self::Octal => "a leading zero could mean octal; leave it out",
        })
    }
}

impl core::error::Error for ParseError {}

fn digits(text: &[u8], radix: u8) -> Option<u64> {
    let add = |sum: u64, &byte: &u8| {
        let digit = match byte {
            b'0'..=b'9' => byte.wrapping_sub(b'0'),
            _ => (byte | 0x20).checked_sub(b'a')?.saturating_add(10),
        };
        let sum = sum.checked_mul(radix.into())?;
        sum.checked_add(digit.into()).filter(|_| digit < radix)
    };
    text.iter().try_fold(0, add).filter(|_| !text.is_empty())
}

/// A decimal or `0x` number that fits a `T`. `fault` is the error if it is none.
fn number<T: TryFrom<u64>>(word: &[u8], fault: ParseError) -> Result<T, ParseError> {
    let value = match word.trim_ascii() {
        [b'0', b'x' | b'X', hex @ ..] => digits(hex, 16),
        text @ [b'0', ..] if digits(text, 8).is_some_and(|octal| octal > 7) => {
            return Err(ParseError::Octal);
        }
        text => digits(text, 10),
    };
    value.and_then(|value| value.try_into().ok()).ok_or(fault)
}

/// The low 64 bits of four groups of four digits, eight of two, or a GID.
fn colon_groups(text: &[u8]) -> Option<u64> {
    let groups = || text.split(|&byte| byte == b':');
    let count = crate::exchange::count(groups());
    let is_bytes = count == 8 && groups().all(|group| group.len() == 2);
    let is_words = count == 4 && groups().all(|group| group.len() == 4);
    // A GID may have "::" for a run of zeros. At its start, that splits into two empty groups.
    let leading = usize::from(matches!(text, [b':', b':', ..]));
    let written = count.wrapping_sub(leading);
    let empty = crate::exchange::count(groups().filter(|group| group.is_empty()));
    let has_stray_colon =
        text.last() == Some(&b':') || (leading == 0 && text.first() == Some(&b':'));
    let is_gid = match empty.wrapping_sub(leading) {
        0 => count == 8,
        1 => written <= 8,
        _ => false,
    };
    let gap_bits = 9_u32.wrapping_sub(written as u32).wrapping_mul(16);
    let add = |sum: u64, group: &[u8]| match group.len() {
        0 => Some(sum.unbounded_shl(gap_bits)),
        1..=4 if is_bytes => Some(sum << 8 | digits(group, 16)?),
        1..=4 => Some(sum << 16 | digits(group, 16)?),
        _ => None,
    };
    (is_words || (is_gid && !has_stray_colon)).then(|| groups().try_fold(0, add))?
}

impl Guid {
    /// Reads a GUID in any form that a tool prints: `0x2c90300002001`, `0002c90300002001`,
    /// `0002:c903:0000:2001`, `00:02:c9:03:00:00:20:01`, `H-0002c90300002001`, the GID
    /// `fe80::2:c903:0:2001`, or in decimal. Sixteen bare digits are hexadecimal.
    ///
    /// # Errors
    /// If it is none of those.
    pub fn from_ascii(text: &[u8]) -> Result<Self, ParseError> {
        let value = match text.trim_ascii() {
            [b'0', b'x' | b'X', hex @ ..] => digits(hex, 16),
            [b's' | b'h' | b'r' | b'S' | b'H' | b'R', b'-', hex @ ..] if hex.len() == 16 => {
                digits(hex, 16)
            }
            text if text.iter().any(|byte| matches!(byte, b':')) => colon_groups(text),
            hex if hex.len() == 16 => digits(hex, 16),
            // Hexadecimal that has lost a digit, more likely than decimal.
            [b'0', _, ..] => None,
            decimal => digits(decimal, 10),
        };
        value.map(Self).ok_or(ParseError::Guid)
    }
}

impl Lid {
    /// Reads a LID, in decimal or after `0x`.
    ///
    /// # Errors
    /// If it is no number of 16 bits.
    pub fn from_ascii(text: &[u8]) -> Result<Self, ParseError> {
        number(text, ParseError::Lid).map(Self)
    }
}

impl Path {
    /// Reads a path as it is displayed, such as `0,1,3`. `0` alone is the local port.
    ///
    /// # Errors
    /// If it is not 0 and then at most 63 ports from 1 to 254, with commas.
    pub fn from_ascii(text: &[u8]) -> Result<Self, ParseError> {
        let mut parts = text.split(|&byte| byte == b',');
        let start = parts.next().and_then(|part| digits(part.trim_ascii(), 10));
        if start != Some(0) {
            return Err(ParseError::Path);
        }
        let mut path = Self::LOCAL;
        for part in parts {
            let hop @ 1..=254 = number(part, ParseError::Path)? else {
                return Err(ParseError::Path);
            };
            path.push(hop).ok_or(ParseError::TooManyHops)?;
        }
        Ok(path)
    }
}

impl Route {
    /// Reads a port's LID, such as `38`, or a path, such as `0,1,3`. No port has LID 0, so `0` is the
    /// path of no hops.
    ///
    /// # Errors
    /// If it is neither.
    pub fn from_ascii(text: &[u8]) -> Result<Self, ParseError> {
        if text.iter().any(|byte| matches!(byte, b',')) {
            return Path::from_ascii(text).map(Self::Directed);
        }
        match Lid::from_ascii(text)? {
            lid if lid.is_unicast() => Ok(Self::Lid(lid)),
            _ if matches!(text.trim_ascii(), b"0") => Ok(Self::LOCAL),
            _ => Err(ParseError::Lid),
        }
    }
}

macro_rules! from_str {
    ($($address:ident),*) => {$(
        #[doc = concat!("As [`", stringify!($address), "::from_ascii`].")]
        impl FromStr for $address {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                Self::from_ascii(text.as_bytes())
            }
        }
    )*};
}

from_str!(Guid, Lid, Path, Route);

/// Reads a GID as an IPv6 address.
impl FromStr for Gid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let address: Ipv6Addr = text.trim_ascii().parse().map_err(|_| ParseError::Gid)?;
        Ok(Self::from_bits(address.to_bits()))
    }
}

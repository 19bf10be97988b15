//! The words that say which port is meant.

use mad_core::route::Path;
use mad_core::types::{Guid, Lid};

use super::operations::operation;
use super::scan::Opt;
use super::words::{self, bad};
use crate::failure::{Outcome, fail};
use crate::text::Escaped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    /// The local device that the settings name.
    Device,
    Lid(Lid),
    Path(Path),
    Guid(Guid),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) node: Node,
    pub(crate) port: u8,
}

/// The two parts of `DEV/PORT` or `DEV:PORT`.
pub(crate) fn split_device(word: &[u8]) -> Option<(&[u8], &[u8])> {
    let word = word.trim_ascii();
    let at = word
        .iter()
        .rposition(|&byte| byte == b'/' || byte == b':')?;
    let is_name = word.get(at) == Some(&b'/')
        || (words::guid(word).is_none() && !word.first()?.is_ascii_digit());
    Some((word.get(..at)?, word.get(at + 1..)?)).filter(|_| is_name)
}

/// `DEST PORT`, where `kind` is the last of `-L`, `-D` and `-G`.
pub(crate) fn parse(
    kind: Option<Opt>,
    destination: &[u8],
    port: Option<&[u8]>,
) -> Outcome<Address> {
    let node = match kind {
        Some(Opt::Direct) => Node::Path(words::path(destination)?),
        Some(Opt::Guid) => match words::guid(destination) {
            Some(guid) => Node::Guid(guid),
            None => {
                return Err(bad(
                    "GUID",
                    destination,
                    "write it as in 0x0002c90300a00031",
                ));
            }
        },
        _ => Node::Lid(lid(destination)?),
    };
    match port {
        Some(port) if operation(port).is_none() => Ok(Address {
            node,
            port: words::port(port)?,
        }),
        Some(operation) => fail!(
            Usage,
            "the port number is missing between '{}' and '{}'",
            Escaped(destination),
            Escaped(operation)
        ),
        None => fail!(
            Usage,
            "the port number is missing after '{}'",
            Escaped(destination)
        ),
    }
}

fn lid(word: &[u8]) -> Outcome<Lid> {
    // Sixteen digits are a GUID, however small their value.
    let looks_like_guid =
        words::guid(word).is_some_and(|guid| guid.0 > 0xffff_ffff || word.len() >= 16);
    let advice = match words::number("LID", word, 1, 0xbfff) {
        _ if looks_like_guid => "a GUID needs -G",
        Ok(lid) => return Ok(Lid(lid as u16)),
        _ if words::path(word).is_ok() => "a path needs -D",
        _ if word.first().is_some_and(u8::is_ascii_alphabetic) => {
            "a local port is written as in mlx5_0/1; see ibps --help"
        }
        Err(failure) => return Err(failure),
    };
    Err(bad("LID", word, advice))
}

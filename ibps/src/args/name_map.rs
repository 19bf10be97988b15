//! Reading infiniband-diags' node name map: lines of a node GUID and a name in quotes.

use mad_core::types::{Guid, NodeType};

use super::text_file;
use super::words;
use crate::base::failure::{Fallible, fail};
use crate::base::name_map::NameMap;
use crate::base::system::System;
use crate::base::text::{split_once, text};

const DEFAULT_PATH: &[u8] = b"/etc/rdma/ib-node-name-map";

/// Enough for a GUID and a 64-byte name for each LID of a subnet.
const LIMIT_MIB: usize = 4;

/// Reads the file at `path`, or else the default one if there is one.
///
/// A fault in the default file must not stop a rescue, so it fails only a command that `needs_names`.
pub(super) fn read(
    system: &mut dyn System,
    path: Option<&[u8]>,
    needs_names: bool,
) -> Fallible<NameMap> {
    let mut names = NameMap::default();
    let mut add = |_, line: &[u8]| {
        if !matches!(line, [] | [b'#', ..]) {
            let (guid, name) = entry(line)?;
            names.nodes.add_node(guid, NodeType::CA, name);
        }
        Ok(())
    };
    let outcome = match path {
        Some(path) => text_file::read(system, path, LIMIT_MIB, &mut add),
        None => text_file::read_default(system, DEFAULT_PATH, LIMIT_MIB, &mut add),
    };
    match outcome {
        Ok(()) => names.nodes.sort(),
        Err(failure) if path.is_some() || needs_names => return Err(failure),
        Err(failure) => {
            names.nodes = Default::default();
            names.fault = Some(text!("ignoring {}", &failure.message));
        }
    }
    Ok(names)
}

fn entry(line: &[u8]) -> Fallible<(Guid, &[u8])> {
    let end = line.iter().position(u8::is_ascii_whitespace);
    let (word, rest) = end
        .and_then(|end| line.split_at_checked(end))
        .unwrap_or((line, b""));
    let Some(guid) = words::guid(word) else {
        fail!(
            Usage,
            "bad GUID: write a line as 0x0002c90300a00010 \"leaf-3\""
        );
    };
    let (name, after) = match rest.trim_ascii() {
        [quote @ (b'"' | b'\''), quoted @ ..] => split_once(quoted, *quote).unwrap_or_default(),
        // As when a word processor has curled the quotes.
        [first, ..] if !first.is_ascii() => Default::default(),
        bare => (
            split_once(bare, b'#')
                .map_or(bare, |(name, _)| name)
                .trim_ascii(),
            &b""[..],
        ),
    };
    if name.is_empty() || !matches!(after.trim_ascii(), [] | [b'#', ..]) {
        fail!(
            Usage,
            "one name must follow the GUID, in straight double quotes"
        );
    }
    Ok((guid, name))
}

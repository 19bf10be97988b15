//! What a node's description says of its name, and of the host that it belongs to.

use super::text::split_once;

/// A description as it is matched and compared: up to a NUL, and without the space around it.
fn trimmed(description: &[u8]) -> &[u8] {
    split_once(description, 0)
        .map_or(description, |(text, _)| text)
        .trim_ascii()
}

/// The `leaf3` of a managed switch that calls itself `MF0;leaf3:MQM9700/U1`.
fn switch_name(description: &[u8]) -> Option<&[u8]> {
    let (_, rest) = split_once(description, b';').filter(|(start, _)| *start == b"MF0")?;
    let (name, _) = split_once(rest, b':')?;
    Some(name).filter(|name| !name.is_empty())
}

/// The name that a table shows: a managed switch's own, or else the whole description.
pub(crate) fn short(description: &[u8]) -> &[u8] {
    let description = trimmed(description);
    switch_name(description).unwrap_or(description)
}

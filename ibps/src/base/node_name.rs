//! What a node's description says of its name, and of the host that it belongs to.

use std::cmp::Ordering;

use super::text::split_once;

/// A description as it is matched and compared: up to a NUL, and without the space around it.
fn trimmed(description: &[u8]) -> &[u8] {
    split_once(description, 0)
        .map_or(description, |(text, _)| text)
        .trim_ascii()
}

/// The one way in which descriptions are compared, with a name or with each other. Letter case does
/// not count, and `n9` comes before `n10`.
pub(crate) fn compare(one: &[u8], other: &[u8]) -> Ordering {
    let (one, other) = (trimmed(one), trimmed(other));
    let lower = u8::to_ascii_lowercase;
    (one.len().cmp(&other.len())).then_with(|| one.iter().map(lower).cmp(other.iter().map(lower)))
}

/// The `gpu01` of `gpu01 mlx5_0`.
pub(crate) fn first_word(description: &[u8]) -> &[u8] {
    let mut words = trimmed(description).split(u8::is_ascii_whitespace);
    words.next().unwrap_or_default()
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

/// Whether it is what any host says that has not been given a name.
pub(crate) fn is_localhost(description: &[u8]) -> bool {
    let mut labels = first_word(description).split(|&byte| byte == b'.');
    (labels.next()).is_some_and(|host| host.eq_ignore_ascii_case(b"localhost"))
}

/// Whether it says nothing of whose node this is: it is empty, `localhost`, or the firmware's own.
pub(crate) fn is_anonymous(description: &[u8]) -> bool {
    const MAKER: &[u8] = b"Mellanox Technologies";
    let description = trimmed(description);
    description.is_empty()
        || is_localhost(description)
        || description.windows(MAKER.len()).any(|part| part == MAKER)
}

/// Whether any two are the same. Such adapters were never named, and may be in different hosts.
pub(crate) fn has_repeats(mut descriptions: Vec<&[u8]>) -> bool {
    descriptions.sort_unstable_by(|one, other| compare(one, other));
    (descriptions.windows(2)).any(|pair| compare(pair[0], pair[1]).is_eq())
}

/// Names that nodes are looked for by, each once.
#[derive(Clone, Default)]
pub(crate) struct NameSet(Vec<Vec<u8>>);

impl NameSet {
    pub(crate) fn new(mut names: Vec<Vec<u8>>) -> Self {
        names.sort_unstable_by(|one, other| compare(one, other));
        names.dedup_by(|one, other| compare(one, other).is_eq());
        Self(names)
    }

    pub(crate) fn names(&self) -> &[Vec<u8>] {
        &self.0
    }

    /// The place of each name that a node has: its whole description, the first word of that, or a
    /// managed switch's own name.
    pub(crate) fn places(&self, description: &[u8]) -> Vec<usize> {
        let mut places = Vec::new();
        for own in [description, first_word(description), short(description)] {
            match self.0.binary_search_by(|name| compare(name, own)) {
                Ok(place) if !places.contains(&place) => places.push(place),
                _ => {}
            }
        }
        places
    }

    pub(crate) fn has(&self, description: &[u8]) -> bool {
        !self.places(description).is_empty()
    }
}

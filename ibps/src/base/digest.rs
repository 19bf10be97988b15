//! Saying once what many ports share.

use super::built;
use super::names::fold_texts;
use super::text::{Text, text};

/// Stands for the port's name in a sentence. No text that is shown has it unescaped.
const NAME: &str = "\0";

/// So many names of remote ports fit a line.
const MOST_NAMED: usize = 4;

/// Sentences about ports. Those that differ only in the port's name become one, with all the names.
#[derive(Clone, Default)]
pub(crate) struct Digest {
    rows: Vec<(String, Vec<Text>)>,
}

impl Digest {
    /// A command in the sentence may have the name as its target, since a list is a target too.
    pub(crate) fn add(&mut self, name: &Text, sentence: &str) {
        let pattern = sentence.replace(&**name, NAME);
        // A key goes only to a local port that is the one target.
        let can_join = (built::LISTS && is_local(name) && !pattern.contains("ibps -y"))
            || (pattern.split_once("ibps ")).is_none_or(|(_, command)| !command.contains(NAME));
        match self
            .rows
            .iter_mut()
            .find(|row| can_join && row.0 == pattern)
        {
            Some((_, names)) if names.contains(name) => {}
            Some((_, names)) => names.push(name.clone()),
            None => self.rows.push((pattern, vec![name.clone()])),
        }
    }

    /// The same, as "NAME: SENTENCE".
    pub(crate) fn add_labelled(&mut self, name: &Text, sentence: &str) {
        self.add(name, &text!("{}: {}", name, sentence));
    }

    /// A sentence that is about no one port.
    pub(crate) fn add_general(&mut self, sentence: &str) {
        self.rows.push((sentence.into(), Vec::new()));
    }

    /// In the order in which each was first added.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = Text> {
        (self.rows.iter()).map(|(pattern, names)| Text::of(&*pattern.replace(NAME, &join(names))))
    }

    /// The same with a number in place of many remote ports, for below a table that names them.
    pub(crate) fn counted_sentences(&self) -> impl Iterator<Item = Text> {
        self.rows.iter().map(|(pattern, names)| {
            let subject = match &names[..] {
                [first, ..] if names.len() > MOST_NAMED && !is_local(first) => {
                    text!("{} ports", names.len())
                }
                _ => join(names),
            };
            Text::of(&*pattern.replace(NAME, &subject))
        })
    }
}

/// Whether it is such as `mlx5_0/1`.
fn is_local(name: &str) -> bool {
    name.contains('/') && !name.contains([' ', '[', ']'])
}

fn join(names: &[Text]) -> Text {
    if names.iter().all(|name| !name.contains([' ', '[', ']'])) {
        return fold_texts(names);
    }
    let names: Vec<&str> = names.iter().map(|name| &**name).collect();
    Text::of(&*names.join(", "))
}

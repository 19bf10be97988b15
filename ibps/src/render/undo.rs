//! The way back from a change.

use mad_core::port::{Action, Change};

use super::page::{Page, note};
use super::suggestion::value_text;
use crate::args::operations::field_name;
use crate::base::digest::Digest;
use crate::base::text::{Text, put, text};
use crate::ops::change::WayBack;
use crate::ops::suggestion::{Aim, Suggestion};

/// Remarks on what cannot be taken back, and gives the commands that undo the rest.
pub(super) fn note(page: &mut Page<'_>, way_back: &WayBack, is_single: bool) {
    for lost in &way_back.lost {
        let port = match is_single {
            true => Text::new(),
            false => text!("{}: ", &lost.port),
        };
        let (field, old) = (
            field_name(lost.setting),
            value_text(page, lost.setting, lost.old),
        );
        note!(page, "{}{} cannot be set back to {}.", port, field, old);
    }
    for aim in [Aim::Undo, Aim::UndoElsewhere] {
        let commands = way_back
            .commands
            .iter()
            .filter(|command| command.aim == aim);
        let commands: Vec<&Suggestion> = commands.collect();
        let is_one_port = matches!(commands[..], [only] if only.target.numbers.len() == 1);
        let verb = match commands
            .iter()
            .all(|command| only_enables(command.change()))
        {
            _ if commands.is_empty() => continue,
            true if is_one_port => "Enable it",
            true => "Enable them",
            false if way_back.lost.is_empty() => "Undo the change",
            false => "Undo the rest",
        };
        let mut remark = Text::of(match aim {
            Aim::UndoElsewhere => {
                "That took away this host's route, so this may need another host.\n"
            }
            _ => "",
        });
        match commands[..] {
            [only] if is_one_port => page.suggest(&mut remark, verb, only),
            _ => {
                put!(remark, "{} with:", verb);
                for words in fold(page, &commands) {
                    put!(remark, "\n  {}", words);
                }
            }
        }
        page.note(remark);
    }
}

/// The commands in their order, with one for each run of local ports that need the same.
fn fold(page: &mut Page<'_>, commands: &[&Suggestion]) -> Vec<Text> {
    let mut lines = Vec::new();
    for run in commands.chunk_by(|one, next| one.target.is_local() && next.target.is_local()) {
        let mut digest = Digest::default();
        for command in run {
            let line = text!("ibps {}", page.words_of(command));
            digest.add(&Text::of(&command.target), &line);
        }
        lines.extend(digest.sentences());
    }
    lines
}

fn only_enables(change: &Change) -> bool {
    let has_values =
        change.speed().is_some() || change.width().is_some() || !change.values().is_empty();
    change.action == Some(Action::Enable) && !has_values
}

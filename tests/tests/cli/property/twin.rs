//! The oracle reads JSON. A twin of the world runs each command as text, which must agree.

use super::keys;
use super::stage::Stage;
use super::step::{Step, Verdict, require};
use super::trouble::Trouble;
use crate::support::*;

pub(super) struct Twin {
    pub(super) stage: Stage,
    pub(super) trouble: Trouble,
}

/// The command for each member of a list of local ports, which text has where JSON has them all.
fn unfold(command: &str) -> Vec<String> {
    let (target, rest) = command.split_once(' ').unwrap_or((command, ""));
    if !target.contains('/') {
        return vec![command.into()];
    }
    let separated = target.replace(",mlx", " mlx").replace(",smi", " smi");
    let mut members = Vec::new();
    for pattern in separated.split(' ') {
        let [before, ranges, after] = pattern.split(['[', ']']).collect::<Vec<_>>()[..] else {
            members.push(pattern.into());
            continue;
        };
        for range in ranges.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let numbers = first.parse::<u32>().unwrap()..=last.parse().unwrap();
            members.extend(numbers.map(|number| format!("{before}{number}{after}")));
        }
    }
    let whole = |member: String| format!("{member} {rest}").trim_end().into();
    members.into_iter().map(whole).collect()
}

impl Twin {
    pub(super) fn judge(&mut self, step: &Step) -> Verdict {
        let host = &mut self.stage.host;
        let outcome = host.run(&step.command.line);
        std::mem::take(&mut self.trouble).end(host);
        let sets = |outcome: &Outcome| -> Vec<_> {
            let sets = outcome.sets().into_iter();
            // What comes before holds the transaction id.
            sets.map(|set| (set.from, set.mad[16..].to_vec())).collect()
        };
        require!(
            outcome.code == step.outcome.code && sets(&outcome) == sets(&step.outcome),
            "a command does something else without --json",
            "{outcome:?}"
        );
        keys::judge_output(&outcome, &host.fabric)?;
        let lines = || outcome.stdout.lines().chain(outcome.stderr.lines());
        let offers = lines().filter_map(|line| {
            let (lead_in, words) = line.rsplit_once("ibps ")?;
            (lead_in.trim().is_empty() || lead_in.ends_with(": ")).then_some(words)
        });
        let offers = Vec::from_iter(offers.flat_map(unfold));
        let is_listed =
            |offer: &String| step.document.suggestions().any(|(_, words)| words == offer);
        require!(
            offers.iter().all(is_listed),
            "the text suggests a command that the JSON lacks",
            "{outcome:?}"
        );
        require!(
            (step.document.undo()).all(|words| offers.iter().any(|offer| offer == words)),
            "rule 8: the text lacks an undo",
            "{outcome:?}"
        );
        Ok(())
    }
}

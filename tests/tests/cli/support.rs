//! Assertions on a command's outcome. Each prints the transcript if it fails.

pub(crate) use ibps_tests::model::scenes::incumbent::*;
pub(crate) use ibps_tests::model::scenes::{demo, pr847};
pub(crate) use ibps_tests::model::wire::port_info::*;
pub(crate) use ibps_tests::model::*;

pub(crate) trait Check: Sized {
    fn that(self, what: &str, holds: impl FnOnce(&Outcome) -> bool) -> Self;

    #[track_caller]
    fn exits(self, code: u8) -> Self {
        self.that(&format!("exit {code}"), |outcome| outcome.code == code)
    }

    /// Stdout has each of the phrases, in any letter case.
    #[track_caller]
    fn prints(self, phrases: &[&str]) -> Self {
        self.that(&format!("{phrases:?} on stdout"), |outcome| {
            has_all(&outcome.stdout, phrases)
        })
    }

    /// Stderr has each of the phrases, in any letter case.
    #[track_caller]
    fn complains(self, phrases: &[&str]) -> Self {
        self.that(&format!("{phrases:?} on stderr"), |outcome| {
            has_all(&outcome.stderr, phrases)
        })
    }

    /// Each of the phrases is on one stream or the other.
    #[track_caller]
    fn mentions(self, phrases: &[&str]) -> Self {
        self.that(&format!("{phrases:?}"), |outcome| {
            has_all(&both_streams(outcome), phrases)
        })
    }

    #[track_caller]
    fn omits(self, phrase: &str) -> Self {
        self.that(&format!("no {phrase:?}"), |outcome| {
            !has_all(&both_streams(outcome), &[phrase])
        })
    }

    #[track_caller]
    fn sends_nothing(self) -> Self {
        self.that("no MAD", |outcome| outcome.mads.is_empty())
    }

    #[track_caller]
    fn sends_sets(self, count: usize) -> Self {
        self.that(&format!("{count} Sets"), |outcome| {
            outcome.sets().len() == count
        })
    }

    /// A guard stopped it.
    #[track_caller]
    fn gets_refused(self) -> Self {
        self.exits(3).sends_sets(0)
    }
}

impl Check for Outcome {
    #[track_caller]
    fn that(self, what: &str, holds: impl FnOnce(&Outcome) -> bool) -> Self {
        assert!(holds(&self), "expected {what}:\n{self:?}");
        self
    }
}

fn both_streams(outcome: &Outcome) -> String {
    format!("{}\n{}", outcome.stdout, outcome.stderr)
}

/// Line breaks count as spaces, since messages are wrapped.
fn has_all(text: &str, phrases: &[&str]) -> bool {
    let text = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    phrases
        .iter()
        .all(|phrase| text.contains(&phrase.to_lowercase()))
}

/// Runs a command that must succeed, and change these settings of this port and nothing else.
#[track_caller]
pub(crate) fn changes(host: &mut Host, command: &str, port: PortId, settings: &[&str]) -> Outcome {
    let before = host.fabric.snapshot();
    let outcome = host.run(command).exits(0);
    let expected: Vec<_> = settings.iter().map(|&name| (port, name)).collect();
    assert_eq!(before.changes(&host.fabric), expected, "{outcome:?}");
    outcome
}

/// Two adapters with a switch between them, all of one generation, and no manager.
///
/// The far link is `-D 0,1 2`, and the ports at its ends are returned.
pub(crate) fn chain(top: Speed) -> (Host, PortId, PortId) {
    let mut fabric = Fabric::new();
    let local = fabric.add_adapter("local", 0x100, 1, top);
    let switch = fabric.add_switch("switch", 0x200, 4, top);
    let remote = fabric.add_adapter("remote", 0x300, 1, top);
    fabric.connect(local.port(1), switch.port(1));
    fabric.connect(switch.port(2), remote.port(1));
    let mut host = Host::new(fabric);
    host.attach("mlx5_0", local);
    (host, switch.port(2), remote.port(1))
}

/// The command that a message suggests: from its last `ibps ` to the end of that line.
pub(crate) fn suggestion(text: &str) -> &str {
    let (_, command) = text.rsplit_once("ibps ").expect("a suggested command");
    command.lines().next().unwrap_or_default()
}

/// The commands that take a change back, in the order to run them in.
pub(crate) fn undo_commands(outcome: &Outcome) -> Vec<String> {
    let text = both_streams(outcome);
    let leads = ["Undo the", "Enable it with", "Enable them with"];
    let mut lines = text
        .lines()
        .skip_while(|line| !leads.iter().any(|lead| line.starts_with(lead)));
    let first = lines.next().into_iter();
    first
        .chain(lines.take_while(|line| line.starts_with("  ibps ")))
        .filter_map(|line| Some(line.split_once("ibps ")?.1.to_owned()))
        .collect()
}

/// Runs the program under one of its other names.
pub(crate) fn run_as(host: &mut Host, program: &str, command: &str) -> Outcome {
    let words = [program].into_iter().chain(command.split(' '));
    let words: Vec<_> = words.map(str::as_bytes).collect();
    host.run_with(|system| ibps::run(system, &words))
}

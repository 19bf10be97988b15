//! Plays a scene, and judges every command in it.
//!
//! Beside the lines of [`stage`](super::stage) and [`trouble`](super::trouble), a scene has these:
//!
//! | Line | Does |
//! |---|---|
//! | `$ WORDS` | Runs `ibps WORDS` |
//! | `verdict WORDS` | The same, for a [verdict](super::verdicts) on every rail or fabric |
//! | `exit CODE` | Requires that exit code of the last command |
//! | `follow N [patiently]` | Runs the Nth command that it suggested, if any, with a short wait or its own |
//! | `undo` | Runs the commands that it printed to undo it |
//! | `split` | Runs it again in two halves, if it was refused |
//! | `also-as-text` | Before any command or trouble: gives the world a [`Twin`] |

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::command::{Action, Command};
use super::excuse::Excuse;
use super::invent::world::KEY;
use super::stage::Stage;
use super::step::{Broken, Step, Verdict, require};
use super::trouble::Trouble;
use super::twin::Twin;
use super::words::Words;
use super::{advice, counts, evidence, guards, keys, undo, verdicts, writes};
use crate::support::*;

pub(super) struct Case {
    pub(super) stage: Stage,
    /// What has happened, for the tally.
    pub(super) events: Vec<&'static str>,
    /// The command that `follow`, `undo`, `split` and `exit` are about.
    pub(super) last: Option<Step>,
    /// Whether cables were swapped since then, or the operator went to another host.
    pub(super) has_other_routes: bool,

    /// What awaits the next command.
    trouble: Trouble,
    twin: Option<Twin>,
    /// What each command did, kept only for a report.
    transcripts: Option<String>,
}

impl Case {
    pub(super) fn new() -> Self {
        Self {
            stage: Stage::new(),
            events: Vec::new(),
            last: None,
            has_other_routes: false,
            trouble: Trouble::default(),
            twin: None,
            transcripts: None,
        }
    }

    /// Takes a panic for a broken property like any other, so that it is shrunk too.
    pub(super) fn guarded(&mut self, play: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        catch_unwind(AssertUnwindSafe(|| play(self))).unwrap_or_else(|cause| {
            let message = cause.downcast_ref::<String>().map(String::as_str);
            let message = message.or(cause.downcast_ref::<&str>().copied());
            Err(("a panic", message.unwrap_or_default().into()))
        })
    }

    pub(super) fn replay(&mut self, scene: &[String]) -> Verdict {
        self.guarded(|case| scene.iter().try_for_each(|line| case.act(line)))
    }

    /// The scene, what it breaks, and all that happened in it.
    pub(super) fn report(scene: &[String]) -> String {
        let mut case = Self::new();
        case.transcripts = Some(String::new());
        let (rule, detail) = case.replay(scene).err().unwrap_or_default();
        let (transcripts, links) = (case.transcripts.unwrap_or_default(), case.stage.describe());
        let scene = scene.join("\n");
        format!("-- the scene\n{scene}\n-- {rule}: {detail}\n{transcripts}{links}")
    }

    /// Adds a line to the scene, and plays it.
    pub(super) fn act(&mut self, line: &str) -> Verdict {
        self.stage.scene.push(line.into());
        let verdict = self.interpret(line);
        verdict.unwrap_or_else(|| Err(("a line of the scene is malformed", line.into())))
    }

    fn interpret(&mut self, line: &str) -> Option<Verdict> {
        let words = &mut Words::of(line);
        Some(match words.word()? {
            verb @ ("$" | "verdict") => {
                self.stage.is_possible().then_some(())?;
                self.has_other_routes = false;
                let mut command = Command::parse(words.rest())?;
                command.is_verdict = verb == "verdict";
                let step = self.run(command, false);
                step.map(|step| self.last = Some(step))
            }
            "exit" => {
                let code = self.last.as_ref()?.outcome.code;
                match words.number() == Some(code) {
                    true => Ok(()),
                    false => Err(("another exit code", code.to_string())),
                }
            }
            "follow" => {
                let at = words.number::<usize>()?.checked_sub(1)?;
                self.follow(at, words.has("patiently"))
            }
            verb @ ("undo" | "split") => {
                // These are judged as calm, so shrinking must not hand them a command's trouble.
                let earlier = self.last.take().filter(|_| !self.trouble.is_arranged)?;
                match verb {
                    "undo" => undo::judge(self, &earlier),
                    _ => guards::judge_splitting(self, &earlier),
                }
            }
            "also-as-text" => {
                let mut stage = Stage::new();
                let (_, earlier) = self.stage.scene.split_last()?;
                earlier.iter().try_for_each(|line| stage.apply(line))?;
                let trouble = Trouble::default();
                self.twin = Some(Twin { stage, trouble });
                Ok(())
            }
            "meanwhile" => {
                let rest = words.rest();
                if let Some(Twin { stage, trouble }) = &mut self.twin {
                    trouble.arrange(stage, &mut Words::of(rest))?;
                }
                Ok((self.trouble).arrange(&mut self.stage, &mut Words::of(rest))?)
            }
            verb => {
                self.has_other_routes |= matches!(verb, "swap" | "move-to");
                Ok(self.act_everywhere(line)?)
            }
        })
    }

    /// Plays a line of [`stage`](super::stage) in the world and its twin, and adds nothing to the scene.
    pub(super) fn act_everywhere(&mut self, line: &str) -> Option<()> {
        if let Some(twin) = &mut self.twin {
            twin.stage.apply(line)?;
        }
        self.stage.apply(line)
    }

    /// The commands that the last one suggested for this host.
    pub(super) fn offered(&self) -> Vec<String> {
        let suggestions = self
            .last
            .iter()
            .flat_map(|step| step.document.suggestions());
        let here = suggestions.filter(|&(purpose, _)| purpose != "undo_elsewhere");
        here.map(|(_, words)| words.into()).collect()
    }

    fn follow(&mut self, at: usize, is_patient: bool) -> Verdict {
        let offered = self.offered();
        let Some((words, earlier)) = offered.get(at).and_then(|w| Some((w, self.last.take()?)))
        else {
            return Ok(());
        };
        let step = self.run(advice::as_typed(&earlier, words, is_patient)?, true)?;
        advice::judge_following(&earlier, &step)?;
        self.events.push("followed a suggestion");
        self.last = Some(step);
        Ok(())
    }

    /// Runs one command, and checks every property of a single command.
    pub(super) fn run(&mut self, command: Command, is_suggested: bool) -> Result<Step, Broken> {
        if command.action == Action::Counters || command.action == Action::Clear {
            self.act_everywhere("errors");
        }
        let trouble = std::mem::take(&mut self.trouble);
        let step = Step::run(&mut self.stage.host, command, trouble)?;
        if let Some(transcripts) = &mut self.transcripts {
            let mut outcome = step.outcome.clone();
            outcome.stdout = step.document.summary();
            *transcripts += &format!("-- $ ibps {}\n{outcome:?}", step.command.line);
        }
        require!(
            step.outcome.code != 2,
            "a good command is taken as malformed"
        );

        let fabric = &mut self.stage.host.fabric;
        let lags = (step.effects()).map(|(_, port, _)| fabric[port.node].quirks.lag_ms);
        let caught_up_ms = fabric.now_ms() + lags.max().unwrap_or(0);
        writes::judge(&step, fabric)?;
        keys::judge(&step, fabric)?;
        verdicts::judge(&step, fabric, &mut self.events)?;
        evidence::judge_waiting(&step)?;
        counts::judge_clearing(&step, fabric)?;
        counts::judge_reading(&step, fabric, &mut self.events)?;
        if step.document.lacks_reading_back() && Excuse::ReplyAlone.is_accepted() {
            fabric.advance_to(caught_up_ms);
        }
        evidence::judge_success(&step, fabric)?;
        fabric.advance_to(caught_up_ms);
        if is_suggested || !step.command.is_forced {
            guards::judge(&step, fabric)?;
        }
        advice::judge_offers(&step, fabric)?;
        if let Some(twin) = &mut self.twin {
            twin.judge(&step)?;
            twin.stage.host.fabric.advance_to(fabric.now_ms());
        }
        self.events.extend(events(&step, fabric));
        Ok(step)
    }
}

fn events(step: &Step, fabric: &Fabric) -> impl Iterator<Item = &'static str> + use<> {
    let effects = (step.effects()).filter(|(.., effect)| !effect.changes().is_empty());
    let mut changed: Vec<_> = effects.map(|(_, port, _)| port).collect();
    changed.sort();
    changed.dedup();
    let has_planes = |port: &PortId| fabric[port.node].planes.is_some();
    let has_own_key = |&port: &PortId| {
        let end = &fabric[fabric.end_port(port)];
        end.get(M_KEY) == end.guid
    };
    let has_common_key = |&port: &PortId| fabric[fabric.end_port(port)].get(M_KEY) == KEY;
    let retrains = step.effects().any(|(.., effect)| effect.retrains());
    let is_several = changed.len() > 1;
    let successes = [
        ("changed", !changed.is_empty()),
        ("changed several", is_several),
        (
            "changed every plane",
            is_several && changed.iter().all(has_planes),
        ),
        ("changed with its own key", changed.iter().any(has_own_key)),
        ("retrained", retrains),
        (
            "changed with the key of its fabric",
            changed.iter().any(has_common_key),
        ),
        (
            "changed a LID",
            step.effects()
                .any(|(.., e)| e.before.lid() != e.after.lid()),
        ),
        ("cleared", !step.cleared.is_empty()),
    ];
    let code = step.outcome.code;
    let exit = ["exit 0", "exit 1", "exit 2", "exit 3", "exit 4"].get(usize::from(code));
    let successes = (successes.into_iter()).filter(move |&(_, holds)| holds && code == 0);
    successes.map(|(event, _)| event).chain(exit.copied())
}

//! Plays a scene, and judges every command in it.
//!
//! Beside the lines of [`stage`](super::stage) and [`trouble`](super::trouble), a scene has these:
//!
//! | Line | Does |
//! |---|---|
//! | `$ WORDS` | Runs `ibps WORDS` |
//! | `exit CODE` | Requires that exit code of the last command |
//! | `follow N [patiently]` | Runs the Nth command that it suggested, if any, with a short wait or its own |
//! | `undo` | Runs the commands that it printed to undo it |

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::command::{Action, Command, suggestions};
use super::excuse::Excuse;
use super::stage::Stage;
use super::step::{Broken, Step, Verdict, require};
use super::trouble::Trouble;
use super::words::Words;
use super::{advice, counts, evidence, writes};
use crate::support::*;

pub(super) struct Case {
    pub(super) stage: Stage,
    /// What has happened, for the tally.
    pub(super) events: Vec<&'static str>,
    /// An excuse that is not accepted.
    denied: Option<Excuse>,
    /// What awaits the next command.
    trouble: Trouble,
    last: Option<Step>,
    /// What each command did, kept only for a report.
    transcripts: Option<String>,
}

impl Case {
    pub(super) fn new(denied: Option<Excuse>) -> Self {
        Self {
            stage: Stage::new(),
            events: Vec::new(),
            denied,
            trouble: Trouble::default(),
            last: None,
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
    pub(super) fn report(scene: &[String], denied: Option<Excuse>) -> String {
        let mut case = Self::new(denied);
        case.transcripts = Some(String::new());
        let (rule, detail) = case.replay(scene).err().unwrap_or_default();
        let (transcripts, links) = (case.transcripts.unwrap_or_default(), case.stage.describe());
        let scene = scene.join("\n");
        format!("-- the scene\n{scene}\n-- {rule}: {detail}\n{transcripts}{links}")
    }

    /// Adds a line to the scene, and plays it.
    pub(super) fn act(&mut self, line: &str) -> Verdict {
        self.stage.scene.push(line.into());
        let malformed = || ("a line of the scene is malformed", line.to_owned());
        let words = &mut Words::of(line);
        match words.word().ok_or_else(malformed)? {
            "meanwhile" => (self.trouble.arrange(&mut self.stage, words)).ok_or_else(malformed),
            "$" => {
                require!(self.stage.is_possible(), "the scene is impossible");
                let command = Command::parse(words.rest()).ok_or_else(malformed)?;
                self.last = Some(self.run(command, false)?);
                Ok(())
            }
            "exit" => {
                let wanted: u8 = words.number().ok_or_else(malformed)?;
                let code = self.last.as_ref().ok_or_else(malformed)?.outcome.code;
                require!(code == wanted, "another exit code", "{code}");
                Ok(())
            }
            "follow" => {
                let at = words.number::<usize>().and_then(|n| n.checked_sub(1));
                let offered = at.and_then(|at| self.offered().into_iter().nth(at));
                let Some(offered) = offered else {
                    return Ok(());
                };
                let earlier = self.last.take().ok_or_else(malformed)?;
                self.follow(&earlier, &offered, words.has("patiently"))
            }
            "undo" => {
                let earlier = self.last.take().ok_or_else(malformed)?;
                advice::judge_undo(self, &earlier)
            }
            _ => self.stage.apply(line).ok_or_else(malformed),
        }
    }

    /// The commands that the last one suggested.
    pub(super) fn offered(&self) -> Vec<String> {
        (self.last.as_ref()).map_or(Vec::new(), |step| suggestions(&step.outcome))
    }

    pub(super) fn has_something_to_undo(&self) -> bool {
        let fabric = &self.stage.host.fabric;
        (self.last.as_ref()).is_some_and(|step| !advice::to_enable(step, fabric).is_empty())
    }

    fn follow(&mut self, earlier: &Step, words: &str, is_patient: bool) -> Verdict {
        let command = advice::as_typed(earlier, words, is_patient)?;
        let step = self.run(command, true)?;
        advice::judge_following(earlier, &step, &self.stage.host.fabric)?;
        self.events.push("followed a suggestion");
        self.last = Some(step);
        Ok(())
    }

    /// Runs one command, and checks every property of a single command.
    pub(super) fn run(&mut self, command: Command, is_suggested: bool) -> Result<Step, Broken> {
        if command.action == Action::Counters || command.action == Action::Clear {
            counts::sow(&mut self.stage.host.fabric);
        }
        let trouble = std::mem::take(&mut self.trouble);
        let step = Step::run(&mut self.stage.host, command, trouble, self.denied);
        if let Some(transcripts) = &mut self.transcripts {
            *transcripts += &format!("-- $ ibps {}\n{:?}", step.command.line, step.outcome);
        }

        let fabric = &mut self.stage.host.fabric;
        let lags = (step.effects()).map(|(_, port, _)| fabric[port.node].quirks.lag_ms);
        let caught_up_ms = fabric.now_ms() + lags.max().unwrap_or(0);
        writes::judge(&step, fabric)?;
        evidence::judge_waiting(&step)?;
        counts::judge_clearing(&step, fabric)?;
        counts::judge_reading(&step, fabric, &mut self.events)?;
        if step.says("not read back") && step.excuses(Excuse::ReplyAlone) {
            fabric.advance_to(caught_up_ms);
        }
        evidence::judge_success(&step, fabric)?;
        fabric.advance_to(caught_up_ms);
        if is_suggested || !step.command.is_forced {
            evidence::judge_stranding(&step, fabric)?;
        }
        advice::judge_offers(&step, fabric)?;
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
        ("cleared", !step.cleared.is_empty()),
    ];
    let code = step.outcome.code;
    let exit = ["exit 0", "exit 1", "exit 2", "exit 3", "exit 4"].get(usize::from(code));
    let successes = (successes.into_iter()).filter(move |&(_, holds)| holds && code == 0);
    successes.map(|(event, _)| event).chain(exit.copied())
}

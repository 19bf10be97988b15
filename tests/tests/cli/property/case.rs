//! One case: a world, and a few commands in it, some of them at ibps's own suggestion.

use fastrand::Rng;

use super::command::{Action, Command, suggestions};
use super::step::{Broken, Step, Verdict, require};
use super::target::{Exit, Kind as Address, ignores};
use super::trouble::Trouble;
use super::world::{self, KEY};
use super::{Theme, counts, evidence, invent, one_in, writes};
use crate::support::*;

struct Case {
    random: Rng,
    theme: Theme,
    host: Host,
    /// What has happened, for the tally.
    events: Vec<&'static str>,
    /// The commands so far, for the report.
    history: Vec<String>,
    /// The transcripts of the last two.
    outcomes: Vec<Outcome>,
    /// A broken property that need not end the case, and so hide a worse one.
    blemish: Option<Broken>,
}

/// Returns what happened, or the property that broke and a report.
pub(super) fn play(seed: u64) -> Result<Vec<&'static str>, Broken> {
    let (mut random, theme) = (Rng::with_seed(seed), Theme::of(seed));
    let mut case = Case {
        host: world::generate(&mut random, theme),
        random,
        theme,
        events: Vec::new(),
        history: Vec::new(),
        outcomes: Vec::new(),
        blemish: None,
    };
    match case.play() {
        Ok(()) => Ok(case.events),
        Err((rule, detail)) => {
            let history = case.history.join("\n");
            let world = world::describe(&case.host);
            let transcripts: String = case.outcomes.iter().map(|o| format!("{o:?}")).collect();
            Err((rule, format!("{detail}\n{history}\n{transcripts}{world}")))
        }
    }
}

impl Case {
    fn play(&mut self) -> Verdict {
        let mut aim = invent::aim(&mut self.random, &self.host, self.theme);
        for _ in 0..self.random.u8(1..=3) {
            let random = &mut self.random;
            let line = invent::line(random, &self.host.fabric, self.theme, &aim);
            let command = Command::parse(&line).expect("an invented command");
            let trouble = Trouble::arrange(random, &mut self.host, aim.port);
            let step = self.run(command, trouble, false)?;
            if !self.enable_again(&step)? {
                self.follow_suggestions(step)?;
            }
            if !one_in(&mut self.random, 4) {
                self.host.fabric.settle();
            }
            if self.random.bool() {
                aim = invent::aim(&mut self.random, &self.host, self.theme);
            }
        }
        self.blemish.take().map_or(Ok(()), Err)
    }

    /// Runs one command, and checks every property of a single command.
    fn run(
        &mut self,
        command: Command,
        trouble: Trouble,
        is_suggested: bool,
    ) -> Result<Step, Broken> {
        if command.action == Action::Counters || command.action == Action::Clear {
            counts::sow(&mut self.random, &mut self.host.fabric);
        }
        let step = Step::run(&mut self.host, command, trouble);
        let (line, story) = (&step.command.line, &step.trouble.story);
        (self.history).push(format!("$ ibps {line} -> {} {story:?}", step.outcome.code));
        self.outcomes.drain(..self.outcomes.len().saturating_sub(1));
        self.outcomes.push(step.outcome.clone());

        let fabric = &mut self.host.fabric;
        let lags = step
            .effects()
            .map(|(_, port, _)| fabric[port.node].quirks.lag_ms);
        let caught_up_ms = fabric.now_ms() + lags.max().unwrap_or(0);
        writes::judge(&step, fabric)?;
        evidence::judge_waiting(&step)?;
        counts::judge_clearing(&step, fabric)?;
        counts::judge_reading(&step, fabric, &mut self.events)?;
        // Where the Set took the route away, its reply is all that there is to go by.
        if step.says("not read back") {
            fabric.advance_to(caught_up_ms);
        }
        evidence::judge_success(&step, fabric)?;
        fabric.advance_to(caught_up_ms);
        if is_suggested || !step.command.is_forced {
            evidence::judge_stranding(&step, fabric)?;
        }
        self.tally(&step);
        Ok(step)
    }

    fn tally(&mut self, step: &Step) {
        let fabric = &self.host.fabric;
        let effects = step
            .effects()
            .filter(|(.., effect)| !effect.changes().is_empty());
        let mut changed: Vec<_> = effects.map(|(_, port, _)| port).collect();
        changed.sort();
        changed.dedup();
        let has_planes = |port: &PortId| fabric[port.node].planes.is_some();
        let has_own_key =
            |&port: &PortId| ![0, KEY].contains(&fabric[fabric.end_port(port)].get(M_KEY));
        let successes = [
            ("changed", !changed.is_empty()),
            ("changed several", changed.len() > 1),
            (
                "changed every plane",
                changed.len() > 1 && changed.iter().all(has_planes),
            ),
            ("changed with its own key", changed.iter().any(has_own_key)),
            (
                "retrained",
                step.effects().any(|(.., effect)| effect.retrains()),
            ),
            ("cleared", !step.cleared.is_empty()),
        ];
        let code = step.outcome.code;
        let exits = ["exit 0", "exit 1", "exit 2", "exit 3", "exit 4"];
        self.events.extend(exits.get(usize::from(code)));
        let successes = successes
            .into_iter()
            .filter(|&(_, holds)| holds && code == 0);
        self.events.extend(successes.map(|(event, _)| event));
    }

    /// A suggestion as its reader would type it: with the key, which ibps never prints.
    fn as_typed(&mut self, earlier: &Step, words: &str) -> Result<Command, Broken> {
        let mut line = words.replace("-y KEY", &format!("-y {}", earlier.command.target.key));
        // The default waits take a long time to simulate.
        if (words.contains("--wait") || words.contains("--until")) && !one_in(&mut self.random, 50)
        {
            line += " --wait=6";
        }
        Command::parse(&line).ok_or(("a suggestion is not a command", line))
    }

    /// Rule 4: no suggestion is refused, strands a node, or is the command that has just failed.
    fn follow_suggestions(&mut self, mut step: Step) -> Verdict {
        for _ in 0..2 {
            let offered = suggestions(&step.outcome);
            for words in &offered {
                let command = self.as_typed(&step, words)?;
                // A GUID is found by a walk, which cannot begin at a port that has another key.
                let is_keyed =
                    |exit: &Exit| ignores(&self.host.fabric, exit.port, step.command.target.key);
                let is_remote_and_relative = command.target.is_relative()
                    && command.target.destination != "0"
                    && !step.exits.iter().any(is_keyed);
                if is_remote_and_relative {
                    let rule = "a suggestion has an address that does not last";
                    self.blemish.get_or_insert((rule, words.clone()));
                }
                require!(
                    !self.repeats_failure(&step, &command),
                    "rule 4: the command that has just failed is suggested",
                    "{words}"
                );
            }
            let Some(words) = self.random.choice(offered) else {
                break;
            };
            let command = self.as_typed(&step, &words)?;
            // With trouble, ibps may not have seen what now makes a guard refuse.
            let is_binding = step.trouble.story.is_empty() && !step.was_in_flux;
            // Nor can it know that a switch with another key will hide a GUID's second route.
            let (fabric, key) = (&self.host.fabric, command.target.key);
            let is_hidden = command.target.kind == Address::Guid
                && (fabric.ports())
                    .any(|port| fabric[port.node].is_switch() && ignores(fabric, port, key));
            step = self.run(command, Trouble::default(), true)?;
            require!(
                step.outcome.code != 3 || !is_binding || is_hidden,
                "rule 4: a suggestion is refused"
            );
            self.events.push("followed a suggestion");
        }
        Ok(())
    }

    fn repeats_failure(&self, step: &Step, next: &Command) -> bool {
        let meaning = next.target.meaning(&self.host.fabric, &step.exits);
        // Another address for a port that was never reached is another command.
        let was_reached = step.outcome.code == 4 || !step.outcome.sets().is_empty();
        let (old, new) = (&step.command.target, &next.target);
        let is_same_address = (&old.destination, &old.device, old.local_port)
            == (&new.destination, &new.device, new.local_port);
        [1, 3, 4].contains(&step.outcome.code)
            && step.deeds.is_empty()
            && (was_reached || is_same_address)
            && step.command.asks_the_same_as(next)
            && (next.is_change() || next.until.is_some())
            && meaning.readings == step.meaning.readings
    }

    /// What was disabled without `--force` can be enabled by the commands that ibps printed, even
    /// after the fabric is recabled. Returns whether there was anything to enable.
    fn enable_again(&mut self, step: &Step) -> Result<bool, Broken> {
        let fabric = &self.host.fabric;
        let is_disabled = |fabric: &Fabric, port: PortId| fabric[port].phys() == Phys::Disabled;
        let mut ports: Vec<_> = (step.effects())
            .filter(|(.., e)| {
                e.restart == Some(Phys::Disabled) && e.before.phys() != Phys::Disabled
            })
            .map(|(_, port, _)| port)
            .collect();
        ports.retain(|&port| {
            is_disabled(fabric, port) && fabric[port.node].quirks.set_rule == SetRule::Accepts
        });
        if ports.is_empty() || step.command.is_forced || !step.deeds.is_empty() {
            return Ok(false);
        }
        // A GUID is found by a walk, which cannot cross a switch that has another key.
        let key = step.command.target.key;
        let is_local = |port: &PortId| step.exits.iter().any(|exit| exit.port == *port);
        if fabric.ports().any(|port| ignores(fabric, port, key)) && !ports.iter().all(is_local) {
            return Ok(false);
        }
        let was_recabled = self.random.bool() && world::recable(&mut self.random, &mut self.host);
        if was_recabled {
            self.history.push("two cables are swapped".into());
        }
        let mut commands = Vec::new();
        for words in suggestions(&step.outcome) {
            commands.push(self.as_typed(step, &words)?);
        }
        commands.retain(|command| command.action == Action::Enable);
        if step.outcome.code != 0 {
            // It did not see every disable, so it may have offered no undo.
            commands.extend(ports.iter().filter_map(|&port| {
                let guid = self.host.fabric[port].guid;
                Command::parse(&match step.exits.iter().find(|exit| exit.port == port) {
                    Some(exit) => exit
                        .names
                        .last()
                        .map(|(d, n)| format!("-y {key} {d}/{n} enable"))?,
                    None => format!("-y {key} -G {guid:#x} {} enable", port.number),
                })
            }));
        }
        let meant: Vec<_> = step
            .meaning
            .readings
            .iter()
            .chain(&step.later_meaning.readings)
            .flatten()
            .collect();
        for command in commands {
            let undo = self.run(command, Trouble::default(), true)?;
            for (_, port, _) in undo.effects() {
                let planes = self.host.fabric.planes_of(port);
                require!(
                    planes.iter().any(|plane| meant.contains(&plane)),
                    "an undo writes to another port",
                    "{port:?}"
                );
            }
            require!(
                undo.command.target.kind != Address::Name,
                "an undo goes by name"
            );
        }
        ports.retain(|&port| is_disabled(&self.host.fabric, port));
        require!(
            ports.is_empty(),
            "what was disabled cannot be enabled again",
            "{ports:?}"
        );
        self.events.push("disabled and enabled");
        self.events
            .extend(was_recabled.then_some("enabled after recabling"));
        Ok(true)
    }
}

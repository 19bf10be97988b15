//! The commands of `ibps`, and which options go with each.

use std::rc::Rc;

use mad_core::port::{Action, Change, Until};

use super::address::{self, Address, NodeSpec};
use super::line::Line;
use super::operands::Operands;
use super::scan::{Opt, OptionFault};
use super::settings::{Settings, Via};
use super::values::Rest;
use super::words::{bad, is};
use super::{baseline, name_map, operations, topology};
use crate::base::built;
use crate::base::failure::{Fallible, fail};
use crate::base::inventory::Inventory;
use crate::base::system::System;
use crate::base::text::{split_once, text};

pub(crate) enum Command {
    Help,
    Version,
    List,
    Managers,
    Discover(Discovery),
    Ports(Box<PortCommand>),
}

/// Something to do with one port or many.
pub(crate) struct PortCommand {
    pub(crate) address: Address,
    pub(crate) verb: Verb,
    /// Empty unless the verb is [`Verb::Change`].
    pub(crate) change: Change,
    pub(crate) force: bool,
    pub(crate) dry_run: bool,
    pub(crate) wait: Option<WaitOption>,
    /// How many of the ports are enough. Without it, all are needed.
    pub(crate) at_least: Option<usize>,
    pub(crate) least_megabits: Option<u32>,
    pub(crate) interval_ms: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Query,
    Change,
    Check,
    Counters,
    ClearCounters,
    AddSmi,
}

#[derive(Clone, Copy)]
pub(crate) struct WaitOption {
    pub(crate) until: Until,
    /// The limit, if one was typed.
    pub(crate) millis: Option<u32>,
}

/// What `discover` is asked for.
pub(crate) struct Discovery {
    pub(crate) view: View,
    /// Whether problems make the exit code 6.
    pub(crate) is_check: bool,
    /// Whether ports are to be addressed by GUID, and not by path.
    pub(crate) by_guid: bool,
    /// The topology that `--diff` names.
    pub(crate) saved: Option<Inventory>,
    pub(crate) least_megabits: Option<u32>,
    pub(crate) interval_ms: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    Topology,
    Links,
    Problems,
    /// The problems, and Polling ports too.
    Down,
    Counters,
    Diff,
}

const VIEWS: [(Opt, View); 5] = [
    (Opt::Diff, View::Diff),
    (Opt::Counters, View::Counters),
    (Opt::Down, View::Down),
    (Opt::Problems, View::Problems),
    (Opt::Links, View::Links),
];

pub(crate) fn parse(system: &mut dyn System, line: &Line<'_>) -> Fallible<(Command, Settings)> {
    read(system, line).map_err(|failure| line.hide_keys(&failure))
}

fn read(system: &mut dyn System, line: &Line<'_>) -> Fallible<(Command, Settings)> {
    if let Some((fault, word)) = line.fault {
        return Err(bad("option", without_value(fault, word), advice(fault)));
    }
    let mut operands = Operands::new(&line.operands);
    let is_bare = operands.peek().is_none() && !line.has(Opt::Name);
    let simple = if line.has(Opt::Help) || operands.take_if("help") {
        Some(Command::Help)
    } else if line.has(Opt::Version) {
        Some(Command::Version)
    } else {
        None
    };
    if let Some(command) = simple {
        return Ok((command, super::values::OptionValues::new().finish(line).0));
    }
    line.refuse_repeats()?;
    if line.has(Opt::Json) {
        built::require(built::JSON, "--json")?;
    }
    if line.has(Opt::Debug) || line.has(Opt::Errors) {
        built::require(built::TRACE, "traces")?;
    }
    let is_list = is_bare || operands.take_if("list");
    // Listing must work, and show every port, whatever the file says.
    let (mut settings, mut rest) = line.values(system, !is_list)?.finish(line);
    let command = if is_list {
        Command::List
    } else if operands.take_if("sm") {
        built::require(built::WALK, "sm")?;
        Command::Managers
    } else if operands.take_if("discover") {
        built::require(built::WALK, "discover")?;
        Command::Discover(discovery(system, line, &mut operands, &mut rest)?)
    } else {
        let task = task(system, line, &mut operands, &mut rest)?;
        reconcile(line, &task.address, &mut settings.via)?;
        Command::Ports(task)
    };
    if !matches!(command, Command::Discover(_)) {
        let views = VIEWS.map(|(option, _)| option);
        line.refuse(&views, "it goes with discover")?;
    }
    if !matches!(command, Command::Ports(_)) {
        let for_ports = [
            Opt::Lid,
            Opt::Direct,
            Opt::Name,
            Opt::Wait,
            Opt::Until,
            Opt::DryRun,
            Opt::Force,
            Opt::AtLeast,
        ];
        let advice = "it needs a destination and a port number";
        line.refuse(&for_ports, advice)?;
        if !matches!(command, Command::Discover(_)) {
            line.refuse(&[Opt::Guid, Opt::Interval, Opt::Rate], advice)?;
        }
    }
    if let Some(extra) = operands.peek() {
        return Err(bad(
            "word",
            extra,
            "it takes only options; a target goes first, as in mlx5_0 check",
        ));
    }
    if line.has(Opt::NameMap) {
        built::require(built::WALK, "names")?;
    }
    if built::WALK && !is_list {
        let path = rest.word(Opt::NameMap);
        settings.names = name_map::read(system, path.as_deref(), line.has(Opt::Name))?;
    }
    read_baseline(system, &command, &mut rest, &mut settings)?;
    Ok((command, settings))
}

/// Reads the baseline for a command that goes by one.
fn read_baseline(
    system: &mut dyn System,
    command: &Command,
    rest: &mut Rest,
    settings: &mut Settings,
) -> Fallible {
    let word = rest.word(Opt::Baseline);
    let (is_needed, is_wait_for_all) = match command {
        Command::Discover(discovery) => (discovery.is_check && discovery.view != View::Diff, false),
        Command::Ports(task) => (
            matches!(task.address.node, NodeSpec::Name(_))
                || (task.verb == Verb::Check && task.address.is_local()),
            matches!(task.address.node, NodeSpec::All)
                && !task.address.peer
                && task.wait.is_some()
                && task.verb != Verb::AddSmi,
        ),
        Command::Help | Command::Version | Command::List | Command::Managers => (false, false),
    };
    if !is_needed && !is_wait_for_all {
        if word.is_some_and(|word| baseline::is_file(&word)) {
            let advice = "it goes with -N, a check of this host or of discover, or a wait for all";
            return Err(bad("option", b"--baseline", advice));
        }
        return Ok(());
    }
    match baseline::read(system, word.as_deref()) {
        Ok(baseline) => settings.baseline = baseline.map(Rc::new),
        // A fault in a file that nobody asked for must not stop a rescue.
        Err(failure) if !is_needed && word.is_none() => {
            settings.baseline_fault = Some(text!("ignoring {}", &failure.message));
        }
        Err(mut failure) => {
            if word.is_none() {
                failure.message.add("; --baseline none does without it");
            }
            return Err(failure);
        }
    }
    Ok(())
}

fn advice(fault: OptionFault) -> &'static str {
    match fault {
        OptionFault::UnknownLetter(_) | OptionFault::UnknownName => "see ibps --help",
        OptionFault::AmbiguousName => "several options begin so",
        OptionFault::MissingValue(_) => "it needs a value",
        OptionFault::UnexpectedValue(_) => "it takes no value",
    }
}

/// What is attached to a mistyped option could be a key.
fn without_value(fault: OptionFault, word: &[u8]) -> &[u8] {
    let end = match fault {
        OptionFault::UnknownLetter(letter) => word.iter().skip(1).position(|&byte| byte == letter),
        _ => return split_once(word, b'=').map_or(word, |(name, _)| name),
    };
    end.and_then(|end| word.get(..end + 2)).unwrap_or(word)
}

fn millis(rest: &mut Rest, option: Opt) -> Option<u32> {
    rest.number(option).map(|seconds| seconds as u32 * 1000)
}

fn discovery(
    system: &mut dyn System,
    line: &Line<'_>,
    operands: &mut Operands,
    rest: &mut Rest,
) -> Fallible<Discovery> {
    let is_check = operands.take_if("check");
    let mut asked = VIEWS.iter().filter(|(option, _)| line.has(*option));
    let view = match (asked.next(), asked.next()) {
        // These only narrow or widen the list of links, and the first of them wins.
        (Some((first, View::Diff | View::Counters)), Some((second, _))) => {
            fail!(Usage, "{} cannot go with {}", first.long(), second.long())
        }
        (None | Some((_, View::Links)), _) if is_check => View::Problems,
        (first, _) => first.map_or(View::Topology, |&(_, view)| view),
    };
    match view {
        View::Counters => built::require(built::COUNTERS, "counters")?,
        _ => line.refuse(&[Opt::Interval], "it goes with --counters")?,
    }
    if matches!(view, View::Topology | View::Diff) {
        line.refuse(&[Opt::Guid], "it goes with --links or --problems")?;
    }
    if !(matches!(view, View::Problems | View::Down) || (is_check && view == View::Counters)) {
        line.refuse(&[Opt::Rate], "it goes with check or --problems")?;
    }
    let saved = rest
        .word(Opt::Diff)
        .map(|path| topology::read(system, &path));
    Ok(Discovery {
        view,
        is_check,
        by_guid: line.has(Opt::Guid),
        saved: saved.transpose()?,
        least_megabits: rest.number(Opt::Rate).map(|megabits| megabits as u32),
        interval_ms: millis(rest, Opt::Interval),
    })
}

fn task(
    system: &mut dyn System,
    line: &Line<'_>,
    operands: &mut Operands,
    rest: &mut Rest,
) -> Fallible<Box<PortCommand>> {
    let name = rest.word(Opt::Name);
    if name.is_some() {
        line.refuse(&[Opt::Lid, Opt::Direct, Opt::Guid], "it cannot go with -N")?;
    }
    let has_no_target = name.is_none()
        && line.address_kind.is_none()
        && operands.peek().is_some_and(|word| is(word, "check"));
    let address = match has_no_target {
        true => Address::ALL,
        false => address::parse(line.address_kind, name, operands)?,
    };
    let mut change = Change::new(None);
    let verb = if operands.take_if("check") {
        if line.has(Opt::Interval) {
            built::require(built::COUNTERS, "counters, which --interval needs")?;
        }
        Verb::Check
    } else if operands.take_if("add-smi") {
        if !address.is_local() || matches!(address.node, NodeSpec::Locals(_)) {
            fail!(
                Usage,
                "add-smi is for a local device, as in mlx5_0 add-smi, or for all"
            );
        }
        Verb::AddSmi
    } else if operands.take_if("counters") {
        built::require(built::COUNTERS, "counters")?;
        match operands.take_if("clear") {
            true => Verb::ClearCounters,
            false => Verb::Counters,
        }
    } else {
        change = operations::parse(system, operands)?;
        match change.is_empty() {
            true => Verb::Query,
            false => Verb::Change,
        }
    };
    let until = match rest.word(Opt::Until) {
        Some(word) if is(&word, "active") => Until::Active,
        Some(word) if !is(&word, "linkup") => {
            return Err(bad("--until", &word, "write linkup or active"));
        }
        _ => Until::LinkUp,
    };
    let waits = [Opt::Wait, Opt::Until];
    let unfit: &[Opt] = match verb {
        Verb::Change if change.action == Some(Action::Disable) => {
            line.refuse(&waits, "a disabled port has no link to wait for")?;
            &[Opt::Rate, Opt::Interval]
        }
        Verb::Query | Verb::Change => &[Opt::Rate, Opt::Interval],
        Verb::AddSmi => &[Opt::Rate, Opt::Interval, Opt::Until],
        Verb::Check => &[Opt::Until],
        Verb::Counters => &[Opt::Rate, Opt::Wait, Opt::Until],
        Verb::ClearCounters => &[Opt::Rate, Opt::Interval, Opt::Wait, Opt::Until],
    };
    line.refuse(unfit, "it does not go with this command")?;
    let wait = (line.has(Opt::Wait) || line.has(Opt::Until)).then_some(WaitOption {
        until,
        millis: millis(rest, Opt::Wait),
    });
    if wait.is_none() && verb != Verb::Check {
        line.refuse(&[Opt::AtLeast], "it goes with --wait or check")?;
    }
    Ok(Box::new(PortCommand {
        address,
        verb,
        change,
        force: line.has(Opt::Force),
        dry_run: line.has(Opt::DryRun),
        wait,
        at_least: rest.number(Opt::AtLeast).map(|count| count as usize),
        least_megabits: rest.number(Opt::Rate).map(|megabits| megabits as u32),
        interval_ms: millis(rest, Opt::Interval),
    }))
}

/// A target that names a local port outranks the configuration file, but not an option beside it.
fn reconcile(line: &Line<'_>, address: &Address, via: &mut Via) -> Fallible {
    let number = match (&address.node, &address.ports) {
        (NodeSpec::Path(path), _) if !path.hops().is_empty() => path.hops().first(),
        (NodeSpec::Local(_), super::Ports::One(number)) => Some(number),
        (NodeSpec::Local(_) | NodeSpec::Locals(_) | NodeSpec::All, _) => None,
        _ => return Ok(()),
    };
    via.port = via.port.filter(|_| line.has(Opt::Port));
    if !matches!(address.node, NodeSpec::Path(_)) && !line.has(Opt::Device) {
        via.device = None;
    }
    let other_device = match (&address.node, &via.device) {
        (NodeSpec::Local(named), Some(device)) => named != device,
        (NodeSpec::Locals(named), Some(device)) => named.iter().any(|(name, _)| name != device),
        _ => false,
    };
    if other_device
        || number
            .zip(via.port)
            .is_some_and(|(&named, port)| named != port)
    {
        fail!(
            Usage,
            "the target names one local port, and -C or -P another"
        );
    }
    Ok(())
}

//! `ibps`.

use crate::args::scan::Opt;
use crate::args::{self, Command, Line, Verb};
use crate::base::built;
use crate::base::console::Console;
use crate::base::failure::{Fallible, fail};
use crate::base::name_map::NameMap;
use crate::base::system::System;
use crate::base::text::{Text, text};
use crate::fabric::Fabric;
use crate::render::{Page, say};
use crate::{ops, render};

/// Renders a report, and gives its verdict.
type Renderer<'c> = Box<dyn FnOnce(&mut Page<'_>) -> Fallible + 'c>;

pub(super) fn run(system: &mut dyn System, words: &[&[u8]]) -> u8 {
    let line = Line::scan(system, Opt::NATIVE, words);
    let style = line.style;
    let (command, settings) = match args::parse(system, &line) {
        Ok(parsed) => parsed,
        Err(failure) => {
            return Page::new(Console::new(system), style, &NameMap::default())
                .finish(Err(failure));
        }
    };
    let mut renderer = None;
    let (result, remarks) = super::operate(system, &settings, style, &mut |fabric| {
        renderer = Some(operate(fabric, &command, style.is_json())?);
        Ok(())
    });
    let page = &mut Page::new(Console::new(system), style, &settings.names);
    if style.is_json() {
        page.json().string("command", name(&command));
        if let Some(baseline) = &settings.baseline {
            page.json().string("baseline", &baseline.path);
        }
    }
    if built::WALK
        && let Some(fault) = &settings.names.fault
    {
        page.warn(text!("ibps: {}\n", fault));
    }
    if let Some(fault) = &settings.baseline_fault {
        page.warn(text!("ibps: {}\n", fault));
    }
    for remark in remarks.sentences() {
        page.note(remark);
    }
    let result = renderer.map_or(result, |render| render(page));
    page.finish(result)
}

/// The command's name in JSON.
fn name(command: &Command) -> &'static str {
    match command {
        Command::Help | Command::Version => "",
        Command::List => "list",
        Command::Managers => "sm",
        Command::Discover(_) => "discover",
        Command::Ports(task) => match task.verb {
            Verb::Query => "query",
            Verb::Change => "change",
            Verb::Check => "check",
            Verb::Counters => "counters",
            Verb::ClearCounters => "counters_clear",
            Verb::AddSmi => "add_smi",
        },
    }
}

/// Runs the command's operation, and pairs its report with the function that renders it.
fn operate<'c>(
    fabric: &mut Fabric<'_>,
    command: &'c Command,
    is_json: bool,
) -> Fallible<Renderer<'c>> {
    if let Command::Ports(task) = command
        && matches!(task.address.node, args::NodeSpec::Name(_))
        && let Some(clause) = fabric.settings.via.narrowing()
    {
        fabric.remark(text!("Note: {}.", clause));
    }
    Ok(match command {
        Command::Help => text(super::help::help()),
        Command::Version => text(text!("ibps {}\n", env!("CARGO_PKG_VERSION"))),
        Command::List => {
            let ports = ops::list::run(fabric)?;
            Box::new(move |page| {
                render::list::print(page, &ports);
                Ok(())
            })
        }
        Command::Discover(discovery)
            if built::WALK && built::COUNTERS && discovery.view == args::View::Counters =>
        {
            let report = ops::counters::fabric::run(fabric, discovery)?;
            Box::new(move |page| render::counters::fabric::print(page, &report, discovery))
        }
        Command::Discover(discovery) if built::WALK => {
            let report = ops::discover::run(fabric, discovery, is_json)?;
            Box::new(move |page| render::discover::print(page, &report, discovery))
        }
        Command::Managers if built::WALK => {
            let report = ops::sm::run(fabric)?;
            Box::new(move |page| render::sm::print(page, &report))
        }
        Command::Ports(task) => match task.verb {
            Verb::Query => {
                let report = ops::query::run(fabric, task)?;
                pair(report, render::query::print, render::query::write)
            }
            Verb::Change => {
                let report = ops::change::run(fabric, task)?;
                pair(report, render::change::print, render::change::write)
            }
            Verb::Check => {
                let report = ops::check::run(fabric, task)?;
                pair(report, render::check::print, render::check::write)
            }
            Verb::AddSmi => {
                let report = ops::add_smi::run(fabric, task)?;
                Box::new(move |page| render::add_smi::print(page, &report))
            }
            Verb::Counters | Verb::ClearCounters if built::COUNTERS => {
                let report = ops::counters::run(fabric, task)?;
                pair(
                    report,
                    |page, report| render::counters::print(page, report, task),
                    |page, report| render::counters::write(page, report, task),
                )
            }
            Verb::Counters | Verb::ClearCounters => {
                fail!(NotBuilt, "this build of ibps lacks counters")
            }
        },
        Command::Discover(_) | Command::Managers => {
            fail!(NotBuilt, "this build of ibps lacks the walk")
        }
    })
}

/// Pairs a report with its two renderers: for text, and for JSON.
fn pair<'c, R: 'c>(
    report: R,
    print: impl FnOnce(&mut Page<'_>, &R) -> Fallible + 'c,
    write: impl FnOnce(&mut Page<'_>, &R) -> Fallible + 'c,
) -> Renderer<'c> {
    Box::new(move |page| match page.style.is_json() {
        true => write(page, &report),
        false => print(page, &report),
    })
}

fn text(text: Text) -> Renderer<'static> {
    Box::new(move |page| {
        say!(page, "{}", text);
        Ok(())
    })
}

//! Standing in for the tools of infiniband-diags.

use crate::args::Line;
use crate::args::scan::{Opt, Token};
use crate::base::console::Console;
use crate::base::failure::{Fallible, fail};
use crate::base::name_map::NameMap;
use crate::base::system::System;
use crate::base::text::{Escaped, Text, text};
use crate::host::Host;
use crate::ops::sheets;
use crate::render::drop_in::{complaint, ibstat, ibstatus, log, warn_of};
use crate::render::{Page, say};

const EXIT_USAGE: u8 = 2;
const EXIT_FAILED: u8 = 255;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    PortState,
    Stat,
    Status,
    Discover,
}

/// One run of a tool.
pub(super) struct Call<'a> {
    tool: Tool,
    /// The program as it was called, directory and all, which is how messages name it.
    program: Text,
    pub(super) line: Line<'a>,
}

impl Tool {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        match str::from_utf8(name).ok()? {
            "ibportstate" => Some(Self::PortState),
            "ibstat" => Some(Self::Stat),
            "ibstatus" => Some(Self::Status),
            "ibnetdiscover" => Some(Self::Discover),
            _ => None,
        }
    }

    fn options(self) -> &'static [Opt] {
        match self {
            Self::PortState => Opt::IBPORTSTATE,
            Self::Stat | Self::Status => Opt::IBSTAT,
            Self::Discover => Opt::IBNETDISCOVER,
        }
    }

    fn usage(self) -> &'static str {
        match self {
            Self::PortState => {
                "<dest dr_path|lid|guid> <portnum> [<op>]\n\
                Options: -C CA -P PORT -D -L -G -t MS -s LID -K -y KEY -Y IDX -z FILE -e -v -d -h -V\n\
                Operations: query enable disable on off reset down arm active; with a number:\n\
                speed espeed fdr10 width vls mtu lid smlid lmc mkey mkeylease mkeyprot"
            }
            Self::Discover => {
                "[topology-file]\n\
                Options: -l -H -S -R (nodes) -p (ports) -f -g -m -s --node-name-map FILE\n\
                -o COUNT -C CA -P PORT -t MS -y KEY -z FILE -e -v -d -h -V"
            }
            Self::Stat | Self::Status => {
                "<ca_name> [portnum]\nOptions: -l (names) -s (no ports) -p (port GUIDs) -h -V"
            }
        }
    }

    pub(super) fn run(self, system: &mut dyn System, program: &[u8], words: &[&[u8]]) -> u8 {
        let call = Call {
            tool: self,
            program: Text::of(Escaped(program)),
            line: Line::scan(system, self.options(), words),
        };
        match self {
            Self::PortState => super::ibportstate::run(system, &call),
            Self::Stat => call
                .stop_early(system, call.line.operands.len() <= 2)
                .unwrap_or_else(|| {
                    let wanted = call.line.operands.first();
                    let sheets = sheets::read(&mut Host::new(system), &|name| {
                        wanted.is_none_or(|&wanted| wanted == name)
                    });
                    call.render(system, &mut |page| ibstat::print(page, &sheets, &call.line))
                }),
            Self::Discover => super::ibnetdiscover::run(system, &call),
            Self::Status => status(system, &call, words),
        }
    }
}

/// `ibstatus` is a shell script, with no options but a first `-h`.
fn status(system: &mut dyn System, call: &Call<'_>, words: &[&[u8]]) -> u8 {
    // An empty word ends its operands.
    let operands = words
        .split(|word| word.is_empty())
        .next()
        .unwrap_or_default();
    if operands.first() == Some(&&b"-h"[..]) {
        call.render(system, &mut |page| {
            say!(page, "Usage:  ibstatus  [-h] [devname[:portnum]]\nThis is ibps under another name: see ibps(8).\n");
 Ok(())
        });
        return EXIT_FAILED;
    }
    let host = &mut Host::new(system);
    let (sheets, has_class) = (
        sheets::read(host, &|_| true),
        sheets::has_device_class(host),
    );
    call.render(system, &mut |page| {
        if operands.is_empty() && !has_class {
            fail!(NoAdapter, "No devices");
        }
        ibstatus::print(page, &sheets, operands)
    })
}

impl Call<'_> {
    /// Renders, reports a failure as the tool would, and gives the exit code.
    pub(super) fn render(
        &self,
        system: &mut dyn System,
        render: &mut dyn FnMut(&mut Page<'_>) -> Fallible,
    ) -> u8 {
        self.render_named(system, &NameMap::default(), render)
    }

    /// The same, with other names for nodes.
    pub(super) fn render_named(
        &self,
        system: &mut dyn System,
        names: &NameMap,
        render: &mut dyn FnMut(&mut Page<'_>) -> Fallible,
    ) -> u8 {
        let page = &mut Page::new(Console::new(system), self.line.style, names);
        let result = render(page);
        if let Err(failure) = &result {
            let message = &failure.message;
            match self.tool {
                Tool::PortState | Tool::Discover => {
                    say!(page, "{}: iberror: failed: {}\n", &self.program, message)
                }
                Tool::Stat => log(page, "panic", text!("main: {}", message)),
                Tool::Status => say!(page, "Fatal error:  {}\n", message),
            }
        }
        let flushed = page.flush().inspect_err(|failure| warn_of(page, failure));
        if result.and(flushed).is_ok() {
            0
        } else {
            EXIT_FAILED
        }
    }

    /// Ends the run, with this exit code, at the first option that asks for that, or with the usage
    /// unless `has_operands`.
    pub(super) fn stop_early(&self, system: &mut dyn System, has_operands: bool) -> Option<u8> {
        let stop = self.line.scanner.clone().find(Token::ends_run);
        if stop.is_none() && has_operands {
            return None;
        }
        let program = &self.program;
        let is_version = matches!(stop, Some(Token::Option(Opt::Version, _)));
        self.render(system, &mut |page| {
            if let Some(Token::Bad(fault, word)) = stop {
                let complaint = complaint(program, self.tool.options(), fault, word);
                page.warn(self.line.without_keys(&complaint));
            }
            page.warn(match is_version {
                true => text!(
                    concat!(
                        "{} BUILD VERSION: 44.0 (ibps ",
                        env!("CARGO_PKG_VERSION"),
                        ")\n"
                    ),
                    program
                ),
                false => text!(
                    "\nUsage: {} [options] {}\nThis is ibps under another name: see ibps(8).\n",
                    program,
                    self.tool.usage()
                ),
            });
            Ok(())
        });
        Some(if is_version { 0 } else { EXIT_USAGE })
    }
}

//! From the words of a command line to a typed command. Nothing is sent until all of it is read.

pub(crate) mod address;
pub(crate) mod config;
pub(crate) mod operations;
pub(crate) mod options;
pub(crate) mod scan;
pub(crate) mod words;

use mad_core::port::{Action, Change, Options, Until};

pub(crate) use address::{Address, Node};
pub(crate) use options::Settings;

use crate::discover::View;
use crate::failure::{Outcome, fail};
use crate::session::Session;
use crate::text::{Escaped, Text};
use options::Gathered;
use scan::{Fault, Item, Opt, Scanner};
use words::{bad, is};

pub(crate) enum Command {
    Help,
    Version,
    List,
    Discover(View),
    Port(Box<PortCommand>),
}

pub(crate) struct PortCommand {
    pub(crate) address: Address,
    pub(crate) change: Change,
    pub(crate) options: Options,
}

/// The command line, scanned but with no value read yet.
pub(crate) struct Line<'a> {
    pub(crate) scanner: Scanner<'a>,
    pub(crate) operands: Vec<&'a [u8]>,
    given: u32,
    pub(crate) address_kind: Option<Opt>,
    fault: Option<(Fault, &'a [u8])>,
}

impl<'a> Line<'a> {
    /// Also takes the settings that need no value, and those of the environment.
    pub(crate) fn scan(
        session: &mut Session<'_>,
        known: &'static [Opt],
        words: &'a [&'a [u8]],
    ) -> Self {
        let in_order = session.system.variable(c"POSIXLY_CORRECT").is_some();
        if let Some(level) = session.system.variable(c"LIBIBMAD_DEBUG_LEVEL") {
            session.settings.trace_level = words::number("", &level, 0, 255).unwrap_or(0) as u8;
        }
        let scanner = Scanner::new(known, words, in_order);
        let settings = &mut session.settings;
        let mut line = Self {
            scanner: scanner.clone(),
            operands: Vec::new(),
            given: 0,
            address_kind: None,
            fault: None,
        };
        for item in scanner {
            match item {
                Item::Operand(word) => line.operands.push(word),
                Item::Bad(fault, word) => line.fault = line.fault.or(Some((fault, word))),
                Item::Option(option, _) => {
                    line.given |= 1 << option as u32;
                    match option {
                        Opt::Lid | Opt::Direct | Opt::Guid => line.address_kind = Some(option),
                        Opt::Debug => settings.trace_level = settings.trace_level.saturating_add(1),
                        _ => {}
                    }
                }
            }
        }
        settings.json = line.has(Opt::Json);
        settings.show_keys = line.has(Opt::ShowKeys);
        settings.show_errors = line.has(Opt::Errors);
        line
    }

    pub(crate) fn has(&self, option: Opt) -> bool {
        self.given >> option as u32 & 1 != 0
    }

    fn refuse(&self, options: &[Opt], advice: &str) -> Outcome {
        match options.iter().find(|&&option| self.has(option)) {
            Some(option) => Err(bad("option", option.long().as_bytes(), advice)),
            None => Ok(()),
        }
    }

    /// Reads the values in order, with each `-z` file at its place among them.
    fn read_values(&self, session: &mut Session<'_>, gathered: &mut Gathered) -> Outcome {
        for item in self.scanner.clone() {
            if let Item::Option(option, Some(value)) = item {
                read_value(session, gathered, option, value)?;
            }
        }
        Ok(())
    }
}

/// Takes an option's value, which may name a file to read or ask for a prompt.
pub(crate) fn read_value(
    session: &mut Session<'_>,
    gathered: &mut Gathered,
    option: Opt,
    value: &[u8],
) -> Outcome {
    match option {
        Opt::Config => config::read(session.system, value.trim_ascii(), gathered),
        Opt::MKey => {
            let key = operations::key(session.system, "M_Key: ", value)?;
            gathered.add(option, Text::of(key).as_bytes())
        }
        _ => gathered.add(option, value),
    }
}

/// Reads a command, and leaves its settings in the session.
#[inline(never)]
pub(crate) fn parse(session: &mut Session<'_>, words: &[&[u8]]) -> Outcome<Command> {
    let line = Line::scan(session, Opt::NATIVE, words);
    if let Some((fault, word)) = line.fault {
        let advice = match fault {
            Fault::UnknownLetter(_) | Fault::UnknownName => "see ibps --help",
            Fault::AmbiguousName => "several options begin so",
            Fault::MissingValue(_) => "it needs a value",
            Fault::UnexpectedValue(_) => "it takes no value",
        };
        return Err(bad("option", word, advice));
    }
    let first = line
        .operands
        .first()
        .map_or(&b"list"[..], |word| word.trim_ascii());
    if line.has(Opt::Help) || is(first, "help") {
        return Ok(Command::Help);
    }
    if line.has(Opt::Version) {
        return Ok(Command::Version);
    }
    let is_list = is(first, "list");
    let mut gathered = Gathered::new();
    // Listing must work, and show every port, whatever the file says.
    if !is_list {
        config::read(session.system, config::DEFAULT_PATH, &mut gathered)?;
    }
    line.read_values(session, &mut gathered)?;
    let (until, seconds) = gathered.extract(&mut session.settings);
    session.settings.key_is_typed =
        session.settings.key.is_some() && (line.has(Opt::MKey) || line.has(Opt::Config));
    let is_discover = is(first, "discover");
    if !is_discover {
        line.refuse(&[Opt::Links, Opt::Problems], "it goes with discover")?;
    }
    if !is_list && !is_discover {
        let mut options = Options::DEFAULT;
        options.force = line.has(Opt::Force);
        options.dry_run = line.has(Opt::DryRun);
        options.until = until.or(line.has(Opt::Wait).then_some(Until::LinkUp));
        options.wait_ms = seconds.map_or(options.wait_ms, |seconds| seconds * 1000);
        return port_command(session, &line, options)
            .map(|command| Command::Port(Box::new(command)));
    }
    let for_ports = [
        Opt::Lid,
        Opt::Direct,
        Opt::Guid,
        Opt::Wait,
        Opt::Until,
        Opt::DryRun,
        Opt::Force,
    ];
    line.refuse(&for_ports, "it needs a destination and a port number")?;
    match line.operands.get(1) {
        Some(extra) => Err(bad("word", extra, "this command takes only options")),
        None if is_list => Ok(Command::List),
        None if line.has(Opt::Problems) => Ok(Command::Discover(View::Problems)),
        None if line.has(Opt::Links) => Ok(Command::Discover(View::Links)),
        None => Ok(Command::Discover(View::Topology)),
    }
}

#[inline(never)]
fn port_command(
    session: &mut Session<'_>,
    line: &Line<'_>,
    options: Options,
) -> Outcome<PortCommand> {
    let mut words = line.operands.as_slice();
    let first = words.split_off_first().copied().unwrap_or_default();
    let settings = &mut session.settings;
    // The target outranks the configuration file, but not an option beside it.
    let named_port = settings.port.filter(|_| line.has(Opt::Port));
    let address = match address::split_device(first).filter(|_| line.address_kind.is_none()) {
        Some((device, port)) => {
            let port = words::port(port)?;
            let device = options::device_name(device)?;
            let other_device = line.has(Opt::Device) && settings.device.as_ref() != Some(&device);
            if other_device || named_port.is_some_and(|named| named != port) {
                return Err(bad("port", first, "-C or -P names another"));
            }
            (settings.device, settings.port) = (Some(device), None);
            Address {
                node: Node::Device,
                port,
            }
        }
        None => address::parse(line.address_kind, first, words.split_off_first().copied())?,
    };
    if let Node::Path(path) = &address.node
        && let Some(&hop) = path.hops().first()
    {
        if named_port.is_some_and(|named| named != hop) {
            fail!(
                Usage,
                "path '{}' leaves by local port {}, but -P names another",
                Escaped(first),
                hop
            );
        }
        settings.port = named_port;
    }
    let change = operations::parse(session.system, words)?;
    if change.action == Some(Action::Disable) {
        line.refuse(
            &[Opt::Wait, Opt::Until],
            "a disabled port has no link to wait for",
        )?;
    }
    Ok(PortCommand {
        address,
        change,
        options,
    })
}

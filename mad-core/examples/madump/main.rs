//! Decodes MADs into named fields. Run it with `--help`.

mod capture;
mod hex;
mod input;
mod logs;
mod packets;
mod print;

use std::{
    env,
    ffi::OsString,
    fs::File,
    io::{self, BufWriter, Read, Write},
    process::ExitCode,
};

use input::{Block, Label};
use mad_core::layout::{LAYOUTS, LayoutInfo};
use print::Printer;

const USAGE: &str = "\
Usage: madump [--show-keys] [--as LAYOUT] [FILE]
       madump layouts

Decodes the MADs in FILE, or on standard input, into named fields. It takes raw
bytes, plain hex, xxd, hexdump -C, Wireshark's hex dumps, pcap and pcapng files
from ibdump or Wireshark, smpdump's output, and the debug output of libibmad's
tools, such as `ibportstate -dd`. Link and umad headers are skipped.

  --show-keys   print key fields; bytes with no layout are always printed
  --as LAYOUT   the bytes are one bare layout, such as PortInfo. smpdump's
                output needs it, since it does not name the attribute
  layouts       list each field: layout, name, bit offset, width, count

Exit status: 0 decoded, 1 unreadable or malformed input, 2 bad arguments.
";

const INPUT_LIMIT: u64 = 64 << 20;

enum Command {
    Help,
    Layouts,
    Dump {
        file: Option<OsString>,
        layout: Option<&'static LayoutInfo>,
        show_keys: bool,
    },
}

fn parse_arguments(mut arguments: impl Iterator<Item = OsString>) -> Result<Command, String> {
    let (mut file, mut layout, mut show_keys) = (None, None, false);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("-h" | "--help") => return Ok(Command::Help),
            Some("--show-keys") => show_keys = true,
            Some("--as") => {
                layout = Some(find_layout(
                    &arguments.next().ok_or("--as needs a layout")?,
                )?)
            }
            Some(option) if option.starts_with('-') && option != "-" => {
                return Err(format!("unknown option {option:?}"));
            }
            _ if file.is_some() => return Err(format!("unexpected argument {argument:?}")),
            _ => file = Some(argument),
        }
    }
    Ok(match file {
        Some(word) if word == "layouts" => Command::Layouts,
        _ => Command::Dump {
            file: file.filter(|name| name != "-"),
            layout,
            show_keys,
        },
    })
}

/// Accepts the specification's spelling and Rust's.
fn find_layout(name: &OsString) -> Result<&'static LayoutInfo, String> {
    let plain = |name: &str| name.replace('_', "").to_ascii_lowercase();
    let wanted = plain(&name.to_string_lossy());
    let found = LAYOUTS
        .iter()
        .copied()
        .find(|layout| plain(layout.name()) == wanted);
    found.ok_or_else(|| format!("no layout is called {name:?}; `madump layouts` lists them"))
}

fn read_input(file: Option<&OsString>) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = match file {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    };
    let mut input = Vec::new();
    source.take(INPUT_LIMIT + 1).read_to_end(&mut input)?;
    if input.len() as u64 > INPUT_LIMIT {
        return Err(io::Error::other("longer than 64 MiB"));
    }
    Ok(input)
}

/// Returns whether all of the input was well formed.
fn run(command: Command, out: &mut impl Write) -> io::Result<bool> {
    let (file, layout, show_keys) = match command {
        Command::Help => return out.write_all(USAGE.as_bytes()).map(|()| true),
        Command::Layouts => return print::layouts(out).map(|()| true),
        Command::Dump {
            file,
            layout,
            show_keys,
        } => (file, layout, show_keys),
    };
    let source = file
        .as_ref()
        .map_or("standard input".into(), |path| path.to_string_lossy());
    let blocks = read_input(file.as_ref())
        .and_then(|input| input::blocks(input).map_err(io::Error::other))
        .map_err(|error| io::Error::other(format!("{source}: {error}")))?;
    let mut dump = Dump {
        printer: Printer { out, show_keys },
        count: 0,
        all_good: true,
    };
    for block in blocks {
        dump.block(block, layout)?;
    }
    Ok(dump.all_good)
}

/// Numbers the MADs, and goes on after one that is malformed.
struct Dump<W> {
    printer: Printer<W>,
    count: usize,
    all_good: bool,
}

impl<W: Write> Dump<W> {
    fn block(&mut self, block: Block, layout: Option<&LayoutInfo>) -> io::Result<()> {
        match (block, layout) {
            (Block::Bytes(bytes), Some(layout)) => self.printer.bare(layout, &bytes),
            (Block::Bytes(bytes), None) => packets::mads(&bytes)
                .iter()
                .try_for_each(|mad| self.mad(mad, None)),
            (Block::Captured { origin, mad }, None) => self.mad(&mad, Some(&origin)),
            (Block::Captured { .. }, Some(_)) => Err(io::Error::other(
                "a capture holds whole MADs: leave out --as",
            )),
            (Block::Data { bytes, label }, _) => self.data(&bytes, label, layout),
            (Block::Fault(fault), _) => self.complain(&fault),
        }
    }

    fn mad(&mut self, bytes: &[u8], origin: Option<&str>) -> io::Result<()> {
        let title = self.next_title(origin);
        match mad_core::decode(bytes) {
            Ok(mad) => {
                self.printer.title(self.count, &title)?;
                self.printer.mad(&mad, bytes)
            }
            Err(error) => self.complain(&format!("{title}: {error}")),
        }
    }

    fn data(&mut self, bytes: &[u8], label: Label, layout: Option<&LayoutInfo>) -> io::Result<()> {
        let title = self.next_title(Some("data only"));
        match (label, layout) {
            (Label::Status(status), _) if !status.is_ok() => {
                self.complain(&format!("{title}: the request failed with status {status}"))
            }
            (Label::Smp { id, modifier }, _) => {
                self.printer
                    .title(self.count, &format!("{title}, modifier {modifier:#x}"))?;
                self.printer.smp_data(id, modifier, bytes)
            }
            (Label::Sa(id), _) => {
                self.printer
                    .title(self.count, &format!("{title}, first record"))?;
                self.printer.sa_data(id, bytes)
            }
            (_, Some(layout)) => {
                self.printer.title(self.count, &title)?;
                self.printer.bare(layout, bytes)
            }
            (_, None) => self.complain(&format!(
                "{title}: the input does not name its attribute. Name it, as in --as PortInfo"
            )),
        }
    }

    fn next_title(&mut self, detail: Option<&str>) -> String {
        self.count += 1;
        match detail {
            Some(detail) => format!("MAD {}, {detail}", self.count),
            None => format!("MAD {}", self.count),
        }
    }

    fn complain(&mut self, fault: &str) -> io::Result<()> {
        self.printer.out.flush()?;
        eprintln!("madump: {fault}");
        self.all_good = false;
        Ok(())
    }
}

fn main() -> ExitCode {
    let command = match parse_arguments(env::args_os().skip(1)) {
        Ok(command) => command,
        Err(message) => {
            eprintln!("madump: {message}\nTry `madump --help`.");
            return ExitCode::from(2);
        }
    };
    let mut out = BufWriter::new(io::stdout().lock());
    match run(command, &mut out).and_then(|all_good| out.flush().map(|()| all_good)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("madump: {error}");
            ExitCode::FAILURE
        }
    }
}

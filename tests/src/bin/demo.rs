//! Runs the real command line against the model fabric: a short tour, or the arguments given.

use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

use ibps_tests::model::scenes::demo;

/// What each step shows, its command, and the exit code that the caption promises.
const TOUR: &[(&str, &str, u8)] = &[
    (
        "This host has one adapter, and somebody has disabled its second port.",
        "list",
        0,
    ),
    (
        "Rescue it by its GUID. A local port needs no link, LID or subnet manager.",
        "-G 0x0002c90300a00002 2 enable --until active",
        0,
    ),
    (
        "A query shows both ends of a link. This is port 12 of the switch at LID 14.",
        "14 12",
        0,
    ),
    (
        "Cap its speed, retrain, and wait for the result. A link that does not return is rolled back.",
        "14 12 speed fdr reset --wait",
        0,
    ),
    (
        "Port 3 of the spine is our only way into it, so nothing could enable it again.",
        "-D 0,1,24 3 disable",
        3,
    ),
];

fn tour(out: &mut impl Write) -> io::Result<ExitCode> {
    let mut host = demo::host();
    writeln!(
        out,
        "# These are the real commands, on a model fabric and in virtual time."
    )?;
    for &(caption, command, code) in TOUR {
        let outcome = host.run(command);
        write!(
            out,
            "\n# {caption}\n$ ibps {command}\n{}{}",
            outcome.stdout, outcome.stderr
        )?;
        assert_eq!(outcome.code, code, "{outcome:?}");
        host.fabric.settle();
    }
    writeln!(
        out,
        "\n# Try your own, each on a fresh fabric: cargo demo 14 13 enable --wait"
    )?;
    Ok(ExitCode::SUCCESS)
}

fn run(out: &mut impl Write, words: &[Vec<u8>]) -> io::Result<ExitCode> {
    let outcome = demo::host().run_words(words);
    out.write_all(outcome.stdout.as_bytes())?;
    io::stderr().write_all(outcome.stderr.as_bytes())?;
    Ok(outcome.code.into())
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os()
        .skip(1)
        .map(OsStringExt::into_vec)
        .collect();
    let out = &mut io::stdout();
    let result = if words.is_empty() {
        tour(out)
    } else {
        run(out, &words)
    };
    result.unwrap_or_else(|error| {
        if error.kind() != io::ErrorKind::BrokenPipe {
            eprintln!("demo: cannot write the output: {error}");
        }
        ExitCode::FAILURE
    })
}

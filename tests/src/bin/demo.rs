//! Runs the real command line against the model fabric: a short tour, or the arguments given.

use std::io::{self, Write};
use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

use ibps_tests::model::scenes::{connectx8, demo, eight_rails, pod, recorded};
use ibps_tests::model::{Host, Planes};

/// The scene that a first argument such as `@rails` chooses.
fn scene(name: &[u8]) -> Option<Host> {
    Some(match name {
        b"@node01" => node01(),
        b"@rails" => rails(),
        b"@pod" => pod::with_baseline(),
        b"@bad-cable" => demo::with_bad_cable(),
        b"@connectx8" => connectx8::stranded(Planes::Independent),
        _ => recorded_scenes()
            .find(|scene| name[1..] == *scene.0.as_bytes())?
            .1(),
    })
}

fn recorded_scenes() -> impl Iterator<Item = &'static recorded::Scene> {
    recorded::HEALTHY.iter().chain(recorded::FLAWED)
}

fn choices() -> String {
    let names: Vec<_> = recorded_scenes().map(|scene| scene.0).collect();
    format!(
        "@node01 (the default), @rails, @pod, @bad-cable or @connectx8, or one with recorded values: @{}",
        names.join(", @")
    )
}

/// The model host has only the files that it is given, so it gets a map to compare with.
fn node01() -> Host {
    let mut host = demo::host();
    let map = host.run("discover").stdout;
    host.write_file("before.topo", map);
    host
}

fn rails() -> Host {
    let mut host = eight_rails::stranded();
    host.fabric.pull(eight_rails::local(5).port(1));
    host
}

/// What a step shows, its command, and the exit code that the caption promises.
type Step = (&'static str, &'static str, u8);

const TOUR: &[(&str, &[Step])] = &[
    (
        "@rails",
        &[(
            "A server's eight rails are disabled, and one has no cable. Six will do.",
            "all enable --until active --at-least 6",
            0,
        )],
    ),
    (
        "@node01",
        &[
            (
                "On another host: both ends of the link at port 12 of the switch at LID 14.",
                "14 12",
                0,
            ),
            (
                "node07 has only this cable, so nothing could enable its own port again.",
                "-N node07 disable",
                3,
            ),
            (
                "Fence it at its switch. The undo goes by GUID, which survives recabling.",
                "-N node07 peer disable",
                0,
            ),
            ("The switch's ports, a row each.", "-N leaf-3 all", 0),
            (
                "What has changed since the map was saved?",
                "discover --diff before.topo",
                6,
            ),
        ],
    ),
    (
        "@bad-cable",
        &[
            (
                "This link is Active at full speed, but it loses packets.",
                "mlx5_0/1 counters --interval 10",
                0,
            ),
            (
                "Cap it. A link that does not come back is rolled back.",
                "mlx5_0/1 speed edr reset --until active",
                0,
            ),
            (
                "Is it clean now? The exit code says, for a script.",
                "mlx5_0/1 check --rate 100 --interval 10",
                0,
            ),
        ],
    ),
    (
        "@pod",
        &[
            (
                "A server has eight rails, two storage adapters and a spare port. Save what is right.",
                "discover > /etc/ibps/baseline",
                0,
            ),
            ("Has this host every rail that it had?", "check", 0),
            ("Has every fabric every cable?", "discover check", 0),
            (RAIL_FALLS, "-N gpu[02-03] peer disable", 0),
            (
                "A week later, with no notes kept. The rail has been mended.",
                "-N gpu[02-03] peer enable --wait",
                0,
            ),
            (
                "With no file at all, a list says which ports count.",
                "mlx5_[0-7] check --rate 400 --baseline none",
                0,
            ),
        ],
    ),
];

/// The caption of the step during which one of gpu03's rails is down.
const RAIL_FALLS: &str = "Fence two hosts. One of their rails is down just now, and is cut too.";

fn tour(out: &mut impl Write) -> io::Result<ExitCode> {
    writeln!(
        out,
        "# These are the real commands, on a model fabric and in virtual time."
    )?;
    for &(name, steps) in TOUR {
        let mut host = scene(name.as_bytes()).expect("a scene");
        host.terminal = true;
        for &(caption, command, code) in steps {
            let fallen = (caption == RAIL_FALLS).then(|| pod::adapter(3, 5));
            fallen.inspect(|&rail| host.fabric.disable(rail));
            let outcome = host.run(command);
            fallen.inspect(|&rail| host.fabric.enable(rail));
            // The line of progress is erased before anything else is written.
            let errors = outcome.stderr.rsplit("\x1b[K").next().unwrap_or_default();
            write!(
                out,
                "\n# {caption}\n$ ibps {command}\n{}{errors}",
                outcome.stdout
            )?;
            assert_eq!(outcome.code, code, "{outcome:?}");
            host.fabric.settle();
        }
    }
    writeln!(
        out,
        "\n# Try your own, each on a fresh fabric: cargo demo 14 13 enable --wait\n\
         # A first word chooses the host: {}.",
        choices()
    )?;
    Ok(ExitCode::SUCCESS)
}

fn run(out: &mut impl Write, words: &[Vec<u8>]) -> io::Result<ExitCode> {
    let (host, words) = match words {
        [name, rest @ ..] if name.starts_with(b"@") => (scene(name), rest),
        _ => (Some(node01()), words),
    };
    let Some(mut host) = host else {
        eprintln!("demo: choose {}", choices());
        return Ok(ExitCode::from(2));
    };
    let outcome = host.run_words(words);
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

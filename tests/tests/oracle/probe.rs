//! C probes, written and compiled while the test runs, so that nothing else needs C libraries.

use std::{fs, path::PathBuf, process::Command};

use ibps_tests::ibsim::{TIME_LIMIT, output_within};

use crate::{
    fields::{big_endian, from_hex, random_mad, to_hex},
    table::{Row, assert_none},
};

const ROUNDS: usize = 64;

pub(crate) fn scratch(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("oracle");
    fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

pub(crate) fn stdout_of(command: &mut Command) -> String {
    let output = output_within(command, TIME_LIMIT);
    assert_eq!(output.code, Some(0), "{command:?}\n{}", output.stderr);
    output.stdout
}

pub(crate) fn compile(name: &str, source: &str, flags: &[&str]) -> PathBuf {
    let (program, file) = (scratch(name), scratch(&format!("{name}.c")));
    fs::write(&file, source).unwrap();
    // ibsim's shim does not intercept the fortified calls.
    let common = ["-U_FORTIFY_SOURCE", "-I/usr/include/infiniband", "-o"];
    stdout_of(
        Command::new("cc")
            .args(common)
            .arg(&program)
            .arg(&file)
            .args(flags),
    );
    program
}

/// The value of each C expression.
pub(crate) fn evaluate(
    name: &str,
    prelude: &str,
    expressions: &[String],
    flags: &[&str],
) -> Vec<u64> {
    let prints: String = expressions
        .iter()
        .map(|value| format!("printf(\"%llu\\n\", (unsigned long long)({value}));\n"))
        .collect();
    let source = format!("#include <stdio.h>\n{prelude}\nint main(void) {{\n{prints}}}\n");
    let values = stdout_of(&mut Command::new(compile(name, &source, flags)));
    assert_eq!(values.lines().count(), expressions.len());
    values.lines().map(|line| line.parse().unwrap()).collect()
}

/// How an oracle gets at element `i` of a field in `buffer`, in C.
pub(crate) struct Access {
    /// Statements that set `v`.
    pub(crate) get: String,
    /// Statements that write `v`, if the oracle can.
    pub(crate) set: Option<String>,
}

/// Reads and writes every row through the oracle, on random bytes, and compares with our accessors.
pub(crate) fn compare(
    name: &str,
    prelude: &str,
    flags: &[&str],
    rows: &[Row],
    access: impl Fn(&Row) -> Access,
) {
    let accesses: Vec<Access> = rows.iter().map(access).collect();
    let mut source = format!(
        "{prelude}\n{}\nstatic void probe(int row, uint8_t *buffer, int i, value *out, int write) {{\nvalue v = *out;\nswitch (row) {{\n",
        include_str!("c/fields.c")
    );
    for (number, Access { get, set }) in accesses.iter().enumerate() {
        let set = set.as_deref().unwrap_or("");
        source += &format!("case {number}: if (write) {{ {set}; }} else {{ {get}; }} break;\n");
    }
    source += "}\n*out = v;\n}\n";

    let mut rng = fastrand::Rng::with_seed(4);
    let mut trials = Vec::new();
    let mut input = String::new();
    for (number, row) in rows.iter().enumerate() {
        for _ in 0..ROUNDS {
            let (buffer, index, value) = (
                random_mad(&mut rng),
                rng.usize(..row.field.count),
                rng.u128(..=row.field.max()),
            );
            input += &format!(
                "{number} {} {index} {value:032x}{}\n",
                row.field.count,
                to_hex(&buffer)
            );
            trials.push((buffer, index, value));
        }
    }
    let input_file = scratch(&format!("{name}.input"));
    fs::write(&input_file, input).unwrap();
    let output = stdout_of(Command::new(compile(name, &source, flags)).arg(&input_file));
    let results: Vec<Vec<u8>> = output.lines().map(from_hex).collect();
    assert_eq!(results.len(), trials.len());

    let by_row = rows
        .iter()
        .zip(&accesses)
        .zip(trials.chunks(ROUNDS).zip(results.chunks(ROUNDS)));
    assert_none(by_row.filter_map(|((row, access), (trials, results))| {
        let mut readings = Vec::new();
        for (&(mut buffer, index, value), result) in trials.iter().zip(results) {
            let (values, written) = result.split_at(16 * row.field.count);
            readings.push((
                buffer[row.start..].to_vec(),
                values.chunks(16).map(big_endian).collect(),
            ));
            (row.field.set)(&mut buffer[row.start..], index, value);
            if access.set.is_some() && row.fault.is_none() && written != buffer {
                return Some(format!(
                    "{}.{} is written differently",
                    row.layout.name(),
                    row.name
                ));
            }
        }
        row.judge(&readings)
    }));
}

//! The help, the man page and the command reference name what the parser takes, and nothing else.

use std::collections::BTreeSet;

use ibps_tests::model::scenes::demo;
use ibps_tests::model::{Fabric, Host};
use mad_core::port::{Setting, Speed, Width};

pub(crate) type Words = BTreeSet<String>;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/{path}"))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

fn words_of(text: &str) -> Words {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')
        .map(String::from)
        .collect()
}

/// Whether the parser does not reject `word` as an unknown option.
fn is_option(word: &str) -> bool {
    let outcome = Host::new(Fabric::new()).run_words(&[word]);
    !outcome
        .stderr
        .contains(&format!("'{word}': see ibps --help"))
}

/// Whether the parser takes `word` after a port, alone or with a value.
fn is_operation(word: &str) -> bool {
    let is_taken = |words: &[&str]| Host::new(Fabric::new()).run_words(words).code != 2;
    is_taken(&["1", "1", word]) || is_taken(&["1", "1", word, "1"])
}

/// Every long option. The parser takes prefixes, so each name can be found a letter at a time.
pub(crate) fn long_options() -> Words {
    let (mut names, mut prefixes) = (Words::new(), vec![String::from("--")]);
    while let Some(prefix) = prefixes.pop() {
        assert!(prefix.len() < 40, "the parser takes {prefix}");
        let longer: Vec<_> = ('!'..='~')
            .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
            .map(|c| format!("{prefix}{c}"))
            .filter(|word| is_option(word))
            .collect();
        if longer.is_empty() {
            names.insert(prefix);
        }
        prefixes.extend(longer);
    }
    assert!(names.contains("--dry-run"), "{names:?}");
    names
}

fn options() -> Words {
    let letters = ('A'..='Z')
        .chain('a'..='z')
        .map(|letter| format!("-{letter}"));
    letters
        .filter(|word| is_option(word))
        .chain(long_options())
        .collect()
}

/// Every operation: the words of the parser's source that it takes as one.
pub(crate) fn operations() -> Words {
    let mut words = words_of(&read("ibps/src/args/operations.rs").to_lowercase());
    words.retain(|word| word.starts_with(char::is_alphanumeric) && is_operation(word));
    assert!(
        words.len() > Setting::ALL.len() && words.contains("reset"),
        "{words:?}"
    );
    words
}

pub(crate) fn speeds() -> Words {
    Speed::ALL
        .iter()
        .map(|speed| speed.name())
        .chain(["max"])
        .map(str::to_lowercase)
        .collect()
}

pub(crate) fn widths() -> Words {
    Width::ALL
        .iter()
        .map(|width| width.name())
        .chain(["max"])
        .map(str::to_lowercase)
        .collect()
}

#[track_caller]
fn assert_in_step(text: &str) {
    let words = words_of(text);
    let missing: Vec<_> = [options(), operations(), speeds(), widths()]
        .into_iter()
        .flatten()
        .filter(|word| !words.contains(word))
        .collect();
    assert_eq!(missing, [""; 0], "not mentioned");
    assert_no_unknown_option(text);
}

#[track_caller]
fn assert_no_unknown_option(text: &str) {
    let (words, options) = (words_of(text), options());
    let unknown: Vec<_> = words
        .iter()
        .filter(|word| word.starts_with("--") && word.ends_with(char::is_alphabetic))
        .filter(|word| !options.iter().any(|option| option.starts_with(*word)))
        .collect();
    assert_eq!(unknown, [""; 0], "not options");
}

/// The man page as plain text. A warning from groff fails.
#[cfg(feature = "tools")]
fn man_page() -> String {
    let output = std::process::Command::new("groff")
        .args([
            "-man",
            "-ww",
            "-Tascii",
            "-P-cbou",
            &format!("{ROOT}/ibps/packaging/ibps.8"),
        ])
        .output()
        .expect("groff is installed");
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_help_has_the_common_words_and_fits_a_console() {
    let help = Host::new(Fabric::new()).run("--help").stdout;
    assert_no_unknown_option(&help);
    assert!(
        speeds()
            .union(&widths())
            .all(|word| words_of(&help).contains(word))
    );
    for line in help.lines().take_while(|line| !line.is_empty()) {
        let command = line
            .split("  ")
            .next()
            .unwrap()
            .strip_prefix("ibps")
            .unwrap();
        let outcome = demo::host().run(command);
        assert!(!matches!(outcome.code, 2 | 3), "{command}: {outcome:?}");
    }
    // The prompt that follows takes a line too.
    assert!(
        help.lines().count() < 24 && help.lines().all(|line| line.len() < 80),
        "{help}"
    );
}

#[cfg(feature = "tools")]
#[test]
fn the_man_page_is_in_step() {
    let page = man_page();
    assert_in_step(&page);
    assert!(page.contains(concat!("ibps ", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn the_command_reference_is_in_step() {
    assert_in_step(&read("docs/commands.md"));
    assert_in_step(&read("docs/syntax.md"));
}

#[test]
fn an_operators_two_pages_stay_short() {
    let pages = read("docs/rescue.md") + &read("docs/commands.md");
    assert!(pages.split_whitespace().count() < 5000);
}

#[cfg(feature = "tools")]
#[test]
fn the_man_pages_examples_work() {
    let page = man_page();
    let (_, examples) = page.split_once("EXAMPLES").unwrap();
    let commands: Vec<_> = examples
        .lines()
        .filter_map(|line| line.strip_prefix("       ibps "))
        .collect();
    assert_eq!(commands.len(), 6, "{examples}");
    for command in commands {
        let outcome = demo::host().run(command);
        assert_eq!(outcome.code, 0, "{command}: {outcome:?}");
    }
}

//! The command line and the config file, on the model host.
//!
//! The input is the arguments, separated by tabs, and after the first newline the config file.
//! Whatever they are, the exit code tells the truth about what was sent, several ports change only
//! if the words can name several, only `counters clear` clears a count, and nothing reaches the
//! terminal unescaped.

#![no_main]

use ibps_tests::model::Counter;
use ibps_tests::model::scenes::incumbent::{self, H1, H2, S1, S2};
use libfuzzer_sys::fuzz_target;

/// The words without which a command is only a question.
const CHANGES: &str = "enable disable reset on off down arm active speed espeed espeed2 fdr10 \
                       width vls mtu lid smlid lmc mkey mkeylease mkeyprot";

/// Whether any word is one of these names, in any letter case.
fn has(words: &[&[u8]], names: &str) -> bool {
    let is_among = |name: &str| {
        (words.iter()).any(|word| word.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
    };
    names.split(' ').any(is_among)
}

/// Whether a word may be a list of hosts or devices, such as `h2,h3` or `h[2-3]`.
fn has_hostlist(words: &[&[u8]]) -> bool {
    let is_list = |word: &[u8]| {
        word.iter().any(|byte| b",[".contains(byte)) && word.iter().any(u8::is_ascii_alphabetic)
    };
    words.iter().any(|word| is_list(word))
}

/// Whether a word could make the target more than one port: a list, or the name of something with
/// two ports. A path passes for a list.
fn names_several(words: &[&[u8]]) -> bool {
    let is_list = |word: &[u8]| {
        let ports = word.rsplit(|byte| b"/:".contains(byte)).next().unwrap();
        let ports = ports.trim_ascii();
        ports.first().is_some_and(u8::is_ascii_digit)
            && ports.iter().any(|byte| b",-".contains(byte))
    };
    let is_whole_node = |word: &[u8]| {
        let word = word.trim_ascii().to_ascii_lowercase();
        ["all", "mlx5_0", "h1", "h3"]
            .iter()
            .any(|name| word.ends_with(name.as_bytes()))
    };
    words
        .iter()
        .any(|word| is_whole_node(word) || is_list(word))
}

fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let words: Vec<_> = parts
        .next()
        .unwrap_or_default()
        .split(|&byte| byte == b'\t')
        .collect();
    let mut host = incumbent::managed();
    if let Some(config) = parts.next() {
        host.write_file("/etc/infiniband-diags/ibdiag.conf", config);
    }
    // With no manager at work, every change in the fabric is the command's own.
    host.fabric.managers[0].sweep_ms = u32::MAX.into();
    for port in [H1.port(1), S1.port(1), S2.port(2), H2.port(1)] {
        host.fabric.set_count(port, Counter::SymbolErrors, 77);
    }
    host.interrupt_after(15_000);
    let before = host.fabric.snapshot();
    let outcome = host.run_words(&words);

    assert!(matches!(outcome.code, 0..=6 | 130), "{outcome:?}");
    assert!(outcome.code != 2 || outcome.mads.is_empty(), "{outcome:?}");
    // `--di` is the shortest way to write `--diff`.
    let judges = has(&words, "check sm") || words.iter().any(|word| word.starts_with(b"--di"));
    assert!(judges || outcome.code != 6, "{outcome:?}");

    let clears = has(&words, "counters") && has(&words, "clear");
    for set in outcome.sets() {
        let is_asked = match set.is_performance() {
            true => clears,
            false => has(&words, CHANGES),
        };
        assert!(is_asked && !matches!(outcome.code, 3 | 6), "{outcome:?}");
    }
    assert!(
        has(&words, "add-smi") || outcome.smi_requests.is_empty(),
        "{outcome:?}"
    );

    let changed = before
        .changes(&host.fabric)
        .into_iter()
        .map(|(port, _)| port);
    let cleared = host.fabric.cleared.iter().map(|&(port, _)| port);
    let touched: Vec<_> = changed.chain(cleared).collect();
    let is_alone = touched.iter().all(|&port| port == touched[0]);
    assert!(
        is_alone || names_several(&words) || has_hostlist(&words),
        "{touched:?} {outcome:?}"
    );
    // Only a list, or the far ends of cables, can be on several nodes, since no two nodes share a name.
    let is_one_node = touched.iter().all(|port| port.node == touched[0].node);
    assert!(
        is_one_node || has(&words, "peer") || has_hostlist(&words),
        "{touched:?} {outcome:?}"
    );

    let text = [outcome.stdout.as_str(), &outcome.stderr].concat();
    assert!(
        matches!(outcome.code, 0 | 130) || !outcome.stderr.is_empty(),
        "{outcome:?}"
    );
    assert!(
        text.chars()
            .all(|c| !c.is_control() || matches!(c, '\n' | '\t')),
        "{outcome:?}"
    );
    if outcome.stdout.starts_with('{') {
        serde_json::from_str::<serde_json::Value>(&outcome.stdout).expect("one JSON document");
    }
});

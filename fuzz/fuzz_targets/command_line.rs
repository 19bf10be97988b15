//! The command line and the config file, on the model host.
//!
//! The input is the arguments, separated by tabs, and after the first newline the config file.
//! Whatever they are, the exit code tells the truth about what was sent, at most one port
//! changes, and nothing reaches the terminal unescaped.

#![no_main]

use ibps_tests::model::scenes::incumbent;
use libfuzzer_sys::fuzz_target;

/// The words without which a command is only a question.
const CHANGES: &str = "enable disable reset on off down arm active speed espeed espeed2 fdr10 \
                       width vls mtu lid smlid lmc mkey mkeylease mkeyprot";

fn asks_for_change(word: &[u8]) -> bool {
    CHANGES
        .split(' ')
        .any(|name| word.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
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
    host.interrupt_after(15_000);
    let before = host.fabric.snapshot();
    let outcome = host.run_words(&words);

    assert!(matches!(outcome.code, 0..=5 | 130), "{outcome:?}");
    assert!(outcome.code != 2 || outcome.mads.is_empty(), "{outcome:?}");
    let may_write = outcome.code != 3 && words.iter().any(|word| asks_for_change(word));
    assert!(may_write || outcome.sets().is_empty(), "{outcome:?}");
    let changes = before.changes(&host.fabric);
    assert!(
        changes.iter().all(|change| change.0 == changes[0].0),
        "{changes:?}"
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

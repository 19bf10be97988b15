//! The parsers of a saved topology and of a node name map, through the command line.
//!
//! Whatever the file holds, it is used or refused before anything is sent, and nothing of it
//! reaches the terminal unescaped.

#![no_main]

use ibps_tests::model::scenes::incumbent;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: &[u8]| {
    let mut host = incumbent::unmanaged();
    host.write_file("/file", input);
    for (command, codes, fields) in [
        ("discover --diff /file", &[0, 2, 6][..], 7),
        ("discover check --baseline /file", &[2, 6], 6),
        ("discover --links --node-name-map /file", &[0, 2], 6),
    ] {
        host.terminal = false;
        let piped = host.run(command);
        assert!(codes.contains(&piped.code), "{piped:?}");
        let text = [piped.stdout.as_str(), &piped.stderr].concat();
        let is_plain = |c: char| !c.is_control() || matches!(c, '\n' | '\t');
        assert!(text.chars().all(is_plain), "{piped:?}");
        if piped.code == 2 {
            assert!(
                piped.mads.is_empty() && piped.stderr.contains("/file"),
                "{piped:?}"
            );
            continue;
        }
        assert!(
            piped
                .stdout
                .lines()
                .all(|line| line.split('\t').count() == fields),
            "{piped:?}"
        );

        let json = host.run(&format!("{command} --json"));
        serde_json::from_str::<serde_json::Value>(&json.stdout).expect("one JSON document");

        host.terminal = true;
        let shown = host.run(&command.replace("--links", "--down"));
        assert!(
            shown.stdout.lines().all(|line| line.len() <= 80),
            "{shown:?}"
        );
    }
});

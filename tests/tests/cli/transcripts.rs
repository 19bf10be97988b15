//! The transcripts of the manual, but for the rescue guide's, which `guide` has the hosts for.

use crate::support::*;

#[test]
fn each_transcript_is_what_ibps_prints() {
    let docs = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");
    let pages = std::fs::read_dir(docs)
        .unwrap()
        .map(|page| page.unwrap().path());
    let mut count = 0;
    for page in pages.filter(|page| !page.ends_with("rescue.md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            let Some((kind, rest)) = block.split_once("\n$ ibps") else {
                continue;
            };
            let (command, shown) = rest.split_once('\n').unwrap();
            let mut host = match page.ends_with("counters.md") {
                true => demo::with_bad_cable(),
                false => demo::host(),
            };
            host.terminal = kind.ends_with("terminal");
            let printed = host.run(command).stdout;
            // A transcript that ends in dots shows only the beginning.
            let is_same = match shown.strip_suffix("...\n") {
                Some(beginning) => printed.starts_with(beginning),
                None => printed == shown,
            };
            assert!(is_same, "{page:?}: ibps{command} now prints:\n{printed}");
            count += 1;
        }
    }
    assert!(count > 1);
}

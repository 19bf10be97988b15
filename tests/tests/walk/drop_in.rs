//! ibps under the name `ibnetdiscover`, on the model host.

use ibps_tests::model::scenes::incumbent::{self, H2, S1};
use ibps_tests::model::{Host, Outcome};
use ibps_tests::topology::records;

fn run(host: &mut Host, command: &str) -> Outcome {
    let words = Vec::from_iter(command.split_whitespace().map(str::as_bytes));
    host.run_with(|system| ibps::run(system, &words))
}

#[test]
fn other_options_are_refused_by_name() {
    for (words, code, named) in [
        ("-g", 2, "'g'"),
        ("-s", 2, "'s'"),
        ("--full", 2, "'--full'"),
        ("--diff x", 2, "'--diff'"),
        ("--load-cache x", 2, "'--load-cache'"),
        ("out.topo", 255, "redirect its output"),
    ] {
        let outcome = run(&mut incumbent::managed(), &format!("ibnetdiscover {words}"));
        assert_eq!((outcome.code, outcome.mads.len()), (code, 0), "{outcome:?}");
        assert!(
            format!("{}{}", outcome.stdout, outcome.stderr).contains(named),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_partial_map_is_printed_as_text_and_is_no_success() {
    let mut host = incumbent::managed();
    host.fabric[H2].quirks.silent = true;
    host.fabric[S1].description = b"a\n\x1b[2J".into();
    let outcome = run(&mut host, "ibnetdiscover");
    assert_eq!((outcome.code, records(&outcome.stdout).len()), (255, 5));
    assert!(
        outcome.stdout.contains("\"a  [2J\"") && !outcome.stdout.contains("iberror"),
        "{outcome:?}"
    );
    assert!(outcome.stderr.contains("gap at 0,1,3,2"), "{outcome:?}");

    let outcome = run(&mut host, "ibnetdiscover -C absent");
    assert_eq!(
        (outcome.code, outcome.stdout.as_str()),
        (255, "ibnetdiscover: iberror: failed: discover failed\n")
    );
}

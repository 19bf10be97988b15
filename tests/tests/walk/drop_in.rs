//! ibps under the name `ibnetdiscover`, on the model host.

use ibps_tests::model::scenes::incumbent::{self, H2, S1};
use ibps_tests::model::{Host, Outcome};
use ibps_tests::topology::records;

fn run(host: &mut Host, command: &str) -> Outcome {
    let words = Vec::from_iter(command.split_whitespace().map(str::as_bytes));
    host.run_with(|system| ibps::run(system, &words))
}

#[test]
fn the_binary_caches_are_refused_by_name() {
    for (words, code, named) in [
        ("--cache x", 2, "'--cache'"),
        ("--diff x", 2, "'--diff'"),
        ("--load-cache x", 2, "'--load-cache'"),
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
fn a_partial_map_is_printed_as_text_with_exit_0_and_its_gaps_on_stderr() {
    let mut host = incumbent::managed();
    host.fabric[H2].quirks.silent = true;
    host.fabric[S1].description = b"a\n\x1b[2J".into();
    let outcome = run(&mut host, "ibnetdiscover");
    assert_eq!((outcome.code, records(&outcome.stdout).len()), (0, 5));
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

#[test]
fn a_file_operand_gets_the_map_and_keeps_the_last_one_if_the_walk_fails() {
    let mut host = incumbent::managed();
    let outcome = run(&mut host, "ibnetdiscover -gf /map");
    assert_eq!((outcome.code, outcome.stdout.as_str()), (0, ""));
    assert_eq!(run(&mut host, "ibnetdiscover -C absent /map").code, 255);
    assert_eq!(host.run("discover --diff /map").code, 0);

    host.break_path("/map", libc::EACCES);
    let outcome = run(&mut host, "ibnetdiscover /map");
    assert!(
        outcome.code == 255 && outcome.stdout.contains("can't open file /map for writing"),
        "{outcome:?}"
    );
}

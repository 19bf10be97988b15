//! The completion script in a real bash, with the real binary listing ibsim's device.

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator, ibps_binary};

use crate::manuals::{ROOT, Words, long_options, operations, speeds, widths};

/// Calls whatever function the script registers, as readline would at the end of `ibps WORDS`.
const DRIVER: &str = r#"
    . "$1"
    read -r _ _ function _ < <(complete -p ibps)
    COMP_LINE="ibps $3" COMP_POINT=$((5 + ${#3}))
    "$function" "$2"
    printf '%s\n' "${COMPREPLY[@]}"
"#;

fn complete(fabric: &Simulator, words: &str) -> Words {
    let script = format!("{ROOT}/ibps/packaging/ibps.bash");
    let program = ibps_binary().to_str().unwrap();
    let output = fabric.run(
        "h1",
        "bash",
        &["-uc", DRIVER, "bash", &script, program, words],
    );
    assert_eq!((output.code, &*output.stderr), (Some(0), ""), "{words}");
    output.stdout.split_whitespace().map(String::from).collect()
}

#[test]
fn it_offers_exactly_what_the_parser_takes() {
    let fabric = Simulator::start(SMALL_FABRIC);
    assert_eq!(complete(&fabric, "--"), long_options());
    let mut after_port = operations();
    after_port.extend(["peer", "check", "counters"].map(String::from));
    assert_eq!(complete(&fabric, "ibsim0/1 "), after_port);
    assert_eq!(complete(&fabric, "3 1 speed "), speeds());
    assert_eq!(complete(&fabric, "3 1 reset width "), widths());
}

#[test]
fn it_knows_the_devices_and_what_comes_next() {
    let fabric = Simulator::start(SMALL_FABRIC);
    for (words, expected) in [
        ("", "all check discover ibsim0 ibsim0/1 list sm"),
        ("ib", "ibsim0 ibsim0/1"),
        ("-C ", "ibsim0"),
        ("-KC i", "ibsim0"),
        ("--Ca=", "ibsim0"),
        ("-P ", "1"),
        ("-C ibsim0 d", "discover"),
        ("-z topo", "topology"),
        ("--until=a", "active"),
        ("--until ", "active linkup"),
        ("-t ", ""),
        ("-D ", ""),
        ("-D 0,1 ", "all"),
        ("-D 0,1 -t 50 3 e", "enable espeed espeed2"),
        ("-G f452:1403:007b:e0e1 ", "all"),
        ("-G f452:1403:007b:e0e1 1 r", "reset"),
        ("ibsim0:1 di", "disable"),
        ("ibsim0/1 reset e", "espeed espeed2"),
        ("ibsim0/1 lid ", ""),
        ("ibsim0/1 speed fdr10 r", "reset"),
        ("discover ", "check"),
        ("all a", "active add-smi arm"),
        ("ibsim0 add-smi ", ""),
        ("ibsim0/1 counters ", "clear"),
        ("-N ", ""),
        ("-N node07 p", "peer"),
        ("-N leaf-3 all d", "disable down"),
        ("-N node07 peer c", "check counters"),
        ("3 a", "all"),
        ("discover --diff topo", "topology"),
        ("discover --p", "--problems"),
    ] {
        let expected: Words = expected.split_whitespace().map(String::from).collect();
        assert_eq!(complete(&fabric, words), expected, "ibps {words}");
    }
}

//! mad-core's `query` example, against Debian's smpquery and perfquery.

use std::path::PathBuf;

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator, built, field};

fn example() -> PathBuf {
    built(&[
        "--package",
        "mad-core",
        "--features",
        "umad",
        "--example",
        "query",
    ])
}

fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Each field's name and value. The flags that libibmad lists below a mask are its value.
fn fields(output: &str) -> Vec<(&str, String)> {
    let mut fields: Vec<(&str, String)> = Vec::new();
    for line in output.lines().filter(|line| !line.starts_with('#')) {
        match (line.split_once(':'), fields.last_mut()) {
            (Some((name, value)), _) => fields.push((name, value.trim_start_matches('.').into())),
            (None, Some((_, mask))) if mask.starts_with("0x") => *mask = line.trim().into(),
            (None, Some((_, flags))) => *flags += &format!(" | {}", line.trim()),
            (None, None) => panic!("{output}"),
        }
    }
    fields
}

/// Whether a value of ours, which is `VALUE` or `NAMES (VALUE)`, is what libibmad shows.
fn is_same(ours: &str, theirs: &str) -> bool {
    let (names, value) = (ours
        .strip_suffix(')')
        .and_then(|ours| ours.rsplit_once(" (")))
    .unwrap_or((ours, ours));
    let in_our_words = [
        (" or ", " | "),
        ("2.5 Gbps", "SDR"),
        ("5.0 Gbps", "DDR"),
        ("10.0 Gbps", "QDR"),
        ("14.0625 Gbps", "FDR"),
        ("25.78125 Gbps", "EDR"),
        ("53.125 Gbps", "HDR"),
        ("No Extended Speed", "0x0"),
        ("Channel Adapter", "CA"),
        ("<not displayed>", "<hidden>"),
    ]
    .iter()
    .fold(theirs.to_owned(), |text, (from, to)| text.replace(from, to));
    names.trim_matches('"').eq_ignore_ascii_case(&in_our_words)
        || number(value).is_some_and(|value| Some(value) == number(&in_our_words))
}

/// Both print in wire order, so fields are paired by their place, less those that libibmad lacks.
#[track_caller]
fn assert_agree(ours: &str, theirs: &str, lacks: &[&str]) {
    let (mut ours, theirs) = (fields(ours), fields(theirs));
    ours.retain(|(name, _)| !lacks.contains(name));
    assert!(
        !ours.is_empty() && ours.len() == theirs.len(),
        "{ours:?}\n{theirs:?}"
    );
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert!(is_same(&ours.1, &theirs.1), "{ours:?} is not {theirs:?}");
    }
}

#[test]
fn under_60_lines_print_any_attribute_by_name_as_debians_tools_do() {
    let source = include_str!("../../../mad-core/examples/query.rs");
    assert!(source.lines().count() < 60);
    let (mut fabric, query) = (Simulator::start(SMALL_FABRIC), example());
    fabric.run_opensm_once("sm");
    fabric.set_count("h3", 1, "PortCounters.SymbolErrorCounter", 500);
    let lid = field(&fabric.port_info("h3", 1), "Lid").to_owned();
    let run = |program: &PathBuf, words: String| {
        let output = fabric.run("h2", program, &Vec::from_iter(words.split(' ')));
        assert_eq!(output.code, Some(0), "{words}: {output:?}");
        output.stdout
    };
    let ours = |words: &str| run(&query, format!("ibsim0 1 {words}"));
    let smpquery = |words: &str| run(&"/usr/sbin/smpquery".into(), words.into());

    let xdr = [
        "LinkSpeedExtActive2",
        "LinkSpeedExtSupported2",
        "LinkSpeedExtEnabled2",
    ];
    for (flag, address, port) in [
        ("-D", "0", 1),
        ("-D", "0,1", 0),
        ("-D", "0,1,1", 3),
        ("-D", "0,1", 8),
        ("-L", &lid, 1),
    ] {
        let both = |name, theirs, port: &str, lacks: &[&str]| {
            let theirs = smpquery(&format!("{flag} {theirs} {address}{port}"));
            assert_agree(&ours(&format!("{name} {address}{port}")), &theirs, lacks);
        };
        both("PortInfo", "portinfo", &format!(" {port}"), &xdr);
        both("nodeinfo", "nodeinfo", "", &[]);
        both("NodeDescription", "nodedesc", "", &[]);
    }
    assert_agree(&ours("SwitchInfo 0,1"), &smpquery("-D switchinfo 0,1"), &[]);

    // Of a table, the numbers after the colon on each of its lines.
    let numbers = |text: &str| {
        let rows = text.lines().filter(|line| !line.starts_with('#'));
        let rows = rows.filter_map(|line| line.rsplit_once(':'));
        let words = rows.flat_map(|(_, row)| row.split(|c: char| !c.is_alphanumeric()));
        Vec::from_iter(words.filter_map(number))
    };
    for (name, theirs, count) in [
        ("GUIDInfo", "guidinfo", 8),
        ("SLtoVLMappingTable", "sl2vl", 16),
    ] {
        let theirs = numbers(&smpquery(&format!("-D {theirs} 0")));
        assert_eq!(numbers(&ours(&format!("{name} 0"))), theirs[..count]);
    }

    let counts = ours(&format!("PortCounters {lid} 1"));
    let theirs = run(&"/usr/sbin/perfquery".into(), format!("{lid} 1"));
    assert_eq!(field(&counts, "SymbolErrorCounter"), "500");
    for name in [
        "PortSelect",
        "SymbolErrorCounter",
        "LinkDownedCounter",
        "PortRcvErrors",
    ] {
        assert_eq!(field(&counts, name), field(&theirs, name));
    }
}

#[test]
fn what_cannot_be_read_is_an_error_and_prints_no_field() {
    let (fabric, query) = (Simulator::start(SMALL_FABRIC), example());
    for (words, message) in [
        ("ibsim0 1 PortInfo 0,1 99", "refused with status 0x001c"),
        ("ibsim0 1 NodeInfo 0,1,7", "no reply"),
        ("ibsim0 1 PortCounters 0,1 1", "give a LID"),
        ("ibsim0 1 MADHeader 0", "not an attribute"),
        ("ibsim0 1 Port 0", "no such attribute"),
        ("ibsim0 1 NodeInfo 1,3", "not a path"),
        ("ibsim0 2 NodeInfo 0", "cannot use the local port"),
    ] {
        let output = fabric.run("h2", &query, &Vec::from_iter(words.split(' ')));
        assert_eq!((output.code, &*output.stdout), (Some(1), ""), "{words}");
        assert!(output.stderr.contains(message), "{words}: {output:?}");
    }
}

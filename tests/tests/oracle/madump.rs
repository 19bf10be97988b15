//! The madump example, on what the real tools print.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, TIME_LIMIT, output_within};
use mad_core::{
    sa::{self, LinkRecord, Query, SaHeader},
    smp::{PortInfo, PortInfoModifier, SmpDirectedRoute},
    types::{Key, Lid, PhysicalState},
};

use crate::{
    fields::to_hex,
    probe::{scratch, stdout_of},
    tshark::capture,
};

fn madump(arguments: &[&str]) -> Output {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let program = PROGRAM.get_or_init(|| {
        ibps_tests::ibsim::built(&["--package", "mad-core", "--example", "madump"])
    });
    output_within(Command::new(program).args(arguments), TIME_LIMIT)
}

fn file(name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = scratch(name);
    fs::write(&path, contents).unwrap();
    path.to_str().unwrap().to_owned()
}

/// The value that each line with this field's name gives.
fn values<'a>(output: &'a Output, field: &str) -> Vec<&'a str> {
    assert_eq!(output.code, Some(0), "{output:?}");
    let pairs = output
        .stdout
        .lines()
        .filter_map(|line| line.trim().split_once("  "));
    pairs
        .filter(|(name, _)| *name == field)
        .map(|(_, value)| value.trim())
        .collect()
}

fn sample() -> [u8; 256] {
    let mut port = PortInfo::new();
    // These bytes look like hex in a dump's column of text.
    port.set_gid_prefix(u64::from_be_bytes(*b"ab cd 12"));
    port.set_m_key(Key(0x6162_2063_6420_6566));
    port.set_lid(Lid(38));
    port.set_port_physical_state(PhysicalState::DISABLED);
    let mut smp = SmpDirectedRoute::set(1, PortInfoModifier::port(3), &port);
    smp.set_path(&[1, 7]).unwrap();
    *smp.as_bytes()
}

#[test]
fn every_dump_format_gives_the_same_fields() {
    let raw = file("sample.bin", sample());
    let expected = madump(&[&raw]);
    assert_eq!(values(&expected, "LID"), ["38"]);
    assert_eq!(values(&expected, "PortPhysicalState"), ["Disabled (3)"]);
    assert_eq!(values(&expected, "InitialPath"), ["0,1,7"]);
    assert_eq!(values(&expected, "M_Key"), ["<hidden>"; 2]);
    assert_eq!(
        values(&madump(&["--show-keys", &raw]), "M_Key")[1],
        "0x6162206364206566"
    );

    let tool = |program: &str, arguments: &[&str], path: &Path| {
        stdout_of(Command::new(program).args(arguments).arg(path))
    };
    let raw = Path::new(&raw);
    let dumps = [
        tool("xxd", &[], raw),
        tool("xxd", &["-p"], raw),
        tool("xxd", &["-a", "-u", "-g1"], raw),
        tool("xxd", &["-c8"], raw),
        tool("busybox", &["hexdump", "-C"], raw),
        tool("tshark", &["-x", "-r"], &capture("madump", &[sample()])),
        format!("\u{feff}# a comment\r\n{}\r\n", to_hex(&sample())),
        sample().map(|byte| format!("{byte:#04x}")).join(", "),
        sample().map(|byte| format!("{byte:02X}")).join(":"),
    ];
    for dump in dumps {
        assert_eq!(madump(&[&file("sample.hex", &dump)]), expected, "{dump}");
    }
}

#[test]
fn ibportstates_debug_output_gives_each_request_and_response() {
    let simulator = Simulator::start(SMALL_FABRIC);
    for level in ["-dd", "-ddd"] {
        let log = simulator
            .run("h1", "ibportstate", &[level, "-D", "0,1", "3"])
            .stderr;
        let dump = madump(&[&file("ibportstate.log", &log)]);
        assert_eq!(
            values(&dump, "R"),
            ["0", "1"].repeat(log.matches("send buf").count())
        );
        assert_eq!(values(&dump, "NodeGUID")[1], "0x0002c90300100000");
    }
}

#[test]
fn tables_several_mads_and_bare_layouts_are_decoded() {
    let request = Query::<LinkRecord>::new().get_table(1);
    let mut buffer = [0; 512];
    let table = sa::respond_with_table(
        SaHeader::of(&request),
        &[LinkRecord::from_bytes([1; 6]); 57],
        &mut buffer,
    );
    assert_eq!(
        values(&madump(&[&file("table.bin", table.unwrap())]), "ToLID"),
        ["257"; 57]
    );
    assert_eq!(
        values(
            &madump(&[&file("three.bin", [sample(), request, sample()].concat())]),
            "AttributeID"
        ),
        ["0x0015", "0x0020", "0x0015"]
    );
    assert_eq!(
        values(
            &madump(&[
                "--as",
                "port_info",
                &file("bare.hex", to_hex(&sample()[64..128]))
            ]),
            "LID"
        ),
        ["38"]
    );
}

#[test]
fn bad_input_is_named() {
    let hex = to_hex(&sample());
    let cases = [
        ("", "no bytes to decode"),
        ("0181 01zz", "line 1: \"01zz\" is not hex"),
        ("0181\n010", "line 2: \"010\" has an odd number of digits"),
        (
            "00000000: 0181\n00000010: 0101",
            "line 2: offset 0x10 where 0x2 was expected",
        ),
        (
            "00000000: 0181\n*\nffffffffff: 0101",
            "line 3: offset 0xffffffffff",
        ),
        (&hex[..200], "MAD 1: 100 bytes where 256 are needed"),
        (
            &format!("80{}", &hex[2..]),
            "MAD 1: unsupported base version 128",
        ),
    ];
    for (input, message) in cases {
        let output = madump(&[&file("bad.hex", input)]);
        assert!(
            output.code == Some(1) && output.stdout.is_empty() && output.stderr.contains(message),
            "{output:?}"
        );
    }
    for arguments in [
        &["--as", "Nothing"][..],
        &["--as"],
        &["--frob"],
        &["a", "b"],
    ] {
        assert_eq!(madump(arguments).code, Some(2), "{arguments:?}");
    }
}

#[test]
fn layouts_lists_each_named_field_once() {
    let listing = madump(&["layouts"]).stdout;
    let lines: std::collections::BTreeSet<&str> = listing.lines().collect();
    assert_eq!((lines.len(), listing.lines().count()), (652, 652));
    for line in [
        "PortInfo\tLMC\t277\t3\t1",
        "PortInfoRecord\tPortInfo.LMC\t309\t3\t1",
        "P_KeyTable\tP_KeyTableBlock\t0\t16\t32",
        "MultiPathRecord\tSDGID\t192\t128\t0",
    ] {
        assert!(lines.contains(line), "{line}");
    }
}

//! The madump example, on what the real tools print.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, TIME_LIMIT, output_within};
use mad_core::{
    perf::{PmHeader, PortCounters},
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
    assert_eq!((lines.len(), listing.lines().count()), (825, 825));
    for line in [
        "PortInfo\tLMC\t277\t3\t1",
        "PortInfoRecord\tPortInfo.LMC\t309\t3\t1",
        "P_KeyTable\tP_KeyTableBlock\t0\t16\t32",
        "MultiPathRecord\tSDGID\t192\t128\t0",
    ] {
        assert!(lines.contains(line), "{line}");
    }
}

/// Runs one of Wireshark's programs, which writes the file that is named last.
fn saved_by(program: &str, arguments: &[&str], name: &str) -> String {
    let path = file(name, "");
    stdout_of(Command::new(program).args(arguments).arg(&path));
    path
}

#[test]
fn captures_are_read_as_ibdump_and_wireshark_save_them() {
    let mads = [sample(), Query::<LinkRecord>::new().get_table(1), sample()];
    let mut bytes = fs::read(capture("madump-three", &mads)).unwrap();
    // The last frame becomes traffic for queue pair 9.
    let (header, frame) = (24, 16 + 16 + 290);
    bytes[header + 2 * frame + 32 + 15] = 9;
    let ibdump = file("ibdump.pcap", &bytes);
    let expected = madump(&[&ibdump]);
    assert_eq!(values(&expected, "AttributeID"), ["0x0015", "0x0020"]);
    assert_eq!(values(&expected, "LID"), ["38"]);
    assert!(
        expected
            .stdout
            .contains("# MAD 2, frame 2, from LID 2 to LID 1\n")
    );

    let packets = stdout_of(Command::new("tshark").args(["-x", "-r", &ibdump]));
    let packets = file("packets.txt", packets);
    let mut big_endian = bytes.clone();
    let frame_words =
        (0..3).flat_map(|number| (0..4).map(move |word| header + number * frame + word * 4));
    for start in [0, 16, 20].into_iter().chain(frame_words) {
        big_endian[start..start + 4].reverse();
    }
    // Debian's Wireshark cannot write link type 247, which is the packet with no ERF record around it.
    let mut no_erf = [&bytes[..20], &247u32.to_le_bytes()].concat();
    for record in bytes[header..].chunks(frame) {
        no_erf.extend([0, 0, 290, 290].map(u32::to_le_bytes).concat());
        no_erf.extend(&record[32..]);
    }
    for copy in [
        saved_by(
            "editcap",
            &["-F", "pcapng", "-a", "1:a comment", &ibdump],
            "saved.pcapng",
        ),
        saved_by("editcap", &["-F", "nsecpcap", &ibdump], "nanoseconds.pcap"),
        saved_by("tshark", &["-r", &ibdump, "-w"], "tshark.pcapng"),
        file("no-erf.pcap", no_erf),
        file("big-endian.pcap", big_endian),
    ] {
        assert_eq!(madump(&[&copy]), expected, "{copy}");
    }

    let cut = madump(&[&file("cut.pcap", &bytes[..bytes.len() - 9])]);
    assert_eq!((cut.code, &cut.stdout), (Some(1), &expected.stdout));
    assert!(cut.stderr.contains("cut short or damaged after 2 frames"));
    stdout_of(Command::new("gzip").args(["-kf", &ibdump]));
    let packed = format!("{ibdump}.gz");
    for (path, message) in [
        (
            saved_by("editcap", &["-s", "100", &ibdump], "snapped.pcapng"),
            "frame 1 was captured with only a part",
        ),
        (
            saved_by("text2pcap", &["-q", &packets], "ethernet.pcapng"),
            "link type is 1, which is not InfiniBand",
        ),
        (
            saved_by(
                "editcap",
                &[&ibdump, "-r", "-A", "2100-01-01 00:00:00"],
                "empty.pcapng",
            ),
            "no MAD is among",
        ),
        (packed, "unpack it"),
    ] {
        let output = madump(&[&path]);
        assert!(
            output.code == Some(1) && output.stderr.contains(message),
            "{output:?}"
        );
    }
}

#[test]
fn no_damage_to_a_capture_causes_a_panic() {
    let pcap = capture("madump-damaged", &[sample()]);
    let pcapng = saved_by(
        "editcap",
        &["-F", "pcapng", pcap.to_str().unwrap()],
        "whole.pcapng",
    );
    for whole in [fs::read(pcap).unwrap(), fs::read(pcapng).unwrap()] {
        // The file's headers and the frame's are all before the MAD.
        for word in (0..whole.len() - 256).step_by(4) {
            for fill in [0, 0xff] {
                let mut damaged = whole.clone();
                damaged[word..word + 4].fill(fill);
                let output = madump(&[&file("damaged.pcap", damaged)]);
                assert!(matches!(output.code, Some(0 | 1)), "{word}: {output:?}");
            }
        }
    }
}

#[test]
fn smpdumps_output_is_decoded_as_the_layout_that_is_named() {
    let simulator = Simulator::start(SMALL_FABRIC);
    let smpdump = |arguments: &[&str]| {
        let output = simulator.run("h1", "smpdump", arguments);
        file("smpdump.txt", output.stderr + &output.stdout)
    };
    for arguments in [&["-D", "0,1", "0x11"][..], &["-d", "-D", "0,1", "0x11"]] {
        let path = smpdump(arguments);
        let dump = madump(&["--as", "NodeInfo", &path]);
        assert_eq!(values(&dump, "NodeGUID"), ["0x0002c90300100000"]);
        let unnamed = madump(&[&path]);
        assert!(
            unnamed.code == Some(1) && unnamed.stderr.contains("--as"),
            "{unnamed:?}"
        );
    }
    let refused = madump(&["--as", "PortInfo", &smpdump(&["-D", "0,1", "0x15", "99"])]);
    assert_eq!((refused.code, refused.stdout.as_str()), (Some(1), ""));
    assert!(
        refused.stderr.contains("status 0x001c (InvalidValue)"),
        "{refused:?}"
    );
}

#[test]
fn libibmads_dumps_at_a_single_d_are_decoded() {
    // Debian's libibmad prints no bytes of a query at this level, and madump says what to do.
    let simulator = Simulator::start(SMALL_FABRIC);
    let log = simulator
        .run("h1", "smpquery", &["-d", "-D", "portinfo", "0,1", "3"])
        .stderr;
    let output = madump(&[&file("single-d.log", &log)]);
    assert!(
        output.code == Some(1) && output.stderr.contains("-dd"),
        "{output:?}"
    );

    // Older releases follow the same lines with the reply's data, in smpdump's format.
    let data = simulator
        .run("h1", "smpdump", &["-D", "0,1", "0x15", "3"])
        .stdout;
    let (data, _) = data.split_once("SMP status").unwrap();
    let older = format!("{log}ibwarn: [7] mad_rpc: data offs 64 sz 64\nmad data\n{data}");
    let dump = madump(&[&file("single-d.log", &older)]);
    assert!(
        dump.stdout
            .starts_with("# MAD 1, data only, modifier 0x3\nPortInfo\n"),
        "{dump:?}"
    );
    assert_eq!(values(&dump, "PortPhysicalState"), ["LinkUp (5)"]);

    let record = to_hex(&[&[0, 7, 1, 2, 0, 9][..], &[0; 194]].concat());
    let sa = format!(
        "ibwarn: [7] sa_rpc_call: attr 0x20 mod 0x0 route Lid 1\nrmpp mad data\n{record}\n"
    );
    assert_eq!(
        values(&madump(&[&file("single-d.log", sa)]), "ToLID"),
        ["9"]
    );

    // What is sent with no reply is not the attribute that was asked for before it.
    let sent = file("single-d.log", format!("{log}mad send data\n{data}"));
    assert_eq!(madump(&[&sent]).code, Some(1));
    assert_eq!(
        values(&madump(&["--as", "Notice", &sent]), "IsGeneric"),
        ["0"]
    );
}

#[test]
fn counters_and_a_vendors_header_are_decoded() {
    let mut counters = PortCounters::new();
    counters.set_symbol_error_counter(513);
    let mut vendor = [0; 256];
    vendor[..4].copy_from_slice(&[1, 0x32, 1, 1]);
    vendor[37..40].copy_from_slice(&[0, 0x14, 5]);
    let both = [*PmHeader::set(1, &counters).as_bytes(), vendor].concat();
    let dump = madump(&[&file("classes.bin", both)]);
    assert_eq!(values(&dump, "SymbolErrorCounter"), ["513"]);
    assert_eq!(values(&dump, "OUI"), ["0x001405"]);
}

#[test]
fn text_in_another_encoding_is_never_taken_for_raw_bytes() {
    let hex = to_hex(&sample()[64..128]);
    let latin1 = file("latin1.hex", [b"# caf\xe9\n", hex.as_bytes()].concat());
    assert_eq!(
        values(&madump(&["--as", "PortInfo", &latin1]), "LID"),
        ["38"]
    );
    let utf16: Vec<u8> = format!("\u{feff}{hex}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let output = madump(&["--as", "PortInfo", &file("utf16.hex", utf16)]);
    assert!(
        output.code == Some(1) && output.stderr.contains("UTF-16"),
        "{output:?}"
    );
    let coloured = madump(&[
        "--as",
        "PortInfo",
        &file("colour.hex", format!("\n\x1b[1m{hex}")),
    ]);
    assert!(
        coloured.stderr.contains("line 2: remove the colour codes"),
        "{coloured:?}"
    );
    let pasted = file(
        "pasted.hex",
        format!("# pasted\r{}\u{a0}{}\r", &hex[..8], &hex[8..]),
    );
    assert_eq!(
        values(&madump(&["--as", "PortInfo", &pasted]), "LID"),
        ["38"]
    );
    let unused_routes = madump(&[
        "--as",
        "LinearForwardingTable",
        &file("routes.bin", [0xff; 64]),
    ]);
    assert!(values(&unused_routes, "PortBlock")[0].starts_with("[255, 255"));
}

//! For comparing infiniband-diags' tools with ours: commands, and the differences to set aside.

/// Arguments that `ibportstate` refuses with status 255, where `0,1` is a switch of 8 ports whose
/// port 8 has no cable.
pub const IBPORTSTATE_REFUSALS: &[&str] = &[
    "foo 1",
    "0 1",
    "08 1",
    "0,1 1",
    "49152 1",
    "'' 1",
    "mlx5_0/1 1",
    "0 1 bogus",
    "-G 0 1",
    "-G 00:02:c9:03:00:00:10:01 1",
    "-G fe80::2:c903:0:1001 1",
    "-G H-0002c90300001000 1",
    "-D '' 1",
    "-D 0,1,8 1",
    "-D 0,1,8 1 disable",
    "-D 0,1 9",
    "-D 0,1 9 disable",
    "-D 0,1 255",
    "-D 0,1 256",
    "-D 0,1 3 Disable",
    "-D 0,1 3 dis",
    "-D 0,1 3 'disable '",
    "-D 0,1 3 espeed2 1",
    "-D 0,1 3 enable disable",
    "-D 0,1 3 query off",
    "-D 0,1 3 on on",
    "-D 0,1 3 speed",
    "-D 0,1 3 reset mkey",
    "-D 0,1 3 speed 16",
    "-D 0,1 3 speed 0x10",
    "-D 0,1 3 speed 100G",
    "-D -- 0,1 3 speed -1",
    "-D 0,1 3 espeed 32",
    "-D 0,1 3 fdr10 2",
    "-D 0,1 3 width 32",
    "-D 0,1 3 width 256",
    "-D 0,1 3 vls 0",
    "-D 0,1 3 vls 6",
    "-D 0,1 3 mtu 4096",
    "-D 0,1 3 mtu foo",
    "-D 0,1 3 lid 0",
    "-D 0,1 3 lid 49152",
    "-D 0,1 3 smlid 0xffff",
    "-D 0,1 3 lmc 8",
    "-D 0,1 0 mkeylease 65536",
    "-D 0,1 0 mkeyprot 4",
    "-D 0,1 3 speed foo width 99",
    "-D 0,1 3 mkey 1",
    "-D 0,1 3 mkeylease 1",
    "-D 0,1 3 mkeyprot 1 disable",
    "-t 0 -D 0 1",
    "-t 5x -D 0 1",
    "-t 2147483648 -D 0 1",
    "-t 0 -x",
    "-s foo -D 0 1",
    "-s 0 -D 0 1",
    "-C absent -D 0 1",
    "-C absent -P 1 foo 1",
    "-P 9 -D 0 1",
];

/// Arguments that `ibportstate` answers with its usage and status 2.
pub const IBPORTSTATE_USAGE_ERRORS: &[&str] = &[
    "",
    "1",
    "-D 0,1",
    "-h",
    "--help",
    "-h -V",
    "-x -V",
    "-Kx 1 1",
    "-D 0 -1",
    "-D 0 1 speed -1",
    "--foo",
    "--foo=1",
    "--ver",
    "--s=1",
    "1 1 -C",
    "1 1 -KP",
    "1 1 --C",
    "--Li=3 1 1",
    "--json -D 0 1",
    "--force -D 0 1",
    "--wait -D 0 1",
    "-o 2 -D 0 1",
];

/// Arguments that `ibstat` answers with its usage and status 2.
pub const IBSTAT_USAGE_ERRORS: &[&str] = &[
    "-h", "-C x", "-P 1", "-e", "--v", "--list=1", "--links", "-z",
];

/// The words of a command line, in which single quotes keep spaces.
pub fn split_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, part) in line.split('\'').enumerate() {
        match index % 2 {
            0 => words.extend(part.split_whitespace()),
            _ => words.push(part),
        }
    }
    words
}

/// Standard error with `[pid]` for each process id.
pub fn without_pids(stderr: &str) -> String {
    let clean = |line: &str| {
        let (severity, rest) = line.split_once(": [")?;
        let (pid, rest) = rest.split_once(']')?;
        pid.parse::<u32>().ok()?;
        Some(format!("{severity}: [pid]{rest}"))
    };
    stderr
        .split_inclusive('\n')
        .map(|line| clean(line).unwrap_or(line.into()))
        .collect()
}

/// Standard error up to the end of the `Usage:` line. The rest is each tool's own prose.
pub fn without_usage_body(stderr: &str) -> String {
    let end = stderr
        .find("Usage: ")
        .and_then(|start| Some(start + stderr[start..].find('\n')?));
    stderr[..end.unwrap_or(stderr.len())].into()
}

/// Debian's text as it would be had it not written LID 0x1234 where there was none.
pub fn without_placeholder(text: &str) -> String {
    text.replace(".4660\n", ".0\n")
}

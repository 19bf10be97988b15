//! Serial round trips, beside Debian's ibportstate, for `scripts/bench round-trips`.

use std::collections::HashMap;

use ibps_tests::kernel::Guest;
use ibps_tests::model::scenes::incumbent;

const MAD_SIZE: usize = 256;

/// The call and the transaction id, if this line of `strace -xx` shows a umad packet.
fn packet(line: &str) -> Option<(&str, String)> {
    let (call, _) = line.split_once('(')?;
    let length: usize = line.rsplit_once("= ")?.1.parse().ok()?;
    let header = length.checked_sub(MAD_SIZE).filter(|&size| size == 64)?;
    let bytes: Vec<_> = line.split('"').nth(1)?.split(r"\x").skip(1).collect();
    // The kernel replaces the id's upper half.
    Some((call, bytes.get(header + 12..header + 16)?.concat()))
}

/// The longest chain of requests, each written after the reply to the one before it was read.
fn longest_chain(trace: &str) -> usize {
    let mut depths = HashMap::new();
    let mut deepest_reply = 0;
    for (call, id) in trace.lines().filter_map(packet) {
        match call {
            "write" => assert_eq!(depths.insert(id, deepest_reply + 1), None, "{trace}"),
            _ => deepest_reply = deepest_reply.max(depths[&id]),
        }
    }
    depths.into_values().max().expect("something was sent")
}

/// The round trips and the requests. With one local port, replies come in the order asked.
fn measure(tool: &str, arguments: &str) -> (usize, usize) {
    let outcome = Guest::new(incumbent::managed()).run(&format!(
        "strace -qq -xx -s 80 -e trace=read,write -o /tmp/log {tool} -P 1 {arguments} >&2 &&
        cat /tmp/log"
    ));
    assert_eq!(outcome.code, 0, "{outcome:?}");
    (longest_chain(&outcome.stdout), outcome.mads.len())
}

#[test]
#[ignore = "a benchmark: a slow machine adds a fresh Get. The model holds the limits in CI"]
fn a_query_takes_four_and_a_verified_change_five() {
    for (arguments, limit) in [
        ("3 2", 4),
        ("-D 0,1,3 2", 4),
        ("-G 0x0002c9030000b000 2", 5),
        ("3 2 disable", 5),
        ("3 2 reset", 5),
        ("3 2 espeed 1 reset", 5),
        ("-D 0 1 reset", 5),
        ("3 2 fdr10 0 reset", 6),
    ] {
        let (ours, _) = measure("ibps", arguments);
        let (debians, sent) = measure("ibportstate", arguments);
        println!("round trips   {arguments:26}  ibps {ours:4}  ibportstate {debians:4}");
        assert_eq!(debians, sent, "ibportstate sends one request at a time");
        assert!(ours <= limit, "{arguments}: {ours}");
    }
}

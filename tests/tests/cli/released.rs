//! What scripts written against an earlier release rely on.

use crate::support::*;

/// Each long option of the first release, and the shortest prefix that meant it.
const PREFIXES: [(&str, &str); 23] = [
    ("--config", "--c"),
    ("--Ca", "--C"),
    ("--Port", "--P"),
    ("--Direct", "--D"),
    ("--Lid", "--L"),
    ("--Guid", "--G"),
    ("--timeout", "--t"),
    ("--sm_port", "--sm"),
    ("--show_keys", "--sh"),
    ("--m_key", "--m"),
    ("--errors", "--e"),
    ("--verbose", "--verb"),
    ("--debug", "--de"),
    ("--help", "--h"),
    ("--version", "--vers"),
    ("--outstanding_smps", "--o"),
    ("--wait", "--w"),
    ("--until", "--u"),
    ("--dry-run", "--dr"),
    ("--force", "--f"),
    ("--json", "--j"),
    ("--links", "--l"),
    ("--problems", "--p"),
];

#[test]
fn every_prefix_of_an_option_keeps_its_meaning() {
    for (option, shortest) in PREFIXES {
        let rest = match option {
            "--config" => "/second.conf 3 2",
            "--Ca" => "mlx5_9 3 2",
            "--Port" | "--timeout" | "--outstanding_smps" | "--m_key" => "2 3 2",
            "--sm_port" => "9 -G 0x0002c9030000b000 2",
            "--Direct" => "0,1 3",
            "--Guid" => "0x0002c9030000b000 2",
            "--until" => "active 3 2 reset",
            "--links" | "--problems" => "discover",
            "--errors" => "99 1",
            "--force" => "3 1 disable",
            _ => "3 2 reset",
        };
        let run = |word: &str| {
            let mut host = managed();
            host.write_file("/second.conf", "Port=2\n");
            format!("{:?}", host.run(&format!("{word} {rest}")))
        };
        let whole = run(option);
        assert!(!whole.starts_with("exit 2"), "{whole}");
        for length in shortest.len()..option.len() {
            assert_eq!(run(&option[..length]), whole, "{}", &option[..length]);
        }
    }
}

//! The real binary, given a file with no end and little memory.

use std::process::Command;

#[test]
fn an_endless_file_is_refused_within_a_small_memory_limit() {
    for words in ["discover --diff", "-N node --node-name-map", "3 2 -z"] {
        let script = format!("ulimit -v 40000; exec \"$0\" {words} /dev/zero");
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_ibps")])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2), "{words}: {output:?}");
    }
}

#[test]
fn endless_good_lines_are_refused_at_the_limit() {
    let script = "yes '# a comment' | \"$0\" 3 2 -z /dev/stdin";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_ibps")])
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("the limit is 1 MiB"), "{output:?}");
}

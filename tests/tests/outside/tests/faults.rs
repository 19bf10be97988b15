//! A faulty layout fails the build, with a message that names the fault's place.

use std::process::Command;

#[test]
fn each_fault_fails_the_build_and_is_named() {
    let output = Command::new(env!("CARGO"))
        .args([
            "rustc",
            "--locked",
            "--package",
            "outside",
            "--lib",
            "--message-format",
            "short",
        ])
        .args(["--", "--cfg", "faults"])
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success(), "{messages}");

    let source = include_str!("../src/faults.rs");
    let expected: Vec<&str> = source
        .lines()
        .filter_map(|line| line.strip_prefix("// error: "))
        .collect();
    assert_eq!(expected.len(), source.matches("! {").count());
    for message in &expected {
        assert!(messages.contains(message), "no {message:?} in {messages}");
    }
    assert_eq!(
        messages.matches("error[").count(),
        expected.len(),
        "{messages}"
    );
}

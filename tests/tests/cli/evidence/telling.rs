//! What ibps says, and what it keeps to itself.

use super::*;

#[test]
fn a_link_that_is_up_with_no_manager_is_advised_to_look_for_one() {
    let mut host = unmanaged();
    host.fabric.disable(H1.port(1));
    let outcome = host
        .run("mlx5_0/1 enable --until active")
        .exits(4)
        .complains(&["is up", "subnet manager"]);
    assert_eq!(suggestion(&outcome.stderr), "sm");
    assert_eq!(undo_commands(&outcome), ["mlx5_0/1 disable"]);
}

#[test]
fn a_mistyped_key_is_not_echoed() {
    for command in [
        "4 1 mkey 0xdeadbeef1z",
        "4 1 mkey 0xdeadbeefdeadbeef1",
        "-y 0xdeadbeef1z 4 1",
        "--m_key=0xdeadbeef1z 4 1",
        "--json 4 1 mkey 0xdeadbeef1z",
    ] {
        scene()
            .run(command)
            .exits(2)
            .sends_nothing()
            .omits("deadbeef");
    }
}

#[test]
fn listing_a_port_that_does_not_exist_is_a_failure() {
    scene().run("list -P 5").exits(1);
}

#[test]
fn advice_is_given_once() {
    let outcome = scene().run("2 2 speed fdr --wait").exits(0);
    assert_eq!(outcome.stdout.matches("reset").count(), 1, "{outcome:?}");
}

#[test]
fn invisible_marks_are_escaped() {
    for mark in ["\u{200b}", "\u{200f}", "\u{61c}", "\u{feff}"] {
        for command in ["4 1", "2 2", "discover --links"] {
            let mut host = scene();
            host.fabric[ADAPTER].description = format!("node{mark}07").into();
            let outcome = host.run(command).exits(0).prints(&["node\\x"]);
            assert!(!outcome.stdout.contains(mark), "{outcome:?}");
        }
    }
}

#[test]
fn a_printed_mknod_can_be_copied_whole() {
    let mut host = scene();
    host.break_path("/dev/infiniband/umad0", libc::ENOENT);
    let outcome = host.run("mlx5_0/1 disable").exits(1);
    let (_, command) = outcome.stderr.split_once("mknod ").expect("a command");
    assert!(
        command.lines().next().unwrap().ends_with(" c 231 0"),
        "{outcome:?}"
    );
    // Here it is one of two ports, so the command is a part of a longer message.
    let mut host = managed();
    host.break_path("/dev/infiniband/umad0", libc::ENOENT);
    host.run("3 2 disable").mentions(&["mknod"]).omits("231 0.");
}

#[test]
fn values_that_brought_a_link_up_are_not_advised_to_be_undone() {
    let mut host = unmanaged();
    let port = H1.port(1);
    let peer = host.fabric[port].peer().unwrap();
    host.fabric[port].set(LINK_WIDTH_ENABLED, 1);
    host.fabric[peer].set(LINK_WIDTH_ENABLED, 2);
    host.fabric.retrain(port);
    host.fabric.settle();
    host.run("mlx5_0/1 width max --until active")
        .exits(4)
        .complains(&["is up", "subnet manager"])
        .omits("Undo");
}

//! No message repeats what may be a key, however it was mistyped.

use crate::support::*;

/// Each is one command, with `|` between its words.
const MISTYPED: [&str; 20] = [
    "3|2|mkey=0x5ec2e7",
    "3|2|MKEY=0x5ec2e7",
    "3|2|mkey0x5ec2e7",
    "3|2|mkey 0x5ec2e7",
    "3|2|mkey|0xaaaa|5ec2e7",
    "3|mkey=0x5ec2e7",
    "3|2|mtu|mkey=0x5ec2e7",
    "m_key=0x5ec2e7|3|2",
    "key=0x5ec2e7|3|2",
    "--m_key0x5ec2e7|3|2",
    "--mkey:0x5ec2e7|3|2",
    "--mkey=0x5ec2e7|3|2",
    "\u{2013}y0x5ec2e7|3|2",
    "-K|0x5ec2e7|3|2",
    "-y|0xaaaa|5ec2e7|3|2",
    "-C|mlx5_0 -y 0x5ec2e7|3|2",
    "-C|mlx5_0,m_key=0x5ec2e7|3|2",
    "-t|-y0x5ec2e7|3|2",
    "-z|--m_key=0x5ec2e7|3|2",
    "-D|0,1 -y 0x5ec2e7|2",
];

#[test]
fn a_mistyped_key_is_not_echoed() {
    let native_only = [
        "m_key=0x5ec2e7",
        "-N|h2 -y 0x5ec2e7",
        "-N|-y|0x5ec2e7",
        "sm|mkey=0x5ec2e7",
    ];
    for command in MISTYPED.into_iter().chain(native_only) {
        for style in ["-v", "--json"] {
            let words: Vec<_> = [style].into_iter().chain(command.split('|')).collect();
            managed()
                .run_words(&words)
                .exits(2)
                .sends_nothing()
                .omits("5ec2e7");
        }
    }
}

#[test]
fn the_drop_ins_do_not_echo_it_either() {
    for program in ["ibportstate", "ibnetdiscover"] {
        for command in MISTYPED {
            let words = [program].into_iter().chain(command.split('|'));
            let words: Vec<_> = words.map(str::as_bytes).collect();
            managed()
                .run_with(|system| ibps::run(system, &words))
                .that("a failure", |outcome| outcome.code != 0)
                .omits("5ec2e7");
        }
    }
}

#[test]
fn the_rest_of_the_word_is_still_named() {
    managed()
        .run("3 2 mkey=0x5ec2e7")
        .complains(&["'mkey=***'"]);
    managed()
        .run("-N turnkey100")
        .exits(1)
        .complains(&["turnkey100"]);
}

#[test]
fn a_line_of_a_file_is_not_echoed() {
    for line in [
        "CA=mlx5_0 m_key=0x5ec2e7",
        "CA=mlx5_0;m_key=0x5ec2e7",
        "Port=1 0x5ec2e7",
        "timeout=5,m_key=0x5ec2e7",
        "MLX_EPI=true m_key=0x5ec2e7",
        "m_key\u{a0}0x5ec2e7=",
        "m_key 0x5ec2e7",
    ] {
        for command in [
            "-z /f 3 2",
            "discover --diff /f",
            "--node-name-map /f -N h2",
        ] {
            let mut host = managed();
            host.write_file("/f", line);
            host.run(command)
                .exits(2)
                .complains(&["/f line 1"])
                .omits("5ec2e7");
        }
    }
}

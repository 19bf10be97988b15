//! The C library's example, over libibumad.

use std::process::Command;

use ibps_tests::ibsim::{SMALL_FABRIC, Simulator, field};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const SOURCE: &str = "mad-core/c/examples/reset.c";

fn succeed(command: &mut Command) {
    let output = command.current_dir(ROOT).output().expect("start it");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {errors}");
}

#[test]
fn under_80_lines_of_c_or_cpp_reset_a_port_and_read_its_counts() {
    let source = std::fs::read_to_string(format!("{ROOT}/{SOURCE}")).unwrap();
    assert!(source.lines().count() < 80);
    let build = "build --locked --release --package madc --target-dir target";
    succeed(Command::new(env!("CARGO")).args(build.split(' ')));

    let mut fabric = Simulator::start(SMALL_FABRIC);
    fabric.run_opensm_once("sm");
    let lid = field(&fabric.port_info("s2", 0), "Lid").to_owned();
    for (compiler, language, port) in [("gcc", "c", 2), ("g++", "c++", 3)] {
        let program = fabric.directory().join(language);
        succeed(
            Command::new(compiler)
                .args(["-Wall", "-Wextra", "-Werror", "-I", "mad-core/c/include"])
                .args(["-x", language, SOURCE, "-x", "none"])
                .args(["target/release/libmadc.a", "-libumad", "-o"])
                .arg(&program),
        );
        let state =
            |fabric: &Simulator| field(&fabric.port_info("s2", port), "PhysLinkState").to_owned();
        fabric.set_count("s2", port, "PortCounters.SymbolErrorCounter", 65_535);
        fabric.set_count("s2", port, "PortCountersExtended.PortRcvData", 1 << 40);
        assert_eq!(state(&fabric), "LinkUp");

        let (program, number) = (program.to_str().unwrap(), port.to_string());
        let suppressions = format!("--suppressions={ROOT}/tests/tests/ibsim/shim.supp");
        let words = [
            "--quiet",
            "--error-exitcode=9",
            &suppressions,
            program,
            &lid,
            &number,
        ];
        let output = fabric.run("h1", "valgrind", &words);
        assert_eq!(output.code, Some(0), "{output:?}");
        let lines: Vec<&str> = output.stdout.lines().collect();
        assert_eq!(lines[0], "SymbolErrorCounter at least 65535");
        assert!(lines.contains(&"PortRcvData 1099511627776"), "{lines:?}");
        // ibsim's links never train.
        assert_eq!(state(&fabric), "Polling");

        for (words, complaint) in [
            ([&*lid, "9"], "last port is 8"),
            (["77", "1"], "no node answers"),
            (["x", "1"], "bad LID"),
        ] {
            let output = fabric.run("h1", program, &words);
            assert_eq!((output.code, &*output.stdout), (Some(1), ""));
            assert!(output.stderr.contains(complaint), "{output:?}");
        }
    }
}

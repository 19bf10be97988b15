//! `ibps list`, and sysfs that is missing, unreadable or odd.

use crate::support::*;

fn row<'a>(outcome: &'a Outcome, name: &str) -> &'a str {
    let row = outcome.stdout.lines().find(|line| line.starts_with(name));
    row.unwrap_or_else(|| panic!("no row for {name}:\n{outcome:?}"))
}

#[test]
fn it_is_the_default_and_needs_only_sysfs() {
    let mut host = pr847::stranded();
    let outcome = host.run("").exits(0).sends_nothing();
    assert_eq!(outcome.stdout, host.run("LIST").stdout);
    assert!(outcome.paths.iter().all(|path| !path.starts_with("/dev")));
    for (name, words) in [
        ("mlx4_0/1", &["Disabled", "38", "0xf4521403007be0e1"][..]),
        ("mlx4_0/2", &["Active", "56", " 3 ", "0xf4521403007be0e2"]),
    ] {
        assert!(
            words.iter().all(|word| row(&outcome, name).contains(word)),
            "{outcome:?}"
        );
    }
    assert!(
        !row(&outcome, "mlx4_0/1").contains("FDR"),
        "a port that is down has no rate"
    );
}

#[test]
fn it_says_why_a_port_is_unusable() {
    let mut host = managed();
    host.attach_roce("rxe0", 0x7000);
    host.attach_omni_path("hfi1_0", 0x8000);
    let outcome = host.run("list").exits(0);
    assert!(row(&outcome, "rxe0").contains("Ethernet"), "{outcome:?}");
    assert!(row(&outcome, "hfi1_0").contains("Omni-Path"), "{outcome:?}");
    host.umad_loaded = false;
    host.run("list")
        .exits(0)
        .prints(&["mlx5_0/2"])
        .mentions(&["ib_umad"]);
}

#[test]
fn values_from_real_machines() {
    let mut host = managed();
    let port = "/sys/class/infiniband/mlx5_0/ports/1";
    for (rate, shown) in [
        ("2.5 Gb/sec (1X SDR)", "2.5"),
        ("10 Gb/sec (4X)", "10"),
        ("100 Gb/sec (2X HDR)", "2X HDR"),
        ("800 Gb/sec (4X XDR)", "800"),
    ] {
        host.write_file(&format!("{port}/rate"), format!("{rate}\n"));
        assert!(row(&host.run("list"), "mlx5_0/1").contains(shown), "{rate}");
    }
    host.write_file(&format!("{port}/state"), "1: DOWN\n");
    host.write_file(&format!("{port}/lid"), "0xffff\n");
    assert!(row(&host.run("list"), "mlx5_0/1").contains("Down"));
}

/// Two adapters, and every path of the first that listing or a change asks for.
fn paths_of_first_device() -> (Host, Vec<String>) {
    let mut host = managed();
    let second = host.fabric.add_adapter("second", 0x5000, 1, Speed::Edr);
    host.attach("mlx5_1", second);
    let commands = [
        "list",
        "--dry-run -G 0x0002c9030000b000 2 reset",
        "--dry-run 4 1 reset",
    ];
    let mut paths: Vec<_> = commands
        .iter()
        .flat_map(|command| host.run(command).paths)
        .collect();
    paths.retain(|path| {
        ["/mlx5_0", "/umad0", "/umad1"]
            .iter()
            .any(|part| path.contains(part))
    });
    paths.sort();
    paths.dedup();
    assert!(paths.len() > 10, "{paths:?}");
    (host, paths)
}

#[test]
fn any_file_may_be_missing_unreadable_or_odd() {
    let (mut host, paths) = paths_of_first_device();
    let odd: [&[u8]; 7] = [
        b"",
        b"\n",
        b"99999999999999999999999\n",
        b"9: \x1b[2J\xff\n",
        b"-1",
        b"\0",
        &[b'7'; 5000],
    ];
    for path in paths {
        for damage in 0..odd.len() + 3 {
            match odd.get(damage) {
                Some(&content) => host.write_file(&path, content),
                None => host.break_path(
                    &path,
                    [libc::ENOENT, libc::EACCES, libc::EINVAL][damage - odd.len()],
                ),
            }
            host.run("list")
                .exits(0)
                .prints(&["mlx5_0", "mlx5_1/1"])
                .omits("\x1b");
            host.run("mlx5_1/1").exits(0);
            let outcome = host.run("mlx5_0/1 mtu 2");
            let strays = outcome
                .sets()
                .iter()
                .any(|set| set.subject != Some(H1.port(1)));
            assert!(outcome.code <= 1 && !strays, "{path}: {outcome:?}");
            host.restore_path(&path);
        }
    }
}

//! `ibstatus`, beside Debian's script on files mounted in place of sysfs.

use std::process::Command;

use ibps_tests::ibsim::ibps_binary;

/// Stdout and the exit code of Debian's script and of ours, with `setup` run in an empty /sys/class.
fn both(setup: &str, arguments: &str) -> [(String, Option<i32>); 2] {
    ["/usr/sbin/ibstatus".as_ref(), ibps_binary().as_os_str()].map(|program| {
        let script = format!(
            "mount -t tmpfs none /sys/class && cd /sys/class && {setup} && exec -a ibstatus \"$0\" {arguments}"
        );
        let output = Command::new("unshare")
            .args(["--map-root-user", "--mount", "bash", "-c", &script])
            .arg(program)
            .env("LC_ALL", "C")
            .output()
            .expect("unshare is installed");
        assert!(output.stderr.is_empty(), "{output:?}");
        (String::from_utf8(output.stdout).unwrap(), output.status.code())
    })
}

const DEVICES: &str = "for port in mlx5_2/ports/1 mlx5_2/ports/2 mlx5_10/ports/1; do
        mkdir -p infiniband/$port/gids && (cd infiniband/$port &&
        echo fe80:0000:0000:0000:f452:1403:007b:e0e1 >gids/0 && echo 0x26 >lid && echo 0xd >sm_lid &&
        echo '4: ACTIVE' >state && echo '5: LinkUp' >phys_state && echo '56 Gb/sec (4X FDR)' >rate)
    done && echo InfiniBand >infiniband/mlx5_2/ports/1/link_layer && rm infiniband/mlx5_2/ports/2/rate";

#[test]
fn it_prints_what_the_script_does() {
    for (setup, arguments, code) in [
        (DEVICES, "", 0),
        (DEVICES, "mlx5_2", 0),
        (DEVICES, "mlx5_2:2 mlx5_10", 0),
        (DEVICES, "mlx5_2:9", 0),
        (DEVICES, "mlx5_2:", 0),
        (DEVICES, "mlx5_10 mlx5_7 mlx5_2", 255),
        (DEVICES, "-x", 255),
        ("mkdir infiniband", "", 255),
        ("true", "", 255),
    ] {
        let [debian, ours] = both(setup, arguments);
        assert_eq!(ours, debian, "{arguments}");
        assert_eq!(ours.1, Some(code), "{arguments}");
    }
    let [debian, ours] = both(DEVICES, "-h");
    assert_eq!(
        (ours.0.lines().next(), ours.1),
        (debian.0.lines().next(), debian.1)
    );
}

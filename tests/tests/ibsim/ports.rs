//! Native `ibps` on single ports, with OpenSM running, judged by Debian's `smpquery`.
//!
//! What ibsim cannot model:
//! - Links never train. After `enable` or `reset` a port stays at Polling, and a replugged cable
//!   stands in for the training. The active speed is that of whichever end was set last, by us
//!   or by OpenSM, so only the enabled speeds are judged.
//! - It drops an SMP that goes by LID and then by path, so a switch port that is addressed by LID
//!   or GUID shows no peer.
//! - It ignores the code that turns extended speeds off, so no ceiling below FDR can take.
//!
//! The model fabric and the kernel tests cover all three.

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, field};

/// A port, and the words that address it.
struct Subject {
    fabric: Simulator,
    node: &'static str,
    port: u8,
    address: String,
}

impl Subject {
    /// `destination` may hold `LID` for the node's LID.
    fn new(node: &'static str, port: u8, destination: &str) -> Self {
        let mut fabric = Simulator::start(SMALL_FABRIC);
        fabric.start_opensm("sm");
        let destination = destination.replace("LID", field(&fabric.port_info(node, 0), "Lid"));
        let address = format!("{destination} {port}");
        Self {
            fabric,
            node,
            port,
            address,
        }
    }

    fn run(&self, operation: &str, code: i32) -> Output {
        let line = format!("-t 300 {} {operation}", self.address);
        let output = self
            .fabric
            .ibps("h1", &line.split_whitespace().collect::<Vec<_>>());
        assert_eq!(output.code, Some(code), "{line}: {output:?}");
        output
    }

    fn info(&self) -> String {
        self.fabric.port_info(self.node, self.port)
    }

    /// Asserts that exactly these lines of `smpquery`'s output change, to these values.
    fn change(&self, operation: &str, expected: &[(&str, &str)]) {
        let before = self.info();
        self.run(operation, 0);
        let after = self.info();
        let changed: Vec<_> = (before.lines().zip(after.lines()))
            .filter(|(old, new)| old != new && !new.contains("Active:"))
            .filter_map(|(_, new)| new.split_once(':'))
            .map(|(name, value)| (name, value.trim_start_matches('.')))
            .collect();
        assert_eq!(changed, expected, "{} {operation}", self.address);
    }

    fn goes_through_every_operation(mut self, peer: Option<&str>) {
        let shown = self.run("query", 0).stdout;
        let lid = field(&self.fabric.port_info(self.node, 0), "Lid").to_owned();
        let row = |name| {
            shown
                .lines()
                .find_map(|line| line.strip_prefix(name)?.split_whitespace().next())
        };
        assert_eq!(field(&self.info(), "LinkSpeedExtActive"), "25.78125 Gbps");
        assert_eq!(
            ["LID", "State", "Width", "Speed"].map(row),
            [&lid, "Active,", "4X", "EDR"].map(Some),
            "{shown}"
        );
        assert!(peer.is_none_or(|peer| shown.contains(peer)), "{shown}");

        self.change("enable", &[]);
        self.change("reset", &[("PhysLinkState", "Polling")]);
        self.change("disable", &[("PhysLinkState", "Disabled")]);
        assert!(self.run("", 0).stdout.contains("Disabled"));
        self.change("enable", &[("PhysLinkState", "Polling")]);

        for command in ["Unlink", "ReLink"] {
            self.fabric
                .console(&format!(r#"{command} "{}"[{}]"#, self.node, self.port));
        }
        self.run("--until active", 0);
        assert_eq!(field(&self.info(), "LinkState"), "Active");

        self.change("speed fdr", &[("LinkSpeedExtEnabled", "14.0625 Gbps")]);
        self.change("speed 3", &[("LinkSpeedEnabled", "2.5 Gbps or 5.0 Gbps")]);
    }
}

#[test]
fn a_switch_port_by_lid() {
    Subject::new("s2", 2, "LID").goes_through_every_operation(None);
}

#[test]
fn a_switch_port_by_path() {
    Subject::new("s2", 2, "-D 0,1,3").goes_through_every_operation(Some("node02 mlx5_0"));
}

#[test]
fn a_switch_port_by_guid() {
    Subject::new("s2", 2, "-G 0x0002c90300200000").goes_through_every_operation(None);
}

#[test]
fn the_local_port_by_lid() {
    Subject::new("h1", 1, "LID").goes_through_every_operation(Some("leaf 1"));
}

#[test]
fn the_local_port_by_path() {
    Subject::new("h1", 1, "-D 0").goes_through_every_operation(Some("leaf 1"));
}

#[test]
fn the_local_port_by_guid() {
    Subject::new("h1", 1, "-G 0x0002c90300001001").goes_through_every_operation(Some("leaf 1"));
}

#[test]
fn a_ceiling_that_ibsim_ignores_is_a_failure() {
    let subject = Subject::new("s2", 2, "-D 0,1,3");
    assert!(subject.run("speed qdr", 1).stderr.contains("did not take"));
    assert_eq!(
        field(&subject.info(), "LinkSpeedExtActive"),
        "25.78125 Gbps"
    );
}

#[test]
fn a_second_route_serves_to_disable_the_port_of_the_first() {
    let last_cable = r#"[4] "sm"[1] # "sm" lid 0 4xEDR"#;
    let far_end = r#"[4] "h3"[2] # "h3" lid 0 4xEDR"#;
    let topology = SMALL_FABRIC
        .replace(last_cable, &format!("{last_cable}\n[5] \"s2\"[5]"))
        .replace(far_end, &format!("{far_end}\n[5] \"s1\"[5]"));
    let fabric = Simulator::start(&topology);
    let output = fabric.ibps("h1", &["-D", "0,1,3", "1", "disable"]);
    assert!(output.stdout.contains("-D 0,1,5 1"), "{output:?}");
    assert_eq!(
        field(&fabric.port_info("s2", 1), "PhysLinkState"),
        "Disabled"
    );
}

#[test]
fn the_port_that_a_request_arrives_by_is_not_disabled() {
    let subject = Subject::new("s2", 1, "-D 0,1,3");
    let before = subject.info();
    subject.run("disable", 3);
    assert_eq!(subject.info(), before);
}

//! Two equal fabrics: one for Debian's tools, one for ours.

use std::os::unix::process::CommandExt;

use ibps_tests::ibsim::{Output, SMALL_FABRIC, Simulator, TIME_LIMIT, ibps_binary, output_within};
use ibps_tests::incumbent::{split_words, without_pids, without_placeholder, without_usage_body};

pub(crate) struct Twins {
    pub(crate) debian: Simulator,
    pub(crate) ours: Simulator,
    /// The node that commands run on.
    pub(crate) host: &'static str,
}

impl Twins {
    /// No subnet manager has run: links are in Initialize, and no port has a LID.
    pub(crate) fn unmanaged() -> Self {
        Self::of(SMALL_FABRIC)
    }

    pub(crate) fn of(topology: &str) -> Self {
        Self {
            debian: Simulator::start(topology),
            ours: Simulator::start(topology),
            host: "h1",
        }
    }

    /// OpenSM has run and gone, so that nothing but the command changes a port.
    pub(crate) fn configured() -> Self {
        let mut twins = Self::unmanaged();
        twins.each(|fabric| fabric.run_opensm_once("sm"));
        twins
    }

    /// OpenSM runs, and its SA answers.
    pub(crate) fn managed() -> Self {
        let mut twins = Self::unmanaged();
        twins.each(|fabric| fabric.start_opensm("sm"));
        twins
    }

    pub(crate) fn each(&mut self, mut action: impl FnMut(&mut Simulator)) {
        action(&mut self.debian);
        action(&mut self.ours);
    }

    pub(crate) fn console(&mut self, command: &str) {
        self.each(|fabric| drop(fabric.console(command)));
    }

    pub(crate) fn write_file(&mut self, name: &str, text: &str) {
        self.each(|fabric| std::fs::write(fabric.directory().join(name), text).unwrap());
    }

    /// The LID that OpenSM gave to a node's first port.
    pub(crate) fn lid(&self, node: &str) -> String {
        ibps_tests::ibsim::field(&self.debian.port_info(node, 0), "Lid").into()
    }

    /// Debian's output and ours. Leading `NAME=VALUE` words are the environment.
    pub(crate) fn run(&self, line: &str) -> [Output; 2] {
        let words = split_words(line);
        let start = words.iter().position(|word| !word.contains('=')).unwrap();
        let (tool, arguments) = words[start..].split_first().unwrap();
        [
            (&self.debian, tool.as_ref()),
            (&self.ours, ibps_binary().as_os_str()),
        ]
        .map(|(fabric, program)| {
            let mut command = fabric.command(self.host, program);
            let variables = words[..start]
                .iter()
                .filter_map(|word| word.split_once('='));
            command.arg0(tool).args(arguments).envs(variables);
            let mut output = output_within(&mut command, TIME_LIMIT);
            output.stderr = without_pids(&output.stderr);
            output
        })
    }

    /// Asserts equal stdout, stderr and exit status, and that the status is `code`.
    #[track_caller]
    pub(crate) fn agree(&self, line: &str, code: i32) -> Output {
        let [debian, ours] = self.run(line).map(|mut output| {
            output.stderr = without_usage_body(&output.stderr);
            output
        });
        assert_eq!(
            ours.stdout,
            without_placeholder(&debian.stdout),
            "{line}\n{}",
            ours.stderr
        );
        assert_eq!(ours.stderr, debian.stderr, "{line}");
        assert_eq!((ours.code, debian.code), (Some(code), Some(code)), "{line}");
        ours
    }

    /// Debian's reading of a port in each twin.
    pub(crate) fn port_info(&self, node: &str, port: u8) -> [String; 2] {
        [&self.debian, &self.ours].map(|fabric| fabric.port_info(node, port))
    }

    /// Asserts that the command succeeds alike, and leaves this port and all links alike.
    #[track_caller]
    pub(crate) fn agree_on_change(&mut self, line: &str, node: &str, port: u8) {
        self.agree(line, 0);
        let [debian, ours] = self.port_info(node, port);
        assert_eq!(ours, without_placeholder(&debian), "{line}");
        let [debian, ours] = [&mut self.debian, &mut self.ours].map(Simulator::link_states);
        assert_eq!(ours, debian, "{line}");
    }
}

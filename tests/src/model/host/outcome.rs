//! What a command did, and its transcript.

use std::collections::BTreeMap;

use crate::model::wire::port_info::{PORT_PHYSICAL_STATE, PORT_STATE};
use crate::model::{Answer, Fate, PortId, Record, wire};

/// What one command did.
#[derive(Clone, Default)]
pub struct Outcome {
    /// The exit code; 130 if a signal killed it.
    pub code: u8,
    /// Standard output. A command that writes bad UTF-8 fails the test.
    pub stdout: String,
    /// Standard error, likewise.
    pub stderr: String,
    /// The prompts that it showed.
    pub prompts: Vec<String>,
    /// The requests that reached the fabric.
    pub mads: Vec<Record>,
    /// The files and directories that it asked for.
    pub paths: Vec<String>,
    /// The virtual time that it took.
    pub elapsed_ms: u64,
    /// Its calls to [`System`](ibps::System).
    pub calls: u64,
    /// The longest chain of requests, each sent after the one before it ended.
    pub round_trips: u32,
    /// The most requests that it had in flight at once.
    pub peak_in_flight: usize,
    /// The most that it had in flight to any one node, the local adapter too.
    pub peak_at_one_node: usize,
    /// How much of its time it was paused.
    pub paused_ms: u64,
    /// The parent and the name of each request for an SMI device, granted or not.
    pub smi_requests: Vec<(String, String)>,
}

impl Outcome {
    /// The Sets among its requests.
    pub fn sets(&self) -> Vec<&Record> {
        self.mads.iter().filter(|record| record.is_set()).collect()
    }
}

/// A transcript, for the message of a failed assertion.
impl std::fmt::Debug for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(f, "exit {} after {} ms", self.code, self.elapsed_ms)?;
        write!(
            f,
            "-- stdout\n{}-- stderr\n{}-- MADs\n",
            self.stdout, self.stderr
        )?;
        // A long wait repeats itself, so an answer that brings nothing new is left out.
        let mut last_answers = BTreeMap::new();
        let is_news = |mad: &&Record| {
            if mad.is_set() {
                last_answers.clear();
            }
            let question = (
                mad.from,
                mad.lid,
                mad.hops().to_vec(),
                mad.attribute(),
                mad.modifier(),
            );
            let answer = mad.answer.map(|answer| (mad.fate, answer.data));
            let (last, times) = last_answers.entry(question).or_insert((answer, 0));
            *times = if *last == answer { *times + 1 } else { 1 };
            *last = answer;
            *times <= if answer.is_none() { 3 } else { 1 }
        };
        for mad in self.mads.iter().filter(is_news).take(120) {
            writeln!(f, "{}", describe(mad))?;
        }
        writeln!(f, "({} in all)", self.mads.len())
    }
}

fn describe(mad: &Record) -> String {
    let method = match (mad.is_performance(), mad.is_set()) {
        _ if mad.is_sa() => "SA",
        (true, true) => "Clear",
        (true, false) => "Count",
        (false, true) => "Set",
        (false, false) => "Get",
    };
    let name = |port: PortId| format!("{}/{}", port.node.0, port.number);
    let is_reading =
        mad.is_smp() && mad.attribute() == wire::PORT_INFO && mad.fate == Fate::Answered(0);
    let result = match (&mad.effect, mad.answer) {
        (Some(effect), _) => format!(" {:?}", effect.changes()),
        (_, Some(Answer { data, .. })) if is_reading => {
            let states = [PORT_STATE, PORT_PHYSICAL_STATE].map(|field| field.get(&data));
            format!(" states {states:?}")
        }
        (_, None) if matches!(mad.fate, Fate::Answered(_)) => " too late".into(),
        _ => String::new(),
    };
    format!(
        "{:6} ms {method} {:#x}[{:#x}] from {} LID {} path {:?} to {}: {:?}{result}",
        mad.at_ms,
        mad.attribute(),
        mad.modifier(),
        name(mad.from),
        mad.lid,
        mad.hops(),
        mad.arrival.map_or("nowhere".into(), name),
        mad.fate,
    )
}

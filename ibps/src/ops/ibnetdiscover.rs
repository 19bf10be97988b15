//! The walk of an `ibnetdiscover` command: one fabric, and for `-f` each cabled port's own codes.

use mad_core::cabling::Socket;
use mad_core::exchange::{Answer, Instant, Machine, Request};
use mad_core::route::{Path, Route};
use mad_core::smp::{PortInfo, SmpAttribute};
use mad_core::types::Key;

use super::discover::{self, MapEnd};
use crate::args::View;
use crate::base::failure::Fallible;
use crate::fabric::{Drivable, Fabric};

pub(crate) struct Mapped {
    pub(crate) walk: discover::DiscoverReport,
    pub(crate) mads_sent: u32,
    /// In order of their ports.
    codes: Vec<(Socket, PortCodes)>,
}

/// LinkSpeedActive, LinkWidthActive and VLCap as on the wire, which a map does not keep.
pub(crate) type PortCodes = [u8; 3];

impl Mapped {
    pub(crate) fn codes(&self, end: &MapEnd<'_>) -> Option<PortCodes> {
        let found = self.codes.binary_search_by_key(&end.socket(), |row| row.0);
        Some(self.codes[found.ok()?].1)
    }
}

pub(crate) fn run(fabric: &mut Fabric<'_>, wants_codes: bool) -> Fallible<Mapped> {
    let walk = discover::run_first(fabric)?;
    // Not even the local node answered, so there is no map to give.
    if walk
        .fabrics
        .walks
        .iter()
        .all(|walked| walked.chart.map().nodes().is_empty())
    {
        walk.verdict()?;
    }
    let mut reader = CodeReader {
        key: Key(0),
        unasked: Vec::new(),
        asked: Vec::new(),
        codes: Vec::new(),
    };
    if wants_codes && let Some(walked) = walk.fabrics.walks.first() {
        walk.visit(View::Topology, &mut |_, end| {
            if let Some(path) = end.path().filter(|_| end.peer().is_some()) {
                reader.unasked.push((end.socket(), path));
            }
        });
        reader.key = fabric.header_key(walked.chart.start);
        fabric.drive(walked.chart.start, &mut reader)?;
    }
    reader.codes.sort_unstable();
    Ok(Mapped {
        walk,
        mads_sent: fabric.mads_sent,
        codes: reader.codes,
    })
}

/// Reads each port's PortInfo once. One that does not answer has no codes.
struct CodeReader {
    key: Key,
    unasked: Vec<(Socket, Path)>,
    /// The port of each request in flight, at the index of its tag.
    asked: Vec<Option<Socket>>,
    codes: Vec<(Socket, PortCodes)>,
}

impl Drivable for CodeReader {}

impl Machine for CodeReader {
    fn next_request(&mut self, _: Instant) -> Option<Request> {
        let (socket, path) = self.unasked.pop()?;
        let tag = (self.asked.iter().position(Option::is_none)).unwrap_or_else(|| {
            self.asked.push(None);
            self.asked.len() - 1
        });
        self.asked[tag] = Some(socket);
        let (route, port) = (Route::Directed(path), socket.port.into());
        Some(Request::get(
            tag as u32,
            &route,
            PortInfo::ID,
            port,
            self.key,
        ))
    }

    fn on_answer(&mut self, _: Instant, tag: u32, answer: Answer<'_>) {
        let socket = self.asked.get_mut(tag as usize).and_then(Option::take);
        if let (Some(socket), Ok(reply)) = (socket, answer.reply()) {
            let info: PortInfo = reply.attribute();
            let codes = [
                info.link_speed_active().into_bits(),
                info.link_width_active().into_bits(),
                info.vl_cap().bits(),
            ];
            self.codes.push((socket, codes));
        }
    }

    fn is_done(&self) -> bool {
        self.unasked.is_empty() && self.asked.iter().all(Option::is_none)
    }
}

//! Walking a fabric, into tables on the heap that cost only what it fills.

use mad_core::walk::{self, Detail, Found, Gap, Map, Node, Options, Table, Walk};

use super::{Awaited, Drivable, Fabric};
use crate::base::failure::Fallible;
use crate::base::text::text;
use crate::host::{Host, LocalPort};

/// Over 40 ports for each LID of a subnet. It bounds the memory that a faulty fabric can take.
const MAX_ROWS: usize = 1 << 21;

struct Rows<T>(Vec<T>);

impl<T> Table<T> for Rows<T> {
    fn rows(&self) -> &[T] {
        &self.0
    }

    fn rows_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    fn push_row(&mut self, row: T) -> bool {
        let fits = self.0.len() < MAX_ROWS;
        if fits {
            self.0.push(row);
        }
        fits
    }

    fn keep_rows(&mut self, count: usize) {
        self.0.truncate(count);
    }
}

impl Drivable for Walk<'_> {
    fn progress(&self) -> Awaited {
        Awaited::Walk(self.map().nodes().len())
    }
}

/// What one walk found.
pub(crate) struct Chart {
    /// The local port that the paths leave by.
    pub(crate) start: LocalPort,
    pub(crate) detail: Detail,
    nodes: Rows<Node>,
    ports: Rows<walk::Port>,
    start_gap: Option<Gap>,
}

impl Chart {
    pub(crate) fn map(&self) -> Map<'_> {
        Map::from_tables(&self.nodes.0, &self.ports.0, self.start_gap)
    }

    /// Whether a node gave the walk no reply at all, as one with another M_Key does.
    pub(crate) fn met_silence(&self) -> bool {
        let gaps = self.ports.0.iter().map(walk::Port::gap);
        gaps.chain([self.start_gap])
            .any(|gap| gap == Some(Gap::Silent))
    }

    /// A local port's place in the map, if it is on this fabric.
    pub(crate) fn place_of(
        &self,
        host: &mut Host<'_>,
        local: LocalPort,
    ) -> Option<(&Node, &walk::Port)> {
        let map = self.map();
        let is_start = local == self.start;
        let node = match is_start {
            true => map.nodes().first()?,
            false => match map.find(host.node_guid(local.device)?) {
                Found::Once(place) => place.node,
                _ => return None,
            },
        };
        let port = map
            .ports(node)
            .iter()
            .find(|port| port.number() == local.number)?;
        (is_start || node.is_switch() || map.peer(port).is_some()).then_some((node, port))
    }
}

impl Fabric<'_> {
    /// Walks from a local port. The key and the vendor attribute are filled in here.
    pub(crate) fn walk(&mut self, start: LocalPort, mut options: Options) -> Fallible<Chart> {
        options.key = self.header_key(start);
        options.vendor_port_info = self.settings.vendor_attribute;
        options.per_node =
            Some(self.settings.node_window).filter(|&most| most < self.settings.window);
        let (mut nodes, mut ports) = (Rows(Vec::new()), Rows(Vec::new()));
        let mut tasks = vec![walk::Task::IDLE; 2 * usize::from(self.settings.window)];
        let mut walk = Walk::new(options, &mut nodes, &mut ports, &mut tasks);
        self.drive(start, &mut walk)?;
        let start_gap = walk.map().start_gap();
        if let Some(local) = nodes.0.first() {
            self.check_origin(start, local.info())?;
        }
        let has_gap = !Map::from_tables(&nodes.0, &ports.0, start_gap).is_complete();
        if has_gap && self.withholds_key(start) {
            let advice = self.how_to_send_key(start);
            self.remark(text!("Some nodes did not answer: {}", advice));
        }
        Ok(Chart {
            start,
            detail: options.detail,
            nodes,
            ports,
            start_gap,
        })
    }
}

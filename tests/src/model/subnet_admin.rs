//! The SA: Get of NodeRecord and PathRecord.

use std::ops::Range;

use super::wire::{self, SA_DATA, header, port_info};
use super::{Fabric, Health, PortId};

const NO_RECORDS: u16 = 0x0300;
const TOO_MANY_RECORDS: u16 = 0x0400;
const INSUFFICIENT_COMPONENTS: u16 = 0x0600;

/// The byte at which each component of a NodeRecord starts, and then the record's length.
const NODE_COMPONENTS: [usize; 16] = [0, 2, 4, 5, 6, 7, 8, 16, 24, 32, 34, 36, 40, 41, 44, 108];

/// How a PathRecord names one of its ends: a component bit and the bytes, for the GID and the LID.
struct PathEnd {
    gid: (u32, Range<usize>),
    lid: (u32, Range<usize>),
}

const DESTINATION: PathEnd = PathEnd {
    gid: (2, 8..24),
    lid: (4, 40..42),
};
const SOURCE: PathEnd = PathEnd {
    gid: (3, 24..40),
    lid: (5, 42..44),
};

impl Fabric {
    /// Turns a request into its reply and returns the status, unless no SA is listening.
    pub(super) fn administer(&self, at: PortId, mad: &mut [u8; 256]) -> Option<u16> {
        let home = self.end_port(at);
        let manager = self
            .managers
            .iter()
            .find(|sm| sm.port == home && sm.health == Health::Running && !sm.is_standby)?;
        if mad[0] != 1 || mad[2] != 2 {
            return Some(wire::BAD_VERSION);
        }
        let mask = header::SA_COMPONENT_MASK.get(mad);
        let wanted = &mad[SA_DATA..];
        let found = match (mad[3], header::ATTRIBUTE.get(mad) as u16) {
            (_, wire::NODE_RECORD) if manager.drops_node_records => return None,
            (wire::GET, wire::NODE_RECORD) => self.node_record(&manager.known, mask, wanted),
            (wire::GET, wire::PATH_RECORD) => self.path_record(&manager.known, mask, wanted),
            _ => Err(wire::BAD_ATTRIBUTE),
        };
        mad[SA_DATA..].fill(0);
        Some(found.map_or_else(
            |status| status,
            |record| {
                mad[SA_DATA..][..record.len()].copy_from_slice(&record);
                header::SA_ATTRIBUTE_OFFSET.set(mad, record.len().div_ceil(8) as u64);
                0
            },
        ))
    }

    fn node_record(&self, known: &[PortId], mask: u64, wanted: &[u8]) -> Result<Vec<u8>, u16> {
        let records = known.iter().map(|&end| {
            let node = &self[end.node];
            let lid = self[end].swept_lid.to_be_bytes();
            [
                &lid[..],
                &[0; 2],
                &node.info(end.number)[..40],
                &node.padded_description(),
            ]
            .concat()
        });
        only(records.filter(|record| {
            NODE_COMPONENTS.windows(2).enumerate().all(|(bit, edges)| {
                mask >> bit & 1 == 0 || record[edges[0]..edges[1]] == wanted[edges[0]..edges[1]]
            })
        }))
    }

    fn path_record(&self, known: &[PortId], mask: u64, wanted: &[u8]) -> Result<Vec<u8>, u16> {
        if mask & (1 << SOURCE.gid.0 | 1 << SOURCE.lid.0) == 0 {
            return Err(INSUFFICIENT_COMPONENTS);
        }
        let mut record = vec![0; 64];
        for PathEnd { gid, lid } in [SOURCE, DESTINATION] {
            let names = known.iter().map(|&end| {
                let port = &self[end];
                let prefix = u128::from(port.get(port_info::GID_PREFIX)) << 64;
                (
                    (prefix | u128::from(port.guid)).to_be_bytes(),
                    port.swept_lid.to_be_bytes(),
                )
            });
            let agrees = |(bit, span): &(u32, Range<usize>), value: &[u8]| {
                mask >> bit & 1 == 0 || wanted[span.clone()] == *value
            };
            let name = only(names.filter(|name| agrees(&gid, &name.0) && agrees(&lid, &name.1)))?;
            record[gid.1].copy_from_slice(&name.0);
            record[lid.1].copy_from_slice(&name.1);
        }
        // Reversible, the default partition, SL 0, and exactly 2048 bytes, 10 Gb/s and 1 s.
        record[49..57].copy_from_slice(&[0x80, 0xff, 0xff, 0, 0, 0x84, 0x83, 0x92]);
        Ok(record)
    }
}

fn only<T>(mut matches: impl Iterator<Item = T>) -> Result<T, u16> {
    let first = matches.next().ok_or(NO_RECORDS)?;
    matches.next().map_or(Ok(first), |_| Err(TOO_MANY_RECORDS))
}

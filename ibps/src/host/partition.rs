//! A local port's place in the default partition, where the SA and the performance agents listen.

use super::{Host, LocalPort};
use crate::base::text::text;

const FULL_MEMBER: u32 = 0xffff;
const LIMITED_MEMBER: u32 = 0x7fff;

#[derive(Clone, Copy)]
pub(crate) struct Membership {
    /// Where its P_Key table has the key. Index 0 may hold a tenant's instead.
    pub(crate) index: u16,
    /// Whether only full members hear it. Under a partition file, that may be just the SM's port.
    pub(crate) is_limited: bool,
}

impl Host<'_> {
    /// A port whose table has no such key, or cannot be read, is given index 0.
    pub(crate) fn membership(&mut self, port: LocalPort) -> Membership {
        if let Some(known) = self.memberships.iter().find(|known| known.0 == port) {
            return known.1;
        }
        let mut found = Membership {
            index: 0,
            is_limited: false,
        };
        for index in 0..=u16::MAX {
            let is_limited = match self.port_number(port, &text!("pkeys/{}", u32::from(index))) {
                None => break,
                Some(FULL_MEMBER) => false,
                Some(LIMITED_MEMBER) if !found.is_limited => true,
                Some(_) => continue,
            };
            found = Membership { index, is_limited };
            if !is_limited {
                break;
            }
        }
        self.memberships.push((port, found));
        found
    }
}

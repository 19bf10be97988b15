//! One well-formed MAD of each kind.

use mad_core::{
    mad::Method,
    notice::{Notice, NoticeSa, Producer, Trap, Trap256},
    sa::{self, MultiPathRecord, NodeRecord, PathRecord, Query, SaHeader},
    smp::{NodeDescription, PortInfo, PortInfoModifier, SmpDirectedRoute, SmpLidRouted},
    types::{Gid, Key, Lid},
};

use crate::properties::transfer::{segments, table_of};

pub(crate) const SECRET: Key = Key(0x5ec2_e75e_c2e7_5ec2);

/// Every key in them is [`SECRET`].
pub(crate) fn all() -> Vec<Vec<u8>> {
    let mut port = PortInfo::new();
    port.set_m_key(SECRET);
    let mut set = SmpDirectedRoute::set(1, PortInfoModifier::port(3), &port);
    set.set_path(&[1, 7]).unwrap();
    set.set_m_key(SECRET);
    let mut details = Trap256::new();
    details.set_mkey(SECRET);
    let notice = Notice::generic(Producer::Ca, Lid(2), &Trap::BadMKey(details));
    let query = Query::new()
        .with(PathRecord::DLID, Lid(9))
        .with_sm_key(SECRET)
        .get_table(2);
    let mut paths = [0; 56 + 5 * 64];
    sa::respond_with_table(SaHeader::of(&query), &[PathRecord::new(); 5], &mut paths).unwrap();
    let table = table_of(&[NodeRecord::from_bytes([0x41; 108]); 4]);
    let gid = [Gid::from_bits(5)];
    let mads = [
        *set.as_bytes(),
        *SmpLidRouted::get::<NodeDescription>(3, ()).as_bytes(),
        *SmpLidRouted::trap(4, &notice).as_bytes(),
        query,
        sa::request(Method::REPORT, 5, &NoticeSa::forward(&notice, gid[0])),
        Query::<MultiPathRecord>::new()
            .get_multi(6, &gid, &gid)
            .unwrap(),
        segments(&table)[1],
    ];
    mads.iter()
        .map(|mad| mad.to_vec())
        .chain([paths.to_vec(), table])
        .collect()
}

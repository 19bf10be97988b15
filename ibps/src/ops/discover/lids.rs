//! LIDs that several ports of one fabric answer to.

use mad_core::types::Lid;
use mad_core::walk::Map;

use super::MapEnd;

/// Two ports whose LIDs overlap, and the first LID that they share.
pub(crate) struct Clash<'m> {
    pub(crate) lid: Lid,
    pub(crate) ends: [MapEnd<'m>; 2],
}

/// Each port that has a LID of an earlier one, beside that one, in order of LID.
pub(crate) fn clashes<'m>(map: &'m Map<'m>) -> Vec<Clash<'m>> {
    // An adapter's port with no cable here may be on another fabric, with other LIDs.
    let holds_lids = |end: &MapEnd<'_>| match end.node.is_switch() {
        true => end.port.number() == 0,
        false => end.peer().is_some(),
    };
    let mut holders: Vec<_> = MapEnd::each(map)
        .filter(|end| holds_lids(end) && end.port.lid().is_unicast())
        .collect();
    // The low LMC bits choose a path, and a port takes them all.
    let path_bits = |end: &MapEnd<'_>| (1 << end.port.lmc()) - 1;
    let lowest = |end: &MapEnd<'_>| end.port.lid().0 & !path_bits(end);
    let highest = |end: &MapEnd<'_>| end.port.lid().0 | path_bits(end);
    holders.sort_unstable_by_key(|end| (lowest(end), end.guid()));
    // The planes of a port share its GUID and its LID.
    holders.dedup_by_key(|end| (lowest(end), end.guid()));
    let (mut clashes, mut furthest) = (Vec::new(), None::<MapEnd<'m>>);
    for end in holders {
        if let Some(earlier) = furthest.filter(|earlier| highest(earlier) >= lowest(&end)) {
            clashes.push(Clash {
                lid: Lid(lowest(&end).max(1)),
                ends: [earlier, end],
            });
        }
        if furthest.is_none_or(|earlier| highest(&end) > highest(&earlier)) {
            furthest = Some(end);
        }
    }
    clashes
}

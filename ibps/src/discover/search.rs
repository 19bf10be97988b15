//! Finding the path to a GUID.

use mad_core::route::Path;
use mad_core::types::Guid;
use mad_core::walk::{self, Detail, Map, Options};

use crate::failure::Outcome;
use crate::host::Channel;
use crate::session::Session;

/// The result of a search. `is_complete` is false if the walk had a gap.
pub(crate) enum Found {
    At { path: Path, is_complete: bool },
    Duplicated([Path; 2]),
    Missing { is_complete: bool },
}

/// Walks to a node or port GUID. An adapter named by its node GUID is entered by `prefer_port` if
/// that is cabled.
///
/// Only with `finish` does the walk go on after a match, and so see a duplicate. `avoid` names one
/// end of a cable that the path may not use.
pub(crate) fn search(
    session: &mut Session<'_>,
    channel: &mut Channel,
    guid: Guid,
    prefer_port: u8,
    finish: bool,
    avoid: Option<(Guid, u8)>,
) -> Outcome<Found> {
    let mut options = Options::new();
    options.detail = Detail::Routes;
    options.stop_at = (!finish).then_some(guid);
    let mut found = Found::Missing { is_complete: false };
    // With the cable left out from the first, a node's twin could pass for the node itself.
    loop {
        super::walk(session, channel, options, &mut |_, map| {
            found = look_up(map, guid, prefer_port);
            Ok(())
        })?;
        if options.avoid == avoid || !matches!(found, Found::At { .. }) {
            return Ok(found);
        }
        options.avoid = avoid;
    }
}

fn look_up(map: &Map<'_>, guid: Guid, prefer_port: u8) -> Found {
    let is_complete = map.is_complete();
    match map.find(guid) {
        walk::Found::Once(place) => {
            let is_by_node = place.port.guid() != guid;
            let preferred = map
                .ports(place.node)
                .iter()
                .find(|port| is_by_node && port.number() == prefer_port);
            let path = preferred.and_then(|port| map.path_to_port(place.node, port));
            Found::At {
                path: path.unwrap_or(place.path),
                is_complete,
            }
        }
        walk::Found::Duplicated(paths) => Found::Duplicated(paths),
        walk::Found::Nowhere => Found::Missing { is_complete },
    }
}

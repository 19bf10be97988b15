//! Reading the baseline: a saved topology that says what should be there.

use mad_core::cabling::Socket;
use mad_core::types::Guid;
use umad_sys::Errno;

use super::topology;
use super::words::is;
use crate::base::built;
use crate::base::failure::{Fallible, fail};
use crate::base::inventory::Inventory;
use crate::base::name_map::NameMap;
use crate::base::node_name;
use crate::base::system::System;
use crate::base::text::{Escaped, Text, c_string, text};

const DEFAULT_PATH: &[u8] = b"/etc/ibps/baseline";

pub(crate) struct Baseline {
    /// The file, as it can be shown.
    pub(crate) path: Text,
    pub(crate) inventory: Inventory,
}

impl Baseline {
    /// A saved node's name: the name map's, or else the file's.
    pub(crate) fn name<'a>(&'a self, guid: Guid, names: &'a NameMap) -> Option<&'a [u8]> {
        let saved = self.inventory.name(guid)?;
        Some(names.get(guid).unwrap_or(saved))
    }

    pub(crate) fn named_nodes<'a>(
        &'a self,
        names: &'a NameMap,
    ) -> impl Iterator<Item = (Guid, &'a [u8])> {
        let guids = self.inventory.cabling().nodes().map(|row| row.at.node);
        guids.filter_map(|guid| Some((guid, self.name(guid, names)?)))
    }

    /// Such as "leaf3 port 12".
    pub(crate) fn title(&self, port: Socket, names: &NameMap) -> Text {
        match node_name::short(self.name(port.node, names).unwrap_or_default()) {
            [] => text!("{} port {}", port.node, port.port),
            name => text!("{} port {}", Escaped(name), port.port),
        }
    }
}

/// Whether `--baseline` was given a file, and not the word that turns the default one off.
pub(super) fn is_file(word: &[u8]) -> bool {
    !is(word, "none")
}

/// Reads the file that `--baseline` names, or else the default one if there is one.
pub(super) fn read(system: &mut dyn System, word: Option<&[u8]>) -> Fallible<Option<Baseline>> {
    let (path, inventory) = match word {
        Some(path) if is_file(path) => {
            built::require(built::WALK, "baselines")?;
            (path, topology::read(system, path)?)
        }
        Some(_) => return Ok(None),
        None => (DEFAULT_PATH, read_default(system)?),
    };
    let path = Text::of(Escaped(path));
    Ok((!inventory.rows().is_empty()).then_some(Baseline { path, inventory }))
}

/// It is empty while `ibps discover > FILE` walks. One that cannot be read is a failure, since a
/// check would otherwise pass for one user what it fails for another.
fn read_default(system: &mut dyn System) -> Fallible<Inventory> {
    let absent = [Errno::ENOENT, Errno::ENOTDIR];
    if built::WALK {
        return topology::read_unless(&absent, system, DEFAULT_PATH);
    }
    let mut is_empty = true;
    let read = system.read_file(c_string(&[DEFAULT_PATH, b"\0"].concat()), &mut |_| {
        is_empty = false;
        false
    });
    if !is_empty || read.is_err_and(|error| !absent.contains(&error)) {
        fail!(
            NotBuilt,
            "{}: this build of ibps lacks baselines",
            Escaped(DEFAULT_PATH)
        );
    }
    Ok(Inventory::default())
}

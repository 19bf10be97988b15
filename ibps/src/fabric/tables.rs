//! Finding the way to a LID where SMPs by LID get no answer.

use mad_core::find::LidTrace;
use mad_core::route::Path;
use mad_core::types::Lid;

use super::Fabric;
use crate::base::failure::{Fallible, Kind};
use crate::host::LocalPort;

/// An adapter that is slower than NDR is taken not to be on an XDR fabric.
const NDR_MEGABITS: u32 = 400_000;

impl Fabric<'_> {
    /// The path that the forwarding tables give a LID, if the fabric may be one that routes no SMPs
    /// by LID. Elsewhere silence means a wrong M_Key or a hung node, and asking again would only
    /// count as a second attack.
    pub(crate) fn path_around_silence(
        &mut self,
        via: LocalPort,
        lid: Lid,
    ) -> Fallible<Option<Path>> {
        if self.host.top_megabits(via.device) < Some(NDR_MEGABITS) {
            return Ok(None);
        }
        let mut trace = LidTrace::new(lid, via.number, self.header_key(via));
        match self.drive(via, &mut trace) {
            Err(failure) if failure.kind == Kind::Interrupted => Err(failure),
            _ => Ok(trace.found()),
        }
    }
}

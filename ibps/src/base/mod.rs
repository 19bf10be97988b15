//! What every layer uses: text, JSON, failures, and the way to the machine.

pub(crate) mod console;
pub(crate) mod coverage;
pub(crate) mod digest;
pub(crate) mod facts;
pub(crate) mod failure;
pub(crate) mod hostlist;
pub(crate) mod inventory;
pub(crate) mod json;
pub(crate) mod linux;
pub(crate) mod name_map;
pub(crate) mod names;
pub(crate) mod node_name;
pub(crate) mod port_address;
pub(crate) mod system;
pub(crate) mod text;

/// The parts that a build can leave out. Code tests these, and not `cfg`, so that all of it is
/// compiled and linted in every build.
pub(crate) mod built {
    use super::failure::{Fallible, fail};

    pub(crate) const COUNTERS: bool = cfg!(feature = "counters");
    pub(crate) const DROP_INS: bool = cfg!(feature = "drop-ins");
    pub(crate) const HINTS: bool = cfg!(feature = "hints");
    pub(crate) const JSON: bool = cfg!(feature = "json");
    pub(crate) const LISTS: bool = cfg!(feature = "lists");
    pub(crate) const TRACE: bool = cfg!(feature = "trace");
    pub(crate) const WALK: bool = cfg!(feature = "walk");

    /// Fails unless the part that `what` needs is built. The compiler then drops what follows.
    #[inline(always)]
    pub(crate) fn require(is_built: bool, what: &str) -> Fallible {
        if !is_built {
            fail!(NotBuilt, "this build of ibps lacks {}", what);
        }
        Ok(())
    }
}

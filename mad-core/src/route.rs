//! How an SMP reaches a node: by LID, by directed route, or by one and then the other.

use core::fmt;

use crate::mad::{AttributeId, BASE_VERSION, MAD_SIZE, Method, MgmtClass};
use crate::smp::SmpDirectedRoute;
use crate::types::{Key, Lid};

/// The ports by which a directed-route SMP leaves each node on its way.
///
/// It is displayed as the diagnostic tools write it: `0,1,3` leaves the local node by port 1 and
/// the next by port 3.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Path {
    /// As on the wire, except that byte 0, which the wire leaves unused, counts the hops.
    /// Bytes past the last hop are zero.
    bytes: [u8; 64],
}

impl Path {
    /// The most hops that an SMP can hold.
    pub const MAX_HOPS: usize = crate::smp::MAX_HOPS;

    /// No hops: the local port itself. It needs no link, LID or subnet manager.
    pub const LOCAL: Self = Self { bytes: [0; 64] };

    /// A path of these hops, unless there are too many or one is not from 1 to 254.
    pub fn new(hops: &[u8]) -> Option<Self> {
        let mut path = Self::LOCAL;
        for &port in hops {
            path.push(port)?;
        }
        Some(path)
    }

    /// The exit port at each node, the local one first.
    pub fn hops(&self) -> &[u8] {
        let [count, hops @ ..] = &self.bytes;
        // The mask changes nothing, but lets the compiler drop a check.
        hops.get(..usize::from(*count & 63)).unwrap_or_default()
    }

    /// This path and one more hop, unless it is full or `port` is not from 1 to 254.
    #[must_use]
    pub fn then(&self, port: u8) -> Option<Self> {
        let mut longer = *self;
        longer.push(port)?;
        Some(longer)
    }

    /// The same, in place.
    pub(crate) fn push(&mut self, port: u8) -> Option<()> {
        if port == 0 || port == 255 {
            return None;
        }
        let count = self.bytes[0].wrapping_add(1);
        *self.bytes.get_mut(usize::from(count))? = port;
        self.bytes[0] = count;
        Some(())
    }

    /// This path without its last hop, unless it has none.
    #[must_use]
    pub fn parent(&self) -> Option<Self> {
        Some(self.prefix(self.hops().len().checked_sub(1)?))
    }

    /// The first `count` hops, or all of them if there are fewer.
    #[must_use]
    pub fn prefix(&self, count: usize) -> Self {
        let mut shorter = *self;
        let [own_count, hops @ ..] = &mut shorter.bytes;
        if count < usize::from(*own_count) {
            *own_count = count as u8;
            hops.get_mut(count..).unwrap_or_default().fill(0);
        }
        shorter
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0")?;
        self.hops().iter().try_for_each(|hop| write!(f, ",{hop}"))
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The way to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// By the switches' forwarding tables, which a subnet manager must have filled.
    Lid(Lid),
    /// Hop by hop from the local port.
    Directed(Path),
    /// By LID to a switch, and hop by hop from there.
    Combined {
        /// The switch where the directed part begins.
        switch: Lid,
        /// The local port's LID, to which that switch sends the reply.
        source: Lid,
        /// The directed part.
        path: Path,
    },
}

impl Route {
    /// The local port itself.
    pub const LOCAL: Self = Self::Directed(Path::LOCAL);

    /// Whether the SMP never leaves the local node.
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Directed(Path { bytes: [0, ..] }))
    }

    /// The destination LID of the packet that carries the SMP.
    pub fn destination(&self) -> Lid {
        match *self {
            Self::Lid(lid) | Self::Combined { switch: lid, .. } => lid,
            Self::Directed(_) => Lid::PERMISSIVE,
        }
    }

    /// The route to whatever is cabled to `port` of the node that this one ends at.
    ///
    /// `source` is the local port's LID. There is no such route past the hop limit, or onward from
    /// a LID if `source` is unassigned.
    #[must_use]
    pub fn then(&self, port: u8, source: Lid) -> Option<Self> {
        let mut longer = match *self {
            Self::Lid(_) if !source.is_unicast() => return None,
            Self::Lid(switch) => Self::Combined {
                switch,
                source,
                path: Path::LOCAL,
            },
            other => other,
        };
        if let Self::Directed(path) | Self::Combined { path, .. } = &mut longer {
            *path = path.then(port)?;
        }
        Some(longer)
    }

    /// The reverse of [`then`](Self::then): the route to the node before, and its exit port.
    pub(crate) fn before_last_hop(&self) -> Option<(Self, u8)> {
        let mut shorter = *self;
        let (Self::Directed(path) | Self::Combined { path, .. }) = &mut shorter else {
            return None;
        };
        let exit = *path.hops().last()?;
        *path = path.parent()?;
        match shorter {
            Self::Combined { switch, path, .. } if path.hops().is_empty() => {
                Some((Self::Lid(switch), exit))
            }
            _ => Some((shorter, exit)),
        }
    }

    /// A request along this route, with a transaction id of 0 and no data.
    #[inline]
    pub fn smp(
        &self,
        method: Method,
        attribute: AttributeId,
        modifier: u32,
        key: Key,
    ) -> [u8; MAD_SIZE] {
        let mut mad = [0; MAD_SIZE];
        self.write_smp(&mut mad, method, attribute, modifier, key);
        mad
    }

    /// As [`smp`](Self::smp), into the caller's buffer.
    #[inline]
    pub fn write_smp(
        &self,
        mad: &mut [u8; MAD_SIZE],
        method: Method,
        attribute: AttributeId,
        modifier: u32,
        key: Key,
    ) {
        *mad = [0; MAD_SIZE];
        // The two classes share every field that is set before the match.
        let smp = SmpDirectedRoute::view_mut(mad);
        smp.set_base_version(BASE_VERSION);
        smp.set_mgmt_class(MgmtClass::SUBN_LID_ROUTED);
        smp.set_class_version(1);
        smp.set_method(method);
        smp.set_attribute_id(attribute);
        smp.set_attribute_modifier(modifier);
        smp.set_m_key(key);
        let (source, path) = match self {
            Self::Lid(_) => return,
            Self::Directed(path) => (Lid::PERMISSIVE, path),
            Self::Combined { source, path, .. } => (*source, path),
        };
        smp.set_mgmt_class(MgmtClass::SUBN_DIRECTED_ROUTE);
        smp.set_hop_count(path.bytes[0]);
        smp.set_dr_slid(source);
        smp.set_dr_dlid(Lid::PERMISSIVE);
        let initial_path = smp.initial_path_mut();
        *initial_path = path.bytes;
        initial_path[0] = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_holds_63_hops_of_1_to_254() {
        let longest = Path::new(&[254; 63]).unwrap();
        assert_eq!(longest.hops(), [254; 63]);
        assert_eq!(longest.then(1), None);
        assert_eq!(Path::new(&[1, 0]), None);
        assert_eq!(Path::new(&[255]), None);
    }

    #[test]
    fn a_shortened_path_equals_one_built_short() {
        let path = Path::new(&[1, 3, 2]).unwrap();
        assert_eq!(path.parent(), Path::new(&[1, 3]));
        assert_eq!(path.prefix(0), Path::LOCAL);
        assert_eq!(path.prefix(300), path);
        assert_eq!(Path::LOCAL.parent(), None);
    }

    #[test]
    fn a_directed_smp_has_the_bytes_that_the_kernel_wants() {
        let route = Route::Directed(Path::new(&[1, 3]).unwrap());
        let mad = route.smp(Method::GET, AttributeId(0x15), 7, Key(0xab));
        let mut expected = [0; 256];
        expected[..8].copy_from_slice(&[1, 0x81, 1, 1, 0, 0, 0, 2]);
        (expected[17], expected[23], expected[31]) = (0x15, 7, 0xab);
        expected[32..36].fill(0xff);
        (expected[129], expected[130]) = (1, 3);
        assert_eq!(mad, expected);
        assert_eq!(route.destination(), Lid(0xffff));
    }

    #[test]
    fn going_on_from_a_lid_needs_a_source() {
        let switch = Route::Lid(Lid(14));
        assert_eq!(switch.then(3, Lid(0)), None);
        let peer = switch.then(3, Lid(4)).unwrap();
        let mad = peer.smp(Method::GET, AttributeId(0x11), 0, Key(0));
        assert_eq!((mad[1], mad[7], mad[129]), (0x81, 1, 3));
        assert_eq!(mad[32..36], [0, 4, 0xff, 0xff]);
        assert_eq!(peer.destination(), Lid(14));
        assert_eq!(
            switch.smp(Method::GET, AttributeId(0x11), 0, Key(0))[1],
            0x01
        );
    }
}

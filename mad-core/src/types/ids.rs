//! Addresses and keys.

use core::{fmt, net::Ipv6Addr};

use super::value;
use crate::layout::Format;

/// A local identifier: the address that the subnet manager gives a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Lid(pub u16);

impl Lid {
    /// Accepted by any port. It marks the ends of a route that is directed all the way.
    pub const PERMISSIVE: Self = Self(0xffff);

    /// Whether a port may have this LID: 1 to 0xBFFF.
    #[inline]
    pub const fn is_unicast(self) -> bool {
        matches!(self.0, 1..=0xbfff)
    }

    /// Whether a port with this base LID and that LMC answers to `lid`: it ignores the low `lmc` bits.
    pub const fn covers(self, lmc: u8, lid: Self) -> bool {
        self.is_unicast() && (self.0 ^ lid.0).wrapping_shr((lmc & 7) as u32) == 0
    }

    /// Whether this is a multicast group's LID: 0xC000 to 0xFFFE.
    #[inline]
    pub const fn is_multicast(self) -> bool {
        matches!(self.0, 0xc000..=0xfffe)
    }
}

impl fmt::Display for Lid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// A globally unique identifier of a node, a port or a system. It is shown as `0x` and 16 digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Guid(pub u64);

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}

impl fmt::Debug for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Guid({self})")
    }
}

/// A global identifier: a subnet prefix and a port's GUID. It is shown as an IPv6 address.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gid {
    /// The subnet prefix.
    pub prefix: u64,
    /// The port's GUID, or the low half of a multicast GID.
    pub guid: Guid,
}

impl Gid {
    /// The prefix of a subnet that was given no other.
    pub const DEFAULT_PREFIX: u64 = 0xfe80 << 48;

    /// Joins a prefix and a GUID.
    #[inline(always)]
    pub const fn new(prefix: u64, guid: Guid) -> Self {
        Self { prefix, guid }
    }

    /// Takes the 128 bits on the wire.
    #[inline(always)]
    pub const fn from_bits(bits: u128) -> Self {
        Self::new((bits >> 64) as u64, Guid(bits as u64))
    }

    /// The 128 bits on the wire.
    #[inline(always)]
    pub const fn bits(self) -> u128 {
        (self.prefix as u128) << 64 | self.guid.0 as u128
    }
}

impl fmt::Display for Gid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Ipv6Addr::from_bits(self.bits()), f)
    }
}

impl fmt::Debug for Gid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gid({self})")
    }
}

/// An M_Key or SM_Key. `Debug` hides it, so that it stays out of logs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Key(pub u64);

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(<hidden>)")
    }
}

/// The key that protects a service's record. `Debug` hides it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ServiceKey(pub u128);

impl fmt::Debug for ServiceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ServiceKey(<hidden>)")
    }
}

value!(Lid, 16, Format::Decimal, |raw| Self(raw as u16), |this| {
    this.0
});
value!(Guid, 64, Format::Hex, |raw| Self(raw as u64), |this| this.0);
value!(Gid, 128, Format::Gid, |raw| Self::from_bits(raw), |this| {
    this.bits()
});
value!(Key, 64, Format::Secret, |raw| Self(raw as u64), |this| this
    .0);
value!(ServiceKey, 128, Format::Secret, |raw| Self(raw), |this| {
    this.0
});

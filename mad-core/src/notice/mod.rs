//! Notices, and the details of each trap.
//!
//! ```
//! use mad_core::{Mad, decode, notice::{Notice, Producer, Trap, Trap128}, smp, types::Lid};
//!
//! let mut details = Trap128::new();
//! details.set_lidaddr(Lid(4));
//! let notice = Notice::generic(Producer::Switch, Lid(4), &Trap::LinkStateChange(details));
//! let trap = smp::SmpLidRouted::trap(1, &notice);
//!
//! let Ok(Mad::LidRouted(_, smp::Attribute::Notice(seen))) = decode(trap.as_bytes()) else {
//!     panic!("not a notice");
//! };
//! assert_eq!(seen.trap(), Some(Trap::LinkStateChange(details)));
//! ```

mod details;
mod layouts;

pub use details::*;
pub use layouts::*;

use crate::{
    layout::{Layout, LayoutInfo, prefix_views},
    types::{Gid, Lid, NoticeType, Uint},
};

/// The length of a notice's DataDetails in bytes.
pub const DETAILS_SIZE: usize = 54;

/// What issues a generic notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Producer {
    /// A channel adapter.
    Ca = 1,
    /// A switch.
    Switch = 2,
    /// A router.
    Router = 3,
    /// A class manager, such as the subnet manager.
    ClassManager = 4,
}

macro_rules! traps {
    ($($(#[$doc:meta])* $number:literal $kind:ident $name:ident($details:ident),)*) => {
        /// A generic trap with its details.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Trap {
            $(#[doc = concat!("Trap ", $number, ":")] $(#[$doc])* $name($details),)*
        }

        impl Trap {
            /// Each trap's number, with the type of its notice and the layout of its details.
            pub(crate) const KNOWN: &[(u16, NoticeType, &LayoutInfo)] =
                &[$(($number, NoticeType::$kind, $details::INFO)),*];

            /// Takes `details` as those of trap `number`. `None` for a trap with no public layout.
            pub fn decode(number: u16, details: &[u8; DETAILS_SIZE]) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name($details::from_bytes(*details))),)*
                    _ => None,
                }
            }

            /// The trap's number.
            pub const fn number(&self) -> u16 {
                match self {
                    $(Self::$name(_) => $number,)*
                }
            }

            /// The type of the notice that carries it.
            pub const fn notice_type(&self) -> NoticeType {
                match self {
                    $(Self::$name(_) => NoticeType::$kind,)*
                }
            }

            /// The description of the details' layout.
            pub const fn layout(&self) -> &'static LayoutInfo {
                match self {
                    $(Self::$name(_) => $details::INFO,)*
                }
            }

            /// The details as they are on the wire.
            pub const fn bytes(&self) -> &[u8; DETAILS_SIZE] {
                match self {
                    $(Self::$name(details) => details.as_bytes(),)*
                }
            }
        }
    };
}

traps! {
    /// a port can be reached.
    64 SUBNET_MANAGEMENT GidInService(Trap64_67),
    /// a port can no longer be reached.
    65 SUBNET_MANAGEMENT GidOutOfService(Trap64_67),
    /// a multicast group was created.
    66 SUBNET_MANAGEMENT MulticastGroupCreated(Trap64_67),
    /// a multicast group was deleted.
    67 SUBNET_MANAGEMENT MulticastGroupDeleted(Trap64_67),
    /// paths are no longer valid.
    68 SUBNET_MANAGEMENT UnPath(Trap68_69),
    /// paths have changed.
    69 SUBNET_MANAGEMENT RePath(Trap68_69),
    /// a link of a switch went up or down.
    128 URGENT LinkStateChange(Trap128),
    /// a link has had too many physical errors.
    129 URGENT LinkIntegrity(Trap129_131),
    /// a port has had too many buffer overruns.
    130 URGENT BufferOverrun(Trap129_131),
    /// a port has had no flow control update in time.
    131 URGENT FlowControlWatchdog(Trap129_131),
    /// a port's capabilities or another local setting changed.
    144 INFO LocalChange(Trap144),
    /// a node's SystemImageGUID changed.
    145 INFO SystemImageGuidChange(Trap145),
    /// a request had the wrong M_Key.
    256 SECURITY BadMKey(Trap256),
    /// a packet had the wrong P_Key.
    257 SECURITY BadPKey(Trap257_258),
    /// a packet had the wrong Q_Key.
    258 SECURITY BadQKey(Trap257_258),
    /// a packet had the wrong P_Key at a switch's external port.
    259 SECURITY BadPKeyAtSwitch(Trap259),
}

impl Notice {
    /// The notice of a generic trap.
    pub fn generic(producer: Producer, issuer: Lid, trap: &Trap) -> Self {
        let mut notice = Self::new();
        notice.set_is_generic(true);
        notice.set_type(trap.notice_type());
        notice.set_producer_type(Uint::truncate(producer as u32));
        notice.set_trap_number(trap.number());
        notice.set_issuer_lid(issuer);
        notice.set_data_details(trap.bytes());
        notice
    }

    /// The trap and its details. `None` for a vendor's notice, or a trap with no public layout.
    pub fn trap(&self) -> Option<Trap> {
        Trap::decode(self.trap_number(), self.data_details()).filter(|_| self.is_generic())
    }
}

/// A [`Notice`] as the start of a [`NoticeSa`].
trait Prefix {
    fn of(bytes: &[u8; NoticeSa::SIZE]) -> &Self;
    fn of_mut(bytes: &mut [u8; NoticeSa::SIZE]) -> &mut Self;
}

impl Prefix for Notice {
    prefix_views!(Notice, NoticeSa::SIZE);
}

impl NoticeSa {
    /// A notice with its issuer's GID, to forward in a Report.
    pub fn forward(notice: &Notice, issuer: Gid) -> Self {
        let mut forwarded = Self::new();
        *Notice::of_mut(forwarded.as_mut_bytes()) = *notice;
        forwarded.set_issuer_gid(issuer);
        forwarded
    }

    /// The notice without the issuer's GID.
    pub fn notice(&self) -> &Notice {
        Notice::of(self.as_bytes())
    }

    /// As [`Notice::trap`].
    pub fn trap(&self) -> Option<Trap> {
        self.notice().trap()
    }
}

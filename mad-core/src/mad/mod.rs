//! What all management datagrams share: the size, the common header and its codes.

mod codes;
mod headers;

use core::fmt;

pub use codes::*;
pub use headers::{MadHeader, RmppHeader};
pub(crate) use headers::{mad_layout, rmpp_layout};

use crate::{
    layout::{Format, prefix_views},
    types::{Status, value},
};

/// The length of every MAD in bytes.
pub const MAD_SIZE: usize = 256;

/// The only MAD format that InfiniBand defines.
pub const BASE_VERSION: u8 = 1;

/// Names an attribute within a management class: [`smp::id`](crate::smp::id), [`sa::id`](crate::sa::id).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct AttributeId(pub u16);

impl fmt::Debug for AttributeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AttributeId({:#06x})", self.0)
    }
}

value!(
    AttributeId,
    16,
    Format::Hex,
    |raw| Self(raw as u16),
    |this| this.0
);

impl MadHeader {
    prefix_views! {
        /// Views the header at the start of a MAD.
        pub MadHeader, MAD_SIZE
    }

    /// Fills in the header of a request in a zeroed MAD.
    #[inline(always)]
    pub(crate) fn start(
        &mut self,
        class: MgmtClass,
        version: u8,
        method: Method,
        transaction_id: u64,
    ) {
        self.set_base_version(BASE_VERSION);
        self.set_mgmt_class(class);
        self.set_class_version(version);
        self.set_method(method);
        self.set_transaction_id(transaction_id);
    }

    /// The bit of the Status field that is no part of the status: a directed route's D.
    #[inline(always)]
    fn direction_bit(&self) -> u16 {
        u16::from(self.mgmt_class() == MgmtClass::SUBN_DIRECTED_ROUTE) << 15
    }

    /// The outcome, in a response of any class.
    #[inline]
    pub fn status(&self) -> Status {
        Status::from_bits(self.raw_status().into_bits() & !self.direction_bit())
    }

    /// Whether it is a response that reports a failure. Its data is then not the attribute that it names.
    #[inline]
    pub fn is_refusal(&self) -> bool {
        self.r() && !self.status().is_ok()
    }

    /// Sets the outcome. A directed route that is on its way back stays so.
    #[inline]
    pub fn set_status(&mut self, value: Status) {
        let direction = self.raw_status().into_bits() & self.direction_bit();
        self.set_raw_status(Status::from_bits(value.into_bits() | direction));
    }

    /// Turns the header of a request into that of its response. A directed route is turned round.
    ///
    /// # Errors
    /// If it is a response already, or its method gets none; nothing is changed.
    #[inline]
    pub fn respond(&mut self, status: Status) -> Result<(), BuildError> {
        let method = self.method().response(self.mgmt_class());
        let method = method.filter(|_| !self.r());
        self.set_method(method.ok_or(BuildError::NoResponse)?);
        self.set_r(true);
        self.set_raw_status(Status::from_bits(status.into_bits() | self.direction_bit()));
        Ok(())
    }
}

impl RmppHeader {
    prefix_views! {
        /// Views the headers at the start of a MAD.
        pub RmppHeader, MAD_SIZE
    }

    /// Whether the data is a whole message, and not a part of a multi-packet transfer.
    #[inline]
    pub(crate) fn is_whole(&self) -> bool {
        let flags = self.rmpp_flags();
        !flags.active() || (self.rmpp_type() == RmppType::DATA && flags.first() && flags.last())
    }
}

/// Why a MAD could not be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildError {
    /// The MAD to answer is not one that gets this answer.
    NoResponse,
    /// A directed route has more than 63 hops.
    PathTooLong,
    /// The data does not fit the MAD, or the caller's buffer.
    NoRoom,
    /// The layout is a header, an element or a trap's details, which cannot be asked for.
    NotAnAttribute,
    /// Only an SMP can take a directed route.
    NeedsLid,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoResponse => "the MAD does not get this answer",
            Self::PathTooLong => "a directed route has at most 63 hops",
            Self::NotAnAttribute => "the layout is not an attribute that can be asked for",
            Self::NeedsLid => "only subnet management takes a path; give a LID",
            Self::NoRoom => "the data does not fit",
        })
    }
}

impl core::error::Error for BuildError {}

/// Declares the attribute ids of a class, and the function that names them.
macro_rules! attribute_ids {
    ($($constant:ident = $id:literal $name:literal,)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub const $constant: $crate::mad::AttributeId = $crate::mad::AttributeId($id);
        )*

        /// The name of a known attribute.
        #[inline]
        pub const fn name(id: $crate::mad::AttributeId) -> Option<&'static str> {
            match id.0 {
                $($id => Some($name),)*
                _ => None,
            }
        }
    };
}

pub(crate) use attribute_ids;

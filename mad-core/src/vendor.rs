//! MADs that carry an attribute of your own, in a vendor's class or any other that this crate lacks.
//!
//! In the classes 0x09 to 0x0F, the attribute follows the common header. Vendors share the classes 0x30
//! to 0x4F, so there a [`VendorHeader`] names one by its OUI. In a standard class, such as congestion
//! control, the attribute lies where [`Carriage`] says. All of them go to QP1.
//!
//! ```
//! use mad_core::{mad::AttributeId, types::Status, vendor::VendorMad};
//!
//! mad_core::layout! {
//!     /// The speed of a fan.
//!     pub struct Fan("Fan", 4): vendor(0x30, AttributeId(0x10), oui 0x12_3456) {
//!         /// Turns a minute.
//!         0 32 "RPM" RPM rpm set_rpm: u32;
//!     }
//! }
//!
//! // A client asks for fan 2, and the agent answers in the same buffer.
//! let mut mad = VendorMad::get::<Fan>(1, 2);
//! mad.respond(Status::OK)?;
//! mad.put(&Fan::from_bytes(9000u32.to_be_bytes()));
//!
//! assert!(mad.header().status().is_ok());
//! assert_eq!(mad.attribute_as::<Fan>().map(Fan::rpm), Some(9000));
//! # Ok::<(), mad_core::mad::BuildError>(())
//! ```

use core::fmt;

use crate::{
    DecodeError, decode_as,
    exchange::Carriage,
    layout::{Layout, copy, prefix_views},
    mad::{
        AttributeId, BuildError, MAD_SIZE, MadHeader, Method, MgmtClass, RmppFlags, RmppStatus,
        RmppType, rmpp_layout,
    },
    smp::Modifier,
    types::{Status, Uint},
};

rmpp_layout! {
    /// The headers of the classes 0x30 to 0x4F. The attribute follows them.
    pub struct VendorHeader("VendorHeader", 40) {
        288 8 "Reserved";
        /// The IEEE identifier of the vendor who defines the attributes.
        296 24 "OUI" OUI oui set_oui: Uint<24> as Hex;
    }
}

impl VendorHeader {
    prefix_views! {
        /// Views the headers at the start of a MAD.
        pub VendorHeader, MAD_SIZE
    }
}

/// An attribute of a class that this crate does not know. [`layout!`](macro@crate::layout) implements it.
pub trait VendorAttribute: Layout {
    /// Its class.
    const CLASS: MgmtClass;

    /// Its id in the header.
    const ID: AttributeId;

    /// Its vendor, in a class that [has an OUI](MgmtClass::has_oui).
    const OUI: Option<Uint<24>> = None;

    /// The version of its class.
    const CLASS_VERSION: u8 = 1;

    /// What its modifier means: `u32`, unless the layout names a type.
    type Modifier: Modifier;
}

/// One MAD of a vendor's class, or of another that this crate does not know.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VendorMad([u8; MAD_SIZE]);

impl VendorMad {
    /// A Get of the attribute `A`.
    #[inline]
    pub fn get<A: VendorAttribute>(transaction_id: u64, modifier: A::Modifier) -> Self {
        let mut mad = Self([0; MAD_SIZE]);
        let header = mad.header_mut();
        header.start(A::CLASS, A::CLASS_VERSION, Method::GET, transaction_id);
        header.set_attribute_id(A::ID);
        header.set_attribute_modifier(modifier.to_modifier());
        if let Some(oui) = A::OUI {
            VendorHeader::of_mut(&mut mad.0).set_oui(oui);
        }
        mad
    }

    /// A Set of `attribute`.
    #[inline]
    pub fn set<A: VendorAttribute>(
        transaction_id: u64,
        modifier: A::Modifier,
        attribute: &A,
    ) -> Self {
        let mut mad = Self::get::<A>(transaction_id, modifier);
        mad.header_mut().set_method(Method::SET);
        mad.put(attribute);
        mad
    }

    /// Takes the bytes as they are on the wire.
    #[inline]
    pub const fn from_bytes(bytes: [u8; MAD_SIZE]) -> Self {
        Self(bytes)
    }

    /// The bytes as they are on the wire.
    #[inline]
    pub const fn as_bytes(&self) -> &[u8; MAD_SIZE] {
        &self.0
    }

    /// The common header.
    #[inline]
    pub fn header(&self) -> &MadHeader {
        MadHeader::of(&self.0)
    }

    /// The common header, to change it in place.
    #[inline]
    pub fn header_mut(&mut self) -> &mut MadHeader {
        MadHeader::of_mut(&mut self.0)
    }

    /// The bytes between the common header and the attribute, where a standard class keeps its key.
    #[inline]
    pub fn class_header_mut(&mut self) -> &mut [u8] {
        let end = Carriage::of(self.header().mgmt_class()).data_offset;
        (self.0.get_mut(MadHeader::SIZE..end.into())).unwrap_or_default()
    }

    /// The modifier, as the attribute `A` means it.
    ///
    /// # Errors
    /// If a bit is set that means nothing to `A`. The error's [`status`](DecodeError::status) is the
    /// one to answer with.
    #[inline]
    pub fn checked_modifier<A: VendorAttribute>(&self) -> Result<A::Modifier, DecodeError> {
        let bits = self.header().attribute_modifier();
        Modifier::checked(bits).ok_or(DecodeError::Modifier(bits))
    }

    /// Turns a request into its response. [`put`](Self::put) gives it its data.
    ///
    /// # Errors
    /// If this is not a request that gets a response; nothing is changed.
    #[inline]
    pub fn respond(&mut self, status: Status) -> Result<(), BuildError> {
        self.header_mut().respond(status)
    }

    /// Replaces the data with `attribute`, padded with zeros. The headers are left alone.
    #[inline]
    pub fn put<A: VendorAttribute>(&mut self, attribute: &A) {
        if let Some(data) = self.0.get_mut(data_offset::<A>()..) {
            data.fill(0);
            copy(data, attribute.as_bytes());
        }
    }

    /// The attribute, where [`decode_as`] gives one: not in a refusal, nor in a segment of a transfer.
    #[inline]
    pub fn attribute_as<A: VendorAttribute>(&self) -> Option<&A> {
        decode_as(&self.0).ok()
    }
}

#[inline(always)]
const fn data_offset<A: VendorAttribute>() -> usize {
    Carriage::of(A::CLASS).data_offset as usize
}

/// Shows no data, which may hold a key.
impl fmt::Debug for VendorMad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VendorMad")
            .field(self.header())
            .finish_non_exhaustive()
    }
}

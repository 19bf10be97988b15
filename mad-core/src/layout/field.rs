//! Fields as typed constants.

use core::{fmt, marker::PhantomData};

use super::Layout;

/// Where a field of type `T` lies in the layout `L`.
///
/// `T` is `[E]` for an array of `E`, and `&P` for a byte array or an embedded layout. `COMPONENT` says
/// whether the field has a bit in an SA component mask, and so whether a
/// [`Query`](crate::sa::Query) accepts it.
///
/// ```
/// use mad_core::{sa::NodeRecord, smp::{NodeInfo, PortInfo}};
///
/// assert_eq!((PortInfo::LMC.offset(), PortInfo::LMC.width()), (277, 3));
/// let port_guid = NodeRecord::NODE_INFO.then(NodeInfo::PORT_GUID);
/// assert_eq!((port_guid.offset(), port_guid.component_mask()), (192, 1 << 8));
/// ```
pub struct Field<L, T: ?Sized, const COMPONENT: bool> {
    offset: u16,
    width: u16,
    count: u16,
    mask: u64,
    types: PhantomData<fn(L, &T)>,
}

impl<L, T: ?Sized, const COMPONENT: bool> Field<L, T, COMPONENT> {
    #[doc(hidden)]
    #[inline(always)]
    pub const fn new(offset: u16, width: u16, count: u16, mask: u64) -> Self {
        Self {
            offset,
            width,
            count,
            mask,
            types: PhantomData,
        }
    }

    /// The offset in bits from the start of the layout.
    #[inline(always)]
    pub const fn offset(self) -> usize {
        self.offset as usize
    }

    /// The width in bits of the field, or of one element of an array.
    #[inline(always)]
    pub const fn width(self) -> usize {
        self.width as usize
    }

    /// The number of elements: 1 unless the field is an array.
    #[inline(always)]
    pub const fn count(self) -> usize {
        self.count as usize
    }

    /// The field's bits in an SA component mask, or 0 if it has none.
    ///
    /// An attribute that records embed counts its bits from 0, and the record's field gives the first
    /// of them: [`then`](Field::then) adds the two.
    #[inline(always)]
    pub const fn component_mask(self) -> u64 {
        self.mask
    }

    #[doc(hidden)]
    #[inline(always)]
    pub const fn element_offset(self, index: usize) -> Option<usize> {
        if index < self.count() {
            Some(self.offset().wrapping_add(index.wrapping_mul(self.width())))
        } else {
            None
        }
    }
}

impl<L, E: Layout> Field<L, &'static E, true> {
    /// A field of this embedded attribute, as a field of the record.
    #[inline(always)]
    pub const fn then<T: ?Sized, const COMPONENT: bool>(
        self,
        inner: Field<E, T, COMPONENT>,
    ) -> Field<L, T, COMPONENT> {
        let mask = inner.mask.wrapping_shl(self.mask.trailing_zeros());
        Field::new(
            self.offset.wrapping_add(inner.offset),
            inner.width,
            inner.count,
            mask,
        )
    }
}

impl<L, E: Layout> Field<L, &'static E, false> {
    /// A field of this embedded attribute, as a field of a record whose component mask is not known.
    #[inline(always)]
    pub const fn then<T: ?Sized, const COMPONENT: bool>(
        self,
        inner: Field<E, T, COMPONENT>,
    ) -> Field<L, T, false> {
        Field::new(
            self.offset.wrapping_add(inner.offset),
            inner.width,
            inner.count,
            0,
        )
    }
}

impl<L, T: ?Sized, const COMPONENT: bool> Clone for Field<L, T, COMPONENT> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L, T: ?Sized, const COMPONENT: bool> Copy for Field<L, T, COMPONENT> {}

impl<L, T: ?Sized, const COMPONENT: bool> fmt::Debug for Field<L, T, COMPONENT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({}+{}x{})", self.offset, self.width, self.count)
    }
}

/// An index past the last element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfRange;

impl fmt::Display for OutOfRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("index past the last element")
    }
}

impl core::error::Error for OutOfRange {}

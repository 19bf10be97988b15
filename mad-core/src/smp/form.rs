//! Layouts that share an attribute id.

use crate::mad::AttributeId;

/// What names one layout in an SMP: an attribute id and, where several layouts share that id, the
/// bits of the modifier that choose between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    id: AttributeId,
    mask: u32,
    bits: u32,
}

impl Form {
    /// The form that is meant when the modifier's bits in `mask` are those of `bits`.
    #[inline(always)]
    pub const fn new(id: AttributeId, mask: u32, bits: u32) -> Self {
        Self {
            id,
            mask,
            bits: bits & mask,
        }
    }

    /// An attribute that has only one form.
    #[inline(always)]
    pub const fn only(id: AttributeId) -> Self {
        Self::new(id, 0, 0)
    }

    /// The id in the header.
    #[inline(always)]
    pub const fn id(self) -> AttributeId {
        self.id
    }

    /// The bits of the modifier that choose the form.
    #[inline(always)]
    pub const fn mask(self) -> u32 {
        self.mask
    }

    /// The modifier that chooses this form, and is otherwise `rest`.
    #[inline(always)]
    pub const fn modifier(self, rest: u32) -> u32 {
        rest & !self.mask | self.bits
    }

    /// Whether a header with this id and modifier means this form.
    #[inline(always)]
    pub const fn is_named_by(self, id: AttributeId, modifier: u32) -> bool {
        id.0 == self.id.0 && modifier & self.mask == self.bits
    }
}

impl From<AttributeId> for Form {
    #[inline(always)]
    fn from(id: AttributeId) -> Self {
        Self::only(id)
    }
}

//! Queries whose component mask follows from the fields that were given.

use super::{
    DATA_SIZE, GID_SIZE, MultiPathRecord, PortInfoRecord, SaAttribute, SaHeader,
    build::write_request, data_mut,
};
use crate::{
    layout::{Field, OutOfRange, Part, Value, copy, store},
    mad::{BuildError, MAD_SIZE, Method},
    types::{Gid, Key},
};

/// A request to the SA: a record, and the mask of the fields that were set in it.
///
/// The only way to set a field is one that also sets its bit, so the two cannot disagree.
///
/// ```
/// use mad_core::{sa::{NodeRecord, Query}, smp::NodeInfo, types::Guid};
///
/// let guid = Guid(0x0002_c903_0001_0203);
/// let query = Query::new().with(NodeRecord::NODE_INFO.then(NodeInfo::PORT_GUID), guid);
/// assert_eq!(query.component_mask(), 1 << 8);
/// let mad: [u8; 256] = query.get(7);
/// assert_eq!(mad[80..88], guid.0.to_be_bytes());
/// ```
///
/// A field with no known bit does not compile:
///
/// ```compile_fail,E0308
/// use mad_core::{sa::{PortInfoRecord, Query}, smp::PortInfo, types::Ext2Speeds};
///
/// let field = PortInfoRecord::PORT_INFO.then(PortInfo::LINK_SPEED_EXT_ACTIVE2);
/// Query::new().with(field, Ext2Speeds::new());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Query<R> {
    record: R,
    mask: u64,
    modifier: u32,
    sm_key: Key,
}

impl<R: SaAttribute> Query<R> {
    /// The query that matches every record.
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            record: R::new_zeroed(),
            mask: 0,
            modifier: 0,
            sm_key: Key(0),
        }
    }

    /// Matches a field against `value`.
    #[inline(always)]
    pub fn with<T: Value>(mut self, field: Field<R, T, true>, value: T) -> Self {
        store(
            self.record.as_mut_bytes(),
            field.offset(),
            field.width(),
            value.to_raw(),
        );
        self.mask |= field.component_mask();
        self
    }

    /// Matches one element of an array. Where the whole array has one bit, the other elements are
    /// matched too, as zero unless given.
    ///
    /// # Errors
    /// If `index` is past the last element.
    #[inline]
    pub fn with_element<T: Value>(
        mut self,
        field: Field<R, [T], true>,
        index: usize,
        value: T,
    ) -> Result<Self, OutOfRange> {
        let offset = field.element_offset(index).ok_or(OutOfRange)?;
        store(
            self.record.as_mut_bytes(),
            offset,
            field.width(),
            value.to_raw(),
        );
        let mask = field.component_mask();
        let first = mask & mask.wrapping_neg();
        self.mask |= if mask == first {
            mask
        } else {
            first.wrapping_shl(index as u32)
        };
        Ok(self)
    }

    /// Matches a whole byte array, or every field of an embedded attribute that has a bit.
    #[inline]
    pub fn with_all<P: Part>(mut self, field: Field<R, &'static P, true>, value: &P) -> Self {
        if let Some(bytes) = self.record.as_mut_bytes().get_mut(field.offset() / 8..) {
            copy(bytes, value.as_bytes());
        }
        let inner = const {
            match P::LAYOUT {
                Some(layout) => layout.component_mask(),
                None => 1,
            }
        };
        self.mask |= inner.wrapping_shl(field.component_mask().trailing_zeros());
        self
    }

    /// Sends the SM_Key, without which the SA hides keys and some records.
    #[inline]
    pub fn with_sm_key(mut self, key: Key) -> Self {
        self.sm_key = key;
        self
    }

    /// The record with the fields given so far.
    #[inline]
    pub fn record(&self) -> &R {
        &self.record
    }

    /// The bits of the fields given so far.
    #[inline]
    pub fn component_mask(&self) -> u64 {
        self.mask
    }

    /// The MAD that asks for the one record that matches.
    #[inline]
    pub fn get(&self, transaction_id: u64) -> [u8; MAD_SIZE] {
        self.request(Method::GET, transaction_id)
    }

    /// The MAD that asks for every record that matches.
    #[inline]
    pub fn get_table(&self, transaction_id: u64) -> [u8; MAD_SIZE] {
        self.request(Method::GET_TABLE, transaction_id)
    }

    /// The MAD for any method, such as the Set or Delete that joins or leaves a multicast group.
    #[inline]
    pub fn request(&self, method: Method, transaction_id: u64) -> [u8; MAD_SIZE] {
        let mut mad = [0; MAD_SIZE];
        self.write(&mut mad, method, transaction_id);
        mad
    }

    /// As [`request`](Self::request), into the caller's buffer.
    #[inline]
    pub fn write(&self, mad: &mut [u8; MAD_SIZE], method: Method, transaction_id: u64) {
        write_request(mad, method, transaction_id, &self.record);
        let header = SaHeader::of_mut(mad);
        header.set_attribute_modifier(self.modifier);
        header.set_sm_key(self.sm_key);
        header.set_component_mask(self.mask);
    }
}

impl Query<PortInfoRecord> {
    /// Matches ports that have every capability asked for, whatever others they have.
    #[inline]
    pub fn with_capabilities_as_flags(mut self) -> Self {
        self.modifier = 1 << 31;
        self
    }
}

impl Query<MultiPathRecord> {
    /// The MAD that asks for paths from each of `sources` to each of `destinations`.
    ///
    /// # Errors
    /// If there are more than the 11 GIDs that one MAD holds.
    pub fn get_multi(
        &self,
        transaction_id: u64,
        sources: &[Gid],
        destinations: &[Gid],
    ) -> Result<[u8; MAD_SIZE], BuildError> {
        let count = sources.len().saturating_add(destinations.len());
        if count > (DATA_SIZE - MultiPathRecord::SIZE) / GID_SIZE {
            return Err(BuildError::NoRoom);
        }
        let mut mad = self
            .with(MultiPathRecord::SGID_COUNT, sources.len() as u8)
            .with(MultiPathRecord::DGID_COUNT, destinations.len() as u8)
            .request(Method::GET_MULTI, transaction_id);
        let slots = data_mut(&mut mad)[MultiPathRecord::SIZE..]
            .as_chunks_mut::<GID_SIZE>()
            .0;
        for (slot, gid) in slots.iter_mut().zip(sources.iter().chain(destinations)) {
            *slot = gid.bits().to_be_bytes();
        }
        let length = MultiPathRecord::SIZE + count * GID_SIZE;
        let header = SaHeader::of_mut(&mut mad);
        header.set_attribute_offset((length / 8) as u16);
        header.mark_whole_message(length as u32);
        Ok(mad)
    }
}

impl<R: SaAttribute> Default for Query<R> {
    fn default() -> Self {
        Self::new()
    }
}

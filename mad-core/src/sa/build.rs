//! Requests without a component mask, and responses.

use super::{CLASS_VERSION, SaAttribute, SaHeader, data_mut};
use crate::{
    layout::copy,
    mad::{BuildError, MAD_SIZE, MadHeader, Method, MgmtClass, RmppHeader},
    types::{Key, Status},
};

/// A request that sends a whole attribute and matches nothing: a Set of
/// [`InformInfo`](super::InformInfo), or a Report of a [`NoticeSa`](crate::notice::NoticeSa).
#[inline]
pub fn request<R: SaAttribute>(
    method: Method,
    transaction_id: u64,
    attribute: &R,
) -> [u8; MAD_SIZE] {
    let mut mad = [0; MAD_SIZE];
    write_request(&mut mad, method, transaction_id, attribute);
    mad
}

#[inline]
pub(super) fn write_request<R: SaAttribute>(
    mad: &mut [u8; MAD_SIZE],
    method: Method,
    transaction_id: u64,
    record: &R,
) {
    *mad = [0; MAD_SIZE];
    MadHeader::of_mut(mad).start(MgmtClass::SUBN_ADM, CLASS_VERSION, method, transaction_id);
    put_record(mad, record);
}

#[inline(always)]
fn put_record<R: SaAttribute>(mad: &mut [u8; MAD_SIZE], record: &R) {
    let header = SaHeader::of_mut(mad);
    header.set_attribute_id(R::ID);
    header.set_attribute_offset(R::ATTRIBUTE_OFFSET);
    *R::of_mut(data_mut(mad)) = *record;
}

/// A response to `request` that holds no record yet. It never repeats the requester's SM_Key.
fn empty_response(request: &SaHeader, status: Status) -> Result<[u8; MAD_SIZE], BuildError> {
    let mut mad = [0; MAD_SIZE];
    *SaHeader::of_mut(&mut mad) = *request;
    mad[MadHeader::SIZE..RmppHeader::SIZE].fill(0);
    MadHeader::of_mut(&mut mad).respond(status)?;
    let header = SaHeader::of_mut(&mut mad);
    header.set_sm_key(Key(0));
    header.set_attribute_offset(0);
    Ok(mad)
}

/// The single MAD that answers `request` with a record, or with the status of a failure.
///
/// # Errors
/// If `request` is not one that gets a response.
pub fn respond<R: SaAttribute>(
    request: &SaHeader,
    answer: Result<&R, Status>,
) -> Result<[u8; MAD_SIZE], BuildError> {
    let mut mad = empty_response(request, answer.err().unwrap_or(Status::OK))?;
    if let Ok(record) = answer {
        put_record(&mut mad, record);
    }
    Ok(mad)
}

/// Writes the table that answers `request` into `buffer`, and returns the part used.
///
/// The table is one header and all the records, which is the form that Linux splits into segments.
/// If it is at most 256 bytes long, it is also a MAD that can be padded with zeros and sent as it is.
///
/// # Errors
/// If `request` is not one that gets a response, or `buffer` is too short.
pub fn respond_with_table<'b, 'r, R: SaAttribute>(
    request: &SaHeader,
    records: impl IntoIterator<Item = &'r R>,
    buffer: &'b mut [u8],
) -> Result<&'b [u8], BuildError> {
    let mut response = empty_response(request, Status::OK)?;
    let (head, mut rest) = buffer.split_first_chunk_mut().ok_or(BuildError::NoRoom)?;
    let stride = usize::from(R::ATTRIBUTE_OFFSET) * 8;
    let mut length = 0usize;
    for record in records {
        let (slot, after) = rest
            .split_at_mut_checked(stride)
            .ok_or(BuildError::NoRoom)?;
        slot.fill(0);
        copy(slot, record.as_bytes());
        rest = after;
        length = length.saturating_add(stride);
    }
    let header = SaHeader::of_mut(&mut response);
    header.set_attribute_id(R::ID);
    header.set_attribute_offset(R::ATTRIBUTE_OFFSET);
    header.mark_whole_message(u32::try_from(length).map_err(|_| BuildError::NoRoom)?);
    *head = *header.as_bytes();
    buffer
        .get(..length.saturating_add(SaHeader::SIZE))
        .ok_or(BuildError::NoRoom)
}

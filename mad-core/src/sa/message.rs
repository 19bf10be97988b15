//! Reading what the SA and its clients send.

use core::{iter::FusedIterator, marker::PhantomData};

use super::{Attribute, CLASS_VERSION, SaAttribute, SaHeader, attribute::record_size};
use crate::{
    decode::{DecodeError, common_header},
    mad::{MAD_SIZE, Method, MgmtClass, RmppStatus, RmppType},
    rmpp,
};

/// A request to the SA or a response: one MAD, or the segments of a transfer put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    header: &'a SaHeader,
    records: Slots<'a>,
}

/// What the bytes of an SA MAD turn out to be.
pub(crate) enum Parsed<'a> {
    Whole(Message<'a>),
    /// A segment of a longer message, an ACK, a STOP or an ABORT.
    Piece(&'a SaHeader, &'a [u8]),
}

impl<'a> Message<'a> {
    /// Checks the headers, and that the data divides into whole records.
    ///
    /// # Errors
    /// If the bytes are not a whole, well-formed message of the SA's class. A response with a failing
    /// status is well formed, and has no records.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        match Self::parse_any(bytes)? {
            Parsed::Whole(message) => Ok(message),
            Parsed::Piece(..) => Err(DecodeError::NotReassembled),
        }
    }

    pub(crate) fn parse_any(bytes: &'a [u8]) -> Result<Parsed<'a>, DecodeError> {
        let class = common_header(bytes)?.mgmt_class();
        if class != MgmtClass::SUBN_ADM {
            return Err(DecodeError::Class(class));
        }
        let (header, mut data) = bytes
            .split_first_chunk()
            .ok_or(DecodeError::too_short(bytes, SaHeader::SIZE))?;
        let header = SaHeader::view(header);
        if header.class_version() != CLASS_VERSION {
            return Err(DecodeError::ClassVersion(header.class_version()));
        }
        let flags = header.rmpp_flags();
        // A single MAD is padded to its full size; any other length was set by whoever reassembled it.
        let is_one_mad = bytes.len() == MAD_SIZE;
        // OpenSM sets only the Active flag, and expects the kernel to fill in the rest of the RMPP
        // header. Under ibsim and in debug logs no kernel has done so.
        let is_unsegmented = (
            header.rmpp_version(),
            header.rmpp_type().bits(),
            header.data1(),
        ) == (0, 0, 0);
        if flags.active() && !is_unsegmented {
            rmpp::check_header(header).map_err(DecodeError::Rmpp)?;
            let is_whole = flags.first() && flags.last();
            let is_numbered = header.data1() != 0;
            if header.rmpp_type() != RmppType::DATA || (is_one_mad && is_numbered && !is_whole) {
                return Ok(Parsed::Piece(header, data));
            }
            if is_whole && is_one_mad {
                data = rmpp::counted_data(header, data)
                    .ok_or(DecodeError::Rmpp(RmppStatus::BAD_LENGTH))?;
            }
        } else if !flags.active() && bytes.len() > MAD_SIZE {
            return Err(DecodeError::TooLong {
                length: bytes.len(),
            });
        }
        let records = Slots::of(header, data, flags.active() || !is_one_mad)?;
        Ok(Parsed::Whole(Self { header, records }))
    }

    /// The headers.
    pub fn header(&self) -> &'a SaHeader {
        self.header
    }

    /// The bytes of the records, with their padding.
    pub fn data(&self) -> &'a [u8] {
        self.records.data
    }

    /// Each record, whatever its type: the one of a request or a single response, or those of a table.
    pub fn records(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let id = self.header.attribute_id();
        let mut slots = self.records;
        core::iter::from_fn(move || Attribute::decode(id, slots.next()?))
    }

    /// The records, which must be of type `R`.
    ///
    /// # Errors
    /// If the message is a response that reports a failure, is about another attribute, or has
    /// records that are shorter than an `R`.
    pub fn table<R: SaAttribute>(&self) -> Result<Table<'a, R>, DecodeError> {
        if is_failure(self.header) {
            return Err(DecodeError::Status(self.header.status()));
        }
        if self.header.attribute_id() != R::ID {
            return Err(DecodeError::Attribute(self.header.attribute_id()));
        }
        // Parsing checked the size only if `R` is one of this crate's own records.
        self.records.check_size(size_of::<R>())?;
        Ok(Table {
            slots: self.records,
            record: PhantomData,
        })
    }
}

fn is_failure(header: &SaHeader) -> bool {
    header.r() && !header.status().is_ok()
}

/// Data that is known to divide into records `stride` bytes apart. The last may lack its padding.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Slots<'a> {
    data: &'a [u8],
    stride: usize,
}

impl<'a> Slots<'a> {
    const EMPTY: Self = Self {
        data: &[],
        stride: 0,
    };

    /// Without `is_counted`, the data may end in padding that is no record.
    fn of(header: &SaHeader, data: &'a [u8], is_counted: bool) -> Result<Self, DecodeError> {
        let is_table = match (header.method(), header.r()) {
            (Method::GET_TABLE | Method::GET_TRACE_TABLE | Method::GET_MULTI, response) => response,
            (Method::GET | Method::REPORT | Method::DELETE, _) | (Method::SET, false) => false,
            (method, response) => return Err(DecodeError::Method { method, response }),
        };
        if is_failure(header) {
            return Ok(Self::EMPTY);
        }
        let size = record_size(header.attribute_id()).unwrap_or(0);
        if !is_table {
            // Clients commonly leave AttributeOffset 0 in a request.
            return match data.len() < size {
                true => Err(DecodeError::PartialRecord {
                    length: data.len(),
                    size,
                }),
                false => Ok(Self {
                    data,
                    stride: data.len(),
                }),
            };
        }
        let stride = usize::from(header.attribute_offset()) * 8;
        let Some(tail) = data.len().checked_rem(stride) else {
            // OpenSM sends AttributeOffset 0 with an empty table.
            let is_empty = data.iter().all(|&byte| byte == 0);
            return if is_empty {
                Ok(Self::EMPTY)
            } else {
                Err(DecodeError::Stride { stride, size })
            };
        };
        if stride < size {
            return Err(DecodeError::Stride { stride, size });
        }
        if !is_counted {
            return Ok(Self {
                data: data.get(..stride).unwrap_or(data),
                stride,
            });
        }
        if tail != 0 && tail < size {
            return Err(DecodeError::PartialRecord { length: tail, size });
        }
        Ok(Self { data, stride })
    }

    /// Checks that each slot, the last included, holds a record of `size` bytes.
    fn check_size(&self, size: usize) -> Result<(), DecodeError> {
        match (self.stride, self.data.len().checked_rem(self.stride)) {
            (stride, Some(_)) if stride < size => Err(DecodeError::Stride { stride, size }),
            (_, Some(length @ 1..)) if length < size => {
                Err(DecodeError::PartialRecord { length, size })
            }
            _ => Ok(()),
        }
    }

    fn next(&mut self) -> Option<&'a [u8]> {
        let (slot, rest) = self
            .data
            .split_at_checked(self.stride)
            .unwrap_or((self.data, &[]));
        self.data = rest;
        (!slot.is_empty()).then_some(slot)
    }

    fn len(&self) -> usize {
        let before_last = self
            .data
            .len()
            .checked_sub(1)
            .and_then(|last| last.checked_div(self.stride));
        before_last.map_or(0, |count| count.saturating_add(1))
    }
}

// Records may hold keys, so their bytes are not shown.
impl core::fmt::Debug for Slots<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "<{} records>", self.len())
    }
}

/// An iterator over the records of a response, AttributeOffset apart.
///
/// ```
/// use mad_core::sa::{self, LinkRecord, Query, SaHeader, Table};
///
/// # let mut link = LinkRecord::new();
/// # link.set_to_port(7);
/// # let request = Query::<LinkRecord>::new().get_table(1);
/// # let mut buffer = [0; 512];
/// # let response = sa::respond_with_table(SaHeader::of(&request), &[link; 30], &mut buffer)?;
/// let links = Table::<LinkRecord>::parse(response)?;
/// assert_eq!(links.len(), 30);
/// for link in links {
///     assert_eq!(link.to_port(), 7);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table<'a, R> {
    slots: Slots<'a>,
    record: PhantomData<&'a R>,
}

impl<'a, R: SaAttribute> Table<'a, R> {
    /// Reads a whole response: [`Message::parse`], then [`Message::table`].
    ///
    /// # Errors
    /// As for those two.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        Message::parse(bytes)?.table()
    }
}

impl<'a, R: SaAttribute> Iterator for Table<'a, R> {
    type Item = &'a R;

    fn next(&mut self) -> Option<&'a R> {
        R::ref_from_prefix(self.slots.next()?)
            .ok()
            .map(|(record, _)| record)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.slots.len(), Some(self.slots.len()))
    }
}

impl<R: SaAttribute> ExactSizeIterator for Table<'_, R> {
    fn len(&self) -> usize {
        self.slots.len()
    }
}

impl<R: SaAttribute> FusedIterator for Table<'_, R> {}

//! One entry point for any MAD.

use core::fmt;

use crate::{
    exchange::Carriage,
    layout::{Heading, Layout},
    mad::{
        AttributeId, BASE_VERSION, MAD_SIZE, MadHeader, Method, MgmtClass, RmppHeader, RmppStatus,
    },
    perf::{self, PmHeader},
    sa::{self, Parsed, SaHeader},
    smp::{self, SmpDirectedRoute, SmpLidRouted},
    types::{Status, StatusCode},
};

/// A MAD, borrowed from the bytes that [`decode`] was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mad<'a> {
    /// An SMP routed by LID, and its attribute.
    LidRouted(&'a SmpLidRouted, smp::Attribute<'a>),
    /// A directed-route SMP, and its attribute.
    DirectedRoute(&'a SmpDirectedRoute, smp::Attribute<'a>),
    /// A whole request to the SA, or a whole response.
    Sa(sa::Message<'a>),
    /// One packet of the SA's multi-packet protocol, and its data: see [`rmpp`](crate::rmpp).
    SaSegment(&'a SaHeader, Payload<'a>),
    /// A MAD of performance management, and its attribute.
    Perf(&'a PmHeader, perf::Attribute<'a>),
    /// A MAD of another class, and what follows its common header.
    Other(&'a MadHeader, Payload<'a>),
}

/// Bytes that were not decoded. They may hold a key, so `Debug` gives only their number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Payload<'a>(pub &'a [u8]);

impl fmt::Debug for Payload<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} bytes>", self.0.len())
    }
}

/// Decodes a request, a response or a trap, without copying it.
///
/// An SMP, or a MAD of performance management, is exactly 256 bytes.
/// A message of the SA may have any length from its headers up, as a
/// kernel or an [`rmpp::Receiver`](crate::rmpp::Receiver) delivers it.
///
/// # Errors
/// If the bytes are not a well-formed MAD. A response that reports a failure is well formed, and
/// holds no attribute. An unknown class or attribute is no error either.
pub fn decode(bytes: &[u8]) -> Result<Mad<'_>, DecodeError> {
    let header = common_header(bytes)?;
    match header.mgmt_class() {
        MgmtClass::SUBN_LID_ROUTED => {
            let smp = SmpLidRouted::view(whole_smp(header, bytes)?);
            Ok(Mad::LidRouted(smp, smp.attribute()))
        }
        MgmtClass::SUBN_DIRECTED_ROUTE => {
            let smp = SmpDirectedRoute::view(whole_smp(header, bytes)?);
            Ok(Mad::DirectedRoute(smp, smp.attribute()))
        }
        MgmtClass::SUBN_ADM => Ok(match sa::Message::parse_any(bytes)? {
            Parsed::Whole(message) => Mad::Sa(message),
            Parsed::Piece(header, data) => Mad::SaSegment(header, Payload(data)),
        }),
        MgmtClass::PERF => {
            let mad = PmHeader::view(whole_mad(header, bytes, perf::CLASS_VERSION)?);
            match (header.method(), header.r()) {
                (Method::GET, _) | (Method::SET, false) => Ok(Mad::Perf(mad, mad.attribute())),
                (method, response) => Err(DecodeError::Method { method, response }),
            }
        }
        _ => Ok(Mad::Other(
            header,
            Payload(bytes.get(MadHeader::SIZE..).unwrap_or(&[])),
        )),
    }
}

/// The one `A` that a MAD holds, in any class, and for layouts of your own too.
///
/// ```
/// use mad_core::sa::{self, NodeRecord, Query, SaHeader, SaStatus};
/// use mad_core::{DecodeError, decode_as};
///
/// let request = Query::<NodeRecord>::new().get(1);
/// let refusal = sa::respond::<NodeRecord>(SaHeader::of(&request), Err(SaStatus::NO_RECORDS.into()))?;
/// assert_eq!(decode_as::<NodeRecord>(&refusal), Err(DecodeError::Status(SaStatus::NO_RECORDS.into())));
/// # Ok::<(), mad_core::mad::BuildError>(())
/// ```
///
/// # Errors
/// If the MAD is a refusal, is about another attribute, ends before the attribute does, or is one
/// packet of a transfer. A table may have any number of records, so it is for [`sa::Table`].
#[inline]
pub fn decode_as<A: Layout>(bytes: &[u8]) -> Result<&A, DecodeError> {
    let heading = const {
        A::INFO
            .heading()
            .expect("no MAD holds this layout as its attribute")
    };
    let data = attribute_data(bytes, &heading, size_of::<A>())?;
    A::ref_from_bytes(data).map_err(|_| DecodeError::too_short(bytes, MAD_SIZE))
}

/// The `size` bytes of the attribute that `heading` describes.
pub(crate) fn attribute_data<'a>(
    bytes: &'a [u8],
    heading: &Heading,
    size: usize,
) -> Result<&'a [u8], DecodeError> {
    let header = common_header(bytes)?;
    let (class, method) = (header.mgmt_class(), header.method());
    let start = usize::from(Carriage::of(class).data_offset);
    let end = start.saturating_add(size);
    if header.is_refusal() {
        return Err(DecodeError::Status(header.status()));
    }
    heading.check(bytes)?;
    if class == MgmtClass::SUBN_ADM
        && header.r()
        && method != Method::GET
        && method.only_reads(class)
    {
        return Err(DecodeError::Table);
    }
    if let Some(rmpp) = bytes.first_chunk().map(RmppHeader::view)
        && class.has_rmpp()
        && !rmpp.is_whole()
    {
        return Err(DecodeError::NotReassembled);
    }
    bytes
        .get(start..end)
        .ok_or(DecodeError::too_short(bytes, end))
}

pub(crate) fn common_header(bytes: &[u8]) -> Result<&MadHeader, DecodeError> {
    let header = bytes
        .first_chunk()
        .ok_or(DecodeError::too_short(bytes, MadHeader::SIZE))?;
    let header = MadHeader::view(header);
    check_answerable(header)?;
    match header.base_version() {
        BASE_VERSION => Ok(header),
        other => Err(DecodeError::BaseVersion(other)),
    }
}

/// Finds the faults for which a request is dropped. They are looked for first, since an agent that
/// heard only of a bad version would answer it.
#[inline(always)]
fn check_answerable(header: &MadHeader) -> Result<(), DecodeError> {
    let (class, method, response) = (header.mgmt_class(), header.method(), header.r());
    let [pointer, count] = header.class_specific().to_be_bytes();
    if class == MgmtClass::SUBN_DIRECTED_ROUTE
        && (usize::from(count) > smp::MAX_HOPS || pointer > count + 1)
    {
        return Err(DecodeError::Hops { count, pointer });
    }
    if method != Method::SEND {
        return Ok(());
    }
    // With good versions a Send is refused later, unless it is a mere segment of the SA's.
    let class_version = match class {
        MgmtClass::SUBN_LID_ROUTED | MgmtClass::SUBN_DIRECTED_ROUTE => smp::CLASS_VERSION,
        MgmtClass::SUBN_ADM => sa::CLASS_VERSION,
        MgmtClass::PERF => perf::CLASS_VERSION,
        _ => return Ok(()),
    };
    if (header.base_version(), header.class_version()) != (BASE_VERSION, class_version) {
        return Err(DecodeError::Method { method, response });
    }
    Ok(())
}

/// A MAD of a class that has no transfers of several packets.
#[inline(always)]
fn whole_mad<'a>(
    header: &MadHeader,
    bytes: &'a [u8],
    class_version: u8,
) -> Result<&'a [u8; MAD_SIZE], DecodeError> {
    let mad = bytes
        .first_chunk()
        .ok_or(DecodeError::too_short(bytes, MAD_SIZE))?;
    if bytes.len() > MAD_SIZE {
        return Err(DecodeError::TooLong {
            length: bytes.len(),
        });
    }
    if header.class_version() != class_version {
        return Err(DecodeError::ClassVersion(header.class_version()));
    }
    Ok(mad)
}

fn whole_smp<'a>(header: &MadHeader, bytes: &'a [u8]) -> Result<&'a [u8; MAD_SIZE], DecodeError> {
    let smp = whole_mad(header, bytes, smp::CLASS_VERSION)?;
    match (header.method(), header.r()) {
        (Method::GET, _) | (Method::SET | Method::TRAP | Method::TRAP_REPRESS, false) => Ok(smp),
        (method, response) => Err(DecodeError::Method { method, response }),
    }
}

/// Why bytes are not the MAD that they should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end early.
    TooShort {
        /// How many there are.
        length: usize,
        /// How many the header, or the MAD, takes.
        needed: usize,
    },
    /// There are more than 256 bytes, and they are not a multi-packet transfer.
    TooLong {
        /// How many there are.
        length: usize,
    },
    /// The MAD format is not InfiniBand's.
    BaseVersion(u8),
    /// The version is not the one known for the class.
    ClassVersion(u8),
    /// The class has no such method.
    Method {
        /// The method.
        method: Method,
        /// The R bit.
        response: bool,
    },
    /// A directed route is longer than 63 hops, or the packet is beyond its end.
    Hops {
        /// HopCount.
        count: u8,
        /// HopPointer.
        pointer: u8,
    },
    /// The RMPP header is invalid, for the reason that an ABORT would give.
    Rmpp(RmppStatus),
    /// A table's records would overlap.
    Stride {
        /// AttributeOffset, in bytes.
        stride: usize,
        /// The size of a record; 0 if unknown.
        size: usize,
    },
    /// The data ends inside a record: the message was cut short.
    PartialRecord {
        /// The bytes of that record that are there.
        length: usize,
        /// The size of a record.
        size: usize,
    },
    /// A whole message was expected, and this is one packet of a transfer.
    NotReassembled,
    /// One record was expected, and this is a table of any number.
    Table,
    /// Another class was expected than this one.
    Class(MgmtClass),
    /// Another attribute was expected than this one.
    Attribute(AttributeId),
    /// An attribute was expected, and the response reports this failure.
    Status(Status),
    /// This AttributeModifier has a bit set that means nothing to the attribute.
    Modifier(u32),
}

impl DecodeError {
    pub(crate) const fn too_short(bytes: &[u8], needed: usize) -> Self {
        Self::TooShort {
            length: bytes.len(),
            needed,
        }
    }

    /// The status with which an agent answers a request that has this fault. `None`: drop it.
    ///
    /// A response or a trap can have a bad version too: [`MadHeader::respond`] refuses to answer those.
    pub const fn status(&self) -> Option<Status> {
        Some(Status::from_code(match self {
            Self::BaseVersion(_) | Self::ClassVersion(_) => StatusCode::BAD_VERSION,
            Self::Method {
                method,
                response: false,
            } if method.gets_response() => StatusCode::METHOD_UNSUPPORTED,
            Self::Modifier(_) => StatusCode::INVALID_VALUE,
            Self::Attribute(_) => StatusCode::ATTRIBUTE_UNSUPPORTED,
            _ => return None,
        }))
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooShort { length, needed } => {
                write!(f, "{length} bytes where {needed} are needed")
            }
            Self::TooLong { length } => write!(f, "{length} bytes where a MAD has {MAD_SIZE}"),
            Self::BaseVersion(version) => write!(f, "unsupported base version {version}"),
            Self::ClassVersion(version) => write!(f, "unsupported class version {version}"),
            Self::Method { method, response } => {
                write!(
                    f,
                    "the class has no method {:#04x}",
                    method.bits() | u8::from(response) << 7
                )
            }
            Self::Hops { count, pointer } => {
                write!(
                    f,
                    "invalid directed route: hop count {count}, hop pointer {pointer}"
                )
            }
            Self::Rmpp(reason) => write!(f, "invalid RMPP header: {reason:?}"),
            Self::Stride { stride, size } => {
                write!(f, "records of {size} bytes cannot be {stride} bytes apart")
            }
            Self::PartialRecord { length, size } => {
                write!(f, "the data ends {length} bytes into a record of {size}")
            }
            Self::NotReassembled => f.write_str("one packet of a transfer, not a whole message"),
            Self::Table => f.write_str("a table, not a single record"),
            Self::Class(class) => write!(f, "unexpected management class {:#04x}", class.bits()),
            Self::Attribute(id) => write!(f, "unexpected attribute {:#06x}", id.0),
            Self::Status(status) => {
                write!(f, "the response has status {:#06x}", status.into_bits())
            }
            Self::Modifier(bits) => write!(f, "invalid attribute modifier {bits:#x}"),
        }
    }
}

impl core::error::Error for DecodeError {}

//! The codes in a MAD's header.

#![allow(clippy::result_unit_err, reason = "bitfield-struct makes such setters")]

use crate::{flags, open_enum};

open_enum! {
    /// The management class, which says what follows the common header.
    pub struct MgmtClass: 8 {
        /// Subnet management, routed by LID.
        SUBN_LID_ROUTED = 0x01 "SubnLID",
        /// Subnet administration.
        SUBN_ADM = 0x03 "SubnAdm",
        /// Performance management.
        PERF = 0x04 "Perf",
        /// Baseboard management.
        BASEBOARD = 0x05 "BM",
        /// Device management.
        DEVICE = 0x06 "DevMgt",
        /// Communication management.
        COMMUNICATION = 0x07 "ComMgt",
        /// Subnet management, by directed route.
        SUBN_DIRECTED_ROUTE = 0x81 "SubnDirectedRoute",
    }

    /// What a MAD asks for. A response has its request's method with the R bit set, but see [`Method::response`].
    pub struct Method: 7 {
        /// Read an attribute.
        GET = 0x01 "Get",
        /// Write an attribute.
        SET = 0x02 "Set",
        /// A message that gets no response.
        SEND = 0x03 "Send",
        /// A notice from an agent to its manager.
        TRAP = 0x05 "Trap",
        /// A notice forwarded to a subscriber.
        REPORT = 0x06 "Report",
        /// Tells an agent to stop repeating a trap.
        TRAP_REPRESS = 0x07 "TrapRepress",
        /// Read every SA record that matches.
        GET_TABLE = 0x12 "GetTable",
        /// Read the nodes along a path.
        GET_TRACE_TABLE = 0x13 "GetTraceTable",
        /// Read the paths between several ports.
        GET_MULTI = 0x14 "GetMulti",
        /// Remove an SA record.
        DELETE = 0x15 "Delete",
    }

    /// The kind of a packet in a multi-packet transfer.
    pub struct RmppType: 8 {
        /// A segment of the message.
        DATA = 1 "DATA",
        /// Acknowledges segments and opens the window.
        ACK = 2 "ACK",
        /// The receiver cannot take any more.
        STOP = 3 "STOP",
        /// Either end gives up after an error.
        ABORT = 4 "ABORT",
    }

    /// Why a multi-packet transfer was stopped or aborted.
    pub struct RmppStatus: 8 {
        /// No error.
        NORMAL = 0 "Normal",
        /// The receiver has no room.
        RESOURCES_EXHAUSTED = 1 "ResourcesExhausted",
        /// The transfer took too long.
        TOTAL_TIME_TOO_LONG = 118 "TotalTimeTooLong",
        /// The Last flag and PayloadLength disagree.
        BAD_LENGTH = 119 "BadLength",
        /// The First flag and the segment number disagree.
        BAD_SEGMENT_NUMBER = 120 "BadSegmentNumber",
        /// The RMPPType is unknown.
        BAD_TYPE = 121 "BadType",
        /// An ACK's window ends before the segment it acknowledges.
        WINDOW_TOO_SMALL = 122 "WindowTooSmall",
        /// An ACK names a segment that was not sent.
        SEGMENT_TOO_BIG = 123 "SegmentTooBig",
        /// The status does not suit the type.
        ILLEGAL_STATUS = 124 "IllegalStatus",
        /// The RMPPVersion is not 1.
        UNSUPPORTED_VERSION = 125 "UnsupportedVersion",
        /// The sender gave up resending.
        TOO_MANY_RETRIES = 126 "TooManyRetries",
        /// Any other error.
        UNSPECIFIED = 127 "Unspecified",
    }
}

impl MgmtClass {
    /// Whether it is one of the two classes of subnet management.
    #[inline]
    pub const fn is_smp(self) -> bool {
        matches!(self, Self::SUBN_LID_ROUTED | Self::SUBN_DIRECTED_ROUTE)
    }

    /// Whether it is a vendor's class: 0x09 to 0x0F, or one that [has an OUI](Self::has_oui).
    #[inline]
    pub const fn is_vendor(self) -> bool {
        matches!(self.0, 0x09..=0x0f) || self.has_oui()
    }

    /// Whether its MADs have an RMPP header: those of the SA, of device management and administration,
    /// of boot information, and of the classes that [have an OUI](Self::has_oui).
    #[inline]
    pub const fn has_rmpp(self) -> bool {
        matches!(self.0, 0x03 | 0x06 | 0x10 | 0x12) || self.has_oui()
    }

    /// Whether it is one of the classes 0x30 to 0x4F, which vendors share, and whose header names the vendor.
    #[inline]
    pub const fn has_oui(self) -> bool {
        matches!(self.0, 0x30..=0x4f)
    }
}

impl Method {
    /// Whether a request with this method is answered. Send, Trap and TrapRepress are not.
    #[inline]
    pub const fn gets_response(self) -> bool {
        !matches!(self, Self::SEND | Self::TRAP | Self::TRAP_REPRESS)
    }

    /// The method of the response to this request in `class`, if it gets one: Get for a Set, GetTable
    /// for the SA's GetTraceTable, and otherwise the same. Each class has its own methods from 0x10 up.
    #[inline]
    pub const fn response(self, class: MgmtClass) -> Option<Self> {
        match (self, class) {
            (Self::SET, _) => Some(Self::GET),
            (Self::GET_TRACE_TABLE, MgmtClass::SUBN_ADM) => Some(Self::GET_TABLE),
            _ if self.gets_response() => Some(self),
            _ => None,
        }
    }

    /// Whether a request with this method in `class` changes nothing, and so may be sent again.
    #[inline]
    pub const fn only_reads(self, class: MgmtClass) -> bool {
        matches!(
            (self, class),
            (Self::GET, _)
                | (
                    Self::GET_TABLE | Self::GET_TRACE_TABLE | Self::GET_MULTI,
                    MgmtClass::SUBN_ADM
                )
        )
    }
}

flags! {
    /// The flags of a multi-packet transfer: three bits.
    pub struct RmppFlags(u8): 3 {
        /// The packet is part of a transfer. If clear, the other RMPP fields mean nothing.
        active "Active",
        /// The first segment.
        first "First",
        /// The last segment.
        last "Last",
        _ 5,
    }
}

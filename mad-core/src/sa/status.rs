//! The SA's own status codes.

use crate::types::{Status, open_enum};

open_enum! {
    /// The SA's code in the top byte of a [`Status`].
    pub struct SaStatus: 8 {
        /// No error of the SA's own.
        OK = 0 "Ok",
        /// The SA is out of resources.
        NO_RESOURCES = 1 "NoResources",
        /// The request makes no sense.
        REQUEST_INVALID = 2 "RequestInvalid",
        /// No record matches a Get. An empty GetTable succeeds.
        NO_RECORDS = 3 "NoRecords",
        /// Several records match a Get.
        TOO_MANY_RECORDS = 4 "TooManyRecords",
        /// A GID is not valid.
        INVALID_GID = 5 "InvalidGid",
        /// The component mask lacks a field that the SA needs.
        INSUFFICIENT_COMPONENTS = 6 "InsufficientComponents",
        /// The requester may not do this.
        REQUEST_DENIED = 7 "RequestDenied",
        /// The SA suggests another priority.
        PRIORITY_SUGGESTED = 8 "PrioritySuggested",
    }
}

impl From<Status> for SaStatus {
    #[inline]
    fn from(status: Status) -> Self {
        Self::from_bits(status.class_specific())
    }
}

impl From<SaStatus> for Status {
    #[inline]
    fn from(status: SaStatus) -> Self {
        Self::from_bits(u16::from(status.bits()) << 8)
    }
}

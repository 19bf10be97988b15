//! The header of the SA's MADs.

use crate::{
    mad::{AttributeId, Method, MgmtClass, RmppFlags, RmppStatus, RmppType, rmpp_layout},
    types::{Key, Status, Uint},
};

rmpp_layout! {
    /// The common, RMPP and SA headers. Records follow it.
    pub struct SaHeader("SAHeader", 56) {
        /// The key that makes a requester trusted; 0 for an ordinary query.
        288 64 "SM_Key" SM_KEY sm_key set_sm_key: Key;
        /// The distance from one record to the next, in units of 8 bytes.
        352 16 "AttributeOffset" ATTRIBUTE_OFFSET attribute_offset set_attribute_offset: u16;
        368 16 "Reserved";
        /// The fields of the record that a query matches, a bit each.
        384 64 "ComponentMask" COMPONENT_MASK component_mask set_component_mask: u64;
    }
}

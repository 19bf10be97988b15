//! The header of the SA's MADs.

use crate::{
    layout::prefix_views,
    mad::{
        AttributeId, MAD_SIZE, Method, MgmtClass, RmppFlags, RmppHeader, RmppStatus, RmppType,
        rmpp_layout,
    },
    rmpp,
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

impl SaHeader {
    /// The bytes of this header that each segment repeats, and that RMPP counts as payload.
    pub(crate) const IN_PAYLOAD: usize = Self::SIZE - RmppHeader::SIZE;

    prefix_views! {
        /// Views the headers at the start of a MAD.
        pub SaHeader, MAD_SIZE
    }

    /// Marks the message as a whole RMPP transfer with `length` bytes of records.
    #[inline]
    pub(crate) fn mark_whole_message(&mut self, length: u32) {
        self.set_rmpp_version(rmpp::VERSION);
        self.set_rmpp_type(RmppType::DATA);
        self.set_r_resp_time(rmpp::NO_RESPONSE_TIME);
        self.set_rmpp_flags(
            RmppFlags::new()
                .with_active(true)
                .with_first(true)
                .with_last(true),
        );
        self.set_rmpp_status(RmppStatus::NORMAL);
        self.set_data1(1);
        self.set_data2(length.saturating_add(Self::IN_PAYLOAD as u32));
    }
}

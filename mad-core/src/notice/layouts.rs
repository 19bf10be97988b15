//! A notice, as an agent sends it and as the SA forwards it.

use crate::{
    layout::layout,
    sa, smp,
    types::{Gid, Lid, NoticeType, Uint},
};

layout! {
    /// An event that an agent reports to its manager, in a trap.
    pub struct Notice("Notice", 64): smp(smp::id::NOTICE, ()) {
        /// The specification defines the notice, not a vendor.
        0 1 "IsGeneric" IS_GENERIC is_generic set_is_generic: bool;
        /// Its severity or kind.
        1 7 "Type" TYPE r#type set_type: NoticeType;
        /// The issuer: 1 adapter, 2 switch, 3 router, 4 class manager. In a vendor's notice, the
        /// VendorID.
        8 24 "ProducerType" PRODUCER_TYPE producer_type set_producer_type: Uint<24>;
        /// Which event it is. In a vendor's notice, the DeviceID.
        32 16 "TrapNumber" TRAP_NUMBER trap_number set_trap_number: u16;
        /// The issuer's LID.
        48 16 "IssuerLID" ISSUER_LID issuer_lid set_issuer_lid: Lid;
        /// Alternates from one notice of a queue to the next.
        64 1 "NoticeToggle" NOTICE_TOGGLE notice_toggle set_notice_toggle: bool;
        /// The number of notices in the queue.
        65 15 "NoticeCount" NOTICE_COUNT notice_count set_notice_count: Uint<15>;
        /// The details, which [`trap`](Self::trap) decodes.
        80 8[54] "DataDetails" DATA_DETAILS
            data_details set_data_details data_details_mut: [u8; 54] as Payload;
    }
}

layout! {
    /// A notice as the SA forwards it to subscribers, with the issuer's GID.
    ///
    /// **Single source:** only one implementation describes this layout, so nothing confirms it.
    pub struct NoticeSa("Notice_SA", 80): sa(sa::id::NOTICE) {
        /// The specification defines the notice, not a vendor.
        0 1 "IsGeneric" IS_GENERIC is_generic set_is_generic: bool;
        /// Its severity or kind: one of the codes of [`NoticeType`].
        1 7 "Type" TYPE r#type set_type: Uint<7> as Hex;
        /// The issuer: 1 adapter, 2 switch, 3 router, 4 class manager. In a vendor's notice, the
        /// VendorID.
        8 24 "ProducerType" PRODUCER_TYPE producer_type set_producer_type: Uint<24> as Hex;
        /// Which event it is. In a vendor's notice, the DeviceID.
        32 16 "TrapNumber" TRAP_NUMBER trap_number set_trap_number: u16;
        /// The issuer's LID.
        48 16 "IssuerLID" ISSUER_LID issuer_lid set_issuer_lid: Lid;
        /// Alternates from one notice of a queue to the next.
        64 1 "NoticeToggle" NOTICE_TOGGLE notice_toggle set_notice_toggle: bool;
        /// The number of notices in the queue.
        65 15 "NoticeCount" NOTICE_COUNT notice_count set_notice_count: Uint<15>;
        /// The details, which [`trap`](Self::trap) decodes.
        80 8[54] "DataDetails" DATA_DETAILS
            data_details set_data_details data_details_mut: [u8; 54] as Payload;
        /// The issuer's GID. It is the only field that rests on a single source.
        512 128 "IssuerGID" ISSUER_GID issuer_gid set_issuer_gid: Gid;
    }
}

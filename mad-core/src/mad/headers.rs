//! The headers that every MAD starts with.

use super::{AttributeId, Method, MgmtClass, RmppFlags, RmppStatus, RmppType};
use crate::types::{Status, Uint};

/// Declares a layout that starts with the common header. Rows in brackets replace its bits 32 to 63.
macro_rules! mad_layout {
    ($(#[$meta:meta])* pub struct $layout:ident $title:tt { $($rows:tt)* }) => {
        $crate::mad::mad_layout! {
            $(#[$meta])*
            pub struct $layout $title [
                /// The outcome, in a response.
                32 16 "Status" STATUS status set_status: Status;
                /// For the class to define.
                48 16 "ClassSpecific" CLASS_SPECIFIC class_specific set_class_specific: u16 as Hex;
            ] { $($rows)* }
        }
    };
    ($(#[$meta:meta])* pub struct $layout:ident $title:tt [ $($status:tt)* ] { $($rows:tt)* }) => {
        $crate::layout::layout! {
            $(#[$meta])*
            pub struct $layout $title {
                /// The MAD format: [`BASE_VERSION`](crate::mad::BASE_VERSION).
                0 8 "BaseVersion" BASE_VERSION base_version set_base_version: u8;
                /// The management class.
                8 8 "MgmtClass" MGMT_CLASS mgmt_class set_mgmt_class: MgmtClass;
                /// The version of the class.
                16 8 "ClassVersion" CLASS_VERSION class_version set_class_version: u8;
                /// Set in a response.
                24 1 "R" R r set_r: bool;
                /// What is asked for, or answered.
                25 7 "Method" METHOD method set_method: Method;
                $($status)*
                /// Pairs a response with its request. Linux overwrites the top half.
                64 64 "TransactionID" TRANSACTION_ID transaction_id set_transaction_id: u64;
                /// The attribute in the data.
                128 16 "AttributeID" ATTRIBUTE_ID attribute_id set_attribute_id: AttributeId;
                /// Send 0. Only NVIDIA's OpenSM names this field.
                144 16 "AdditionalStatus" ADDITIONAL_STATUS
                    additional_status set_additional_status: u16 as Hex;
                /// Which instance of the attribute is meant, such as a port or a block.
                160 32 "AttributeModifier" ATTRIBUTE_MODIFIER
                    attribute_modifier set_attribute_modifier: u32 as Hex;
                $($rows)*
            }
        }
    };
}

/// Declares a layout that starts with the common header and the RMPP header.
macro_rules! rmpp_layout {
    ($(#[$meta:meta])* pub struct $layout:ident $title:tt { $($rows:tt)* }) => {
        $crate::mad::mad_layout! {
            $(#[$meta])*
            pub struct $layout $title {
                /// The version of the protocol: 1, or 0 where it is not in use.
                192 8 "RMPPVersion" RMPP_VERSION rmpp_version set_rmpp_version: u8;
                /// The kind of packet.
                200 8 "RMPPType" RMPP_TYPE rmpp_type set_rmpp_type: RmppType;
                /// The sender's response time: 4.096 µs times two to this power, or 31 for none given.
                208 5 "RRespTime" R_RESP_TIME r_resp_time set_r_resp_time: Uint<5>;
                /// Active, First and Last.
                213 3 "RMPPFlags" RMPP_FLAGS rmpp_flags set_rmpp_flags: RmppFlags;
                /// The reason for a STOP or an ABORT.
                216 8 "RMPPStatus" RMPP_STATUS rmpp_status set_rmpp_status: RmppStatus;
                /// The segment number, from 1, in DATA and ACK.
                224 32 "Data1" DATA1 data1 set_data1: u32;
                /// PayloadLength in DATA, and NewWindowLast in ACK.
                256 32 "Data2" DATA2 data2 set_data2: u32;
                $($rows)*
            }
        }
    };
}

pub(crate) use {mad_layout, rmpp_layout};

mad_layout! {
    /// The header that all management classes share.
    pub struct MadHeader("MADHeader", 24) [
        /// The outcome, in a response. On a directed route the top bit is the direction, which
        /// [`status`](Self::status) leaves out.
        32 16 "Status" STATUS raw_status set_raw_status: Status;
        /// For the class to define. A directed route keeps its hop pointer and hop count here.
        48 16 "ClassSpecific" CLASS_SPECIFIC class_specific set_class_specific: u16 as Hex;
    ] {}
}

rmpp_layout! {
    /// The common header followed by that of the reliable multi-packet protocol.
    pub struct RmppHeader("RMPPHeader", 36) {}
}

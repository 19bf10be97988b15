//! Records of services.

use super::id;
use crate::{
    layout::layout,
    types::{Gid, ServiceKey},
};

layout! {
    /// A service that a port offers.
    pub struct ServiceRecord("ServiceRecord", 176): sa(id::SERVICE_RECORD) {
        /// The service's id.
        0 64 "ServiceID" SERVICE_ID service_id set_service_id: u64 = 0;
        /// The port that offers it.
        64 128 "ServiceGID" SERVICE_GID service_gid set_service_gid: Gid = 1;
        /// The partition that it is in.
        192 16 "ServiceP_Key" SERVICE_P_KEY service_p_key set_service_p_key: u16 as Hex = 2;
        208 16 "Reserved" = 3;
        /// The seconds until the record lapses; 0xFFFFFFFF for never.
        224 32 "ServiceLease" SERVICE_LEASE service_lease set_service_lease: u32 = 4;
        /// The key needed to register the name.
        256 128 "ServiceKey" SERVICE_KEY service_key set_service_key: ServiceKey = 5;
        /// The service's name.
        384 8[64] "ServiceName" SERVICE_NAME
            service_name set_service_name service_name_mut: [u8; 64] as Text = 6;
        /// Bytes for the service to define, each with its own component bit.
        896 8[16] "ServiceData8" SERVICE_DATA8 service_data8 set_service_data8: u8 = 7..=22;
        /// 16-bit words for the service to define, each with its own component bit.
        1024 16[8] "ServiceData16" SERVICE_DATA16 service_data16 set_service_data16: u16 = 23..=30;
        /// 32-bit words for the service to define, each with its own component bit.
        1152 32[4] "ServiceData32" SERVICE_DATA32 service_data32 set_service_data32: u32 = 31..=34;
        /// 64-bit words for the service to define, each with its own component bit.
        1280 64[2] "ServiceData64" SERVICE_DATA64 service_data64 set_service_data64: u64 = 35..=36;
    }
}

layout! {
    /// The key that goes with a service's name.
    pub struct ServiceAssociationRecord("ServiceAssociationRecord", 80): sa(id::SERVICE_ASSOCIATION_RECORD) {
        /// The key needed to register the name.
        0 128 "ServiceKey" SERVICE_KEY service_key set_service_key: ServiceKey = 0;
        /// The service's name.
        128 8[64] "ServiceName" SERVICE_NAME
            service_name set_service_name service_name_mut: [u8; 64] as Text = 1;
    }
}

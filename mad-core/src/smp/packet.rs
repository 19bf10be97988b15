//! The two forms of a subnet management packet.

use crate::{
    mad::{AttributeId, Method, MgmtClass, mad_layout},
    types::{DirectedStatus, Key, Lid, Status},
};

mad_layout! {
    /// An SMP that is routed by LID.
    pub struct SmpLidRouted("SMPLIDRouted", 256) {
        /// The key that the port must have, unless its own is 0.
        192 64 "M_Key" M_KEY m_key set_m_key: Key;
        256 256 "Reserved";
        /// The attribute, padded with zeros.
        512 8[64] "SMPData" SMP_DATA smp_data set_smp_data smp_data_mut: [u8; 64] as Payload;
        1024 1024 "Reserved";
    }
}

mad_layout! {
    /// An SMP that names each port on its way, and so needs no LIDs and no subnet manager.
    pub struct SmpDirectedRoute("SMPDirectedRoute", 256) [
        /// The direction: set on the way back.
        32 1 "D" D d set_d: bool;
        /// The outcome, in a response.
        33 15 "Status" STATUS status set_status: DirectedStatus;
        /// How far along the path the packet is.
        48 8 "HopPointer" HOP_POINTER hop_pointer set_hop_pointer: u8;
        /// The length of the path: 0 to 63.
        56 8 "HopCount" HOP_COUNT hop_count set_hop_count: u8;
    ] {
        /// The key that the port must have, unless its own is 0.
        192 64 "M_Key" M_KEY m_key set_m_key: Key;
        /// The requester's LID if the route starts by LID, and otherwise the permissive LID.
        256 16 "DrSLID" DR_SLID dr_slid set_dr_slid: Lid;
        /// The responder's LID if the route ends by LID, and otherwise the permissive LID.
        272 16 "DrDLID" DR_DLID dr_dlid set_dr_dlid: Lid;
        288 224 "Reserved";
        /// The attribute, padded with zeros.
        512 8[64] "SMPData" SMP_DATA smp_data set_smp_data smp_data_mut: [u8; 64] as Payload;
        /// The port to leave by at each hop. Entry 0 is not used.
        1024 8[64] "InitialPath" INITIAL_PATH
            initial_path set_initial_path initial_path_mut: [u8; 64];
        /// The port that the packet came in by at each hop. Entry 0 is not used.
        1536 8[64] "ReturnPath" RETURN_PATH return_path set_return_path return_path_mut: [u8; 64];
    }
}

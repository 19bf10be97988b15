//! Records of nodes.

use crate::{
    layout::layout,
    smp::{NodeDescription, NodeInfo},
    types::Lid,
};

layout! {
    /// An end port's NodeInfo and NodeDescription.
    pub struct NodeRecord("NodeRecord", 108) {
        /// The port's base LID.
        0 16 "LID" LID lid set_lid: Lid = 0;
        16 16 "Reserved" = 1;
        /// The NodeInfo attribute.
        32 320 "NodeInfo" NODE_INFO node_info set_node_info node_info_mut: NodeInfo = 2;
        /// The NodeDescription attribute.
        352 512 "NodeDescription" NODE_DESCRIPTION
            node_description set_node_description node_description_mut: NodeDescription = 14;
    }
}

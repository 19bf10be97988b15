//! The list of all layouts.

use super::{Layout, LayoutInfo};
use crate::{mad, notice, perf, sa, smp, vendor};

/// Something to do with each layout's type, so that one test can cover them all.
#[doc(hidden)]
pub trait LayoutVisitor {
    fn visit<L: Layout>(&mut self);
}

macro_rules! catalogue {
    ($($layout:ty,)*) => {
        /// The description of every layout.
        pub const LAYOUTS: &[&LayoutInfo] = &[$(<$layout>::INFO),*];

        #[doc(hidden)]
        pub fn visit_layouts(visitor: &mut impl LayoutVisitor) {
            $(visitor.visit::<$layout>();)*
        }
    };
}

catalogue! {
    mad::MadHeader,
    smp::SmpLidRouted,
    smp::SmpDirectedRoute,
    mad::RmppHeader,
    sa::SaHeader,
    notice::Notice,
    smp::NodeDescription,
    smp::NodeInfo,
    smp::SwitchInfo,
    smp::GuidInfo,
    smp::PortInfo,
    smp::PKeyBlockElement,
    smp::PKeyTable,
    smp::SlToVlMappingTable,
    smp::SlToVlMappingTablePortMask,
    smp::VlWeightBlockElement,
    smp::VlArbitrationTable,
    smp::LinearForwardingTable,
    smp::LidPortBlockElement,
    smp::RandomForwardingTable,
    smp::MulticastForwardingTable,
    smp::LinkSpeedWidthPairsTable,
    smp::HierarchyInfo,
    smp::SmInfo,
    smp::VendorDiag,
    smp::LedInfo,
    smp::PortInfoExtended,
    smp::SwitchPortStateTable,
    smp::EnhQosArbiterInfo,
    smp::EnhBwElement,
    smp::EnhPortVlArbiterGroups,
    smp::EnhPortVlArbiterVls,
    smp::EnhSlArbiter,
    smp::MlnxExtendedPortInfo,
    smp::MlnxGeneralInfoHw,
    smp::MlnxGeneralInfoFw,
    smp::MlnxGeneralInfoSw,
    smp::MlnxGeneralInfoCapabilities,
    smp::VirtualizationInfo,
    smp::VPortInfo,
    smp::VNodeInfo,
    smp::VPortState,
    notice::Trap64_67,
    notice::Trap68_69,
    notice::Trap128,
    notice::Trap129_131,
    notice::Trap144,
    notice::Trap145,
    notice::Trap256,
    notice::Trap257_258,
    notice::Trap259,
    sa::ClassPortInfo,
    notice::NoticeSa,
    sa::InformInfo,
    sa::NodeRecord,
    sa::PortInfoRecord,
    sa::SlToVlMappingTableRecord,
    sa::SwitchInfoRecord,
    sa::LinearForwardingTableRecord,
    sa::RandomForwardingTableRecord,
    sa::MulticastForwardingTableRecord,
    sa::SmInfoRecord,
    sa::LinkRecord,
    sa::GuidInfoRecord,
    sa::ServiceRecord,
    sa::PKeyTableRecord,
    sa::PathRecord,
    sa::VlArbitrationTableRecord,
    sa::McMemberRecord,
    sa::TraceRecord,
    sa::MultiPathRecord,
    sa::ServiceAssociationRecord,
    sa::PortInfoExtendedRecord,
    sa::EnhQosArbiterInfoRecord,
    sa::EnhVlGroupsArbiterRecord,
    sa::EnhVlArbiterRecord,
    sa::EnhSlArbiterRecord,
    sa::InformInfoRecord,
    vendor::VendorHeader,
    perf::PmHeader,
    perf::PortCounters,
    perf::PortRcvErrorDetails,
    perf::PortXmitDiscardDetails,
    perf::PortCountersExtended,
    perf::PortOpRcvCounters,
    perf::PortVlOpPackets,
    perf::PortVlOpData,
    perf::PortXmitDataSl,
    perf::PortRcvDataSl,
    perf::PortFlowCtlCounters,
    perf::PortVlXmitFlowCtlUpdateErrors,
    perf::PortVlXmitWaitCounters,
    perf::SwPortVlCongestion,
    perf::PortRcvConCtrl,
    perf::PortSlRcvFecn,
    perf::PortSlRcvBecn,
    perf::PortXmitConCtrl,
    perf::PortVlXmitTimeCong,
    perf::PortSamplesControl,
    perf::PortSamplesResult,
    perf::PortExtendedSpeedsCounters,
    perf::PortExtendedSpeedsCountersRsFec,
}

//! Against OpenSM's `ib_types.h`.

use mad_core::{
    mad::{Method, MgmtClass, RmppFlags, RmppStatus, RmppType},
    perf,
    sa::{self, SaStatus},
    smp,
    types::*,
};

use crate::{
    fields::{flattened, layout},
    probe::{Access, compare, evaluate},
    table::{OPENSM, OPENSM_MASKS, assert_none, rows},
};

const PRELUDE: &str = "#include <arpa/inet.h>\n#include <endian.h>\n#include <iba/ib_types.h>";
// Optimising drops the header's unused functions, which refer to OpenSM's library.
const FLAGS: &[&str] = &["-O1", "-w"];

#[test]
fn every_field_is_read_and_written_alike() {
    compare("opensm", PRELUDE, FLAGS, &rows(OPENSM), |row| {
        let pointer = format!("{} *p = (void *)buffer", row.container);
        if row.theirs.contains('(') {
            let (get, set) = row
                .theirs
                .split_once(';')
                .map_or((row.theirs, None), |(get, set)| (get, Some(set)));
            return Access {
                get: format!("{pointer}; v = {get}"),
                set: set.map(|set| format!("{pointer}; {set}")),
            };
        }
        let member = format!("&p->{0}, 0, 8 * sizeof p->{0}", row.theirs);
        Access {
            get: format!("{pointer}; v = load_bits({member})"),
            set: Some(format!("{pointer}; store_bits({member}, v)")),
        }
    });
}

fn assert_values(name: &str, pairs: Vec<(String, u64)>) {
    let (expressions, ours): (Vec<String>, Vec<u64>) = pairs.into_iter().unzip();
    let theirs = evaluate(name, PRELUDE, &expressions, FLAGS);
    let all = expressions.iter().zip(theirs.into_iter().zip(ours));
    assert_none(
        all.filter(|(_, (theirs, ours))| theirs != ours)
            .map(|(expression, values)| format!("{expression}: {values:x?}")),
    );
}

#[test]
fn component_masks_have_the_same_bits() {
    let mut pairs = Vec::new();
    for row in rows(OPENSM_MASKS) {
        let mask = flattened(row.layout)
            .find(|(name, _)| name == row.name)
            .unwrap()
            .1
            .component_mask();
        if !row.theirs.contains("{i}") {
            pairs.push((format!("be64toh({})", row.theirs), mask));
            continue;
        }
        assert_eq!(mask.count_ones() as usize, row.field.count);
        for index in 0..row.field.count {
            let constant = row.theirs.replace("{i}", &index.to_string());
            pairs.push((
                format!("be64toh({constant})"),
                1 << mask.trailing_zeros() << index,
            ));
        }
    }
    assert_values("masks", pairs);
}

#[test]
fn sizes_differ_only_by_padding_to_eight_bytes() {
    let mut sections: Vec<_> = rows(OPENSM)
        .iter()
        .map(|row| (row.layout.name(), row.container))
        .collect();
    sections.dedup();
    sections.retain(|(name, _)| name.ends_with("Record") && *name != "MultiPathRecord");
    let padded = |(name, container): (&str, &str)| {
        (
            format!("(sizeof({container}) + 7) / 8"),
            layout(name).size().div_ceil(8) as u64,
        )
    };
    assert_values("sizes", sections.into_iter().map(padded).collect());
}

/// Pairs each of OpenSM's constants, which is `$prefix` and a suffix inside `$wrap()`, with our value.
macro_rules! constants {
    ($($wrap:literal $prefix:literal, |$ours:ident| $bits:expr => { $($suffix:literal $value:expr),* $(,)? })*) => {
        vec![$($((format!("{}({}{})", $wrap, $prefix, $suffix), { let $ours = $value; u64::from($bits) }),)*)*]
    };
}

#[test]
fn codes_and_flags_have_the_same_values() {
    let (capability, capability2) = (CapabilityMask::new(), CapabilityMask2::new());
    let agent = perf::Capabilities::new();
    let pairs = constants! {
        "ntohl" "IB_PORT_CAP_", |mask| mask.into_bits() => {
            "IS_SM" capability.with_is_sm(true),
            "HAS_NOTICE" capability.with_notice(true),
            "HAS_TRAP" capability.with_trap(true),
            "HAS_IPD" capability.with_optional_ipd(true),
            "HAS_AUTO_MIG" capability.with_automatic_migration(true),
            "HAS_SL_MAP" capability.with_sl_mapping(true),
            "HAS_NV_MKEY" capability.with_m_key_nvram(true),
            "HAS_NV_PKEY" capability.with_p_key_nvram(true),
            "HAS_LED_INFO" capability.with_led_info(true),
            "SM_DISAB" capability.with_sm_disabled(true),
            "HAS_SYS_IMG_GUID" capability.with_system_image_guid(true),
            "HAS_PKEY_SW_EXT_PORT_TRAP" capability.with_p_key_switch_external_port_trap(true),
            "HAS_CABLE_INFO" capability.with_cable_info(true),
            "HAS_EXT_SPEEDS" capability.with_extended_speeds(true),
            "HAS_CAP_MASK2" capability.with_capability_mask2(true),
            "HAS_COM_MGT" capability.with_communication_management(true),
            "HAS_SNMP" capability.with_snmp_tunneling(true),
            "REINIT" capability.with_reinit(true),
            "HAS_DEV_MGT" capability.with_device_management(true),
            "HAS_VEND_CLS" capability.with_vendor_class(true),
            "HAS_DR_NTC" capability.with_dr_notice(true),
            "HAS_CAP_NTC" capability.with_capability_mask_notice(true),
            "HAS_BM" capability.with_boot_management(true),
            "HAS_LINK_RT_LATENCY" capability.with_link_round_trip_latency(true),
            "HAS_CLIENT_REREG" capability.with_client_reregistration(true),
            "HAS_OTHER_LOCAL_CHANGES_NTC" capability.with_other_local_changes_notice(true),
            "HAS_LINK_SPEED_WIDTH_PAIRS_TBL" capability.with_link_speed_width_pairs_table(true),
            "HAS_VEND_MADS" capability.with_vendor_specific_mads_table(true),
            "HAS_MCAST_PKEY_TRAP_SUPPRESS" capability.with_multicast_p_key_trap_suppression(true),
            "HAS_MCAST_FDB_TOP" capability.with_multicast_fdb_top(true),
            "HAS_HIER_INFO" capability.with_hierarchy_info(true),
        }
        "ntohs" "IB_PORT_CAP2_IS_", |mask| mask.into_bits() => {
            "SET_NODE_DESC_SUPPORTED" capability2.with_node_description_settable(true),
            "PORT_INFO_EXT_SUPPORTED" capability2.with_port_info_extended(true),
            "VIRT_SUPPORTED" capability2.with_virtualization(true),
            "SWITCH_PORT_STATE_TBL_SUPP" capability2.with_switch_port_state_table(true),
            "LINK_WIDTH_2X_SUPPORTED" capability2.with_link_width_2x(true),
            "LINK_SPEED_HDR_SUPPORTED" capability2.with_hdr(true),
        }
        "ntohs" "IB_PM_", |offered| offered.into_bits() => {
            "ALL_PORT_SELECT" agent.with_all_ports(true), "EXT_WIDTH_SUPPORTED" agent.with_extended(true),
            "EXT_WIDTH_NOIETF_SUP" agent.with_extended_totals_only(true),
            "SAMPLES_ONLY_SUP" agent.with_samples_only(true), "PC_XMIT_WAIT_SUP" agent.with_xmit_wait(true),
            "IS_QP1_DROP_SUP" agent.with_qp1_dropped(true),
        }
        "ntohl" "IB_PM_IS_", |offered| offered.into_bits() >> 16 => {
            "PM_KEY_SUPPORTED" agent.with_key(true), "ADDL_PORT_CTRS_EXT_SUP" agent.with_wide_errors(true),
        }
        "" "IB_LINK_WIDTH_ACTIVE_", |widths| widths.into_bits() => {
            "1X" LinkWidths::new().with_x1(true), "2X" LinkWidths::new().with_x2(true),
            "4X" LinkWidths::new().with_x4(true), "8X" LinkWidths::new().with_x8(true),
            "12X" LinkWidths::new().with_x12(true),
        }
        "" "IB_LINK_SPEED_", |speeds| speeds.into_bits() => {
            "ACTIVE_2_5" LinkSpeeds::new().with_sdr(true), "ACTIVE_5" LinkSpeeds::new().with_ddr(true),
            "ACTIVE_10" LinkSpeeds::new().with_qdr(true), "SET_LSS" LinkSpeeds::ALL_SUPPORTED,
            "EXT_ACTIVE_14" ExtSpeeds::new().with_fdr(true), "EXT_ACTIVE_25" ExtSpeeds::new().with_edr(true),
            "EXT_ACTIVE_50" ExtSpeeds::new().with_hdr(true),
            "EXT_DISABLE" ExtSpeedsEnabled::DISABLED, "EXT_SET_LSES" ExtSpeedsEnabled::ALL_SUPPORTED,
        }
        "" "IB_", |flags| flags.into_bits() => {
            "RMPP_FLAG_ACTIVE" RmppFlags::new().with_active(true), "RMPP_FLAG_FIRST" RmppFlags::new().with_first(true),
            "RMPP_FLAG_LAST" RmppFlags::new().with_last(true),
            "JOIN_STATE_FULL" JoinState::new().with_full_member(true),
            "JOIN_STATE_SEND_ONLY" JoinState::new().with_send_only_non_member(true),
        }
        "" "IB_", |code| code.bits() => {
            "NODE_TYPE_CA" NodeType::CA, "NODE_TYPE_SWITCH" NodeType::SWITCH, "NODE_TYPE_ROUTER" NodeType::ROUTER,
            "LINK_DOWN" PortState::DOWN, "LINK_INIT" PortState::INITIALIZE, "LINK_ARMED" PortState::ARMED,
            "LINK_ACTIVE" PortState::ACTIVE, "LINK_ACT_DEFER" PortState::ACTIVE_DEFER,
            "PORT_PHYS_STATE_SLEEP" PhysicalState::SLEEP, "PORT_PHYS_STATE_POLLING" PhysicalState::POLLING,
            "PORT_PHYS_STATE_DISABLED" PhysicalState::DISABLED, "PORT_PHYS_STATE_LINKUP" PhysicalState::LINK_UP,
            "MTU_LEN_256" Mtu::BYTES_256, "MTU_LEN_4096" PathMtu::BYTES_4096,
            "PATH_SELECTOR_EXACTLY" Selector::EXACTLY, "PATH_SELECTOR_LESS_THAN" Selector::LESS_THAN,
            "SMINFO_STATE_STANDBY" SmState::STANDBY, "SMINFO_STATE_MASTER" SmState::MASTER,
            "NOTICE_TYPE_URGENT" NoticeType::URGENT, "NOTICE_TYPE_SECURITY" NoticeType::SECURITY,
            "NOTICE_TYPE_SUBN_MGMT" NoticeType::SUBNET_MANAGEMENT, "NOTICE_TYPE_INFO" NoticeType::INFO,
            "MCLASS_SUBN_LID" MgmtClass::SUBN_LID_ROUTED, "MCLASS_SUBN_DIR" MgmtClass::SUBN_DIRECTED_ROUTE,
            "MCLASS_SUBN_ADM" MgmtClass::SUBN_ADM, "MCLASS_PERF" MgmtClass::PERF, "MCLASS_BM" MgmtClass::BASEBOARD,
            "MCLASS_DEV_MGMT" MgmtClass::DEVICE, "MCLASS_COMM_MGMT" MgmtClass::COMMUNICATION,
        }
        "" "IB_MAD_METHOD_", |method| method.bits() => {
            "GET" Method::GET, "SET" Method::SET, "SEND" Method::SEND, "TRAP" Method::TRAP, "REPORT" Method::REPORT,
            "TRAP_REPRESS" Method::TRAP_REPRESS, "GETTABLE" Method::GET_TABLE, "GETMULTI" Method::GET_MULTI,
            "GETTRACETABLE" Method::GET_TRACE_TABLE, "DELETE" Method::DELETE,
        }
        "" "IB_RMPP_", |code| code.bits() => {
            "TYPE_DATA" RmppType::DATA, "TYPE_ACK" RmppType::ACK, "TYPE_STOP" RmppType::STOP, "TYPE_ABORT" RmppType::ABORT,
            "STATUS_RESX" RmppStatus::RESOURCES_EXHAUSTED, "STATUS_T2L" RmppStatus::TOTAL_TIME_TOO_LONG,
            "STATUS_BAD_LEN" RmppStatus::BAD_LENGTH, "STATUS_BAD_SEG" RmppStatus::BAD_SEGMENT_NUMBER,
            "STATUS_BADT" RmppStatus::BAD_TYPE, "STATUS_BAD_STATUS" RmppStatus::ILLEGAL_STATUS,
            "STATUS_UNV" RmppStatus::UNSUPPORTED_VERSION,
        }
        "ntohs" "IB_", |status| Status::from(status).into_bits() => {
            "SA_MAD_STATUS_NO_RESOURCES" SaStatus::NO_RESOURCES, "SA_MAD_STATUS_REQ_INVALID" SaStatus::REQUEST_INVALID,
            "SA_MAD_STATUS_INVALID_GID" SaStatus::INVALID_GID, "SA_MAD_STATUS_DENIED" SaStatus::REQUEST_DENIED,
            "SA_MAD_STATUS_INSUF_COMPS" SaStatus::INSUFFICIENT_COMPONENTS,
        }
        "ntohs" "IB_MAD_STATUS_", |code| Status::from_code(code).into_bits() => {
            "UNSUP_CLASS_VER" StatusCode::BAD_VERSION, "UNSUP_METHOD" StatusCode::METHOD_UNSUPPORTED,
            "UNSUP_METHOD_ATTR" StatusCode::ATTRIBUTE_UNSUPPORTED, "INVALID_FIELD" StatusCode::INVALID_VALUE,
        }
        // Wireshark's dissector vouches for the ids of the layouts that it knows.
        "ntohs" "IB_MAD_ATTR_", |id| id.0 => {
            "MLNX_EXTENDED_PORT_INFO" smp::id::MLNX_EXTENDED_PORT_INFO,
            "NOTICE" sa::id::NOTICE,
        }
    };
    let rates = (2..=22).map(Rate::from_bits).map(|rate| {
        let gigabits = rate
            .name()
            .unwrap()
            .trim_end_matches(" Gb/s")
            .replace('.', "_");
        (
            format!("IB_PATH_RECORD_RATE_{gigabits}_GBS"),
            rate.bits().into(),
        )
    });
    assert_values("constants", pairs.into_iter().chain(rates).collect());
}

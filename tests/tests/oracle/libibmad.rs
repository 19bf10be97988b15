//! Against rdma-core's libibmad.

use mad_core::{
    mad::Method,
    perf::{self, PmHeader, PortCounters},
    smp::{PortInfo, PortInfoModifier, SmpDirectedRoute},
    types::Key,
};

use crate::{
    probe::{Access, compare, evaluate},
    table::{LIBIBMAD, rows},
};

const PRELUDE: &str = "#include <infiniband/mad.h>";
const FLAGS: &[&str] = &["-libmad"];

#[test]
fn every_field_is_read_and_written_alike() {
    compare("libibmad", PRELUDE, FLAGS, &rows(LIBIBMAD), |row| {
        let (constant, width) = (row.theirs, row.field.width);
        let is_number = width <= 64 && (row.field.count == 1 || constant.ends_with("+i"));
        if is_number {
            let size = if width > 32 { "64" } else { "" };
            return Access {
                get: format!("v = mad_get_field{size}(buffer, 0, {constant})"),
                set: Some(format!("mad_set_field{size}(buffer, 0, {constant}, v)")),
            };
        }
        let fetch =
            format!("uint8_t array[256] = {{ 0 }}; mad_get_array(buffer, 0, {constant}, array)");
        Access {
            get: format!("{fetch}; v = load_bits(array, i * {width}, {width})"),
            set: Some(format!(
                "{fetch}; store_bits(array, i * {width}, {width}, v); mad_set_array(buffer, 0, {constant}, array)"
            )),
        }
    });
}

/// Our types cannot hold such a value, so the test above gives libibmad only values in range.
#[test]
fn libibmad_spills_an_oversized_value_into_the_neighbouring_field() {
    let spills = [
        ("IB_DRSMP_STATUS_F", "IB_DRSMP_DIRECTION_F", 1),
        ("IB_NOTICE_COUNT_F", "IB_NOTICE_TOGGLE_F", 1),
        ("IB_SA_MCM_FLOW_LABEL_F", "IB_SA_MCM_SL_F", 15),
        ("IB_CPI_REDIRECT_FL_F", "IB_CPI_REDIRECT_SL_F", 15),
        ("IB_CPI_TRAP_FL_F", "IB_CPI_TRAP_SL_F", 15),
        ("IB_PORT_LMC_F", "IB_PORT_MKEY_PROT_BITS_F", 0),
    ];
    let expressions = spills.map(|(field, neighbour, _)| {
        format!("{{ uint8_t b[256] = {{ 0 }}; mad_set_field(b, 0, {field}, ~0u); mad_get_field(b, 0, {neighbour}); }}")
    });
    assert_eq!(
        evaluate("spills", PRELUDE, &expressions, FLAGS),
        spills.map(|(.., spilt)| spilt)
    );
}

#[test]
fn a_directed_route_smp_is_built_alike() {
    let prelude = format!(
        "{PRELUDE}
        static uint8_t built(int at) {{
            uint8_t mad[256] = {{ 0 }}, data[64] = {{ 1, 2, 3, [63] = 4 }};
            ib_dr_path_t path = {{ .cnt = 2, .p = {{ 0, 1, 7 }} }};
            ib_rpc_t rpc = {{ .mgtclass = IB_SMI_DIRECT_CLASS, .method = IB_MAD_METHOD_SET,
                .attr = {{ IB_ATTR_PORT_INFO, 3 }}, .mkey = 0xabc, .trid = 0x123,
                .dataoffs = IB_SMP_DATA_OFFS, .datasz = IB_SMP_DATA_SIZE }};
            mad_encode(mad, &rpc, &path, data);
            return mad[at];
        }}"
    );
    let expressions: Vec<String> = (0..256).map(|at| format!("built({at})")).collect();
    let mut data = [0; 64];
    (data[0], data[1], data[2], data[63]) = (1, 2, 3, 4);
    let mut ours = SmpDirectedRoute::set(
        0x123,
        PortInfoModifier::port(3),
        &PortInfo::from_bytes(data),
    );
    ours.set_m_key(Key(0xabc));
    ours.set_path(&[1, 7]).unwrap();
    assert_eq!(
        evaluate("encode", &prelude, &expressions, FLAGS),
        ours.as_bytes().map(u64::from)
    );
}

#[test]
fn a_request_to_clear_counters_is_built_alike() {
    let prelude = format!(
        "{PRELUDE}
        static uint8_t built(int at) {{
            uint8_t mad[256] = {{ 0 }}, data[IB_PC_DATA_SZ] = {{ 0 }};
            mad_set_field(data, 0, IB_PC_PORT_SELECT_F, 3);
            mad_set_field(data, 0, IB_PC_COUNTER_SELECT_F, 0x0fff);
            ib_rpc_t rpc = {{ .mgtclass = IB_PERFORMANCE_CLASS, .method = IB_MAD_METHOD_SET,
                .attr = {{ IB_GSI_PORT_COUNTERS }}, .trid = 0x123,
                .dataoffs = IB_PC_DATA_OFFS, .datasz = IB_PC_DATA_SZ }};
            mad_encode(mad, &rpc, 0, data);
            return mad[at];
        }}"
    );
    let expressions: Vec<String> = (0..256).map(|at| format!("built({at})")).collect();
    let theirs = evaluate("clear", &prelude, &expressions, FLAGS);
    let ours = PmHeader::clear_errors::<PortCounters>(0x123, 3, perf::Capabilities::new());
    assert_eq!(theirs, ours.as_bytes().map(u64::from));
}

#[test]
fn each_of_its_21_performance_attributes_has_its_id_and_a_layout_here() {
    use perf::id::*;
    let pairs: [_; 21] = [
        ("PORT_SAMPLES_CONTROL", PORT_SAMPLES_CONTROL),
        ("PORT_SAMPLES_RESULT", PORT_SAMPLES_RESULT),
        ("PORT_COUNTERS", PORT_COUNTERS),
        ("PORT_RCV_ERROR_DETAILS", PORT_RCV_ERROR_DETAILS),
        ("PORT_XMIT_DISCARD_DETAILS", PORT_XMIT_DISCARD_DETAILS),
        ("PORT_PORT_OP_RCV_COUNTERS", PORT_OP_RCV_COUNTERS),
        ("PORT_PORT_FLOW_CTL_COUNTERS", PORT_FLOW_CTL_COUNTERS),
        ("PORT_PORT_VL_OP_PACKETS", PORT_VL_OP_PACKETS),
        ("PORT_PORT_VL_OP_DATA", PORT_VL_OP_DATA),
        (
            "PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS",
            PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS,
        ),
        (
            "PORT_PORT_VL_XMIT_WAIT_COUNTERS",
            PORT_VL_XMIT_WAIT_COUNTERS,
        ),
        ("PORT_COUNTERS_EXT", PORT_COUNTERS_EXTENDED),
        ("PORT_EXT_SPEEDS_COUNTERS", PORT_EXTENDED_SPEEDS_COUNTERS),
        ("SW_PORT_VL_CONGESTION", SW_PORT_VL_CONGESTION),
        ("PORT_RCV_CON_CTRL", PORT_RCV_CON_CTRL),
        ("PORT_SL_RCV_FECN", PORT_SL_RCV_FECN),
        ("PORT_SL_RCV_BECN", PORT_SL_RCV_BECN),
        ("PORT_XMIT_CON_CTRL", PORT_XMIT_CON_CTRL),
        ("PORT_VL_XMIT_TIME_CONG", PORT_VL_XMIT_TIME_CONG),
        ("PORT_XMIT_DATA_SL", PORT_XMIT_DATA_SL),
        ("PORT_RCV_DATA_SL", PORT_RCV_DATA_SL),
    ];
    let constants = pairs.map(|(name, _)| format!("IB_GSI_{name}"));
    let ours = pairs.map(|(_, id)| u64::from(id.0));
    assert_eq!(evaluate("ids", PRELUDE, &constants, FLAGS), ours);
    for (name, id) in pairs {
        let heading = (Some(mad_core::mad::MgmtClass::PERF), Some(id));
        let mut layouts = mad_core::layout::LAYOUTS.iter();
        let is_there = layouts.any(|layout| (layout.class(), layout.attribute_id()) == heading);
        assert!(is_there, "{name}");
    }
}

#[test]
fn only_libibmad_answers_get_trace_table_with_its_own_method_and_we_take_both() {
    let theirs = evaluate(
        "trace",
        PRELUDE,
        &["IB_MAD_METHOD_GET_TRACE_TABLE_RESPONSE".into()],
        FLAGS,
    );
    assert_eq!(theirs, [0x93]);
    assert_eq!(
        Method::GET_TRACE_TABLE.response(mad_core::mad::MgmtClass::SUBN_ADM),
        Some(Method::GET_TABLE)
    );
    for method in [0x92, 0x93] {
        let mut response = [0; 56 + 48];
        response[..4].copy_from_slice(&[1, 3, 2, method]);
        (response[17], response[45]) = (0x39, 6);
        assert_eq!(
            mad_core::sa::Table::<mad_core::sa::TraceRecord>::parse(&response).map(Iterator::count),
            Ok(1)
        );
    }
}

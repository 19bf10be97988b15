//! Times mad-core against libibmad. `scripts/bench codec` runs it, with the path of `libibmad.c` compiled.
//!
//! Both sides work from memory to memory on the same bytes, and must leave the same result.

use std::{
    env,
    ffi::{CStr, CString},
    hint::black_box,
    mem,
    process::ExitCode,
};

use mad_core::{
    layout::{FieldInfo, Format, Layout, Value},
    mad::Method,
    route::{Path, Route},
    smp::{PortInfo, SmpAttribute, SmpDirectedRoute},
    types::*,
};

const FIELDS: usize = 51;
const SAMPLES: usize = 300;
const ROUNDS: u64 = 5_000;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Memory {
    bytes: [u8; 256],
    /// The fields as plain integers, which is how libibmad and the descriptor table give them.
    values: [u64; FIELDS],
    /// The fields as the accessors give them.
    typed: Typed,
}

/// Defines a reader and a writer of the fields that libibmad 44 knows, in wire order.
macro_rules! port_info {
    ($($get:ident $set:ident: $ty:ty,)*) => {
        #[derive(Clone, Copy, Default)]
        struct Typed {
            $($get: $ty,)*
        }

        impl Typed {
            fn values(&self) -> [u64; FIELDS] {
                [$(self.$get.to_raw() as u64),*]
            }
        }

        fn read_fields(memory: &mut Memory) {
            let port = PortInfo::view(memory.bytes.first_chunk().unwrap());
            $(memory.typed.$get = port.$get();)*
        }

        fn write_fields(memory: &mut Memory) {
            let port = PortInfo::view_mut(memory.bytes.first_chunk_mut().unwrap());
            $(port.$set(memory.typed.$get);)*
        }
    };
}

port_info! {
    m_key set_m_key: Key,
    gid_prefix set_gid_prefix: u64,
    lid set_lid: Lid,
    master_smlid set_master_smlid: Lid,
    capability_mask set_capability_mask: CapabilityMask,
    diag_code set_diag_code: u16,
    m_key_lease_period set_m_key_lease_period: u16,
    local_port_num set_local_port_num: u8,
    link_width_enabled set_link_width_enabled: LinkWidths,
    link_width_supported set_link_width_supported: LinkWidths,
    link_width_active set_link_width_active: LinkWidths,
    link_speed_supported set_link_speed_supported: LinkSpeeds,
    port_state set_port_state: PortState,
    port_physical_state set_port_physical_state: PhysicalState,
    link_down_default_state set_link_down_default_state: PhysicalState,
    m_key_protect_bits set_m_key_protect_bits: Uint<2>,
    lmc set_lmc: Uint<3>,
    link_speed_active set_link_speed_active: LinkSpeeds,
    link_speed_enabled set_link_speed_enabled: LinkSpeeds,
    neighbor_mtu set_neighbor_mtu: Mtu,
    master_smsl set_master_smsl: Uint<4>,
    vl_cap set_vl_cap: VirtualLanes,
    init_type set_init_type: InitType,
    vl_high_limit set_vl_high_limit: u8,
    vl_arbitration_high_cap set_vl_arbitration_high_cap: u8,
    vl_arbitration_low_cap set_vl_arbitration_low_cap: u8,
    init_type_reply set_init_type_reply: InitType,
    mtu_cap set_mtu_cap: Mtu,
    vl_stall_count set_vl_stall_count: Uint<3>,
    hoq_life set_hoq_life: Uint<5>,
    operational_vls set_operational_vls: VirtualLanes,
    partition_enforcement_inbound set_partition_enforcement_inbound: bool,
    partition_enforcement_outbound set_partition_enforcement_outbound: bool,
    filter_raw_inbound set_filter_raw_inbound: bool,
    filter_raw_outbound set_filter_raw_outbound: bool,
    m_key_violations set_m_key_violations: u16,
    p_key_violations set_p_key_violations: u16,
    q_key_violations set_q_key_violations: u16,
    guid_cap set_guid_cap: u8,
    client_reregister set_client_reregister: bool,
    multicast_p_key_trap_suppression_enabled set_multicast_p_key_trap_suppression_enabled: Uint<2>,
    subnet_time_out set_subnet_time_out: Uint<5>,
    resp_time_value set_resp_time_value: Uint<5>,
    local_phy_errors set_local_phy_errors: Uint<4>,
    overrun_errors set_overrun_errors: Uint<4>,
    max_credit_hint set_max_credit_hint: u16,
    link_round_trip_latency set_link_round_trip_latency: Uint<24>,
    capability_mask2 set_capability_mask2: CapabilityMask2,
    link_speed_ext_active set_link_speed_ext_active: ExtSpeeds,
    link_speed_ext_supported set_link_speed_ext_supported: ExtSpeeds,
    link_speed_ext_enabled set_link_speed_ext_enabled: ExtSpeedsEnabled,
}

fn build_smp(memory: &mut Memory, route: &Route) {
    let [transaction_id, port, key, ..] = memory.values;
    route.write_smp(
        &mut memory.bytes,
        Method::GET,
        PortInfo::ID,
        port as u32,
        Key(key),
    );
    SmpDirectedRoute::view_mut(&mut memory.bytes).set_transaction_id(transaction_id);
}

fn read_by_table(memory: &mut Memory, table: &[FieldInfo]) {
    let port = &memory.bytes[..PortInfo::SIZE];
    for (value, field) in memory.values.iter_mut().zip(table) {
        *value = field.read(port).unwrap_or(0) as u64;
    }
}

type Loop = unsafe extern "C" fn(*mut u8, *mut u64, u64);

fn libibmad(name: &CStr) -> Loop {
    let path = CString::new(env::args().nth(1).expect("the path of the compiled loops")).unwrap();
    // SAFETY: both names are C strings, and the library is our own.
    let symbol = unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "cannot load {path:?}");
        libc::dlsym(library, name.as_ptr())
    };
    assert!(!symbol.is_null(), "no {name:?} in {path:?}");
    // SAFETY: every function of the library has this signature.
    unsafe { mem::transmute(symbol) }
}

/// The CPU time of this thread, so that other programs on the machine count for little.
fn nanoseconds_each(rounds: u64, work: impl FnOnce(u64)) -> f64 {
    let now = || {
        let mut time = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // SAFETY: `time` is ours to write.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
    };
    let start = now();
    work(rounds);
    (now() - start) / rounds as f64
}

/// Prints the best time of each side, taken in turns, and returns whether the ratio meets `goal`.
fn compare(
    title: &str,
    goal: f64,
    start: Memory,
    theirs: &CStr,
    ours: impl Fn(&mut Memory),
) -> bool {
    let theirs = libibmad(theirs);
    let (mut their_memory, mut our_memory) = (start, start);
    let (mut their_best, mut our_best) = (f64::MAX, f64::MAX);
    for _ in 0..SAMPLES {
        their_best = their_best.min(nanoseconds_each(ROUNDS, |rounds| {
            // SAFETY: the loops stay within a MAD and 51 values.
            unsafe {
                theirs(
                    their_memory.bytes.as_mut_ptr(),
                    their_memory.values.as_mut_ptr(),
                    rounds,
                )
            }
        }));
        our_best = our_best.min(nanoseconds_each(ROUNDS * 10, |rounds| {
            for _ in 0..rounds {
                ours(&mut our_memory);
                black_box(&mut our_memory);
            }
        }));
    }
    if our_memory.values == [0; FIELDS] {
        our_memory.values = our_memory.typed.values();
    }
    let result = |memory: Memory| (memory.bytes, memory.values);
    assert_eq!(result(our_memory), result(their_memory), "{title}");
    assert_ne!(result(our_memory), result(start), "{title}");
    let ratio = their_best / our_best;
    let verdict = if ratio >= goal { "met" } else { "MISSED" };
    println!("{title:34} {their_best:8.1} {our_best:8.1} {ratio:6.1}x {goal:5}x {verdict}");
    ratio >= goal
}

fn main() -> ExitCode {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || Memory {
        bytes: std::array::from_fn(|_| rng.u8(..)),
        values: [0; FIELDS],
        typed: Typed::default(),
    };
    let (unread, mut other) = (random(), random());
    read_fields(&mut other);
    let unwritten = Memory {
        values: other.typed.values(),
        typed: other.typed,
        ..unread
    };

    let is_newer =
        |field: &FieldInfo| field.name().starts_with("LinkSpeedExt") && field.name().ends_with('2');
    let rows = PortInfo::INFO.rows().iter().copied();
    let table: Vec<_> = rows
        .filter(|field| !matches!(field.format(), Format::Reserved) && !is_newer(field))
        .collect();
    let route = Route::Directed(Path::new(&[1, 7, 19]).unwrap());

    println!("{:34} libibmad mad-core   ratio   goal", "nanoseconds");
    let met = [
        compare(
            "Read 51 PortInfo fields",
            20.0,
            unread,
            c"read_fields",
            read_fields,
        ),
        compare("Write them", 20.0, unwritten, c"write_fields", write_fields),
        compare(
            "Build a directed-route SMP",
            6.0,
            unwritten,
            c"build_smp",
            |memory| build_smp(memory, black_box(&route)),
        ),
        compare(
            "Read through the descriptor table",
            1.5,
            unread,
            c"read_fields",
            |memory| read_by_table(memory, black_box(&table)),
        ),
    ];
    if met.contains(&false) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    }
}

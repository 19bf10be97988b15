//! Against the SA of a running OpenSM, on ibsim.
//!
//! ibsim has no RMPP, so each answer here fits one MAD.

use std::{
    thread,
    time::{Duration, Instant},
};

use ibps_tests::ibsim::TIME_LIMIT;
use mad_core::{
    DecodeError,
    mad::Method,
    sa::{self, *},
    smp::{self, *},
    types::*,
};

use crate::{subnet::Subnet, table::assert_none};

/// The records that [`the_sa_gives_what_the_fabric_holds_and_matches_by_our_masks`] fetches.
pub(crate) const RECORDS: [&str; 18] = [
    "InformInfo",
    "MultiPathRecord",
    "ClassPortInfo",
    "NodeRecord",
    "PortInfoRecord",
    "SwitchInfoRecord",
    "LinkRecord",
    "SMInfoRecord",
    "GUIDInfoRecord",
    "P_KeyTableRecord",
    "SLtoVLMappingTableRecord",
    "VLArbitrationTableRecord",
    "LinearForwardingTableRecord",
    "MulticastForwardingTableRecord",
    "PathRecord",
    "MCMemberRecord",
    "ServiceRecord",
    "InformInfoRecord",
];

const HOST: Guid = Guid(0x0002_c903_0000_1001);
const FAR_HOST: Guid = Guid(0x0002_c903_0000_2001);
const SWITCH: Guid = Guid(0x0002_c903_0010_0000);

fn among(names: &'static str) -> impl Fn(&str) -> bool {
    move |name| {
        names
            .split(' ')
            .any(|listed| name.split('.').any(|part| part == listed))
    }
}

fn nodes_and_ports(subnet: &mut Subnet, host: Lid, switch: Lid) {
    let class = subnet.fetch(Query::<ClassPortInfo>::new(), among(""));
    assert_eq!(
        (class.base_version(), class.class_version()),
        (1, sa::CLASS_VERSION)
    );

    let node = subnet.fetch(Query::new().with(NodeRecord::LID, host), among(""));
    assert_eq!(*node.node_info(), subnet.smp(host, ()));
    assert_eq!(*node.node_description(), subnet.smp(host, ()));
    assert_eq!(
        (node.node_info().port_guid(), node.node_info().node_type()),
        (HOST, NodeType::CA)
    );

    let query = Query::new()
        .with(PortInfoRecord::ENDPORT_LID, host)
        .with(PortInfoRecord::PORT_NUM, 1);
    let port = *subnet
        .fetch(
            query,
            among(
                "Options InitTypeReply ClientReregister MulticastPKeyTrapSuppressionEnabled \
         MaxCreditHint LinkRoundTripLatency",
            ),
        )
        .port_info();
    let live: PortInfo = subnet.smp(host, PortInfoModifier::port(1));
    assert_eq!(
        (port.lid(), port.master_smlid(), port.port_state()),
        (host, subnet.manager, PortState::ACTIVE)
    );
    assert_eq!(
        (port.capability_mask(), port.link_width_active()),
        (live.capability_mask(), live.link_width_active())
    );

    let record = subnet.fetch(
        Query::new().with(SwitchInfoRecord::LID, switch),
        among("SwitchInfo"),
    );
    assert_eq!(
        record.switch_info().linear_fdb_top(),
        subnet.smp::<SwitchInfo>(switch, ()).linear_fdb_top()
    );

    let link = subnet.fetch(Query::new().with(LinkRecord::FROM_LID, host), among(""));
    assert_eq!(
        (link.from_port(), link.to_port(), link.to_lid()),
        (1, 1, switch)
    );

    let manager = subnet.fetch(
        Query::new().with(SmInfoRecord::LID, subnet.manager),
        among("SM_Key ActCount"),
    );
    assert_eq!(
        (manager.sm_info().guid(), manager.sm_info().sm_state()),
        (Guid(0x0002_c903_0000_4001), SmState::MASTER)
    );

    let query = Query::new()
        .with(GuidInfoRecord::LID, host)
        .with(GuidInfoRecord::BLOCK_NUM, 0);
    assert_eq!(subnet.fetch(query, among("")).guid_block(0), Some(HOST));
}

fn tables(subnet: &mut Subnet, host: Lid, switch: Lid) {
    let query = Query::new()
        .with(PKeyTableRecord::LID, host)
        .with(PKeyTableRecord::PORT_NUM, 1);
    let keys = subnet.fetch(
        query.with(PKeyTableRecord::BLOCK_NUM, 0),
        among("PortNum P_KeyTable"),
    );
    assert_eq!(
        *keys.p_key_table(),
        subnet.smp(host, PKeyBlockModifier::default())
    );
    let second = subnet.one(Method::GET, query.with(PKeyTableRecord::BLOCK_NUM, 1));
    assert_eq!(
        second.block_num(),
        u16::from_be(1),
        "OpenSM answers with BlockNum in its host's byte order"
    );

    let query = Query::new()
        .with(SlToVlMappingTableRecord::LID, switch)
        .with(SlToVlMappingTableRecord::INPUT_PORT_NUM, 1)
        .with(SlToVlMappingTableRecord::OUTPUT_PORT_NUM, 3);
    let lanes = subnet.fetch(query, among("SLtoVL"));
    assert_eq!(
        (lanes.lid(), lanes.input_port_num(), lanes.output_port_num()),
        (switch, 1, 3)
    );

    let query = Query::new()
        .with(VlArbitrationTableRecord::LID, switch)
        .with(VlArbitrationTableRecord::OUTPUT_PORT_NUM, 3)
        .with(VlArbitrationTableRecord::BLOCK_NUM, 1);
    let weights = subnet.fetch(query, among("VLWeightPairs"));
    assert_eq!(
        (
            weights.lid(),
            weights.output_port_num(),
            weights.block_num()
        ),
        (switch, 3, 1)
    );

    let query = Query::new()
        .with(LinearForwardingTableRecord::LID, switch)
        .with(LinearForwardingTableRecord::BLOCK_NUM, 0);
    let routes = *subnet
        .fetch(query, among("PortBlock"))
        .linear_forwarding_table();
    let live: LinearForwardingTable = subnet.smp(switch, ForwardingBlockModifier { block: 0 });
    assert_eq!(
        [routes, live].map(|table| table.port_block()[usize::from(host.0)]),
        [1, 1]
    );
}

fn paths_and_registrations(subnet: &mut Subnet, host: Lid, switch: Lid) {
    let [gid, far_gid] = [HOST, FAR_HOST].map(|guid| Gid::new(Gid::DEFAULT_PREFIX, guid));
    let query = Query::new()
        .with(PathRecord::SGID, gid)
        .with(PathRecord::DGID, far_gid);
    let path = subnet.fetch(
        query,
        among(
            "ServiceID RawTraffic FlowLabel HopLimit TClass Reversible NumbPath QoSClass SL \
         MTUSelector RateSelector PacketLifeTimeSelector Preference ReversePathPKeyMemberBit",
        ),
    );
    assert_eq!(
        (path.slid(), path.dlid(), path.p_key()),
        (host, subnet.lid_of(FAR_HOST), 0xffff)
    );
    assert_eq!(
        (path.rate_selector(), path.rate(), path.reversible()),
        (Selector::EXACTLY, Rate::GBPS_100, true)
    );
    let multi = Query::new()
        .with(MultiPathRecord::NUMB_PATH, Uint::truncate(1))
        .get_multi(1, &[gid], &[far_gid]);
    let paths: Vec<PathRecord> = subnet.table(multi.unwrap()).unwrap();
    assert_eq!(
        paths.iter().map(PathRecord::dlid).collect::<Vec<_>>(),
        [path.dlid()]
    );

    subnet.fetched.push("MultiPathRecord");

    let broadcast = Gid::from_bits(0xff12_401b_ffff_0000_0000_0000_ffff_ffff);
    let member = Query::new()
        .with(McMemberRecord::MGID, broadcast)
        .with(McMemberRecord::PORT_GID, gid);
    let joined = subnet.one(
        Method::SET,
        member.with(
            McMemberRecord::JOIN_STATE,
            JoinState::new().with_full_member(true),
        ),
    );
    assert_eq!(
        (joined.mlid(), joined.q_key(), joined.mtu(), joined.rate()),
        (Lid(0xc000), 0xb1b, PathMtu::BYTES_2048, Rate::GBPS_10)
    );
    let held = subnet.fetch(
        member,
        among("MTUSelector RateSelector PacketLifeTimeSelector PacketLifeTime ProxyJoin"),
    );
    assert!(held.join_state().full_member());

    let query = Query::new()
        .with(MulticastForwardingTableRecord::LID, switch)
        .with(MulticastForwardingTableRecord::POSITION, Uint::ZERO)
        .with(MulticastForwardingTableRecord::BLOCK_NUM, Uint::ZERO);
    // A group is routed once it has two members, a moment after the second is told that it has joined.
    subnet.one(
        Method::SET,
        member
            .with(McMemberRecord::PORT_GID, far_gid)
            .with(McMemberRecord::JOIN_STATE, joined.join_state()),
    );
    let deadline = Instant::now() + TIME_LIMIT;
    let ports = || {
        Some(
            subnet
                .table::<MulticastForwardingTableRecord>(query.get(1))
                .ok()?
                .first()?
                .multicast_forwarding_table()
                .port_mask_block(0),
        )
    };
    while ports() != Some(Some(1 << 1 | 1 << 3)) {
        assert!(
            Instant::now() < deadline,
            "the group's ports are {:?}",
            ports()
        );
        thread::sleep(Duration::from_millis(50));
    }
    subnet.fetch(query, among("PortMaskBlock"));

    let service = Query::new()
        .with(ServiceRecord::SERVICE_ID, 77)
        .with(ServiceRecord::SERVICE_GID, gid)
        .with(ServiceRecord::SERVICE_P_KEY, 0xffff);
    let details = service
        .with(ServiceRecord::SERVICE_LEASE, u32::MAX)
        .with_all(
            ServiceRecord::SERVICE_NAME,
            NodeDescription::from_text(b"rescue").unwrap().as_bytes(),
        )
        .with_element(ServiceRecord::SERVICE_DATA16, 3, 0x0102);
    subnet.one(Method::SET, details.unwrap());
    assert_eq!(
        subnet
            .fetch(service, among("ServiceLease"))
            .service_data16(3),
        Some(0x0102)
    );

    let mut subscription = InformInfo::new();
    subscription.set_lid_range_begin(Lid::PERMISSIVE);
    subscription.set_is_generic(1);
    subscription.set_subscribe(1);
    subscription.set_type(0xffff);
    subscription.set_trap_number(145);
    subscription.set_qpn(Uint::truncate(1));
    subscription.set_producer_type(Uint::MAX);
    let reply = subnet
        .exchange(
            subnet.manager,
            &[sa::request(Method::SET, 1, &subscription)],
        )
        .remove(0);
    assert_eq!(
        Table::<InformInfo>::parse(&reply)
            .unwrap()
            .next()
            .map(InformInfo::trap_number),
        Some(145)
    );
    subnet.fetched.push("InformInfo");
    let held = subnet.fetch(
        Query::new().with(InformInfoRecord::SUBSCRIBER_GID, gid),
        among("InformInfo"),
    );
    assert_eq!(held.inform_info().trap_number(), 145);
}

#[test]
fn the_sa_gives_what_the_fabric_holds_and_matches_by_our_masks() {
    let mut subnet = Subnet::start();
    let (host, switch) = (subnet.lid_of(HOST), subnet.lid_of(SWITCH));
    nodes_and_ports(&mut subnet, host, switch);
    tables(&mut subnet, host, switch);
    paths_and_registrations(&mut subnet, host, switch);
    assert_none(subnet.complaints.into_iter());
    assert!(
        RECORDS.iter().all(|record| subnet.fetched.contains(record)),
        "{:?}",
        subnet.fetched
    );
}

#[test]
fn tables_and_failures_are_told_apart() {
    let subnet = Subnet::start();
    let links = Query::new().with(LinkRecord::FROM_LID, subnet.lid_of(SWITCH));
    let found: Vec<LinkRecord> = subnet.table(links.get_table(1)).unwrap();
    let mut ports: Vec<u8> = found.iter().map(LinkRecord::from_port).collect();
    ports.sort_unstable();
    assert_eq!(ports, [1, 2, 3, 4]);
    assert_eq!(
        subnet.table::<LinkRecord>(links.get(1)),
        Err(DecodeError::Status(SaStatus::TOO_MANY_RECORDS.into()))
    );

    let nobody = Query::new().with(
        NodeRecord::NODE_INFO.then(smp::NodeInfo::NODE_GUID),
        Guid(1),
    );
    assert_eq!(
        subnet.table::<NodeRecord>(nobody.get(1)),
        Err(DecodeError::Status(SaStatus::NO_RECORDS.into()))
    );
    assert_eq!(subnet.table::<NodeRecord>(nobody.get_table(1)), Ok(vec![]));

    // ibsim cuts a long table to its first MAD. saquery then shows one node and reports success.
    let cut = subnet.table::<NodeRecord>(Query::<NodeRecord>::new().get_table(1));
    assert_eq!(
        cut,
        Err(DecodeError::PartialRecord {
            length: 200 - 112,
            size: 108
        })
    );
}

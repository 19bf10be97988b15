//! Links only if no accessor, decoder, builder or state machine of mad-core can panic.
//!
//! It keeps the address of each function, so the optimiser must compile it for all arguments. It is
//! never run. Formatting is left out: `core::fmt` has panics of its own.

#![no_std]
#![no_main]

use core::hint::black_box;

use mad_core::{
    DecodeError,
    agent::{self, Abilities, Agent, KeyGuard, PerfAgent, Transition, Traps, hops},
    client::{Arrival, Client, Envelope, Transport},
    decode, decode_as,
    exchange::*,
    find::{LidLookup, LidTrace, ManagerProbe},
    generate::{self, Generated},
    layout::{FieldInfo, FlagNames, LAYOUTS, Layout, LayoutInfo, LayoutVisitor, visit_layouts},
    mad::*,
    notice::{Notice, NoticeSa, Trap},
    perf::{self, AnyCounter, Counter, Counts, ErrorCounts, Judgement, PmHeader},
    port::*,
    rmpp::Receiver,
    route::{Path, Route},
    sa::{self, *},
    smp::{self, *},
    types::*,
    vendor::VendorMad,
    walk::{self, Map, Walk},
};
use mad_core_firmware as _;

/// `keep! { f(_, _) }` keeps `f`, which takes two arguments, for any values of them.
macro_rules! keep {
    ($($($segment:ident $(::<$($generic:ty),*>)?)::+ ($($argument:tt),*))*) => {
        $(black_box($($segment $(::<$($generic),*>)?)::+ as fn($($argument),*) -> _);)*
    };
}

fn consume(items: impl Iterator) {
    items.for_each(|item| drop(black_box(item)));
}

mad_core::layout! {
    /// A layout that mad-core does not know.
    struct Fan("Fan", 4): vendor(0x30, AttributeId(0x10), oui 0x12_3456) {
        /// Its speed.
        0 15 "RPM" RPM rpm set_rpm: Uint<15>;
        /// The change since the last reading.
        15 9 "Change" CHANGE change set_change: Int<9>;
        /// The air's temperature.
        24 8 "Degrees" DEGREES degrees set_degrees: i8;
    }
}

struct Accessors;

impl LayoutVisitor for Accessors {
    fn visit<L: Layout>(&mut self) {
        L::accessors(|accessor| {
            black_box((accessor.get, accessor.set));
        });
    }
}

fn layouts() {
    visit_layouts(&mut Accessors);
    Accessors.visit::<Fan>();
    // This also keeps the function that names each enumeration's values.
    black_box(LAYOUTS);
    let fields = |layout: &LayoutInfo| consume(layout.fields());
    let flags = |names: &FlagNames, bits| consume(names.of(bits));
    keep! {
        flags(_, _) fields(_) FieldInfo::read(_, _) FieldInfo::read_element(_, _, _)
        FieldInfo::write(_, _, _) FieldInfo::write_element(_, _, _, _)
        LayoutInfo::field(_, _) LayoutInfo::is_carried_by(_, _)
        generate::mad(_) generate::mad_of(_, _) Generated::contents(_)
        PortInfo::clear_commands(_) PortInfo::hides_m_key(_)
        NodeDescription::text(_) NodeDescription::from_text(_)
        CapabilityMask::with_is_sm(_, _) Status::code(_) Status::with_code(_, _)
        Status::with_class_specific(_, _) Status::from_code(_)
    }
}

fn smp_attribute<A: SmpAttribute>() {
    keep! {
        SmpLidRouted::get::<A>(_, _) SmpLidRouted::set::<A>(_, _, _) SmpLidRouted::put::<A>(_, _)
        SmpDirectedRoute::get::<A>(_, _) SmpDirectedRoute::set::<A>(_, _, _)
        SmpDirectedRoute::attribute_as::<A>(_)
        SmpDirectedRoute::checked_modifier::<A>(_)
        Request::set::<A>(_, _, _, _, _) Reply::attribute::<A>(_) decode_as::<A>(_)
    }
}

fn sa_attribute<R: SaAttribute>() {
    let records = |table: Table<'_, R>| (table.len(), consume(table));
    let respond = |request, records: &[R], buffer| sa::respond_with_table(request, records, buffer);
    keep! {
        Query::<R>::request(_, _, _) Table::<R>::parse(_) records(_)
        sa::request::<R>(_, _, _) sa::respond::<R>(_, _) respond(_, _, _)
    }
}

fn codec() {
    smp_attribute::<PortInfo>();
    smp_attribute::<NodeInfo>();
    smp_attribute::<MulticastForwardingTable>();
    sa_attribute::<NodeRecord>();
    sa_attribute::<LinkRecord>();
    sa_attribute::<ServiceRecord>();
    let records = |message: &Message<'_>| consume(message.records());
    let gids = |record: &MultiPathRecord, data| {
        record.gids(data).map(|(from, to)| consume(from.chain(to)))
    };
    keep! {
        decode(_) DecodeError::status(_) Message::parse(_) records(_) gids(_, _)
        smp::Attribute::layout(_) smp::Attribute::bytes(_) smp::id::name(_)
        sa::Attribute::layout(_) sa::Attribute::bytes(_) sa::id::name(_)
        VendorMad::get::<Fan>(_, _) VendorMad::set::<Fan>(_, _, _) VendorMad::put::<Fan>(_, _)
        VendorMad::attribute_as::<Fan>(_) VendorMad::respond(_, _) decode_as::<Fan>(_)
        VendorMad::checked_modifier::<Fan>(_) VendorMad::class_header_mut(_)
        MadHeader::status(_) MadHeader::set_status(_, _)
        MadHeader::respond(_, _) SmpLidRouted::trap(_, _) SmpLidRouted::repress(_)
        SmpDirectedRoute::set_path(_, _) SmpDirectedRoute::path(_) SmpDirectedRoute::respond(_, _)
        Notice::generic(_, _, _) Notice::trap(_) NoticeSa::forward(_, _) NoticeSa::trap(_) Trap::layout(_)
        Query::<PathRecord>::with::<Gid>(_, _, _) Query::<PathRecord>::with::<Uint<20>>(_, _, _)
        Query::<ServiceRecord>::with_element::<u16>(_, _, _, _)
        Query::<NodeRecord>::with_all::<NodeInfo>(_, _, _) Query::get_multi(_, _, _, _)
        Receiver::new(_, _) Receiver::receive(_, _) Receiver::transmit(_, _) Receiver::time_out(_)
        Receiver::message(_)
    }
}

fn exchange() {
    type Any = Exchange<&'static mut [Slot]>;
    type One = Single<u8, fn(Reply<'_>) -> u8>;
    machine::<One>();
    let get = |tag, route, form: Form, modifier, key| Request::get(tag, route, form, modifier, key);
    keep! {
        Path::new(_) Path::hops(_) Path::then(_, _) Path::parent(_) Path::prefix(_, _)
        Route::then(_, _, _) Route::smp(_, _, _, _, _) Route::write_smp(_, _, _, _, _, _)
        Route::is_local(_) Route::destination(_) Instant::after(_, _) Instant::since(_, _)
        Request::new(_, _, _) get(_, _, _, _, _) Request::limit_timeout(_, _)
        Request::limit_tries(_, _) Request::retag(_, _) Request::redirect(_, _, _, _)
        Request::redirection(_) Request::is_smp(_) Request::class(_) Carriage::of(_)
        Answer::reply(_) Reply::mad(_) Reply::bytes(_) One::new(_, _) One::finish(_)
        Any::new(_, _) Any::limit_per_node(_, _)
        Any::next_packet(_, _, _) Any::on_packet(_, _, _, _) Any::on_undelivered(_, _, _, _)
        Any::on_wake(_, _, _) Any::wake_at(_, _) Any::is_finished(_, _) Any::restart(_)
    }
}

/// A transport that may do anything.
struct Unknown;

impl Transport for Unknown {
    type Error = u8;

    fn now(&mut self) -> Instant {
        black_box(Instant(0))
    }

    fn send(&mut self, to: Envelope, mad: &[u8; MAD_SIZE]) -> Result<bool, u8> {
        black_box((to, mad));
        black_box(Ok(true))
    }

    fn receive(&mut self, deadline: Instant, buffer: &mut [u8]) -> Result<Arrival, u8> {
        black_box((deadline, buffer));
        black_box(Ok(Arrival::Nothing))
    }
}

fn client() {
    type Any = Client<Unknown>;
    keep! {
        Any::get::<PortInfo>(_, _, _) Any::set::<PortInfo>(_, _, _, _) Any::ask::<Fan>(_, _)
        Any::get_layout(_, _, _, _, _) Any::reply(_, _, _)
        Any::record::<PathRecord>(_, _) Any::table::<NodeRecord>(_, _, _)
        Any::run(_, _) Any::run_in(_, _, _) Any::run_all(_, _)
        LayoutInfo::named(_) LayoutInfo::request(_, _, _, _) LayoutInfo::data(_, _)
        Guid::from_ascii(_) Lid::from_ascii(_) Path::from_ascii(_) Route::from_ascii(_)
    }
}

fn machine<M: Machine>() {
    keep! { M::next_request(_, _) M::on_answer(_, _, _, _) M::wake_at(_) M::is_done(_) }
}

fn port_control() {
    machine::<Survey>();
    machine::<Control>();
    type Ports = Batch<&'static mut [Member]>;
    machine::<Ports>();
    machine::<Member>();
    let lost = |undo: &Undo| consume(undo.lost());
    let is_met = |quorum: Quorum, all: &[Standing]| quorum.is_met(all.iter().copied());
    let values = |values: &Values| consume(values.iter());
    let sets = |speeds: Speeds, widths: Widths| (consume(speeds.iter()), consume(widths.iter()));
    keep! {
        Survey::new(_, _) Survey::redirected(_, _, _, _) Survey::repeated(_, _) Survey::include_peer(_)
        Survey::near(_) Survey::far(_) Survey::node(_) Survey::origin(_) Survey::is_heard(_)
        Survey::allows(_, _) Survey::allows_at_peer(_, _) Survey::route_need(_) Scope::for_change(_)
        Control::new(_, _, _) Control::after(_, _, _) Control::outcome(_) Control::latest(_)
        Control::reply(_) Control::vendor_reply(_) Control::has_written(_) Control::is_waiting(_)
        Control::placeholder_fields(_) Control::awaits_placeholder(_) Control::route(_)
        Control::allows_next(_, _) Control::undo(_) Undo::keep_allowed(_, _) lost(_)
        Member::new(_, _) Member::abandon(_) Member::standing(_) is_met(_, _)
        Ports::new(_, _, _) Ports::advance(_) Ports::quorum(_) Ports::is_success(_)
        LidRange::new(_, _) Change::new_lids(_, _)
        Change::set(_, _, _) Change::limit_speed(_, _) Change::limit_width(_, _) Change::is_empty(_)
        Plan::preview(_, _) Plan::first_unmet(_, _)
        Plan::retrains(_) Plan::is_empty(_) Values::get(_, _) Values::has_rates(_) values(_)
        End::rates(_) End::management(_) End::port_guid(_) End::capabilities(_)
        Rates::new(_, _, _) Rates::megabits(_) Speeds::highest(_) Widths::highest(_) sets(_, _)
        Setting::read(_, _) Setting::range(_) has_vendor_port_info(_)
        Diagnosis::of(_, _, _, _) Diagnosis::is_problem(_)
    }
}

fn discovery() {
    machine::<Walk<'static>>();
    keep! { walk::Detours::new(_, _, _, _) walk::Detours::to(_, _, _) Map::vacancy(_, _, _) }
    machine::<LidLookup>();
    machine::<LidTrace>();
    machine::<ManagerProbe>();
    let nodes = |table: &'static mut heapless::Vec<walk::Node, 8>| table as &mut dyn walk::Table<_>;
    let ports = |table: &'static mut heapless::Vec<walk::Port, 8>| table as &mut dyn walk::Table<_>;
    keep! {
        nodes(_) ports(_) Walk::new(_, _, _, _) Walk::map(_)
        Map::from_tables(_, _, _) Map::position(_, _)
        Map::ports(_, _) Map::peer(_, _) Map::path(_, _) Map::path_to_port(_, _, _)
        Map::duplicate(_, _) Map::is_complete(_) Map::find(_, _)
        walk::Node::description(_) walk::Port::rates(_) walk::Port::sm_lid(_) walk::Port::is_sm(_)
        LidLookup::new(_, _, _, _) LidLookup::found(_) ManagerProbe::new(_, _) ManagerProbe::vitals(_)
        LidTrace::new(_, _, _) LidTrace::found(_) LidTrace::is_heard(_) LidTrace::met_silence(_)
    }
}

fn perf_attribute<A: ErrorCounts>() {
    keep! {
        PmHeader::get::<A>(_, _) PmHeader::set::<A>(_, _) PmHeader::clear_errors::<A>(_, _, _)
        decode_as::<A>(_)
    }
}

fn counters() {
    use perf::{Clear, Job, Port, Reader, Sweep};
    perf_attribute::<perf::PortCounters>();
    perf_attribute::<perf::PortCountersExtended>();
    perf_attribute::<perf::PortRcvErrorDetails>();
    machine::<Reader>();
    machine::<Clear>();
    machine::<Sweep<'static>>();
    let set = |[narrow, wide, unknown]: [&mut Counts; 3], counter: AnyCounter, value| {
        narrow.set(counter, value);
        wide.set_wide(counter, value);
        unknown.forget(counter);
    };
    let tests = |counts: &Counts, counter: AnyCounter| {
        let width = (counts.is_saturated(counter), counts.is_wide(counter));
        (
            counts.get(counter),
            width,
            counts.was_cleared(counter),
            counts.is_raised(counter),
        )
    };
    keep! {
        PmHeader::attribute(_) perf::Attribute::layout(_) perf::Attribute::bytes(_)
        perf::id::name(_) perf::Capabilities::of(_) Port::new(_, _) Port::of(_, _)
        Reader::new(_, _) Reader::restart(_, _) Reader::result(_) Reader::port(_) Reader::offered(_)
        Clear::new(_) Clear::set_dry_run(_, _) Clear::before(_) Clear::has_written(_) Clear::outcome(_)
        Sweep::new(_, _, _) Job::port(_, _) Job::ports(_, _, _)
        Counter::name(_) Counter::sysfs_name(_) Counter::narrow_bits(_) Counter::cause(_)
        Counter::is_physical(_) Counter::is_error(_) Counter::detail_of(_)
        set(_, _, _) tests(_, _) Counts::take(_, _, _) Counts::has_errors(_) Counts::since(_, _)
        Counts::is_unknown(_) AnyCounter::name(_) perf::Traffic::sysfs_name(_)
        PmHeader::fec_counts(_, _, _)
        Judgement::of(_, _) Judgement::points_to(_, _) Judgement::gravest(_) Judgement::cable(_)
    }
}

fn agent_of<const PORTS: usize, const P_KEYS: usize, const GUIDS: usize>() {
    keep! {
        Agent::<PORTS, P_KEYS, GUIDS>::receive(_, _, _, _, _) Agent::<PORTS, P_KEYS, GUIDS>::poll(_, _, _, _)
        Agent::<PORTS, P_KEYS, GUIDS>::report(_, _, _, _) Agent::<PORTS, P_KEYS, GUIDS>::wake_at(_)
        Agent::<PORTS, P_KEYS, GUIDS>::port_info(_, _)
    }
}

fn agents() {
    agent_of::<1, 1, 1>();
    agent_of::<4, 128, 32>();
    keep! {
        hops::start(_, _, _) hops::arrive(_, _, _) hops::turn_back(_, _) agent::screen(_)
        KeyGuard::check(_, _, _, _, _) KeyGuard::expire(_, _, _)
        agent::set_port_info(_, _, _) Transition::of(_, _, _) Transition::update(_, _)
        Abilities::describe(_, _) agent::Link::update(_, _)
        agent::get_block(_, _, _) agent::set_block(_, _, _)
        Traps::local_change(_) Traps::bad_key(_, _, _) Traps::repress(_, _) Traps::wake_at(_, _)
        Traps::next(_, _, _, _, _) Traps::bad_p_key(_, _, _) Traps::bad_q_key(_, _)
        agent::set_switch_port_info(_, _, _, _, _) agent::set_switch_info(_, _)
        agent::Admission::disclose(_, _, _) Abilities::add_width(_, _) Abilities::add_speed(_, _)
        PerfAgent::<&'static mut [agent::Clearings]>::receive(_, _, _, _)
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    layouts();
    codec();
    exchange();
    client();
    port_control();
    discovery();
    counters();
    agents();
    if cfg!(feature = "planted-panic") {
        let unchecked_hop =
            |smp: &SmpDirectedRoute| smp.initial_path()[usize::from(smp.hop_count())];
        keep! { unchecked_hop(_) }
    }
    true
}

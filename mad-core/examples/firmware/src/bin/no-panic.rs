//! Links only if no accessor, decoder, builder or state machine of mad-core can panic.
//!
//! It keeps the address of each function, so the optimiser must compile it for all arguments. It is
//! never run. Formatting is left out: `core::fmt` has panics of its own.

#![no_std]
#![no_main]

use core::hint::black_box;

use mad_core::{
    DecodeError, decode,
    exchange::*,
    layout::{FieldInfo, LAYOUTS, Layout, LayoutInfo, LayoutVisitor, visit_layouts},
    mad::*,
    notice::{Notice, NoticeSa, Trap},
    port::{self, *},
    rmpp::Receiver,
    route::{Path, Route},
    sa::{self, *},
    smp::{self, *},
    types::*,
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
    // This also keeps the function that names each enumeration's values.
    black_box(LAYOUTS);
    let fields = |layout: &LayoutInfo| consume(layout.fields());
    keep! {
        fields(_) FieldInfo::read(_, _) FieldInfo::read_element(_, _, _)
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
        SmpDirectedRoute::attribute_as::<A>(_) SmpDirectedRoute::modifier::<A>(_)
        Request::set::<A>(_, _, _, _, _) Reply::attribute::<A>(_)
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
    keep! {
        Path::new(_) Path::then(_, _) Path::parent(_) Path::prefix(_, _)
        Route::then(_, _, _) Route::smp(_, _, _, _, _) Request::get(_, _, _, _, _)
        Any::next_packet(_, _, _) Any::on_packet(_, _, _, _) Any::on_undelivered(_, _, _, _)
        Any::on_wake(_, _, _) Any::wake_at(_, _) Any::is_finished(_, _) Any::restart(_)
    }
}

fn machine<M: Machine>() {
    keep! { M::next_request(_, _) M::on_answer(_, _, _, _) M::wake_at(_) M::is_done(_) }
}

fn port_control() {
    machine::<Survey>();
    machine::<Control>();
    keep! {
        Survey::new(_, _) Survey::near(_) Survey::far(_) Control::new(_, _, _) Control::after(_, _, _)
        Change::set(_, _, _) Change::limit_speed(_, _) Change::limit_width(_, _)
        Plan::new(_, _) Plan::preview(_, _) Plan::undo(_, _) Plan::first_unmet(_, _) port::check(_, _, _)
        End::rates(_) Rates::megabits(_) Setting::read(_, _) Diagnosis::of(_, _, _)
    }
}

fn discovery() {
    machine::<Walk<'static>>();
    let nodes = |table: &'static mut heapless::Vec<walk::Node, 8>| table as &mut dyn walk::Table<_>;
    let ports = |table: &'static mut heapless::Vec<walk::Port, 8>| table as &mut dyn walk::Table<_>;
    keep! {
        nodes(_) ports(_) Walk::new(_, _, _, _) Walk::map(_)
        Map::ports(_, _) Map::peer(_, _) Map::path(_, _) Map::path_to_port(_, _, _)
        Map::duplicate(_, _) Map::is_complete(_) Map::find(_, _)
    }
}

#[unsafe(no_mangle)]
extern "C" fn main() -> bool {
    layouts();
    codec();
    exchange();
    port_control();
    discovery();
    if cfg!(feature = "planted-panic") {
        let unchecked_hop =
            |smp: &SmpDirectedRoute| smp.initial_path()[usize::from(smp.hop_count())];
        keep! { unchecked_hop(_) }
    }
    true
}

//! Port control under arbitrary replies.
//!
//! The input picks a change, and then drops, delays or overwrites each reply of the model fabric.
//! Whatever comes back, the machine ends, writes only what it has read with the asked fields
//! altered, and never repeats a retrain that may have taken.

#![no_main]

use ibps_tests::model::scenes::incumbent;
use ibps_tests::model::wire::{self, Field, header, port_info::*};
use ibps_tests::model::{Fabric, Record};
use libfuzzer_sys::fuzz_target;
use mad_core::exchange::{Exchange, Instant, Slot};
use mad_core::port::{Action, Ceiling, Change, Control, Options, Outcome, Setting, Target, Until};
use mad_core::port::{Speed, Vacancy, Width};
use mad_core::route::{Path, Route};
use mad_core::types::Lid;

/// In the order of `Setting::ALL`. FDR10 is not in PortInfo.
const FIELDS: [Option<Field>; 13] = [
    Some(LINK_SPEED_ENABLED),
    Some(LINK_SPEED_EXT_ENABLED),
    Some(LINK_SPEED_EXT_ENABLED2),
    None,
    Some(LINK_WIDTH_ENABLED),
    Some(OPERATIONAL_VLS),
    Some(NEIGHBOR_MTU),
    Some(LID),
    Some(MASTER_SM_LID),
    Some(LMC),
    Some(M_KEY),
    Some(M_KEY_LEASE_PERIOD),
    Some(M_KEY_PROTECT_BITS),
];

/// Fields that a Set must leave at 0 unless it changes them.
const COMMANDS: [Field; 8] = [
    PORT_STATE,
    PORT_PHYSICAL_STATE,
    LINK_DOWN_DEFAULT_STATE,
    CLIENT_REREGISTER,
    LINK_WIDTH_ENABLED,
    LINK_SPEED_ENABLED,
    LINK_SPEED_EXT_ENABLED,
    LINK_SPEED_EXT_ENABLED2,
];

/// The input, followed by endless zeros, which mean no fault.
struct Script<'a>(&'a [u8]);

impl Script<'_> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }
}

/// A change, and the fields of PortInfo that it may alter.
fn change(script: &mut Script) -> (Change, Vec<Field>) {
    use Action::*;
    let actions = [
        Disable,
        Enable,
        EnableIfDisabled,
        Reset,
        Down,
        Arm,
        Activate,
    ];
    let mut change = Change::new(actions.get(usize::from(script.byte() % 8)).copied());
    change.lid_vacancy = Vacancy::Free;
    let mut fields = Vec::new();
    if matches!(change.action, Some(Down | Arm | Activate)) {
        fields.push(PORT_STATE);
    }
    // A rollback retrains by the physical state, whatever was asked.
    fields.push(PORT_PHYSICAL_STATE);
    for _ in 0..script.byte() % 4 {
        match usize::from(script.byte() % 15) {
            13 => {
                change.limit_speed(Ceiling::At(script.pick(&[
                    Speed::Sdr,
                    Speed::Fdr10,
                    Speed::Edr,
                    Speed::Xdr,
                ])));
                fields.extend(FIELDS[..3].iter().flatten());
            }
            14 => {
                change.limit_width(script.pick(&[Ceiling::At(Width::X1), Ceiling::Max]));
                fields.push(LINK_WIDTH_ENABLED);
            }
            index
                if change
                    .set(Setting::ALL[index], script.byte().into())
                    .is_ok() =>
            {
                fields.extend(FIELDS[index]);
            }
            _ => {}
        }
    }
    (change, fields)
}

/// Drives the machine to its end, and returns every reply that it accepted.
fn converse(control: &mut Control, fabric: &mut Fabric, script: &mut Script) -> Vec<[u8; 256]> {
    let mut exchange = Exchange::new(vec![Slot::EMPTY; script.pick(&[8, 1, 2])], 1000);
    let (mut in_flight, mut accepted) = (Vec::new(), Vec::new());
    for _ in 0..20_000 {
        let now = Instant(fabric.now_ms());
        while let Some(request) = exchange.next_packet(now, control) {
            let reply = fabric.transmit(
                incumbent::H1.port(1),
                request.destination().0,
                request.mad(),
            );
            // Where the model is silent, the input may still answer.
            let mut forged = *request.mad();
            (forged[3], forged[4]) = (wire::GET_RESPONSE, forged[1] & 0x80);
            let fault = script.byte();
            let (lost, late, forge) = (fault & 1 != 0, fault & 2 != 0, fault & 4 != 0);
            let mad = reply.map(|reply| reply.mad).or(forge.then_some(forged));
            let Some(mut mad) = mad.filter(|_| !lost) else {
                continue;
            };
            for _ in 0..fault >> 3 {
                mad[usize::from(script.byte() % 128)] = script.byte();
            }
            let delay = if late {
                u64::from(script.byte()) * 8
            } else {
                1
            };
            in_flight.push((now.0 + delay, mad));
        }
        if exchange.is_finished(control) {
            return accepted;
        }
        let wake = exchange
            .wake_at(control)
            .expect("a machine that is not done awaits something");
        in_flight.sort_by_key(|&(due, _)| std::cmp::Reverse(due));
        if let Some((due, mad)) = in_flight.pop_if(|(due, _)| *due <= wake.0) {
            fabric.advance_to(due);
            if exchange.on_packet(Instant(fabric.now_ms()), &mad, control) {
                accepted.push(mad);
            }
        } else {
            fabric.advance_to(wake.0);
            exchange.on_wake(Instant(fabric.now_ms()), control);
        }
    }
    panic!("the machine does not end");
}

/// Whether the Set differs from this reply only where it should.
fn echoes(set: &Record, reply: &[u8; 256], asked: &[Field], may_add_lids: bool) -> bool {
    let is_reading = header::ATTRIBUTE.get(reply) == wire::PORT_INFO.into()
        && header::STATUS.get(reply) == 0
        && header::TID_LOW.get(reply) < header::TID_LOW.get(&set.mad);
    is_reading
        && ALL
            .iter()
            .filter(|field| !asked.contains(field))
            .all(|&field| {
                let (sent, read) = (set.field(field), field.get(&reply[wire::SMP_DATA..]));
                match field {
                    _ if COMMANDS.contains(&field) => sent == 0,
                    LID | MASTER_SM_LID if may_add_lids && !wire::is_unicast(read as u16) => {
                        sent == read || sent == 0x1234
                    }
                    // A key that reads 0 may be hidden, and is then replaced by the one in use.
                    M_KEY if read == 0 => sent == 0 || sent == header::M_KEY.get(&set.mad),
                    _ => sent == read,
                }
            })
}

fuzz_target!(|input: &[u8]| {
    let script = &mut Script(input);
    let path = |hops| Route::Directed(Path::new(hops).unwrap());
    let routes = [
        Route::LOCAL,
        path(&[1, 3]),
        path(&[1, 3, 2]),
        Route::Lid(Lid(3)),
        Route::Lid(Lid(6)),
    ];
    let mut target = Target::new(script.pick(&routes), script.pick(&[1, 2, 0, 5, 9]));
    target.source = Lid(4);
    let (change, asked) = change(script);
    let flags = script.byte();
    let mut options = Options::DEFAULT;
    (options.force, options.verbatim) = (flags & 1 != 0, flags & 2 != 0);
    (options.dry_run, options.wait_ms) = (flags & 0x1c == 0x1c, 5000);
    options.until = script.pick(&[None, Some(Until::LinkUp), Some(Until::Active)]);
    let mut host = if flags & 0x80 == 0 {
        incumbent::managed()
    } else {
        incumbent::unmanaged()
    };

    let mut control = Control::new(target, change, options);
    let replies = converse(&mut control, &mut host.fabric, script);
    let outcome = control
        .outcome()
        .expect("a machine that is done has an outcome");

    let sets: Vec<_> = host.fabric.log.iter().filter(|mad| mad.is_set()).collect();
    assert_eq!(control.has_written(), !sets.is_empty());
    if options.dry_run || matches!(outcome, Outcome::Refused(_) | Outcome::Unread(_)) {
        assert!(sets.is_empty(), "{outcome:?} after a Set");
    }
    let used_placeholder = control.placeholder_fields() != (false, false);
    let port_sets = || sets.iter().filter(|set| set.attribute() == wire::PORT_INFO);
    for set in port_sets() {
        let may_add_lids = used_placeholder;
        assert!(
            replies
                .iter()
                .any(|reply| echoes(set, reply, &asked, may_add_lids)),
            "{set:?}"
        );
    }
    let may_roll_back = options.until.is_some() && control.plan().values().has_rates();
    if control.plan().retrains() && !may_roll_back {
        let is_busy = |reply: &&[u8; 256]| {
            let transaction = header::TID_LOW.get(*reply);
            header::STATUS.get(*reply) & 1 != 0
                && port_sets().any(|set| header::TID_LOW.get(&set.mad) == transaction)
        };
        let refused = replies.iter().filter(is_busy).count();
        let allowed = 1 + refused + usize::from(used_placeholder);
        assert!(port_sets().count() <= allowed, "a retrain was sent again");
    }
});

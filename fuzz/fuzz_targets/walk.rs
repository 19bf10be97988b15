//! Drives a walk with arbitrary replies, in arbitrary order. It must end, send only Gets, and
//! leave a map that agrees with itself.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mad_core::exchange::{Exchange, Instant, Slot};
use mad_core::types::Guid;
use mad_core::walk::{Detail, Found, Map, Node, Options, Port, Task, Walk};

const NODES: usize = 12;
const PORTS: usize = 48;

/// Three tries of each request, in three walks that each visit every port and 64 again. A visit
/// examines up to eight nodes six times, in nine requests, and takes ten more.
const MOST_REQUESTS: usize = 3 * 3 * (PORTS + 64 + NODES) * (8 * 6 * 9 + 10);

/// The input, over and over: a walk must not end merely because the replies ran out.
struct Script<'a>(std::iter::Cycle<std::slice::Iter<'a, u8>>);

impl Script<'_> {
    fn byte(&mut self) -> u8 {
        self.0.next().copied().unwrap_or(0)
    }

    /// Turns a request into a reply. Most are plausible, with few GUIDs, so that nodes meet again.
    fn answer(&mut self, mad: &mut [u8; 256], style: u8) {
        mad[3] |= 0x80;
        mad[4] = 0x80;
        let is_node_info = mad[16..18] == [0, 0x11];
        let data = &mut mad[64..128];
        match style {
            0 => data.fill_with(|| self.byte()),
            1 => mad[5] = self.byte(),
            _ if is_node_info => {
                let (identity, port) = (self.byte(), self.byte());
                data[2] = [2, 2, 1, 3][usize::from(identity >> 6)];
                data[3] = 1 + (identity >> 4 & 3);
                data[19] = identity & 15;
                data[36] = 1 + port % data[3];
                data[27] = data[19] << 4 | data[36];
                data[30..32].copy_from_slice(&[0x10, 0x03]);
            }
            // As PortInfo this is a QDR link, up unless the style says Polling.
            _ => {
                data[0] = style & 1;
                data[31..36].copy_from_slice(&[
                    2,
                    0x74,
                    if style < 5 { 0x20 } else { 0x50 },
                    0,
                    0x47,
                ]);
            }
        }
    }
}

fuzz_target!(|input: &[u8]| {
    let Some((&[shape, target], input)) = input.split_first_chunk() else {
        return;
    };
    let mut options = Options::new();
    options.detail = [
        Detail::Routes,
        Detail::Links,
        Detail::AllPorts,
        Detail::Links,
    ][usize::from(shape & 3)];
    let guid = Guid((target & 15).into());
    options.stop_at = (shape & 4 != 0).then_some(guid);
    options.per_node = (target & 1 != 0).then_some(4);
    let window = 1 + usize::from(shape >> 4 & 3);

    let mut nodes = heapless::Vec::<Node, NODES>::new();
    let mut ports = heapless::Vec::<Port, PORTS>::new();
    let mut tasks = vec![Task::IDLE; window + usize::from(shape >> 6)];
    let mut walk = Walk::new(options, &mut nodes, &mut ports, &mut tasks);
    let mut exchange = Exchange::new(vec![Slot::EMPTY; window], 1000);
    let mut script = Script(input.iter().cycle());
    let mut in_flight = Vec::new();
    let mut requests = 0;
    let mut now = Instant(0);
    while !exchange.is_finished(&walk) {
        while let Some(request) = exchange.next_packet(now, &mut walk) {
            assert_eq!(request.mad()[..4], [1, 0x81, 1, 1], "only directed Gets");
            in_flight.push(*request.mad());
            requests += 1;
        }
        assert!(requests <= MOST_REQUESTS, "the walk does not end");
        if exchange.is_finished(&walk) {
            break;
        }
        if in_flight.is_empty() {
            // Only the pause after BUSY is left to wait for.
            let later = exchange.wake_at(&walk).filter(|&at| at > now);
            now = later.expect("the walk waits for nothing");
            continue;
        }
        let choice = script.byte();
        let mut mad = in_flight.remove(usize::from(choice >> 6) % in_flight.len());
        match choice & 63 {
            60.. => exchange.on_undelivered(now, &mad, &mut walk),
            style => {
                script.answer(&mut mad, style);
                assert!(exchange.on_packet(now, &mad, &mut walk));
            }
        }
    }
    check(&walk.map(), &options);
});

fn check(map: &Map<'_>, options: &Options) {
    let is_whole = map.is_complete() && options.stop_at.is_none();
    assert_eq!(map.nodes().is_empty(), map.start_gap().is_some());
    for (row, node) in map.nodes().iter().enumerate() {
        let guid = node.info().node_guid();
        if is_whole {
            assert!(map.path(node).is_some(), "a node has no path");
            let is_repeat = map.nodes()[..row]
                .iter()
                .any(|earlier| earlier.info().node_guid() == guid);
            assert_eq!(
                is_repeat,
                map.duplicate(node).is_some(),
                "a node is listed twice, or its twin is not"
            );
            assert!(!is_repeat || matches!(map.find(guid), Found::Duplicated(_)));
        }
        for port in map.ports(node) {
            match map.peer(port) {
                Some((_, peer)) => {
                    assert!(
                        map.peer(peer)
                            .is_some_and(|(_, back)| std::ptr::eq(back, port)),
                        "half a cable"
                    );
                }
                None if is_whole && node.is_switch() && port.number() != 0 => {
                    assert!(
                        port.is_read() && !port.is_up(),
                        "a port was left out with no gap"
                    );
                }
                None => {}
            }
        }
    }
}

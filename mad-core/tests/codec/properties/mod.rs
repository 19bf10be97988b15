//! Properties that hold for any bytes. The fuzz targets include the same files.

mod address;
mod client;
pub(crate) mod decode;
pub(crate) mod generate;
pub(crate) mod layouts;
pub(crate) mod transfer;

use std::collections::BTreeSet;

use fastrand::Rng;
use mad_core::layout::{Format, LAYOUTS};

use crate::samples;

fn random_bytes(rng: &mut Rng, length: usize) -> Vec<u8> {
    (0..length).map(|_| rng.u8(..)).collect()
}

#[test]
fn every_accessor_agrees_with_the_bitwise_reference() {
    let mut rng = Rng::with_seed(1);
    for layout in 0..LAYOUTS.len() {
        for round in 0..24 {
            let mut input = random_bytes(&mut rng, 18 + 256);
            input[0] = layout as u8;
            if round < 2 {
                input[2..18].fill([0, 0xff][round]);
                input[18..].fill([0xff, 0][round]);
            }
            layouts::check(&input);
        }
    }
}

#[test]
fn decoding_tells_the_truth_about_damaged_mads() {
    let mut rng = Rng::with_seed(2);
    for sample in samples::all() {
        decode::check(&sample);
        for _ in 0..600 {
            let mut damaged = sample.clone();
            damaged[rng.usize(..48)] = if rng.bool() { rng.u8(..64) } else { rng.u8(..) };
            if rng.u8(..4) == 0 {
                damaged.resize(rng.usize(..600), 0);
            }
            decode::check(&damaged);
        }
    }
}

#[test]
fn tables_survive_loss_and_corruption() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1500 {
        let length = rng.usize(3..90);
        transfer::check(&random_bytes(&mut rng, length));
    }
}

#[test]
fn the_client_returns_only_what_a_reply_held() {
    let mut rng = Rng::with_seed(6);
    let mut successes = [0; 3];
    for _ in 0..6000 {
        let input = random_bytes(&mut rng, 2 + 6 * 12);
        successes[usize::from(input[0] % 3)] += u32::from(client::succeeds(&input));
    }
    assert!(successes.iter().all(|&count| count > 100), "{successes:?}");
}

#[test]
fn an_address_means_what_a_plain_reading_gives() {
    let mut rng = Rng::with_seed(7);
    let pieces = [
        "0", "0", "1", "9", "c903", "0002", "0x", "H-", ":", ":", "::", ",", " ", "+",
    ];
    for _ in 0..30_000 {
        let word: String = (0..rng.u8(..10))
            .filter_map(|_| rng.choice(pieces))
            .collect();
        address::check(word.as_bytes());
    }
}

#[test]
fn every_generated_mad_decodes_to_its_layout() {
    let mut rng = Rng::with_seed(4);
    for layout in 0..LAYOUTS.len() {
        for round in 0..30 {
            let length = if round < 4 {
                3 + round
            } else {
                rng.usize(3..520)
            };
            let mut input = random_bytes(&mut rng, length);
            input[2] = layout as u8;
            generate::check(&input);
        }
    }
    generate::check(&[0; 2]);
    generate::check(&[0xff; 600]);
}

#[test]
fn the_generator_reaches_every_method_every_trap_and_every_bit_of_a_field() {
    let mut rng = Rng::with_seed(5);
    let (mut kinds, mut traps) = (BTreeSet::new(), BTreeSet::new());
    for layout in LAYOUTS {
        let mut ones = [0; 256];
        for _ in 0..64 {
            let generated =
                mad_core::generate::mad_of(layout, &random_bytes(&mut rng, 520)).unwrap();
            let mad = generated.bytes();
            kinds.insert((
                if mad[1] >> 4 == 3 || mad[1] >> 4 == 4 {
                    0x30
                } else {
                    mad[1]
                },
                mad[3],
            ));
            if layout.name().starts_with("Trap") {
                traps.insert(u16::from_be_bytes([mad[68], mad[69]]));
            }
            ones.iter_mut()
                .zip(generated.contents())
                .for_each(|(ones, byte)| *ones |= byte);
        }
        // A header's fields are not free, nor are the counts of the GIDs that must fit the MAD.
        let is_header = layout.field("MgmtClass").is_some();
        for (_, field) in layout.fields().filter(|_| !is_header) {
            let is_free = !matches!(field.format(), Format::Reserved | Format::Element(_))
                && !field.name().ends_with("GIDCount")
                && field.count() != 0;
            if let Some(seen) = field.read(&ones).filter(|_| is_free) {
                assert_eq!(
                    seen.count_ones() as usize,
                    field.width(),
                    "{}.{}",
                    layout.name(),
                    field.name()
                );
            }
        }
    }
    let methods = |class| {
        kinds
            .iter()
            .filter(move |kind| kind.0 == class)
            .map(|kind| kind.1)
    };
    assert!(methods(0x01).eq([0x01, 0x02, 0x05, 0x07, 0x81]));
    assert!(methods(0x81).eq([0x01, 0x02, 0x81]));
    assert!(methods(0x03).eq([0x01, 0x02, 0x06, 0x12, 0x14, 0x15, 0x81, 0x86, 0x92, 0x95]));
    assert!(methods(0x04).eq([0x01, 0x02, 0x81]));
    assert!(methods(0x30).eq([0x01, 0x02, 0x81]));
    assert_eq!(traps.len(), 16);
}

//! Properties that hold for any bytes. The fuzz targets include the same files.

pub(crate) mod decode;
pub(crate) mod layouts;
pub(crate) mod transfer;

use fastrand::Rng;
use mad_core::layout::LAYOUTS;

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

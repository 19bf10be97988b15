//! Rare scenes, each named for what must hold in it. Every property is judged in all of them.

mod addresses;
mod advice;
mod keys;
mod mini;
mod sets;
mod success;
mod undo;
mod undo_routes;

use super::case::Case;

fn lines(scene: &str) -> Vec<String> {
    let lines = scene.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(String::from).collect()
}

#[track_caller]
fn holds(scene: &str) {
    let scene = lines(scene);
    let verdict = Case::new().replay(&scene);
    assert!(verdict.is_ok(), "{}", Case::report(&scene));
}

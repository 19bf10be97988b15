//! In ibps, data goes one way.

use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 8] = [
    "base", "args", "host", "fabric", "locate", "ops", "render", "cli",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![path]
            }
        })
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

/// Each file of a layer, and its code without comments and strings.
fn code_of(layer: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ibps/src");
    let files = sources(&root.join(layer));
    assert!(!files.is_empty(), "{layer}");
    let code = |path: &PathBuf| {
        let text = std::fs::read_to_string(path).unwrap();
        let lines: Vec<_> = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        let text = lines
            .join("\n")
            .replace("\\\\", "")
            .replace("\\\"", "")
            .replace("'\"'", "");
        text.split('"').step_by(2).collect()
    };
    files
        .into_iter()
        .map(|path| (path.clone(), code(&path)))
        .collect()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// The top-level modules that code names: after `crate::`, or after enough `super::` to get there.
fn layers_used(code: &str, depth: usize) -> Vec<&str> {
    let to_root = "super::".repeat(depth);
    let after = ["crate::", &to_root].map(|prefix| code.split(prefix).skip(1).collect::<Vec<_>>());
    let named = after
        .into_iter()
        .flatten()
        .flat_map(|rest| match rest.starts_with('{') {
            true => words(rest.split(';').next().unwrap()).collect(),
            false => words(rest).take(1).collect::<Vec<_>>(),
        });
    named.filter(|word| LAYERS.contains(word)).collect()
}

#[test]
fn imports_are_found_however_they_are_written() {
    let code = "use crate::{base::x, ops}; use super::super::render::Page; crate::cli::run(); use super::host;";
    assert_eq!(layers_used(code, 2), ["base", "ops", "cli", "render"]);
}

#[test]
fn no_layer_uses_a_later_one() {
    for (rank, layer) in LAYERS.iter().enumerate() {
        for (path, code) in code_of(layer) {
            let parts = path.iter().rev().position(|part| part == "src").unwrap();
            let depth = parts - usize::from(path.ends_with("mod.rs"));
            for used in layers_used(&code, depth) {
                assert!(
                    LAYERS[..=rank].contains(&used),
                    "{} uses {used}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn every_module_is_a_layer() {
    let root = include_str!("../../../ibps/src/lib.rs");
    let mut modules: Vec<_> = root
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    modules.retain(|module| !LAYERS.contains(module));
    assert_eq!(modules, [""; 0]);
}

#[test]
fn a_renderer_cannot_reach_the_system_and_an_operation_cannot_print() {
    let outside = ["System", "system", "Linux"];
    for (layer, forbidden) in [
        (
            "render",
            &[
                "System",
                "Linux",
                "Fabric",
                "Host",
                "Locator",
                "File",
                "read_attribute",
            ][..],
        ),
        ("ops", &outside),
        ("ops", &["Console", "Stream", "println", "eprintln"]),
        ("locate", &outside),
    ] {
        for (path, code) in code_of(layer) {
            let found = words(&code).find(|word| forbidden.contains(word));
            assert_eq!(found, None, "in {}", path.display());
        }
    }
}

#[test]
fn a_renderer_sees_values_and_no_machine_or_route_candidate() {
    let live = [
        "Survey", "Control", "Batch", "Member", "Lane", "Located", "locate",
    ];
    for (path, code) in code_of("render") {
        let found = words(&code).find(|word| live.contains(word));
        assert_eq!(found, None, "in {}", path.display());
    }
}

#[test]
fn only_the_keys_own_file_puts_it_in_a_request() {
    for layer in ["fabric", "locate", "ops"] {
        for (path, code) in code_of(layer) {
            let code: String = code.split_whitespace().collect();
            let mut uses = code.split("settings.key").skip(1);
            // Anybody may ask whether there is one.
            let is_test = |rest: &str| {
                [".is_some", ".is_none", "_is_typed"]
                    .iter()
                    .any(|test| rest.starts_with(test))
            };
            assert!(
                path.ends_with("key.rs") || uses.all(is_test),
                "in {}",
                path.display()
            );
        }
    }
}

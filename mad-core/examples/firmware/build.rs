//! Links with our memory map.

fn main() {
    println!("cargo::rerun-if-changed=link.x");
    println!(
        "cargo::rustc-link-arg-bins=-T{}/link.x",
        env!("CARGO_MANIFEST_DIR")
    );
    if cfg!(feature = "find-panic") {
        println!("cargo::rustc-link-arg-bins=--defsym=a_panic_is_reachable=reset");
    }
}

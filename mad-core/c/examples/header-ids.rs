//! Prints the part of `madc.h` that names each layout, field and count. `scripts/c-header` runs it.

#[path = "../src/api/ids.rs"]
mod ids;

/// `MADC_NAME_SIZE`, less the NUL.
const LONGEST_NAME: usize = 63;

fn checked(name: &str) -> String {
    assert!(name.len() <= LONGEST_NAME, "{name} does not fit");
    name.replace('.', "_")
}

fn main() {
    println!(
        "// The ids of layouts and their fields. They belong to this header's library: store names."
    );
    println!("enum {{");
    for (id, layout) in ids::layouts() {
        let prefix = format!("MADC_{}", checked(layout.name()));
        println!("  {prefix} = {id},");
        assert!(
            layout.fields().count() <= 0x100,
            "{prefix} has too many fields"
        );
        for (id, (parent, field)) in ids::fields(id, layout) {
            let name: Vec<_> = parent.into_iter().chain([field.name()]).collect();
            println!("  {prefix}_{} = {id:#06x},", checked(&name.join(".")));
        }
    }
    println!("}};\n\n// A port's counts, and their number.\nenum {{");
    for (id, counter) in ids::counters() {
        println!("  MADC_COUNT_{} = {id},", checked(counter.name()));
    }
    println!("  MADC_COUNTS = {},\n}};", ids::counters().count());
}

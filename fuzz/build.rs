//! For the differential target: links libibmad, with a C function that finds its field constants by name.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "libibmad")]
    link_libibmad();
}

#[cfg(feature = "libibmad")]
fn link_libibmad() {
    use std::{env, fs, path::Path};

    const TABLE: &str = "../tests/tests/oracle/tables/libibmad.txt";
    println!("cargo::rerun-if-changed={TABLE}");
    let table = fs::read_to_string(TABLE).expect(TABLE);
    let cases: String = table
        .split([' ', '+', '\n'])
        .filter(|word| word.starts_with("IB_"))
        .map(|name| format!("\tif (!strcmp(name, \"{name}\")) return {name};\n"))
        .collect();
    let source = format!(
        "#include <infiniband/mad.h>\n#include <string.h>\n\
         int libibmad_constant(const char *name)\n{{\n{cases}\treturn -1;\n}}\n"
    );
    let path = Path::new(&env::var_os("OUT_DIR").unwrap()).join("constants.c");
    fs::write(&path, source).unwrap();
    cc::Build::new().file(path).compile("constants");
}

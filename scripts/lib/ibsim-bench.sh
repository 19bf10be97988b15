# shellcheck shell=bash
# Runs an example that times a release build of ibps under ibsim: run_under_ibsim EXAMPLE
run_under_ibsim() {
    cargo build --quiet --locked --release --package ibps --target-dir target
    cc -O2 -Wall -Werror -U_FORTIFY_SOURCE -shared -fPIC -o target/meter.so tests/examples/walk-bench/meter.c -ldl
    cargo run --quiet --locked --package ibps-tests --example "$1" -- \
        "$PWD/target/release/ibps" "$PWD/target/meter.so"
}

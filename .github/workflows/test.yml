name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # scripts/test is written for Debian 12, and the static build is tested on this Rust.
      image: rust:1.95-bookworm
      # The initramfs images are built in a mount namespace.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - name: Let git read the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      # scripts/test will not install it on a runner that has an RDMA adapter, lest it start.
      # In a container no service starts.
      - name: Install OpenSM
        run: apt-get update && apt-get install -y --no-install-recommends opensm
      - run: scripts/test
        env:
          CARGO_INCREMENTAL: "0"

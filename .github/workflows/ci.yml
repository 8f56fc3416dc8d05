name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Debian, because Ubuntu has Chromium and Firefox only as snaps.
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size=2g
    steps:
      - uses: actions/checkout@v5
        with:
          # .ci/run dates some files by their last commit.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            /root/.cache/ringside
            /usr/local/cargo/registry
          key: ringside-${{ hashFiles('Cargo.lock', 'Cargo.toml', 'game_like_viewer/no_inventory/**', '.ci/run', '.github/workflows/ci.yml') }}
      - name: Test
        env:
          # Firefox will not run as root in the runner's home folder.
          HOME: /root
          CARGO_INCREMENTAL: 0
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          .ci/run

  server:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.96.0
      - uses: Swatinem/rust-cache@v2
      - name: Test the server
        run: >-
          cargo test --locked --no-fail-fast
          --package ringside-agents --package ringside-cli --package ringside-history
          --package ringside-model --package ringside-sources --package ringside-store

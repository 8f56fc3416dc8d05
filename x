#!/usr/bin/env bash
# Ringside's launcher. It finds or installs what is needed, then builds, runs, tests or measures.
set -euo pipefail

usage() {
    cat <<'USAGE'
./x run [ARGS]   Build and start Ringside. ARGS go to `ringside`; try --help.
./x build        Leave the optimised, self-contained binary at dist/ringside.
./x package      Leave an archive of the binary, and the npm package, in dist/.
./x test         Run every formatter, linter and test.
./x bench        Run the benchmarks.
./x dev [ARGS]   Like run, but quick to rebuild and not optimised.
USAGE
}

readonly WASM=wasm32-unknown-unknown
readonly OLDEST_RUST=1.95
readonly CONDA_RUST=1.96.0

caller=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$PWD
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ringside
target=${CARGO_TARGET_DIR:-$root/target}

say() { printf '%s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

rust_is_recent() {
    local version
    version=$(rustc --version 2>/dev/null | cut -d' ' -f2) || return 1
    printf '%s\n' "$OLDEST_RUST" "$version" | sort -CV
}

rust_has_wasm() {
    rust_is_recent && [[ -d $(rustc --print target-libdir --target $WASM) ]]
}

find_toolchain() {
    rust_has_wasm && return
    if [[ ! -x $cache/toolchain/bin/rustc ]]; then
        rust_is_recent && has rustup && rustup target add $WASM >&2 && rust_has_wasm && return
        has micromamba || die "Ringside needs Rust $OLDEST_RUST or later with the Wasm target.
Install rustup (https://rustup.rs), then run: rustup update && rustup target add $WASM"
        say "Installing a Rust toolchain with the Wasm target in $cache/toolchain"
        micromamba create --yes --quiet --prefix "$cache/toolchain" --channel conda-forge \
            "rust=$CONDA_RUST" "rust-std-$WASM=$CONDA_RUST" >&2
    fi
    export PATH=$cache/toolchain/bin:$PATH
    rust_has_wasm || die "The toolchain in $cache/toolchain is damaged. Delete it and try again."
}

install_node_packages() {
    has npm || die "The tests and benchmarks need Node.js 20 or later."
    has "${CHROMIUM:-chromium}" || die "The tests and benchmarks need chromium on PATH, or CHROMIUM=path."
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci >&2
}

# Fills web/dist from the Wasm of a profile. The slow part is skipped when its inputs are unchanged.
build_web() {
    local profile=$1
    shift
    local wasm=$target/$WASM/$profile/ringside_viewer.wasm stamp=web/build/stamp inputs
    cargo build --locked --package ringside-viewer --target $WASM --profile "$profile"
    inputs="$* $(cat "$wasm" web/src/* web/bundle/src/* assets/fonts/lazy/* | cksum)"
    [[ -d web/dist && -f $stamp && $(<$stamp) == "$inputs" ]] && return
    rm -f $stamp
    cargo run --locked --quiet --release --package ringside-bundle -- "$wasm" "$@"
    printf '%s' "$inputs" >$stamp
}

build() {
    build_web wasm
    cargo build --locked --release --package ringside-cli
    mkdir -p dist
    # Replaced, not overwritten, so that a running Ringside is left alone.
    cp "$target/release/ringside" dist/ringside.new
    mv dist/ringside.new dist/ringside
}

# The licence of every crate that goes into the binary or its Wasm.
crate_licences() {
    local tree=(cargo tree --locked --edges 'normal,no-proc-macro' --prefix none --format '{p} {l} {r}')
    local name version licence
    {
        "${tree[@]}" --package ringside-cli
        "${tree[@]}" --package ringside-viewer --target $WASM
    } | grep -v -e '^ringside-' -e '^inventory ' -e '(\*)$' | sort -u | while read -r name version licence; do
        printf '\n===== %s %s: %s =====\n\n' "$name" "$version" "$licence"
        find "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}" -type f \
            \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
            ! -name '*.rs' -exec cat {} +
    done
}

# Packs dist/ringside with all that should travel with it, and prints the archive's path.
archive() {
    local name folder shell
    name=$(dist/ringside --version | tr ' ' -)-$(rustc --print host-tuple)
    folder=dist/$name
    rm -rf "$folder"
    mkdir -p "$folder"/{assets/fonts,completions}
    cp -R dist/ringside LICENSE ./*.md docs "$folder"
    cp -R assets/fonts/licences "$folder/assets/fonts"
    { crate_licences; dist/ringside licences; } >"$folder/THIRD-PARTY.txt"
    for shell in bash:ringside.bash zsh:_ringside fish:ringside.fish powershell:ringside.ps1 elvish:ringside.elv; do
        dist/ringside completions "${shell%:*}" >"$folder/completions/${shell#*:}"
    done
    tar -czf "$folder.tar.gz" -C dist "$name"
    rm -r "$folder"
    echo "$folder.tar.gz"
}

# The archive's binary must work far from the checkout, in an empty home folder.
check_archive() {
    local home packed
    home=$(mktemp -d)
    packed=$(set -e; archive)
    tar -xzf "$packed" -C "$home" --strip-components 1
    (cd "$home" && env -i HOME="$home" ./ringside export demo >demo.md && [[ -s demo.md ]])
    rm -r "$home" "$packed"
}

# The manual's plugin must build in a crate that has none of this workspace's Bevy features.
check_plugin() {
    cp Cargo.lock examples/plugin/
    CARGO_TARGET_DIR=$target cargo check --manifest-path examples/plugin/Cargo.toml
}

# A missing checker is said aloud on a developer's machine, and is a failure in CI.
if_installed() {
    if has "$1" || [[ ${CI:-} == true ]]; then "$@"; else say "NOT RUN: $1 is not installed."; fi
}

check() {
    cargo fmt --all --check
    if_installed shellcheck x .ci/run fuzz/run
    if_installed ruff check --no-cache assets examples
    if_installed mypy --cache-dir=/dev/null --strict --ignore-missing-imports assets/fonts/regenerate.py
    if_installed mypy --cache-dir=/dev/null --strict assets/prices/regenerate.py
    if_installed mypy --cache-dir=/dev/null --strict --exclude node_modules examples
    [[ $(cargo tree --locked --workspace --invert inventory --depth 1 | wc -l) -eq 2 ]] ||
        die "Something besides bevy_reflect uses inventory. See game_like_viewer/no_inventory."
    cargo clippy --locked --package ringside-viewer --target $WASM --profile wasm -- --deny warnings
    # Whole-program optimisation uses one core, so the other compiles the Rust tests meanwhile.
    build &
    building=$!
    trap 'kill "$building" 2>/dev/null' EXIT
    cargo clippy --locked --workspace --all-targets -- --deny warnings
    cargo test --locked --workspace --no-run
    wait "$building"
    trap - EXIT
    # Many of them wait for a timeout or a process, and use no core while they do.
    cargo test --locked --workspace -- --test-threads "$(($(getconf _NPROCESSORS_ONLN) + 2))"
    check_archive
    check_plugin
    npm run --silent lint
    node --test --test-reporter=spec server/tests/openapi/answers.test.js web/package/protocol.test.js
    npm test --silent
}

command=${1:-}
shift || true
case $command in
    run)
        find_toolchain
        build >&2
        cd "$caller"
        exec "$root/dist/ringside" "$@"
        ;;
    dev)
        find_toolchain
        build_web wasm-dev --quick >&2
        cargo build --locked --package ringside-cli
        target=$(cd "$target" && pwd)
        cd "$caller"
        exec "$target/debug/ringside" "$@"
        ;;
    build)
        find_toolchain
        build
        ;;
    package)
        find_toolchain
        has npm || die "The npm package needs Node.js 20 or later."
        build
        archive
        node web/package/pack.js dist
        ;;
    test)
        find_toolchain
        install_node_packages
        check
        ;;
    bench)
        find_toolchain
        install_node_packages
        build
        node tests/bench/main.js "$@"
        ;;
    help | --help | -h) usage ;;
    *) usage >&2; exit 2 ;;
esac

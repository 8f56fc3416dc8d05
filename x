#!/usr/bin/env bash
# Ringside's launcher. It finds or installs what is needed, then builds, runs, tests or measures.
set -euo pipefail

usage() {
    cat <<'USAGE'
./x run [ARGS]   Build and start Ringside. ARGS go to `ringside`; try --help.
./x build        Leave the optimised, self-contained binary at dist/ringside.
./x package      Leave the binary in dist/ as an archive, a wheel and an npm package.
./x test         Run every formatter, linter and test.
./x bench        Run the benchmarks.
./x dev [ARGS]   Like run, but quick to rebuild and not optimised.
USAGE
}

readonly WASM=wasm32-unknown-unknown
readonly IN_BROWSER=(--package ringside-viewer --package ringside-math-wasm --target "$WASM")
readonly OLDEST_RUST=1.95
readonly CONDA_RUST=1.96.0
readonly OLDEST_GLIBC=2.17

caller=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$PWD
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ringside
target=${CARGO_TARGET_DIR:-$root/target}
binary=ringside
[[ $OSTYPE == msys* || $OSTYPE == cygwin* ]] && binary=ringside.exe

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
    local compiled=$target/$WASM/$profile stamp=web/build/stamp inputs
    cargo build --locked "${IN_BROWSER[@]}" --profile "$profile"
    inputs="$* $(cat "$compiled"/*.wasm web/src/* web/bundle/src/* assets/fonts/*.ttf assets/fonts/lazy/* | cksum)"
    [[ -d web/dist && -f $stamp && $(<$stamp) == "$inputs" ]] && return
    rm -f $stamp
    cargo run --locked --quiet --release --package ringside-bundle -- "$compiled" "$@"
    printf '%s' "$inputs" >$stamp
}

# Replaced, not overwritten, so that a running Ringside is left alone.
copy_to_dist() {
    mkdir -p dist
    cp "$1/$binary" dist/ringside.new
    mv dist/ringside.new dist/$binary
}

build() {
    build_web wasm
    cargo build --locked --release --package ringside-cli
    copy_to_dist "$target/release"
}

# Zig can link against a C library that is older than this machine's.
build_for_any_linux() {
    local host
    host=$(rustc --print host-tuple)
    build_web wasm
    uvx --from cargo-zigbuild==0.24.1 --with ziglang==0.17.1 cargo-zigbuild zigbuild \
        --locked --release --package ringside-cli --target "$host.$OLDEST_GLIBC"
    copy_to_dist "$target/$host/release"
}

# The licence of every crate that goes into the binary or its Wasm.
crate_licences() {
    local tree=(cargo tree --locked --edges 'normal,no-proc-macro' --prefix none --format '{p} {l} {r}')
    local name version licence
    {
        "${tree[@]}" --package ringside-cli
        "${tree[@]}" "${IN_BROWSER[@]}"
    } | grep -v -e '^$' -e '^ringside-' -e '^inventory ' -e '(\*)$' | sort -u | while read -r name version licence; do
        printf '\n===== %s %s: %s =====\n\n' "$name" "$version" "$licence"
        find "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}" -type f \
            \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
            ! -name '*.rs' -exec cat {} +
    done
}

# Packs dist/ringside with all that should travel with it into a folder, and prints each package's path.
pack() {
    local version host folder shell
    version=$(dist/ringside --version | cut -d' ' -f2)
    host=$(rustc --print host-tuple)
    folder=$1/ringside-$version-$host
    rm -rf "$folder"
    mkdir -p "$folder"/{assets/fonts,completions}
    cp -R dist/$binary LICENSE ./*.md docs "$folder"
    cp -R assets/fonts/licences "$folder/assets/fonts"
    { crate_licences; dist/ringside licences; } >"$folder/THIRD-PARTY.txt"
    for shell in bash:ringside.bash zsh:_ringside fish:ringside.fish powershell:ringside.ps1 elvish:ringside.elv; do
        dist/ringside completions "${shell%:*}" >"$folder/completions/${shell#*:}"
    done
    python3 packaging/pack.py "$folder" "$version" "$host"
    rm -r "$folder"
}

pack_and_try() {
    local packages
    packages=$(set -e; pack "$1")
    while read -r package; do packaging/try "${package%$'\r'}" </dev/null; done <<<"$packages"
}

check_packages() {
    local scratch
    scratch=$(mktemp -d)
    if_installed uvx --version
    if has uvx; then pack_and_try "$scratch"; fi
    rm -r "$scratch"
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
    if_installed shellcheck x .ci/run fuzz/run packaging/try
    if_installed ruff check --no-cache assets examples packaging
    if_installed mypy --cache-dir=/dev/null --strict --ignore-missing-imports assets/fonts/regenerate.py
    if_installed mypy --cache-dir=/dev/null --strict assets/prices/regenerate.py packaging/pack.py
    if_installed mypy --cache-dir=/dev/null --strict --exclude node_modules examples
    [[ $(cargo tree --locked --workspace --invert inventory --depth 1 | wc -l) -eq 2 ]] ||
        die "Something besides bevy_reflect uses inventory. See game_like_viewer/no_inventory."
    cargo clippy --locked "${IN_BROWSER[@]}" --profile wasm -- --deny warnings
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
    check_packages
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
        for program in npm python3 uvx; do
            has $program || die "Packaging needs Node.js 20, Python 3 and uv, and $program is missing."
        done
        if [[ $OSTYPE == linux* ]]; then build_for_any_linux; else build; fi
        pack_and_try dist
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

//! Chooses the page that the binary embeds, and builds it when `./x` has not, as under
//! `cargo install`.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const WASM: &str = "wasm32-unknown-unknown";
/// Where `./x` leaves the page.
const PREBUILT: &str = "../web/dist";
/// Variables that describe this crate and its machine. The viewer's build scripts would take them
/// for their own.
const NOT_INHERITED: [&str; 5] =
    ["CARGO_BUILD_TARGET", "CARGO_CFG_", "CARGO_FEATURE_", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS"];

fn main() {
    if let Err(error) = embed_page() {
        println!("cargo::error={error}");
    }
}

fn embed_page() -> Result {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut page = PathBuf::from(PREBUILT);
    println!("cargo::rerun-if-changed=build.rs");
    // A debug build reads the page from disk as it runs.
    let is_debug = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some();
    if !is_debug {
        // While it is missing this script always runs, and the inner cargo sees what has changed.
        println!("cargo::rerun-if-changed={PREBUILT}");
        if !page.exists() {
            require_wasm_target()?;
            page = build_page(&out)?;
        }
    }
    let files = format!(
        "#[derive(RustEmbed)] #[folder = {page:?}] #[allow_missing = {is_debug}] pub struct Dist;"
    );
    Ok(fs::write(out.join("dist.rs"), files)?)
}

fn require_wasm_target() -> Result {
    let mut rustc = Command::new(env::var("RUSTC")?);
    let libraries = rustc.args(["--print", "target-libdir", "--target", WASM]).output()?.stdout;
    if Path::new(String::from_utf8(libraries)?.trim()).is_dir() {
        return Ok(());
    }
    // `cargo +NAME install` needs the target on that toolchain, which need not be the default.
    let toolchain = env::var("RUSTUP_TOOLCHAIN").map(|name| format!(" --toolchain {name}"));
    let fix = format!("rustup target add {WASM}{}", toolchain.unwrap_or_default());
    Err(format!("Ringside's viewer needs the Wasm target. Run this, then try again: {fix}").into())
}

/// The two steps of `./x`'s `build_web`, with every file written under `out`.
fn build_page(out: &Path) -> Result<PathBuf> {
    // Cargo assumes that its own git checkouts never change, so it would take an earlier revision's
    // artifacts for current. Each checkout is named after its revision.
    let checkout = fs::canonicalize("..")?;
    let target = out.join("target").join(checkout.file_name().unwrap_or_default());
    let web = out.join("web");
    let packages = ["--package", "ringside-viewer", "--package", "ringside-math-wasm"];
    run(cargo("build", &target)?.args(packages).args(["--profile", "wasm", "--target", WASM]))?;

    let bundle = ["--package", "ringside-bundle", "--release"];
    let compiled = target.join(WASM).join("wasm");
    run(cargo("run", &target)?.args(bundle).arg("--").args([&compiled, &web]))?;
    Ok(web.join("dist"))
}

/// The outer cargo has locked its own folders, so this one works in `target`.
fn cargo(task: &str, target: &Path) -> Result<Command> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir("..").args([task, "--locked"]);
    cargo.env("CARGO_TARGET_DIR", target).env("CARGO_BUILD_BUILD_DIR", target);
    for (name, _) in env::vars_os() {
        if NOT_INHERITED.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    Ok(cargo)
}

/// Exits on failure, because only then does cargo show what a build script's children said.
fn run(command: &mut Command) -> Result {
    if !command.status()?.success() {
        eprintln!("Ringside's viewer could not be built.");
        std::process::exit(1);
    }
    Ok(())
}

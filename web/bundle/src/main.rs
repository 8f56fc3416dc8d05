//! Assembles the folder that the server embeds, from the compiled Wasm and the page.
//!
//! Usage: `ringside-bundle COMPILED [OUT] [--quick]`, in the repository's root, where `COMPILED` is
//! the folder in which cargo left the Wasm. The result is `OUT/dist`, and `OUT/build` gets the glue with its type declarations. `OUT` is `web` unless it
//! is given. `--quick` keeps function names and compresses lightly, for the edit-and-see loop.
//!
//! There is no `wasm-opt` step: its output is smaller, but compresses to more.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};
use wasm_bindgen_cli_support::Bindgen;

/// Each crate that is compiled to Wasm, and what the page calls it.
const MODULES: [(&str, &str); 2] =
    [("ringside_viewer", "ringside"), ("ringside_math_wasm", "ringside_math")];
const PAGE: &str = "web/src";
const FONTS: &str = "assets/fonts/lazy";
/// Those of the page's own fields and dialogs.
const PAGE_FONTS: [&str; 2] = ["assets/fonts/sans.ttf", "assets/fonts/sans-bold.ttf"];

fn main() -> Result<()> {
    let quick = env::args_os().any(|argument| argument == "--quick");
    let mut paths = env::args_os().skip(1).filter(|it| it != "--quick").map(PathBuf::from);
    let compiled = paths.next().context("usage: ringside-bundle COMPILED [OUT] [--quick]")?;
    let out = paths.next().unwrap_or("web".into());
    let (build, dist) = (out.join("build"), out.join("dist"));

    let mut glue = Vec::new();
    for (library, name) in MODULES {
        Bindgen::new()
            .input_path(compiled.join(library).with_extension("wasm"))
            .out_name(name)
            .web(true)?
            .typescript(true)
            .remove_name_section(!quick)
            .remove_producers_section(true)
            .generate(&build)?;
        glue.extend([".js", "_bg.wasm"].map(|end| build.join(format!("{name}{end}"))));
    }

    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    let fonts = dist.join("fonts");
    fs::create_dir_all(&fonts)?;
    for file in files_in(PAGE)?.iter().chain(&glue).chain(&PAGE_FONTS.map(PathBuf::from)) {
        compress(file, &dist, quick).with_context(|| format!("compressing {}", file.display()))?;
    }
    // WOFF2 is compressed already.
    for font in files_in(FONTS)? {
        fs::copy(&font, fonts.join(font.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

fn files_in(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("reading {folder}"))?;
    entries.map(|entry| Ok(entry?.path())).collect()
}

/// Browsers accept brotli only from secure origins, so a phone on plain HTTP needs gzip.
fn compress(file: &Path, dist: &Path, quick: bool) -> Result<()> {
    let bytes = fs::read(file)?;
    let name = file.file_name().unwrap_or_default().display();
    let create = |extension| fs::File::create(dist.join(format!("{name}.{extension}")));

    let level = if quick { Compression::fast() } else { Compression::best() };
    let mut gzip = GzEncoder::new(create("gz")?, level);
    gzip.write_all(&bytes)?;
    gzip.finish()?;

    let quality = if quick { 1 } else { 11 };
    let parameters = brotli::enc::BrotliEncoderParams { quality, lgwin: 24, ..Default::default() };
    brotli::BrotliCompress(&mut bytes.as_slice(), &mut create("br")?, &parameters)?;
    Ok(())
}

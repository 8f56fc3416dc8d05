//! Rebuilds a release binary when the page that it embeds has changed.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A debug build reads the page from disk as it runs.
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rerun-if-changed=../web/dist");
    }
}

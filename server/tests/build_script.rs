//! `build.rs`, run in an empty checkout with stand-ins for cargo and rustc.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failed expectation should fail its test")]

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

/// What one run of the script told cargo, which folder it embeds, and each inner cargo's arguments
/// and environment.
struct Run {
    said: String,
    embedded: String,
    inner: String,
}

fn run(script: &Path, folders: &[&str], variables: &[(&str, &str)]) -> Run {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join("revision").join(name);
    for folder in ["server", "out"].iter().chain(folders) {
        fs::create_dir_all(at(folder)).unwrap();
    }
    for (name, text) in [("cargo", "(echo \"$*\"; env) >>inner"), ("rustc", "echo ../wasm-std")] {
        fs::write(at(name), format!("#!/bin/sh\n{text}\n")).unwrap();
        fs::set_permissions(at(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = Command::new(script);
    command.current_dir(at("server")).env_clear().envs(variables.to_vec());
    command.envs([("OUT_DIR", at("out")), ("CARGO", at("cargo")), ("RUSTC", at("rustc"))]);
    let said = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let read = |name| fs::read_to_string(at(name)).unwrap_or_default();
    Run { said, embedded: read("out/dist.rs"), inner: read("inner") }
}

#[test]
fn only_a_release_build_without_a_page_builds_one() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script");
    let mut rustc = Command::new("rustc");
    assert!(
        rustc.args(["--edition=2024", "build.rs", "-o"]).arg(&script).status().unwrap().success()
    );

    let debug = run(&script, &[], &[("CARGO_CFG_DEBUG_ASSERTIONS", "")]);
    let prebuilt = run(&script, &["web/dist"], &[]);
    for run in [debug, prebuilt] {
        assert!(run.embedded.contains("\"../web/dist\"") && run.inner.is_empty(), "{}", run.said);
    }

    let stopped = run(&script, &[], &[("RUSTUP_TOOLCHAIN", "beta")]);
    assert!(stopped.said.contains("cargo::error=") && stopped.inner.is_empty());
    assert!(stopped.said.ends_with("rustup target add wasm32-unknown-unknown --toolchain beta\n"));

    let installed = run(&script, &["wasm-std"], &[("CARGO_CFG_UNIX", "")]);
    assert!(installed.embedded.contains("/out/web/dist\""), "{}", installed.said);
    assert!(installed.embedded.contains("allow_missing = false"));
    assert_eq!(installed.inner.matches("/out/target/revision\n").count(), 4, "two folders each");
    assert!(!installed.inner.contains("CARGO_CFG_UNIX"));
}

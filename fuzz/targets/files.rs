//! Every format's reader, in place and imported.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    ringside_server::invariants::check_file(file);
});

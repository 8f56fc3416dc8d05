//! Queries, and what is worked out from a file: its state, outline, diffs, usage and shared page.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    ringside_server::invariants::check_answers(input);
});

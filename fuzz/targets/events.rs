//! Every protocol's reducer, and the rows that they make.

#![no_main]

libfuzzer_sys::fuzz_target!(|capture: &[u8]| {
    ringside_server::invariants::check_events(capture);
});

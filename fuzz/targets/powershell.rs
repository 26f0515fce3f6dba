#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| hookwall_fuzz::try_text(input, hookwall::fuzzing::powershell));

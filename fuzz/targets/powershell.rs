#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| hookwall::fuzzing::powershell(text));

//! Any bytes as an offload bundle, a code object, a host binary or a static library.
#![no_main]

use components::gpu::GpuCode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = GpuCode::read(bytes, &components::tables::GPUS).map(|code| code.targets());
});

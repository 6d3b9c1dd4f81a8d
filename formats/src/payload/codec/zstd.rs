//! A zstd frame (RFC 8878) of the blocks of separately compressed frames.
//!
//! A block may refer to the three match offsets that its decoder saw last. Where two runs meet, those are
//! not what the second run's encoder assumed, so each encoder starts with its own declared unusable.
//! zstd's threaded mode joins its jobs in the same way.

use std::ffi::CStr;
use std::io;
use std::io::Write;
use std::ptr::NonNull;

use zstd_sys as sys;
use zstd_sys::ZSTD_EndDirective::ZSTD_e_flush;
use zstd_sys::ZSTD_cParameter as Parameter;

/// The largest window that dpkg and rpm accept.
pub const WINDOW_LOG: u32 = 27;
/// A smaller window would also limit the size of a block.
const SMALLEST_WINDOW_LOG: u32 = 17;
const HEADER_SIZE: usize = 6;
const EMPTY_LAST_BLOCK: [u8; 3] = [1, 0, 0];

/// Promises that the input stays in place, which spares zstd a buffer as large as the window.
const STABLE_INPUT: Parameter = Parameter::ZSTD_c_experimentalParam9;
/// How hard to look for a place where the data changes character, to end a block there.
const SPLITTER_LEVEL: Parameter = Parameter::ZSTD_c_experimentalParam20;

/// zstd sizes its tables for windows of a few MiB. Ours are wider, because libraries repeat each other's code,
/// and fat binaries their kernels for each GPU. Zero keeps zstd's own choice.
fn table_logs(level: u32) -> (i32, i32) {
    match level {
        1..=2 => (20, 0),
        3 => (19, 18),
        4 => (20, 19),
        5..=6 => (21, 0),
        7..=8 => (22, 0),
        9..=12 => (23, 0),
        13..=16 => (23, 23),
        _ => (22, 24),
    }
}

fn parameters(level: u32) -> Vec<(Parameter, i32)> {
    let (hash_log, chain_log) = table_logs(level);
    let mut parameters = vec![
        (Parameter::ZSTD_c_compressionLevel, level.cast_signed()),
        (Parameter::ZSTD_c_windowLog, WINDOW_LOG.cast_signed()),
        (Parameter::ZSTD_c_hashLog, hash_log),
        (Parameter::ZSTD_c_chainLog, chain_log),
        // Keeps the frame's header as long as ours.
        (Parameter::ZSTD_c_contentSizeFlag, 0),
        (STABLE_INPUT, 1),
    ];
    parameters.extend(match level {
        1 => [(Parameter::ZSTD_c_minMatch, 6), (SPLITTER_LEVEL, 2)],
        _ => [(Parameter::ZSTD_c_enableLongDistanceMatching, 1), (Parameter::ZSTD_c_ldmHashRateLog, 6)],
    });
    parameters
}

pub fn memory(level: u32, raw_size: u64) -> u64 {
    let (hash_log, chain_log) = table_logs(level);
    let long_matches = if level > 1 { raw_size / 4 } else { 0 };
    ((5 << hash_log) + (4 << chain_log)).min(32 * raw_size) + long_matches.min(16 << 20)
}

pub fn encode(level: u32, raw: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let mut parameters = parameters(level);
    if level == 1 && is_mostly_text(raw) {
        // On source code a deeper search costs hardly more time, and saves a tenth.
        parameters.extend([(Parameter::ZSTD_c_compressionLevel, 5), (Parameter::ZSTD_c_searchLog, 2)]);
    }
    Encoder::new()?.blocks_without_repeat_offsets(&parameters, raw, out)
}

/// Judges by a sample. Zeros say nothing, since tar pads with them.
fn is_mostly_text(raw: &[u8]) -> bool {
    let sample = || raw.iter().step_by(1021).filter(|&&byte| byte != 0);
    sample().filter(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace()).count() * 5
        < sample().count()
}

/// The magic number; a checksum but no content size; a window no larger than needed, as decoders allocate it.
pub fn header(longest_run: u64) -> [u8; HEADER_SIZE] {
    let window_log = longest_run.next_power_of_two().ilog2().clamp(SMALLEST_WINDOW_LOG, WINDOW_LOG);
    [0x28, 0xb5, 0x2f, 0xfd, 0b100, (window_log as u8 - 10) << 3]
}

pub fn trailer(xxh64: u64) -> Vec<u8> {
    [&EMPTY_LAST_BLOCK[..], &xxh64.to_le_bytes()[..4]].concat()
}

/// The safe bindings hide their context, and the one call that we need is outside the public header.
/// It links because zstd-sys builds the library from source; against a shared libzstd the build fails.
struct Encoder(NonNull<sys::ZSTD_CCtx>);

#[allow(unsafe_code)]
unsafe extern "C" {
    fn ZSTD_invalidateRepCodes(context: *mut sys::ZSTD_CCtx);
}

#[allow(unsafe_code)]
impl Encoder {
    fn new() -> io::Result<Self> {
        // SAFETY: it takes no arguments, and returns null or a context that we then own.
        NonNull::new(unsafe { sys::ZSTD_createCCtx() }).map(Self).ok_or(io::ErrorKind::OutOfMemory.into())
    }

    /// The frame is flushed and never ended, so none of its blocks is marked as the last.
    fn blocks_without_repeat_offsets(
        self,
        parameters: &[(Parameter, i32)],
        raw: &[u8],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let context = self.0.as_ptr();
        let mut buffer = vec![0; ::zstd::zstd_safe::compress_bound(raw.len()).min(1 << 20)];
        let mut input = sys::ZSTD_inBuffer { src: raw.as_ptr().cast(), size: 0, pos: 0 };
        // SAFETY: the context is live, and the empty flush sets up the state that `ZSTD_invalidateRepCodes` changes.
        unsafe {
            for &(parameter, value) in parameters {
                Self::check(sys::ZSTD_CCtx_setParameter(context, parameter, value))?;
            }
            Self::check(sys::ZSTD_CCtx_setPledgedSrcSize(context, raw.len() as u64))?;
            self.flush(&mut input, &mut buffer)?;
            ZSTD_invalidateRepCodes(context);
        }
        input.size = raw.len();
        let (mut header, mut is_pending) = (HEADER_SIZE, false);
        while input.pos < input.size || is_pending {
            let size;
            // SAFETY: `input` is all of `raw`.
            (size, is_pending) = unsafe { self.flush(&mut input, &mut buffer)? };
            out.write_all(&buffer[std::mem::take(&mut header)..size])?;
        }
        Ok(())
    }

    /// Gives the number of bytes that it wrote to `buffer`, and whether more are waiting.
    ///
    /// # Safety
    /// `input` must describe memory that outlives the encoder.
    unsafe fn flush(&self, input: &mut sys::ZSTD_inBuffer, buffer: &mut [u8]) -> io::Result<(usize, bool)> {
        let mut output = sys::ZSTD_outBuffer { dst: buffer.as_mut_ptr().cast(), size: buffer.len(), pos: 0 };
        // SAFETY: the context is live, and both buffers are as long as they say.
        let pending = unsafe { sys::ZSTD_compressStream2(self.0.as_ptr(), &mut output, input, ZSTD_e_flush) };
        Ok((output.pos, Self::check(pending)? > 0))
    }

    fn check(code: usize) -> io::Result<usize> {
        // SAFETY: both take any number, and the name is a static string.
        match unsafe { sys::ZSTD_isError(code) } {
            0 => Ok(code),
            _ => Err(io::Error::other(
                unsafe { CStr::from_ptr(sys::ZSTD_getErrorName(code)) }.to_string_lossy(),
            )),
        }
    }
}

#[allow(unsafe_code)]
impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: the context is ours, and is not used again.
        unsafe { sys::ZSTD_freeCCtx(self.0.as_ptr()) };
    }
}

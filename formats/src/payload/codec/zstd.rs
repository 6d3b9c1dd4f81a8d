//! A zstd frame (RFC 8878) of the blocks of separately compressed frames.
//!
//! A block may refer to the three match offsets that its decoder saw last. Where two runs meet, those are
//! not what the second run's encoder assumed, so each encoder starts with its own declared unusable.
//! zstd's threaded mode joins its jobs in the same way.

use std::cell::RefCell;
use std::ffi::CStr;
use std::io;
use std::ptr::NonNull;

use zstd_sys::ZSTD_EndDirective::{ZSTD_e_end, ZSTD_e_flush};
use zstd_sys::{
    ZSTD_cParameter as Parameter, {self as sys},
};

/// Wide, because fat binaries repeat their kernels, nearly unchanged, for each GPU.
const WINDOW_LOG: u8 = 25;
pub const RUN_SIZE: usize = 1 << WINDOW_LOG;

/// The magic number; a checksum but no content size; the window.
pub const HEADER: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0b100, (WINDOW_LOG - 10) << 3];
const LAST_BLOCK: u8 = 1;
const EMPTY_LAST_BLOCK: [u8; 3] = [LAST_BLOCK, 0, 0];
const RLE_BLOCK: usize = 1;

/// Promises that the input stays in place, which spares zstd a buffer as large as the window.
const STABLE_INPUT: Parameter = Parameter::ZSTD_c_experimentalParam9;
/// How hard to look for a place where the data changes character, to end a block there.
const SPLITTER_LEVEL: Parameter = Parameter::ZSTD_c_experimentalParam20;

/// With a table as large as level 3's, level 2 comes within 3% of that level's size in three quarters of
/// the time. Elsewhere zero keeps zstd's own choice.
fn tuning(level: u32) -> [(Parameter, i32); 2] {
    let (hash_log, splitter) = if level == 2 { (17, 2) } else { (0, 0) };
    [(Parameter::ZSTD_c_hashLog, hash_log), (SPLITTER_LEVEL, splitter)]
}

thread_local! {
    /// Room for the worst case is too large for the allocator to keep, and fresh pages are slow.
    static FRAME: RefCell<Vec<u8>> = RefCell::default();
}

pub fn encode(level: u32, raw: &[u8]) -> io::Result<Vec<u8>> {
    if raw.is_empty() {
        return Ok(Vec::new());
    }
    let parameters = [
        (Parameter::ZSTD_c_compressionLevel, level.cast_signed()),
        (Parameter::ZSTD_c_windowLog, WINDOW_LOG.into()),
        // Keeps the frame's header as long as ours.
        (Parameter::ZSTD_c_contentSizeFlag, 0),
        (STABLE_INPUT, 1),
    ];
    let mut blocks = FRAME.with_borrow_mut(|frame| {
        Encoder::new()?.frame_without_repeat_offsets(
            &[&parameters[..], &tuning(level)].concat(),
            raw,
            frame,
        )?;
        io::Result::Ok(frame[HEADER.len()..].to_vec())
    })?;
    let mut at = 0;
    while blocks[at] & LAST_BLOCK == 0 {
        let header = usize::from_le_bytes([blocks[at], blocks[at + 1], blocks[at + 2], 0, 0, 0, 0, 0]);
        at += 3 + if header >> 1 & 3 == RLE_BLOCK { 1 } else { header >> 3 };
    }
    blocks[at] &= !LAST_BLOCK;
    Ok(blocks)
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

    fn frame_without_repeat_offsets(
        self,
        parameters: &[(Parameter, i32)],
        raw: &[u8],
        frame: &mut Vec<u8>,
    ) -> io::Result<()> {
        let context = self.0.as_ptr();
        frame.clear();
        frame.reserve(::zstd::zstd_safe::compress_bound(raw.len()));
        let mut output =
            sys::ZSTD_outBuffer { dst: frame.as_mut_ptr().cast(), size: frame.capacity(), pos: 0 };
        let mut input = sys::ZSTD_inBuffer { src: raw.as_ptr().cast(), size: 0, pos: 0 };
        // SAFETY: the context is live, both buffers outlive the calls and are as long as they say, and zstd
        // has written the first `output.pos` bytes. The first, empty call sets up the state that
        // `ZSTD_invalidateRepCodes` changes.
        unsafe {
            for &(parameter, value) in parameters {
                Self::check(sys::ZSTD_CCtx_setParameter(context, parameter, value))?;
            }
            Self::check(sys::ZSTD_CCtx_setPledgedSrcSize(context, raw.len() as u64))?;
            Self::check(sys::ZSTD_compressStream2(context, &mut output, &mut input, ZSTD_e_flush))?;
            ZSTD_invalidateRepCodes(context);
            input.size = raw.len();
            let unwritten =
                Self::check(sys::ZSTD_compressStream2(context, &mut output, &mut input, ZSTD_e_end))?;
            assert_eq!(unwritten, 0, "zstd wrote past its own bound");
            frame.set_len(output.pos);
        }
        Ok(())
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

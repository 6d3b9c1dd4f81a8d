//! What rocpack reads from a file, against what was compiled and what clang-offload-bundler lists.

use std::io::Write;

use components::gpu::{GpuCode, GpuTable, Targets};
use components::tables::GPUS;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::Workshop;

fn targets(list: &str) -> Targets {
    list.split_whitespace().map(|name| name.parse().unwrap()).collect()
}

impl Workshop {
    fn bytes(&self, path: &str) -> Vec<u8> {
        fs_err::read(self.0.path(path)).unwrap()
    }

    #[track_caller]
    fn code(&self, path: &str) -> GpuCode {
        GpuCode::read(fs_err::File::open(self.0.path(path)).unwrap().file(), &GPUS).unwrap()
    }

    #[track_caller]
    fn bundler_lists(&self, path: &str) -> Targets {
        let listing = self.sh(&format!("clang-offload-bundler --list --type=o --input={path}")).stdout;
        listing.lines().filter_map(|id| Some(id.split_once("amdhsa--")?.1.parse().unwrap())).collect()
    }
}

/// Clang has stopped writing version 1, but its bundler still reads it.
fn version_1(plain: &[u8], method: u16) -> Vec<u8> {
    let header =
        [&b"CCOB\x01\0"[..], &method.to_le_bytes(), &(plain.len() as u32).to_le_bytes(), &[0; 8]].concat();
    if method == 1 {
        return [header, zstd::encode_all(plain, 3).unwrap()].concat();
    }
    let mut encoder = flate2::write::ZlibEncoder::new(header, flate2::Compression::default());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn bundles_of_every_version_are_read_as_the_bundler_reads_them() {
    let shop = Workshop::new();
    shop.sh("list=gfx906,gfx90a:xnack+,gfx90a:xnack-,gfx1100
        bundle plain $list
        for v in 2 3; do COMPRESSED_BUNDLE_FORMAT_VERSION=$v bundle v$v $list --offload-compress; done");
    shop.0.write("v1-zlib", version_1(&shop.bytes("plain"), 0));
    shop.0.write("v1-zstd", version_1(&shop.bytes("plain"), 1));
    assert_eq!([shop.bytes("v2")[4], shop.bytes("v3")[4]], [2, 3]);

    for name in ["plain", "v1-zlib", "v1-zstd", "v2", "v3"] {
        assert_eq!(shop.bundler_lists(name), targets("gfx906 gfx90a:xnack+ gfx90a:xnack- gfx1100"), "{name}");
        assert_eq!(shop.code(name).standalone, shop.bundler_lists(name), "{name}");
    }
}

#[test]
fn each_bundle_of_a_section_is_found_whatever_precedes_it() {
    let shop = Workshop::new();
    shop.sh("bundle old gfx908");
    shop.0.write("zlib", version_1(&shop.bytes("old"), 0));
    shop.0.write("zstd", version_1(&shop.bytes("old"), 1));
    shop.0.write("old.s", ".section .hip_fatbin,\"a\"\n.balign 4096\n.incbin \"zlib\"\n.incbin \"zstd\"\n");
    shop.sh("object a.o gfx906,gfx942; object b.o gfx1030 --offload-compress; object c.o gfx906,gfx942
        library libmixed.so a.o -Wa,--noexecstack old.s b.o c.o");
    let expected = [(targets("gfx906 gfx942"), 2), (targets("gfx908"), 2), (targets("gfx1030"), 1)];
    assert_eq!(shop.code("libmixed.so").linked, expected.into());
}

#[test]
fn every_processor_that_the_assembler_knows_is_read_from_its_header() {
    let shop = Workshop::new();
    let known = shop.sh("clang --target=amdgcn-amd-amdhsa -print-supported-cpus 2>&1 | grep -o 'gfx.*' |
        while read -r gpu; do
          llvm-mc -triple amdgcn-amd-amdhsa -mcpu=$gpu -filetype=obj /dev/null -o $gpu && echo $gpu
        done");
    assert!(known.stdout.lines().count() > 40);
    for name in known.stdout.lines() {
        assert_eq!(shop.code(name).standalone, targets(name));
    }
}

#[test]
fn a_code_object_gives_its_features_and_needs_no_table() {
    let shop = Workshop::new();
    shop.0.write("kernel.cl", "kernel void nothing(void) {}");
    for name in ["gfx90a:sramecc-:xnack+", "gfx90a:sramecc+", "gfx1010:xnack-", "gfx942"] {
        shop.sh(&format!("clang --target=amdgcn-amd-amdhsa -mcpu={name} -nogpulib kernel.cl -o kernel"));
        assert_eq!(shop.code("kernel").standalone, targets(name));
        let unaided = GpuCode::read(shop.bytes("kernel").as_slice(), &GpuTable::default()).unwrap();
        assert_eq!(unaided.standalone, targets(name));
    }
}

#[test]
fn archives_are_read_member_by_member() {
    let shop = Workshop::new();
    shop.sh("object whole.o gfx906,gfx908
        object relocatable.o gfx906,gfx90a:xnack- -fgpu-rdc --no-offload-new-driver
        object new-driver.o gfx906,gfx1030 -fgpu-rdc --offload-new-driver
        code_object bare.o gfx1100
        cc -c -x c /dev/null -o host.o
        llvm-mc -triple amdgcn-amd-amdhsa -filetype=obj /dev/null -o any-gpu.o
        llvm-ar rc libkernels.a *.o unit.hip");
    let code = shop.code("libkernels.a");
    let units = ["gfx906 gfx908", "gfx906 gfx90a:xnack-", "gfx906 gfx1030"].map(|list| (targets(list), 1));
    assert_eq!(code.linked, units.into());
    assert_eq!(code.standalone, targets("gfx1100"));
    assert!(shop.code("host.o").is_empty());
}

#[test]
fn rocrand_is_read_as_the_bundler_reads_it() {
    let shop = Workshop::new();
    let bundles = shop.sh("ln -s \"$(cc -print-file-name=librocrand.so.1)\" rocrand
        llvm-objcopy --dump-section .hip_fatbin=section rocrand /dev/null
        for offset in $(grep -abo __CLANG_OFFLOAD_BUNDLE__ section | cut -d: -f1); do
          tail -c +$((offset + 1)) section >at-$offset && echo at-$offset
        done");
    let mut expected = GpuCode::default();
    for name in bundles.stdout.lines() {
        *expected.linked.entry(shop.bundler_lists(name)).or_default() += 1;
    }
    assert!(expected.targets().is_superset(&targets("gfx803 gfx1030")), "{expected:?}");
    assert_eq!(shop.code("rocrand"), expected);
}

#[test]
fn a_compressed_bundle_is_inflated_no_further_than_its_index() {
    let shop = Workshop::new();
    shop.sh("seq 600000 >code; : >host
        clang-offload-bundler --compress --type=bc --output=bundle --input=host --input=code \
          --targets=host-x86_64-unknown-linux-gnu-,hipv4-amdgcn-amd-amdhsa--gfx942");
    let mut bundle = shop.bytes("bundle");
    let half = bundle.len() / 2;
    bundle[half..].fill(0xff);
    assert_eq!(GpuCode::read(bundle.as_slice(), &GPUS).unwrap().standalone, targets("gfx942"));
}

#[test]
fn damage_gives_an_error_and_never_a_panic() {
    let shop = Workshop::new();
    shop.sh("bundle plain gfx906; bundle small gfx906 --offload-compress; code_object bare gfx906
        object new.o gfx906 -fgpu-rdc --offload-new-driver; object host.o gfx906; ar rc both.a new.o host.o");
    let read = |bytes: &[u8]| GpuCode::read(bytes, &GPUS).map_err(|why| why.to_string());
    let [plain, small] = ["plain", "small"].map(|name| shop.bytes(name));
    for bundle in [&plain, &small] {
        for length in (24..bundle.len()).step_by(7) {
            assert!(read(&bundle[..length]).is_err(), "cut at {length}");
        }
    }
    assert_eq!(read(&[&plain[..24], &[0xff; 8]].concat()), Err("it has more than 4096 entries".into()));
    assert_eq!(read(b"CCOB\x09\0\0\0"), Err("unknown compressed bundle version 9".into()));

    let files = [plain, small, shop.bytes("bare"), shop.bytes("new.o"), shop.bytes("both.a")];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), any::<u8>()), 1..8);
    let config = ProptestConfig { cases: 2000, ..ProptestConfig::default() };
    let outcome = TestRunner::new(config).run(&(0..files.len(), edits), |(file, edits)| {
        let mut bytes = files[file].clone();
        for (place, in_header, byte) in edits {
            let place = place.index(if in_header { 256 } else { bytes.len() });
            bytes[place] = byte;
        }
        // Each file has at most two IDs, however they are garbled.
        prop_assert!(read(&bytes).unwrap_or_default().targets().len() <= 2);
        Ok(())
    });
    outcome.unwrap();
}

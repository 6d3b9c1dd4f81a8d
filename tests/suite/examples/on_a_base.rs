//! The example stack on a base like TheRock's tarballs: a stale SDK, renamed system libraries, no package database.

use super::profiler_stack::{manifest, verified_files};
use crate::support::{Root, Run, Scratch};

/// The stale libraries have the sonames of the new ones and none of their functions, so nothing links against them.
const MAKE_BASE: &str = r#"
mkdir -p base/lib/{cmake/toyprof-sdk,rocm_sysdeps/{lib,include}} base/.info
echo 7.1.1 >base/.info/version
for name in sdk rocpd; do
  cc -shared -x c /dev/null -Wl,-soname,libtoyprof-$name.so.1 -o base/lib/libtoyprof-$name.so.1.0.0
  ln -s libtoyprof-$name.so.1.0.0 base/lib/libtoyprof-$name.so.1
done
echo 'message(FATAL_ERROR "the stale SDK was found")' >base/lib/cmake/toyprof-sdk/toyprof-sdk-config.cmake

sysdeps=base/lib/rocm_sysdeps
cp /usr/include/{zlib,zconf}.h $sysdeps/include
patchelf --set-soname librocm_sysdeps_z.so.1 --output $sysdeps/lib/librocm_sysdeps_z.so.1 "$(cc -print-file-name=libz.so)"
ln -s librocm_sysdeps_z.so.1 $sysdeps/lib/libz.so

cmake -S "$(dirname "$1")/register" -B register -DCMAKE_INSTALL_PREFIX="$PWD/base"
cmake --build register --target install
tar -czf base.tar.gz -C base .
rm -r base register
sha256sum base.tar.gz >base.sum
"#;

#[test]
fn the_stack_is_released_on_a_base_tarball_and_loads_over_it() {
    let scratch = Scratch::new();
    scratch.sh(&format!("set -- {}\n{MAKE_BASE}", manifest()));
    let extension = "[build]
        options.ZLIB_ROOT = '${base}/lib/rocm_sysdeps'
        [[project]]
        name = 'toyprof-register'
        package = false";
    scratch.write("rocpack.toml", format!("extends = {}\n{extension}", manifest()));

    scratch
        .rocpack("release --base base.tar.gz --gpu-targets gfx90a --format deb,rpm --no-verify")
        .succeeds();
    scratch.rocpack("verify out --base base.tar.gz").succeeds();
    assert!(verified_files(&scratch).iter().all(|name| !name.contains("register")));
    scratch.sh("sha256sum --check base.sum");
    scratch
        .sh("ls .rocpack/builds/default/toyprof-tools/view/lib")
        .says("sdk.so.1.1.0")
        .omits("sdk.so.1.0.0");
    // Neither the base's place on this machine nor a library that no package provides may be named.
    scratch
        .sh("dpkg-deb --extract out/toyprof-sdk-devel_*.deb devel; cat devel/opt/rocm/lib/cmake/*/*")
        .omits(".rocpack");
    scratch
        .sh("rpm -qpR out/*.rpm; dpkg-deb --field out/toyprof-decoder_*.deb Depends")
        .omits("sysdeps")
        .omits("zlib");

    let script = "mkdir -p /opt/rocm; tar -xf base.tar.gz -C /opt/rocm --no-same-owner
        apt-get install -y ./out/*.deb; cd /tmp
        ldd /opt/rocm/bin/toyprof
        /opt/rocm/bin/toyprof record trace.gz /opt/rocm/bin/toyprof-workload
        /opt/rocm/bin/toyprof report trace.gz";
    Root::sh(&scratch, script).says("rocm_sysdeps/lib/librocm_sysdeps_z.so.1").says("  saxpy");
}

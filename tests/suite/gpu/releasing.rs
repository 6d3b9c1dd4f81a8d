//! A release whose files lack a requested target is refused, and says which file and which target.

use super::Workshop;
use crate::support::{Outcome, Run};

impl Workshop {
    /// Packs `tree/` for `targets`, with further keys for its project.
    #[track_caller]
    fn pack(&self, targets: &str, keys: &str, status: i32) -> Outcome {
        let manifest = format!("[[project]]\nname = 'kernels'\nversion = '1.0'\ntree = 'tree'\n{keys}");
        self.0.write("rocpack.toml", manifest);
        self.0.rocpack(&format!("pack --format tgz --gpu-targets '{targets}'")).exits(status)
    }

    fn cmake_project(&self, body: &str, keys: &str) {
        let head = "cmake_minimum_required(VERSION 3.18)\nproject(kernels VERSION 1.0 LANGUAGES CXX)";
        self.0.write("kernels/CMakeLists.txt", format!("{head}\n{body}"));
        self.0.write("rocpack.toml", format!("[[project]]\nname = 'kernels'\n{keys}"));
    }
}

#[test]
fn each_host_file_must_hold_every_target() {
    let shop = Workshop::new();
    shop.sh("object good.o gfx90a,gfx942; object bad.o gfx1100,gfx90a --offload-compress
        library tree/lib/libgood.so good.o; library tree/lib/libbad.so.1 bad.o; ln -s libbad.so.1 tree/lib/libbad.so");
    shop.pack("gfx90a;gfx942", "", 1)
        .says("gpu-target-missing")
        .says("lib/libbad.so")
        .says("it has no code for gfx942; it holds gfx90a, gfx1100")
        .omits("libgood.so");
    shop.sh("test -z \"$(ls -A out 2>/dev/null)\"");

    shop.pack("gfx90a;gfx942", "gpu.exempt = ['lib/libbad.so']", 0).omits("gpu-target");
    shop.pack("gfx90a", "", 0).says("gpu-target-extra").says("lib/libbad.so.1: gfx1100");
}

#[test]
fn a_source_file_compiled_for_fewer_targets_is_found() {
    let shop = Workshop::new();
    shop.sh("object new.o gfx90a,gfx942; object old.o gfx90a; library tree/lib/libboth.so new.o old.o");
    shop.pack("gfx90a gfx942", "", 1).says("gpu-target-partial").says("1 of 2 lack gfx942");
}

#[test]
fn standalone_files_are_judged_as_a_set() {
    let shop = Workshop::new();
    shop.sh(
        "code_object tree/share/fft/a.hsaco gfx90a; bundle tree/share/fft/no-suffix gfx942 --offload-compress
        code_object tree/share/blas/a.co gfx90a",
    );
    shop.pack("gfx90a gfx942", "", 0).omits("gpu-target");
    shop.pack("gfx90a gfx942 gfx1030", "", 1).says("is for gfx1030").says("share/fft/no-suffix: gfx942");
    shop.pack("gfx90a gfx942", "gpu.required = ['share/fft', 'share/blas']", 1)
        .says("in `share/blas` is for gfx942")
        .omits("`share/fft`");
}

#[test]
fn features_and_generic_targets_count_as_the_runtime_counts_them() {
    let shop = Workshop::new();
    shop.sh(
        "object a.o gfx906,gfx908:xnack-,gfx90a:xnack+,gfx90a:xnack-,gfx11-generic -mcode-object-version=6
        library tree/lib/liba.so a.o",
    );
    shop.pack("gfx906:xnack+ gfx908:xnack- gfx90a GFX110X-all", "", 0).omits("gpu-target");
    for wanted in ["gfx908", "gfx908:xnack+", "gfx9-generic", "gfx1201"] {
        shop.pack(wanted, "", 1).says(&format!("it has no code for {wanted};"));
    }
}

#[test]
fn an_unreadable_container_is_no_pass() {
    let shop = Workshop::new();
    shop.sh("bundle tree/share/kernels.hipfb gfx942; truncate -s -100 tree/share/kernels.hipfb");
    shop.pack("gfx942", "", 1)
        .says("share/kernels.hipfb")
        .says("its GPU targets are unknown: it is truncated");
}

#[test]
fn a_mistyped_or_empty_list_is_refused_before_any_work() {
    let shop = Workshop::new();
    shop.pack("gfx90a gfx924", "", 2).says("did you mean `gfx942`?");
    shop.pack("", "", 2).says("the list of GPU targets is empty");
    shop.0.write("rocpack.toml", "[release]\ngpu-targets = []\n[[project]]\nname = 'kernels'\n");
    shop.0.rocpack("build").exits(2).says("rocpack.toml:2").says("the list of GPU targets is empty");
}

#[test]
fn a_project_that_builds_no_kernels_is_refused_only_if_it_promised_some() {
    let shop = Workshop::new();
    // It loops over a variable that nobody sets.
    let body = "foreach(gpu IN LISTS MY_GPUS)
          install(FILES ${gpu}.hsaco DESTINATION share/kernels)
        endforeach()
        install(FILES CMakeLists.txt DESTINATION share/doc)";
    shop.sh("for gpu in gfx90a gfx942; do code_object kernels/$gpu.hsaco $gpu; done");
    let pack = |keys: &str, status| {
        shop.cmake_project(body, keys);
        shop.0.rocpack("pack --format tgz --gpu-targets 'gfx942;gfx90a'").exits(status)
    };
    pack("", 0);
    pack("gpu.required = ['share/kernels/*']", 1).says("`share/kernels/*` must hold code for gfx942, gfx90a");
    pack("gpu.required = ['share/doc']", 1).says("gpu-code-missing").says("share/doc/CMakeLists.txt");
    pack("gpu.required = ['share/kernels/*']\ngpu-target-options = ['MY_GPUS']", 0);
}

#[test]
fn hipcc_gets_the_targets_and_a_project_that_overrides_them_is_caught() {
    let shop = Workshop::new();
    shop.0.write(
        "kernels/scale.cpp",
        "#include <hip/hip_runtime.h>\n__global__ void scale(float *x) { *x *= 2; }\n",
    );
    let body = "if(STUBBORN)
          set(GPU_TARGETS gfx906 CACHE STRING \"\" FORCE)
        endif()
        find_package(hip REQUIRED)
        add_library(scale SHARED scale.cpp)
        target_link_libraries(scale PRIVATE hip::device)
        install(TARGETS scale DESTINATION lib)";
    shop.cmake_project(
        body,
        "cxx = 'hipcc'
        gpu.required = ['lib/libscale.so']
        [libraries]
        'libamdhip64.so.5' = 'libamdhip64-5'",
    );
    let pack = "pack --format tgz --gpu-targets gfx906,gfx90a:xnack-";
    shop.0.rocpack(pack).succeeds().omits("gpu-target");
    let stubborn = shop.0.rocpack(&format!("{pack} -D STUBBORN=ON")).exits(1);
    stubborn.says("lib/libscale.so").says("it has no code for gfx90a:xnack-; it holds gfx906");
}

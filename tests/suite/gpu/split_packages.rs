//! `--split-gpu`, and the commands that follow a split binary into its archives.

use super::Workshop;
use crate::support::{Root, Run};

const PACK: &str = "pack --tree tree --name kernels --version 1.0 --split-gpu";

fn with_tree() -> Workshop {
    let shop = Workshop::new();
    shop.sh("object a.o gfx90a:xnack+,gfx90a:xnack-,gfx942; object b.o gfx90a,gfx942 --offload-compress
        library tree/lib/libb.so -Wl,-soname,libb.so b.o \"$HERE/hip_stub.c\" -fPIC
        program tree/bin/tool a.o -Wl,--no-as-needed tree/lib/libb.so; mkdir tree/include; touch tree/include/b.h");
    shop
}

#[test]
fn a_user_gets_the_code_for_every_gpu_or_for_the_chosen_one() {
    let shop = with_tree();
    shop.0.rocpack("pack --tree tree --name kernels --version 0.9 --format deb --out old").succeeds();
    let pack = format!("{PACK} --split --strip --gpu-targets gfx90a,gfx942 --format deb");
    shop.0.rocpack(&pack).succeeds().says("needs-kpack-runtime");
    shop.sh("cd out; apt-ftparchive packages . >../Packages; mv ../Packages .");
    Root::sh(
        &shop.0,
        "echo 'deb [trusted=yes] file:/work/out ./' >/etc/apt/sources.list; rm -f /etc/apt/sources.list.d/*; apt-get update
        apt-get install -y kernels-dev kernels-gfx942; [[ $(ls /opt/rocm/.kpack | xargs) == 'bin-tool_gfx942.kpack lib-libb.so_gfx942.kpack' ]]
        apt-get purge -y 'kernels*'; apt-get install -y kernels-dev; ls /opt/rocm/.kpack/*{gfx90a,gfx942}.kpack
        apt-get purge -y 'kernels*'; dpkg -i /work/old/*.deb; apt-get dist-upgrade -y; /opt/rocm/bin/tool; cp -a /opt/rocm /work",
    )
    .says("HIPK 0 kpack_search_paths");
    let found = shop.sh("for file in bin/tool lib/libb.so; do read_kpack {tree,rocm}/$file; done");
    assert_eq!(found.stdout, "gfx90a:xnack+,gfx90a:xnack-,gfx942\ngfx90a,gfx942\n");
    shop.0.rocpack("check out").succeeds().omits("gpu-");
    shop.0.rocpack(&pack.replace("gfx942", "gfx950")).exits(1).says("it has no code for gfx950");
}

#[test]
fn a_binary_that_has_lost_its_archives_is_noticed() {
    let shop = with_tree();
    shop.sh(&format!("$ROCPACK {PACK} --format tgz; mkdir split; tar -C split -xf out/*.tar.gz"));
    let inspected =
        shop.0.rocpack("inspect --json out/kernels-1.0-Linux.tar.gz").succeeds().json().to_string();
    assert!(inspected.contains(r#""gpu-targets":["gfx90a","gfx942"]"#), "{inspected}");
    assert!(inspected.contains("../.kpack/lib-libb.so_@GFXARCH@.kpack"), "{inspected}");
    shop.0.rocpack("check split").succeeds().omits("gpu-");

    shop.sh("cp -a split moved; mkdir moved/bin/deeper; mv moved/bin/tool moved/bin/deeper
        cp -a split damaged; truncate -s -9 damaged/.kpack/bin-tool_gfx942.kpack; rm split/.kpack/lib*gfx942*");
    shop.0.rocpack("check moved").exits(1).says("gpu-code-not-found").says("bin/deeper/tool");
    shop.0.rocpack("check damaged").exits(1).says("gpu-code-unreadable");
    let pack = |tree: &str, more: &str| {
        shop.0.rocpack(&format!("pack --tree {tree} --name kernels --version 1.0 --out again {more}"))
    };
    pack("split", "--gpu-targets gfx942").exits(1).says("lib/libb.so").says("gpu-target-missing");
    pack("moved", "--format deb --allow gpu-code-not-found").succeeds();
    shop.0.rocpack("verify again --scenario loads").exits(1).says("but its code is in");
}

#[test]
fn a_base_whose_runtime_lacks_kpack_is_refused() {
    let shop = with_tree();
    let runtime = "library base/lib/libamdhip64.so.7 -Wl,-soname,libamdhip64.so.7 -xc -";
    shop.sh(&format!("{runtime} <<<'int hipInit;'"));
    let pack = format!("{PACK} --format tgz --base base");
    shop.0.rocpack(&pack).exits(1).says("runtime-lacks-kpack");
    shop.sh(&format!("{runtime} <<<'int kpack_load_code_object;'"));
    shop.0.rocpack(&pack).succeeds();
}

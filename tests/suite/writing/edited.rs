//! Files whose run path changes on their way into a package.

use rpath_fixer::{RunPath, Tag, copy_with_run_path};

use super::*;

/// Shell: prints where a library's string table starts.
const STRINGS_OF: &str = r#"strings_of() { readelf -d $1 | awk '/STRTAB/ { print $NF }'; }"#;

/// Over 40 MiB make two slices. The filler and the padding put the old string table where those meet,
/// so that its copy at the end of the file is read from both.
const LIBRARY: &str = r#"
    mkdir -p tree/lib
    for number in {1..15000}; do echo "int a_long_name_as_templates_give_them_$number = $number;"; done >kit.c
    echo '__asm__(".section .filler, \"a\"; .zero 20 << 20; .text");' >>kit.c
    ld.bfd --verbose -shared | sed '1,/^====/d; /^====/,$d; s/SIZEOF_HEADERS;/& .filler : { *(.filler) }/' >filler.ld
    cc -shared -nostdlib -fuse-ld=bfd -Wl,--build-id,--no-ld-generated-unwind-info,-T,filler.ld \
        kit.c -o tree/lib/libkit.so
    truncate -s $((2 * ($(strings_of tree/lib/libkit.so) + 100000))) tree/lib/libkit.so
"#;

const LOADS: &str = r#"
import ctypes, sys
kit = ctypes.CDLL(sys.argv[1])
for number in range(1, 15001):
    assert ctypes.c_int.in_dll(kit, f"a_long_name_as_templates_give_them_{number}").value == number
"#;

#[test]
fn a_table_that_moves_out_of_two_slices_is_packed_as_rpath_fixer_writes_it() {
    let scratch = Scratch::new();
    scratch.sh(&format!("{STRINGS_OF}{LIBRARY}"));
    scratch.write("loads.py", LOADS);
    packed(&scratch, "--format deb,rpm");
    let (source, edited) = (scratch.path("tree/lib/libkit.so"), scratch.path("edited.so"));
    let run_path = RunPath::parse(Tag::Runpath, "$ORIGIN:$ORIGIN/llvm/lib");
    copy_with_run_path(&source, &edited, Some(&run_path)).unwrap();
    scratch.sh(&format!(
        r#"dpkg-deb -x {DEB} deb; dpkg-deb -I {DEB} md5sums | (cd deb; md5sum -c)
        unshare -r rpm --root $PWD/rpm -i --nodeps {RPM}; unshare -r rpm --root $PWD/rpm -V --nodeps kit
        for root in deb rpm; do cmp edited.so $root/opt/rocm/lib/libkit.so; done
        python3 loads.py deb/opt/rocm/lib/libkit.so
        {STRINGS_OF}
        middle=$(($(stat -c %s edited.so) / 2)) start=$(strings_of tree/lib/libkit.so)
        (( start != $(strings_of edited.so) && start < middle && middle < start + 600000 ))"#
    ));
}

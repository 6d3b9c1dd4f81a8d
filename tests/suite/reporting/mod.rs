//! `inspect`, `diff`, `report` and `init`, on packages and projects that rocpack has had no hand in.

mod browser;
mod carrying_over;
mod comparing;
mod first_version;
mod inspecting;
mod page;
mod starting;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Scratch, checkout};

const WIDGET: &str = "tests/suite/reporting/widget";

/// CPack's packages of two versions of the widget project. Only the second has code for gfx1100.
static RELEASES: LazyLock<PathBuf> = LazyLock::new(|| {
    let releases = Path::new(env!("CARGO_TARGET_TMPDIR")).join("widget-releases");
    let script = format!(
        r#"umask 022; rm -rf '{releases}'; mkdir '{releases}'
        echo '__attribute__((device)) int unit = 1;' > unit.hip
        for release in 1=gfx90a 2=gfx90a,gfx1100; do
          major=${{release%=*}}
          "$(sh '{find_clang}')" -x hip -nogpulib -nogpuinc --cuda-device-only --offload-arch="${{release#*=}}" \
            -c unit.hip -o kernels.hipfb
          cmake -S '{widget}' -B build -G Ninja -DMAJOR="$major" -DKERNELS="$PWD/kernels.hipfb"
          ninja -C build
          cpack --config build/CPackConfig.cmake -G 'DEB;RPM;TGZ;STGZ' -B "$PWD/v$major"
          rm -r "v$major/_CPack_Packages"; mv "v$major" '{releases}'
        done"#,
        releases = releases.display(),
        find_clang = checkout("examples/profiler-stack/sdk/cmake/find-clang.sh").display(),
        widget = checkout(WIDGET).display(),
    );
    Scratch::new().sh(&script);
    releases
});

/// A scratch folder with those releases in `v1` and `v2`.
fn widget_releases() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(&format!("cp -r '{}'/* .", RELEASES.display()));
    scratch
}

/// The item of a JSON array whose `key` is a text that ends in `end`.
#[track_caller]
fn item<'a>(array: &'a Value, key: &str, end: &str) -> &'a Value {
    let is_it = |item: &&Value| item[key].as_str().is_some_and(|text| text.ends_with(end));
    array.as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("no {key} {end} in {array:#}"))
}

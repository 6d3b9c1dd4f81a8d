//! GPU targets, on code that clang and hipcc really compiled.

mod reading;
mod releasing;
mod split_packages;
mod splitting;

use crate::support::{Outcome, Scratch, checkout};

/// A scratch folder with `unit.hip`, and shell functions that compile it.
struct Workshop(Scratch);

const TOOLS: &str = r#"
PATH=$(dirname "$(realpath "$(sh "$FIND_CLANG")")"):$PATH
# Each takes an output, targets joined by commas, and further flags.
object() {
  mkdir -p "$(dirname "$1")"
  clang -x hip -nogpulib -nogpuinc -fPIC -DUNIT="unit$(cksum <<<"$1" | cut -d' ' -f1)" -c unit.hip -o "$1" \
    "--offload-arch=$2" "${@:3}"
}
bundle() { object "$@" --cuda-device-only; }
code_object() { bundle "$@" --no-gpu-bundle-output; }
# Takes an output and objects. There is no HIP runtime to register the code with.
library() { mkdir -p "$(dirname "$1")"; cc -shared -o "$@"; }
# Takes an output, objects and further flags. The program prints what each wrapper gives the runtime.
program() { mkdir -p "$(dirname "$1")"; cc -o "$@" "$HERE/hip_stub.c" -xc - <<<'int main(void) {}'; }
read_kpack() { /usr/bin/python3 "$HERE/read_kpack.py" "$@"; }
"#;

impl Workshop {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.write("unit.hip", "__attribute__((device)) int UNIT = 1;\n");
        Self(scratch)
    }

    #[track_caller]
    fn sh(&self, script: &str) -> Outcome {
        let find_clang = checkout("examples/profiler-stack/sdk/cmake/find-clang.sh");
        let here = checkout("tests/suite/gpu");
        self.0.sh(&format!(
            "FIND_CLANG='{}' HERE='{}'\n{TOOLS}\n{script}",
            find_clang.display(),
            here.display()
        ))
    }
}

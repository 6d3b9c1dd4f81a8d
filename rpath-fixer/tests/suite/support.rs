//! A scratch folder in which to build and run small programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use tempfile::TempDir;

pub const FIXER: &str = env!("CARGO_BIN_EXE_rpath-fixer");

/// A library with a constructor, relocations and `.bss`.
pub const LIBRARY: &str = r#"
    int puts(const char *);
    static int value, *volatile pointer = &value;
    __attribute__((constructor)) static void start(void) { *pointer = 42; }
    int answer(void) { return value ? value : puts("no constructor"); }
"#;
/// Exits with 0 if the library works.
pub const PROGRAM: &str = "int answer(void); int main(void) { return answer() != 42; }";

/// The system's llvm-strip is older than the one that leads the search path.
pub const STRIPPERS: [&str; 3] = ["strip", "llvm-strip", "/usr/bin/llvm-strip"];

/// The search path, led by the newest LLVM: Debian gives its tools plain names only in its own folder.
static PATH: LazyLock<String> = LazyLock::new(|| {
    let mut folders = (14..100).rev().map(|version| format!("/usr/lib/llvm-{version}/bin"));
    let llvm = folders.find(|folder| Path::new(folder).join("ld.lld").exists());
    llvm.into_iter().chain(std::env::var("PATH")).collect::<Vec<_>>().join(":")
});

pub struct Scratch {
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    /// Holds `lib/libanswer.so` and `program`, which needs it, linked with these flags.
    pub fn with_pair(library_flags: &str, program_flags: &str) -> Self {
        let scratch = Self::new();
        scratch.library("lib/libanswer.so", LIBRARY, library_flags);
        scratch.cc("program", PROGRAM, &format!("-Llib -lanswer {program_flags}"));
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn size(&self, name: &str) -> u64 {
        self.path(name).metadata().unwrap().len()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// A shell command, in which `fix` is rpath-fixer.
    pub fn command(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("fix() {{ \"$FIXER\" \"$@\"; }}\n{script}")]);
        command.current_dir(self.folder.path()).env("FIXER", FIXER).env("PATH", &*PATH).env("LC_ALL", "C");
        command.env_remove("LD_LIBRARY_PATH").env_remove("DEBUGINFOD_URLS");
        command
    }

    pub fn output(&self, script: &str) -> Output {
        self.command(script).output().unwrap()
    }

    /// Runs a script that must succeed without a word on standard error, and returns its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let Output { status, stdout, stderr } = self.output(script);
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(status.success() && stderr.is_empty(), "{script}\n{status}\n{stdout}{stderr}");
        stdout
    }

    /// Runs a script that must exit with `status`, and returns all that it says.
    #[track_caller]
    pub fn fails(&self, status: i32, script: &str) -> String {
        let output = self.output(script);
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "{script}\n{said}");
        said
    }

    #[track_caller]
    pub fn cc(&self, name: &str, source: &str, flags: &str) {
        self.write("source.c", source);
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.sh(&format!("gcc source.c -o {name} {flags}"));
    }

    #[track_caller]
    pub fn library(&self, name: &str, source: &str, flags: &str) {
        let soname = name.rsplit('/').next().unwrap();
        self.cc(name, source, &format!("-shared -fPIC -Wl,-soname,{soname} {flags}"));
    }
}

/// A run path of at least `length` bytes that ends in `$ORIGIN/lib`.
pub fn long_path(length: usize) -> String {
    format!("{}$ORIGIN/lib", "/no/such/folder:".repeat(length.div_ceil(16)))
}

/// A library that defines `count` more symbols, and imports as many functions as a real one does.
pub fn many_symbols(count: u64) -> String {
    let symbols = (0..count).map(|number| format!("int a_long_name_as_templates_give_them_{number} = 1;\n"));
    let import = |number| {
        format!("void in{number}(void) __attribute__((weak)); void f{number}(void) {{ in{number}(); }}\n")
    };
    symbols.chain((0..80).map(import)).chain([LIBRARY.to_owned()]).collect()
}

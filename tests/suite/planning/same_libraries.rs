//! The run-path invariant, on random trees: each program loads the same files before packing and after installing.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use rpath_fixer::relative_path;

use super::lab::Lab;

const FOLDERS: [&str; 5] = ["lib", "lib/llvm/lib", "lib/a", "libexec/b", "share/c/d"];
/// A symlink to `lib/a`, by which run paths may name it.
const ALIAS: &str = "alias";
const LIBRARIES: [&str; 3] = ["libqa.so", "libqb.so", "libqc.so"];
/// No file needs the last one, which is opened by its path too.
const NAMES: [&str; 4] = [LIBRARIES[0], LIBRARIES[1], LIBRARIES[2], "libplugin.so"];

/// Every file prints its number when it is loaded. If it opens plugins, it then opens the one that the environment names.
const SOURCE: &str = r#"
    #include <dlfcn.h>
    #include <stdio.h>
    #include <stdlib.h>
    __attribute__((constructor)) static void start(void) {
        puts("file ##");
        if (OPENS && *getenv(PROGRAM ? "BY_PROGRAM" : "BY_LIBRARY") && !dlopen(getenv(PROGRAM ? "BY_PROGRAM" : "BY_LIBRARY"), RTLD_NOW))
            exit(1);
    }
    #if PROGRAM
    int main(void) {}
    #endif
"#;

/// Objects for a library and a program, each without and with `dlopen`.
static OBJECTS: LazyLock<[[Vec<u8>; 2]; 2]> = LazyLock::new(|| {
    let lab = Lab::new("");
    lab.write("source.c", SOURCE);
    [0, 1].map(|program| {
        [0, 1].map(|opens| {
            lab.sh(&format!("cc -c -fPIC -DPROGRAM={program} -DOPENS={opens} source.c"));
            fs_err::read(lab.path("source.o")).unwrap()
        })
    })
});

#[derive(Debug, Clone)]
struct File {
    folder: &'static str,
    /// `None` for a program.
    soname: Option<&'static str>,
    needed: Vec<&'static str>,
    /// Folders, and whether each is named by its absolute path.
    entries: Vec<(&'static str, bool)>,
    is_rpath: bool,
    calls_dlopen: bool,
    is_setgid: bool,
    /// Another folder that has the file, and whether by a symlink or a hard link.
    link: Option<(&'static str, bool)>,
}

fn file(is_program: bool) -> impl Strategy<Value = File> {
    let folder = || select(&FOLDERS[..]);
    let entry = (prop_oneof![9 => folder(), 1 => Just(ALIAS)], any::<bool>());
    let entries =
        prop::option::weighted(if is_program { 0.95 } else { 0.5 }, prop::collection::vec(entry, 1..6));
    let link = prop::option::weighted(0.2, (folder(), any::<bool>()));
    (folder(), select(&NAMES[..]), subsequence(&LIBRARIES[..], 0..=2), entries, any::<[bool; 3]>(), link)
        .prop_map(move |(folder, name, needed, entries, [is_rpath, calls_dlopen, is_setgid], link)| File {
            folder,
            soname: (!is_program).then_some(name),
            needed,
            entries: entries.unwrap_or_default(),
            is_rpath,
            calls_dlopen,
            // A setgid program has one list of absolute entries, which cannot differ between its hard links.
            is_setgid: is_program && is_setgid && link.is_none_or(|(_, is_symlink)| is_symlink),
            link,
        })
}

/// Links `files` into the folder `tree`, less those whose path is taken. Returns the paths, each with its file.
fn build<'a>(lab: &Lab, files: &'a [File]) -> Vec<(String, &'a File)> {
    let name_of = |index: usize| files[index].soname.map_or(format!("program{index}"), String::from);
    let mut paths: Vec<(String, &File)> = Vec::new();
    let mut claim = |path: String, file| {
        (!paths.iter().any(|(taken, _)| *taken == path)).then(|| paths.push((path, file)))
    };
    let built: Vec<usize> = (0..files.len())
        .filter(|&it| claim(format!("{}/{}", files[it].folder, name_of(it)), &files[it]).is_some())
        .collect();
    let mut script = format!("mkdir -p stubs tree/{{{}}}; ln -s lib/a tree/{ALIAS}\n", FOLDERS.join(","));
    for name in LIBRARIES {
        script += &format!("cc -shared -lc -Wl,-soname,{name} -o stubs/{name}\n");
    }
    for index in built {
        let (file, name) = (&files[index], name_of(index));
        let mut object = OBJECTS[usize::from(file.soname.is_none())][usize::from(file.calls_dlopen)].clone();
        let number = object.windows(7).position(|bytes| bytes == b"file ##").unwrap() + 5;
        object[number..number + 2].copy_from_slice(format!("{index:02}").as_bytes());
        lab.write(format!("{index}.o").as_str(), object);

        let mut flags =
            vec![format!("-Wl,--no-as-needed,--{}able-new-dtags", if file.is_rpath { "dis" } else { "en" })];
        flags.extend(file.soname.map(|soname| format!("-shared -Wl,-soname,{soname}")));
        let exists =
            |name: &&&str| file.soname != Some(name) && files.iter().any(|it| it.soname == Some(name));
        flags.extend(file.needed.iter().filter(exists).map(|name| format!("stubs/{name}")));
        flags.extend(file.entries.iter().map(|&(folder, is_absolute)| match is_absolute {
            true => format!("-Wl,-rpath,$PWD/tree/{folder}"),
            false => format!("'-Wl,-rpath,$ORIGIN/{}'", relative_path(file.folder, folder).display()),
        }));
        let path = format!("tree/{}/{name}", file.folder);
        script += &format!("cc {index}.o -o {path} {}\n", flags.join(" "));
        if let Some((folder, is_symlink)) = file.link
            && claim(format!("{folder}/{name}"), file).is_some()
        {
            script += &format!("ln {} {path} tree/{folder}/{name}\n", if is_symlink { "-sr" } else { "" });
        }
    }
    lab.sh(&script);
    paths
}

/// For each way to run each program, the files that it loads; `None` if it fails.
fn runs(lab: &Lab, top: &str, paths: &[(String, &File)]) -> Vec<(String, Option<BTreeSet<String>>)> {
    let names = || [""].into_iter().chain(NAMES).map(String::from);
    let plugins = paths.iter().filter(|(_, file)| file.soname == NAMES.last().copied());
    let plugins: Vec<String> = plugins.map(|(path, _)| format!("{top}/{path}")).collect();
    let mut runs = Vec::new();
    for (path, file) in paths.iter().filter(|(_, file)| file.soname.is_none()) {
        for by_program in names().chain(plugins.clone()).filter(|name| file.calls_dlopen || name.is_empty()) {
            for by_library in names() {
                let mut program = Command::new(lab.path(format!("{top}/{path}")));
                program
                    .current_dir(lab.path(""))
                    .env_clear()
                    .env("BY_PROGRAM", &by_program)
                    .env("BY_LIBRARY", &by_library);
                let output = program.output().unwrap();
                let loaded = String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect();
                runs.push((
                    format!("{path} {by_program} {by_library}"),
                    output.status.success().then_some(loaded),
                ));
            }
        }
    }
    runs
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, max_shrink_iters: 120, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_program_loads_the_same_files_before_packing_and_after_installing(
        programs in prop::collection::vec(file(true), 1..4),
        libraries in prop::collection::vec(file(false), 3..10),
    ) {
        let (lab, files) = (Lab::new(""), [programs, libraries].concat());
        let paths = build(&lab, &files);
        let before = runs(&lab, "tree", &paths);

        // The loader is strict only where the group changes, and only root can choose any group.
        let setgid = paths.iter().filter(|(_, file)| file.is_setgid).map(|(path, _)| path.as_str()).collect::<Vec<_>>().join(" ");
        let make_setgid = |top| format!("cd {top}; for file in {setgid}; do ((UID)) || chgrp 34 $file; chmod g+s $file; done");
        lab.sh(&make_setgid("tree"));
        let manifest = super::lab::widget_package("setuid = ['**/program*']");
        let prefix = lab.path("installed").display().to_string();
        let arguments = format!("--format deb --prefix {prefix} --allow duplicate-soname");
        let outcome = lab.pack(&manifest, &arguments).output().unwrap();
        let starts = |(how, _): &&(String, _)| how.ends_with("  ");
        if !outcome.status.success() {
            // Only a tree in which some program does not start may be beyond repair.
            let said = String::from_utf8_lossy(&outcome.stderr);
            prop_assert!(said.contains("error[run-path-not-set]"), "{said}");
            prop_assert!(before.iter().filter(starts).any(|(_, loaded)| loaded.is_none()), "{said}");
            return Err(TestCaseError::reject("the tree cannot be repaired"));
        }
        lab.sh(&format!("rm -r tree; dpkg-deb -x out/*.deb x; mv x{prefix} installed; {}", make_setgid("installed")));

        for (before, after) in before.iter().zip(runs(&lab, "installed", &paths)) {
            prop_assert!(after.1.is_some() || !starts(&&after), "{} does not start", after.0);
            prop_assert!(before.1.is_none() || before.1 == after.1, "{before:?} became {after:?}");
        }
    }
}

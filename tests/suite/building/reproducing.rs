//! The same sources give the same packages, and `rebuild` proves it.

use super::fixture::*;
use crate::support::{Run, Scratch};

/// `low` and `high`, with debug information, and with all that usually differs between two builds.
fn telltale_stack(scratch: &Scratch) {
    low_and_high(scratch);
    scratch.write(
        "low/low.c",
        "const char *where = __FILE__, *when = __DATE__ __TIME__;\nint low(void) { return 1; }\n",
    );
    scratch.sh("echo 'add_executable(tool tool.c)\ntarget_link_libraries(tool low)\ninstall(TARGETS tool)
        set(CMAKE_C_FLAGS -O1)' >>low/CMakeLists.txt
        echo 'int low(void); int main(void) { return low(); }' >low/tool.c
        printf '[build]\nbuild-type = \"Debug\"\nlauncher = \"none\"' >>rocpack.toml
        mkdir first; mv low high rocpack.toml first");
}

#[test]
fn another_folder_day_and_umask_give_the_same_packages_and_gdb_finds_the_sources() {
    let scratch = Scratch::new();
    telltale_stack(&scratch);
    scratch.sh("(cd first; $ROCPACK pack)
        (umask 077; mkdir 'a second, longer'; cp -r first/{low,high,rocpack.toml} a\\ second*; cd a\\ second*
         touch -d 'last week' */*; TZ=Asia/Tokyo $ROCPACK pack --work-dir ../elsewhere)
        diff first/out/SHA256SUMS a\\ second*/out");
    scratch.sh(&format!("cd first; gdb -batch -ex 'list main' {}/bin/high", stage("high"))).says("printf(");
}

#[test]
fn rebuild_confirms_a_release_from_another_folder() {
    let scratch = Scratch::new();
    telltale_stack(&scratch);
    scratch.sh("cd first; git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a
        CFLAGS=-DANY $ROCPACK pack --format deb,rpm -D high:UNUSED='a b' --release 7; git clone -q . ../clone; mv out ../release");
    let index: serde_json::Value = serde_json::from_str(&scratch.read("release/release.json")).unwrap();
    let (build, project) = (&index["builds"][0], &index["builds"][0]["projects"][0]);
    assert_eq!(project["commit"], scratch.sh("git -C first rev-parse HEAD").stdout.trim());
    assert_eq!(project["compilers"]["C"], scratch.sh("echo GNU $(cc -dumpfullversion)").stdout.trim());
    assert!(build["system"]["packages"]["cmake"].is_string() && build["environment"]["CFLAGS"] == "-DANY");

    rocpack(&scratch, "rebuild release").exits(2).says("--from");
    let rebuilt =
        rocpack(&scratch, "rebuild release --from clone --json").env("CFLAGS", "-O3").succeeds().json();
    assert_eq!(
        (rebuilt["files"].as_array().unwrap().len(), &rebuilt["findings"]),
        (4, &serde_json::json!([]))
    );
    rocpack(&scratch, "rebuild clone").exits(2).says("no-build-record");
}

#[test]
fn rebuild_names_the_file_and_the_part_that_differ() {
    let scratch = Scratch::new();
    let body = "string(RANDOM LENGTH 12 NOISE)\nadd_executable(widget main.c)\ninstall(TARGETS widget)
target_compile_definitions(widget PRIVATE NOISE=\"${NOISE}\")\n";
    c_project(&scratch, "widget", &(body.to_owned() + &showing("steady\\n${NOISE}")));
    scratch.write("widget/main.c", "const char *noise = NOISE;\nint main(void) { return 0; }");
    widget(&scratch, "");
    rocpack(&scratch, "pack --format deb,tgz").succeeds();
    scratch.write("widget/README", "");
    let outcome = rocpack(&scratch, "rebuild --work-dir kept").exits(1);
    outcome
        .says("bin/widget")
        .says(".rodata")
        .omits(".text")
        .says("share/seen")
        .says("line 2")
        .says("sources of widget");
}

#[test]
fn diff_says_when_only_the_dates_differ() {
    let scratch = Scratch::new();
    scratch.write("tree/share/a", "");
    let pack = "SOURCE_DATE_EPOCH=${n}000000000 $ROCPACK pack --tree tree --name aa --version 1 --format tgz --out $n";
    scratch
        .sh(&format!("for n in 1 2; do {pack}; done; $ROCPACK diff 1 2 || [ $? = 1 ]"))
        .says("dated 1000000000 and 2000000000");
}

use serde_json::json;

use super::browser::ask;
use super::widget_releases;
use crate::support::{Run, Scratch};

#[test]
fn the_page_draws_and_answers_to_clicks() {
    let scratch = widget_releases();
    scratch.rocpack("report v2 --previous v1").succeeds().says("v2/report.html");
    let seen = ask(
        &scratch,
        "v2/report.html",
        r##"const seen = { debs: texts(".node title"), edges: all(".edge").length };
        click(".node", "widget");
        seen.relations = texts("#graph-details :is(code, button)");
        click("#graph-sets button", "RPM");
        seen.rpms = texts(".node title");
        click(".box", "lib");
        seen.trail = texts("#trail > *");
        search("GFX1100");
        seen.found = texts(".entry > :first-child");
        seen.targets = texts("#gpu th span");
        seen.added = texts("#changes ins");
        return seen;"##,
    );
    assert_eq!((&seen["debs"], &seen["edges"]), (&json!(["widget", "widget-dev"]), &json!(1)));
    assert_eq!(seen["relations"], json!(["bash (>= 2)", "base-files", "widget-dev"]));
    assert_eq!(seen["rpms"], json!(["widget", "widget-devel"]));
    assert_eq!(seen["trail"], json!(["All packages", "widget", "opt/widget-2", "lib"]));
    assert_eq!(seen["found"], json!(["kernels.hipfb"]));
    assert_eq!(seen["targets"], json!(["gfx90a", "gfx1100"]));
    for added in ["2.0.0-3", "bash (>= 2)", "libwidget.so.2", "gfx1100"] {
        assert!(seen["added"].as_array().unwrap().contains(&json!(added)), "{added}: {seen:#}");
    }
}

#[test]
fn text_from_packages_stays_text_and_a_cycle_is_drawn() {
    const TEXT: &str = r#"</script><!--<script><img src=x onerror="console.log(1)">'{{ 7 * 7 }}&amp;"#;
    let scratch = Scratch::new();
    let file_name = TEXT.replace('/', "");
    for (folder, name, depends, summary) in
        [("old", "aa", "bb", "plain"), ("new", "aa", "bb", TEXT), ("new", "bb", "aa", TEXT)]
    {
        let control = format!(
            "Package: {name}\nVersion: 1\nArchitecture: all\nDepends: {depends}\nDescription: {summary}\n"
        );
        scratch.write("root/DEBIAN/control", control);
        scratch.write(&format!("root/__proto__/{}", summary.replace('/', "")), "bytes");
        scratch
            .sh(&format!("mkdir -p {folder}; chmod 755 root/DEBIAN; dpkg-deb -b root {folder}; rm -r root"));
    }
    scratch.rocpack("report new --previous old --out page.html").succeeds();
    let seen = ask(
        &scratch,
        "page.html",
        r##"click(".node", "aa");
        search("onerror");
        const places = ["#packages td div", "#graph-details p", "#changes ins", ".entry > :first-child"];
        return [places.map((place) => texts(place)[0]), all("img").length, all(".edge").length];"##,
    );
    assert_eq!(seen, json!([[TEXT, TEXT, TEXT, file_name], 0, 2]));
}

#[test]
fn the_records_of_a_release_are_shown_and_old_verdicts_are_marked() {
    let scratch = Scratch::new();
    scratch.write("tree/share/demo/data", "1");
    scratch
        .rocpack("pack --tree tree --name demo --version 1.0 --format deb,rpm")
        .env_remove("DEBEMAIL")
        .succeeds();
    let digest = scratch.sh("sha256sum out/*.deb | cut -c-64").stdout.trim().to_owned();
    let group = |format: &str, file_name: &str| {
        let verdicts = json!([
            { "scenario": "install", "outcome": "passed", "milliseconds": 1 },
            { "scenario": "smoke", "outcome": "failed", "cause": "<b>demo</b> crashed", "milliseconds": 1 },
            { "scenario": "remove", "outcome": "not-run", "milliseconds": 0 },
        ]);
        let row =
            json!({ "package": "demo", "file-name": file_name, "sha256": digest, "verdicts": verdicts });
        json!({ "format": format, "engine": "bwrap", "stand-in": false, "notes": [], "rows": [row] })
    };
    let groups = [group("deb", "demo_1.0-1_all.deb"), group("rpm", "demo-1.0-1.noarch.rpm")];
    scratch.write("out/verification.json", json!({ "outcome": "failed", "groups": groups }).to_string());
    scratch.rocpack("report").succeeds();

    let places = json!([
        "h1",
        ".digest",
        "#findings code",
        ".verdict",
        "#verification .card > details > summary",
        "#verification .finding p"
    ]);
    let seen = ask(&scratch, "out/report.html", &format!("return {places}.map(texts);"));
    assert_eq!([&seen[0][0], &seen[1][0], &seen[2][0]], ["demo 1.0", &digest, "no-maintainer"]);
    assert_eq!(seen[3], json!(["✓", "✗", "○", "✓", "✗", "○"]));
    assert_eq!(seen[4], json!(["DEB failed", "RPM failed out of date"]));
    assert_eq!(seen[5][0], "smoke: <b>demo</b> crashed");
}

#[test]
fn of_two_versions_in_a_folder_only_the_newer_is_measured() {
    let scratch = Scratch::new();
    scratch.write("tree/share/demo/data", "1");
    for version in ["1.9", "1.10"] {
        scratch.rocpack(&format!("pack --tree tree --name demo --version {version} --format deb")).succeeds();
    }
    scratch.rocpack("report").succeeds().says("Reading demo_1.10-1").omits("Reading demo_1.9-1");
}

#[test]
fn only_an_earlier_page_is_replaced() {
    let scratch = Scratch::new();
    scratch.sh("mkdir out; echo mine > notes.html; tar -cf out/notes.tar notes.html");
    scratch.rocpack("report").succeeds();
    let first = scratch.read("out/report.html");
    assert_eq!(scratch.rocpack("report out --json").succeeds().json()["page"], "out/report.html");
    assert_eq!(scratch.read("out/report.html"), first);
    scratch.rocpack("report out --out notes.html").exits(2).says("--out");
    assert_eq!(scratch.read("notes.html"), "mine\n");
    scratch.rocpack("report missing").exits(2).says("holds packages");
}

/// File number N has `1 + N % 100` bytes. Half of the files lie in one folder.
fn many_files(scratch: &Scratch, path: &str, count: usize) {
    let mut archive = tar::Builder::new(Vec::new());
    for number in 0..count {
        let folder =
            if number % 2 == 0 { "flat".to_owned() } else { format!("d{}/e{}", number % 37, number % 101) };
        let mut header = tar::Header::new_gnu();
        header.set_size(1 + number as u64 % 100);
        header.set_mode(0o644);
        archive
            .append_data(&mut header, format!("share/{folder}/f{number}.h"), &[0; 100][..=number % 100])
            .unwrap();
    }
    scratch.write(path, archive.into_inner().unwrap());
}

fn the_page_stays_small_with(count: usize) {
    let scratch = Scratch::new();
    many_files(&scratch, "old/many-1.0.tar", 1);
    many_files(&scratch, "new/many-2.0.tar", count);
    scratch.rocpack("report new --previous old").succeeds();
    assert!(scratch.read("new/report.html").len() < 150_000 + 25 * count);
    let seen = ask(
        &scratch,
        "new/report.html",
        r##"const elements = [all("*").length];
        const area = (box) => parseFloat(box.style.width) * parseFloat(box.style.height);
        click(".box", "share");
        const flat = area(all(".box")[texts(".box").findIndex((text) => text.startsWith("flat"))]);
        const share = flat / (all("#treemap")[0].clientWidth * all("#treemap")[0].clientHeight);
        for (const act of [() => click(".box", "flat"), () => search(".h"), () => click(".entry", "Show more")]) {
          act();
          elements.push(all("*").length);
        }
        search("/f19999.");
        return { elements: Math.max(...elements), share: share.toFixed(3), found: texts(".entry > span").slice(0, 2) };"##,
    );
    assert!(seen["elements"].as_u64().unwrap() < 6000, "{seen}");
    // Of each hundred files, the even ones have 2,500 bytes and all have 5,050.
    assert_eq!((&seen["share"], &seen["found"]), (&json!("0.495"), &json!(["f19999.h", "100 B"])));
}

#[test]
fn the_page_stays_small_with_20_000_files() {
    the_page_stays_small_with(20_000);
}

#[test]
fn slow_the_page_stays_small_with_200_000_files() {
    the_page_stays_small_with(200_000);
}

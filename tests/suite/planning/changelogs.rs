//! Changelogs, as dpkg-parsechangelog and rpm read them.

use super::lab::{Lab, widget};
use crate::support::{Outcome, Run};

/// Every entry of the DEB in `out`. dpkg-parsechangelog must have no complaint.
#[track_caller]
fn debian_entries(lab: &Lab) -> Outcome {
    let parsed = lab.sh("dpkg-deb -x out/widget_*.deb x
         dpkg-parsechangelog --all --format rfc822 -l x/usr/share/doc/widget/changelog.Debian.gz");
    assert_eq!(parsed.stderr, "");
    parsed
}

fn versions(entries: &Outcome) -> Vec<&str> {
    entries.stdout.lines().filter_map(|line| line.strip_prefix("Version: ")).collect()
}

#[test]
fn a_markdown_changelog_gives_its_entries_to_both_formats() {
    let lab = Lab::new("put tree/share/w");
    let text = "\u{feff}# Changelog\n\nAll notable changes.\n\n## Unreleased\n\n- Tomorrow's.\n\n\
        ## [1.0](https://example.org/2.0) - 2023-11-01\n\n### Added\n\n* A `--fast` option,\n  for 100%.\n  * Nested.\n\n\
        ## widget 1.0-rc1 for ROCm 6.4\n\n```\n## 0.1\n -- x <y>  z\n```\n\n## v0.9 (2020-02-03)\n\nFirst.\n\n## Credits\n\nThanks.\n";
    lab.write("CHANGELOG.md", text.replace('\n', "\r\n"));
    lab.pack(&widget("changelog = 'CHANGELOG.md'"), "--format deb,rpm").succeeds();
    let (deb, rpm) = (debian_entries(&lab), lab.query("widget", "--changelog"));
    assert_eq!(versions(&deb), ["1.0-1", "1.0~rc1", "0.9"]);
    deb.says("* Added: A --fast option, for 100%.").says("03 Feb 2020").omits("Tomorrow").omits("Thanks");
    rpm.says("- Added: Nested.").says("Feb 03 2020 Release Team <release@example.org> - 0.9\n- First.");

    lab.write("NEWS.md", "Nothing yet.");
    for name in ["CHANGES.md", "NEWS.md"] {
        lab.pack(&widget(&format!("changelog = '{name}'")), "").exits(1).says("bad-changelog").says(name);
    }
}

#[test]
fn debians_own_changelog_is_carried_over_entry_by_entry() {
    let lab = Lab::new("put tree/share/w; zcat /usr/share/doc/dash/changelog.Debian.gz >changelog");
    lab.pack(&widget("changelog = 'changelog'"), "--format deb,rpm").succeeds();
    let original = lab.sh("dpkg-parsechangelog --all --format rfc822 -l changelog");
    assert_eq!(versions(&debian_entries(&lab))[1..], versions(&original));
    let in_rpm = lab.query("widget", "--qf '[%{CHANGELOGNAME}\\n]'");
    assert_eq!(in_rpm.stdout.lines().count(), versions(&original).len() + 1);
}

#[test]
fn entries_are_carried_on_from_the_previous_release() {
    for format in ["deb", "rpm"] {
        let lab = Lab::new("put tree/share/w");
        let manifest =
            |version: &str| widget(&format!("changelog = 'New in {version}.'")).replace("1.0", version);
        lab.pack(&manifest("0.1"), &format!("--format {format} --out first")).succeeds();
        lab.pack(&manifest("0.2"), &format!("--format {format} --out second --previous first")).succeeds();
        lab.pack(&manifest("0.3"), "--format deb,rpm --previous second").succeeds();
        assert_eq!(versions(debian_entries(&lab).says("* New in 0.1.")), ["0.3-1", "0.2-1", "0.1-1"]);
        lab.query("widget", "--changelog").says("- 0.1-1\n- New in 0.1.");
    }
}

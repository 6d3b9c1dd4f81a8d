//! What `rocpack inspect` prints.

use formats::read::Kind;
use indicatif::HumanBytes;
use itertools::Itertools;
use rocpack_core::text::count;

use super::style::{BOLD, DIM, labelled, paint, plain};
use super::{fields, name_of};
use crate::report::{Code, File, Inventory};

/// What is shown besides the metadata.
#[derive(Clone, Copy)]
pub struct Detail {
    pub files: bool,
    /// The text of scripts and control files, and not just their length.
    pub scripts: bool,
}

pub fn inventory(package: &Inventory, detail: Detail) -> String {
    let mut sections = vec![("Relations", relations(package)), ("Scripts", scripts(package, detail))];
    if detail.files {
        sections.push(("Binaries", package.files.iter().flat_map(|file| binary(package, file)).collect()));
        sections.push(("Files", listing(package)));
    }
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    let sections = sections.map(|(title, lines)| format!("{}\n{}", paint(BOLD, title), lines.join("\n")));
    [heading(package), labelled(2, &overview(package)).join("\n")].into_iter().chain(sections).join("\n\n")
}

fn heading(package: &Inventory) -> String {
    let metadata = &package.metadata;
    let title = paint(BOLD, format!("{} {}", metadata.name, metadata.version).trim());
    let kind = format!("{} {}", package.format, metadata.architecture);
    let description = Some(&metadata.description).filter(|text| text.trim() != metadata.summary);
    let about = metadata.summary.lines().chain(description.into_iter().flat_map(|text| text.lines()));
    std::iter::once(format!("{title}  {}", paint(DIM, kind.trim()))).chain(about.map(plain)).join("\n")
}

fn overview(package: &Inventory) -> Vec<(String, String)> {
    let files = count(package.leaves().count(), "file");
    let mut rows = vec![
        row("file", format!("{}, {}", package.file, HumanBytes(package.size))),
        row("installs", format!("{files}, {}", HumanBytes(package.installed_size))),
    ];
    rows.extend(fields(package));
    rows.push(row("sonames", wrapped(&package.sonames)));
    rows.push(row("needs", wrapped(&package.needed)));
    rows.push(row("GPU targets", wrapped(&package.gpu_targets)));
    rows
}

fn relations(package: &Inventory) -> Vec<String> {
    let kinds = package.metadata.relations.iter();
    labelled(2, &kinds.map(|(kind, relations)| (name_of(kind), relations.iter().join("\n"))).collect_vec())
}

fn scripts(package: &Inventory, detail: Detail) -> Vec<String> {
    let scripts = package.metadata.scripts.iter().map(|(hook, text)| (name_of(hook), text));
    let others = package.metadata.control_files.iter().map(|(name, text)| (name.clone(), text));
    let show =
        |text: &String| if detail.scripts { text.clone() } else { count(text.lines().count(), "line") };
    labelled(2, &scripts.chain(others).map(|(name, text)| (name, show(text))).collect_vec())
}

fn binary(package: &Inventory, file: &File) -> Vec<String> {
    let Some(Code { elf, gpu_targets, kpack_search_paths, fault, .. }) = file.code.as_deref() else {
        return vec![];
    };
    let mut title = format!("  {}", package.show(&file.member.path));
    let mut rows = Vec::new();
    if let Some(elf) = elf {
        title += &paint(DIM, format!("  {}, {}", elf.kind, elf.machine));
        rows.extend(elf.soname.iter().map(|soname| row("soname", soname)));
        rows.push(row("needs", wrapped(&elf.needed)));
        rows.extend(elf.run_path.iter().map(|run_path| row(&run_path.tag.to_string(), run_path)));
    }
    rows.push(row("GPU targets", wrapped(gpu_targets)));
    rows.extend(kpack_search_paths.iter().map(|path| row("GPU code in", path)));
    rows.extend(fault.iter().map(|fault| row("damaged", fault)));
    std::iter::once(title).chain(labelled(6, &rows)).collect()
}

/// As `ls -l` would have it. Owners are shown only if somebody other than root is one.
fn listing(package: &Inventory) -> Vec<String> {
    let has_owners = package.files.iter().any(|file| !file.member.owner.is_root());
    let line = |file: &File| {
        let member = &file.member;
        let owner = if has_owners { format!("  {:<15}", plain(&member.owner)) } else { String::new() };
        let size =
            if member.kind == Kind::File { HumanBytes(member.size).to_string() } else { String::new() };
        let remark = match (&member.kind, &file.hard_link_to) {
            (Kind::Directory, _) => "/".to_owned(),
            (Kind::Symlink { target }, _) => paint(DIM, format!(" -> {target}")),
            (Kind::HardLink { target }, _) | (_, Some(target)) => {
                paint(DIM, format!("  hard link to {}", package.show(target)))
            }
            _ if file.is_config => paint(DIM, "  config file"),
            _ => String::new(),
        };
        let mode = paint(DIM, permissions(&member.kind, member.mode));
        format!("  {mode}{owner} {size:>11}  {}{remark}", package.show(&member.path))
    };
    package.files.iter().map(line).collect()
}

fn permissions(kind: &Kind, mode: u32) -> String {
    let kind = match kind {
        Kind::Directory => 'd',
        Kind::Symlink { .. } => 'l',
        Kind::File | Kind::HardLink { .. } => '-',
        Kind::Special => '?',
    };
    let class = |(shift, special, letter): (u32, u32, char)| {
        let flag = |bit: u32, letter| if mode >> shift & bit != 0 { letter } else { '-' };
        let execute = match (flag(1, 'x'), mode & special != 0) {
            (execute, false) => execute,
            ('x', true) => letter,
            (_, true) => letter.to_ascii_uppercase(),
        };
        [flag(4, 'r'), flag(2, 'w'), execute]
    };
    let classes = [(6, 0o4000, 's'), (3, 0o2000, 's'), (0, 0o1000, 't')];
    std::iter::once(kind).chain(classes.into_iter().flat_map(class)).collect()
}

fn row(label: &str, value: impl ToString) -> (String, String) {
    (label.to_owned(), value.to_string())
}

/// Words in lines that fit a terminal beside their label.
fn wrapped(words: impl IntoIterator<Item = impl ToString>) -> String {
    const WIDTH: usize = 80;
    let join = |line: String, word: String| {
        if line.len() + word.len() < WIDTH { Ok(format!("{line} {word}")) } else { Err((line, word)) }
    };
    words.into_iter().map(|word| word.to_string()).coalesce(join).join("\n")
}

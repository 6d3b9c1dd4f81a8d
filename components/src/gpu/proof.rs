//! Proves that a project's files hold code for the targets that were asked for.
//!
//! A build that ignores its target list succeeds, and fails only on a user's GPU. So each host library, program
//! and archive must cover the list alone. Standalone code often comes as a file for each target, and covers it
//! together.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rocpack_core::{Detail, Diagnostic, Globs, Place, Prefix, TreePath, codes};
use rpath_fixer::ElfKind;
use schemars::JsonSchema;
use serde::Deserialize;

use super::kpack::{KpackFile, KpackFiles, Reference};
use super::{GpuCode, GpuTable, GpuTarget, Targets, Unreadable};
use crate::scan::{Content, File, Tree};

const MISSING_HELP: &str = "make the build use its GPU targets (`gpu-target-options` names the CMake variables \
                            that get them), or list a fixture under `gpu.exempt`";

/// A project's `gpu` table.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rules {
    /// Files that must hold GPU code. The standalone files that one glob matches must cover the targets.
    pub required: Globs,
    /// Files whose GPU code is neither checked nor split, such as fixtures for one GPU.
    pub exempt: Globs,
}

impl Rules {
    pub fn exempt_files<'t>(&self, tree: &'t Tree, prefix: &Prefix) -> BTreeSet<&'t TreePath> {
        files_matching(tree, &self.exempt, prefix)
    }
}

pub struct Proof<'a> {
    pub wanted: &'a [GpuTarget],
    pub rules: &'a Rules,
    pub prefix: &'a Prefix,
    pub table: &'a GpuTable,
    /// Whether code for one mode of a GPU, such as `gfx942:xnack+`, is enough for that GPU.
    pub accepts_any_mode: bool,
}

/// The files that hold GPU code, or may.
pub type Holders = BTreeMap<TreePath, Result<GpuCode, Unreadable>>;

impl Proof<'_> {
    /// Checks one project's files. If nothing is wanted or required, none of them is opened.
    pub fn findings(&self, tree: &Tree) -> Vec<Diagnostic> {
        if self.wanted.is_empty() && self.rules.required.is_empty() {
            return vec![];
        }
        let exempt = self.rules.exempt_files(tree, self.prefix);
        let holders = self.read(tree, &exempt);
        let mut findings = self.check(&holders);
        let is_set_complete = self.check_set(&holders, "", |_| true).is_none();
        // Each pattern compiled as one of the list, so none fails alone.
        for glob in self.rules.required.patterns().iter().flat_map(|pattern| Globs::new([pattern])) {
            let files = files_matching(tree, &glob, self.prefix);
            let pattern = glob.patterns().concat();
            findings.extend(self.check_required(&pattern, &files, |path| {
                exempt.contains(path) || holders.contains_key(path)
            }));
            if is_set_complete {
                findings.extend(
                    self.check_set(&holders, &format!(" in `{pattern}`"), |path| files.contains(path)),
                );
            }
        }
        findings
    }

    /// Checks code that has been read already, as from a stream. The rules play no part.
    pub fn check(&self, holders: &Holders) -> Vec<Diagnostic> {
        let kpack = readable(holders).filter_map(|(path, code)| Some((path.clone(), code.kpack.clone()?)));
        let kpack = KpackFiles(kpack.collect());
        let files = holders.iter().filter_map(|(path, code)| self.check_file(path, code, &kpack));
        files.chain(self.check_set(holders, "", |_| true)).chain(self.extras(holders)).collect()
    }

    fn read(&self, tree: &Tree, exempt: &BTreeSet<&TreePath>) -> Holders {
        let candidates: Vec<_> = tree
            .iter()
            .filter_map(|(path, entry)| Some((path, entry.file()?)))
            .filter(|(path, file)| may_hold_code(&file.content) && !exempt.contains(path))
            .collect();
        let read = |file: &File| GpuCode::read(fs_err::File::open(&file.source)?.file(), self.table);
        let codes = candidates.into_par_iter().map(|(path, file)| (path.clone(), read(file)));
        codes.filter(|(_, code)| !code.as_ref().is_ok_and(GpuCode::is_empty)).collect()
    }

    fn check_file(
        &self,
        path: &TreePath,
        code: &Result<GpuCode, Unreadable>,
        kpack: &KpackFiles,
    ) -> Option<Diagnostic> {
        let finding = match code {
            Ok(GpuCode { kpack: Some(KpackFile::Binary(reference)), .. }) => {
                self.check_split(reference, kpack.follow(path, reference))?
            }
            Ok(code) => self.check_linked(&code.linked)?,
            Err(why) => {
                Diagnostic::new(codes::GPU_CODE_UNREADABLE, format!("its GPU targets are unknown: {why}"))
            }
        };
        Some(finding.at(Place::file(self.prefix.show(path))))
    }

    /// `found` has the targets for which each wrapper finds code.
    fn check_split(&self, reference: &Reference, found: Vec<Targets>) -> Option<Diagnostic> {
        let searched = reference.search_paths.join(", ");
        if !reference.can_be_followed() {
            let cause = format!("its GPU targets are unknown: they are listed in {searched}");
            return Some(Diagnostic::new(codes::GPU_CODE_PACKED, cause));
        }
        if found.iter().all(Targets::is_empty) {
            let cause = format!("it finds no code for {} in {searched}", self.missing(&Targets::new())?);
            return Some(
                Diagnostic::new(codes::GPU_TARGET_MISSING, cause).help(codes::GPU_CODE_NOT_FOUND.help),
            );
        }
        self.check_linked(&found.into_iter().counts().into_iter().collect())
    }

    fn check_linked(&self, units: &BTreeMap<Targets, usize>) -> Option<Diagnostic> {
        let held: Targets = units.keys().flatten().cloned().collect();
        if !held.is_empty()
            && let Some(missing) = self.missing(&held)
        {
            let cause = format!("it has no code for {missing}; it holds {}", names(&held));
            return Some(Diagnostic::new(codes::GPU_TARGET_MISSING, cause).help(MISSING_HELP));
        }
        let total: usize = units.values().sum();
        let gaps = units
            .iter()
            .filter_map(|(held, count)| Some(format!("{count} of {total} lack {}", self.missing(held)?)));
        Diagnostic::new(
            codes::GPU_TARGET_PARTIAL,
            "some of its source files were compiled for fewer GPU targets",
        )
        .details(gaps)
        .if_any()
    }

    /// Checks together the standalone code of the files that `belongs` accepts.
    fn check_set(
        &self,
        holders: &Holders,
        which: &str,
        belongs: impl Fn(&TreePath) -> bool,
    ) -> Option<Diagnostic> {
        let members: Vec<_> = readable(holders)
            .map(|(path, code)| (path, &code.standalone))
            .filter(|(path, held)| !held.is_empty() && belongs(path))
            .collect();
        let (first, _) = members.first()?;
        let missing = self.missing(&members.iter().flat_map(|(_, held)| held.iter().cloned()).collect())?;
        let cause = format!("no standalone code object or bundle{which} is for {missing}");
        let listing = members.iter().map(|(path, held)| Detail::about(self.prefix.show(path), names(*held)));
        let finding = Diagnostic::new(codes::GPU_TARGET_MISSING, cause).details(listing).help(MISSING_HELP);
        Some(finding.at(Place::file(self.prefix.show(first))))
    }

    fn check_required(
        &self,
        pattern: &str,
        files: &BTreeSet<&TreePath>,
        passes: impl Fn(&TreePath) -> bool,
    ) -> Option<Diagnostic> {
        let bare: Vec<_> = files.iter().filter(|path| !passes(path)).collect();
        let fault = match (files.is_empty(), bare.is_empty()) {
            (true, _) => "no such file is installed",
            (false, false) => "these files have none",
            (false, true) => return None,
        };
        let wanted = if self.wanted.is_empty() { "a GPU".to_owned() } else { names(self.wanted) };
        let cause = format!("`{pattern}` must hold code for {wanted}, but {fault}");
        let listing = bare.iter().map(|path| Detail::file(self.prefix.show(path)));
        Some(Diagnostic::new(codes::GPU_CODE_MISSING, cause).details(listing).help(MISSING_HELP))
    }

    fn extras(&self, holders: &Holders) -> Option<Diagnostic> {
        let is_wanted = |code: &GpuTarget| self.wanted.iter().any(|wanted| self.table.serves(code, wanted));
        let listing: Vec<_> = readable(holders)
            .filter_map(|(path, code)| {
                let extra: Vec<_> = code.targets().into_iter().filter(|code| !is_wanted(code)).collect();
                (!extra.is_empty()).then(|| Detail::about(self.prefix.show(path), names(&extra)))
            })
            .collect();
        (!listing.is_empty() && !self.wanted.is_empty()).then(|| {
            Diagnostic::new(codes::GPU_TARGET_EXTRA, "files hold code for GPUs that were not asked for")
                .details(listing)
        })
    }

    /// The wanted targets that none of `held` runs on, if there are any.
    fn missing(&self, held: &Targets) -> Option<String> {
        let is_covered = |wanted| {
            self.table.covers(held, wanted)
                || self.accepts_any_mode && held.iter().any(|code| self.table.serves(code, wanted))
        };
        let missing = names(self.wanted.iter().filter(|wanted| !is_covered(wanted)));
        (!missing.is_empty()).then_some(missing)
    }
}

/// A link stands for its file, so that `lib/libx.so` goes on matching when the version changes.
fn files_matching<'t>(tree: &'t Tree, globs: &Globs, prefix: &Prefix) -> BTreeSet<&'t TreePath> {
    tree.iter()
        .filter(|(path, _)| globs.matches_installed(path, prefix))
        .filter_map(|(path, _)| tree.follow(path.as_str()))
        .filter_map(|(path, entry)| entry.file().and(Some(path)))
        .collect()
}

fn may_hold_code(content: &Content) -> bool {
    match content {
        Content::Elf(facts) => facts.kind != ElfKind::Debug,
        Content::Archive(_) | Content::OffloadBundle | Content::KpackArchive => true,
        _ => false,
    }
}

fn readable(holders: &Holders) -> impl Iterator<Item = (&TreePath, &GpuCode)> {
    holders.iter().filter_map(|(path, code)| Some((path, code.as_ref().ok()?)))
}

fn names<'t>(targets: impl IntoIterator<Item = &'t GpuTarget>) -> String {
    targets.into_iter().map(GpuTarget::to_string).collect::<Vec<_>>().join(", ")
}

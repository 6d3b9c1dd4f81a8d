//! A project's `options`, written so that they follow the release when its prefix or its base changes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use rocpack_core::{Prefix, codes};

use super::{Request, refusal};
use crate::manifest::{Define, escape};

/// Projects configure their maintainer scripts with it.
pub const PACKAGING_PREFIX: &str = "CPACK_PACKAGING_INSTALL_PREFIX";

/// The prefix that the command line gives, if it does.
pub fn given_prefix(request: &Request) -> Option<Prefix> {
    let is_the_prefix = |key: &str| key.split(':').next() == Some(PACKAGING_PREFIX);
    let defined = request.defines.iter().rfind(|define| is_the_prefix(&define.key));
    request.prefix.clone().or_else(|| defined?.value.parse().ok())
}

/// A project has no name yet, so `-D` tells it from the others by its folder.
fn is_for(define: &Define, source: &Path, request: &Request) -> bool {
    let folder = define.project.as_ref().filter(|_| request.folders.len() > 1);
    folder.is_none_or(|folder| std::fs::canonicalize(folder).is_ok_and(|folder| folder == source))
}

pub fn expect_known_folders(request: &Request, sources: &[PathBuf]) -> Result<()> {
    let is_astray = |define: &&Define| !sources.iter().any(|source| is_for(define, source, request));
    match request.defines.iter().find(is_astray) {
        Some(define) => {
            let cause = format!("-D sets {} for none of the projects", define.key);
            Err(refusal(codes::UNKNOWN_PROJECT, cause, "name a project by its folder: -D DIR:KEY=VALUE"))
        }
        None => Ok(()),
    }
}

pub fn of_project(source: &Path, request: &Request, prefix: &Prefix) -> toml::Table {
    let prefix = prefix.to_string();
    let base = request.base.as_deref().map(|base| (base, "${base}"));
    // Below `/` and `/usr` lie the system's own files too, which do not move with the release.
    let prefix = (!["/", "/usr"].contains(&&*prefix)).then(|| (Path::new(&prefix), "${prefix}"));
    let option = |key: &str, value: &str| match key.split(':').next() {
        Some(PACKAGING_PREFIX) => "${prefix}".to_owned(),
        // A base that lies at the prefix is what a search looks into, and the prefix is where files go.
        _ if key.contains("INSTALL") => with_variables(value, &[prefix, base]),
        _ => with_variables(value, &[base, prefix]),
    };
    let own = request.defines.iter().filter(|define| is_for(define, source, request));
    own.map(|it| (it.key.clone(), option(&it.key, &it.value).into())).collect()
}

/// Writes each item of a CMake list that lies in one of `folders` with that folder's variable.
fn with_variables(list: &str, folders: &[Option<(&Path, &str)>]) -> String {
    let item = |item: &str| {
        let within = |(folder, variable): &(&Path, &str)| {
            let below = Path::new(item).strip_prefix(folder).ok()?;
            Some(
                below
                    .iter()
                    .fold(variable.to_string(), |path, name| path + "/" + &escape(&name.to_string_lossy())),
            )
        };
        folders.iter().flatten().find_map(within).unwrap_or_else(|| escape(item))
    };
    list.split(';').map(item).join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_become_variables() {
        let folders = [Some((Path::new("/opt/rocm"), "${prefix}"))];
        assert_eq!(
            with_variables("/opt/rocm;/opt/rocm/lib/;/opt/rocm-7;ON;${base}", &folders),
            "${prefix};${prefix}/lib;/opt/rocm-7;ON;$${base}"
        );
    }
}

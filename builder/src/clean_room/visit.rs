//! One run of rocpack in a prepared system: what is mounted, and what comes back.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rocpack_core::error::failed;
use rocpack_core::process::Exit;
use sandbox::cache::Key;
use sandbox::confine::OWN_PROGRAM;
use sandbox::engine::{Access, GPU_DEVICES, Launch, Mount, Streams};
use sandbox::{network, zero_terminated};
use serde_json::Value;

use super::{CleanRoom, Handover, launcher};
use crate::build::WorkFolder;
use crate::manifest::{Manifest, MovedSource, Project};

/// All that the system gets of the user's environment, beside the variables that the manifest reads.
const PASSED_VARIABLES: [&str; 9] = [
    "SOURCE_DATE_EPOCH",
    "DEBFULLNAME",
    "DEBEMAIL",
    "ROCM_LIBPATCH_VERSION",
    "CDASH_TOKEN",
    "CCACHE_DISABLE",
    "GITHUB_ACTIONS",
    "NO_COLOR",
    "TERM",
];

pub struct Visit<'a> {
    room: &'a CleanRoom,
    access: Access,
    variables: Vec<String>,
    pub handover: Handover,
    /// The manifest's path in the system, unless it is an embedded one.
    pub manifest: Option<String>,
}

impl<'a> Visit<'a> {
    /// The work folder's path in the system.
    pub const WORK: &'static str = "/rocpack/work";

    pub fn new(
        room: &'a CleanRoom,
        manifest: &Manifest,
        projects: &[Project],
        work: &Path,
        network: bool,
    ) -> Result<Self> {
        let names = PASSED_VARIABLES.into_iter().chain(manifest.variables());
        let variables =
            names.filter_map(|name| Some(format!("{name}={}", std::env::var(name).ok()?))).collect();
        let gpu = GPU_DEVICES.iter().all(|device| Path::new(device).exists());
        let access = Access { network, gpu, ..Access::default() };
        let handover = Handover { is_clean_room: true, ..Handover::default() };
        let mut visit = Self { room, access, variables, handover, manifest: None };
        WorkFolder::create(work)?;
        visit.mount(Mount::writable("work", work));
        for project in projects {
            let top = visit.share(&format!("source/{}", project.name), project.checkout())?;
            let inside = |path: &Path| -> Result<PathBuf> {
                Ok(Path::new(&top).join(path.strip_prefix(project.checkout())?).components().collect())
            };
            let moved =
                MovedSource { folder: inside(project.origin.folder())?, root: inside(&project.root)? };
            visit.handover.moved.insert(project.name.clone(), moved);
            let revision = Handover::received().revisions.get(&project.name).or(project.revision.as_ref());
            visit
                .handover
                .revisions
                .extend(revision.map(|revision| (project.name.clone(), revision.clone())));
        }
        let files = manifest.paths();
        if let Some(named) = files.first().filter(|_| !manifest.is_embedded()) {
            let common =
                named.ancestors().skip(1).find(|folder| files.iter().all(|file| file.starts_with(folder)));
            let top = common
                .map_or(Path::new("/"), |folder| crate::manifest::checkout_of(folder).unwrap_or(folder));
            visit.manifest =
                Some(format!("{}/{}", visit.share("manifest", top)?, named.strip_prefix(top)?.display()));
        }
        Ok(visit)
    }

    /// Shows a file or a folder to the system, read-only, and gives its path there.
    pub fn share(&mut self, name: &str, path: &Path) -> Result<String> {
        let path = fs_err::canonicalize(path)?;
        let file_name =
            path.file_name().filter(|_| path.is_file()).map(|file| format!("{name}/{}", file.display()));
        Ok(self.mount(Mount::new(file_name.as_deref().unwrap_or(name), &path)))
    }

    fn mount(&mut self, mount: Mount) -> String {
        let inside = format!("/rocpack/{}", mount.name);
        self.handover.mounts.push((inside.clone(), mount.folder.display().to_string()));
        self.handover.mounts.sort();
        self.access.mounts.push(mount);
        inside
    }

    /// Runs rocpack, whose messages go to the user. Gives its exit status and its JSON result.
    pub fn run(mut self, arguments: &[String]) -> Result<(u8, Value)> {
        let CleanRoom { sandbox, root, name } = self.room;
        let session = sandbox.cache.scratch()?;
        let ccache = sandbox.cache.entry(&Key::of(("ccache", name)), |_| Ok(()))?;
        sandbox.cache.describe(&Key::of(("ccache", name)), &format!("the compiler cache of {name}"))?;
        self.access.mounts.extend([Mount::writable("session", &session), Mount::writable("ccache", &ccache)]);
        let program = self.share("program", &std::env::current_exe()?)?;
        let program = shlex::try_quote(&program)?;
        for (name, text) in [
            ("rocpack", launcher::write(&session.join("lib"), "/rocpack/session/lib", &program)?.as_str()),
            (
                "enter.sh",
                super::SCRIPTS.get_file("enter.sh").and_then(|file| file.contents_utf8()).unwrap_or_default(),
            ),
        ] {
            fs_err::write(session.join(name), text)?;
            fs_err::set_permissions(session.join(name), PermissionsExt::from_mode(0o755))?;
        }
        self.variables
            .extend(["HOME=/tmp/home", "LC_ALL=C.UTF-8", "CCACHE_DIR=/rocpack/ccache"].map(String::from));
        self.variables.push(format!("{OWN_PROGRAM}=/rocpack/session/rocpack"));
        self.variables.push(format!("{}={}", Handover::VARIABLE, self.handover.to_json()?));
        if self.access.network {
            self.variables.extend(network::share_settings(&session)?);
        }
        fs_err::write(session.join("environment"), zero_terminated(&self.variables))?;

        let command =
            ["bash", "/rocpack/session/enter.sh"].into_iter().chain(arguments.iter().map(String::as_str));
        let command: Vec<_> = command.collect();
        let launch =
            Launch { command: &command, access: &self.access, streams: Streams::Terminal, keep_as: None };
        let status = match sandbox.engine.run(root, &launch)? {
            Exit::Ended(status) => status.code().and_then(|code| u8::try_from(code).ok()),
            Exit::TimedOut => None,
        };
        let result = std::fs::read(session.join("result.json"))
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        let mut result = result.ok_or_else(|| {
            failed(
                format!("rocpack ended without a result in {name}"),
                "see its output above; the system must be for this processor",
            )
        })?;
        translate(&mut result, &self.handover);
        Ok((status.unwrap_or(1), result))
    }
}

fn translate(value: &mut Value, handover: &Handover) {
    match value {
        Value::String(text) => *text = handover.translate(text),
        Value::Array(items) => items.iter_mut().for_each(|item| translate(item, handover)),
        Value::Object(fields) => fields.values_mut().for_each(|field| translate(field, handover)),
        _ => {}
    }
}

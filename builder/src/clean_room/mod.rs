//! `--build-in`: builds in a system that holds a toolchain, the manifest's `build-depends`, and nothing else.
//!
//! rocpack runs itself there. So the search for programs, the doctor and the planner's questions about libraries all
//! get that system's answers, and none of them needs to know. Sources and the work folder are mounted at fixed
//! paths, which makes even a build that records its paths reproducible.

mod handover;
mod launcher;
mod target;
mod undeclared;
mod visit;

use std::time::Duration;

use anyhow::Result;
use formats::model::Format;
use itertools::Itertools;
use planner::PackageSet;
use rocpack_core::error::failed;
use rocpack_core::event::Observer;
use rocpack_core::{Diagnostic, codes};
use sandbox::cache::Cache;
use sandbox::engine::{EngineKind, Root};
use sandbox::{Manager, Provisioner, Sandbox, SetupError, System, SystemSource};

pub use handover::Handover;
pub use target::{BuildIn, Target};
pub use undeclared::advice as advice_on_undeclared;
pub use visit::Visit;

use crate::build::Request;
use crate::manifest::Project;

static SCRIPTS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/scripts");
const SETUP_LIMIT: Duration = Duration::from_secs(3600);

/// A system with all that a manifest's projects need to build. It is cached.
pub struct CleanRoom {
    sandbox: Sandbox,
    root: Root,
    pub name: String,
}

impl CleanRoom {
    pub fn prepare(
        target: &Target,
        projects: &[Project],
        request: &Request,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let is_image = matches!(target.source, SystemSource::Image(_));
        let engine = if is_image { EngineKind::for_images() } else { EngineKind::Bwrap };
        let sandbox = Sandbox::new(engine, &Cache::open()?, &SCRIPTS, SETUP_LIMIT)?;
        let system = System::open(&sandbox, &target.source, observer)?;
        let manager = system.manager.ok_or_else(|| {
            failed(
                format!("{} has no apt, dnf or zypper", system.name),
                "give --build-in a system that has one",
            )
        })?;
        let format = if manager == Manager::Apt { Format::Deb } else { Format::Rpm };
        let set = PackageSet { distro: target.names_from(manager), ..PackageSet::of(format) };
        let declared = projects.iter().flat_map(|project| request.build_depends(project, projects));
        let named =
            declared.filter_map(|dependency| Some((dependency.optional, dependency.package_in(set)?)));
        let (optional, required): (Vec<_>, Vec<_>) =
            named.sorted().dedup().partition(|(optional, _)| *optional);
        let names = |list: Vec<(bool, String)>| list.into_iter().map(|(_, name)| name).collect_vec();
        let (optional, required) = (names(optional), names(required));

        let packages = Provisioner::new(&sandbox, &system, manager, observer);
        let root = (packages.install_any(&system.root, &toolchain(manager), "building"))
            .and_then(|root| packages.install_all(&root, &required, "`build-depends`"))
            .and_then(|root| packages.install_any(&root, &optional, "the optional `build-depends`"))
            .map_err(|error| match error.downcast::<SetupError>() {
                Ok(SetupError { cause, log, .. }) => {
                    let cause = format!("the build dependencies cannot be installed in {}: {cause}", system.name);
                    let help = "correct the name in `build-depends`; `package = { deb = \"…\", rhel = \"…\" }` gives each system its own";
                    Diagnostic::new(codes::MISSING_BUILD_DEPENDENCY, cause).details(log).help(help).into()
                }
                Err(error) => error,
            })?;
        Ok(Self { sandbox, root, name: system.name })
    }
}

/// What no manifest has to list. A system that lacks Ninja or ccache does without.
fn toolchain(manager: Manager) -> [&'static str; 5] {
    match manager {
        Manager::Apt => ["g++", "make", "cmake", "ninja-build", "ccache"],
        Manager::Dnf => ["gcc-c++", "make", "cmake", "ninja-build", "ccache"],
        Manager::Zypper => ["gcc-c++", "make", "cmake", "ninja", "ccache"],
    }
}

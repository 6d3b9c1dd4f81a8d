//! The manifest's packaging keys. Each value is checked as it is read, which gives an error its line.

mod capabilities;
mod location;
mod name;
mod package;
mod project;
mod relation;
mod rocm_version;
mod settings;
mod varying;
mod version;

pub use capabilities::CapabilitySpec;
pub use location::{Destination, Mode};
pub use name::{Architecture, ArchiveSuffix, NameSuffix, PackageName};
pub use package::{Alternative, ExtraFile, PackageSpec, Relations, Scripts};
pub use project::{ProjectSpec, RunPathSpec};
pub use rocm_version::RocmVersion;
pub use settings::{BasePackages, RunPathTag, Settings};
pub use varying::{Spelled, Varying};
pub use version::{Upstream, VersionPart};

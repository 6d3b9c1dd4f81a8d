//! The options that `release`, `build`, `pack` and `plan` share.

mod manifest;
mod resources;
mod settings;
mod testing;

pub use manifest::ManifestArgs;
pub use resources::ResourceArgs;
pub use settings::SettingsArgs;
pub use testing::TestArgs;

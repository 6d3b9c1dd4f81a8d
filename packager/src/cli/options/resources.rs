//! The options that limit what compression may use.

use std::path::Path;

use builder::build::WorkFolder;
use bytesize::ByteSize;
use formats::payload::{Cache, Resources};

#[derive(clap::Args)]
pub struct ResourceArgs {
    /// How much compressed data to keep in the work folder for later runs; 0 keeps none
    #[arg(long, value_name = "SIZE", default_value = "5GB", help_heading = "Packages")]
    cache_size: ByteSize,
    /// Compress with fewer jobs if that is needed to stay within this much memory, such as 2GB
    #[arg(long, value_name = "SIZE", help_heading = "Packages")]
    max_memory: Option<ByteSize>,
}

impl ResourceArgs {
    /// With no work folder, or one that cannot be made, nothing is kept.
    pub fn resources(&self, work_dir: Option<&Path>) -> Resources {
        let limit = self.cache_size.as_u64();
        let work_dir = work_dir.filter(|folder| limit > 0 && WorkFolder::create(folder).is_ok());
        Resources {
            cache: work_dir.map(|folder| Cache { folder: folder.join("compressed"), limit }),
            max_memory: self.max_memory.map(|size| size.as_u64()),
        }
    }
}

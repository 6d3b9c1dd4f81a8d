//! The options for ctest and CDash.

use builder::build::{Dashboard, Goal, Model, Request, Step};
use builder::manifest::Release;

/// Whether and how the projects' own tests run.
#[derive(clap::Args)]
pub struct TestArgs {
    /// Do not run the projects' tests, nor build those that the manifest can turn off
    #[arg(long, conflicts_with_all = ["ctest_args", "test_gpu"], help_heading = "Tests")]
    pub no_test: bool,
    /// This machine's GPU, which chooses the manifest's test.gpu tables
    #[arg(long, value_name = "NAME", help_heading = "Tests")]
    test_gpu: Option<String>,
    /// Submit each step to this CDash address; a token is read from CDASH_TOKEN
    #[arg(long, value_name = "URL", help_heading = "Tests")]
    cdash: Option<String>,
    /// Follows each project's name on CDash [default: the variant]
    #[arg(long, value_name = "NAME", requires = "cdash", help_heading = "Tests")]
    cdash_name: Option<String>,
    /// The site on CDash
    #[arg(long, value_name = "NAME", default_value = "rocpack", requires = "cdash", help_heading = "Tests")]
    cdash_site: String,
    /// The group on CDash
    #[arg(
        long,
        value_name = "MODEL",
        default_value = "experimental",
        ignore_case = true,
        requires = "cdash",
        help_heading = "Tests"
    )]
    cdash_model: Model,
    /// Arguments for ctest
    #[arg(last = true, value_name = "CTEST_ARGS")]
    ctest_args: Vec<String>,
}

impl TestArgs {
    pub fn request(&self, release: &Release) -> Request {
        let dashboard = self.cdash.clone().map(|url| Dashboard {
            url,
            site: self.cdash_site.clone(),
            name: self.cdash_name.clone().unwrap_or(release.variant_name().to_owned()),
            model: self.cdash_model,
        });
        let goal = if self.no_test { Goal::UpTo(Step::Stage) } else { Goal::Tested };
        Request {
            builds_tests: !self.no_test,
            gpu: self.test_gpu.clone(),
            ctest_args: self.ctest_args.clone(),
            dashboard,
            ..goal.into()
        }
    }
}

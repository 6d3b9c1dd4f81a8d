//! What every test needs: a scratch folder, and commands whose failure explains itself.

mod command;
pub mod kill;
mod root;
mod scratch;

pub use command::{Outcome, Run};
pub use root::Root;
pub use scratch::Scratch;

/// A path in the checkout.
pub fn checkout(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The script of a step of the example workflow.
pub fn workflow_step(name: &str) -> String {
    let workflow = fs_err::read_to_string(checkout("examples/ci/release.yml")).unwrap();
    let step = workflow.split_once(&format!("- name: {name}\n")).unwrap().1;
    let lines = step.split_once("run: |\n").unwrap().1.lines();
    lines.map_while(|line| line.strip_prefix("          ")).collect::<Vec<_>>().join("\n")
}

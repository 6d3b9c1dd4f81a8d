fn main() {
    // `include_dir!` notices a changed file, but not a new one.
    for folder in ["manifests", "src/verify/scripts"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}

//! Files that are generated and committed. `RENEW=1 cargo test --release --test core` writes them again.

use std::path::{Path, PathBuf};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[track_caller]
pub fn assert_current(file: &str, generated: &str) {
    let path = root().join(file);
    if std::env::var_os("RENEW").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let kept = std::fs::read_to_string(&path).unwrap();
    let difference = kept
        .lines()
        .chain([""])
        .zip(generated.lines().chain([""]))
        .find(|(kept, generated)| kept != generated);
    assert_eq!(
        difference, None,
        "{file} differs; if that is meant, run RENEW=1 cargo test --release --test core"
    );
}

//! Builds with arduino-cli.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::libraries::libraries_in;
use super::{Sketch, run};

pub fn is_installed() -> bool {
    run(Command::new("arduino-cli").arg("version")).is_ok()
}

/// Gives the path of the ELF file, or what arduino-cli printed.
pub fn build(sketch: &Sketch, servo: &Path, scratch: &Path) -> Result<PathBuf, String> {
    let main = Path::new(sketch.tabs[0].0.file_name().unwrap_or_default());
    let (copy, output) = (scratch.join("sketch").join(main.with_extension("")), scratch.join("output"));
    copy_code(sketch, &copy).map_err(|error| error.to_string())?;
    let mut command = Command::new("arduino-cli");
    command
        .args(["compile", "--no-color", "--fqbn", "arduino:avr:uno", "--output-dir"])
        .arg(&output)
        .arg(&copy);
    for library in sketch.libraries.iter().flat_map(|root| libraries_in(root)) {
        command.arg("--library").arg(list_of_one(&library));
    }
    match run(&mut command) {
        Err(text) if text.contains("Servo.h: No such file") => {
            run(command.arg("--library").arg(list_of_one(servo)))?
        }
        other => other?,
    };
    Ok(output.join(main).with_extension("ino.elf"))
}

/// `--library` takes a line of CSV, where a comma or a quote in a path would split it.
fn list_of_one(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('"', "\"\""))
}

/// Only code is copied: a `sketch.yaml` could make arduino-cli fetch and run other tools.
fn copy_code(sketch: &Sketch, copy: &Path) -> io::Result<()> {
    for (file, inside) in sketch.own_code() {
        let target = copy.join(inside);
        fs::create_dir_all(target.parent().unwrap_or(copy))?;
        fs::copy(file, target)?;
    }
    Ok(())
}

//! Builds an Arduino sketch for the Uno, with avr-gcc and the Arduino core or else with arduino-cli.
//!
//! Only those programs are ever started, and a scene has no say in their options.

mod arduino_cli;
mod gcc;
mod libraries;
mod prototypes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use twinstep_base::{Diagnostic, Span};

use crate::load::{Loader, has_extension};

/// Debian's core comes without the Servo library, so there is one of our own for when no other is found.
const SERVO: [(&str, &str); 2] =
    [("Servo.h", include_str!("Servo/Servo.h")), ("Servo.cpp", include_str!("Servo/Servo.cpp"))];

/// The user's side of a build. Paths are absolute, so that none can be taken for an option.
struct Sketch {
    folder: PathBuf,
    /// The `.ino` files and their text, the main one first.
    tabs: Vec<(PathBuf, String)>,
    /// C, C++ and assembly files that are built with them.
    sources: Vec<PathBuf>,
    /// Each is a library or a folder of them.
    libraries: Vec<PathBuf>,
}

/// Gives the ELF file.
pub fn build(path: &Path, libraries: &[PathBuf], loader: &mut Loader) -> Result<Vec<u8>, Diagnostic> {
    let sketch = Sketch::read(path, libraries, loader)?;
    let scratch = tempfile::tempdir().map_err(cannot_build)?;
    let servo = scratch.path().join("libraries/Servo");
    fs::create_dir_all(&servo).map_err(cannot_build)?;
    SERVO.iter().try_for_each(|(name, text)| fs::write(servo.join(name), text)).map_err(cannot_build)?;
    let built = if let Some(toolchain) = gcc::Toolchain::find() {
        toolchain.build(&sketch, &servo, scratch.path())
    } else if arduino_cli::is_installed() {
        arduino_cli::build(&sketch, &servo, scratch.path())
    } else {
        return Err(Diagnostic::error("a sketch needs a compiler, and none is installed").help(
            "run `apt install gcc-avr avr-libc arduino-core-avr`, or install arduino-cli and run `arduino-cli core \
             install arduino:avr`; or name a .hex that was built elsewhere",
        ));
    };
    fs::read(built.map_err(|output| explain(&output, &sketch, loader))?).map_err(cannot_build)
}

impl Sketch {
    /// As in the Arduino IDE, a sketch in a folder of its own name is all the code in that folder and its `src`.
    fn read(path: &Path, libraries: &[PathBuf], loader: &mut Loader) -> Result<Sketch, Diagnostic> {
        let main = std::path::absolute(path).map_err(cannot_build)?;
        let folder = main.parent().unwrap_or(&main).to_owned();
        let mut files = vec![];
        if folder.file_name() == main.file_stem() {
            files = libraries::files_in(&folder, 1);
            files.extend(libraries::files_in(&folder.join("src"), usize::MAX));
        }
        let others = files.iter().filter(|file| **file != main && has_extension(file, &["ino"]));
        let mut tabs = vec![];
        for tab in [&main].into_iter().chain(others) {
            let as_named = path.with_file_name(tab.file_name().unwrap_or_default());
            let file = loader
                .text_at(&as_named, None)
                .ok_or_else(|| Diagnostic::error("the sketch was not built"))?;
            tabs.push((tab.clone(), loader.sources.text(file).to_owned()));
        }
        files.retain(|file| libraries::is_source(file));
        let libraries =
            libraries.iter().map(std::path::absolute).collect::<Result<_, _>>().map_err(cannot_build)?;
        let sketch = Sketch { folder, tabs, sources: files, libraries };
        // They are files of the scene too: it is loaded again when one is saved, and the workbench edits them.
        for (_, inside) in sketch.own_code() {
            loader.text_at(&path.with_file_name(inside), None);
        }
        Ok(sketch)
    }

    /// The code in its folder that a build reads, each file with its path from there.
    fn own_code(&self) -> Vec<(PathBuf, PathBuf)> {
        let (needs, real_folder) =
            (libraries::Needs::of(self, &[]), fs::canonicalize(&self.folder).unwrap_or(self.folder.clone()));
        let is_code = |file: &&PathBuf| {
            libraries::is_source(file) || has_extension(file, &["ino", "h", "hpp", "hh", "tpp", "ipp"])
        };
        let with_place = |file: &PathBuf| {
            let inside = file.strip_prefix(&self.folder).or(file.strip_prefix(&real_folder)).ok()?;
            Some((file.clone(), inside.to_owned()))
        };
        let files = self.tabs.iter().map(|(tab, _)| tab).chain(&needs.sources).chain(&needs.headers);
        files.filter(is_code).filter_map(with_place).collect()
    }
}

fn cannot_build(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot build the sketch: {error}"))
}

/// Gives what the program printed: as an error if it failed.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.env("LC_ALL", "C").stdin(Stdio::null()).output();
    let output =
        output.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    if output.status.success() { Ok(text) } else { Err(text) }
}

/// The compiler's first error at its line, or else the start of what it said.
fn explain(output: &str, sketch: &Sketch, loader: &mut Loader) -> Diagnostic {
    const LINES_SHOWN: usize = 12;
    let first =
        output.lines().find_map(|line| line.split_once(": fatal error: ").or(line.split_once(": error: ")));
    let located = first.and_then(|(place, message)| Some((locate(place, sketch, loader)?, message)));
    let Some((span, message)) = located else {
        let lines: Vec<_> = output.lines().take(LINES_SHOWN).collect();
        return Diagnostic::error(format!("the sketch does not build:\n{}", lines.join("\n")));
    };
    let problem = Diagnostic::error(format!("the sketch does not compile: {message}")).at(span);
    if message.ends_with("No such file or directory") {
        problem.help("if it is part of a library, name the library's folder under `libraries:`")
    } else {
        problem
    }
}

/// The line that `file:line:column` means, if the file is the user's.
fn locate(place: &str, sketch: &Sketch, loader: &mut Loader) -> Option<Span> {
    let (path, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    let (path, line) = (Path::new(path), line.parse::<usize>().ok()?);
    // arduino-cli builds a copy of the tabs.
    let tab =
        sketch.tabs.iter().map(|(tab, _)| tab.as_path()).find(|tab| tab.file_name() == path.file_name());
    let path = tab.unwrap_or(path);
    [&sketch.folder].into_iter().chain(&sketch.libraries).find(|folder| path.starts_with(folder))?;
    let shown = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
    let file = loader.text_at(shown, None)?;
    let mut lines = loader.sources.text(file).split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
    let text = lines.next()?.trim_end();
    Some(Span::new(file, start + text.len() - text.trim_start().len()..start + text.len()))
}

#[cfg(test)]
mod tests {
    use twinstep_avr::{Firmware, Mcu};
    use twinstep_base::{StateHash, Time};

    use super::*;

    #[test]
    #[ignore = "needs avr-gcc"]
    fn skipping_the_turns_of_delay_changes_no_bit() {
        // GCC keeps the time in other registers when nothing else calls `micros`.
        for work in ["delayMicroseconds(random(900)); Serial.println(micros());", "PINB = 32;"] {
            skips_exactly(&format!(
                "void setup() {{ Serial.begin(9600); analogWrite(5, 9); }}
                void loop() {{ delay(random(9)); {work} }}"
            ));
        }
    }

    fn skips_exactly(sketch: &str) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.ino"), sketch).unwrap();
        let elf = build(&folder.path().join("a.ino"), &[], &mut Loader::default()).unwrap();
        let firmware = Firmware::from_elf(&elf).unwrap();
        let mut chips = [(); 2].map(|()| Mcu::new(&firmware, 0));
        chips[1].never_skip(&firmware);
        for tick in 0..500 {
            let [now, end] = [tick, tick + 1].map(|tick| Time::from_micros(1700 * tick));
            let hashes = chips.each_mut().map(|chip| {
                assert_eq!(chip.run_ahead(&firmware, now, end), Ok(end));
                while chip.next_change(end).is_some() {}
                StateHash::of(chip)
            });
            assert_eq!(hashes[0], hashes[1], "tick {tick}");
        }
    }
}

//! What can be opened: the examples, an empty bench, and the scenes in a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

const BENCH: &str = "\
# Built in the workbench.
physics:
  floor: true
";

/// The search for scenes gives up after this many files, or this many folders down.
const MAX_SEARCHED: usize = 20_000;
const MAX_DEPTH: usize = 4;

/// A scene and its files, held in memory.
#[derive(Clone)]
pub struct Example {
    pub name: String,
    pub description: String,
    /// One of `files`.
    pub scene: PathBuf,
    /// By their paths from its folder.
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

impl Example {
    /// Nothing but a floor.
    pub fn bench() -> Example {
        let scene = PathBuf::from("bench.yaml");
        let files = vec![(scene.clone(), BENCH.into())];
        Example { name: "bench".into(), description: "An empty bench with a floor.".into(), scene, files }
    }
}

/// A copy of an example in a temporary folder, so that looking at one leaves nothing behind.
pub struct Draft {
    example: Example,
    folder: TempDir,
}

impl Draft {
    pub fn new(example: Example) -> io::Result<Draft> {
        let draft = Draft { example, folder: TempDir::with_prefix("twinstep-")? };
        draft.write_files(draft.folder())?;
        Ok(draft)
    }

    pub fn scene(&self) -> PathBuf {
        self.folder().join(&self.example.scene)
    }

    pub(crate) fn name(&self) -> &str {
        &self.example.name
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Makes the folder `NAME` under `home`, or the first of `NAME-2`, `NAME-3` and so on that does not exist.
    pub(crate) fn copy_into(&self, home: &Path) -> io::Result<PathBuf> {
        let name = self.name();
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut folders = [name.to_owned()].into_iter().chain(numbered).map(|name| home.join(name));
        let folder =
            folders.find(|folder| folder.symlink_metadata().is_err()).expect("the numbers have no end");
        fs::create_dir(&folder)?;
        self.write_files(&folder).map(|()| folder)
    }

    fn write_files(&self, folder: &Path) -> io::Result<()> {
        self.example.files.iter().try_for_each(|(path, contents)| {
            let path = folder.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents))
        })
    }
}

/// The YAML files under `home` that look like scenes, by their paths from there.
pub fn scenes_under(home: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let home = home.join(".");
    let walk = WalkDir::new(&home).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    let files = walk.filter_entry(is_searched).flatten().take(MAX_SEARCHED);
    let scenes = files.filter(|file| file.file_type().is_file() && looks_like_a_scene(file.path()));
    scenes.filter_map(|file| Some(file.path().strip_prefix(&home).ok()?.to_owned())).collect()
}

fn looks_like_a_scene(path: &Path) -> bool {
    const SECTIONS: [&str; 6] = ["physics", "physics_twin", "parts", "circuit", "process", "tasks"];
    const ENOUGH: u64 = 1 << 16;
    let is_section = |line: &str| {
        let key = line.trim_start_matches(['\u{feff}', '{']).split(':').next().unwrap_or_default();
        SECTIONS.contains(&&*key.trim_matches('"').to_lowercase())
    };
    let start = || {
        let mut bytes = vec![];
        io::copy(&mut io::Read::take(fs::File::open(path)?, ENOUGH), &mut bytes).map(|_| bytes)
    };
    twinstep_sim::is_yaml(path)
        && start().is_ok_and(|bytes| String::from_utf8_lossy(&bytes).lines().any(is_section))
}

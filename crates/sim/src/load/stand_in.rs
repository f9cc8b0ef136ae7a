//! Single files that stand for a scene.

use std::path::Path;

use serde_json::json;
use twinstep_base::{Diagnostic, FileId};

use super::{Loader, extension};

pub fn is_yaml(path: &Path) -> bool {
    matches!(extension(path).as_str(), "yaml" | "yml")
}

/// The YAML of the scene at `path`, written for it if it is another kind of file.
pub(super) fn open(path: &Path, loader: &mut Loader) -> Option<FileId> {
    loader.scene_path = path.to_owned();
    if is_yaml(path) || !(loader.is_replay || path.exists()) {
        return loader.text_at(path, None);
    }
    let scene = scene_for(path).filter(|_| !loader.is_folder(path));
    if scene.is_none() {
        let problem = Diagnostic::error(format!("`{}` is not a scene", path.display()));
        loader.report(problem.help("name a .yaml scene, or one .st, .cir, .hex, .elf, .ino or .js file"));
    }
    Some(loader.sources.add(format!("the scene for {}", path.display()), scene?.to_string()))
}

fn scene_for(path: &Path) -> Option<serde_json::Value> {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let board = |kind: &str| json!({"parts": [{"id": "board", "use": kind, "firmware": file}]});
    Some(match extension(path).as_str() {
        "st" | "exp" | "xml" | "tcpou" | "plcproj" => {
            json!({"tasks": [{"name": "Main", "programs": [file]}]})
        }
        "cir" | "net" | "sp" | "spice" => json!({"circuit": {"netlist": file}}),
        "hex" | "elf" | "ino" => board("arduino-uno"),
        "js" => board("espruino"),
        _ => return None,
    })
}

/// Whether `path` is named as a scene is, or as a file that stands for one.
pub fn is_scene_file(path: &Path) -> bool {
    is_yaml(path) || scene_for(path).is_some()
}

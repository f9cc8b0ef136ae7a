//! The shapes of a robot's links, and where their mesh files are.

use std::path::{Path, PathBuf};

use twinstep_base::Diagnostic;

use super::RobotSpec;
use super::urdf::{Geometry, Piece};
use crate::load::Loader;
use crate::mechanics::meshes::Import;
use crate::mechanics::{Builder, Look};

/// How many folders above a URDF its package may be.
const LEVELS: usize = 8;

impl Builder {
    pub(super) fn look_of(
        &mut self,
        piece: &Piece,
        link: &str,
        spec: &RobotSpec,
        loader: &mut Loader,
    ) -> Option<Look> {
        let (shape, drawing) = match &piece.geometry {
            Geometry::Plain(shape) => (shape.clone(), None),
            Geometry::Mesh { .. } if spec.meshes == Some(false) => return None,
            Geometry::Mesh { name, scale, span } => {
                let Some(path) = spec.places_of(name, loader).into_iter().find(|path| loader.is_file(path))
                else {
                    let first = if name.contains("://") {
                        "give its package's folder under `packages`"
                    } else {
                        "its path is relative to the URDF"
                    };
                    let problem =
                        Diagnostic::error(format!("link `{link}`: mesh file not found: `{name}`")).at(*span);
                    loader.report(problem.help(format!("{first}; `meshes: false` does without all meshes")));
                    return None;
                };
                let is_hull = piece.is_solid && spec.concave.iter().all(|concave| concave.value != link);
                let known = loader.problems.len();
                let loaded =
                    self.meshes.load(&path, *span, Import { scale: *scale, is_z_up: true, is_hull }, loader);
                for problem in &mut loader.problems[known..] {
                    problem.message = format!("link `{link}`: {}", problem.message);
                }
                loaded.map(|(shape, drawing)| (shape, Some(drawing)))?
            }
        };
        let look = Look::new(shape, self.materials.plain);
        Some(Look { pose: piece.pose, color: piece.color.clone(), drawing, is_solid: piece.is_solid, ..look })
    }
}

impl RobotSpec {
    /// Where a mesh may be, the likeliest first.
    fn places_of(&self, name: &str, loader: &Loader) -> Vec<PathBuf> {
        let (name, urdf) = (name.trim().replace('\\', "/").replace("%20", " "), loader.path(&self.urdf));
        let folder = urdf.parent().unwrap_or(Path::new(""));
        let in_package =
            ["package://", "model://"].iter().find_map(|scheme| name.strip_prefix(scheme)?.split_once('/'));
        let Some((package, rest)) = in_package else {
            return vec![folder.join(name.strip_prefix("file://").unwrap_or(&name))];
        };
        if let Some(given) = self.packages.get(package) {
            return vec![loader.path(given).join(rest)];
        }
        let above =
            std::iter::successors(Some(folder.to_owned()), |folder| Some(folder.join(".."))).take(LEVELS + 1);
        // The package's folder may have been renamed, as a downloaded archive's is.
        above
            .clone()
            .map(|folder| folder.join(package).join(rest))
            .chain(above.map(|folder| folder.join(rest)))
            .collect()
    }
}

//! Cuts a closed mesh into convex pieces.

use std::sync::Arc;

use super::{Mesh, Polytope};

pub(super) fn decompose(_mesh: &Mesh) -> Vec<Arc<Polytope>> {
    Vec::new()
}

//! Builds `J L⁻ᵀ` for rows, from the loads that a unit impulse puts on bodies and joints.

use std::ops::Range;

use smallvec::SmallVec;

use crate::BodyId;
use crate::algebra::{Spatial, into_axes};
use crate::dynamics::{Mover, TreeWork};
use crate::model::Model;
use crate::solver::Term;
use crate::state::Body;

/// A response `J M⁻¹ Jᵀ` below this is rounding: a billion tonnes would give more.
pub(super) const IMMOVABLE: f64 = 1e-12;

/// The factored masses of a substep.
pub(crate) struct Inertias<'a> {
    pub model: &'a Model,
    pub bodies: &'a [Body],
    pub movers: &'a [Mover],
    pub trees: &'a [TreeWork],
}

/// `N` rows under construction.
#[derive(Debug, Default)]
pub(super) struct Jacobian<const N: usize> {
    /// How many terms of free bodies have been written, and their share of `J u_free`.
    written: usize,
    speeds: Option<[f64; N]>,
    /// Each tree that is touched, and where its efforts start.
    trees: SmallVec<[(usize, usize); 4]>,
    efforts: Vec<[f64; N]>,
}

impl<const N: usize> Jacobian<N> {
    /// Adds loads about a body's centre of mass.
    #[inline]
    pub fn add_body(
        &mut self,
        inertias: &Inertias,
        id: BodyId,
        loads: &[Spatial; N],
        terms: &mut Vec<Term<N>>,
    ) {
        let body = &inertias.bodies[id.index()];
        if !body.is_dynamic() {
            if body.motion != Spatial::ZERO {
                self.add_speeds(loads.map(|load| load.dot(body.motion)));
            }
        } else if let Some(link) = inertias.model.link_of(id) {
            let tree = inertias.model.links[link].tree as usize;
            let link = link - inertias.model.trees[tree].links.start;
            inertias.trees[tree].gather(link, body.pose.translation, loads, self.efforts_of(inertias, tree));
        } else {
            let mover = &inertias.movers[id.index()];
            let mut j = [[0.0; 6]; N];
            for ((load, j), speed) in loads.iter().zip(&mut j).zip(self.speeds.get_or_insert([0.0; N])) {
                let (linear, angular) = (load.linear * mover.ease, into_axes(&mover.turn_ease, load.angular));
                *j = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
                *speed += load.dot(mover.free);
            }
            let (block, start) = (mover.block as usize, terms.len() - self.written);
            match terms[start..].iter_mut().find(|term| term.block == block) {
                Some(term) => (0..N).for_each(|k| (0..6).for_each(|i| term.j[k][i] += j[k][i])),
                None => {
                    terms.push(Term { block, j });
                    self.written += 1;
                }
            }
        }
    }

    /// Adds efforts on a coordinate of the tree that `link` belongs to.
    #[inline]
    pub fn add_dof(&mut self, inertias: &Inertias, link: usize, efforts: [f64; N]) {
        let link = &inertias.model.links[link];
        let sum = &mut self.efforts_of(inertias, link.tree as usize)[link.dofs.start];
        (0..N).for_each(|k| sum[k] += efforts[k]);
    }

    /// Ends the rows: where their terms are, and their speeds `J u_free`.
    #[inline]
    pub fn finish(&mut self, inertias: &Inertias, terms: &mut Vec<Term<N>>) -> (Range<usize>, [f64; N]) {
        let start = terms.len() - std::mem::take(&mut self.written);
        while let Some((tree, first)) = self.trees.pop() {
            let tree = &inertias.trees[tree];
            let efforts = &mut self.efforts[first..];
            let speeds = tree.whiten(&mut efforts[..tree.size()]);
            for (block, six) in (tree.block as usize..).zip(efforts.as_chunks::<6>().0) {
                let mut j = [[0.0; 6]; N];
                for (i, effort) in six.iter().enumerate() {
                    (0..N).for_each(|k| j[k][i] = effort[k]);
                }
                terms.push(Term { block, j });
            }
            self.efforts.truncate(first);
            self.add_speeds(speeds);
        }
        (start..terms.len(), self.speeds.take().unwrap_or([0.0; N]))
    }

    #[inline]
    fn add_speeds(&mut self, speeds: [f64; N]) {
        self.speeds.get_or_insert([0.0; N]).iter_mut().zip(speeds).for_each(|(sum, speed)| *sum += speed);
    }

    #[inline]
    fn efforts_of(&mut self, inertias: &Inertias, tree: usize) -> &mut [[f64; N]] {
        let first =
            self.trees.iter().find(|known| known.0 == tree).map(|known| known.1).unwrap_or_else(|| {
                let first = self.efforts.len();
                self.efforts.resize(first + inertias.trees[tree].size().next_multiple_of(6), [0.0; N]);
                self.trees.push((tree, first));
                first
            });
        &mut self.efforts[first..]
    }
}

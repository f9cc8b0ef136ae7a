//! Builds `J L⁻ᵀ` for rows, from the loads that a unit impulse puts on bodies and joints.

use std::ops::Range;

use crate::BodyId;
use crate::algebra::{Spatial, Vec3, into_axes};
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

/// A body, an arm from its centre of mass, and the sign of the force there.
pub(super) type End = (BodyId, Vec3, f64);

/// `N` rows under construction.
#[derive(Debug)]
pub(super) struct Jacobian<const N: usize> {
    /// How many terms have been written, and `J u_free`.
    written: usize,
    speeds: [f64; N],
}

impl<const N: usize> Default for Jacobian<N> {
    #[inline(always)]
    fn default() -> Self {
        Jacobian { written: 0, speeds: [0.0; N] }
    }
}

impl<const N: usize> Jacobian<N> {
    /// Whole rows, for a force between bodies along each of `directions`. Returns what [`Jacobian::finish`] does.
    #[inline(always)]
    pub fn of_point(
        inertias: &Inertias,
        ends: &[End],
        directions: [Vec3; N],
        terms: &mut Vec<Term<N>>,
    ) -> (Range<usize>, [f64; N]) {
        let mut rows = Jacobian::default();
        for &(id, arm, sign) in ends {
            let mut loads = [Spatial::ZERO; N];
            (0..N).for_each(|k| loads[k] = Spatial::force_at(directions[k] * sign, arm));
            rows.add_body(inertias, id, &loads, terms);
        }
        rows.finish(terms)
    }

    /// Adds loads about a body's centre of mass.
    #[inline(always)]
    pub fn add_body(
        &mut self,
        inertias: &Inertias,
        id: BodyId,
        loads: &[Spatial; N],
        terms: &mut Vec<Term<N>>,
    ) {
        let body = &inertias.bodies[id.index()];
        let speeds = if !body.is_dynamic() {
            std::array::from_fn(|k| loads[k].dot(body.motion))
        } else if let Some(link) = inertias.model.link_of(id) {
            let index = inertias.model.links[link].tree as usize;
            let (tree, link) = (&inertias.trees[index], link - inertias.model.trees[index].links.start);
            tree.whiten(
                link,
                body.pose.translation,
                loads,
                #[inline(always)]
                |block, j| self.add_term(tree.block as usize + block, j, terms),
            )
        } else {
            let mover = &inertias.movers[id.index()];
            let mut j = [[0.0; 6]; N];
            for (load, j) in loads.iter().zip(&mut j) {
                let (linear, angular) = (load.linear * mover.ease, into_axes(&mover.turn_ease, load.angular));
                *j = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
            }
            self.add_term(mover.block as usize, &j, terms);
            std::array::from_fn(|k| loads[k].dot(mover.free))
        };
        (0..N).for_each(|k| self.speeds[k] += speeds[k]);
    }

    #[inline(always)]
    fn add_term(&mut self, block: usize, j: &[[f64; 6]; N], terms: &mut Vec<Term<N>>) {
        let start = terms.len() - self.written;
        match terms[start..].iter_mut().find(|term| term.block == block) {
            Some(term) => (0..N).for_each(|k| (0..6).for_each(|i| term.j[k][i] += j[k][i])),
            None => {
                // Row by row: a whole term is long enough to be copied by a call.
                terms.push(Term { block, j: [[0.0; 6]; N] });
                let last = terms.len() - 1;
                (0..N).for_each(|k| terms[last].j[k] = j[k]);
                self.written += 1;
            }
        }
    }

    /// Ends the rows: where their terms are, and their speeds `J u_free`.
    #[inline(always)]
    pub fn finish(&mut self, terms: &[Term<N>]) -> (Range<usize>, [f64; N]) {
        let Jacobian { written, speeds } = std::mem::take(self);
        (terms.len() - written..terms.len(), speeds)
    }
}

impl Jacobian<1> {
    /// Adds an effort on the coordinate of a link.
    #[inline]
    pub fn add_dof(&mut self, inertias: &Inertias, link: usize, effort: f64, terms: &mut Vec<Term<1>>) {
        let link = &inertias.model.links[link];
        let tree = &inertias.trees[link.tree as usize];
        let [speed] = tree.whiten_effort(
            link.dofs.start,
            effort,
            #[inline(always)]
            |block, j| self.add_term(tree.block as usize + block, j, terms),
        );
        self.speeds[0] += speed;
    }
}

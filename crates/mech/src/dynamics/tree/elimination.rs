//! The factors of a tree's mass matrix, by Featherstone's articulated inertias. The matrix is never formed, so each
//! pass is linear in the links.
//!
//! From the tips up, each coordinate with axis `s` is set free to give way. With `A` the inertia that its link
//! shows, the pivot is `D = sᵀ A s`, and of an effort `e` along it the joint passes `-e A s / D` on to the parent.

use super::TreeWork;
use super::articulated::Six;
use crate::algebra::{Spatial, Vec3, into_axes};

/// A cardan joint that folds has no inertia left about one axis. It keeps this share of the rest.
const LEAST_PIVOT: f64 = 1e-14;

impl TreeWork {
    /// From the tips up.
    #[inline]
    pub(super) fn eliminate(&mut self) {
        for index in (0..self.links.len()).rev() {
            let (above, own) = self.links.split_at_mut(index);
            let link = &own[0];
            let (mut inertia, mut load) = (link.articulated, link.load);
            if let (0, Some(root)) = (index, &mut self.floating) {
                root.ease = inertia.ease();
                root.push = root.ease.whiten(load) * -1.0;
                break;
            }
            let least = LEAST_PIVOT * inertia.turning();
            for dof in self.dofs[link.dofs.clone()].iter_mut().rev() {
                let momentum = inertia.momentum(dof.axis);
                if let Some(speed) = dof.imposed {
                    (dof.reaction, dof.ease, dof.lone) = (Six::default(), 0.0, speed - dof.speed);
                } else {
                    let pivot = dof.axis.dot(momentum) + dof.passive.inertia;
                    let per_pivot = 1.0 / if dof.turns && pivot < least { least } else { pivot };
                    (dof.reaction, dof.ease) = (momentum * per_pivot, per_pivot.sqrt());
                    dof.lone = (dof.passive.impulse - dof.axis.dot(load)) * per_pivot;
                    inertia.release(dof.reaction, momentum);
                }
                load = load + momentum * dof.lone;
            }
            if let Some(parent) = link.parent.map(|parent| &mut above[parent]) {
                parent.articulated.add(&inertia);
                parent.load = parent.load + load;
            }
        }
    }

    /// Hands `emit` each block of `J L⁻ᵀ` for `N` loads about the point `at` of a link, and returns `J u_free`.
    #[inline(always)]
    pub fn whiten<const N: usize>(
        &self,
        link: usize,
        at: Vec3,
        loads: &[Spatial; N],
        emit: impl FnMut(usize, &[[f64; 6]; N]),
    ) -> [f64; N] {
        let link = &self.links[link];
        let (mut moved, mut speeds) = ([Six::default(); N], [0.0; N]);
        for k in 0..N {
            moved[k] = Six::of(loads[k].load_about(self.origin - at));
            speeds[k] = moved[k].dot(link.start);
        }
        self.carry_up(link.last_dof, moved, [0.0; N], speeds, emit)
    }

    /// The same for an effort on a coordinate.
    #[inline(always)]
    pub fn whiten_effort(
        &self,
        dof: usize,
        effort: f64,
        emit: impl FnMut(usize, &[[f64; 6]; 1]),
    ) -> [f64; 1] {
        self.carry_up(Some(dof), [Six::default()], [effort], [effort * self.dofs[dof].speed], emit)
    }

    #[inline(always)]
    fn carry_up<const N: usize>(
        &self,
        mut next: Option<usize>,
        mut loads: [Six; N],
        mut efforts: [f64; N],
        mut speeds: [f64; N],
        mut emit: impl FnMut(usize, &[[f64; 6]; N]),
    ) -> [f64; N] {
        let mut j = [[0.0; 6]; N];
        while let Some(index) = next {
            let dof = &self.dofs[index];
            for k in 0..N {
                let effort = dof.axis.dot(loads[k]) + std::mem::take(&mut efforts[k]);
                j[k][index % 6] = effort * dof.ease;
                speeds[k] += effort * dof.lone;
                loads[k] = loads[k] - dof.reaction * effort;
            }
            next = dof.above;
            if next.is_none_or(|above| above / 6 != index / 6) {
                emit(index / 6, &j);
                j = [[0.0; 6]; N];
            }
        }
        if let Some(root) = &self.floating {
            for k in 0..N {
                let whitened = root.ease.whiten(loads[k]);
                j[k] = whitened.to_array();
                speeds[k] += whitened.dot(root.push);
            }
            emit(0, &j);
        }
        speeds
    }

    /// Turns `w` into a change of the coordinates' speeds, `L⁻ᵀ w`. That takes the place of `change`.
    pub fn unwhiten(&mut self, w: &mut [f64]) {
        self.spread::<false>(w);
        w[..self.change.len()].copy_from_slice(&self.change);
    }

    /// Works out `change` from the solver's result.
    #[inline]
    pub fn take_solution(&mut self, w: &[[f64; 6]]) {
        self.spread::<true>(w[self.block as usize..].as_flattened());
    }

    /// From the root down: `change` becomes `L⁻ᵀ w`, and `IS_WHOLE` adds `u_free - u₀`.
    #[inline(always)]
    fn spread<const IS_WHOLE: bool>(&mut self, w: &[f64]) {
        let mut first = 0;
        if let (Some(root), Some(&own)) = (&self.floating, w.first_chunk()) {
            let own = Six::from_array(own);
            self.root_change = root.ease.unwhiten(if IS_WHOLE { own + root.push } else { own });
            let Spatial { angular, linear } = self.root_change.spatial();
            let spin = into_axes(&root.axes, angular);
            self.change[..6].copy_from_slice(&[linear.x, linear.y, linear.z, spin.x, spin.y, spin.z]);
            first = 6;
        }
        for (index, w) in w[..self.dofs.len()].iter().enumerate().skip(first) {
            let above = self.change_after(self.dofs[index].above);
            let dof = &mut self.dofs[index];
            let change = w * dof.ease + if IS_WHOLE { dof.lone } else { 0.0 } - dof.reaction.dot(above);
            (self.change[index], dof.carried) = (change, above + dof.axis * change);
        }
    }

    /// The change in the motion of what comes after a coordinate, or after none.
    #[inline(always)]
    pub(super) fn change_after(&self, dof: Option<usize>) -> Six {
        dof.map_or(self.root_change, |dof| self.dofs[dof].carried)
    }
}

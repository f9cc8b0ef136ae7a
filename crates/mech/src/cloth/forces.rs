//! What moves the points between constraints: inertia, gravity, bending and the air.
//!
//! A point's velocity is `(position − previous) / h`, so a force changes `previous`.

use super::grid::{Field, Link, Run};
use super::lanes::{length, smaller, widest};
use super::model::{Cloth, Weave};
use crate::algebra::Vec3;

const AIR_DENSITY: f64 = 1.2;
/// Of a flat plate face on, and of a cylinder side on.
const FORM_DRAG: f64 = 1.2;
/// Along a sheet, for both sides and the flutter that is finer than its points.
const SKIN_DRAG: f64 = 0.08;

/// Verlet's step: `x' = x + kept (x − previous) + fall`, for the points that are free.
pub fn integrate(cloth: &Cloth, position: &mut Field, previous: &mut Field, kept: f64, fall: Vec3) {
    for ((now, before), fall) in position.0.iter_mut().zip(&mut previous.0).zip(fall.to_array()) {
        widest(
            #[inline(always)]
            || {
                for ((&now, before), &mobility) in now.iter().zip(before.iter_mut()).zip(&cloth.inverse_mass)
                {
                    *before = now + if mobility > 0.0 { kept * (now - *before) + fall } else { 0.0 };
                }
            },
        );
    }
    std::mem::swap(position, previous);
}

/// Three points in a row store `k |a − 2b + c|² / 2`, which for threads of fixed length is `B κ² / 2` a metre.
/// `scale` turns a force into a change of `previous` for unit mass. `moments` is zero outside the planes.
pub fn bend(
    cloth: &Cloth,
    weave: &Weave,
    position: &Field,
    previous: &mut Field,
    moments: &mut [f64],
    scale: f64,
) {
    for link in Link::THREADS {
        let (family, present) = (cloth.family(link), &weave[link as usize]);
        for (x, previous) in position.0.iter().zip(&mut previous.0) {
            widest(
                #[inline(always)]
                || {
                    for batch in &family.batches {
                        let bent = second_difference(x, batch);
                        let joined = present[batch.here.clone()].iter().zip(&present[batch.before.clone()]);
                        for ((moment, bent), (a, b)) in
                            moments[batch.here.clone()].iter_mut().zip(bent).zip(joined)
                        {
                            *moment = a * b * bent * (family.bending * scale);
                        }
                    }
                    for batch in &family.batches {
                        let pushes =
                            second_difference(moments, batch).zip(&cloth.inverse_mass[batch.here.clone()]);
                        for (previous, (push, mobility)) in
                            previous[batch.here.clone()].iter_mut().zip(pushes)
                        {
                            *previous += push * mobility;
                        }
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn second_difference<'a>(values: &'a [f64], batch: &super::grid::Batch) -> impl Iterator<Item = f64> + 'a {
    let sides = values[batch.before.clone()].iter().zip(&values[batch.after.clone()]);
    sides.zip(&values[batch.here.clone()]).map(|((a, c), b)| (a - b) + (c - b))
}

/// The air during one slice of time.
#[derive(Clone, Copy)]
pub struct Air {
    pub wind: Vec3,
    /// The size of its eddies' velocity, as a share of the wind's.
    pub gusts: f64,
    /// How far it has blown since the start.
    pub blown: f64,
}

/// Applies `slice` seconds of drag to points whose last substep was `h`.
pub fn blow(
    cloth: &Cloth,
    weave: &Weave,
    position: &Field,
    previous: &mut Field,
    air: Air,
    slice: f64,
    h: f64,
) {
    let (def, is_rope) = (&cloth.def, cloth.grid.is_rope());
    let area = def.size[0] * if is_rope { def.thickness } else { def.size[1] }
        / (def.points[0] * def.points[1]) as f64;
    let eddy = 0.6 * def.size[0].max(def.size[1]);
    let downwind = air.wind.normalize_or_zero();
    let drag = Drag {
        wind: air.wind,
        gust: air.gusts * air.wind.length(),
        // Slanted, so that an eddy does not meet a whole edge at once.
        wavenumber: (downwind + 0.3 * Vec3::ONE.reject_from_normalized(downwind)) / eddy,
        phase: air.blown / eddy,
        exposure: 0.5 * AIR_DENSITY * area * slice,
        h,
        is_rope,
    };
    let warp = if is_rope { Link::Weft } else { Link::Warp };
    for (along, across) in cloth.family(Link::Weft).batches.iter().zip(&cloth.family(warp).batches) {
        let lines = [(Link::Weft, along), (warp, across)].map(|(link, batch)| Line {
            ends: [position.run(&batch.before), position.run(&batch.after)],
            joined: [&weave[link as usize][batch.before.clone()], &weave[link as usize][batch.here.clone()]],
        });
        let (here, mobility) = (position.run(&along.here), &cloth.inverse_mass[along.here.clone()]);
        let [x, y, z] = previous.run_mut(&along.here);
        widest(
            #[inline(always)]
            || drag.act(x, y, z, here, lines, mobility),
        );
    }
}

/// The neighbours on either side along one thread.
#[derive(Clone, Copy)]
struct Line<'a> {
    ends: [Run<'a>; 2],
    joined: [&'a [f64]; 2],
}

impl Line<'_> {
    #[inline(always)]
    fn first(self, n: usize) -> Self {
        Line {
            ends: [self.ends[0].first(n), self.ends[1].first(n)],
            joined: [&self.joined[0][..n], &self.joined[1][..n]],
        }
    }

    #[inline(always)]
    fn tangent(self, k: usize, here: Vec3) -> Vec3 {
        (here - self.ends[0].at(k)) * self.joined[0][k] + (self.ends[1].at(k) - here) * self.joined[1][k]
    }
}

#[derive(Clone, Copy)]
struct Drag {
    wind: Vec3,
    gust: f64,
    wavenumber: Vec3,
    phase: f64,
    /// ρ A t / 2 for one point.
    exposure: f64,
    h: f64,
    is_rope: bool,
}

impl Drag {
    #[inline(always)]
    fn act(
        self,
        x: &mut [f64],
        y: &mut [f64],
        z: &mut [f64],
        position: Run,
        lines: [Line; 2],
        mobility: &[f64],
    ) {
        let n = x.len();
        let (y, z, position, mobility) = (&mut y[..n], &mut z[..n], position.first(n), &mobility[..n]);
        let (weft, warp, rate) = (lines[0].first(n), lines[1].first(n), 1.0 / self.h);
        for k in 0..n {
            let (here, before) = (position.at(k), Vec3::new(x[k], y[k], z[k]));
            let phase = here.dot(self.wavenumber) - self.phase;
            let eddy = Vec3::new(wave(0.73 * phase + 0.6), wave(1.37 * phase + 0.3), wave(phase));
            let flow = self.wind + eddy * self.gust - (here - before) * rate;
            let tangent = weft.tangent(k, here);
            let axis = if self.is_rope { tangent } else { tangent.cross(warp.tangent(k, here)) };
            let on_axis = axis * (flow.dot(axis) / (axis.length_squared() + 1e-100));
            let face_on = if self.is_rope { flow - on_axis } else { on_axis };
            // However light it is, the air can do no more than bring a point to its own speed.
            let grip = smaller(self.exposure * mobility[k] * length(flow), 1.0 / (FORM_DRAG + SKIN_DRAG));
            (x[k], y[k], z[k]) = (before - (face_on * FORM_DRAG + flow * SKIN_DRAG) * (grip * self.h)).into();
        }
    }
}

/// Like a sine with a period of 1, from two parabolas.
#[inline(always)]
fn wave(phase: f64) -> f64 {
    let x = 2.0 * (phase - phase.floor()) - 1.0;
    4.0 * x * (x.abs() - 1.0)
}

//! Solves a small, dense, symmetric system, a row at a time as its entries are worked out.

use crate::algebra::{MOST_UNROLLED, unrolled};

pub(super) const MOST_ROWS: usize = MOST_UNROLLED;

/// `A = U D Uᵀ`: below the diagonal the entries of `U`, whose own diagonal is 1, and on it `1 / D`.
#[derive(Debug, Default)]
pub(super) struct Factor([[f64; MOST_ROWS]; MOST_ROWS]);

impl Factor {
    /// The `x` of `A x = b`. `beside` gives an entry of `A` below the diagonal, and `own` gives a row's diagonal
    /// and its `b`.
    #[inline(always)]
    pub fn solve(
        &mut self,
        size: usize,
        beside: impl Fn(usize, usize) -> f64,
        mut own: impl FnMut(usize) -> [f64; 2],
    ) -> [f64; MOST_ROWS] {
        let (u, mut x) = (&mut self.0, [0.0; MOST_ROWS]);
        unrolled(
            size,
            #[inline(always)]
            |i| {
                let ([mut pivot, mut rest], mut scaled) = (own(i), [0.0; MOST_ROWS]);
                unrolled(
                    i,
                    #[inline(always)]
                    |j| {
                        let mut sum = beside(i, j);
                        for k in 0..j {
                            sum -= scaled[k] * u[j][k];
                        }
                        scaled[j] = sum;
                        u[i][j] = scaled[j] * u[j][j];
                        pivot -= scaled[j] * u[i][j];
                        rest -= scaled[j] * x[j];
                    },
                );
                u[i][i] = 1.0 / pivot;
                x[i] = rest * u[i][i];
            },
        );
        unrolled(
            MOST_ROWS,
            #[inline(always)]
            |from_last| {
                let i = MOST_ROWS - 1 - from_last;
                if i < size {
                    for j in 0..i {
                        x[j] -= u[i][j] * x[i];
                    }
                }
            },
        );
        x
    }
}

//! The Cholesky factor of a tree's mass matrix.

/// The lower triangle, row after row. Once factored, the diagonal holds reciprocals.
#[derive(Clone, Debug, Default)]
pub(super) struct Factor {
    values: Vec<f64>,
    size: usize,
}

#[inline]
fn start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Factor {
    pub fn new(size: usize) -> Factor {
        Factor { values: vec![0.0; start(size)], size }
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[start(row)..=start(row) + row]
    }

    /// Takes a coordinate out, as if its mass were infinite, and hands each of its couplings to `coupled`.
    pub fn fix(&mut self, fixed: usize, mut coupled: impl FnMut(usize, f64)) {
        for other in 0..self.size {
            let entry = &mut self.values[start(other.max(fixed)) + other.min(fixed)];
            if other == fixed {
                *entry = f64::INFINITY;
            } else {
                coupled(other, std::mem::take(entry));
            }
        }
    }

    /// `M = L Lᵀ`, in place.
    #[inline]
    pub fn factor(&mut self) {
        for i in 0..self.size {
            let (done, row) = self.values[..=start(i) + i].split_at_mut(start(i));
            let mut pivot = row[i];
            for j in 0..i {
                let above = &done[start(j)..=start(j) + j];
                let mut sum = row[j];
                for (mine, theirs) in row[..j].iter().zip(above) {
                    sum -= mine * theirs;
                }
                row[j] = sum * above[j];
                pivot -= row[j] * row[j];
            }
            // A cardan joint that folds has no inertia left about one axis.
            row[i] = 1.0 / pivot.max(1e-14 * row[i]).sqrt();
        }
    }

    /// `x ← L⁻¹ x`, for `N` vectors at once.
    #[inline]
    pub fn forward<const N: usize>(&self, x: &mut [[f64; N]]) {
        for i in 0..self.size {
            let row = &self.values[start(i)..=start(i) + i];
            let mut sum = x[i];
            for (entry, earlier) in row.iter().zip(&x[..i]) {
                (0..N).for_each(|k| sum[k] -= entry * earlier[k]);
            }
            (0..N).for_each(|k| x[i][k] = sum[k] * row[i]);
        }
    }

    /// `x ← L⁻ᵀ x`.
    #[inline]
    pub fn backward(&self, x: &mut [f64]) {
        for i in (0..self.size).rev() {
            let row = &self.values[start(i)..=start(i) + i];
            let value = x[i] * row[i];
            x[i] = value;
            x[..i].iter_mut().zip(row).for_each(|(earlier, entry)| *earlier -= entry * value);
        }
    }
}

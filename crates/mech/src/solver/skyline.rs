//! Cholesky factorisation of a matrix of 6 x 6 blocks, stored from each row's first entry to its diagonal.

/// By columns: `block[column][row]`.
type Block = [[f64; 6]; 6];

#[derive(Debug, Default)]
pub(super) struct Skyline {
    /// For each row of blocks: its first column, and where its column 0 would be stored.
    first: Vec<usize>,
    base: Vec<usize>,
    blocks: Vec<Block>,
}

impl Skyline {
    pub fn start_shape(&mut self, size: usize) {
        self.first.clear();
        self.first.extend(0..size);
    }

    /// Makes room for entries between all of these blocks.
    #[inline]
    pub fn connect(&mut self, blocks: impl Iterator<Item = usize> + Clone) {
        let lowest = blocks.clone().min().unwrap_or(0);
        blocks.for_each(|block| self.first[block] = self.first[block].min(lowest));
    }

    /// About how many products of blocks a factorisation takes.
    pub fn cost(&self) -> usize {
        let row_cost = |(row, &first): (usize, &usize)| -> usize {
            (first..=row).map(|column| 1 + column - self.first[column].max(first)).sum()
        };
        self.first.iter().enumerate().map(row_cost).sum()
    }

    pub fn set_identity(&mut self) {
        self.base.clear();
        self.blocks.clear();
        for (row, &first) in self.first.iter().enumerate() {
            self.base.push(self.blocks.len().wrapping_sub(first));
            self.blocks.resize(self.blocks.len() + row - first, [[0.0; 6]; 6]);
            self.blocks.push(std::array::from_fn(|c| std::array::from_fn(|r| f64::from(u8::from(c == r)))));
        }
    }

    #[inline]
    fn at(&self, row: usize, column: usize) -> usize {
        self.base[row].wrapping_add(column)
    }

    /// Adds `Σ left[k] right[k]ᵀ` to a block at or below the diagonal.
    #[inline]
    pub fn add<const N: usize>(
        &mut self,
        row: usize,
        column: usize,
        left: &[[f64; 6]; N],
        right: &[[f64; 6]; N],
    ) {
        let index = self.at(row, column);
        add_product(&mut self.blocks[index], left, right, 1.0);
    }

    /// In place; the diagonal then holds reciprocals.
    pub fn factor(&mut self) {
        for row in 0..self.first.len() {
            for column in self.first[row]..=row {
                let mut sum = self.blocks[self.at(row, column)];
                for k in self.first[row].max(self.first[column])..column {
                    add_product(
                        &mut sum,
                        &self.blocks[self.at(row, k)],
                        &self.blocks[self.at(column, k)],
                        -1.0,
                    );
                }
                let diagonal = (column < row).then(|| &self.blocks[self.at(column, column)]);
                for c in 0..6 {
                    for k in 0..c {
                        let (factor, earlier) = (diagonal.unwrap_or(&sum)[k][c], sum[k]);
                        (0..6).for_each(|r| sum[c][r] -= earlier[r] * factor);
                    }
                    // The matrix is the identity plus something positive, so no true pivot is below 1.
                    let inverse =
                        diagonal.map_or_else(|| 1.0 / sum[c][c].max(0.5).sqrt(), |diagonal| diagonal[c][c]);
                    sum[c].iter_mut().for_each(|entry| *entry *= inverse);
                    if diagonal.is_none() {
                        sum[c][c] = inverse;
                    }
                }
                let index = self.at(row, column);
                self.blocks[index] = sum;
            }
        }
    }

    /// `x ← (L Lᵀ)⁻¹ x`.
    pub fn solve(&self, x: &mut [[f64; 6]]) {
        for row in 0..x.len() {
            let mut sum = x[row];
            for (column, known) in x.iter().enumerate().take(row).skip(self.first[row]) {
                let block = &self.blocks[self.at(row, column)];
                (0..6).for_each(|c| (0..6).for_each(|r| sum[r] -= block[c][r] * known[c]));
            }
            let diagonal = &self.blocks[self.at(row, row)];
            for c in 0..6 {
                sum[c] *= diagonal[c][c];
                (c + 1..6).for_each(|r| sum[r] -= diagonal[c][r] * sum[c]);
            }
            x[row] = sum;
        }
        for row in (0..x.len()).rev() {
            let (mut known, diagonal) = (x[row], &self.blocks[self.at(row, row)]);
            for c in (0..6).rev() {
                (c + 1..6).for_each(|r| known[c] -= diagonal[c][r] * known[r]);
                known[c] *= diagonal[c][c];
            }
            x[row] = known;
            for (column, sum) in x.iter_mut().enumerate().take(row).skip(self.first[row]) {
                let block = &self.blocks[self.at(row, column)];
                (0..6).for_each(|c| sum[c] -= super::dot(&block[c], &known));
            }
        }
    }
}

#[inline]
fn add_product<const N: usize>(block: &mut Block, left: &[[f64; 6]; N], right: &[[f64; 6]; N], sign: f64) {
    for c in 0..6 {
        let mut column = block[c];
        for k in 0..N {
            let factor = sign * right[k][c];
            (0..6).for_each(|r| column[r] += left[k][r] * factor);
        }
        block[c] = column;
    }
}

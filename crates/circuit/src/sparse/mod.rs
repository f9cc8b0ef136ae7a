//! Sparse LDU factorisation. The pivot order is found once, compiled to flat lists of operations, and reused
//! for as long as it stays stable.

mod ordering;

use std::collections::BTreeMap;

pub use ordering::choose_pivots;

/// An order is kept while no pivot is this many times smaller than another entry of its row.
const LARGEST_GROWTH: f64 = 1e7;
/// Multiplications in one factorisation. A mesh of 200 by 200 nets needs a third of this.
const MOST_OPERATIONS: usize = 50_000_000;

/// A row and a column.
pub type Position = (u32, u32);

/// Why a matrix could not be factored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breakdown {
    /// Nothing determines this unknown.
    Singular(u32),
    TooDense,
}

/// `target -= values[factor] * source`, where the two are slots of the matrix or places in a vector.
#[derive(Clone, Copy, Debug)]
struct Update {
    target: u32,
    factor: u32,
    source: u32,
}

#[derive(Clone, Copy, Debug)]
struct Pivot {
    slot: u32,
    row: u32,
    column: u32,
    /// How many entries it has to its right, and below it.
    right: u32,
    below: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Factors {
    /// The matrix, in the slots of its pattern and then the fill-in. Factoring overwrites it.
    pub values: Vec<f64>,
    pivots: Vec<Pivot>,
    /// The slots that each pivot changes, row by row.
    targets: Vec<u32>,
    lower: Vec<Update>,
    upper: Vec<Update>,
}

impl Factors {
    /// Entries in row or column 0 (ground) have a slot but take no part.
    pub fn compile(pattern: &[Position], size: usize, order: &[Position]) -> Factors {
        let mut rows = vec![BTreeMap::new(); size];
        let mut columns = vec![BTreeMap::new(); size];
        for (slot, &(row, column)) in pattern.iter().enumerate().filter(|(_, at)| at.0 != 0 && at.1 != 0) {
            rows[row as usize].insert(column, slot as u32);
            columns[column as usize].insert(row, slot as u32);
        }
        let mut factors = Factors { values: vec![0.0; pattern.len()], ..Factors::default() };
        for &(row, column) in order {
            let mut right = std::mem::take(&mut rows[row as usize]);
            let mut below = std::mem::take(&mut columns[column as usize]);
            let slot = right.remove(&column).expect("a pivot is an entry of what remains");
            below.remove(&row);
            for (&source, &factor) in &right {
                columns[source as usize].remove(&row);
                factors.upper.push(Update { target: column, factor, source });
            }
            for (&target, &factor) in &below {
                rows[target as usize].remove(&column);
                factors.lower.push(Update { target, factor, source: row });
                for &other in right.keys() {
                    let changed = *rows[target as usize].entry(other).or_insert_with(|| {
                        let fill = factors.values.len() as u32;
                        factors.values.push(0.0);
                        columns[other as usize].insert(target, fill);
                        fill
                    });
                    factors.targets.push(changed);
                }
            }
            factors.pivots.push(Pivot {
                slot,
                row,
                column,
                right: right.len() as u32,
                below: below.len() as u32,
            });
        }
        factors
    }

    /// Factors `values` in place. False if the pivot order does not suit them.
    pub fn factor(&mut self) -> bool {
        let values = &mut self.values[..];
        let (mut upper, mut lower, mut targets) = (&self.upper[..], &self.lower[..], &self.targets[..]);
        let mut is_stable = !self.pivots.is_empty();
        for pivot in &self.pivots {
            let inverse = 1.0 / values[pivot.slot as usize];
            values[pivot.slot as usize] = inverse;
            is_stable &= inverse.abs() < f64::INFINITY;
            let (right, below);
            (right, upper) = upper.split_at(pivot.right as usize);
            (below, lower) = lower.split_at(pivot.below as usize);
            for entry in right {
                let value = &mut values[entry.factor as usize];
                *value *= inverse;
                is_stable &= (value.abs() <= LARGEST_GROWTH) | below.is_empty();
            }
            for entry in below {
                let multiplier = values[entry.factor as usize];
                values[entry.factor as usize] = multiplier * inverse;
                let changed;
                (changed, targets) = targets.split_at(right.len());
                for (&target, source) in changed.iter().zip(right) {
                    values[target as usize] -= multiplier * values[source.factor as usize];
                }
            }
        }
        is_stable
    }

    /// Solves for `x`, using up `rhs`.
    pub fn solve(&self, rhs: &mut [f64], x: &mut [f64]) {
        let values = &self.values[..];
        for update in &self.lower {
            rhs[update.target as usize] -= values[update.factor as usize] * rhs[update.source as usize];
        }
        for pivot in &self.pivots {
            x[pivot.column as usize] = rhs[pivot.row as usize] * values[pivot.slot as usize];
        }
        for update in self.upper.iter().rev() {
            x[update.target as usize] -= values[update.factor as usize] * x[update.source as usize];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_solution_satisfies_its_equations_whatever_the_order_of_the_rows(
            entries in prop::collection::btree_map((1..13u32, 1..13u32), -1.0..1.0f64, 0..60),
            rows in Just((1..13u32).collect::<Vec<_>>()).prop_shuffle(),
        ) {
            let mut entries = entries;
            entries.extend(rows.iter().zip(1..).map(|(&row, column)| ((row, column), 20.0)));
            let (pattern, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
            let mut factors = Factors::compile(&pattern, 13, &choose_pivots(&pattern, &values, 13).unwrap());
            factors.values[..values.len()].copy_from_slice(&values);
            prop_assert!(factors.factor());
            let mut x = [0.0; 13];
            factors.solve(&mut [1.0; 13], &mut x);
            let mut product = [0.0; 13];
            for (&(row, column), value) in pattern.iter().zip(values) {
                product[row as usize] += value * x[column as usize];
            }
            prop_assert!(product[1..].iter().all(|sum| (sum - 1.0).abs() < 1e-9));
        }
    }
}

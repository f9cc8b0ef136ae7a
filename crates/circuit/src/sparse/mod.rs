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
}

/// Clearing the entry in `slot`, below `pivot`, takes the next `count` updates.
#[derive(Clone, Copy, Debug)]
struct Elimination {
    slot: u32,
    pivot: u32,
    count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Factors {
    /// The matrix, in the slots of its pattern and then the fill-in. Factoring overwrites it.
    pub values: Vec<f64>,
    pivots: Vec<Pivot>,
    eliminations: Vec<Elimination>,
    /// The slot that each update changes, and the one in the pivot's row that it takes from.
    updates: Vec<[u32; 2]>,
    /// Each entry right of a pivot and that pivot, first where the pivot has changed other rows.
    scalings: [Vec<[u32; 2]>; 2],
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
                factors.scalings[usize::from(below.is_empty())].push([factor, slot]);
                factors.upper.push(Update { target: column, factor, source });
            }
            for (&target, &factor) in &below {
                rows[target as usize].remove(&column);
                factors.lower.push(Update { target, factor, source: row });
                factors.eliminations.push(Elimination {
                    slot: factor,
                    pivot: slot,
                    count: right.len() as u32,
                });
                for (&other, &source) in &right {
                    let changed = *rows[target as usize].entry(other).or_insert_with(|| {
                        let fill = factors.values.len() as u32;
                        factors.values.push(0.0);
                        columns[other as usize].insert(target, fill);
                        fill
                    });
                    factors.updates.push([changed, source]);
                }
            }
            factors.pivots.push(Pivot { slot, row, column });
        }
        factors
    }

    /// Factors `values` in place. False if the pivot order does not suit them.
    pub fn factor(&mut self) -> bool {
        let (values, mut updates) = (&mut self.values[..], &self.updates[..]);
        for step in &self.eliminations {
            let multiplier = values[step.slot as usize] / values[step.pivot as usize];
            values[step.slot as usize] = multiplier;
            let own;
            (own, updates) = updates.split_at(step.count as usize);
            for &[target, source] in own {
                values[target as usize] -= multiplier * values[source as usize];
            }
        }
        let mut is_stable = !self.pivots.is_empty();
        for pivot in &self.pivots {
            let value = &mut values[pivot.slot as usize];
            *value = 1.0 / *value;
            is_stable &= value.abs() < f64::INFINITY;
        }
        for (scalings, largest) in self.scalings.iter().zip([LARGEST_GROWTH, f64::MAX]) {
            for &[slot, pivot] in scalings {
                let scaled = values[slot as usize] * values[pivot as usize];
                values[slot as usize] = scaled;
                is_stable &= scaled.abs() <= largest;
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
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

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

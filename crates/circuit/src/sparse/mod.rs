//! Sparse LDU factorisation. The pivot order is found once, compiled to flat lists of operations, and reused
//! for as long as it stays stable.

mod ordering;
mod rows;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use ordering::choose_pivots;
pub use rows::Rows;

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

/// A slot of the matrix, and the place in a vector that it multiplies.
type Product = [u32; 2];

#[derive(Clone, Copy, Debug, Default)]
struct Pivot {
    slot: u32,
    row: u32,
    column: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Factors {
    /// The matrix, in the slots of its pattern and then the fill-in. Factoring overwrites it.
    pub values: Vec<f64>,
    /// Their slots.
    pivots: Vec<u32>,
    /// Clearing the entry in one slot, below the pivot in another: each slot that changes, and the one in the
    /// pivot's row that it takes from.
    eliminations: Rows<[u32; 2], [u32; 2]>,
    /// Each entry right of a pivot and that pivot, first where the pivot has changed other rows.
    scalings: [Vec<[u32; 2]>; 2],
    /// Both are in the order in which they are solved, and so are the terms of each row.
    lower: Rows<u32, Product>,
    upper: Rows<Pivot, Product>,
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
        let (mut eliminations, mut lower, mut upper) = (vec![], vec![vec![]; size], vec![]);
        let mut rank_of_column = vec![0; size];
        order.iter().enumerate().for_each(|(rank, &(_, column))| rank_of_column[column as usize] = rank);
        for &(row, column) in order {
            let mut right = std::mem::take(&mut rows[row as usize]);
            let mut below = std::mem::take(&mut columns[column as usize]);
            let slot = right.remove(&column).expect("a pivot is an entry of what remains");
            below.remove(&row);
            for (&source, &factor) in &right {
                columns[source as usize].remove(&row);
                factors.scalings[usize::from(below.is_empty())].push([factor, slot]);
            }
            for (&target, &factor) in &below {
                rows[target as usize].remove(&column);
                lower[target as usize].push([factor, row]);
                let updates = right.iter().map(|(&other, &source)| {
                    let changed = *rows[target as usize].entry(other).or_insert_with(|| {
                        let fill = factors.values.len() as u32;
                        factors.values.push(0.0);
                        columns[other as usize].insert(target, fill);
                        fill
                    });
                    [changed, source]
                });
                eliminations.push(([factor, slot], updates.collect()));
            }
            let mut products: Vec<_> = right.into_iter().map(|(source, factor)| [factor, source]).collect();
            products.sort_by_key(|&[_, source]| Reverse(rank_of_column[source as usize]));
            upper.push((Pivot { slot, row, column }, products));
            factors.pivots.push(slot);
        }
        let lower = order.iter().map(|&(row, _)| (row, std::mem::take(&mut lower[row as usize])));
        Factors {
            eliminations: Rows::new(eliminations),
            lower: Rows::new(lower.filter(|(_, products)| !products.is_empty())),
            upper: Rows::new(upper.into_iter().rev()),
            ..factors
        }
    }

    /// Factors `values` in place. False if the pivot order does not suit them.
    pub fn factor(&mut self) -> bool {
        let values = &mut self.values[..];
        for ([slot, pivot], updates) in self.eliminations.iter() {
            let multiplier = values[slot as usize] / values[pivot as usize];
            values[slot as usize] = multiplier;
            for &[target, source] in updates {
                values[target as usize] -= multiplier * values[source as usize];
            }
        }
        let mut is_stable = !self.pivots.is_empty();
        for &pivot in &self.pivots {
            let value = &mut values[pivot as usize];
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
        let less = |start: f64, products: &[Product], vector: &[f64]| {
            products
                .iter()
                .fold(start, |sum, &[slot, place]| sum - values[slot as usize] * vector[place as usize])
        };
        for (row, products) in self.lower.iter() {
            rhs[row as usize] = less(rhs[row as usize], products, rhs);
        }
        for (pivot, products) in self.upper.iter() {
            x[pivot.column as usize] =
                less(rhs[pivot.row as usize] * values[pivot.slot as usize], products, x);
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

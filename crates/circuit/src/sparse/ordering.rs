//! Markowitz pivoting: the entry that causes the least fill-in, among those that are large in their row.

use std::collections::{BTreeMap, BTreeSet};

use super::{Breakdown, MOST_OPERATIONS, Position};

const SMALLEST_SHARE_OF_ROW: f64 = 1e-2;
const ROWS_SEARCHED: usize = 6;

/// The part of the matrix that is not yet eliminated.
struct Remainder {
    rows: Vec<BTreeMap<u32, f64>>,
    columns: Vec<BTreeSet<u32>>,
    rows_by_length: BTreeSet<(usize, u32)>,
    /// Columns that had one entry when last seen. Eliminating one changes nothing else.
    lone_columns: Vec<u32>,
}

pub fn choose_pivots(pattern: &[Position], values: &[f64], size: usize) -> Result<Vec<Position>, Breakdown> {
    let (mut rows, mut columns) = (vec![BTreeMap::new(); size], vec![BTreeSet::new(); size]);
    for (&(row, column), &value) in pattern.iter().zip(values).filter(|(at, _)| at.0 != 0 && at.1 != 0) {
        rows[row as usize].insert(column, value);
        columns[column as usize].insert(row);
    }
    let rows_by_length = (1..size).map(|row| (rows[row].len(), row as u32)).collect();
    let lone_columns = (1..size as u32).filter(|&column| columns[column as usize].len() == 1).collect();
    let mut remainder = Remainder { rows, columns, rows_by_length, lone_columns };
    let mut operations = 0;
    (1..size)
        .map(|_| {
            let pivot = remainder.lone_pivot().map_or_else(|| remainder.best_pivot(), Ok)?;
            operations += remainder.fill(pivot);
            if operations > MOST_OPERATIONS {
                return Err(Breakdown::TooDense);
            }
            remainder.eliminate(pivot);
            Ok(pivot)
        })
        .collect()
}

impl Remainder {
    fn fill(&self, (row, column): Position) -> usize {
        (self.rows[row as usize].len() - 1) * (self.columns[column as usize].len() - 1)
    }

    fn lone_pivot(&mut self) -> Option<Position> {
        while let Some(column) = self.lone_columns.pop() {
            let rows = &self.columns[column as usize];
            if let (1, Some(&row)) = (rows.len(), rows.first())
                && self.rows[row as usize][&column].is_normal()
            {
                return Some((row, column));
            }
        }
        None
    }

    fn best_pivot(&self) -> Result<Position, Breakdown> {
        let mut best: Option<((usize, f64), Position)> = None;
        for &(_, row) in self.rows_by_length.iter().take(ROWS_SEARCHED) {
            let entries = &self.rows[row as usize];
            let largest = entries.values().fold(0.0, |largest, value| value.abs().max(largest));
            if !largest.is_normal() {
                return Err(Breakdown::Singular(entries.keys().next().copied().unwrap_or(row)));
            }
            for (&column, value) in entries {
                let share = value.abs() / largest;
                let cost = (self.fill((row, column)), -share);
                if share >= SMALLEST_SHARE_OF_ROW && best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, (row, column)));
                }
            }
        }
        Ok(best.expect("the largest entry of a row qualifies").1)
    }

    fn eliminate(&mut self, (row, column): Position) {
        let mut right = std::mem::take(&mut self.rows[row as usize]);
        self.rows_by_length.remove(&(right.len(), row));
        let inverse = 1.0 / right.remove(&column).expect("a pivot is an entry");
        for below in std::mem::take(&mut self.columns[column as usize]).into_iter().filter(|&r| r != row) {
            let entries = &mut self.rows[below as usize];
            self.rows_by_length.remove(&(entries.len(), below));
            let multiplier = entries.remove(&column).expect("rows and columns agree");
            for (&other, value) in &right {
                *entries.entry(other).or_default() -= multiplier * (value * inverse);
                self.columns[other as usize].insert(below);
            }
            self.rows_by_length.insert((entries.len(), below));
        }
        for &other in right.keys() {
            self.columns[other as usize].remove(&row);
            if self.columns[other as usize].len() == 1 {
                self.lone_columns.push(other);
            }
        }
    }
}

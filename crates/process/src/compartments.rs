//! Sparse linear systems in which whatever leaves one unknown arrives at another:
//!
//! `(kept[i] + Σⱼ moved[i→j]) x[i] − Σⱼ moved[j→i] x[j] = source[i]`, with no coefficient negative.
//!
//! Heads and temperatures both have this form. Elimination keeps it (Grassmann, Taksar and Heyman), so a pivot
//! is a sum of positive terms: it needs no search and loses no digits, however stiff the network.

use std::collections::BTreeSet;
use std::ops::Range;

/// The most multiplications that one solve may take.
const MOST_UPDATES: usize = 20_000_000;
/// The pivot of a group that is joined to nothing, such as junctions between shut valves: it stays where it is.
const ADRIFT: f64 = 1e30;

/// So many pivots that have the same later neighbours update them in one pass.
const WIDEST_PANEL: usize = 4;

/// Where a coefficient is stored.
#[derive(Clone, Copy, Debug)]
pub struct Route(u32);

/// The order of elimination (least degree first) and where its fill goes.
#[derive(Debug, Default)]
pub struct Pattern {
    is_fixed: Vec<bool>,
    order: Vec<u32>,
    rank: Vec<u32>,
    /// For each rank, its range of `neighbours`.
    starts: Vec<u32>,
    /// The unknowns still joined to each as it is eliminated, by rank.
    neighbours: Vec<u32>,
    /// Runs of ranks, each of which is joined to the next and to just what that is joined to.
    panels: Vec<Range<usize>>,
    /// For each pair of the neighbours of a panel's last rank, the entry that joins them.
    updates: Vec<u32>,
}

impl Pattern {
    /// A fixed unknown is 0, and takes whatever is moved to it.
    pub fn new(is_fixed: &[bool], links: impl Iterator<Item = [usize; 2]>) -> Option<Pattern> {
        let mut joined = vec![BTreeSet::new(); is_fixed.len()];
        for [a, b] in links.filter(|&[a, b]| a != b && !is_fixed[a] && !is_fixed[b]) {
            joined[a].insert(b);
            joined[b].insert(a);
        }
        let order = eliminate(&mut joined, is_fixed)?;
        let mut rank = vec![0; is_fixed.len()];
        for (place, &node) in order.iter().enumerate() {
            rank[node as usize] = place as u32;
        }
        let (mut starts, mut neighbours) = (vec![0], vec![]);
        for &node in &order {
            let start = neighbours.len();
            neighbours.extend(joined[node as usize].iter().map(|&other| other as u32));
            neighbours[start..].sort_by_key(|&other| rank[other as usize]);
            starts.push(neighbours.len() as u32);
        }
        let mut pattern =
            Pattern { is_fixed: is_fixed.to_vec(), order, rank, starts, neighbours, ..Pattern::default() };
        pattern.panels = pattern.find_panels();
        let mut updates = vec![];
        for panel in &pattern.panels {
            let later = &pattern.neighbours[pattern.entries(panel.end - 1)];
            for (k, &a) in later.iter().enumerate() {
                updates.extend(later[k + 1..].iter().map(|&b| pattern.entry(a as usize, b as usize) as u32));
            }
        }
        pattern.updates = updates;
        Some(pattern)
    }

    fn find_panels(&self) -> Vec<Range<usize>> {
        let mut panels: Vec<Range<usize>> = vec![];
        for (place, node) in self.order.iter().enumerate() {
            let own = &self.neighbours[self.entries(place)];
            let continues = || self.neighbours[self.entries(place - 1)].split_first() == Some((node, own));
            match panels.last_mut() {
                Some(panel) if panel.len() < WIDEST_PANEL && continues() => panel.end += 1,
                _ => panels.push(place..place + 1),
            }
        }
        panels
    }

    /// The coefficient for what moves along one of the links that the pattern was made from.
    pub fn route(&self, from: usize, to: usize) -> Route {
        let kept = 2 * self.neighbours.len();
        Route(if self.is_fixed[from] || self.is_fixed[to] {
            kept + from
        } else if self.rank[from] < self.rank[to] {
            2 * self.entry(from, to)
        } else {
            2 * self.entry(to, from) + 1
        } as u32)
    }

    fn entries(&self, place: usize) -> Range<usize> {
        self.starts[place] as usize..self.starts[place + 1] as usize
    }

    fn entry(&self, earlier: usize, later: usize) -> usize {
        let entries = self.entries(self.rank[earlier] as usize);
        let is_before = |&other: &u32| self.rank[other as usize] < self.rank[later];
        entries.start + self.neighbours[entries].partition_point(is_before)
    }
}

/// Gives the order, and leaves in `joined` each unknown's neighbours at its turn.
fn eliminate(joined: &mut [BTreeSet<usize>], is_fixed: &[bool]) -> Option<Vec<u32>> {
    let free = (0..joined.len()).filter(|&node| !is_fixed[node]);
    let mut queue: BTreeSet<(usize, usize)> = free.map(|node| (joined[node].len(), node)).collect();
    let (mut order, mut updates) = (vec![], 0);
    while let Some((degree, node)) = queue.pop_first() {
        updates += degree * degree;
        if updates > MOST_UPDATES {
            return None;
        }
        let others: Vec<usize> = joined[node].iter().copied().collect();
        for &other in &others {
            queue.remove(&(joined[other].len(), other));
            joined[other].remove(&node);
            joined[other].extend(others.iter().filter(|&&third| third != other));
            queue.insert((joined[other].len(), other));
        }
        order.push(node as u32);
    }
    Some(order)
}

pub struct System {
    /// Two for each entry (away from the earlier unknown, and back to it), then what each unknown keeps.
    coefficients: Vec<f64>,
    kept_start: usize,
    /// The sources, which `solve` turns into the unknowns.
    pub values: Vec<f64>,
}

impl System {
    pub fn new(pattern: &Pattern) -> System {
        let (kept_start, unknowns) = (2 * pattern.neighbours.len(), pattern.rank.len());
        System { coefficients: vec![0.0; kept_start + unknowns], kept_start, values: vec![0.0; unknowns] }
    }

    pub fn clear(&mut self) {
        self.coefficients.fill(0.0);
        self.values.fill(0.0);
    }

    pub fn keep(&mut self, unknown: usize, amount: f64) {
        self.coefficients[self.kept_start + unknown] += amount;
    }

    pub fn carry(&mut self, route: Route, amount: f64) {
        self.coefficients[route.0 as usize] += amount;
    }

    /// Spends the coefficients.
    pub fn solve(&mut self, pattern: &Pattern) {
        let values = &mut self.values[..];
        for (value, _) in values.iter_mut().zip(&pattern.is_fixed).filter(|(_, is_fixed)| **is_fixed) {
            *value = 0.0;
        }
        if values.iter().all(|&source| source == 0.0) {
            return;
        }
        let (moved, kept) = self.coefficients.split_at_mut(self.kept_start);
        let moved = moved.as_chunks_mut::<2>().0;
        let mut updates = &pattern.updates[..];
        for panel in &pattern.panels {
            for place in panel.clone() {
                let (node, entries) = (pattern.order[place] as usize, pattern.entries(place));
                let (done, mut rest) = moved.split_at_mut(entries.end);
                let own = &mut done[entries.start..];
                let mut pivot = own.iter().fold(kept[node], |sum, [away, _]| sum + away);
                if pivot < f64::MIN_POSITIVE {
                    (pivot, kept[node]) = (ADRIFT, ADRIFT);
                }
                let inverse = 1.0 / pivot;
                let (stays, value) = (kept[node], values[node] * inverse);
                values[node] = value;
                for ([away, back], &other) in own.iter_mut().zip(&pattern.neighbours[entries]) {
                    *back *= inverse;
                    kept[other as usize] += *back * stays;
                    values[other as usize] += *away * value;
                }
                for k in 0..panel.end - place - 1 {
                    let row;
                    (row, rest) = rest.split_at_mut(own.len() - k - 1);
                    for (between, &b) in row.iter_mut().zip(&own[k + 1..]) {
                        *between = bridged(*between, own[k], b);
                    }
                }
            }
            updates = match panel.len() {
                1 => update_beyond::<1>(pattern, panel.start, moved, updates),
                2 => update_beyond::<2>(pattern, panel.start, moved, updates),
                3 => update_beyond::<3>(pattern, panel.start, moved, updates),
                _ => update_beyond::<WIDEST_PANEL>(pattern, panel.start, moved, updates),
            };
        }
        for (place, &node) in pattern.order.iter().enumerate().rev() {
            let entries = pattern.entries(place);
            let own = moved[entries.clone()].iter().zip(&pattern.neighbours[entries]);
            values[node as usize] +=
                own.map(|([_, back], &other)| back * values[other as usize]).sum::<f64>();
        }
    }
}

/// Adds what moved between two neighbours of a pivot by way of it.
#[inline]
fn bridged(between: [f64; 2], [to_a, from_a]: [f64; 2], [to_b, from_b]: [f64; 2]) -> [f64; 2] {
    [between[0] + from_a * to_b, between[1] + to_a * from_b]
}

/// Bridges each pair of the neighbours that the `WIDTH` ranks from `first` on share. Gives the updates that are left.
#[inline]
fn update_beyond<'a, const WIDTH: usize>(
    pattern: &Pattern,
    first: usize,
    moved: &mut [[f64; 2]],
    mut updates: &'a [u32],
) -> &'a [u32] {
    let last = pattern.entries(first + WIDTH - 1);
    let (done, rest) = moved.split_at_mut(last.end);
    let mut rows = [&done[..0]; WIDTH];
    for (place, row) in (first..).zip(&mut rows) {
        *row = &done[pattern.entries(place).end - last.len()..][..last.len()];
    }
    for count in (1..last.len()).rev() {
        let (now, mut earlier);
        ((now, updates), earlier) = (updates.split_at(count), [[0.0; 2]; WIDTH]);
        for (a, row) in earlier.iter_mut().zip(&mut rows) {
            (*a, *row) = (row[0], &row[1..][..count]);
        }
        for b in 0..count {
            let between = &mut rest[now[b] as usize - last.end];
            *between = (0..WIDTH).fold(*between, |sum, row| bridged(sum, earlier[row], rows[row][b]));
        }
    }
    updates
}

#[cfg(test)]
mod tests {
    use twinstep_base::Random;

    use super::*;

    #[test]
    fn the_solution_of_a_random_system_satisfies_every_equation() {
        let mut random = Random::new(1, "systems");
        for size in 2..40 {
            let mut pick = || (random.uniform() * size as f64) as usize;
            let links: Vec<_> = (0..2 * size).map(|_| [pick(), pick()]).filter(|[a, b]| a != b).collect();
            let pattern = Pattern::new(&vec![false; size], links.iter().copied()).unwrap();
            let mut system = System::new(&pattern);
            let expected: Vec<f64> = (0..size).map(|_| random.normal()).collect();
            for (node, x) in expected.iter().enumerate() {
                system.keep(node, 0.5);
                system.values[node] = 0.5 * x;
            }
            for &[a, b] in &links {
                let amount = 100.0 * random.uniform();
                system.carry(pattern.route(a, b), amount);
                system.values[a] += amount * expected[a];
                system.values[b] -= amount * expected[a];
            }
            system.solve(&pattern);
            assert!(system.values.iter().zip(&expected).all(|(x, expected)| (x - expected).abs() < 1e-11));
        }
    }

    #[test]
    fn a_thousand_unknowns_all_joined_are_refused() {
        let links = (0..1000).flat_map(|a| (0..a).map(move |b| [a, b]));
        assert!(Pattern::new(&[false; 1000], links).is_none());
    }
}

//! `twinstep test --coverage`: the statements and branches of Structured Text that the tests reach.

use std::collections::BTreeMap;
use std::fmt::Write;

use twinstep_sim::Simulation;

use crate::Exit;
use crate::terminal::say;

const MAX_LISTED_LINES: usize = 20;

/// A line, a column, and for a branch its arm.
type Place = (usize, usize, Option<u32>);

/// How often each place ran, by file, summed over tests.
#[derive(Default)]
pub struct Coverage(BTreeMap<String, BTreeMap<Place, u64>>);

impl Coverage {
    pub fn of(simulation: &Simulation) -> Coverage {
        let mut coverage = Coverage::default();
        for covered in simulation.plc().into_iter().flat_map(|plc| plc.coverage()) {
            let at = simulation.model().sources().locate(covered.span);
            coverage.count(at.file, (at.line, at.column, covered.branch), covered.count);
        }
        coverage
    }

    fn count(&mut self, file: &str, place: Place, count: u64) {
        *self.0.entry(file.to_owned()).or_default().entry(place).or_default() += count;
    }

    /// Scenes may reach one file by different paths, so files are told apart by where they really are.
    pub fn sum<'a>(parts: impl Iterator<Item = &'a Coverage>) -> Coverage {
        let (mut sum, here) = (Coverage::default(), std::fs::canonicalize(".").unwrap_or_default());
        for (file, places) in parts.flat_map(|part| &part.0) {
            let path = std::fs::canonicalize(file).unwrap_or_else(|_| file.into());
            let name = path.strip_prefix(&here).unwrap_or(&path).display().to_string();
            places.iter().for_each(|(place, count)| sum.count(&name, *place, *count));
        }
        sum
    }

    pub fn print(&self) -> Result<(), Exit> {
        let width = self.0.keys().map(|file| file.chars().count()).max().unwrap_or(0).max("Coverage".len());
        say!(
            "\n{:width$}  {:>16}  {:>16}  Lines with something not reached",
            "Coverage",
            "Statements",
            "Branches"
        )?;
        self.0.iter().try_for_each(|(file, places)| {
            let [statements, branches] = [false, true].map(|is_branch| {
                let (reached, all) = tally(
                    places
                        .iter()
                        .filter(|(place, _)| place.2.is_some() == is_branch)
                        .map(|(_, count)| *count),
                );
                format!("{reached}/{all} {:3}%", (100 * reached).checked_div(all).unwrap_or(100))
            });
            let mut missed: Vec<_> = places
                .iter()
                .filter(|(_, count)| **count == 0)
                .map(|(place, _)| place.0.to_string())
                .collect();
            missed.dedup();
            if missed.len() > MAX_LISTED_LINES {
                missed.splice(MAX_LISTED_LINES.., ["...".to_owned()]);
            }
            say!("{file:width$}  {statements:>16}  {branches:>16}  {}", missed.join(", "))
        })
    }

    /// In the tracefile format of lcov. A line counts as often as its busiest statement.
    pub fn to_lcov(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        for (file, places) in &self.0 {
            writeln!(text, "TN:\nSF:{file}")?;
            let (mut lines, mut branches) = (BTreeMap::new(), vec![]);
            for (&(line, column, branch), &count) in places {
                match branch {
                    Some(arm) => {
                        writeln!(text, "BRDA:{line},{column},{arm},{count}")?;
                        branches.push(count);
                    }
                    None => drop(lines.insert(line, count.max(lines.get(&line).copied().unwrap_or(0)))),
                }
            }
            let (taken, branches) = tally(branches.into_iter());
            writeln!(text, "BRF:{branches}\nBRH:{taken}")?;
            lines.iter().try_for_each(|(line, count)| writeln!(text, "DA:{line},{count}"))?;
            let (hit, lines) = tally(lines.into_values());
            writeln!(text, "LF:{lines}\nLH:{hit}\nend_of_record")?;
        }
        Ok(text)
    }
}

/// How many are above 0, and how many there are.
fn tally(counts: impl Iterator<Item = u64>) -> (usize, usize) {
    counts.fold((0, 0), |(reached, all), count| (reached + usize::from(count > 0), all + 1))
}

//! Several names for one net, as the holes of a breadboard's strip are.

use indexmap::IndexMap;

/// From a name in lower case to the name that stands for it.
#[derive(Clone, Debug, Default)]
pub struct Synonyms(IndexMap<String, String>);

impl Synonyms {
    /// The one name of the net that `name` means.
    pub fn resolve<'a>(&'a self, mut name: &'a str) -> &'a str {
        while let Some(other) = (!self.0.is_empty()).then(|| self.0.get(&name.to_lowercase())).flatten() {
            name = other;
        }
        name
    }

    /// Makes the two one net, which keeps the second name unless the first is ground.
    pub fn join(&mut self, first: &str, second: &str) {
        let (first, second) = (self.resolve(first).to_lowercase(), self.resolve(second).to_owned());
        let is_ground = |name: &str| name == "0" || name.eq_ignore_ascii_case("gnd");
        if !is_ground(&first) && first != second.to_lowercase() {
            self.0.insert(first, second);
        } else if is_ground(&first) && !is_ground(&second) {
            self.0.insert(second.to_lowercase(), first);
        }
    }
}

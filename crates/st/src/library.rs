//! The libraries, which are written in Structured Text. A user's own name hides theirs.

use std::borrow::Cow;

/// The names under which vendors ship these, so that `Tc2_Standard.TON` is found.
pub const NAMESPACES: [&str; 8] = [
    "__SYSTEM",
    "Standard",
    "Standard64",
    "Tc2_Standard",
    "Tc2_System",
    "Tc2_Utilities",
    "Tc2_Math",
    "SysMem",
];

/// Libraries that are read only if a name in the project starts with one of their prefixes.
pub const OPTIONAL: &[(&[&str], &str)] = &[];

const STRINGS: &str = include_str!("../library/strings.st");
const TIMERS: &str = include_str!("../library/timers.st");
const COUNTER: &str = include_str!("../library/counters.st");

/// A file with `{W}` in it, which is an empty pragma, serves a second time with that filled in.
pub fn standard() -> impl Iterator<Item = Cow<'static, str>> {
    let plain = [
        include_str!("../library/edges.st"),
        include_str!("../library/dates.st"),
        include_str!("../library/system.st"),
    ];
    let counters = ["INT", "DINT", "LINT", "UDINT", "ULINT"]
        .map(|ty| COUNTER.replace("{_T}", &format!("_{ty}")).replace("{T}WORD", ty));
    let variants = [STRINGS.replace("{W}", "W"), TIMERS.replace("{L}", "L")];
    plain
        .into_iter()
        .chain([STRINGS, TIMERS, COUNTER])
        .map(Cow::from)
        .chain(variants.into_iter().chain(counters).map(Cow::from))
}

#[cfg(test)]
mod tests {
    use crate::check::Checker;

    #[test]
    fn every_library_compiles() {
        let mut checker = Checker::new();
        super::OPTIONAL.iter().for_each(|(prefixes, _)| _ = checker.names.intern(prefixes[0]));
        checker.declare_optional_libraries();
        checker.validate(true);
        assert_eq!(checker.problems, []);
    }
}

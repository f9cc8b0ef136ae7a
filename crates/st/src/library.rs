//! The libraries, which are written in Structured Text. A user's own name hides theirs.

use std::borrow::Cow;

/// The names under which vendors ship these, so that `Tc2_Standard.TON` is found.
pub const NAMESPACES: [&str; 9] = [
    "__SYSTEM",
    "Standard",
    "Standard64",
    "Tc2_Standard",
    "Tc2_System",
    "Tc2_Utilities",
    "Tc2_Math",
    "SysMem",
    "IBaseLibrary",
];

/// Libraries that are read only if a name in the project starts with one of their prefixes.
pub const OPTIONAL: &[(&[&str], &str)] = &[
    (&["MC_", "AXIS_REF"], include_str!("../library/motion.st")),
    (
        &[
            "F_LTRIM",
            "F_RTRIM",
            "F_TOLCASE",
            "F_TOUCASE",
            "BYTE_TO_HEX",
            "WORD_TO_HEX",
            "DWORD_TO_HEX",
            "LWORD_TO_HEX",
        ],
        include_str!("../library/twincat.st"),
    ),
];

const STRINGS: &str = include_str!("../library/strings.st");
const TIMERS: &str = include_str!("../library/timers.st");
const COUNTER: &str = include_str!("../library/counters.st");

/// A file with braces in its names is a template, which serves once for each type.
pub fn standard() -> impl Iterator<Item = Cow<'static, str>> {
    let plain = [
        include_str!("../library/edges.st"),
        include_str!("../library/dates.st"),
        include_str!("../library/system.st"),
    ];
    let counter = |suffix: &str, ty| COUNTER.replace("{_T}", suffix).replace("{T}", ty);
    let counters = ["INT", "DINT", "LINT", "UDINT", "ULINT"].map(|ty| counter(&format!("_{ty}"), ty));
    let strings = ["", "W"].map(|prefix| STRINGS.replace("{W}", prefix));
    let timers = ["", "L"].map(|prefix| TIMERS.replace("{L}", prefix));
    let filled = strings.into_iter().chain(timers).chain([counter("", "WORD")]).chain(counters);
    plain.into_iter().map(Cow::from).chain(filled.map(Cow::from))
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

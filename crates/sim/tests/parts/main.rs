mod coupling;
mod datasheets;
mod own;
#[path = "../scenes/mod.rs"]
mod scenes;
mod wiring;

#[track_caller]
fn near(seen: f64, expected: f64, tolerance: f64) {
    assert!((seen - expected).abs() <= tolerance, "{seen} is not within {tolerance} of {expected}");
}

/// A scene with these netlist cards, with `|` between them, and these further keys.
fn scene(cards: &str, rest: &str) -> String {
    format!("circuit:\n  text: |\n    * cards\n    {}\n{rest}", cards.replace(" | ", "\n    "))
}

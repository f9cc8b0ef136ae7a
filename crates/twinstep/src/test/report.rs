//! `twinstep test --report DIR`: a replay of each test, and a page that lists them.

use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;
use twinstep_server::replay;
use twinstep_sim::trace::AtomicFile;

use super::Case;
use super::outcome::Outcome;
use crate::Exit;
use crate::terminal::{cannot_write, say};

const HEAD: &str = r#"<!doctype html><html lang="en"><meta charset="utf-8"><title>twinstep tests</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; background: #14171c; color: #dde3ec; max-width: 60em; margin: 3em auto }
a { color: #7db4ff } small { color: #8a95a6 } ul { padding: 0 } li { list-style: none; padding: .6em 0; border-top: 1px solid #2a303a }
b { display: inline-block; width: 4.5em; color: #3ddc97 } .failed b { color: #ff6b6b }
pre { background: #1c2027; padding: 1em; border-radius: 6px; overflow: auto }
</style>"#;

/// Leaves room in a file name for a number and the extension.
const MAX_STEM: usize = 100;

pub fn write(folder: &Path, cases: &[Case], outcomes: &[Outcome]) -> Result<(), Exit> {
    let save = |name: &str, page: String| {
        let path = folder.join(name);
        AtomicFile::replace(&path, page).map_err(|error| cannot_write(&path, &error))
    };
    let replays = cases.par_iter().zip(outcomes).zip(file_names(outcomes)).map(|((case, outcome), name)| {
        let page = replay::of_test(case.model.clone(), case.index, &outcome.verdict);
        page.map(|page| save(&name, page).map(|()| name)).transpose()
    });
    let mut rows: Vec<_> = outcomes.iter().zip(replays.collect::<Result<Vec<_>, _>>()?).collect();
    rows.sort_by_key(|(outcome, _)| outcome.exit().is_none());
    let failed = outcomes.iter().filter_map(Outcome::exit).count();
    let rows: String = rows.iter().map(|(outcome, replay)| row(outcome, replay.as_deref())).collect();
    save(
        "index.html",
        format!("{HEAD}\n<h1>{} passed, {failed} failed</h1>\n<ul>{rows}</ul>\n", outcomes.len() - failed),
    )?;
    say!("\nreplays: {}", folder.join("index.html").display())
}

/// From the scene and the test, in letters and digits, and each its own.
fn file_names(outcomes: &[Outcome]) -> Vec<String> {
    let mut taken = IndexSet::from(["index.html".to_owned()]);
    let name = |outcome: &Outcome| {
        let scene = outcome.model.path().file_stem().unwrap_or_default().to_string_lossy();
        let words = format!("{scene} {}", outcome.test.name).to_lowercase();
        let words: Vec<_> =
            words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem = words.join("-");
        let stem = if stem.is_empty() { "test" } else { &stem[..stem.floor_char_boundary(MAX_STEM)] };
        let numbered = (2..).map(|number| format!("{stem}-{number}.html"));
        let mut candidates = std::iter::once(format!("{stem}.html")).chain(numbered);
        candidates.find(|name| taken.insert(name.clone())).expect("there is no end of numbers")
    };
    outcomes.iter().map(name).collect()
}

fn row(outcome: &Outcome, replay: Option<&str>) -> String {
    let (name, scene) = (escape(&outcome.test.name), escape(&outcome.model.path().to_string_lossy()));
    let title = replay.map_or(name.clone(), |file| format!(r#"<a href="{file}">{name}</a>"#));
    match outcome.exit() {
        None => format!("\n<li><b>passed</b>{title} <small>{scene}</small>"),
        Some(_) => {
            let explanation = escape(&outcome.explanation(false));
            format!(
                "\n<li class=\"failed\"><b>failed</b>{title} <small>{scene}</small><pre>{explanation}</pre>"
            )
        }
    }
}

/// For text between tags.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

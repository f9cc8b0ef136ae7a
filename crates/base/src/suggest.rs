//! Guessing what a misspelt name was meant to be.

/// Longer names are not typing slips, and edit distance is quadratic in length.
const LONGEST_NAME: usize = 200;
const LONGEST_LIST: usize = 12;

/// The name in `known` that is nearest to `written`, if one is near enough to be a slip.
pub fn closest<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    if written.len() > LONGEST_NAME {
        return None;
    }
    let written = written.to_lowercase();
    let allowed = (written.len() / 3).max(1);
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let shares_stem =
            name.len().min(written.len()) >= 3 && (name.starts_with(&written) || written.starts_with(&name));
        let edits =
            (name.len().abs_diff(written.len()) <= allowed).then(|| strsim::osa_distance(&written, &name));
        edits.filter(|&edits| edits <= allowed).or(shares_stem.then_some(allowed + 1))
    };
    known
        .into_iter()
        .filter_map(|name| Some((distance(name.as_ref())?, name)))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}

/// "did you mean `x`?", or the whole of `known` if none is near and they are few.
pub fn did_you_mean<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let known: Vec<S> = known.into_iter().collect();
    if let Some(name) = closest(written, &known) {
        return Some(format!("did you mean `{}`?", name.as_ref()));
    }
    (1..=LONGEST_LIST).contains(&known.len()).then(|| {
        let names: Vec<_> = known.iter().map(|name| format!("`{}`", name.as_ref())).collect();
        format!("choose from {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_name_and_another_word_finds_none() {
        let keys = ["friction", "restitution", "pos"];
        assert_eq!(closest("restitutoin", keys), Some("restitution"));
        assert_eq!(closest("Position", keys), Some("pos"));
        assert_eq!(closest("colour", keys), None);
    }
}

//! Lists of terms, each of which is summed into one place.
//!
//! A sum that is kept in a register takes a few cycles a term. Adding each term to memory would wait for the last
//! store, which is most of the time of a supply rail with many devices on it.

#[derive(Clone, Debug, Default)]
pub struct Rows<Head, Term> {
    /// Each with the count of its terms.
    heads: Vec<(Head, u32)>,
    terms: Vec<Term>,
}

impl<Head: Copy, Term> Rows<Head, Term> {
    pub fn new(rows: impl IntoIterator<Item = (Head, Vec<Term>)>) -> Self {
        let mut all = Rows { heads: vec![], terms: vec![] };
        for (head, terms) in rows {
            all.heads.push((head, terms.len() as u32));
            all.terms.extend(terms);
        }
        all
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Head, &[Term])> {
        let mut rest = &self.terms[..];
        self.heads.iter().map(move |&(head, count)| {
            let own;
            (own, rest) = rest.split_at(count as usize);
            (head, own)
        })
    }
}

//! Structured Text together with where each part of it stands in the user's file.

use std::borrow::Cow;
use std::ops::Range;

use twinstep_base::{FileId, Span};

/// The offset of everything in the built-in library, which is in no file of the user's.
pub const LIBRARY_OFFSET: u32 = u32::MAX;

pub fn in_library(span: Span) -> bool {
    span.start == LIBRARY_OFFSET
}

/// A run of the text and the bytes of the file that it stands for.
struct Piece {
    start: usize,
    origin: Range<usize>,
}

pub struct Text<'a> {
    pub file: FileId,
    pub content: Cow<'a, str>,
    pieces: Vec<Piece>,
}

impl<'a> Text<'a> {
    /// Text that stands at `offset` in `file`.
    pub fn verbatim(file: FileId, content: &'a str, offset: usize) -> Text<'a> {
        let pieces = vec![Piece { start: 0, origin: offset..offset + content.len() }];
        Text { file, content: content.into(), pieces }
    }

    pub fn library(content: Cow<'a, str>) -> Text<'a> {
        let offset = LIBRARY_OFFSET as usize;
        Text { file: FileId::default(), content, pieces: vec![Piece { start: 0, origin: offset..offset }] }
    }

    pub fn empty(file: FileId) -> Text<'a> {
        Text::verbatim(file, "", 0)
    }

    /// Appends text that stands for the bytes `origin`. If they are as many, it maps byte for byte.
    pub fn push(&mut self, text: &str, origin: Range<usize>) {
        self.pieces.push(Piece { start: self.content.len(), origin });
        self.content.to_mut().push_str(text);
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let place = |offset: usize, last: usize| {
            let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start <= last) - 1];
            (piece.origin.start + (offset - piece.start)).min(piece.origin.end)
        };
        let start = place(range.start, range.start);
        let end = place(range.end, range.end.saturating_sub(1).max(range.start));
        Span::new(self.file, start..end.max(start))
    }
}

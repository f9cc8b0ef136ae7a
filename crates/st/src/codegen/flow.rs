//! Blocks and jumps. Each carries the copies in registers to where it leads.

use wasm_encoder::BlockType;

use super::copies::Copies;
use super::function::Emitter;
use super::value_type;
use crate::ir::{Scalar, Stmt};

/// A loop is generated up to three times, so one that lies deeper than this gets no second try.
const RETRIED_LOOPS: u32 = 3;

/// An open block.
#[derive(Default)]
pub struct Label {
    /// What holds on all the jumps to it so far.
    arriving: Option<Copies>,
    /// What holds in the ELSE of an IF, until that starts.
    otherwise: Option<Copies>,
}

impl Emitter<'_, '_> {
    fn opened(&mut self, otherwise: Option<Copies>) -> u32 {
        self.labels.push(Label { arriving: None, otherwise });
        self.labels.len() as u32 - 1
    }

    pub fn open_block(&mut self) -> u32 {
        self.op().block(BlockType::Empty);
        self.opened(None)
    }

    pub fn open_if(&mut self, result: Option<Scalar>) {
        self.op().if_(result.map_or(BlockType::Empty, |scalar| BlockType::Result(value_type(scalar))));
        self.opened(self.copies);
    }

    pub fn otherwise(&mut self) {
        self.op().else_();
        let innermost = self.labels.len() - 1;
        self.reach(innermost as u32);
        self.copies = self.labels[innermost].otherwise.take();
    }

    pub fn end(&mut self) {
        self.op().end();
        let label = self.labels.pop().unwrap_or_default();
        self.copies = Copies::meet(self.copies, Copies::meet(label.arriving, label.otherwise));
    }

    /// Notes a jump to `label`, and gives its distance.
    pub fn reach(&mut self, label: u32) -> u32 {
        let target = &mut self.labels[label as usize];
        target.arriving = Copies::meet(target.arriving, self.copies);
        self.labels.len() as u32 - 1 - label
    }

    pub fn jump(&mut self, label: u32) {
        let distance = self.reach(label);
        self.op().br(distance);
        self.copies = None;
    }

    pub fn jump_if(&mut self, label: u32) {
        let distance = self.reach(label);
        self.op().br_if(distance);
    }

    /// Assumes that the copies survive a round, and starts again with fewer if they do not.
    pub fn repeat(&mut self, body: &[Stmt], step: &[Stmt]) {
        let (mark, mut tries) = (self.mark(), if self.loop_depth < RETRIED_LOOPS { 2 } else { 0 });
        self.loop_depth += 1;
        loop {
            let assumed = if tries > 0 { self.copies.unwrap_or_default() } else { Copies::default() };
            self.copies = Some(assumed);
            let exit = self.open_block();
            self.op().loop_(BlockType::Empty);
            let (top, next) = (self.opened(None), self.open_block());
            self.current.loops.push((exit, next));
            self.block(body);
            self.end();
            self.block(step);
            self.current.loops.pop();
            self.jump(top);
            let survivors = Copies::meet(Some(assumed), self.labels[top as usize].arriving.take());
            self.end();
            self.end();
            if survivors.is_none_or(|survivors| survivors.count() == assumed.count()) {
                break;
            }
            self.rewind(mark);
            (self.copies, tries) = (survivors, tries - 1);
        }
        self.loop_depth -= 1;
    }
}
